"""A database as the search for network models sees it: numbered nodes, and what the rules hint at."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from factored.base.claim import Claim, Relation
from factored.databases.language import Language
from factored.databases.networks.checklist import Checklist
from factored.databases.networks.functions import Formula, function_of
from factored.databases.outcomes import Variable
from factored.inference.search import costs
from factored.lattice.ground import Indices

__all__ = ["Problem", "Rule"]


class Rule(NamedTuple):
    """A rule of orthogonality or of its failure, about numbered nodes."""

    is_orthogonal: bool
    left: tuple[int, ...]
    right: tuple[int, ...]
    given: tuple[int, ...]
    claim: Claim


def _by_value(variable: Variable) -> Indices:
    """Return a variable's table with numbers in order, so that a node named after it prints right."""
    if not all(isinstance(value, int) for value in variable.values):
        return variable.table
    ranks = {value: rank for rank, value in enumerate(sorted(variable.values))}
    return np.array([ranks[value] for value in variable.values], dtype=np.intp)[variable.table]


class Problem:
    """The nodes that a sketch may use, and the rules about them.

    The nodes are numbered: the declared variables, the derived ones, a remainder, a proxy and a corner for
    each declared variable, and hidden causes.

    Attributes
    ----------
    node_of
        The node of each of the language's names.
    formulas
        The definition of each derived variable.
    remembered
        What sketches have worked out about formulas, kept for other sketches.
    """

    def __init__(self, language: Language, rules: Sequence[Claim]) -> None:
        self.language, self.checklist = language, Checklist(language, rules)
        space = language.space
        declared = {name: node for node, name in enumerate(space.domains)}
        derived = language.names if space.is_bare else language.names[len(declared) :]
        self.names = (*declared, *derived)
        self.declared = range(len(declared))
        self.remainders = range(len(self.names), len(self.names) + len(declared))
        self.proxies = range(self.remainders.stop, self.remainders.stop + len(declared))
        self.corners = range(self.proxies.stop, self.proxies.stop + len(declared))
        self.hidden = range(self.corners.stop, self.corners.stop + 2 * len(declared))
        self.count = self.hidden.stop
        self.node_of = range(len(self.names) - len(language.names), len(self.names))
        self.formulas: dict[int, Formula] = {}
        for node, variable in enumerate(map(language.variables.__getitem__, derived), len(declared)):
            arguments = tuple(declared[name] for name in variable.scope)
            table = _by_value(variable)
            self.formulas[node] = Formula(function_of(table, len(variable.values)), arguments).trimmed()
        self.sizes = [len(values) for values in space.domains.values()]
        self.sizes += [formula.function.size for formula in self.formulas.values()]
        self.sizes += self.sizes[: len(declared)]
        self.sizes += [2] * (self.count - len(self.sizes))
        nodes = self._nodes
        self.rules = [
            Rule(claim.relation is Relation.ORTHOGONAL, nodes(q.left), nodes(q.right), nodes(q.known), claim)
            for claim, q in zip(rules, self.checklist.questions, strict=True)
            if claim.relation.is_orthogonality
        ]
        self.remembered: dict[Hashable, Any] = {}
        self._solutions: dict[tuple[int, int], Formula] = {}

    def _nodes(self, readings: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.node_of[reading] for reading in readings) if self.node_of.start else readings

    def nodes_named(self, names: Iterable[str]) -> list[int]:
        """Return the nodes of some of the language's names."""
        return [self.node_of[self.language.positions[name]] for name in names]

    def nodes_in(self, claim: Claim) -> list[int]:
        """Return the nodes that a claim is about."""
        return list(self.declared) if claim.relation is Relation.OCCURS else self.nodes_named(claim.names)

    def rows(self, parents: Iterable[int]) -> int:
        """Return the number of rows of a node with these parents."""
        return math.prod([self.sizes[parent] for parent in parents])

    def solves(self, derived: int) -> list[int]:
        """Return the declared variables that can be computed from a derived one and the rest of its scope."""
        function, arguments = self.formulas[derived]
        return [
            arguments[axis] for axis in function.recoverable if function.table.shape[axis] == function.size
        ]

    def solution(self, derived: int, variable: int) -> Formula:
        """Return one of those variables as a formula in the others and the derived one."""
        if (derived, variable) not in self._solutions:
            function, arguments = self.formulas[derived]
            axis = arguments.index(variable)
            inverse = function_of(np.argsort(np.moveaxis(function.table, axis, -1)), function.size)
            self._solutions[derived, variable] = Formula(
                inverse, (*arguments[:axis], *arguments[axis + 1 :], derived)
            )
        return self._solutions[derived, variable]

    @cached_property
    def noises(self) -> list[list[int]]:
        """For each declared variable, the derived ones from which it can be computed."""
        noises: list[list[int]] = [[] for _ in self.declared]
        for derived in self.formulas:
            for variable in self.solves(derived):
                noises[variable].append(derived)
        return noises

    @cached_property
    def apart(self) -> list[int]:
        """For each node, the mask of those from which some rule separates it. No edge can join them."""
        return self._partners(rule for rule in self.rules if rule.is_orthogonal)

    @cached_property
    def orthogonal(self) -> list[int]:
        """For each node, the mask of those that a rule makes orthogonal to it outright."""
        return self._partners(rule for rule in self.rules if rule.is_orthogonal and not rule.given)

    @cached_property
    def related(self) -> list[int]:
        """For each node, those with which it shares a derived variable. They are often neighbours."""
        masks = [0] * self.count
        for formula in self.formulas.values():
            scope = sum(1 << node for node in formula.arguments)
            for node in formula.arguments:
                masks[node] |= scope
        return masks

    @cached_property
    def ties(self) -> list[tuple[int, int]]:
        """The pairs that one part of ``where`` reads and no rule separates. One must read the other."""
        scopes = ([self.names.index(name) for name in test.scope] for test in self.language.space.filters)
        pairs = {
            pair for scope in scopes if self.rows(scope) <= costs.MOST_ROWS for pair in combinations(scope, 2)
        }
        return sorted((one, other) for one, other in pairs if not self.apart[one] >> other & 1)

    def _partners(self, rules: Iterable[Rule]) -> list[int]:
        masks = [0] * self.count
        for _, left, right, given, _ in rules:
            for one in left:
                for other in right:
                    if one not in given and other not in given:
                        masks[one] |= 1 << other
                        masks[other] |= 1 << one
        return masks

    @cached_property
    def screens(self) -> list[Counter[tuple[int, ...]]]:
        """For each node, the sets that screen it off from others, and from how many. Its parents would."""
        screens: list[Counter[tuple[int, ...]]] = [Counter() for _ in range(self.count)]
        for is_orthogonal, left, right, given, _ in self.rules:
            if is_orthogonal and given:
                for side, others in ((left, right), (right, left)):
                    for node in side:
                        if node not in given and not any(self.apart[node] >> member & 1 for member in given):
                            screens[node][tuple(sorted(set(given)))] += len(others)
        return screens
