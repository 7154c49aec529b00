"""The small changes of which other moves are made."""

import random
from collections.abc import Mapping
from typing import TypeVar

from factored.inference.search.networks.sketches.mechanism import Change, Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["dropped", "hidden_cause", "imposed", "one_of", "reversed_edge"]

Option = TypeVar("Option")


def one_of(rng: random.Random, odds: Mapping[Option, float]) -> Option:
    """Return one of some options, each with its odds."""
    return rng.choices(list(odds), list(odds.values()))[0]


def dropped(sketch: Sketch, parent: int, child: int) -> Mechanism:
    """Return a declared variable's mechanism without one of its inputs."""
    mechanism = sketch.mechanisms[child]
    if mechanism.source == child or parent not in sketch.parents[child]:
        return mechanism.without(parent)
    if offset := tuple(term for term in mechanism.offset if term[0] != parent):
        return mechanism._replace(offset=offset).without(parent)
    return sketch.freed(child).without(parent)


def reversed_edge(sketch: Sketch, parent: int, child: int, rng: random.Random) -> Change:
    """Turn an edge round. Its ends may also share, pass on or swap their other parents."""
    problem, old, lower = sketch.problem, sketch.mechanisms[child], dropped(sketch, parent, child)
    if parent in problem.hidden:
        readers = [variable for variable in sketch.children(parent) if variable != child]
        return {reader: sketch.mechanisms[reader].replacing(parent, child) for reader in readers} | {
            child: lower
        }
    if parent not in problem.declared:
        return {child: lower}
    above = sketch.inputs(parent)
    if old.source in problem.formulas and parent in problem.solves(old.source) and rng.random() < 0.3:
        return {child: Mechanism(child, above), parent: old}
    upper = sketch.freed(parent) if rng.random() < 0.2 else sketch.mechanisms[parent]
    match one_of(rng, {"keep": 10, "pass on": 4, "swap": 3, "share": 3}):
        case "keep":
            return {child: lower, parent: upper.adding(child)}
        case "pass on":
            return {
                child: lower.reading(lower.parents + above),
                parent: Mechanism(parent, (), old.kind).adding(child),
            }
        case "swap":
            return {
                child: Mechanism(child, (), upper.kind).reading(above),
                parent: Mechanism(parent, (), lower.kind).reading((*lower.parents, child)),
            }
    return {
        child: lower.reading(lower.parents + above),
        parent: upper.reading((*lower.parents, *above, child)),
    }


def hidden_cause(sketch: Sketch, parent: int, child: int) -> Change:
    """Put a hidden common cause in the place of an edge."""
    if parent not in sketch.problem.declared or (hidden := sketch.spare_hidden()) is None:
        return {}
    return {
        parent: sketch.mechanisms[parent].adding(hidden),
        child: dropped(sketch, parent, child).adding(hidden),
    }


def imposed(sketch: Sketch, variable: int, mechanism: Mechanism) -> Change:
    """Give a variable a mechanism, and drop the edges from it that would close a cycle."""
    above, change = 0, {variable: mechanism}
    for node in mechanism.inputs(sketch.problem, variable):
        above |= sketch.ancestors.get(node, 0)
    for child in sketch.children(variable):
        if sketch.mechanisms[child].source == mechanism.source:
            change[child] = sketch.freed(child).without(variable)
        elif above >> child & 1:
            change[child] = dropped(sketch, variable, child)
    return change
