"""A whole number may be numpy's, and a domain may be a size or any collection, in every package."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import factored as ff

COUNTS = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}
GRAPH = nx.DiGraph([("A", "B"), ("B", "C")])


def two_bits():
    return ff.gallery.database("two-bits")


def hypothesis():
    low = ff.Circuit({"x": 2}, {"a": lambda x: x, "b": lambda x: x, "out": lambda a, b: a & b})
    return ff.abstraction.Hypothesis(low, low)


WITH_A_NUMBER = {
    "partitions": lambda n: list(ff.partitions(n + n, blocks=n)),
    "pullback": lambda n: ff.Partition.discrete(n).pullback([1, 0], n),
    "ranks": lambda n: ff.lattice.PartitionFamily(4).unrank(n),
    "samples": lambda n: ff.sets.FactorizationFamily(n * n, shape=[n, n]).sample(n, seed=n),
    "distributions": lambda n: ff.sets.ProductDistribution.random(ff.FactoredSet.product([n]), seed=n),
    "check_axioms": lambda n: ff.check_axioms(ff.FactoredSet.product([2, 2]), samples=n, seed=n),
    "count_structures": lambda n: ff.axioms.count_structures(n, time_limit=n * 10),
    "infer": lambda n: ff.infer(two_bits(), conflicts=n * 10**4, max_points=n * 8).order(),
    "models": lambda n: len(list(ff.inference.models(two_bits(), (n, n)))),
    "d_separations": lambda n: ff.causal.d_separations(GRAPH, max_given=n),
    "discover": lambda n: ff.discover(COUNTS, counts="n", max_values=n).order(),
    "interchange": lambda n: ff.abstraction.interchange(hypothesis(), size=n, samples=n * 10, seed=n),
    "game_of_life": lambda n: ff.gallery.life.game_of_life(n).names,
}
WITH_A_DOMAIN = {
    "FactoredSet": lambda values: list(ff.FactoredSet.product({"X": values}).domains["X"]),
    "Database": lambda values: ff.Database({"X": values}).outcomes,
    "Circuit": lambda values: ff.Circuit({"X": values}, {"Y": lambda X: X}).domain("X"),
    "BayesianNetwork": lambda values: ff.BayesianNetwork({"X": values}, tables={"X": [1, 0]}).domains,
    "induced_circuit": lambda values: ff.causal.induced_circuit(GRAPH, values={"A": values}).domain("A"),
}


@pytest.mark.parametrize("call", WITH_A_NUMBER)
def test_numpys_integers_pass(call):
    assert str(WITH_A_NUMBER[call](np.int64(2))) == str(WITH_A_NUMBER[call](2))


@pytest.mark.parametrize("call", WITH_A_DOMAIN)
def test_a_domain_is_a_size_or_any_collection(call):
    expected = repr(WITH_A_DOMAIN[call]([0, 1]))
    for values in 2, np.int64(2), range(2), np.arange(2), pd.Series([0, 1, 0], dtype="Int64").unique():
        assert repr(WITH_A_DOMAIN[call](values)) == expected
