"""What a command shows: results, notes and progress, in any encoding and in the words of its flags."""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import click

from factored.base.deadline import OutOfTimeError
from factored.base.progress import Progress, silent
from factored.base.text import counted, printable
from factored.cli.clock import is_late

__all__ = ["allow_any_encoding", "note", "print_lines", "printing_afterwards", "progress_bar", "with_flags"]

_IN_ASCII = {
    "⊥": "_|_",
    "⊆": "<=",
    "⊂": "<",
    "⊈": "not <=",
    "∈": "in",
    "∉": "not in",
    "∅": "{}",
    "∩": "&",
    "∪": "+",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "→": "->",
    "←": "<-",
    "⇒": "=>",
    "×": "x",
    "…": "...",
    "✓": "ok",
    "●": "*",
}
# A Python argument as messages name it: `columns=`, `missing="drop"`, `differences=False` or `max_points`.
_ARGUMENT = re.compile(
    r"""(?<![\w'"`/.-])(?P<name>[a-z_]+)(?:(?P<sign>=)(?P<value>'[^']*'|"[^"]*"|\w+)?|(?![\w'"`/]|\.\w))"""
)
_QUOTED_WORD = re.compile(r"""['"]\w+['"]""")
_CHARACTERS_AT_ONCE = 2**16


def allow_any_encoding() -> None:
    """Have the standard streams spell in ASCII what their encoding lacks."""
    codecs.register_error("factored-ascii", _spell_in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="factored-ascii")


def _spell_in_ascii(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(sign) or ascii(sign)[1:-1] for sign in lacking), error.end


def note(text: str) -> None:
    """Print a line on standard error. If nobody can read that, the command goes on."""
    with suppress(OSError):
        click.echo(text, err=True)


def print_lines(items: Iterable[object]) -> None:
    """Print a line for each item, and raise `OutOfTimeError` if ``--time-limit`` passes before the last."""
    batch: list[str] = []
    size = 0
    try:
        for done, item in enumerate(items):
            if done and is_late():
                raise OutOfTimeError(f"the time limit passed after {counted(done, 'line')}")
            batch.append(str(item))
            size += len(batch[-1])
            if size > _CHARACTERS_AT_ONCE or sys.stdout.isatty():
                text, batch, size = "\n".join(batch), [], 0
                click.echo(text)
    finally:
        if batch:
            click.echo("\n".join(batch))


@contextmanager
def printing_afterwards(text: object) -> Iterator[None]:
    """Print a result after the block, which writes the command's files.

    So a reader that has gone away costs no file, and a file that cannot be written costs no result.
    """
    shown = str(text)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            click.echo(shown)
        raise
    click.echo(shown)


def with_flags(text: str, command: click.Command | None = None) -> str:
    """Return a library's message with the Python arguments that it names spelled as the command's flags."""
    parameters = (command or click.get_current_context().command).params
    options = {option.name: option for option in parameters if isinstance(option, click.Option)}

    def as_flag(match: re.Match[str]) -> str:
        option, value = options.get(match["name"]), match["value"]
        is_plain_word = not match["sign"] and "_" not in match["name"]
        if option is None or is_plain_word:
            return match[0]
        if value == "False" and option.secondary_opts:
            return option.secondary_opts[0]
        flag = max(option.opts, key=len)
        if value is None or option.is_flag:
            return flag
        return f"{flag} {value[1:-1] if re.fullmatch(_QUOTED_WORD, value) else value}"

    return _ARGUMENT.sub(as_flag, text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a progress callback that draws a passing bar on standard error, if that is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        bar = display.add_task("", total=None)
        yield lambda task, done, total: display.update(
            bar, description=printable(task), completed=done, total=total
        )
