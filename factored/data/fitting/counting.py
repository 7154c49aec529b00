"""Joint counts of a few columns at a time, with few passes over the rows."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.lattice import bitsets
from factored.lattice.ground import Floats

__all__ = ["Counts", "mask_of", "members"]


_MOST_BLOCK_CELLS = 2**16
_ROWS_PER_BLOCK_CELL = 12
"""Summing a block down must cost much less than the pass over the rows that it saves."""
_MOST_KEPT_CELLS = 2**24
_MOST_CELLS_OF_SMALL_TABLE = 256


@lru_cache(maxsize=2**16)
def members(mask: int) -> tuple[int, ...]:
    """Return the columns in a set, which is a bit mask of their positions."""
    return tuple(bitsets.members(mask))


def mask_of(columns: Iterable[int]) -> int:
    """Return the set of these columns."""
    return sum({1 << column for column in columns})


class Counts:
    """The weighted rows of a table, as counts of any small set of its columns.

    A pass over many rows costs about the same for two columns as for eight. So each pass counts a *block*:
    the columns asked for, and others that are likely to be asked for next. Later requests sum a block down.

    Attributes
    ----------
    codes, weights
        For each column, the number of its value in each row; and how often each row was seen.
    sizes
        How many values each column has.
    rows_read
        The rows of all passes so far.
    """

    def __init__(self, codes: Sequence[NDArray[Any]], sizes: Sequence[int], weights: Floats) -> None:
        self.codes, self.sizes, self.weights = list(codes), tuple(sizes), weights
        self.rows_read = 0
        self.total = float(weights.sum())
        self._block_cells = min(_MOST_BLOCK_CELLS, len(weights) // _ROWS_PER_BLOCK_CELL)
        self._small: dict[int, Floats] = {}
        self._forget_blocks()

    def _forget_blocks(self) -> None:
        self._blocks: list[tuple[int, Floats]] = []
        self._blocks_with = [0] * len(self.sizes)
        self._kept_cells = 0

    def cells(self, columns: int) -> int:
        """Return how many combinations of values a set of columns has."""
        return math.prod([self.sizes[column] for column in members(columns)])

    def family(self, child: int, parents: int, likely: Iterable[int] = ()) -> Floats:
        """Return the counts with an axis for each parent, in order, and a last one for the child."""
        joint = self.joint(parents | 1 << child, likely)
        place = (parents & (1 << child) - 1).bit_count()
        return joint.transpose(*range(place), *range(place + 1, joint.ndim), place)

    def joint(self, columns: int, likely: Iterable[int] = ()) -> Floats:
        """Return the counts with an axis for each column, in order. `likely` ones may be asked for next."""
        if columns in self._small:
            return self._small[columns]
        holders = -1
        for column in members(columns):
            holders &= self._blocks_with[column]
        block, counts = self._blocks[holders.bit_length() - 1] if holders else self._count(columns, likely)
        counts = self._summed_down(counts, block, columns)
        if counts.size <= _MOST_CELLS_OF_SMALL_TABLE:
            self._small[columns] = counts
        return counts

    def _count(self, columns: int, likely: Iterable[int]) -> tuple[int, Floats]:
        block, cells = columns, self.cells(columns)
        for column in likely:
            if not block >> column & 1:
                if cells * self.sizes[column] > self._block_cells:
                    break
                block, cells = block | 1 << column, cells * self.sizes[column]
        self.rows_read += len(self.weights)
        first, *others = members(block)
        keys = self.codes[first].astype(np.min_scalar_type(max(cells - 1, *self.sizes)))
        for column in others:
            keys *= self.sizes[column]
            keys += self.codes[column]
        counts = np.zeros(cells)
        np.add.at(counts, keys, self.weights)  # Unlike bincount, this does not first widen the keys.
        if cells <= self._block_cells:
            self._keep(block, counts)
        return block, counts

    def _keep(self, block: int, counts: Floats) -> None:
        if self._kept_cells > _MOST_KEPT_CELLS:
            self._forget_blocks()
        for column in members(block):
            self._blocks_with[column] |= 1 << len(self._blocks)
        self._blocks.append((block, counts))
        self._kept_cells += counts.size

    def _summed_down(self, counts: Floats, block: int, columns: int) -> Floats:
        shape: list[int] = []
        unwanted = 1  # Neighbouring axes are summed in one step.
        for column in members(block):
            if not columns >> column & 1:
                unwanted *= self.sizes[column]
                continue
            if unwanted > 1:
                counts, unwanted = np.ones(unwanted) @ counts.reshape(math.prod(shape), unwanted, -1), 1
            shape.append(self.sizes[column])
        if unwanted > 1:
            counts = counts.reshape(-1, unwanted) @ np.ones(unwanted)
        return counts.reshape(shape)
