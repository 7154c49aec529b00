"""Columns: one node's value in each of many cases.

A column holds integer codes where the values are hashable, and the array itself where they are real. Large
real values that recur are held by reference: the column has their numbers in a store.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, located
from factored.causal.circuits.nodes import plain
from factored.causal.circuits.prompts import as_array, as_rows, hashable
from factored.causal.circuits.rounding import float_bits, levelled
from factored.lattice.ground import Indices
from factored.lattice.labels import canonical, encode, first_positions, joint_labels

__all__ = ["Codec", "NodeColumn", "StoredCodec", "row_labels"]

NodeColumn: TypeAlias = NDArray[Any]


class Codec:
    """Numbers the values of one node: as its domain does, or else as they turn up."""

    by_reference = False
    """Whether the values are real, and a column holds numbers that stand for them."""

    def __init__(self, owner: str, domain: Sequence[Any] | None = None, *, real: bool = False) -> None:
        self.owner = owner
        self.real = real
        self.closed = domain is not None
        self.values: list[Any] = list(domain or ())
        self._index = {value: code for code, value in enumerate(self.values)}

    def code(self, value: Any) -> int:
        """Return the code of one value, refusing a value that the node cannot have."""
        try:
            code = self._index.get(value)
        except TypeError:
            raise InputError(f"{self.owner}: {value!r} is not hashable; arrays need a batched node") from None
        if code is not None:
            return code
        if self.closed:
            shown = ", ".join(map(repr, self.values[:12])) + (", ..." if len(self.values) > 12 else "")
            raise InputError(f"{self.owner}: the value {value!r} is outside the domain {{{shown}}}")
        if value != value:
            raise InputError(f"{self.owner}: NaN cannot be a value")
        self.values.append(plain(value))
        return self._index.setdefault(value, len(self._index))

    def encode(self, values: Any) -> NodeColumn:
        """Return the column of a sequence of values."""
        if self.real:
            with located(self.owner):
                column = as_rows(values)
            if column.dtype.kind == "f" and np.isnan(column).any():
                raise InputError(f"{self.owner}: NaN cannot be a value")
            return column
        if hasattr(values, "detach"):
            values = as_array(values)
        if not isinstance(values, np.ndarray):
            return np.fromiter(map(self.code, values), np.intp)
        if values.dtype == object:
            return self.encode(values.tolist())
        labels = row_labels([values], len(values))
        distinct = values[first_positions(labels)].tolist()
        return self.encode(distinct if values.ndim == 1 else map(tuple, distinct))[labels]

    def decode(self, column: NodeColumn) -> list[Any]:
        """Return the values of a column, one for each case."""
        if not self.real:
            return list(map(self.values.__getitem__, column.tolist()))
        return list(map(plain, self.array(column)))

    def array(self, column: NodeColumn) -> NDArray[Any]:
        """Return the values of a column as an array, with one row for each case."""
        if self.real:
            return column
        kinds = set(map(type, self.values))
        is_block = kinds == {tuple} and len({tuple(map(type, value)) for value in self.values}) == 1
        if is_block:
            kinds = set(map(type, self.values[0]))
        is_plain = (
            kinds <= {bool, int, float} or kinds == {str} or all(issubclass(k, np.number) for k in kinds)
        )
        return (np.array(self.values) if is_plain else np.fromiter(self.values, object))[column]

    def labels(self, column: NodeColumn) -> Indices:
        """Return codes that are equal where the values are, but for a computed float's last digits."""
        if not self.real:
            return column
        references = row_labels([column], len(column))
        values = self.array(column[first_positions(references)])
        return row_labels([levelled(values) if values.dtype.kind == "f" else values], len(values))[references]

    def bits(self, column: NodeColumn) -> int:
        """Return the width of the floats that the values were computed in."""
        return float_bits([self.array(column[:1])])


class StoredCodec(Codec):
    """Keeps the real values of an input in a store, and puts their numbers in columns."""

    by_reference = True

    def __init__(self, owner: str) -> None:
        super().__init__(owner, real=True)
        self._store: NDArray[Any] | None = None

    def encode(self, values: Any) -> NodeColumn:
        """Store the distinct values, and return each one's number."""
        rows = super().encode(values)
        if not len(rows):
            return np.empty(0, np.intp)
        labels = row_labels([rows], len(rows))
        distinct = rows[first_positions(labels)]
        self._store = distinct if self._store is None else np.concatenate([self._store, distinct])
        return labels + (len(self._store) - len(distinct))

    def array(self, column: NodeColumn) -> NDArray[Any]:
        """Return the values that a column numbers."""
        return np.empty(0) if self._store is None else self._store[column]

    def labels(self, column: NodeColumn) -> Indices:
        """Return codes that are equal where the values are. Inputs are not computed, so not rounded."""
        return row_labels([self.array(column)], len(column))


def row_labels(columns: Iterable[NodeColumn], size: int) -> Indices:
    """Number the distinct rows of some columns of any type by first occurrence."""
    return joint_labels(map(_small_codes, columns), size)


def _small_codes(column: NodeColumn) -> Indices:
    if column.ndim == 1 and column.dtype.kind in "biu":
        codes = column.astype(np.intp, copy=False)
        return codes if codes.min(initial=0) >= 0 and codes.max(initial=0) < 2**30 else canonical(codes)
    if column.dtype == object:
        return encode(list(hashable(column)))
    if column.ndim > 1:
        # Rows are compared as bytes, and adding zero turns -0.0 into 0.0.
        rows = np.ascontiguousarray(column + 0.0 if column.dtype.kind == "f" else column)
        width = math.prod(rows.shape[1:])
        column = rows.reshape(len(rows), width).view(f"V{width * rows.itemsize}").ravel()
    return np.unique(column, return_inverse=True)[1]
