"""Functions of a few nodes, as tables: what they really read, and what can be read back from them."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from factored.lattice.ground import Indices

__all__ = ["Formula", "Function", "Sum", "function_of", "multiplied_out", "simplified"]

_SMALL = 2**12
"""Tables of up to this many cells are remembered, and are substituted into each other."""


class Function:
    """A table of values below `size`, with one axis for each argument."""

    def __init__(self, table: Indices, size: int) -> None:
        self.table, self.size = table, size

    @cached_property
    def essential(self) -> tuple[int, ...]:
        """The arguments on which the value depends."""
        return tuple(axis for axis in range(self.table.ndim) if np.diff(self.table, axis=axis).any())

    @cached_property
    def recoverable(self) -> tuple[int, ...]:
        """The arguments that the value and the other arguments determine."""
        axes = range(self.table.ndim)
        return tuple(axis for axis in axes if np.diff(np.sort(self.table, axis=axis), axis=axis).all())

    @cached_property
    def slopes(self) -> tuple[int, ...] | None:
        """The weight of each argument, if the value is a constant plus their weighted sum modulo `size`."""
        table, slopes = self.table, []
        for axis in range(table.ndim):
            steps = np.diff(table, axis=axis) % self.size
            if steps.size and (steps != steps.flat[0]).any():
                return None
            slopes.append(int(steps.flat[0]) if steps.size else 0)
        return tuple(slopes)

    @cached_property
    def on_essential(self) -> "Function":
        """The function of its essential arguments alone."""
        axes = range(self.table.ndim)
        return function_of(
            self.table[tuple(slice(None) if a in self.essential else 0 for a in axes)], self.size
        )


def function_of(table: Indices, size: int) -> Function:
    """Return a table as a function. Equal small tables give one object, so each is studied once."""
    table = np.asarray(table, dtype=np.intp)
    return _remembered(table.tobytes(), table.shape, size) if table.size <= _SMALL else Function(table, size)


@lru_cache(maxsize=2**12)
def _remembered(cells: bytes, shape: tuple[int, ...], size: int) -> Function:
    return Function(np.frombuffer(cells, dtype=np.intp).reshape(shape), size)


class Formula(NamedTuple):
    """A function applied to numbered nodes."""

    function: Function
    arguments: tuple[int, ...]

    def trimmed(self) -> "Formula":
        """Return the formula without the arguments that do not matter."""
        essential = self.function.essential
        if len(essential) == len(self.arguments):
            return self
        return Formula(self.function.on_essential, tuple(self.arguments[axis] for axis in essential))


class Sum(NamedTuple):
    """A constant plus some nodes times weights that are not zero, modulo a number."""

    modulus: int
    weights: dict[int, int]


def multiplied_out(formula: Formula, sums: Mapping[int, Sum]) -> Sum | None:
    """Return a formula that is a modular sum, with the `sums` of its arguments put in. Terms may cancel."""
    if (slopes := formula.function.slopes) is None:
        return None
    modulus, weights = formula.function.size, dict[int, int]()
    for node, slope in zip(formula.arguments, slopes, strict=True):
        is_sum = node in sums and sums[node].modulus == modulus
        for term, weight in sums[node].weights.items() if is_sum else [(node, 1)]:
            weights[term] = (weights.get(term, 0) + slope * weight) % modulus
    return Sum(modulus, {term: weight for term, weight in weights.items() if weight})


def simplified(formula: Formula, definition: Callable[[int], Formula | None]) -> Formula:
    """Put in the definitions of arguments for as long as that cancels one: (X + N) - X becomes N."""
    formula = formula.trimmed()
    for argument in formula.arguments:
        if (inner := definition(argument)) is not None and (shorter := _cancelled(formula, argument, inner)):
            return simplified(shorter, definition)
    return formula


def _cancelled(outer: Formula, argument: int, inner: Formula) -> Formula | None:
    if len(inner.arguments) > 1 and set(inner.arguments).isdisjoint(outer.arguments):
        return None
    if outer.function.table.size * inner.function.table.size > _SMALL**2:
        return None
    nodes = tuple(dict.fromkeys(node for node in (*outer.arguments, *inner.arguments) if node != argument))
    places = tuple(map(nodes.index, inner.arguments))
    whole = _composed(outer.function, outer.arguments.index(argument), inner.function, places)
    if whole is None or (len(whole.essential) == len(nodes) and len(inner.arguments) > 1):
        return None
    return Formula(whole, nodes).trimmed()


@lru_cache(maxsize=2**12)
def _composed(outer: Function, axis: int, inner: Function, places: tuple[int, ...]) -> Function | None:
    """Return `outer` with `inner` on one axis. Its other arguments come first; `inner` reads `places`."""
    others = outer.table.shape[:axis] + outer.table.shape[axis + 1 :]
    sizes = dict(enumerate(others)) | dict(zip(places, inner.table.shape, strict=True))
    if math.prod(sizes.values()) > _SMALL:
        return None
    grid = list(np.indices([sizes[place] for place in range(len(sizes))]))
    value = inner.table[tuple(grid[place] for place in places)]
    return function_of(outer.table[(*grid[:axis], value, *grid[axis : len(others)])], outer.size)
