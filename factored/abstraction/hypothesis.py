"""A hypothesis: that a high circuit explains a low one, on a weighted set of inputs."""

import math
from collections.abc import Hashable, Iterable, Mapping, Set
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from factored.abstraction.tau import Tau, ValueMap
from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.html import Cells, Displayable, Parts
from factored.causal.circuits.batch import NodeColumn, grid
from factored.causal.circuits.circuit import Circuit
from factored.lattice.ground import listed_elements
from factored.sets.probability.probabilities import read_probability

__all__ = ["MAX_INPUTS", "Hypothesis", "input_columns"]

MAX_INPUTS = 2**20
"""The most inputs that are listed when none are given."""


class Hypothesis(Displayable):
    """The claim that `high` explains `low`, which every method in this package can test.

    Parameters
    ----------
    low, high
        Circuits with an output each.
    alignment
        For each high node, the low node or the list of low nodes that it stands for, or None for none.
        The outputs are aligned, and so are nodes of the same name that this leaves out.
    inputs
        Values of the low inputs: a list of mappings, of tuples in the circuit's order or (for one input) of
        bare values, a mapping of columns, or a data frame. By default, every combination.
    weights
        One for each input; equal by default. Floats are read as the decimals that they print as.
    tau
        For some high nodes, the map from low values: a mapping, a `Tau` or a function. It is the identity on
        the output and, unless given, on the inputs. Methods infer the rest.

    Examples
    --------
    >>> low = Circuit({"x": 4}, {"copy": lambda x: x, "out": lambda copy: copy % 2})
    >>> high = Circuit({"x": 4}, {"parity": lambda x: x % 2, "out": lambda parity: parity})
    >>> dict(Hypothesis(low, high, {"parity": "copy"}).alignment)
    {'x': ('x',), 'parity': ('copy',), 'out': ('out',)}
    """

    def __init__(
        self,
        low: Circuit,
        high: Circuit,
        alignment: Mapping[Any, Any] | None = None,
        *,
        inputs: Any = None,
        weights: Iterable[Any] | None = None,
        tau: Mapping[Any, Any] | None = None,
    ) -> None:
        if not isinstance(low, Circuit) or not isinstance(high, Circuit):
            raise InputError("a hypothesis takes two circuits, the low one first")
        self.low, self.high = low, high
        self.alignment: Mapping[Any, tuple[Any, ...]] = MappingProxyType(_aligned(low, high, alignment or {}))
        self.tau: Mapping[Any, ValueMap] = MappingProxyType(self._checked_tau(tau or {}))
        self._columns = None if inputs is None else input_columns(low, inputs)
        self._counts = None if weights is None else _counts(weights, self.size)

    @property
    def middle(self) -> list[Any]:
        """The aligned high nodes that are neither an input nor the output."""
        return [name for name in self.alignment if name in self.high.nodes and name != self.high.output]

    @cached_property
    def columns(self) -> Mapping[Any, NodeColumn]:
        """The inputs, encoded. For use inside the package."""
        if self._columns is not None:
            return self._columns
        names = sorted(self.low.inputs, key=str)  # So that no result hangs on the order of keys.
        sizes = [len(self.low.inputs[name] or ()) for name in names]
        if 0 in sizes:
            raise InputError("the low circuit has a real-valued input, so the hypothesis needs inputs=")
        if math.prod(sizes) > MAX_INPUTS:
            raise LimitError(f"the low circuit has more than {MAX_INPUTS:,} inputs to list; give inputs=")
        columns = dict(zip(names, grid(sizes), strict=True))
        return {name: columns[name] for name in self.low.inputs}

    @property
    def size(self) -> int:
        """How many inputs there are."""
        return max(map(len, self.columns.values()), default=1)

    @property
    def counts(self) -> list[int]:
        """Whole numbers in the ratio of the inputs' weights."""
        return self._counts or [1] * self.size

    def input(self, position: int) -> dict[Any, Any]:
        """Return one of the inputs."""
        codecs = self.low.evaluator().codecs
        return {name: codecs[name].decode(column[[position]])[0] for name, column in self.columns.items()}

    def with_inputs(self, inputs: Any, weights: Iterable[Any] | None = None) -> "Hypothesis":
        """Return the same claim about other inputs, such as held-out ones."""
        return Hypothesis(
            self.low, self.high, self._spelt_out(), inputs=inputs, weights=weights, tau=self.tau
        )

    def with_tau(self, tau: Mapping[Any, Any]) -> "Hypothesis":
        """Return the same claim with these maps added, such as those that a report inferred."""
        return self._on_same_inputs(self._spelt_out(), {**self.tau, **tau})

    def with_alignment(self, alignment: Mapping[Any, Any]) -> "Hypothesis":
        """Return the claim with these high nodes aligned anew, and any tau of theirs dropped."""
        tau = {name: each for name, each in self.tau.items() if name not in alignment}
        return self._on_same_inputs({**self._spelt_out(), **alignment}, tau)

    def low_parents(self, name: Hashable) -> list[Any]:
        """Return the other low nodes that those of a high node read."""
        group = self.alignment[name]
        return self.low.in_order(
            {parent for member in group for parent in self.low.parents(member)} - {*group}
        )

    def why_not_total(self) -> str | None:
        """Return why the alignment does not cover the high circuit, if it does not."""
        missing = [name for name in self.high.names if name not in self.alignment]
        return f"the high node {missing[0]!r} is aligned with no low node" if missing else None

    def why_not_homomorphism(self) -> str | None:
        """Return why the alignment does not take each high edge to a low edge, if it does not."""
        if reason := self.why_not_total():
            return reason
        for name in self.high.nodes:
            read = set(self.low_parents(name))
            for parent in self.high.parents(name):
                if read.isdisjoint(self.alignment[parent]):
                    return f"the alignment is no homomorphism: no low edge matches {parent!r} -> {name!r}"
        return None

    def __repr__(self) -> str:
        return f"<Hypothesis aligning {len(self.alignment):,} high nodes with {self.low!r}>"

    def _parts(self) -> Parts:
        rows = [
            (name, ", ".join(map(str, self.alignment.get(name, ["-"]))), "given" * (name in self.tau))
            for name in self.high.names
        ]
        yield Cells(["high node", "low nodes", "tau"], rows)

    def _on_same_inputs(self, alignment: Mapping[Any, Any], tau: Mapping[Any, Any]) -> "Hypothesis":
        changed = Hypothesis(self.low, self.high, alignment, tau=tau)
        changed._columns, changed._counts = self._columns, self._counts
        return changed

    def _spelt_out(self) -> dict[Any, Any]:
        return {
            name: list(self.alignment[name]) if name in self.alignment else None for name in self.high.names
        }

    def _checked_tau(self, tau: Mapping[Any, Any]) -> dict[Any, ValueMap]:
        checked = {}
        for name, given in tau.items():
            if name not in self.alignment:
                raise unknown_name("aligned high node in tau:", name, self.alignment)
            if name == self.high.output:
                raise InputError("tau is the identity on the output; to coarsen it, add a last low node")
            checked[name] = Tau.from_mapping(given) if isinstance(given, Mapping) else given
            if not callable(checked[name]):
                raise InputError(f"tau of {name!r} is a mapping, a Tau or a function, not {given!r}")
        return checked


def input_columns(circuit: Circuit, inputs: Any) -> dict[Any, NodeColumn]:
    """Encode inputs given as rows, as a mapping of columns or as a data frame."""
    with located("inputs"):
        if hasattr(inputs, "columns"):
            inputs = {name: inputs[name].to_numpy() for name in inputs.columns}
        elif isinstance(inputs, np.ndarray) and len(circuit.inputs) == 1:
            inputs = dict.fromkeys(circuit.inputs, inputs)
        columns, size = circuit.encode(
            circuit.evaluator(), inputs if isinstance(inputs, Mapping) else _transposed(circuit, inputs)
        )
        if not size:
            raise InputError("there are none")
    return {name: columns[name].copy() for name in circuit.inputs}


def _transposed(circuit: Circuit, rows: Any) -> dict[Any, list[Any]]:
    columns: dict[Any, list[Any]] = {name: [] for name in circuit.inputs}
    for number, row in enumerate(listed_elements(rows)):
        if not isinstance(row, Mapping):
            values = [row] if len(columns) == 1 else row
            if not isinstance(values, list | tuple | np.ndarray) or len(values) != len(columns):
                raise InputError(f"row {number} is {row!r}, but needs a value for each of {list(columns)}")
            row = dict(zip(columns, values, strict=True))
        if row.keys() != columns.keys():
            for name in row:
                if name not in columns:
                    raise unknown_name(f"input in row {number}:", name, columns)
            raise InputError(f"row {number} has no value for {next(n for n in columns if n not in row)!r}")
        for name, column in columns.items():
            column.append(row[name])
    return columns


def _counts(given: Iterable[Any], size: int) -> list[int]:
    if isinstance(given, Mapping | Set | str):
        raise InputError("weights are a list with one number for each input, in the inputs' order")
    weights = list(given) if isinstance(given, np.ndarray) else listed_elements(given)
    if len(weights) != size:
        raise InputError(f"there are {len(weights):,} weights for {size:,} inputs")
    shares = []
    for number, weight in enumerate(weights):
        try:
            shares.append(
                Fraction(read_probability(str(weight) if isinstance(weight, float | np.floating) else weight))
            )
        except InputError:
            raise InputError(f"weight {number} is {weight!r}, which is no finite number") from None
        if shares[-1] < 0:
            raise InputError(f"weight {number} is {weight!r}, which is negative")
    if not any(shares):
        raise InputError("every weight is zero")
    denominator = math.lcm(*(int(share.denominator) for share in shares))
    return [int(share.numerator) * (denominator // int(share.denominator)) for share in shares]


def _aligned(low: Circuit, high: Circuit, given: Mapping[Any, Any]) -> dict[Any, tuple[Any, ...]]:
    if not isinstance(given, Mapping):
        raise InputError(f"an alignment maps high nodes to low nodes, and {given!r} is no mapping")
    groups: dict[Any, tuple[Any, ...]] = {}
    for name, target in given.items():
        if name not in high:
            raise unknown_name("high node in the alignment:", name, high.names)
        with located(f"the alignment of {name!r}"):
            groups[name] = () if target is None else low.variable(target)
    if groups.setdefault(high.output, (low.output,)) != (low.output,):
        raise InputError(f"the high output {high.output!r} must be aligned with the low one, {low.output!r}")
    owners: dict[Any, Any] = {}
    for name, group in groups.items():
        for member in group:
            if owners.setdefault(member, name) != name:
                raise InputError(
                    f"the low node {member!r} is aligned with both {owners[member]!r} and {name!r}"
                )
    for name in high.names:
        group = groups.setdefault(name, (name,) if name in low and name not in owners else ())
        if name in high.inputs and not group:
            raise InputError(f"the high input {name!r} is aligned with no low input")
        for member in group:
            if (member in low.inputs) != (name in high.inputs):
                raise InputError(
                    f"the high {name!r} is aligned with the low {member!r}, but only one is an input"
                )
    if high.output in high.inputs:
        raise InputError(f"the output {high.output!r} is an input; add a node that copies it")
    return {name: groups[name] for name in high.names if groups[name]}
