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


def block_count(labels: Indices) -> int:
    """Return how many blocks canonical labels have."""
    # On short arrays argmax is several times faster than max, which goes through the ufunc machinery.
    return int(labels[labels.argmax()]) + 1 if len(labels) else 0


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
    if span > 4 * size + 4096:
        codes, span = np.unique(codes, return_inverse=True)[1], size
    table = np.full(span, size)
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
        labels = np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.intp)
    except TypeError as error:
        raise InputError(f"labels must be a sequence of hashable values: {error}") from None
    _refuse_missing(seen)
    return labels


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
    """Return the labels of the common coarsening."""
    blocks = np.arange(block_count(first))
    root = blocks.copy()
    neighbour = np.empty(block_count(second), dtype=np.intp)
    neighbour[second] = first
    # Each element ties its block to a neighbour. A few ties mostly do all the joining, and leave the
    # rest only to be looked over, or not even that.
    few = 4 * len(blocks) + 32
    for part in slice(few), slice(few, None):
        root = _join(root, root[first[part]], root[neighbour][second[part]])
        if not np.count_nonzero(root):
            return np.zeros(len(first), dtype=np.intp)
    number: Indices = (root == blocks).cumsum() - 1
    return number[root][first]


def _join(root: Indices, left: Indices, right: Indices) -> Indices:
    """Return each block's least relative, once the roots in `left` are joined to those in `right`."""
    while len(apart := (left != right).nonzero()[0]):
        left, right = left[apart], right[apart]
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        while np.count_nonzero((higher := root[root]) != root):
            root = higher
        left, right = root[left], root[right]
    return root


def is_function_of(coarse: Indices, fine: Indices) -> bool:
    """Return whether equal labels in `fine` mean equal labels in `coarse`."""
    image = np.empty(block_count(fine), dtype=np.intp)
    image[fine] = coarse
    return not np.count_nonzero(image[fine] != coarse)
