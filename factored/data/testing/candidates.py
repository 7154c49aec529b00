"""Each candidate rule's own test, on samples or on an exact distribution."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.claim import Claim, Relation
from factored.data.fitting.counting import Counts, mask_of
from factored.data.reading.table import Table
from factored.data.testing.evidence import LEAST_P, Decision, Evidence, weigh
from factored.data.testing.exact import decide_exactly
from factored.data.variables import TableVariable
from factored.lattice.ground import Indices, Mask

__all__ = ["CandidateRule", "Ruling", "Tester"]

_MOST_CELLS = 2**18
"""Of one test, and of the tests that are weighed in one step."""

Ruling: TypeAlias = tuple[Decision, Evidence | str]


class CandidateRule(NamedTuple):
    """Whether `left` is orthogonal to `right`. With equal sides: whether it is a function of `given`."""

    left: TableVariable
    right: TableVariable
    given: tuple[TableVariable, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The columns that it reads, sorted."""
        return sorted(
            {name for variable in (self.left, self.right, *self.given) for name in variable.columns}
        )

    @property
    def claim(self) -> Claim:
        """The claim that they are orthogonal."""
        given = tuple(variable.name for variable in self.given)
        return Claim((self.left.name,), Relation.ORTHOGONAL, (self.right.name,), given)


class Tester:
    """Tests on the columns `names` of a table, whose rows `counts` holds.

    On samples, dependence needs a Bayes factor above `threshold`. Independence needs only that the test
    agree, since its weight comes from the rivals of the fit.
    """

    def __init__(self, table: Table, names: Sequence[str], counts: Counts, threshold: float) -> None:
        self._table, self._counts, self._threshold = table, counts, threshold
        self._places = {name: place for place, name in enumerate(names)}
        # An order hangs on one test for each column. Together they wrongly object as seldom as one would.
        self._least_p = LEAST_P / max(len(names) - 1, 1)

    def can_test(self, candidate: CandidateRule) -> bool:
        """Return whether a candidate's columns have few enough combinations of values."""
        return math.prod(self._table.shape(candidate.columns)) <= _MOST_CELLS

    def seen(self, columns: Sequence[str]) -> Mask:
        """Return which combinations of some columns' values occur, with an axis for each. They are sorted."""
        return self._counts.joint(mask_of(self._places[name] for name in columns)) > 0

    def rulings(self, candidates: Sequence[CandidateRule]) -> list[Ruling]:
        """Return what each candidate's test says."""
        if (tolerance := self._table.tolerance) is not None:
            return [
                decide_exactly(self._table.marginal(each.columns), *self._labels(each), tolerance)
                for each in candidates
            ]
        found: list[Evidence] = []
        batch: list[tuple[NDArray[Any], ...]] = []
        cells = 0
        for number, candidate in enumerate(candidates, 1):
            counts = self._counts.joint(mask_of(self._places[name] for name in candidate.columns)).ravel()
            batch.append((*self._labels(candidate), counts, np.full(len(counts), len(batch))))
            cells += len(counts)
            if cells >= _MOST_CELLS or number == len(candidates):
                found += weigh(*map(np.concatenate, zip(*batch, strict=True)))
                batch, cells = [], 0
        return list(map(self._ruling, candidates, found))

    def _labels(self, candidate: CandidateRule) -> tuple[Indices, Indices, Indices]:
        columns = candidate.columns
        shape = self._table.shape(columns)
        strata = np.zeros(math.prod(shape), dtype=np.intp)
        for variable in candidate.given:
            strata = strata * len(variable.values) + variable.on_grid(columns, shape)
        return candidate.left.on_grid(columns, shape), candidate.right.on_grid(columns, shape), strata

    def _ruling(self, candidate: CandidateRule, evidence: Evidence) -> Ruling:
        if candidate.left is candidate.right:
            if not evidence.degrees_of_freedom:
                return Decision.UNDECIDED, "no two rows show that it varies"
            alike = " that agree on the condition" if candidate.given else ""
            return Decision.NOT_ORTHOGONAL, f"it differs between rows{alike}"
        if evidence.decision(self._threshold) is Decision.NOT_ORTHOGONAL:
            return Decision.NOT_ORTHOGONAL, evidence
        agrees = evidence.allows_independence(self._least_p)
        return Decision.ORTHOGONAL if agrees else Decision.UNDECIDED, evidence
