"""What must hold before anything is drawn. This module does not import matplotlib."""

from pathlib import Path

from factored.base.errors import InputError, LimitError
from factored.base.extras import require
from factored.base.files import PathLike, check_output

__all__ = ["check_count", "check_path", "file_format", "require_matplotlib"]


def require_matplotlib() -> None:
    """Say how to install matplotlib, if it is missing."""
    require("matplotlib", needed_by="pictures", extra="plot")


def file_format(path: PathLike) -> str:
    """Return the format that a file's suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in {".svg", ".png", ".pdf"}:
        raise InputError(f"{path}: the name of a picture must end in .svg, .png or .pdf")
    return suffix[1:]


def check_path(path: PathLike | None) -> None:
    """Raise at once if no picture could be written to `path`, so that no long work is wasted on it.

    It checks that matplotlib is installed, that the suffix is ``.svg``, ``.png`` or ``.pdf``, and that the
    file would replace nothing but an earlier picture. None, which asks for no file, passes.

    Examples
    --------
    >>> check_path("order.svg")
    """
    if path is None:
        return
    require_matplotlib()
    file_format(path)
    check_output(path, "picture")


def check_count(count: int, things: str, limit: int, advice: str = "") -> None:
    """Refuse a picture that would hold too much to read."""
    if count > limit:
        raise LimitError(
            f"{count:,} {things} are past a picture's limit of {limit:,}{advice and '; ' + advice}"
        )
