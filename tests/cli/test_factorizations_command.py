import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import factored as ff
from factored.cli.commands import factorizations
from factored.cli.main import main
from factored.sets import FactorizationFamily

COMMAND = [sys.executable, "-m", "factored", "factorizations"]


def run(arguments):
    return CliRunner().invoke(main, ["factorizations", *arguments.split()])


def parsed(output):
    return [ff.FactoredSet(map(ff.Partition, json.loads(line))) for line in output.splitlines()]


@pytest.mark.parametrize("size", [0, 1, 2, 4, 6])
def test_lines_are_the_factorizations_in_set_notation(size):
    assert run(f"{size}").output.splitlines() == [str(F) for F in ff.factorizations(size)]


def test_counts():
    assert run("12 --count").output == "13638241\n"
    assert run("5040 --count").output == f"{ff.count_factorizations(5040)}\n"
    assert run("8 --count --by-shape").output == "8\t1\n2x4\t840\n2x2x2\t840\n"
    assert json.loads(run("4 --by-shape --json --shape 2,2").output) == {"shape": [2, 2], "count": 3}


def test_a_count_of_none_says_why():
    result = run("4 --containing a,a,a,b --count")
    assert (result.exit_code, result.stdout) == (0, "0\n")
    assert "all of one size" in result.stderr


def test_counts_by_shape_stop_at_the_time_limit_after_a_whole_line():
    result = run("12 --by-shape --time-limit 0")
    assert (result.exit_code, result.stdout) == (2, "12\t1\n")
    assert "the time limit passed after 1 line" in result.stderr


@pytest.mark.parametrize("shape", ["2,2,3", "3x2x2", "2X3X2", "(2,2,3)", "2×2×3"])
def test_shapes_as_people_type_them(shape):
    assert run(f"12 --count --shape {shape}").output == "9979200\n"


def test_ranges_samples_and_a_given_factor():
    family = FactorizationFamily(64)
    assert parsed(run("64 --json --start 1e80 --limit 2").output) == list(family.items(10**80, 10**80 + 2))
    assert parsed(run("64 --json --sample 3 --seed 5").output) == family.sample(3, seed=5)
    expected = ff.factorizations(4, containing=ff.Partition([[0, 3], [1, 2]]))
    assert parsed(run("4 --json --containing a,b,b,a").output) == list(expected)


@pytest.mark.parametrize(
    "arguments", ["0", "1", "8", "8 --start 830 --limit 20", "120 --start 1e150 --limit 3"]
)
def test_the_announced_size_is_exact(arguments, monkeypatch):
    monkeypatch.setattr(factorizations, "_ANNOUNCED_BYTES", 0)
    result = run(arguments)
    assert f"take {len(result.stdout):,} bytes" in result.stderr


def test_a_huge_listing_says_its_size_and_ends_quietly_with_its_reader():
    with subprocess.Popen([*COMMAND, "24"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"{{{0}, {1}, ")
        process.stdout.close()
        (note,) = process.stderr.readlines()
    assert b"4.45e+21 factorizations" in note
    assert process.returncode == 0


def test_a_huge_listing_into_a_file_is_refused(tmp_path):
    with (tmp_path / "all").open("w") as file:
        result = subprocess.run([*COMMAND, "24", "--time-limit", "1"], stdout=file, stderr=subprocess.PIPE)
    assert (result.returncode, (tmp_path / "all").read_text()) == (2, "")
    assert result.stderr.startswith(b"error: about 4.45e+21 factorizations take")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("four", "not a whole number"),
        ("4.5", "not a whole number"),
        ("nan", "not a whole number"),
        ("inf", "not a whole number"),
        ("1e999999999", "not a whole number"),
        ("1e9 --count", "past the limit"),
        ("4 --shape two", "sizes such as"),
        ("4 --shape 2,3", "multiply to 6"),
        ("4 --containing a,b", "each of the 4 elements"),
        ("4 --containing {0,1},{2,3}", "one label"),
        ("4 --containing a,a,a,b --sample 1", "all of one size"),
        ("4 --containing a,a,a,b", "these have 1 and 3 elements"),
        ("4 --containing a,a,a,a", "at least two blocks"),
        ("8 --containing a,a,b,b,c,c,d,d --shape 2,2,2", "4 blocks, and --shape has no factor"),
        ("4 --start 4", "below 4"),
        ("4 --count --sample 2", "choose one"),
        ("4 --seed 1", "goes with --sample"),
        ("4 --time-limit 0", "after 0 of 4 lines"),
    ],
)
def test_bad_requests_name_the_cause(arguments, message):
    result = run(arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
