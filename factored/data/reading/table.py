"""A table whose rows have been counted."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from factored.base.errors import InputError, unknown_name
from factored.base.text import counted
from factored.data.testing.evidence import Evidence, weigh
from factored.databases.column import Column
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions, joint_labels
from factored.sets.probability.probabilities import Weights, totals

__all__ = ["Table"]


class Table:
    """The distinct rows of a table, each with its count or probability. Made by `read_table`.

    Columns, values and rows are sorted, so that nothing computed from it hangs on the order they came in.

    Attributes
    ----------
    columns
        Each column's values, and the place among them of each distinct row's value.
    weights
        The count of each distinct row, or its probability up to a common factor. All are above 0.
    tolerance
        None for samples. For a distribution, the relative difference within which floats are equal.
    dropped
        How many rows were left out for a missing value.
    """

    def __init__(
        self,
        columns: Mapping[str, Column],
        weights: Weights,
        *,
        tolerance: float | None = None,
        dropped: int = 0,
    ) -> None:
        groups = joint_labels((column.codes for column in columns.values()), len(weights))
        rows, sums = first_positions(groups), totals(weights, groups)
        codes = {
            name: column.codes.astype(np.min_scalar_type(len(column.values)), copy=False).take(rows)
            for name, column in sorted(columns.items())
        }
        order = np.lexsort(list(codes.values())[::-1])
        order = order[sums[order] > 0]
        self.columns = {name: Column(columns[name].values, codes[name].take(order)) for name in codes}
        fits = sums.dtype == object and sums.sum() < 2**63
        self.weights: Weights = sums[order].astype(np.int64) if fits else sums[order]
        self.tolerance = tolerance
        self.dropped = dropped

    @property
    def rows(self) -> int | None:
        """The number of samples; None for a distribution."""
        return int(self.weights.sum()) if self.tolerance is None else None

    def shape(self, names: Iterable[str]) -> tuple[int, ...]:
        """Return how many values each of these columns has."""
        return tuple(len(self.columns[name].values) for name in names)

    def cells(self, names: Iterable[str]) -> Indices:
        """Return each distinct row's place in the product of these columns' values, last one fastest."""
        cells = np.zeros(len(self.weights), dtype=np.intp)
        for name in names:
            cells *= len(self.columns[name].values)
            cells += self.columns[name].codes
        return cells

    def marginal(self, names: Sequence[str]) -> Weights:
        """Return the weight of every combination of these columns' values, last one fastest."""
        sums = np.zeros(math.prod(self.shape(names)), dtype=self.weights.dtype)
        np.add.at(sums, self.cells(names), self.weights)
        return sums

    def test(
        self, x: str | Iterable[str], y: str | Iterable[str], /, *, given: str | Iterable[str] = ()
    ) -> Evidence:
        """Weigh the evidence that columns `x` are independent of columns `y`, given others.

        Time and memory are linear in the distinct rows, however many values the columns have.

        Examples
        --------
        >>> from factored.data import read_table
        >>> table = read_table({"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [40, 10, 10, 40]}, counts="n")
        >>> print(table.test("X", "Y"))
        Bayes factor 5.5e+07 against independence; G = 38.55, 1 df, p = 5.3e-10
        """
        if self.tolerance is not None:
            raise InputError("a distribution has no samples to test")
        sides = [
            [self._column(n) for n in ([side] if isinstance(side, str) else side)] for side in (x, y, given)
        ]
        if not (sides[0] and sides[1]):
            raise InputError("a test needs a column on each side")
        groups = joint_labels((column.codes for side in sides for column in side), len(self.weights))
        rows = first_positions(groups)
        labels = [joint_labels((column.codes[rows] for column in side), len(rows)) for side in sides]
        left, right, strata = labels
        return weigh(left, right, strata, np.bincount(groups, self.weights), np.zeros_like(strata))[0]

    def _column(self, name: str) -> Column:
        if name not in self.columns:
            raise unknown_name("column", name, self.columns)
        return self.columns[name]

    def __repr__(self) -> str:
        size = counted(len(self.weights), "outcome") if self.rows is None else counted(self.rows, "row")
        return f"<Table of {size} and {counted(len(self.columns), 'column')}>"
