"""A hypothesis: that a high circuit explains a low one, on a weighted set of inputs."""

import copy
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from factored.abstraction.inputs import input_columns, whole_weights
from factored.abstraction.tau import RealTau, Tau, ValueMap, packed
from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.html import Cells, Displayable, Parts
from factored.causal.circuits.batch import Evaluator, grid
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.codecs import NodeColumn
from factored.causal.circuits.nodes import reachable
from factored.causal.circuits.prompts import hashable
from factored.lattice.partition import Partition

__all__ = ["MAX_INPUTS", "Hypothesis"]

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
        bare values, a mapping of columns, a data frame, a tensor or a tokenizer's output. By default, every
        combination.
    weights
        One for each input; equal by default. Floats are read as the decimals that they print as.
    tau
        For some high nodes, the map from low values: a mapping, a `Tau`, a function or a `Partition`. It is
        the identity on the output and, unless given, on the inputs. Methods infer the rest.

        A partition groups the low values, and each block stands for the high value that it meets most often
        on the inputs; at a high input, the blocks stand for its values in order. For real low values it
        groups the low circuit's points or, if an input is real, the positions of `inputs`.

    Raises
    ------
    InputError
        If a name is unknown, two high nodes share a low one, or an input, a weight or a tau is malformed.

    References
    ----------
    Jenner, Garriga-Alonso and Zverev, "A comparison of causal scrubbing, causal abstractions, and related
    methods" (2023).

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
        self._columns = None if inputs is None else input_columns(low, inputs)
        self._counts = None if weights is None else whole_weights(weights, self.size)
        self.tau: Mapping[Any, ValueMap] = MappingProxyType(self._checked_tau(tau or {}))

    @property
    def middle(self) -> list[Any]:
        """The aligned high nodes that are neither an input nor the output."""
        return [name for name in self.alignment if name in self.high.nodes and name != self.high.output]

    @cached_property
    def columns(self) -> Mapping[Any, NodeColumn]:
        """For each low input, an array over the inputs: positions in its domain, or the real values."""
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
    def has_inputs(self) -> bool:
        """Whether inputs are given, or all combinations can be listed in their place."""
        sizes = [len(domain or ()) for domain in self.low.inputs.values()]
        return self._columns is not None or 0 < math.prod(sizes) <= MAX_INPUTS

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
        codecs = Evaluator(self.low.inputs, {}).codecs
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

    def between(self, name: Hashable) -> list[Any]:
        """Return the unaligned low nodes on the low paths from a high node's parents to it."""
        low, aligned = self.low, {member for group in self.alignment.values() for member in group}
        upstream = reachable(
            self.alignment[name],
            lambda node: [parent for parent in low.parents(node) if parent not in aligned],
        )
        reached = {member for parent in self.high.parents(name) for member in self.alignment.get(parent, ())}
        for node in low.in_order(upstream):
            if not reached.isdisjoint(low.parents(node)):
                reached.add(node)
        return low.in_order(reached - aligned)

    def why_not_homomorphism(self, *, paths: bool = False) -> str | None:
        """Return why some high edge has no low edge or, with `paths`, no low path through unaligned nodes."""
        if reason := self.why_not_total():
            return reason
        for name in self.high.nodes:
            direct = set(self.low_parents(name))
            for parent in self.high.parents(name):
                if not direct.isdisjoint(self.alignment[parent]):
                    continue
                edge = f"{parent!r} -> {name!r}"
                if not any(
                    set(self.low.parents(n)) & set(self.alignment[parent]) for n in self.between(name)
                ):
                    return f"the alignment is no homomorphism: no low edge or path matches {edge}"
                if not paths:
                    return f"the alignment is no homomorphism: {edge} is a low path, which needs paths=True"
        return None

    def __repr__(self) -> str:
        return f"<Hypothesis aligning {len(self.alignment):,} high nodes with {self.low!r}>"

    def _parts(self) -> Parts:
        rows = [
            (name, ", ".join(map(str, self.alignment.get(name, ["-"]))), "given" if name in self.tau else "")
            for name in self.high.names
        ]
        width = 3 if self.tau else 2
        yield Cells(["high node", "low nodes", "tau"][:width], [row[:width] for row in rows])

    def _on_same_inputs(self, alignment: Mapping[Any, Any], tau: Mapping[Any, Any]) -> "Hypothesis":
        changed = copy.copy(self)
        changed.alignment = MappingProxyType(_aligned(self.low, self.high, alignment))
        changed.tau = MappingProxyType(changed._checked_tau(tau))
        return changed

    def _spelt_out(self) -> dict[Any, Any]:
        return {
            name: list(self.alignment[name]) if name in self.alignment else None for name in self.high.names
        }

    def _checked_tau(self, tau: Mapping[Any, Any]) -> dict[Any, ValueMap]:
        checked: dict[Any, ValueMap] = {}
        # The inputs come first, since the high values that name a partition's blocks depend on their maps.
        for name, given in sorted(tau.items(), key=lambda item: item[0] not in self.high.inputs):
            if name not in self.alignment:
                raise unknown_name("aligned high node in tau:", name, self.alignment)
            if name == self.high.output:
                raise InputError("tau is the identity on the output; to coarsen it, add a last low node")
            if isinstance(given, Partition):
                with located(f"tau of {name!r}"):
                    checked[name] = self._named_blocks(name, given, checked)
            elif isinstance(given, Mapping):
                checked[name] = Tau.from_mapping(given)
            elif callable(given):
                checked[name] = given
            else:
                raise InputError(
                    f"tau of {name!r} is a mapping, a Partition, a Tau or a function, not {given!r}"
                )
        return checked

    def _named_blocks(self, name: Hashable, blocks: Partition, tau: Mapping[Any, ValueMap]) -> Tau:
        """Return the tau that gives a high value to each block."""
        kind = RealTau if any(map(self.low.is_real, self.alignment[name])) else Tau
        if kind is RealTau:
            blocks = self._grouped_values(name, blocks)
        if name in self.high.inputs:
            return kind(blocks, self.high.domain(name))
        high_inputs = {
            each: [tau.get(each, packed)(*row) for row in self._low_rows(each, self.columns)]
            for each in self.high.inputs
        }
        high = hashable(self.high.evaluate_batch(high_inputs)[name])
        block_of = kind(blocks, range(len(blocks)))
        votes: list[Counter[Any]] = [Counter() for _ in range(len(blocks))]
        for low, value, count in zip(self._low_rows(name, self.columns), high, self.counts, strict=True):
            votes[block_of(*low)][value] += count
        winners = {block: each.most_common(1)[0][0] for block, each in enumerate(votes) if each.total()}
        return kind.from_mapping({low: winners[b] for low, b in block_of.mapping.items() if b in winners})

    def _grouped_values(self, name: Hashable, blocks: Partition) -> Partition:
        """Return the partition of a node's real values that a partition of the points or the inputs makes."""
        columns, what = self.columns, "inputs"
        if None not in self.low.inputs.values():
            sizes = [len(self.low.domain(each)) for each in self.low.inputs]
            columns, what = dict(zip(self.low.inputs, grid(sizes), strict=True)), "points of the low circuit"
        values = [packed(*map(hashable, row)) for row in self._low_rows(name, columns)]
        if set(blocks.elements) != set(range(len(values))):
            raise InputError(
                f"the low values are real, so a partition groups the {len(values):,} {what}, by number"
            )
        labels = dict(zip(blocks.elements, blocks.labels.tolist(), strict=True))
        block_of: dict[Any, int] = {}
        for position, value in enumerate(values):
            if block_of.setdefault(value, labels[position]) != labels[position]:
                raise InputError(f"{values.index(value)} and {position} have one low value, but two blocks")
        return Partition.from_labels(block_of)

    def _low_rows(self, name: Hashable, inputs: Mapping[Any, NodeColumn]) -> list[tuple[Any, ...]]:
        """Return the values of a high node's low nodes on each of some inputs."""
        evaluator, group = Evaluator(self.low.inputs, self.low.nodes), self.alignment[name]
        columns = evaluator.run(inputs, max(map(len, inputs.values())), self.low.cone(list(group)))
        return list(zip(*(evaluator.codecs[low].decode(columns[low]) for low in group), strict=True))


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
