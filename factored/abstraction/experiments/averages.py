"""Averages: exact fractions where every outcome is listed, and estimates with an interval where sampled."""

import math
from collections.abc import Sequence
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
        return f"{_decimal(self, 4)} [{', '.join(_decimal(end, 4) for end in self.interval)}]"


def average(
    values: NDArray[Any], weights: CaseWeights, confidence: float | None = None, possible: ArrayLike = ()
) -> Mean:
    """Return a weighted mean. With a `confidence`, the weights count samples.

    The interval holds at any sample size, however rare some values are, if none lies outside the range of
    those seen and those `possible`. It is Clopper and Pearson's where they are all 0 or 1.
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
    count, tail = int(weights.sum()), (1 - confidence) / 2
    known = np.concatenate([numbers, np.asarray(possible, dtype=np.float64)])
    if ((known == 0) | (known == 1)).all():
        return Estimate(mean, _share_interval(round(mean * count), count, tail))
    lowest, highest = float(known.min()), float(known.max())
    span = (highest - lowest) or 1.0
    half = span * _betting_margin(float(((numbers - mean) / span) ** 2 @ parts), count, tail)
    return Estimate(mean, (max(mean - half, lowest), min(mean + half, highest)))


def _share_interval(hits: int, count: int, tail: float) -> tuple[float, float]:
    from scipy.special import betaincinv

    lower = float(betaincinv(hits, count - hits + 1, tail)) if hits else 0.0
    return lower, float(betaincinv(hits + 1, count - hits, 1 - tail)) if hits < count else 1.0


def _betting_margin(variance: float, count: int, tail: float) -> float:
    """Return how far the true mean of values in [0, 1] may lie to one side of a sample's.

    A gambler who stakes a share `bet` of her wealth on each value being above the true mean gains nothing on
    average, so she multiplies it by k with probability at most 1/k. If the sample's mean is higher by d, then
    by Fan's inequality the logarithm of her wealth is at least count * (bet * d - cost * (variance + d^2)).
    The margin is the least d at which one of a few bets wins too much. See Waudby-Smith and Ramdas,
    "Estimating means of bounded random variables by betting" (2024).
    """
    # The best bet is about 3 / sqrt(count * variance), and the variance is at most 1/4.
    bets = 0.8 / 2 ** np.arange(max(2, math.ceil(math.log2(count) / 2) - 1))
    costs = -np.log1p(-bets) - bets
    needed = math.log(len(bets) / tail) / count + costs * variance
    discriminants = bets**2 - 4 * costs * needed
    can_win = discriminants >= 0
    margins = 2 * needed[can_win] / (bets[can_win] + np.sqrt(discriminants[can_win]))
    return float(margins.min(initial=1))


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
    rounded = _decimal(figure, 6)
    return rounded if " " in rounded or float(rounded) == figure else f"~{rounded}"


def _decimal(figure: Mean, digits: int) -> str:
    """Return a decimal that reads as 1 only if it is."""
    rounded = f"{float(figure):.{digits}g}"
    if rounded != "1" or figure == 1:
        return rounded
    return f"1 {'-' if figure < 1 else '+'} {float(abs(1 - figure)):.2g}"
