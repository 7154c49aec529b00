"""Forecasting from a sketch alone which rules its model will break.

A forecast takes a tenth of a millisecond and is nearly always right. The built model is judged in full.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from factored.base.claim import Claim
from factored.databases.networks.checklist import masks_of
from factored.databases.networks.separation import close_under, roll
from factored.inference.search import costs
from factored.inference.search.networks.sketches.mechanism import Equations
from factored.inference.search.networks.sketches.problem import Problem
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.lattice.bitsets import from_mask

__all__ = ["Balls", "Forecast", "Forecaster"]


class Balls(NamedTuple):
    """For each node, the columns whose ball it sends to its parents, and to its children."""

    up: list[int]
    down: list[int]


class _View(NamedTuple):
    """Where balls start and end, and the nodes that read other parents than in the sketch."""

    left: list[int]
    right: list[int]
    parents: dict[int, tuple[int, ...]]


class _RuleTable(NamedTuple):
    """What blocks balls under some equations, and one or two graphs. A separation in either one holds."""

    known: list[int]
    unknown: list[int]
    views: list[_View]


def _add(view: _View, nodes: Sequence[int], left: int, right: int) -> None:
    for node in nodes:
        view.left[node] |= left
        view.right[node] |= right


class Forecaster:
    """The rules as the columns of bit masks.

    Each rule has the column of its place in `rules`. A gate can hide a dependence at some values of what is
    given, so with `contexts`, a rule that demands a dependence has further columns for other such values.

    Attributes
    ----------
    dependences, all_rules, everything
        The masks of the rules that demand a dependence, of all rules, and of all columns.
    zero, one
        For each node, the columns of dependences in which it is given to be 0, and not to be.
    heavy
        The orthogonalities that separate more than one pair, more than two, and more than three.
    """

    def __init__(self, problem: Problem, *, contexts: bool) -> None:
        self.problem = problem
        dependences = sorted((r for r in problem.rules if not r.is_orthogonal), key=lambda r: -len(r.given))
        self.rules = [*dependences, *(rule for rule in problem.rules if rule.is_orthogonal)]
        self.dependences = (1 << len(dependences)) - 1
        self.all_rules = (1 << len(self.rules)) - 1
        columns = self.rules.copy()
        zeros: list[Sequence[int]] = [()] * len(columns)
        self._blocks: list[tuple[int, int]] = []
        for least, chosen in (
            ((1, slice(None)), (2, slice(0, None, 2)), (2, slice(1, None, 2))) if contexts else ()
        ):
            block = [rule for rule in dependences if len(rule.given) >= least]
            self._blocks.append((len(columns), (1 << len(block)) - 1))
            columns += block
            zeros += [rule.given[chosen] for rule in block]
        self.everything = (1 << len(columns)) - 1
        sides: tuple[Sequence[Sequence[int]], ...] = (
            [r.left for r in columns],
            [r.right for r in columns],
            [r.given for r in columns],
            zeros,
        )
        self._left, self._right, self._given, self.zero = (
            [masks.get(node, 0) for node in range(problem.count)] for masks in map(masks_of, sides)
        )
        self._given_derived = [node for node in problem.formulas if self._given[node]]
        with_values = self.everything ^ self.all_rules ^ self.dependences
        self.one = [self._given[n] & with_values ^ self.zero[n] for n in range(problem.count)]
        self._passes, self._width = 0.0, 1 + len(columns) / costs.COLUMNS_PER_PASS
        pairs = [len(rule.left) * len(rule.right) if rule.is_orthogonal else 1 for rule in self.rules]
        self.heavy = [from_mask(np.array(pairs) > least) for least in (1, 2, 3)]
        self.table = lru_cache(maxsize=8)(self._table)

    def charge(self, nodes: int) -> None:
        """Count the work of a pass over so many nodes."""
        self._passes += nodes * self._width

    def spent(self) -> int:
        """Return the work since the last call."""
        conflicts, self._passes = divmod(self._passes, costs.NODES_PER_CONFLICT)
        return 1 + int(conflicts)

    def _table(self, equations: Equations) -> _RuleTable:
        problem = self.problem
        self.charge(2 * len(problem.names))
        known = self._given.copy()
        implied = list(equations.mechanisms.items())
        for node in self._given_derived:
            if node in equations.derived:
                implied += [(node, problem.formulas[node]), (node, equations.derived[node])]
        close_under(known, implied, self.everything)
        for source, variable in equations.owner.items():
            if problem.sizes[source] > 2:
                known[problem.proxies[variable]] = known[source]
        unknown = [self.everything ^ mask if mask else self.everything for mask in known]
        # A derived variable that no rule gives is left out: its balls start and end at its arguments.
        plain = _View(self._left.copy(), self._right.copy(), {})
        later = []
        for node, formula in equations.derived.items():
            if self._given[node]:
                plain.parents[node] = formula.arguments
                continue
            left, right = self._left[node], self._right[node]
            if formula is not problem.formulas[node]:
                hidden = self.everything
                for argument in problem.formulas[node].arguments:
                    hidden &= known[argument]
                left, right = left ^ left & hidden, right ^ right & hidden
            if node in equations.cancelled:
                later.append((node, left, right))
            else:
                _add(plain, formula.arguments, left, right)
        if not equations.cancelled:
            return _RuleTable(known, unknown, [plain])
        leaves = {node for node, _, _ in later}
        inner = {node: terms for node, terms in equations.cancelled.items() if node not in leaves}
        second = _View(plain.left.copy(), plain.right.copy(), plain.parents | inner)
        for node, left, right in later:
            _add(plain, equations.derived[node].arguments, left, right)
            _add(second, equations.cancelled[node], left, right)
        return _RuleTable(known, unknown, [plain, second])

    def mask(self, claims: Iterable[Claim]) -> int:
        """Return the columns of some rules. One that an outcome occurs has none."""
        wanted = set(claims)
        return from_mask(np.array([rule.claim in wanted for rule in self.rules], dtype=np.bool_))

    def folded(self, columns: int) -> int:
        """Return the rules that have one of some columns."""
        rules = columns & self.all_rules
        for shift, block in self._blocks:
            rules |= columns >> shift & block
        return rules

    def columns(self, rules: int) -> int:
        """Return all the columns of some rules."""
        columns = rules
        for shift, block in self._blocks:
            columns |= (rules & block) << shift
        return columns


class Forecast:
    """The rules that a sketch is expected to break.

    Attributes
    ----------
    broken_at_first_sight
        Their mask, but for what cancels only when sums are multiplied out. It takes half the time.
    """

    def __init__(self, forecaster: Forecaster, sketch: Sketch) -> None:
        self.sketch, self.forecaster = sketch, forecaster
        table = forecaster.table(sketch.equations)
        self._view, *self._other_views = table.views
        self._order = (
            [*dict.fromkeys([*sketch.order, *self._view.parents])] if self._view.parents else sketch.order
        )
        self._passes, self._bounces = table.unknown, table.known
        if any(mechanism.gates for mechanism in sketch.mechanisms):
            self._apply_gates()
        self.from_left = self._rolled(self._view, self._view.left)
        self._connected = self._arrived(self.from_left, self._view)
        self.broken_at_first_sight = forecaster.folded(self._connected) ^ forecaster.dependences

    @cached_property
    def broken(self) -> int:
        """The mask of the rules that are expected to break."""
        connected = self._connected
        for view in self._other_views:
            connected &= self._arrived(self._rolled(view, view.left), view)
        return self.forecaster.folded(connected) ^ self.forecaster.dependences

    def _arrived(self, balls: Balls, view: _View) -> int:
        arrived, down, right = 0, balls.down, view.right
        for node in self._order:
            arrived |= down[node] & right[node]
        return arrived

    @cached_property
    def from_right(self) -> Balls:
        """The balls that start from each rule's right side."""
        return self._rolled(self._view, self._view.right)

    def open_edges(self, columns: int) -> list[tuple[int, int]]:
        """Return the edges, from a node to a declared variable, on which the sides of a column meet."""
        sketch, left, right = self.sketch, self.from_left, self.from_right
        return [
            (parent, variable)
            for source, variable in sketch.equations.owner.items()
            for node in {source, variable}
            for up, down in ((left.up, right.down), (right.up, left.down))
            if up[node] & columns
            for parent in sketch.parents[node]
            if down[parent] & columns
        ]

    def open_variables(self, columns: int) -> list[int]:
        """Return the declared variables that, or whose sources, both sides of some column reach."""
        left, right = self.from_left.down, self.from_right.down
        return [
            variable
            for source, variable in self.sketch.equations.owner.items()
            if (left[variable] & right[variable] | left[source] & right[source]) & columns
        ]

    def _rolled(self, view: _View, start: list[int]) -> Balls:
        self.forecaster.charge(len(self._order))
        parents = self.sketch.parents.copy()
        for node, arguments in view.parents.items():
            parents[node] = arguments
        return Balls(*roll(self._order, parents, start, self._passes, self._bounces))

    def _watched(self, node: int) -> tuple[int, ...]:
        """Return the nodes that a proxy or a corner shows when it is 1."""
        (watched,) = self.sketch.parents[node]
        return (
            (watched, *self.sketch.terms_of_corner(watched))
            if node in self.sketch.problem.corners
            else (watched,)
        )

    def _apply_gates(self) -> None:
        """Block the nodes that a given 0 forces below it, and the bits that a given 1 forces above it."""
        forecaster, sketch, problem = self.forecaster, self.sketch, self.sketch.problem
        gates = {mechanism.source: mechanism.gates for mechanism in sketch.mechanisms if mechanism.gates}
        gated = [
            (node, gates[node]) if node in gates else (node, self._watched(node))
            for node in self._order
            if node in gates or problem.proxies.start <= node < problem.corners.stop
        ]
        narrow = {source for source, stick in sketch.sticks.items() if stick.other is not None}
        zero, one, everything = forecaster.zero.copy(), forecaster.one.copy(), forecaster.everything
        self._passes, self._bounces = passes, bounces = self._passes.copy(), self._bounces.copy()
        for node, above in reversed(gated):
            for parent in above if one[node] else ():
                one[parent] |= one[node]
                has_choice = (
                    problem.sizes[parent] > 2 and parent not in narrow and sketch.is_random_source(parent)
                )
                if node not in gates or not has_choice:
                    bounces[parent] |= one[node]
                    passes[parent] &= everything ^ one[node]
        impossible = 0
        for node, above in gated:
            forced = 0
            for parent in above:
                forced |= zero[parent]
            if forced:
                zero[node] |= forced
                impossible |= forced & one[node]
                free = everything ^ forced
                passes[node] &= free
                bounces[node] &= free
        if impossible:
            possible = everything ^ impossible
            for node in self._order:
                passes[node] &= possible
