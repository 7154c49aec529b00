import datetime
import tomllib

import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import factored as ff
from factored import Database, InputError, Partition
from factored.base.statement import quoted
from factored.databases.column import spelled

BITS = "[variables]\nX = [0, 1]\nY = [0, 1]\n"
BARE = '[space]\noutcomes = ["00", "01", "10"]\n'
EVERYTHING = """\
format = 1

[meta]
seen = 2021-05-23
nested = {list = [1, 2.5]}

[variables]
rain = [false, true]
wet = [0, 1]
"age band" = ["(0, 18]", "(18, 65]", "âgé"]

[space]
where = "wet >= rain"

[derived]
late = "not young"
young = "`age band` == '(0, 18]'"
both = "rain, wet"
listed = [0, 1, 1, 2, 0, 1, 2, 2, "x"]
dry = {values = ["yes", "no"], blocks = [[{wet = 0}], [{wet = 1}]]}

[rules]
orthogonal = ["rain ⊥ young, late", {rule = 'rain _|_ listed | `age band` = "(0, 18]"', note = "seen"}]
not_orthogonal = ["both _|_ dry | young, rain = false"]
nonconstant = ["rain"]
all_outcomes_occur = true
"""


def texts(rules):
    return [str(rule) for rule in rules]


def meaning(db):
    """What a database says, apart from the order of its keys."""
    columns = db.language.whole.columns
    outcomes = range(len(db.outcomes))
    rows = sorted(repr(sorted((name, c.at(i)) for name, c in columns.items())) for i in outcomes)
    return rows, {(str(rule), rule.note) for rule in db.rules if rule.as_rule}, len(db.rules), db.meta


def test_the_sample_space_is_the_product_with_the_last_variable_fastest(load):
    db = load('[variables]\nX = [1, 0]\nY = ["a", true]\n')
    assert db.outcomes == ((1, "a"), (1, True), (0, "a"), (0, True))
    assert db["Y"].labels.tolist() == [0, 1, 0, 1] and "Y" in db and "Z" not in db


def test_where_keeps_the_outcomes_that_satisfy_it(load):
    assert load(BITS + '[space]\nwhere = "Y >= X"').outcomes == ((0, 0), (0, 1), (1, 1))
    assert load(BARE + "where = \"outcome[0] == '0'\"").outcomes == ("00", "01")


@pytest.mark.parametrize(
    "form",
    [
        '{blocks = [["00"], ["01", "10"]]}',
        "{blocks = [[1, 2], [0]]}",
        "[0, 1, 1]",
        '["no", "yes", "yes"]',
        "\"'1' in outcome\"",
    ],
)
def test_derived_forms_on_a_bare_space(load, form):
    db = load(f"{BARE}[derived]\nW = {form}")
    assert db.names == ("W",) and db["W"] == Partition([["00"], ["01", "10"]])


@pytest.mark.parametrize(
    "form",
    [
        "X & Y",
        [0, 0, 0, 1],
        np.array([5, 5, 5, 7]),
        lambda Y, X: X * Y,
        {"blocks": [[[0, 0], [0, 1], [1, 0]], [[1, 1]]]},
        {"blocks": [[{"X": 0}, {"Y": 0}], [{"X": 1, "Y": 1}]]},
        Partition([[(1, 1)], [(0, 0), (0, 1), (1, 0)]]),
        Partition.from_labels([0, 0, 0, 1]),
    ],
)
def test_derived_forms_on_a_product(form, tmp_path):
    db = Database({"X": [0, 1], "Y": range(2)}, {"W": form})
    db.save(tmp_path / "db.toml")
    for each in db, ff.load_database(tmp_path / "db.toml"):
        assert each["W"] == Partition([[(0, 0), (0, 1), (1, 0)], [(1, 1)]])


def test_integer_outcomes_are_values_and_not_numbers():
    db = Database(outcomes=[2, 0, 1], derived={"A": ["p", "q", "q"], "B": {"blocks": [[2], [0, 1]]}})
    assert db.outcomes == (2, 0, 1) and db["A"] == db["B"] == Partition([[2], [0, 1]])


def test_a_list_of_names_is_their_common_refinement(load):
    db = load(BITS + '[derived]\nW = "X, Y"')
    assert db["W"] == db["X"].common_refinement(db["Y"])


def test_shorthand_is_spelled_out(load):
    assert texts(load(BITS + '[rules]\nnonconstant = ["Y"]').rules) == ["Y not ⊥ Y"]
    assert texts(load(BITS + '[rules]\nnonconstant = "all"').rules) == ["X not ⊥ X", "Y not ⊥ Y"]
    occurring = load(BARE + "[rules]\nall_outcomes_occur = true").rules
    assert texts(occurring) == ['"00" occurs', '"01" occurs', '"10" occurs']


def test_rules_keep_their_notes_and_come_once(load):
    db = load(BITS + '[rules]\northogonal = [{rule = "X ⊥ Y", note = "why"}, "X_|_Y", "X ⊥ X | Y == 1"]')
    assert [(str(rule), rule.note) for rule in db.rules] == [("X ⊥ Y", "why"), ("X ⊥ X | Y = 1", None)]


@pytest.mark.parametrize(
    ("word", "value"), [("1", 1), ("'1'", "1"), ("a", "a"), ("-2", -2), ("False", False), ("0", False)]
)
def test_a_condition_names_one_value(word, value):
    values = [1, "1", "a", -2, False]
    db = Database({"Z": values}, orthogonal=[f"Z _|_ Z | Z = {word}"])
    (rule,) = db.rules
    assert db.language.whole.events(rule) == (1 << values.index(value),)


def test_everything_survives_saving_and_any_order_of_keys(load, tmp_path):
    db = load(EVERYTHING)
    assert db.meta["seen"] == datetime.date(2021, 5, 23) and db.outcomes[0] == (False, 0, "(0, 18]")
    db.save(path := tmp_path / "saved.toml")
    again = ff.load_database(path)
    assert again.to_dict() == db.to_dict() and meaning(again) == meaning(db)

    def reverse(data):
        if isinstance(data, dict):
            return {key: reverse(data[key]) for key in reversed(data)}
        return list(map(reverse, data)) if isinstance(data, list) else data

    reordered = load(tomli_w.dumps(reverse(tomllib.loads(path.read_text("utf-8")))))
    assert reordered.names[0] == "age band" and meaning(reordered) == meaning(db)


def test_a_bare_space_survives_saving(load):
    db = load(BARE + 'where = "outcome != \'01\'"\n[derived]\nW = {blocks = [["10"], ["00"]]}')
    again = load(tomli_w.dumps(db.to_dict()))
    assert again.outcomes == ("00", "10") and meaning(again) == meaning(db)


@given(
    st.lists(st.text(min_size=1).filter(str.strip), min_size=2, max_size=2, unique=True),
    st.lists(st.text() | st.integers() | st.booleans(), min_size=1, max_size=3, unique=True),
)
def test_any_names_and_values_survive_saving(names, values):
    first, second = names
    rule = f"{quoted(first)} _|_ {quoted(second)} | {quoted(first)} = {spelled(values[-1])}"
    db = Database({first: values}, {second: "`" + first.replace("`", "``") + "`"}, [rule])
    again = Database.from_dict(tomllib.loads(tomli_w.dumps(db.to_dict())))
    assert meaning(again) == meaning(db) and again[first] == again[second]
    assert again.language.whole.events(again.rules[0]) == (1 << len(values) - 1,)
    assert db.language.question(str(db.rules[0])) == db.rules[0]


def test_a_failed_save_loses_nothing(tmp_path):
    (path := tmp_path / "db.toml").write_text("precious")
    with pytest.raises(InputError, match=r"\[meta\]"):
        Database({"X": [0, 1]}, meta={"bad": object()}).save(path)
    assert path.read_text() == "precious" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "# A title\n\n" + text.replace("\n", "  \n\n\t"),
        lambda text: text.replace("[rules]", "[Rules]").replace("not_orthogonal", "NOT_ORTHOGONAL"),
        lambda text: text.replace("rain ⊥ young", "rain\u00a0⊥\u00a0young").rstrip(),
    ],
)
def test_files_as_people_save_them(load, change):
    assert load(change(EVERYTHING)).to_dict() == load(EVERYTHING).to_dict()


def test_with_rules_keeps_the_variables(load):
    db = load(EVERYTHING)
    other = db.with_rules([db.rules[1], "not wet _|_ wet"])
    assert texts(other.rules) == [str(db.rules[1]), "wet not ⊥ wet"] and len(db.rules) == 13
    assert meaning(Database.from_dict(other.to_dict())) == meaning(other)
    assert meaning(Database.from_dict(db.with_rules(db.rules).to_dict())) == meaning(db)
    with pytest.raises(InputError, match="is no rule"):
        db.with_rules(["rain before wet"])
    with pytest.raises(InputError, match="only be kept all together"):
        db.with_rules(db.rules[:-1])
