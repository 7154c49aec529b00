"""Every independence among all the partitions of a few outcomes.

Variables are independent given a third exactly when some 2x2 tables of events have determinant zero, so
testing all such tables finds them all. Events are bit masks of the outcomes.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from factored.databases.events import Split, split_of
from factored.lattice.ground import Indices
from factored.sets.probability.independence import in_proportion
from factored.sets.probability.probabilities import Weights

__all__ = ["MAX_OUTCOMES", "Rectangle", "Squares"]

MAX_OUTCOMES = 8


class Rectangle(NamedTuple):
    """Two partitions of one event that are independent inside it."""

    rows: Split
    columns: Split


class Squares:
    """The independent 2x2 tables of a distribution with no zeros that no known rectangle accounts for."""

    def __init__(self, weights: Weights, tolerance: float) -> None:
        size = len(weights)
        members = np.arange(2**size)[:, None] >> np.arange(size) & 1
        self._chance = members @ (weights if weights.dtype.kind == "f" else weights.astype(object))
        self._tolerance = tolerance
        tables = _tables(size)
        self._left = tables[:, self._are_independent(*tables)]

    def _are_independent(self, a: Indices, b: Indices, c: Indices, d: Indices) -> Indices:
        chance = self._chance
        return np.flatnonzero(in_proportion(chance[a], chance[b], chance[c], chance[d], self._tolerance))

    def account_for(self, rectangle: Rectangle) -> None:
        """Forget the tables that merging and dropping a rectangle's rows and columns gives."""
        a, b, c, d = self._left
        for rows, columns in rectangle, rectangle[::-1]:
            top, bottom, left, right = (
                sum((block * (events & block > 0) for block in blocks), np.zeros_like(a))
                for blocks, events in ((rows, a | b), (rows, c | d), (columns, a | c), (columns, b | d))
            )
            follows = (top & left == a) & (top & right == b) & (bottom & left == c) & (bottom & right == d)
            a, b, c, d = self._left = self._left[:, ~follows]

    def rectangles(self) -> Iterator[Rectangle]:
        """Yield rectangles, each as fine as it can be, until they account for every table."""
        while self._left.size:
            a, b, c, d = self._left[:, 0].tolist()
            rows, columns = split_of([a | b, c | d]), split_of([a | c, b | d])
            columns = self._finest(columns, rows)
            yield (rectangle := Rectangle(self._finest(rows, columns), columns))
            self.account_for(rectangle)

    def _finest(self, blocks: Split, across: Split) -> Split:
        """Cut blocks in two for as long as they stay independent of `across`."""
        first, others = across[0], np.array(across[1:])
        for block in blocks:
            for part in range(1, block):
                rest = block ^ part
                if part & block == part and all(part & other and rest & other for other in across):
                    a, b = (np.full(len(others), first & side) for side in (part, rest))
                    if len(self._are_independent(a, b, others & part, others & rest)) == len(others):
                        return self._finest(split_of({*blocks, part, rest} - {block}), across)
        return blocks


@cache
def _tables(size: int) -> Indices:
    """Return all disjoint, non-empty a, b, c, d, once up to symmetry, the largest unions first."""
    tables = np.zeros((4, 1), dtype=np.intp)
    for outcome in range(size):
        placings = np.eye(4, 5, dtype=np.intp) << outcome
        tables = (tables[:, :, None] | placings[:, None, :]).reshape(4, -1)
    a, b, c, d = tables
    tables = tables[:, (a > 0) & (a < b) & (b < c) & (a < d)]
    return tables[:, np.argsort(size - np.bitwise_count(tables.sum(axis=0)), kind="stable")]
