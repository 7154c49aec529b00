"""Changes to a sketch's graph that may undo, or bring about, the order of two variables."""

import random

from factored.inference.search.networks.moves.edges import (
    dropped,
    hidden_cause,
    imposed,
    one_of,
    reversed_edge,
)
from factored.inference.search.networks.sketches.mechanism import RANDOM, SUM, Change, Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["cutting", "joining", "random_source"]

_MOST_CUTS = 4


def random_source(sketch: Sketch, node: int, rng: random.Random, climbing: float) -> int | None:
    """Return the node or an ancestor that is a random source. From one, it goes on up with some chance."""
    while True:
        above = [parent for parent in sketch.arguments(node) if parent not in sketch.problem.hidden]
        if sketch.is_random_source(node) and not (above and rng.random() < climbing):
            return node
        if not above:
            return None
        node = rng.choice(above)


def cutting(sketch: Sketch, earlier: int, later: int, rng: random.Random) -> Change:
    """Turn round, hide or drop edges on the way from a source of `earlier` to `later`."""
    problem, owner, ancestors = sketch.problem, sketch.equations.owner, sketch.ancestors
    if earlier in owner and earlier in sketch.equations.mechanisms and rng.random() < 0.5:
        # Factors of its own help a function, and above all a constant, which is before everything.
        return {owner[earlier]: sketch.mechanisms[owner[earlier]]._replace(kind=RANDOM, rows=())}
    if (source := random_source(sketch, earlier, rng, 0.15)) is None:
        return {}
    above = sketch.above(later)
    edges = [
        (parent, variable)
        for own, variable in owner.items()
        if above >> own & 1
        for parent in sketch.inputs(variable)
        if ancestors[parent] >> source & 1
    ]
    if later in problem.formulas and problem.solves(later) and (not edges or rng.random() < 0.25):
        variable = rng.choice(problem.solves(later))
        clean = [node for node in sketch.inputs(variable) if not ancestors[node] >> source & 1]
        noise = Mechanism(later, (), RANDOM if rng.random() < 0.9 else SUM)
        return imposed(sketch, variable, noise.reading(node for node in clean if rng.random() < 0.8))
    if not edges:
        return {}
    parent, child = rng.choice(edges)
    last = (
        [owner[later]] if later in owner else [later] if later in problem.declared else sketch.parents[later]
    )
    match one_of(rng, {"function": 1, "first": 5, "last": 5, "fan": 2, "one": 2}):
        case "function":
            # Without factors of its own, a later variable can have the very same history.
            return {v: sketch.mechanisms[v]._replace(kind=SUM, gates=(), rows=()) for v in last[:1]}
        case "first":
            edges = [edge for edge in edges if edge[0] == owner[source]]
        case "last":
            edges = [edge for edge in edges if edge[1] in last]
        case "fan":
            edges = [edge for edge in edges if edge[0] == parent]
        case "one":
            edges = [(parent, child)]
    change: Change = {}
    for parent, child in edges[:_MOST_CUTS]:
        step = _cut(sketch, parent, child, rng)
        if (changed := sketch.changed(step)) is not None:
            sketch, change = changed, change | step
    return change


def _cut(sketch: Sketch, parent: int, child: int, rng: random.Random) -> Change:
    way = one_of(rng, {"reverse": 4, "drop": 2, "hide": 1, "hide and bypass": 1})
    if way == "reverse":
        return reversed_edge(sketch, parent, child, rng)
    if way == "drop":
        return {child: dropped(sketch, parent, child)}
    if (change := hidden_cause(sketch, parent, child)) and way == "hide and bypass":
        change[child] = change[child].reading(change[child].parents + sketch.inputs(parent))
    return change


def joining(sketch: Sketch, earlier: int, later: int, rng: random.Random) -> Change:
    """Let a source of `later` read `earlier`."""
    problem = sketch.problem
    head = rng.choice(problem.formulas[later].arguments or [0]) if later in problem.formulas else later
    if (source := random_source(sketch, head, rng, 0.3)) is not None and rng.random() < 0.5:
        head = sketch.equations.owner[source]
    mechanism = sketch.freed(head) if rng.random() < 0.5 else sketch.mechanisms[head]
    if later in problem.formulas and head in problem.solves(later) and rng.random() < 0.5:
        mechanism = Mechanism(later, mechanism.parents)
    return imposed(sketch, head, mechanism.adding(earlier))
