"""The named variables of a database, and reading claims about them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from factored.base.claim import Claim, Relation, parse_claim
from factored.base.errors import InputError, located, unknown_name
from factored.base.statement import quoted
from factored.databases.column import spelled
from factored.databases.outcomes import Scope, Variable
from factored.databases.space import MAX_OUTCOMES, SampleSpace
from factored.databases.window import MAX_BLOCK_BITS, Window

__all__ = ["Language"]

_OUTCOMES_TO_REMEMBER = 2**22


class Language:
    """Named variables on a sample space, each a table over its own scope.

    Attributes
    ----------
    positions
        The place of each name in `names`.
    """

    def __init__(self, space: SampleSpace, variables: dict[str, Variable]) -> None:
        self.space, self.variables = space, variables
        self.names = tuple(variables)
        self.positions = {name: position for position, name in enumerate(variables)}
        self._by_first_read: dict[Scope, list[str]] = defaultdict(list)
        for name, variable in variables.items():
            self._by_first_read[variable.scope[:1]].append(name)
        self._windows: dict[Scope, Window] = {}
        self._remembered = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the listed windows behind when going to another process."""
        return Language, (self.space, self.variables)

    def variable(self, name: str) -> Variable:
        """Return a named variable."""
        if not isinstance(name, str) or name not in self.variables:
            raise unknown_name("variable", name, self.names)
        return self.variables[name]

    def scope(self, names: Iterable[str]) -> Scope:
        """Return the declared variables that some named ones read."""
        return self.space.scope([read for name in names for read in self.variable(name).scope])

    def scope_of(self, claim: Claim) -> Scope:
        """Return the declared variables that a claim reads."""
        return tuple(self.space.domains) if claim.relation is Relation.OCCURS else self.scope(claim.names)

    def inside(self, scope: Iterable[str]) -> list[str]:
        """Return, in order, the named variables that read nothing outside a scope."""
        declared = set(scope)
        near = (name for first in [(), *zip(declared)] for name in self._by_first_read.get(first, ()))
        within = [name for name in near if declared.issuperset(self.variables[name].scope)]
        return sorted(within, key=self.positions.__getitem__)

    def restricted(self, scope: Scope) -> "Language":
        """Return the language of the variables inside a scope."""
        return Language(
            self.space.restricted(scope), {name: self.variables[name] for name in self.inside(scope)}
        )

    def window(self, declared: Iterable[str]) -> Window:
        """Return the window on some declared variables.

        Raises
        ------
        LimitError
            If they have too many joint values to list.
        """
        scope = self.space.scope(declared)
        if len(scope) == len(self.space.domains):
            return self.whole
        if scope not in self._windows:
            if self._remembered > _OUTCOMES_TO_REMEMBER:
                self._windows, self._remembered = {}, 0
            self._windows[scope] = self._window(scope)
            self._remembered += max(self._windows[scope].space.size, 1000)
        return self._windows[scope]

    @property
    def is_listable(self) -> bool:
        """Whether the whole sample space is small enough to be one window."""
        return self.space.count(self.space.domains) <= MAX_OUTCOMES

    @cached_property
    def whole(self) -> Window:
        """The window on all declared variables."""
        with located("the whole sample space cannot be listed"):
            self.space.check_size(tuple(self.space.domains))
        return self._window(tuple(self.space.domains))

    def _window(self, scope: Scope) -> Window:
        return Window(self.space.outcomes(scope), {name: self.variables[name] for name in self.inside(scope)})

    def question(self, question: str | Claim) -> Claim:
        """Read any claim, such as ``X before Y | Z = 1`` or ``not X _|_ Y``."""
        with located(f"question {question!r:.200}"):
            claim = question if isinstance(question, Claim) else parse_claim(question)
            if claim.is_conditional:
                return self.checked(claim)
            # A model can refute such a claim without listing its scope, so any size will do.
            self.scope(claim.names)
            return claim

    def pair(self, earlier: str, later: str, relation: Relation = Relation.BEFORE) -> Claim:
        """Return the unconditional claim about two named variables."""
        self.variable(earlier)
        self.variable(later)
        return Claim((earlier,), relation, (later,))

    def checked(self, claim: Claim) -> Claim:
        """Look up the names and values of a claim, and return it with the values in their one spelling."""
        if claim.relation is Relation.OCCURS:
            raise InputError("that an outcome occurs is said by all_outcomes_occur, and cannot be asked")
        codes = self.condition_codes(claim) if claim.conditions else ()
        variables = list(map(self.variable, claim.names))
        # The tables' sizes bound the outcomes and the blocks. Mostly that is enough, and nothing is listed.
        most_outcomes = math.prod([variable.table.size for variable in variables])
        most_blocks = math.prod([len(variable.values) for variable in variables])
        if most_outcomes > MAX_OUTCOMES or most_outcomes * most_blocks > MAX_BLOCK_BITS:
            self._check_size(claim, most_blocks)
        if codes:
            values = tuple((name, spelled(self.variables[name].values[code])) for name, code in codes)
            claim = replace(claim, conditions=values)
            if not self.window(self.scope_of(claim)).events(claim):
                raise InputError("no outcome meets the condition")
        if claim.given and not claim.relation.is_orthogonality:
            name = claim.given[0]
            example = f"{quoted(name)} = {spelled(self.variables[name].values[0])}"
            raise InputError(
                f"time is conditional on an event, not a variable; name a value, as in {example}"
            )
        return claim

    def _check_size(self, claim: Claim, most_blocks: int) -> None:
        self.space.check_size(scope := self.scope_of(claim))
        if most_blocks * self.space.count(scope) > MAX_BLOCK_BITS:
            for names in (claim.left, claim.right, claim.given):
                self.window(scope).operand(names)  # It refuses too many blocks.

    def condition_codes(self, claim: Claim) -> tuple[tuple[str, int], ...]:
        """Return each name that a claim gives one value, with the position of that value."""
        codes = []
        for name, word in claim.conditions:
            if claim.relation is Relation.OCCURS:
                name = name or next(iter(self.space.domains))
                variable = self.space.coordinate(name)
            else:
                variable = self.variable(name)
            with located(name):
                codes.append((name, variable.code_of(word)))
        return tuple(codes)
