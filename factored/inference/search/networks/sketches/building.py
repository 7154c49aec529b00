"""Turning a sketch into a network model."""

import itertools
from collections.abc import Sequence
from functools import lru_cache

from factored.databases.networks.functions import Function
from factored.databases.networks.node import Node, Row
from factored.inference.search.networks.sketches.confining import confined
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["built"]


def built(sketch: Sketch) -> list[Node]:
    """Return the nodes of the model that a sketch stands for."""
    problem, equations = sketch.problem, sketch.equations
    names, nodes = _Names(sketch), list[Node]()
    for node in sketch.order:
        size, name = problem.sizes[node], names.of(node)
        if sketch.is_random_source(node):
            nodes += _source(sketch, node, names)
        elif node in problem.hidden:
            nodes.append(_random(name, size, (), (), (), ()))
        elif node not in problem.proxies:
            function, arguments = equations.mechanisms.get(node) or problem.formulas[node]
            nodes.append(_computed(name, tuple(map(names.of, arguments)), function))
        elif not sketch.is_random_source(source := sketch.parents[node][0]) or problem.sizes[source] == 1:
            nodes.append(
                Node(
                    name, 2, (names.of(source),), tuple((int(v == 1),) for v in range(problem.sizes[source]))
                )
            )
    filters = problem.language.space.filters
    return confined(nodes, filters) if filters else nodes


def _source(sketch: Sketch, source: int, names: "_Names") -> Sequence[Node]:
    """Return a random source, and its proxy if anything reads that."""
    problem, variable = sketch.problem, sketch.equations.owner[source]
    mechanism, size, name = sketch.mechanisms[variable], problem.sizes[source], names.of(source)
    shape = tuple(problem.sizes[parent] for parent in mechanism.parents)
    gates = tuple(map(mechanism.parents.index, mechanism.gates))
    node = _random(name, size, tuple(map(names.of, mechanism.parents)), shape, gates, mechanism.rows)
    if (proxy := problem.proxies[variable]) not in sketch.ancestors or size == 1:
        return [node]
    if size > 2:
        return _spare_value(node, names.of(proxy))
    return _broken_stick(node, names.of(proxy), *(names.fresh(f"{name}_{suffix}") for suffix in "0tu"))


class _Names:
    """Names for hidden nodes that no variable has."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch, problem = sketch, sketch.problem
        self._taken = set(problem.names)
        self._names = dict(enumerate(problem.names))
        for variable, (source, *_) in enumerate(sketch.mechanisms):
            if source in problem.remainders:
                self._names[source] = self.fresh(f"{problem.names[variable]}_rest")
        for node in problem.formulas:
            if problem.names[node] in problem.language.space.domains:
                self._names[node] = self.fresh(problem.names[node])
        self._causes = itertools.count(1)

    def of(self, node: int) -> str:
        if node not in self._names:
            is_proxy = node in self._sketch.problem.proxies
            wanted = (
                f"{self.of(self._sketch.parents[node][0])}_proxy" if is_proxy else f"H{next(self._causes)}"
            )
            self._names[node] = self.fresh(wanted)
        return self._names[node]

    def fresh(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


@lru_cache(maxsize=2**12)
def _random(
    name: str,
    size: int,
    parents: tuple[str, ...],
    shape: tuple[int, ...],
    gates: tuple[int, ...],
    rows: tuple[Row, ...],
) -> Node:
    cases = zip(
        itertools.product(*map(range, shape)), rows or itertools.repeat(tuple(range(size))), strict=False
    )
    return Node(
        name, size, parents, tuple(row if all(values[g] for g in gates) else (0,) for values, row in cases)
    )


@lru_cache(maxsize=2**12)
def _computed(name: str, parents: tuple[str, ...], function: Function) -> Node:
    return Node(name, function.size, parents, tuple(zip(function.table.ravel().tolist())))


@lru_cache(maxsize=2**10)
def _broken_stick(bit: Node, proxy: str, first: str, t: str, u: str) -> Sequence[Node]:
    """Return X = X_0 and (t or u), and the proxy X_0 and t. See proofs/stick-breaking.md."""
    return (
        Node(first, 2, bit.parents, bit.rows),
        Node(t, 2, (), ((0, 1),)),
        Node(proxy, 2, (first, t), ((0,), (0,), (0,), (1,))),
        Node(u, 2, (), ((0, 1),)),
        Node(
            bit.name,
            2,
            (first, t, u),
            tuple((x & (t | u),) for x, t, u in itertools.product((0, 1), repeat=3)),
        ),
    )


@lru_cache(maxsize=2**10)
def _spare_value(node: Node, proxy: str) -> Sequence[Node]:
    """Return a proxy that decides whether the node is 1, and the node, which picks among its other values."""
    choice = tuple(tuple(sorted({int(value == 1) for value in row})) for row in node.rows)
    rows = tuple(kept for row in node.rows for kept in (tuple(v for v in row if v != 1) or (0,), (1,)))
    return Node(proxy, 2, node.parents, choice), Node(node.name, node.size, (*node.parents, proxy), rows)
