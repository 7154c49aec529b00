"""Gates that leave a noise variable one value wherever some later node is not 0.

No child of X = P + noise sees the noise by itself. But a node that is 0 unless X and P are both 1 has pinned
it, and can then do without one of its factors.
"""

import random

import numpy as np

from factored.inference.search.networks.sketches.mechanism import Change
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["pinning"]


def pinning(sketch: Sketch, noise: int, later: int, rng: random.Random) -> Change:
    """Let `later` or one of its ancestors pin a source that is not its own variable."""
    problem, variable, above = sketch.problem, sketch.equations.owner[noise], sketch.above(later)
    if noise in sketch.sticks:
        return {}
    reach: dict[int, int] = {}
    for node in sketch.order:
        if above >> node & 1 and (sketch.is_random_source(node) or node in problem.proxies):
            reach[node] = 0
            for parent in sketch.parents[node]:
                reach[node] |= 1 << parent | reach.get(parent, 0)
    candidates = [node for node in reach if reach[node] >> variable & 1 and node not in problem.proxies]
    may_add_edges = rng.random() < 0.3
    for node in candidates:
        plan = _Pins(sketch, node, reach, may_add_edges, rng)
        if rng.random() < 0.7 and plan.can_pin_all(others := sketch.parents[variable][:-1]):
            table = sketch.equations.mechanisms[variable].function.table
            (values,) = np.nonzero(table[tuple(map(plan.pin, others))] == plan.pin(variable))
            return plan.with_pinned(noise, int(values[0])) if len(values) == 1 else {}
    return {}


class _Pins:
    """Paths of gates from one node up to others. `reach` has the nodes to which each has a path."""

    def __init__(
        self, sketch: Sketch, node: int, reach: dict[int, int], may_add_edges: bool, rng: random.Random
    ) -> None:
        self._sketch, self._node, self._reach, self._rng = sketch, node, reach, rng
        self._may_add_edges = may_add_edges
        self._change: Change = {}

    def can_pin_all(self, targets: tuple[int, ...]) -> bool:
        """Return whether each of some nodes can be pinned, directly or through its formula's arguments."""
        formulas = self._sketch.equations.mechanisms
        return all(
            self._is_direct(node) or (node in formulas and self.can_pin_all(formulas[node].arguments))
            for node in targets
        )

    def _is_direct(self, target: int) -> bool:
        if self._sketch.problem.sizes[target] == 1:
            return False
        is_allowed = self._may_add_edges and not self._sketch.problem.apart[self._node] >> target & 1
        return is_allowed or bool(self._reach[self._node] >> target & 1)

    def pin(self, target: int) -> int:
        """Add the gates that pin a node, and return its value there."""
        sketch, node = self._sketch, self._node
        if not self._is_direct(target):
            function, arguments = sketch.equations.mechanisms[target]
            return int(function.table[tuple(map(self.pin, arguments))])
        while self._reach[node] >> target & 1 and target not in sketch.parents[node]:
            options = [parent for parent in sketch.parents[node] if self._reach.get(parent, 0) >> target & 1]
            parent = self._rng.choice(options)
            self._gate(node, parent)
            node = parent
        is_wide = sketch.is_random_source(target) and sketch.problem.sizes[target] > 2
        self._gate(node, sketch.problem.proxies[sketch.equations.owner[target]] if is_wide else target)
        return 1

    def _gate(self, node: int, parent: int) -> None:
        if (variable := self._sketch.equations.owner.get(node)) is not None:
            self._change[variable] = self._change.get(variable, self._sketch.mechanisms[variable]).gated(
                parent
            )

    def with_pinned(self, noise: int, value: int) -> Change:
        """Return the gates, and the note that they pin the noise."""
        variable = self._sketch.equations.owner[self._node]
        mechanism = self._change[variable]
        return self._change | {variable: mechanism._replace(pinned=(*mechanism.pinned, (noise, value)))}
