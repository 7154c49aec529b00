import networkx as nx
import pytest

import factored as ff
from factored.databases.networks.model import NetworkModel
from factored.inference.search.given_models import bound_model

BITS = {name: [0, 1] for name in "ABC"}
WIDE = ff.Database({f"X{i}": [0, 1] for i in range(30)}).language


def equations(model, variables=BITS):
    return sorted(bound_model(model, ff.Database(variables).language).network.equations())


def test_a_graph_has_full_rows_and_hides_the_nodes_that_are_no_variables():
    edges = [("U", "A"), ("U", "B")]
    expected = ["A = random(U)", "B = random(U)", "C = random()", "U = random()"]
    assert equations(edges) == equations(nx.DiGraph(edges)) == expected


def test_a_bayesian_network_keeps_its_zeros_and_is_matched_by_value():
    network = ff.BayesianNetwork(
        {"rain": ["yes", "no"], "wet": ["1", "0"]},
        parents={"wet": ["rain"]},
        tables={"rain": ["0.2", "0.8"], "wet": {"yes": {"1": 1}, "no": ["0.1", "0.9"]}},
    )
    variables = {"rain": ["no", "yes", "snow"], "wet": [0, 1]}
    rain, wet = bound_model(network, ff.Database(variables).language).network.nodes
    assert (rain.rows, wet.rows[:2]) == (((0, 1),), ((0, 1), (1,)))
    with pytest.raises(ff.InputError, match="variable 'rain': unknown value 'yes'"):
        equations(network, {"rain": [0, 1], "wet": [0, 1]})


def test_a_listed_model_of_a_wide_database_becomes_a_network():
    model = ff.Model(ff.FactoredSet.product({"a": 2, "b": 2}), lambda a, b: (a, a ^ b, b) + (0,) * 27)
    assert bound_model(model, WIDE).histories()[:4] == [0b01, 0b11, 0b10, 0]
    with pytest.raises(ff.InputError, match="a value to each declared variable"):
        bound_model(ff.Model(model.factored_set, [0] * 4), WIDE)


def test_a_network_model_may_come_as_plain_data():
    model = NetworkModel([(name, 2, [], [[0, 1]]) for name in BITS])
    assert equations(model.to_dict()) == equations(model) == model.equations()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (3, "expected a Model"),
        (["AB"], "'AB' is no edge"),
        (nx.Graph([("A", "B")]), "must be directed"),
        ([("A", "B"), ("B", "A")], "has a cycle"),
        ([(f"U{i}", "A") for i in range(40)], "node 'A': its rows"),
        (NetworkModel([("A", 2, [], [[0]])]), "no node for the variable 'B'"),
    ],
)
def test_what_is_no_model_is_refused(model, message):
    with pytest.raises(ff.InputError, match=message):
        equations(model)
