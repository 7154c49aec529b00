"""Simpler graphs for the same distributions, so that d-separation sees more.

Hidden nodes can feed a node v and one earlier node in such a way that v is, as far as all other nodes can
tell, a child of fewer or other parents. Let C be those hidden nodes, and B their Markov blanket without v. If
v is orthogonal to B and its old parents given the new ones, it is so to all earlier nodes outside C. The
network in which v reads the new parents then has the same distribution on all nodes outside C.

This module only guesses such changes. Each holds if its one orthogonality does, and those before it.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple

from factored.databases.networks.wiring import Wiring

__all__ = ["Rewiring", "rewirings"]


class Rewiring(NamedTuple):
    """That a node may read `parents`, if given them it is orthogonal to `blanket`."""

    node: int
    parents: tuple[int, ...]
    blanket: tuple[int, ...]


def rewirings(wiring: Wiring, refused: Container[int]) -> Iterator[Rewiring]:
    """Yield guesses, in order, for the nodes that have not been refused."""
    parents = list(wiring.parents)
    children: list[list[int]] = [[] for _ in parents]
    for node, own in enumerate(parents):
        for parent in own:
            children[parent].append(node)
    in_use = {node for reading in wiring.simple[: len(wiring.readings)] for node in reading.arguments}
    retired: set[int] = set()
    for node in range(len(parents)):
        shared = [p for p in parents[node] if p not in in_use and children[p][1:] == [node]]
        if node in wiring.equations:
            # A hidden function right after a node may be a noisy reading of that node.
            new: tuple[int, ...] = (node - 1,)
            shared = [] if node in in_use else shared
        else:
            shared = [parent for parent in shared if _is_gate(wiring, parent, node)]
            new = tuple(parent for parent in parents[node] if parent not in shared)
        if not shared or node in refused:
            continue
        drains = {children[parent][0] for parent in shared}
        noises = {
            p for d in drains for p in parents[d] if p not in in_use and not parents[p] and children[p] == [d]
        }
        cluster = noises.union(shared)
        blanket = drains.union(*(parents[member] for member in (node, *drains, *cluster))) - cluster
        if cluster.isdisjoint(new) and retired.isdisjoint({*blanket, *cluster, *new}):
            parents[node] = new
            retired |= cluster
            in_use.update(new if node in wiring.equations else ())
            yield Rewiring(node, new, tuple(sorted(blanket.difference(new))))


def _is_gate(wiring: Wiring, root: int, node: int) -> bool:
    """Return whether a root's value 0 leaves a node no choice."""
    if wiring.parents[root]:
        return False
    shape = [wiring.nodes[parent].size for parent in wiring.parents[node]]
    choices = wiring.nodes[node].allowed.sum(axis=1).reshape(shape)
    return bool((choices.take(0, wiring.parents[node].index(root)) == 1).all())
