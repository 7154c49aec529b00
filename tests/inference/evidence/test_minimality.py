import pytest

import factored as ff
from factored.gallery.inference import database
from factored.inference import repairs
from tests.inference.evidence.databases import noise_network, noisy_path
from tests.inference.naive import BITS, XOR, is_consistent, known, random_database
from tests.naive import subsets


def test_an_inconsistent_database_proves_nothing():
    result = ff.infer(known("fair-coins"))
    assert (result.consistent, result.answers, result.order()) == (False, {}, [])
    data = result.to_dict()
    assert (data["consistent"], data["pairs"], data["conflict_is_minimal"]) == (False, [], True)
    assert data["conflict"] == ["X ⊥ Y", "X ⊥ V", "X not ⊥ X"]
    assert "before" not in str(result)
    with pytest.raises(ff.InconsistentError):
        result.before("X", "Y")
    with pytest.raises(ff.InconsistentError):
        ff.ask(known("fair-coins"), "X before X")


@pytest.mark.parametrize("seed", range(14))
def test_conflicts_and_repairs_agree_with_trying_every_subset(seed):
    db = random_database(seed, orthogonal=3)
    orthogonal = [rule for rule in db.rules if rule.relation == "⊥"]
    droppable = [
        dropped
        for dropped in subsets(orthogonal)
        if is_consistent(db, [r for r in db.rules if r not in dropped])
    ]
    found = repairs(db)
    assert found.is_complete
    assert [len(repair.dropped) for repair in found] == sorted(len(repair.dropped) for repair in found)
    assert {frozenset(r.dropped) for r in found} == {
        d for d in droppable if not any(e < d for e in droppable)
    }
    for repair in found:
        assert set(repair.inference.database.rules) == set(db.rules) - set(repair.dropped)
        assert repair.inference.pairs("proved") == ff.infer(repair.inference.database).pairs("proved")
    conflict = ff.infer(db).conflict
    assert (conflict is None) == (frozenset() in droppable)
    if conflict is not None:
        assert conflict.is_minimal
        assert all(is_consistent(db, part) == (len(part) < len(conflict)) for part in subsets(conflict))
        assert set(ff.verify(conflict.certificate).rules) == set(map(str, conflict))


@pytest.mark.parametrize(
    ("name", "question"),
    [("three-bits", "X before Y"), ("three-bits", "V before Z"), ("xor-chain", "P before C")],
)
def test_no_subset_of_the_rules_of_an_answer_proves_it(name, question):
    db = known(name)
    answer = ff.ask(db, question)
    assert answer.rules_are_minimal
    for part in subsets(answer.rules):
        again = ff.ask(db.with_rules(sorted(part, key=str)), question)
        assert bool(again) == (len(part) == len(answer.rules))


def test_repairs_say_when_they_cannot_help_or_were_cut_short():
    hopeless = repairs(ff.Database(BITS, XOR, ["X _|_ Y"], ["X _|_ Y | X"]))
    assert (len(hopeless), hopeless.is_complete) == (0, True)
    assert "cannot help" in str(hopeless)
    cut = repairs(database("fair-coins"), conflicts=1)
    assert not cut.is_complete
    assert "A limit cut the work short" in str(cut)


def test_a_conflict_may_need_that_all_outcomes_occur():
    db = ff.Database(BITS, XOR, ["X _|_ Y", "X _|_ V"], all_outcomes_occur=True)
    assert any(str(rule).endswith("occurs") for rule in ff.infer(db).conflict)
    assert str(ff.explain(db, "X", "Y")).endswith("So the rules have no model.")
    assert [list(map(str, repair.dropped)) for repair in repairs(db)] == [["X ⊥ V"], ["X ⊥ Y"]]


def test_a_wide_conflict_is_minimal_and_its_proof_stands_in_the_whole_database():
    db = noisy_path(30, further=["X20 _|_ X25"])
    conflict = ff.infer(db).conflict
    assert conflict.is_minimal and "X20 ⊥ X25" in map(str, conflict)
    assert set(ff.verify(conflict.certificate, database=db).rules) == set(map(str, conflict))


def test_rules_dropped_in_bulk_leave_a_proof():
    db = noise_network(0, 15, 3)
    answer = ff.ask(db, "N8 before X14", conflicts=1000)
    assert len(answer.rules) < len(answer.premises)
    assert ff.ask(db.with_rules(answer.rules), "N8 before X14", conflicts=1000)


def test_variables_that_where_ties_to_the_rules_are_kept():
    """Only through Z does X determine Y. Without Z, the first rule would seem to be needed."""
    db = ff.Database(
        dict.fromkeys(["X", "Y", "Z", *(f"other{i}" for i in range(20))], 2),
        not_orthogonal=["X _|_ X", "Y _|_ Y"],
        where="X == Z and Z == Y",
    )
    answer = ff.ask(db, "X not _|_ Y", conflicts=1000)
    assert answer.rules_are_minimal and len(answer.rules) == 1
