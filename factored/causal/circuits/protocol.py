"""What the search for histories needs to know of a circuit."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Protocol

from factored.causal.circuits.nodes import Node
from factored.lattice.ground import Indices

__all__ = ["CircuitTables"]


class CircuitTables(Protocol):
    """A circuit's graph, domains and tables. `Circuit` describes each member."""

    @property
    def inputs(self) -> Mapping[Any, tuple[Any, ...] | None]: ...

    @property
    def nodes(self) -> Mapping[Any, Node]: ...

    @property
    def factors(self) -> Mapping[Any, tuple[Any, ...]]: ...

    def parents(self, name: Hashable) -> tuple[Any, ...]: ...

    def in_order(self, names: Iterable[Hashable]) -> list[Any]: ...

    def cone(self, x: Any) -> list[Any]: ...

    def domain(self, name: Hashable) -> tuple[Any, ...]: ...

    def table(self, name: Hashable) -> Indices: ...
