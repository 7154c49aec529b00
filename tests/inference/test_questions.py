import itertools
import pickle
import runpy
from pathlib import Path

import pytest

import factored as ff
from factored.gallery.inference import database, database_names
from tests.inference.naive import BITS, XOR, holds, is_model, known, on_grid

BEFORE = {
    "two-bits": "XY",
    "three-bits": "VY VZ XY XZ YZ",
    "mod-5": "XY",
    "intersection": "XV",
    "no-intersection": "",
    "weak-transitivity": "XV",
    "xor-chain": "AB AC AD BC BD CD PC PD QC QD RD",
    "y-structure": "",
    "no-rules": "",
}
FILTERED = ff.Database(BITS | {"S": [0, 1]}, XOR, ["X _|_ V | S = 1"], ["V _|_ V | S = 1"])


@pytest.mark.parametrize("name", BEFORE)
def test_known_databases_are_decided_with_evidence(name):
    db = known(name)
    result = ff.infer(db, conflicts=500_000)
    assert result.consistent is True
    assert sorted(map("".join, result.pairs("proved"))) == BEFORE[name].split()
    assert not result.pairs("unknown")
    data = result.to_dict()
    assert [(p["earlier"], p["later"]) for p in data["pairs"]] == list(itertools.permutations(db.names, 2))
    models = [(model["sizes"], model["outcomes"]) for model in data["models"]]
    assert all(is_model(db, *model) for model in models)
    for pair in data["pairs"]:
        if pair["verdict"] == "refuted":
            assert not holds(db, db.language.pair(pair["earlier"], pair["later"]), *models[pair["model"]])
    checked = ff.verify(result.certificate, database=db)
    assert len(checked.proved) + len(checked.refuted) == len(data["pairs"]) + len(data["never_before"])


def test_the_order_leaves_out_what_transitivity_gives():
    result = ff.infer(known("xor-chain"))
    assert sorted(map("".join, result.order())) == ["AB", "BC", "CD", "PC", "QC", "RD"]
    assert "(and 5 more by transitivity)" in str(result)


@pytest.mark.parametrize(
    ("db", "proved", "refuted"),
    [
        (database("two-bits"), "X before Y", "V before Y"),
        (database("two-bits"), "V weakly before Y", "Y weakly before V"),
        (database("two-bits"), "Y never before X", "V never before Y"),
        (database("two-bits"), "X, V same history as Y", "V same history as Y"),
        (database("two-bits"), "V _|_ X", "X _|_ Y"),
        (database("two-bits"), "Y not _|_ V", "X not _|_ Y"),
        (database("three-bits"), "X, V _|_ Z | Y", "X _|_ Y | Z"),
        (database("three-bits"), "X not _|_ V | Y", "X not _|_ Z | Y"),
        (FILTERED, "X before Y | S = 1", "X before Y | S = 0"),
        (FILTERED, "V weakly before Y | S = 1", "X before Y"),
    ],
)
def test_each_kind_of_question_has_three_verdicts(db, proved, refuted):
    yes, no = ff.ask(db, proved), ff.ask(db, refuted)
    assert (bool(yes), bool(no), yes.countermodel, no.rules) == (True, False, None, ())
    assert ff.verify(yes.certificate, database=db).proved == (yes.question,)
    assert ff.verify(no.certificate, database=db).refuted == (no.question,)
    assert yes.explain().text.startswith(f"{yes.question} follows from")
    assert "does not follow" in str(no.explain())
    model = on_grid(db, no.countermodel)
    assert is_model(db, *model)
    assert not holds(db, no.claim, *model)
    for unknown in ff.ask_many(db, [proved, refuted], time_limit=0):
        assert (unknown.verdict, unknown.certificate, unknown.countermodel) == ("unknown", None, None)
        assert unknown.to_dict()["effort"]["stopped_by"] == "time limit"
        with pytest.raises(ff.UndecidedError):
            bool(unknown)


def test_a_failed_search_is_no_proof():
    answer = ff.ask(database("two-bits"), "X before V", max_points=2, conflicts=20_000)
    assert answer.verdict == "unknown"
    assert "The search ruled out the shapes 2" in str(answer)


def test_a_proof_without_a_model_is_marked_as_possibly_vacuous():
    result = ff.infer(database("two-bits"), max_points=1, conflicts=20_000)
    answer = result.before("X", "Y")
    assert result.consistent is None
    assert result.to_dict()["pairs"][0] == {
        "earlier": "X",
        "later": "Y",
        "verdict": "proved",
        "possibly_vacuous": True,
    }
    assert answer.to_dict()["possibly_vacuous"]
    assert all("vacuous" in str(x) for x in (result, answer, answer.explain(), ff.verify(answer.certificate)))


def test_a_budget_cuts_one_fixed_run_short():
    decided = set()
    for conflicts in (1, 300, 1000, 100_000):
        result = ff.infer(database("three-bits"), conflicts=conflicts)
        assert result.to_dict() == ff.infer(database("three-bits"), conflicts=conflicts).to_dict()
        now = {(pair, a.verdict) for pair, a in result.answers.items() if a.verdict != "unknown"}
        assert decided <= now
        assert result.effort.stopped_by == (None if len(now) == 12 else "conflict budget")
        decided = now
    assert len(decided) == 12


@pytest.mark.parametrize("name", ["three-bits", "weak-transitivity", "fair-coins"])
def test_the_order_of_keys_and_rules_changes_no_verdict(name):
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return value[::-1] if isinstance(value, list) else value

    first, second = (
        ff.infer(db) for db in (known(name), ff.Database.from_dict(backwards(known(name).to_dict())))
    )
    assert set(first.conflict or ()) == set(second.conflict or ())
    assert all(set(first.pairs(verdict)) == set(second.pairs(verdict)) for verdict in ff.Verdict)
    ff.verify(first.certificate, database=second.database)


def test_chosen_pairs():
    result = ff.infer(database("three-bits"), pairs=[("X", "Y"), ["Y", "X"]])
    assert [answer.verdict for answer in result.answers.values()] == ["proved", "refuted"]
    assert result.before("Z", "Z").verdict == "refuted"
    assert "Y before X" in str(ff.infer(database("three-bits"), pairs=[("Y", "X")]))
    with pytest.raises(ff.InputError, match="not among those asked"):
        result.before("X", "Z")


def test_a_countermodel_shows_the_histories_in_which_the_claim_fails():
    assert "h(V) = {b1} and h(Y) = {b1}" in str(ff.ask(database("two-bits"), "V before Y"))
    assert "No point has S=0" in str(ff.ask(FILTERED, "X before Y | S = 0"))


def test_a_pair_that_reads_too_much_for_one_window_is_refuted_all_the_same():
    db = ff.Database(dict.fromkeys("ABCD", 40), {"S": "A == B", "T": "C == D"})
    result = ff.infer(db, pairs=[("S", "T")], conflicts=5000)
    assert ff.verify(result.certificate).refuted == ("S before T",)
    assert result.ask("S before T").verdict == "refuted"


def test_models_to_start_from_are_used_and_checked():
    collider = ff.Database(dict.fromkeys("ABC", 2), {}, ["A _|_ B"], ["A _|_ C", "B _|_ C"])
    result = ff.infer(collider, models=[[("A", "C"), ("B", "C")]], conflicts=1)
    assert result.consistent
    assert result.pairs("unknown") == [("A", "C"), ("B", "C")]
    with pytest.raises(ff.InputError, match=r"models\[0\]: .* breaks the rule 'A ⊥ B'"):
        ff.infer(collider, models=[[("A", "C"), ("C", "B")]])
    with pytest.raises(ff.InputError, match="must be a list"):
        ff.infer(collider, models=result.models[0])


def test_results_survive_pickling():
    result = ff.infer(database("three-bits"))
    for _ in ("fresh", "with its evidence worked out"):
        copy = pickle.loads(pickle.dumps(result))  # noqa: S301
        assert (copy.to_dict(), str(copy), copy.models) == (result.to_dict(), str(result), result.models)
        assert copy.explain("X", "Y") == result.explain("X", "Y")
        assert copy.before("Z", "X").countermodel == result.before("Z", "X").countermodel
        assert ff.verify(copy.certificate) == ff.verify(result.certificate)
    with pytest.raises(ff.InconsistentError) as caught:
        ff.ask(database("fair-coins"), "X before Y")
    error = pickle.loads(pickle.dumps(caught.value))  # noqa: S301
    assert error.conflict.is_minimal
    assert ff.verify(error.conflict.certificate).consistent is False


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: ff.infer("two-bits.toml"), "read a file with load_database"),
        (lambda db: ff.infer(db, time_limit=-1), "a time limit is a number of seconds"),
        (lambda db: ff.infer(db, conflicts=0.5), "conflicts must be a whole number"),
        (lambda db: ff.infer(db, max_points=10**9), "past the limit"),
        (lambda db: ff.infer(db, pairs=("X", "Y")), "expected a pair of names"),
        (lambda db: ff.infer(db, pairs="XY"), "expected a list of pairs"),
        (lambda db: ff.infer(db).before("x", "Y"), "did you mean 'X'"),
        (lambda db: ff.infer(db).pairs("prooved"), "did you mean 'proved'"),
        (lambda db: ff.ask(db, "X after Y"), "expected"),
        (lambda db: ff.ask(db, "X before Y | V"), "name a value, as in V = 0"),
        (lambda db: ff.ask(db, ("X", "Y")), "expected text"),
        (lambda db: ff.ask_many(db, "X before Y"), "expected a list of questions"),
        (lambda db: ff.inference.ask_each(db, "X before Y"), "expected a list of questions"),
        (lambda db: ff.inference.infer_each(db), "expected a list of databases"),
        (lambda db: ff.inference.infer_each([db], executor=4), "expected an Executor"),
        (lambda db: ff.inference.models(db, (2, 1)), "each 2 or more"),
        (lambda db: ff.inference.models(db, 4), "a shape is a list"),
        (lambda db: ff.inference.models(db, (2,) * 13), "past the limit"),
        (lambda db: ff.inference.models(db, (20, 20)), "renamings"),
        (lambda db: ff.infer(ff.Database(BITS, {f"D{i}": "X" for i in range(2499)})), "chosen pairs"),
        (lambda db: database("two-bit"), "did you mean 'two-bits'"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(call, message):
    with pytest.raises(ff.InputError, match=message):
        call(database("two-bits"))


def test_every_database_of_the_gallery_loads():
    assert [len(database(name).rules) for name in database_names()] == [1081, 6, 78, 6, 2]


def test_the_example_on_filtered_data(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "filtered_data.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert "switch before lamp | logged = 1 follows from 2 rules" in output
    assert "switch before lamp: does not follow." in output
    assert "Verified" in output
