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

__all__ = [
    "MAX_ROWS",
    "Value",
    "is_blank",
    "number",
    "read_count",
    "read_probabilities",
    "read_values",
    "value_order",
]

Value: TypeAlias = int | str
MAX_ROWS = 10**12
"""The most rows that counts may add up to. Beyond it, floats blur the Bayes factors."""

_NUMBER = re.compile(r"[+-]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][+-]?\d{1,3})?", re.ASCII)
_PADDED = re.compile(r"0\d")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_FLOAT_DIGITS = range(15, 20)
"""How many significant digits programs write for a float: 15 in R, up to 17 in Python, 19 in numpy."""

# What programs write for a missing cell. Among words, most of these could be words themselves.
_GAP = re.compile(r"#n/a|<na>|\\n|#[a-z/0]+[!?]", re.IGNORECASE)
_GAP_AMONG_WORDS = re.compile(r"[?*]")
_GAP_AMONG_NUMBERS = re.compile(r"n[./]?a\.?|null|missing|[?*]|[-.–—]{1,3}", re.IGNORECASE)
_TRUTH_VALUES = ({"true"}, {"false"}, {"true", "false"}, {"t", "f"}, {"yes", "no"}, {"y", "n"})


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
    values = [None if is_blank(cell) else _plain(cell) for cell in cells]
    if typed:
        values = [unicodedata.normalize("NFC", v.strip()) if isinstance(v, str) else v for v in values]
    gaps = _gap_marks([value for value in values if value is not None], typed=typed)
    values = [None if value in gaps else value for value in values]
    present = [value for value in values if value is not None]
    if typed and all(number(value) is not None and not _PADDED.match(str(value)) for value in present):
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


def read_probabilities(cells: Sequence[Any], *, typed: bool, rounded: bool) -> list[Any]:
    """Return the distinct cells of a column of probabilities, as floats unless they are exact.

    They are not if they are said to be `rounded`, or were `typed` by a program with all digits of a float.
    """
    if typed:
        cells = list(map(_with_decimal_point, cells))
    numbers = list(map(number, cells))
    digits = [len(size.as_tuple().digits) for size in numbers if typed and isinstance(size, Decimal)]
    if rounded or max(digits, default=0) in _FLOAT_DIGITS:
        return [cell if size is None else float(size) for cell, size in zip(cells, numbers, strict=True)]
    return list(cells)


def value_order(value: Value) -> tuple[bool, Any, str]:
    """Sort numbers by size and then text, so that no result hangs on the order of the rows."""
    size = number(_with_decimal_point(value))
    return size is None, size or 0, repr(value)


def _gap_marks(values: Sequence[Value], *, typed: bool) -> set[Value]:
    """Return the values that, among the others of their column, stand for a missing one."""
    texts = [value for value in values if isinstance(value, str)]
    marks: set[Value] = {text for text in texts if _GAP.fullmatch(text) or _GAP_AMONG_NUMBERS.fullmatch(text)}
    others = [str(value) for value in values if value not in marks]
    are_numbers = all(number(_with_decimal_point(other)) is not None for other in others)
    if others and (are_numbers or set(map(str.lower, others)) in _TRUTH_VALUES):
        return marks
    signs = [text for text in texts if not any(map(str.isalnum, text))]
    lone_sign = signs if others and len(signs) == 1 and _GAP_AMONG_WORDS.fullmatch(signs[0]) else []
    return {*filter(_GAP.fullmatch, texts), *lone_sign} if typed else set()


def _with_decimal_point(cell: Any) -> Any:
    return (
        cell.replace(",", ".") if isinstance(cell, str) and _DECIMAL_COMMA.fullmatch(cell.strip()) else cell
    )


def _gist(value: Value) -> str:
    """Return what is left of a value without the slips of typing it."""
    visible = "".join(sign for sign in str(value) if unicodedata.category(sign) != "Cf")
    text = " ".join(unicodedata.normalize("NFKC", visible).split())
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
