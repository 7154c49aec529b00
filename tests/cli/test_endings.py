"""How a command's process ends: broken pipes, a full disk, signals and time limits."""

import os
import signal
from pathlib import Path

import pytest

import factored as ff
from tests.cli.processes import python

# Each job says that it runs, and then never ends.
STUCK_WORKERS = """
import multiprocessing, os, signal, time
from factored.cli.main import main
from factored.inference.tools import parallel

def stuck(*arguments, **options):
    os.write(1, b"working\\n")
    time.sleep(600)

multiprocessing.set_start_method("fork")
parallel.infer = stuck
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""

# Reading never ends, and in the second case not even an exception ends it.
STUCK_READING = """
import sys, time
from factored.cli.commands import infer
from factored.cli.main import main

def stuck(source):
    while True:
        try:
            time.sleep(600)
        except BaseException:
            if source == "yields":
                raise

infer.open_database = stuck
main()
"""


def ending(*arguments, **options):
    with python("-m", "factored", *arguments, **options) as process:
        return process.communicate(timeout=60)[1], process.returncode


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_reader_that_has_gone_costs_no_file_and_rejects_nothing(tmp_path, closed_pipe):
    proof = tmp_path / "proof.json"
    assert ending("infer", "example:two-bits", "--certificate", proof, stdout=closed_pipe) == ("", 0)
    assert ff.verify(proof).consistent
    assert ending("--help", stdout=closed_pipe) == ("", 0)
    assert ending("infer", "absent.toml", stderr=closed_pipe) == (None, 2)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["infer", "example:two-bits"], ["--version"]])
def test_a_full_disk_gets_one_line(arguments):
    with Path("/dev/full").open("w") as full:
        assert ending(*arguments, stdout=full) == (
            "error: cannot write the output: No space left on device\n",
            2,
        )


def test_a_file_is_not_shared_with_standard_output(tmp_path):
    with (path := tmp_path / "out").open("w") as output:
        message, status = ending("infer", "example:two-bits", "--certificate", path, stdout=output)
    assert ("standard output goes there too" in message, status) == (True, 2)


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [(os.kill, signal.SIGTERM, 143), (os.kill, signal.SIGKILL, -9), (os.killpg, signal.SIGINT, 130)],
    ids=["SIGTERM", "SIGKILL", "Ctrl-C"],
)
def test_no_worker_outlives_its_command(send, number, status):
    with python("-c", STUCK_WORKERS, "infer", *["example:two-bits"] * 12, "--jobs", "2") as process:
        assert [process.stdout.readline(), process.stdout.readline()] == ["working\n"] * 2
        send(process.pid, number)
        # The pipes close only when the workers, which share them, are gone too.
        assert process.communicate(timeout=60) == ("", "" if number == signal.SIGKILL else "stopped\n")
        assert process.returncode == status


@pytest.mark.parametrize("source", ["yields", "never yields"])
def test_a_step_that_ignores_the_time_limit_is_ended(source):
    with python("-c", STUCK_READING, "infer", source, "--time-limit", "0.1") as process:
        assert process.communicate(timeout=60) == (
            "",
            "error: the time limit passed before the work was done\n",
        )
        assert process.returncode == 2
