"""Histories in a circuit: from a table over the inputs involved where they are few, and by SAT beyond."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.causal.circuits.batch import Evaluator, grid
from factored.causal.circuits.formula import CircuitFormula, UnknownPoint
from factored.causal.circuits.nodes import Assignment
from factored.causal.circuits.protocol import CircuitTables
from factored.lattice.partition import Partition, partition_on
from factored.sat.solver import TRUE
from factored.sets.explanation import HistoryExplanation, Witness
from factored.sets.factored_set import FactoredSet

__all__ = ["explain_histories", "orthogonal_given_each"]

LISTED_CELLS = 2**23
"""Points are listed while their number, times that of the inputs and nodes involved, is at most this."""

NodeNames: TypeAlias = tuple[Any, ...]
WitnessPairs: TypeAlias = dict[NodeNames, tuple[Assignment, Assignment]]


def explain_histories(
    circuit: CircuitTables, variables: Sequence[NodeNames], event: Assignment, deadline: Deadline
) -> list[HistoryExplanation]:
    """Return the history of each variable inside an event, with its evidence."""
    deadline.check()
    names = circuit.cone([*(name for variable in variables for name in variable), *event])
    free = _free_inputs(circuit, names, event)
    if _points(circuit, free) * len(names) <= LISTED_CELLS:
        components, found = _InputTable(circuit, names, event).split(variables)
    else:
        components, found = _split_by_sat(CircuitFormula(circuit, names, deadline), free, variables, event)
    origin = {name: event.get(name, values[0]) for name, values in circuit.factors.items()}
    component_of = {name: (name,) for name in origin} | {n: part for part in components for n in part}
    explanations = []
    for pairs in found:
        witnesses = {}
        for part, pair in pairs.items():
            first, second = ({**origin, **values} for values in pair)
            witnesses[part] = Witness(part, tuple(first.values()), tuple(second.values()), first, second)
        by_factor = {name: witnesses[part] for name, part in component_of.items() if part in witnesses}
        explanations.append(HistoryExplanation(tuple(dict.fromkeys(component_of.values())), by_factor))
    return explanations


def orthogonal_given_each(
    circuit: CircuitTables, x: NodeNames, y: NodeNames, z: NodeNames, deadline: Deadline
) -> bool:
    """Return whether `x` and `y` are orthogonal given each value of `z`, without trying every value.

    No value of `z` ties together inputs that its nodes do not link. So SAT looks for a value at which both
    variables vary along one group of linked inputs, and only such values are examined.
    """
    deadline.check()
    names = circuit.cone([*x, *y, *(name for name in z if name in circuit.nodes)])
    z = tuple(name for name in names if name in z)
    free = _free_inputs(circuit, names, z)
    reads = [set(circuit.cone(variable)) for variable in (x, y)]
    shared = [group for group in _linked(circuit, free, z) if all(read.intersection(group) for read in reads)]
    if not shared:
        return True
    if (points := _points(circuit, _free_inputs(circuit, names, ()))) * len(names) <= LISTED_CELLS:
        listing = _InputTable(circuit, names, {})
        condition = listing.partition(z)
        # Each block costs a pass over the points.
        if points * len(condition) <= 8 * LISTED_CELLS:
            return listing.set.orthogonal(listing.partition(x), listing.partition(y), given=condition)

    formula = CircuitFormula(circuit, names, deadline)
    solver, s = formula.solver, formula.point({})
    t, u, v = (formula.point({name: s[name] for name in z}) for _ in range(3))
    moves = [formula.agreement(s, t), formula.agreement(u, v)]
    solver.add_all([same[name]] for same in (*moves, formula.agreement(s, u)) for name in z)
    solver.add_all([-same[name] for name in variable] for same, variable in zip(moves, (x, y), strict=True))
    for group in shared:
        while solver.solve([same[name] for same in moves for name in free if name not in group]):
            if len(group) == 1:
                return False
            event = formula.values(s, z)
            first, second = explain_histories(circuit, [x, y], event, deadline)
            if first.history & second.history:
                return False
            solver.add([-formula.holds(s, event)])
    return True


class _InputTable:
    """The factored set on the inputs among `names` that an event leaves free."""

    def __init__(self, circuit: CircuitTables, names: Sequence[Hashable], event: Assignment) -> None:
        free = _free_inputs(circuit, names, event)
        self.set = FactoredSet.product({name: circuit.domain(name) for name in free})
        evaluator = self._evaluator = Evaluator(circuit.inputs, circuit.nodes)
        size = len(self.set)
        columns = dict(zip(free, grid(self.set.sizes), strict=True))
        for name in names:
            if name in circuit.inputs and name not in columns:
                columns[name] = np.full(
                    size, evaluator.codecs[name].code(event[name]) if name in event else 0
                )
        self.columns = evaluator.run(columns, size, names)
        self.inside = np.ones(size, np.bool_)
        for name, value in event.items():
            codec, column = evaluator.codecs[name], self.columns[name]
            wanted = codec.encode([value])
            if wanted.shape[1:] != column.shape[1:]:
                raise InputError(f"the values of {name!r} have the shape {column.shape[1:]}")
            # Floats are compared at the node's own precision.
            precision = column.dtype if column.dtype.kind == "f" else None
            labels = codec.labels(np.concatenate([column, wanted], dtype=precision))
            self.inside &= labels[:-1] == labels[-1]

    def partition(self, variable: NodeNames) -> Partition:
        return partition_on(self.set.ground, self._evaluator.labels(self.columns, variable, len(self.set)))

    def split(self, variables: Sequence[NodeNames]) -> tuple[Iterable[NodeNames], list[WitnessPairs]]:
        event = None if self.inside.all() else self.set.event(mask=self.inside)
        explained = [self.set.explain_history(self.partition(x), given=event) for x in variables]
        return explained[0].components, [
            {w.component: (dict(w.first_values), dict(w.second_values)) for w in each.witnesses.values()}
            for each in explained
        ]


def _split_by_sat(
    formula: CircuitFormula, free: NodeNames, variables: Sequence[NodeNames], event: Assignment
) -> tuple[Iterable[NodeNames], list[WitnessPairs]]:
    circuit, solver = formula.circuit, formula.solver
    s, t = formula.point_in(event), formula.point_in(event)
    if not solver.solve():
        return [], [{} for _ in variables]
    components = _components(circuit, free, event, solver.deadline)
    same = formula.agreement(s, t)
    found: list[WitnessPairs] = []
    for variable in variables:
        differs, read = -solver.all_of(same[name] for name in variable), set(circuit.cone(variable))
        witnesses: WitnessPairs = {}
        for part in components:
            if read.intersection(part) and solver.solve([differs, *(same[n] for n in free if n not in part)]):
                witnesses[part] = formula.values(s, free), formula.values(t, free)
        found.append(witnesses)
    return components, found


def _components(
    circuit: CircuitTables, free: NodeNames, event: Assignment, deadline: Deadline
) -> list[NodeNames]:
    """Return the finest grouping of the free inputs across which a non-empty event is a product."""
    fixed = {name: value for name, value in event.items() if name in circuit.inputs}
    components: list[NodeNames] = []
    for group in _linked(circuit, free, event):
        if len(group) == 1:
            components.append(group)
            continue
        nodes = {n: v for n, v in event.items() if n not in fixed and set(circuit.cone([n])) & set(group)}
        names = circuit.cone(list(nodes))
        local = nodes | {name: fixed[name] for name in names if name in fixed}
        if _points(circuit, group) * len(names) <= LISTED_CELLS:
            components += _InputTable(circuit, names, local).split([()])[0]
        else:
            components += _components_by_sat(CircuitFormula(circuit, names, deadline), group, local)
    return components


def _components_by_sat(formula: CircuitFormula, free: NodeNames, event: Assignment) -> list[NodeNames]:
    """Merge classes of inputs until no chimera of two points of the event, across one class, leaves it.

    If the chimera across a class is outside the event, a minimal set of further classes that brings it back
    lies in the same component.
    """
    solver = formula.solver
    s, t, chimera = formula.point_in(event), formula.point_in(event), formula.point(formula.constants(event))
    inside = formula.holds(chimera, event)
    like_s, like_t = formula.agreement(chimera, s), formula.agreement(chimera, t)
    switches = dict(zip(free, solver.variables(len(free)), strict=True))
    for name, switch in switches.items():
        solver.add_all([(-switch, like_s[name]), (switch, like_t[name])])
    # Each class is known by its first input, whose switch the others follow.
    classes: dict[Any, NodeNames] = {name: (name,) for name in free}
    for name in free:
        while name in classes:
            others = [other for other in classes if other != name]
            if not solver.solve([-inside, switches[name], *(-switches[other] for other in others)]):
                break
            held = [inside, switches[name], *_current(formula, s, free), *_current(formula, t, free)]
            needed = set(others)
            for other in others:
                off = [-switches[n] for n in others if n == other or n not in needed]
                if other in needed and solver.solve(held + off):
                    needed = {n for n in others if solver.value(switches[n])}
            for other in others:
                if other in needed:
                    classes[name] += classes.pop(other)
                    formula.equal_if(TRUE, [switches[name]], [switches[other]])
    return [tuple(formula.circuit.in_order(part)) for part in classes.values()]


def _current(formula: CircuitFormula, point: UnknownPoint, names: NodeNames) -> list[int]:
    return [literal for name in names for literal in point[name] if formula.solver.value(literal)]


def _linked(circuit: CircuitTables, free: NodeNames, given: Iterable[Hashable]) -> list[NodeNames]:
    """Group the free inputs, joining those that one of the given nodes reads."""
    group_of: dict[Any, frozenset[Any]] = {name: frozenset([name]) for name in free}
    for node in given:
        joined = frozenset().union(*{group_of[name] for name in circuit.cone([node]) if name in group_of})
        group_of |= dict.fromkeys(joined, joined)
    return [tuple(circuit.in_order(group)) for group in dict.fromkeys(group_of.values())]


def _free_inputs(
    circuit: CircuitTables, names: Iterable[Hashable], given: Mapping[Any, Any] | NodeNames
) -> NodeNames:
    return tuple(n for n in names if n in circuit.inputs and len(circuit.domain(n)) > 1 and n not in given)


def _points(circuit: CircuitTables, inputs: NodeNames) -> int:
    return math.prod(len(circuit.domain(name)) for name in inputs)
