"""Fitting the tables of a high model to a low one, for given maps."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from factored.abstraction.stochastic.clusters import (
    Alignment,
    AlphaMap,
    Cluster,
    check_network,
    images_of,
    labels_of,
    read_clusters,
    read_maps,
)
from factored.abstraction.stochastic.diagrams import CommutingDiagram, Pairs, members
from factored.abstraction.stochastic.distances import DistanceLike
from factored.abstraction.stochastic.error import problem_of
from factored.abstraction.stochastic.maps import Abstraction, abstraction_of
from factored.abstraction.stochastic.measures import MEASURES, TOLERANCE, Square
from factored.abstraction.stochastic.problem import ErrorOptions
from factored.base.deadline import OutOfTimeError
from factored.base.errors import InputError, LimitError, located
from factored.base.progress import Progress, silent
from factored.causal.circuits.nodes import reachable
from factored.causal.graphs import Nodes, check_acyclic
from factored.causal.networks.network import BayesianNetwork, NodeSetting
from factored.causal.networks.tables import domain_of
from factored.lattice.ground import Floats
from factored.sets.probability.tables import WeightTable

__all__ = ["fit_high_model"]

MAX_PARAMETERS = 300
MAX_CASES = 20_000
MAX_ROUNDS = 200
_LEAST_PROBABILITY = 1e-10
_FAR = 1e6  # Stands for an infinite KL divergence, on which the optimiser cannot work.


def fit_high_model(
    low: BayesianNetwork,
    *,
    alignment: Alignment,
    alpha: Mapping[Any, AlphaMap] | None = None,
    parents: Mapping[Any, Nodes] | None = None,
    minimize: bool = False,
    measure: str = "IC",
    distance: DistanceLike = "jensen-shannon",
    pairs: Pairs | None = None,
    interventions: Iterable[NodeSetting] | None = None,
    low_interventions: Iterable[NodeSetting] | None = None,
    tolerance: float = TOLERANCE,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Abstraction:
    """Return the abstraction with the given maps whose high model is fitted to `low`.

    A high node's values are the images of its alpha. Its row for given values of its parents is its
    distribution in the low model under an intervention on the parents' low nodes, averaged over the low
    values that map to those. The tables are fractions if the low model's are. If any high model on the graph
    has IC error 0, it is this one; otherwise another may have less.

    Parameters
    ----------
    alignment, alpha
        As in `Abstraction`, except that the alignment must list every high node.
    parents
        The high graph. By default X is a parent of Y when a path runs from one of X's low nodes to one of
        Y's through no other relevant node.
    minimize
        Go on to lower the worst-case error, as the options of `abstraction_error` define it, by local
        search in floats. The result is never worse than the start, and need not be the best there is.
        When the time limit passes during that search, the best model so far is returned.

    Returns
    -------
    Abstraction
        Its ``high`` is the fitted model.

    Raises
    ------
    InputError
        If the default graph has a cycle, or an option of the error is given without `minimize`.
    LimitError
        With `minimize`, past 300 cells in the high tables or 20,000 interventions.

    Examples
    --------
    >>> from factored.gallery.networks import smoking
    >>> fitted = fit_high_model(smoking().with_tar, alignment={"S": "S", "C": "C"})
    >>> fitted.high.query("C", do={"S": 1})
    {0: 33/50, 1: 17/50}
    """
    check_network("low", low)
    options = ErrorOptions(
        measure, distance, pairs, interventions, low_interventions, tolerance, time_limit, progress
    )
    changed = [
        name for name, default in ErrorOptions._field_defaults.items() if getattr(options, name) != default
    ]
    if changed and not minimize:
        raise InputError(f"the option {changed[0]!r} has an effect only with minimize=True")
    if not isinstance(alignment, Mapping):
        raise InputError(f"alignment must be a mapping from high nodes, not {type(alignment).__name__}")
    nodes = tuple(alignment)
    clusters, maps = read_clusters(low, nodes, alignment), read_maps("alpha", alpha, nodes)
    values, labels = {}, {}
    for node, cluster in clusters.items():
        with located(f"alpha for {node!r}"):
            images = images_of(cluster, maps.get(node))
            values[node] = _distinct(images)
            labels[node] = labels_of(node, images, domain_of(values[node]))
    graph = _induced_parents(low, clusters) if parents is None else parents
    with located("the high model"):
        uniform = {node: _even_row(len(values[node])) for node in nodes}
        blank = BayesianNetwork(values, parents=graph, tables=uniform, normalize=True)
    tables, batch = {}, {node: row[None] for node, row in labels.items()}
    for node, causes in blank.parents.items():
        paths = Square(low, blank, clusters, CommutingDiagram(causes, (node,))).paths(batch, MEASURES["ISIL"])
        tables[node] = WeightTable(paths.low[0], paths.denominator).cells()
    fitted = abstraction_of(low, BayesianNetwork(values, parents=graph, tables=tables), clusters, labels)
    return _minimized(fitted, options) if minimize else fitted


def _even_row(size: int) -> Callable[..., list[int]]:
    return lambda *_: [1] * size


def _distinct(images: list[Any]) -> list[Any]:
    """Return the distinct images: ascending if they are numbers, and otherwise as they first occur."""
    try:
        distinct = list(dict.fromkeys(images))
    except TypeError as error:
        raise InputError(f"a high value must be hashable: {error}") from None
    return sorted(distinct) if all(isinstance(image, int | float) for image in distinct) else distinct


def _induced_parents(low: BayesianNetwork, clusters: Mapping[Any, Cluster]) -> dict[Any, list[Any]]:
    owners = {member: node for node, cluster in clusters.items() for member in cluster}
    low_parents, graph = low.parents, {}
    for node, cluster in clusters.items():
        read = [parent for member in cluster for parent in low_parents[member]]
        reached = reachable(read, lambda member: () if member in owners else low_parents[member])
        graph[node] = list(
            dict.fromkeys(owners[m] for m in low.nodes if m in reached and owners.get(m, node) != node)
        )
    with located("the low model's paths give no high graph, so give one as parents="):
        check_acyclic(graph)
    return graph


def _minimized(start: Abstraction, options: ErrorOptions) -> Abstraction:
    """Lower a ceiling that must stay above every case's error, by sequential quadratic programming."""
    from scipy import optimize

    problem, model = problem_of(start, options), start.high
    tables = {node: model.table(node).astype(float) for node in model.nodes}
    ends = np.cumsum([table.size for table in tables.values()])
    if ends[-1] > MAX_PARAMETERS:
        raise LimitError(f"the high tables have {ends[-1]:,} cells; minimize takes at most {MAX_PARAMETERS}")
    cases = sum(math.prod(map(len, members(start.clusters, d.causes).values())) for d in problem.diagrams)
    if cases > MAX_CASES:
        raise LimitError(f"there are {cases:,} interventions; minimize takes at most {MAX_CASES:,}")
    squares, yardstick = list(map(problem.square, problem.diagrams)), problem.yardstick
    batch = {node: row[None] for node, row in start.labels.items()}

    def errors_of(high: BayesianNetwork) -> Floats:
        for square in squares:
            square.use_high(high)
        errors = [
            square.errors(square.paths(batch, yardstick.measure), yardstick)[0][0] for square in squares
        ]
        finite: Floats = np.minimum(np.concatenate(errors), _FAR)
        return finite

    least, best = errors_of(model).max(), model

    def headroom(point: Floats) -> Floats:
        nonlocal least, best
        parts = np.split(np.maximum(point[:-1], _LEAST_PROBABILITY), ends[:-1])
        weights = {node: part.reshape(tables[node].shape) for node, part in zip(tables, parts, strict=True)}
        high = BayesianNetwork(model.domains, parents=model.parents, tables=weights, normalize=True)
        if (errors := errors_of(high)).max() < least * (1 - 1e-9):
            least, best = errors.max(), high
        room: Floats = point[-1] - errors
        return room

    if least > 0:
        first = np.concatenate([*(table.ravel() for table in tables.values()), [least]])
        rounds = iter(range(1, MAX_ROUNDS + 2))
        with contextlib.suppress(OutOfTimeError):
            optimize.minimize(
                lambda point: point[-1],
                first,
                jac=lambda point: np.eye(1, len(point), len(point) - 1)[0],
                method="SLSQP",
                bounds=[(0, 1)] * ends[-1] + [(0, None)],
                constraints={"type": "ineq", "fun": headroom},
                options={"maxiter": MAX_ROUNDS, "ftol": 1e-12},
                callback=lambda _: problem.progress("rounds of fitting", next(rounds), None),
            )
    return abstraction_of(start.low, best, start.clusters, start.labels)
