"""Interchange interventions on given bases and sources, such as a published set."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from factored.abstraction.counterexample import Case, interchanged
from factored.abstraction.experiments.case_tables import CaseTable, Urn
from factored.abstraction.experiments.patching import PatchGroup
from factored.abstraction.experiments.trial import RowSource, Trial
from factored.abstraction.inputs import input_values, joined
from factored.base.errors import InputError, located
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.codecs import NodeColumn
from factored.causal.circuits.prompts import Prompt, object_rows
from factored.lattice.ground import Indices, listed_elements

__all__ = ["GivenPairs", "paired_inputs"]


def paired_inputs(circuit: Circuit, pairs: Any) -> tuple[dict[Any, NodeColumn], int]:
    """Return the bases followed by each list of sources, as one batch of inputs, and the number of pairs.

    A tuple holds the bases and the sources, and any other collection holds single pairs.
    """
    with located("pairs"):
        if not isinstance(pairs, tuple):
            rows = [] if isinstance(pairs, Mapping) else listed_elements(pairs)
            if not rows or not all(
                isinstance(row, tuple | list) and len(row) == len(rows[0]) for row in rows
            ):
                raise InputError("expected a tuple (bases, sources), or a list of (base, source)")
            pairs = tuple(map(list, zip(*rows, strict=True)))
        if len(pairs) < 2:
            raise InputError("each base needs a source")
        batches = [input_values(circuit, each) for each in pairs]
        sizes = [max(map(len, batch.values())) for batch in batches]
        if len(set(sizes)) > 1:
            raise InputError(f"there are {sizes[0]:,} bases, and {' and '.join(map(str, sizes[1:]))} sources")
        for sources in batches[1:]:
            sources |= {name: _completed(column, batches[0][name]) for name, column in sources.items()}
        return joined(batches), sizes[0]


def _completed(sources: NodeColumn, bases: NodeColumn) -> NodeColumn:
    """Let each source that is a prompt take from its base the entries that it lacks, such as the answer."""
    if not (isinstance(sources[0], Prompt) and isinstance(bases[0], Prompt)):
        return sources
    pairs = zip(sources, bases, strict=True)
    return object_rows([Prompt(source.tokens, {**base.entries, **source.entries}) for source, base in pairs])


class GivenPairs:
    """On each base, every chosen node is patched from that base's source. The inputs are `paired_inputs`."""

    def __init__(self, trial: Trial, chosen: Sequence[PatchGroup], count: int, *, by_input: bool) -> None:
        self.trial, self.width = trial, len(trial.hypothesis.low.names) + len(trial.hypothesis.high.names)
        lists = trial.size // count - 1
        if not chosen:
            raise InputError("no middle node is aligned; say what to patch with patch=")
        if lists not in (1, len(chosen)):
            raise InputError(f"pairs: give one source, or one for each of the {len(chosen)} nodes to patch")
        # How far each group's source is from its base, in the list of inputs.
        self._offsets = {group: count * (1 + number % lists) for number, group in enumerate(chosen)}
        self._pairs = Urn(np.arange(count), np.ones(count, np.int64))
        self.base_keys = np.arange(trial.size) if by_input else trial.base_keys(())

    def changes_a_value(self) -> bool:
        """Return whether any source gives a low node another value than it has on the base."""
        bases = self._pairs.items
        labels = {group: self.trial.partition(group.low).labels for group in self._offsets}
        return any(
            (labels[g][bases] != labels[g][bases + offset]).any() for g, offset in self._offsets.items()
        )

    def run(self, source: RowSource, size: int) -> Mapping[Any, CaseTable]:
        """Return the distinct outcomes at the output."""
        trial, rows = self.trial, CaseTable(source, size)
        bases = rows.draw("base", self._pairs)
        low, high = self._output(bases, is_low=True), self._output(bases, is_low=False)
        return {
            trial.hypothesis.high.output: rows.view(trial.observation([low], high, self.base_keys[bases]))
        }

    def case(self, name: Hashable, rows: CaseTable, row: int) -> Case:
        """Return the pair that gives one of the outcomes."""
        trial, base = self.trial, rows.origin(row)["base"]
        sources = {offset: trial.input(base + offset) for offset in set(self._offsets.values())}
        by_node = {low: sources[offset] for group, offset in self._offsets.items() for low in group.low}
        return interchanged(trial.hypothesis, trial.input(base), by_node)

    def _output(self, bases: Indices, *, is_low: bool) -> NodeColumn:
        trial = self.trial
        circuit = trial.hypothesis.low if is_low else trial.hypothesis.high
        evaluator, values = (trial.low, trial.low_values) if is_low else (trial.high, trial.high_values)
        held = {name: values[name][bases] for name in circuit.inputs}
        for group, offset in self._offsets.items():
            held |= {name: values[name][bases + offset] for name in (group.low if is_low else group.high)}
        return evaluator.run(held, len(bases), circuit.cone([circuit.output]))[circuit.output]
