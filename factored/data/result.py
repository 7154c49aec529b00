"""What a table says about time."""

import itertools
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from factored.base.errors import InputError, UndecidedError, unknown_name
from factored.base.files import PathLike
from factored.base.html import Displayable, Parts
from factored.base.verdict import Verdict
from factored.base.version import __version__
from factored.checker.certificate import Certificate
from factored.data import report
from factored.data.findings import Finding, Survey
from factored.data.reasoning import Deductions
from factored.data.testing.evidence import Decision
from factored.data.variables import Kind
from factored.databases.database import Database
from factored.databases.model import GridModel, Model
from factored.inference.answers import VACUOUS
from factored.inference.api import infer
from factored.inference.evidence.certify import certify
from factored.inference.knowledge import Pair

__all__ = ["MAX_LISTED_OUTCOMES", "Conclusion", "Discovery"]

MAX_LISTED_OUTCOMES = 2**18
"""The most outcomes that `Discovery.to_dict` lists. Beyond it, ``values`` says what their product is."""


class Conclusion(Displayable):
    """The verdict on "earlier before later". In an ``if`` it is true if proved, and unknown raises.

    Attributes
    ----------
    rules
        If proved, the findings that it rests on, each with its evidence.
    """

    def __init__(self, discovery: "Discovery", earlier: str, later: str) -> None:
        self._discovery, self.earlier, self.later = discovery, earlier, later
        found, path = discovery._deductions, discovery._paths.get((earlier, later))
        self._model = 0 if earlier == later and found.models else found.refuted.get((earlier, later))
        self.rules = found.rules_along(path) if path else ()
        self.verdict = Verdict.PROVED if path else Verdict.UNKNOWN if self._model is None else Verdict.REFUTED

    def _grid_model(self, position: int) -> GridModel:
        sizes, outcomes = self._discovery._deductions.models[position]
        return GridModel(self._discovery.database.language.whole, sizes, np.array(outcomes))

    @property
    def countermodel(self) -> Model | None:
        """If refuted, a model of all the rules in which the claim is false."""
        return None if self._model is None else self._grid_model(self._model).to_model()

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof from `rules`, or the countermodel, for `factored.verify`. Written on first use."""
        survey, pair = self._discovery._survey, (self.earlier, self.later)
        if self._model is not None:
            database = self._discovery.database
            return certify(database, [], [self._grid_model(self._model)], {database.language.pair(*pair): 0})
        if self.verdict is Verdict.UNKNOWN:
            return None
        columns = survey.scope([*pair, *(name for rule in self.rules for name in rule.names)])
        answer = infer(survey.database(columns, self.rules), pairs=[pair]).before(*pair)
        if answer.verdict is not Verdict.PROVED:
            raise UndecidedError(
                "the chain is too long for one certificate; take one for each pair of order()"
            )
        return answer.certificate

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def _parts(self) -> Parts:
        word = "does not follow" if self.verdict is Verdict.REFUTED else self.verdict
        yield f"{report.before(self.earlier, self.later)}: {word}."
        if self.rules:
            yield report.evidence(self.rules, indent=2)
            yield from [VACUOUS] * (not self._discovery.consistent)

    def __repr__(self) -> str:
        return f"<Conclusion {report.before(self.earlier, self.later)!r}: {self.verdict}>"


class Discovery(Displayable):
    """The rules found in a table or a distribution, and the order that they give.

    Attributes
    ----------
    variables
        The names that are put in order: columns, features, and variables found independent of something.
    definitions
        What each variable that is not an axis of the sample space stands for.
    findings
        Each candidate rule about the variables, with its decision and evidence.
    consistent
        True if a model of all the rules is known, False if they are proved to have none, and otherwise None.
    conflict
        If inconsistent, findings that have no model. There is then no order.
    threshold
        The Bayes factor that a decision needed; None for an exact distribution.
    notes
        What was left out of the table or of the work.
    """

    def __init__(self, survey: Survey, deductions: Deductions) -> None:
        self._survey, self._deductions = survey, deductions
        self._paths = deductions.paths()
        self.variables = survey.asked
        self.definitions = {v.name: v.meaning for v in survey.variables if v.kind is not Kind.COLUMN}
        self.findings = survey.findings
        self.conflict = deductions.conflict
        self.consistent = False if self.conflict is not None else True if deductions.models else None
        self.threshold = survey.threshold
        self.notes = survey.notes + ("The time limit cut the inference short.",) * deductions.out_of_time

    @cached_property
    def database(self) -> Database:
        """All the decided rules, each with its evidence as a note.

        Raises
        ------
        LimitError
            If the columns have more combinations of values than a database may have outcomes.
        """
        return self._survey.database(self._survey.columns, self._survey.rules)

    def save(self, path: PathLike) -> None:
        """Write `database` as a TOML file, to edit and give to `factored.infer`."""
        self.database.save(path)

    def before(self, earlier: str, later: str) -> Conclusion:
        """Return the conclusion for one pair.

        Raises
        ------
        InputError
            If the rules conflict, so that there is no order.
        """
        for name in earlier, later:
            if name not in self.variables:
                raise unknown_name("variable", name, self.variables)
        if self.conflict is not None:
            raise InputError(f"there is no order; these rules conflict: {'; '.join(map(str, self.conflict))}")
        return Conclusion(self, earlier, later)

    def pairs(self, verdict: Verdict | str) -> list[Pair]:
        """Return the pairs with a verdict."""
        wanted = Verdict(verdict)
        return [pair for pair, found in self._verdicts.items() if found is wanted]

    @cached_property
    def _verdicts(self) -> dict[Pair, Verdict]:
        if self.conflict is not None:
            return {}
        return (
            dict.fromkeys(itertools.permutations(self.variables, 2), Verdict.UNKNOWN)
            | dict.fromkeys(self._deductions.refuted, Verdict.REFUTED)
            | dict.fromkeys(self._paths, Verdict.PROVED)
        )

    def order(self) -> list[Pair]:
        """Return the proved pairs, earliest first, without those that transitivity gives."""
        return direct_pairs(self.pairs(Verdict.PROVED))

    @property
    def derived(self) -> tuple[str, ...]:
        """The variables that some non-constant variable is proved to be before."""
        laters = {later for _, later in self._paths}
        return tuple(name for name in self.variables if name in laters)

    @property
    def primitive(self) -> tuple[str, ...]:
        """The variables that look primitive: nothing is proved to be before them. None do in a conflict."""
        derived = set(self.derived)
        return tuple(name for name in self.variables if name not in derived and self.conflict is None)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, as ``factored discover --json`` prints it."""
        survey, found = self._survey, self._deductions
        values = {name: list(survey.table.columns[name].values) for name in survey.columns}
        outcomes = self.database.outcomes if survey.only_possible else itertools.product(*values.values())
        conflict = {
            "conflict": list(map(str, self.conflict or ())),
            "conflict_is_minimal": found.conflict_is_minimal,
        }
        return {
            "format": 1,
            "version": __version__,
            "variables": list(survey.by_name),
            "coordinates": list(survey.columns),
            "values": values,
            "definitions": dict(self.definitions),
            "outcomes": list(map(list, outcomes)) if survey.size <= MAX_LISTED_OUTCOMES else None,
            "rules": {
                "orthogonal": _written(survey.rules, Decision.ORTHOGONAL),
                "not_orthogonal": _written(survey.rules, Decision.NOT_ORTHOGONAL),
            },
            "consistent": self.consistent,
            **({} if self.conflict is None else conflict),
            "models": [{"sizes": list(sizes), "outcomes": list(numbers)} for sizes, numbers in found.models],
            "pairs": list(map(self._entry, self._verdicts)),
            "derived": list(self.derived),
            "primitive": list(self.primitive),
            "rows": survey.table.rows,
            "tolerance": survey.table.tolerance,
            "threshold": self.threshold,
            "candidates": survey.tried,
            "findings": [finding.to_dict() for finding in self.findings],
            "notes": list(self.notes),
        }

    def _entry(self, pair: Pair) -> dict[str, Any]:
        entry: dict[str, Any] = {"earlier": pair[0], "later": pair[1], "verdict": self._verdicts[pair].value}
        if pair in self._paths:
            entry["rules"] = list(map(str, self._deductions.rules_along(self._paths[pair])))
            return entry if self.consistent else entry | {"possibly_vacuous": True}
        return entry | ({"model": self._deductions.refuted[pair]} if pair in self._deductions.refuted else {})

    def _parts(self) -> Parts:
        return report.describe(self, self._survey)

    def __repr__(self) -> str:
        if self.conflict is not None:
            return "<Discovery: the rules conflict>"
        return f"<Discovery: {', '.join(f'{len(self.pairs(verdict))} {verdict}' for verdict in Verdict)}>"


def _written(rules: Iterable[Finding], decision: Decision) -> list[str]:
    return [rule.written() for rule in rules if rule.decision is decision]


def direct_pairs(proved: list[Pair]) -> list[Pair]:
    """Return the pairs that transitivity does not give, earliest first. A cycle is kept whole."""
    later: dict[str, set[str]] = {name: set() for pair in proved for name in pair}
    for first, second in proved:
        later[first].add(second)
    direct = [(a, c) for a, c in proved if not any(c in later[b] and a not in later[b] for b in later[a])]
    return sorted(direct, key=lambda pair: -len(later[pair[0]]))
