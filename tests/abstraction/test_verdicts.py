"""Neither rounding nor a probe's memory decides a verdict, and a report shows what it rests on."""

import random
from fractions import Fraction

import numpy as np
import pytest

from factored import Verdict
from factored.abstraction import (
    Hypothesis,
    Outcome,
    causal_abstraction,
    compare,
    interchange,
    learn_tau,
    local_consistency,
    scrub,
    split_node,
)
from factored.causal.circuits.circuit import Circuit, Node, batched
from factored.gallery import hypotheses as gallery
from tests.abstraction import naive


def wide_network(seed):
    rng = np.random.default_rng(seed)
    first, last = rng.normal(size=(16, 768)).astype(np.float32), rng.normal(size=768).astype(np.float32)
    net = Circuit(
        {"x": None}, {"h": batched(lambda x: np.tanh(x @ first)), "out": batched(lambda h: h @ last)}
    )
    return (
        net,
        split_node(net, "h", {"part": rng.normal(size=(4, 768))}),
        rng.normal(size=(300, 16)).astype(np.float32),
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_float32_network_is_accepted_against_its_own_split(seed):
    net, split, inputs = wide_network(seed)
    assert (
        interchange(Hypothesis(split, net), pairs=(inputs, inputs[::-1]), patch=["x"]).outcome
        is Outcome.ACCEPTED
    )


def test_a_real_node_that_equals_its_high_one_needs_no_probe():
    net, _, inputs = wide_network(0)
    assert local_consistency(Hypothesis(net, net, inputs=inputs[:20]))


@pytest.mark.parametrize("method", [interchange, local_consistency, scrub])
@pytest.mark.parametrize(("gap", "outcome"), [(1e-6, "accepted"), (1e-4, "unrefuted"), (1e-2, "rejected")])
def test_a_gap_that_rounding_may_explain_decides_nothing(method, gap, outcome):
    nodes = {"a": batched(lambda x, y: x.astype(np.float32)), "b": lambda x: x}
    low = Circuit({"x": [1, 2], "y": 2}, nodes | {"out": lambda a, b, x: float(a) * (1 + gap * (b != x))})
    high = Circuit({"x": [1, 2]}, {"a": lambda x: x, "b": lambda x: 0, "out": lambda a, b, x: float(a)})
    options = {interchange: {}, local_consistency: {"draws": "independent"}, scrub: {"measure": "samplewise"}}
    assert (
        method(Hypothesis(low, high, tau={"a": int, "b": lambda b: 0}), **options[method]).outcome == outcome
    )


def test_one_huge_value_hides_no_gap_among_the_rest():
    values = np.array([1e9, *range(1, 20)], np.float32)
    low = Circuit({"x": 20}, {"out": batched(lambda x: values[x] + (x == 1))})
    assert not interchange(Hypothesis(low, Circuit({"x": 20}, {"out": batched(lambda x: values[x])})))


def test_a_failure_that_comes_only_in_a_batch_is_no_rejection():
    low = Circuit({"x": 4}, {"out": batched(lambda x: x + (len(x) > 1), domain=5)})
    report = interchange(Hypothesis(low, Circuit({"x": 4}, {"out": lambda x: x})))
    assert (report.outcome, report.counterexample, report.failing) == (Outcome.UNREFUTED, None, ())


def probed(units, labels):
    """The low node holds `units`, which the output does not need."""
    inputs = {"x": len(units)}
    low = Circuit(inputs, {"h": batched(lambda x: units[x]), "out": lambda x, h: x})
    return Hypothesis(low, Circuit(inputs, {"h": labels, "out": lambda x, h: x}))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "labels", [lambda x: x % 2, batched(lambda x: np.sin(x))], ids=["classes", "numbers"]
)
def test_a_probe_on_noise_does_not_pass(seed, labels):
    h = probed(np.random.default_rng(seed).normal(size=(30, 64)), labels)
    for claim in (h, h.with_tau(learn_tau(h)), h.with_tau(learn_tau(h)).with_inputs([*range(30)] * 2)):
        report = local_consistency(claim)
        assert (report.passed, report.verdict) == (False, Verdict.UNKNOWN)
        assert report.nodes["h"].accuracy < 0.8
    assert not causal_abstraction(h, over="realised").passed


def test_a_probe_is_accepted_where_it_carries_over_and_never_rejected_for_a_near_miss():
    rng, parity = np.random.default_rng(0), np.arange(60) % 2
    assert local_consistency(probed(rng.normal(size=(60, 3)) + 20 * parity[:, None], lambda x: x % 2))
    assert local_consistency(probed(np.eye(4)[np.arange(8) % 4], lambda x: x % 2))
    close = rng.normal(size=(60, 8))
    report = local_consistency(probed(close, lambda x: close[x, 0] > 0))
    assert (report.outcome, report.counterexample) == (Outcome.UNREFUTED, None)
    assert 0.8 < report.nodes["h"].accuracy < 1


def test_a_probe_that_fits_nothing_is_rejected_with_a_case():
    report = local_consistency(probed(np.arange(40.0)[:, None], lambda x: x % 2))
    assert report.verdict is Verdict.REFUTED
    assert report.counterexample.replay()


def test_a_rejection_names_the_node_that_fails_and_not_a_probe_with_too_few_inputs():
    h = probed(np.random.default_rng(0).normal(size=(30, 64)), lambda x: x % 2)
    wrong = Circuit({"x": 30}, {"h": lambda x: x % 2, "out": lambda x, h: 0})
    report = local_consistency(Hypothesis(h.low, wrong))
    assert (report.failing, report.counterexample.node) == (("out",), "out")
    assert report.nodes["h"].accuracy < 0.8


def test_a_failure_never_reads_as_an_accuracy_of_one():
    low, high = (Circuit({"x": 2}, {"out": out}) for out in (lambda x: x, lambda x: 0))
    assert "accuracy at 'out' is 1 - 1e-12" in interchange(Hypothesis(low, high, weights=[10**12, 1])).reason
    report = interchange(Hypothesis(low, high, weights=[50_000, 1]), samples=200_000)
    assert not report
    assert "accuracy at 'out' is 1 - " in report.reason


def test_tokens_are_not_averaged():
    def claim(out):
        low = Circuit({"x": 2}, {"a": lambda x: x, "b": lambda x: x, "out": out})
        return Hypothesis(low, Circuit({"x": 2}, {"a": lambda x: x, "out": lambda a: 100 + 200 * a}))

    def token(a, b):
        return 100 + 100 * (a + b)

    assert "expectation" not in str(interchange(claim(token)))
    assert "expectation" in str(scrub(claim(token)))
    assert scrub(claim(token))
    assert scrub(claim(Node(token, categorical=True))).reason.startswith("the mean of [value = 200]")
    assert not scrub(claim(Node(token, categorical=True)))


def test_an_irrelevant_node_shows_in_the_accuracy_of_patched_cases():
    low = Circuit({"x": 50}, {"a": lambda x: x, "out": lambda x, a: x})
    report = interchange(Hypothesis(low, Circuit({"x": 50}, {"a": lambda x: x, "out": lambda a: a})))
    assert (report.accuracy, report.patched_accuracy) == (Fraction(51, 100), Fraction(1, 50))
    assert "when patched" in str(report)


@pytest.mark.parametrize("seed", range(20))
def test_the_patched_accuracy_is_that_of_the_non_empty_sets(seed):
    h = naive.random_hypothesis(random.Random(seed))
    sizes = range(1, len(h.middle) + 1)
    expected = interchange(h, patch="middle", size=sizes).accuracy if sizes else None
    assert interchange(h, patch="middle").patched_accuracy == expected
    assert interchange(h, patch="middle", size=sizes or None).patched_accuracy == expected


def test_only_accepted_and_rejected_are_verdicts():
    verdicts = [report.verdict for report in compare(gallery.hallucinated()).values()]
    assert verdicts == [Verdict.REFUTED, Verdict.PROVED, Verdict.REFUTED, Verdict.UNKNOWN]
