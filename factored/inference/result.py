"""The temporal order that a database gives."""

import copy
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import UNSET, TimeLimit
from factored.base.errors import InputError, unknown_name
from factored.base.html import Cells, Displayable, Parts
from factored.base.progress import Progress, silent
from factored.base.statement import quoted
from factored.base.text import counted, printable
from factored.base.verdict import Verdict
from factored.base.version import __version__
from factored.checker.certificate import Certificate
from factored.databases.database import Database
from factored.databases.model import Model
from factored.databases.networks.model import NetworkModel
from factored.inference.answers import NO_MODEL, VACUOUS, Answer
from factored.inference.engine import Budget
from factored.inference.evidence.certify import certify
from factored.inference.evidence.explanation import Explanation
from factored.inference.knowledge import Pair
from factored.inference.run import Run, decide
from factored.lattice.ground import Mask

__all__ = ["Inference", "Pair", "heading"]

_MAX_OUTCOMES_TO_LIST = 2**12
_MAX_PAIRS_TO_PRINT = 200


def heading(database: Database, models: Iterable[Mapping[str, Any]] = ()) -> dict[str, Any]:
    """Return what makes JSON output with these models readable alone: the versions, outcomes and rules."""
    space, kinds = database.language.space, {"nodes" in model for model in models}
    sample_space: dict[str, Any] = {"domains": {name: list(values) for name, values in space.domains.items()}}
    if False in kinds or space.count(space.domains) <= _MAX_OUTCOMES_TO_LIST:
        sample_space["outcomes"] = list(database.outcomes if space.is_bare else map(list, database.outcomes))
    return {
        "format": 1 if "outcomes" in sample_space and True not in kinds else 2,
        "version": __version__,
        "variables": list(database.names),
        "coordinates": list(space.domains),
        **sample_space,
        "rules": {
            key: [
                rule.as_rule or rule.text
                for rule in database.rules
                if (rule.relation is Relation.ORTHOGONAL) is holds
            ]
            for key, holds in (("orthogonal", True), ("not_orthogonal", False))
        },
    }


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

    proved_word = "proved"
    """What pictures call a pair that follows from the rules."""

    def __init__(self, run: Run) -> None:
        self._run, self._knowledge = run, run.knowledge
        self.database, self.effort, self.conflict = run.database, run.effort, run.conflict
        self.consistent = run.knowledge.consistent
        self._asked = run.knowledge.asked & (run.conflict is None)
        self.answers: Mapping[Pair, Answer] = _Answers(self)

    def _answer(self, claim: Claim) -> Answer:
        return self._run.answer(claim)

    @cached_property
    def models(self) -> tuple[Model | NetworkModel, ...]:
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
        self._run.check_consistent()
        if (earlier, later) in self.answers:
            return self.answers[earlier, later]
        if earlier != later:
            raise InputError(f"the pair ({earlier!r}, {later!r}) was not among those asked")
        return self.ask(claim, conflicts=1)

    def ask(
        self,
        question: str | Claim,
        *,
        time_limit: TimeLimit = UNSET,
        conflicts: int | None = None,
        progress: Progress = silent,
    ) -> Answer:
        """Answer any question that `factored.ask` takes: from what is known, or else from the models found.

        Raises
        ------
        InconsistentError
            If the database has no model.
        """
        claim, budget = self.database.language.question(question), Budget(time_limit, conflicts)
        if not self._knowledge.is_undecided(claim):
            return self._answer(claim)
        self._run.check_consistent()
        further = copy.copy(self)
        further._run = decide(self.database, [claim], budget, progress, self._knowledge.models)
        return further._answer(claim)

    def explain(self, earlier: str, later: str, *, time_limit: float | None = None) -> Explanation:
        """Return the reason for one pair's verdict, or for the database's having no model."""
        self.database.language.pair(earlier, later)
        subject = self.before(earlier, later) if self.conflict is None else self.conflict
        return subject.explain(time_limit=time_limit)

    def _with_verdict(self, verdict: Verdict) -> Mask:
        knowledge = self._knowledge
        if verdict is Verdict.REFUTED:
            return self._asked & (knowledge.countermodels >= 0)
        return self._asked & (knowledge.proved if verdict is Verdict.PROVED else knowledge.undecided)

    def pairs(self, verdict: Verdict | str) -> list[Pair]:
        """Return the pairs with a verdict."""
        if verdict not in list(Verdict):
            raise unknown_name("verdict", verdict, map(str, Verdict))
        return self._knowledge.named(self._with_verdict(Verdict(verdict)))

    def order(self) -> list[Pair]:
        """Return the proved pairs, earliest first, without those that transitivity gives."""
        proved, positions = self._with_verdict(Verdict.PROVED), self.database.language.positions
        # Without a model there may be a cycle, which is kept whole.
        has_step_between = (proved & ~proved.T).astype(np.float32) @ proved.astype(np.float32) > 0
        successors = proved.sum(axis=1).tolist()
        direct = self._knowledge.named(proved & ~has_step_between)
        return sorted(direct, key=lambda pair: -successors[positions[pair[0]]])

    @cached_property
    def _never(self) -> Mask:
        return self._asked & self._knowledge.facts.never_before()

    def never_before(self, *, implied: bool = True) -> list[Pair]:
        """Return the pairs (a, b) for which "a never before b" is proved: in no model is a before b.

        A small fixed effort shows these. A pair that is missing may still hold, and `ask` goes further.

        Parameters
        ----------
        implied
            If False, leave out the pairs that are orthogonal, and those that are proved the other way round.
        """
        facts = self._knowledge.facts
        if implied:
            return self._knowledge.named(self._never)
        return self._knowledge.named(self._never & ~facts.orthogonal() & ~facts.before().T)

    @cached_property
    def certificate(self) -> Certificate | None:
        """All proofs and models in one certificate; None if nothing was decided. Written on first use."""
        knowledge, pair = self._knowledge, self.database.language.pair
        if self.conflict is not None:
            return self.conflict.certificate
        claims = [pair(*names) for names in self.pairs(Verdict.PROVED)]
        claims += [pair(*names, Relation.NEVER_BEFORE) for names in self.never_before()]
        if not (claims or knowledge.models):
            return None
        positions = knowledge.countermodels[self._with_verdict(Verdict.REFUTED)].tolist()
        refuted = dict(zip((pair(*names) for names in self.pairs(Verdict.REFUTED)), positions, strict=True))
        return certify(self.database, filter(None, map(knowledge.proof, claims)), knowledge.models, refuted)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, as ``factored infer --json`` prints it."""
        knowledge, models = self._knowledge, [model.to_dict() for model in self._knowledge.models]
        outcomes = zip(
            knowledge.countermodels[self._asked].tolist(), knowledge.proved[self._asked].tolist(), strict=True
        )
        proof = {"verdict": Verdict.PROVED.value} | ({} if self.consistent else {"possibly_vacuous": True})
        pairs: list[dict[str, Any]] = []
        for (earlier, later), (model, is_proved) in zip(self.answers, outcomes, strict=True):
            if model >= 0:
                pairs.append({"earlier": earlier, "later": later, "verdict": "refuted", "model": model})
            else:
                pairs.append(
                    {"earlier": earlier, "later": later, **(proof if is_proved else {"verdict": "unknown"})}
                )
        return heading(self.database, models) | {
            "consistent": self.consistent,
            **({} if self.conflict is None else self.conflict.to_dict()),
            "models": models,
            "pairs": pairs,
            "never_before": list(map(list, self.never_before())),
            "effort": self.effort.to_dict(),
        }

    def __str__(self) -> str:
        if self.conflict is not None:
            return str(self.conflict)
        lines = [self._consistency(), "", *self._proved_lines()]
        if never := self.never_before(implied=False):
            lines += ["", "Proved never before (where no orthogonality or order shows it):"]
            lines += _grouped(never, Relation.NEVER_BEFORE)
        lines += self._refuted_lines()
        unknown = self.pairs(Verdict.UNKNOWN)
        lines += ["", "Unknown:", *_grouped(unknown)] if unknown else ["", "Unknown: nothing."]
        return "\n".join([*lines, str(self.effort)] if self.effort.stopped_by else lines)

    def _proved_lines(self) -> list[str]:
        if not (order := self.order()):
            return ["Proved: nothing." if not self.never_before(implied=False) else "Proved before: nothing."]
        implied = int(self._with_verdict(Verdict.PROVED).sum()) - len(order)
        title = f"Proved (and {implied:,} more by transitivity):" if implied else "Proved:"
        return [title, *(f"  {_shown(earlier)} before {_shown(later)}" for earlier, later in order)]

    def _refuted_lines(self) -> list[str]:
        title, count = (
            "Does not follow (each has a countermodel):",
            int(self._with_verdict(Verdict.REFUTED).sum()),
        )
        if count == len(self.database.names) * (len(self.database.names) - 1) > 0:
            return ["", f"{title} all {counted(count, 'pair')}."]
        if count > _MAX_PAIRS_TO_PRINT:
            return ["", f"{title} the {count:,} pairs that are neither proved nor unknown."]
        return ["", title, *_grouped(self.pairs(Verdict.REFUTED))] if count else []

    def _parts(self) -> Parts:
        if self.conflict is not None:
            return [self.conflict]
        proved, refuted, unknown = map(self.pairs, Verdict)
        columns = {"is before": proved, "need not be before": refuted, "unknown whether before": unknown}
        if never := self.never_before(implied=False):
            columns["is never before"] = never
        laters = list(map(_laters, columns.values()))
        earliers = dict.fromkeys(earlier for earlier, _ in self.answers)
        rows = [[quoted(name), *(", ".join(map(quoted, each[name])) for each in laters)] for name in earliers]
        table = Cells(["variable", *columns], rows)
        return [self._consistency(), table, *([str(self.effort)] if self.effort.stopped_by else [])]

    def _consistency(self) -> str:
        if self.consistent:
            return "The rules have a model."
        return VACUOUS if self._with_verdict(Verdict.PROVED).any() or self._never.any() else NO_MODEL

    def __repr__(self) -> str:
        if self.conflict is not None:
            return f"<Inference: inconsistent, by {counted(len(self.conflict), 'rule')}>"
        counts = (f"{self._with_verdict(verdict).sum()} {verdict}" for verdict in Verdict)
        return f"<Inference: {', '.join(counts)}>"


class _Answers(Mapping[Pair, Answer]):
    """The answers of an inference, each made when it is first looked at."""

    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._made: dict[Pair, Answer] = {}

    def __len__(self) -> int:
        return int(self._inference._asked.sum())

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._inference._knowledge.named(self._inference._asked))

    def __getitem__(self, pair: Pair) -> Answer:
        if pair not in self._made:
            language = self._inference.database.language
            cell = tuple(map(language.positions.__getitem__, pair))
            if len(cell) != 2 or not self._inference._asked[cell]:
                raise KeyError(pair)
            self._made[pair] = self._inference._answer(language.pair(*pair))
        return self._made[pair]

    def __repr__(self) -> str:
        return repr(dict(self))


def _shown(name: str) -> str:
    return printable(quoted(name))


def _laters(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    laters: dict[str, list[str]] = defaultdict(list)
    for earlier, later in pairs:
        laters[earlier].append(later)
    return laters


def _grouped(pairs: Iterable[Pair], relation: Relation = Relation.BEFORE) -> list[str]:
    lines = (
        f"  {_shown(earlier)} {relation} {' / '.join(map(_shown, names))}"
        for earlier, names in _laters(pairs).items()
    )
    return [textwrap.fill(line, 100, subsequent_indent="      ", break_long_words=False) for line in lines]
