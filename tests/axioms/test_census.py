from itertools import combinations, islice, permutations

import networkx as nx
import pytest

import factored as ff
from factored.axioms import check_axioms, count_structures, structures
from tests.axioms import naive


def as_set(structure):
    return frozenset(s for s in naive.disjoint_sets(structure.variables, 3) if s in structure)


def classes(family, variables):
    def image(structure, names):
        return frozenset(tuple(frozenset(map(names.get, part)) for part in s) for s in structure)

    maps = [dict(zip(variables, order, strict=True)) for order in permutations(variables)]
    return {frozenset(image(structure, names) for names in maps) for structure in family}


@pytest.mark.parametrize(
    ("rules", "three", "four", "unlabelled"),
    [
        ("semigraphoid", 22, 26424, 1512),
        ("graphoid", 18, 6482, 421),
        ("compositional-semigraphoid", 18, 6482, 421),
        ("compositional-graphoid", 14, 2084, 157),
        ("dag", 11, 185, 20),
    ],
)
def test_published_counts(rules, three, four, unlabelled):
    assert (count_structures(3, rules=rules), count_structures(4, rules=rules)) == (three, four)
    assert count_structures(4, rules=rules, up_to_relabelling=True) == unlabelled


def test_published_counts_of_gaussoids():
    assert [count_structures(size, rules="gaussoid") for size in (3, 4)] == [11, 679]


@pytest.mark.parametrize("rules", ["semigraphoid", "dag", "gaussoid", "symmetry"])
def test_smallest_sizes(rules):
    assert [count_structures(size, rules=rules) for size in range(3)] == [1, 1, 2]


@pytest.mark.parametrize(
    "others", [c for k in (0, 1, 2, 3, 5) for c in combinations(naive.NAMES[1:], k)], ids=str
)
def test_listing_against_brute_force(others):
    rules = ("symmetry", *others)
    pairs = list({frozenset([(x, y, z), (y, x, z)]) for x, y, z in naive.disjoint_sets("ABC", 3)})
    candidates = [frozenset().union(*chosen) for k in range(10) for chosen in combinations(pairs, k)]
    laws = [instance for name in others for instance in naive.instances(name, "ABC")]
    expected = {c for c in candidates if all(last in c or not c.issuperset(used) for used, last in laws)}
    listed = list(map(as_set, structures(3, rules=rules)))
    assert len(listed) == len(expected)
    assert set(listed) == expected
    unlabelled = list(map(as_set, structures(3, rules=rules, up_to_relabelling=True)))
    assert len(unlabelled) == len(classes(unlabelled, "ABC")) == len(classes(expected, "ABC"))


def test_without_symmetry_each_left_side_is_free():
    # No rule ties two left sides together, and none touches the three statements with two names on the left.
    statements = [s for s in naive.disjoint_sets("ABC", 3) if s[0] == {"A"}]
    rules = naive.NAMES[1:4]
    choices = [set(chosen) for k in range(6) for chosen in combinations(statements, k)]
    closed = sum(naive.closure(chosen, rules, "ABC") == chosen for chosen in choices)
    assert count_structures(3, rules=rules) == closed**3 * 2**3


def test_dags_against_networkx():
    edges = list(permutations("ABC", 2))
    expected = set()
    for chosen in (chosen for k in range(4) for chosen in combinations(edges, k)):
        graph = nx.DiGraph(chosen)
        graph.add_nodes_from("ABC")
        if nx.is_directed_acyclic_graph(graph):
            sets = naive.disjoint_sets("ABC", 3)
            expected.add(frozenset(s for s in sets if nx.is_d_separator(graph, *map(set, s))))
    assert set(map(as_set, structures(3, rules="dag"))) == expected


def test_listing_is_lazy_past_what_can_be_counted():
    found = list(islice(structures(5, rules="graphoid", up_to_relabelling=True), 12))
    assert len(set(found)) == 12
    assert all(check_axioms(structure, rules="graphoid") for structure in found)


def test_large_requests_say_their_size():
    with pytest.raises(ff.LimitError, match=r"80 elementary statements, and so 2\^80"):
        count_structures(5)
    with pytest.raises(ff.LimitError, match=r"2\^28 elementary"):
        structures(30)
    with pytest.raises(ff.UndecidedError, match="at least"):
        count_structures(5, time_limit=0.05)
    with pytest.raises(ff.InputError, match="cannot be combined"):
        count_structures(3, rules="dag,composition")


def test_the_markov_classes_on_six_nodes_are_those_of_gillispie_and_perlman():
    assert count_structures(6, rules="dag") == 1_067_825
