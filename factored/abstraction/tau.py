"""Maps from low values to high values: tables, which are partitions, and linear probes."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError
from factored.causal.circuits.nodes import Node
from factored.lattice.partition import Partition

__all__ = ["LinearProbe", "Tau", "ValueMap", "as_node", "hashable", "packed"]

ValueMap: TypeAlias = Callable[..., Any]
"""A `Tau`, a function or a batched function, of one value for each low node."""


@dataclass(frozen=True, eq=False)
class Tau:
    """A finite map from low values to high values: a partition of the former, and a value for each block.

    The values follow the order of the blocks. Where a high node stands for several low ones, the low values
    are tuples.

    Examples
    --------
    >>> tau = Tau.from_mapping({0: "even", 1: "odd", 2: "even"})
    >>> print(tau.partition, tau(2))
    {{0, 2}, {1}} even
    """

    partition: Partition
    values: Sequence[Any]

    def __post_init__(self) -> None:
        if len(self.values) != len(self.partition):
            raise InputError(f"there are {len(self.values)} values for {len(self.partition)} blocks")

    @staticmethod
    def from_mapping(mapping: Mapping[Any, Hashable]) -> "Tau":
        """Return the map that has these entries."""
        partition = Partition.from_labels(mapping)
        return Tau(partition, tuple(mapping[block[0]] for block in partition.block_lists()))

    @cached_property
    def mapping(self) -> dict[Any, Any]:
        """The high value of each low value."""
        labels = self.partition.labels.tolist()
        return {low: self.values[label] for low, label in zip(self.partition.elements, labels, strict=True)}

    def __call__(self, *low: Hashable) -> Any:
        if (key := packed(*low)) not in self.mapping:
            raise InputError(f"tau has no entry for the low value {key!r}")
        return self.mapping[key]

    def __eq__(self, other: object) -> bool:
        return self.mapping == other.mapping if isinstance(other, Tau) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self.mapping.items()))

    def __str__(self) -> str:
        blocks = zip(self.partition.block_lists(), self.values, strict=True)
        return ", ".join("{" + ", ".join(map(repr, block)) + "} -> " + repr(high) for block, high in blocks)


@dataclass(frozen=True, eq=False)
class LinearProbe:
    """An affine map of real low values, on batches: the class with the top score, or else the scores."""

    weights: NDArray[np.float64]
    offsets: NDArray[np.float64]
    classes: NDArray[Any] | None
    shape: tuple[int, ...] = ()

    @staticmethod
    def classifier(
        low: Sequence[NDArray[Any]], labels: NDArray[Any], classes: NDArray[Any], shares: NDArray[Any]
    ) -> "LinearProbe":
        """Fit by logistic regression, on rows of weight `shares` whose classes are ``classes[labels]``."""
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        features = _features(low)
        centre, spread = features.mean(axis=0), features.std(axis=0)
        spread[spread < 1e-9] = 1
        design = np.column_stack([(features - centre) / spread, np.ones(len(features))])
        wanted = (labels[:, None] == np.arange(len(classes))) * shares[:, None]

        def loss(flat: NDArray[Any]) -> tuple[float, NDArray[Any]]:
            logs = log_softmax(design @ flat.reshape(-1, len(classes)), axis=1)
            return -(wanted * logs).sum(), (design.T @ (np.exp(logs) * shares[:, None] - wanted)).ravel()

        start = np.zeros(design.shape[1] * len(classes))
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 500, "gtol": 1e-8})
        solution = best.x.reshape(-1, len(classes))
        weights = solution[:-1] / spread[:, None]
        return LinearProbe(weights, solution[-1] - centre @ weights, classes)

    @staticmethod
    def regression(low: Sequence[NDArray[Any]], high: NDArray[Any], shares: NDArray[Any]) -> "LinearProbe":
        """Fit by least squares, on rows of weight `shares`."""
        root = np.sqrt(shares)[:, None]
        design = np.column_stack([_features(low), np.ones(len(high))])
        solution = np.linalg.lstsq(design * root, _features([high]) * root)[0]
        return LinearProbe(solution[:-1], solution[-1], None, high.shape[1:])

    def __call__(self, *low: NDArray[Any]) -> NDArray[Any]:
        scores = _features(low) @ self.weights + self.offsets
        high: NDArray[Any] = (
            scores.reshape(-1, *self.shape) if self.classes is None else self.classes[scores.argmax(axis=1)]
        )
        return high


def as_node(function: Callable[..., Any]) -> Node:
    """Return a function as a node, keeping the mark of a batched one."""
    return function if isinstance(function, Node) else Node(function)


def packed(*values: Any) -> Any:
    """Return the value of a group of nodes: that of its one node, or else a tuple."""
    return values[0] if len(values) == 1 else values


def hashable(value: Any) -> Any:
    """Return a value with its arrays turned into tuples."""
    value = value.tolist() if isinstance(value, np.ndarray) else value
    return tuple(map(hashable, value)) if isinstance(value, list) else value


def _features(arrays: Sequence[NDArray[Any]]) -> NDArray[np.float64]:
    try:
        return np.column_stack([np.asarray(a, dtype=np.float64).reshape(len(a), -1) for a in arrays])
    except (TypeError, ValueError):
        raise InputError("a linear tau needs numbers; give tau for this node") from None
