import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factored import BayesianNetwork, InputError
from factored.abstraction.stochastic import Abstraction, abstraction_error, composed_error, fit_high_model
from factored.gallery.networks import smoking
from tests.abstraction.stochastic import naive
from tests.causal.networks.naive import random_network

seeds = st.integers(0, 10**6)


def two_steps(seed):
    """Return two abstractions. The second, and often the first, is fitted, so that bounds are tight."""
    low = random_network(seed, {"a": 2, "b": 3, "c": 2, "d": 3})
    first = naive.random_abstraction(seed, low, 3, prefix="M")
    if seed % 2:
        first = fit_high_model(low, alignment=first.alignment, alpha=first.alpha, parents=first.high.parents)
    second = naive.random_abstraction(seed, first.high, 2)
    maps = {"alignment": second.alignment, "alpha": second.alpha}
    return first, fit_high_model(first.high, **maps, parents=second.high.parents)


def single(values, row):
    return BayesianNetwork({"x": values}, tables={"x": row}, normalize=True)


@given(seeds, st.sampled_from(["jensen-shannon", "total-variation"]))
def test_errors_compose(seed, distance):
    first, second = two_steps(seed)
    errors = [
        abstraction_error(step, distance=distance).value for step in (first, second, first.then(second))
    ]
    result = composed_error(first, second, distance=distance)
    assert errors[2] == result.direct.value <= result.bound + 1e-12 <= errors[0] + errors[1] + 2e-12


@settings(max_examples=100)
@given(
    seeds,
    st.sampled_from(naive.MEASURES),
    st.sampled_from(["jensen-shannon", "total-variation", "wasserstein"]),
    st.sampled_from([{}, {"pairs": [("H0", "H1")]}, {"interventions": [{"H1": 1}]}]),
)
def test_every_bound_that_is_given_holds(seed, measure, distance, scope):
    result = composed_error(*two_steps(seed), measure=measure, distance=distance, **scope)
    if result.bound is None:
        assert measure != "IC" and "pseudo-inverses" in result.reason
    else:
        assert result.direct.value <= result.bound + 1e-9


@settings(max_examples=20)
@given(seeds)
def test_the_composite_applies_one_map_after_the_other(seed):
    first, second = two_steps(seed)
    composite, last = first.then(second), second.high.nodes
    for setting in naive.settings(first.low, first.low.nodes):
        middle = naive.image(first, first.high.nodes, setting)
        assert naive.image(composite, last, setting) == naive.image(second, last, middle)


def test_the_first_step_is_measured_on_what_the_picks_stand_for():
    first, second = two_steps(3)
    causes, effects = second.alignment["H0"], second.alignment["H1"]
    picks = [s for s in naive.settings(first.high, causes) if naive.image(second, ["H0"], s) == {"H0": 1}]
    expected = abstraction_error(first, pairs=[(causes, effects)], interventions=picks)
    found = composed_error(first, second, interventions=[{"H0": 1}]).first
    assert (found.value, found.cases) == (pytest.approx(expected.value), expected.cases)


@pytest.mark.parametrize("measure", ["IIL", "ISC"])
def test_no_bound_when_pseudo_inverses_do_not_compose(measure):
    middle = single(2, [1, 1])
    second = Abstraction(middle, single(1, [1]), alpha={"x": lambda x: 0})
    uneven = Abstraction(single(3, [2, 1, 1]), middle, alpha={"x": lambda x: min(x, 1)})
    result = composed_error(uneven, second, measure=measure)
    assert result.first.exact and result.second.exact and result.direct.value > 0.1
    assert result.bound is None and "no bound" in str(result)
    even = Abstraction(single(4, [1, 1, 1, 1]), middle, alpha={"x": lambda x: x // 2})
    assert composed_error(even, second, measure=measure).bound == 0


def test_a_map_that_stretches_the_ground_metric_weights_the_bound():
    low, middle = single(2, [1, 0]), single(2, [0, 1])
    second = Abstraction(middle, single([0, 10], [0, 1]), alpha={"x": lambda x: 10 * x})
    result = composed_error(Abstraction(low, middle), second, distance="wasserstein")
    assert (result.first.value, result.second.value, result.direct.value, result.bound) == (1, 0, 10, 10)
    first = Abstraction(single([0, 10], [1, 0]), low, alpha={"x": lambda x: x // 10})
    result = composed_error(first, Abstraction(low, middle), distance="wasserstein", measure="IIL")
    assert (result.first.value, result.second.value, result.direct.value, result.bound) == (0, 1, 10, 10)


@pytest.mark.parametrize("distance", ["kl", naive.total_variation])
def test_no_bound_without_a_known_triangle_inequality(distance):
    result = composed_error(smoking().drop_tar, smoking().drop_edge, distance=distance)
    assert result.bound is None and "triangle inequality" in result.reason


def test_only_abstractions_that_meet_compose():
    with pytest.raises(InputError, match="first one's high model"):
        smoking().drop_edge.then(smoking().drop_tar)
    with pytest.raises(InputError, match="unknown measure 'ICC'; did you mean 'IC'"):
        composed_error(smoking().drop_tar, smoking().drop_edge, measure="ICC")
