"""Forecasting histories from a sketch alone."""

from collections.abc import Sequence

from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["Histories"]


class Histories:
    """The history of each node, as a mask in which one bit stands for a group of like factors.

    A random node has a bit of its own. A random source has the bit of its proxy too, for the factor that is
    idle where the proxy is 1. And it has a bit for its rows at the value 0 of each parent that gates
    something. A node that is 0 unless another is not, has none of the factors that are idle where that other
    is not 0.
    """

    def __init__(self, sketch: Sketch) -> None:
        self._sketch, problem, equations = sketch, sketch.problem, sketch.equations
        self._masks: dict[int, int] = {}
        self.idle: dict[int, int] = {}
        """For each node, the factors that do not matter where it is not 0."""
        own, rows_at_zero = self._bits()
        masks, idle = self._masks, self.idle
        served: dict[int, int] = {}
        for source, stick in sketch.sticks.items():
            served[stick.user] = served.get(stick.user, 0) | 1 << problem.proxies[equations.owner[source]]
        for node in sketch.order:
            if node in own:
                mask, unused = own[node], served.get(node, 0)
                for parent in sketch.parents[node]:
                    mask |= masks[parent]
                for gate in sketch.mechanisms[equations.owner[node]].gates:
                    unused |= idle[gate]
            elif node >= problem.hidden.start:
                mask, unused = 1 << node, 0
            elif node >= problem.proxies.start:
                (watched,) = sketch.parents[node]
                mask, unused = masks[watched], served.get(node, 0)
                for cause in sketch.terms_of_corner(watched) if node in problem.corners else (watched,):
                    unused |= idle[cause]
            else:
                mask, unused = self._of_formula(node)
            masks[node], idle[node] = mask & ~unused, unused | rows_at_zero.get(node, 0)

    def _bits(self) -> tuple[dict[int, int], dict[int, int]]:
        """Return the bits of each random source, and for each node those of its children's rows at 0."""
        sketch, problem = self._sketch, self._sketch.problem
        rows_at_zero = {gate: 0 for mechanism in sketch.mechanisms for gate in mechanism.gates}
        for node in [node for node in rows_at_zero if node in problem.proxies]:
            rows_at_zero[sketch.parents[node][0]] = 0
        own, bit = {}, 1 << problem.count
        for (source, parents, _, gates, *_), proxy in zip(sketch.mechanisms, problem.proxies, strict=True):
            if source not in sketch.equations.mechanisms:
                own[source] = 1 << source | 1 << proxy if problem.sizes[source] > 1 else 0
                for parent in parents if rows_at_zero else ():
                    if parent in rows_at_zero and parent not in gates:
                        own[source] |= bit
                        rows_at_zero[parent] |= bit
                        bit <<= 1
        return own, rows_at_zero

    def _of_formula(self, node: int) -> tuple[int, int]:
        equations = self._sketch.equations
        formula = equations.mechanisms.get(node) or equations.derived[node]
        mask, unused = 0, -1
        for argument in equations.cancelled.get(node, formula.arguments):
            mask |= self._masks[argument]
            unused &= self.idle[argument]
        return mask, max(unused, 0)

    def __getitem__(self, node: int) -> int:
        if node not in self._masks:
            mask, unused = self._of_formula(node)
            self._masks[node] = mask & ~unused
        return self._masks[node]

    def of(self, nodes: Sequence[int]) -> int:
        """Return the history of several nodes together."""
        mask = 0
        for node in nodes:
            mask |= self[node]
        return mask
