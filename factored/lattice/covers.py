"""Neighbours in the lattice of partitions, and its Hasse diagram."""

import itertools
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from factored.base.errors import LimitError
from factored.lattice.count import roughly
from factored.lattice.enumeration import PartitionFamily
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count
from factored.lattice.partition import Partition, checked_partition, partition_on

if TYPE_CHECKING:
    import networkx

__all__ = ["MAX_DIAGRAM", "coarser_covers", "finer_covers", "hasse_diagram"]

MAX_DIAGRAM = 120_000
"""The most nodes in a Hasse diagram: enough for all the partitions of 10 elements."""


def coarser_covers(partition: Partition) -> Iterator[Partition]:
    """Return an iterator over the partitions just below this one: those that join two of its blocks.

    Examples
    --------
    >>> list(coarser_covers(Partition([[0, 1], [2], [3]])))
    [{{0, 1, 2}, {3}}, {{0, 1, 3}, {2}}, {{0, 1}, {2, 3}}]
    """
    ground = checked_partition(partition).ground
    return (partition_on(ground, labels) for labels in _joins(partition.labels))


def finer_covers(partition: Partition) -> Iterator[Partition]:
    """Return an iterator over the partitions just above this one: those that split one block in two.

    Examples
    --------
    >>> list(finer_covers(Partition([[0, 1], [2]])))
    [{{0}, {1}, {2}}]
    """
    ground = checked_partition(partition).ground
    return PartitionFamily(ground, coarsest=partition, blocks=len(partition) + 1).items()


def hasse_diagram(
    elements: int | Iterable[Hashable], *, coarsest: Partition | None = None, finest: Partition | None = None
) -> "networkx.DiGraph":
    """Return the partitions of a set, or those between two, with an edge from each to its finer covers.

    Each node has the attribute ``blocks``, its level, for layouts such as ``multipartite_layout``.

    Examples
    --------
    >>> print(hasse_diagram(4))
    DiGraph with 15 nodes and 31 edges
    """
    import networkx

    family = PartitionFamily(elements, coarsest=coarsest, finest=finest)
    if family.count > MAX_DIAGRAM:
        raise LimitError(f"the diagram has {roughly(family.count)} nodes, past the limit of {MAX_DIAGRAM:,}")
    nodes = {node.labels.tobytes(): node for node in family}
    diagram = networkx.DiGraph()
    diagram.add_nodes_from((node, {"blocks": len(node)}) for node in nodes.values())
    for node in nodes.values():
        below = (nodes.get(labels.tobytes()) for labels in _joins(node.labels))
        diagram.add_edges_from((coarser, node) for coarser in below if coarser is not None)
    return diagram


def _joins(labels: Indices) -> Iterator[Indices]:
    for kept, dropped in itertools.combinations(range(block_count(labels)), 2):
        yield np.where(labels == dropped, kept, labels - (labels > dropped))
