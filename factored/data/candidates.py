"""The candidate rules of one set of columns, which sets of the same pattern share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np

from factored.data.testing.evidence import Crossings
from factored.data.variables import Kind, Variable
from factored.lattice.ground import Indices
from factored.lattice.labels import canonical, is_function_of, refine

__all__ = ["MAX_SUBSET_SIZE", "Agenda", "Candidate", "Plan", "Side", "pattern"]

MAX_SUBSET_SIZE = 4

Side: TypeAlias = tuple[int, ...]
"""The common refinement of some variables, by their positions."""


class Candidate(NamedTuple):
    """Whether `left` is orthogonal to `right`. With equal sides: whether it is a function of `given`."""

    left: Side
    right: Side
    given: Side


def pattern(columns: Sequence[str], variables: Sequence[Variable]) -> tuple[object, ...]:
    """Return all that is left of some variables on some columns when their names are forgotten."""
    return tuple(
        (v.kind, tuple(map(columns.index, v.columns)), v.codes.shape, v.codes.tobytes()) for v in variables
    )


class Agenda(NamedTuple):
    """The tests of one set of columns.

    Attributes
    ----------
    tests
        The candidates, and after them the further tests that `controls` needs.
    controls
        For each candidate and each difference in it, the tests with one of the difference's columns in its
        place, or without it if it is the condition. They show whether the difference tells anything new.
    pairs
        The number of unconditional candidates with two different sides.
    """

    tests: list[Candidate]
    controls: list[list[list[int]]]
    pairs: int

    @property
    def candidates(self) -> list[Candidate]:
        """The tests that may become rules."""
        return self.tests[: len(self.controls)]


class Plan:
    """The candidates that involve every one of some columns, and so belong to no smaller set.

    A side is one variable, or with no condition the join of all other columns. A condition is one variable or
    a join of columns. Variables that a condition makes the same partition are tried once.
    """

    def __init__(self, columns: Sequence[str], shape: Sequence[int], variables: Sequence[Variable]) -> None:
        self._variables = variables
        self._columns = frozenset(columns)
        self._grids = [canonical(variable.on_grid(columns, shape)) for variable in variables]
        self._axes = {v.name: position for position, v in enumerate(variables) if v.kind is Kind.COLUMN}
        self._labels: dict[Side, Indices] = {(): np.zeros_like(self._grids[0])}
        self._numbers = {candidate: number for number, candidate in enumerate(self._candidates())}
        pairs = sum(left != right and not given for left, right, given in self._numbers)
        controls = [list(self._controls(candidate)) for candidate in list(self._numbers)]
        self.agenda = Agenda(list(self._numbers), controls, pairs)

    def labels(self, side: Side) -> Indices:
        """Return a side's labels on the product of the columns."""
        if side not in self._labels:
            self._labels[side] = refine(self.labels(side[:-1]), self._grids[side[-1]])
        return self._labels[side]

    @cached_property
    def crossings(self) -> Crossings:
        """All the tests, ready for the counts of the columns' product."""
        return Crossings(
            *(np.array(list(map(self.labels, sides))) for sides in zip(*self.agenda.tests, strict=True))
        )

    def _candidates(self) -> Iterator[Candidate]:
        axes = tuple(self._axes.values())
        # Only a feature of the user's reaches across more columns, and joins of so many would be countless.
        sizes = range(2, len(axes)) if len(axes) <= MAX_SUBSET_SIZE else ()
        joins = [join for size in sizes for join in combinations(axes, size)]
        for join in joins[-len(axes) :]:
            yield Candidate(tuple(axis for axis in axes if axis not in join), join, ())
        for given in [(), *self._distinct(()), *joins]:
            for left, right in combinations_with_replacement(self._distinct(given), 2):
                read = {
                    name for position in left + right + given for name in self._variables[position].columns
                }
                if read == self._columns:
                    yield Candidate(left, right, given)

    def _distinct(self, given: Side) -> list[Side]:
        """Return the first variable of each partition that is not a function of the condition."""
        condition = self.labels(given)
        firsts: dict[bytes, Side] = {condition.tobytes(): ()}
        for position, grid in enumerate(self._grids):
            firsts.setdefault(refine(condition, grid).tobytes(), (position,))
        return list(firsts.values())[1:]

    def _controls(self, candidate: Candidate) -> Iterator[list[int]]:
        left, right, given = candidate
        if left == right:
            return
        for side, other in (left, right), (right, left):
            if self._is_difference(side):
                parts = [(self._axes[name],) for name in self._variables[side[0]].columns]
                varying = [
                    part for part in parts if not is_function_of(self.labels(part), self.labels(given))
                ]
                yield [self._number(Candidate(part, other, given)) for part in varying]
        if self._is_difference(given):
            yield [self._number(Candidate(left, right, ()))]

    def _is_difference(self, side: Side) -> bool:
        return len(side) == 1 and self._variables[side[0]].kind is Kind.DIFFERENCE

    def _number(self, test: Candidate) -> int:
        return self._numbers.setdefault(test, len(self._numbers))
