"""The temporal order that a database gives."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from factored.base.errors import InputError, unknown_name
from factored.base.html import Cells, Displayable, Parts
from factored.base.statement import quoted
from factored.base.text import counted, printable
from factored.base.verdict import Verdict
from factored.base.version import __version__
from factored.checker.certificate import Certificate
from factored.databases.claim import Claim, Relation
from factored.databases.database import Database
from factored.databases.model import Model
from factored.inference.answers import NO_MODEL, VACUOUS, Answer, Conflict, InconsistentError
from factored.inference.engine import Effort
from factored.inference.evidence.certify import certify
from factored.inference.evidence.explanation import Explanation
from factored.inference.knowledge import Knowledge

__all__ = ["FORMAT", "Inference", "Pair", "direct_pairs", "heading"]

FORMAT = 1

Pair = tuple[str, str]


def heading(database: Database) -> dict[str, Any]:
    """Return what makes JSON output readable alone: the versions, the outcomes and the rules."""
    space = database.language.space
    return {
        "format": FORMAT,
        "version": __version__,
        "variables": list(database.names),
        "coordinates": list(space.columns),
        "outcomes": list(database.outcomes if space.is_bare else map(list, database.outcomes)),
        "rules": {
            key: [rule.as_rule or rule.text for rule in database.rules if rule.relation is relation]
            for key, relation in (
                ("orthogonal", Relation.ORTHOGONAL),
                ("not_orthogonal", Relation.NOT_ORTHOGONAL),
            )
        },
    }


def direct_pairs(proved: Sequence[Pair]) -> list[Pair]:
    """Return the pairs that transitivity does not give, earliest first. A cycle is kept whole."""
    later: dict[str, set[str]] = {name: set() for pair in proved for name in pair}
    for first, second in proved:
        later[first].add(second)
    direct = [(a, c) for a, c in proved if not any(c in later[b] and a not in later[b] for b in later[a])]
    return sorted(direct, key=lambda pair: -len(later[pair[0]]))


class Inference(Displayable):
    """The verdict on "earlier before later" for ordered pairs of named variables.

    Attributes
    ----------
    consistent
        True if a model is known, False if there is proved to be none, and otherwise None.
    conflict
        If inconsistent, a minimal set of rules that have no model.
    answers
        The `Answer` for each pair. Empty if the database is inconsistent.
    effort
        How far the work went.
    """

    def __init__(
        self,
        database: Database,
        claims: Mapping[Pair, Claim],
        knowledge: Knowledge,
        effort: Effort,
        conflict: Conflict | None,
    ) -> None:
        self.database, self.effort, self.conflict = database, effort, conflict
        self.consistent = knowledge.consistent
        self._knowledge = knowledge
        self.answers: dict[Pair, Answer] = {
            pair: Answer(database, claim, knowledge, effort)
            for pair, claim in claims.items()
            if conflict is None
        }

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """The models of the rules that were found."""
        return tuple(model.to_model() for model in self._knowledge.models)

    def before(self, earlier: str, later: str) -> Answer:
        """Return the answer for one pair.

        Raises
        ------
        InconsistentError
            If the database has no model.
        """
        claim = self.database.language.pair(earlier, later)
        if self.conflict is not None:
            raise InconsistentError(self.conflict)
        if (earlier, later) in self.answers:
            return self.answers[earlier, later]
        if earlier != later:
            raise InputError(f"the pair ({earlier!r}, {later!r}) was not among those asked")
        knowledge = Knowledge(self.database.language, self.database.rules, [claim])
        for model in self._knowledge.models[:1]:
            knowledge.record_model(model)
        return Answer(self.database, claim, knowledge, self.effort)

    def explain(self, earlier: str, later: str, *, time_limit: float | None = None) -> Explanation:
        """Return the reason for one pair's verdict, or for the database's having no model."""
        self.database.language.pair(earlier, later)
        subject = self.before(earlier, later) if self.conflict is None else self.conflict
        return subject.explain(time_limit=time_limit)

    def pairs(self, verdict: Verdict | str) -> list[Pair]:
        """Return the pairs with a verdict."""
        if verdict not in list(Verdict):
            raise unknown_name("verdict", verdict, map(str, Verdict))
        wanted = Verdict(verdict)
        return [pair for pair, answer in self.answers.items() if answer.verdict is wanted]

    def order(self) -> list[Pair]:
        """Return the proved pairs, earliest first, without those that transitivity gives."""
        return direct_pairs(self.pairs(Verdict.PROVED))

    @cached_property
    def certificate(self) -> Certificate | None:
        """All proofs and models in one certificate; None if nothing was decided. Written on first use."""
        knowledge = self._knowledge
        if self.conflict is not None:
            return self.conflict.certificate
        if not (knowledge.proved or knowledge.models):
            return None
        return certify(self.database, knowledge.proved, knowledge.models, knowledge.refuted)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, as ``factored infer --json`` prints it."""
        pairs = []
        for (earlier, later), answer in self.answers.items():
            entry: dict[str, Any] = {"earlier": earlier, "later": later, "verdict": answer.verdict.value}
            if answer.verdict is Verdict.REFUTED:
                entry["model"] = self._knowledge.refuted[answer.claim]
            elif answer.verdict is Verdict.PROVED and not self.consistent:
                entry["possibly_vacuous"] = True
            pairs.append(entry)
        return heading(self.database) | {
            "consistent": self.consistent,
            **({} if self.conflict is None else self.conflict.to_dict()),
            "models": [model.to_dict() for model in self._knowledge.models],
            "pairs": pairs,
            "effort": self.effort.to_dict(),
        }

    def __str__(self) -> str:
        if self.conflict is not None:
            return str(self.conflict)
        proved, refuted, unknown = map(self.pairs, Verdict)
        order = self.order()
        lines = [self._consistency(), ""]
        if proved:
            implied = len(proved) - len(order)
            lines.append("Proved" + (f" (and {implied:,} more by transitivity):" if implied else ":"))
            lines += [f"  {_shown(earlier)} before {_shown(later)}" for earlier, later in order]
        else:
            lines.append("Proved: nothing.")
        if len(refuted) == len(self.database.names) * (len(self.database.names) - 1) > 0:
            lines += ["", f"Does not follow (each has a countermodel): all {counted(len(refuted), 'pair')}."]
        elif refuted:
            lines += ["", "Does not follow (each has a countermodel):", *_grouped(refuted)]
        lines += ["", "Unknown:", *_grouped(unknown)] if unknown else ["", "Unknown: nothing."]
        return "\n".join([*lines, str(self.effort)] if self.effort.stopped_by else lines)

    def _parts(self) -> Parts:
        if self.conflict is not None:
            return [self.conflict]
        laters: dict[str, dict[Verdict, list[str]]] = defaultdict(lambda: defaultdict(list))
        for (earlier, later), answer in self.answers.items():
            laters[earlier][answer.verdict].append(quoted(later))
        rows = [[quoted(name), *(", ".join(found[v]) for v in Verdict)] for name, found in laters.items()]
        table = Cells(["variable", "is before", "need not be before", "unknown whether before"], rows)
        return [self._consistency(), table, *([str(self.effort)] if self.effort.stopped_by else [])]

    def _consistency(self) -> str:
        if self.consistent:
            return "The rules have a model."
        return VACUOUS if self.pairs(Verdict.PROVED) else NO_MODEL

    def __repr__(self) -> str:
        if self.conflict is not None:
            return f"<Inference: inconsistent, by {counted(len(self.conflict), 'rule')}>"
        return f"<Inference: {', '.join(f'{len(self.pairs(verdict))} {verdict}' for verdict in Verdict)}>"


def _shown(name: str) -> str:
    return printable(quoted(name))


def _grouped(pairs: Iterable[Pair]) -> list[str]:
    laters: dict[str, list[str]] = {}
    for earlier, later in pairs:
        laters.setdefault(earlier, []).append(_shown(later))
    lines = (f"  {_shown(earlier)} before {' / '.join(names)}" for earlier, names in laters.items())
    return [textwrap.fill(line, 100, subsequent_indent="      ", break_long_words=False) for line in lines]
