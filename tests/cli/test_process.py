"""What shows only in a process of its own: signals, terminals and hash seeds."""

import os
import pty
import signal
from contextlib import suppress
from itertools import combinations

import pytest

import factored as ff
from tests.cli.processes import python

# Wherever Home is 1, seventeen pigeons sit apart in sixteen holes. So there is no model, and the laws
# cannot count, so they have no short proof of that: this runs until it is stopped.
PIGEONS = [f"P{i}" for i in range(17)]
CLASHES = {f"{a}{b}": f"Home == 1 and {a} == {b}" for a, b in combinations(PIGEONS, 2)}
ENDLESS = ff.Database(
    dict.fromkeys(PIGEONS, range(16)) | {"Home": (0, 1)},
    CLASHES,
    orthogonal=[f"{clash} _|_ {clash}" for clash in CLASHES],
    nonconstant=["Home"],
)


SURVIVOR = """
import signal, sys, threading, time
import factored as ff
from factored.gallery import database

signal.signal(signal.SIGINT, signal.default_int_handler)
main, endless = threading.get_ident(), ff.load_database(sys.argv[1])
for presses in (1, 2, 2):
    left = [presses]

    def press(*_):
        while left[0]:
            left[0] -= 1
            signal.pthread_kill(main, signal.SIGINT)
            time.sleep(0.05)

    try:
        ff.infer(endless, time_limit=600, progress=press)
    except KeyboardInterrupt:
        print("stopped with", left[0], "left")
    print(ff.infer(database("two-bits")).order())
"""


def test_ctrl_c_once_or_twice_leaves_the_process_usable(tmp_path):
    ENDLESS.save(tmp_path / "endless.toml")
    with python("-c", SURVIVOR, tmp_path / "endless.toml") as process:
        assert process.communicate(timeout=120) == ("stopped with 0 left\n[('X', 'Y')]\n" * 3, "")
        assert process.returncode == 0


# A test runner in the background passes on "ignore Ctrl-C", which a user's shell does not.
COMMAND = """
import signal
from factored.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


@pytest.mark.parametrize(("files", "task"), [(1, b"looking for a first model"), (3, b"databases")])
def test_a_terminal_shows_progress_and_ctrl_c_stops_the_command(tmp_path, files, task):
    ENDLESS.save(tmp_path / "endless.toml")
    arguments = ["infer", *[tmp_path / "endless.toml"] * files, "--time-limit", "100", "--jobs", "2"]
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"}
    with python("-c", COMMAND, *arguments, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while task not in shown:
            shown += os.read(screen, 4096)
        os.killpg(process.pid, signal.SIGINT)
        with suppress(OSError):  # The end of a terminal is an error, and comes once the workers are gone too.
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        assert (process.wait(), process.stdout.read()) == (130, "")
    assert shown.endswith(b"stopped\r\n")
    assert b"Traceback" not in shown


def test_the_hash_seed_changes_nothing(tmp_path):
    outputs = []
    for seed in "12":
        path = tmp_path / f"{seed}.json"
        options = ["--json", "--explain", "Y", "Z", "--conflicts", "100000", "--certificate", path]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        with python("-m", "factored", "infer", "example:three-bits", *options, env=environment) as process:
            outputs.append((*process.communicate(), path.read_bytes()))
    assert outputs[0] == outputs[1]
    assert outputs[0][1] == ""
