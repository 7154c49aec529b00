"""The link to factored sets and to the lattice of partitions."""

import itertools
import random

import pytest

from factored.abstraction import (
    Hypothesis,
    causal_abstraction,
    check,
    coarsest_abstraction,
    coarsest_screen,
    preserves_structure,
    screens_off,
    treeify,
)
from factored.base.errors import InputError, LimitError
from factored.causal.circuits.circuit import Circuit, Node
from factored.gallery import hypotheses as gallery
from factored.gallery.life import game_of_life
from factored.lattice import partitions
from factored.lattice.partition import Partition
from factored.sets.factored_set import FactoredSet
from tests import naive as definitions
from tests.causal.circuits.naive import random_circuit, run, traces


@pytest.mark.parametrize("seed", range(10))
def test_a_tree_has_a_factor_for_each_path_and_the_same_output_on_equal_inputs(seed):
    circuit = random_circuit(random.Random(seed))
    tree = treeify(circuit)

    def paths(name):
        return sum(map(paths, circuit.parents(name))) or 1

    assert len(tree.factors) == paths(circuit.output)
    assert all(
        tree.orthogonal(a, b) for n in tree.nodes for a, b in itertools.combinations(tree.parents(n), 2)
    )
    for trace in traces(circuit).values():
        copies = {path: trace[path.split("->")[0]] for path in tree.inputs}
        assert tree.evaluate(copies)[tree.output] == trace[circuit.output]


def test_treeified_interchange_is_a_plain_run_of_the_trees():
    h = gallery.majority_vote()
    trees = Hypothesis(treeify(h.low), treeify(h.high))
    assert check(h, treeified=True).accuracy == check(trees, patch=[]).accuracy < 1
    with pytest.raises(LimitError):
        treeify(gallery.ladder(30).low)


@pytest.mark.parametrize("seed", range(30))
def test_the_coarsest_abstraction_is_exact_and_none_is_coarser(seed):
    circuit = random_circuit(random.Random(seed), inputs=2, nodes=3, fan_in=2)
    found = coarsest_abstraction(circuit)
    assert causal_abstraction(found).passed
    assert preserves_structure(found)

    def is_exact(blocks):
        for name in circuit.nodes:
            results = {}
            for values in itertools.product(*map(circuit.domain, circuit.parents(name))):
                key = tuple(blocks[p].labels[v] for p, v in zip(circuit.parents(name), values, strict=True))
                if (
                    results.setdefault(key, label := blocks[name].labels[circuit.nodes[name](*values)])
                    != label
                ):
                    return False
        return True

    options = [list(partitions(len(circuit.domain(name)))) for name in circuit.names[:-1]]
    last = Partition.discrete(circuit.domain(circuit.output))
    choices = (dict(zip(circuit.names, (*each, last), strict=True)) for each in itertools.product(*options))
    exact = list(filter(is_exact, choices))
    assert exact
    assert all(tau.partition <= blocks[name] for blocks in exact for name, tau in found.tau.items())


def test_the_coarsest_abstraction_drops_what_is_read_but_not_used():
    circuit = Circuit(
        {"x": 3, "y": 2}, {"zero": Node(lambda a, b: a - b, ["x", "x"]), "out": lambda zero, y: zero + y}
    )
    found = coarsest_abstraction(circuit)
    assert (found.high.names, found.high.parents("zero")) == (("y", "zero", "out"), ())
    assert run(found.high, {"y": 1})["out"] == 1


def test_structure_that_is_not_kept_is_named():
    inputs = {"x": 2, "y": 2}
    low = Circuit(inputs, {"a": lambda x: x, "b": lambda y: y, "out": lambda a, b: a ^ b})
    high = Circuit(inputs, {"a": lambda x: x, "b": lambda a, y: a ^ y, "out": lambda b: b})
    found = preserves_structure(Hypothesis(low, high))
    assert not found
    assert (found.histories, found.low_histories["b"], found.high_histories["b"]) == (
        ("b",),
        {"y"},
        {"x", "y"},
    )
    assert found.orthogonality == {("x", "b"): "low", ("a", "b"): "low"}
    assert found.time == {("x", "b"): "high", ("y", "b"): "high", ("a", "b"): "high", ("b", "out"): "low"}


def test_structure_is_read_through_an_inferred_tau():
    low = Circuit({"x": 2, "y": 2}, {"a": lambda x, y: 2 * x + y, "out": lambda a: a // 2})
    h = Hypothesis(low, Circuit({"x": 2}, {"a": lambda x: x, "out": lambda a: a}))
    assert preserves_structure(h)
    assert preserves_structure(h, through_tau=False).histories == ("a",)


@pytest.mark.parametrize("seed", range(25))
def test_screens_meet_the_definition(seed):
    rng = random.Random(seed)
    circuit = random_circuit(rng, nodes=3, largest=2 + seed % 2)
    x, y = rng.sample(circuit.names, 2 - seed % 2), rng.choice(circuit.names)
    table, sizes = traces(circuit), [len(domain) for domain in circuit.inputs.values()]

    def value(point):
        return tuple(table[point][name] for name in x) if len(x) > 1 else table[point][x[0]]

    screens = []
    for each in partitions(sorted(set(map(value, table)))):
        holds = definitions.orthogonal(
            sizes, value, lambda s: table[s][y], lambda s, c=each: c.block_of(value(s))
        )
        assert screens_off(circuit, x, each, y) == holds
        screens += [each] * holds
    coarsest = coarsest_screen(circuit, x, y)
    assert screens == [each for each in partitions(sorted(set(map(value, table)))) if coarsest <= each]
    listed = coarsest_screen(circuit.factored_set(), circuit.partition(x), circuit.partition(y))
    assert listed == coarsest.pullback(list(map(value, table)))


def test_screens_on_every_pair_of_variables_of_two_bits():
    F, everything = FactoredSet.product([2, 2]), list(partitions(4))
    for x, y in itertools.product(everything, repeat=2):
        coarsest = coarsest_screen(F, x, y)
        assert all(screens_off(F, x, each, y) == (coarsest <= each) for each in everything if each <= x)


def test_screens_in_a_circuit_too_large_to_list():
    life, column = game_of_life(7), [(0, row, 4) for row in (4, 5, 6)]
    assert len(coarsest_screen(life, column, (2, 2, 2))) == 2


def test_screens_in_a_factored_set():
    F = FactoredSet.product({"a": 2, "b": 2})
    x, y = F.variable(lambda a, b: (a, b)), F.variable(lambda a, b: a & b)
    assert coarsest_screen(F, x, y) == y
    assert screens_off(F, x, y, y)
    assert not screens_off(F, x, F.factors["a"], y)
    with pytest.raises(InputError, match="not a function"):
        screens_off(F, y, x, y)


def test_screening_mistakes_and_limits():
    circuit = Circuit({"x": 20}, {"y": lambda x: x % 2})
    assert len(coarsest_screen(circuit, "x", "y")) == 2
    with pytest.raises(InputError, match="leaves out a value"):
        screens_off(circuit, "x", {0: 0, 1: 1}, "y")
    with pytest.raises(LimitError):
        coarsest_screen(F := FactoredSet.product([1001]), F.factors[0], F.factors[0])
