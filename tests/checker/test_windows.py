"""Format 2: atoms in windows, and files of format 1."""

import copy
import json
from pathlib import Path

import pytest

import factored as ff
from factored.checker.migration import upgraded

FIRST_FORMAT = sorted((Path(__file__).parent / "format-1").glob("*.json"))

# Example 1 among other variables, with each variable's atom in the window of its own scope.
EXAMPLE = {
    "format": 2,
    "database": {
        "variables": {"Y": [0, 1], "W": [0, 1, 2], "X": [0, 1]},
        "derived": {"V": "X ^ Y"},
        "space": {"where": "W != 2 or X == 1"},
        "rules": {"orthogonal": ["X _|_ V"]},
    },
    "variables": ["X", "Y", "W"],
    "windows": [["X"], ["Y"], ["X", "Y"], ["X", "W"], ["W"]],
    "proved": [{"claim": "X weakly before Y", "in": 2, "from": [[-5]]}],
    "atoms": [
        {"varies": ["1", "2"], "in": 0},  # 1: X
        {"varies": ["1", "2"], "in": 1},  # 2: Y
        {"varies": ["6", "9"], "in": 2},  # 3: V
        {"some": [1, 3]},  # 4: X and V are tied
        {"some": [1, -2]},  # 5: X beyond Y
        {"varies": ["3", "c"], "in": 2},  # 6: X again
        {"occurs": "4", "in": 4},  # 7: W = 2
        {"occurs": "2", "in": 0},  # 8: X = 1
    ],
    "steps": [
        {"clause": [-4], "by": "rule", "in": 2, "rule": "X ⊥ V"},
        {"clause": [-1, 6], "by": "identity", "in": 2},
        {"clause": [-6, 2, 3], "by": "closure", "in": 2},
        {"clause": [-1, -3, 4], "by": "witness"},
        {"clause": [-5], "by": "discharge", "demand": 5, "using": [2, 3, 4]},
        {"clause": [-7, 8], "by": "cover", "in": 3},
    ],
}


def changed(key, position=None, **entries):
    certificate = copy.deepcopy(EXAMPLE)
    (certificate[key] if position is None else certificate[key][position]).update(entries)
    return certificate


def with_step(**step):
    return EXAMPLE | {"steps": [*EXAMPLE["steps"], step]}


def test_the_untouched_certificate_stands_and_says_what_its_names_mean():
    assert str(ff.verify(EXAMPLE)).split("\n")[2:] == [
        "Proved:",
        "  X weakly before Y",
        "Rules used:",
        "  X ⊥ V",
        "The names mean:",
        "  X  takes the values 0, 1",
        "  Y  takes the values 0, 1",
        "  V  is X ^ Y",
        "Only outcomes count where W != 2 or X == 1",
        "This speaks of the certificate's own copy of the database. No other was compared with it.",
    ]
    database = ff.Database.from_dict(EXAMPLE["database"])
    assert str(ff.verify(EXAMPLE, database=database)).endswith("holds of the given database too.")


TAMPERED = {
    "equal masks of other variables": (with_step(clause=[-1, 2], by="identity", **{"in": 2}), "by identity"),
    "a law called an identity": (with_step(clause=[-1, 2, 3], by="identity", **{"in": 2}), "by identity"),
    "a window too narrow for an atom": (changed("steps", 2, **{"in": 0}), "reads 'Y', which is not in"),
    "a window too narrow for a rule": (
        with_step(clause=[-1], by="rule", rule="X ⊥ V", **{"in": 0}),
        "reads 'Y', which is not in",
    ),
    "a window too narrow for a claim": (changed("proved", 0, **{"in": 0}), "which is not in the window"),
    "a window that is not there": (changed("steps", 2, **{"in": -1}), "no window -1"),
    "a law without a window": (with_step(clause=[-6, 2, 3], by="closure"), "number of a window"),
    "an atom moved to another window": (changed("atoms", 1, **{"in": 0}), "do not prove"),
    "an atom without a window": (EXAMPLE | {"atoms": [{"varies": ["1", "2"]}]}, "atom 1 is malformed"),
    "an event past its window": (changed("atoms", 7, occurs="4"), "no event of its window"),
    "a window out of order": (EXAMPLE | {"windows": [["Y", "X"]]}, "window 0: .* order"),
    "a window of a derived variable": (EXAMPLE | {"windows": [["V"]]}, "'V' is no declared variable"),
    "another order of variables": (EXAMPLE | {"variables": ["Y", "X", "W"]}, "window 2: "),
    "a variable left out of the order": (EXAMPLE | {"variables": ["X", "Y"]}, "each once"),
    "a weaker filter": (changed("database", space={"where": "W != 2 or X >= 0"}), "by cover"),
    "a filter that the window does not hold": (
        changed("database", space={"where": "W != 2 or X == 1 or Y == 1"}),
        "by cover",
    ),
    "a claim from a clause that does not follow": (
        changed("proved", 0, claim="X not _|_ V", **{"from": [[4]]}),
        "do not prove",
    ),
    "a claim from the clause of another": (changed("proved", 0, claim="Y weakly before X"), "do not prove"),
    "a claim from no clause": (changed("proved", 0, **{"from": []}), "do not prove"),
    "a claim from a tautology": (changed("proved", 0, **{"from": [[5, -5]]}), "do not prove"),
    "half of a claim": (changed("proved", 0, claim="X before Y"), "do not prove"),
    "a claim under a key that is not read": (changed("proved", 0, also="Y before X"), "unknown key 'also'"),
    "a hint that leaves out a step": (changed("steps", 4, using=[3, 4]), "by discharge"),
    "a hint at the step itself": (changed("steps", 4, using=[2, 3, 4, 5]), "no earlier step 5"),
    "a hint that counts from the end": (changed("steps", 4, using=[-1]), "no earlier step -1"),
    "a remark in a step": (changed("steps", 0, shows="Y before X"), "unknown key 'shows'"),
}


@pytest.mark.parametrize(("certificate", "cause"), TAMPERED.values(), ids=TAMPERED)
def test_tampering_is_rejected_with_its_cause(certificate, cause):
    with pytest.raises(ff.CertificateError, match=cause):
        ff.verify(certificate)


@pytest.mark.parametrize("path", FIRST_FORMAT, ids=lambda path: path.stem)
def test_a_file_of_format_1_shows_all_that_it_did(path):
    data = json.loads(path.read_text(encoding="utf-8"))
    checked = ff.verify(path, database=ff.Database.from_dict(data["database"]))
    assert data["format"] == 1
    assert list(checked.proved) == data.get("proved", [])
    assert list(checked.refuted) == [entry["claim"] for entry in data.get("refuted", [])]
    assert checked.consistent is not data.get("inconsistent", False)
    assert ff.verify(json.loads(json.dumps(upgraded(data), sort_keys=True))) == checked


@pytest.mark.parametrize("path", FIRST_FORMAT, ids=lambda path: path.stem)
def test_the_order_of_keys_makes_no_difference(path):
    database = ff.Database.from_dict(json.loads(path.read_text(encoding="utf-8"))["database"])
    certificate = ff.infer(database, conflicts=20_000).certificate
    in_order = json.loads(json.dumps(certificate.to_dict(), sort_keys=True))
    reread = ff.Database.from_dict(in_order["database"])
    assert ff.verify(in_order) == ff.verify(certificate, database=reread) == ff.verify(certificate)


def test_a_bare_space_in_another_order_is_the_same_database():
    labels = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "V": [0, 1, 1, 0]}
    rules = {"orthogonal": ["X _|_ V"], "nonconstant": ["V"]}
    certificate = ff.infer(ff.Database(outcomes=list("abcd"), derived=labels, **rules)).certificate
    turned = {name: [*values[1:], values[0]] for name, values in labels.items()}
    assert ff.verify(certificate, database=ff.Database(outcomes=list("bcda"), derived=turned, **rules))
    with pytest.raises(ff.CertificateError, match="differently"):
        ff.verify(certificate, database=ff.Database(outcomes=list("bcda"), derived=labels, **rules))


@pytest.mark.parametrize("key", ['"proved": [], "format": 2', '"format": 2, "format": 2'])
def test_a_repeated_key_is_rejected(tmp_path, key):
    (tmp_path / "twice.json").write_text(json.dumps(EXAMPLE).replace('"format": 2', key), encoding="utf-8")
    with pytest.raises(ff.CertificateError, match="is given twice"):
        ff.verify(tmp_path / "twice.json")


def test_invisible_characters_are_shown():
    hidden = "X\u200b"
    database = ff.Database({"X": 2, hidden: 2}, {"V": f"`{hidden}`"}, ["X _|_ V"])
    text = str(ff.verify(ff.ask(database, f"X _|_ `{hidden}`").certificate))
    assert "\u200b" not in text
    assert text.count("\\u200b") == 3
