import copy
import os
import pickle
import re
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored import InputError, Partition, partitions
from factored.lattice.labels import canonical, canonical_rows
from tests.lattice import naive
from tests.lattice.naive import plain
from tests.naive import subsets

UNSORTABLE = [1, "1", None, frozenset({1}), (1, "1"), 2.5, b"1", -1, -2]


def first_occurrence(values):
    return [list(dict.fromkeys(values)).index(value) for value in values]


def assert_operations_agree(x, y):
    a, b = plain(x), plain(y)
    for result, expected in [
        (x.common_refinement(y), naive.refinement(a, b)),
        (x.common_coarsening(y), naive.coarsening(a, b)),
    ]:
        assert plain(result) == expected
        assert result.labels.tolist() == first_occurrence(result.labels.tolist())
        assert result.elements == x.elements
    assert (x <= y, x >= y, x == y) == (naive.coarser(a, b), naive.coarser(b, a), a == b)
    assert (x < y, x > y) == (x <= y and a != b, x >= y and a != b)
    assert (hash(x) == hash(y)) or a != b


@pytest.mark.parametrize("size", range(6))
def test_operations_on_every_small_pair(size):
    everything = [Partition(blocks) for blocks in naive.partitions(range(size))]
    for x, y in product(everything, repeat=2):
        assert_operations_agree(x, y)


@given(st.data())
def test_operations_align_unsortable_elements_in_any_order(data):
    labels = st.lists(st.integers(0, 5), min_size=len(UNSORTABLE), max_size=len(UNSORTABLE))
    x, y = (Partition.from_labels(data.draw(labels), data.draw(st.permutations(UNSORTABLE))) for _ in "xy")
    assert_operations_agree(x, y)
    assert_operations_agree(x, Partition([list(block) for block in reversed(x.blocks)]))


@pytest.mark.parametrize(("blocks", "islands"), [(2, 1), (3, 7), (40, 3), (300, 1), (900, 1)])
def test_operations_on_larger_sets(blocks, islands):
    generator = np.random.default_rng(blocks)
    island = np.sort(generator.integers(islands, size=600))
    x, y = (Partition.from_labels(generator.integers(blocks, size=600) + island * blocks) for _ in "xy")
    assert_operations_agree(x, y)


@pytest.mark.parametrize("half", [10, 20, 22, 10_000, 30_000])
def test_coarsening_follows_a_long_shuffled_chain(half):
    place = np.random.default_rng(0).permutation(2 * half)
    x, y = Partition.from_labels(place // 2), Partition.from_labels((place + 1) // 2 + (place >= half))
    assert x.common_coarsening(y) == Partition.from_labels(place >= half)


def test_operations_take_any_number_of_others():
    bits = [Partition.from_key(8, lambda n, i=i: n >> i & 1) for i in range(3)]
    assert bits[0].common_refinement(*bits[1:]) == Partition.discrete(8)
    assert bits[0].common_coarsening(*bits[1:]) == Partition.indiscrete(8)
    assert bits[0].common_refinement() == bits[0]


@pytest.mark.parametrize("size", range(5))
def test_restriction_and_pullback_on_every_small_case(size):
    for blocks in naive.partitions(range(size)):
        x = Partition(blocks)
        for event in subsets(range(size)):
            assert plain(x.restrict(event)) == naive.restriction(blocks, event)
        for images in product(range(size), repeat=2):
            mapping = dict(zip("ab", images, strict=True))
            assert plain(x.pullback(mapping)) == naive.pullback(blocks, mapping)
            assert x.pullback(mapping.get, "ab") == x.pullback(images, "ab") == x.pullback(mapping)
            assert plain(x.pullback(images)) == naive.pullback(blocks, dict(enumerate(images)))


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3) | st.integers(0, 10**5)))
def test_labels_are_numbered_by_first_occurrence(codes):
    assert canonical(np.array(codes, dtype=np.intp)).tolist() == first_occurrence(codes)
    assert Partition.from_labels(codes).labels.tolist() == first_occurrence(codes)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.uint64, np.float32, np.str_, object])
def test_labels_of_any_array_type(dtype):
    labels = Partition.from_labels(np.array([127, 0, 127, 5], dtype=dtype)).labels
    assert (labels.tolist(), labels.dtype) == ([0, 1, 0, 2], np.intp)


def test_rows_are_made_canonical_one_by_one():
    rows = np.random.default_rng(0).integers(128, size=(20, 300), dtype=np.int8)
    assert canonical_rows(rows).tolist() == [first_occurrence(row) for row in rows.tolist()]


def test_every_constructor_gives_the_same_partition():
    x = Partition([["b", "a"], ["c"]])
    assert x == Partition.from_labels([7, 7, None], "bac") == Partition.from_key("abc", "c".__eq__)
    assert x == Partition.from_labels({"c": 0, "a": 1, "b": 1}) == Partition({frozenset("ab"), ("c",)})
    assert (x.elements, x.block_of("a"), len(x), list(x)) == (
        tuple("bac"),
        {"a", "b"},
        2,
        [{"a", "b"}, {"c"}],
    )
    assert str(x) == repr(x) == "{{'b', 'a'}, {'c'}}"


def test_the_integers_from_zero_are_put_in_order():
    x = Partition([[3, 1], [np.int64(2), 0]])
    assert (x.elements, x.labels.tolist()) == ((0, 1, 2, 3), [0, 1, 0, 1])
    assert Partition([[3, 1], [2]]).elements == (3, 1, 2)


def test_the_empty_set_has_one_partition_with_no_blocks():
    empty = Partition([])
    assert empty == Partition.from_labels([]) == Partition.discrete(0) == Partition.indiscrete([])
    assert (len(empty), empty.blocks, str(empty), empty.pullback([])) == (0, (), "{}", empty)


def test_labels_need_no_order_and_text_is_never_missing():
    assert len(Partition.from_labels([*UNSORTABLE, "NA", "None", "nan"])) == len(UNSORTABLE) + 3


def test_three_copies_of_a_column_are_one_partition():
    columns = [[0, 1, 0], np.array([True, False, True]), pd.Series(["u", "v", "u"])]
    assert len({Partition.from_labels(column) for column in columns}) == 1


@pytest.mark.parametrize(
    "labels",
    [
        [1.0, float("nan")],
        np.array([np.nan, 1]),
        [(0, np.nan), (0, np.nan)],
        pd.Series([1, None], dtype="Int64"),
        [pd.NaT],
        np.array(["2020", "NaT"], dtype="datetime64[D]"),
    ],
)
def test_a_missing_value_is_never_a_block(labels):
    with pytest.raises(InputError, match="cannot be a label"):
        Partition.from_labels(labels)


PAIR = Partition([[0], [1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Partition([["a"], ["a", "b"]]), "'a' is given more than once"),
        (lambda: Partition([[0], []]), "block 1 is empty"),
        (lambda: Partition([0, 1, 0]), "use Partition.from_labels"),
        (lambda: Partition({"a": "x"}), "use Partition.from_labels"),
        (lambda: Partition([[[0]]]), "hashable"),
        (lambda: Partition(3), "collection"),
        (lambda: Partition.from_labels([[0], [1]]), "hashable"),
        (lambda: Partition.from_labels([0, 1], "abc"), "2 labels for 3 elements"),
        (lambda: Partition.from_labels({"x", "y"}), "no order"),
        (lambda: Partition.from_labels([0, 1], {"x", "y"}), "no order"),
        (lambda: Partition.from_labels({"a": 0}, "ab"), "no value for the element 'b'"),
        (lambda: Partition.discrete(-1), "-1 elements"),
        (lambda: Partition.discrete(10**30), "too large"),
        (lambda: PAIR <= Partition([[0], [2]]), "ground sets differ"),  # noqa: SIM300
        (lambda: PAIR.common_coarsening(Partition.discrete(3)), "only one has the element 2"),
        (lambda: PAIR.common_refinement([0, 1]), "expected a Partition"),
        (lambda: PAIR.restrict([2]), "2 is not an element"),
        (lambda: PAIR.restrict([-1]), "-1 is not an element"),
        (lambda: PAIR.restrict([True, False]), "Boolean mask"),
        (lambda: PAIR.restrict(np.array([True, False])), "Boolean mask"),
        (lambda: PAIR.pullback(abs), "needs its domain"),
        (lambda: PAIR.pullback({0, 1}), "no order"),
        (lambda: PAIR.pullback({"a": 0}, "ab"), "no value for the element 'b'"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_partitions_of_other_sets_are_unequal_and_there_is_no_bar():
    assert Partition.discrete(2) not in (Partition.discrete("ab"), Partition.discrete(3), [[0], [1]])
    with pytest.raises(TypeError):
        PAIR | PAIR


def test_a_partition_cannot_be_changed():
    source = np.array([0, 1, 0])
    x = Partition.from_labels(source)
    source[0] = 1
    for made in (x, list(partitions(3))[2], pickle.loads(pickle.dumps(x)), copy.deepcopy(x)):  # noqa: S301
        assert (made.labels.tolist(), made.labels.dtype) == ([0, 1, 0], np.intp)
        with pytest.raises(ValueError, match="read-only"):
            made.labels[0] = 1


def test_hashes_keep_partitions_apart():
    assert len({hash(x) for x in partitions(7)}) == 877


def test_another_hash_seed_changes_nothing():
    x = Partition([{"pear", "fig"}, {"plum", "yew", "ash"}])
    hash(x)
    program = (
        "import pickle, sys, factored as ff; x = ff.Partition([{'pear', 'fig'}, {'plum', 'yew', 'ash'}]);"
        "print(x, pickle.load(sys.stdin.buffer) in {x})"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    output = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(x), env=environment)
    assert output.decode().strip() == f"{x} True"


def test_latex_is_set_notation():
    assert Partition([[0, 1], [2]])._repr_latex_() == r"$\{\{0, 1\}, \{2\}\}$"
    assert Partition([[1], ["1"]])._repr_latex_() == r"$\{\{1\}, \{\text{'1'}\}\}$"


@given(st.text("\\{}$&#^_%~<>\n a") | st.just(r"}\input{x}$<b>"))
def test_latex_keeps_text_as_text(text):
    latex = Partition([[text]])._repr_latex_()[1:-1]
    harmless = r"\\text\{[^\\{}$&#^_%~<>\n]+\}|\\[#$%&_{}]|\\backslash |\\hat\{\}|\{(\\sim|<|>)\}"
    assert re.fullmatch(f"({harmless})*", latex)


def test_a_large_partition_is_summarised():
    x = Partition.discrete(1000)
    assert (repr(x), x._repr_latex_()) == ("<Partition of 1,000 elements into 1,000 blocks>", None)
