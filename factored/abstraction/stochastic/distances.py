"""Distances between distributions, on many pairs at once, and accurate when the two nearly agree."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.causal.networks.tables import Domain
from factored.lattice.ground import Floats, Indices

__all__ = [
    "DistanceLike",
    "DistributionDistance",
    "DistributionPairs",
    "JensenShannon",
    "KullbackLeibler",
    "NodeValues",
    "TotalVariation",
    "UsersOwn",
]

NodeValues: TypeAlias = Mapping[Any, Domain]
"""The nodes whose joint values, last node fastest, a distribution is over."""

_SERIES_BELOW = 1e-4  # Here three terms of a series beat the logarithms, which cancel.


class DistributionPairs(NamedTuple):
    """Pairs of distributions, one pair a row. `gap` is ``p - q``, taken before rounding where it can be."""

    p: Floats
    q: Floats
    gap: Floats


class DistributionDistance(ABC):
    """A way to compare distributions, with the laws that it is known to obey."""

    name: str
    triangle = True
    """Whether it obeys the triangle inequality, and a mixture of pairs is no further than the furthest."""
    monotone = True
    """Whether dropping a node from both distributions never moves them apart."""

    @abstractmethod
    def between(self, rows: DistributionPairs, space: NodeValues, deadline: Deadline) -> Floats:
        """Return the distance in each row."""

    def check_nodes(self, nodes: tuple[Any, ...]) -> None:
        """Refuse a setting that is for none of `nodes`."""
        return

    def stretch_up(self, labels: Indices, low: NodeValues, high: NodeValues, deadline: Deadline) -> float:
        """Return a bound on the factor by which a map of values moves distributions apart."""
        return 1.0

    def stretch_down(self, labels: Indices, low: NodeValues, high: NodeValues, deadline: Deadline) -> float:
        """Return the same for the map's pseudo-inverse."""
        return 1.0


DistanceLike: TypeAlias = str | DistributionDistance | Callable[[Floats, Floats], float]


class JensenShannon(DistributionDistance):
    """The square root of the Jensen-Shannon divergence, in natural logarithms."""

    name = "Jensen-Shannon"

    def between(self, rows: DistributionPairs, space: NodeValues, deadline: Deadline) -> Floats:
        mass = rows.p + rows.q
        skew = np.abs(rows.gap) / np.maximum(mass, np.finfo(float).tiny)
        np.minimum(skew, np.nextafter(1, 0), out=skew)
        terms = (1 + skew) * np.log1p(skew) + (1 - skew) * np.log1p(-skew)
        squares = skew[small := skew < _SERIES_BELOW] ** 2
        terms[small] = squares * (1 + squares / 6)
        distances: Floats = np.sqrt(np.einsum("ij,ij->i", mass, terms) / 4)
        return distances


class TotalVariation(DistributionDistance):
    """Half the sum of the gaps."""

    name = "total variation"

    def between(self, rows: DistributionPairs, space: NodeValues, deadline: Deadline) -> Floats:
        distances: Floats = np.abs(rows.gap).sum(axis=1) / 2
        return distances


class KullbackLeibler(DistributionDistance):
    """The divergence of p from q, which may be infinite."""

    name = "KL"
    triangle = False

    def between(self, rows: DistributionPairs, space: NodeValues, deadline: Deadline) -> Floats:
        # Each term is p log(p/q) - p + q: the same sum, with no term negative.
        p, q, gap = rows
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            excess = gap / q
            logs = np.log(p) - np.log(q)
            np.log1p(excess, out=logs, where=np.abs(excess) < 0.5)
            terms = np.where(p > 0, p * logs - gap, q)
        ratio = excess[small := np.abs(excess) < _SERIES_BELOW]
        terms[small] = gap[small] * ratio * (1 / 2 - ratio / 6 + ratio**2 / 12)
        distances: Floats = terms.sum(axis=1)
        return distances


class UsersOwn(DistributionDistance):
    """A function of two arrays of probabilities, of which no law is assumed."""

    triangle = monotone = False

    def __init__(self, function: Callable[[Floats, Floats], float]) -> None:
        self._function = function
        self.name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "custom")

    def between(self, rows: DistributionPairs, space: NodeValues, deadline: Deadline) -> Floats:
        distances = np.empty(len(rows.p))
        for row, (p, q) in enumerate(zip(rows.p, rows.q, strict=True)):
            deadline.check()
            value = self._function(p, q)
            if np.ndim(value) or isinstance(value, str | None) or not value >= 0:
                raise InputError(
                    f"a distance is a number, 0 or more; {self.name} gave {value} for {p} and {q}"
                )
            distances[row] = value
        return distances
