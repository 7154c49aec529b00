"""The options that commands share."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import click

from factored.base.errors import InputError
from factored.base.files import FileKind, check_output
from factored.cli.clock import keep_time_for_writing, start_clock, time_left

if TYPE_CHECKING:
    from factored.databases.database import Database

__all__ = [
    "InputFile",
    "OutputFile",
    "echo_json",
    "inference_time_left",
    "limits",
    "open_database",
    "spreading",
    "time_limit_option",
]

Command = TypeVar("Command", bound=Callable[..., Any])

_EXAMPLE = "example:"


class InputFile(click.Path):
    """The type of an argument that names a file to read, which no output of the run may then replace."""

    def __init__(self, role: str = "input") -> None:
        super().__init__()
        self._role = role

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        _claim(value, f"the {self._role}", ctx, is_output=False)
        return value


class OutputFile(click.Path):
    """The type of an option that names a file to write. Before any work, it refuses one that would lose data.

    That is an input, another output of the run, a write-protected file, or a file of another kind.
    """

    def __init__(self, kind: FileKind) -> None:
        super().__init__()
        self._kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if ctx is not None and ctx.resilient_parsing:  # The shell is completing a word.
            return value
        if value == "-":
            raise InputError(f"a {self._kind} cannot go to standard output; name a file")
        _claim(value, f"the {self._kind}", ctx, is_output=True)
        if self._kind == "picture":
            from factored.draw.output import check_path

            check_path(value)
        else:
            check_output(value, self._kind)
        keep_time_for_writing()
        return value


def _claim(path: str, role: str, ctx: click.Context | None, *, is_output: bool) -> None:
    """Note that the run uses a file. Only inputs may share one."""
    if ctx is None:
        return
    identity = _identity(path)
    if is_output and identity == _identity_of_standard_output():
        raise InputError(f"{path}: standard output goes there too; give {role} a file of its own")
    claims: dict[object, tuple[str, bool]] = ctx.meta.setdefault(__name__, {})
    if identity in claims:
        other, other_is_output = claims[identity]
        if is_output and other_is_output:
            raise InputError(f"{path}: {role} would overwrite {other}; give each a file of its own")
        if is_output or other_is_output:
            raise InputError(f"{path}: that would overwrite {other if is_output else role}")
    claims[identity] = role, is_output


def _identity(path: str) -> object:
    """Return what all names of one file share, links included."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def _identity_of_standard_output() -> object:
    with suppress(OSError, AttributeError):  # It may be closed, or no file at all.
        status = os.fstat(sys.stdout.fileno())
        return status.st_dev, status.st_ino
    return None


def time_limit_option(help_text: str = "Stop after this many seconds.") -> Callable[[Command], Command]:
    """Add ``--time-limit``, which the whole command then keeps. Its work asks `time_left` for its share."""
    return click.option(
        "--time-limit",
        type=click.FloatRange(min=0),
        metavar="S",
        help=help_text,
        expose_value=False,
        callback=lambda ctx, param, seconds: start_clock(seconds),
    )


def limits(command: Command) -> Command:
    """Add the options that limit inference."""
    conflicts = click.option(
        "--conflicts",
        type=click.IntRange(min=1),
        metavar="N",
        help="A budget in place of the clock: the same on any machine.",
    )
    return time_limit_option("Seconds; 30 by default.")(conflicts(command))


def inference_time_left() -> float | None:
    """Return the `time_limit` for the next piece of inference, in a command that has `limits`."""
    from factored.inference.api import DEFAULT_TIME_LIMIT

    has_budget = click.get_current_context().params["conflicts"] is not None
    return time_left(default=None if has_budget else DEFAULT_TIME_LIMIT)


def spreading(command: Command) -> Command:
    """Add the options that spread work over processes or a cluster."""
    jobs = click.option(
        "--jobs", type=click.IntRange(min=1), metavar="N", help="Use this many local processes."
    )
    dask = click.option("--dask", metavar="ADDRESS", help="Use the Dask scheduler at this address.")
    return jobs(dask(command))


def open_database(source: str) -> "Database":
    """Read a file, or the gallery's database for ``example:NAME``."""
    from factored.databases.database import load_database
    from factored.gallery.inference import database

    return database(source.removeprefix(_EXAMPLE)) if source.startswith(_EXAMPLE) else load_database(source)


def echo_json(data: object) -> None:
    """Print one JSON document."""
    click.echo(json.dumps(data))
