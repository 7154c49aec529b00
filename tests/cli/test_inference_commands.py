import itertools
import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import factored as ff
from factored.cli.main import main
from factored.gallery.inference import database

TWO, THREE, COINS = "example:two-bits", "example:three-bits", "example:fair-coins"
BITS = "[variables]\nX = [0, 1]\nY = [0, 1]\n"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def refusal(*arguments, status=2):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ")
    return line


def test_infer_shows_the_order_what_is_refuted_and_what_is_unknown():
    assert run("infer", THREE).split("\n\n") == [
        "The rules have a model.",
        "Proved (and 2 more by transitivity):\n  X before Y\n  V before Y\n  Y before Z",
        "Does not follow (each has a countermodel):\n"
        "  X before V\n  Y before X / V\n  Z before X / Y / V\n  V before X",
        "Unknown: nothing.\n",
    ]
    stopped = run("infer", TWO, "--time-limit", "0")
    assert stopped.startswith("No model of the rules was found, nor ruled out.\n\nProved: nothing.")
    assert "Unknown:\n  X before Y / V" in stopped
    assert "Stopped by the time limit" in stopped


def test_json_can_be_read_alone():
    data = json.loads(run("infer", TWO, "--json"))
    assert data == ff.infer(database("two-bits")).to_dict()
    assert (data["format"], data["version"], data["consistent"]) == (1, ff.__version__, True)
    assert data["outcomes"] == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert data["rules"] == {"orthogonal": ["X _|_ V"], "not_orthogonal": ["V _|_ V"]}
    assert data["pairs"][0] == {"earlier": "X", "later": "Y", "verdict": "proved"}
    assert "needs each" in json.loads(run("infer", TWO, "--json", "--explain", "X", "Y"))["explanation"]
    assert [json.loads(line)["file"] for line in run("infer", TWO, COINS, "--json").splitlines()] == [
        TWO,
        COINS,
    ]


def test_ask_shows_a_countermodel_as_a_table():
    lines = run("ask", TWO, "V before Y").splitlines()
    assert lines[0] == "V before Y: does not follow."
    assert lines[2].split() == ["b1", "|", "X", "Y", "V"]
    assert lines[5:] == ["Here h(V) = {b1} and h(Y) = {b1}. The histories h(V) and h(Y) are equal."]
    assert run("ask", TWO, "X before Y", "V weakly before Y").count("proved") == 2
    assert run("ask", TWO, "X before Y", "--explain") == run("infer", TWO, "--explain", "X", "Y")


@pytest.mark.parametrize("arguments", [["infer", COINS], ["ask", COINS, "X before Y"]])
def test_an_inconsistent_database_is_reported_as_that(arguments):
    assert run(*arguments).startswith("The database is inconsistent")
    assert "before" not in run(*arguments)
    explain = ["--explain", "X", "Y"] if arguments[0] == "infer" else ["--explain"]
    data = json.loads(run(*arguments, "--json", *explain))
    assert (data["consistent"], len(data["conflict"])) == (False, 3)
    assert data["explanation"].startswith("A contradiction follows")


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["infer", THREE], "  Y before Z\n"),
        (["infer", COINS], "The rules have no model."),
        (["ask", COINS, "X before Y"], "The rules have no model."),
        (["ask", TWO, "X before Y"], "Proved:\n  X before Y\nRules used:\n"),
        (["ask", TWO, "V before Y"], "Does not follow:\n  V before Y"),
    ],
)
def test_a_saved_certificate_verifies(arguments, shown):
    run(*arguments, "--certificate", "proof.json")
    assert shown in run("verify", "proof.json", "--database", arguments[1])


def test_a_wrong_certificate_is_rejected():
    run("ask", TWO, "X before Y", "--certificate", "proof.json")
    assert "another sample space" in refusal("verify", "proof.json", "--database", THREE, status=1)
    Path("proof.json").write_text(
        Path("proof.json").read_text("utf-8").replace("X before", "V before"), "utf-8"
    )
    assert "do not prove 'V before Y'" in refusal("verify", "proof.json", status=1)


@pytest.mark.parametrize("arguments", [["infer", TWO], ["ask", TWO, "X before Y"]])
def test_no_certificate_is_written_for_unknown(arguments):
    Path("proof.json").write_text("earlier work")
    assert "not written" in refusal(*arguments, "--time-limit", "0", "--certificate", "proof.json")
    assert Path("proof.json").read_text() == "earlier work"


def test_models():
    assert run("models", THREE).startswith("A smallest model, with 8 points:")
    listed = [json.loads(line) for line in run("models", TWO, "--shape", "2x2", "--json").splitlines()]
    assert len(listed) == len(list(ff.inference.models(database("two-bits"), (2, 2))))
    assert f"{len(listed)} models of shape 2x2" in run("models", TWO, "--shape", "2x2")


def test_check():
    assert run("check", THREE).splitlines() == [
        "The rules have a model.",
        "Not complete: no rule says whether X ⊥ Y.",
        "The rules settle all 34 statements about named variables.",
    ]
    assert "Without X ⊥ Y; Y ⊥ V: X before Y; V before Y" in run("check", COINS)
    assert run("check", TWO, "--time-limit", "0").startswith("No model of the rules was found")


@pytest.mark.parametrize("text", ['[space]\noutcomes = ["a", "b"]', "[variables]\nX = [0]"])
@pytest.mark.parametrize("command", ["infer", "check"])
def test_a_database_with_no_pairs(command, text):
    Path("db.toml").write_text(text)
    assert run(command, "db.toml").startswith("The rules have a model.")
    assert run("models", "db.toml").startswith("A smallest model, with 1 point")


@pytest.mark.parametrize(
    ("text", "entry", "cause"),
    [
        (BITS + '[rules]\northogonal = ["X _|_ y"]', "rule 1", "did you mean 'Y'?"),
        (BITS + '[rules]\northogonal = ["X _|_ Y", "X Y"]', "rule 2", "expected '_|_'"),
        (BITS + "[rules]\northogonl = []", "[rules]", "did you mean 'orthogonal'?"),
        (BITS + "[rule]", "section", "did you mean 'rules'?"),
        (BITS + "[derived]\nV = [0, 1]", "V", "4"),
        (BITS + '[derived]\nV = "9**9**9"', "V", "limit"),
        (BITS + "[derived]\nV = \"open('x')\"", "V", "open"),
        ("[variables]\nX = 2000\nY = 2000\n[rules]\northogonal = ['X _|_ Y']", "rule 1", "limit"),
        ("[variables", "TOML", "Expected"),
    ],
)
@pytest.mark.parametrize("command", [["infer"], ["ask", "X before Y"], ["models"], ["check"]])
def test_a_bad_file_gets_one_line_with_file_entry_and_cause(command, text, entry, cause):
    Path("db.toml").write_text(text)
    line = refusal(command[0], "db.toml", *command[1:])
    assert line.startswith("error: db.toml: ")
    assert entry in line
    assert cause in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["infer", "absent.toml"], "absent.toml: cannot read"),
        (["infer", "example:two"], "unknown example 'two'"),
        (["infer"], "Missing argument"),
        (["infr", TWO], "No such command"),
        (["infer", TWO, "--time-limit", "soon"], "--time-limit"),
        (["infer", TWO, "--time-limit", "nan"], "a time limit is"),
        (["infer", TWO, "--conflicts", "0"], "--conflicts"),
        (["infer", TWO, "--max-points", "99999"], "past the limit"),
        (["infer", TWO, "--explain", "X", "y"], f"{TWO}: unknown variable 'y'; did you mean 'Y'?"),
        (["infer", TWO, THREE, "--certificate", "proof.json"], "a single FILE"),
        (["infer", TWO, "--certificate", "absent/proof.json"], "folder does not exist"),
        (["infer", TWO, "--certificate", "."], "it is a folder"),
        (["infer", "db.toml", "--certificate", "./db.toml"], "overwrite the database"),
        (["infer", TWO, "--plot", "order.txt"], "order.txt"),
        (["ask", TWO, "X before W"], "unknown variable 'W'"),
        (["ask", TWO, "X", "before", "Y"], "put each question in quotes"),
        (["ask", TWO, "X before Y | V = 2"], "V: "),
        (["models", TWO, "--shape", "two"], "such as 2x2x3"),
        (["models", TWO, "--shape", "2x1"], "each 2 or more"),
        (["models", COINS], "inconsistent"),
        (["verify", "absent.json"], "cannot read"),
    ],
)
def test_bad_arguments_get_one_line(arguments, cause):
    assert cause in refusal(*arguments)


def test_dask_options_that_cannot_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "optional extra 'dask'" in refusal("infer", TWO, "--dask", "unused")
    assert "not both" in refusal("infer", TWO, "--dask", "unused", "--jobs", "2")


def test_a_wide_database_works_in_every_command(tmp_path):
    names = [f"x{i}" for i in range(30)]
    steps = list(itertools.pairwise(names))
    ff.Database(
        dict.fromkeys(names, 2),
        {f"n{b}": f"{a} ^ {b}" for a, b in steps},
        [f"{a} _|_ n{b}" for a, b in steps],
        nonconstant=[f"n{b}" for _, b in steps],
    ).save(file := str(tmp_path / "chain.toml"))
    certificate, budget = str(tmp_path / "proof.json"), ("--conflicts", "3000")
    assert "  x28 before x29\n" in run("infer", file, "--certificate", certificate, *budget)
    assert "  x0 before x29\n" in run("verify", certificate, "--database", file)
    assert "x3 before x5 follows from" in run("ask", file, "x3 before x5", "--explain")
    assert "does not follow" in run("ask", file, "x5 before x3")
    assert run("check", file, *budget).startswith("The rules have a model.\nNot complete: ")
    model = json.loads(run("models", file, "--json").splitlines()[-1])
    (tmp_path / "model.json").write_text(json.dumps(model), encoding="utf-8")
    start = ("--model", str(tmp_path / "model.json"), "--conflicts", "1")
    result = json.loads(run("infer", file, "--json", *start))
    assert (result["format"], result["models"], "outcomes" in result) == (2, [model], False)
