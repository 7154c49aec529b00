import random
from fractions import Fraction

import numpy as np
import pytest

from factored.base.errors import InputError, LimitError
from factored.causal.circuits.circuit import Circuit, Node, batched
from tests.causal.circuits import naive


def adder():
    return Circuit({"x": 2, "y": 2}, {"big": lambda total: total > 1, "total": lambda x, y: x + y})


def test_nodes_may_come_in_any_order():
    circuit = adder()
    assert circuit.names == ("x", "y", "total", "big")
    assert (circuit.output, circuit.domain("total"), circuit.domain("big")) == (
        "big",
        (0, 1, 2),
        (False, True),
    )
    assert circuit.table("total").tolist() == [[0, 1], [1, 2]]


def test_an_intervention_cuts_a_node_from_its_parents():
    circuit = adder()
    expected = {"x": 0, "y": 0, "total": 2, "big": True}
    assert circuit.evaluate({"x": 0, "y": 0}, do={"total": 2}) == expected
    assert circuit.do({"total": 2}).evaluate({"x": 0, "y": 0}) == expected
    assert circuit.do({"total": 2}).history("big") == set()
    assert circuit.do({"x": 1}).history("big") == {"y"}
    assert circuit.do({"x": 0}).domain("total") == (0, 1, 2)
    assert circuit.evaluate_batch({"x": [0, 1], "y": [0, 1]}, do={"total": [2, 0]})["big"].tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(20))
def test_batches_and_tables_agree_with_single_cases(seed):
    circuit = naive.random_circuit(random.Random(seed))
    traces = list(naive.traces(circuit).values())
    batch = circuit.evaluate_batch({name: [trace[name] for trace in traces] for name in circuit.inputs})
    for name in circuit.nodes:
        assert batch[name].tolist() == [trace[name] for trace in traces]
        assert all(circuit.table(name)[tuple(t[p] for p in circuit.parents(name))] == t[name] for t in traces)
    assert all(circuit.evaluate({name: t[name] for name in circuit.inputs}) == t for t in traces)


def test_values_of_any_hashable_kind_stay_distinct():
    values = [1, "1", None, frozenset({1}), (1, "a"), Fraction(1, 3)]
    circuit = Circuit({"x": values}, {"copy": lambda x: x})
    assert circuit.domain("copy") == tuple(values)
    assert circuit.evaluate_batch({"x": values})["copy"].tolist() == values


def test_a_plain_function_is_called_once_for_each_distinct_case():
    calls = []
    Circuit({"x": 3}, {"y": lambda x: calls.append(x)}).evaluate_batch({"x": np.arange(1000) % 2})
    assert calls == [0, 1]


def test_real_and_finite_nodes_mix():
    circuit = Circuit(
        {"v": None, "scale": [1, 10]},
        {
            "scaled": batched(lambda v, scale: v * scale[:, None]),
            "signs": batched(lambda scaled: scaled > 5, domain=[(a, b) for a in (0, 1) for b in (0, 1)]),
            "norm": lambda scaled, signs: float(abs(scaled).sum()) + sum(signs),
        },
    )
    batch = circuit.evaluate_batch({"v": [[1.0, -2.0], [1.0, -2.0]], "scale": [1, 10]})
    assert batch["norm"].tolist() == [3.0, 31.0]
    assert circuit.evaluate({"v": [1.0, -2.0], "scale": 10})["norm"] == 31.0


def test_a_batched_function_cannot_change_what_other_nodes_read():
    circuit = Circuit({"v": None}, {"out": batched(lambda v: np.negative(v, out=v))})
    data = np.ones(3)
    with pytest.raises(InputError, match="read-only"):
        circuit.evaluate_batch({"v": data})
    with pytest.raises(InputError, match="read-only"):
        circuit.evaluate({"v": data})
    assert data.tolist() == [1, 1, 1]


def test_a_long_chain_needs_no_recursion():
    nodes = {i: Node(lambda v: 1 - v, [i - 1]) for i in range(3000, 0, -1)}
    assert Circuit({0: 2}, nodes).history(3000) == {0}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda: Circuit({"rain": 2}, {"wet": lambda rian: rian}),
            "node 'wet': unknown parent 'rian'.*'rain'",
        ),
        (lambda: Circuit({}, {"a": lambda b: b, "b": lambda a: a}), "cycle: 'a' reads 'b' reads 'a'"),
        (lambda: Circuit({"x": 2}, {"x": lambda: 0}), "same name"),
        (lambda: Circuit({"x": [1, 1]}, {}), "input 'x': the element 1 is given more than once"),
        (lambda: Circuit({"x": []}, {}), "input 'x': the list of values is empty"),
        (lambda: Circuit({"x": 2}, {"y": 3}), "expected a function"),
        (lambda: Circuit({"x": 2}, {"y": lambda *a: 0}), r"Node\(function, parents\)"),
        (lambda: Circuit({"x": 2}, {"y": Node(max, {"x"})}), "not as a set"),
        (lambda: Circuit({"x": 2}, {"a": lambda x: x, "b": lambda x: x}).output, "output="),
        (lambda: Circuit({"x": 2}, {"y": lambda x: 1 / x}).domain("y"), r"'y': the function failed on \(0\)"),
        (lambda: Circuit({"x": 3}, {"y": Node(lambda x: x, domain=2)}).table("y"), "'y': the value 2 is out"),
        (lambda: Circuit({"x": 2}, {"y": lambda x: [x]}).domain("y"), "not hashable"),
        (lambda: Circuit({"x": 2}, {"y": lambda x: float("nan")}).domain("y"), "NaN"),
        (lambda: Circuit({"x": None}, {"y": lambda x: x}).history("y"), "'x' is real-valued"),
        (lambda: Circuit({"x": 2}, {"y": batched(lambda x: x.sum())}).evaluate_batch({"x": [0]}), "1 rows"),
        (lambda: adder().evaluate({"x": 0}), "no value is given for input 'y'"),
        (lambda: adder().evaluate({"x": 0, "y": 7}), "input 'y': the value 7 is outside"),
        (lambda: adder().evaluate({"x": 0, "y": 0, "total": 1}), "use do="),
        (lambda: adder().evaluate({"x": 0, "y": 0}, do={"totl": 1}), "did you mean 'total'"),
        (lambda: adder().evaluate({"x": 0, "y": 0}, do={"total": 5}), "node 'total': the value 5 is outside"),
        (lambda: adder().evaluate_batch({"x": [0], "y": [0]}, do={"total": [5]}), "the value 5 is outside"),
        (lambda: adder().evaluate_batch({"x": [0], "y": [0, 1]}), "differ in length"),
        (lambda: adder().history("x", given={"total": 3}), "the value 3 is outside"),
        (lambda: adder().history("x", given="total"), "expected a mapping"),
        (lambda: adder().orthogonal("x", "y", given=["totl"]), "did you mean 'total'"),
        (lambda: adder().extended({"big": lambda x: x}), "already has a node 'big'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_limits_are_refused_at_once():
    inputs = {f"x{i}": 2 for i in range(40)}
    wide = Circuit(inputs, {"total": Node(lambda *bits: sum(bits), list(inputs))})
    assert wide.evaluate(dict.fromkeys(inputs, 1), do={"total": 3})["total"] == 3
    for too_much in (
        lambda: wide.history("total"),
        lambda: wide.partition("x0"),
        lambda: Circuit({"x": 10**30}, {}),
    ):
        with pytest.raises(LimitError):
            too_much()
