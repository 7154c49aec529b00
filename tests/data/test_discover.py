import itertools
import json
import os
import runpy
import subprocess
import sys
from functools import reduce
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factored as ff
from factored.gallery.samples import as_counts, noisy_copy, random_network, sample, three_bits, trial

HERE = Path(__file__).parent
TWO_BITS = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}


def expected_counts(chances, rows=10**9):
    """A table with the expected counts, in which column `a` is the first axis, and so on."""
    cells = np.indices(chances.shape).reshape(chances.ndim, -1)
    return dict(zip("abcdefgh", cells, strict=False)) | {"n": np.round(chances.ravel() * rows)}


def among(pairs, names):
    return {pair for pair in pairs if set(pair) <= set(names)}


def assert_evidence_holds(result):
    """Have the checker replay every proof and model, and see that no claim is weaker than was asked."""
    assert result.consistent and ff.verify(result.certificate, database=result.database)
    for pair in result.order():
        answer = result.before(*pair)
        assert answer.confidence >= result.confidence and set(answer.findings) <= set(result.findings)


def words(result):
    return " ".join(str(result).split())


def test_two_bits():
    result = ff.discover(TWO_BITS, counts="n")
    assert isinstance(result, ff.inference.Inference) and result.order() == [("X", "Y"), ("X^Y", "Y")]
    assert (result.derived, result.primitive) == (("Y",), ("X", "X^Y"))
    assert [str(rule) for rule in result.before("X", "Y").rules] == ["X ⊥ X^Y", "X^Y not ⊥ X^Y"]
    assert not result.before("Y", "X") and not result.before("X", "X")
    assert not result.database.violations(result.before("Y", "X").countermodel)
    assert result.ask("Y never before X").confidence == result.before("X", "Y").confidence
    assert "Bayes factor 115" in str(result.explain("X", "Y"))
    assert str(result).startswith("Before:") and "proved" not in f"{result}{result.before('X', 'Y')}".lower()
    assert_evidence_holds(result)


def test_a_claim_needs_the_confidence_that_is_asked():
    assert 0.99 < ff.discover(TWO_BITS, counts="n").before("X", "Y").confidence < 0.995
    assert ff.discover(TWO_BITS, counts="n", confidence=0.99).order()
    assert not ff.discover(TWO_BITS, counts="n", confidence=0.995).order()


def test_not_rejecting_is_no_evidence():
    result = ff.discover(TWO_BITS | {"n": [560, 140, 60, 240]}, counts="n")
    assert not result.order() and not result.primitive and not result.derived
    assert "Y may be X with noise" in words(result) and "More rows would tell them apart" in words(result)
    assert_evidence_holds(result)


def test_example_2():
    result = ff.discover(as_counts(three_bits(0.3, 0.2, [0.2, 0.3, 0.5]), 10**7, seed=0), counts="n")
    assert set(result.order()) == {("X", "Y"), ("X^Y", "Y"), ("Y", "Z")}
    assert_evidence_holds(result)


def test_example_2_when_the_middle_variable_is_no_column():
    table = as_counts(three_bits(0.3, 0.2, [0.2, 0.3, 0.5]), 10**7, seed=0)
    table["V"] = table["X"] ^ table.pop("Y")
    assert set(ff.discover(table, counts="n").order()) == {("X", "V^X"), ("V", "V^X"), ("V^X", "Z")}


@pytest.mark.parametrize(("sign", "name"), [(1, "b-a"), (-1, "b+a")])
def test_modular_sums_keep_their_names(sign, name):
    chances = np.array([np.roll([0.7, 0.2, 0.1], sign * x) * p for x, p in enumerate([0.5, 0.3, 0.2])])
    assert ff.discover(expected_counts(chances), counts="n").order() == [("a", "b"), (name, "b")]
    assert not ff.discover(expected_counts(chances), counts="n", differences=False).order()


@pytest.mark.parametrize(("kind", "name"), [("channel", "noise"), ("copy", "copied")])
def test_variables_are_found_whatever_the_values_are_called(kind, name):
    network = random_network(5, 4, [kind], seed=3)
    table, generator = sample(network, 50_000, seed=0), np.random.default_rng(0)
    renamed = {column: generator.permutation(list("wxyz"))[codes] for column, codes in table.items()}
    result, edges = ff.discover(renamed), set(network.to_networkx().edges)
    assert edges <= among(result.pairs("proved"), table) == among(ff.discover(table).pairs("proved"), table)
    assert all(child in result.definitions[f"{name}({child})"] for _, child in edges)
    assert_evidence_holds(result)


@pytest.mark.parametrize("seed", range(6))
def test_claims_on_random_networks_are_true(seed):
    network = random_network(8, 2 + seed % 3, ["table", "channel", "copy"], seed=seed)
    result = ff.discover(sample(network, 30_000, seed=seed), conflicts=1000)
    true = set(nx.transitive_closure(network.to_networkx()).edges)
    assert among(result.pairs("proved"), network.nodes) <= true
    assert result.consistent and not true & set(result.never_before())


def test_trials_are_not_reversed_and_noise_is_found():
    generator = np.random.default_rng(0)

    def order(chances, rows):
        return ff.discover(as_counts(chances, rows, seed=generator), counts="n").order()

    trials = [order(trial(arms, 2, seed=generator), 10**5) for arms in (2, 3) for _ in range(60)]
    assert sum(("Y", "X") in run for run in trials) <= 1
    runs = [order(noisy_copy(*generator.uniform(0.1, 0.4, 2)), 10**5) for _ in range(40)]
    assert sum(("X", "Y") in run for run in runs) >= 36 and not any(("Y", "X") in run for run in runs)


def test_the_symmetry_of_even_bins_is_not_taken_for_noise():
    cause, noise = np.random.default_rng(0).normal(size=(2, 50_000))
    assert not ff.discover({"cause": np.digitize(cause, [-0.6, 0.6]), "effect": cause + noise > 0}).order()


def test_a_coincidence_among_plain_tables_is_taken_for_one():
    network = random_network(20, 2, ["table"], seed=0)
    table, generator = sample(network, 20_000, seed=0), np.random.default_rng(0)
    pair = {"X": generator.random(20_000) < 0.3}
    pair["Y"] = pair["X"] ^ (generator.random(20_000) < 0.2)
    assert ff.discover(pair).order() and not ff.discover(table | pair, conflicts=500).order()


def test_a_collider_gives_never_before():
    chances = np.outer([0.9, 0.1], [0.3, 0.7])[..., None] * [
        [[0.9, 0.1], [0.7, 0.3]],
        [[0.5, 0.5], [0.2, 0.8]],
    ]
    result = ff.discover(expected_counts(chances, 10**6), counts="n")
    assert not result.order() and result.never_before(implied=False) == [("c", "a"), ("c", "b")]
    assert "c never before a (confidence" in words(result)
    assert [pair for *pair, _ in result.to_dict()["never_before_confidence"]] == [["c", "a"], ["c", "b"]]


def test_paths_that_cancel_are_not_listed_as_never_before():
    generator = np.random.default_rng(0)
    a, first, second = generator.random((3, 10**5)) < [[0.3], [0.2], [0.1]]
    result = ff.discover({"a": a, "b": a ^ first, "c": first ^ second})
    assert result.ask("a _|_ c") and ("a", "c") not in result.never_before()


def test_the_attributes_that_a_class_reads_come_before_it():
    result = ff.discover(HERE / "monks.csv", conflicts=1000)
    for name, attributes in ("monk1", "125"), ("monk2", "123456"), ("monk3", "245"):
        assert {earlier[1] for earlier, later in result.pairs("proved") if later == name} == set(attributes)
    # The class reads only whether a5 is 1, and what tells 2 from 3 could be a factor of its own.
    assert result.before("a1", "monk1") and result.before("a5[1|2,3,4]", "monk1")
    assert ("a5", "monk1") not in result.pairs("proved")
    assert_evidence_holds(result)


def test_noise_in_a_design_with_one_row_a_cell_is_no_function():
    cells = np.indices([3] * 5).reshape(5, -1)
    outcome = np.random.default_rng(0).random(243) < 0.2 + 0.3 * cells[0]
    assert not ff.discover(dict(zip("abcde", cells, strict=True)) | {"outcome": outcome}).order()


def test_a_column_that_others_fix():
    table = TWO_BITS | {"V": [0, 1, 1, 0]}
    result = ff.discover(table, counts="n")
    assert (result.derived, result.primitive) == (("Y",), ("V", "X"))
    assert "no row is an exception" in str(result.before("X", "Y"))


def test_functions_that_could_be_written_in_terms_of_each_other():
    a, b = np.random.default_rng(0).integers(1, 7, (2, 5000))
    result = ff.discover({"a": a, "b": b, "sum": a + b, "max": np.maximum(a, b)}, conflicts=1000)
    assert set(result.order()) == set(itertools.product("ab", ["sum", "max"]))


@pytest.mark.parametrize("counts", [[10**5] * 4, [25_100, 24_950, 25_020, 24_930]])
def test_three_fair_bits_that_fix_each_other_have_no_order(counts):
    result = ff.discover(TWO_BITS | {"V": [0, 1, 1, 0], "n": counts}, counts="n")
    assert result.consistent and not result.order() and not result.primitive


@pytest.mark.parametrize("counts", [[350_000, 350_000, 150_000, 150_000], [10**6] * 4])
def test_a_fair_coin_is_orthogonal_to_an_unrelated_column(counts):
    result = ff.discover(TWO_BITS | {"n": counts}, counts="n")
    assert result.consistent and result.ask("X _|_ Y") and not result.order()


@pytest.mark.parametrize(
    "definition",
    [
        "Y - X",
        lambda X, Y: Y - X,
        (("X", "Y"), ff.Partition.from_key(itertools.product(range(2), range(3)), lambda c: c[1] - c[0])),
    ],
)
def test_own_features(definition):
    table = {"X": [0, 0, 1, 1], "Y": [0, 1, 1, 2], "n": [560_000, 140_000, 240_000, 60_000]}
    result = ff.discover(table, counts="n", features={"step": definition}, differences=False)
    assert result.order() == [("X", "Y"), ("step", "Y")]
    assert result.partition("step")[1].block_of((0, 1)) == {(0, 1), (1, 2)}
    assert_evidence_holds(result)


def test_a_feature_that_screens_its_column_off():
    chances = np.array([0.5, 0.3, 0.2])[:, None] * [[0.9, 0.1], [0.4, 0.6], [0.4, 0.6]]
    result = ff.discover(expected_counts(chances, 10**5), counts="n", features={"adult": "a > 0"})
    assert result.ask("a _|_ b | adult") and result.fit.equations()[1] == "b ~ table(adult)"
    assert result.fit.to_bayesian_network().table("b")[2] == pytest.approx([0.4, 0.6])
    assert_evidence_holds(result)


def test_a_feature_of_more_columns_than_a_subset():
    chances = reduce(np.multiply.outer, [np.array([1 - p, p]) for p in (0.1, 0.2, 0.3, 0.35)])
    result = ff.discover(
        expected_counts(chances), counts="n", features={"odd": "a ^ b ^ c ^ d"}, subset_size=2
    )
    assert (result.derived, len(result.order())) == (("odd",), 4)


def test_copies_are_one_partition_under_three_names():
    result = ff.discover(TWO_BITS | {"X2": TWO_BITS["X"], "X3": ["no", "no", "yes", "yes"]}, counts="n")
    assert result.database["X"] == result.database["X2"] == result.database["X3"]
    assert result.before("X3", "Y") and not result.before("X", "X2")


def test_constants_are_not_before_everything():
    result = ff.discover(TWO_BITS | {"C": [7] * 4}, counts="n", features={"K": "X < 5"})
    assert result.primitive == ("X", "X^Y") and "constant: C" in str(result)


def test_an_unseen_combination_stays_in_the_sample_space():
    assert len(ff.discover([(0, 0), (0, 1), (1, 1)] * 100).database.outcomes) == 4


@settings(max_examples=40)
@given(st.data())
def test_no_table_ends_in_a_conflict(data):
    cell = st.tuples(*[st.integers(0, data.draw(st.integers(1, 3)))] * data.draw(st.integers(2, 4)))
    rows = data.draw(st.dictionaries(cell, st.sampled_from([1, 2, 3, 6]), min_size=2, max_size=20))
    counts = np.array(list(rows.values())) * data.draw(st.sampled_from([1, 100, 10**9]))
    table = dict(zip("abcd", zip(*rows, strict=True), strict=False)) | {"n": counts}
    result = ff.discover(table, counts="n", conflicts=300)
    assert_evidence_holds(result)
    assert json.loads(json.dumps(result.to_dict()))["consistent"] and str(result)


def test_the_order_of_rows_and_columns_does_not_matter():
    frame = pd.DataFrame(as_counts(three_bits(0.3, 0.2, [0.2, 0.3, 0.5]), 10**7, seed=1))
    frame["Z"] = frame["Z"].map({0: "off", 1: "on"})
    shuffled = frame.sample(frac=1, random_state=0)[["Z", "n", "Y", "X"]]
    assert ff.discover(frame, counts="n").to_dict() == ff.discover(shuffled, counts="n").to_dict()


def test_the_hash_seed_does_not_matter():
    table = HERE / "monks.csv"
    command = [sys.executable, "-m", "factored", "discover", str(table), "--json", "--conflicts", "1000"]
    other = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True, check=True)
    assert json.loads(other.stdout) == ff.discover(table, conflicts=1000).to_dict()


@pytest.mark.parametrize("name", ["age band", "not", "if", "a`b", "X^Y", "0", "x | y", "true", "µ", "noise"])
def test_awkward_names_and_values_survive_saving(tmp_path, name):
    table = {name: ["(0, 18]", "(0, 18]", 'a "b"', 'a "b"'], "X": [0, 1, 0, 1], "n": TWO_BITS["n"]}
    for values in table[name], TWO_BITS["X"]:
        result = ff.discover(table | {name: values}, counts="n")
        result.save(tmp_path / "saved.toml")
        loaded = ff.load_database(tmp_path / "saved.toml")
        assert loaded.to_dict() == result.database.to_dict()
        assert set(loaded.to_dict()["variables"][name]) == set(values)
        assert result.before(name, "X") and ff.infer(loaded).before(name, "X") and str(result)


def test_a_wide_table_has_a_model_and_a_database(tmp_path):
    result = ff.discover(sample(random_network(40, 3, ["copy"], seed=0), 5000, seed=0), conflicts=2000)
    assert result.consistent and len(result.order()) > 60
    result.save(tmp_path / "saved.toml")
    assert ff.load_database(tmp_path / "saved.toml").rules == result.database.rules


def test_more_work_only_adds_claims():
    table = sample(random_network(8, 3, ["table", "channel"], seed=1), 20_000, seed=0)
    results = [ff.discover(table, conflicts=conflicts) for conflicts in (1, 30, 3000)]
    for less, more in itertools.pairwise(results):
        assert less.findings == more.findings and set(less.pairs("proved")) <= set(more.pairs("proved"))
        assert set(less.never_before()) <= set(more.never_before()) and set(less.primitive) <= set(
            more.primitive
        )
    assert len(results[0].pairs("proved")) < len(results[2].pairs("proved"))


def test_no_time_leaves_everything_unknown():
    result = ff.discover(TWO_BITS, counts="n", time_limit=0)
    assert (result.consistent, result.pairs("refuted"), result.order(), result.primitive) == (
        None,
        [],
        [],
        (),
    )
    assert "Time ran out" in str(result) and result.fit is None


@pytest.mark.parametrize("name", ["ucb_admissions.csv", "titanic.csv"])
def test_published_tables(name):
    result = ff.discover(HERE / name, counts="Freq")
    assert str(result).startswith("No variable was found to be before another.")
    assert_evidence_holds(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": {"V": "X ^ W"}}, "feature 'V': unknown column 'W'"),
        ({"features": {"X": "Y"}}, "a column has that name"),
        ({"features": {"V": 3}}, "expected an expression"),
        ({"features": {"V": (["X", "Y"], ff.Partition([[0], [1]]))}}, "a value for each of"),
        ({"features": ["X ^ Y"]}, "a mapping"),
        ({"subset_size": 1}, "subset_size"),
        ({"confidence": 95}, "confidence is above 0.5"),
        ({"confidence": float("nan")}, "confidence is above 0.5"),
        ({"columns": ["X"]}, "only the column 'X'"),
        ({"columns": ["X", "W"]}, "unknown column 'W'"),
        ({"time_limit": -1}, "time limit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.discover(TWO_BITS, counts="n", **options)


def test_examples(capsys):
    examples = HERE.parents[1] / "examples"
    runpy.run_path(str(examples / "blue_and_bleen.py"), run_name="__main__")
    ours, theirs, even = capsys.readouterr().out.split("\n== ")
    assert "Derived: bleen\nLook primitive: colour, number" in ours
    assert "Derived: bleen\nLook primitive: number, blue" in theirs
    assert "No model" in even
    runpy.run_path(str(examples / "time_from_a_table.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert "sent before received: Verified" in output and "received before logged: Verified" in output
