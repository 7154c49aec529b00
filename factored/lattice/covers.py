"""Neighbours in the lattice of partitions, and its Hasse diagram."""

import itertools
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from factored.base.errors import LimitError
from factored.base.garbage import collecting_rarely
from factored.lattice.count import roughly
from factored.lattice.dictionary_order import Batch
from factored.lattice.enumeration import PartitionFamily
from factored.lattice.ground import Ground, Indices
from factored.lattice.labels import canonical_rows, first_positions, joint_labels
from factored.lattice.partition import Partition, checked_partition, hashed_partitions, partition_on

if TYPE_CHECKING:
    import networkx

__all__ = ["MAX_DIAGRAM", "coarser_covers", "finer_covers", "hasse_diagram"]

MAX_DIAGRAM = 120_000
"""The most nodes in a Hasse diagram: enough for all the partitions of 10 elements."""


def coarser_covers(partition: Partition) -> Iterator[Partition]:
    """Return an iterator over the partitions just below this one: those that join two of its blocks.

    Returns
    -------
    Iterator[Partition]
        One for each pair of blocks.

    Examples
    --------
    >>> list(coarser_covers(Partition([[0, 1], [2], [3]])))
    [{{0, 1, 2}, {3}}, {{0, 1, 3}, {2}}, {{0, 1}, {2, 3}}]
    """
    ground = checked_partition(partition).ground
    pairs = itertools.combinations(range(len(partition)), 2)
    return (partition_on(ground, _joined(partition.labels, kept, dropped)) for kept, dropped in pairs)


def finer_covers(partition: Partition) -> Iterator[Partition]:
    """Return an iterator over the partitions just above this one: those that split one block in two.

    Returns
    -------
    Iterator[Partition]
        2^(k - 1) - 1 for each block of k elements.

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

    Parameters
    ----------
    elements
        A size, or a collection of distinct elements.
    coarsest, finest
        Only the partitions X with ``coarsest <= X <= finest``. Either may be left out.

    Returns
    -------
    networkx.DiGraph
        Each node has the attribute ``blocks``, its level, for layouts such as ``multipartite_layout``.

    Raises
    ------
    LimitError
        Past 120,000 nodes.

    Examples
    --------
    >>> print(hasse_diagram(4))
    DiGraph with 15 nodes and 31 edges
    """
    ground = Ground.of(elements)
    family = PartitionFamily(ground, coarsest=coarsest, finest=finest)
    if family.count > MAX_DIAGRAM:
        raise LimitError(f"the diagram has {roughly(family.count)} nodes, past the limit of {MAX_DIAGRAM:,}")
    batches = list(family.batches())
    nodes = [node for batch in batches for node in hashed_partitions(ground, batch)]
    rows = np.concatenate(batches)
    levels = rows.max(axis=1, initial=-1).astype(np.intp) + 1
    coarser, finer = _edges(rows, bottom=nodes[levels.argmin()].labels, top=nodes[levels.argmax()].labels)
    with collecting_rarely(4 * (len(nodes) + len(finer))):
        return _graph(nodes, levels.tolist(), coarser, finer)


def _joined(labels: Batch, kept: Any, dropped: Any) -> Batch:
    """Return canonical labels once the block `dropped` has become part of the earlier block `kept`."""
    joined: Batch = labels - (labels > dropped) - (labels == dropped) * (dropped - kept)
    return joined


def _edges(rows: Batch, bottom: Indices, top: Indices) -> tuple[Indices, Indices]:
    """Return the coarser and the finer row of each cover, among all the partitions between two."""
    # One element stands for each block of the top, and only those that have another to be joined to.
    leaders = first_positions(top)
    leaders = leaders[np.bincount(bottom[leaders])[bottom[leaders]] > 1]
    columns = np.ascontiguousarray(canonical_rows(rows[:, leaders]).T)
    opens_block = np.diff(np.maximum.accumulate(columns), axis=0, prepend=-1) > 0
    finer, joins = [np.zeros(0, np.intp)], []
    for first, second in itertools.combinations(range(len(leaders)), 2):
        if bottom[leaders[first]] == bottom[leaders[second]]:
            finer.append(np.flatnonzero(opens_block[first] & opens_block[second]))
            labels = columns.take(finer[-1], axis=1)
            joins.append(_joined(labels, kept=labels[first], dropped=labels[second]))
    # The rows come first and are distinct, so each join is numbered as the row that it equals.
    together = np.concatenate([columns, *joins], axis=1)
    return joint_labels(together, together.shape[1])[len(rows) :], np.concatenate(finer)


def _graph(nodes: list[Partition], levels: list[int], tails: Indices, heads: Indices) -> "networkx.DiGraph":
    """Return a graph by filling its tables: `add_edges_from` takes several times as long."""
    import networkx

    graph = networkx.DiGraph()
    graph._node.update(zip(nodes, ({"blocks": level} for level in levels), strict=True))
    by_number = np.fromiter(nodes, object, len(nodes))
    by_head = np.argsort(heads, kind="stable")
    tails, heads = tails[by_head], heads[by_head]
    # The two tables share each edge's dictionary of attributes.
    attributes = np.fromiter(({} for _ in range(len(heads))), object, len(heads))
    for table, ends, other_ends in (graph._pred, heads, tails), (graph._succ, tails, heads):
        # Small pieces stay in the processor's cache.
        pieces = np.array_split(np.argsort(ends, kind="stable"), 1 + len(ends) // 1024)
        entries = itertools.chain.from_iterable(
            zip(by_number[other_ends[edges]].tolist(), attributes[edges].tolist(), strict=True)
            for edges in pieces
        )
        degrees = np.bincount(ends, minlength=len(nodes)).tolist()
        table.update(zip(nodes, (dict(itertools.islice(entries, degree)) for degree in degrees), strict=True))
    return graph
