"""The sample space of a database: a product of declared variables, which is listed only in parts."""

import copy
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError, located
from factored.databases.column import Column, checked_value
from factored.databases.expression import Expression
from factored.databases.outcomes import Outcomes, Scope, Variable
from factored.lattice.count import roughly
from factored.lattice.ground import listed_elements, read_domain

__all__ = ["MAX_OUTCOMES", "OUTCOME", "SampleSpace", "checked_name", "listed"]

MAX_OUTCOMES = 2**20
"""The most joint values that one scope may have."""
OUTCOME = "outcome"
"""What expressions call the outcome of a bare sample space."""


class SampleSpace:
    """The joint values of the declared variables that satisfy `where`. A bare list is one such variable.

    Attributes
    ----------
    domains
        The values of each declared variable.
    filters
        The parts of `where` that ``and`` joins, each as a variable whose values are False and True.
    """

    def __init__(
        self,
        variables: Mapping[str, Iterable[Hashable] | int] | None,
        outcomes: Iterable[Hashable] | None,
        where: str | None,
    ) -> None:
        if bool(variables) == (outcomes is not None):
            cause = "there are two sample spaces" if variables else "there is no sample space"
            raise InputError(f"{cause}: give either [variables] or, under [space], a list of outcomes")
        self.is_bare = outcomes is not None
        self.where = where
        self.domains: dict[str, tuple[Any, ...]] = {}
        for name, values in variables.items() if variables else [(OUTCOME, outcomes)]:
            with located("[space] outcomes" if self.is_bare else f"[variables] {name}"):
                self.domains[checked_name(name)] = _domain(values)
        self._ranks = {name: rank for rank, name in enumerate(self.domains)}
        self.filters: list[Variable] = []
        if where is not None:
            with located("[space] where"):
                self._read_filters(where)

    def _read_filters(self, where: str) -> None:
        if not isinstance(where, str):
            raise InputError(f"expected an expression in quotes, not {where!r}")
        coordinates = {name: self.coordinate(name) for name in self.domains}
        for conjunct in Expression(where).conjuncts():
            test = self.evaluate(conjunct, coordinates)
            passes = np.array(list(map(bool, test.values)), dtype=np.uint8)
            self.filters.append(Variable(test.scope, (False, True), np.asarray(passes[test.table])))
            self.outcomes(test.scope)
        filtered = self.scope(name for test in self.filters for name in test.scope)
        if self.count(filtered) <= MAX_OUTCOMES:
            self.outcomes(filtered)

    def coordinate(self, name: str) -> Variable:
        """Return a declared variable."""
        values = self.domains[name]
        return Variable((name,), values, np.arange(len(values), dtype=np.min_scalar_type(len(values))))

    def scope(self, names: Iterable[str]) -> Scope:
        """Return declared names, each once and in order."""
        return tuple(sorted(set(names), key=self._ranks.__getitem__))

    def count(self, scope: Iterable[str]) -> int:
        """Return the number of joint values of some declared variables, before `where`."""
        return math.prod([len(self.domains[name]) for name in scope])

    def check_size(self, scope: Scope) -> None:
        """Refuse a scope that is too large to list."""
        if (count := self.count(scope)) > MAX_OUTCOMES:
            raise LimitError(
                f"the {len(scope):,} variables that it reads have {roughly(count)} joint values, "
                f"past the limit of {MAX_OUTCOMES:,}"
            )

    def outcomes(self, scope: Scope) -> Outcomes:
        """List the joint values of a scope, but those that a filter on that scope alone excludes."""
        self.check_size(scope)
        part = self.restricted(scope)
        outcomes = Outcomes(part.domains, part.filters, self.is_bare)
        if not outcomes.size:
            raise InputError(f"no outcome satisfies {self.where!r:.80}")
        return outcomes

    def evaluate(self, expression: Expression, variables: Mapping[str, Variable]) -> Variable:
        """Return the value of an expression in some variables."""
        expression.check_names(variables)
        used = {name: variables[name] for name in expression.names if name in variables}

        def compute(outcomes: Outcomes) -> Column:
            columns = {name: outcomes.column(variable) for name, variable in used.items()}
            return expression.evaluate(columns, outcomes.size)

        return self.tabulate([name for variable in used.values() for name in variable.scope], compute)

    def tabulate(self, names: Iterable[str], compute: Callable[[Outcomes], Column]) -> Variable:
        """Return the variable that `compute` gives on the outcomes of some declared variables."""
        outcomes = self.outcomes(self.scope(names))
        try:
            return outcomes.variable(compute(outcomes))
        except InputError:
            # It need not be defined at outcomes that filters on further variables exclude.
            wider = self.linked(outcomes.scope)
            if wider == outcomes.scope or self.count(wider) > MAX_OUTCOMES:
                raise
        outcomes = self.outcomes(wider)
        return outcomes.variable(compute(outcomes))

    def restricted(self, scope: Scope) -> "SampleSpace":
        """Return the sample space of some declared variables, with the filters on them alone."""
        space = copy.copy(self)
        space.domains = {name: self.domains[name] for name in scope}
        space.filters = [test for test in self.filters if set(test.scope).issubset(scope)]
        return space

    def linked(self, declared: Iterable[str]) -> Scope:
        """Return some declared variables, with all that a chain of filters ties to them."""
        linked = set(declared)
        while beyond := {
            name for test in self.filters if not linked.isdisjoint(test.scope) for name in test.scope
        }.difference(linked):
            linked |= beyond
        return self.scope(linked)


def checked_name(name: object) -> str:
    """Return a variable's name, which is any text that is not blank."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"a variable's name must be text that is not blank, not {name!r}")
    return name


def listed(items: Any, wanted: str) -> list[Any]:
    """Return a list, refusing text, tables and single values."""
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"expected {wanted}, not {items!r:.80}")
    return listed_elements(items)


def _domain(values: Any) -> tuple[Any, ...]:
    return tuple(map(checked_value, read_domain(values, limit=MAX_OUTCOMES)))
