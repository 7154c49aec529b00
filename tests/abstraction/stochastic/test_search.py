import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factored import BayesianNetwork, InputError, LimitError, Partition, UndecidedError
from factored.abstraction.stochastic import Abstraction, abstraction_error, best_alpha, fit_high_model, search
from factored.base.deadline import Deadline
from factored.gallery.networks import heavy_tails, smoking
from tests.abstraction.stochastic import naive
from tests.causal.networks.naive import random_network

seeds = st.integers(0, 10**6)


def single(row):
    return BayesianNetwork({"x": len(row)}, tables={"x": row}, normalize=True)


@pytest.mark.parametrize(("length", "size"), [(n, k) for n in range(1, 6) for k in range(1, n + 1)])
def test_surjections_are_listed_in_order(length, size):
    assert list(map(tuple, search.surjections(length, size).tolist())) == naive.onto(length, size)


@settings(max_examples=25)
@given(
    seeds,
    st.sampled_from(naive.MEASURES),
    st.sampled_from(["jensen-shannon", "total-variation", "kl", lambda p, q: abs(p[0] - q[0])]),
    st.sampled_from([{}, {"pairs": [("b", "H")]}, {"interventions": [{"H": 1}]}]),
)
def test_the_search_finds_all_that_trying_each_map_finds(seed, measure, distance, scope):
    low = random_network(seed, {"a": 2, "b": 3, "c": 2, "d": 2}, largest=2)
    high, alignment = random_network(seed + 1, {"H": 2, "b": 2}, largest=2), {"H": ["c", "a"]}
    if seed % 2:
        low = low.as_floats()
    options = {"measure": measure, "distance": distance, **scope}
    errors = {}
    for first, second in itertools.product(naive.onto(4, 2), naive.onto(3, 2)):
        alpha = {"H": dict(zip(naive.keys_of(low, "ca"), first, strict=True)), "b": dict(enumerate(second))}
        each = Abstraction(low, high, alignment=alignment, alpha=alpha)
        errors[first, second] = abstraction_error(each, **options).value
    reports, least = [], min(errors.values())
    result = best_alpha(low, high, alignment=alignment, progress=lambda *r: reports.append(r[1:]), **options)
    found = [tuple(tuple(images.values()) for images in a.alpha.values()) for a in result.abstractions]
    assert sorted(found) == [maps for maps, error in errors.items() if error <= least + 1e-11]
    assert result.error.value == pytest.approx(least) and result.complete
    assert reports[-1] == (result.candidates, result.candidates) == (84, 84)


def test_a_planted_abstraction_is_found_among_millions():
    rng = np.random.default_rng(0)
    parents = {"y": "x", "z": "y"}
    tables = {"x": rng.dirichlet([1, 1]), "y": rng.dirichlet([1, 1], 2), "z": rng.dirichlet([1, 1], 2)}
    high = BayesianNetwork(dict.fromkeys("xyz", 2), parents=parents, tables=tables)
    labels = {node: rng.permutation(8) % 2 for node in "xyz"}
    split = {n: tables[n][..., labels[n]] / 4 for n in "xyz"}
    split |= {node: split[node][labels[parent]] for node, parent in parents.items()}
    result = best_alpha(BayesianNetwork(dict.fromkeys("xyz", 8), parents=parents, tables=split), high)
    assert result.candidates == 254**3 and result.error.exact
    assert [a.alpha for a in result.abstractions] == [{n: dict(enumerate(labels[n])) for n in "xyz"}]


def test_with_fractions_a_near_miss_is_no_tie():
    low = single([Fraction(1, 4), Fraction(1, 4) + Fraction(1, 10**40), Fraction(1, 2) - Fraction(1, 10**40)])
    assert len(best_alpha(low, single([1, 3])).abstractions) == 1
    assert len(best_alpha(low.as_floats(), single([1, 3])).abstractions) == 2


def test_given_maps_are_kept():
    result = best_alpha(smoking().with_tar, smoking().without_tar, alpha={"S": {0: 1, 1: 0}})
    assert result.candidates == 2 and not result.error.exact
    assert {a.alpha["S"][0] for a in result.abstractions} == {1}
    assert best_alpha(single([1, 1]), single([1, 3]), alpha={"x": lambda x: x}).candidates == 1


def test_a_search_that_runs_out_of_time_says_so(monkeypatch):
    low, high = single(list(range(1, 13))), single([1, 1])
    with pytest.raises(UndecidedError):
        best_alpha(low, high, time_limit=0)
    deadline = Deadline()
    monkeypatch.setattr("factored.abstraction.stochastic.measures.Deadline", lambda seconds: deadline)
    result = best_alpha(low, high, progress=lambda *report: deadline.expire())
    assert not result.complete and str(result).startswith("out of time")


def test_searches_past_the_limits_are_refused(monkeypatch):
    with pytest.raises(InputError, match="alpha for 'x': 2 low values cannot map onto 3"):
        best_alpha(single([1, 1]), single([1, 1, 1]))
    with pytest.raises(LimitError, match="maps take 100 values onto 100"):
        best_alpha(heavy_tails().one_edge, heavy_tails().no_edge)
    monkeypatch.setattr(search, "MAX_TIES", 20)
    with pytest.raises(LimitError, match="more than 20 choices of maps tie"):
        best_alpha(single([1] * 8), single([1, 1]))
    # Many early ties do not matter once a better choice turns up.
    assert len(best_alpha(single([100, *[0] * 2, *[1] * 8]), single([8, 100])).abstractions) == 4


def test_fitting_gives_the_published_high_models():
    models, same = smoking(), {"S": "S", "C": "C"}
    assert fit_high_model(models.with_tar, alignment=same) == models.drop_tar
    assert fit_high_model(models.with_tar, alignment=same, parents={}).high == models.independent
    tails = heavy_tails()
    fitted = fit_high_model(tails.two_edges, alignment={n: n for n in ("A1", "A2", "T")}, parents={"T": "A1"})
    assert np.allclose(fitted.high.table("T"), tails.one_edge.table("T"), rtol=1e-12, atol=0)


@settings(max_examples=20)
@given(seeds)
def test_a_fitted_row_is_the_mean_of_the_low_rows(seed):
    low = random_network(seed, {"a": 2, "b": 3, "c": 2, "d": 2})
    given_maps = naive.random_abstraction(seed, low, 3)
    fitted = fit_high_model(
        low, alignment=given_maps.alignment, alpha=given_maps.alpha, parents=given_maps.high.parents
    )
    assert fitted.high.exact and fitted.alpha == given_maps.alpha
    for node, parents in fitted.high.parents.items():
        assert np.allclose(*naive.sides(fitted, list(parents), [node])["ISIL"])


def test_a_partition_gives_its_blocks_as_values():
    halves = Partition([[0, 2], [1]])
    fitted = fit_high_model(single([1, 2, 3]), alignment={"H": "x"}, alpha={"H": halves})
    assert fitted.high.query("H") == {frozenset({0, 2}): Fraction(2, 3), frozenset({1}): Fraction(1, 3)}


def test_minimizing_reaches_the_known_optimum():
    options = {"distance": "total-variation", "pairs": [("S", "C")]}
    fitted = fit_high_model(
        smoking().with_tar, alignment={"S": "S", "C": "C"}, parents={}, minimize=True, **options
    )
    assert fitted.high.query("C")[1] == pytest.approx((0.1 + 0.34) / 2, abs=1e-6)
    assert abstraction_error(fitted, **options).value == pytest.approx(0.12, abs=1e-6)


@pytest.mark.parametrize("distance", ["jensen-shannon", "kl"])
def test_minimizing_lowers_the_error(distance):
    low = random_network(5, {"a": 2, "b": 3, "c": 2}, density=1)
    maps = {
        "alignment": {node: node for node in "abc"},
        "alpha": {"b": lambda b: b % 2},
        "parents": {"c": "a"},
    }
    start, end = (
        abstraction_error(fit_high_model(low, **maps, **options), distance=distance).value
        for options in ({}, {"minimize": True, "distance": distance})
    )
    assert end < start < math.inf


def test_minimizing_keeps_its_work_when_time_runs_out(monkeypatch):
    deadline = Deadline()
    monkeypatch.setattr("factored.abstraction.stochastic.measures.Deadline", lambda seconds: deadline)
    fitted = fit_high_model(
        smoking().with_tar,
        alignment={"S": "S", "C": "C"},
        parents={},
        minimize=True,
        progress=lambda *report: deadline.expire(),
    )
    assert deadline.expired and fitted.high.query("C")[1] > 0.148


def test_fitting_refuses_what_it_cannot_do():
    low = smoking().with_tar
    with pytest.raises(InputError, match="give one as parents=: the graph has a cycle"):
        fit_high_model(low, alignment={"ends": ["S", "C"], "T": "T"})
    with pytest.raises(InputError, match="the high model: node 'C': unknown node 'T'"):
        fit_high_model(low, alignment={"S": "S", "C": "C"}, parents={"C": "T"})
    with pytest.raises(InputError, match="only with minimize=True"):
        fit_high_model(low, alignment={"S": "S"}, distance="kl")
