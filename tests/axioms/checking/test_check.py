import random
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factored as ff
from factored.axioms import closure
from factored.axioms.checking.instances import AllPartitions
from factored.axioms.checking.partition_relations import ExactIndependence, Orthogonality
from factored.axioms.checking.separation import connections
from factored.base.deadline import Deadline
from factored.sets.probability.distribution import ProductDistribution
from tests import naive as paper
from tests.axioms import naive

UNIFORM = dict.fromkeys(range(4), Fraction(1, 4))
STATEMENTS = list(naive.disjoint_sets("ABCD", 3))


def failing(report):
    return {violation.axiom for violation in report.violations}


def assert_genuine(report, holds):
    for violation in report.violations:
        premises, conclusion = list(map(naive.sets, violation.premises)), naive.sets(violation.conclusion)
        assert all(holds(*premise) for premise in premises)
        assert not holds(*conclusion)
        names = frozenset().union(*conclusion, *premises[0])
        assert (premises, conclusion) in naive.instances(violation.axiom, names)


def joint(functions, names):
    return lambda point: tuple(functions[name](point) for name in sorted(names))


@pytest.mark.parametrize("sizes", [[2], [2, 2], [5], [2, 3]], ids=str)
def test_factored_sets_are_compositional_semigraphoids_that_break_intersection(sizes):
    report = ff.check_axioms(ff.FactoredSet.product(sizes))
    assert report.exhaustive
    assert report.satisfies("compositional-semigraphoid") is ff.Verdict.PROVED
    assert failing(report) == {"intersection"}
    assert not report


@pytest.mark.parametrize("factors", [[], [ff.Partition([])]], ids=["one point", "no point"])
def test_the_smallest_factored_sets_break_nothing(factors):
    assert ff.check_axioms(ff.FactoredSet(factors))


def test_three_copies_of_one_factor_break_intersection():
    F = ff.FactoredSet.product([2, 2])
    report = ff.check_axioms(F, variables=[F.factors[0]] * 3)
    assert failing(report) == {"intersection"}
    assert ff.check_axioms(F, variables=F.names)


def test_the_uniform_distribution_on_four_points_breaks_composition():
    report = ff.check_axioms(UNIFORM)
    assert report.satisfies("semigraphoid")
    halves = report["composition"].violation.partitions.values()
    assert set(halves) == {ff.Partition([{0, i}, {1, 2, 3} - {i}]) for i in (1, 2, 3)}


SCRAMBLED = ff.FactoredSet([ff.Partition(["ad", "cb"]), ff.Partition(["ab", "cd"])])
SKEWED = {"a": 1, "b": 2, "c": 3, "d": 6}


@pytest.mark.parametrize("subject", [SCRAMBLED, SKEWED, SKEWED | {"a": 0, "b": 0}], ids=str)
def test_all_partitions_against_the_definition(subject):
    is_set = isinstance(subject, ff.FactoredSet)
    space = Orthogonality(subject) if is_set else ExactIndependence(subject)
    everything = list(ff.partitions(space.ground.elements))

    def holds(x, y, z):
        if is_set:
            return subject.orthogonal(x, y, given=z)
        return naive.independent(
            subject, *(dict(zip(p.elements, p.labels.tolist(), strict=True)).get for p in (x, y, z))
        )

    table = {t: holds(*(everything[i] for i in t)) for t in product(range(15), repeat=3)}
    scope = AllPartitions(space.ground, space.within, lambda *_: None)
    assert {t: bool(scope.holds(*t)) for t in table} == table
    join = cache(lambda a, b: everything.index(everything[a].common_refinement(everything[b])))
    assert all(scope.union(a, b) == join(a, b) for a, b in product(range(15), repeat=2))


@pytest.mark.parametrize("seed", range(6))
def test_one_condition_for_each_event_covers_every_instance(seed):
    """For a relation that is decided block by block, the short list fails when the full one does."""
    everything = list(ff.partitions(3))

    def within(event, labels):
        shapes = [str(ff.Partition.from_labels(row[event])) for row in labels]
        draw = [[random.Random(f"{seed}{event}{a}{b}").random() for b in shapes] for a in shapes]
        return (np.array(draw) < 0.93) | (event.sum() == 1)

    scope = AllPartitions(everything[0].ground, within, lambda *_: None)

    def fails(name, roles):
        premises, conclusion = naive.rule(name, *roles, join=scope.union)
        return np.any(
            np.all(np.broadcast_arrays(*(scope.holds(*p) for p in premises), ~scope.holds(*conclusion)), 0)
        )

    for name in naive.NAMES:
        short = any(fails(name, roles) for roles in scope.instances(with_w=name != "symmetry"))
        assert short == fails(name, np.indices((5,) * 4))


TABLES = st.lists(st.lists(st.integers(0, 1), min_size=6, max_size=6), min_size=3, max_size=3)


@settings(max_examples=25)
@given(TABLES, st.lists(st.sampled_from([0, 1, 1, 2, 10**12]), min_size=6, max_size=6).filter(any))
def test_given_variables_against_the_definitions(tables, weights):
    points = paper.grid([2, 3])
    functions = {
        name: dict(zip(points, table, strict=True)).get for name, table in zip("ABC", tables, strict=True)
    }
    distribution = dict(zip(points, weights, strict=True))
    partitions = dict(zip("ABC", map(ff.Partition.from_labels, tables), strict=True))
    F = ff.FactoredSet.product([2, 3])

    def orthogonal(*sets):
        return paper.orthogonal([2, 3], *(joint(functions, names) for names in sets))

    def independent(*sets):
        return naive.independent(distribution, *(joint(functions, names) for names in sets))

    for subject, variables, holds in [(F, partitions, orthogonal), (distribution, functions, independent)]:
        report = ff.check_axioms(subject, variables=variables)
        assert failing(report) == naive.broken(holds, "ABC")
        assert report["symmetry"].instances == sum(holds(*s) for s in naive.disjoint_sets("ABC", 3))
        assert_genuine(report, holds)


@given(st.lists(st.sampled_from(STATEMENTS), max_size=12), st.sets(st.sampled_from(naive.NAMES)))
def test_lists_and_callables_against_the_definition(seeds, closed_under):
    true = naive.closure(seeds, closed_under, "ABCD")

    def holds(*statement):
        return statement in true

    called = ff.check_axioms(holds, variables=4)
    short, long = (ff.check_axioms(true, variables=size, symmetric=False) for size in (4, 80))
    for report in (called, short, long):
        assert report.exhaustive
        assert failing(report) == naive.broken(holds, "ABCD")
        assert [r.instances for r in report if r] == [r.instances for r in called if r]
        assert_genuine(report, holds)


def test_a_list_is_read_up_to_symmetry_and_says_so():
    assert "mirror image" in ff.check_axioms(["A _|_ B"]).scope
    assert failing(ff.check_axioms(["A _|_ B"], symmetric=False)) == {"symmetry"}


@settings(max_examples=20)
@given(st.sets(st.sampled_from(list(combinations(range(5), 2)))))
def test_d_separation_against_networkx(edges):
    graph, table = nx.DiGraph(list(edges)), connections(range(5), sorted(edges), list(zip(range(5))))
    graph.add_nodes_from(range(5))
    separated = 0
    for x, y, z in naive.disjoint_sets(range(5), 3):
        separated += (expected := nx.is_d_separator(graph, set(x), set(y), set(z)))
        bit = sum(1 << node for node in z)
        assert any(table[i][j] >> bit & 1 for i in x for j in y) != expected
    report = ff.check_axioms(graph)
    assert report
    assert report["symmetry"].instances == separated


def test_probabilities_may_be_text_as_everywhere_else():
    assert ff.check_axioms(dict.fromkeys(range(4), "1/4")) == ff.check_axioms(UNIFORM)


def test_circuits_and_networks():
    circuit = ff.Circuit({"x": 2, "v": 2}, {"copy": lambda x: x, "again": lambda x: x})
    assert failing(ff.check_axioms(circuit)) == {"intersection"}
    assert ff.check_axioms(circuit, variables="x, v")["symmetry"].instances == 2
    channel = ff.Circuit({"x": 2, "v": 2}, {"y": lambda x, v: x ^ v})
    report = ff.check_axioms(
        ff.BayesianNetwork.from_circuit(channel, inputs=dict.fromkeys("xv", ("1/2", "1/2")))
    )
    assert report
    assert report["symmetry"].instances == 2


def test_a_distribution_on_a_factored_set():
    F = ff.FactoredSet({"x": ff.Partition(["da", "cb"]), "v": ff.Partition(["ab", "cd"])})
    variables = {**F.factors, "y": lambda x, v: x ^ v}
    assert failing(ff.check_axioms(ProductDistribution.uniform(F), variables=variables)) == {"composition"}
    skewed = ProductDistribution(F, {"x": ["0.1", "0.9"], "v": ["0.3", "0.7"]})
    assert ff.check_axioms(skewed, variables=variables)["symmetry"].instances == 2
    assert ff.check_axioms(skewed, samples=5)["symmetry"].instances > 0


def test_hidden_nodes():
    graph = nx.DiGraph(["HA", "HB", "CB"])
    assert ff.check_axioms(graph, variables="A,B,C")["symmetry"].instances == 2


def test_named_coordinates_of_a_distribution():
    parity = {(a, b, a ^ b): 0.25 for a, b in paper.grid([2, 2])}
    assert failing(ff.check_axioms(parity, variables="a,b,c")) == {"composition"}


def test_a_structure_is_checked_as_it_is():
    structure = closure(["A _|_ B", "A _|_ C"])
    assert failing(ff.check_axioms(structure)) == {"composition"}
    assert ff.check_axioms(structure, variables="A,B")


def test_a_sample_refutes_but_never_proves():
    F = ff.FactoredSet.product([2] * 5)
    report = ff.check_axioms(F, samples=30, seed=3)
    assert not report.exhaustive
    assert "seed 3" in report.scope
    assert all(result.instances > 100 for result in report if result.violation is None)
    with pytest.raises(ff.UndecidedError):
        bool(report.satisfies("semigraphoid"))
    chosen = report["intersection"].violation.partitions

    def orthogonal(*sets):
        x, y, z = ([chosen[name] for name in names] for names in sets)
        return F.orthogonal(x, y, given=z)

    assert_genuine(report, orthogonal)
    assert report == ff.check_axioms(F, samples=30, seed=3) != ff.check_axioms(F, samples=30, seed=4)


def test_a_sample_of_many_variables_finds_a_common_fault():
    def holds(x, y, z):
        return len(x) + len(y) <= 3

    report = ff.check_axioms(holds, variables=100, samples=10)
    assert failing(report) == {"contraction", "composition", "intersection"}
    assert_genuine(report, holds)


def test_the_order_of_outcomes_changes_nothing():
    assert str(ff.check_axioms(SKEWED)) == str(ff.check_axioms(dict(reversed(SKEWED.items()))))


def test_out_of_time_is_unknown():
    report = ff.check_axioms(UNIFORM, time_limit=0)
    assert (report.exhaustive, report.verdict) == (False, ff.Verdict.UNKNOWN)
    assert "time limit" in report.scope


def test_many_blocks_stop_at_the_time_limit():
    test = Orthogonality(SCRAMBLED).test(
        [factor.labels for factor in SCRAMBLED.factors.values()], Deadline(0)
    )
    with pytest.raises(ff.UndecidedError):
        test(np.array([1]), np.array([2]), 0)


def test_an_axiom_not_checked_is_unknown():
    report = ff.check_axioms(UNIFORM, rules="semigraphoid")
    assert report
    assert report.satisfies("graphoid") is ff.Verdict.UNKNOWN
    with pytest.raises(ff.InputError, match="not one of the axioms checked"):
        report["composition"]


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        (ff.FactoredSet.product([2] * 5), {"exhaustive": True}, r"1\.28e\+26 partitions.*2\.10e\+78 triples"),
        (ff.FactoredSet.product([2] * 12), {"exhaustive": True}, r"more than 2\^4095"),
        (nx.path_graph(12, nx.DiGraph), {"exhaustive": True}, "15,718,430 statements"),
        ([("A", range(40))], {}, r"about 2\^40 instances"),
        (UNIFORM, {"exhaustive": True, "samples": 5}, "either"),
        (UNIFORM, {"samples": 0}, "1 or more"),
        (UNIFORM, {"variables": "a,b"}, "tuples of 2"),
        (UNIFORM, {"variables": {"X": ff.Partition([[0, 1]])}}, "variable 'X'.*ground sets differ"),
        ({0: 0.1 + 0.2, 1: 0.7}, {}, "outcome 0.*not exact"),
        ({0: float("nan")}, {}, "not exact"),
        ({0: Fraction(1, 3), 1: Fraction(1, 3)}, {}, "sum to 2/3"),
        ({0: -1, 1: 2}, {}, "negative"),
        ({}, {}, "sum to 0"),
        ({"A": ["B"]}, {}, "is not a probability"),
        (nx.DiGraph(["AB", "BA"]), {}, "cycle"),
        (nx.Graph(["AB"]), {}, "undirected"),
        (nx.DiGraph(["AB"]), {"variables": "A,b"}, "did you mean 'B'"),
        (lambda x, y, z: True, {}, "needs its variables"),
        (lambda x, y, z: 0.03, {"variables": 2}, "not True or False"),
        (5, {}, "cannot check 5"),
    ],
)
def test_bad_and_oversized_requests(subject, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.check_axioms(subject, **options)
