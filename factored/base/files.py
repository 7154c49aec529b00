"""Reading text, and writing files so that nothing is lost."""

import io
import mmap
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Literal, TypeAlias

from factored.base.errors import InputError, LimitError, located

__all__ = [
    "FileKind",
    "PathLike",
    "atomic_path",
    "check_output",
    "decoded",
    "input_name",
    "read_bytes",
    "read_text",
    "write_text",
]

PathLike: TypeAlias = str | os.PathLike[str]
FileKind: TypeAlias = Literal["certificate", "database", "picture", "Lean proof"]

# What marks each kind of text that the package writes, also after a user has edited or reformatted it.
_MARKS: dict[FileKind, re.Pattern[bytes]] = {
    "certificate": re.compile(rb'(?s)\A(\xef\xbb\xbf)?\s*\{(?=.*?"database"\s*:)(?=.*?"steps"\s*:)'),
    "database": re.compile(
        rb"(?m)^(\xef\xbb\xbf)?[ \t]*(\[ *(variables|space) *\]|(variables|space)(\.| *= *\{))"
    ),
    "Lean proof": re.compile(rb"\A(\xef\xbb\xbf)?-- Written by `factored verify --lean`"),
}
_PICTURE_SUFFIXES = {".svg", ".png", ".pdf"}


def input_name(path: PathLike) -> str:
    """Return what messages call a file that is read."""
    return "standard input" if path == "-" else str(path)


def read_bytes(path: PathLike, *, max_bytes: int) -> bytes:
    """Return the content of a file or a pipe, or for ``"-"`` of standard input."""
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            is_too_long = path != "-" and Path(path).stat().st_size > max_bytes
            content = b"" if is_too_long else stream.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{input_name(path)}: cannot read the file: {error.strerror}") from None
    if is_too_long or len(content) > max_bytes:
        raise LimitError(f"{input_name(path)}: the file is past the limit of {max_bytes:,} bytes")
    return content


def read_text(path: PathLike, *, max_bytes: int) -> str:
    """Return the text of what `read_bytes` reads: UTF-8, with or without a byte order mark."""
    content = read_bytes(path, max_bytes=max_bytes)
    with located(input_name(path)):
        return decoded(content)


def decoded(content: bytes) -> str:
    """Return UTF-8 as text, without a byte order mark and with a line feed at the end of each line."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not UTF-8 text; save the file as UTF-8") from None


def check_output(path: PathLike, kind: FileKind | None) -> None:
    """Raise `InputError` unless a file of this kind can be written at `path` with nothing lost.

    An output may replace an empty file or an earlier one of its own kind, unless that is write-protected.
    """
    with _writing(path):
        target = Path(os.path.realpath(path))
        _check_place(path, target)
        _check_kind(path, target, kind)


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch file of the same name, which replaces `path` only if the block succeeds.

    What it would replace must pass `check_output`.
    """
    with _writing(path):
        target = Path(os.path.realpath(path))
        _check_place(path, target)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".factored-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())  # Some file systems report a full disk no sooner.
            if target.exists():
                _check_kind(path, target, _kind_of(scratch))
                shutil.copymode(target, scratch)
            scratch.replace(target)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write the file: {error.strerror}") from None


def _check_place(path: PathLike, target: Path) -> None:
    if target.is_dir():
        raise InputError(f"{path}: cannot write there: it is a folder")
    if Path(path).exists() and not target.is_file():
        raise InputError(f"{path}: cannot write there: it is not a regular file")
    if not target.parent.is_dir():
        raise InputError(f"{path}: cannot write the file: its folder does not exist")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"{path}: cannot write the file: its folder is write-protected")
    # Renaming ignores a file's own protection, and so does `os.access` for the superuser.
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(f"{path}: not written, since the file is write-protected")


def _check_kind(path: PathLike, target: Path, kind: FileKind | None) -> None:
    if target.exists() and target.stat().st_size and (held := _kind_of(target)) != kind:
        content = f"a {held}" if held else f"something other than a {kind}"
        raise InputError(f"{path}: not written, since it holds {content}; choose another name, or delete it")


def _kind_of(file: Path) -> FileKind | None:
    if not file.stat().st_size:
        return None
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for kind, mark in _MARKS.items():
            if mark.search(content):
                return kind
    return "picture" if file.suffix.lower() in _PICTURE_SUFFIXES else None
