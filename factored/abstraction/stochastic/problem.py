"""The options that every question about abstraction error takes, read once."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from factored.abstraction.stochastic.clusters import Cluster
from factored.abstraction.stochastic.diagrams import CommutingDiagram, Pairs, diagrams_in_scope
from factored.abstraction.stochastic.distances import DistanceLike
from factored.abstraction.stochastic.measures import TOLERANCE, Square, Yardstick
from factored.base.errors import InputError
from factored.base.progress import Progress, silent
from factored.causal.networks.network import BayesianNetwork, NodeSetting

__all__ = ["ErrorOptions", "ErrorProblem"]


class ErrorOptions(NamedTuple):
    """The options of `abstraction_error`, as a user gave them, with their defaults."""

    measure: str = "IC"
    distance: DistanceLike = "jensen-shannon"
    pairs: Pairs | None = None
    interventions: Iterable[NodeSetting] | None = None
    low_interventions: Iterable[NodeSetting] | None = None
    tolerance: float = TOLERANCE
    time_limit: float | None = None
    progress: Progress = silent


class ErrorProblem(NamedTuple):
    """Two aligned models, what to compare in them and how: all but the alpha maps."""

    low: BayesianNetwork
    high: BayesianNetwork
    clusters: Mapping[Any, Cluster]
    diagrams: list[CommutingDiagram]
    yardstick: Yardstick
    progress: Progress

    @staticmethod
    def read(
        low: BayesianNetwork,
        high: BayesianNetwork,
        clusters: Mapping[Any, Cluster],
        options: ErrorOptions,
        *,
        middle: tuple[Any, ...] = (),
    ) -> "ErrorProblem":
        """Check a user's options. `middle` names the nodes of any model that lies between the two."""
        yardstick = Yardstick.read(options.measure, options.distance, options.tolerance, options.time_limit)
        yardstick.distance.check_nodes((*low.nodes, *middle, *high.nodes))
        if options.low_interventions is not None and not yardstick.measure.sets_low:
            raise InputError(f"{yardstick.measure.name} ranges over high interventions; give interventions=")
        picked = options.pairs, options.interventions, options.low_interventions
        diagrams = diagrams_in_scope(low, high, clusters, *picked, monotone=yardstick.distance.monotone)
        problem = ErrorProblem(low, high, clusters, diagrams, yardstick, options.progress)
        return problem.between(low, high, clusters)

    def between(
        self, low: BayesianNetwork, high: BayesianNetwork, clusters: Mapping[Any, Cluster]
    ) -> "ErrorProblem":
        """Return the same question about other models. If either is in floats, both are taken so."""
        if not (low.exact and high.exact):
            low, high = low.as_floats(), high.as_floats()
        return self._replace(low=low, high=high, clusters=clusters)

    @property
    def exact(self) -> bool:
        """Whether equality is decided in whole numbers."""
        return self.low.exact

    def square(self, diagram: CommutingDiagram) -> Square:
        """Return a diagram with its kernels."""
        self.yardstick.deadline.check()
        return Square(self.low, self.high, self.clusters, diagram)
