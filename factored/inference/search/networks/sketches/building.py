"""Turning a sketch into a network model. Why proxies change no orthogonality: proofs/stick-breaking.md."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from factored.databases.networks.functions import Function
from factored.databases.networks.node import NetworkNode, Row
from factored.inference.search.networks.sketches.confining import confined
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["Names", "built"]

_Gates: TypeAlias = tuple[tuple[int, Row], ...]
"""Places among a node's parents, each with the values there that leave the node free."""

_BIT = (0, 1)


class Names:
    """The name of each node of a sketch. Those of hidden nodes differ from all variables'."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch, problem = sketch, sketch.problem
        self._taken = set(problem.names)
        self._names: dict[tuple[int, str], str] = {
            (node, ""): name for node, name in enumerate(problem.names)
        }
        for node in problem.formulas:
            if problem.names[node] in problem.language.space.domains:
                del self._names[node, ""]
        self._causes = itertools.count(1)

    def of(self, node: int, part: str = "") -> str:
        """Return the name of a node, or of one of the hidden nodes that make it up."""
        if (node, part) not in self._names:
            name = f"{self.of(node)}_{part}" if part else self._suggested(node)
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._names[node, part] = name
        return self._names[node, part]

    def _suggested(self, node: int) -> str:
        problem = self._sketch.problem
        if node in problem.hidden:
            return f"H{next(self._causes)}"
        if node in problem.remainders:
            return f"{problem.names[problem.remainders.index(node)]}_rest"
        return (
            problem.names[node]
            if node in problem.formulas
            else f"{self.of(self._sketch.parents[node][0])}_sign"
        )


def built(sketch: Sketch, names: Names | None = None) -> list[NetworkNode]:
    """Return the nodes of the model that a sketch stands for."""
    problem, names, nodes = sketch.problem, names or Names(sketch), list[NetworkNode]()
    for node in sketch.order:
        if sketch.is_random_source(node):
            nodes += _source(sketch, node, names)
        elif node in problem.hidden:
            nodes.append(NetworkNode(names.of(node), 2, (), (_BIT,)))
        elif node < problem.proxies.start:
            function, arguments = sketch.equations.mechanisms.get(node) or problem.formulas[node]
            nodes.append(_computed(names.of(node), tuple(map(names.of, arguments)), function))
        # A sign comes right after the node that it watches, where the judge looks for it.
        if (variable := sketch.equations.owner.get(node)) is not None and problem.proxies[
            variable
        ] in sketch.ancestors:
            nodes.append(_sign(sketch, problem.proxies[variable], [node], names))
        if node in problem.declared and problem.corners[node] in sketch.ancestors:
            nodes.append(
                _sign(sketch, problem.corners[node], list(sketch.terms_of_corner(node)) or [node], names)
            )
    filters = problem.language.space.filters
    return confined(nodes, filters) if filters else nodes


def _is_broken(sketch: Sketch, source: int) -> bool:
    """Return whether a source gets its spare factor by breaking a stick, since it has no spare value."""
    stick = sketch.sticks.get(source)
    return stick is not None and (stick.other is not None or sketch.problem.sizes[source] == 2)


def _source(sketch: Sketch, source: int, names: Names) -> Sequence[NetworkNode]:
    """Return a random source, after the hidden nodes that make it up."""
    problem, mechanism = sketch.problem, sketch.mechanisms[sketch.equations.owner[source]]
    sizes, size = problem.sizes, problem.sizes[source]
    gates = tuple(
        (
            mechanism.parents.index(gate),
            tuple(range(1, sizes[gate])) if sketch.is_random_source(gate) else (1,),
        )
        for gate in mechanism.gates
    )
    parents, shape = (
        tuple(map(names.of, mechanism.parents)),
        tuple(sizes[parent] for parent in mechanism.parents),
    )
    node = _random(names.of(source), size, parents, shape, gates, mechanism.rows)
    for other, _ in mechanism.pinned:
        is_served = _is_broken(sketch, other) and sketch.sticks[other].user == source
        if is_served and other != source and sketch.ancestors[source] >> other & 1:
            node = _with_gate(node, names.of(other, "t"))
    if source not in sketch.sticks or size == 1:
        return [node]
    _, value, other_value = sketch.sticks[source]
    if _is_broken(sketch, source):
        return _broken_stick(
            node,
            value,
            1 - value if other_value is None else other_value,
            *(names.of(source, part) for part in "0tu"),
        )
    return _spare_value(node, value, names.of(source, "0"))


def _sign(sketch: Sketch, sign: int, causes: list[int], names: Names) -> NetworkNode:
    """Return a proxy or a corner: a bit that is 1 only where each of some nodes has one value."""
    tests: list[tuple[str, int, int]] = []
    for cause in causes:
        stick, size = sketch.sticks.get(cause), sketch.problem.sizes[cause]
        if stick is None or stick.user != sign or size == 1:
            tests.append((names.of(cause), size, stick.value if stick else 1))
        else:
            tests += [(names.of(cause, part), 2, 1) for part in ("0t" if _is_broken(sketch, cause) else "0")]
    parents, shape, wanted = zip(*tests, strict=True)
    rows = tuple((int(values == wanted),) for values in itertools.product(*map(range, shape)))
    return NetworkNode(names.of(sign), 2, parents, rows)


@lru_cache(maxsize=2**12)
def _random(
    name: str,
    size: int,
    parents: tuple[str, ...],
    shape: tuple[int, ...],
    gates: _Gates,
    rows: tuple[Row, ...],
) -> NetworkNode:
    cases = zip(
        itertools.product(*map(range, shape)), rows or itertools.repeat(tuple(range(size))), strict=False
    )
    gated = (row if all(values[place] in free for place, free in gates) else (0,) for values, row in cases)
    return NetworkNode(name, size, parents, tuple(gated))


def _with_gate(node: NetworkNode, bit: str) -> NetworkNode:
    return NetworkNode(node.name, node.size, (bit, *node.parents), ((0,),) * len(node.rows) + node.rows)


@lru_cache(maxsize=2**12)
def _computed(name: str, parents: tuple[str, ...], function: Function) -> NetworkNode:
    return NetworkNode(name, function.size, parents, tuple(zip(function.table.ravel().tolist())))


def _whether(node: NetworkNode, value: int, name: str) -> NetworkNode:
    """Return a bit that stands for whether a node has a value."""
    return NetworkNode(
        name, 2, node.parents, tuple(tuple(sorted({int(v == value) for v in row})) for row in node.rows)
    )


@lru_cache(maxsize=2**10)
def _broken_stick(
    node: NetworkNode, value: int, other: int, first: str, t: str, u: str
) -> Sequence[NetworkNode]:
    """Return a node that has a value where `first` and (t or u), and else the other. If t, then u is idle."""
    rows = tuple((value if x and (y or z) else other,) for x, y, z in itertools.product(_BIT, repeat=3))
    coins = NetworkNode(t, 2, (), (_BIT,)), NetworkNode(u, 2, (), (_BIT,))
    return _whether(node, value, first), *coins, NetworkNode(node.name, node.size, (first, t, u), rows)


@lru_cache(maxsize=2**10)
def _spare_value(node: NetworkNode, value: int, first: str) -> Sequence[NetworkNode]:
    """Return a node that has a value where `first`, and only elsewhere chooses among its others."""
    rows = tuple(kept for row in node.rows for kept in (tuple(v for v in row if v != value) or row, (value,)))
    return _whether(node, value, first), NetworkNode(node.name, node.size, (*node.parents, first), rows)
