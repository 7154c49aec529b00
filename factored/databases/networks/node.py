"""One node of a network model, and reading nodes from what users write."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.text import counted
from factored.lattice.count import is_integer
from factored.lattice.ground import Mask

__all__ = ["MAX_NODE_CELLS", "NetworkNode", "Row", "read_nodes", "with_ancestors"]

Row: TypeAlias = tuple[int, ...]

MAX_NODE_CELLS = 2**24
"""The most that the rows of one node, times its values, may come to."""

_KEYS = ("name", "size", "parents", "rows")


@dataclass(frozen=True)
class NetworkNode:
    """A node of a `NetworkModel`.

    Attributes
    ----------
    name
    size
        How many values it has. They are the numbers from 0.
    parents
        The names of the nodes that it reads.
    rows
        For each joint value of the parents, last parent fastest, the values that the node may take there.
        Each row with several values is a factor.
    """

    name: str
    size: int
    parents: tuple[str, ...]
    rows: tuple[Row, ...]

    @cached_property
    def factors(self) -> tuple[int, ...]:
        """The numbers of the rows that are factors."""
        return tuple(number for number, row in enumerate(self.rows) if len(row) > 1)

    @cached_property
    def is_free(self) -> bool:
        """Whether it has several values, and each row holds them all."""
        return self.size > 1 and all(len(row) == self.size for row in self.rows)

    @cached_property
    def allowed(self) -> Mask:
        """Whether each row, along the first axis, holds each value."""
        allowed = np.zeros((len(self.rows), self.size), dtype=np.bool_)
        numbers = [number for number, row in enumerate(self.rows) for _ in row]
        allowed[numbers, [value for row in self.rows for value in row]] = True
        return allowed

    @cached_property
    def _checked(self) -> "NetworkNode":
        """The node with its rows checked. Many models share a node, and it is checked once."""
        rows = tuple(_row(row, self.size) for row in self.rows)
        checked = NetworkNode(self.name, int(self.size), tuple(self.parents), rows)
        vars(checked)["_checked"] = checked
        return checked

    def to_dict(self) -> dict[str, Any]:
        """Return the node as results and certificates store it."""
        rows = list(map(list, self.rows))
        return {"name": self.name, "size": self.size, "parents": list(self.parents), "rows": rows}


def with_ancestors(nodes: Sequence[NetworkNode], names: Iterable[str]) -> list[NetworkNode]:
    """Return the named nodes and their ancestors, in the order of `nodes`, which has parents first."""
    wanted, found = set(names), []
    for node in reversed(nodes):
        if node.name in wanted:
            wanted.update(node.parents)
            found.append(node)
    return found[::-1]


def read_nodes(entries: object) -> tuple[NetworkNode, ...]:
    """Return checked nodes from a list of nodes, mappings or records."""
    nodes: dict[str, NetworkNode] = {}
    for number, entry in enumerate(_listed(entries, "a list of nodes"), 1):
        with located(f"node {number}"):
            name, size, parents, rows = _fields(entry)
            if not isinstance(name, str) or not name.strip():
                raise InputError(f"a name is text that is not blank, not {name!r:.80}")
        with located(f"node {name!r}"):
            if name in nodes:
                raise InputError("the name is given twice")
            fitted = _fitted(name, size, parents, rows, nodes)
            nodes[name] = (entry if isinstance(entry, NetworkNode) else fitted)._checked
    return tuple(nodes.values())


def _fields(entry: object) -> Sequence[Any]:
    if isinstance(entry, NetworkNode):
        return entry.name, entry.size, entry.parents, entry.rows
    if isinstance(entry, Mapping):
        for key in entry:
            if key not in _KEYS:
                raise unknown_name("key", key, _KEYS)
        if missing := [key for key in _KEYS if key not in entry and key != "parents"]:
            raise InputError(f"the key {missing[0]!r} is missing")
        return [entry.get(key, ()) for key in _KEYS]
    if not isinstance(entry, list | tuple) or len(entry) != len(_KEYS):
        raise InputError(f"expected a name, a size, parents and rows, not {entry!r:.80}")
    return entry


def _fitted(
    name: str, size: Any, parents: object, rows: object, earlier: Mapping[str, NetworkNode]
) -> NetworkNode:
    if not is_integer(size) or size < 1:
        raise InputError(f"the size is a whole number, 1 or more, not {size!r:.80}")
    names = tuple(_listed(parents, "a list of parents"))
    for parent in names:
        if not isinstance(parent, str) or parent not in earlier:
            raise InputError(f"the parent {parent!r:.80} is not among the nodes before it")
    if len(set(names)) < len(names):
        raise InputError("a parent is given twice")
    count = math.prod(earlier[parent].size for parent in names)
    if count * int(size) > MAX_NODE_CELLS:
        raise LimitError(f"its rows times its values are past the limit of {MAX_NODE_CELLS:,}")
    listed = _listed(rows, "a list of rows, such as [[0, 1]]")
    if len(listed) != count:
        have = counted(len(listed), "row")
        raise InputError(f"it has {have} and needs {count:,}, one for each joint value of its parents")
    return NetworkNode(name, size, names, tuple(listed))


def _row(row: object, size: int) -> Row:
    values = _listed(row, "a row, which is a list of values")
    for value in values:
        if not is_integer(value) or not 0 <= value < size:
            raise InputError(f"the row {row!r:.80} holds {value!r:.80}; the values are 0 to {size - 1}")
    if not values or len(set(values)) < len(values):
        raise InputError(f"the row {row!r:.80} must hold at least one value, and none twice")
    return tuple(map(int, values))


def _listed(items: object, wanted: str) -> Sequence[Any]:
    if isinstance(items, list | tuple):
        return items
    if isinstance(items, str | bytes | Mapping | set | frozenset) or not isinstance(items, Iterable):
        raise InputError(f"expected {wanted}, not {items!r:.80}")
    return list(items)
