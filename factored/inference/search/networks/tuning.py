"""Choosing the rows of a few nodes one by one, with the rest of a sketch held fixed.

Some rules hold by a coincidence that no graph shows: a gate makes one side constant at one value of what is
given, and another gate the other side at the other. The joint distribution of a window of nodes is cheap to
recompute, and shows all of that for the rules inside the window.
"""

import math
import random
from collections.abc import Collection, Container, Generator, Sequence

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import LimitError
from factored.databases.networks.node import with_ancestors
from factored.inference.search import costs
from factored.inference.search.networks.moves.rows import changing_rows
from factored.inference.search.networks.sketches.building import Names, built
from factored.inference.search.networks.sketches.forecast import Forecast
from factored.inference.search.networks.sketches.mechanism import RANDOM, Change, Mechanism, formulas_of
from factored.inference.search.networks.sketches.problem import Problem, Rule
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.lattice.bitsets import members, union
from factored.lattice.ground import Indices
from factored.lattice.labels import joint_labels
from factored.sets.probability.elimination import sum_product
from factored.sets.probability.tables import WeightTable

__all__ = ["tuned"]

_Floats = NDArray[np.float64]
_ROUNDING = 1e-12


def tuned(
    start: Forecast, column: int, watched: Collection[int], rng: random.Random
) -> Generator[int, None, Sketch | None]:
    """Try for a sketch that breaks fewer rules in a window around one rule, and among the watched ones."""
    sketch, problem = start.sketch, start.sketch.problem
    free, nodes = _choose_window(start, column, rng)
    if not free or problem.rows(nodes) > costs.CELLS_TO_TUNE:
        return None
    try:
        window = _Neighbourhood(start, free, nodes, watched, rng.getrandbits(64))
    except LimitError:
        return None
    yield (4 + len(watched) // 2) * len(sketch.order) + len(
        start.forecaster.rules
    ) // costs.RULES_PER_CONFLICT
    allowed, nowhere = start.broken | window.rules, set[tuple[Mechanism, ...]]()
    state = tuple(sketch.mechanisms[variable] for variable in free)
    best, least, last_step = None, window.faults(state), costs.STEPS_TO_TUNE
    doubtful, fewest = None, math.inf
    score = least + window.price(state)
    for step in range(costs.STEPS_TO_TUNE):
        yield window.cost + start.forecaster.spent()
        change = changing_rows(sketch, free, nodes, rng)
        if (
            new := tuple(change.get(v, old) for v, old in zip(free, state, strict=True))
        ) == state or new in nowhere:
            continue
        new_score = (faults := window.faults(new)) + window.price(new)
        if new_score - score > -costs.TEMPERATURE_TO_TUNE * math.log(1 - rng.random()):
            continue
        if (changed := sketch.changed(change)) is None:
            continue
        if _is_reshaped(sketch, change) and (lost := Forecast(start.forecaster, changed).broken & ~allowed):
            nowhere.add(new)
            # The forecast is blind to these rows, so orthogonalities that it calls lost may still hold.
            if (
                faults < least - 0.5
                and not lost & start.forecaster.dependences
                and (loss := lost.bit_count()) < fewest
            ):
                doubtful, fewest = changed, loss
            continue
        sketch, state, score = changed, new, new_score
        if faults < least - 0.5:
            best, least, last_step = sketch, faults, step + costs.STEPS_TO_TUNE // 4
        if not faults or step >= last_step:
            break
    return best or doubtful


def _price(problem: Problem, variable: int, mechanism: Mechanism) -> float:
    """Rows stay full unless that mends something, since rules outside the window need their dependences."""
    forced = sum(len(row) == 1 for row in mechanism.rows) / len(mechanism.rows) if mechanism.rows else 0
    forced = forced if mechanism.kind == RANDOM else 1
    return costs.PRICE_OF_FORCED_ROWS * forced + costs.PRICE_OF_A_LIKELY_EDGE * len(
        mechanism.inputs(problem, variable)
    )


def _is_reshaped(sketch: Sketch, change: Change) -> bool:
    old = sketch.mechanisms
    return any((new.parents, new.algebra) != (old[v].parents, old[v].algebra) for v, new in change.items())


def _scope(problem: Problem, nodes: Sequence[int]) -> set[int]:
    return {
        v
        for node in nodes
        for v in (problem.formulas[node].arguments if node in problem.formulas else [node])
    }


def _choose_window(forecast: Forecast, column: int, rng: random.Random) -> tuple[list[int], list[int]]:
    """Return some variables near a rule whose rows may change, and the nodes that they and the rule read."""
    sketch, problem, rule = forecast.sketch, forecast.sketch.problem, forecast.forecaster.rules[column]
    nodes = _scope(problem, rule.left + rule.right + rule.given)
    ranks = {variable: 1.5 + rng.random() * 2 for v in sorted(nodes) for variable in sketch.inputs(v)}
    ranks |= {variable: 0.5 + rng.random() * 2 for variable in forecast.open_variables(1 << column)}
    ranks |= {variable: rng.random() * 2 for variable in sorted(nodes)}
    # A missing dependence may need an edge from a neighbour that is no ancestor.
    neighbours = [child for node in sorted(nodes) for child in sketch.children(node)]
    neighbours += [other for node in sorted(nodes) for other in members(problem.related[node])]
    if neighbours and not rule.is_orthogonal:
        nodes.update(rng.sample(neighbours, min(2, len(neighbours))))
    free: list[int] = []
    for variable in sorted((node for node in ranks if node in problem.declared), key=ranks.__getitem__):
        wider = nodes | {variable, *sketch.inputs(variable)}
        is_plain = all(node in problem.declared or node in problem.hidden for node in wider)
        if is_plain and len(free) < costs.VARIABLES_TO_TUNE and problem.rows(wider) <= costs.CELLS_TO_TUNE:
            free.append(variable)
            nodes = wider
    return free, sorted(nodes)


def _joint_values(problem: Problem, nodes: list[int]) -> dict[int, Indices]:
    """Return some nodes, and the derived variables that read only those, at each of their joint values."""
    values = dict(
        zip(nodes, np.indices([problem.sizes[n] for n in nodes]).reshape(len(nodes), -1), strict=True)
    )
    for node, (function, arguments) in problem.formulas.items():
        if arguments and all(argument in values for argument in arguments):
            values[node] = function.table[tuple(map(values.__getitem__, arguments))]
    return values


class _Neighbourhood:
    """Tests of some rules, as linear functions of the product of the free variables' tables.

    Attributes
    ----------
    rules
        The mask of those rules: all that read only the window's nodes, and the watched ones.
    cost
        The work of one call of `faults`.
    """

    def __init__(
        self, forecast: Forecast, free: list[int], nodes: list[int], watched: Container[int], seed: int
    ) -> None:
        self._problem = problem = forecast.sketch.problem
        self._free, self._rng, self._names = free, np.random.default_rng(seed), Names(forecast.sketch)
        self._network = built(forecast.sketch, self._names)
        self._prices: dict[Mechanism, float] = {}
        self._kernels: dict[Mechanism, _Floats] = {}
        self._values, self._cells = _joint_values(problem, nodes), problem.rows(nodes)
        weights, tests = self._weights_of_the_rest(nodes), {}
        for column, rule in enumerate(forecast.forecaster.rules):
            if all(node in self._values for node in rule.left + rule.right + rule.given):
                tests[column] = self._tests(rule, self._values, weights)
            elif column in watched:
                wider = nodes + sorted(_scope(problem, rule.left + rule.right + rule.given).difference(nodes))
                if problem.rows(wider) <= costs.CELLS_TO_WATCH:
                    values = _joint_values(problem, wider)
                    tests[column] = self._tests(rule, values, self._weights_of_the_rest(wider))
        self.rules = union(1 << column for column in tests)
        self._is_orthogonal = np.array([forecast.forecaster.rules[c].is_orthogonal for c in tests], np.bool_)
        self._rule_of = np.repeat(np.arange(len(tests)), [four.shape[1] for four in tests.values()]).astype(
            np.intp
        )
        self._matrix = np.concatenate([np.empty((4, 0, self._cells)), *tests.values()], axis=1)
        self.cost = 2 + self._matrix.size // (4 * costs.CELLS_PER_CONFLICT)

    def _tests(self, rule: Rule, values: dict[int, Indices], weights: _Floats) -> _Floats:
        """Return, for each event of a rule, the four expected values that show a dependence."""
        left, right, given = (
            joint_labels([values[node] for node in side if node in values], len(weights))
            for side in (rule.left, rule.right, rule.given)
        )
        f, g = (self._rng.random(labels.max() + 1)[labels] for labels in (left, right))
        events = (given == np.arange(min(given.max() + 1, costs.EVENTS_TO_TUNE))[:, None]) * weights
        four = np.array([events * f * g, events, events * f, events * g])
        on_window: _Floats = four.reshape(4, len(events), self._cells, -1).sum(axis=3)
        return on_window

    def _drawn(self, allowed: NDArray[np.bool_]) -> _Floats:
        weights = allowed * (0.1 + self._rng.random(allowed.shape))
        rows: _Floats = weights / weights.sum(axis=1, keepdims=True)
        return rows

    def _weights_of_the_rest(self, window: list[int]) -> _Floats:
        """Return the product of all tables but the free variables', summed down to some nodes."""
        nodes = with_ancestors(self._network, kept := list(map(self._names.of, window)))
        numbers, sizes = (
            {node.name: number for number, node in enumerate(nodes)},
            [node.size for node in nodes],
        )
        free, factors = set(map(self._names.of, self._free)), []
        for node in nodes:
            if node.name not in free:
                family = [numbers[name] for name in (*node.parents, node.name)]
                factors.append(
                    (family, WeightTable(self._drawn(node.allowed).reshape([sizes[n] for n in family])))
                )
        table = sum_product(factors, [numbers[name] for name in kept], dict(enumerate(sizes)))
        return np.array(table.weights, dtype=np.float64).ravel()

    def _kernel(self, variable: int, mechanism: Mechanism) -> _Floats:
        """Return the chance of a variable's value given its inputs, at each joint value of the window."""
        problem, values, size = self._problem, self._values, self._problem.sizes[variable]
        formulas = formulas_of(problem, variable, mechanism)
        count = problem.rows(mechanism.parents)
        if mechanism.source in formulas:
            allowed = formulas[mechanism.source].function.table.reshape(-1, 1) == np.arange(size)
        else:
            allowed = np.array(
                [[value in row for value in range(size)] for row in mechanism.rows or [range(size)] * count]
            )
        row = np.zeros_like(own := values[variable])
        for parent in mechanism.parents:
            row = row * problem.sizes[parent] + values[parent]
        if mechanism.source != variable:
            function, arguments = formulas[variable]
            own = np.argsort(function.table)[(*map(values.__getitem__, arguments[:-1]), own)]
        return self._drawn(allowed)[row, own]

    def price(self, mechanisms: Sequence[Mechanism]) -> float:
        """Return what the free variables pay for these mechanisms."""
        for variable, mechanism in zip(self._free, mechanisms, strict=True):
            if mechanism not in self._prices:
                self._prices[mechanism] = _price(self._problem, variable, mechanism)
        return sum(map(self._prices.__getitem__, mechanisms))

    def faults(self, mechanisms: Sequence[Mechanism]) -> float:
        """Count the rules that the free variables' mechanisms break: less, the fewer events show that."""
        joint = np.ones(self._cells)
        for variable, mechanism in zip(self._free, mechanisms, strict=True):
            if mechanism not in self._kernels:
                self._kernels[mechanism] = self._kernel(variable, mechanism)
            joint = joint * self._kernels[mechanism]
        both, neither, left, right = (self._matrix.reshape(-1, self._cells) @ joint).reshape(4, -1)
        is_dependent = np.abs(both * neither - left * right) > _ROUNDING * both * neither
        share = np.bincount(self._rule_of, is_dependent) / np.bincount(self._rule_of)
        return float(np.where(self._is_orthogonal, 0.6 * (share > 0) + 0.8 * share, share == 0).sum())
