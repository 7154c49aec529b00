"""The options that every question about abstraction error takes, read once."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from factored.abstraction.stochastic.clusters import Cluster
from factored.abstraction.stochastic.distances import DistanceLike
from factored.abstraction.stochastic.measures import TOLERANCE, Method, Square
from factored.abstraction.stochastic.scope import Diagram, Pairs, diagrams_in_scope
from factored.base.errors import InputError, unknown_name
from factored.base.progress import Progress, silent
from factored.causal.networks.network import Assignment, BayesianNetwork

__all__ = ["Options", "Problem"]


class Options(TypedDict, total=False):
    """The keyword options of `abstraction_error`."""

    measure: str
    distance: DistanceLike
    pairs: Pairs | None
    interventions: Iterable[Assignment] | None
    low_interventions: Iterable[Assignment] | None
    tolerance: float
    time_limit: float | None
    progress: Progress


class Problem(NamedTuple):
    """Two aligned models, what to compare in them and how: all but the alpha maps."""

    low: BayesianNetwork
    high: BayesianNetwork
    clusters: Mapping[Any, Cluster]
    diagrams: list[Diagram]
    method: Method
    progress: Progress

    @staticmethod
    def read(
        low: BayesianNetwork,
        high: BayesianNetwork,
        clusters: Mapping[Any, Cluster],
        options: Options,
        *,
        middle: tuple[Any, ...] = (),
    ) -> "Problem":
        """Check a user's options. `middle` names the nodes of any model that lies between the two."""
        for name in options:
            if name not in Options.__annotations__:
                raise unknown_name("option", name, Options.__annotations__)
        method = Method.read(
            options.get("measure", "IC"),
            options.get("distance", "jensen-shannon"),
            options.get("tolerance", TOLERANCE),
            options.get("time_limit"),
        )
        method.distance.check_nodes((*low.nodes, *middle, *high.nodes))
        if options.get("low_interventions") is not None and not method.measure.sets_low:
            raise InputError(f"{method.measure.name} ranges over high interventions; give interventions=")
        picked = options.get("pairs"), options.get("interventions"), options.get("low_interventions")
        diagrams = diagrams_in_scope(low, high, clusters, *picked, monotone=method.distance.monotone)
        problem = Problem(low, high, clusters, diagrams, method, options.get("progress", silent))
        return problem.between(low, high, clusters)

    def between(
        self, low: BayesianNetwork, high: BayesianNetwork, clusters: Mapping[Any, Cluster]
    ) -> "Problem":
        """Return the same question about other models. If either is in floats, both are taken so."""
        if not (low.exact and high.exact):
            low, high = low.as_floats(), high.as_floats()
        return self._replace(low=low, high=high, clusters=clusters)

    @property
    def exact(self) -> bool:
        """Whether equality is decided in whole numbers."""
        return self.low.exact

    def square(self, diagram: Diagram) -> Square:
        """Return a diagram with its kernels."""
        self.method.deadline.check()
        return Square(self.low, self.high, self.clusters, diagram)
