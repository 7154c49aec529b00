"""Sketches: the graph of a network model and the kind of each node, without its rows."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from factored.databases.networks.node import MAX_NODE_CELLS
from factored.inference.search import costs
from factored.inference.search.networks.sketches.mechanism import (
    LISTED,
    RANDOM,
    Change,
    Equations,
    Mechanism,
    Stick,
    formulas_of,
)
from factored.inference.search.networks.sketches.problem import Problem
from factored.lattice.bitsets import union

__all__ = ["Sketch"]


class Sketch:
    """A mechanism for each declared variable, with no cycle.

    The *proxy* of a source is a hidden bit that can be 1 only where the source is 1. To the distribution it
    is one more child of the source. Yet the source has a factor that matters only where its proxy is 0.

    The *corner* of a variable that is the sum of two sources, modulo 3 or more, is such a child too. Each
    source then takes only two values, so one value of the sum shows both. Only there can the corner be 1.

    Attributes
    ----------
    parents
        The parents of each node. Those of a derived variable that is no source are its whole scope.
    order
        The declared variables and their ancestors, parents first.
    """

    def __init__(
        self,
        problem: Problem,
        mechanisms: Sequence[Mechanism],
        equations: Equations,
        parents: list[tuple[int, ...]],
        order: list[int],
    ) -> None:
        self.problem, self.mechanisms, self.equations = problem, mechanisms, equations
        self.parents, self.order = parents, order

    @staticmethod
    def of(problem: Problem, mechanisms: Sequence[Mechanism]) -> "Sketch | None":
        """Return the sketch with these mechanisms, or None if they do not fit together."""
        parents: list[tuple[int, ...]] = [()] * problem.count
        for node, formula in problem.formulas.items():
            parents[node] = formula.arguments
        for variable, proxy in zip(problem.declared, problem.proxies, strict=True):
            parents[proxy] = parents[problem.corners[variable]] = (variable,)
        plain = [Mechanism(variable) for variable in problem.declared]
        equations = Equations(problem, {variable: variable for variable in problem.declared}, {}, ())
        empty = Sketch(problem, plain, equations, parents, list(problem.declared))
        return empty.changed(dict(enumerate(mechanisms)), MAX_NODE_CELLS)

    def changed(self, change: Change, most_rows: int = costs.MOST_ROWS) -> "Sketch | None":
        """Return the sketch after a change, or None if it makes a cycle or too many rows, or loses a tie."""
        problem, mechanisms, parents = self.problem, list(self.mechanisms), self.parents.copy()
        rewritten = [v for v, new in change.items() if new.algebra != mechanisms[v].algebra]
        owner, formulas = self.equations.owner, self.equations.mechanisms
        if rewritten:
            owner, formulas = owner.copy(), formulas.copy()
        for variable in rewritten:
            del owner[source := mechanisms[variable].source]
            formulas.pop(source, None)
            formulas.pop(variable, None)
            parents[source] = problem.formulas[source].arguments if source in problem.formulas else ()
        for variable, new in change.items():
            old, mechanisms[variable] = mechanisms[variable], new
            if len(new.parents) > len(old.parents) and problem.rows(new.parents) > most_rows:
                return None
            if new.offset and problem.rows(dict(new.offset)) > most_rows:
                return None
            parents[new.source] = new.parents
        for variable in rewritten:
            if owner.setdefault(source := mechanisms[variable].source, variable) != variable:
                return None
            formulas |= formulas_of(problem, variable, mechanisms[variable])
            parents[problem.proxies[variable]] = (source,)
            if source != variable:
                parents[variable] = formulas[variable].arguments
        if (order := _sorted(problem.declared, parents)) is None:
            return None
        if rewritten and any(node in problem.remainders and node not in owner for node in order):
            return None
        equations = Equations(problem, owner, formulas, order) if rewritten else self.equations
        sketch = Sketch(problem, mechanisms, equations, parents, order)
        is_tied = all(
            a in sketch.inputs(b) or b in sketch.inputs(a)
            for a, b in problem.ties
            if a in change or b in change
        )
        return sketch if is_tied else None

    def inputs(self, variable: int) -> tuple[int, ...]:
        """Return all that a declared variable reads, through its source or beside it."""
        source, parents = self.mechanisms[variable][:2]
        return parents if source == variable else tuple(sorted({*parents, *self.parents[variable][:-1]}))

    def freed(self, variable: int) -> Mechanism:
        """Return the most general mechanism on a variable's present inputs."""
        return Mechanism(variable, self.inputs(variable))

    def with_full_rows(self) -> "Sketch":
        """Return the sketch without the rows that were given one by one."""
        return self.changed({v: self.freed(v) for v, m in enumerate(self.mechanisms) if m.rows}) or self

    def with_parent_replaced(self, variable: int, old: int, new: int) -> Mechanism:
        """Return a variable's mechanism on another parent. One of the same size keeps the rows."""
        mechanism, sizes = self.mechanisms[variable], self.problem.sizes
        replaced, rows = mechanism.replacing(old, new), mechanism.rows
        if formula := self.equations.mechanisms.get(mechanism.source):
            rows = tuple(zip(formula.function.table.ravel().tolist()))
        if not rows or sizes[old] != sizes[new] or new in mechanism.parents:
            return replaced
        numbers = np.arange(len(rows)).reshape([sizes[parent] for parent in mechanism.parents])
        axes = [mechanism.parents.index(old if parent == new else parent) for parent in replaced.parents]
        moved = tuple(rows[number] for number in numbers.transpose(axes).ravel())
        return replaced._replace(kind=LISTED if formula else RANDOM, rows=moved)

    def is_special(self, variable: int) -> bool:
        """Return whether a variable's mechanism is less general than `freed`."""
        mechanism = self.mechanisms[variable]
        return mechanism != Mechanism(variable, mechanism.parents)

    def is_random_source(self, node: int) -> bool:
        """Return whether a node is a source with factors."""
        return node in self.equations.owner and node not in self.equations.mechanisms

    def loses_rows(self, change: Change) -> bool:
        """Return whether a change does more than reorder rows that were given one by one."""
        return any(sorted(self.mechanisms[v].rows) not in ([], sorted(new.rows)) for v, new in change.items())

    def joins_apart(self, change: Change) -> bool:
        """Return whether a change gives a random source a new parent from which a rule separates it."""
        return any(
            self.problem.apart[new.source] >> parent & 1 and parent not in self.parents[new.source]
            for new in change.values()
            if new.kind == RANDOM
            for parent in new.parents
        )

    def children(self, node: int) -> list[int]:
        """Return the declared variables that have a node among their inputs."""
        parents, sources = self.parents, self.equations.owner.items()
        return [
            v for source, v in sources if node in parents[source] or (node in parents[v] and node != source)
        ]

    def arguments(self, node: int) -> tuple[int, ...]:
        """Return the nodes of which a node is a function once all has cancelled, or else its parents."""
        if node in self.equations.cancelled:
            return self.equations.cancelled[node]
        formula = self.equations.derived.get(node)
        return self.parents[node] if formula is None else formula.arguments

    def above(self, node: int) -> int:
        """Return the mask of any node's ancestors, and of itself if it is in `order`."""
        return self.ancestors.get(node) or union(map(self.ancestors.__getitem__, self.arguments(node)))

    def spare_hidden(self) -> int | None:
        """Return a hidden cause that nothing reads."""
        used = set(self.order)
        return next((node for node in self.problem.hidden if node not in used), None)

    def terms_of_corner(self, variable: int) -> dict[int, int]:
        """Return the two sources that add up to a variable, and their weights, if it can have a corner."""
        modulus, weights = self.equations.sums.get(variable, (2, {}))
        are_free = all(
            self.is_random_source(term)
            and self.problem.sizes[term] == modulus
            and math.gcd(weight, modulus) == 1
            for term, weight in weights.items()
        )
        return weights if modulus > 2 and len(weights) == 2 and are_free else {}

    @cached_property
    def sticks(self) -> dict[int, Stick]:
        """The sources that have a factor to spare. Each can serve one purpose."""
        problem, sticks = self.problem, dict[int, Stick]()
        for *_, pinned in self.mechanisms:
            sticks |= {other: stick for other, stick in pinned if self.is_random_source(other)}
        for node in self.order:
            if node in problem.proxies and self.is_random_source(source := self.parents[node][0]):
                sticks[source] = Stick(node, 1)
        for corner in (node for node in self.order if node in problem.corners):
            terms = self.terms_of_corner(variable := self.parents[corner][0])
            # Both terms add the same amount when they are not 0, so that twice that amount has one cause.
            amount = next((terms[t] * sticks[t].value for t in terms if t in sticks and sticks[t].value), 0)
            for term, weight in sorted(terms.items()):
                amount = amount or weight
                value = amount * pow(weight, -1, problem.sizes[variable]) % problem.sizes[variable]
                sticks[term] = sticks.get(term, Stick(corner, value))._replace(
                    other=0 if term not in sticks or sticks[term].value else 1
                )
        return sticks

    @cached_property
    def ancestors(self) -> Mapping[int, int]:
        """For each node of `order`, the mask of itself and its ancestors."""
        masks: dict[int, int] = {}
        for node in self.order:
            mask = 1 << node
            for parent in self.parents[node]:
                mask |= masks[parent]
            masks[node] = mask
        return masks


def _sorted(wanted: Iterable[int], parents: Sequence[Sequence[int]]) -> list[int] | None:
    """Return some nodes and their ancestors, parents first, or None if there is a cycle."""
    is_done: dict[int, bool] = {}
    order, stack = [], list(wanted)
    while stack:
        if (node := stack.pop()) < 0:
            is_done[~node] = True
            order.append(~node)
        elif node not in is_done:
            is_done[node] = False
            stack.append(~node)
            stack += parents[node]
        elif not is_done[node]:
            return None
    return order
