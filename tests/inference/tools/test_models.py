import itertools
import math
import random

import pytest

import factored as ff
from factored.gallery.inference import database
from factored.inference import determines, is_complete, models, smallest_model
from factored.inference.tools import completeness
from tests.inference.naive import BITS, XOR, all_models, canonical, holds, known, on_grid, random_database

THREE = ff.Database(outcomes=["a", "b", "c"], derived={"P": [0, 0, 1], "Q": [0, 1, 1]})
CASES = [
    *((known("two-bits"), shape) for shape in [(), (2,), (3,), (2, 2), (3, 2)]),
    *((random_database(seed, orthogonal=1, not_orthogonal=1), (2, 2)) for seed in range(6)),
    (known("fair-coins"), (2, 2)),
    (known("no-rules"), ()),
    (known("no-rules"), (2, 2)),
    (THREE.with_rules(["P not _|_ Q"]), (3, 2)),
    (ff.Database({"X": [0, 1]}, nonconstant="all"), (2, 2, 2)),
    (ff.Database({"X": [0, 1]}), (3, 3)),
    (ff.Database({"X": [0]}), (2, 2)),
    (ff.Database(BITS, where="X >= Y", not_orthogonal=["Y _|_ Y | X"]), (2, 2)),
]


@pytest.mark.parametrize(("db", "shape"), CASES)
def test_models_lists_each_once_up_to_renaming(db, shape):
    listed = [canonical(*on_grid(db, model)) for model in models(db, shape[::-1])]
    assert sorted(listed) == sorted({canonical(shape, numbers) for numbers in all_models(db, shape)})


@pytest.mark.parametrize("seed", range(16))
def test_no_model_is_smaller_than_the_smallest(seed):
    db = random_database(seed, orthogonal=seed % 2, not_orthogonal=1 + seed % 3)
    shapes = [(), (2,), (3,), (4,), (2, 2)]
    fewest = next((math.prod(shape) for shape in shapes if any(True for _ in all_models(db, shape))), None)
    if fewest is None:
        with pytest.raises(ff.InconsistentError):
            smallest_model(db)
    else:
        model = smallest_model(db)
        assert (len(model.outcomes), db.violations(model)) == (fewest, [])


def test_example_2_has_a_smaller_model_than_the_papers():
    db = database("three-bits")
    model = smallest_model(db)
    assert (model.factored_set.sizes, db.violations(model)) == ((2, 2, 2), [])
    assert not any(list(models(db, shape)) for shape in [(7,), (3, 2)])


def test_a_list_that_is_cut_short_raises():
    with pytest.raises(ff.UndecidedError):
        list(models(known("no-rules"), (2, 2), conflicts=50))
    with pytest.raises(ff.UndecidedError):
        smallest_model(database("three-bits"), time_limit=0)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_completeness_agrees_with_listing_every_triple(size):
    labels = {f"P{i}": partition.labels.tolist() for i, partition in enumerate(ff.partitions(size))}
    triples = [(*pair, z) for pair in itertools.combinations_with_replacement(labels, 2) for z in labels]
    rng = random.Random(size)
    choices = [triples, *(triples[:i] + triples[i + 1 :] for i in range(len(triples)))]
    choices += [rng.sample(triples, rng.randrange(len(triples))) for _ in range(20)]
    for kept in choices:
        rules = [f"{y} _|_ {x} | {z}" if rng.random() < 0.5 else f"{x} _|_ {y} | {z}" for x, y, z in kept]
        db = ff.Database(None, labels, rules[::2], rules[1::2], outcomes=range(size))
        report = is_complete(db)
        assert bool(report) == (len(kept) == len(triples))
        if not report:
            x, y, z = (next(name for name in labels if db[name] == part) for part in report.missing)
            assert not {(x, y, z), (y, x, z)} & set(kept)


@pytest.mark.parametrize("size", [2, 3, 40])
def test_rules_on_all_named_variables_do_not_make_a_database_complete(size):
    db = ff.Database(None, {"A": [0] + [1] * (size - 1)}, ["A _|_ A | A"], ["A _|_ A"], outcomes=range(size))
    assert any(partition != db["A"] for partition in is_complete(db).missing[:2])


def test_the_missing_triple_is_told_in_names():
    assert str(is_complete(database("three-bits"))) == "Not complete: no rule says whether X ⊥ Y."
    db = ff.Database(BITS, orthogonal=["X _|_ Y"], nonconstant="all")
    assert is_complete(db).statement == "X ⊥ Y | X"
    assert not is_complete(ff.Database(outcomes=["a", "b"]))


@pytest.mark.parametrize(
    "rules",
    [[], ["X _|_ V", "V not _|_ V"], ["X _|_ V", "V not _|_ V", "X not _|_ X"], ["X _|_ X", "Y _|_ Y"]],
)
def test_determines_agrees_with_comparing_all_small_models(rules):
    db = ff.Database(BITS, XOR).with_rules(rules)
    report, small = determines(db), list(all_models(db, (2, 2)))
    agreed = [all(holds(db, answer.claim, (2, 2), numbers) for numbers in small) for answer in report.answers]
    assert len(agreed) == 15
    assert list(map(bool, report.answers)) == agreed
    assert bool(report) == all(agreed)


def test_determines_is_unknown_unless_it_has_seen_every_statement(monkeypatch):
    assert determines(database("three-bits"), time_limit=0).consistent is None
    monkeypatch.setattr(completeness, "MAX_STATEMENTS", 3)
    report = determines(database("three-bits"))
    assert (report.verdict, report.consistent) == ("unknown", True)
