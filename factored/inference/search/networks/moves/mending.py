"""Changes to a sketch that may mend a broken rule."""

import random
from collections.abc import Callable

from factored.inference.search import costs
from factored.inference.search.networks.moves.edges import (
    dropped,
    hidden_cause,
    imposed,
    one_of,
    reversed_edge,
)
from factored.inference.search.networks.sketches.forecast import Forecast
from factored.inference.search.networks.sketches.mechanism import SUM, Change, Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["Mending", "simplifying", "some_function"]

_FUNCTIONS = 40


def some_function(rng: random.Random) -> int:
    """Return a kind of mechanism that is not random."""
    return SUM if rng.random() < 0.4 else SUM + rng.randrange(1, _FUNCTIONS)


def simplifying(sketch: Sketch, rng: random.Random) -> Change:
    """Return a change anywhere that makes a sketch no more intricate."""
    child = rng.choice(sketch.problem.declared)
    if sketch.is_special(child) and rng.random() < 0.15:
        return {child: sketch.freed(child)}
    if not (inputs := sketch.inputs(child)):
        return {}
    parent = rng.choice(inputs)
    return (
        {child: dropped(sketch, parent, child)}
        if rng.random() < 0.5
        else reversed_edge(sketch, parent, child, rng)
    )


class Mending:
    """The changes near the broken rule of one column. `weigh` gives the weight of a mask of rules."""

    def __init__(
        self, forecast: Forecast, column: int, weigh: Callable[[int], int], rng: random.Random
    ) -> None:
        self._forecast, self._sketch, self._problem = forecast, forecast.sketch, forecast.sketch.problem
        self._rule, self._columns = (
            forecast.forecaster.rules[column],
            forecast.forecaster.columns(1 << column),
        )
        self._weigh, self._rng = weigh, rng

    def change(self) -> Change:
        """Return one of them, or an empty change."""
        return self._separating() if self._rule.is_orthogonal else self._connecting()

    def _separating(self) -> Change:
        sketch, rule, rng = self._sketch, self._rule, self._rng
        edges = self._forecast.open_edges(self._columns)
        derived = [node for node in rule.left + rule.right if node in self._problem.formulas]
        if derived and (not edges or rng.random() < 0.3):
            return self._as_noise(rng.choice(derived))
        if not edges or rng.random() < 0.15:
            return self._as_function()
        parent, child = rng.choice(edges)
        match one_of(rng, {"screen": 15, "drop": 20, "slide": 15, "reverse": 27, "hide": 8}):
            case "screen":
                return self._screened(rng.choice([child, rng.choice(rule.left + rule.right)]))
            case "drop":
                return {child: dropped(sketch, parent, child)}
            case "slide":
                return self._slid(parent, child)
            case "reverse":
                return reversed_edge(sketch, parent, child, rng)
        return hidden_cause(sketch, parent, child)

    def _connecting(self) -> Change:
        sketch, rule, rng = self._sketch, self._rule, self._rng
        way = one_of(
            rng, {"edge": 52, "hidden cause": 10, "free": 8, "screen": 10, "slide": 6, "reverse": 14}
        )
        if way in ("edge", "hidden cause"):
            return self._best_link(is_hidden=way == "hidden cause")
        up, down = rng.choice([self._forecast.from_left, self._forecast.from_right])
        named = rule.left + rule.right + rule.given
        near = [
            variable
            for variable, mechanism in enumerate(sketch.mechanisms)
            if (down[variable] | up[variable] | down[mechanism.source]) & self._columns or variable in named
        ]
        if way == "free" and (special := list(filter(sketch.is_special, near))):
            variable = rng.choice(special)
            return {variable: sketch.freed(variable)}
        variable = rng.choice(near or self._problem.declared)
        edges = [(parent, variable) for parent in sketch.inputs(variable)]
        edges += [(variable, child) for child in sketch.children(variable)]
        if way in ("free", "screen") or not edges:
            return self._screened(variable)
        return (
            self._slid(*rng.choice(edges))
            if way == "slide"
            else reversed_edge(sketch, *rng.choice(edges), rng)
        )

    def _slid(self, parent: int, child: int) -> Change:
        """Slide one end of an edge to a neighbour, or to something that the rule gives."""
        sketch, problem = self._sketch, self._problem
        end, other = (parent, child) if self._rng.random() < 0.6 else (child, parent)
        near = [*sketch.parents[end], *sketch.children(end), *self._rule.given]
        if not (near := [node for node in near if node != other and not problem.apart[other] >> node & 1]):
            return {}
        new, without = self._rng.choice(near), dropped(sketch, parent, child)
        if end == parent:
            return {child: without.adding(new)}
        return {child: without, new: sketch.mechanisms[new].adding(parent)} if new in problem.declared else {}

    def _as_noise(self, derived: int) -> Change:
        """Make a derived variable, or one like it, the source of a variable in its scope."""
        sketch, problem, rng = self._sketch, self._problem, self._rng
        if not (variables := problem.solves(derived)):
            return {}
        scope = set(problem.formulas[derived].arguments)
        variable = max(
            variables, key=lambda node: len(scope.intersection(sketch.inputs(node))) + 2 * rng.random()
        )
        others = [node for node in sketch.inputs(variable) if node not in scope]
        match one_of(rng, {"unnamed": 3, "another": 3, "root": 6, "others": 5, "others and given": 3}):
            case "unnamed":
                offset = tuple((node, 1) for node in sketch.inputs(variable))
                return {variable: Mechanism(problem.remainders[variable], offset=offset)} if offset else {}
            case "another":
                return imposed(sketch, variable, Mechanism(rng.choice(problem.noises[variable])))
            case "root":
                others = []
            case "others and given":
                others += [node for node in self._rule.given if node != variable]
        return imposed(sketch, variable, Mechanism(derived).reading(others))

    def _as_function(self) -> Change:
        """Make a node on an open path a function, so that what the rule gives may determine it."""
        rule, rng = self._rule, self._rng
        if not (forks := self._forecast.open_variables(self._columns)):
            return {}
        mechanism = self._sketch.mechanisms[variable := rng.choice(forks)]
        if not set(rule.left).isdisjoint(rule.right) and rng.random() < 0.7:
            mechanism = Mechanism(variable).reading(
                n for n in rule.given if n != variable and rng.random() < 0.9
            )
        return imposed(self._sketch, variable, mechanism._replace(kind=some_function(rng), gates=(), rows=()))

    def _screened(self, variable: int) -> Change:
        """Give a variable as parents a set that screens it off, or the scope of a derived variable."""
        problem, rng = self._problem, self._rng
        if variable not in problem.declared:
            return {}
        if problem.noises[variable] and rng.random() < 0.2:
            return imposed(self._sketch, variable, Mechanism(rng.choice(problem.noises[variable])))
        if not (screens := problem.screens[variable]):
            return {}
        return imposed(self._sketch, variable, Mechanism(variable, one_of(rng, screens)))

    def _best_link(self, *, is_hidden: bool) -> Change:
        """Return the new edge or hidden cause that connects the rule's sides and does the most good."""
        forecast, sketch, rng, apart = self._forecast, self._sketch, self._rng, self._problem.apart
        left, right, owner = forecast.from_left, forecast.from_right, sketch.equations.owner
        links, related = [], self._problem.related
        for one, other in ((left, right), (right, left)):
            heads = [source for source in owner if other.up[source] & self._columns]
            for source, variable in owner.items():
                if is_hidden and one.up[source] & self._columns:
                    links += [
                        (source, head) for head in heads if head > source and not apart[source] >> head & 1
                    ]
                elif not is_hidden and one.down[variable] & self._columns:
                    barred = apart[variable] | sketch.ancestors[variable]
                    links += [(variable, head) for head in heads if not barred >> head & 1]
        if not links:
            return {}
        wanted = forecast.broken & forecast.forecaster.dependences
        unwanted = forecast.forecaster.all_rules ^ (forecast.broken | forecast.forecaster.dependences)
        from_left, from_right = (left.up, right.up) if is_hidden else (left.down, right.down)

        def good(link: tuple[int, int]) -> float:
            opened = from_left[link[0]] & right.up[link[1]] | from_right[link[0]] & left.up[link[1]]
            is_likely = related[owner.get(link[0], link[0])] >> owner[link[1]] & 1
            return self._weigh(opened & wanted) - self._weigh(opened & unwanted) + is_likely + rng.random()

        tail, head = max(rng.sample(links, min(len(links), costs.EDGES_TO_COMPARE)), key=good)
        if not is_hidden:
            return {owner[head]: sketch.mechanisms[owner[head]].adding(tail)}
        if (hidden := sketch.spare_hidden()) is None:
            return {}
        return {owner[end]: sketch.mechanisms[owner[end]].adding(hidden) for end in (tail, head)}
