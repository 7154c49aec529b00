"""The ``factored`` command, and the exit status for each way in which it can end.

====  ==============================================================
0     The work was done, whatever the verdict.
1     A certificate was rejected. Nothing else ends with this status.
2     Bad input, a limit, or a file that could not be written.
70    A fault in the package.
130   Ctrl-C. Other signals give 128 and their number too.
====  ==============================================================
"""

import gc
import importlib
import os
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import click

from factored.base.errors import FactoredError
from factored.base.text import printable
from factored.base.version import __version__
from factored.cli import commands
from factored.cli.clock import OVERDUE, Terminated, take_over_process
from factored.cli.terminal import allow_any_encoding, note, with_flags

__all__ = ["main"]

_ERROR = 2
_FAULT = 70
_INTERRUPTED = 130


class _Commands(click.Group):
    """The subcommands in `factored.cli.commands`, with errors shown as one line."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        take_over_process()
        try:
            return super().__call__(*args, **kwargs)
        finally:
            _close_quietly(sys.stdout)
            _close_quietly(sys.stderr)
            gc.freeze()  # The process is ending, and a last search for cycles can take most of a second.

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        allow_any_encoding()
        with self._reporting(ctx, args):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with self._reporting(ctx, ctx.args):
            return super().invoke(ctx)

    @contextmanager
    def _reporting(self, ctx: click.Context, args: list[str]) -> Iterator[None]:
        first_word = args[0] if args else ""
        try:
            yield
        except (click.exceptions.Exit, click.exceptions.NoArgsIsHelpError):
            raise
        except FactoredError as error:
            note(f"error: {printable(with_flags(str(error), self._running(ctx, first_word)))}")
            ctx.exit(_ERROR)
        except (Exception, KeyboardInterrupt) as error:
            ctx.exit(_reported(error))

    def _running(self, ctx: click.Context, first_word: str) -> click.Command:
        """Return the subcommand that was called, which may be one of a group."""
        command = self.get_command(ctx, ctx.invoked_subcommand or "") or self
        return command.commands.get(first_word, command) if isinstance(command, click.Group) else command


def _reported(error: BaseException) -> int:
    """Say what ended the command, and return its exit status."""
    match error:
        case Terminated(is_overdue=True):
            note(OVERDUE)
        case Terminated():
            note("stopped")
            return 128 + error.signal_number
        case KeyboardInterrupt() | click.Abort():
            note("stopped")
            return _INTERRUPTED
        case click.UsageError(ctx=click.Context() as ctx):
            note(f"error: {printable(error.format_message())} (see '{ctx.command_path} --help')")
        case click.ClickException():
            note(f"error: {printable(error.format_message())}")
        case BrokenPipeError():  # The reader, such as `head`, has all that it wants.
            return 0
        case OSError():
            place = error.filename or "cannot write the output"
            note(f"error: {printable(place)}: {printable(error.strerror or error)}")
        case MemoryError():
            note("error: out of memory")
        case _:
            note("".join(traceback.format_exception(error)))
            note(f"error: this is a fault in factored {__version__}; please report it with the lines above")
            return _FAULT
    return _ERROR


def _close_quietly(stream: TextIO | None) -> None:
    """Drop what a broken stream still holds. Python would fail on it as it ends, and change the status."""
    if stream is None:
        return
    try:
        stream.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="factored")
def main() -> None:
    """Finite factored sets, temporal inference and causal abstraction."""
