"""Equivalent circuits with more places to patch: groups of units, linear subspaces and single edges."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.tau import packed
from factored.base.errors import InputError, located
from factored.causal.circuits.batch import ColumnFunction, Evaluator, SelfEvaluating
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.codecs import Codec
from factored.causal.circuits.nodes import Node
from factored.causal.circuits.prompts import as_array

__all__ = ["split_edge", "split_node"]


def split_node(circuit: Circuit, name: Hashable, parts: Mapping[Any, Any]) -> Circuit:
    """Return an equivalent circuit in which a vector node is replaced by its parts and ``"NAME.rest"``.

    A part holds the vector's coordinates along some directions, and the rest is what is orthogonal to them
    all. The node's children add these up again, so patching a part changes those coordinates alone.

    Parameters
    ----------
    circuit, name
        The circuit, and a batched, real-valued node of it that others read.
    parts
        For each new node, its units (a list of indices or a slice) or a matrix whose rows span its subspace.
        Together the directions must be linearly independent.

    Returns
    -------
    Circuit

    Raises
    ------
    InputError
        If the node is of another kind or a name is taken; and, once the vector's length is seen, if the
        directions do not fit it or overlap.

    Examples
    --------
    >>> from factored.causal.circuits.circuit import batched
    >>> C = Circuit({"x": None}, {"h": batched(lambda x: 2 * x), "out": batched(lambda h: h[:, 0])})
    >>> split = split_node(C, "h", {"mean": [[1, 1, 0]], "last": [2]})
    >>> split.evaluate({"x": [1.0, 3.0, 5.0]}, do={"mean": [0.0]})["out"]
    -2.0
    """
    is_read = any(name in circuit.parents(each) for each in circuit.nodes)
    if not (circuit.is_real(name) and name in circuit.nodes and is_read):
        raise InputError(f"{name!r} cannot be split: it must be a batched, real-valued node that others read")
    rest = f"{name}.rest"
    for part in (*parts, rest):
        if part in circuit or (part == rest and rest in parts):
            raise InputError(f"the name {part!r} is taken")
    whole, frame = circuit.nodes[name], _Frame(parts)
    nodes: dict[Any, Node] = {}
    for each, node in circuit.nodes.items():
        if each == name:
            nodes |= {
                part: replace(whole, function=partial(frame.part, i, whole)) for i, part in enumerate(parts)
            }
            nodes[rest] = replace(whole, function=partial(frame.rest, whole))
        elif name in (parents := circuit.parents(each)):
            rewired = [*(parent for parent in parents if parent != name), *parts, rest]
            nodes[each] = replace(node, function=partial(frame.read, node, name), parents=rewired)
        else:
            nodes[each] = node
    return Circuit(circuit.inputs, nodes, output=circuit.output)


def split_edge(
    circuit: Circuit, sender: Hashable, receivers: Any, *, name: Hashable | None = None
) -> Circuit:
    """Return an equivalent circuit with a node on the edges from `sender` to some of its children.

    Patching the new node is path patching: the receivers get the sender's value from the source, and every
    other child still gets it from the base.

    Parameters
    ----------
    receivers
        A node that reads `sender`, or a list of them.
    name
        Of the new node. By default ``"SENDER->RECEIVER"``, with commas between several receivers.

    Returns
    -------
    Circuit

    Raises
    ------
    InputError
        If a receiver does not read the sender, or the name is taken.

    References
    ----------
    Goldowsky-Dill, MacLeod, Sato and Arora, "Localizing model behavior with path patching" (2023).

    Examples
    --------
    >>> C = Circuit({"x": 3}, {"a": lambda x: x, "b": lambda a: 10 * a, "out": lambda a, b: a + b})
    >>> split_edge(C, "a", "out").evaluate({"x": 1}, do={"a->out": 2})["out"]
    12
    """
    is_real, readers = circuit.is_real(sender), circuit.variable(receivers)
    name = f"{sender}->{','.join(map(str, readers))}" if name is None else name
    if name in circuit:
        raise InputError(f"the name {name!r} is taken")
    nodes = dict(circuit.nodes)
    for reader in readers:
        if sender not in (parents := circuit.parents(reader)):
            raise InputError(f"{reader!r} does not read {sender!r}")
        nodes[reader] = replace(nodes[reader], parents=[name if each == sender else each for each in parents])
    nodes[name] = Node(_Relay() if is_real else packed, [sender], batched=is_real)
    return Circuit(circuit.inputs, nodes, output=circuit.output)


class _Relay(SelfEvaluating):
    """Hands a real column on as it is, so that values held by reference are not fetched."""

    def __call__(self, *arrays: NDArray[Any]) -> NDArray[Any]:
        return arrays[0]

    def bind(
        self, evaluator: Evaluator, owner: str, parents: Sequence[Codec]
    ) -> tuple[Codec, ColumnFunction]:
        return parents[0], lambda columns, size: columns[0]


class _Frame:
    """The directions of each part. Units become directions once the vector's length is seen."""

    def __init__(self, parts: Mapping[Any, Any]) -> None:
        if not parts:
            raise InputError("there are no parts to split off")
        self._parts = {
            name: part if isinstance(part, slice) else as_array(part).copy() for name, part in parts.items()
        }
        self._by_length: dict[int, tuple[list[NDArray[Any]], list[NDArray[Any]]]] = {}

    def part(self, index: int, whole: Node, *arguments: Any) -> NDArray[Any]:
        vectors = _vectors(whole, arguments)
        return np.asarray(vectors @ self._matrices(vectors.shape[1])[1][index].T, dtype=vectors.dtype)

    def rest(self, whole: Node, *arguments: Any) -> NDArray[Any]:
        vectors = _vectors(whole, arguments)
        bases, duals = self._matrices(vectors.shape[1])
        return np.asarray(vectors - vectors @ np.vstack(duals).T @ np.vstack(bases), dtype=vectors.dtype)

    def read(self, child: Node, name: Hashable, *arguments: Any) -> Any:
        *parts, rest = map(np.asarray, arguments[-len(self._parts) - 1 :])
        bases = self._matrices(rest.shape[-1])[0]
        vector = (rest + np.concatenate(parts, axis=-1) @ np.vstack(bases)).astype(rest.dtype, copy=False)
        others = iter(arguments)
        return child.function(*(vector if parent == name else next(others) for parent in child.parents or ()))

    def _matrices(self, length: int) -> tuple[list[NDArray[Any]], list[NDArray[Any]]]:
        """Return each part's directions, and the rows that read its coordinates off a vector."""
        if length not in self._by_length:
            bases = []
            for name, part in self._parts.items():
                with located(f"part {name!r}"):
                    bases.append(_directions(part, length))
            stacked = np.vstack(bases)
            if np.linalg.matrix_rank(stacked) < len(stacked):
                raise InputError(
                    f"the parts {list(self._parts)} overlap: their directions are not independent"
                )
            duals = np.linalg.solve(stacked @ stacked.T, stacked)
            self._by_length[length] = bases, np.split(duals, np.cumsum([len(basis) for basis in bases])[:-1])
        return self._by_length[length]


def _vectors(whole: Node, arguments: Sequence[Any]) -> NDArray[Any]:
    vectors = np.asarray(whole.function(*arguments))
    if vectors.ndim != 2:
        raise InputError(
            f"only a vector can be split, and this node's values have the shape {vectors.shape[1:]}"
        )
    return vectors if vectors.dtype.kind == "f" else vectors.astype(np.float64)


def _directions(part: slice | NDArray[Any], length: int) -> NDArray[Any]:
    part = np.arange(length)[part] if isinstance(part, slice) else part
    is_matrix = part.ndim == 2 and part.shape[1] == length and part.dtype.kind in "iuf"
    if part.size and is_matrix and np.isfinite(part).all():
        return part.astype(np.float64)
    if part.size and part.ndim == 1 and part.dtype.kind in "iu" and ((part >= 0) & (part < length)).all():
        return np.asarray(part[:, None] == np.arange(length), dtype=np.float64)
    raise InputError(
        f"expected units from 0 to {length - 1}, or a matrix of {length} columns whose rows are directions"
    )
