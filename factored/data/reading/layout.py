"""Telling the header and the data of a typed table from what people put around them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from factored.base.errors import InputError
from factored.data.reading.cells import is_blank, number
from factored.data.reading.raw_table import RawTable, compact_column
from factored.databases.column import Column
from factored.lattice.ground import Indices

__all__ = ["TextCells", "raw_table_in"]

_FEW_ROWS = 4
"""In so few rows, values that never recur say nothing."""


@dataclass(frozen=True)
class TextCells:
    """Cells of text, from the first row that spans the table.

    Attributes
    ----------
    above
        The row before that one, if it has several cells: a title, or a header over named rows.
    columns
    lines
        The line on which each row starts.
    """

    above: list[str]
    columns: list[Column]
    lines: Indices


def raw_table_in(text: TextCells, unit: str = "line") -> RawTable:
    """Leave out empty rows and columns, repeats of the header, and the names of rows. Check the header."""
    is_data = np.ones(len(text.lines), dtype=np.bool_)
    is_data[_rows_where(text.columns, lambda position, cell: not cell.strip())] = False
    top = f"{unit} {text.lines[0]:,}"
    if _has_named_rows(text, np.flatnonzero(is_data), top):
        header, top = ["", *(name.strip() for name in text.above)], "the header"
    else:
        header = [column.at(0).strip() for column in text.columns]
        repeats = _rows_where(text.columns, lambda position, cell: cell.strip() == header[position])
        if len(repeats) > 1 and all(number(name) is not None for name in header):
            raise _no_header(top)
        is_data[repeats] = False
    rows = np.flatnonzero(is_data)
    names: list[str] = []
    columns: list[Column] = []
    for name, whole in zip(header, text.columns, strict=True):
        column = compact_column(list(whole.values), whole.codes[is_data])
        numbers_the_rows = not columns and len(column.values) == len(rows)
        if name or not (numbers_the_rows or all(map(is_blank, column.values))):
            names.append(name)
            columns.append(column)
    raw = RawTable(names, columns, is_typed=True, row_numbers=text.lines[rows], unit=unit)
    if len(rows):
        _check_header(raw, top, is_under_cells=bool(text.above) and top != "the header")
    return raw


def _rows_where(columns: list[Column], test: Callable[[int, str], bool]) -> Indices:
    """Return the rows in which every cell passes a test, which is given its column's position too."""
    rows = np.arange(len(columns[0].codes))
    for position, column in enumerate(columns):
        if not len(rows):
            break
        rows = rows[np.array([test(position, cell) for cell in column.values])[column.codes[rows]]]
    return rows


def _has_named_rows(text: TextCells, rows: Indices, top: str) -> bool:
    """Return whether the row above is a header with no cell over the rows' names, as R writes it."""
    if len(text.above) != len(text.columns) - 1 or len(np.unique(text.columns[0].codes[rows])) < len(rows):
        return False
    columns = [compact_column(list(column.values), column.codes[rows]) for column in text.columns]
    if not all(map(_opens_with_a_heading, columns)):
        return True
    if not any(number(column.at(-1)) is not None for column in columns):
        raise InputError(f"{top} and the row above it both look like headers; keep one")
    return False


def _check_header(raw: RawTable, top: str, *, is_under_cells: bool) -> None:
    """Refuse a header that is a row of data, and a first row that is a second header."""
    named = zip(raw.names, raw.columns, strict=True)
    among_values = [name for name, column in named if name in map(str.strip, column.values)]
    is_numbered = raw.names == [str(position) for position in range(len(raw.names))]
    others_are_numbers = all(number(name) is not None for name in set(raw.names) - set(among_values))
    is_suspect = (
        is_under_cells or others_are_numbers or any(number(name) is not None for name in among_values)
    )
    if len(among_values) == len(raw.names) or (any(among_values) and is_suspect and not is_numbered):
        raise _no_header(top)
    if len(raw.columns[0].codes) > _FEW_ROWS and all(map(_opens_with_a_heading, raw.columns)):
        raise InputError(f"{top} and {raw.place(0)} both look like headers; keep one")


def _no_header(top: str) -> InputError:
    return InputError(f"{top} looks like data; put a name for each column above it")


def _opens_with_a_heading(column: Column) -> bool:
    first = column.codes[0]
    is_word = not is_blank(column.values[first]) and number(column.values[first]) is None
    return is_word and not (column.codes[1:] == first).any()
