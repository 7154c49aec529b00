"""The two theorems of proofs/stick-breaking.md, on every graph of four nodes in one order."""

import itertools

import networkx as nx
import pytest

import factored as ff

NODES = "ABCD"
EDGES = list(itertools.combinations(NODES, 2))
GRAPHS = [edges for count in range(1, 7) for edges in itertools.combinations(EDGES, count)]


def separations(graph, sizes):
    rules = {True: [], False: []}
    for x, y in EDGES:
        others = [node for node in NODES if node not in (x, y)]
        for given in ((), *zip(others), tuple(others)):
            claim = ff.Claim((x,), ff.Relation.ORTHOGONAL, (y,), given)
            rules[nx.is_d_separator(graph, {x}, {y}, set(given))].append(claim)
    return ff.Database(sizes, {}, rules[True], rules[False])


def changed_model(graph, node, own_nodes, stand_ins):
    """Return the model of a graph of bits, with one node made of others, which some children read."""
    nodes = []
    for name in NODES:
        parents = [stand_ins.get(name, p) if p == node else p for p in graph.predecessors(name)]
        nodes.append(("X0" if name == node else name, 2, parents, [[0, 1]] * 2 ** len(parents)))
        nodes += own_nodes if name == node else []
    return ff.NetworkModel(nodes)


def assert_refutes(database, model, node, others):
    assert database.violations(model) == []
    bound = model.bound(database.language)
    assert not any(bound.satisfies(database.language.pair(node, other)) for other in others)


@pytest.mark.parametrize("node", "ABC")
def test_a_spare_value(node):
    for edges in GRAPHS:
        graph = nx.DiGraph({name: [b for a, b in edges if a == name] for name in NODES})
        model = changed_model(graph, node, [(node, 3, ["X0"], [[0], [1, 2]])], dict.fromkeys(NODES, "X0"))
        assert_refutes(separations(graph, dict.fromkeys(NODES, 2) | {node: 3}), model, node, NODES)


@pytest.mark.parametrize("node", "ABC")
def test_breaking_a_stick(node):
    own_nodes = [
        ("t", 2, [], [[0, 1]]),
        ("u", 2, [], [[0, 1]]),
        (node, 2, ["X0", "t", "u"], [[x | (1 - t) & u] for x, t, u in itertools.product((0, 1), repeat=3)]),
        ("copy", 2, ["X0", "t"], [[t & (1 - x)] for x, t in itertools.product((0, 1), repeat=2)]),
    ]
    for edges in (edges for edges in GRAPHS if node in dict(edges)):
        graph = nx.DiGraph({name: [b for a, b in edges if a == name] for name in NODES})
        child = min(graph.successors(node))
        only_through_child = set(NODES) - nx.descendants(nx.restricted_view(graph, [child], []), node)
        model = changed_model(graph, node, own_nodes, {child: "copy"})
        assert_refutes(separations(graph, dict.fromkeys(NODES, 2)), model, node, only_through_child)
