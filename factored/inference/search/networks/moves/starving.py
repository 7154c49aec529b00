"""Changes to a sketch that may put a factor in one history that another lacks."""

import random

from factored.inference.search.networks.moves.cancelling import cancelling, linearizing
from factored.inference.search.networks.moves.cutting import random_source
from factored.inference.search.networks.moves.pinning import pinning
from factored.inference.search.networks.sketches.histories import Histories
from factored.inference.search.networks.sketches.mechanism import Change, Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["starving"]


def starving(sketch: Sketch, histories: Histories, earlier: int, later: int, rng: random.Random) -> Change:
    """Keep one factor of `earlier` from reaching `later`, by offsets, proxies and gates. No edge is lost."""
    is_linear = bool(sketch.equations.mechanisms) and rng.random() < 0.2
    if (source := random_source(sketch, earlier, rng, 0.6 if is_linear else 0.25)) is None:
        return {}
    change: Change = {}

    def take(step: Change) -> bool:
        nonlocal sketch, histories
        if not step or (changed := sketch.changed(step)) is None:
            return False
        sketch, histories = changed, Histories(changed)
        change.update(step)
        return True

    if is_linear and not take(linearizing(sketch, histories, source, later, rng)):
        return {}
    while not is_linear and rng.random() < 0.6 and take(cancelling(sketch, histories, source, later, rng)):
        pass
    problem, above = sketch.problem, sketch.above(later)
    sign = problem.proxies[sketch.equations.owner[source]]
    sums = [
        node
        for node, total in sketch.equations.sums.items()
        if source in total.weights and above >> node & 1 and node in problem.declared
    ]
    corners = [problem.corners[node] for node in sums if sketch.terms_of_corner(node)]
    if corners and rng.random() < 0.4:
        sign = rng.choice(corners)
    elif sums and rng.random() < (0.4 if source in problem.declared else 0.9):
        take(pinning(sketch, source, rng.choice(sums), later, rng))
    return change | _Starvation(sketch, histories, source, sign, rng).cleaning(later)


class _Starvation:
    """Plans how to keep a source's spare factor from a node. A proxy or a corner, the *sign*, lacks it.

    Some children of the node that the sign watches become its *readers*. A node is *clean* if the factor is
    not in its history: because none of its parents has it, or because gates make it 0 wherever the factor
    matters.
    """

    def __init__(
        self, sketch: Sketch, histories: Histories, source: int, sign: int, rng: random.Random
    ) -> None:
        self._sketch, self._rng, self._source, self._sign = sketch, rng, source, sign
        (self._watched,) = sketch.parents[sign]
        bit = 1 << sketch.problem.proxies[sketch.equations.owner[source]]
        self._fed = {node for node in sketch.order if histories[node] & bit}
        self._gated = {sign, *(node for node in sketch.order if histories.idle[node] & bit)}
        self._gateable, self._cleanable = set(self._gated), set(self._gated)
        self._readers: set[int] = set()
        self._eagerness = rng.random() / 2
        self._change: Change = {}

    def cleaning(self, later: int) -> Change:
        """Return the change that cleans a node, or an empty one."""
        sketch, above = self._sketch, self._sketch.above(later)
        nodes = [node for node in sketch.order if above >> node & 1 and node != later] + [later]
        # One proxy of a bit makes two readers dependent, even given the bit.
        is_for_one = sketch.problem.sizes[self._watched] == 2 or self._sign in sketch.problem.corners
        stick = sketch.sticks.get(self._source)
        if stick is None or stick.user >= sketch.problem.proxies.start:
            self._choose_readers(nodes, is_for_one)
        for node in nodes:
            self._classify(node)
        if later not in self._cleanable:
            return {}
        self._clean(later)
        if is_for_one and self._change and self._rng.random() < 0.7:
            for variable in sketch.children(self._sign):
                source, mechanism = sketch.mechanisms[variable].source, self._mechanism(variable)
                if source not in self._readers and self._is_read_anew():
                    self._change[variable] = mechanism.replacing(self._sign, self._watched)
        return self._change

    def _is_read_anew(self) -> bool:
        old = self._sketch.mechanisms
        return any(
            self._sign in new.parents and self._sign not in old[v].parents for v, new in self._change.items()
        )

    def _choose_readers(self, nodes: list[int], is_for_one: bool) -> None:
        sketch, rng, watched = self._sketch, self._rng, self._watched
        below = [node for node in nodes if node != watched and sketch.above(node) >> watched & 1]
        sources = [node for node in below if node in sketch.equations.owner]
        children = [node for node in sources if watched in sketch.parents[node]]
        are_all = rng.random() < (0.2 if is_for_one else 0.8)
        self._readers = set(children if are_all else rng.sample(children, min(1, len(children))))
        if rng.random() < 0.15:
            free = [node for node in sources if not sketch.problem.apart[watched] >> node & 1]
            self._readers.update(rng.sample(free, min(1, len(free))))

    def _classify(self, node: int) -> None:
        """Note whether a node can be made 0 wherever the factor matters, and whether it can be cleaned."""
        if node in (self._source, self._watched):
            return
        arguments = self._sketch.arguments(node)
        if self._sketch.is_random_source(node):
            is_gateable = node in self._readers or not self._gateable.isdisjoint(arguments)
        else:
            is_gateable = bool(arguments) and self._gateable.issuperset(arguments)
        if is_gateable:
            self._gateable.add(node)
        if is_gateable or self._can_clean_parents(node):
            self._cleanable.add(node)

    def _can_clean_parents(self, node: int) -> bool:
        return all(
            parent in self._cleanable
            or (parent == self._watched and node in self._readers and parent in self._sketch.parents[node])
            for parent in self._sketch.arguments(node)
            if parent in self._fed
        )

    def _mechanism(self, variable: int) -> Mechanism:
        return self._change.get(variable, self._sketch.mechanisms[variable])

    def _clean(self, node: int) -> None:
        if node in self._gated:
            return
        fed = [parent for parent in self._sketch.arguments(node) if parent in self._fed]
        prefers_gate = len(fed) > 1 and node in self._gateable and self._rng.random() < self._eagerness
        if prefers_gate or not self._can_clean_parents(node):
            self._gate(node)
            return
        self._fed.discard(node)
        for parent in fed:
            if parent == self._watched:
                variable = self._sketch.equations.owner[node]
                self._change[variable] = self._sketch.with_parent_replaced(variable, parent, self._sign)
            else:
                self._clean(parent)

    def _gate(self, node: int) -> None:
        if node in self._gated:
            return
        self._gated.add(node)
        arguments = self._sketch.arguments(node)
        if not self._sketch.is_random_source(node):
            for argument in arguments:
                self._gate(argument)
            return
        mechanism = self._mechanism(variable := self._sketch.equations.owner[node])
        if node in self._readers:
            self._change[variable] = mechanism.replacing(self._watched, self._sign).gated(self._sign)
            return
        options = [parent for parent in arguments if parent in self._gateable]
        ready = [parent for parent in options if parent in mechanism.gates or parent in self._gated]
        parent = self._rng.choice(ready if ready and self._rng.random() < 0.8 else options)
        self._change[variable] = mechanism.gated(parent)
        self._gate(parent)
