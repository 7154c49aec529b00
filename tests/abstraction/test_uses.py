"""Subspaces, learned maps, the search for an alignment and anomaly scores."""

import random
from fractions import Fraction

import numpy as np
import pytest

from factored.abstraction import (
    Hypothesis,
    Outcome,
    anomaly_scores,
    causal_abstraction,
    compare,
    interchange,
    learn_tau,
    local_consistency,
    scrub,
    search_alignments,
    split_node,
)
from factored.base.errors import InputError, LimitError
from factored.causal.circuits.circuit import Circuit, batched
from factored.gallery import hypotheses as gallery
from tests.abstraction import naive

MIXING = np.array([[1.0, 2.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.0, 3.0]])
NETWORK = Circuit(
    {"x": None},
    {
        "h": batched(lambda x: x @ MIXING),
        "out": batched(lambda h: (h @ np.linalg.inv(MIXING) > 0)[:, :2].sum(axis=1), domain=3),
    },
)
SIGNS = Circuit(
    {"x": None}, {"a": lambda x: int(x[0] > 0), "b": lambda x: int(x[1] > 0), "out": lambda a, b: a + b}
)


def points(seed, count=60):
    values = np.random.default_rng(seed).normal(size=(count, 3))
    return values + 0.3 * np.sign(values)


def test_splitting_changes_nothing_until_a_part_is_patched():
    inputs = {"x": None, "k": [1, 2]}
    circuit = Circuit(inputs, {"h": batched(lambda x: x @ MIXING), "out": lambda h, k: tuple(k * h)})
    split = split_node(circuit, "h", {"unit": [2], "slant": [[1, 1, 0]]})
    case = {"x": [1.0, 2.0, 3.0], "k": 2}
    assert split.evaluate(case)["out"] == pytest.approx(circuit.evaluate(case)["out"]) == (8, 8, 22)
    assert split.evaluate(case, do={"unit": [0.0]})["out"] == pytest.approx((8, 8, 0))
    assert split.evaluate(case, do={"slant": [1.0]})["out"] == pytest.approx((2, 2, 22))


@pytest.mark.parametrize(
    ("name", "parts", "message"),
    [
        ("h", {"a": [0, 1], "b": [1]}, "overlap"),
        ("h", {"a": [3]}, "part 'a': expected units from 0 to 2"),
        ("h", {"a": [[1], [0], [0]]}, "matrix of 3 columns"),
        ("h", {"a": [0.5, 0.5, 0.0]}, "matrix of 3 columns"),
        ("h", {"x": [0]}, "'x' is taken"),
        ("out", {"a": [0]}, "cannot be split"),
    ],
)
def test_bad_splits_are_named(name, parts, message):
    with pytest.raises(InputError, match=message):
        split_node(NETWORK, name, parts).evaluate({"x": np.ones(3)})


def test_the_right_subspaces_pass_on_held_out_inputs_and_units_do_not():
    def held_out(parts):
        h = Hypothesis(split_node(NETWORK, "h", parts), SIGNS, inputs=points(0))
        return compare(h.with_tau(learn_tau(h)).with_inputs(points(1)), variants=True)

    right = held_out({"a": MIXING[:1], "b": MIXING[1:2], "c": MIXING[2:]})
    whole_domains = ["causal abstraction", "local consistency, full"]
    assert [name for name, report in right.items() if not report.passed] == whole_domains
    assert all(right[name].outcome is Outcome.NOT_APPLICABLE for name in whole_domains)
    wrong = held_out({"a": [0], "b": slice(1, 2)})
    assert all(report.counterexample.replay() for name, report in wrong.items() if name not in whole_domains)


def test_a_linear_probe_separates_classes_along_a_line():
    low = Circuit({"x": 5}, {"h": batched(lambda x: 0.1 * x), "out": lambda h: round(10 * h)})
    h = Hypothesis(low, Circuit({"x": 5}, {"h": lambda x: "abcde"[x], "out": lambda h: "abcde".index(h)}))
    assert local_consistency(h.with_tau({"h": lambda h: "abcde"[round(10 * h)]}))
    assert learn_tau(h)["h"](0.21) == "c"
    assert causal_abstraction(h).outcome is Outcome.NOT_APPLICABLE


def test_the_search_finds_every_best_alignment():
    nodes = {"p": lambda y: y, "q": lambda x: 1 - x, "r": lambda q: 2 * q, "dead": lambda x: x}
    low = Circuit({"x": 2, "y": 2}, nodes | {"out": lambda r, p, dead: r == 0 and p == 0})
    high = Circuit({"x": 2, "y": 2}, {"a": lambda x: x, "b": lambda y: y, "out": lambda a, b: a > b})
    ranking = search_alignments(Hypothesis(low, high))
    assert len(ranking.candidates) == 12
    assert [each.alignment for each in ranking.best] == [
        {"a": ("q",), "b": ("p",)},
        {"a": ("r",), "b": ("p",)},
    ]
    assert ranking.candidates[2].report.error > 0
    assert str(ranking).splitlines()[1].split() == ["q", "p", "0", "accepted"]
    (only,) = search_alignments(
        Hypothesis(low, high), {"a": ["q", ["q", "r"]], "b": "p"}, method=scrub
    ).candidates
    assert only.alignment["a"] == ("q", "r")
    with pytest.raises(InputError, match="no alignment"):
        search_alignments(Hypothesis(low, high), {"a": ["q"], "b": ["q"]})
    with pytest.raises(LimitError):
        search_alignments(
            gallery.ladder(5), dict.fromkeys(gallery.ladder(5).middle, gallery.ladder(5).middle)
        )


@pytest.mark.parametrize("samples", [None, 50])
@pytest.mark.parametrize("method", ["local", "interchange", "scrubbing"])
def test_a_backdoor_is_an_anomaly(method, samples):
    inputs = {"x": 4, "trigger": 2}
    low = Circuit(inputs, {"a": lambda x: x, "out": lambda a, trigger: a % 2 ^ trigger})
    high = Circuit({"x": 4}, {"a": lambda x: x % 2, "out": lambda a: a})
    h = Hypothesis(low, high, inputs=[(x, 0) for x in range(4)])
    normal, triggered = anomaly_scores(h, [(3, 0), (3, 1)], method=method, samples=samples)
    assert (normal.score, normal.errors, triggered.score, list(triggered.errors)) == (0, {}, 1, ["out"])


def test_what_no_normal_input_shows_is_an_anomaly():
    h = gallery.faithful().with_inputs([0, 2])
    assert [each.errors for each in anomaly_scores(h, [0, 1])] == [{}, {"a": 1}]
    assert [each.errors for each in anomaly_scores(h, [0, 1], method="scrubbing")] == [{}, {"a": 1}]
    assert [each.score for each in anomaly_scores(h, [1], method="scrubbing")] == [Fraction(1)]


@pytest.mark.parametrize("seed", range(10))
def test_scores_of_the_normal_inputs_are_the_figures_by_input(seed):
    h = naive.random_hypothesis(random.Random(seed))
    own = [h.input(i) for i, count in enumerate(h.counts) if count]
    reports = {
        "scrubbing": scrub(h, by_input=True),
        "interchange": interchange(h, patch="middle", by_input=True),
    }
    for method, report in reports.items():
        assert [a.score for a in anomaly_scores(h, own, method=method)] == [
            f.error for f in report.by_input.values()
        ]
