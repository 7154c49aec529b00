"""Interventions on the treeified circuits, in which each path to a node has an input of its own.

All copies of a node that are drawn from one pool have the same distribution. So the exact computation makes
one table for each node, with a block for each pool, and never builds the tree. A sample does walk the tree.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from factored.abstraction.counterexample import Case, Draw, treeified
from factored.abstraction.experiments.case_tables import CaseTable, RowAllowance, TooLargeError, Urn
from factored.abstraction.experiments.trial import RowSource, Trial
from factored.base.errors import InputError, LimitError
from factored.causal.circuits.codecs import NodeColumn
from factored.causal.circuits.nodes import reachable
from factored.lattice.ground import Indices

__all__ = ["MAX_COPIES", "Trees"]

MAX_COPIES = 10_000
"""The most nodes in a tree that is sampled."""

_Path = tuple[Any, ...]
"""The high nodes from a root of the tree up to one copy."""


class _Copy(CaseTable):
    """The outcomes of a high node and its low ones: of one copy, or of all that a table stands for."""

    def __init__(self, name: Hashable, source: RowSource, size: int, *, is_cut: bool = False) -> None:
        super().__init__(source, size)
        self.name, self.is_cut = name, is_cut
        self.parents: dict[Any, _Copy] = {}


class Trees:
    """Each important parent is rerun on a new input: any, or one that keeps its high value.

    A node's unimportant parents are all read from one more input.

    Parameters
    ----------
    paths
        A high edge stands for all low paths through unaligned nodes, not only for low edges.
    copies
        Sample a random part of the tree, with at most this many copies.
    """

    def __init__(
        self,
        trial: Trial,
        compared: Sequence[Hashable],
        *,
        keep_high: bool,
        by_input: bool = False,
        paths: bool = False,
        copies: int | None = None,
    ) -> None:
        self.trial, self.compared = trial, compared
        hypothesis, low, high = trial.hypothesis, trial.hypothesis.low, trial.hypothesis.high
        self.names = high.cone(list(compared))
        self._parents = {name: list(dict.fromkeys(high.parents(name))) for name in self.names}
        everything = np.zeros(trial.size, np.intp)
        self.pools = {name: trial.pool(name) if keep_high else everything for name in self.names}
        self.base_keys = trial.base_keys(self.pools[p] for p in self._parents[high.output] if by_input)
        self._between = {name: tuple(hypothesis.between(name)) if paths else () for name in self.names}
        self._computed, self._unimportant = {}, {}
        for name, parents in self._parents.items():
            computed = self._computed[name] = low.in_order(
                {*hypothesis.alignment[name], *self._between[name]}
            )
            important = {member for parent in parents for member in hypothesis.alignment[parent]}
            read = {parent for member in computed for parent in low.parents(member)}
            self._unimportant[name] = low.in_order(read.difference(important, computed))
        self._others = {
            name: Urn.of_distinct((trial.low_values[each] for each in unimportant), trial.counts)
            for name, unimportant in self._unimportant.items()
            if unimportant
        }
        read = {parent for parents in self._parents.values() for parent in parents}
        self._roots = sorted(
            (name for name in self.names if name not in read or name == high.output), key=repr
        )
        self._urns: dict[tuple[Any, bool, bool], Urn] = {}
        if copies is not None and copies > MAX_COPIES:
            raise LimitError(f"copies is past the limit of {MAX_COPIES:,}")
        self._part = self._random_part(copies) if copies is not None and copies < self._size else None

    @property
    def is_partial(self) -> bool:
        """Whether only a part of the tree is used."""
        return self._part is not None

    @cached_property
    def width(self) -> int:
        """Roughly how many columns one sampled case needs."""
        count = self._size if self._part is None else len(self._part) * max(map(len, self._parents.values()))
        if self._part is None and count > MAX_COPIES:
            raise LimitError(
                f"the treeified circuit is past the limit of {MAX_COPIES:,} nodes for sampling; "
                "copies= takes a random part of it"
            )
        return 4 * count

    @cached_property
    def _size(self) -> int:
        """How many copies the whole tree has."""
        copies: dict[Any, int] = {}
        for name in self.names:
            copies[name] = 1 + sum(copies[parent] for parent in self._parents[name])
        return sum(copies[root] for root in self._roots)

    def _random_part(self, copies: int) -> set[_Path]:
        """Return the paths of the copies whose parents are rerun, adding random leaves while they fit."""
        rng = np.random.default_rng(self.trial.options.seed)
        grown: set[_Path] = {(root,) for root in self._roots}
        leaves: list[_Path] = [(root, parent) for root in self._roots for parent in self._parents[root]]
        if (count := len(grown) + len(leaves)) > copies:
            raise InputError(f"copies must be {count} or more, for the output and its parents")
        while leaves:
            path = leaves.pop(int(rng.integers(len(leaves))))
            if count + len(parents := self._parents[path[-1]]) <= copies:
                count += len(parents)
                grown.add(path)
                leaves += [(*path, parent) for parent in parents]
        return grown

    def changes_a_value(self) -> bool:
        """Return whether any rerun can give a low node another value than it has on the base."""
        trial = self.trial
        rerun = {parent for parents in self._parents.values() for parent in parents}
        return any(len(urn.items) > 1 for urn in self._others.values()) or not all(
            trial.partition(trial.hypothesis.alignment[name]) <= trial.grouped(self.pools[name])
            for name in rerun
        )

    def run(self, source: RowSource, size: int) -> Mapping[Any, CaseTable]:
        """Return the distinct outcomes at each high node that is compared."""
        if self.is_partial and isinstance(source, RowAllowance):
            raise TooLargeError
        copies = self._tables(source) if isinstance(source, RowAllowance) else self._sample(source, size)
        found = {}
        for name in self.compared:
            copy = copies[name]
            low = [copy.columns["low", member] for member in self.trial.hypothesis.alignment[name]]
            found[name] = copy.view(
                self.trial.observation(low, copy.columns["high", name], copy.columns.get("base"))
            )
        return found

    def case(self, name: Hashable, rows: CaseTable, row: int) -> Case:
        """Return a case that gives one of the outcomes."""
        assert isinstance(rows, _Copy)
        origins: dict[tuple[_Copy, int], dict[Any, int]] = {}

        def parents(place: tuple[_Copy, int]) -> dict[Any, tuple[_Copy, int]]:
            origin = origins[place] = place[0].origin(place[1])
            return {parent: (copy, origin["parent", parent]) for parent, copy in place[0].parents.items()}

        order = {each: number for number, each in enumerate(self.names)}
        draws: dict[tuple[_Copy, int], Draw] = {}
        for place in sorted(
            reachable([(rows, row)], lambda p: parents(p).values()), key=lambda p: order[p[0].name]
        ):
            origin = origins[place]
            other = self.trial.input(origin["other"]) if "other" in origin else None
            above = {parent: draws[each] for parent, each in parents(place).items()}
            copy, reference = place[0], self.trial.input(origin["reference"])
            draws[place] = Draw(copy.name, reference, other, above, self._between[copy.name], copy.is_cut)
        return treeified(self.trial.hypothesis, draws[rows, row])

    def _tables(self, allowance: RowAllowance) -> dict[Any, _Copy]:
        tables: dict[Any, _Copy] = {}
        urns: dict[Any, Urn] = {}
        for done, name in enumerate(self.names):
            self.trial.options.advance("scrubbing", done, len(self.names))
            table = tables[name] = _Copy(name, allowance, 1)
            self._start(table, table.draw("reference", self._references(name, in_pools=False)))
            for parent in self._parents[name]:
                self._attach(
                    table, tables[parent], table.draw(("parent", parent), urns[parent], ("pool", parent))
                )
            self._finish(table)
            table.merge()
            urns[name] = Urn(np.arange(table.size), table.weights, table.columns["pool", name])
        return tables

    def _sample(self, rng: np.random.Generator, size: int) -> dict[Any, _Copy]:
        copies = [_Copy(root, rng, size) for root in self._roots]
        for root in copies:
            self._start(root, root.draw("reference", self._references(root.name, in_pools=False)))
        paths: dict[_Copy, _Path] = {root: (root.name,) for root in copies}
        for copy in copies:  # It grows as it is walked.
            for parent in () if copy.is_cut else self._parents[copy.name]:
                path = () if self._part is None else (*paths[copy], parent)
                is_cut = self._part is not None and path not in self._part
                above = copy.parents[parent] = _Copy(parent, rng, size, is_cut=is_cut)
                above.columns["block"] = copy.columns["pool", parent]
                references = self._references(parent, in_pools=True, is_cut=is_cut)
                self._start(above, above.draw("reference", references, "block"))
                copies.append(above)
                paths[above] = path
        for copy in reversed(copies):
            for parent, above in list(copy.parents.items()):
                self._attach(copy, above, copy.note(("parent", parent), np.arange(size)))
            self._finish(copy)
        return {copy.name: copy for copy in reversed(copies)}

    def _from_reference(self, name: Hashable, is_cut: bool) -> dict[Any, NodeColumn]:
        """Return what a copy takes from its input."""
        trial = self.trial
        columns: dict[Any, NodeColumn] = {
            ("pool", each): self.pools[each] for each in (name, *self._parents[name])
        }
        if is_cut or name in trial.hypothesis.high.inputs:
            columns |= {("low", low): trial.low_values[low] for low in trial.hypothesis.alignment[name]}
            columns["high", name] = trial.high_values[name]
        if name == trial.hypothesis.high.output:
            columns["base"] = self.base_keys
        return columns

    def _references(self, name: Hashable, *, in_pools: bool, is_cut: bool = False) -> Urn:
        if (key := (name, in_pools, is_cut)) not in self._urns:
            is_base = name == self.trial.hypothesis.high.output and not in_pools
            counts = self.trial.base_counts if is_base else self.trial.counts
            blocks = self.pools[name] if in_pools else None
            self._urns[key] = Urn.of_distinct(self._from_reference(name, is_cut).values(), counts, blocks)
        return self._urns[key]

    def _start(self, copy: _Copy, reference: Indices) -> None:
        copy.columns = {
            key: column.take(reference, axis=0)
            for key, column in self._from_reference(copy.name, copy.is_cut).items()
        }

    def _attach(self, copy: _Copy, parent: _Copy, rows: Indices) -> None:
        copy.parents[parent.name] = parent
        keys = [
            ("high", parent.name),
            *(("low", low) for low in self.trial.hypothesis.alignment[parent.name]),
        ]
        is_sampled = not isinstance(copy.source, RowAllowance)
        copy.columns |= {
            key: parent.columns[key] if is_sampled else parent.columns[key][rows] for key in keys
        }

    def _finish(self, copy: _Copy) -> None:
        """Compute a node from its parents' columns, and drop those."""
        trial, name = self.trial, copy.name
        if copy.is_cut or name in trial.hypothesis.high.inputs:
            return
        trial.options.deadline.check()
        other = copy.draw("other", self._others[name]) if name in self._others else None
        low, high = (
            {key[1]: c for key, c in copy.columns.items() if key[0] == level} for level in ("low", "high")
        )
        low |= {parent: trial.low_values[parent][other] for parent in self._unimportant[name]}
        group = trial.hypothesis.alignment[name]
        low = trial.low.run(low, copy.size, self._computed[name])
        copy.columns = {key: copy.columns[key] for key in ("base", ("pool", name)) if key in copy.columns}
        copy.columns |= {("low", member): low[member] for member in group}
        copy.columns["high", name] = trial.high.apply(name, high, copy.size)
