import math
import pickle
import sys
from collections import Counter
from fractions import Fraction
from itertools import islice

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from sympy.functions.combinatorial.numbers import bell, stirling

from factored import InputError, LimitError, Partition, partition_batches, partitions
from factored.lattice import (
    Count,
    PartitionFamily,
    coarser_covers,
    count_partitions,
    finer_covers,
    hasse_diagram,
)
from factored.lattice.urns import _weight
from tests.lattice import naive
from tests.lattice.naive import plain


def assert_family_is(family, expected, everything=()):
    listed = list(family)
    assert Counter(map(plain, listed)) == Counter(expected)
    assert family.count == len(listed)
    assert [row for batch in family.batches() for row in batch.tolist()] == [
        x.labels.tolist() for x in listed
    ]
    for rank, x in enumerate(listed):
        assert x == Partition(x.blocks) == family.unrank(rank)
        assert family.rank(x) == rank
    for blocks in everything:
        assert (Partition(blocks) in family) == (blocks in expected)


@pytest.mark.parametrize("size", range(7))
def test_each_kind_against_the_definition(size):
    everything = naive.partitions(range(size))
    equal = [x for x in everything if len({len(block) for block in x}) <= 1]
    assert_family_is(PartitionFamily(size), everything)
    assert_family_is(PartitionFamily(size, equal_blocks=True), equal, everything)
    for k in range(size + 2):
        assert_family_is(
            PartitionFamily(size, blocks=k), [x for x in everything if len(x) == k], everything[::5]
        )
        assert_family_is(
            PartitionFamily(size, blocks=k, equal_blocks=True), [x for x in equal if len(x) == k]
        )


@pytest.mark.parametrize("size", range(5))
def test_every_interval_against_the_definition(size):
    everything = naive.partitions("abcd"[:size])
    for low in everything:
        for high in (x for x in everything if naive.coarser(low, x)):
            family = PartitionFamily("abcd"[:size], coarsest=Partition(low), finest=Partition(high))
            between = [x for x in everything if naive.coarser(low, x) and naive.coarser(x, high)]
            assert_family_is(family, between, everything)


SEVEN = naive.partitions(range(7))


@given(st.lists(st.integers(0, 2), min_size=7, max_size=7), st.sampled_from(SEVEN), st.integers(2, 5))
def test_intervals_with_a_number_of_blocks(labels, other, blocks):
    low = Partition.from_labels(labels)
    high = low.common_refinement(Partition(other))
    a, b = plain(low), plain(high)
    expected = [x for x in SEVEN if len(x) == blocks and naive.coarser(a, x) and naive.coarser(x, b)]
    assert_family_is(PartitionFamily(7, coarsest=low, finest=high, blocks=blocks), expected)


def test_counts_are_bell_and_stirling_numbers():
    assert [count_partitions(n) for n in (*range(30), 200)] == [bell(n) for n in (*range(30), 200)]
    assert [count_partitions(40, blocks=k) for k in range(42)] == [stirling(40, k) for k in range(42)]
    assert count_partitions(100, blocks=50, equal_blocks=True) == math.prod(range(1, 100, 2))
    assert count_partitions(60, coarsest=Partition.from_key(60, lambda n: n % 3)) == bell(20) ** 3


def test_batches_are_canonical_fresh_and_in_dictionary_order():
    batches = list(partition_batches(10))
    rows = np.concatenate(batches).astype(np.int64)
    assert len(batches) > 1
    assert not np.shares_memory(batches[0], batches[1])
    assert len(rows) == 115_975
    assert (np.diff(rows @ 10 ** np.arange(10)[::-1]) > 0).all()
    assert (np.diff(np.maximum.accumulate(rows, axis=1), prepend=-1) <= 1).all()


def test_changing_a_batch_changes_no_later_one():
    expected = list(partition_batches(10))
    for batch, untouched in zip(partition_batches(10), expected, strict=True):
        assert (batch == untouched).all()
        batch[:] = -1


@pytest.mark.parametrize("size", [127, 128, 129, 300])
def test_labels_never_overflow_their_type(size):
    family = PartitionFamily(size)
    assert list(family.items(family.count - 1)) == [Partition.discrete(size)]


@pytest.mark.parametrize(
    "kind",
    [{}, {"blocks": 7}, {"equal_blocks": True}, {"coarsest": Partition.from_key(60, lambda n: n % 7)}],
)
def test_ranges_of_ranks_far_past_enumeration(kind):
    family = pickle.loads(pickle.dumps(PartitionFamily(60, **kind)))  # noqa: S301
    for x in family.sample(3, seed=1):
        rank = family.rank(x)
        assert list(family.items(rank, rank + 4)) == [x, *map(family.unrank, range(rank + 1, rank + 4))]


@given(st.integers(0, 160), st.integers(0, 160))
def test_a_range_is_a_slice(start, stop):
    family = PartitionFamily(8, equal_blocks=True)
    assert list(family.items(start, stop)) == list(family)[start:stop]


def test_samples_are_uniform_and_seeded():
    family = PartitionFamily(4)
    tally = Counter(family.sample(3000, seed=0))
    assert len(tally) == 15
    assert sum((seen - 200) ** 2 / 200 for seen in tally.values()) < 36  # The 99.9% point of chi-squared.
    assert family.sample(9, seed=1) == family.sample(9, seed=1) != family.sample(9, seed=2)


def test_listing_is_lazy_and_does_not_recurse():
    assert [len(x) for x in islice(partitions(5000), 3)] == [1, 2, 2]
    fine = Partition.from_key(200_000, lambda n: n % 3)
    assert [len(x) for x in partitions(200_000, finest=fine)] == [1, 2, 2, 2, 3]


@pytest.mark.parametrize("size", range(6))
def test_covers_and_the_diagram_against_the_definition(size):
    expected = naive.covers(naive.partitions(range(size)))
    diagram = hasse_diagram(size)
    assert {(plain(x), plain(y)) for x, y in diagram.edges} == expected
    assert dict(diagram.nodes(data="blocks")) == {x: len(x) for x in partitions(size)}
    assert Counter((plain(x), plain(y)) for x in diagram for y in finer_covers(x)) == Counter(expected)
    assert Counter((plain(x), plain(y)) for y in diagram for x in coarser_covers(y)) == Counter(expected)


def test_the_diagram_of_an_interval():
    diagram = hasse_diagram("abcdef", coarsest=Partition(["ad", "be", "cf"]))
    assert networkx.is_isomorphic(diagram.to_undirected(), networkx.hypercube_graph(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: partitions(["a", "a", "b"]), "'a' is given more than once"),
        (lambda: partition_batches(-1), "-1 elements"),
        (lambda: partitions(2.5), "not 2.5"),
        (lambda: partitions(True), "not True"),
        (lambda: partitions(3, blocks=-1), "0 or more"),
        (lambda: partitions(3, blocks=1.5), "whole number"),
        (lambda: partitions(3, finest=[[0, 1, 2]]), "expected a Partition"),
        (lambda: partitions(3, coarsest=Partition.discrete(4)), "ground sets differ"),
        (
            lambda: partitions(2, coarsest=Partition.discrete(2), finest=Partition.indiscrete(2)),
            "function of",
        ),
        (lambda: partitions(2, equal_blocks=True, finest=Partition.discrete(2)), "cannot be combined"),
        (lambda: PartitionFamily(3).unrank(5), "below 5"),
        (lambda: PartitionFamily(3).unrank(10**5000), r"1.00e\+5000"),
        (lambda: PartitionFamily(3).items(-1), "0 or more"),
        (lambda: PartitionFamily(3, blocks=2).rank(Partition.discrete(3)), "3 blocks, not 2"),
        (lambda: PartitionFamily(3, blocks=4).sample(1), "no such partitions"),
        (lambda: finer_covers([[0]]), "expected a Partition"),
    ],
)
def test_bad_arguments_fail_at_the_call(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "size"),
    [
        (lambda: list(partitions(32)), r"1.28e\+26 partitions"),
        (lambda: tuple(partition_batches(20)), "51,724,158,235,372"),
        (lambda: list(PartitionFamily(20)), "51,724,158,235,372"),
        (lambda: hasse_diagram(11), "678,570 nodes"),
        (lambda: PartitionFamily(3).sample(10**12), "1,000,000,000,000"),
        (lambda: count_partitions(5000), "5,000 elements"),
        (lambda: partitions(10**9), "1,000,000,000 elements"),
    ],
)
def test_what_cannot_finish_says_its_size_first(call, size):
    with pytest.raises(LimitError, match=size):
        call()


def test_counts_print_past_the_digit_limit():
    digits = sys.int_info.default_max_str_digits + 2
    count = Count(10**digits)
    assert str(count) == repr(count) == f"{count}" == f"{count:d}" == "1" + "0" * digits
    assert f"{count:,}" == "1" + ",000" * (digits // 3)
    assert (f"{Count(255):x}", f"{Count(5):>3}", f"{count:x}") == ("ff", "  5", f"{int(count):x}")


@given(
    st.lists(st.integers(0, 2), min_size=6, max_size=6), st.lists(st.integers(0, 3), min_size=6, max_size=6)
)
def test_the_diagram_of_any_interval_against_the_definition(coarse, other):
    low = Partition.from_labels(coarse)
    high = low.common_refinement(Partition.from_labels(other))
    diagram = hasse_diagram(6, coarsest=low, finest=high)
    assert set(diagram) == set(partitions(6, coarsest=low, finest=high))
    assert set(diagram.edges) == {(x, y) for x in diagram for y in diagram if x < y and len(y) == len(x) + 1}


def test_the_diagram_is_an_ordinary_graph():
    diagram, bottom, above = hasse_diagram(3), Partition([[2, 1, 0]]), Partition([[2], [1, 0]])
    diagram[bottom][above]["weight"] = 5
    assert diagram.pred[above][bottom] == {"weight": 5}
    assert sorted(weight for *_, weight in diagram.in_edges(data="weight", default=0)) == [0] * 5 + [5]
    diagram.remove_node(above)
    assert (len(diagram), len(diagram.edges), len(diagram.in_edges)) == (4, 4, 4)


@pytest.mark.parametrize("blocks", [None, 1, 2, 150, 299, 300])
def test_the_formulas_for_counts_agree_with_the_recurrence_for_ranks(blocks):
    family = PartitionFamily(300, blocks=blocks)
    last = Partition.from_labels([*range(blocks or 300), *[(blocks or 300) - 1] * (300 - (blocks or 300))])
    assert family.rank(last) + 1 == family.count


def test_the_largest_count_obeys_touchards_congruence():
    assert (count_partitions(4096) - bell(3) - bell(4)) % 4093 == 0


@pytest.mark.parametrize(
    ("size", "kind"),
    [
        (5, {"blocks": 2}),
        (5, {"blocks": 4}),
        (6, {"equal_blocks": True}),
        (5, {"coarsest": Partition([[0, 2, 4], [1, 3]])}),
        (6, {"coarsest": Partition([[0, 2, 4], [1, 3, 5]]), "blocks": 4}),
        (6, {"finest": Partition([[0, 5], [1], [2, 3], [4]])}),
    ],
)
def test_samples_of_each_kind_are_uniform(size, kind):
    family = PartitionFamily(size, **kind)
    tally = Counter(family.sample(100 * family.count, seed=0))
    assert set(tally) == set(family)
    assert chisquare(list(tally.values())).pvalue > 0.001


@pytest.mark.parametrize(
    "kind", [{}, {"blocks": 1}, {"blocks": 300}, {"blocks": 600}, {"equal_blocks": True}]
)
def test_samples_of_large_sets_are_in_their_family(kind):
    family = PartitionFamily(600, **kind)
    assert all(x in family for x in family.sample(2, seed=0))


@pytest.mark.parametrize("size", range(9))
def test_the_weights_of_the_urns_make_every_partition_equally_likely(size):
    for blocks in range(min(size, 1), size + 1):
        chance = sum(Fraction(_weight(size, k) * math.perm(k, blocks), k**size or 1) for k in range(size + 1))
        assert chance == math.factorial(size)
