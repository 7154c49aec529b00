"""The two ways round an abstraction's diagram, for a whole batch of alpha maps at once.

With mu and nu the kernels of the low and the high model, and + the pseudo-inverse, which spreads a high value
evenly over its low ones, the measures of Zennaro, Turrini and Damoulas (arXiv 2305.04357) compare:

====  =====================  ====================
IC    alpha_Y mu             nu alpha_X
IIL   mu                     alpha_Y+ nu alpha_X
ISIL  alpha_Y mu alpha_X+    nu
ISC   mu alpha_X+            alpha_Y+ nu
====  =====================  ====================
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.stochastic.clusters import Cluster
from factored.abstraction.stochastic.diagrams import CommutingDiagram, members
from factored.abstraction.stochastic.distances import (
    DistanceLike,
    DistributionDistance,
    DistributionPairs,
    JensenShannon,
    KullbackLeibler,
    TotalVariation,
    UsersOwn,
)
from factored.abstraction.stochastic.maps import product_map
from factored.abstraction.stochastic.transport import Wasserstein
from factored.base.deadline import Deadline
from factored.base.errors import InputError, unknown_name
from factored.causal.networks.network import BayesianNetwork, kernel_table, node_domains
from factored.lattice.ground import Floats, Indices, Mask
from factored.sets.probability.tables import WeightTable, integer_type

__all__ = ["TOLERANCE", "ErrorMeasure", "Paths", "Square", "Yardstick"]

TOLERANCE = 1e-12
"""In floats, distributions this close in total variation count as equal."""


class ErrorMeasure(NamedTuple):
    """Where a measure starts and where it ends: in the low model or in the high one."""

    name: str
    sets_low: bool
    observes_low: bool


MEASURES = {
    measure.name: measure
    for measure in (
        ErrorMeasure("IC", sets_low=True, observes_low=False),
        ErrorMeasure("IIL", sets_low=True, observes_low=True),
        ErrorMeasure("ISIL", sets_low=False, observes_low=False),
        ErrorMeasure("ISC", sets_low=False, observes_low=True),
    )
}


@dataclass(frozen=True)
class Yardstick:
    """How two paths are compared."""

    measure: ErrorMeasure
    distance: DistributionDistance
    tolerance: float
    deadline: Deadline = field(default_factory=Deadline)

    @staticmethod
    def read(measure: str, distance: DistanceLike, tolerance: float, time_limit: float | None) -> "Yardstick":
        """Return the yardstick that a user's options describe."""
        if str(measure).upper() not in MEASURES:
            raise unknown_name("measure", measure, MEASURES)
        if not (isinstance(tolerance, Real) and 0 <= tolerance < 1):
            raise InputError(f"a tolerance is a number from 0 up to 1, not {tolerance!r}")
        return Yardstick(MEASURES[measure.upper()], _read_distance(distance), tolerance, Deadline(time_limit))


_DISTANCES: dict[str, Callable[[], DistributionDistance]] = {
    "jensen-shannon": JensenShannon,
    "total-variation": TotalVariation,
    "wasserstein": Wasserstein,
    "kl": KullbackLeibler,
}


def _read_distance(given: DistanceLike) -> DistributionDistance:
    """Return the distance that a name or a function of two arrays stands for."""
    if isinstance(given, DistributionDistance):
        return given
    if isinstance(given, type):
        raise InputError(f"the distance is the class {given.__name__}; call it to make one")
    if callable(given):
        return UsersOwn(given)
    name = str(given).lower().replace("_", "-").replace(" ", "-")
    if name not in _DISTANCES:
        raise unknown_name("distance", given, _DISTANCES)
    return _DISTANCES[name]()


class Paths(NamedTuple):
    """Weights by map, intervention and outcome, through each model, and which interventions count."""

    low: NDArray[Any]
    high: NDArray[Any]
    denominator: int
    counts: Mask


class Square:
    """One diagram with the kernels of both models, which do not depend on alpha."""

    def __init__(
        self,
        low: BayesianNetwork,
        high: BayesianNetwork,
        clusters: Mapping[Any, Cluster],
        diagram: CommutingDiagram,
    ) -> None:
        self.diagram = diagram
        self.low_causes = members(clusters, diagram.causes)
        self.low_effects = members(clusters, diagram.effects)
        self.high_causes = node_domains(high, list(diagram.causes))
        self.high_effects = node_domains(high, list(diagram.effects))
        self.mu = _matrix(low, self.low_causes, self.low_effects)
        self.use_high(high)

    def use_high(self, high: BayesianNetwork) -> None:
        """Take the kernel of another high model with the same nodes and values."""
        self.nu = _matrix(high, self.high_causes, self.high_effects)

    def paths(self, labels: Mapping[Any, Indices], measure: ErrorMeasure) -> Paths:
        """Return both ways round, given for each high node a batch of alpha maps (or one for all)."""
        causes, effects = (
            _Map(product_map([(labels[node], len(domain)) for node, domain in nodes.items()]), size)
            for nodes, size in zip((self.high_causes, self.high_effects), self.nu.weights.shape, strict=True)
        )
        averaged = [] if measure.sets_low else [causes]
        if measure.observes_low:
            averaged.append(effects)
        low, high, denominator = self._on_one_scale(averaged)
        if measure.observes_low:
            high = effects.pull(effects.divide(high.mT)).mT
        else:
            low = effects.push(low.mT).mT
        if measure.sets_low:
            high, images = causes.pull(high), causes.labels
        else:
            low, images = causes.divide(causes.push(low)), np.arange(causes.size)
        shape = (max(len(causes.labels), len(effects.labels)), *low.shape[1:])
        counts = np.ones(shape[:2], dtype=np.bool_)
        if self.diagram.high_picks is not None:
            counts &= np.isin(images, self.diagram.high_picks)
        if self.diagram.low_picks is not None:
            counts &= np.isin(np.arange(shape[1]), self.diagram.low_picks)
        return Paths(np.broadcast_to(low, shape), np.broadcast_to(high, shape), denominator, counts)

    def errors(self, paths: Paths, yardstick: Yardstick) -> tuple[Floats, Mask]:
        """Return, by map and intervention, the distance between the paths and whether they differ."""
        yardstick.deadline.check()
        first, second = (paths.low, paths.high) if yardstick.measure.sets_low else (paths.high, paths.low)
        gap = first - second
        exact = gap.dtype.kind != "f"
        differs = (
            (gap != 0).any(axis=2) if exact else np.einsum("ijk->ij", np.abs(gap)) > 2 * yardstick.tolerance
        )
        differs &= paths.counts
        errors = np.zeros(differs.shape)
        if differs.any():
            rows = DistributionPairs(
                *(
                    WeightTable(part[differs], paths.denominator).as_floats().weights
                    for part in (first, second, gap)
                )
            )
            space = self.low_effects if yardstick.measure.observes_low else self.high_effects
            errors[differs] = yardstick.distance.between(rows, space, yardstick.deadline)
        return errors, differs

    def _on_one_scale(self, averaged: list["_Map"]) -> tuple[NDArray[Any], NDArray[Any], int]:
        """Return the kernels over a denominator that keeps each mean over a fibre a whole number."""
        if not (self.mu.exact and self.nu.exact):
            return self.mu.as_floats().weights[None], self.nu.as_floats().weights[None], 1
        denominator = math.lcm(self.mu.denominator, self.nu.denominator)
        for alpha in averaged:
            denominator *= math.lcm(*np.unique(alpha.fibres()).tolist())
        dtype = integer_type(denominator * len(self.mu.weights))

        def scaled(kernel: WeightTable) -> NDArray[Any]:
            return kernel.weights.astype(dtype)[None] * (denominator // kernel.denominator)

        return scaled(self.mu), scaled(self.nu), denominator


class _Map(NamedTuple):
    """A batch of surjections onto 0..size-1. They act on the middle axis of a batch of matrices."""

    labels: Indices
    size: int

    def fibres(self) -> Indices:
        offsets = np.arange(len(self.labels))[:, None] * self.size
        return np.bincount((self.labels + offsets).ravel()).reshape(-1, self.size)

    def pull(self, matrices: NDArray[Any]) -> NDArray[Any]:
        return _take(matrices, self.labels)

    def push(self, matrices: NDArray[Any]) -> NDArray[Any]:
        grouped = _take(matrices, np.argsort(self.labels, axis=1, kind="stable"))
        batch, length, width = grouped.shape
        if length == self.size:
            return grouped
        fibres = np.broadcast_to(self.fibres(), (batch, self.size)).ravel()
        sums: NDArray[Any] = np.add.reduceat(grouped.reshape(-1, width), fibres.cumsum() - fibres)
        return sums.reshape(batch, self.size, width)

    def divide(self, matrices: NDArray[Any]) -> NDArray[Any]:
        divide = np.true_divide if matrices.dtype.kind == "f" else np.floor_divide
        shares: NDArray[Any] = divide(matrices, self.fibres()[:, :, None])
        return shares


def _take(matrices: NDArray[Any], rows: Indices) -> NDArray[Any]:
    if rows.shape == (1, matrices.shape[1]) and (rows == np.arange(rows.size)).all():
        return matrices
    return matrices[np.arange(len(matrices))[:, None], rows]


def _matrix(network: BayesianNetwork, causes: Cluster, effects: Cluster) -> WeightTable:
    table = kernel_table(network, list(effects), do=list(causes))
    return WeightTable(table.weights.reshape(math.prod(map(len, causes.values())), -1), table.denominator)
