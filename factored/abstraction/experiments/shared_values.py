"""What the methods share while they run: both circuits' values on the inputs, and the way to run a trial."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol, TypeAlias

import numpy as np

from factored.abstraction.counterexample import Case
from factored.abstraction.experiments.rows import Budget, Rows, TooLargeError, Weights, whole
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.methods.options import Settings
from factored.abstraction.report import Basis
from factored.abstraction.tau import Tau, ValueMap, as_node, packed
from factored.base.errors import InputError, located, unknown_name
from factored.causal.circuits.batch import Codec, Column, Mechanism, joint_labels
from factored.causal.circuits.nodes import Node
from factored.lattice.ground import Indices, Mask
from factored.lattice.labels import first_positions
from factored.lattice.partition import Partition

__all__ = ["EXACT_REAL_ROWS", "EXACT_ROWS", "Experiment", "Observed", "Source", "Workspace"]

EXACT_ROWS = 2**21
"""The most distinct cases that one step lists. Past it, the method samples."""
EXACT_REAL_ROWS = 2**14
"""The same, where a node is real-valued."""

Source: TypeAlias = Budget | np.random.Generator

_BATCH = 2**14
_BATCH_CELLS = 2**24


class Experiment(Protocol):
    """A way to draw cases. Each node's rows have its `Workspace.observation` columns."""

    @property
    def width(self) -> int:
        """Roughly how many columns one sampled case needs."""

    def run(self, source: Source, size: int) -> Mapping[Any, Rows]:
        """Return the distinct outcomes at each high node that is compared."""

    def case(self, name: Hashable, rows: Rows, row: int) -> Case:
        """Return a case that gives one of those outcomes."""


@dataclass(frozen=True)
class Observed:
    """The distinct outcomes at one high node.

    Attributes
    ----------
    base
        For each row, the input that stands for the base. See `Workspace.base_keys`.
    """

    low: Sequence[Column]
    high: Column
    base: Indices
    weights: Weights
    basis: Basis
    case: Callable[[int], Case]


class Workspace:
    """One run of a method. `probes` are further inputs, which replace the hypothesis's own as bases."""

    def __init__(
        self, hypothesis: Hypothesis, settings: Settings, probes: Mapping[Any, Column] | None = None
    ) -> None:
        if not isinstance(hypothesis, Hypothesis):
            raise InputError(f"expected a Hypothesis, not {type(hypothesis).__name__}")
        for name in settings.distance if isinstance(settings.distance, Mapping) else ():
            if name not in hypothesis.alignment:
                raise unknown_name("aligned high node in distance:", name, hypothesis.alignment)
        self.hypothesis, self.settings, self._probes = hypothesis, settings, probes
        self.low, self.high = hypothesis.low.evaluator(), hypothesis.high.evaluator()
        self._pools: dict[Hashable, Indices] = {}

    @cached_property
    def counts(self) -> Weights:
        """Each input's weight as a source."""
        extra = max(map(len, (self._probes or {}).values()), default=0)
        return whole(self.hypothesis.counts + [0] * extra)

    @cached_property
    def base_counts(self) -> Weights:
        """Each input's weight as a base."""
        is_probe = np.arange(self.size) >= self.hypothesis.size
        return self.counts if self._probes is None else is_probe.astype(np.int64)

    @property
    def size(self) -> int:
        """How many inputs there are."""
        return len(self.counts)

    @cached_property
    def low_values(self) -> dict[Any, Column]:
        """Each low node's value on each input."""
        columns = self.hypothesis.columns
        if self._probes is not None:
            for name, column in columns.items():
                if column.shape[1:] != self._probes[name].shape[1:]:
                    raise InputError(f"input {name!r} has the shape {column.shape[1:]} in the hypothesis")
            columns = {name: np.concatenate([column, self._probes[name]]) for name, column in columns.items()}
        return self.low.run(columns, self.size)

    @cached_property
    def high_values(self) -> dict[Any, Column]:
        """Each high node's value on each input."""
        inputs = self.hypothesis.high.inputs
        return self.high.run(
            {n: self.translate(n, self.group(n, self.low_values)) for n in inputs}, self.size
        )

    def group(self, name: Hashable, columns: Mapping[Any, Column]) -> list[Column]:
        """Return the columns of the low nodes that a high node stands for."""
        return [columns[member] for member in self.hypothesis.alignment[name]]

    def codecs(self, name: Hashable) -> list[Codec]:
        """Return the codecs of the low nodes that a high node stands for."""
        return [self.low.codecs[member] for member in self.hypothesis.alignment[name]]

    def decode(self, name: Hashable, low: Sequence[Column]) -> list[Any]:
        """Return the joint values of the low nodes that a high node stands for."""
        return list(
            map(packed, *(c.decode(column) for c, column in zip(self.codecs(name), low, strict=True)))
        )

    def input(self, position: int) -> dict[Any, Any]:
        """Return one of the inputs."""
        names = self.hypothesis.low.inputs
        return {n: self.low.codecs[n].decode(self.low_values[n][[position]])[0] for n in names}

    def translate(self, name: Hashable, low: Sequence[Column], tau: ValueMap | None = None) -> Column:
        """Return the high column that low columns map to: by `tau`, by the given map, or unchanged."""
        codecs = self.codecs(name)
        identity = Node(packed, batched=len(codecs) == 1 and codecs[0].real)
        with located(f"tau of {name!r}"):
            function = as_node(tau or self.hypothesis.tau.get(name, identity))
            return Mechanism(function, codecs, self.high.codecs[name])(low, len(low[0]))

    def covers(self, name: Hashable, low: Sequence[Column], tau: ValueMap | None) -> Mask:
        """Return the rows of low columns that `tau` has an entry for."""
        if not isinstance(tau, Tau):
            return np.ones(len(low[0]), np.bool_)
        has_entry = Node(lambda *values: packed(*values) in tau.mapping)
        return Mechanism(has_entry, self.codecs(name), Codec("tau", [False, True]))(low, len(low[0])) > 0

    def pool(self, name: Hashable) -> Indices:
        """Return the labels of the inputs' partition by a high node's value."""
        if name not in self._pools:
            self._pools[name] = joint_labels([self.high_values[name]], self.size)
        return self._pools[name]

    def partition(self, columns: Sequence[Column]) -> Partition:
        """Return the partition, by their values in some columns, of the inputs that have any weight."""
        used = np.flatnonzero(self.counts)
        labels = joint_labels((column[used] for column in columns), len(used))
        return Partition.from_labels(labels, None if len(used) == self.size else used)

    def base_keys(self, columns: Iterable[Column]) -> Indices:
        """Return the input that stands for each as a base: the first with its low output and `columns`."""
        labels = joint_labels([self.low_values[self.hypothesis.low.output], *columns], self.size)
        return first_positions(labels)[labels]

    @staticmethod
    def observation(low: Sequence[Column], high: Column, base: Indices | None = None) -> dict[Any, Column]:
        """Return the columns that an experiment reports for a node."""
        return {**dict(enumerate(low)), "high": high, **({} if base is None else {"base": base})}

    def observe(self, experiment: Experiment) -> dict[Any, Observed]:
        """Run an experiment on every case, or on a sample if they are too many or one is asked for."""
        if self.settings.samples is None:
            with suppress(TooLargeError):
                return {
                    name: _observed(
                        rows,
                        Basis.FLOATS if rows.weights.dtype.kind == "f" else Basis.EXACT,
                        partial(experiment.case, name, rows),
                    )
                    for name, rows in experiment.run(self.budget(), 1).items()
                }
        return self._sample(experiment)

    def budget(self) -> Budget:
        """Return a fresh allowance for listing cases."""
        is_real = any(codec.real for each in (self.low, self.high) for codec in each.codecs.values())
        return Budget(EXACT_REAL_ROWS if is_real else EXACT_ROWS)

    def _sample(self, experiment: Experiment) -> dict[Any, Observed]:
        samples = self.settings.sample_size
        step = max(1, min(_BATCH, _BATCH_CELLS // experiment.width))

        def batch(start: int) -> Mapping[Any, Rows]:
            return experiment.run(
                np.random.default_rng([self.settings.seed, start]), min(step, samples - start)
            )

        # Only each batch's distinct outcomes are kept. A case is found by running its batch again.
        def case(name: Hashable, rows: Rows, row: int) -> Case:
            place = rows.origin(row)["place"]
            return experiment.case(name, batch(place - place % step)[name], place % step)

        parts: dict[Any, list[tuple[dict[Any, Column], Weights, Indices]]] = {}
        for start in range(0, samples, step):
            self.settings.advance("sampling", start, samples)
            for name, rows in batch(start).items():
                parts.setdefault(name, []).append((rows.columns, rows.weights, start + np.arange(rows.size)))
        self.settings.progress("sampling", samples, samples)
        observed = {}
        for name, pieces in parts.items():
            columns, weights, places = zip(*pieces, strict=True)
            rows = Rows(self.budget(), sum(map(len, weights)))
            rows.columns = {key: np.concatenate([piece[key] for piece in columns]) for key in columns[0]}
            rows.weights = np.concatenate(weights)
            rows.note("place", np.concatenate(places))
            rows.merge()
            observed[name] = _observed(rows, Basis.SAMPLED, partial(case, name, rows))
        return observed


def _observed(rows: Rows, basis: Basis, case: Callable[[int], Case]) -> Observed:
    low = [column for key, column in rows.columns.items() if isinstance(key, int)]
    base = rows.columns.get("base", np.zeros(rows.size, np.intp))
    return Observed(low, rows.columns["high"], base, rows.weights, basis, case)
