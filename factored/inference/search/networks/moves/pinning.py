"""Gates that leave a term of a sum one value wherever some later node is not 0.

No child of X = P + noise sees the noise by itself. But a node that is 0 unless X and P are both 1 has pinned
it, and can then do without one of its factors. Modulo 3 or more, one further term need not be pinned: if it
and the noise take only two values each, one value of their sum shows both.
"""

import math
import random

from factored.inference.search.networks.sketches.mechanism import Change, Stick
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["pinning"]


def pinning(sketch: Sketch, source: int, total: int, later: int, rng: random.Random) -> Change:
    """Let `later` or one of its ancestors pin a source that is a term of the declared variable `total`."""
    problem, above = sketch.problem, sketch.above(later)
    if source in sketch.sticks or sketch.mechanisms[sketch.equations.owner[source]].gates:
        return {}
    reach: dict[int, int] = {}
    for node in sketch.order:
        if above >> node & 1 and (sketch.is_random_source(node) or node in problem.proxies):
            reach[node] = 0
            for parent in sketch.parents[node]:
                reach[node] |= 1 << parent | reach.get(parent, 0)
    may_add_edges = rng.random() < 0.3
    for node in reach:
        is_candidate = reach[node] >> total & 1 and node not in problem.proxies and rng.random() < 0.8
        if is_candidate and (change := _Pins(sketch, node, reach, may_add_edges, rng).pinning(source, total)):
            return change
    return {}


class _Pins:
    """Paths of gates from one node up to others. `reach` has the nodes to which each has a path."""

    def __init__(
        self, sketch: Sketch, node: int, reach: dict[int, int], may_add_edges: bool, rng: random.Random
    ) -> None:
        self._sketch, self._node, self._reach, self._rng = sketch, node, reach, rng
        self._may_add_edges = may_add_edges
        self._change: Change = {}

    def pinning(self, source: int, total: int) -> Change:
        """Return the gates that pin a sum and enough of its terms, with the note that they pin the source."""
        sketch, modulus = self._sketch, self._sketch.problem.sizes[total]
        constant, weights = self._terms(total, source)
        if math.gcd(weight := weights.pop(source, 0), modulus) > 1 or sketch.problem.sizes[source] != modulus:
            return {}
        loose = [term for term in weights if not self._can_pin(term)]
        if not loose and modulus > 2 and weights and self._rng.random() < 0.3:
            loose = [self._rng.choice(list(weights))]
        if len(loose) > (modulus > 2) or any(
            t in sketch.sticks or not sketch.is_random_source(t) for t in loose
        ):
            return {}
        for term in (total, *(term for term in weights if term not in loose)):
            self._pin(term)
        # Every other term is then 1. A loose one can fall to 0, and the source only by as much again.
        inverse = pow(weight, -1, modulus)
        value = (1 - constant - sum(weights.values())) * inverse % modulus
        other = (value - weights[loose[0]] * inverse) % modulus if loose else None
        pinned = [
            (source, Stick(self._node, value, other)),
            *((term, Stick(self._node, 1, 0)) for term in loose),
        ]
        mechanism = self._change[variable := sketch.equations.owner[self._node]]
        return self._change | {variable: mechanism._replace(pinned=(*mechanism.pinned, *pinned))}

    def _terms(self, total: int, source: int) -> tuple[int, dict[int, int]]:
        """Multiply a sum out, but for the parts that can be pinned whole. Return its constant and weights."""
        sketch, sums = self._sketch, self._sketch.equations.sums
        constant, weights, modulus = 0, {total: 1}, sums[total].modulus
        for node in reversed(sketch.order):
            is_part = weights.get(node) and node in sums and sums[node].modulus == modulus
            if is_part and (source in sums[node].weights or not self._can_pin(node)):
                function, arguments = sketch.equations.mechanisms.get(node) or sketch.problem.formulas[node]
                weight = weights.pop(node)
                constant += weight * int(function.table.flat[0])
                for argument, slope in zip(arguments, function.slopes or (), strict=True):
                    weights[argument] = (weights.get(argument, 0) + weight * slope) % modulus
        return constant, {term: weight for term, weight in weights.items() if weight}

    def _can_pin(self, target: int) -> bool:
        problem = self._sketch.problem
        is_allowed = (
            self._may_add_edges and target in problem.declared and not problem.apart[self._node] >> target & 1
        )
        return problem.sizes[target] > 1 and (is_allowed or bool(self._reach[self._node] >> target & 1))

    def _pin(self, target: int) -> None:
        """Add gates so that a target is 1 wherever the node is not 0."""
        sketch, node = self._sketch, self._node
        while self._reach[node] >> target & 1 and target not in sketch.parents[node]:
            options = [parent for parent in sketch.parents[node] if self._reach.get(parent, 0) >> target & 1]
            parent = self._rng.choice(options)
            self._gate(node, parent)
            node = parent
        is_wide = sketch.is_random_source(target) and sketch.problem.sizes[target] > 2
        self._gate(node, sketch.problem.proxies[sketch.equations.owner[target]] if is_wide else target)

    def _gate(self, node: int, parent: int) -> None:
        if (variable := self._sketch.equations.owner.get(node)) is not None:
            self._change[variable] = self._change.get(variable, self._sketch.mechanisms[variable]).gated(
                parent
            )
