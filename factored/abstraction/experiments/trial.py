"""What the methods share while they run: both circuits' values on the inputs, and the way to run a trial."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.counterexample import Case
from factored.abstraction.experiments.case_tables import (
    CaseTable,
    CaseWeights,
    RowAllowance,
    TooLargeError,
    whole,
)
from factored.abstraction.experiments.options import Options
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.inputs import joined
from factored.abstraction.probes import HeldOutProbe, LinearProbe
from factored.abstraction.report import Basis
from factored.abstraction.tau import Tau, ValueMap, as_node, packed
from factored.base.errors import InputError, located, unknown_name
from factored.causal.circuits.batch import ColumnMechanism, Evaluator
from factored.causal.circuits.codecs import Codec, NodeColumn, row_labels
from factored.causal.circuits.nodes import Node, batched
from factored.causal.circuits.rounding import Rounding, float_bits, typical_size
from factored.lattice.ground import Indices, Mask
from factored.lattice.labels import first_positions
from factored.lattice.partition import Partition

__all__ = ["EXACT_REAL_ROWS", "EXACT_ROWS", "Experiment", "Observed", "RowSource", "Trial"]

EXACT_ROWS = 2**21
"""The most distinct cases that one step lists. Past it, the method samples."""
EXACT_REAL_ROWS = 2**14
"""The same, where a node is real-valued."""

RowSource: TypeAlias = RowAllowance | np.random.Generator

_BATCH = 2**14
_BATCH_CELLS = 2**24


class Experiment(Protocol):
    """A way to draw cases. Each node's rows have its `Trial.observation` columns."""

    @property
    def width(self) -> int:
        """Roughly how many columns one sampled case needs."""

    def run(self, source: RowSource, size: int) -> Mapping[Any, CaseTable]:
        """Return the distinct outcomes at each high node that is compared."""

    def case(self, name: Hashable, rows: CaseTable, row: int) -> Case:
        """Return a case that gives one of those outcomes."""


@dataclass(frozen=True)
class Observed:
    """The distinct outcomes at one high node.

    Attributes
    ----------
    base
        For each row, the input that stands for the base. See `Trial.base_keys`.
    patched
        For each row, whether a node is patched in it, where that is a question.
    """

    low: Sequence[NodeColumn]
    high: NodeColumn
    base: Indices
    patched: Mask | None
    weights: CaseWeights
    basis: Basis
    case: Callable[[int], Case]


class Trial:
    """One run of a method on a hypothesis.

    Parameters
    ----------
    bases
        Further inputs, which replace the hypothesis's own as bases.
    hold_out
        Never let a linear probe answer for a value that it was fitted to.
    """

    def __init__(
        self,
        hypothesis: Hypothesis,
        options: Options,
        *,
        bases: Mapping[Any, NodeColumn] | None = None,
        hold_out: bool = True,
    ) -> None:
        if not isinstance(hypothesis, Hypothesis):
            raise InputError(f"expected a Hypothesis, not {type(hypothesis).__name__}")
        for name in options.distance if isinstance(options.distance, Mapping) else ():
            if name not in hypothesis.alignment:
                raise unknown_name("aligned high node in distance:", name, hypothesis.alignment)
        self.hypothesis, self.options, self._bases = hypothesis, options, bases
        self.low, self.high = (
            Evaluator(circuit.inputs, circuit.nodes, store_inputs=True, progress=options.advance)
            for circuit in (hypothesis.low, hypothesis.high)
        )
        self._hold_out = hold_out
        self.held_out_probes: dict[LinearProbe, HeldOutProbe] = {}
        self._pools: dict[Hashable, Indices] = {}

    @cached_property
    def counts(self) -> CaseWeights:
        """Each input's weight as a source."""
        extra = max(map(len, (self._bases or {}).values()), default=0)
        return whole(self.hypothesis.counts + [0] * extra)

    @cached_property
    def base_counts(self) -> CaseWeights:
        """Each input's weight as a base."""
        is_base = np.arange(self.size) >= self.hypothesis.size
        return self.counts if self._bases is None else is_base.astype(np.int64)

    @property
    def size(self) -> int:
        """How many inputs there are."""
        return len(self.counts)

    @cached_property
    def low_values(self) -> dict[Any, NodeColumn]:
        """Each low node's value on each input."""
        own, codecs = self.hypothesis.columns, self.low.codecs
        columns = own if self._bases is None else joined([own, self._bases])
        stored = {name: codecs[name].encode(column) for name, column in columns.items() if codecs[name].real}
        return self.low.run({**columns, **stored}, self.size)

    @cached_property
    def high_values(self) -> dict[Any, NodeColumn]:
        """Each high node's value on each input."""
        inputs = self.hypothesis.high.inputs
        return self.high.run(
            {n: self.translate(n, self.group(n, self.low_values)) for n in inputs}, self.size
        )

    def group(self, name: Hashable, columns: Mapping[Any, NodeColumn]) -> list[NodeColumn]:
        """Return the columns of the low nodes that a high node stands for."""
        return [columns[member] for member in self.hypothesis.alignment[name]]

    def codecs(self, name: Hashable) -> list[Codec]:
        """Return the codecs of the low nodes that a high node stands for."""
        return [self.low.codecs[member] for member in self.hypothesis.alignment[name]]

    def decode(self, name: Hashable, low: Sequence[NodeColumn]) -> list[Any]:
        """Return the joint values of the low nodes that a high node stands for."""
        return list(
            map(packed, *(c.decode(column) for c, column in zip(self.codecs(name), low, strict=True)))
        )

    def input(self, position: int) -> dict[Any, Any]:
        """Return one of the inputs."""
        names = self.hypothesis.low.inputs
        return {n: self.low.codecs[n].decode(self.low_values[n][[position]])[0] for n in names}

    def translate(self, name: Hashable, low: Sequence[NodeColumn], tau: ValueMap | None = None) -> NodeColumn:
        """Return the high column that low columns map to: by `tau`, by the given map, or unchanged."""
        codecs = self.codecs(name)
        identity = Node(packed, batched=len(codecs) == 1 and codecs[0].real)
        with located(f"tau of {name!r}"):
            function = as_node(self.applied(tau or self.hypothesis.tau.get(name, identity)))
            return ColumnMechanism(function, codecs, self.high.codecs[name])(low, len(low[0]))

    def applied(self, tau: ValueMap) -> ValueMap:
        """Return what stands in for a map in this trial: for a linear probe, its held-out form."""
        probe = as_node(tau).function
        if not (self._hold_out and isinstance(probe, LinearProbe)):
            return tau
        if probe not in self.held_out_probes:
            self.held_out_probes[probe] = HeldOutProbe(probe)
        return batched(self.held_out_probes[probe])

    def rounding(self, compared: Iterable[NDArray[Any]]) -> Rounding:
        """Return the standard of agreement for some values, which carry the rounding of all earlier nodes."""
        arrays = list(compared)
        return Rounding(typical_size(arrays), min(self._bits, float_bits(arrays)))

    @cached_property
    def _bits(self) -> int:
        """The width of the narrowest floats that a real node of either circuit holds."""
        low = [name for name in self.hypothesis.low.nodes if self.low.codecs[name].real]
        high = [name for name in self.hypothesis.high.nodes if self.high.codecs[name].real]
        if not (low or high) or not self.hypothesis.has_inputs:
            return 64
        return min(
            [self.low.codecs[name].bits(self.low_values[name]) for name in low]
            + [self.high.codecs[name].bits(self.high_values[name]) for name in high]
        )

    def covers(self, name: Hashable, low: Sequence[NodeColumn], tau: ValueMap | None) -> Mask:
        """Return the rows of low columns that `tau` has an entry for."""
        if not isinstance(tau, Tau):
            return np.ones(len(low[0]), np.bool_)
        has_entry = Node(lambda *values: tau.key(*values) in tau.mapping)
        return (
            ColumnMechanism(has_entry, self.codecs(name), Codec("tau", [False, True]))(low, len(low[0])) > 0
        )

    def pool(self, name: Hashable) -> Indices:
        """Return the labels of the inputs' partition by a high node's value."""
        if name not in self._pools:
            self._pools[name] = self.high.labels(self.high_values, [name], self.size)
        return self._pools[name]

    def partition(self, names: Iterable[Hashable]) -> Partition:
        """Return the partition, by the values of some low nodes, of the inputs that have any weight."""
        return self.grouped(self.low.labels(self.low_values, names, self.size))

    def grouped(self, labels: Indices | None) -> Partition:
        """Return the partition, by their labels, of the inputs that have any weight. None is one block."""
        used = np.flatnonzero(self.counts)
        kept = np.zeros(len(used), np.intp) if labels is None else labels[used]
        return Partition.from_labels(kept, None if len(used) == self.size else used)

    def base_keys(self, columns: Iterable[NodeColumn]) -> Indices:
        """Return the input that stands for each as a base: the first with its low output and `columns`."""
        labels = row_labels([self.low_values[self.hypothesis.low.output], *columns], self.size)
        return first_positions(labels)[labels]

    @staticmethod
    def observation(
        low: Sequence[NodeColumn], high: NodeColumn, base: Indices | None = None
    ) -> dict[Any, NodeColumn]:
        """Return the columns that an experiment reports for a node."""
        return {**dict(enumerate(low)), "high": high, **({} if base is None else {"base": base})}

    def observe(self, experiment: Experiment) -> dict[Any, Observed]:
        """Run an experiment on every case, or on a sample if they are too many or one is asked for."""
        if self.options.samples is None:
            with suppress(TooLargeError):
                return {
                    name: _observed(
                        rows,
                        Basis.FLOATS if rows.weights.dtype.kind == "f" else Basis.EXACT,
                        partial(experiment.case, name, rows),
                    )
                    for name, rows in experiment.run(self.allowance(), 1).items()
                }
        return self._sample(experiment)

    def allowance(self) -> RowAllowance:
        """Return a fresh allowance for listing cases."""
        is_real = any(codec.real for each in (self.low, self.high) for codec in each.codecs.values())
        return RowAllowance(EXACT_REAL_ROWS if is_real else EXACT_ROWS)

    def _sample(self, experiment: Experiment) -> dict[Any, Observed]:
        samples = self.options.sample_size
        step = max(1, min(_BATCH, _BATCH_CELLS // experiment.width))

        def batch(start: int) -> Mapping[Any, CaseTable]:
            return experiment.run(
                np.random.default_rng([self.options.seed, start]), min(step, samples - start)
            )

        # Only each batch's distinct outcomes are kept. A case is found by running its batch again.
        def case(name: Hashable, rows: CaseTable, row: int) -> Case:
            place = rows.origin(row)["place"]
            return experiment.case(name, batch(place - place % step)[name], place % step)

        parts: dict[Any, list[tuple[dict[Any, NodeColumn], CaseWeights, Indices]]] = {}
        for start in range(0, samples, step):
            self.options.advance("sampling", start, samples)
            for name, rows in batch(start).items():
                parts.setdefault(name, []).append((rows.columns, rows.weights, start + np.arange(rows.size)))
        self.options.progress("sampling", samples, samples)
        observed = {}
        for name, pieces in parts.items():
            columns, weights, places = zip(*pieces, strict=True)
            rows = CaseTable(self.allowance(), sum(map(len, weights)))
            rows.columns = {key: np.concatenate([piece[key] for piece in columns]) for key in columns[0]}
            rows.weights = np.concatenate(weights)
            rows.note("place", np.concatenate(places))
            rows.merge()
            observed[name] = _observed(rows, Basis.SAMPLED, partial(case, name, rows))
        return observed


def _observed(rows: CaseTable, basis: Basis, case: Callable[[int], Case]) -> Observed:
    low = [column for key, column in rows.columns.items() if isinstance(key, int)]
    base = rows.columns.get("base", np.zeros(rows.size, np.intp))
    return Observed(low, rows.columns["high"], base, rows.columns.get("patched"), rows.weights, basis, case)
