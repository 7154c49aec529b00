import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored import InputError
from factored.data import Decision, read_table
from factored.data.testing.evidence import weigh
from tests.data import naive

HERE = Path(__file__).parents[1]
ROWS = st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=1, max_size=60)


def assert_matches(evidence, triples):
    statistic, freedom = naive.g_test(triples)
    assert evidence.statistic == pytest.approx(statistic, abs=1e-9)
    assert evidence.degrees_of_freedom == freedom
    assert evidence.log_bayes_factor == pytest.approx(math.log(naive.bayes_factor(triples)), abs=1e-9)


@given(ROWS)
def test_figures_follow_their_definitions(rows):
    table = read_table(rows, names="abcd")
    assert_matches(table.test("a", "b"), [(a, b, 0) for a, b, _, _ in rows])
    assert_matches(table.test("a", "b", given=["c", "d"]), [(a, b, (c, d)) for a, b, c, d in rows])
    assert_matches(table.test(["a", "d"], "b", given="c"), [((a, d), b, c) for a, b, c, d in rows])


@pytest.mark.parametrize("seed", range(5))
def test_tests_run_together_match_their_definitions(seed):
    generator = np.random.default_rng(seed)
    cells = generator.integers(0, 3, (3, 90))
    counts, tests = generator.integers(0, 4, 90), np.repeat(np.arange(3), 30)
    for test, evidence in enumerate(weigh(*cells, counts, tests)):
        rows = np.repeat(cells.T[tests == test], counts[tests == test], axis=0)
        assert_matches(evidence, list(map(tuple, rows.tolist())))


def test_admissions():
    table = read_table(HERE / "ucb_admissions.csv", counts="Freq")
    plain, by_department = table.test("Admit", "Gender"), table.test("Admit", "Gender", given="Dept")
    assert (round(plain.statistic, 2), plain.degrees_of_freedom) == (93.45, 1)
    assert (round(by_department.statistic, 2), by_department.degrees_of_freedom) == (21.74, 6)
    # The Bayes factor alone would call this independent, though the G test rejects it.
    assert by_department.log_bayes_factor > math.log(30)
    assert by_department.decision(30) is Decision.UNDECIDED


def test_constant_strata_give_zero_and_never_nan():
    evidence = read_table([(0, 0, 0), (1, 1, 1)] * 50, names="XYZ").test("X", "Y", given="Z")
    assert (evidence.statistic, evidence.degrees_of_freedom, evidence.p_value) == (0, 0, 1)
    assert evidence.decision(10) is Decision.UNDECIDED


def test_an_empty_stratum_adds_nothing():
    table = read_table(HERE / "titanic.csv", counts="Freq")
    # Of 8 strata, one is empty (children in the crew), and in two every child survived.
    assert table.test("Sex", "Survived", given=["Class", "Age"]).degrees_of_freedom == 5


def test_identical_ids_are_dependent_in_linear_memory():
    ids = np.arange(2000)
    read_table({"a": [0]}).test("a", "a")
    tracemalloc.start()
    evidence = read_table({"a": ids, "b": ids}, max_values=2000).test("a", "b")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert evidence.decision(30) is Decision.NOT_ORTHOGONAL
    assert peak < 2000 * 1000


def test_rare_values_are_no_evidence_of_independence():
    table = read_table({"X": [0, 0, 1], "Y": [0, 1, 0], "n": [10**6, 2, 3]}, counts="n")
    evidence = table.test("X", "Y")
    assert evidence.log_bayes_factor > math.log(1000)
    assert evidence.decision(30) is Decision.UNDECIDED
    assert "too sparse" in str(evidence)


def test_a_misspelt_column_is_named():
    with pytest.raises(InputError, match="'Admitt'; did you mean 'Admit'"):
        read_table(HERE / "ucb_admissions.csv", counts="Freq").test("Admitt", "Dept")
