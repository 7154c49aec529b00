"""A few declared variables, with their outcomes listed and their events as bit masks."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.errors import InputError, LimitError, unknown_name
from factored.databases.column import Column, spelled
from factored.databases.events import Split, split_of
from factored.databases.listed_claim import ListedClaim, Operand
from factored.databases.outcomes import Outcomes, Variable
from factored.lattice.bitsets import from_mask
from factored.lattice.ground import Indices
from factored.lattice.labels import joint_labels

__all__ = ["MAX_BLOCK_BITS", "Window"]

MAX_BLOCK_BITS = 2**28
"""The most that the blocks of one side of a claim, times the outcomes, may come to."""


class Window:
    """The outcomes of a scope, and the named variables that read nothing outside it.

    A model of the whole database maps into these outcomes too. So what holds in all models of the rules
    inside a window holds in all models of the database.

    The partitions are numbered: first the named ones, then for each outcome the question whether it happens.
    """

    def __init__(self, space: Outcomes, variables: Mapping[str, Variable]) -> None:
        self.space, self.variables = space, variables
        self.scope, self.names = space.scope, tuple(variables)
        self.everything = (1 << space.size) - 1
        self._positions = {name: position for position, name in enumerate(variables)}
        self._operands: dict[tuple[str, ...], Operand] = {}
        self._blocks: dict[frozenset[str], Split] = {}
        self._conditions: dict[tuple[tuple[str, ...], tuple[tuple[str, str], ...]], Split] = {}
        self._claims: dict[Claim, ListedClaim] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave what was listed on request behind when going to another process."""
        return Window, (self.space, self.variables)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The value of each named variable at each outcome."""
        return {name: self.column(name) for name in self.names}

    def column(self, name: str) -> Column:
        """Return the value of one named variable at each outcome."""
        if name not in self.variables:
            raise unknown_name("variable", name, self.names)
        return self.space.column(self.variables[name])

    def codes(self, position: int) -> Indices:
        """Return the labels of a numbered partition."""
        if position < len(self.names):
            return self.columns[self.names[position]].codes
        return np.array(np.arange(self.space.size) == position - len(self.names), dtype=np.intp)

    def blocks(self, position: int) -> Split:
        """Return the blocks of a numbered partition."""
        if position < len(self.names):
            return self.operand((self.names[position],)).blocks
        outcome = 1 << position - len(self.names)
        return split_of([outcome, self.everything ^ outcome])

    def blocks_within_limit(self, position: int) -> Split | None:
        """Return the blocks of a numbered partition, or None if there are too many to list."""
        try:
            return self.blocks(position)
        except LimitError:
            return None

    def can_list(self, name: str) -> bool:
        """Return whether a named variable surely has few enough blocks to list."""
        return len(self.variables[name].values) * self.space.size <= MAX_BLOCK_BITS

    def operand(self, names: tuple[str, ...]) -> Operand:
        """Return the common refinement of named variables."""
        if names not in self._operands:
            blocks = self._refinement(names)
            self._operands[names] = Operand(tuple(self._positions[name] for name in names), blocks)
        return self._operands[names]

    def _refinement(self, names: tuple[str, ...]) -> Split:
        if (key := frozenset(names)) not in self._blocks:
            labels = joint_labels([self.column(name).codes for name in names], self.space.size)
            count = int(labels.max()) + 1
            if count * self.space.size > MAX_BLOCK_BITS:
                raise LimitError(
                    f"{', '.join(names)} has {count:,} blocks; on {self.space.size:,} outcomes "
                    f"the limit is {MAX_BLOCK_BITS // self.space.size:,}"
                )
            self._blocks[key] = split_of(from_mask(labels == label) for label in range(count))
        return self._blocks[key]

    def listed(self, claim: Claim) -> ListedClaim:
        """Return a claim about variables of this window, with its events listed."""
        if claim not in self._claims:
            if claim.relation is Relation.OCCURS:
                self._claims[claim] = self._occurrence(claim)
            else:
                sides = self.operand(claim.left), self.operand(claim.right)
                self._claims[claim] = ListedClaim(
                    claim.text, claim, claim.relation, *sides, self.events(claim)
                )
        return self._claims[claim]

    def events(self, claim: Claim) -> Split:
        """Return the events that a claim is given. Many rules share these."""
        if (key := (claim.given, claim.conditions)) not in self._conditions:
            event = self.everything
            for name, word in claim.conditions:
                event &= from_mask(self.column(name).codes == self.variables[name].code_of(word))
            self._conditions[key] = split_of(self._refinement(claim.given), event)
        return self._conditions[key]

    def occurrence(self, outcome: int) -> Claim:
        """Return the rule that a numbered outcome occurs."""
        values = [(name, spelled(column.at(outcome))) for name, column in self.space.columns.items()]
        return Claim(
            (), Relation.OCCURS, (), (), (("", values[0][1]),) if self.space.is_bare else tuple(values)
        )

    @cached_property
    def _outcomes_by_rule(self) -> dict[Claim, int]:
        return {self.occurrence(outcome): outcome for outcome in range(self.space.size)}

    def _occurrence(self, claim: Claim) -> ListedClaim:
        if claim not in self._outcomes_by_rule:
            raise InputError(f"{claim.text!r} is about no outcome of the window")
        position = len(self.names) + self._outcomes_by_rule[claim]
        side = Operand((position,), self.blocks(position))
        return ListedClaim(claim.text, claim, Relation.NOT_ORTHOGONAL, side, side, (self.everything,))
