"""The lattice operations, on canonical label arrays: blocks are numbered by first occurrence."""

import itertools
from collections.abc import Collection, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError
from factored.lattice.ground import Indices, is_missing

__all__ = [
    "block_count",
    "canonical",
    "canonical_rows",
    "coarsen",
    "encode",
    "first_positions",
    "is_function_of",
    "joint_labels",
    "refine",
]


_SHORT = 40
"""Up to this many labels, a Python loop over them costs less than starting a few numpy calls."""
_MANY_MEETINGS = 20_000
"""Past this many, scipy's search for components repays the cost of loading it."""


def block_count(labels: Indices) -> int:
    """Return how many blocks canonical labels have."""
    # On short arrays argmax is several times faster than max, which goes through the ufunc machinery.
    return int(labels.item(labels.argmax())) + 1 if len(labels) else 0


def first_positions(labels: Indices) -> Indices:
    """Return where each block first occurs. No label below the highest may be missing."""
    first = np.full(block_count(labels), len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return first


def canonical(codes: Indices) -> Indices:
    """Number the distinct values of an integer array by first occurrence."""
    if len(codes) and codes.min() < 0:
        codes = np.unique(codes, return_inverse=True)[1]
    return _renumber(codes, block_count(codes))


def _renumber(codes: Indices, span: int) -> Indices:
    """Return canonical labels for codes that are known to lie in ``range(span)``."""
    size = len(codes)
    table_would_be_sparse = span > 4 * size + 4096
    if table_would_be_sparse:
        codes, span = np.unique(codes, return_inverse=True)[1], size
    table = np.empty(span, np.intp)
    table.fill(size)
    np.minimum.at(table, codes, np.arange(size))
    firsts = table[table < size]
    firsts.sort()
    table[codes[firsts]] = np.arange(len(firsts))
    labels: Indices = table[codes]
    return labels


def canonical_rows(rows: NDArray[Any]) -> NDArray[Any]:
    """Make each row of small non-negative codes canonical, in the smallest signed type that fits."""
    span = int(rows.max(initial=0)) + 1
    apart = rows + np.arange(len(rows))[:, None] * span
    labels = _renumber(apart.ravel(), len(rows) * span).reshape(rows.shape)
    return (labels - labels[:, :1]).astype(np.min_scalar_type(-span - 1))


def encode(values: Iterable[Hashable]) -> Indices:
    """Return canonical labels for any hashable values."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "mM" and np.isnat(values).any():
            raise _missing("NaT")
        if values.ndim == 1 and values.dtype.kind in "biu":
            return canonical(values.astype(np.intp, copy=False))
        values = values.tolist()
    seen: dict[Hashable, int] = {}
    try:
        labels = _numbered(values, seen)
    except TypeError as error:
        raise InputError(f"labels must be a sequence of hashable values: {error}") from None
    _refuse_missing(seen)
    return labels


def _numbered(values: Iterable[Hashable], seen: dict[Hashable, int]) -> Indices:
    """Number any values by first occurrence, and leave the number of each in `seen`."""
    return np.array([seen.setdefault(value, len(seen)) for value in values], np.intp)


def _refuse_missing(values: Collection[Any]) -> None:
    if set(map(type, values)) <= {int, str, bool}:
        return
    for value in filter(is_missing, values):
        raise _missing(value)
    # Tuples compare their parts by identity first, which hides a NaN.
    _refuse_missing(set(itertools.chain.from_iterable(v for v in values if isinstance(v, tuple))))


def _missing(value: object) -> InputError:
    return InputError(f"{value} cannot be a label: a missing value such as NaN is not equal to itself")


def refine(first: Indices, second: Indices) -> Indices:
    """Return the labels of the common refinement."""
    if len(first) <= _SHORT:
        return _numbered(zip(first.tolist(), second.tolist()), {})  # noqa: B905  # strict= is slow.
    width = block_count(second)
    return _renumber(first * width + second, block_count(first) * width)


def joint_labels(columns: Iterable[NDArray[Any]], size: int) -> Indices:
    """Return the labels of the common refinement of any number of columns, each of `size` codes.

    Codes are integers from 0 up to 2^31, of any type, and need not be canonical. Rows are read as numbers
    with a digit for each column, so they are renumbered only when those would overflow.

    Examples
    --------
    >>> joint_labels([np.array([5, 5, 2, 5]), np.array([1, 0, 1, 1])], 4).tolist()
    [0, 1, 2, 0]
    """
    keys, span = np.zeros(size, dtype=np.intp), 1
    for codes in columns:
        width = block_count(codes)
        if span * width >= 2**62:
            keys = _renumber(keys, span)
            span = block_count(keys)
        keys *= width
        np.add(keys, codes, out=keys, dtype=np.intp, casting="unsafe")
        span *= width
    return _renumber(keys, span)


def coarsen(first: Indices, second: Indices) -> Indices:
    """Return the labels of the common coarsening: the blocks of `first`, joined through those of `second`."""
    blocks, others = (first, second) if len(first) <= _SHORT else _meetings(first, second)
    if len(blocks) > _MANY_MEETINGS:
        return _components(blocks, others)[first]
    return _groups(blocks.tolist(), others.tolist(), block_count(first))[first]


def _meetings(first: Indices, second: Indices) -> tuple[Indices, Indices]:
    """Return the pairs of blocks that share an element: once each, if a table of all pairs is small."""
    width = block_count(second)
    if block_count(first) * width > 4 * len(first):
        return first, second
    return np.divmod(np.bincount(first * width + second).nonzero()[0], width)


def _groups(blocks: list[int], others: list[int], count: int) -> Indices:
    """Return canonical labels for `count` blocks, where those that meet the same other block go together."""
    # Each block points to an earlier one of its group, or to itself (Rem's union-find).
    parent = list(range(count))
    first_to_meet: dict[int, int] = {}
    for block, other in zip(blocks, others):  # noqa: B905  # strict= is slow.
        partner = first_to_meet.setdefault(other, block)
        while parent[block] != parent[partner]:
            if parent[block] < parent[partner]:
                block, partner = partner, block
            parent[block], block = parent[partner], parent[block]
    labels: list[int] = []
    opened = 0
    for block, earlier in enumerate(parent):
        if earlier == block:
            labels.append(opened)
            opened += 1
        else:
            labels.append(labels[earlier])
    return np.array(labels, np.intp)


def _components(blocks: Indices, others: Indices) -> Indices:
    """Return the same as `_groups`, as the components of the graph of meetings."""
    from scipy.sparse import coo_array, csgraph

    count = block_count(blocks)
    nodes = count + block_count(others)
    graph = coo_array((np.ones(len(blocks)), (blocks, count + others)), shape=(nodes, nodes))
    return canonical(csgraph.connected_components(graph, directed=False)[1][:count].astype(np.intp))


def is_function_of(coarse: Indices, fine: Indices) -> bool:
    """Return whether equal labels in `fine` mean equal labels in `coarse`."""
    image = np.empty(block_count(fine), dtype=np.intp)
    image[fine] = coarse
    return not np.count_nonzero(image[fine] != coarse)
