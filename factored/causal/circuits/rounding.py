"""When two floats count as one value.

Rounding grows with the terms of a sum, not with its result. So a float is compared at its own size or, if it
is smaller, at the size that is typical of its node.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["Rounding", "float_bits", "levelled", "typical_size"]

# For each width of floats, the relative gap that is surely rounding, and the one that may still be. Errors
# add up through a deep network to about the square root of the precision.
_SURE = {64: 1e-9, 32: 1e-5, 16: 1e-5}
_POSSIBLE = {64: 1e-9, 32: 3e-4, 16: 3e-2}
# Doubles have digits to spare, so near zero they are held to more of them.
_NEAR_ZERO = {64: 1e-3, 32: 1.0, 16: 1.0}


@dataclass(frozen=True)
class Rounding:
    """A standard of agreement.

    Attributes
    ----------
    scale
        The typical size of the values.
    bits
        The width of the narrowest floats that went into them.
    generous
        Allow all that rounding may explain, not only what it surely does.
    """

    scale: float = 1
    bits: int = 64
    generous: bool = False

    @property
    def relative(self) -> float:
        """The gap allowed, as a share of a value."""
        return (_POSSIBLE if self.generous else _SURE)[self.bits]

    @property
    def absolute(self) -> float:
        """The gap allowed near zero."""
        return self.scale * self.relative * _NEAR_ZERO[self.bits]

    def differ(self, first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.bool_]:
        """Return, for each row of two arrays, whether they differ by more than rounding."""
        if first.shape != second.shape:
            return np.ones(len(first), np.bool_)
        kinds = first.dtype.kind + second.dtype.kind
        if "f" in kinds and set(kinds) <= set("biuf"):
            own = Rounding(self.scale, min(self.bits, float_bits([first, second])), self.generous)
            equal = np.isclose(first, second, rtol=own.relative, atol=own.absolute)
        else:
            equal = first == second
        return np.asarray(~equal.reshape(len(first), -1).all(axis=1))

    def alike(self, first: Any, second: Any) -> bool:
        """Return whether two values of any kind are equal, up to rounding."""
        if isinstance(first, np.ndarray | np.generic) or isinstance(second, np.ndarray | np.generic):
            return not self.differ(np.asarray(first)[None], np.asarray(second)[None])[0]
        if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
            return all(map(self.alike, first, second))
        if isinstance(first, float) or isinstance(second, float):
            with suppress(TypeError):
                return math.isclose(first, second, rel_tol=self.relative, abs_tol=self.absolute)
        return bool(first == second)


def float_bits(arrays: Iterable[NDArray[Any]]) -> int:
    """Return the width of the narrowest floats among some arrays, or 64."""
    return min([64, *(8 * array.itemsize for array in arrays if array.dtype.kind == "f")])


def typical_size(arrays: Iterable[NDArray[Any]]) -> float:
    """Return the upper quartile of the floats' sizes, zeros apart, so that no outlier sets it."""
    floats = [np.abs(array).ravel() for array in arrays if array.dtype.kind == "f"]
    sizes = np.concatenate(floats) if floats else np.empty(0)
    sizes = sizes[(sizes > 0) & (sizes < math.inf)]
    return float(np.quantile(sizes, 0.75, method="higher")) if len(sizes) else 1.0


def levelled(values: NDArray[Any]) -> NDArray[Any]:
    """Return rows of floats in which the entries of a column that differ only in their last digits are equal.

    A run of close entries is levelled only if all of it is that narrow, so dense values stay apart.
    """
    table = values.reshape(len(values), -1)
    order = np.argsort(table, axis=0)
    rising = np.take_along_axis(table, order, axis=0)
    allowed = 64 * np.finfo(np.result_type(table, np.float32)).eps * (np.abs(rising) + typical_size([table]))
    with np.errstate(invalid="ignore"):  # Infinities differ by NaN, which ends a run.
        is_gap = ~(np.diff(rising, axis=0) < allowed[1:])
        edge = np.ones((1, table.shape[1]), np.bool_)
        lowest = np.maximum.accumulate(np.where(np.vstack([edge, is_gap]), rising, -math.inf))
        highest = np.minimum.accumulate(np.where(np.vstack([is_gap, edge]), rising, math.inf)[::-1])[::-1]
        level = np.where(highest - lowest < allowed, lowest, rising)
    result = np.empty_like(table)
    np.put_along_axis(result, order, level, axis=0)
    return result
