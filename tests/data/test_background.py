import numpy as np
import pytest

import factored as ff
from factored.gallery.samples import as_counts, noisy_copy, random_network, sample

FAIR_XOR = as_counts(noisy_copy(0.5, 0.2), 100_000, seed=0)


def test_knowing_what_was_randomised_settles_a_tie():
    unaided = ff.discover(FAIR_XOR, counts="n")
    assert not unaided.order() and "background knowledge would" in " ".join(str(unaided).split())
    assert ff.discover(FAIR_XOR, counts="n", randomised="X").before("X", "Y")
    assert ff.discover(FAIR_XOR, counts="n", randomised=["Y"]).before("Y", "X")


def test_randomised_columns_are_orthogonal_however_few_the_rows():
    generator = np.random.default_rng(0)
    drug, diet = generator.integers(0, 2, (2, 300))
    table = {"drug": drug, "diet": diet, "cured": generator.random(300) < 0.1 + 0.4 * drug + 0.4 * diet}
    assert not ff.discover(table, confidence=0.999).never_before()
    result = ff.discover(table, confidence=0.999, randomised=["drug", "diet"])
    assert {("cured", "drug"), ("cured", "diet")} <= set(result.never_before())
    assert "both were randomised" in str(result)


@pytest.mark.parametrize("seed", range(12))
def test_the_fit_is_a_model_of_any_rule_that_the_rows_allow(seed):
    generator = np.random.default_rng(seed)
    table = sample(random_network(5, 2, ["table"], seed=seed), 150, seed=seed)
    for sign in "_|_", "not _|_":
        x, y, z = generator.permutation(list(table))[:3]
        rule = f"{x} {sign} {y}" + (f" | {z}" if seed % 2 else "")
        try:
            result = ff.discover(table, rules=[rule], conflicts=500)
        except ff.InputError as error:
            assert sign == "_|_" and "contradicts" in str(error)
        else:
            assert result.consistent and result.ask(rule)
            assert not result.database.violations(result.fit.model)


def test_a_rule_may_spell_a_value_in_any_way_that_a_database_takes():
    table = FAIR_XOR | {"X": np.array(["off", "on"])[FAIR_XOR["X"]]}
    answer = ff.discover(table, counts="n", rules=["Y not _|_ Y | X = on"]).ask("Y not _|_ Y | X = on")
    assert [finding.evidence for finding in answer.findings] == ["given as background"]


def test_an_orthogonality_removes_a_weak_edge():
    table = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [31_000, 29_000, 20_250, 19_750]}
    assert any(ff.data.fit_network(table, counts="n").parents.values())
    assert not any(ff.data.fit_network(table, counts="n", rules="X _|_ Y").parents.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"randomised": ["X", "Y"]}, r"contradicts the rule X ⊥ Y \(both were randomised\): Bayes factor"),
        ({"randomised": "x"}, "randomised: unknown column 'x'"),
        ({"rules": ["X _|_ W"]}, "unknown variable 'W'"),
        ({"rules": ["X before Y"]}, "orthogonal, or that they are not"),
        ({"rules": ["X not _|_ Y", "Y _|_ X"]}, "and its opposite"),
        ({"rules": [3]}, "rule '3'"),
    ],
)
def test_bad_background(options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.discover(FAIR_XOR, counts="n", **options)
