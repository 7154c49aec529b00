"""Files, data frames, mappings and arrays, as named columns of cells."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from factored.base.errors import InputError, located, unknown_name
from factored.base.files import read_text
from factored.data.reading.cells import is_blank, number
from factored.data.reading.delimited import MAX_FILE_BYTES, read_delimited
from factored.databases.column import Column

__all__ = ["Sheet", "read_sheet"]


@dataclass(frozen=True)
class Sheet:
    """Columns of cells as they were given. For a file, `lines` holds each row's line number."""

    names: list[str]
    columns: list[Any]
    lines: Any = None
    path: str | None = None

    def place(self, row: int) -> str:
        """Return where a user finds a row."""
        return f"row {row + 1:,}" if self.lines is None else f"line {self.lines[row]:,}"

    def find(self, name: object) -> str:
        """Return the name of a column, which may be given in another letter case."""
        wanted = str(name).strip()
        found = [n for n in self.names if n == wanted] or [
            n for n in self.names if n.lower() == wanted.lower()
        ]
        if not found:
            raise unknown_name("column", name, self.names)
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {wanted!r}; give each its own name")
        if not found[0]:
            raise InputError(f"column {self.names.index('') + 1} has no name")
        return found[0]

    def cells(self, name: str) -> Column:
        """Return a column's distinct cells and each row's place among them. None stands for an empty one."""
        column = self.columns[self.names.index(name)]
        if isinstance(column, Column):
            return column
        try:
            codes, cells = pd.factorize(column)
        except TypeError as error:
            raise InputError(f"column {name!r}: its values must be hashable: {error}") from None
        if codes.min(initial=0) >= 0:
            return Column(tuple(cells.tolist()), codes)
        return Column((None, *cells.tolist()), codes + 1)


def read_sheet(source: Any, names: Sequence[str] | None) -> Sheet:
    """Return the columns of a file, a data frame, a mapping or an array. `names` are for an array."""
    is_file = isinstance(source, str | os.PathLike)
    if names is not None and (is_file or isinstance(source, Mapping) or hasattr(source, "columns")):
        raise InputError("this table names its own columns; choose among them with columns=")
    if is_file:
        text = read_text(source, max_bytes=MAX_FILE_BYTES)
        with located(source):
            return _tidied(*read_delimited(text), path=str(source))
    if isinstance(source, pd.DataFrame | Mapping):
        named = list(source.items())
    elif hasattr(source, "columns"):  # Other libraries' frames, such as those of polars.
        named = [(name, source[name].to_numpy()) for name in source.columns]
    else:
        named = _array_columns(source, names)
    columns = [_vector(name, column) for name, column in named]
    if len(set(map(len, columns))) > 1:
        lengths = ", ".join(f"{name!r} has {len(c):,}" for (name, _), c in zip(named, columns, strict=True))
        raise InputError(f"the columns differ in length: {lengths}")
    return Sheet([str(name).strip() for name, _ in named], columns)


def _vector(name: object, column: Any) -> Any:
    if isinstance(column, str | Mapping | set) or not isinstance(column, Iterable):
        raise InputError(f"column {name!r}: expected one value for each row, not {column!r:.60}")
    if isinstance(column, np.ma.MaskedArray):
        column = column.tolist()
    is_vector = isinstance(column, pd.Series | np.ndarray) and column.ndim == 1
    return column if is_vector else np.fromiter(column, dtype=object)


def _array_columns(source: Any, names: Sequence[str] | None) -> list[tuple[Any, Any]]:
    if isinstance(source, np.ndarray) and source.dtype.names:
        return [(name, source[name]) for name in source.dtype.names]
    if isinstance(source, np.ndarray) and source.ndim == 2:
        columns = list(source.T)
    else:
        rows = list(source) if isinstance(source, Iterable) else [source]
        if rows and all(isinstance(row, Mapping) for row in rows):
            return list(pd.DataFrame(rows, dtype=object).items())
        for position, row in enumerate(rows):
            if not isinstance(row, tuple | list | np.ndarray):
                raise InputError(
                    "a table is a file's path, a data frame, a mapping of columns, or rows of values; "
                    f"{row!r:.60} is no row"
                )
            if len(row) != len(rows[0]):
                raise InputError(
                    f"row {position + 1:,} has {len(row)} values, and the first has {len(rows[0])}"
                )
        columns = list(zip(*rows, strict=True))
    names = [f"X{position + 1}" for position in range(len(columns))] if names is None else list(names)
    if columns and len(names) != len(columns):
        raise InputError(f"there are {len(names)} names for {len(columns)} columns")
    return list(zip(names, columns, strict=False))


def _tidied(header: list[str], columns: list[Column], first_line: int, *, path: str) -> Sheet:
    """Leave out what is no data: empty rows and columns, repeats of the header, and unnamed row numbers."""
    empty = np.ones(len(columns[0].codes), dtype=np.bool_)
    repeats = empty.copy()
    for name, column in zip(header, columns, strict=True):
        empty &= np.array([not cell.strip() for cell in column.values])[column.codes]
        repeats &= np.array([cell.strip() == name for cell in column.values])[column.codes]
    if repeats.any() and all(number(name) is not None for name in header):
        raise InputError(f"line {first_line - 1} looks like data; put the names of the columns above it")
    rows = np.flatnonzero(~(empty | repeats))
    kept: list[tuple[str, Column]] = []
    for name, column in zip(header, columns, strict=True):
        used = np.bincount(column.codes[rows], minlength=len(column.values)) > 0
        cells = tuple(cell for cell, is_used in zip(column.values, used.tolist(), strict=True) if is_used)
        if name or not (all(map(is_blank, cells)) or (not kept and len(cells) == len(rows))):
            kept.append((name, Column(cells, (used.cumsum() - 1)[column.codes[rows]])))
    sheet = Sheet([name for name, _ in kept], [column for _, column in kept], rows + first_line, path)
    if len(rows):
        _check_header(sheet, first_line - 1)
    return sheet


def _check_header(sheet: Sheet, line: int) -> None:
    """Refuse a header that is a row of data, and a first row that is a second header."""
    named = zip(sheet.names, sheet.columns, strict=True)
    unlike_values = [name for name, column in named if name not in map(str.strip, column.values)]
    is_numbered = sheet.names == [str(position) for position in range(len(sheet.names))]
    numbers_only = not is_numbered and all(number(name) is not None for name in unlike_values)
    if not unlike_values or (numbers_only and len(unlike_values) < len(sheet.names)):
        raise InputError(f"line {line} looks like data; put the names of the columns above it")
    if len(sheet.lines) > 4 and all(map(_opens_with_a_heading, sheet.columns)):
        raise InputError(f"line {line} and {sheet.place(0)} both look like headers; keep one")


def _opens_with_a_heading(column: Column) -> bool:
    first = column.codes[0]
    return number(column.values[first]) is None and not (column.codes[1:] == first).any()
