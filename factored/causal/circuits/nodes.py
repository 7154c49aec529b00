"""The nodes of a circuit, and turning what users write into them."""

import inspect
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, located, unknown_name
from factored.causal.circuits.prompts import as_rows
from factored.lattice.ground import listed_elements, read_domain

__all__ = [
    "MAX_TABLE",
    "Assignment",
    "DomainLike",
    "Node",
    "batched",
    "checked_domain",
    "checked_nodes",
    "plain",
    "reachable",
    "read_only",
]

MAX_TABLE = 2**22
"""The most values in a domain, and the most rows in the table of one node."""

DomainLike: TypeAlias = int | Iterable[Hashable] | None
Assignment: TypeAlias = Mapping[Any, Any]
"""A value for each of some nodes."""


@dataclass(frozen=True)
class Node:
    """A node of a `Circuit`, where a bare function does not say enough.

    Parameters
    ----------
    function
        Takes the parents' values, in order. It must be deterministic.
    parents
        By default, the names of the function's parameters that have no default.
    domain
        A size or the values. By default, all that the function gives on its parents' domains.
    batched
        The function takes and returns arrays with one row for each case. Without a `domain` such a node
        is real-valued.
    categorical
        Whole numbers among its values are labels, such as tokens. Reports then compare how often each one
        occurs, and never average them.

    Examples
    --------
    >>> Node(max, ["a", "b"], domain=3)(0, 2)
    2
    """

    function: Callable[..., Any]
    parents: Sequence[Hashable] | None = None
    domain: DomainLike = None
    batched: bool = False
    categorical: bool = False

    def __call__(self, *values: Any) -> Any:
        """Return the node's value in a single case."""
        if not self.batched:
            return self.function(*values)
        row = np.asarray(self.function(*(read_only(as_rows([value])) for value in values)))[0]
        return plain(row)


def batched(
    function: Callable[..., Any], parents: Sequence[Hashable] | None = None, *, domain: DomainLike = None
) -> Node:
    """Mark a function as taking and returning arrays, with one row for each case.

    Parameters
    ----------
    function, parents, domain
        As for `Node`. Without a `domain` the node is real-valued.

    Returns
    -------
    Node
        For a `Circuit`, or as a tau or a distance.

    Examples
    --------
    >>> batched(lambda x: x.sum(axis=1))([1.0, 2.0])
    3.0
    """
    return Node(function, parents, domain, batched=True)


def checked_domain(domain: DomainLike) -> tuple[Any, ...] | None:
    """Return the values that a size or a collection stands for."""
    if domain is None:
        return None
    values = list(domain) if isinstance(domain, str | Mapping) else domain
    return tuple(read_domain(values, limit=MAX_TABLE, hint="give None for real values"))


def checked_nodes(nodes: Mapping[Any, Any], inputs: Collection[Hashable]) -> dict[Any, Node]:
    """Return the nodes with their parents and domains spelt out, each after its parents."""
    checked = {}
    for name, given in nodes.items():
        with located(f"node {name!r}"):
            if name in inputs:
                raise InputError("an input has the same name")
            node = given if isinstance(given, Node) else Node(given)
            parents = _parents(node)
            for parent in parents:
                if not isinstance(parent, Hashable) or (parent not in inputs and parent not in nodes):
                    raise unknown_name("parent", parent, [*inputs, *(n for n in nodes if n != name)])
            if node.batched and not parents:
                raise InputError("a batched function needs a parent")
            checked[name] = replace(node, parents=parents, domain=checked_domain(node.domain))
    return {name: checked[name] for name in _parents_first(checked)}


def plain(value: Any) -> Any:
    """Return a numpy scalar as Python's own, unless it is of a narrow type whose arithmetic would change."""
    return value.item() if isinstance(value, np.bool_ | np.int64 | np.float64 | np.str_) else value


def reachable(starts: Iterable[Hashable], neighbours: Callable[[Any], Iterable[Hashable]]) -> set[Any]:
    """Return `starts` and all that repeated steps to neighbours reach."""
    seen = set(starts)
    stack = list(seen)
    while stack:
        fresh = set(neighbours(stack.pop())) - seen
        seen |= fresh
        stack.extend(fresh)
    return seen


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a view that a user's function cannot change, since other nodes read the same array."""
    view = array.view()
    view.flags.writeable = False
    return view


def _parents(node: Node) -> tuple[Hashable, ...]:
    if not callable(node.function):
        raise InputError(f"expected a function or a Node, not {node.function!r}")
    if isinstance(node.parents, set | frozenset):
        raise InputError("parents are given in the order of the function's arguments, so not as a set")
    if node.parents is not None:
        return (node.parents,) if isinstance(node.parents, str) else tuple(listed_elements(node.parents))
    try:
        parameters = list(inspect.signature(node.function).parameters.values())
    except ValueError:
        parameters = None
    if parameters is None or any(p.kind is p.VAR_POSITIONAL for p in parameters):
        raise InputError("the function's parameters do not name its parents; write Node(function, parents)")
    return tuple(p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL)


def _parents_first(nodes: Mapping[Any, Node]) -> list[Any]:
    """Sort topologically, keeping the given order where it already is so."""
    done: dict[Any, None] = {}
    for start in nodes:
        path = {start: iter(nodes[start].parents or ())}
        while path:
            name = next(reversed(path))
            for parent in path[name]:
                if parent in path:
                    cycle = [*list(path)[list(path).index(parent) :], parent]
                    raise InputError(f"the nodes form a cycle: {' reads '.join(map(repr, cycle))}")
                if parent in nodes and parent not in done:
                    path[parent] = iter(nodes[parent].parents or ())
                    break
            else:
                done[path.popitem()[0]] = None
    return list(done)
