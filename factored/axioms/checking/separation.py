"""d-separation, under many conditioning sets at once: each is one bit of an integer."""

import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, reduce
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from factored.axioms.bits import avoiding, containing
from factored.lattice.bitsets import to_mask
from factored.lattice.ground import Mask

__all__ = ["bayes_ball", "connections", "separations_of_all_dags"]

SortedEdges: TypeAlias = Sequence[tuple[Any, Any]]
"""Pairs of a parent and a child, with the edges into each node before those out of it."""


def bayes_ball(
    edges: SortedEdges,
    starts: Iterable[Any],
    inside: Mapping[Any, int],
    everywhere: int,
    present: Sequence[int] | None = None,
) -> dict[Any, int]:
    """Return, for each node, the cases in which Shachter's ball gets there from `starts`.

    `everywhere` has a bit for each case, and ``inside[node]`` for those whose condition holds the node. The
    cases may differ in their graphs too: ``present[i]`` has a bit for those that have the i-th edge.
    """
    passes = {node: everywhere ^ cases for node, cases in inside.items()}
    links = list(zip(edges, [everywhere] * len(edges) if present is None else present, strict=True))
    from_parent = dict.fromkeys(inside, 0)
    from_child, before = from_parent | dict.fromkeys(starts, everywhere), None
    while from_parent != before:
        before = from_parent.copy()
        for (parent, node), cases in reversed(links):
            goes_up = from_child[node] & passes[node] | from_parent[node] & inside[node]
            from_child[parent] |= goes_up & cases
        for (parent, node), cases in links:
            goes_down = (from_child[parent] | from_parent[parent]) & passes[parent]
            from_parent[node] |= goes_down & cases
    return {node: from_child[node] | from_parent[node] for node in inside}


def connections(
    nodes: Iterable[Any], edges: SortedEdges, groups: Sequence[Collection[Any]]
) -> list[list[int]]:
    """Return a table in which bit z at [i][j] says that the groups in the mask z d-connect groups i and j."""
    everywhere, inside = avoiding(len(groups), 0), dict.fromkeys(nodes, 0)
    for place, group in enumerate(groups):
        inside |= dict.fromkeys(group, containing(len(groups), 1 << place))
    balls = (bayes_ball(edges, group, inside, everywhere) for group in groups)
    return [[reduce(operator.or_, map(ball.__getitem__, group)) for group in groups] for ball in balls]


def separations_of_all_dags(size: int, statements: Sequence[tuple[int, int, int]]) -> Mask:
    """Return which statements hold in each DAG whose edges all point up: any DAG, after relabelling.

    A statement is two nodes and the mask of a condition. The result has a row for each graph.
    """
    edges = list(combinations(range(size), 2))
    # A case is a number. Its low bits say which edges are there, and its high bits which nodes are given.
    width = len(edges) + size
    present = [containing(width, 1 << place) for place in reversed(range(len(edges)))]
    inside = {node: containing(width, 1 << len(edges) + node) for node in range(size)}
    separated = np.empty((len(statements), 1 << len(edges)), dtype=np.bool_)
    ball = cache(lambda start: bayes_ball(edges, [start], inside, avoiding(width, 0), present))
    connected = cache(lambda first, second: to_mask(ball(first)[second], 1 << width).reshape(1 << size, -1))
    for row, (first, second, given) in enumerate(statements):
        separated[row] = ~connected(first, second)[given]
    return separated.T
