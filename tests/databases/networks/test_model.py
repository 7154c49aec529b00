import itertools
import json
import random

import pytest

from factored import InputError, LimitError
from factored.databases.networks.model import NetworkModel
from tests.databases.networks.naive import factor_sizes, random_nodes, values_at_points

BIT = ("X", 2, [], [[0, 1]])


def last_equation(size, parents, row_at, variables=None):
    roots = [(name, count, [], [range(count)]) for name, count in parents.items()]
    rows = [row_at(*values) for values in itertools.product(*map(range, parents.values()))]
    return NetworkModel([*roots, ("Y", size, list(parents), rows)], variables=variables).equations()[-1]


@pytest.mark.parametrize("seed", range(40))
def test_listed_points_follow_the_definition(seed):
    rng = random.Random(seed)
    nodes = random_nodes(rng, "ABCD", {name: rng.randint(1, 3) for name in "ABCD"})
    model = NetworkModel(nodes)
    assert list(model.factored_set.sizes) == factor_sizes(nodes)
    assert list(model.outcomes) == [tuple(values.values()) for values in values_at_points(nodes)]
    assert NetworkModel.from_dict(json.loads(json.dumps(model.to_dict()))) == model


@pytest.mark.parametrize(
    ("size", "parents", "row_at", "text"),
    [
        (2, {"A": 2, "B": 2}, lambda a, b: [a ^ b], "A xor B"),
        (2, {"A": 2, "B": 2}, lambda a, b: [1 ^ a ^ b], "not (A xor B)"),
        (2, {"A": 2, "B": 2}, lambda a, b: [1 - b], "not B"),
        (2, {"A": 2, "B": 2}, lambda a, b: [a], "A"),
        (2, {"A": 2, "B": 2}, lambda a, b: [a & (1 - b)], "A and not B"),
        (2, {"A": 2, "B": 2}, lambda a, b: [a | (1 - b)], "A or not B"),
        (2, {"A": 2, "B": 2}, lambda a, b: [0, 1], "random(A, B)"),
        (2, {"A": 2}, lambda a: [1], "1"),
        (3, {"A": 3, "B": 3}, lambda a, b: [(b - a + 1) % 3], "(B + 1 - A) mod 3"),
        (3, {"A": 2}, lambda a: [1, 2] if a else [0], "0 if A = 0, else random() in {1, 2}"),
        (2, {"A": 3, "B": 2}, lambda a, b: [0, 1] if a else [b], "B if A = 0, else random(A, B)"),
        (5, {"A": 5, "B": 5}, lambda a, b: [(a * a + b * b) % 5], "a function of A, B"),
    ],
)
def test_equations(size, parents, row_at, text):
    assert last_equation(size, parents, row_at) == f"Y = {text}"


def test_equations_use_the_declared_values():
    variables = {"A": ["dry", "wet"], "Y": [1, 0]}
    assert last_equation(2, {"A": 2}, lambda a: [a], variables) == 'Y = 1 if A = "dry", else 0'


def test_equations_of_chosen_nodes_hold_their_ancestors_only():
    model = NetworkModel([BIT, ("Z", 2, [], [[0, 1]]), ("Y", 2, ["X"], [[0, 1], [1]])])
    assert model.equations("Y") == ["X = random()", "Y = random() if X = 0, else 1"]
    assert model.factor_names == ("X", "Z", "Y[X=0]")
    with pytest.raises(InputError, match="unknown node 'W'"):
        model.equations(["W"])


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("X", "expected a list of nodes"),
        ([BIT, BIT], "node 'X': the name is given twice"),
        ([BIT, ("Y", 2)], "node 2: expected a name, a size"),
        ([{"name": "X", "size": 2}], "the key 'rows' is missing"),
        ([{"name": "X", "size": 2, "row": []}], "did you mean 'rows'"),
        ([(1, 2, [], [[0]])], "a name is text"),
        ([("X", True, [], [[0]])], "the size is a whole number"),
        ([("Y", 2, ["X"], [[0], [1]]), BIT], "the parent 'X' is not among the nodes before it"),
        ([BIT, ("Y", 2, ["X", "X"], [[0]] * 4)], "a parent is given twice"),
        ([BIT, ("Y", 2, ["X"], [[0, 1]])], "it has 1 row and needs 2"),
        ([("X", 2, [], [0])], "expected a row"),
        ([("X", 2, [], [[0, 2]])], "the values are 0 to 1"),
        ([("X", 2, [], [[0.0]])], "the values are 0 to 1"),
        ([("X", 2, [], [[]])], "at least one value"),
        ([("X", 2, [], [[1, 1]])], "none twice"),
        ([("X", 10**9, [], [[0]])], "past the limit"),
    ],
)
def test_bad_nodes_are_named(nodes, message):
    with pytest.raises(InputError, match=message):
        NetworkModel(nodes)


def test_a_large_model_is_not_listed():
    with pytest.raises(LimitError, match=r"about 2\^30 points"):
        NetworkModel([(f"X{i}", 2, [], [[0, 1]]) for i in range(30)]).to_model()
