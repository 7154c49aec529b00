"""Models with a few factors of two values each, on any number of variables.

A proof about one factor and a witness mostly fails in such a model once a rule is left out. So these show
quickly, for one rule after another, that it is needed.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.databases.language import Language
from factored.databases.listed_claim import overlaps_of
from factored.databases.networks.model import NetworkModel
from factored.databases.networks.node import NetworkNode
from factored.databases.outcomes import Variable
from factored.sat.solver import Solver

__all__ = ["TinyModels"]

_MAX_CELLS = 2**14
"""In all the tables that are encoded. Each cell is a clause for each point."""


class TinyModels:
    """Looks for a model of some rules in which a claim is false, by a solver that knows only tables.

    The solver is told of unconditional claims alone. What it finds is then checked against the others.
    """

    def __init__(self, language: Language, factors: int, deadline: Deadline) -> None:
        self._language, self._factors, self._deadline = language, factors, deadline
        self._solver, self._points = Solver(deadline), range(2**factors)
        self._values = {name: self._choices(len(values)) for name, values in language.space.domains.items()}
        for test in language.space.filters:
            self._solver.add_all([is_true] for _, is_true in self._computed(test))
        self._history, self._truth = cache(self._encoded_history), cache(self._encoded_truth)

    @staticmethod
    def suits(language: Language) -> bool:
        """Return whether the tables of a language are small enough."""
        tables = (variable.table for variable in (*language.variables.values(), *language.space.filters))
        return sum(table.size for table in tables) <= _MAX_CELLS

    @property
    def spent(self) -> int:
        """The conflicts of all searches so far."""
        return self._solver.conflicts

    def has_countermodel(self, rules: Sequence[Claim], claim: Claim | None, conflicts: int) -> bool:
        """Return whether a model of the rules was found in which the claim, if there is one, is false."""
        demands = [self._truth(rule) for rule in rules if _is_encoded(rule)]
        if claim and _is_encoded(claim):
            demands.append(-self._truth(claim))
        if not self._solver.solve(demands, conflicts=conflicts):
            return False
        if all(map(_is_encoded, [*rules, *filter(None, [claim])])):
            return True
        model = self._network().bound(self._language, deadline=self._deadline)
        return not model.violations(rules) and not (claim and model.satisfies(claim))

    def _choices(self, count: int) -> list[list[int]]:
        """Return, for each point, a literal for each of some values. Exactly one holds."""
        choices = [self._solver.variables(count) for _ in self._points]
        for literals in choices:
            self._solver.exactly_one(literals)
        return choices

    def _computed(self, variable: Variable) -> list[list[int]]:
        choices = self._choices(len(variable.values))
        for point, cell in product(self._points, np.ndindex(variable.table.shape)):
            elsewhere = [
                -self._values[name][point][code] for name, code in zip(variable.scope, cell, strict=True)
            ]
            self._solver.add([*elsewhere, choices[point][variable.table[cell]]])
        return choices

    def _encoded_history(self, name: str) -> list[int]:
        """Return, for each factor, the literal that changing it alone can change a variable."""
        solver = self._solver
        values = self._values.get(name) or self._computed(self._language.variables[name])

        def differs(point: int, other: int) -> Iterable[int]:
            return (
                solver.all_of([here, -there])
                for here, there in zip(values[point], values[other], strict=True)
            )

        return [
            solver.any_of(x for point in self._points if not point & bit for x in differs(point, point | bit))
            for bit in (1 << factor for factor in range(self._factors))
        ]

    def _encoded_truth(self, claim: Claim) -> int:
        solver = self._solver
        left, right = (
            list(map(solver.any_of, zip(*map(self._history, side), strict=True)))
            for side in (claim.left, claim.right)
        )

        def is_so(exists: bool, in_left: bool, in_right: bool) -> int:
            some = solver.any_of(
                solver.all_of([a if in_left else -a, b if in_right else -b])
                for a, b in zip(left, right, strict=True)
            )
            return some if exists else -some

        return solver.all_of(
            solver.any_of(is_so(each.exists, each.in_left, each.in_right) for each in clause)
            for clause in overlaps_of(claim.relation, [-1])
        )

    def _network(self) -> NetworkModel:
        longest = max(map(len, self._language.names + tuple(self._values)))
        roots = [
            NetworkNode("b" * (longest + factor + 1), 2, (), ((0, 1),)) for factor in range(self._factors)
        ]
        parents = tuple(root.name for root in roots)
        nodes = [
            NetworkNode(
                name, len(choices[0]), parents, tuple((self._chosen(literals),) for literals in choices)
            )
            for name, choices in self._values.items()
        ]
        return NetworkModel([*roots, *nodes])

    def _chosen(self, literals: Sequence[int]) -> int:
        return list(map(self._solver.value, literals)).index(True)


def _is_encoded(claim: Claim) -> bool:
    return not claim.is_conditional and claim.relation is not Relation.OCCURS
