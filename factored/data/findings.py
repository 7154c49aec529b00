"""Decided candidates, and the databases that they make."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from factored.base.statement import ORTHOGONAL, quoted
from factored.data.reading.table import Table
from factored.data.testing.evidence import Decision, Evidence
from factored.data.variables import Kind, Variable, in_expression
from factored.databases.column import spelled
from factored.databases.database import Database

__all__ = ["Finding", "Survey"]


@dataclass(frozen=True, slots=True)
class Finding:
    """A candidate rule, what became of it, and why.

    Attributes
    ----------
    left, right, given
        Names of variables; several stand for their common refinement.
    evidence
        A test on samples, or a sentence where the rows or the probabilities settle the matter.
    value
        If not None, the rule conditions on this one value of `given`.
    """

    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...]
    decision: Decision
    evidence: Evidence | str
    value: int | str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The variables that it speaks of."""
        return self.left + self.right + self.given

    @property
    def is_independence(self) -> bool:
        """Whether it says that two different variables are orthogonal."""
        return self.decision is Decision.ORTHOGONAL and self.left != self.right

    def written(self, sign: str = "_|_") -> str:
        """Return the candidate as a database's file lists it."""
        left, right, given = (", ".join(map(quoted, side)) for side in (self.left, self.right, self.given))
        value = "" if self.value is None else f" = {spelled(self.value)}"
        return f"{left} {sign} {right}" + (f" | {given}{value}" if given else "")

    def to_dict(self) -> dict[str, Any]:
        """Return the finding as plain data."""
        entry = {"rule": self.written(), "decision": self.decision.value, "evidence": str(self.evidence)}
        return entry | (self.evidence.to_dict() if isinstance(self.evidence, Evidence) else {})

    def __str__(self) -> str:
        if self.decision is Decision.UNDECIDED:
            return f"{self.written(ORTHOGONAL)} ?"
        return self.written(ORTHOGONAL if self.decision is Decision.ORTHOGONAL else f"not {ORTHOGONAL}")


@dataclass(frozen=True)
class Survey:
    """What was found in a table, before any inference.

    Attributes
    ----------
    variables
        The columns, the user's features, and the other variables that were found independent of something.
    findings
        Every candidate about those variables.
    scopes
        The sets of columns that were examined, smallest first.
    tried
        The number of candidates, counting those about variables that were then set aside.
    threshold
        The Bayes factor that a decision needed; None for a distribution.
    only_possible
        Whether outcomes of probability zero are left out of the sample space.
    is_partial
        Whether some candidates are still to be decided. A model of these rules then shows nothing.
    notes
        What a reader must know about how the table was read, and what was not tried.
    """

    table: Table
    variables: tuple[Variable, ...]
    findings: tuple[Finding, ...]
    scopes: tuple[tuple[str, ...], ...]
    tried: int
    threshold: float | None
    notes: tuple[str, ...] = ()
    only_possible: bool = field(default=False, kw_only=True)
    is_partial: bool = field(default=False, kw_only=True)

    @cached_property
    def by_name(self) -> dict[str, Variable]:
        """The variables, by their names."""
        return {variable.name: variable for variable in self.variables}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The axes of the sample space."""
        return tuple(variable.name for variable in self.variables if variable.kind is Kind.COLUMN)

    @property
    def size(self) -> int:
        """The number of outcomes in the sample space."""
        return len(self.table.weights) if self.only_possible else math.prod(self.table.shape(self.columns))

    @cached_property
    def rules(self) -> tuple[Finding, ...]:
        """The findings that were decided."""
        return tuple(finding for finding in self.findings if finding.decision is not Decision.UNDECIDED)

    @cached_property
    def asked(self) -> tuple[str, ...]:
        """The variables to put in order. A constant would be before everything, for no reason of time."""
        candidates = (variable for variable in self.variables if variable.kind is not Kind.CONDITION)
        return tuple(variable.name for variable in candidates if variable.on_rows(self.table).any())

    def noting(self, note: str) -> "Survey":
        """Return the survey with one more note."""
        return replace(self, notes=(*self.notes, note))

    def scope(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return the columns that some variables read."""
        return tuple(sorted({column for name in names for column in self.by_name[name].columns}))

    def database(self, columns: Sequence[str], rules: Iterable[Finding]) -> Database:
        """Return the database of some rules on some columns, with all the variables that those define."""
        stated: dict[Decision, list[dict[str, str]]] = {Decision.ORTHOGONAL: [], Decision.NOT_ORTHOGONAL: []}
        for rule in rules:
            stated[rule.decision].append({"rule": rule.written(), "note": str(rule.evidence)})
        return Database(
            {name: self.table.columns[name].values for name in columns},
            {
                variable.name: variable.definition
                for variable in self.variables
                if variable.kind is not Kind.COLUMN and set(variable.columns) <= set(columns)
            },
            *stated.values(),
            where=self._possible(columns) if self.only_possible else None,
        )

    def _possible(self, names: Sequence[str]) -> str:
        columns = [self.table.columns[name] for name in names]
        outcomes = dict.fromkeys(tuple(c.at(row) for c in columns) for row in range(len(self.table.weights)))
        return f"({', '.join(map(in_expression, names))},) in {list(outcomes)!r}"
