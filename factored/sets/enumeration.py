"""Listing, counting, ranking and sampling the factorizations of a set."""

import math
import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError
from factored.lattice.count import Count, roughly, whole_number
from factored.lattice.dictionary_order import Batch
from factored.lattice.family import RankedFamily
from factored.lattice.ground import Ground, listed_elements
from factored.lattice.labels import canonical, canonical_rows
from factored.lattice.partition import Partition, checked_partition
from factored.sets.arguments import checked_factored_set
from factored.sets.factored_set import FactoredSet, factored_set_on
from factored.sets.placement import Placement
from factored.sets.shapes import Shape, shapes_of

__all__ = [
    "MAX_ELEMENTS",
    "MAX_LISTED",
    "FactorizationFamily",
    "count_factorizations",
    "factorization_batches",
    "factorizations",
]

MAX_ELEMENTS = 2**15
"""The most elements whose factorizations are counted or sampled."""
MAX_LISTED = 2**12
"""The most elements whose factorizations are listed or ranked."""


class FactorizationFamily(RankedFamily[FactoredSet]):
    """The factorizations of a set, or those of a kind, to list, count, rank and sample.

    They come shape by shape, those with the fewest factors first. Within each, the factors are named 0, 1,
    ... in order of size, and a factor's values are its labels. A family is small when pickled, so ranges
    of its ranks can be spread over an executor.

    Parameters
    ----------
    elements
        A size, or a collection of distinct elements.
    shape
        Only those whose factors have these sizes, in any order.
    containing
        Only those that have this partition as a factor. It is then factor 0.

    Raises
    ------
    InputError
        If the sizes in `shape` do not multiply to the size, or `containing` is a partition of another set.
    LimitError
        Past 32,768 elements. Listing and ranking stop at 4,096.

    Examples
    --------
    >>> family = FactorizationFamily(64, shape=[4, 4, 4])
    >>> F = family.unrank(10**80)
    >>> F.sizes, family.rank(F) == 10**80, f"{family.count:.2e}"
    ((4, 4, 4), True, '1.53e+84')
    """

    _noun = "factorizations"

    def __init__(
        self,
        elements: int | Iterable[Hashable],
        *,
        shape: Iterable[int] | None = None,
        containing: Partition | None = None,
    ) -> None:
        ground = self._ground = Ground.of(elements)
        if ground.size > MAX_ELEMENTS:
            raise LimitError(
                f"a set of {roughly(ground.size)} elements is past the limit of {MAX_ELEMENTS:,}"
            )
        self._shape = None if shape is None else _checked_shape(shape, ground.size)
        self._fixed = None if containing is None else checked_partition(containing).labels_on(ground)
        # Words spell the elements block by block of the fixed factor. The empty set's factor is always fixed.
        if not ground.size:
            self._fixed = np.zeros(0, dtype=np.intp)
        self._fixed_size: Shape = () if self._fixed is None else (len(np.bincount(self._fixed)),)
        self._order = (
            np.arange(ground.size) if self._fixed is None else np.argsort(self._fixed, kind="stable")
        )

    def count_by_shape(self) -> dict[Shape, Count]:
        """Return the number of factorizations of each shape, written in ascending order.

        With m factors of each size k, a shape has n! / prod(k!^m m!) in all.

        Examples
        --------
        >>> FactorizationFamily(8).count_by_shape()
        {(8,): 1, (2, 4): 840, (2, 2, 2): 840}
        """
        ends = zip(self._kinds, self._first_ranks, self._first_ranks[1:], strict=False)
        return {self._whole_shape(kind): Count(stop - start) for kind, start, stop in ends}

    def _check_listable(self) -> None:
        if self._ground.size > MAX_LISTED:
            raise LimitError(
                f"the factorizations of {self._ground.size:,} elements can be counted "
                f"and sampled; listing and ranking stop at {MAX_LISTED:,} elements"
            )

    def _whole_shape(self, kind: Any) -> Shape:
        return tuple(sorted((*self._fixed_size, *kind.shape)))

    def _make_kinds(self) -> Sequence[Placement]:
        size, layers = self._ground.size, math.prod(self._fixed_size)
        if not size:
            return [Placement((), layers=0)]
        if self._fixed is not None and (layers == 1 or (np.bincount(self._fixed) * layers != size).any()):
            return []
        kinds = (Placement(shape, layers) for shape in shapes_of(size // layers))
        return [kind for kind in kinds if self._shape in {None, self._whole_shape(kind)}]

    def _labels(self, kind: Placement, words: Batch) -> Batch:
        dimension = len(self._fixed_size) + len(kind.shape)
        labels = np.empty((dimension, *words.shape), dtype=np.min_scalar_type(-self._ground.size - 1))
        for axis, size in enumerate(reversed(kind.shape), 1):
            rest = words // size
            np.subtract(words, rest * size, out=labels[-axis])  # Several times faster than numpy's remainder.
            words = rest
        if self._fixed is not None:
            labels[0] = self._fixed[:, None]
            for factor in labels[1:]:
                factor[:] = canonical_rows(factor[np.argsort(self._order)].T).T
        return labels.transpose(2, 0, 1)

    def _items(self, batch: Batch) -> Iterator[FactoredSet]:
        sizes = [int(labels.max(initial=-1)) + 1 for labels in batch[0]]
        names, domains = tuple(range(len(sizes))), [range(size) for size in sizes]
        cells = np.zeros_like(batch, shape=(len(batch), self._ground.size))
        for axis, size in enumerate(sizes):
            cells = cells * size + batch[:, axis]
        # A row keeps its array alive, so the arrays are small.
        step = 1 + 256 // max(self._ground.size, 1)
        parts = (cells[start : start + step].astype(np.intp) for start in range(0, len(cells), step))
        return map(partial(factored_set_on, self._ground, names, domains), chain.from_iterable(parts))

    def _word(self, item: FactoredSet) -> tuple[int, Sequence[int]]:
        self._ground.alignment(checked_factored_set(item).ground)
        factors = [factor.labels_on(self._ground) for factor in item.factors.values()]
        if self._fixed is not None:
            factors = [labels for labels in factors if not np.array_equal(labels, self._fixed)]
            if len(factors) == len(item.names):
                raise InputError("the factorization does not contain the given partition")
        shape = tuple(sorted(item.sizes))
        if self._shape not in {None, shape}:
            raise InputError(f"the factorization has the shape {shape}, not {self._shape}")
        index = [self._whole_shape(kind) for kind in self._kinds].index(shape)
        return index, self._spell(labels[self._order] for labels in factors)

    def _spell(self, factors: Iterable[Any]) -> Sequence[int]:
        """Return the word for factors whose labels are in the order of its positions."""
        columns = sorted((canonical(labels).tolist() for labels in factors), key=lambda c: (max(c), c))
        cells = np.zeros(self._ground.size, dtype=np.intp)
        for labels in columns:
            cells = cells * (max(labels) + 1) + labels
        return list(cells.tolist())

    def _draw(self, generator: random.Random) -> FactoredSet:
        # Every factorization of a shape comes from equally many fillings of its grid, so shuffling is
        # uniform, and takes linear time where unranking does not.
        kind: Placement = self._draw_kind(generator)
        grid, layers = range(kind.symbols), range(math.prod(self._fixed_size))
        cells = [cell for _ in layers for cell in generator.sample(grid, len(grid))]
        return self._item(kind, self._spell(np.unravel_index(cells, kind.shape) if kind.shape else ()))


def _checked_shape(shape: Iterable[int], size: int) -> Shape:
    sizes = tuple(sorted(whole_number(factor, "a factor's size") for factor in listed_elements(shape)))
    if math.prod(sizes) != size:
        raise InputError(f"the sizes in the shape multiply to {roughly(math.prod(sizes))}, not to {size:,}")
    if 1 in sizes:
        raise InputError("a shape has no factor of size 1")
    if not size and sizes != (0,):
        raise InputError("the empty set's only shape is (0,)")
    return sizes


def factorizations(
    elements: int | Iterable[Hashable],
    *,
    shape: Iterable[int] | None = None,
    containing: Partition | None = None,
) -> Iterator[FactoredSet]:
    """List the factorizations of a size or a collection: each once, in constant memory.

    The arguments are those of `FactorizationFamily`.

    Returns
    -------
    Iterator[FactoredSet]
        The factorizations, in the order of their ranks.

    Raises
    ------
    LimitError
        Past 4,096 elements, or when ``list`` asks for more than 10^8 factorizations.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definition 10.

    Examples
    --------
    >>> for F in factorizations(4):
    ...     print(F)
    {{{0}, {1}, {2}, {3}}}
    {{{0, 1}, {2, 3}}, {{0, 2}, {1, 3}}}
    {{{0, 1}, {2, 3}}, {{0, 3}, {1, 2}}}
    {{{0, 2}, {1, 3}}, {{0, 3}, {1, 2}}}
    """
    return FactorizationFamily(elements, shape=shape, containing=containing).items()


def factorization_batches(
    elements: int | Iterable[Hashable],
    *,
    shape: Iterable[int] | None = None,
    containing: Partition | None = None,
) -> Iterator[Batch]:
    """List the same as `factorizations`, as arrays.

    Returns
    -------
    Iterator[numpy.ndarray]
        ``batch[i, j]`` is the labels of item i's factor j. Each array is new, holds one shape, and is of a
        small signed integer type.

    Examples
    --------
    >>> next(factorization_batches(4, shape=[2, 2]))[0].tolist()
    [[0, 0, 1, 1], [0, 1, 0, 1]]
    """
    return FactorizationFamily(elements, shape=shape, containing=containing).batches()


def count_factorizations(
    elements: int | Iterable[Hashable],
    *,
    shape: Iterable[int] | None = None,
    containing: Partition | None = None,
) -> Count:
    """Count what `factorizations` yields, from a formula.

    Returns
    -------
    Count
        The exact number.

    Raises
    ------
    LimitError
        Past 32,768 elements.

    References
    ----------
    Sequence A338681 of the OEIS.

    Examples
    --------
    >>> count_factorizations(12), count_factorizations(12, shape=[3, 4])
    (13638241, 3326400)
    """
    return FactorizationFamily(elements, shape=shape, containing=containing).count
