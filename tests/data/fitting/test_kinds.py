import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored.data.fitting.kinds import NodeKind, channel_noise, copy_event, likelihoods, with_noise

SQUARES = st.lists(st.integers(1, 30), min_size=9, max_size=9).map(lambda cells: np.reshape(cells, (3, 3)))


def figures(counts):
    return likelihoods(np.array([counts], dtype=float))[0]


def by_urns(rows):
    """The chance of the rows' values, drawn one by one from urns, averaged over the two priors."""

    def chance(row, start):
        draws = [(seen + start) for count in row for seen in range(count)]
        return math.prod(weight / (drawn + start * len(row)) for drawn, weight in enumerate(draws))

    return sum(math.prod(chance(row, start) for row in rows) for start in (1, 0.25)) / 2


@given(SQUARES)
def test_a_table_is_drawn_from_urns(counts):
    assert figures(counts)[NodeKind.TABLE] == pytest.approx(math.log(by_urns(counts.tolist())))


@given(SQUARES)
def test_a_channel_takes_the_best_of_all_permutations(counts):
    choices = list(itertools.product(itertools.permutations(range(3)), repeat=2))
    best = max(by_urns([(counts[0] + counts[1, [*p]] + counts[2, [*q]]).tolist()]) for p, q in choices)
    if len({tuple(np.argsort(-row, kind="stable")) for row in counts}) == 1:
        assert figures(counts)[NodeKind.CHANNEL] == -math.inf
    else:
        assert figures(counts)[NodeKind.CHANNEL] == pytest.approx(math.log(best / (len(choices) - 1)))


@given(SQUARES)
def test_a_copy_is_an_event_and_free_rows(counts):
    figure = figures(counts)[NodeKind.COPY]
    if figure > -math.inf:
        event = copy_event(counts.astype(float)).astype(bool)
        assert (event.sum(axis=0) == 1).all() and (event.sum(axis=1) == 1).all()
        chance = by_urns([[counts[event].sum(), counts[~event].sum()]])
        chance *= by_urns(counts[~event].reshape(3, 2).tolist())
        assert figure == pytest.approx(math.log(chance / 6))
        assert with_noise(counts.astype(float), event.astype(int)) == pytest.approx(math.log(chance))


def test_a_mirrored_table_has_half_the_rows():
    chance = by_urns([[9 + 8, 4 + 5, 1 + 2]]) * by_urns([[3 + 4, 6]]) / 2 ** (3 + 4)
    assert figures([[9, 4, 1], [3, 6, 4], [2, 5, 8]])[NodeKind.MIRRORED] == pytest.approx(math.log(chance))
    assert figures([[900, 400, 100], [10, 40, 90]])[NodeKind.MIRRORED] == -math.inf


def test_a_copy_need_not_be_the_likeliest_value():
    counts = np.array([[300, 600, 100], [50, 300, 650], [450, 250, 300]]) * 100.0
    assert NodeKind(figures(counts).argmax()) is NodeKind.COPY
    assert (copy_event(counts) == np.eye(3)).all()


def test_the_prior_on_functions_is_at_most_a_probability():
    tables = np.eye(2)[list(itertools.product(range(2), repeat=8))].reshape(-1, 2, 2, 2, 2)
    assert 0.5 < np.exp(likelihoods(tables)[:, NodeKind.FUNCTION]).sum() <= 1


def test_a_regular_function_seen_once_a_row_beats_chance_and_a_random_one_does_not():
    regular = (np.indices([3] * 5) == 0).sum(axis=0) == 2
    shuffled = np.random.default_rng(0).permutation(regular.ravel()).reshape(regular.shape)
    alone = figures(np.bincount(regular.ravel()))[NodeKind.TABLE]
    assert figures(np.eye(2)[regular.astype(int)])[NodeKind.FUNCTION] > alone + 50
    assert figures(np.eye(2)[shuffled.astype(int)])[NodeKind.FUNCTION] < alone


@pytest.mark.parametrize(
    ("rows", "kind"), [([[9, 1], [1, 9]], NodeKind.CHANNEL), ([[9, 0], [0, 9]], NodeKind.FUNCTION)]
)
def test_a_special_kind_has_no_idle_parent(rows, kind):
    assert figures(rows)[kind] > -math.inf and figures([rows, rows])[kind] == -math.inf


def test_rows_that_differ_by_chance_share_their_noise():
    noise = channel_noise(np.array([[800, 105, 95], [800, 96, 104], [100, 99, 801]], dtype=float))
    assert (noise[0] == noise[1]).all() and noise[2, 2] == 0
