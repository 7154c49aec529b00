"""A network model with its nodes numbered, and what its graph and equations alone say of a database."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from factored.databases.language import Language
from factored.databases.networks.functions import Formula, Sum, function_of, multiplied_out, simplified
from factored.databases.networks.node import NetworkNode
from factored.databases.networks.separation import close_under, roll

__all__ = ["Bound", "Wiring"]


class Bound(NamedTuple):
    """A mask of factors that holds a history, and whether it is known to be that history."""

    factors: int
    is_exact: bool


class Wiring:
    """The nodes of a model, and the database's variables as formulas in them.

    Attributes
    ----------
    readings
        The named variables, then the declared ones, then the parts of ``where``.
    simple
        The same, after the nodes' equations have cancelled what they can; and then each node as it is.
    first_factor
        The number of each node's first factor.
    is_plain
        Whether a node and its ancestors have only full rows, and two values or more. Among such nodes
        d-connection proves dependence.
    """

    def __init__(self, nodes: Sequence[NetworkNode], language: Language) -> None:
        self.nodes = nodes
        numbers = {node.name: number for number, node in enumerate(nodes)}
        self.parents = [tuple(numbers[parent] for parent in node.parents) for node in nodes]
        self.equations: dict[int, Formula] = {}
        self.first_factor, self.is_plain = [0], list[bool]()
        for number, (node, parents) in enumerate(zip(nodes, self.parents, strict=True)):
            self.first_factor.append(self.first_factor[-1] + len(node.factors))
            self.is_plain.append(node.is_free and all(self.is_plain[parent] for parent in parents))
            if not node.factors:
                table = np.reshape(node.rows, [nodes[parent].size for parent in parents])
                self.equations[number] = Formula(function_of(table, node.size), parents).trimmed()
        space = language.space
        self.readings = [
            Formula(
                function_of(variable.table, len(variable.values)), tuple(numbers[n] for n in variable.scope)
            )
            for variable in (
                *language.variables.values(),
                *map(space.coordinate, space.domains),
                *space.filters,
            )
        ]
        self.simple = [
            reading if self.node_of(reading) is not None else simplified(reading, self.equations.get)
            for reading in self.readings
        ]
        self.simple += [
            Formula(function_of(np.arange(node.size), node.size), (n,)) for n, node in enumerate(nodes)
        ]

    @staticmethod
    def node_of(formula: Formula) -> int | None:
        """Return the node whose values a formula only renames, if there is one."""
        return formula.arguments[0] if len(formula.arguments) == 1 and formula.function.recoverable else None

    def ancestors(self, readings: Iterable[int]) -> list[int]:
        """Return, in order, the nodes on which some readings rest."""
        found = list({node for reading in readings for node in self.simple[reading].arguments})
        seen = set(found)
        for node in found:
            new = [parent for parent in self.parents[node] if parent not in seen]
            seen.update(new)
            found += new
        return sorted(found)

    def is_plain_node(self, reading: int) -> bool:
        """Return whether a reading is a plain node."""
        return (node := self.node_of(self.simple[reading])) is not None and self.is_plain[node]

    def connected(
        self,
        left: Mapping[int, int],
        right: Mapping[int, int],
        given: Mapping[int, int],
        everything: int,
        rewired: Mapping[int, tuple[int, ...]],
    ) -> int:
        """Return which questions are d-connected. Each side maps readings to masks of questions.

        `rewired` gives other parents to some nodes.
        """
        count = len(self.nodes)
        parents = [
            self.equations[n].arguments if n in self.equations else self.parents[n] for n in range(count)
        ]
        for number, new in rewired.items():
            parents[number] = new
        equations, places = [item for item in self.equations.items() if item[0] not in rewired], {}
        for reading in sorted({*left, *right, *given}):
            if (node := self.node_of(self.simple[reading])) is None:
                node = len(parents)
                parents.append(self.simple[reading].arguments)
                equations.append((node, self.simple[reading]))
            if (
                self.readings[reading] is not self.simple[reading]
                and self.node_of(self.simple[reading]) is None
            ):
                equations.append((node, self.readings[reading]))
            places[reading] = node
        start, known = [0] * len(parents), [0] * len(parents)
        for masks, side in ((start, left), (known, given)):
            for reading, mask in side.items():
                masks[places[reading]] |= mask
        close_under(known, equations, everything)
        _, down = roll(range(len(parents)), parents, start, [everything ^ mask for mask in known], known)
        connected = 0
        for reading, mask in right.items():
            connected |= down[places[reading]] & mask
        return connected

    @cached_property
    def history_bounds(self) -> list[Bound]:
        """For each reading, the factors that can be in its history."""
        bounds: list[Bound] = []
        sums: dict[int, Sum] = {}
        for number, node in enumerate(self.nodes):
            if formula := self.equations.get(number):
                bounds.append(self._bound(formula, total := multiplied_out(formula, sums), bounds))
                if total:
                    sums[number] = total
                continue
            factors = (1 << self.first_factor[number + 1]) - (1 << self.first_factor[number])
            for parent in self.parents[number]:
                factors |= bounds[parent].factors
            bounds.append(Bound(factors, self.is_plain[number] or not node.parents))
        return [
            self._bound(formula, multiplied_out(formula, sums), bounds)
            if (same := self.node_of(formula)) is None
            else bounds[same]
            for formula in self.simple[: len(self.readings)]
        ]

    def _bound(self, formula: Formula, total: Sum | None, bounds: Sequence[Bound]) -> Bound:
        """Bound a function of nodes that all matter to it. If they are free roots, each is in its history."""
        factors, is_exact = 0, True
        for node in total.weights if total else formula.arguments:
            factors |= bounds[node].factors
            is_exact &= self.is_plain[node] and not self.parents[node]
        return Bound(factors, is_exact)
