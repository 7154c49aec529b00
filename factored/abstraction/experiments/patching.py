"""Interchange interventions on the circuits as they stand.

Both circuits advance together, node by node. Only the values that later nodes read are kept, so the exact
distribution over all sets of patched nodes and all sources is often small.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from factored.abstraction.counterexample import Case, alike, interchanged, intervened
from factored.abstraction.experiments.rows import Rows, Urn, whole
from factored.abstraction.experiments.shared_values import Source, Workspace
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.methods.options import choice
from factored.base.errors import InputError, unknown_name
from factored.causal.circuits.batch import Column
from factored.lattice.ground import Indices, listed_elements

__all__ = ["Patching", "Site", "sites"]

_LOW, _HIGH = "low", "high"
_Key = tuple[str, Any]


@dataclass(frozen=True)
class Site:
    """Nodes that are patched together: low ones, and the high node that stands for them if there is one."""

    low: tuple[Any, ...]
    high: tuple[Any, ...]

    @property
    def keys(self) -> list[_Key]:
        """The nodes' columns."""
        return [(_LOW, name) for name in self.low] + [(_HIGH, name) for name in self.high]


def sites(hypothesis: Hypothesis, patch: str | Iterable[Hashable]) -> list[Site]:
    """Return the sites that "aligned", "middle", "all" or a list of high or low names stands for."""
    low, output = hypothesis.low, hypothesis.high.output
    aligned = {name: Site(group, (name,)) for name, group in hypothesis.alignment.items()}
    by_low = {name: Site((name,), ()) for name in low.names}
    by_low |= {member: site for site in aligned.values() for member in site.low}
    if isinstance(patch, str):
        choice("set of nodes to patch (or give a list of nodes):", patch, ("aligned", "middle", "all"))
        chosen = {
            "aligned": aligned.values(),
            "all": by_low.values(),
            "middle": [aligned[n] for n in hypothesis.middle],
        }
        return [site for site in dict.fromkeys(chosen[patch]) if site != aligned[output]]
    known = {name: site for name, site in by_low.items() if len(site.low) == 1} | aligned
    for name in (names := listed_elements(patch)):
        if name in by_low and name not in known:
            raise InputError(f"the low node {name!r} is only a part of {by_low[name].high[0]!r}; patch that")
        if name not in known:
            raise unknown_name("node to patch:", name, known)
    return list(dict.fromkeys(known[name] for name in names))


class Patching:
    """Random sites are patched, each from a random source: any input, or one that keeps the high value."""

    def __init__(
        self,
        space: Workspace,
        chosen: Sequence[Site],
        compared: Sequence[Hashable],
        *,
        size: int | Iterable[int] | None = None,
        shared_source: bool = False,
        keep_high: bool = False,
        by_input: bool = False,
    ) -> None:
        self.space, self.compared = space, compared
        self.sizes = _sizes(size, len(chosen))
        self._values = {(_LOW, name): column for name, column in space.low_values.items()}
        self._values |= {(_HIGH, name): column for name, column in space.high_values.items()}
        self._site_of = {key: site for site in chosen for key in site.keys}
        order = self._schedule()
        self._unmoved = self._unmoved_among(order)
        read = {key for step in order for key in self._reads(step)} | {(_HIGH, name) for name in compared}
        self._steps = [step for step in order if step in read or step in self._site_of]
        self.width = len(self._steps)
        self._last_read = {key: i for i, step in enumerate(self._steps) for key in (step, *self._reads(step))}
        drawn = dict.fromkeys(self._site_of[step] for step in self._steps if step in self._site_of)
        self._pools = {site: space.pool(site.high[0]) for site in drawn if keep_high and site.high}

        # What a case takes from its base input.
        self._from_base: dict[Any, Column] = {("pool", site): pool for site, pool in self._pools.items()}
        self._from_base |= {step: self._values[step] for step in self._steps if step in self._unmoved}
        self.base_keys = self._from_base["base"] = space.base_keys(
            self._from_base.values() if by_input else ()
        )
        self._bases = Urn.of_distinct(self._from_base.values(), space.base_counts)
        columns = {site: [self._values[key] for key in site.keys] for site in drawn}
        everything = [column for site in drawn for column in columns[site]]
        self._shared = Urn.of_distinct(everything, space.counts) if shared_source else None
        self._sources = {site: self._source_urn(columns[site], self._pools.get(site)) for site in drawn}
        self._coins = {site: self._coin(len(chosen) - earlier) for earlier, site in enumerate(drawn)}
        sets_of_each_size = whole([math.comb(len(chosen), k) for k in self.sizes])
        self._how_many = Urn(np.array(self.sizes), sets_of_each_size) if self.sizes else None

    def changes_a_value(self) -> bool:
        """Return whether any patch can give a low node another value than it has on the base."""
        partition = self.space.partition
        return self.sizes != [0] and any(
            not partition([self._values[_LOW, name] for name in site.low])
            <= partition([self._pools[site]] if site in self._pools else [])
            for site in self._sources
        )

    def run(self, source: Source, size: int) -> Mapping[Any, Rows]:
        """Return the distinct outcomes at each high node that is compared."""
        space, rows, found = self.space, Rows(source, size), {}
        base = rows.draw("base", self._bases)
        rows.columns = {key: column.take(base, axis=0) for key, column in self._from_base.items()}
        if self._how_many:
            left = rows.draw("size", self._how_many)
            rows.columns["left"] = left
        if self._shared:
            shared = rows.draw("shared", self._shared)
            rows.columns["shared"] = shared
        for number, step in enumerate(self._steps):
            space.settings.deadline.check()
            site = self._site_of.get(step)
            if site and site not in rows.columns:
                self._draw(rows, site)
            self._compute(rows, step, site)
            level, name = step
            if level == _HIGH and name in self.compared:
                low = [rows.columns[_LOW, member] for member in space.hypothesis.alignment[name]]
                base_key = rows.columns["base"] if name == space.hypothesis.high.output else None
                found[name] = rows.view(space.observation(low, rows.columns[step], base_key))
            for key in {step, *self._reads(step)}:
                if self._last_read[key] == number:
                    del rows.columns[key]
        return found

    def case(self, name: Hashable, rows: Rows, row: int) -> Case:
        """Return a case that gives one of the outcomes, with no patch that it can do without."""
        hypothesis, origin = self.space.hypothesis, rows.origin(row)
        base = self.space.input(origin["base"])
        sources = {
            site: self.space.input(origin[site]) for site in self._sources if origin.get(site, -1) >= 0
        }

        def built(patched: Iterable[Site]) -> Case:
            return interchanged(
                hypothesis, base, {low: sources[site] for site in patched for low in site.low}
            )

        def outcome(patched: Sequence[Site]) -> tuple[Any, ...]:
            self.space.settings.deadline.check()
            low = {n: full.low_patches[n] for site in patched for n in site.low}
            case = intervened(
                hypothesis, base, low, {n: full.high_patches[n] for s in patched for n in s.high}
            )
            return case.high_trace[name], *(case.low_trace[member] for member in hypothesis.alignment[name])

        full = built(sources)
        wanted = outcome(list(sources))
        return built(_shrunk(list(sources), lambda fewer: alike(outcome(fewer), wanted, scale=0)))

    def _draw(self, rows: Rows, site: Site) -> None:
        """Add the column of a site's source, which is -1 where the site is not patched."""
        if self.sizes:
            rows.columns["block"] = rows.columns["left"]
        patched = rows.draw("coin", self._coins[site], "block" if self.sizes else None)
        if self.sizes:
            rows.columns["left"] = rows.columns["left"] - patched
        if self._shared:
            drawn = rows.note(site, np.where(patched, rows.columns["shared"], -1))
        else:
            rows.columns["block"] = (
                patched * (rows.columns.pop(("pool", site)) + 1) if site in self._pools else patched
            )
            drawn = rows.draw(site, self._sources[site], "block")
        rows.columns[site] = drawn

    def _compute(self, rows: Rows, step: _Key, site: Site | None) -> None:
        level, name = step
        if step not in self._unmoved:
            evaluator = self.space.low if level == _LOW else self.space.high
            parents = [rows.columns[parent] for parent in self._parents(step)]
            rows.columns[step] = evaluator.mechanisms[name](parents, rows.size)
        if site:
            source, own = rows.columns[site], rows.columns[step]
            is_patched = (source >= 0).reshape(-1, *[1] * (own.ndim - 1))
            rows.columns[step] = np.where(is_patched, self._values[step].take(source, axis=0), own)

    def _parents(self, step: _Key) -> list[_Key]:
        level, name = step
        circuit = self.space.hypothesis.low if level == _LOW else self.space.hypothesis.high
        return [(level, parent) for parent in circuit.parents(name)]

    def _reads(self, step: _Key) -> list[Any]:
        level, name = step
        group = self.space.hypothesis.alignment[name] if level == _HIGH and name in self.compared else ()
        site = [self._site_of[step]] if step in self._site_of else []
        parents = [] if step in self._unmoved else self._parents(step)
        return [*parents, *((_LOW, member) for member in group), *site]

    def _unmoved_among(self, steps: Sequence[_Key]) -> set[_Key]:
        """Return the nodes whose parents no patch can reach."""
        unmoved: set[_Key] = set()
        for step in steps:
            if all(parent in unmoved and parent not in self._site_of for parent in self._parents(step)):
                unmoved.add(step)
        return unmoved

    def _schedule(self) -> list[_Key]:
        """Order the nodes that matter so that each high node comes right after its low ones."""
        hypothesis = self.space.hypothesis
        done: dict[_Key, None] = {}
        stack = [(_HIGH, name) for name in sorted(self.compared, key=repr, reverse=True)]
        above = {
            (_LOW, member): (_HIGH, name) for name, group in hypothesis.alignment.items() for member in group
        }
        wanted = set(hypothesis.high.cone(list(self.compared)))

        def missing(step: _Key) -> list[_Key]:
            group = hypothesis.alignment.get(step[1], ()) if step[0] == _HIGH else ()
            return [key for key in (*((_LOW, m) for m in group), *self._parents(step)) if key not in done]

        while stack:
            if needed := missing(stack[-1]):
                stack += reversed(needed)
                continue
            step = stack.pop()
            done[step] = None
            if step in above and above[step][1] in wanted and not missing(above[step]):
                stack.append(above[step])
        return list(done)

    def _source_urn(self, columns: Sequence[Column], pool: Indices | None) -> Urn:
        """Return the urn whose block 0 holds only -1, and whose later blocks are the pools."""
        urn = Urn.of_distinct(columns, self.space.counts, pool)
        return Urn(
            np.append(-1, urn.items),
            np.append(np.ones(1, urn.weights.dtype), urn.weights),
            np.append(0, urn.blocks + 1),
        )

    def _coin(self, remaining: int) -> Urn:
        """Return the urn that says whether to patch a site, given how many of the `remaining` are due."""
        if not self.sizes:
            return Urn(np.arange(2), np.ones(2, np.int64))
        due = np.arange(min(remaining, max(self.sizes)) + 1)
        weights = np.concatenate([remaining - due, due])
        possible = weights > 0
        return Urn(np.repeat([0, 1], len(due))[possible], weights[possible], np.tile(due, 2)[possible])


def _shrunk(kept: list[Site], suffices: Callable[[list[Site]], bool]) -> list[Site]:
    """Drop long runs of sites and then shorter ones, until no single site can go."""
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
    if not sizes or not all(isinstance(each, int | np.integer) and 0 <= each <= count for each in sizes):
        raise InputError(
            f"size must be one or more numbers from 0 to {count}, the count of nodes to patch, not {size!r}"
        )
    return sorted(set(map(int, sizes)))
