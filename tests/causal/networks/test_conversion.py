import itertools
import math
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

from factored import BayesianNetwork, Circuit, InputError
from factored.causal import Node

NAMES = {"a": ["x", "y"], "b": [0, 1, 2], "c": ["no", "yes"]}
YES = np.array([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]])


def cpd(variables, values, **names):
    """Return what is read of a pgmpy TabularCPD: its own variable is the first axis."""
    return SimpleNamespace(
        variable=variables[0], variables=list(variables), values=values, state_names=NAMES | names
    )


def pgmpy_like(*last):
    model = nx.DiGraph([("b", "c"), ("a", "c")])
    model.get_cpds = lambda: [cpd("a", [0.25, 0.75]), cpd("b", [0.333, 0.333, 0.333]), *last]
    return model


def test_a_pgmpy_model_keeps_its_names_and_its_axes():
    network = BayesianNetwork.from_pgmpy(pgmpy_like(cpd("cab", [1 - YES, YES])))
    assert network.domains == {node: tuple(values) for node, values in NAMES.items()}
    assert network.query("c", do={"a": "y", "b": 1})["yes"] == 0.5
    assert network.query("b")[0] == pytest.approx(1 / 3)
    reordered = cpd("cab", [1 - YES[::-1], YES[::-1]], a=["y", "x"])
    assert BayesianNetwork.from_pgmpy(pgmpy_like(reordered)) == network


@pytest.mark.parametrize("names", [{}, {"a": [0, 1], "b": [0, 1, 2]}, {"b": [0, 1, 2]}])
def test_a_table_without_its_parents_state_names_follows_their_order(names):
    named, unnamed = cpd("cab", [1 - YES, YES]), cpd("cab", [1 - YES, YES])
    unnamed.state_names = {"c": NAMES["c"], **names}
    assert BayesianNetwork.from_pgmpy(pgmpy_like(unnamed)) == BayesianNetwork.from_pgmpy(pgmpy_like(named))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (nx.DiGraph(), "expected a pgmpy"),
        (pgmpy_like(), "node 'c' has no TabularCPD"),
        (pgmpy_like(cpd("ca", [[1, 1], [0, 0]])), r"given \['a'\], but its parents are \['b', 'a'\]"),
        (pgmpy_like(cpd("cab", [YES, YES])), "node 'c': .* misses 1"),
        (pgmpy_like(cpd("cab", [1 - YES, YES], a=["p", "q"])), "unknown value of 'a': 'x'"),
        (pgmpy_like(cpd("cab", [1 - YES.T, YES.T])), "3 values for 'a', not 2"),
    ],
)
def test_a_broken_pgmpy_model_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        BayesianNetwork.from_pgmpy(model)


CIRCUIT = Circuit(
    {"x": ["low", "high"], "shared": 2, "u": 3, "v": 2, "unread": 2},
    {
        "y": lambda u, x, shared, v: (u + (x == "high") * shared + v) % 3,
        "z": Node(lambda first, shared, again: first * again > shared, ["y", "shared", "y"]),
        "one": lambda: 1,
    },
)
INPUTS = {"x": {"low": Fraction(1, 4), "high": Fraction(3, 4)}}
NOISE = {
    name: {value: Fraction(weight, sum(weights)) for value, weight in enumerate(weights)}
    for name, weights in {"shared": [1, 2], "u": [1, 10**30, 4], "v": [2, 5], "unread": [1, 1]}.items()
}


@pytest.mark.parametrize("do", [{}, {"y": 1}, {"x": "high"}])
def test_a_circuits_network_has_its_distribution_under_interventions(do):
    network, rows = BayesianNetwork.from_circuit(CIRCUIT, noise=NOISE, inputs=INPUTS), INPUTS | NOISE
    assert network.parents == {"x": (), "shared": (), "y": ("x", "shared"), "z": ("y", "shared"), "one": ()}
    expected = Counter()
    for values in itertools.product(*rows.values()):
        world = CIRCUIT.evaluate(dict(zip(rows, values, strict=True)), do=do)
        chance = math.prod(row[value] for row, value in zip(rows.values(), values, strict=True))
        expected[tuple(world[node] for node in network.nodes)] += chance
    assert +Counter(dict(network.query(network.nodes, do=do))) == expected
    rounded = BayesianNetwork.from_circuit(CIRCUIT, noise=NOISE | {"unread": [0.5, 0.5]}, inputs=INPUTS)
    assert not rounded.exact and np.allclose(rounded.table("y"), network.table("y").astype(float))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "input 'x': give it one distribution"),
        (INPUTS | {"u": [1, 0, 0]}, "input 'u': give it one distribution"),
        (INPUTS | {"y": [1, 0, 0]}, "unknown input 'y'"),
        ({"x": [1, 1]}, "input 'x': the distribution sums to 2, not 1"),
    ],
)
def test_each_input_needs_one_distribution(inputs, message):
    with pytest.raises(InputError, match=message):
        BayesianNetwork.from_circuit(CIRCUIT, noise=NOISE, inputs=inputs)
