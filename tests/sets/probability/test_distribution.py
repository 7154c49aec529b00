import math
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import factored as ff
from factored.sets import ProductDistribution, is_product
from tests.sets.probability import naive
from tests.sets.probability.naive import factored_sets, variables

BITS = ff.FactoredSet.product({"x": 2, "v": 2})
HALF = ["1/2", "1/2"]


def shares(size, largest=3):
    weights = st.lists(st.integers(0, largest), min_size=size, max_size=size).filter(any)
    return weights.map(lambda drawn: [Fraction(weight, sum(drawn)) for weight in drawn])


@given(factored_sets(), st.sampled_from([2, 10**5, 10**30]), st.data())
def test_queries_against_the_definition(F, largest, data):
    factors = [data.draw(shares(size, largest)) for size in F.sizes]
    P, table = ProductDistribution(F, factors), naive.point_probabilities(F, factors)
    x, y, z = (data.draw(variables(F)) for _ in "xyz")
    assert P.exact
    assert P.probabilities.tolist() == [table[point] for point in F.elements]
    assert list(P.marginal(x)) == [naive.probability(table, block) for block in x]
    assert P.independent(x, y, given=z) == naive.independent(table, x, y, z)
    assert P.independent([x, z], y) == naive.independent(table, x.common_refinement(z), y, [set(table)])
    for event in z:
        assert P.independent(x, y, given=event) == naive.independent(table, x, y, [event])
        if whole := naive.probability(table, event):
            assert list(P.marginal(x, given=event)) == [
                naive.probability(table, b & event) / whole for b in x
            ]
    if found := P.dependence(x, y, given=z):
        naive.assert_dependence(found, x, y, z)


@given(factored_sets(), st.data())
def test_floats_agree_with_fractions(F, data):
    factors = [data.draw(shares(size)) for size in F.sizes]
    exact, rough = (
        ProductDistribution(F, factors),
        ProductDistribution(F, [np.array(f, float) for f in factors]),
    )
    x, y, z = (data.draw(variables(F)) for _ in "xyz")
    assert rough.marginal(x) == pytest.approx(exact.marginal(x))
    assert rough.independent(x, y, given=z) == exact.independent(x, y, given=z)
    assert is_product(F, rough.probabilities)
    assert ProductDistribution.from_points(F, exact.probabilities).factors == exact.factors


@given(factored_sets(), st.data())
def test_the_product_test_against_the_definition(F, data):
    table = dict(zip(F.elements, data.draw(shares(len(F), 1)), strict=True))
    expected = all(
        table[point] == math.prod(naive.probability(table, x.block_of(point)) for x in F.factors.values())
        for point in table
    )
    assert is_product(F, table) == is_product(F, list(map(float, table.values()))) == expected


@pytest.mark.parametrize("table", [[0.01, 0.09, 0.81, 0.09], ["0.14", "0.06", "0.24", "0.56"]])
def test_tables_in_which_the_first_bit_is_before_the_second(table):
    (F,) = (F for F in ff.factorizations(4, shape=[2, 2]) if is_product(F, table))
    assert F.before(ff.Partition.from_labels("0011"), ff.Partition.from_labels("0101"))


def test_a_refusal_names_the_point():
    with pytest.raises(ff.InputError, match=r"P\(0\) is 1/2, but the product over its blocks is 1/4"):
        ProductDistribution.from_points(BITS, {0: "1/2", 3: "1/2"})


def test_rare_events_are_not_lost_in_floats():
    F = ff.FactoredSet.product([3, 2])
    P = ProductDistribution(F, [[1e-200, 1e-200, 1.0], [1e-100, 1.0]])
    first, second = (F.variable(lambda a, b, value=value: a == value) for value in (0, 1))
    found = P.dependence(first, second)
    assert (found.joint, set(found.x), set(found.y)) == (0, {0, 1}, {2, 3})
    assert not P.independent(first, first)
    assert P.independent(first, F.factors[1])
    assert not is_product(BITS, [1 - 3e-13, 1e-13, 1e-13, 1e-13])


def test_probabilities_in_every_form():
    F = ff.FactoredSet.product({"sky": ["sun", "rain"], "n": [1, 0]})
    expected = {"sky": (Fraction(1, 10), Fraction(9, 10)), "n": (0, 1)}
    for sky in (
        ["0.1", " 9/10 "],
        {"rain": Decimal("0.9"), "sun": "1e-1"},
        pd.Series({"rain": ".9", "sun": ".1"}),
    ):
        assert ProductDistribution(F, {"n": {0: np.int8(1)}, "sky": sky}).factors == expected
    mixed = ProductDistribution(F, [["1/4", "3/4"], [0.5, 0.5]])
    assert (mixed.exact, mixed.probability([0]), type(mixed.probability([]))) == (False, 0.125, float)
    assert str(mixed) == "P(sky='sun') = 0.25, P(sky='rain') = 0.75\nP(n=1) = 0.5, P(n=0) = 0.5"


def test_probabilities_can_be_keyed_by_block():
    first, second = ff.Partition(["ab", "cd"]), ff.Partition(["bd", "ac"])
    by_block = dict(zip(second, ["1/5", "4/5"], strict=True))
    P = ProductDistribution(ff.FactoredSet([first, second]), [HALF, by_block])
    assert P.marginal(second) == (Fraction(1, 5), Fraction(4, 5))


def test_samples_follow_the_distribution():
    F = ff.FactoredSet([ff.Partition(["abc", "def"]), ff.Partition(["af", "be", "cd"])])
    P = ProductDistribution(F, [["1/4", "3/4"], ["1/3", "2/3", 0]])
    tally = Counter(P.sample(12_000, seed=0))
    expected = {point: 12_000 * P.probability([point]) for point in "afbe"}
    assert set(tally) == set(expected)
    assert sum((tally[p] - e) ** 2 / e for p, e in expected.items()) < 16.3  # Chi-squared's 99.9% point.
    assert P.sample(20, seed=1) == P.sample(20, seed=1) != P.sample(20, seed=2)


def test_one_point_has_one_distribution():
    P = ProductDistribution.uniform(ff.FactoredSet([], elements=["only"]))
    assert (P.probability(["only"]), P.sample(2), P.factors) == (1, ["only", "only"], {})


def test_the_uniform_distribution_breaks_composition():
    P = ProductDistribution.uniform(BITS)
    x, v, y = *BITS.factors.values(), BITS.variable(lambda x, v: x ^ v)
    assert [P.independent(y, others) for others in (x, v, [x, v])] == [True, True, False]


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        ({"x": HALF}, "no probabilities are given for factor 'v'"),
        ({"x": HALF, "V": HALF}, "did you mean 'v'"),
        ([HALF], "each of the 2 factors"),
        ([HALF, [1]], "factor 'v': expected 2 probabilities"),
        ([HALF, 0.5], "a list or a mapping"),
        ([HALF, {0.25, 0.75}], "a list or a mapping"),
        ([HALF, {2: 1}], "unknown value 2"),
        ([HALF, [0.5, 0.6]], "add up to 1.1"),
        ([HALF, ["1/3", "0.6666666666666"]], "not to 1"),
        ([HALF, [-1, 2]], "the value 0 is -1"),
        ([HALF, [1, math.nan]], "the value 1 is nan"),
        ([HALF, [1, math.inf]], "add up to inf"),
        *(
            ([HALF, [0, bad]], "is not a probability")
            for bad in ("half", "1/0", "nan", "inf", "1e999999999", None)
        ),
    ],
)
def test_bad_probabilities_name_the_cause(factors, message):
    with pytest.raises(ff.InputError, match=message):
        ProductDistribution(BITS, factors)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ProductDistribution.uniform(next(ff.factorizations(0))), "empty set has no distribution"),
        (lambda: ProductDistribution.uniform([2, 2]), "expected a FactoredSet"),
        (lambda: ProductDistribution(BITS, [HALF, [1, 0]]).probability([0], given=[1]), "probability 0"),
        (lambda: ProductDistribution.uniform(BITS).probability([True, False] * 2), "Boolean mask"),
        (lambda: ProductDistribution.uniform(BITS).sample(10**12), "past the limit"),
        (lambda: ProductDistribution.random(BITS, largest_weight=0), "1 or more"),
        (lambda: is_product(BITS, [1, 1, 1, 1]), "add up to 4"),
        (lambda: is_product(BITS, [0.25] * 4, tolerance=math.nan), "tolerance"),
    ],
)
def test_bad_calls_name_the_cause(call, message):
    with pytest.raises(ff.InputError, match=message):
        call()
