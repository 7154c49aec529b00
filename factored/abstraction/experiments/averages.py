"""Averages: exact fractions where every outcome is listed, and estimates with an interval where sampled."""

import math
from collections.abc import Sequence
from fractions import Fraction
from numbers import Rational
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.experiments.case_tables import CaseWeights, shares

__all__ = ["Estimate", "Mean", "average", "bounds", "shown", "total"]

Mean: TypeAlias = Fraction | float


class Estimate(float):
    """A sample mean, as a float that carries its confidence interval.

    Examples
    --------
    >>> print(Estimate(0.5, (0.25, 0.75)))
    0.5 [0.25, 0.75]
    """

    interval: tuple[float, float]

    def __new__(cls, value: float, interval: tuple[float, float]) -> "Estimate":
        estimate = super().__new__(cls, value)
        estimate.interval = interval
        return estimate

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimate, (float(self), self.interval)

    def __repr__(self) -> str:
        return f"{self:.4g} [{self.interval[0]:.4g}, {self.interval[1]:.4g}]"


def average(values: NDArray[Any], weights: CaseWeights, confidence: float | None = None) -> Mean:
    """Return a weighted mean. With a `confidence`, the weights count samples.

    The interval is Wilson's where every value is 0 or 1, and the normal one otherwise.
    """
    is_rational = values.dtype.kind in "biu" or (
        values.dtype == object and all(isinstance(value, Rational) for value in values)
    )
    if confidence is None and is_rational and weights.dtype.kind != "f":
        return Fraction((values.astype(object) * weights.astype(object)).sum()) / int(weights.sum())
    numbers, parts = values.astype(np.float64), shares(weights)
    mean = float(numbers[0] if (numbers == numbers[0]).all() else numbers @ parts)
    if confidence is None:
        return mean
    count, z = int(weights.sum()), NormalDist().inv_cdf((1 + confidence) / 2)
    if ((numbers == 0) | (numbers == 1)).all():
        centre = (mean * count + z * z / 2) / (count + z * z)
        half = z * math.sqrt(count * max(mean * (1 - mean), 0) + z * z / 4) / (count + z * z)
        return Estimate(mean, (centre - half if mean > 0 else 0.0, centre + half if mean < 1 else 1.0))
    half = z * math.sqrt((numbers - mean) ** 2 @ parts / (count - 1)) if count > 1 else math.inf
    return Estimate(mean, (mean - half, mean + half))


def bounds(figure: Mean) -> tuple[Mean, Mean]:
    """Return the interval of an estimate, or else the figure twice."""
    return figure.interval if isinstance(figure, Estimate) else (figure, figure)


def total(figures: Sequence[Mean]) -> Mean:
    """Return a sum, with the sum of the intervals if any term has one."""
    value = sum(figures, Fraction(0))
    if not any(isinstance(figure, Estimate) for figure in figures):
        return value
    lower, upper = (float(sum(ends)) for ends in zip(*map(bounds, figures), strict=True))
    return Estimate(float(value), (lower, upper))


def shown(figure: Mean | None) -> str:
    """Return a figure for people: a fraction while it is short, and else a decimal."""
    if figure is None:
        return "-"
    if isinstance(figure, Estimate) or (isinstance(figure, Fraction) and figure.denominator < 10**9):
        return str(figure)
    rounded = f"{float(figure):.6g}"
    return rounded if float(rounded) == figure else f"~{rounded}"
