"""Composing abstractions, and the bound on the composite's error where one holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from factored.abstraction.stochastic.diagrams import CommutingDiagram, Pairs, members
from factored.abstraction.stochastic.distances import DistanceLike
from factored.abstraction.stochastic.error import WorstCase, worst_case
from factored.abstraction.stochastic.maps import Abstraction, product_map
from factored.abstraction.stochastic.measures import TOLERANCE
from factored.abstraction.stochastic.problem import ErrorOptions, ErrorProblem
from factored.base.errors import InputError
from factored.base.html import Cells, Displayable, Parts
from factored.base.progress import Progress, silent
from factored.causal.networks.network import NodeSetting, node_domains
from factored.lattice.ground import Indices
from factored.lattice.labels import is_function_of

__all__ = ["ComposedError", "composed_error"]


@dataclass(frozen=True)
class ComposedError(Displayable):
    """The errors of two steps and of their composite.

    Attributes
    ----------
    first, second, direct
        The errors of each step, and of the composite.
    bound
        What the two steps' errors alone guarantee of the composite's, or None if no bound is known to hold.
    reason
        How the bound is made, or why there is none.
    """

    first: WorstCase
    second: WorstCase
    direct: WorstCase
    bound: float | None
    reason: str

    def _parts(self) -> Parts:
        errors = {"first step": self.first, "second step": self.second, "composite": self.direct}
        header = ["", f"{self.direct.measure} error ({self.direct.distance})"]
        yield Cells(header, [(name, f"{error.value:.10g}") for name, error in errors.items()])
        yield ("no bound" if self.bound is None else f"bound {self.bound:.10g}") + f": {self.reason}"


def composed_error(
    first: Abstraction,
    second: Abstraction,
    /,
    *,
    measure: str = "IC",
    distance: DistanceLike = "jensen-shannon",
    pairs: Pairs | None = None,
    interventions: Iterable[NodeSetting] | None = None,
    tolerance: float = TOLERANCE,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> ComposedError:
    """Return the errors of two abstractions and of ``first.then(second)``, with a bound where one is valid.

    The options are those of `abstraction_error`. Pairs and interventions name nodes of the last model, and
    the first step is measured on all that they stand for.

    The bound is the sum of the two errors, with three exceptions.

    - KL has none, since it breaks the triangle inequality; nor has a function of your own.
    - IIL, ISIL and ISC have none unless the pseudo-inverse of the composite is the composite of the
      pseudo-inverses: middle values that the second step merges must stand for equally many low values.
    - A map of values can stretch a Wasserstein distance, so one error is weighted by a Lipschitz constant.

    Returns
    -------
    ComposedError
        The three errors, and the bound or the reason that there is none.

    Raises
    ------
    InputError
        If `second` does not start from the high model of `first`.

    References
    ----------
    Rischel and Weichwald, "Compositional abstraction error and a category of causal models",
    arXiv 2103.15758.

    Examples
    --------
    >>> from factored.gallery.networks import smoking
    >>> models = smoking()
    >>> print(composed_error(models.drop_tar, models.drop_edge))
                 IC error (Jensen-Shannon)
    first step   0
    second step  0.1597408585
    composite    0.1597408585
    bound 0.1597408585: the sum of the two errors
    >>> composed_error(models.drop_tar, models.drop_edge, distance="kl").bound is None
    True
    """
    options = ErrorOptions(measure, distance, pairs, interventions, None, tolerance, time_limit, progress)
    if not isinstance(first, Abstraction):
        raise InputError(f"expected an Abstraction, not {type(first).__name__}")
    composite = first.then(second)
    whole = ErrorProblem.read(first.low, second.high, composite.clusters, options, middle=first.high.nodes)
    inner = whole.between(first.low, first.high, first.clusters)
    inner = inner._replace(diagrams=[_pulled_back(diagram, second) for diagram in whole.diagrams])
    outer = whole.between(second.low, second.high, second.clusters)
    errors = worst_case(inner, first.labels), worst_case(outer, second.labels)
    direct = worst_case(whole, composite.labels)
    if obstacle := _obstacle(first, second, whole):
        return ComposedError(*errors, direct, None, obstacle)
    weights = _weights(first, second, whole)
    bound = weights[0] * errors[0].value + weights[1] * errors[1].value
    weighted = f"{weights[0]:.10g} times the first error plus {weights[1]:.10g} times the second"
    return ComposedError(
        *errors, direct, bound, "the sum of the two errors" if weights == (1, 1) else weighted
    )


def _pulled_back(diagram: CommutingDiagram, second: Abstraction) -> CommutingDiagram:
    causes, effects = (tuple(members(second.clusters, nodes)) for nodes in (diagram.causes, diagram.effects))
    if diagram.high_picks is None:
        return CommutingDiagram(causes, effects)
    images = _joint(second, diagram.causes)
    return CommutingDiagram(
        causes, effects, tuple(np.flatnonzero(np.isin(images, diagram.high_picks)).tolist())
    )


def _joint(abstraction: Abstraction, nodes: Any) -> Indices:
    domains = node_domains(abstraction.high, list(nodes))
    labels: Indices = product_map([(abstraction.labels[n][None], len(d)) for n, d in domains.items()])[0]
    return labels


def _obstacle(first: Abstraction, second: Abstraction, whole: ErrorProblem) -> str | None:
    measure, distance = whole.yardstick.measure, whole.yardstick.distance
    if not distance.triangle:
        known = "breaks" if distance.monotone else "is not known to keep"
        return f"the {distance.name} distance {known} the triangle inequality"
    inverted: set[Any] = set()
    for diagram in whole.diagrams:
        if not measure.sets_low:
            inverted.update(diagram.causes)
        if measure.observes_low:
            inverted.update(diagram.effects)
    for node, middle in second.clusters.items():
        if node in inverted and not is_function_of(np.bincount(_joint(first, middle)), second.labels[node]):
            return (
                f"{measure.name} needs pseudo-inverses that compose, but a value of {node!r} merges middle "
                "values that stand for different numbers of low values"
            )
    return None


def _weights(first: Abstraction, second: Abstraction, whole: ErrorProblem) -> tuple[float, float]:
    """Return how much each step's error can grow on its way to the level where the composite is compared."""
    distance, deadline = whole.yardstick.distance, whole.yardstick.deadline
    observed = dict.fromkeys(node for diagram in whole.diagrams for node in diagram.effects)
    if whole.yardstick.measure.observes_low:
        return 1.0, max(
            distance.stretch_down(first.labels[node], first.clusters[node], {node: domain}, deadline)
            for node, domain in members(second.clusters, observed).items()
        )
    return max(
        distance.stretch_up(second.labels[node], second.clusters[node], {node: domain}, deadline)
        for node, domain in node_domains(second.high, list(observed)).items()
    ), 1.0
