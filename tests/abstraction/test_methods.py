"""Scale, sampling, vacuity, applicability and evidence."""

import copy
import itertools
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from factored.abstraction import (
    Basis,
    Hypothesis,
    Outcome,
    causal_abstraction,
    check,
    compare,
    interchange,
    learn_tau,
    local_consistency,
    scrub,
)
from factored.abstraction.experiments import case_tables, trial
from factored.base.errors import EvidenceError, LimitError, UndecidedError
from factored.causal.circuits.circuit import Circuit, Node, batched
from factored.gallery import hypotheses as gallery
from tests.abstraction import naive


def one_step(low, high, domain=2, **options):
    inputs = {"x": domain}
    return Hypothesis(Circuit(inputs, {"out": low}), Circuit(inputs, {"out": high}), **options)


def test_a_ladder_is_scrubbed_without_building_its_tree():
    assert scrub(gallery.ladder(30), measure="samplewise").outcome is Outcome.ACCEPTED
    report = scrub(gallery.ladder(30, faulty=True), measure="samplewise")
    assert (report.outcome, report.basis) == (Outcome.REJECTED, Basis.FLOATS)
    assert "floats" in str(report)
    assert report.counterexample.replay()
    assert interchange(gallery.ladder(30)).accuracy == Fraction(1)
    with pytest.raises(LimitError, match="10,000 nodes"):
        scrub(gallery.ladder(30), samples=10)


def test_floats_continue_the_exact_figures(monkeypatch):
    h = gallery.ladder(8, faulty=True)
    exact = scrub(h)
    monkeypatch.setattr(case_tables, "MAX_BITS", 16)
    rounded = scrub(h)
    assert (exact.basis, rounded.basis) == (Basis.EXACT, Basis.FLOATS)
    assert exact.expectation.denominator > 2**100
    assert rounded.expectation == pytest.approx(float(exact.expectation), rel=1e-12)


def test_a_failure_too_rare_for_floats_is_still_found():
    def circuit(size, function, last):
        nodes = {(side, i + 1): Node(function, [("a", i), ("b", i)]) for i in range(20) for side in "ab"}
        starts = {(side, 0): Node(lambda x: x % size, ["x"]) for side in "ab"}
        return Circuit({"x": 2}, {**starts, **nodes, "out": Node(last, [("a", 20), ("b", 20)])})

    low = circuit(2, lambda a, b: a & b, lambda a, b: a ^ b)
    h = Hypothesis(low, circuit(1, lambda a, b: 0, lambda a, b: 0))
    report = scrub(h, measure="samplewise")
    assert (report.error, report.output.agrees, report.outcome) == (0.0, False, Outcome.REJECTED)
    assert report.counterexample.replay()
    assert scrub(h).outcome is Outcome.UNREFUTED


def test_too_many_cases_are_sampled_and_a_pass_is_then_not_a_proof(monkeypatch):
    monkeypatch.setattr(trial, "EXACT_ROWS", 8)
    for report in compare(gallery.hierarchical_equality(3)).values():
        assert report.passed
        assert (report.outcome is Outcome.UNREFUTED) == (report.basis is Basis.SAMPLED)
    report = interchange(gallery.hierarchical_equality(3))
    assert (report.outcome, report.samples, report.accuracy) == (Outcome.UNREFUTED, 100_000, 1)
    assert 0.999 < report.accuracy.interval[0] < 1
    with pytest.raises(UndecidedError):
        bool(report)


def test_samples_follow_the_seed_and_not_the_order_of_keys():
    h = gallery.ladder(3, faulty=True)
    turned = [
        Circuit(dict(reversed(c.inputs.items())), dict(reversed(c.nodes.items()))) for c in (h.low, h.high)
    ]
    for method in (interchange, scrub, local_consistency):
        first, again, other = (method(h, samples=20_000, seed=seed) for seed in (1, 1, 2))
        assert first.nodes == again.nodes != other.nodes
        assert method(Hypothesis(*turned, tau=h.tau), samples=20_000, seed=1).nodes == first.nodes
    assert copy.deepcopy(first.accuracy).interval == first.accuracy.interval


@pytest.mark.parametrize("weights", [None, [0.123456789, 0.5, 1e-3], [10**30 + 1, 10**30, 10**29]])
def test_intervals_cover_the_exact_figures(weights):
    h = gallery.majority_vote().with_inputs([1, 7, 18], weights)
    exact = scrub(h).expectation
    intervals = [scrub(h, samples=500, seed=seed, confidence=0.9).expectation.interval for seed in range(60)]
    assert 48 <= sum(lower <= exact <= upper for lower, upper in intervals) < 60


def test_sampling_seldom_rejects_equal_expectations():
    reports = [scrub(gallery.duplicates(), samples=1000, seed=seed) for seed in range(50)]
    assert sum(not report.passed for report in reports) <= 2
    assert not scrub(gallery.majority_vote(), samples=1000).passed


def test_passes_that_tested_nothing_are_vacuous():
    reports = [
        scrub(gallery.store_everything()),
        scrub(
            Hypothesis(
                gallery.faithful().low.extended({"z": lambda out: 0}, output="z"),
                gallery.faithful().high.extended({"z": lambda out: 0}, output="z"),
            )
        ),
        interchange(gallery.majority_vote(), patch="middle", size=1),
        interchange(gallery.store_everything(), patch="middle", distance=lambda a, b: 0),
        *(method(gallery.faithful().with_inputs([3])) for method in (interchange, scrub, local_consistency)),
    ]
    for report in reports:
        assert report.outcome is Outcome.VACUOUS
        assert report.passed
        with pytest.raises(UndecidedError, match="vacuous"):
            bool(report)
    assert scrub(gallery.faithful())
    assert not scrub(gallery.majority_vote())


def test_each_method_checks_the_alignment_for_itself():
    low = Circuit({"x": 2}, {"relay": lambda x: 1 - x, "a": lambda relay: 1 - relay, "out": lambda a: a})
    h = Hypothesis(low, Circuit({"x": 2}, {"a": lambda x: x, "out": lambda a: a}))
    assert scrub(h).outcome is Outcome.NOT_APPLICABLE
    assert "'x' -> 'a'" in scrub(h).reason
    assert interchange(h)
    assert causal_abstraction(h, patch="aligned")
    assert local_consistency(h, draws="independent", patch="aligned")
    assert not causal_abstraction(h)

    partial = compare(h.with_alignment({"a": None}), variants=True)
    assert [name for name, report in partial.items() if report.nodes] == [
        "interchange",
        "interchange, all nodes",
    ]
    assert "'a' is aligned with no low node" in partial["interchange"].reason
    with pytest.raises(UndecidedError, match="no figures"):
        partial["scrubbing"].accuracy  # noqa: B018


def test_only_scrubbing_allows_another_output_type():
    h = one_step(lambda x: x % 2, lambda x: "odd" if x % 2 else "even", 4)
    assert [name for name, report in compare(h).items() if report.outcome != "not applicable"] == [
        "scrubbing"
    ]
    assert interchange(h, distance=lambda low, high: low != (high == "odd"))
    assert interchange(one_step(lambda x: 0, lambda x: 1)).outcome is Outcome.REJECTED


def test_maps_that_do_not_cover_whole_domains_make_that_method_inapplicable():
    h = gallery.faithful().with_inputs([0, 1])
    assert "low value 2" in causal_abstraction(h.with_tau(learn_tau(h))).reason
    narrow = Hypothesis(h.low, Circuit({"x": 2}, dict(h.high.nodes)), inputs=[0, 1])
    assert [report.passed for report in compare(narrow).values()] == [False, True, True, True]
    assert causal_abstraction(narrow).outcome is Outcome.NOT_APPLICABLE
    real = Circuit({"x": 4}, {"a": batched(lambda x: x % 2 * 1.0), "out": lambda a: a})
    assert "tau must be given" in causal_abstraction(Hypothesis(h.low, real)).reason
    assert causal_abstraction(Hypothesis(h.low, real, tau={"a": lambda a: a % 2}))


def test_one_high_node_may_stand_for_several():
    low = Circuit({"x": 4}, {"p": lambda x: x // 2, "q": lambda x: x % 2, "out": lambda p, q: p ^ q})
    high = Circuit({"x": 4}, {"odd": lambda x: x in (1, 2), "out": lambda odd: odd})
    h = Hypothesis(low, high, {"odd": ["p", "q"]})
    assert all(compare(h, variants=True).values())
    assert causal_abstraction(h).tau["odd"].partition.blocks == ({(0, 0), (1, 1)}, {(0, 1), (1, 0)})
    assert causal_abstraction(h.with_tau({"odd": lambda p, q: p ^ q}))
    assert causal_abstraction(h.with_tau({"odd": lambda p, q: p})).failing == ("odd", "out")


@pytest.mark.parametrize("images", list(itertools.product([0, 1], repeat=4)))
def test_tau_is_completed_on_values_that_only_interventions_give(images):
    def last(a, x):
        return images[2 * a - 4 + x] if a > 1 else a ^ x

    low = Circuit({"x": 2}, {"a": Node(lambda x: x, domain=4), "out": last})
    h = Hypothesis(low, Circuit({"x": 2}, {"a": lambda x: x, "out": lambda a, x: a ^ x}))
    report = causal_abstraction(h)
    assert report.passed == (images[0] != images[1] and images[2] != images[3])
    if report.passed:
        assert report.tau["a"].mapping == {0: 0, 1: 1, 2: images[0], 3: images[2]}
    else:
        assert "SAT" in report.reason
        assert report.counterexample.replay()


def test_two_cases_show_that_no_tau_exists():
    found = causal_abstraction(gallery.hallucinated()).counterexample
    assert [(case.low_trace["a"], case.high_trace["a"]) for case in found.cases] == [(0, 0), (0, 1)]
    assert "no tau can take the low value 0 to both 0 and 1" in str(found)
    with pytest.raises(EvidenceError, match="no failure at 'a'"):
        replace(found, cases=found.cases[:1] * 2).replay()


def test_a_counterexample_is_small_and_a_doctored_one_does_not_replay():
    h = gallery.majority_vote()
    found = interchange(h, patch="middle", size=5, samples=1000).counterexample
    (case,) = found.cases
    for spared in case.low_patches:
        low, high = (
            {n: v for n, v in held.items() if n != spared} for held in (case.low_patches, case.high_patches)
        )
        assert h.low.evaluate(case.inputs, do=low)["out"] == h.high.evaluate(case.inputs, do=high)["out"]
    assert found.replay()
    for doctored in ({"sources": dict.fromkeys(case.sources, case.inputs)}, {"low_trace": case.high_trace}):
        with pytest.raises(EvidenceError, match=r"case 1: the low node '.*' is .* when run again"):
            replace(found, cases=(replace(case, **doctored),)).replay()

    found = scrub(h).counterexample
    (case,) = found.cases
    outside_the_pool = replace(case, tree=replace(case.tree, reference={"x": 1}), inputs={"x": 1})
    with pytest.raises(EvidenceError, match="another high value"):
        replace(found, cases=(outside_the_pool,)).replay()


def test_any_distance_and_a_tolerance():
    h = one_step(lambda x: x * x, lambda x: x, 3, weights=[0.5, 0.2, 0.3])
    report = interchange(h, distance=lambda a, b: Fraction(abs(a - b), 3))
    assert (report.error, report.accuracy) == (Fraction(1, 5), Fraction(7, 10))
    assert interchange(h, distance=batched(lambda a, b: abs(a - b))).error == Fraction(3, 5)
    assert [interchange(h, tolerance=allowed).passed for allowed in (0.3, 0.29)] == [True, False]
    assert local_consistency(h, distance={"out": lambda a, b: 5 * (a != b)}).error == Fraction(3, 2)


def test_rounding_in_floats_is_no_disagreement():
    h = one_step(lambda x: 0.1 * x + 0.2 * x, lambda x: 0.3 * x, 5)
    assert all(report.passed and report.error == 0 for report in compare(h).values())
    assert interchange(one_step(lambda x: 0.1 + 0.2 - 0.3 + x, lambda x: x))
    for unit in (1, 1e-20, 1e20):
        report = interchange(one_step(lambda x, u=unit: 0.300001 * x * u, lambda x, u=unit: 0.3 * x * u, 5))
        assert report.counterexample.replay()


def test_an_infinite_output_does_not_hide_a_changed_distribution():
    h = gallery.majority_vote()
    low, high = (
        c.extended({"loss": lambda out: float("inf") if out else 0.0}, output="loss") for c in (h.low, h.high)
    )
    assert scrub(Hypothesis(low, high)).outcome is Outcome.REJECTED


def test_outputs_that_are_not_numbers_are_compared_in_distribution():
    h = gallery.majority_vote()
    worded = h.low.extended({"word": lambda out: "yes" if out else "no"}, output="word")
    report = scrub(Hypothesis(worded, h.high.extended({"word": lambda out: out}, output="word")))
    assert abs(report.expectation - report.baseline) == Fraction(5, 48)
    assert report.output.feature in ("[value = 'no']", "[value = 'yes']")
    assert not report


def test_vector_outputs():
    low = Circuit({"x": None}, {"a": batched(lambda x: 2 * x), "out": batched(lambda a, x: a * [0, 1] * x)})
    high = Circuit({"x": None}, {"a": batched(lambda x: x), "out": batched(lambda a: a * a * [0, 2])})
    h = Hypothesis(low, high, inputs=np.array([[1.0, 1.0], [2.0, -1.0]]))
    for samples in (None, 2000):
        report = scrub(h, samples=samples)
        assert (report.outcome, report.output.feature, report.baseline) == (Outcome.REJECTED, "entry 1", 2)
        assert report.counterexample.replay()
    assert local_consistency(h.with_inputs(np.random.default_rng(0).normal(size=(8, 2)))).error == 0


@pytest.mark.parametrize("kind", [np.float32, np.uint8])
def test_narrow_types_keep_their_arithmetic_in_batches_and_in_replay(kind):
    nodes = {
        "b": lambda a: a // 3 if kind is np.uint8 else a / 3,
        "out": lambda b: ~b if kind is np.uint8 else b * b,
    }
    for first in (lambda x: kind(x), batched(lambda x: x.astype(kind))):
        circuit = Circuit({"x": 5}, {"a": first, **nodes})
        expected = [nodes["out"](nodes["b"](kind(x))) for x in range(5)]
        assert list(circuit.evaluate_batch({"x": range(5)})["out"]) == expected
        assert [circuit.evaluate({"x": x})["out"] for x in range(5)] == expected
    assert interchange(gallery.chaotic(40, 20), patch=["x1"]).counterexample.replay()


@pytest.mark.parametrize("seed", range(10))
def test_figures_by_input_average_to_the_whole(seed):
    h = naive.random_hypothesis(random.Random(seed))
    for method in (interchange, scrub):
        report = method(h, by_input=True)
        assert (
            sum(h.counts[i] * each.error for i, each in report.by_input.items())
            == sum(h.counts) * report.error
        )


def test_time_limits_and_progress():
    h, seen = gallery.majority_vote(), []
    for method in (causal_abstraction, interchange, scrub, local_consistency, check, compare):
        with pytest.raises(UndecidedError, match="time limit"):
            method(h, time_limit=0)
    scrub(h, samples=40_000, progress=lambda task, done, total: seen.append(done / total))
    assert (seen[0], seen[-1], sorted(seen)) == (0, 1, seen)
