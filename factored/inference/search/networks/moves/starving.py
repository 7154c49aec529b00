"""Changes to a sketch that may put a factor in one history that another lacks."""

import math
import random

from factored.inference.search.networks.moves.cutting import random_source
from factored.inference.search.networks.sketches.histories import Histories
from factored.inference.search.networks.sketches.mechanism import Change, Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["starving"]


def starving(sketch: Sketch, histories: Histories, earlier: int, later: int, rng: random.Random) -> Change:
    """Keep one factor of `earlier` from reaching `later`, by proxies and gates. No edge is lost."""
    if (source := random_source(sketch, earlier, rng, 0.25)) is None:
        return {}
    change: Change = {}
    while rng.random() < 0.6 and (step := _cancelling(sketch, histories, source, later, rng)):
        if (changed := sketch.changed(step)) is None:
            break
        sketch, histories, change = changed, Histories(changed), change | step
    return change | _Starving(sketch, histories, source, rng).plan(later)


def _cancelling(sketch: Sketch, histories: Histories, source: int, later: int, rng: random.Random) -> Change:
    """In a sum on the way, cancel one term by an offset in another that reads it."""
    problem, sums = sketch.problem, sketch.equations.sums
    bit = 1 << problem.proxies[sketch.equations.owner[source]]
    node = later
    while node not in sums or rng.random() < 0.2:
        if not (fed := [parent for parent in sketch.arguments(node) if histories[parent] & bit]):
            return {}
        node = rng.choice(fed)
    modulus, weights = sums[node]
    options = []
    for term, weight in weights.items():
        variable = sketch.equations.owner.get(term)
        if variable is None or term in problem.formulas or term == source or math.gcd(weight, modulus) > 1:
            continue
        for parent in sketch.inputs(variable) if problem.sizes[term] == modulus else ():
            parent = sketch.parents[parent][0] if parent in problem.proxies else parent
            for unwanted, times in (sums[parent].weights if parent in sums else {parent: 1}).items():
                if unwanted in weights and histories[unwanted] & bit and math.gcd(times, modulus) == 1:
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


class _Starving:
    """Plans how to keep from a node the factor that a source's proxy lacks."""

    def __init__(self, sketch: Sketch, histories: Histories, source: int, rng: random.Random) -> None:
        self._sketch, self._histories, self._source, self._rng = sketch, histories, source, rng
        self._proxy = sketch.problem.proxies[sketch.equations.owner[source]]
        self._change: Change = {}
        self._fed = {node for node in sketch.order if histories[node] >> self._proxy & 1}
        children = [
            node
            for node in sketch.order
            if source in sketch.parents[node] and self._sketch.is_random_source(node)
        ]
        self._children = children
        self._readers: set[int] = set()
        self._gateable: set[int] = set()
        self._cleanable: set[int] = set()
        self._done: set[int] = set()

    def plan(self, later: int) -> Change:
        sketch, rng, problem = self._sketch, self._rng, self._sketch.problem
        above = sketch.above(later)
        children = [node for node in self._children if above >> node & 1]
        if rng.random() < (0.2 if problem.sizes[self._source] == 2 else 0.8):
            self._readers = set(children)
        elif children:
            self._readers = {rng.choice(children)}
        nodes = [node for node in sketch.order if above >> node & 1 and node != later] + [later]
        if rng.random() < 0.15:
            near = [
                node
                for node in nodes
                if self._sketch.is_random_source(node) and node in self._fed and node != self._source
            ]
            near = [n for n in near if not problem.apart[self._source] >> n & 1]
            self._readers.update(rng.sample(near, min(1, len(near))))
        for node in nodes:
            self._classify(node)
        if later not in self._cleanable:
            return {}
        self._eagerness = rng.random()
        self._clean(later)
        if problem.sizes[self._source] == 2 and rng.random() < 0.7:
            # Two readers of one proxy would be dependent even given the source.
            for variable, mechanism in enumerate(sketch.mechanisms):
                if self._proxy in mechanism.parents and mechanism.source not in self._readers:
                    self._change[variable] = self._change.get(variable, mechanism).replacing(
                        self._proxy, self._source
                    )
        return self._change

    def _classify(self, node: int) -> None:
        """Note whether a node can be made 0 wherever the proxy is, and whether it can lose the factor."""
        if node == self._source:
            return
        arguments = self._sketch.arguments(node)
        if self._sketch.is_random_source(node):
            is_gateable = node in self._readers or not self._gateable.isdisjoint(arguments)
        else:
            is_gateable = node == self._proxy or (bool(arguments) and self._gateable.issuperset(arguments))
        if is_gateable:
            self._gateable.add(node)
        if is_gateable or node == self._proxy or self._can_clean_inputs(node):
            self._cleanable.add(node)

    def _can_clean_inputs(self, node: int) -> bool:
        return all(
            parent in self._cleanable or (parent == self._source and node in self._readers)
            for parent in self._sketch.arguments(node)
            if parent in self._fed
        )

    def _edit(self, node: int) -> tuple[int, Mechanism]:
        variable = self._sketch.equations.owner[node]
        return variable, self._change.get(variable, self._sketch.mechanisms[variable])

    def _clean(self, node: int) -> None:
        if node in self._done:
            return
        fed = [parent for parent in self._sketch.arguments(node) if parent in self._fed]
        prefers_gate = len(fed) > 1 and node in self._gateable and self._rng.random() < self._eagerness / 2
        if prefers_gate or not self._can_clean_inputs(node):
            self._gate(node)
            return
        self._done.add(node)
        for parent in fed:
            if parent == self._source:
                variable, mechanism = self._edit(node)
                self._change[variable] = mechanism.replacing(parent, self._proxy)
            else:
                self._clean(parent)

    def _gate(self, node: int) -> None:
        if node == self._proxy or self._histories.idle.get(node, 0) >> self._proxy & 1 or ~node in self._done:
            return
        self._done.update((node, ~node))
        arguments = self._sketch.arguments(node)
        if not self._sketch.is_random_source(node):
            for argument in arguments:
                self._gate(argument)
            return
        variable, mechanism = self._edit(node)
        if node in self._readers:
            self._change[variable] = mechanism.without(self._source).gated(self._proxy)
            return
        options = [parent for parent in arguments if parent in self._gateable]
        ready = [parent for parent in options if parent in mechanism.gates or ~parent in self._done]
        parent = self._rng.choice(ready if ready and self._rng.random() < 0.8 else options)
        self._change[variable] = mechanism.gated(parent)
        self._gate(parent)
