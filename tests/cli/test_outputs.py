"""What every command shares: outputs that lose nothing, any encoding, flags in messages, exit statuses."""

import json
import os
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import factored as ff
from factored.cli.main import main
from factored.cli.terminal import with_flags
from factored.gallery import database

TWO = "example:two-bits"


@pytest.fixture(autouse=True)
def in_a_folder_with_databases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.toml", "b.toml"):
        database("two-bits").save(name)


@pytest.mark.parametrize("command", [["infer", "b.toml"], ["ask", "b.toml", "Y before X"]])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--certificate", "a.toml"], "it holds a database"),
        (["--certificate", "hard-link"], "it holds a database"),
        (["--certificate", "x.svg", "--plot", "./x.svg"], "would overwrite the certificate"),
        (["--plot", "x.svg", "--certificate", "link-to-x"], "would overwrite the picture"),
        (["--certificate", "protected.svg"], "write-protected"),
        (["--plot", "protected.svg"], "write-protected"),
        (["--certificate", "-"], "name a file"),
        (["--certificate", os.devnull], "not a regular file"),
    ],
)
def test_an_output_that_would_lose_data_is_refused_before_any_work(command, options, cause):
    os.link("b.toml", "hard-link")
    Path("link-to-x").symlink_to("x.svg")
    Path("protected.svg").touch(0o444)
    before = {path: path.read_bytes() for path in Path().iterdir() if path.exists()}
    result = CliRunner().invoke(main, [*command, *options])
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir() if path.exists()} == before


def test_a_file_that_cannot_be_written_costs_no_result(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = CliRunner().invoke(main, ["infer", TWO, "--certificate", "proof.json"])
    assert (result.exit_code, "X before Y" in result.stdout) == (2, True)
    assert result.stderr == "error: proof.json: cannot write the file: No space left on device\n"


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "shift_jis", "cp437"])
def test_output_works_in_any_encoding(encoding):
    runner = CliRunner(charset=encoding)
    explained = runner.invoke(main, ["ask", TWO, "X before Y", "--explain", "--certificate", "proof.json"])
    assert explained.exit_code == 0
    assert "X _|_ V" in explained.stdout or "X ⊥ V" in explained.stdout
    assert "\\u" not in explained.stdout
    assert runner.invoke(main, ["verify", "proof.json"]).exit_code == 0
    ff.Database({"🙂": [0, 1], "Y": [0, 1]}).save("a.toml")
    assert "\\U0001f642" in runner.invoke(main, ["ask", "a.toml", "`🙂` before Y"]).stdout
    assert "🙂" in str(json.loads(runner.invoke(main, ["infer", "a.toml", "--json"]).stdout))


@pytest.mark.parametrize(
    ("error", "status", "shown"),
    [
        (KeyError("x"), 70, "a fault in factored"),
        (RecursionError(), 70, "a fault in factored"),
        (EOFError(), 70, "a fault in factored"),
        (MemoryError(), 2, "error: out of memory"),
        (PermissionError(13, "Permission denied", "x"), 2, "error: x: Permission denied"),
        (click.ClickException("no"), 2, "error: no"),
        (click.Abort(), 130, "stopped"),
    ],
)
def test_a_crash_is_never_a_rejection(monkeypatch, error, status, shown):
    def crash(*arguments, **options):
        raise error

    monkeypatch.setattr(main.get_command(None, "verify"), "callback", crash)
    result = CliRunner().invoke(main, ["verify", "a.toml"])
    assert result.exit_code == status
    assert shown in result.stderr


@click.command()
@click.option("--columns")
@click.option("--missing")
@click.option("--max-values")
@click.option("--feature", "features")
@click.option("--differences/--no-differences")
@click.option("-x", "--exhaustive", is_flag=True)
def sample_command(): ...


@pytest.mark.parametrize(
    ("message", "translated"),
    [
        ("choose some columns (columns=)", "choose some columns (--columns)"),
        ("drop them (missing='drop').", "drop them (--missing drop)."),
        ("say columns='a b'", "say --columns 'a b'"),
        (
            "max_values must be 1 or more; try max_values=9",
            "--max-values must be 1 or more; try --max-values 9",
        ),
        ("features=, differences=False or exhaustive=True", "--feature, --no-differences or --exhaustive"),
        ("column 'max_values' of max_values.csv; use do=", "column 'max_values' of max_values.csv; use do="),
    ],
)
def test_python_arguments_become_flags(message, translated):
    assert with_flags(message, sample_command) == translated


def test_errors_name_the_flags_of_the_command_that_ran(monkeypatch):
    def refuse(*arguments, **options):
        raise ff.InputError("give variables=")

    assert "--max-points is past" in CliRunner().invoke(main, ["infer", TWO, "--max-points", "99999"]).stderr
    monkeypatch.setattr(main.get_command(None, "axioms").commands["closure"], "callback", refuse)
    assert CliRunner().invoke(main, ["axioms", "closure"]).stderr == "error: give --variables\n"
