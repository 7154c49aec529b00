"""The largest consistent parts of an inconsistent database."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

from factored.base.claim import Claim, Relation
from factored.base.deadline import UNSET, TimeLimit
from factored.base.progress import Progress, silent
from factored.base.statement import quoted
from factored.base.text import counted, printable
from factored.base.verdict import Verdict
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.inference import costs
from factored.inference.api import checked_database, infer_within
from factored.inference.engine import Budget
from factored.inference.result import Inference
from factored.inference.run import decide

__all__ = ["Repair", "Repairs", "repairs"]


@dataclass(frozen=True)
class Repair:
    """Orthogonality rules to drop, and what follows from the others. `inference.database` holds those."""

    dropped: tuple[Claim, ...]
    inference: Inference

    def __str__(self) -> str:
        order = "; ".join(f"{quoted(a)} before {quoted(b)}" for a, b in self.inference.order())
        unknown = len(self.inference.pairs(Verdict.UNKNOWN))
        start = f"Without {'; '.join(map(str, self.dropped))}" if self.dropped else "With all rules"
        end = f" ({counted(unknown, 'pair')} unknown)" if unknown else ""
        return printable(f"{start}: {order or 'nothing is proved'}{end}")


@dataclass(frozen=True)
class Repairs(Sequence[Repair]):
    """Repairs, those that drop the fewest rules first.

    Attributes
    ----------
    is_complete
        False if a limit left some set of rules undecided. Then there may be others, and one of these may drop
        more than it must.
    """

    _repairs: tuple[Repair, ...]
    is_complete: bool

    def __len__(self) -> int:
        return len(self._repairs)

    @overload
    def __getitem__(self, position: int) -> Repair: ...
    @overload
    def __getitem__(self, position: slice) -> tuple[Repair, ...]: ...
    def __getitem__(self, position: int | slice) -> Repair | tuple[Repair, ...]:
        return self._repairs[position]

    def __str__(self) -> str:
        lines = [f"{counted(len(self), 'largest consistent set')} of orthogonality rules:"]
        lines += [f"  {repair}" for repair in self]
        if not self and self.is_complete:
            return "Dropping orthogonality rules cannot help: the other rules alone have no model."
        if not self.is_complete:
            lines.append("A limit cut the work short: there may be other sets, and larger ones.")
        return "\n".join(lines)


def repairs(
    database: Database,
    *,
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    progress: Progress = silent,
) -> Repairs:
    """Return each largest set of orthogonality rules that has a model, with what it proves.

    All non-orthogonality rules are kept: a dependence that was seen is seldom an accident, while an
    independence may be. Largest means that no dropped rule can be put back. The limits are those of `infer`.

    Examples
    --------
    >>> from factored.gallery import database
    >>> print(repairs(database("fair-coins")))
    3 largest consistent sets of orthogonality rules:
      Without X ⊥ Y; X ⊥ V: Y before X; V before X
      ...
    """
    budget, rules = Budget(time_limit, conflicts), checked_database(database).rules
    found: dict[frozenset[Claim], list[BoundModel]] = {}
    conflicting: list[list[Claim]] = []  # The orthogonality rules of each conflict found.
    pending = deque([frozenset[Claim]()])
    seen, is_complete = set(pending), True

    def without(dropped: frozenset[Claim]) -> Database:
        return database.with_rules([rule for rule in rules if rule not in dropped])

    while pending and not budget.ran_out and not (found and budget.is_half_spent):
        dropped = pending.popleft()
        progress("looking for consistent sets", len(found), None)
        if any(fewer <= dropped for fewer in found):
            continue
        suspects = next((conflict for conflict in conflicting if dropped.isdisjoint(conflict)), None)
        if suspects is None:
            _, knowledge, _, conflict = decide(
                without(dropped), [], budget, silent, at_most=costs.CONFLICTS_PER_SUBSET
            )
            if conflict is None:
                if knowledge.models:
                    found[dropped] = knowledge.models
                is_complete &= bool(knowledge.models)
                continue
            suspects = [rule for rule in conflict if rule.relation is Relation.ORTHOGONAL]
            conflicting.append(suspects)
        for larger in (dropped | {rule} for rule in suspects):
            if larger not in seen:
                seen.add(larger)
                pending.append(larger)
    # The sets come first, so that a hard question about one cannot use up their half of the budget.
    inferred: list[Repair] = []
    for dropped in sorted(found, key=lambda dropped: (len(dropped), sorted(map(str, dropped)))):
        progress("inferring from each set", len(inferred), len(found))
        inference = infer_within(
            without(dropped), budget, models=found[dropped], at_most=costs.CONFLICTS_PER_SUBSET
        )
        inferred.append(Repair(tuple(rule for rule in rules if rule in dropped), inference))
    return Repairs(tuple(inferred), is_complete and not pending)
