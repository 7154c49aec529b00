"""Sampled methods reject a true hypothesis no more often than they say, rare events included."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from scipy.stats import binom

from factored.abstraction import (
    Hypothesis,
    anomaly_scores,
    causal_abstraction,
    check,
    interchange,
    local_consistency,
    scrub,
)
from factored.abstraction.experiments.averages import average
from factored.causal.circuits.circuit import Circuit, batched
from factored.gallery import hypotheses as gallery

SEEDS, CONFIDENCE = 100, 0.95
# A method that errs at exactly the stated rate passes this bound 999 times in 1,000.
MOST_ERRORS = binom.ppf(0.999, SEEDS, 1 - CONFIDENCE)


def wrong_copy(weights, value=lambda x: x):
    """The high circuit names the copy that is not read, which leaves the mean output as it is."""
    inputs = {"x": len(weights)}
    low = Circuit(inputs, {"a": lambda x: x, "b": lambda x: x, "out": lambda a, b: value(b)})
    return Hypothesis(low, Circuit(inputs, {"a": lambda x: x, "out": lambda a: value(a)}), weights=weights)


def balanced_by_a_jackpot():
    """Scrubbing often costs 1, and a rare win that no input shows makes up for it."""

    def out(a, b, c):
        return {(1, 0, 0): -1, (1, 1, 0): 99}.get((a, b, c), 0)

    low = Circuit({"x": 2}, dict.fromkeys("abc", lambda x: x) | {"out": out})
    high = Circuit({"x": 2}, dict.fromkeys("abc", lambda x: 0) | {"out": lambda a, b, c: 0})
    return Hypothesis(low, high, weights=[99, 1])


def rejections(method, samples):
    return sum(not method(samples=samples, seed=seed, confidence=CONFIDENCE).passed for seed in range(SEEDS))


@pytest.mark.parametrize(
    ("h", "samples"),
    [
        (wrong_copy([999, 1]), 1000),
        (wrong_copy([1, 1]), 5),
        (wrong_copy([900, 99, 1], lambda x: [0, 1, -99][x]), 300),
        (wrong_copy([97, 1, 1, 1], "abcd".__getitem__), 200),
        (wrong_copy([990, 9, 1], lambda x: 0.1 * 30**x), 500),
        (balanced_by_a_jackpot(), 2000),
    ],
    ids=["rare bit", "five samples", "skewed", "words", "floats", "never on an input"],
)
def test_equal_means_are_seldom_rejected(h, samples):
    assert scrub(h).passed
    assert rejections(partial(scrub, h), samples) <= MOST_ERRORS


def test_equal_means_are_seldom_rejected_without_a_tree():
    method = partial(check, wrong_copy([999, 1]), measure="expectation", nodes="all")
    assert method().passed
    assert rejections(method, 1000) <= MOST_ERRORS


def test_equal_means_of_vectors_are_seldom_rejected():
    low = Circuit({"x": None}, {"a": batched(lambda x: x), "out": batched(lambda a, x: x)})
    high = Circuit({"x": None}, {"a": batched(lambda x: x), "out": batched(lambda a: a)})
    h = Hypothesis(low, high, inputs=np.random.default_rng(0).lognormal(sigma=3, size=(50, 8)))
    assert rejections(partial(scrub, h), 40) <= MOST_ERRORS


@pytest.mark.parametrize("distance", [None, lambda a, b: Fraction(abs(a - b)) * 7], ids=["share", "distance"])
@pytest.mark.parametrize(
    "method",
    [
        interchange,
        partial(scrub, measure="samplewise"),
        partial(local_consistency, draws="independent"),
        partial(causal_abstraction, over="realised"),
        causal_abstraction,
    ],
    ids=["interchange", "scrubbing", "local", "realised", "domains"],
)
def test_an_error_right_at_the_tolerance_is_seldom_rejected(method, distance):
    h = wrong_copy([499, 1])
    tolerance = method(h, distance=distance).error
    assert tolerance > 0
    assert rejections(partial(method, h, distance=distance, tolerance=tolerance), 100) <= MOST_ERRORS


def test_the_intervals_of_anomaly_scores_cover_the_exact_ones():
    h = wrong_copy([99, 1])
    (exact,) = anomaly_scores(h, [0], method="scrubbing")
    sampled = partial(anomaly_scores, h, [0], method="scrubbing", samples=30, confidence=CONFIDENCE)
    scores = [sampled(seed=seed)[0].score for seed in range(SEEDS)]
    assert sum(score != 0 and score.interval[0] > exact.score for score in scores) <= MOST_ERRORS


@pytest.mark.parametrize("count", [1, 10, 300, 20_000])
@pytest.mark.parametrize(
    ("values", "chances"),
    [
        ([0, 1], [0.998, 0.002]),
        ([-1, 0, 1], [0.001, 0.998, 0.001]),
        ([0, 1, 500], [0.5, 0.499, 0.001]),
        ([2, 3], [0.5, 0.5]),
    ],
)
def test_intervals_cover_the_true_mean(values, chances, count):
    values, misses = np.array(values), 0
    for counts in np.random.default_rng(0).multinomial(count, chances, size=400):
        lower, upper = average(values[counts > 0], counts[counts > 0], CONFIDENCE, values).interval
        misses += not lower <= values @ chances <= upper
    assert misses <= binom.ppf(0.999, 400, 1 - CONFIDENCE)


def test_a_real_gap_is_still_found():
    assert not any(scrub(gallery.majority_vote(), samples=1000, seed=seed).passed for seed in range(20))
