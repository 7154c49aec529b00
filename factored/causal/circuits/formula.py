"""Circuits as formulas: each node's table is compressed to a decision diagram, and each diagram to gates."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from factored.base.deadline import Deadline
from factored.base.errors import LimitError
from factored.causal.circuits.codecs import row_labels
from factored.causal.circuits.protocol import CircuitTables
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions
from factored.sat.solver import FALSE, TRUE, Solver

__all__ = ["MAX_EDGES", "CircuitFormula", "UnknownPoint"]

MAX_EDGES = 2**20
"""The most edges in the decision diagrams of the nodes that one question involves."""

UnknownPoint: TypeAlias = dict[Any, list[int]]
"""An unknown point: for each input and node, one literal for each value, of which exactly one is true."""
DecisionDiagram: TypeAlias = list[list[dict[int, list[int]]]]
"""For each parent and each state before reading it: the next states, with the values that lead to each."""


class CircuitFormula:
    """Copies of the part of a circuit that `names` lists, parents first, in one solver."""

    def __init__(self, circuit: CircuitTables, names: Sequence[Hashable], deadline: Deadline) -> None:
        self.circuit, self.names, self.solver = circuit, names, Solver(deadline)
        self._domains: dict[Hashable, tuple[Any, ...]] = {}
        self._diagrams: dict[Hashable, DecisionDiagram] = {}
        by_table: dict[tuple[tuple[int, ...], bytes], tuple[DecisionDiagram, int]] = {}
        edges = 0
        for name in names:
            deadline.check()
            self._domains[name] = circuit.domain(name)
            if name in circuit.nodes:
                table = circuit.table(name)
                if (key := (table.shape, table.tobytes())) not in by_table:
                    by_table[key] = _diagram(table)
                self._diagrams[name], size = by_table[key]
                if (edges := edges + size) > MAX_EDGES:
                    raise LimitError(
                        f"node {name!r}: the tables up to here compress to more than {MAX_EDGES:,} edges"
                    )

    def point(self, shared: Mapping[Any, list[int]]) -> UnknownPoint:
        """Return a new point that has the literals `shared` at those inputs."""
        point: UnknownPoint = {}
        for name in self.names:
            self.solver.deadline.check()
            if name in self._diagrams:
                point[name] = self._gates(name, point)
            else:
                point[name] = shared.get(name) or self._choice(len(self._domains[name]))
        return point

    def point_in(self, event: Mapping[Any, Any]) -> UnknownPoint:
        """Return a new point that must lie in an event."""
        point = self.point(self.constants(event))
        self.solver.add([self.holds(point, event)])
        return point

    def constants(self, event: Mapping[Any, Any]) -> UnknownPoint:
        """Return constant literals for the inputs that an event fixes."""
        return {
            name: [TRUE if value == event[name] else FALSE for value in self._domains[name]]
            for name in self.names
            if name in event and name in self.circuit.inputs
        }

    def holds(self, point: UnknownPoint, event: Mapping[Any, Any]) -> int:
        """Return a literal for: the point has these values."""
        return self.solver.all_of(
            point[name][self._domains[name].index(event[name])] for name in self.names if name in event
        )

    def agreement(self, first: UnknownPoint, second: UnknownPoint) -> dict[Any, int]:
        """Return, for each input and node, a literal for: the two points give it the same value."""
        solver = self.solver
        same: dict[Any, int] = {}
        for name in self.names:
            if first[name] == second[name]:
                same[name] = TRUE
                continue
            pairs = list(zip(first[name], second[name], strict=True))
            same[name] = solver.any_of([solver.all_of(pair) for pair in pairs])
            self.equal_if(same[name], first[name], second[name])
            if name in self._diagrams:
                # Implied, but without it the solver would have to prove a node equal to its own copy.
                solver.add([same[name], *(-same[parent] for parent in self.circuit.parents(name))])
        return same

    def equal_if(self, condition: int, first: Sequence[int], second: Sequence[int]) -> None:
        """Demand that two lists of literals are equal where `condition` holds."""
        for a, b in zip(first, second, strict=True):
            self.solver.add_all([(-condition, -a, b), (-condition, a, -b)])

    def values(self, point: UnknownPoint, names: Iterable[Hashable]) -> dict[Any, Any]:
        """After a satisfiable solve, return a point's values at `names`."""
        chosen = self.solver.value
        return {name: self._domains[name][list(map(chosen, point[name])).index(True)] for name in names}

    def _choice(self, size: int) -> list[int]:
        if size == 2:
            variable = self.solver.variable()
            return [-variable, variable]
        literals = self.solver.variables(size)
        self.solver.exactly_one(literals)
        return literals

    def _gates(self, name: Hashable, point: UnknownPoint) -> list[int]:
        solver = self.solver
        parents = self.circuit.parents(name)
        reached = {0 if parents else int(self.circuit.table(name)): TRUE}
        for parent, level in zip(parents, self._diagrams[name], strict=True):
            ways = defaultdict(list)
            for state, literal in reached.items():
                solver.deadline.check()
                for following, values in level[state].items():
                    taken = (
                        TRUE if len(level[state]) == 1 else solver.any_of(point[parent][v] for v in values)
                    )
                    ways[following].append(solver.all_of([literal, taken]))
            reached = {state: solver.any_of(literals) for state, literals in ways.items()}
            solver.add(list(reached.values()))
        literals = [reached.get(value, FALSE) for value in range(len(self._domains[name]))]
        solver.exactly_one(literals)
        return [-literals[1], literals[1]] if len(literals) == 2 else literals


def _diagram(table: Indices) -> tuple[DecisionDiagram, int]:
    """Merge equal sub-tables, from the last axis to the first. Return the diagram and its count of edges."""
    levels, states = [], table.ravel()
    for size in reversed(table.shape):
        rows = states.reshape(-1, size)
        states = row_labels([rows], len(rows))
        levels.append(rows[first_positions(states)])
    edges = sum(level.size for level in levels)
    if edges > MAX_EDGES:
        return [], edges
    return [[_grouped(row) for row in level.tolist()] for level in reversed(levels)], edges


def _grouped(following: list[int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for value, state in enumerate(following):
        groups[state].append(value)
    return groups
