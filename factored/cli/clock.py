"""Keeping a command to its ``--time-limit``, reading and printing included.

The work asks for `time_left` and stops by itself, with a result. Steps that cannot, such as parsing a huge
file, are ended a little later by a watchdog.
"""

import _thread
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, field

import click

from factored.base.deadline import Deadline

__all__ = [
    "OVERDUE",
    "Terminated",
    "is_late",
    "keep_time_for_writing",
    "start_clock",
    "take_over_process",
    "time_left",
]

OVERDUE = "error: the time limit passed before the work was done"

_OVERTIME = 0.6
"""The seconds past the limit in which a command may show what it has."""
_SHORT_LIMIT = 1.5
_TIME_TO_UNWIND = 0.2
_TICK = 0.02
_SHARE_FOR_WRITING = 0.1

_owns_process = threading.Event()
_overdue = threading.Event()


class Terminated(KeyboardInterrupt):
    """The command was told to end, by a signal or by its watchdog. All code unwinds as it does on Ctrl-C."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number
        self.is_overdue = _overdue.is_set()


@dataclass
class _Clock:
    started: float = field(default_factory=time.monotonic)
    deadline: Deadline = field(default_factory=Deadline)
    writes_files: bool = False


def _clock() -> _Clock:
    clock: _Clock = click.get_current_context().meta.setdefault(__name__, _Clock())
    return clock


def take_over_process() -> None:
    """Answer requests to end, and allow a watchdog. Only a program that is nothing but the command may."""

    def terminate(signal_number: int, frame: object) -> None:
        raise Terminated(signal_number)

    signal.signal(signal.SIGTERM, terminate)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # Not under nohup.
        signal.signal(signal.SIGHUP, terminate)
    _owns_process.set()


def start_clock(seconds: float | None) -> None:
    """Start the running command's clock, with the limit that its user gave, if any."""
    deadline = _clock().deadline = Deadline(seconds)
    if deadline.remaining < threading.TIMEOUT_MAX and _owns_process.is_set():
        finished = threading.Event()
        click.get_current_context().call_on_close(finished.set)
        threading.Thread(target=_watch, args=(deadline, finished), daemon=True).start()


def keep_time_for_writing() -> None:
    """Have `time_left` hold back a tenth of the limit, in which the command's files are made."""
    _clock().writes_files = True


def time_left(default: float | None = None) -> float | None:
    """Return the `time_limit` for the next piece of work: what is left of ``--time-limit`` or `default`."""
    clock = _clock()
    if clock.deadline.seconds is None:
        return None if default is None else max(0.0, clock.started + default - time.monotonic())
    limit = clock.deadline.seconds
    for_work = limit * (1 - _SHARE_FOR_WRITING) if clock.writes_files else limit
    return max(0.0, clock.started + for_work - time.monotonic())


def is_late() -> bool:
    """Return whether ``--time-limit`` has passed."""
    return _clock().deadline.expired


def _watch(deadline: Deadline, finished: threading.Event) -> None:
    if finished.wait(deadline.remaining):
        return
    overtime, last_look = 0.0, time.monotonic()
    while overtime < _OVERTIME:
        if finished.wait(_TICK):
            return
        now = time.monotonic()
        # Loading the libraries can take longer than a short limit, which would leave it with no result.
        if (deadline.seconds or 0) > _SHORT_LIMIT or not _is_importing():
            overtime += now - last_look
        last_look = now
    _overdue.set()
    if hasattr(signal, "pthread_kill"):  # Unlike the other way, this also ends a wait for input.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    else:
        _thread.interrupt_main(signal.SIGTERM)
    if not finished.wait(_TIME_TO_UNWIND):
        with suppress(OSError):
            os.write(2, f"{OVERDUE}\n".encode())
        os._exit(2)


def _is_importing() -> bool:
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return any("importlib._bootstrap" in frame.f_code.co_filename for stack in stacks for frame, _ in stack)
