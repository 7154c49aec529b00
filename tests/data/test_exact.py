from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factored as ff
from factored.data import discover_exact
from factored.data.testing.rectangles import Squares
from factored.gallery.samples import random_network, three_bits
from tests.data import naive

WEIGHTS = st.lists(st.sampled_from([1, 2, 3, 4, 6, 9]), min_size=4, max_size=6)


def shares(weights):
    return [Fraction(weight, sum(weights)) for weight in weights]


def as_sets(split):
    return [frozenset(o for o in range(8) if block >> o & 1) for block in split]


@settings(max_examples=20)
@given(WEIGHTS)
def test_rectangles_give_exactly_the_independent_squares(weights):
    rectangles = Squares(np.array(weights), 0).rectangles()
    found = {square for rectangle in rectangles for square in naive.squares_of(*map(as_sets, rectangle))}
    assert found == set(naive.independent_squares(weights))


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from([0, 1, 2, 3, 5, 6, 10, 15]), min_size=6, max_size=6).filter(
        lambda w: w[0] * w[5]
    )
)
def test_every_rule_is_true_of_the_distribution(weights):
    result = discover_exact(np.reshape(shares(weights), (2, 3)))
    database = result.database
    chances = [weight for weight in weights if weight]
    assert len(database.outcomes) == len(chances)
    if len(database.language.space.domains) == 1:  # One column is a function of the other, and has no axis.
        (axis,) = database.language.space.domains
        chances = [p for p in np.reshape(weights, (2, 3)).sum(axis=int(axis == "X1")) if p]
    for rule in map(database.language.whole.listed, database.rules):
        xs, ys = (
            [next(b for b in side.blocks if b >> o & 1) for o in range(len(chances))]
            for side in (rule.left, rule.right)
        )
        holds = all(naive.independent(chances, xs, ys, event) for event in as_sets(rule.events))
        assert holds == (rule.claim.relation == "⊥")


@pytest.mark.parametrize("kind", [str, Decimal, Fraction, float])
def test_the_talks_two_bits(kind):
    chances = dict(
        zip([(0, 0), (0, 1), (1, 0), (1, 1)], map(kind, [".01", ".09", ".81", ".09"]), strict=True)
    )
    result = discover_exact(chances, names=["X", "Y"])
    assert result.before("X", "Y") and result.derived == ("Y",)
    assert result.to_dict()["tolerance"] == (1e-9 if kind is float else 0)


def test_the_order_of_the_axes_decides_who_is_first():
    chances = np.array([["0.14", "0.24"], ["0.06", "0.56"]])
    assert discover_exact(chances, names="ST").before("T", "S")
    assert discover_exact(chances.T, names="ST").before("S", "T")


def test_decimals_are_read_as_written_unless_a_tolerance_is_stated():
    rounded = [["0.5333", "0.1333"], ["0.0667", "0.2667"]]
    assert not discover_exact(rounded).order()
    assert discover_exact(rounded, tolerance=1e-3).before("X1", "X2")


def test_factors_are_found_with_no_variables_given():
    chances = shares([a * b for a in (2, 5) for b in (3, 7, 13)])
    result = discover_exact(dict(zip("debafc", chances, strict=True)))
    factors = {
        frozenset(frozenset(o for (o,) in block) for block in result.database[n].blocks)
        for n in result.primitive
    }
    assert factors == {frozenset(map(frozenset, blocks)) for blocks in (["deb", "afc"], ["da", "ef", "bc"])}
    assert result.derived == ("X1",)


@pytest.mark.parametrize("shape", [(2, 2), (4,), (6,), (8,), (2, 2, 2)])
def test_uniform_distributions_have_no_model(shape):
    result = discover_exact(np.full(shape, Fraction(1, int(np.prod(shape)))))
    assert result.consistent is False and not result.order()
    assert any(rule.relation == "⊥" for rule in result.conflict)
    assert ff.infer(result.database.with_rules(map(str, result.conflict))).consistent is False


def test_example_2():
    result = discover_exact(three_bits(Fraction(3, 10), Fraction(4, 23), shares([5, 11, 13])), names="XYZ")
    assert set(result.order()) == {("X", "Y"), ("X^Y", "Y"), ("Y", "Z")}
    assert not result.pairs("unknown") and not result.notes


def test_an_independence_inside_one_value():
    result = discover_exact(np.reshape(shares([6, 10, 21, 35, 101, 43, 59, 173]), (2, 2, 2)), names="ZXY")
    assert "X ⊥ Y | Z = 0" in map(str, result.findings)


def test_a_larger_space_uses_the_family():
    chances = [
        [x * noise for noise in np.roll(shares([7, 2, 1]), n)] for n, x in enumerate(shares([5, 3, 11]))
    ]
    result = discover_exact(chances, names="XY")
    assert result.order() == [("X", "Y"), ("Y-X", "Y")]
    assert "too many outcomes to try all their partitions" in str(result)


@pytest.mark.parametrize("kind", ["copy", "channel"])
def test_noise_is_found_on_many_outcomes(kind):
    network = random_network(4, 4, [kind], seed=3)
    result = discover_exact(network.kernel(list(network.nodes)).reshape([4] * 4), names=network.nodes)
    edges = {(parent, child) for child, parents in network.parents.items() for parent in parents}
    assert edges and edges <= set(result.pairs("proved")) and result.confidence is None
    assert all(finding.confidence == 1 for finding in result.before(*min(edges)).findings)


def test_a_flaw_too_small_for_the_fit_to_see_gives_no_rule():
    chances = np.array([np.roll(shares([7, 2, 1]), n) * x for n, x in enumerate(shares([5, 3, 11]))])
    chances[0, :2] += Fraction(1, 10**15), Fraction(-1, 10**15)
    result = discover_exact(chances)
    assert result.consistent and not result.order()


def test_a_large_uniform_distribution_has_orthogonal_axes():
    result = discover_exact(np.full((3, 3), Fraction(1, 9)))
    assert result.consistent and not result.order() and result.ask("X1 _|_ X2")


@pytest.mark.parametrize(
    ("distribution", "message"),
    [
        (["0.5", "0.4"], "add up to 9/10"),
        (["1.5", "-0.5"], "is -1/2"),
        (["half", "half"], "'half' is not a probability"),
        ([float("nan"), 1.0], "not a probability"),
        ({(0, 0): 0.5, (1,): 0.5}, "has 1 values"),
        ([1, 0], "no column takes two values"),
        ("table.csv", "column of probabilities"),
    ],
)
def test_bad_distributions(distribution, message):
    with pytest.raises(ff.InputError, match=message):
        discover_exact(distribution)
