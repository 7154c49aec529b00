"""What a theorem file says, and how it is written. None of this needs Lean."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import factored as ff
from factored.checker.laws import LAWS
from factored.checker.migration import stored_database
from factored.cli.main import main
from factored.databases.networks.model import NetworkModel
from factored.lean import export, write_library
from factored.lean.spelling import comment, identifiers, listing, value_terms
from factored.lean.statement import Statement
from tests.checker import test_tampering, test_windows
from tests.lean.samples import AWKWARD_NAMES, AWKWARD_VALUES

PROOFS = Path(__file__).parents[2] / "proofs"
PACKAGE = PROOFS / "lean"
EXAMPLE = test_tampering.EXAMPLE
TEXT = st.text(st.sampled_from("aX_'«»\\\"n\n-/#\ud800 "), min_size=1, max_size=4)


def definitions(database, *claims):
    statement = Statement(database, list(map(database.language.question, claims)))
    return "\n".join(statement.definitions()).split("\n")


def test_the_statement_reads_in_the_users_variables_and_rules():
    database = ff.Database(
        {"age band": ["young", "old"], "Dose": [0, 5, 10], "Ill": [False, True]},
        {"Risk": "Dose * Ill", "Unused": "not Ill"},
        where="Dose < 10 or `age band` == 'old'",
        orthogonal=["Dose _|_ Ill, `age band` | Risk, `age band` = old"],
        not_orthogonal=["Dose _|_ Risk | Ill = true"],
    )
    assert definitions(database) == [
        'def «age band» : Variable := .declared 0 ["young", "old"]',
        "def Dose : Variable := .declared 1 [0, 5, 10]",
        'def Ill : Variable := .declared 2 ["false", "true"]',
        "-- Risk = Dose * Ill",
        "def Risk : Variable := .derived [Dose, Ill] [0, 0, 0, 5, 0, 10]",
        "-- The parts of: where Dose < 10 or `age band` == 'old'",
        "def «where 1» : Variable := .derived [«age band», Dose] [",
        '  "true", "true", "false", "true", "true", "true"]',
        "def database : Database where",
        "  declared := [«age band», Dose, Ill]",
        '  constraints := [(«where 1», "true")]',
        '  rules := [⟪Dose ⊥ Ill, «age band» | Risk, «age band» = "old"⟫, ⟪Dose not ⊥ Risk | Ill = "true"⟫]',
    ]
    assert "-- Unused = not Ill" in definitions(database, "Unused before Dose")


def test_a_bare_space_may_have_a_variable_called_outcome():
    database = ff.Database(outcomes=["a", "b"], derived={"outcome": [1, 0]}, all_outcomes_occur=True)
    assert definitions(database, "outcome before outcome") == [
        'def «outcome\'» : Variable := .declared 0 ["a", "b"]',
        "def «outcome» : Variable := .derived [«outcome'»] [1, 0]",
        "def database : Database where",
        "  declared := [«outcome'»]",
        '  rules := [.occurs [(«outcome\'», "a")], .occurs [(«outcome\'», "b")]]',
    ]


def test_the_order_of_variables_is_the_certificates():
    text = export(test_windows.EXAMPLE).text
    assert re.findall(r"def (\w+) : Variable := .declared (\d)", text) == [("X", "0"), ("Y", "1"), ("W", "2")]


@given(st.lists(TEXT | st.sampled_from(AWKWARD_NAMES), unique=True))
def test_names_become_distinct_identifiers(names):
    written = list(identifiers(names).values())
    assert all(
        re.fullmatch("[A-Z][A-Za-z0-9_]*|«[^_«»][^«»]*»", name) and name.isprintable() for name in written
    )
    assert len({name.removeprefix("«").removesuffix("»") for name in written} - {"database"}) == len(names)


@given(st.lists(TEXT | st.sampled_from([*AWKWARD_VALUES, 1, "1", -1, "-1", (1, "a"), "true"]), unique=True))
def test_values_become_distinct_literals(values):
    terms = value_terms(values)
    assert all(re.fullmatch(r'\d+|"([^"\\]|\\["\\])*"', term) and term.isprintable() for term in terms)
    assert len(set(terms)) == len(values)


def test_comments_and_lists_keep_to_their_lines():
    assert all(line.startswith("-- ") for line in comment("word\naxiom no : False " * 20).split("\n"))
    lines = listing("start", map(str, range(200)), indent=2).split("\n")
    assert max(map(len, lines)) <= 100
    assert " ".join(map(str.strip, lines[1:])) == ", ".join(map(str, range(200))) + "]"


def test_a_wrong_certificate_is_not_exported():
    with pytest.raises(ff.CertificateError, match="do not prove"):
        export(EXAMPLE | {"proved": ["Y before X"]})


def test_a_large_proof_is_compiled_and_says_so():
    long = EXAMPLE | {"steps": EXAMPLE["steps"] * 200}
    file = export(long)
    assert file.compiled == ("Theorems.Certificate.proved",)
    assert "-- COMPILED EVALUATION proves `proved`." in file.text
    assert "every model satisfies X before Y  by compiled evaluation" in str(file)
    for small in (export(EXAMPLE), export(long, compiled=False)):
        assert not small.compiled
        assert "compiled" not in small.text.lower()


@pytest.mark.parametrize(
    ("spare", "left_out"), [(0, ()), (7, ("the rules have a model", "V before Y does not follow"))]
)
def test_a_network_is_listed_if_it_is_small_and_otherwise_said_to_be_left_out(spare, left_out):
    roots = [(name, 2, [], [[0, 1]]) for name in ("noise", "X", *(f"H{n}" for n in range(spare)))]
    network = NetworkModel([*roots, ("Y", 2, ["X", "noise"], [[0], [1], [1], [0]])])
    refuted = [{"claim": "V before Y", "model": 0}]
    copied = NetworkModel(
        [*roots[:1], ("X", 2, [], [[0]]), *roots[2:], ("H", 2, [], [[0, 1]]), network.nodes[-1]]
    )
    file = export(EXAMPLE | {"models": [copied.to_dict(), network.to_dict()], "refuted": refuted})
    assert file.left_out == left_out
    assert ("Left out for Lean: 2 findings" in file.text) == ("Left out" in str(file)) == bool(left_out)
    assert ('"outcomes":[[0,0],[1,1],[0,1],[1,0]]' in file.text) != bool(left_out)


def test_a_file_with_no_theorem_says_so():
    nodes = [(name, 2, [], [[0, 1]]) for name in "ABCDEFGHI"]
    database = {"variables": {name: [0, 1] for name in "ABCDEFGHI"}}
    file = export({"format": 1, "database": database, "models": [NetworkModel(nodes).to_dict()]})
    assert (file.theorems, file.left_out) == ((), ("the rules have a model",))
    assert "has no theorem" in str(file)


def test_large_tables_are_refused():
    database = ff.Database(
        {f"X{n}": [0, 1] for n in range(17)}, {"S": " + ".join(f"X{n}" for n in range(17))}
    )
    with pytest.raises(ff.LimitError, match="131,106 entries"):
        definitions(database, "S _|_ X0")


def test_the_library_is_written_whole_and_replaces_nothing(tmp_path):
    write_library(tmp_path / "new" / "library")
    write_library(folder := tmp_path / "new" / "library")
    for source in folder.rglob("*.lean"):
        assert source.read_bytes() == (PACKAGE / source.relative_to(folder)).read_bytes()
        for module in re.findall(r"(?m)^import (Factored\S*)", source.read_text(encoding="utf-8")):
            assert (folder / f"{module.replace('.', '/')}.lean").is_file()
    (tmp_path / "lean-toolchain").write_text("another", encoding="utf-8")
    with pytest.raises(ff.InputError, match="lean-toolchain: not written"):
        write_library(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"new", "lean-toolchain"}
    with pytest.raises(ff.InputError, match="cannot write the Lean library"):
        write_library(tmp_path / "lean-toolchain")


def test_the_command_replaces_only_its_own_files_and_writes_none_for_a_wrong_certificate(tmp_path):
    def verify(certificate, *options):
        ff.Certificate(certificate).save(tmp_path / "proof.json")
        return CliRunner().invoke(main, ["verify", str(tmp_path / "proof.json"), *map(str, options)])

    output = tmp_path / "two-bits.lean"
    assert verify(EXAMPLE | {"proved": ["Y before X"]}, "--lean", output).exit_code == 1
    assert not output.exists()
    long = EXAMPLE | {"steps": EXAMPLE["steps"] * 200}
    assert "by compiled evaluation" in verify(long, "--lean", output).output
    assert verify(long, "--lean", output, "--kernel-only").exit_code == 0
    assert output.read_text(encoding="utf-8") == export(long, name="TwoBits", compiled=False).text
    output.write_text("import Factored\n-- My own work.", encoding="utf-8")
    assert verify(EXAMPLE, "--lean", output).exit_code == 2
    assert output.read_text(encoding="utf-8").endswith("My own work.")
    assert verify(EXAMPLE, "--kernel-only").exit_code == 2


@pytest.mark.parametrize("path", sorted(PROOFS.glob("*.json")), ids=lambda path: path.stem)
def test_each_stored_certificate_has_a_stored_theorem_of_its_database(path):
    """If this fails, run `make -C proofs theorems`."""
    stored = (PACKAGE / "Theorems" / f"{path.stem.title().replace('-', '')}.lean").read_text(encoding="utf-8")
    database = stored_database(ff.Certificate.load(path).data)
    assert set(definitions(database)) <= set(stored.split("\n"))
    assert "⟪X before Y⟫" in stored.partition("theorem proved")[2]


def test_each_law_has_a_documented_theorem():
    sources = "".join(path.read_text(encoding="utf-8") for path in (PACKAGE / "Factored" / "Laws").iterdir())
    found = re.findall(r"(?s)/-- \*\*(\w+)\.\*\*.*?-/\ntheorem (?:Laws\.)?(\w+)", sources)
    assert sorted(found) == sorted((law, law) for law in LAWS)


def test_the_lean_sources_keep_to_100_columns():
    lines = (
        line
        for path in (PACKAGE / "Factored").rglob("*.lean")
        for line in path.read_text("utf-8").split("\n")
    )
    assert [line for line in lines if len(line) > 100] == []
