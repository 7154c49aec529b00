import json

import pytest
from click.testing import CliRunner

import factored as ff
from factored.cli.main import main

TABLE = "X,Y,n,p\n0,0,56000,0.56\n0,1,14000,0.14\n1,0,6000,0.06\n1,1,24000,0.24\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(TABLE)
    return lambda *arguments: CliRunner().invoke(
        main, ["discover", "table.csv", "--columns", "X, Y", *arguments]
    )


def test_the_certificate_is_accepted_with_the_saved_rules(run, tmp_path):
    outputs = ["--save", "r.toml", "--certificate", "c.json", "--plot", "o.svg", "--plot-fit", "f.svg"]
    text = run("--counts", "n", *outputs).output
    assert "X before Y  (confidence 99%)" in text and "Bayes factor 115 for independence" in text
    checked = CliRunner().invoke(main, ["verify", "c.json", "--database", "r.toml"])
    assert checked.exit_code == 0 and "X before Y" in checked.output
    assert (tmp_path / "o.svg").exists() and (tmp_path / "f.svg").exists()


def test_json_has_all_that_infer_prints(run):
    printed = json.loads(run("--counts", "n", "--json", "--save", "r.toml").output)
    inferred = ff.infer(ff.load_database("r.toml")).to_dict()
    assert set(inferred) <= set(printed)
    assert all(printed[key] == inferred[key] for key in ("rules", "variables", "consistent", "never_before"))
    assert [pair["verdict"] for pair in printed["pairs"]] == [pair["verdict"] for pair in inferred["pairs"]]
    assert printed["pairs"][0]["confidence"] > 0.99


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--probabilities", "p", "--feature", "same = X == Y"], "Look primitive: X, same"),
        (["--counts", "n", "--confidence", "0.999"], "No variable was found"),
        (["--counts", "n", "--randomised", "Y"], "No variable was found"),
        (["--counts", "n", "--rule", "X not _|_ Y"], "X before Y"),
        (["--counts", "n", "--explain", "X", "Y"], "follows from 2 rules"),
    ],
)
def test_flags(run, arguments, words):
    assert words in run(*arguments).output


@pytest.mark.parametrize(
    "arguments",
    [
        ["--counts", "m"],
        ["--save", "table.csv"],
        ["--tolerance", "0.1"],
        ["--probabilities", "p", "--confidence", "0.9"],
        ["--feature", "X == Y"],
        ["--counts", "n", "--rule", "X _|_ Y"],
        ["--counts", "n", "--explain", "X", "W"],
    ],
)
def test_bad_flags(run, arguments):
    failed = run(*arguments)
    assert failed.exit_code == 2 and "rror" in failed.output
