"""What the cells of a table stand for: values, counts, probabilities, or nothing."""

import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from factored.base.errors import InputError

__all__ = ["MAX_ROWS", "Value", "is_blank", "number", "read_count", "read_values", "value_order"]

Value: TypeAlias = int | str
MAX_ROWS = 10**12
"""The most rows that counts may add up to. Beyond it, floats blur the Bayes factors."""

_NUMBER = re.compile(r"[+-]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][+-]?\d{1,3})?", re.ASCII)
_PADDED = re.compile(r"0\d")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")
_GAP_AMONG_NUMBERS = re.compile(r"n/?a|#n/a|<na>|null|[?.-]|#[a-z/0]+[!?]", re.IGNORECASE)


def is_blank(cell: Any) -> bool:
    """Return whether a cell is empty or NaN."""
    if isinstance(cell, str):
        return cell.strip().lower() in {"", "nan"}
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def number(cell: Any) -> Any:
    """Return the number that a cell is or spells, or None."""
    if isinstance(cell, str):
        return Decimal(cell.strip()) if _NUMBER.fullmatch(cell.strip()) else None
    return cell if isinstance(cell, Real | Decimal) and math.isfinite(cell) else None


def read_count(cell: Any) -> int:
    """Return how many rows a cell counts."""
    count = number(cell)
    if count is None or (isinstance(cell, str) and _THOUSANDS.fullmatch(cell.strip())):
        raise InputError(f"{cell!r} is not a count; write whole numbers with no mark between the thousands")
    if count < 0 or count != int(count):
        raise InputError(f"{cell!r} is not a count of rows, which is a whole number from 0 up")
    return int(count)


def read_values(cells: Sequence[Any], *, typed: bool) -> list[Value | None]:
    """Return the value of each distinct cell of a column, or None where it is missing.

    Cells that were `typed` into a file are all text, so there ``1``, `` 1`` and ``1.0`` are one value.
    """
    values = [None if is_blank(cell) else cell.strip() if typed else _plain(cell) for cell in cells]
    words = {value for value in values if isinstance(value, str) and number(value) is None}
    has_numbers = any(number(value) is not None for value in values)
    if has_numbers and all(map(_GAP_AMONG_NUMBERS.fullmatch, words)):
        values = [None if value in words else value for value in values]
        if typed and not any(_PADDED.match(str(value)) for value in values):
            values = [None if value is None else _plain(number(value)) for value in values]
    spellings: dict[Any, Any] = {}
    for cell, value in zip(cells, values, strict=True):
        if value is None:
            continue
        # Objects that are read as one text would silently merge, and slips of typing silently split.
        key, spelling = (_gist(value), value) if typed else (value, cell)
        if (other := spellings.setdefault(key, spelling)) != spelling:
            first, second = sorted(map(repr, [other, spelling]))
            raise InputError(
                f"{first} and {second} may be one value or two; spell them alike, or further apart"
            )
    return values


def value_order(value: Value) -> tuple[bool, Any, str]:
    """Sort numbers by size and then text, so that no result hangs on the order of the rows."""
    size = number(value)
    return size is None, size or 0, repr(value)


def _gist(value: Value) -> str:
    """Return what is left of a value without the slips of typing it."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    return text if len(text) == 1 else text.casefold().removesuffix(".")  # Alleles a and A do differ.


def _plain(cell: Any) -> Value:
    """Return a cell as a value that a database can hold."""
    cell = cell.item() if isinstance(cell, np.number | np.bool_ | np.str_) else cell
    if isinstance(cell, int | str):
        return cell
    if number(cell) is not None:
        return (
            int(cell) if cell == int(cell) else str(cell.normalize() if isinstance(cell, Decimal) else cell)
        )
    if isinstance(cell, frozenset):
        return "{" + ", ".join(sorted(map(repr, cell))) + "}"
    return str(cell)
