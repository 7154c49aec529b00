"""The one partition type."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from factored.base.errors import InputError
from factored.lattice.count import is_integer
from factored.lattice.ground import Ground, Indices, listed_elements, scrambled
from factored.lattice.labels import block_count, canonical, coarsen, encode, is_function_of, refine
from factored.lattice.latex import latex_element, latex_set

__all__ = ["Partition", "checked_partition", "hashed_partitions", "partition_on", "partitions_of_rows"]

_MOST_SHOWN = 256


class Partition:
    """An immutable partition of a finite set of hashable elements.

    A variable, a factor, a column of data and a map between values are all partitions. ``X <= Y`` says
    that X is coarser: a function of Y. Equality ignores the order of blocks and of elements.

    Parameters
    ----------
    blocks
        Disjoint, non-empty collections. Their union is the ground set.

    Raises
    ------
    InputError
        If a block is empty, or an element is repeated or not hashable.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definitions 2 and 6.

    Examples
    --------
    >>> X = Partition([[0, 1], [2, 3]])
    >>> Y = Partition.from_labels([0, 1, 0, 1])
    >>> print(X.common_refinement(Y), X.common_coarsening(Y))
    {{0}, {1}, {2}, {3}} {{0, 1, 2, 3}}
    >>> X <= X.common_refinement(Y)
    True
    """

    __slots__ = ("_ground", "_hash", "_labels")
    _ground: Ground
    _hash: int
    _labels: Indices | bytes  # Enumeration leaves raw bytes, which cost far less to make than an array.

    def __init__(self, blocks: Iterable[Iterable[Hashable]]) -> None:
        given = listed_elements(blocks)
        if isinstance(blocks, Mapping) or not all(isinstance(block, Iterable) for block in given):
            raise InputError("expected blocks, such as [[0, 1], [2]]; for labels, use Partition.from_labels")
        parts = [listed_elements(block) for block in given]
        if not all(parts):
            raise InputError(f"block {parts.index([])} is empty; a partition has no empty block")
        built = Partition.from_labels(
            np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
            elements=[element for part in parts for element in part],
        )
        self._ground, self._labels = built._ground, built._labels

    @staticmethod
    def from_labels(labels: Iterable[Hashable], elements: Iterable[Hashable] | None = None) -> "Partition":
        """Group `elements` (by default 0..n-1) by their labels, which may be any hashable values.

        A mapping gives each element its label.

        Raises
        ------
        InputError
            If a label is missing, as NaN is, or there is not one for each element.
        """
        if isinstance(labels, Mapping):
            return Partition.from_key(labels if elements is None else elements, _lookup(labels))
        if isinstance(labels, set | frozenset):
            raise InputError("labels go in the order of the elements, and a set has no order")
        codes = encode(labels)
        if elements is None:
            return partition_on(Ground.of_size(len(codes)), codes)
        if isinstance(elements, set | frozenset):
            raise InputError("elements go in the order of their labels, and a set has no order")
        listed = listed_elements(elements)
        ground = Ground.of(listed)
        if ground.size != len(codes):
            raise InputError(f"there are {len(codes)} labels for {ground.size} elements")
        if isinstance(ground.elements, range):
            codes = canonical(codes[np.argsort(listed)])
        return partition_on(ground, codes)

    @staticmethod
    def from_key(elements: int | Iterable[Hashable], key: Callable[[Any], Hashable]) -> "Partition":
        """Group `elements` (a size or a collection) by the value of `key`."""
        ground = Ground.of(elements)
        return partition_on(ground, encode([key(element) for element in ground.elements]))

    @staticmethod
    def discrete(elements: int | Iterable[Hashable]) -> "Partition":
        """Return the finest partition: each element alone."""
        ground = Ground.of(elements)
        return partition_on(ground, np.arange(ground.size))

    @staticmethod
    def indiscrete(elements: int | Iterable[Hashable]) -> "Partition":
        """Return the coarsest partition: all elements together."""
        ground = Ground.of(elements)
        return partition_on(ground, np.zeros(ground.size, dtype=np.intp))

    @property
    def ground(self) -> Ground:
        """The ground set, as the object that partitions of it share."""
        return self._ground

    @property
    def elements(self) -> tuple[Any, ...]:
        """The ground set, in the order that `labels` follows."""
        return self._ground.as_tuple

    @property
    def labels(self) -> Indices:
        """Each element's block, numbered by first occurrence. Read-only."""
        if isinstance(self._labels, bytes):
            self._labels = np.frombuffer(self._labels, dtype=np.intp)
        return self._labels

    @property
    def blocks(self) -> tuple[frozenset[Any], ...]:
        """The blocks, in the order of their labels."""
        return tuple(map(frozenset, self.block_lists()))

    def block_lists(self) -> list[list[Any]]:
        """Return the blocks as lists, each in the order of `elements`."""
        parts: list[list[Any]] = [[] for _ in range(len(self))]
        for element, label in zip(self._ground.elements, self.labels.tolist(), strict=True):
            parts[label].append(element)
        return parts

    def block_of(self, element: Hashable) -> frozenset[Any]:
        """Return the block that holds `element`."""
        label = self.labels[self._ground.positions([element])[0]]
        return frozenset(self._ground.elements[i] for i in np.flatnonzero(self.labels == label).tolist())

    def labels_on(self, ground: Ground) -> Indices:
        """Return the canonical labels in the order of an equal ground set; another one is an error."""
        order = ground.alignment(self._ground)
        return self.labels if order is None else canonical(self.labels[order])

    def common_refinement(self, *others: "Partition") -> "Partition":
        """Return the coarsest partition that makes every distinction that any of these makes.

        Returns
        -------
        Partition
            Its blocks are the non-empty intersections of one block of each. The cost is linear in the
            elements.

        Raises
        ------
        InputError
            If they are partitions of different sets.
        """
        return self._fold(refine, others)

    def common_coarsening(self, *others: "Partition") -> "Partition":
        """Return the finest partition that is a function of each of these.

        Returns
        -------
        Partition
            Its blocks are the unions of chains of blocks that overlap. The cost is nearly linear in the
            elements.

        Raises
        ------
        InputError
            If they are partitions of different sets.
        """
        return self._fold(coarsen, others)

    def _fold(
        self, combine: Callable[[Indices, Indices], Indices], others: Iterable["Partition"]
    ) -> "Partition":
        ground, labels = self._ground, self.labels
        for other in others:
            is_aligned = isinstance(other, Partition) and other._ground is ground
            labels = combine(
                labels, other.labels if is_aligned else checked_partition(other).labels_on(ground)
            )
        return partition_on(ground, labels)

    def restrict(self, event: Iterable[Hashable]) -> "Partition":
        """Return the partition of `event`, a collection of elements, into its parts of the blocks."""
        kept = np.flatnonzero(self._ground.mask(event))
        return Partition.from_labels(self.labels[kept], [self._ground.elements[i] for i in kept.tolist()])

    def pullback(
        self,
        along: Mapping[Any, Hashable] | Callable[[Any], Hashable] | Iterable[Hashable],
        domain: int | Iterable[Hashable] | None = None,
    ) -> "Partition":
        """Return the partition into the non-empty preimages of the blocks under a map.

        The map is a mapping, a function with its `domain`, or the list of the images of `domain` (by
        default 0..n-1).

        Examples
        --------
        >>> print(Partition([["a"], ["b", "c"]]).pullback(["b", "a", "c"]))
        {{0, 2}, {1}}
        """
        if isinstance(along, Mapping):
            return self.pullback(_lookup(along), list(along) if domain is None else domain)
        if not callable(along):
            if isinstance(along, set | frozenset):
                raise InputError("images go in the order of the domain, and a set has no order")
            elements: Any = range(domain) if is_integer(domain) else domain
            return Partition.from_labels(self.labels[self._ground.positions(along)], elements)
        if domain is None:
            raise InputError("a pullback along a function needs its domain")
        source = Ground.of(domain)
        images = self._ground.positions([along(element) for element in source.elements])
        return partition_on(source, canonical(self.labels[images]))

    def __len__(self) -> int:
        return block_count(self.labels)

    def __iter__(self) -> Iterator[frozenset[Any]]:
        return iter(self.blocks)

    def __le__(self, other: "Partition") -> bool:
        if not isinstance(other, Partition):
            return NotImplemented
        return is_function_of(self.labels, other.labels_on(self._ground))

    def __lt__(self, other: "Partition") -> bool:
        if not isinstance(other, Partition):
            return NotImplemented
        return self <= other and len(self) < len(other)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Partition):
            return NotImplemented
        if self._ground.size != other._ground.size:
            return False
        try:
            return self.labels.tobytes() == other.labels_on(self._ground).tobytes()
        except InputError:
            return False

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            (self._hash,) = _hashes(self._ground, self.labels[None])
            return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return partition_on, (self._ground, self.labels)

    def __str__(self) -> str:
        return "{" + ", ".join("{" + ", ".join(map(repr, part)) + "}" for part in self.block_lists()) + "}"

    def __repr__(self) -> str:
        if self._ground.size > _MOST_SHOWN:
            return f"<Partition of {self._ground.size:,} elements into {len(self):,} blocks>"
        return str(self)

    def _repr_latex_(self) -> str | None:
        if self._ground.size > _MOST_SHOWN:
            return None
        return "$" + latex_set(latex_set(map(latex_element, part)) for part in self.block_lists()) + "$"


def _lookup(mapping: Mapping[Any, Hashable]) -> Callable[[Any], Hashable]:
    def value(element: Hashable) -> Hashable:
        try:
            return mapping[element]
        except KeyError:
            raise InputError(f"the mapping has no value for the element {element!r}") from None

    return value


def checked_partition(value: object) -> Partition:
    """Return `value`, refusing anything but a partition."""
    if not isinstance(value, Partition):
        raise InputError(f"expected a Partition, not {type(value).__name__}")
    return value


def partition_on(ground: Ground, labels: Indices) -> Partition:
    """Return the partition with labels that are already canonical. They are neither checked nor copied."""
    partition = object.__new__(Partition)
    labels.setflags(write=False)
    partition._ground, partition._labels = ground, labels
    return partition


def partitions_of_rows(ground: Ground, rows: np.typing.NDArray[Any]) -> Iterator[Partition]:
    """Yield a partition for each row of canonical labels. None of them keeps the array alive."""
    new = object.__new__
    for start in range(0, len(rows), 1024):
        wide = np.ascontiguousarray(rows[start : start + 1024], dtype=np.intp)
        for labels in wide.view(f"V{wide[0].nbytes}").ravel().tolist() if ground.size else [b""]:
            partition = new(Partition)
            partition._ground = ground
            partition._labels = labels
            yield partition


def hashed_partitions(ground: Ground, rows: np.typing.NDArray[Any]) -> list[Partition]:
    """Return the partitions of the rows, ready to be keys: hashing them all at once is far quicker."""
    found = list(partitions_of_rows(ground, rows))
    for partition, value in zip(found, _hashes(ground, rows), strict=True):
        partition._hash = value
    return found


def _hashes(ground: Ground, rows: np.typing.NDArray[Any]) -> list[int]:
    """Return a hash for each row of labels that the order of neither elements nor blocks changes."""
    # Sums ignore order, and scrambling before each sum keeps different partitions apart.
    width = max(block_count(rows.ravel()), 1)
    totals = np.zeros(len(rows) * width, dtype=np.uint64)
    blocks = rows + np.arange(0, len(totals), width)[:, None]
    np.add.at(totals, blocks.ravel(), ground.hashes[None].repeat(len(rows), axis=0).ravel())
    # Scrambling keeps 0, so a row's unused labels add nothing. Python is quickest with hashes below 2^61.
    return [total >> 4 for total in scrambled(totals).reshape(-1, width).sum(axis=1).tolist()]
