import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import factored as ff
from factored.data.rules.telling import telling
from factored.gallery.samples import sample

FUNCTIONS = st.lists(st.integers(0, 2), min_size=24, max_size=24).map(
    lambda cells: np.reshape(cells, (2, 4, 3))
)


@given(FUNCTIONS)
def test_the_contexts_tell_apart_all_values_that_any_context_does(function):
    found = telling(function[..., None] == np.arange(3), np.ones(function.shape, dtype=bool), axis=1)
    for one, other in itertools.combinations(range(4), 2):
        differ = (function[:, one] != function[:, other]).any()
        assert differ == (found is not None and found.classes[one] != found.classes[other])
        if differ:
            assert any(function[a, one, c] != function[a, other, c] for a, c in found.contexts)


def test_a_context_that_no_row_shows_is_not_used():
    both = np.array([[0, 0], [0, 1]])
    assert telling(both[..., None] == np.arange(2), both == 0, axis=0) is None


def channel(noise, *shifts):
    """The likeliest value is a sum of the parents, and the others are in no such pattern."""
    table = np.empty([3] * (len(shifts) + 1))
    for row in np.ndindex(table.shape[:-1]):
        table[row] = np.insert(noise[1:] if row[0] else noise[:0:-1], np.dot(row, shifts) % 3, noise[0])
    return table


def test_related_parents_are_traced_back_to_their_orthogonal_sources():
    tables = {"A": [0.5, 0.3, 0.2], "B": channel([0.7, 0.2, 0.1], 1), "C": channel([0.8, 0.15, 0.05], 1, 1)}
    network = ff.BayesianNetwork(
        dict.fromkeys("ABC", 3), parents={"B": ["A"], "C": ["A", "B"]}, tables=tables
    )
    result = ff.discover(sample(network, 50_000, seed=0))
    assert result.before("A", "B") and result.before("B", "C")
    assert ff.verify(result.before("B", "C").certificate)


def test_the_noise_of_one_parent_shows_another_that_a_plain_table_ties_to_it():
    tables = {
        "A": [0.5, 0.3, 0.2],
        "B": channel([0.7, 0.2, 0.1], 1),
        "T": [[0.6, 0.3, 0.1], [0.2, 0.45, 0.35], [0.05, 0.15, 0.8]],
        "C": channel([0.8, 0.15, 0.05], 1, 1),
    }
    parents = {"B": ["A"], "T": ["A"], "C": ["B", "T"]}
    network = ff.BayesianNetwork(dict.fromkeys("ABTC", 3), parents=parents, tables=tables)
    result = ff.discover(sample(network, 100_000, seed=1), conflicts=1000)
    assert {("A", "C"), ("B", "C"), ("T", "C")} <= set(result.pairs("proved"))
    assert ("A", "T") not in result.pairs("proved") and ff.verify(result.before("T", "C").certificate)
