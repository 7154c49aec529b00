"""Factorizations as words: each element in turn takes a free cell of a grid.

Relabelling a factor's blocks, or swapping two factors of one size, gives the same factorization. The word
that stands for it has every factor's labels canonical, and factors of one size in dictionary order.
"""

import itertools
import math
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from factored.lattice.dictionary_order import Words
from factored.sets.shapes import Shape

__all__ = ["Placement"]


class _Seen(NamedTuple):
    """What the elements placed so far have shown of the factors."""

    blocks: tuple[int, ...]
    same_as_next: tuple[bool, ...]


_State: TypeAlias = tuple[int, bytes, _Seen]


class Placement(Words):
    """The factorizations of one shape, as the cell of each element.

    With `layers` above 1, one more factor is already fixed, and the elements of each of its blocks fill the
    grid in turn. A state is the number of layers still to begin, the free cells, and a `_Seen`.
    """

    def __init__(self, shape: Shape, layers: int = 1) -> None:
        self.shape, self.symbols = shape, math.prod(shape)
        self.length = self.symbols * layers
        self._all_free = b"\1" * self.symbols
        unseen = _Seen((0,) * len(shape), tuple(a == b for a, b in itertools.pairwise(shape)))
        self.start = (max(layers - 1, 0), self._all_free, unseen)
        self._allowed = lru_cache(maxsize=64)(self._find_allowed)
        self._see = lru_cache(maxsize=4096)(self._find_seen)

    def runs(self, state: _State) -> Iterable[Sequence[int]]:
        _, free, seen = state
        return filter(None, (array("h", [cell for cell in run if free[cell]]) for run in self._allowed(seen)))

    def after(self, state: _State, symbol: int) -> _State:
        layers, free, seen = state
        free = free[:symbol] + b"\0" + free[symbol + 1 :]
        if layers and 1 not in free:
            layers, free = layers - 1, self._all_free
        return layers, free, self._see(seen, symbol)

    def ways(self, state: _State) -> int:
        # Each factorization comes from as many fillings as there are relabellings that change nothing so far.
        layers, free, seen = state
        relabellings = math.prod(
            _factorial(k - used) for k, used in zip(self.shape, seen.blocks, strict=True)
        )
        for is_same, run in itertools.groupby(seen.same_as_next):
            relabellings *= _factorial(len(list(run)) + 1) if is_same else 1
        return _factorial(free.count(1)) * _fillings(self.symbols, layers) // relabellings

    def _find_allowed(self, seen: _Seen) -> list[Sequence[int]]:
        """Return the cells that keep the word canonical, in runs that show the same of the factors."""
        if not self.shape:
            return [[0]]
        blocks, same = np.array(seen.blocks)[:, None], np.flatnonzero(seen.same_as_next)
        labels = np.indices(np.minimum(blocks[:, 0] + 1, self.shape)).reshape(len(blocks), -1)
        labels = labels[:, (labels[same] <= labels[same + 1]).all(axis=0)]
        shown = np.vstack([labels == blocks, labels[same] == labels[same + 1]])
        changes = np.flatnonzero((shown[:, 1:] != shown[:, :-1]).any(axis=0)) + 1
        cells = array("h", np.ravel(np.ravel_multi_index(tuple(labels), self.shape)).tolist())
        return [cells[a:b] for a, b in itertools.pairwise([0, *changes.tolist(), len(cells)])]

    def _find_seen(self, seen: _Seen, cell: int) -> _Seen:
        labels = [0] * len(self.shape)
        for axis in reversed(range(len(labels))):
            cell, labels[axis] = divmod(cell, self.shape[axis])
        return _Seen(
            tuple(max(used, label + 1) for used, label in zip(seen.blocks, labels, strict=True)),
            tuple(same and labels[i] == labels[i + 1] for i, same in enumerate(seen.same_as_next)),
        )


_factorial = lru_cache(maxsize=256)(math.factorial)


@lru_cache(maxsize=4)
def _fillings(cells: int, layers: int) -> int:
    return int(_factorial(cells) ** layers)
