"""d-separation, under many conditioning sets at once: each is one bit of an integer."""

import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

from factored.axioms.bits import avoiding

__all__ = ["bayes_ball", "connections"]

Edges: TypeAlias = Sequence[tuple[Any, Any]]
"""Pairs of a parent and a child, with the edges into each node before those out of it."""


def bayes_ball(
    edges: Edges, starts: Iterable[Any], inside: Mapping[Any, int], everywhere: int
) -> dict[Any, int]:
    """Return, for each node, the conditions under which Shachter's ball gets there from `starts`.

    `everywhere` has a bit for each condition, and ``inside[node]`` those that hold the node.
    """
    from_parent = dict.fromkeys(inside, 0)
    from_child, before = from_parent | dict.fromkeys(starts, everywhere), None
    while from_parent != before:
        before = from_parent.copy()
        for parent, node in reversed(edges):
            from_child[parent] |= from_child[node] & ~inside[node] | from_parent[node] & inside[node]
        for parent, node in edges:
            from_parent[node] |= (from_child[parent] | from_parent[parent]) & ~inside[parent]
    return {node: from_child[node] | from_parent[node] for node in inside}


def connections(nodes: Iterable[Any], edges: Edges, groups: Sequence[Collection[Any]]) -> list[list[int]]:
    """Return a table in which bit z at [i][j] says that the groups in the mask z d-connect groups i and j."""
    everywhere, inside = avoiding(len(groups), 0), dict.fromkeys(nodes, 0)
    for place, group in enumerate(groups):
        inside |= dict.fromkeys(group, everywhere ^ avoiding(len(groups), 1 << place))
    balls = (bayes_ball(edges, group, inside, everywhere) for group in groups)
    return [[reduce(operator.or_, map(ball.__getitem__, group)) for group in groups] for ball in balls]
