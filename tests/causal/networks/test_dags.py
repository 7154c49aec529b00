import itertools
import random
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import pytest

from factored import BayesianNetwork, InputError, LimitError, load_database
from factored.causal import (
    d_separation_database,
    d_separations,
    induced_circuit,
    induced_model,
    response_distributions,
)
from factored.gallery.networks import asia
from tests.causal.networks import naive

SMALL_DAGS = [(size, edges) for size in range(1, 5) for edges in naive.dags(size)]


def graph_of(size, edges):
    graph = nx.empty_graph(size, create_using=nx.DiGraph)
    graph.add_edges_from(edges)
    return graph


def statements(nodes):
    for x, y in itertools.combinations(nodes, 2):
        others = [node for node in nodes if node not in (x, y)]
        for size in range(len(others) + 1):
            yield from ((x, y, list(given)) for given in itertools.combinations(others, size))


def assert_time_is_ancestry(circuit, nodes, edges):
    for x, y in itertools.product(nodes, repeat=2):
        assert circuit.before(x, y) == (y in naive.descendants(edges, x))


def assert_rules_are_d_separations(database, nodes, edges, max_given=9):
    rules, expected = database.to_dict()["rules"], {True: set(), False: set()}
    for x, y, given in statements(nodes):
        if len(given) <= max_given:
            condition = f" | {', '.join(map(str, given))}" if given else ""
            expected[naive.d_separated(edges, [x], [y], given)].add(f"{x} _|_ {y}{condition}")
    found = [
        {rule.replace("`", "") for rule in rules.get(key, [])} for key in ("orthogonal", "not_orthogonal")
    ]
    assert found[0] == expected[True]
    assert {rule for rule in found[1] if rule.split()[0] != rule.split()[2]} == expected[False]


def test_the_small_dags_are_all_there():
    assert [sum(size == n for size, _ in SMALL_DAGS) for n in range(1, 5)] == [1, 2, 6, 31]


@pytest.mark.parametrize(("size", "edges"), SMALL_DAGS)
def test_d_separation_is_orthogonality_and_ancestry_is_time(size, edges):
    graph = graph_of(size, edges)
    circuit = induced_circuit(graph)
    assert len(circuit.factors) == sum(2**degree for _, degree in graph.in_degree)
    assert_time_is_ancestry(circuit, range(size), edges)
    for roles in itertools.product("xyz-", repeat=size):
        xs, ys, given = ([node for node in range(size) if roles[node] == role] for role in "xyz")
        if xs and xs < ys:
            assert circuit.orthogonal(xs, ys, given=given) == naive.d_separated(edges, xs, ys, given)
    database = d_separation_database(graph)
    assert len(database.rules) == size * (size + 3) * 2 ** (size - 3)
    assert_rules_are_d_separations(database, range(size), edges)
    assert database.violations(induced_model(graph)) == []


def test_the_same_on_asia():
    network = asia()
    circuit, edges = induced_circuit(network), list(network.to_networkx().edges)
    assert len(circuit.factors) == 18
    assert_time_is_ancestry(circuit, network.nodes, edges)
    assert_rules_are_d_separations(d_separation_database(network), network.nodes, edges)
    # Every statement on the listed set, and a sample of them on the circuit, which is slower at this size.
    assert d_separation_database(network).violations(induced_model(network)) == []
    for x, y, given in random.Random(0).sample(list(statements(network.nodes)), 15):
        assert circuit.orthogonal(x, y, given=given) == naive.d_separated(edges, [x], [y], given)


@pytest.mark.parametrize("seed", range(8))
def test_latent_nodes_leave_the_database_but_not_the_paths(seed):
    rng = random.Random(seed)
    edges = [(a, b) for b in range(1, 6) for a in rng.sample(range(b), min(b, rng.randint(0, 2)))]
    graph, latent = graph_of(6, edges), rng.sample(range(6), 2)
    observed = [node for node in graph if node not in latent]
    database = d_separation_database(graph, latent=latent)
    assert database.names == tuple(map(str, observed))
    assert_rules_are_d_separations(database, observed, edges)
    assert_rules_are_d_separations(
        d_separation_database(graph, latent=latent, max_given=1), observed, edges, 1
    )
    assert database.violations(induced_model(graph, latent=latent)) == []


@pytest.mark.parametrize("seed", range(10))
def test_the_listed_separations_are_those_of_the_paths(seed):
    rng = random.Random(seed)
    edges = [edge for edge in itertools.combinations(rng.sample(range(7), 7), 2) if rng.random() < 0.3]
    expected = [(x, y, tuple(z)) for x, y, z in statements(range(7)) if naive.d_separated(edges, [x], [y], z)]
    assert d_separations(graph_of(7, edges)) == expected


def test_a_set_too_large_to_list():
    graph = nx.DiGraph([*((f"cause {i}", "hub") for i in range(5)), ("hub", "end")])
    circuit = induced_circuit(graph, values={"end": 3})
    assert len(circuit.factors) == 5 + 32 + 2
    assert circuit.before("cause 0", "end") and circuit.orthogonal("cause 0", "cause 4")
    assert circuit.orthogonal("cause 0", "end", given="hub")
    assert not circuit.orthogonal("cause 0", "cause 4", given="end")
    with pytest.raises(LimitError, match="use induced_circuit"):
        induced_model(graph)


@pytest.mark.parametrize("seed", range(5))
def test_independent_responses_give_the_networks_distribution(seed):
    network = naive.random_network(seed, {"a": 2, "b": 3, "c": 2})
    again = BayesianNetwork.from_circuit(induced_circuit(network), noise=response_distributions(network))
    for do in ({}, {"b": 2}, {"a": 0, "c": 1}):
        assert again.query(network.nodes, do=do) == network.query(network.nodes, do=do)


def test_odd_names_and_values_survive_saving(tmp_path):
    graph = nx.DiGraph([("age band", "a, b | c"), ("a, b | c", "`")])
    database = d_separation_database(graph, values={"age band": ["(0, 18]", "older", "NA"]})
    database.save(tmp_path / "dag.toml")
    loaded = load_database(tmp_path / "dag.toml")
    assert loaded.names == tuple(graph) and loaded.rules == database.rules and len(loaded.outcomes) == 12


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.DiGraph([(0, 1), (1, 0)]), {}, "cycle: 0 -> 1 -> 0"),
        (nx.Graph([(0, 1)]), {}, "DiGraph or a BayesianNetwork, not Graph"),
        (nx.DiGraph([(1, "1")]), {}, "1 and '1' would have the same name"),
        (asia(), {"latent": "smoker"}, "latent: unknown node 'smoker'; did you mean 'smoke'"),
        (asia(), {"latent": asia().nodes}, "no node is observed"),
        (asia(), {"values": {"asia": 3}}, "has its own values"),
        (asia(), {"max_given": -1}, "0 or more"),
        (nx.DiGraph([(0, 1)]), {"values": {2: 2}}, "unknown node in values: 2"),
        (nx.DiGraph([(0, 1)]), {"values": {0: 1}}, "node 0 has one value"),
        (nx.path_graph(40, nx.DiGraph), {"complete": True}, "more than 50,000 statements"),
        (nx.path_graph(1001, nx.DiGraph), {}, "1,001 observed nodes"),
        (nx.DiGraph((i, "hub") for i in range(25)), {}, "joint values"),
    ],
)
def test_bad_graphs_are_refused(graph, options, message):
    with pytest.raises(InputError, match=message):
        d_separation_database(graph, **options)


def test_too_many_factors_are_refused_at_once():
    with pytest.raises(LimitError, match="100,000 factors"):
        induced_circuit(nx.DiGraph((i, "hub") for i in range(50)))


def test_the_example_sets_the_two_paradigms_side_by_side(capsys):
    runpy.run_path(
        str(Path(__file__).parents[3] / "examples/pearl_and_factored_sets.py"), run_name="__main__"
    )
    printed = capsys.readouterr().out
    assert "X -> Y is not oriented; it is in 1 of 2 DAGs" in printed and "X before Y is proved" in printed
    assert "Z -> W is oriented; it is in 1 of 1 DAGs" in printed and "Z before W is refuted" in printed
    assert "breaks 0 of 56 rules" in printed
    histories = {
        name: set(factors.split(", ")) for name, factors in re.findall(r"history of (.): (.*)", printed)
    }
    assert not histories["Z"] < histories["W"]


@pytest.mark.parametrize("seed", range(12))
def test_the_short_database_has_one_minimal_separator_for_each_pair_that_has_any(seed):
    graph = nx.DiGraph(edge for edge in nx.gnp_random_graph(8, 0.35, seed).edges)
    latent = list(graph)[: seed % 3]
    every = d_separations(graph, latent=latent)
    some = d_separations(graph, latent=latent, complete=False)
    assert set(some) <= set(every)
    minimal = {(x, y) for x, y, given in some if nx.is_minimal_d_separator(graph, x, y, set(given))}
    assert minimal == {(x, y) for x, y, _ in every}
    short = d_separation_database(graph, latent=latent, complete=False)
    assert set(short.rules) <= set(d_separation_database(graph, latent=latent).rules)


def test_a_large_graph_gets_the_short_database():
    database = d_separation_database(nx.path_graph(60, nx.DiGraph))
    assert database.meta == {"complete": False}
    assert len(database.rules) < 60**2 + 100
    assert {"0 ⊥ 59 | 1", "0 not ⊥ 59"} <= set(map(str, database.rules))


def test_a_pgmpy_model_brings_its_values_and_its_latent_nodes():
    model = nx.DiGraph([("U", "A"), ("U", "B"), ("C", "B")])
    model.latents = {"U"}
    model.get_cpds = lambda: [SimpleNamespace(variable="A", state_names={"A": ["low", "mid", "high"]})]
    assert list(induced_circuit(model).factors.values()).count(("low", "mid", "high")) == 2
    assert d_separations(model) == [("A", "C", ())]
    assert d_separation_database(model).names == ("A", "B", "C")


def test_separations_need_no_second_value():
    network = BayesianNetwork({"A": 1, "B": 2}, tables={"A": [1], "B": [1, 0]})
    assert d_separations(network) == [("A", "B", ())]
