"""Listing, counting, ranking and sampling partitions."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from factored.base.errors import InputError, LimitError
from factored.lattice.count import Count, roughly, whole_number
from factored.lattice.dictionary_order import Batch, Words
from factored.lattice.family import RankedFamily
from factored.lattice.ground import Ground, Indices
from factored.lattice.growth import EqualBlocks, GrowthWords
from factored.lattice.labels import block_count, canonical, canonical_rows, is_function_of
from factored.lattice.partition import Partition, checked_partition, partitions_of_rows

__all__ = ["MAX_LISTED", "PartitionFamily", "count_partitions", "partition_batches", "partitions"]

MAX_LISTED = 100_000
"""The most elements (or blocks of `finest`) whose partitions are listed."""


class PartitionFamily(RankedFamily[Partition]):
    """The partitions of a set, or those of a kind, to list, count, rank and sample.

    They are in the dictionary order of their labels, except that `coarsest` gives an order of its own.
    Counting and sampling take a number of operations on long integers that is linear in the size. For
    ranks it is quadratic, as it is for all three when `blocks` comes together with `coarsest`.

    Parameters
    ----------
    elements
        A size, or a collection of distinct elements.
    blocks
        Only those with this many blocks.
    equal_blocks
        Only those whose blocks are all of one size, by their number of blocks. Takes no bounds.
    coarsest, finest
        Only those X with ``coarsest <= X <= finest``. Either may be left out.

    Raises
    ------
    InputError
        If an element is repeated, or the bounds are of another set or not in order.
    LimitError
        Past 100,000 elements. Counts, ranks and samples stop at 4,096.

    Examples
    --------
    >>> family = PartitionFamily("abcd", blocks=2)
    >>> family.count, family.unrank(2), family.rank(Partition(["ad", "bc"]))
    (7, {{'a', 'b'}, {'c', 'd'}}, 5)
    """

    _noun = "partitions"

    def __init__(
        self,
        elements: int | Iterable[Hashable] | Ground,
        *,
        blocks: int | None = None,
        equal_blocks: bool = False,
        coarsest: Partition | None = None,
        finest: Partition | None = None,
    ) -> None:
        ground = self._ground = Ground.of(elements)
        self._blocks = None if blocks is None else whole_number(blocks, "the number of blocks")
        self._equal_blocks = equal_blocks
        if equal_blocks and not (coarsest is None and finest is None):
            raise InputError("equal_blocks cannot be combined with coarsest or finest")
        size = ground.size if finest is None else len(checked_partition(finest))
        if size > MAX_LISTED:
            raise LimitError(
                f"the partitions of {roughly(size)} elements are past the limit of {MAX_LISTED:,}"
            )
        # The blocks of `finest` move as wholes (atoms), each within its block of `coarsest` (its group).
        self._atom_of = np.arange(size) if finest is None else finest.labels_on(ground)
        self._group_of = np.zeros(size, dtype=np.intp)
        if coarsest is not None:
            bound = checked_partition(coarsest).labels_on(ground)
            if not is_function_of(bound, self._atom_of):
                raise InputError("coarsest must be a function of finest, and it splits one of its blocks")
            self._group_of[self._atom_of] = bound
        # Words spell the atoms group by group. The largest comes last, where endings are shared.
        group_sizes = np.bincount(self._group_of)
        self._atom_at = np.lexsort((self._group_of, group_sizes[self._group_of]))
        self._groups = np.sort(group_sizes)
        self._group_start = np.repeat(np.cumsum(self._groups) - self._groups, self._groups)

    def _make_kinds(self) -> Sequence[Words]:
        size, blocks = len(self._atom_at), self._blocks
        if self._equal_blocks and size:
            divisors = (k for k in range(1, size + 1) if size % k == 0 and blocks in {None, k})
            return [EqualBlocks(k, size // k) for k in divisors]
        is_possible = blocks is None or len(self._groups) <= blocks <= size
        return [GrowthWords(self._groups.tolist(), blocks)] if is_possible else []

    def _labels(self, kind: Words, words: Batch) -> Batch:
        by_atom = words.T
        if len(self._groups) > 1:
            by_atom = canonical_rows((by_atom + self._group_start)[:, np.argsort(self._atom_at)])
        return by_atom if len(self._atom_at) == self._ground.size else by_atom[:, self._atom_of]

    def _items(self, batch: Batch) -> Iterable[Partition]:
        return partitions_of_rows(self._ground, batch)

    def _word(self, item: Partition) -> tuple[int, Sequence[int]]:
        labels = checked_partition(item).labels_on(self._ground)
        self._check_member(labels)
        by_atom = np.empty_like(self._atom_at)
        by_atom[self._atom_of] = labels
        word = canonical(by_atom[self._atom_at])
        earlier = sum(kind.symbols < len(item) for kind in self._kinds[:-1])
        return earlier, (word - word[self._group_start]).tolist()

    def _check_member(self, labels: Indices) -> None:
        if self._blocks not in {None, block_count(labels)}:
            raise InputError(f"the partition has {block_count(labels)} blocks, not {self._blocks}")
        if self._equal_blocks and len(set(np.bincount(labels).tolist())) > 1:
            raise InputError("the partition's blocks differ in size")
        if not is_function_of(labels, self._atom_of):
            raise InputError("the partition splits a block of finest")
        if not is_function_of(self._group_of[self._atom_of], labels):
            raise InputError("the partition joins blocks of coarsest")


def partitions(
    elements: int | Iterable[Hashable],
    *,
    blocks: int | None = None,
    equal_blocks: bool = False,
    coarsest: Partition | None = None,
    finest: Partition | None = None,
) -> Iterator[Partition]:
    """List the partitions of a size or a collection: each once, in constant memory.

    The arguments are those of `PartitionFamily`.

    Returns
    -------
    Iterator[Partition]
        The partitions, in the order of their ranks.

    Raises
    ------
    LimitError
        Past 100,000 elements, or when ``list`` asks for more than 10^8 partitions.

    Examples
    --------
    >>> list(partitions(3, blocks=2))
    [{{0, 1}, {2}}, {{0, 2}, {1}}, {{0}, {1, 2}}]
    """
    return PartitionFamily(
        elements, blocks=blocks, equal_blocks=equal_blocks, coarsest=coarsest, finest=finest
    ).items()


def partition_batches(
    elements: int | Iterable[Hashable],
    *,
    blocks: int | None = None,
    equal_blocks: bool = False,
    coarsest: Partition | None = None,
    finest: Partition | None = None,
) -> Iterator[Batch]:
    """List the same as `partitions`, as arrays.

    Returns
    -------
    Iterator[numpy.ndarray]
        Arrays with the labels of one partition in each row. Each is new, and of a small signed integer
        type: widen it before multiplying labels.

    Examples
    --------
    >>> [batch.tolist() for batch in partition_batches(3)]
    [[[0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1], [0, 1, 2]]]
    """
    return PartitionFamily(
        elements, blocks=blocks, equal_blocks=equal_blocks, coarsest=coarsest, finest=finest
    ).batches()


def count_partitions(
    elements: int | Iterable[Hashable],
    *,
    blocks: int | None = None,
    equal_blocks: bool = False,
    coarsest: Partition | None = None,
    finest: Partition | None = None,
) -> Count:
    """Count what `partitions` yields, without listing it.

    Returns
    -------
    Count
        The exact number: a Bell number, or with `blocks` a Stirling number of the second kind.

    Raises
    ------
    LimitError
        Past 4,096 elements in one block of `coarsest`.

    Examples
    --------
    >>> count_partitions(11), count_partitions(11, blocks=3)
    (678570, 28501)
    """
    return PartitionFamily(
        elements, blocks=blocks, equal_blocks=equal_blocks, coarsest=coarsest, finest=finest
    ).count
