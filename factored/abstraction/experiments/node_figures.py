"""The figures at one node, and whether they reject the hypothesis there."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.experiments.averages import Mean, average, bounds
from factored.abstraction.experiments.case_tables import CaseWeights, shares
from factored.abstraction.report import Figures
from factored.causal.circuits.codecs import Codec, NodeColumn
from factored.causal.circuits.prompts import hashable
from factored.causal.circuits.rounding import Rounding
from factored.lattice.ground import Indices, Mask

__all__ = ["NodeComparison", "Quantities", "Side", "quantities"]

Side: TypeAlias = tuple[Codec, NodeColumn]
"""The values found, or those expected."""


@dataclass(frozen=True)
class Quantities:
    """The values found and those expected, as numbers that can be averaged.

    Attributes
    ----------
    possible
        Further numbers that are known to be possible. They keep a sample from missing what is rare.
    feature
        What the numbers stand for, where they are not the values themselves.
    features
        Among how many that one was chosen.
    """

    found: NDArray[Any]
    expected: NDArray[Any]
    possible: NDArray[np.float64]
    feature: str | None = None
    features: int = 1

    @property
    def known(self) -> NDArray[np.float64]:
        """Every number that is seen, or known to be possible."""
        return np.concatenate([self.found, self.expected, self.possible]).astype(np.float64)


@dataclass(frozen=True)
class NodeComparison:
    """The rows of one node, and the standard that they are held to.

    Attributes
    ----------
    apart
        The distance on each row.
    patched
        The rows in which a node is patched, where that is a question.
    by_means
        Compare the means, not each row.
    confidence
        Of the intervals, if the rows are a sample.
    comparisons
        How many nodes are tested at once.
    """

    numbers: Quantities
    apart: NDArray[Any]
    weights: CaseWeights
    patched: Mask | None
    by_means: bool
    tolerance: float | Fraction
    rounding: Rounding
    confidence: float | None
    comparisons: int

    def figures(self, rows: Indices) -> Figures:
        """Return the figures on some rows."""
        numbers, apart, weights = self.numbers, self.apart[rows], self.weights[rows]
        agrees = not (apart != 0).any()
        if agrees or not (self.by_means or self.tolerance):
            fails = not agrees
        else:
            fails = self.exceeds(rows, replace(self.rounding, generous=True))
        when_patched = None
        if self.patched is not None and weights[patched := self.patched[rows]].any():
            when_patched = average(apart[patched] == 0, weights[patched], self.confidence)
        is_whole = numbers.found.dtype.kind in "biu" or isinstance(numbers.found[0], Integral)
        return Figures(
            error=average(apart, weights, self.confidence, [0]),
            accuracy=average(apart == 0, weights, self.confidence),
            agrees=agrees,
            expectation=average(numbers.found[rows], weights, self.confidence, numbers.possible),
            baseline=average(numbers.expected[rows], weights, self.confidence, numbers.possible),
            feature=numbers.feature,
            fails=fails,
            patched_accuracy=when_patched,
            shows_means=self.by_means or not is_whole,
        )

    def exceeds(self, rows: Indices, rounding: Rounding) -> bool:
        """Return whether the mean distance, or the gap between the means, is surely past the tolerance."""
        # A rejection allows for how many means were looked at.
        looks = self.comparisons * (self.numbers.features if self.by_means else 1)
        strict = self.confidence and 1 - (1 - self.confidence) / looks
        if self.by_means:
            figure = self.gap(rows, strict)
            allowed = rounding.relative * float(np.abs(self.numbers.found[rows].astype(np.float64)).max())
        else:
            figure = average(self.apart[rows], self.weights[rows], strict, [0])
            allowed = Rounding().relative * float(self.apart[rows].max())
        lower, upper = bounds(figure)
        return bool(max(lower, -upper) > self.tolerance + (allowed if isinstance(figure, float) else 0))

    @cached_property
    def _span(self) -> float:
        return float(np.ptp(self.numbers.known))

    def gap(self, rows: Indices, confidence: float | None = None) -> Mean:
        """Return the mean of the value found less the value expected."""
        found, expected = self.numbers.found[rows], self.numbers.expected[rows]
        gaps = found.astype(object) - expected.astype(object)
        if confidence is None:
            return average(gaps, self.weights[rows])
        span = self._span
        return average(gaps, self.weights[rows], confidence, [-span, span])


def quantities(
    found: Side, expected: Side, weights: CaseWeights, *, possible: NDArray[Any], categorical: bool
) -> Quantities:
    """Return both sides as numbers: themselves, the entry that differs most, or the label that does."""
    first, second = (codec.array(column) for codec, column in (found, expected))
    are_whole = first.dtype.kind in "iu" and second.dtype.kind in "iu"
    are_labels = categorical and are_whole and not all(np.isin(a, (0, 1)).all() for a in (first, second))
    are_finite = all(a.size and a.dtype.kind in "biuf" and np.isfinite(a).all() for a in (first, second))
    if are_finite and first.shape == second.shape and not are_labels:
        if first.ndim == 1:
            return Quantities(first, second, _finite(possible))
        if found[0].real or expected[0].real:
            first, second = (array.reshape(len(array), -1) for array in (first, second))
            entry = int(np.abs(shares(weights) @ first - shares(weights) @ second).argmax())
            others = _finite(possible.reshape(-1, first.shape[1])[:, entry])
            return Quantities(first[:, entry], second[:, entry], others, f"entry {entry}", first.shape[1])
    values = [list(map(hashable, codec.decode(column))) for codec, column in (found, expected)]
    if not are_labels and all(_is_finite(value) for side in values for value in side):
        return Quantities(np.array(values[0], object), np.array(values[1], object), _finite(possible))
    gaps: dict[Any, Any] = defaultdict(int)
    for a, b, weight in zip(*values, weights.tolist(), strict=True):
        gaps[a] += weight
        gaps[b] -= weight
    widest = max(gaps, key=lambda value: abs(gaps[value]))
    first, second = (np.array([value == widest for value in side]) for side in values)
    return Quantities(first, second, np.array([0.0, 1.0]), f"[value = {widest!r}]", len(gaps))


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and value not in (math.inf, -math.inf)


def _finite(values: NDArray[Any]) -> NDArray[np.float64]:
    return np.array([value for value in set(values.ravel().tolist()) if _is_finite(value)], np.float64)
