"""Evaluating many cases at once. A plain function is called once for each distinct tuple of arguments."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import FactoredError, InputError, unknown_name
from factored.base.progress import Progress, silent
from factored.causal.circuits.codecs import Codec, NodeColumn, StoredCodec, row_labels
from factored.causal.circuits.nodes import Node, read_only
from factored.causal.circuits.prompts import is_preprocessed, is_tokenized
from factored.lattice.ground import Indices
from factored.lattice.labels import canonical, first_positions

__all__ = ["ColumnFunction", "ColumnMechanism", "Evaluator", "SelfEvaluating", "call", "grid", "only_inputs"]

_ROWS_AT_ONCE = 1024
"""The most rows of stored values that one call of a batched function gets."""

ColumnFunction: TypeAlias = Callable[[Sequence[NodeColumn], int], NodeColumn]
"""Takes the columns of a node's parents and their length, and gives the node's column."""


class SelfEvaluating(ABC):
    """A batched function that brings its own codec, and so decides when its values are computed.

    The nodes of a neural network are of this kind: one forward pass serves them all.
    """

    @abstractmethod
    def __call__(self, *arrays: NDArray[Any]) -> NDArray[Any]:
        """Return the node's values, from those of its parents."""

    @abstractmethod
    def bind(
        self, evaluator: "Evaluator", owner: str, parents: Sequence[Codec]
    ) -> tuple[Codec, ColumnFunction]:
        """Return the node's codec and its function of columns, for one evaluator."""


class ColumnMechanism:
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
        if not size or not any(parent.by_reference for parent in self.parents):
            return self.result.encode(self._values(columns, size))
        # Stored values may be large and repeat often, so they are fetched once each, a few at a time.
        labels = row_labels(columns, size)
        distinct = first_positions(labels)
        pieces = np.split(distinct, range(_ROWS_AT_ONCE, len(distinct), _ROWS_AT_ONCE))
        values = [self._values([column[rows] for column in columns], len(rows)) for rows in pieces]
        return self.result.encode(np.concatenate(values))[labels]

    def _values(self, columns: Sequence[NodeColumn], size: int) -> NDArray[Any]:
        arrays = [
            read_only(parent.array(column)) for parent, column in zip(self.parents, columns, strict=True)
        ]
        values = np.asarray(call(self.result.owner, self.node.function, arrays))
        if values.shape[:1] != (size,):
            raise InputError(f"{self.result.owner}: expected {size} rows, and got the shape {values.shape}")
        return values


class Evaluator:
    """The codecs and mechanisms of one circuit. Codes mean the same in all calls of one evaluator.

    Parameters
    ----------
    store_inputs
        Keep each real input's values once, for work in which the same inputs recur in many cases.
    progress
        Called by functions whose batches take long. It may raise, to stop them.

    Attributes
    ----------
    shared
        Where `SelfEvaluating` functions keep what they have in common.
    """

    def __init__(
        self,
        inputs: Mapping[Any, Sequence[Any] | None],
        nodes: Mapping[Any, Node],
        *,
        store_inputs: bool = False,
        progress: Progress = silent,
    ) -> None:
        self._inputs, self._nodes, self.progress = inputs, nodes, progress
        self.shared: dict[Any, Any] = {}
        self.codecs: dict[Any, Codec] = {}
        self.mechanisms: dict[Any, ColumnFunction] = {}
        for name, domain in inputs.items():
            owner, is_real = f"input {name!r}", domain is None
            self.codecs[name] = (
                StoredCodec(owner) if is_real and store_inputs else Codec(owner, domain, real=is_real)
            )
        for name, node in nodes.items():
            owner, parents = f"node {name!r}", [self.codecs[parent] for parent in node.parents or ()]
            if isinstance(node.function, SelfEvaluating):
                self.codecs[name], self.mechanisms[name] = node.function.bind(self, owner, parents)
                continue
            values: Any = node.domain
            self.codecs[name] = Codec(owner, values, real=node.batched and values is None)
            self.mechanisms[name] = ColumnMechanism(node, parents, self.codecs[name])

    def encode(self, inputs: Any, do: Mapping[Any, Any] | None = None) -> tuple[dict[Any, NodeColumn], int]:
        """Return the columns of a batch of inputs and of held nodes, and its size."""
        if is_tokenized(inputs) and len(self._inputs) == 1 and "input_ids" not in self._inputs:
            inputs = dict.fromkeys(self._inputs, inputs)
        elif is_preprocessed(inputs) and len(self._inputs) == 1 and inputs.keys() != self._inputs.keys():
            inputs = dict.fromkeys(self._inputs, *inputs.values())
        columns = {}
        for name, values in {**only_inputs(inputs, self._inputs, self._nodes), **(do or {})}.items():
            if name not in self.codecs:
                raise unknown_name("node", name, self.codecs)
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise InputError(f"{name!r} needs one value for each case, not {values!r}")
            columns[name] = self.codecs[name].encode(values)
        for name in self._inputs:
            if name not in columns:
                raise InputError(f"no values are given for input {name!r}")
        lengths = {name: len(column) for name, column in columns.items()}
        if len(set(lengths.values())) > 1:
            raise InputError(f"the columns differ in length: {lengths}")
        return columns, max(lengths.values(), default=1)

    def apply(self, name: Hashable, columns: Mapping[Any, NodeColumn], size: int) -> NodeColumn:
        """Return a node's column, from those of its parents."""
        return self.mechanisms[name]([columns[parent] for parent in self._nodes[name].parents or ()], size)

    def labels(self, columns: Mapping[Any, NodeColumn], names: Iterable[Hashable], size: int) -> Indices:
        """Return the labels of the cases' partition by the values of some nodes."""
        return row_labels((self.codecs[name].labels(columns[name]) for name in names), size)

    def run(
        self, columns: Mapping[Any, NodeColumn], size: int, names: Iterable[Hashable] | None = None
    ) -> dict[Any, NodeColumn]:
        """Return `columns` with those of the other nodes, or of `names`, given parents first."""
        known = dict(columns)
        for name in self.mechanisms if names is None else names:
            if name not in known:
                known[name] = self.apply(name, known, size)
        return known


def only_inputs(values: Any, inputs: Mapping[Any, Any], nodes: Mapping[Any, Node]) -> Mapping[Any, Any]:
    """Return `values`, refusing anything but a mapping whose keys are inputs."""
    if not isinstance(values, Mapping):
        raise InputError(f"expected a mapping from inputs to values, not {values!r}")
    for name in values:
        if name in nodes:
            raise InputError(f"{name!r} is a node, not an input; to hold it at a value, use do=")
        if name not in inputs:
            raise unknown_name("input", name, inputs)
    return values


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
