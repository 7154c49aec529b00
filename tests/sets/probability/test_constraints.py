import runpy
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import factored as ff
from factored.sets import (
    ProductDistribution,
    block_symbols,
    characteristic_polynomial,
    outcome_constraints,
)
from factored.sets.probability import constraints
from tests.sets.probability.naive import factored_sets

BITS = ff.FactoredSet.product([2, 2])


def eliminated(F, outcomes, symbols):
    """The ideal of all constraints, by a Gröbner basis."""
    weights = [weight for row in block_symbols(F).values() for weight in row]
    graph = [p - characteristic_polynomial(F, block) for p, block in zip(symbols, outcomes, strict=True)]
    basis = sympy.groebner(graph, *weights, *symbols, order="lex", method="f5b")
    return [polynomial for polynomial in basis if not polynomial.has(*weights)]


@pytest.mark.parametrize(
    ("sizes", "labels"),
    [
        ([2, 2], "0123"),
        ([2, 2], "0112"),
        ([2, 3], "012345"),
        ([2, 3], "012344"),
        ([2, 3], "012234"),
        ([2, 3], "012340"),
        ([2, 3], "012133"),
        ([2, 2, 2], "00112334"),
    ],
)
def test_constraints_generate_the_elimination_ideal(sizes, labels):
    F, outcomes = ff.FactoredSet.product(sizes), ff.Partition.from_labels(labels)
    found = outcome_constraints(F, outcomes, max_degree=4)
    expected = eliminated(F, outcomes, found.symbols)
    assert sympy.groebner(found.polynomials, *found.symbols) == sympy.groebner(expected, *found.symbols)
    assert found.complete == (len(expected) <= 1)


@settings(max_examples=25)
@given(factored_sets(), st.data())
def test_constraints_hold_in_every_distribution(F, data):
    points = data.draw(st.permutations(F.elements))
    outcomes = ff.Partition.from_labels([i % 9 for i in range(len(F))], points)
    found = outcome_constraints(F, outcomes)
    table = ProductDistribution.random(F, seed=0).marginal(outcomes)
    assert all(p.subs(dict(zip(found.symbols, table, strict=True))) == 0 for p in found.polynomials)
    assert found.violated_by(table) == found.violated_by(map(float, table)) == ()


def test_no_constraint_follows_from_the_others():
    found = outcome_constraints(ff.FactoredSet.product([2, 2, 2]), ff.Partition.discrete(8))
    assert [sympy.total_degree(p) for p in found.polynomials] == [2] * 9  # The Segre variety's nine quadrics.


def test_a_search_that_stops_short_says_so():
    F, outcomes = ff.FactoredSet.product([2, 2, 2]), ff.Partition.from_labels("00112334")
    assert str(outcome_constraints(F, outcomes, max_degree=2)).endswith("there may be more above it")
    assert str(outcome_constraints(F, outcomes)).startswith("1 constraint in all")


def test_a_list_of_events_sets_the_order():
    found = outcome_constraints(BITS, [[0], [3], [1], [2]])
    assert list(map(str, found.polynomials)) == ["p_0*p_1 - p_2*p_3"]
    assert found.violated_by([0.5, 0.5, 0, 0]) == found.violated_by({0: "1/3", 1: "2/3"}) == found.polynomials


def test_long_exact_probabilities_are_compared_exactly():
    found = outcome_constraints(BITS, ff.Partition.discrete(4))
    table = ProductDistribution.random(BITS, seed=0, largest_weight=10**400).probabilities
    nudge = min(table) / 10**50
    assert not found.violated_by(table)
    assert found.violated_by(table + [nudge, -nudge, 0, 0])  # noqa: RUF005


@pytest.mark.parametrize(
    ("F", "outcomes", "options", "error", "message"),
    [
        (BITS, [[0, 1], [1, 2, 3]], {}, ff.InputError, "exactly one outcome"),
        (BITS, [[0, 1, 2, 3], []], {}, ff.InputError, "must have a point"),
        (BITS, [], {}, ff.InputError, "exactly one outcome"),
        (BITS, ff.Partition.discrete(3), {}, ff.InputError, "ground sets differ"),
        (BITS, ff.Partition.discrete(4), {"max_degree": 0}, ff.InputError, "1 or more"),
        (BITS, ff.Partition.discrete(4), {"time_limit": 0}, ff.UndecidedError, "time limit"),
        (ff.FactoredSet.product([2] * 9), ff.Partition.discrete(512), {}, ff.LimitError, "512 points"),
        (ff.FactoredSet.product([12, 12]), ff.Partition.discrete(144), {}, ff.LimitError, "10,440 monomials"),
    ],
)
def test_bad_and_hopeless_requests(F, outcomes, options, error, message):
    with pytest.raises(error, match=message):
        outcome_constraints(F, outcomes, **options)


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(constraints, "MAX_HELD_TERMS", 10)
    with pytest.raises(ff.LimitError, match="10 terms"):
        outcome_constraints(BITS, ff.Partition.discrete(4))


def test_the_example(capsys):
    script = Path(__file__).parents[3] / "examples/time_without_orthogonality.py"
    runpy.run_path(str(script), run_name="__main__")
    start, coins, one_coin, two_coins, _ = capsys.readouterr().out.split("\n\n")
    assert "given any event: 0" in start
    assert "X before Y: True" in coins and coins.endswith("table: False")
    assert "p_0**2*p_4 - p_0*p_1*p_3 + p_1**2*p_2 = 0" in coins
    assert "Y before X: True" in one_coin and one_coin.endswith("table: True")
    assert "Y before X: True" in two_coins and "0 constraints in all" in two_coins
