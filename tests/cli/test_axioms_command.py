import json
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from factored.cli.main import main


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, ["axioms", *arguments], input=stdin, catch_exceptions=False)


def failing(*arguments, stdin=None):
    report = json.loads(run("check", "--json", *arguments, stdin=stdin).stdout)
    return {name for name, result in report["axioms"].items() if result["verdict"] != "proved"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["A _|_ B", "A ⊥ C"], {"composition"}),
        (["A _|_ B", "--one-way"], {"symmetry"}),
        (["--dag", "A -> B <- `C, D->`, B → E; F"], set()),
        (["--factors", "2,2"], {"intersection"}),
        (["--factors", "2x2", "--variables", "a,b"], set()),
        (["--factors", "x=2", "--define", "y = x", "--define", "z = y == 1"], {"intersection"}),
        (["--probabilities", "1/4, 0.25, 1/4, .25"], {"composition", "intersection"}),
        (["--factors", "2,2", "--probabilities", "1,1,1,1", "--define", "c = a ^ b"], {"composition"}),
        (["--factors", "2,2", "--define", "c = a ^ b"], set()),
    ],
)
def test_check(arguments, expected):
    assert failing(*arguments) == expected


def test_arrows_point_as_typed():
    from factored.cli.typed_relations import graph

    built = graph("A->B<-`C, D->`, E")
    assert (set(built.edges), len(built)) == ({("A", "B"), ("C, D->", "B")}, 4)


def test_a_closure_passes_the_check(tmp_path):
    path = tmp_path / "chain.txt"
    path.write_text("C _|_ A | B\nD _|_ A, B | C\n")
    listed = run("closure", "--file", str(path)).stdout
    assert len(listed.splitlines()) == 9
    assert run("closure", "--file", str(path), "--count", "--elementary").stdout == "7\n"
    assert failing("--file", "-", stdin=listed) == set()
    assert "decomposition" in failing("--file", str(path))


def test_implies():
    premises = ["X _|_ Y", "X _|_ W | Y"]
    assert "contraction 1, 2" in run("implies", *premises, "-c", "X _|_ Y, W").stdout
    answer = json.loads(run("implies", *premises, "-c", "Y _|_ W", "--json").stdout)
    assert (answer["verdict"], len(answer["counter_structure"])) == ("refuted", 4)


def test_count_and_list():
    assert run("count", "3", "--rules", "compositional-semigraphoid").stdout == "18\n"
    assert run("count", "4", "--rules", "dag", "--up-to-relabelling").stdout == "20\n"
    assert len(set(run("list", "3").stdout.splitlines())) == 22
    assert len(run("list", "5", "--limit", "3").stdout.splitlines()) == 3
    assert "2^80" in run("list", "5", "--time-limit", "0").stderr.splitlines()[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check"], "give one thing"),
        (["check", "A _|_ B", "--dag", "A->B"], "give one thing"),
        (["check", "--dag", "A -> B -> A"], "cycle"),
        (["check", "--dag", "A ->"], "expected a name"),
        (["check", "--dag", "A -> `B"], "never closed"),
        (["check", "--dag", "A <-> B"], "--dag"),
        (["check", "--factors", "two"], "expected a size"),
        (["check", "--factors", "x=2,x=3"], "taken"),
        (["check", "--factors", "2,2,2,2,2", "--exhaustive"], "triples"),
        (["check", "--factors", "2", "--define", "y"], "expected a name, '='"),
        (["check", "--factors", "2", "--define", "y = b"], "unknown variable 'b'"),
        (["check", "--factors", "2", "--probabilities", "1,1,1"], "3 probabilities for 2 points"),
        (["check", "--probabilities", "1/0"], "expected a number"),
        (["closure"], "give some statements"),
        (["closure", "--file", "no such file"], "cannot read"),
        (["count", "5"], "2^80"),
    ],
)
def test_errors_are_one_line(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_example(capsys):
    runpy.run_path(
        str(Path(__file__).parents[2] / "examples" / "semigraphoid_axioms.py"), run_name="__main__"
    )
    printed = capsys.readouterr().out
    for expected in ["all 203 partitions", "intersection fails", "composition fails", "composition 1, 2"]:
        assert expected in printed


DATABASE = """
[variables]
X = [0, 1]
Y = [0, 1]
W = [0, 1]
[rules]
orthogonal = ["X _|_ Y", "X _|_ W | Y"]
not_orthogonal = ["X _|_ X", "%s"]
"""


@pytest.mark.parametrize("option", [[], ["--file"]])
def test_a_database_stands_for_its_rules(tmp_path, option):
    path = tmp_path / "rules.toml"
    path.write_text(DATABASE % "Y _|_ W")
    assert "contradict no rule" in run("check", *option, str(path)).stdout
    listed = run("closure", *option, str(path))
    assert (len(listed.stdout.splitlines()), "left out 2 rules" in listed.stderr) == (5, True)
    assert run("implies", *option, str(path), "-c", "X _|_ W").stdout.startswith("X ⊥ W follows")
    path.write_text(DATABASE % "X _|_ W")
    assert 'contradict "X not ⊥ W": X ⊥ W follows' in run("check", *option, str(path)).stdout
    assert list(json.loads(run("check", *option, str(path), "--json").stdout)["contradicted"]) == [
        "X not ⊥ W"
    ]


def test_a_file_of_statements_needs_no_option(tmp_path):
    (tmp_path / "list").write_text("A _|_ B, C\n")
    assert run("closure", str(tmp_path / "list"), "--count").stdout == "5\n"


def test_a_long_closure_stops_printing_at_the_time_limit():
    mutual = [f"V{i} _|_ " + ", ".join(f"V{j}" for j in range(i)) for i in range(1, 13)]
    result = run("closure", *mutual, "--time-limit", "0.5")
    assert (result.exit_code, "the time limit passed" in result.stderr) == (2, True)
    assert len(result.stdout.splitlines()) < 10**6


def test_a_name_cannot_steer_the_terminal():
    assert "\x1b" not in run("closure", "`\x1b]0;title\x07` _|_ B").stdout
