"""Which statements about a graph's nodes to make, and which of them d-separation makes true.

Nodes are numbers here, and `parents` lists each one's parents.
"""

import itertools
import math
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple, TypeAlias

from factored.databases.networks.checklist import masks_of
from factored.databases.networks.separation import roll
from factored.lattice.bitsets import members, to_mask, union

__all__ = ["Triple", "all_triples", "count_of_triples", "separated", "telling_triples"]

_Parents: TypeAlias = Sequence[Sequence[int]]


class Triple(NamedTuple):
    """Two nodes, which may be the same, and a set of others."""

    one: int
    other: int
    given: tuple[int, ...]


def count_of_triples(nodes: int, max_given: int) -> int:
    """Return how many triples `all_triples` gives."""
    sizes = range(min(nodes, max_given + 1))
    return sum(math.comb(nodes, size) * math.comb(nodes - size + 1, 2) for size in sizes)


def all_triples(observed: Sequence[int], max_given: int) -> list[Triple]:
    """Return each two observed nodes with each small enough set of others."""
    sizes = range(min(len(observed), max_given + 1))
    conditions = [given for size in sizes for given in itertools.combinations(observed, size)]
    pairs = itertools.combinations_with_replacement(observed, 2)
    return [
        Triple(x, y, given) for x, y in pairs for given in conditions if x not in given and y not in given
    ]


def separated(parents: _Parents, triples: Sequence[Triple]) -> list[bool]:
    """Return whether each triple's set d-separates its two nodes."""
    everything = (1 << len(triples)) - 1
    start, end = _masks(parents, [(t.one,) for t in triples]), _masks(parents, [(t.other,) for t in triples])
    known = _masks(parents, [triple.given for triple in triples])
    _, down = roll(_in_order(parents), parents, start, [everything ^ mask for mask in known], known)
    connected = union(sent & wanted for sent, wanted in zip(down, end, strict=True))
    return [not is_connected for is_connected in to_mask(connected, len(triples)).tolist()]


def telling_triples(parents: _Parents, observed: Sequence[int]) -> list[Triple]:
    """Return a few triples for each pair of nodes: those that the PC algorithm needs to find the graph.

    Each pair comes with the empty set, and with a set that separates it if any does and has no node to spare.
    Neighbours come with the sets that come closest. A pair with a common neighbour also comes with that
    node put into its set or taken out, which tells whether it is a collider.
    """
    pairs = list(itertools.combinations_with_replacement(observed, 2))
    closest, minimal = _separators(parents, observed, pairs)
    is_apart = separated(parents, [Triple(*pair, given) for pair, given in zip(pairs, minimal, strict=True)])
    neighbours: dict[int, set[int]] = {node: set() for node in observed}
    for x, y in (
        pair for pair, apart in zip(pairs, is_apart, strict=True) if not apart and len(set(pair)) == 2
    ):
        neighbours[x].add(y)
        neighbours[y].add(x)
    triples = []
    for (x, y), near, least, apart in zip(pairs, closest, minimal, is_apart, strict=True):
        if apart:
            sets = [
                (),
                least,
                *(tuple(sorted({*least} ^ {z})) for z in sorted(neighbours[x] & neighbours[y])),
            ]
        else:
            sets = [(), near, least]
        triples += [Triple(x, y, given) for given in dict.fromkeys(sets)]
    return triples


def _separators(
    parents: _Parents, observed: Sequence[int], pairs: Sequence[tuple[int, int]]
) -> list[list[tuple[int, ...]]]:
    """Return for each pair the observed ancestors that one node reaches, and those that both reach.

    The second set separates the pair if any set does, and is then minimal (Tian, Paz and Pearl 1998).
    """
    order, everything = _in_order(parents), (1 << len(pairs)) - 1
    ends = [_masks(parents, [(pair[side],) for pair in pairs]) for side in (0, 1)]
    in_pair = [first | second for first, second in zip(*ends, strict=True)]
    is_ancestor = in_pair.copy()
    for node in reversed(order):
        for parent in parents[node]:
            is_ancestor[parent] |= is_ancestor[node]
    known, found = [0] * len(parents), []
    for node in observed:
        known[node] = is_ancestor[node] ^ in_pair[node]
    for start in ends:
        up, down = roll(order, parents, start, [everything ^ mask for mask in known], is_ancestor)
        reached = [union(down[parent] for parent in own) for own in parents]
        for node in order:
            for parent in parents[node]:
                reached[parent] |= up[node]
        known = [mask & arrived for mask, arrived in zip(known, reached, strict=True)]
        sets: list[list[int]] = [[] for _ in pairs]
        for node in observed:
            for place in members(known[node]):
                sets[place].append(node)
        found.append(list(map(tuple, sets)))
    return found


def _masks(parents: _Parents, sides: Sequence[Sequence[int]]) -> list[int]:
    masks = masks_of(sides)
    return [masks.get(node, 0) for node in range(len(parents))]


def _in_order(parents: _Parents) -> list[int]:
    return list(TopologicalSorter(dict(enumerate(parents))).static_order())
