"""Each method against its definition, on random hypotheses."""

import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored.abstraction import (
    Basis,
    Outcome,
    causal_abstraction,
    check,
    coarsest_abstraction,
    compare,
    interchange,
    local_consistency,
    scrub,
)
from factored.abstraction.tau import packed
from tests.abstraction import naive
from tests.causal.circuits.naive import random_circuit


def assert_has_evidence(report):
    assert (report.counterexample is not None) == (report.outcome is Outcome.REJECTED) == bool(report.failing)
    if report.counterexample:
        assert report.counterexample.replay()
        assert report.counterexample.node in report.failing
        assert "low: " in str(report)


def assert_output_figures(report, joint):
    assert report.basis is Basis.EXACT
    assert report.accuracy == sum(p for (low, high), p in joint.items() if low == (high,))
    assert report.expectation == sum(p * low[0] for (low, _), p in joint.items())
    assert report.baseline == sum(p * high for (_, high), p in joint.items())


def as_given(h, tau):
    return {name: {packed(*low): high for low, high in tau[name].items()} for name in h.middle}


@pytest.mark.parametrize("seed", range(60))
def test_interchange(seed):
    rng = random.Random(seed)
    h, patch, shared = naive.random_hypothesis(rng), rng.choice(["all", "aligned", "middle"]), seed % 3 == 0
    possible = range(len(naive.sites(h, patch)) + 1)
    sizes = rng.sample(possible, rng.randint(1, len(possible))) if seed % 2 else None
    report = interchange(h, patch=patch, size=sizes, shared_source=shared)
    joint = naive.joint(
        h, h.high.output, treeified=False, keep_high=False, patch=patch, sizes=sizes, shared=shared
    )
    assert_output_figures(report, joint)
    assert report.passed == (report.accuracy == 1)
    assert_has_evidence(report)
    cases = naive.interchanges(h, patch, sizes=sizes, shared=shared)
    moves = any(base[h.low.output] != low[h.low.output] for _, base, low, _ in cases)
    assert (report.outcome is Outcome.VACUOUS) == (report.passed and not moves)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("treeified", "keep_high"), list(itertools.product([False, True], repeat=2)))
def test_every_mix_of_the_axes(seed, treeified, keep_high):
    h, axes = naive.random_hypothesis(random.Random(seed), nodes=3 + treeified), {}
    axes |= {"treeified": treeified, "keep_high": keep_high}
    joints = {name: naive.joint(h, name, **axes) for name in [*h.middle, h.high.output]}
    by_means, everywhere = check(h, measure="expectation", **axes), check(h, nodes="all", **axes)
    for report in (by_means, everywhere):
        assert_output_figures(report, joints[h.high.output])
        assert_has_evidence(report)
    assert by_means.passed == (by_means.expectation == by_means.baseline)
    assert all(everywhere.nodes[name].accuracy == naive.best_accuracy(joints[name]) for name in h.middle)
    assert everywhere.failing == tuple(name for name in joints if everywhere.nodes[name].accuracy < 1)

    sampled = check(h, nodes="all", samples=3000, seed=seed, confidence=1 - 1e-6, **axes)
    assert_has_evidence(sampled)
    for name, figures in everywhere.nodes.items():
        lower, upper = sampled.nodes[name].accuracy.interval
        assert lower <= figures.accuracy <= upper


@pytest.mark.parametrize("seed", range(100))
def test_causal_abstraction_over_whole_domains(seed):
    h = naive.random_hypothesis(random.Random(seed), largest=2 + seed % 2, groups=not seed % 2)
    for patch in ("all", "aligned"):
        report = causal_abstraction(h, patch=patch)
        assert report.passed == any(naive.commutes(h, tau, patch) for tau in naive.all_taus(h))
        assert_has_evidence(report)
        if report.passed:
            extensions = (
                tau
                for tau in naive.all_taus(h)
                if all(
                    report.tau[name].mapping.items() <= as_given(h, tau)[name].items() for name in h.middle
                )
            )
            assert naive.commutes(h, next(extensions), patch)


@pytest.mark.parametrize("seed", range(40))
def test_local_consistency(seed):
    rng = random.Random(seed)
    h = naive.random_hypothesis(rng, largest=2)
    taus, draws = list(naive.all_taus(h)), ["joint", "independent", "scrubbing"][seed % 3]
    tau = rng.choice(taus)
    given, learned = (local_consistency(each, draws=draws) for each in (h.with_tau(as_given(h, tau)), h))
    assert {name: figures.error for name, figures in given.nodes.items()} == naive.local_errors(h, tau, draws)
    assert learned.passed == any(not any(naive.local_errors(h, tau, draws).values()) for tau in taus)
    assert causal_abstraction(h.with_tau(as_given(h, tau))).passed == naive.commutes(h, tau, "all")
    assert_has_evidence(given)
    assert_has_evidence(learned)


def test_whole_domain_abstraction_implies_the_other_methods_on_random_hypotheses():
    hypotheses = (naive.random_hypothesis(random.Random(seed), largest=2) for seed in range(150))
    abstractions = [h for h in hypotheses if causal_abstraction(h).passed]
    assert len(abstractions) > 20
    assert all(report.passed for h in abstractions for report in compare(h, variants=True).values())


@given(st.integers(0, 10**6))
def test_whole_domain_abstraction_implies_the_other_methods_on_exact_coarsenings(seed):
    h = coarsest_abstraction(random_circuit(random.Random(seed), nodes=5))
    assert causal_abstraction(h).passed
    reports = [
        interchange(h, patch="all"),
        scrub(h, measure="samplewise"),
        local_consistency(h, draws="independent"),
    ]
    assert all(report.passed and report.error == 0 for report in reports)
