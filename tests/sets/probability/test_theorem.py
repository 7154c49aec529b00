import runpy
from collections import Counter
from itertools import product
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
    fundamental_theorem,
    general_position,
    irreducible_factors,
)
from tests.naive import subsets
from tests.sets.probability import naive
from tests.sets.probability.naive import factored_sets, variables

BITS = ff.FactoredSet.product({"x": 2, "v": 2})
X, V, Y = *BITS.factors.values(), BITS.variable(lambda x, v: x ^ v)


def defined_polynomial(F, event):
    return sympy.sympify(naive.probability(naive.point_probabilities(F, block_symbols(F).values()), event))


def assert_factors_are_sympys(F, event):
    polynomial = characteristic_polynomial(F, event)
    assert polynomial == defined_polynomial(F, event)
    factors = irreducible_factors(F, event)
    assert Counter(factors.values()) == Counter(set(sympy.Mul.make_args(sympy.factor(polynomial))) - {1})
    for component, factor in factors.items():
        assert component == {name for name, row in block_symbols(F).items() if factor.has(*row)}


def test_factors_of_every_event_of_two_by_three():
    F = ff.FactoredSet.product([2, 3])
    for event in subsets(range(6))[1:]:
        assert_factors_are_sympys(F, event)


@given(factored_sets(), st.data())
def test_factors_of_random_events(F, data):
    assert_factors_are_sympys(F, data.draw(variables(F)).common_refinement(data.draw(variables(F))).blocks[0])


def test_factors_of_a_polynomial_too_long_to_write():
    F = ff.FactoredSet.product([2] * 18)
    event = F.event(lambda *bits: bits[0] == bits[17], vectorized=True)
    assert [len(factor.args) for factor in irreducible_factors(F, event).values()] == [2] * 17
    with pytest.raises(ff.LimitError, match="131,072 terms"):
        characteristic_polynomial(F, event)


def test_the_empty_event():
    assert (
        characteristic_polynomial(BITS, []) == characteristic_polynomial(next(ff.factorizations(0)), []) == 0
    )
    with pytest.raises(ff.InputError, match="no irreducible factors"):
        irreducible_factors(BITS, [])


@pytest.mark.parametrize("names", [[1, "1"], ["w1", r"\input{x}"], ["a", "a_0"]])
def test_symbols_are_distinct_and_hold_no_markup(names):
    symbols = block_symbols(ff.FactoredSet.product([2, 2], names=names))
    assert [str(symbol) for row in symbols.values() for symbol in row] == ["w0_0", "w0_1", "w1_0", "w1_1"]


def assert_theorem(F, x, y, given, blocks):
    found = fundamental_theorem(F, x, y, given=given)
    assert found.orthogonal == F.orthogonal(x, y, given=given)
    if not found.orthogonal:
        naive.assert_dependence(found, x, y, blocks)
        assert found.distribution.exact and all(found.distribution.probabilities)
        return
    triples = []
    for identity in found:
        a, b, c = map(frozenset, identity[:3])
        triples.append((a, b, c))
        assert identity.q_z * identity.q_xyz == identity.q_xz * identity.q_yz
        for polynomial, event in zip(identity[3:], (c, a & b & c, a & c, b & c), strict=True):
            assert polynomial.expand() == defined_polynomial(F, event)
    assert Counter(triples) == Counter((a, b, c) for a, b, c in product(x, y, blocks) if a & c and b & c)


def test_the_theorem_on_every_triple_of_two_bits_that_conditions_on_few_blocks():
    for x, y, z in product(ff.partitions(4, blocks=2), ff.partitions(4), [Y, X, ff.Partition.indiscrete(4)]):
        assert_theorem(BITS, x, y, z, z.blocks)


@settings(max_examples=40)
@given(factored_sets(), st.data())
def test_the_theorem_on_random_triples(F, data):
    x, y, z = (data.draw(variables(F)) for _ in "xyz")
    assert_theorem(F, x, y, z, z.blocks)
    assert_theorem(F, x, y, z.blocks[0], z.blocks[:1])


def test_conditions_in_every_form():
    assert not fundamental_theorem(BITS, X, V, given=iter([0, 3])).orthogonal
    assert not fundamental_theorem(BITS, [X], [V], given=[Y]).orthogonal
    assert len(list(fundamental_theorem(BITS, X, V, given=[]))) == 4
    assert list(fundamental_theorem(BITS, X, X, given=set())) == []


def assert_general(P, F, chosen):
    table = naive.point_probabilities(F, P.factors.values())
    joins = {ff.Partition.indiscrete(F.elements).common_refinement(*some) for some in subsets(chosen)}
    for a, b, c in product(joins, repeat=3):
        assert naive.independent(table, a, b, c) == F.orthogonal(a, b, given=c)


@settings(max_examples=20)
@given(factored_sets(), st.data())
def test_general_position_on_all_statements_overlapping_or_not(F, data):
    chosen = [data.draw(variables(F)) for _ in range(3)]
    assert_general(general_position(F, chosen), F, chosen)


def test_general_position_rejects_coincidences():
    chosen = {"X": X, "Y": Y}
    first_tries = [ProductDistribution.random(BITS, seed=seed, largest_weight=20) for seed in range(60)]
    unlucky = [seed for seed, P in enumerate(first_tries) if P.independent(X, Y)]
    assert unlucky
    for seed in unlucky:
        assert_general(general_position(BITS, chosen, seed=seed), BITS, chosen.values())


def test_general_position_goes_through_every_statement():
    F, reports = ff.FactoredSet.product([2] * 5), []
    general_position(F, F.factors, progress=lambda task, done, total: reports.append((done, total)))
    assert reports[-1] == (79, 80)


def test_general_position_states_its_limits():
    F = ff.FactoredSet.product([2] * 5)
    with pytest.raises(ff.LimitError, match="40 variables make 214,404,767,416,320 statements"):
        general_position(F, ff.lattice.PartitionFamily(32).sample(40, seed=0))
    with pytest.raises(ff.UndecidedError, match="time limit"):
        general_position(F, F.factors, time_limit=0)
    with pytest.raises(ff.InputError, match="list or a mapping"):
        general_position(BITS, X)


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples/fundamental_theorem.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert "X and V are orthogonal" in output and "X and Y are dependent" in output
    assert output.endswith("uniform: X, V; X, Y; V, Y\nIndependent pairs, general: X, V\n")
