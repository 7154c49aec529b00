"""How a declared variable gets its value in a sketch, and the equations that follow."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from factored.databases.networks.functions import (
    Formula,
    Function,
    Sum,
    function_of,
    multiplied_out,
    simplified,
)
from factored.databases.networks.node import Row
from factored.inference.search import costs
from factored.inference.search.networks.sketches.problem import Problem

__all__ = ["LISTED", "RANDOM", "SUM", "Change", "Equations", "Mechanism", "Stick", "formulas_of"]

RANDOM, LISTED, SUM = 0, 1, 2
"""Kinds of source: one with factors, the function that its rows list, and the sum of its parents.

Any larger number is the seed of a function picked at random.
"""


class Stick(NamedTuple):
    """The node that a source's spare factor serves, and the source's value at which that factor can be idle.

    With `other`, the source is *narrow*: it takes only these two values.
    """

    user: int
    value: int
    other: int | None = None


class Mechanism(NamedTuple):
    """How a declared variable gets its value.

    Its *source* reads the parents. That is the variable itself; or a derived variable that serves as its
    noise, from which it is then computed; or its *remainder*, a hidden node to which an offset is added.

    Attributes
    ----------
    gates
        Parents of a random source that force it to 0: a source where it is 0, and any other unless it is 1.
    offset
        Nodes and their weights, in a sum modulo the variable's size.
    rows
        The source's rows, where they are given one by one. They are lost when its parents change.
    pinned
        Other sources, each with the value that the gates force it to have wherever this one is not 0.
        Each gets a factor that is idle at that value, and the distributions stay the same.
    """

    source: int
    parents: tuple[int, ...] = ()
    kind: int = RANDOM
    gates: tuple[int, ...] = ()
    offset: tuple[tuple[int, int], ...] = ()
    rows: tuple[Row, ...] = ()
    pinned: tuple[tuple[int, Stick], ...] = ()

    @staticmethod
    def with_rows(variable: int, parents: tuple[int, ...], rows: tuple[Row, ...], size: int) -> "Mechanism":
        """Return the mechanism of a variable that is its own source, with these rows."""
        if all(len(row) == size for row in rows):
            return Mechanism(variable, parents)
        return Mechanism(
            variable, parents, RANDOM if any(len(row) > 1 for row in rows) else LISTED, rows=rows
        )

    def inputs(self, problem: Problem, variable: int) -> set[int]:
        """Return all that a variable with this mechanism reads, through its source or beside it."""
        scope = problem.formulas[self.source].arguments if self.source in problem.formulas else ()
        return {*self.parents, *dict(self.offset), *scope} - {variable}

    def price(self, problem: Problem, variable: int) -> float:
        """Return what a sketch pays for this mechanism's edges and for all that is special about it."""
        likely = [problem.related[variable] >> node & 1 for node in self.inputs(problem, variable)]
        price = costs.PRICE_OF_A_LIKELY_EDGE * sum(likely) + costs.PRICE_OF_AN_EDGE * likely.count(0)
        if self.source != variable:
            price += costs.PRICE_OF_AN_OFFSET if self.offset else costs.PRICE_OF_A_SOURCE
        return price if self.kind == RANDOM else price + costs.PRICE_OF_A_FUNCTION

    def reading(self, parents: Iterable[int]) -> "Mechanism":
        """Return the mechanism with other parents."""
        ordered = tuple(sorted(set(parents)))
        if ordered == self.parents and (self.rows or self.kind != LISTED):
            return self
        gates = tuple(gate for gate in self.gates if gate in ordered)
        kind, pinned = (
            RANDOM if self.kind == LISTED else self.kind,
            self.pinned if gates == self.gates else (),
        )
        return Mechanism(self.source, ordered, kind, gates, self.offset, pinned=pinned)

    def adding(self, parent: int) -> "Mechanism":
        """Return the mechanism with one more parent."""
        return self.reading((*self.parents, parent))

    def without(self, parent: int) -> "Mechanism":
        """Return the mechanism with one parent fewer."""
        return self.reading(other for other in self.parents if other != parent)

    def gated(self, parent: int) -> "Mechanism":
        """Return the mechanism with a gate on a parent, which may be new."""
        return self.adding(parent)._replace(gates=tuple(sorted({*self.gates, parent})))

    def replacing(self, old: int, new: int) -> "Mechanism":
        """Return the mechanism with one parent in the place of another."""
        return self.without(old).gated(new) if old in self.gates else self.without(old).adding(new)

    @property
    def algebra(self) -> tuple[object, ...]:
        """The part of it on which equations depend."""
        return self.source, self.kind, self.offset, () if self.kind == RANDOM else (self.parents, self.rows)


Change: TypeAlias = dict[int, Mechanism]
"""New mechanisms for some declared variables."""


@lru_cache(maxsize=2**10)
def _weighted_sum(weights: tuple[int, ...], shape: tuple[int, ...], size: int) -> Function:
    return function_of(np.tensordot(np.array(weights, dtype=np.intp), np.indices(shape), axes=1) % size, size)


@lru_cache(maxsize=2**10)
def _picked_at_random(seed: int, shape: tuple[int, ...], size: int) -> Function:
    random = np.random.default_rng(seed)
    tables = (function_of(random.integers(size, size=shape), size) for _ in range(20))
    return max(tables, key=lambda function: (len(function.essential), len(np.unique(function.table))))


def formulas_of(problem: Problem, variable: int, mechanism: Mechanism) -> dict[int, Formula]:
    """Return the formulas that a mechanism gives to its source and to its variable, where it gives any."""
    source, parents, kind, _, offset, rows, _ = mechanism
    formulas, sizes, size = {}, problem.sizes, problem.sizes[variable]
    if kind != RANDOM:
        shape = tuple(sizes[parent] for parent in parents)
        if kind == LISTED:
            function = function_of(np.reshape(rows, shape), size)
        elif kind == SUM:
            function = _weighted_sum((1,) * len(shape), shape, size)
        else:
            function = _picked_at_random(kind, shape, size)
        formulas[source] = Formula(function, parents)
    if source in problem.remainders:
        arguments, weights = zip(*offset, (source, 1), strict=True)
        formulas[variable] = Formula(
            _weighted_sum(weights, tuple(sizes[a] for a in arguments), size), arguments
        )
    elif source != variable:
        formulas[variable] = problem.solution(source, variable)
    return formulas


class _Worked:
    """What is worked out about a node's formula, given those of its arguments and theirs."""

    __slots__ = ("remaining", "simple", "total")

    def __init__(self, formula: Formula, is_derived: bool, equations: "Equations") -> None:
        self.simple = simplified(formula, equations.mechanisms.get) if is_derived else formula
        self.total = total = multiplied_out(formula, equations.sums)
        terms = (equations.sums[a].weights if a in equations.sums else (a,) for a in self.simple.arguments)
        cancels = total is not None and any(term not in total.weights for some in terms for term in some)
        self.remaining = tuple(sorted(total.weights)) if total and cancels else None


class Equations:
    """The nodes of a sketch that are functions of others.

    Attributes
    ----------
    mechanisms
        The formulas of the sources that are not random, and of the variables that are no source.
    derived
        The other derived variables, after those formulas have cancelled what they can.
    sums
        Those of both kinds that are modular sums, multiplied out.
    cancelled
        The sums in which a term cancels only when they are multiplied out, and the terms that remain.
    owner
        The declared variable of each source.
    """

    def __init__(
        self, problem: Problem, owner: dict[int, int], formulas: dict[int, Formula], order: Sequence[int]
    ) -> None:
        self.owner, self.mechanisms = owner, formulas
        self.derived: dict[int, Formula] = {}
        self.sums: dict[int, Sum] = {}
        self.cancelled: dict[int, tuple[int, ...]] = {}
        # Sketches differ in few formulas, so the work on the others is looked up.
        worked: list[_Worked | None] = [None] * problem.count
        remembered = problem.remembered
        in_order = [(node, formulas[node]) for node in order if node in formulas]
        for node, formula in in_order + [item for item in problem.formulas.items() if item[0] not in owner]:
            if (
                found := remembered.get(key := (node, formula, *map(worked.__getitem__, formula.arguments)))
            ) is None:
                found = remembered[key] = _Worked(formula, node not in formulas, self)
            if node in formulas:
                worked[node] = found
            else:
                self.derived[node] = found.simple
            if found.total:
                self.sums[node] = found.total
            if found.remaining is not None:
                self.cancelled[node] = found.remaining
        if len(remembered) > costs.FORMULAS_TO_REMEMBER:
            remembered.clear()
