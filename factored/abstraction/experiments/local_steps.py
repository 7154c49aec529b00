"""One step of both circuits: a high node and its low ones, on values drawn for their parents."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from factored.abstraction.counterexample import Case, intervened
from factored.abstraction.experiments.case_tables import CaseTable, Urn
from factored.abstraction.experiments.trial import RowSource, Trial
from factored.abstraction.tau import ValueMap
from factored.causal.circuits.codecs import NodeColumn
from factored.causal.circuits.nodes import reachable

__all__ = ["LocalStep"]


class LocalStep:
    """The experiment of local consistency at one high node.

    Attributes
    ----------
    learned
        The maps learned so far. Cases that have a parent's value outside them are left out.
    """

    def __init__(self, trial: Trial, name: Hashable, draws: str, *, through_unaligned: bool) -> None:
        self.trial, self.name, self._is_full = trial, name, draws == "full"
        self.learned: Mapping[Any, ValueMap] = {}
        self.left_out = False
        hypothesis, low = trial.hypothesis, trial.hypothesis.low
        self.parents = list(dict.fromkeys(hypothesis.high.parents(name)))
        aligned = {member for group in hypothesis.alignment.values() for member in group}

        def between(member: Hashable) -> list[Any]:
            return [
                p for p in low.parents(member) if through_unaligned and p in low.nodes and p not in aligned
            ]

        computed = reachable(hypothesis.alignment[name], between)
        self._computed = low.in_order(computed)
        important = [hypothesis.alignment[parent] for parent in self.parents]
        read = {parent for member in computed for parent in low.parents(member)}
        others = tuple(sorted(read.difference(computed, *important), key=repr))
        held = (*(member for group in important for member in group), *others)
        self.width = len(held) + len(computed)
        # The low nodes whose values are drawn together, and the columns that those are drawn from.
        bundles = {
            "joint": [held],
            "independent": [*important, *zip(others)],
            "scrubbing": [*important, others],
            "full": list(zip(held)),
        }[draws]
        self._values: dict[Any, NodeColumn] = {
            member: trial.low.codecs[member].encode(low.domain(member))
            if self._is_full
            else trial.low_values[member]
            for member in held
        }
        self._urns = {bundle: self._urn(bundle) for bundle in bundles if bundle}

    @property
    def varies(self) -> bool:
        """Whether there is more than one case."""
        return any(len(urn.items) > 1 for urn in self._urns.values())

    def contexts(self, source: RowSource, size: int) -> CaseTable:
        """Return rows with the values of the low nodes that are held and of those computed from them."""
        rows = CaseTable(source, size)
        for bundle, urn in self._urns.items():
            drawn = rows.draw(bundle, urn)
            rows.columns |= {member: self._values[member][drawn] for member in bundle}
        rows.columns = self.trial.low.run(rows.columns, rows.size, self._computed)
        return rows

    def run(self, source: RowSource, size: int) -> Mapping[Any, CaseTable]:
        """Return the distinct pairs of a low value and the high value that the high step gives."""
        trial, rows = self.trial, self.contexts(source, size)
        for parent in self.parents:
            covered = trial.covers(parent, trial.group(parent, rows.columns), self.learned.get(parent))
            if not covered.all():
                self.left_out = True
                rows.keep(np.flatnonzero(covered))
        high = trial.high.apply(self.name, self._translated(rows.columns), rows.size)
        return {self.name: rows.view(trial.observation(trial.group(self.name, rows.columns), high))}

    def case(self, name: Hashable, rows: CaseTable, row: int) -> Case:
        """Return a case that gives one of the pairs."""
        trial, origin = self.trial, rows.origin(row)
        columns = {
            member: self._values[member][[origin[bundle]]] for bundle in self._urns for member in bundle
        }
        low = {member: trial.low.codecs[member].decode(column)[0] for member, column in columns.items()}
        high = {n: trial.high.codecs[n].decode(column)[0] for n, column in self._translated(columns).items()}
        if self._is_full:
            inputs = {
                n: low.get(n, domain and domain[0]) for n, domain in trial.hypothesis.low.inputs.items()
            }
        else:
            inputs = trial.input(next((origin[bundle] for bundle in self._urns), int(trial.counts.argmax())))
        return intervened(trial.hypothesis, inputs, low, high)

    def _translated(self, low: Mapping[Any, NodeColumn]) -> dict[Any, NodeColumn]:
        return {
            p: self.trial.translate(p, self.trial.group(p, low), self.learned.get(p)) for p in self.parents
        }

    def _urn(self, bundle: tuple[Any, ...]) -> Urn:
        columns = [self._values[member] for member in bundle]
        return Urn.of_distinct(
            columns, np.ones(len(columns[0]), np.int64) if self._is_full else self.trial.counts
        )
