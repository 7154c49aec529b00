"""Reading the probabilities that users give, and adding them up by label."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, unknown_name
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count

__all__ = [
    "TOLERANCE",
    "Probabilities",
    "Probability",
    "Weights",
    "agree",
    "ratio",
    "read_probability",
    "read_weights",
    "totals",
]

Probability: TypeAlias = Fraction | float
Probabilities: TypeAlias = Iterable[Any] | Mapping[Any, Any]
"""Numbers in order, or by key with 0 for a key that is left out. Text such as "1/3" or "0.1" is exact."""
Weights: TypeAlias = NDArray[Any]
"""Probabilities up to a common factor: floats, or else integers (Python's own where they grow long)."""

TOLERANCE = 1e-9
"""The relative difference within which floats count as equal. Fractions are compared exactly."""


def read_weights(given: Probabilities, keys: Sequence[Hashable], kind: str, tolerance: float) -> Weights:
    """Return the weights of a distribution on `keys`, exact unless a float is among the numbers."""
    if not (isinstance(tolerance, Real) and 0 <= tolerance < 1):
        raise InputError(f"a tolerance is a number from 0 up to 1, not {tolerance!r}")
    values = _in_order(given, keys, kind)
    numbers: Any = values if isinstance(values, np.ndarray) else list(map(read_probability, values))
    if isinstance(numbers, np.ndarray) or any(isinstance(number, float) for number in numbers):
        weights, scale = np.array(numbers, dtype=np.float64), 1
    else:
        scale = math.lcm(*{number.denominator for number in numbers})
        weights = np.array([n.numerator * (scale // n.denominator) for n in numbers], dtype=object)
    if len(wrong := np.flatnonzero(~(weights >= 0))):
        raise InputError(f"the probability of the {kind} {keys[wrong[0]]!r} is {numbers[wrong[0]]}")
    if not agree(weights.sum(keepdims=True), np.array([scale]), tolerance).all():
        raise InputError(f"the probabilities add up to {ratio(weights.sum(), scale)}, not to 1")
    return weights


def _in_order(given: Probabilities, keys: Sequence[Hashable], kind: str) -> Sequence[Any] | NDArray[Any]:
    if hasattr(given, "items"):  # A pandas Series goes by its index, as a mapping does.
        by_key, known = dict(given.items()), set(keys)
        for key in by_key:
            if key not in known:
                raise unknown_name(kind, key, keys)
        return [by_key.get(key, 0) for key in keys]
    if isinstance(given, str | set | frozenset) or not isinstance(given, Iterable):
        raise InputError(f"expected a list or a mapping of probabilities, not {given!r}")
    is_float_vector = isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind == "f"
    values = np.asarray(given) if is_float_vector else list(given)
    if len(values) != len(keys):
        raise InputError(
            f"expected {len(keys):,} probabilities, one for each {kind}, and got {len(values):,}"
        )
    return values


def read_probability(value: object) -> Probability:
    """Return a number as a fraction, unless it is a float. Text such as "1/3" or "0.1" is exact."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real):
        return float(value)
    try:
        if isinstance(value, str) and "/" in value:
            return Fraction(value.replace(" ", ""))
        # The exponent is looked at first, since 1e999999999 would take an hour to write out.
        if isinstance(value, str | Decimal) and abs(Decimal(value).adjusted()) < 10_000:
            return Fraction(Decimal(value))
    except (ArithmeticError, ValueError):
        pass
    raise InputError(f"{value!r} is not a probability; give a number, or text such as '0.25' or '1/4'")


def totals(weights: Weights, labels: Indices) -> Weights:
    """Return the weight of each label."""
    sums = np.zeros(block_count(labels), dtype=weights.dtype)
    np.add.at(sums, labels, weights)
    return sums


def agree(first: Weights, second: Weights, tolerance: float) -> NDArray[np.bool_]:
    """Return where two arrays are equal: exactly for integers, and within `tolerance` for floats."""
    if first.dtype.kind == "f":
        return np.isclose(first, second, rtol=tolerance, atol=0)
    return np.asarray(first == second)


def ratio(part: Any, whole: Any) -> Probability:
    """Return one weight as a share of another."""
    return float(part / whole) if isinstance(part, float) else Fraction(int(part), int(whole))
