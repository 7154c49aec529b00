"""On finitely many inputs, a real-valued node is a partition of them."""

import numpy as np
import pytest

from factored import BayesianNetwork
from factored.abstraction import (
    Hypothesis,
    coarsest_abstraction,
    coarsest_screen,
    interchange,
    local_consistency,
    screens_off,
    split_node,
)
from factored.base.errors import InputError
from factored.causal.circuits.circuit import Circuit, batched
from factored.causal.circuits.rounding import levelled
from factored.gallery import hypotheses as gallery
from factored.lattice.partition import Partition

TURN = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0].astype(np.float32)
HIGH = gallery.hierarchical_equality(3).high


def hidden(w, x, y, z):
    return np.column_stack([w - x, y - z, w + y]).astype(np.float32) @ TURN


def out(h):
    is_equal = np.abs(h @ TURN.T) < 0.5
    return is_equal[:, 0] == is_equal[:, 1]


NET = split_node(
    Circuit(dict.fromkeys("wxyz", 3), {"h": batched(hidden), "out": batched(out)}),
    "h",
    {"left": TURN[:1], "right": TURN[1:2]},
)


def test_the_history_of_a_subspace_is_not_blurred_by_rounding():
    assert (NET.history("left"), NET.history("right")) == ({"w", "x"}, {"y", "z"})
    assert (len(NET.partition("left")), NET.orthogonal("left", "right")) == (5, True)
    assert NET.history("w", given={"left": [0.0]}) == {"w", "x"}


def test_levelling_keeps_dense_and_infinite_values_apart():
    dense = np.append(np.linspace(1, 1.01, 5000, dtype=np.float32), [np.inf, -np.inf])
    assert (levelled(dense).ravel() == dense).all()


def test_the_coarsest_screen_of_a_subspace_is_the_equality_and_serves_as_tau():
    screens = {name: coarsest_screen(NET, name, "out") for name in ("left", "right")}
    assert screens == {name: HIGH.partition(name) for name in screens}
    assert screens_off(NET, "left", screens["left"], "out")
    assert not screens_off(NET, "left", lambda left: left[0] > 0, "out")
    h = Hypothesis(NET, HIGH, tau=screens)
    assert (h.tau["left"](np.array([1e-7])), h.tau["left"](np.array([2.0]))) == (True, False)
    assert local_consistency(h)
    with pytest.raises(InputError, match="one low value, but two blocks"):
        h.with_tau({"left": Partition.discrete(81)})
    with pytest.raises(InputError, match="the 81 points"):
        h.with_tau({"left": Partition.discrete(5)})


def test_a_finite_node_that_reads_real_ones_is_screened_by_value():
    marked = NET.extended({"sign": lambda left: int(np.sign(round(left[0])))})
    assert coarsest_screen(marked, "sign", "out") == Partition([[0], [-1, 1]])


def test_the_coarsest_abstraction_of_a_network_drops_the_rest_and_keeps_two_bits():
    found = coarsest_abstraction(NET)
    assert {name: found.high.domain(name) for name in found.middle} == {"left": (0, 1), "right": (0, 1)}
    assert interchange(found, patch="middle").accuracy == 1
    assert local_consistency(found)


def test_a_partition_of_finite_values_or_of_real_inputs_is_a_tau():
    h = gallery.faithful()
    assert h.with_tau({"a": Partition([[3, 1], [0, 2]])}).tau["a"].mapping == {0: 0, 1: 1, 2: 0, 3: 1}
    assert not local_consistency(h.with_tau({"a": Partition([[0, 1], [2, 3]])}))
    high = Circuit({"x": ["even", "odd"]}, {"out": lambda x: int(x == "odd")})
    assert interchange(Hypothesis(h.low, high, tau={"x": Partition([[0, 2], [1, 3]])}))
    low = Circuit({"x": None}, {"a": batched(lambda x: x / 3), "out": lambda a: a > 0})
    high = Circuit({"x": None}, {"a": lambda x: x > 0, "out": lambda a: a})
    assert local_consistency(Hypothesis(low, high, inputs=[-1, 2, 4], tau={"a": Partition([[0], [1, 2]])}))


def test_a_bayesian_network_is_screened_in_its_factored_set():
    tables = {"a": [0.5, 0.5], "b": [0.5, 0.5], "c": {0: [0.9, 0.1], 1: [0.2, 0.8]}}
    network = BayesianNetwork(dict.fromkeys("abc", 2), parents={"c": ["a"]}, tables=tables)
    assert coarsest_screen(network, ["a", "b"], "c") == Partition([[(0, 0), (0, 1)], [(1, 0), (1, 1)]])
    assert screens_off(network, ["a", "b"], lambda a, b: a, "c")
    for mistake in (lambda: coarsest_screen({}, "a", "c"), lambda: coarsest_abstraction(network)):
        with pytest.raises(InputError, match="expected a"):
            mistake()
