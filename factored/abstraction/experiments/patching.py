"""Interchange interventions on the circuits as they stand.

Both circuits advance together, node by node. Only the values that later nodes read are kept, so the exact
distribution over all sets of patched nodes and all sources is often small.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from factored.abstraction.counterexample import Case, interchanged, intervened
from factored.abstraction.experiments.case_tables import CaseTable, Urn, whole
from factored.abstraction.experiments.options import choice
from factored.abstraction.experiments.trial import RowSource, Trial
from factored.abstraction.hypothesis import Hypothesis
from factored.base.errors import InputError, unknown_name
from factored.causal.circuits.codecs import NodeColumn
from factored.causal.circuits.rounding import Rounding
from factored.lattice.count import is_integer
from factored.lattice.ground import Indices, listed_elements

__all__ = ["PatchGroup", "Patching", "patch_groups"]

_LOW, _HIGH = "low", "high"
_Key = tuple[str, Any]


@dataclass(frozen=True)
class PatchGroup:
    """Nodes that are patched together: low ones, and the high node that stands for them if there is one."""

    low: tuple[Any, ...]
    high: tuple[Any, ...]

    @property
    def keys(self) -> list[_Key]:
        """The nodes' columns."""
        return [(_LOW, name) for name in self.low] + [(_HIGH, name) for name in self.high]


def patch_groups(hypothesis: Hypothesis, patch: str | Iterable[Hashable]) -> list[PatchGroup]:
    """Return the groups that "aligned", "middle", "all" or a list of high or low names stands for."""
    low, output = hypothesis.low, hypothesis.high.output
    aligned = {name: PatchGroup(members, (name,)) for name, members in hypothesis.alignment.items()}
    by_low = {name: PatchGroup((name,), ()) for name in low.names}
    by_low |= {member: group for group in aligned.values() for member in group.low}
    if isinstance(patch, str):
        choice("set of nodes to patch (or give a list of nodes):", patch, ("aligned", "middle", "all"))
        chosen = {
            "aligned": aligned.values(),
            "all": by_low.values(),
            "middle": [aligned[n] for n in hypothesis.middle],
        }
        return [group for group in dict.fromkeys(chosen[patch]) if group != aligned[output]]
    known = {name: group for name, group in by_low.items() if len(group.low) == 1} | aligned
    for name in (names := listed_elements(patch)):
        if name in by_low and name not in known:
            raise InputError(f"the low node {name!r} is only a part of {by_low[name].high[0]!r}; patch that")
        if name not in known:
            raise unknown_name("node to patch:", name, known)
    return list(dict.fromkeys(known[name] for name in names))


class Patching:
    """Random groups are patched, each from a random source: any input, or one that keeps the high value."""

    def __init__(
        self,
        trial: Trial,
        chosen: Sequence[PatchGroup],
        compared: Sequence[Hashable],
        *,
        size: int | Iterable[int] | None = None,
        shared_source: bool = False,
        keep_high: bool = False,
        by_input: bool = False,
    ) -> None:
        self.trial, self.compared = trial, compared
        self.sizes = _sizes(size, len(chosen))
        self._values = {(_LOW, name): column for name, column in trial.low_values.items()}
        self._values |= {(_HIGH, name): column for name, column in trial.high_values.items()}
        self._group_of = {key: group for group in chosen for key in group.keys}
        order = self._schedule()
        self._unmoved = self._unmoved_among(order)
        read = {key for step in order for key in self._reads(step)} | {(_HIGH, name) for name in compared}
        self._steps = [step for step in order if step in read or step in self._group_of]
        self.width = len(self._steps)
        self._last_read = {key: i for i, step in enumerate(self._steps) for key in (step, *self._reads(step))}
        drawn = dict.fromkeys(self._group_of[step] for step in self._steps if step in self._group_of)
        self._pools = {group: trial.pool(group.high[0]) for group in drawn if keep_high and group.high}

        # What a case takes from its base input.
        self._from_base: dict[Any, NodeColumn] = {
            ("pool", group): pool for group, pool in self._pools.items()
        }
        self._from_base |= {step: self._values[step] for step in self._steps if step in self._unmoved}
        self.base_keys = self._from_base["base"] = trial.base_keys(
            self._from_base.values() if by_input else ()
        )
        self._bases = Urn.of_distinct(self._from_base.values(), trial.base_counts)
        columns = {group: [self._values[key] for key in group.keys] for group in drawn}
        everything = [column for group in drawn for column in columns[group]]
        self._shared = Urn.of_distinct(everything, trial.counts) if shared_source else None
        self._sources = {group: self._source_urn(columns[group], self._pools.get(group)) for group in drawn}
        # The groups whose patching makes a case count as patched. Some may have no effect at all.
        inner = [group for group in chosen if group.low[0] not in trial.hypothesis.low.inputs]
        counted = (inner or list(chosen)) if len(compared) == 1 and not keep_high else []
        self._is_always_patched = bool(counted and self.sizes) and self.sizes[0] > len(chosen) - len(counted)
        self._counted = [] if self._is_always_patched else counted
        self._idle = [group for group in self._counted if group not in drawn]
        self._coins = {
            group: self._coin(len(chosen) - earlier) for earlier, group in enumerate([*drawn, *self._idle])
        }
        sets_of_each_size = whole([math.comb(len(chosen), k) for k in self.sizes])
        self._how_many = Urn(np.array(self.sizes), sets_of_each_size) if self.sizes else None

    def changes_a_value(self) -> bool:
        """Return whether any patch can give a low node another value than it has on the base."""
        trial = self.trial
        return self.sizes != [0] and not all(
            trial.partition(group.low) <= trial.grouped(self._pools.get(group)) for group in self._sources
        )

    def run(self, source: RowSource, size: int) -> Mapping[Any, CaseTable]:
        """Return the distinct outcomes at each high node that is compared."""
        trial, rows, found = self.trial, CaseTable(source, size), {}
        base = rows.draw("base", self._bases)
        rows.columns = {key: column.take(base, axis=0) for key, column in self._from_base.items()}
        if self._counted:
            rows.columns["patched"] = np.zeros(rows.size, np.bool_)
        if self._how_many:
            left = rows.draw("size", self._how_many)
            rows.columns["left"] = left
        if self._shared:
            shared = rows.draw("shared", self._shared)
            rows.columns["shared"] = shared
        for number, step in enumerate(self._steps):
            trial.options.deadline.check()
            group = self._group_of.get(step)
            if group and group not in rows.columns:
                self._draw(rows, group)
            self._compute(rows, step, group)
            level, name = step
            if level == _HIGH and name in self.compared:
                found[name] = self._observed(rows, name)
            for key in {step, *self._reads(step)}:
                if self._last_read[key] == number:
                    del rows.columns[key]
        return found

    def case(self, name: Hashable, rows: CaseTable, row: int) -> Case:
        """Return a case that gives one of the outcomes, with no patch that it can do without."""
        hypothesis, origin = self.trial.hypothesis, rows.origin(row)
        base = self.trial.input(origin["base"])
        sources = {
            group: self.trial.input(origin[group]) for group in self._sources if origin.get(group, -1) >= 0
        }

        def built(patched: Iterable[PatchGroup]) -> Case:
            return interchanged(hypothesis, base, {low: sources[g] for g in patched for low in g.low})

        def outcome(case: Case) -> tuple[Any, ...]:
            return case.high_trace[name], *(case.low_trace[member] for member in hypothesis.alignment[name])

        def suffices(patched: Sequence[PatchGroup]) -> bool:
            self.trial.options.deadline.check()
            low = {node: full.low_patches[node] for group in patched for node in group.low}
            high = {node: full.high_patches[node] for group in patched for node in group.high}
            return Rounding(scale=0).alike(outcome(intervened(hypothesis, base, low, high)), outcome(full))

        full = built(sources)
        needed = _shrunk(list(sources), suffices)
        return full if len(needed) == len(sources) else built(needed)

    def _observed(self, rows: CaseTable, name: Hashable) -> CaseTable:
        """Return the rows with only the columns that are reported for a high node."""
        hypothesis = self.trial.hypothesis
        for group in self._idle:
            self._toss(rows, group)
        low = [rows.columns[_LOW, member] for member in hypothesis.alignment[name]]
        base = rows.columns["base"] if name == hypothesis.high.output else None
        columns = self.trial.observation(low, rows.columns[_HIGH, name], base)
        observed = rows.view(columns | {"patched": rows.columns["patched"]} if self._counted else columns)
        if self._is_always_patched:
            observed.columns["patched"] = np.ones(observed.size, np.bool_)
        return observed

    def _toss(self, rows: CaseTable, group: PatchGroup) -> Indices:
        """Return, for each row, 1 if a group is patched and else 0."""
        if self.sizes:
            rows.columns["block"] = rows.columns["left"]
        patched = rows.draw("coin", self._coins[group], "block" if self.sizes else None)
        if self.sizes:
            rows.columns["left"] = rows.columns["left"] - patched
        if group in self._counted:
            rows.columns["patched"] = rows.columns["patched"] | (patched > 0)
        return patched

    def _draw(self, rows: CaseTable, group: PatchGroup) -> None:
        """Add the column of a group's source, which is -1 where the group is not patched."""
        patched = self._toss(rows, group)
        if self._shared:
            drawn = rows.note(group, np.where(patched, rows.columns["shared"], -1))
        else:
            pool = rows.columns.pop(("pool", group), None)
            rows.columns["block"] = patched if pool is None else np.where(patched, pool + 1, 0)
            drawn = rows.draw(group, self._sources[group], "block")
        rows.columns[group] = drawn

    def _compute(self, rows: CaseTable, step: _Key, group: PatchGroup | None) -> None:
        level, name = step
        if step not in self._unmoved:
            evaluator = self.trial.low if level == _LOW else self.trial.high
            parents = [rows.columns[parent] for parent in self._parents(step)]
            rows.columns[step] = evaluator.mechanisms[name](parents, rows.size)
        if group:
            source, own = rows.columns[group], rows.columns[step]
            is_patched = (source >= 0).reshape(-1, *[1] * (own.ndim - 1))
            rows.columns[step] = np.where(is_patched, self._values[step].take(source, axis=0), own)

    def _parents(self, step: _Key) -> list[_Key]:
        level, name = step
        circuit = self.trial.hypothesis.low if level == _LOW else self.trial.hypothesis.high
        return [(level, parent) for parent in circuit.parents(name)]

    def _reads(self, step: _Key) -> list[Any]:
        level, name = step
        members = self.trial.hypothesis.alignment[name] if level == _HIGH and name in self.compared else ()
        group = [self._group_of[step]] if step in self._group_of else []
        parents = [] if step in self._unmoved else self._parents(step)
        return [*parents, *((_LOW, member) for member in members), *group]

    def _unmoved_among(self, steps: Sequence[_Key]) -> set[_Key]:
        """Return the nodes whose parents no patch can reach."""
        unmoved: set[_Key] = set()
        for step in steps:
            if all(parent in unmoved and parent not in self._group_of for parent in self._parents(step)):
                unmoved.add(step)
        return unmoved

    def _schedule(self) -> list[_Key]:
        """Order the nodes that matter so that each high node comes right after its low ones."""
        hypothesis = self.trial.hypothesis
        done: dict[_Key, None] = {}
        stack = [(_HIGH, name) for name in sorted(self.compared, key=repr, reverse=True)]
        above = {
            (_LOW, member): (_HIGH, name)
            for name, members in hypothesis.alignment.items()
            for member in members
        }
        wanted = set(hypothesis.high.cone(list(self.compared)))

        def missing(step: _Key) -> list[_Key]:
            members = hypothesis.alignment.get(step[1], ()) if step[0] == _HIGH else ()
            return [key for key in (*((_LOW, m) for m in members), *self._parents(step)) if key not in done]

        while stack:
            if needed := missing(stack[-1]):
                stack += reversed(needed)
                continue
            step = stack.pop()
            done[step] = None
            if step in above and above[step][1] in wanted and not missing(above[step]):
                stack.append(above[step])
        return list(done)

    def _source_urn(self, columns: Sequence[NodeColumn], pool: Indices | None) -> Urn:
        """Return the urn whose block 0 holds only -1, and whose later blocks are the pools."""
        urn = Urn.of_distinct(columns, self.trial.counts, pool)
        return Urn(
            np.append(-1, urn.items),
            np.append(np.ones(1, urn.weights.dtype), urn.weights),
            np.append(0, urn.blocks + 1),
        )

    def _coin(self, remaining: int) -> Urn:
        """Return the urn that says whether to patch a group, given how many of the `remaining` are due."""
        if not self.sizes:
            return Urn(np.arange(2), np.ones(2, np.int64))
        due = np.arange(min(remaining, max(self.sizes)) + 1)
        weights = np.concatenate([remaining - due, due])
        possible = weights > 0
        return Urn(np.repeat([0, 1], len(due))[possible], weights[possible], np.tile(due, 2)[possible])


def _shrunk(kept: list[PatchGroup], suffices: Callable[[list[PatchGroup]], bool]) -> list[PatchGroup]:
    """Drop long runs of groups and then shorter ones, until no single group can go."""
    run = len(kept)
    while run:
        before = len(kept)
        for start in reversed(range(0, before, run)):
            if suffices(fewer := kept[:start] + kept[start + run :]):
                kept = fewer
        run = run // 2 or int(len(kept) < before)
    return kept


def _sizes(size: int | Iterable[int] | None, count: int) -> list[int]:
    if size is None:
        return []
    sizes = listed_elements(size) if isinstance(size, Iterable) else [size]
    if not sizes or not all(is_integer(each) and 0 <= int(each) <= count for each in sizes):
        raise InputError(
            f"size must be one or more numbers from 0 to {count}, the count of nodes to patch, not {size!r}"
        )
    return sorted(set(map(int, sizes)))
