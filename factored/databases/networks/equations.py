"""Nodes as equations that people can read."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from factored.base.statement import quoted
from factored.base.text import braced
from factored.databases.column import spelled
from factored.databases.networks.node import NetworkNode, Row
from factored.lattice.ground import Indices

__all__ = ["equation"]

_MAX_CASES = 8
"""An equation with more cases than this is harder to read than the node's rows."""


class _Axis(NamedTuple):
    name: str
    values: Sequence[Any]

    @property
    def is_numbered(self) -> bool:
        """Whether each value is its own position, so that arithmetic on it means what it says."""
        return all(value == position for position, value in enumerate(self.values))


def equation(node: NetworkNode, values: Mapping[str, Sequence[Any]]) -> str:
    """Return a node as an equation, given the values of the node and of its parents.

    ``random(A, B)`` is a free choice, made apart for each joint value of A and B.
    """
    own, *parents = (_Axis(quoted(name), values[name]) for name in (node.name, *node.parents))
    kinds: dict[Row, int] = {}
    table = np.array([kinds.setdefault(tuple(sorted(row)), len(kinds)) for row in node.rows])
    table = table.reshape([len(parent.values) for parent in parents])
    if (text := _Writer(own, list(kinds)).cases(table, parents, _MAX_CASES)) is None:
        arguments = ", ".join(parent.name for parent in parents)
        text = f"{'a partly random' if node.factors else 'a'} function of {arguments}"
    return f"{own.name} = {text}"


class _Writer:
    """Writes a table that holds, for each joint value of some parents, a position in `rows`."""

    def __init__(self, own: _Axis, rows: Sequence[Row]) -> None:
        self._own = own
        self._rows = rows

    def cases(self, table: Indices, parents: list[_Axis], allowed: int) -> str | None:
        """Return the table as a formula or a chain of cases, or None if that takes too many."""
        if (formula := self._formula(table, parents)) is not None:
            return formula
        for axis, parent in enumerate(parents):
            others = parents[:axis] + parents[axis + 1 :]
            for position, value in enumerate(parent.values):
                case = table.take([position], axis)
                if allowed > 1 and (first := self._formula(case, others)) is not None:
                    remaining = [other for other in parent.values if other != value]
                    narrowed = [*others[:axis], _Axis(parent.name, remaining), *others[axis:]]
                    rest = self.cases(np.delete(table, position, axis), narrowed, allowed - 1)
                    return rest and f"{first} if {parent.name} = {spelled(value)}, else {rest}"
        return None

    def _formula(self, table: Indices, parents: list[_Axis]) -> str | None:
        parents = [parent for parent in parents if len(parent.values) > 1]
        table = table.squeeze()
        rows = [self._rows[kind] for kind in np.unique(table)]
        if len(rows) == 1:
            return self._choice(rows[0], parents)
        if any(len(row) > 1 for row in rows):
            return None
        results = np.array([row[0] for row in self._rows])[table]
        read = [axis for axis in range(results.ndim) if np.diff(results, axis=axis).any()]
        results = results[tuple(slice(None) if axis in read else 0 for axis in range(results.ndim))]
        parents = [parents[axis] for axis in read]
        if len(parents) == 1 and [self._own.values[code] for code in results] == list(parents[0].values):
            return parents[0].name
        if not all(axis.is_numbered for axis in (self._own, *parents)):
            return None
        names, size = [parent.name for parent in parents], len(self._own.values)
        if size == 2 and set(results.shape) == {2}:
            return _of_bits(results, names)
        return _modular_sum(results, names, size)

    def _choice(self, row: Row, parents: list[_Axis]) -> str:
        values = [spelled(self._own.values[code]) for code in row]
        if len(row) == 1:
            return values[0]
        among = "" if len(row) == len(self._own.values) else f" in {braced(values)}"
        return f"random({', '.join(parent.name for parent in parents)}){among}"


def _of_bits(results: Indices, names: list[str]) -> str | None:
    if _modular_sum(results, names, 2):
        parity = " xor ".join(names)
        return (f"not ({parity})" if len(names) > 1 else f"not {parity}") if results.flat[0] else parity
    for value, word in ((1, " and "), (0, " or ")):
        if len(cells := np.argwhere(results == value)) == 1:
            literals = zip(names, cells[0], strict=True)
            return word.join(name if bit == value else f"not {name}" for name, bit in literals)
    return None


def _modular_sum(results: Indices, names: list[str], modulus: int) -> str | None:
    constant = int(results.flat[0])
    weights = [int(np.diff(results, axis=axis).flat[0]) % modulus for axis in range(results.ndim)]
    total = constant + np.tensordot(weights, np.indices(results.shape), axes=1)
    if (total % modulus != results).any():
        return None
    signs = {modulus - 1: "- ", 1: "+ "}
    terms = [signs.get(weight, f"+ {weight} ") + name for name, weight in zip(names, weights, strict=True)]
    if constant:
        terms.append(f"+ {constant}")
    terms.sort(key=lambda term: term.startswith("-"))
    return f"({' '.join(terms).removeprefix('+ ')}) mod {modulus}"
