"""The answer to one question, and the report that a database has no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.base.html import Cells, Displayable, Parts
from factored.base.text import printable
from factored.base.verdict import Verdict
from factored.checker.certificate import Certificate
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.databases.model import Model
from factored.databases.networks.model import NetworkModel
from factored.inference import costs
from factored.inference.engine import Budget, Effort
from factored.inference.evidence.certify import certify
from factored.inference.evidence.countermodel import describe_countermodel
from factored.inference.evidence.explanation import Explanation, explain_proof
from factored.inference.knowledge import Knowledge
from factored.inference.minimal import Needed, needed_rules
from factored.inference.prover.proof import Proof
from factored.inference.search.shrinking import plainest

__all__ = ["NO_MODEL", "VACUOUS", "Answer", "Conflict", "InconsistentError"]

NO_MODEL = "No model of the rules was found, nor ruled out."
VACUOUS = "No model of the rules was found: if there is none, the proofs are vacuous."


class Answer(Displayable):
    """A verdict on one question, with its evidence. In an ``if`` it is true if proved, and unknown raises.

    Attributes
    ----------
    question
    verdict
        Proved: true in every model. Refuted: false in some model, so it does not follow. Or unknown.
    consistent
        True if a model of the rules is known, and None if not. Then a proof may be vacuous.
    effort
        How far the work went.
    """

    def __init__(self, database: Database, claim: Claim, knowledge: Knowledge, effort: Effort) -> None:
        self.database, self.claim, self.effort = database, claim, effort
        self.question = claim.text
        self.consistent = knowledge.consistent
        self._knowledge = knowledge
        self._fewest: Needed | None = None
        self._position = knowledge.countermodel(claim)
        self._proof: Proof | None = knowledge.proof(claim) if self._position is None else None
        if self._position is not None:
            self.verdict = Verdict.REFUTED
        else:
            self.verdict = Verdict.PROVED if self._proof else Verdict.UNKNOWN

    @cached_property
    def _countermodel(self) -> BoundModel:
        assert self._position is not None
        return plainest(self._knowledge.models[self._position], self.database.rules, self.claim)

    def _needed(self, time_limit: float | None = None) -> Needed:
        assert self._proof is not None
        budget = Budget(time_limit, costs.CONFLICTS_TO_MINIMIZE)
        needed = self._fewest or needed_rules(
            self.database.language, self._proof, budget, among=self.database.rules
        )
        if not budget.deadline.expired:
            self._fewest = needed
        return needed

    @property
    def premises(self) -> tuple[Claim, ...]:
        """If proved, the rules that the proof at hand uses. Unlike `rules`, this takes no search."""
        return self._proof.rules if self._proof else ()

    @property
    def countermodel(self) -> Model | NetworkModel | None:
        """If refuted, a model of the rules in which the claim is false, with little to spare."""
        return self._countermodel.to_model() if self.verdict is Verdict.REFUTED else None

    @property
    def rules(self) -> tuple[Claim, ...]:
        """If proved, rules that suffice and of which none could be dropped. Found on first use."""
        return self._needed().rules if self._proof else ()

    @property
    def rules_are_minimal(self) -> bool:
        """Whether it is proved, and leaving out any one of `rules` was shown to give a countermodel."""
        return self._proof is not None and self._needed().is_minimal

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof or the countermodel, for `factored.verify`; None if unknown. Written on first use."""
        if self._proof:
            return certify(self.database, [self._proof], self._knowledge.models[:1])
        if self.verdict is Verdict.REFUTED:
            return certify(self.database, [], [self._countermodel], {self.claim: 0})
        return None

    def explain(self, *, time_limit: float | None = None) -> Explanation:
        """Return the reason for the verdict: the rules needed and an argument, a countermodel, or the effort.

        If `time_limit` seconds pass, the rules may be more than are needed, and the argument is left out.
        """
        deadline = Deadline(time_limit)
        if not self._proof:
            return Explanation((), str(self))
        # Half of the time is kept for writing.
        found = explain_proof(self._needed(None if time_limit is None else time_limit / 2), deadline)
        return found if self.consistent else Explanation(found.rules, f"{found}\n{VACUOUS}")

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as plain data, as ``factored ask --json`` prints it."""
        entry = {"question": self.question, "verdict": self.verdict.value, "consistent": self.consistent}
        if self.verdict is Verdict.REFUTED:
            return entry | {"countermodel": self._countermodel.to_dict()}
        if self.verdict is Verdict.UNKNOWN:
            return entry | {"effort": self.effort.to_dict()}
        return entry | ({} if self.consistent else {"possibly_vacuous": True})

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def _parts(self) -> Parts:
        if self.verdict is Verdict.PROVED:
            return [f"{self.question}: proved."] + ([] if self.consistent else [VACUOUS])
        if self.verdict is Verdict.REFUTED:
            return [
                f"{self.question}: does not follow.",
                *describe_countermodel(self._countermodel, self.claim),
            ]
        return [f"{self.question}: unknown. Neither a proof nor a countermodel was found.", str(self.effort)]

    def __repr__(self) -> str:
        return f"<Answer {self.question!r}: {self.verdict}>"


@dataclass(frozen=True, eq=False, repr=False)
class Conflict(Displayable, Sequence[Claim]):
    """Rules that have no model, as a sequence with its evidence."""

    database: Database
    _needed: Needed

    def __len__(self) -> int:
        return len(self._needed.rules)

    @overload
    def __getitem__(self, position: int) -> Claim: ...
    @overload
    def __getitem__(self, position: slice) -> tuple[Claim, ...]: ...
    def __getitem__(self, position: int | slice) -> Claim | tuple[Claim, ...]:
        return self._needed.rules[position]

    def __eq__(self, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, Conflict | tuple) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._needed.rules)

    @property
    def is_minimal(self) -> bool:
        """Whether leaving out any one was shown to give a model. False if a limit cut that short."""
        return self._needed.is_minimal

    @cached_property
    def certificate(self) -> Certificate:
        """The proof that these rules have no model."""
        return certify(self.database, [self._needed.proof])

    def explain(self, *, time_limit: float | None = None) -> Explanation:
        """Return an argument that these rules have no model, if it can be written in `time_limit` seconds."""
        return explain_proof(self._needed, Deadline(time_limit))

    def to_dict(self) -> dict[str, Any]:
        """Return the keys by which JSON output reports an inconsistent database."""
        return {"consistent": False, "conflict": list(map(str, self)), "conflict_is_minimal": self.is_minimal}

    def __repr__(self) -> str:
        return f"<Conflict: {'; '.join(map(printable, self))}>"

    def _parts(self) -> Parts:
        quality = "none of which can be left out" if self.is_minimal else "not all of which may be needed"
        yield f"The database is inconsistent: no model satisfies these rules, {quality}:"
        yield Cells([], [[f"{rule}  ({rule.note})" if rule.note else rule] for rule in self], indent=2)


class InconsistentError(InputError):
    """A question was put to a database that has no model, of which everything would be true.

    Attributes
    ----------
    conflict
        The rules that conflict, with their certificate.
    """

    def __init__(self, conflict: Conflict) -> None:
        super().__init__(
            f"the database is inconsistent; these rules conflict: {'; '.join(map(str, conflict))}"
        )
        self.conflict = conflict

    def __reduce__(self) -> tuple[Any, ...]:
        return InconsistentError, (self.conflict,)
