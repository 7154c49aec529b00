"""Evaluating many cases at once.

A column holds one node's value in each case: integer codes where the values are hashable, and the array
itself where they are real. Plain Python functions are called once for each distinct tuple of arguments.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import FactoredError, InputError
from factored.causal.circuits.nodes import Node, plain, read_only
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count, canonical, first_positions

__all__ = ["Codec", "Evaluator", "Mechanism", "NodeColumn", "call", "grid", "row_labels"]

NodeColumn: TypeAlias = NDArray[Any]


class Codec:
    """Numbers the values of one node: as its domain does, or else as they turn up."""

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
            try:
                column = np.asarray(values)
            except ValueError:
                raise InputError(f"{self.owner}: the values differ in shape") from None
            if column.dtype.kind == "f" and np.isnan(column).any():
                raise InputError(f"{self.owner}: NaN cannot be a value")
            return column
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
        return list(map(plain, column))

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


class Mechanism:
    """A function, applied to columns."""

    def __init__(self, node: Node, parents: Sequence[Codec], result: Codec) -> None:
        self.node, self.parents, self.result = node, parents, result
        self._shape: list[int] | None = None
        self._table: Indices = np.empty(0, np.intp)

    def __call__(self, columns: Sequence[NodeColumn], size: int) -> NodeColumn:
        if self.node.batched:
            return self._apply_batched(columns, size)
        shape = [len(parent.values) for parent in self.parents]
        if self.result.real or any(p.real for p in self.parents) or math.prod(shape) > 4 * size + 2**16:
            labels = row_labels(columns, size)
            return self._apply_to_rows(columns, first_positions(labels))[labels]
        if shape != self._shape:
            self._shape, self._table = shape, np.full(math.prod(shape), -1)
        cells = columns[0] if columns else np.zeros(size, np.intp)
        for column, length in zip(columns[1:], shape[1:], strict=True):
            cells = cells * length
            cells += column
        codes = self._table.take(cells)
        if codes.min(initial=0) < 0:
            missing = np.flatnonzero(codes < 0)
            rows = missing[first_positions(canonical(cells[missing]))]
            self._table[cells[rows]] = self._apply_to_rows(columns, rows)
            codes = self._table.take(cells)
        return codes

    def _apply_to_rows(self, columns: Sequence[NodeColumn], rows: Indices) -> NodeColumn:
        arguments = [parent.decode(c[rows]) for parent, c in zip(self.parents, columns, strict=True)]
        cases = zip(*arguments, strict=True) if arguments else [()] * len(rows)
        return self.result.encode([call(self.result.owner, self.node.function, case) for case in cases])

    def _apply_batched(self, columns: Sequence[NodeColumn], size: int) -> NodeColumn:
        arrays = [
            read_only(parent.array(column)) for parent, column in zip(self.parents, columns, strict=True)
        ]
        values = np.asarray(call(self.result.owner, self.node.function, arrays))
        if values.shape[:1] != (size,):
            raise InputError(f"{self.result.owner}: expected {size} rows, and got the shape {values.shape}")
        return self.result.encode(values)


class Evaluator:
    """The codecs and mechanisms of one circuit. Codes mean the same in all calls of one evaluator."""

    def __init__(self, inputs: Mapping[Any, Sequence[Any] | None], nodes: Mapping[Any, Node]) -> None:
        self.codecs = {
            name: Codec(f"input {name!r}", domain, real=domain is None) for name, domain in inputs.items()
        }
        self.mechanisms: dict[Any, Mechanism] = {}
        for name, node in nodes.items():
            domain: Any = node.domain
            codec = self.codecs[name] = Codec(f"node {name!r}", domain, real=node.batched and domain is None)
            self.mechanisms[name] = Mechanism(node, [self.codecs[p] for p in node.parents or ()], codec)

    def apply(self, name: Hashable, columns: Mapping[Any, NodeColumn], size: int) -> NodeColumn:
        """Return a node's column, from those of its parents."""
        mechanism = self.mechanisms[name]
        return mechanism([columns[parent] for parent in mechanism.node.parents or ()], size)

    def run(
        self, columns: Mapping[Any, NodeColumn], size: int, names: Iterable[Hashable] | None = None
    ) -> dict[Any, NodeColumn]:
        """Return `columns` with those of the other nodes, or of `names`, given parents first."""
        known = dict(columns)
        for name in self.mechanisms if names is None else names:
            if name not in known:
                known[name] = self.apply(name, known, size)
        return known


def call(owner: str, function: Any, arguments: Sequence[Any]) -> Any:
    """Call a user's function, saying where it was and on what if it fails."""
    try:
        return function(*arguments)
    except FactoredError:
        raise
    except Exception as error:
        shown = ", ".join(f"<array {a.shape}>" if isinstance(a, np.ndarray) else repr(a) for a in arguments)
        raise InputError(f"{owner}: the function failed on ({shown}): {error!r}") from error


def grid(sizes: Sequence[int]) -> list[Indices]:
    """Return one column for each axis of a grid that lists every cell, last axis fastest."""
    cells = np.arange(math.prod(sizes))
    return [cells // math.prod(sizes[axis + 1 :]) % size for axis, size in enumerate(sizes)]


def row_labels(columns: Iterable[NodeColumn], size: int) -> Indices:
    """Number the distinct rows of some columns by first occurrence."""
    cells, count = np.zeros(size, np.intp), 1
    for column in columns:
        codes = _small_codes(column)
        length = block_count(codes)
        if count * length >= 2**62:
            cells = canonical(cells)
            count = block_count(cells)
        cells, count = codes if count == 1 else cells * length + codes, count * length
    return canonical(cells)


def _small_codes(column: NodeColumn) -> Indices:
    if column.ndim == 1 and column.dtype.kind in "biu":
        codes = column.astype(np.intp, copy=False)
        return codes if codes.min(initial=0) >= 0 and codes.max(initial=0) < 2**30 else canonical(codes)
    if column.dtype == object:
        return Codec("a column").encode(map(tuple, column.reshape(len(column), -1).tolist()))
    if column.ndim > 1:
        # Rows are compared as bytes, and adding zero turns -0.0 into 0.0.
        rows = np.ascontiguousarray(column + 0.0 if column.dtype.kind == "f" else column)
        width = math.prod(rows.shape[1:])
        column = rows.reshape(len(rows), width).view(f"V{width * rows.itemsize}").ravel()
    return np.unique(column, return_inverse=True)[1]
