"""Offsets that make a term cancel in a later sum."""

import math
import random

from factored.inference.search.networks.sketches.histories import Histories
from factored.inference.search.networks.sketches.mechanism import RANDOM, Change
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["cancelling", "linearizing"]

_MOST_NODES = 6
_DRAWS = 8


def _sum_on_the_way(
    sketch: Sketch, histories: Histories, bit: int, later: int, rng: random.Random
) -> int | None:
    """Return `later` or an ancestor, most often a near one, that is a sum with a factor in its history."""
    node = later
    while node not in sketch.equations.sums or rng.random() < 0.2:
        if not (fed := [parent for parent in sketch.arguments(node) if histories[parent] & bit]):
            return None
        node = rng.choice(fed)
    return node


def cancelling(sketch: Sketch, histories: Histories, source: int, later: int, rng: random.Random) -> Change:
    """In a sum on the way, cancel one term by an offset in another that reads it."""
    problem, sums = sketch.problem, sketch.equations.sums
    bit = 1 << problem.proxies[sketch.equations.owner[source]]
    if (node := _sum_on_the_way(sketch, histories, bit, later, rng)) is None:
        return {}
    modulus, weights = sums[node]
    # Fewer terms of any kind bring a corner or a pin within reach.
    any_term = source in weights and modulus > 2 and rng.random() < 0.5
    options = []
    for term, weight in weights.items():
        variable = sketch.equations.owner.get(term)
        if variable is None or term in problem.formulas or term == source or math.gcd(weight, modulus) > 1:
            continue
        for parent in sketch.inputs(variable) if problem.sizes[term] == modulus else ():
            parent = sketch.parents[parent][0] if parent in problem.proxies else parent
            for unwanted, times in (sums[parent].weights if parent in sums else {parent: 1}).items():
                if (
                    unwanted in weights
                    and (any_term or histories[unwanted] & bit)
                    and math.gcd(times, modulus) == 1
                ):
                    slope = -weights[unwanted] * pow(weight * times, -1, modulus)
                    options += [(variable, parent, slope)] * (4 if unwanted == source else 1)
    if not options:
        return {}
    variable, parent, slope = rng.choice(options)
    mechanism = sketch.mechanisms[variable]
    offset = dict(mechanism.offset)
    offset[parent] = (offset.get(parent, 0) + slope) % modulus
    kept = tuple(sorted(term for term in offset.items() if term[1]))
    return {
        variable: mechanism._replace(source=problem.remainders[variable] if kept else variable, offset=kept)
    }


def linearizing(sketch: Sketch, histories: Histories, source: int, later: int, rng: random.Random) -> Change:
    """Let the nodes between a source and a sum read it through offsets alone, whose paths add up to 0."""
    problem, formulas = sketch.problem, sketch.equations.mechanisms
    if (total := _sum_on_the_way(sketch, histories, 1 << source, later, rng)) is None:
        return {}
    modulus, weights = sketch.equations.sums[total]
    above = sketch.above(total)
    between = [
        n for n in sketch.order if above >> n & 1 and sketch.ancestors[n] >> source & 1 and n != source
    ]
    free = [node for node in between if node not in formulas]
    is_linear = all(node in sketch.equations.sums or node in problem.declared for node in between)
    if not is_linear or not 0 < len(free) <= _MOST_NODES or any(problem.sizes[n] != modulus for n in between):
        return {}
    for _ in range(_DRAWS if modulus > 2 else 1):
        times, change = {source: 1}, {}
        for node in between:
            if node in sketch.equations.sums:
                times[node] = sum(
                    w * times.get(term, 0) for term, w in sketch.equations.sums[node].weights.items()
                )
                continue
            old = sketch.mechanisms[node]
            offset = tuple(
                (parent, rng.randrange(1, modulus)) for parent in sketch.inputs(node) if parent in times
            )
            rest = old.reading(parent for parent in sketch.inputs(node) if parent not in times)
            change[node] = rest._replace(source=problem.remainders[node], offset=offset, kind=RANDOM, rows=())
            times[node] = sum(weight * times[parent] for parent, weight in offset)
        if sum(weight * times.get(term, 0) for term, weight in weights.items()) % modulus == 0:
            return change
    return {}
