"""Maps from low values to high values as tables, which are partitions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError
from factored.causal.circuits.nodes import Node
from factored.causal.circuits.prompts import hashable
from factored.causal.circuits.rounding import Rounding, typical_size
from factored.lattice.partition import Partition

__all__ = ["RealTau", "Tau", "ValueMap", "as_node", "packed"]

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

    @classmethod
    def from_mapping(cls, mapping: Mapping[Any, Hashable]) -> "Tau":
        """Return the map that has these entries."""
        partition = Partition.from_labels(mapping)
        return cls(partition, tuple(mapping[block[0]] for block in partition.block_lists()))

    @cached_property
    def mapping(self) -> dict[Any, Any]:
        """The high value of each low value."""
        labels = self.partition.labels.tolist()
        return {low: self.values[label] for low, label in zip(self.partition.elements, labels, strict=True)}

    def key(self, *low: Any) -> Any:
        """Return what one value of each low node is listed as in `mapping`, if it is there."""
        return packed(*low)

    def __call__(self, *low: Any) -> Any:
        if (key := self.key(*low)) not in self.mapping:
            raise InputError(f"tau has no entry for the low value {key!r:.200}")
        return self.mapping[key]

    def __eq__(self, other: object) -> bool:
        return self.mapping == other.mapping if isinstance(other, Tau) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self.mapping.items()))

    def __str__(self) -> str:
        blocks = zip(self.partition.block_lists(), self.values, strict=True)
        return ", ".join("{" + ", ".join(map(repr, block)) + "} -> " + repr(high) for block, high in blocks)


class RealTau(Tau):
    """A `Tau` on finitely many real values, which it knows up to rounding. It lists arrays as tuples."""

    def key(self, *low: Any) -> Any:
        """Return the listed value that is nearest, if only rounding parts the two."""
        key = packed(*map(hashable, low))
        if key in self.mapping:
            return key
        listed, given = self._listed, np.array(_numbers(key))
        if given.shape != listed.shape[1:]:
            return key
        nearest = int(np.abs(listed - given).max(axis=1).argmin())
        return self.partition.elements[nearest] if self._rounding.alike(listed[nearest], given) else key

    @cached_property
    def _listed(self) -> NDArray[np.float64]:
        return np.array([_numbers(value) for value in self.partition.elements])

    @cached_property
    def _rounding(self) -> Rounding:
        return Rounding(typical_size([self._listed]), bits=32, generous=True)


def as_node(function: Callable[..., Any]) -> Node:
    """Return a function as a node, keeping the mark of a batched one."""
    return function if isinstance(function, Node) else Node(function)


def packed(*values: Any) -> Any:
    """Return the value of a group of nodes: that of its one node, or else a tuple."""
    return values[0] if len(values) == 1 else values


def _numbers(value: Any) -> list[float]:
    return [number for part in value for number in _numbers(part)] if isinstance(value, tuple) else [value]
