"""The Wasserstein distance, as a cheapest flow along the steps of a ground metric."""

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from factored.abstraction.stochastic.distances import DistributionDistance, DistributionPairs, NodeValues
from factored.base.deadline import Deadline
from factored.base.errors import FactoredError, InputError, LimitError, located, unknown_name
from factored.lattice.ground import Floats, Indices
from factored.sets.probability.tables import check_size

__all__ = ["Wasserstein"]

GroundMetric: TypeAlias = Callable[[Any, Any], float]

MAX_STEPS = 100_000
"""The most pairs of neighbouring outcomes in one transport problem."""
MAX_METRIC_VALUES = 400
_STEPS_A_SOLVE = 2_000  # Small problems are solved together, since each call of the solver has a fixed cost.
_SLACK = 1e-12


class _Steps(NamedTuple):
    """A graph on outcomes whose shortest paths are the metric."""

    tails: Indices
    heads: Indices
    lengths: Floats


class Wasserstein(DistributionDistance):
    """The Wasserstein-1 distance: the least cost of moving one distribution onto the other.

    Parameters
    ----------
    metric
        The cost of changing one node's value: a function of two values, or a mapping from nodes to such
        functions. The default, also for a node that the mapping leaves out, is ``abs(a - b)``. Changing
        several nodes costs the sum. Each function is checked to be a metric.

    Notes
    -----
    One node with the default metric takes a running sum. Anything else is a linear program.

    Examples
    --------
    >>> from factored.abstraction.stochastic import abstraction_error
    >>> from factored.gallery.networks import smoking
    >>> mismatches = Wasserstein(lambda a, b: a != b)
    >>> round(abstraction_error(smoking().drop_edge, distance=mismatches).value, 6)
    0.192
    """

    name = "Wasserstein"

    def __init__(self, metric: GroundMetric | Mapping[Any, GroundMetric] | None = None) -> None:
        functions = metric.values() if isinstance(metric, Mapping) else [metric]
        if metric is not None and not all(map(callable, functions)):
            raise InputError("a ground metric is a function of two values, or a mapping from nodes to those")
        self._metric = metric
        self._known_steps: dict[tuple[Any, ...], _Steps] = {}

    def check_nodes(self, nodes: tuple[Any, ...]) -> None:
        """Refuse a metric for a node that is in neither model."""
        for node in self._metric if isinstance(self._metric, Mapping) else ():
            if node not in nodes:
                raise unknown_name("node in the ground metric:", node, dict.fromkeys(nodes))

    def between(self, rows: DistributionPairs, space: NodeValues, deadline: Deadline) -> Floats:
        """Return the distance in each row."""
        return self._costs(rows.gap, space, deadline)

    def stretch_up(self, labels: Indices, low: NodeValues, high: NodeValues, deadline: Deadline) -> float:
        """Return the Lipschitz constant of a map of values, which is reached on some step."""
        steps, size = self._steps(low), int(labels.max()) + 1
        moves, places = np.unique(labels[steps.tails] * size + labels[steps.heads], return_inverse=True)
        check_size("the Lipschitz constant", (len(moves), size))
        starts, ends = (1.0 * (values[:, None] == np.arange(size)) for values in np.divmod(moves, size))
        return float((self._costs(starts - ends, high, deadline)[places] / steps.lengths).max(initial=0))

    def stretch_down(self, labels: Indices, low: NodeValues, high: NodeValues, deadline: Deadline) -> float:
        """Return the Lipschitz constant of the map's pseudo-inverse."""
        steps, fibres = self._steps(high), np.bincount(labels)
        check_size("the Lipschitz constant", (len(steps.lengths), len(labels)))
        starts, ends = ((v[:, None] == labels) / fibres[v, None] for v in (steps.tails, steps.heads))
        return float((self._costs(starts - ends, low, deadline) / steps.lengths).max(initial=0))

    def _metric_of(self, node: Any) -> GroundMetric | None:
        return self._metric.get(node) if isinstance(self._metric, Mapping) else self._metric

    def _costs(self, gaps: Floats, space: NodeValues, deadline: Deadline) -> Floats:
        if not gaps.any():
            return np.zeros(len(gaps))
        steps = self._steps(space)
        if len(space) == 1 and self._metric_of(*space) is None:
            costs: Floats = np.abs(gaps.take(steps.tails, axis=1).cumsum(axis=1)) @ steps.lengths
            return costs
        distinct, places = np.unique(gaps, axis=0, return_inverse=True)
        stride = max(1, _STEPS_A_SOLVE // len(steps.lengths))
        parts = [
            _cheapest_flows(distinct[i : i + stride], steps, deadline)
            for i in range(0, len(distinct), stride)
        ]
        return np.concatenate(parts)[places.ravel()]

    def _steps(self, space: NodeValues) -> _Steps:
        """Return the steps of the sum of the nodes' metrics: each changes one node."""
        by_node = [self._node_steps(node, tuple(domain)) for node, domain in space.items()]
        shape = [len(domain) for domain in space.values()]
        count = sum(len(s.lengths) * math.prod(shape) // size for s, size in zip(by_node, shape, strict=True))
        if len(space) > 1 and count > MAX_STEPS:
            raise LimitError(
                f"transport over {tuple(space)} has {count:,} pairs of neighbouring outcomes, and the limit "
                f"is {MAX_STEPS:,}; pick fewer effects with pairs="
            )
        grid = np.arange(math.prod(shape)).reshape(shape)
        parts = []
        for axis, (tails, heads, lengths) in enumerate(by_node):
            lines = np.moveaxis(grid, axis, -1).reshape(-1, shape[axis])
            parts.append((lines[:, tails].ravel(), lines[:, heads].ravel(), np.tile(lengths, len(lines))))
        return _Steps(*map(np.concatenate, zip(*parts, strict=True)))

    def _node_steps(self, node: Any, values: tuple[Any, ...]) -> _Steps:
        if (node, values) not in self._known_steps:
            with located(f"the ground metric of {node!r}"):
                metric = self._metric_of(node)
                self._known_steps[node, values] = _line(values) if metric is None else _graph(metric, values)
        return self._known_steps[node, values]


def _line(values: tuple[Any, ...]) -> _Steps:
    for value in values:
        if not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(
                f"the value {value!r} is not a finite number; give one, as in Wasserstein(metric)"
            )
    order = np.array(sorted(range(len(values)), key=values.__getitem__))
    return _Steps(order[:-1], order[1:], np.diff(np.array(values, dtype=object)[order]).astype(float))


def _graph(metric: GroundMetric, values: tuple[Any, ...]) -> _Steps:
    """Return the pairs of values that have no third on a shortest way between them."""
    if len(values) > MAX_METRIC_VALUES:
        raise LimitError(f"it has {len(values):,} values, and the limit is {MAX_METRIC_VALUES}")
    costs = np.array([[float(metric(a, b)) for b in values] for a in values])
    apart = ~np.eye(len(values), dtype=np.bool_)

    def refuse(wrong: Any, law: str) -> None:
        for i, j in np.argwhere(wrong)[:1]:
            raise InputError(f"{law}, but from {values[i]!r} to {values[j]!r} it is {costs[i, j]:g}")

    refuse(~np.isfinite(costs) | (costs < 0), "a metric is finite and not negative")
    refuse((costs > 0) != apart, "a metric is 0 exactly between equal values")
    refuse(~np.isclose(costs, costs.T, rtol=_SLACK, atol=0), "a metric is the same both ways")
    needed = apart.copy()
    for leg in costs:
        detours = leg[:, None] + leg
        refuse(costs > detours * (1 + _SLACK), "a metric is never more than by way of a third value")
        # Only shorter steps may replace one; rounding could otherwise let two replace each other.
        needed &= (costs < detours) | (costs <= np.maximum(leg[:, None], leg))
    tails, heads = np.nonzero(np.triu(needed))
    return _Steps(tails, heads, costs[tails, heads])


def _cheapest_flows(gaps: Floats, steps: _Steps, deadline: Deadline) -> Floats:
    from scipy import optimize, sparse

    deadline.check()
    count, outcomes = len(steps.lengths), gaps.shape[1]
    signs, ends = np.repeat([1.0, -1.0], count), np.concatenate([steps.tails, steps.heads])
    outflow = sparse.csr_array((signs, (ends, np.tile(np.arange(count), 2))), shape=(outcomes, count))
    # The solver's tolerances are absolute, so each problem is scaled. One balance follows from the rest.
    scales = np.maximum(np.abs(gaps).max(axis=1), np.finfo(float).tiny)
    lengths = np.tile(steps.lengths, 2)
    solution = optimize.linprog(
        np.tile(lengths / lengths.min(), len(gaps)),
        A_eq=sparse.kron(sparse.eye_array(len(gaps)), sparse.hstack([outflow, -outflow]).tocsr()[1:], "csr"),
        b_eq=(gaps[:, 1:] / scales[:, None]).ravel(),
        options={
            "primal_feasibility_tolerance": 1e-10,
            "dual_feasibility_tolerance": 1e-10,
            "presolve": False,
            "time_limit": deadline.remaining,
        },
    )
    if not solution.success:
        deadline.check()
        raise FactoredError(f"the transport problem was not solved: {solution.message}")
    costs: Floats = solution.x.reshape(len(gaps), -1) @ lengths * scales
    return costs
