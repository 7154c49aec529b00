from contextlib import suppress

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import factored as ff
from factored import Database, InputError, LimitError
from factored.cli.main import main
from factored.databases import database

BITS = "[variables]\nrain = [0, 1]\nwet = [0, 1]\n"
DERIVED, RULES, SPACE = BITS + "[derived]\nW = ", BITS + "[rules]\n", BITS + "[space]\n"


def joined(count, sign):
    return sign.join(f"x{i}" for i in range(count))


def bits(count):
    return "[variables]\n" + "".join(f"x{i} = [0, 1]\n" for i in range(count))


BAD = [
    ("", "there is no sample space"),
    (SPACE + "outcomes = [1]", "there are two sample spaces"),
    ("[variables]\nage band = [0]", "not valid TOML: ", "line 2", "'age band = [0]'"),
    ("[variables]\nX =\u00a0[0]", "line 2", "\\xa0"),
    (BITS + "rain = [2]", "not valid TOML: Cannot overwrite a value"),
    (BITS.encode("utf-16"), "save the file as UTF-8"),
    ("format = 2\n[new]", "format 2 is unknown"),
    ("Format = 2\n" + BITS, "format 2 is unknown"),
    (BITS + "[rule]", "unknown section 'rule'; did you mean 'rules'?"),
    (RULES + "[RULES]", "the section 'rules' is given twice"),
    (RULES + "orthagonal = []", "[rules]: unknown key 'orthagonal'; did you mean 'orthogonal'?"),
    ("variables = 3", "[variables]: expected a table"),
    ("[variables]\nX = 2.5", "[variables] X: expected a size or a list of values"),
    ("[variables]\nX = []", "[variables] X: the list of values is empty"),
    ("[variables]\nX = [0, 0]", "[variables] X: the element 0 is given more than once"),
    ("[variables]\nX = [0.5]", "[variables] X: the value 0.5 is not an integer"),
    ('[variables]\n" " = [0]', "name must be text that is not blank"),
    (SPACE + 'where = "rain > 5"', "[space] where: no outcome satisfies 'rain > 5'"),
    (SPACE + "where = true", "[space] where: expected an expression in quotes"),
    (DERIVED + '"rian ^ wet"', "[derived] W: unknown variable 'rian'; did you mean 'rain'?"),
    (DERIVED + '"W"', "[derived] W: it is defined by itself"),
    (DERIVED + '"wet // rain"', "[derived] W: ", "where rain = 0, wet = 0", "by zero"),
    (DERIVED + '"9**9**9"', "[derived] W: ", "past the limit of 1024 bits"),
    (DERIVED + '"rain.real"', "[derived] W: this kind of expression is not allowed"),
    (DERIVED + "[0, 1, 1]", "[derived] W: there are 3 labels for 4 outcomes"),
    (DERIVED + "{block = []}", "did you mean 'blocks'?"),
    (DERIVED + "{blocks = [[0, 1], [1, 2, 3]]}", "the outcome (rain=0, wet=1) is in two blocks"),
    (DERIVED + "{blocks = [[0, 1], [2]]}", "the outcome (rain=1, wet=1) is in no block"),
    (DERIVED + "{blocks = [[0, 1, 2, 3], []]}", "block 2 is empty"),
    (DERIVED + "{blocks = [[[0, 2]]]}", "[0, 2] is not an outcome"),
    (DERIVED + "{blocks = [[{rain = [2]}]]}", "rain: unknown value [2]"),
    (DERIVED + "{blocks = [[0, 1], [2, 3]], values = [1, 1]}", "as many distinct values"),
    (BITS + '[derived]\nrain = "wet"', "[derived] rain: the name is already taken"),
    (RULES + 'orthogonal = ["rain ⊥ wet", "rain ⊥ Wet"]', "orthogonal, rule 2 'rain ⊥ Wet'", "mean 'wet'?"),
    (RULES + 'not_orthogonal = ["rain wet"]', "[rules] not_orthogonal, rule 1 'rain wet': expected '_|_'"),
    (RULES + 'orthogonal = ["rain ⊥ rain | wet = 2"]', "wet: unknown value '2'"),
    (RULES + 'orthogonal = ["rain ⊥ rain | wet = 0, wet = 1"]', "no outcome meets the condition"),
    (DERIVED + '"rain, wet"\n[rules]\northogonal = ["W ⊥ W | W = (0, 1)"]', "condition on each part"),
    (RULES + 'orthogonal = [{note = "x"}]', "the key 'rule' is missing"),
    (RULES + 'orthogonal = [{rule = "rain ⊥ wet", notes = ""}]', "did you mean 'note'?"),
    (RULES + 'orthogonal = [{rule = "rain ⊥ wet", note = 1}]', "a note is text"),
    (RULES + 'orthogonal = [["rain", "wet"]]', "expected text such as"),
    (RULES + 'nonconstant = ["snow"]', "[rules] nonconstant: unknown variable 'snow'"),
    (RULES + 'all_outcomes_occur = "no"', "[rules] all_outcomes_occur: expected true or false"),
]
PAST_LIMITS = [
    (
        bits(21) + f'[rules]\northogonal = ["{joined(21, ",")} ⊥ x0"]',
        "⊥ x0': the 21 variables that it reads have 2,097,152 joint values, past the limit of 1,048,576",
    ),
    (
        bits(90) + f'[derived]\nS = "{joined(90, "^")}"',
        "[derived] S: the 90 variables that it reads have about 1.24e+27",
    ),
    (bits(21) + f'[space]\nwhere = "{joined(21, "+")} > 1"', "[space] where: the 21 variables"),
    (bits(21) + "[derived]\nL = [0, 1]", "[derived] L: the 21 variables"),
    (bits(5001), "the variables are past the limit of 5,000"),
    (bits(13) + "[rules]\nall_outcomes_occur = true", "8,192 outcomes are past its limit of 4,096"),
    (
        bits(15) + f'[rules]\northogonal = ["x14 ⊥ x14 | {",".join(f"x{i}" for i in range(14))}"]',
        "has 16,384 blocks; on 32,768 outcomes the limit is 8,192",
    ),
    (f"[variables]\nX = [0x{'f' * 5000}]", "past the limit of 1024 bits"),
    ("meta = " + "[" * 5000, "nests too deeply"),
    (BITS + "[meta]\n" + "a." * 1500 + "a = 1", "nests too deeply"),
]


@pytest.mark.parametrize("case", BAD + PAST_LIMITS, ids=lambda case: case[-1])
def test_one_line_names_the_file_the_entry_and_the_cause(load, case):
    content, *parts = case
    with pytest.raises(LimitError if case in PAST_LIMITS else InputError) as caught:
        load(content)
    (line,) = str(caught.value).splitlines()
    assert "db.toml: " in line and all(part in line for part in parts), line


def test_the_command_exits_with_that_line(tmp_path):
    (path := tmp_path / "db.toml").write_text(DERIVED + '"9**9**9"')
    result = CliRunner().invoke(main, ["infer", str(path)])
    assert result.exit_code == 2 and result.output.startswith(f"error: {path}: [derived] W: ")
    assert result.output.count("\n") == 1


def test_missing_and_oversized_files(load, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"none\.toml: cannot read the file"):
        ff.load_database(tmp_path / "none.toml")
    monkeypatch.setattr(database, "MAX_FILE_BYTES", len(BITS))
    assert len(load(BITS).outcomes) == 4
    with pytest.raises(LimitError, match="the file is past the limit"):
        load(BITS + "\n")


def test_what_is_at_the_limits_is_read(load):
    assert load(bits(20) + '[rules]\northogonal = ["x0 ⊥ x1"]').language.whole.space.size == 2**20
    assert len(load(bits(12) + "[rules]\nall_outcomes_occur = true").rules) == 4096
    assert len(Database({f"c{i}": [0] for i in range(5000)}).names) == 5000
    with pytest.raises(LimitError):
        Database({"X": range(10**30)})


WORDS = [
    *("X", "Y", "W", "not", "before", "weakly", "never", "same history as", "given", "orthogonal to"),
    *("_|_", "⊥", "|", ",", "=", "1", "'a'", "true", "`", "`X`", "(", "\n"),
]
sentences = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)
almost_claims = st.builds(
    "{} X {} Y {}".format, *[st.lists(st.sampled_from(WORDS), max_size=2).map(" ".join)] * 3
)
DB = Database({"X": [0, 1], "Y": ["a", True]}, {"W": "X, Y"})


@settings(max_examples=400)
@given(sentences | almost_claims | st.text())
def test_any_rule_or_question_is_read_or_refused(text):
    with suppress(InputError):
        claim = DB.language.question(text)
        assert DB.language.question(claim.text) == claim
    with suppress(InputError):
        (rule,) = Database.from_dict(DB.to_dict() | {"rules": {"orthogonal": [text]}}).rules
        assert rule == DB.language.question(text)


KEYS = st.sampled_from(["X", "blocks", "values", "rule", "note", "outcome"])
junk = st.recursive(
    st.sampled_from([0, 1, 2, -1, True, 0.5, "", "X", "X _|_ X", "all", {}]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)
PLACES = [
    *(("variables", "X"), ("derived", "W"), ("space", "where"), ("space", "outcomes"), ("meta", "x")),
    *(("rules", key) for key in ("orthogonal", "not_orthogonal", "nonconstant", "all_outcomes_occur")),
]


@settings(max_examples=150)
@given(junk)
def test_any_data_in_any_place_is_read_or_refused(value):
    for section, key in PLACES:
        base = {} if key == "outcomes" else {"variables": {"X": [0, 1]}}
        for entries in value, {key: value}, {key: {"blocks": [value]}}:
            try:
                db = Database.from_dict(base | {section: entries})
            except InputError:
                continue
            assert Database.from_dict(db.to_dict()).to_dict() == db.to_dict()
