"""What a table says about time."""

import itertools
from functools import cached_property
from typing import Any

from factored.base.claim import Claim, Relation
from factored.base.errors import unknown_name
from factored.base.files import PathLike
from factored.base.html import Parts, as_text
from factored.base.verdict import Verdict
from factored.data import report
from factored.data.findings import Finding, Survey
from factored.data.fit import Fit
from factored.data.variables import Role
from factored.inference.answers import VACUOUS, Answer
from factored.inference.result import Inference, Pair
from factored.lattice.partition import Partition

__all__ = ["Discovery", "WeighedAnswer"]


class WeighedAnswer(Answer):
    """An `Answer` from the rules of a table, with the evidence under them."""

    def __init__(self, discovery: "Discovery", claim: Claim) -> None:
        discovery._run.check_consistent()
        super().__init__(discovery.database, claim, discovery._run.knowledge, discovery._run.effort)
        self._survey = discovery._survey

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """If it follows, the findings that its proof uses, weakest first."""
        return self._survey.support(self.claim, self.premises) if self.verdict is Verdict.PROVED else ()

    @property
    def confidence(self) -> float | None:
        """If it follows, the confidence of the weakest of `findings`. A rival that denies it breaks one."""
        return report.weakest(self.findings) if self.verdict is Verdict.PROVED else None

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as plain data, with its confidence."""
        return super().to_dict() | {"confidence": self.confidence}

    def _parts(self) -> Parts:
        if self.verdict is not Verdict.PROVED:
            return super()._parts()
        return [
            *report.supported(self.claim, self.findings, self._survey),
            *([] if self.consistent else [VACUOUS]),
        ]

    def __repr__(self) -> str:
        word = Discovery.proved_word if self.verdict is Verdict.PROVED else self.verdict
        return f"<Answer {self.question!r}: {word}>"


class Discovery(Inference):
    """An `Inference` on the rules that were found in a table or a distribution, with the evidence for them.

    The verdict "proved" means that a claim follows from those rules. On samples they are statistical, so
    each answer has a `confidence`.

    Attributes
    ----------
    variables
        The names that are put in order: columns, features, and the variables that were found.
    definitions
        What each variable that is not an axis of the sample space stands for, in words.
    findings
        Each candidate rule, with its decision and evidence.
    fit
        The network that fits best, which is one model among many. None if time ran out first.
    confidence
        What each rule had to reach; None for an exact distribution.
    notes
        What was left out of the table or of the work.
    """

    proved_word = "found"

    def __init__(self, inference: Inference, survey: Survey, fit: Fit | None) -> None:
        super().__init__(inference._run)
        self._survey, self.fit = survey, fit
        self.variables, self.findings = survey.asked, survey.findings
        self.definitions = {v.name: v.meaning for v in survey.variables if v.role is not Role.COLUMN}
        self.confidence = None if survey.table.rows is None else survey.confidence
        self.notes = survey.notes
        if fit is not None and self.effort.stopped_by == "time limit":
            self.notes += ("The time limit cut the inference short.",)

    def _answer(self, claim: Claim) -> WeighedAnswer:
        return WeighedAnswer(self, claim)

    def before(self, earlier: str, later: str) -> WeighedAnswer:
        """Return the answer for one pair, with its confidence and evidence.

        Raises
        ------
        InconsistentError
            If the rules of an exact distribution conflict, so that there is no order.
        """
        answer = super().before(earlier, later)
        assert isinstance(answer, WeighedAnswer)
        return answer

    def never_before(self, *, implied: bool = True) -> list[Pair]:
        """Return the pairs (a, b) for which "a never before b" follows from the rules; see `Inference`.

        A pair is left out if the fit leads from a to b through noise. It then follows only because two paths
        cancel exactly, as XORs can, and the least flaw in either would put a before b.
        """
        through_noise = self.fit.through_noise if self.fit else {}
        pairs = super().never_before(implied=implied)
        return [(earlier, later) for earlier, later in pairs if earlier not in through_noise.get(later, ())]

    def _support(self, earlier: str, relation: Relation, later: str) -> tuple[Finding, ...]:
        return self._answer(Claim((earlier,), relation, (later,))).findings

    def save(self, path: PathLike) -> None:
        """Write `database` as a TOML file, to edit and give to `factored.infer`."""
        self.database.save(path)

    def partition(self, name: str) -> tuple[tuple[str, ...], Partition]:
        """Return the columns that a variable reads, and the variable as a partition of their joint values.

        Unlike ``database[name]``, this works however wide the table is. The pair will do as a feature.
        """
        variables = {variable.name: variable for variable in self._survey.variables}
        if name not in variables:
            raise unknown_name("variable", name, variables)
        variable, columns = variables[name], self._survey.table.columns
        cells = itertools.product(*(columns[column].values for column in variable.columns))
        coded = {cell: code for cell, code in zip(cells, variable.codes.flat, strict=True) if code >= 0}
        return variable.columns, Partition.from_labels(list(coded.values()), list(coded))

    @property
    def derived(self) -> tuple[str, ...]:
        """The variables that some other is found to be before."""
        laters = {later for _, later in self.pairs(Verdict.PROVED)}
        return tuple(name for name in self.variables if name in laters)

    @property
    def primitive(self) -> tuple[str, ...]:
        """The variables that every other is found never to be before. Many are neither this nor derived."""
        never = set(self.never_before())
        others = {name: [other for other in self.variables if other != name] for name in self.variables}
        return tuple(
            name
            for name in self.variables
            if others[name] and all((other, name) in never for other in others[name])
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, as ``factored discover --json`` prints it."""
        document, table = super().to_dict(), self._survey.table
        for entry in document["pairs"]:
            if entry["verdict"] == Verdict.PROVED.value:
                support = self._support(entry["earlier"], Relation.BEFORE, entry["later"])
                entry |= {"confidence": report.weakest(support), "rules": list(map(str, support))}
        return document | {
            "values": document["domains"],
            "definitions": dict(self.definitions),
            "derived": list(self.derived),
            "primitive": list(self.primitive),
            "never_before_confidence": [
                [earlier, later, report.weakest(self._support(earlier, Relation.NEVER_BEFORE, later))]
                for earlier, later in self.never_before(implied=False)
                if earlier in table.columns and later in table.columns
            ],
            "rows": table.rows,
            "tolerance": table.tolerance,
            "confidence": self.confidence,
            "findings": [finding.to_dict() for finding in self.findings],
            "fit": None if self.fit is None else self.fit.to_dict(),
            "notes": list(self.notes),
        }

    def _parts(self) -> Parts:
        return report.Sections(self, self._survey, self.fit, self._support).parts(
            self.derived, self.primitive, self.notes
        )

    def __str__(self) -> str:
        return as_text(self._parts())

    def __repr__(self) -> str:
        if self.conflict is not None:
            return "<Discovery: the rules conflict>"
        before, never = len(self.pairs(Verdict.PROVED)), len(self.never_before())
        return f"<Discovery: {before:,} before, {never:,} never before>"
