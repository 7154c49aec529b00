"""Atoms about one arbitrary factor and about the whole model, and the clauses known about them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from factored.base.deadline import Deadline
from factored.databases.events import Split, split_of
from factored.databases.listed_claim import ListedClaim
from factored.sat.solver import FALSE, TRUE

__all__ = ["Pattern", "Theory", "TheoryStep"]

_STEPS_AT_A_TIME = 20_000

Pattern: TypeAlias = tuple[int, ...]
"""Literals about one factor, all of which hold."""


class TheoryStep(NamedTuple):
    """A clause, the law that gives it, and the events and splits at which the law is taken."""

    clause: tuple[int, ...]
    law: str
    arguments: tuple[Any, ...]


class Theory:
    """A growing list of clauses that hold for every factor of every model.

    The atoms are ``occurs(event)``, ``varies(split)`` (the factor is in that conditional history) and
    ``some(pattern)`` (some factor is so). They are numbered as SAT variables, from 2.
    """

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.global_steps: list[TheoryStep] = []
        self.local_steps: list[TheoryStep] = []
        """The steps that speak of the arbitrary factor."""
        self.events: dict[int, int] = {}
        self.outcomes: dict[int, int] = {}
        self.splits: dict[Split, int] = {}
        self.patterns: dict[Pattern, int] = {}
        self.meanings: list[Any] = [None, None]
        self.local: set[int] = set()
        """The atoms that speak of the arbitrary factor."""
        self._known: set[tuple[int, ...]] = set()
        self.rules: dict[ListedClaim, int] = {}

    def _fresh(self, table: dict[Any, int], meaning: Any) -> int:
        table[meaning] = atom = len(self.meanings)
        self.meanings.append(meaning)
        return atom

    def state(self, literals: Sequence[int], law: str, *arguments: Any) -> None:
        """Add an instance of a law, unless it is trivial or known."""
        distinct = set(literals)
        distinct.discard(FALSE)
        if TRUE in distinct or len(set(map(abs, distinct))) < len(distinct):
            return
        clause = tuple(sorted(distinct))
        if clause not in self._known:
            self._known.add(clause)
            is_global = self.local.isdisjoint(map(abs, clause))
            (self.global_steps if is_global else self.local_steps).append(TheoryStep(clause, law, arguments))

    def __len__(self) -> int:
        return len(self._known)

    def batches(self, steps: Sequence[TheoryStep], start: int) -> Iterator[list[tuple[int, ...]]]:
        """Yield the clauses of the steps from `start` on, checking the deadline between batches."""
        for first in range(start, len(steps), _STEPS_AT_A_TIME):
            self.deadline.check()
            yield [step.clause for step in steps[first : first + _STEPS_AT_A_TIME]]

    def occurs(self, event: int) -> int:
        """Return the literal that some point of the model maps into the event."""
        atom = self.events.get(event)
        if atom is None:
            if not event:
                return FALSE
            atom = self._fresh(self.events, event)
            self._tie_to_outcomes(event)
        return atom

    def name_outcomes(self, count: int) -> None:
        """From now on, tie each event to its outcomes. Then every cover follows by propagation."""
        outcomes = {1 << outcome: self.occurs(1 << outcome) for outcome in range(count)}
        self.outcomes = outcomes
        for event in self.events:
            self.deadline.check()
            self._tie_to_outcomes(event)

    def _tie_to_outcomes(self, event: int) -> None:
        if parts := [part for outcome, part in self.outcomes.items() if outcome & event]:
            self.state([-self.events[event], *parts], "cover")
            for part in parts:
                self.state([-part, self.events[event]], "cover")

    def varies(self, split: Split) -> int:
        """Return the literal that the factor is in the history of the split, given its union."""
        atom = self.splits.get(split)
        if atom is None:
            if len(split) < 2:
                return FALSE
            atom = self._fresh(self.splits, split)
            self.local.add(atom)
            for rest in self._outside_blocks(split):
                self.state([-atom, self.occurs(rest)], "closure")
        return atom

    def some(self, *literals: int) -> int:
        """Return the literal that all of these hold of some factor. One of them is positive."""
        pattern = tuple(sorted(set(literals) - {TRUE}))
        atom = self.patterns.get(pattern)
        if atom is None:
            if FALSE in pattern or len(set(map(abs, pattern))) < len(pattern):
                return FALSE
            atom = self._fresh(self.patterns, pattern)
            self.state([atom, *(-literal for literal in pattern)], "witness")
            for literal in pattern:
                for rest in self._outside_blocks(self.meanings[literal]) if literal > 0 else ():
                    self.state([-atom, self.occurs(rest)], "spread")
        return atom

    @staticmethod
    def _outside_blocks(split: Split) -> Iterable[int]:
        whole = sum(split)
        return [whole ^ block for block in split]

    def tied(self, first: Split, second: Split) -> int:
        """Return the literal that two splits of one event are not orthogonal."""
        return self.some(self.varies(first), self.varies(second))

    def assumed(self, rule: ListedClaim) -> int:
        """Return an atom that switches a rule on."""
        if rule not in self.rules:
            clauses = self.clauses_of(rule)
            switch = self._fresh(self.rules, rule)
            for clause in clauses:
                self.state([-switch, *clause], "rule", rule)
        return self.rules[rule]

    def clauses_of(self, claim: ListedClaim) -> list[list[int]]:
        """Return a claim's meaning in these atoms."""
        clauses = []
        for overlaps in claim.clauses:
            clause = []
            for exists, event, in_left, in_right in overlaps:
                left, right = (
                    self.varies(split_of(side.blocks, event)) for side in (claim.left, claim.right)
                )
                some = self.some(left if in_left else -left, right if in_right else -right)
                clause.append(some if exists else -some)
            clauses.append(clause)
        return clauses
