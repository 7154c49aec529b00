"""CSV and TSV text, as rows of cells. CleverCSV finds the separator, and pandas parses."""

import csv
import re
import statistics
from io import BytesIO
from typing import NamedTuple

import numpy as np

from factored.base.errors import InputError
from factored.data.reading.layout import TextCells
from factored.data.reading.raw_table import compact_column
from factored.databases.column import Column
from factored.lattice.ground import Indices

__all__ = ["read_delimited"]

_SEPARATORS = "\t;|,"
"""Those that are looked for. Of two that both fit, the earlier is the likelier."""
_STATED_SEPARATOR = re.compile(r'"?sep=([ -~\t])"?(?=\n)', re.IGNORECASE)
_SAMPLED_LINES = 200
_SAMPLED_CHARACTERS = 2**18


class _TextRow(NamedTuple):
    line: int
    cells: list[str]
    filled: list[int]
    """The positions of the cells that are not empty."""


def read_delimited(text: str, separator: str | None = None) -> TextCells:
    """Return the cells of a text whose lines end in a line feed, from the first row that spans the table."""
    if "\0" in text:
        raise InputError("the file holds zero bytes, so it is not UTF-8 text; save it as CSV in UTF-8")
    if not text or text.isspace():
        raise InputError("the file is empty")
    if stated := _STATED_SEPARATOR.match(text):
        separator, text = stated[1], text[stated.end() :]
    sample = _first_lines(text)
    chosen = separator or _detected_separator(sample)
    rows = _filled_rows(sample, chosen)
    top = _first_full_row(rows)
    first_line = rows[top].line
    body = text[sum(map(len, sample[: first_line - 1])) :]
    columns = _parsed(body, chosen, _width(rows[top:]), first_line)
    if separator is None:
        _refuse_second_separator(sample[first_line - 1 :], chosen)
    above = rows[top - 1].cells if top and len(rows[top - 1].filled) > 1 else []
    return TextCells(above, columns, _line_numbers(columns, chosen, first_line))


def _first_lines(text: str) -> list[str]:
    lines: list[str] = []
    filled = size = 0
    for match in re.finditer(r".*\n|.+", text):
        lines.append(match[0])
        filled += not match[0].isspace()
        size += len(match[0])
        if filled >= _SAMPLED_LINES or (size > _SAMPLED_CHARACTERS and filled > 4):
            break
    return lines


def _detected_separator(sample: list[str]) -> str:
    lines = [line for line in sample if not line.isspace()]
    text, under_any_title = "".join(lines)[:_SAMPLED_CHARACTERS], lines[len(lines) // 2 :]
    present = [separator for separator in _SEPARATORS if separator in text]
    candidates = _even_separators(lines) or _even_separators(under_any_title) or present
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    from clevercsv import Detector

    dialect = Detector().detect(text, delimiters=candidates)
    if dialect is None or not dialect.delimiter:
        raise _unclear_separator(candidates)
    return dialect.delimiter


def _even_separators(lines: list[str]) -> list[str]:
    """Return the separators that would cut the lines into rows of one width."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines if not line.isspace()]
    counts = {separator: {line.count(separator) for line in unquoted} for separator in _SEPARATORS}
    return [separator for separator, seen in counts.items() if len(seen) == 1 and 0 not in seen]


def _refuse_second_separator(lines: list[str], chosen: str) -> None:
    """Refuse a text that a separator which is rarer inside values would cut evenly too."""
    even = _even_separators(lines)
    for other in even if chosen in even else _even_separators(lines[1:]):  # The first line may be a title.
        if _SEPARATORS.index(other) < _SEPARATORS.index(chosen):
            raise _unclear_separator([other, chosen])


def _unclear_separator(candidates: list[str]) -> InputError:
    return InputError(
        f"the separator could be {' or '.join(map(repr, candidates))}; "
        "say which in a first line such as sep=;"
    )


def _filled_rows(sample: list[str], separator: str) -> list[_TextRow]:
    reader = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(_TextRow(line, cells, [n for n, cell in enumerate(cells) if cell.strip()]))
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise InputError(f"line {line:,}: not a row of a table: {error}") from None
    return [row for row in rows if row.filled]


def _first_full_row(rows: list[_TextRow]) -> int:
    """Return where titles end: at the first row that fills the table's columns, and reaches no further."""
    if not any(len(row.filled) > 1 for row in rows):
        raise InputError("found only one column; separate columns with commas, tabs, semicolons or bars")
    length = max(statistics.multimode(len(row.cells) for row in rows if len(row.cells) > 1))
    used = {position for row in rows if len(row.cells) == length for position in row.filled}
    for position, row in enumerate(rows):
        is_full = len(row.filled) >= max(2, len(used) - 1)  # A header may leave out one, above row numbers.
        reaches_further = row.filled[-1] >= max(
            (len(later.cells) for later in rows[position + 1 :]), default=length
        )
        if is_full and len(row.cells) > max(used) and not reaches_further:
            return position
    return next(position for position, row in enumerate(rows) if len(row.filled) > 1)


def _width(rows: list[_TextRow]) -> int:
    """Return the width of the first row, with any empty cells that trail the others."""
    first = len(rows[0].cells)
    return max(len(row.cells) for row in rows if not "".join(row.cells[first:]).strip())


def _parsed(text: str, separator: str, width: int, first_line: int) -> list[Column]:
    import pandas as pd

    is_long = text.count("\n") > 100 * width  # Categories save time on each cell, and cost it on each column.
    try:
        frame = pd.read_csv(
            BytesIO(text.encode()),
            sep=separator,
            header=None,
            names=range(width),
            dtype="category" if is_long else object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,  # In pieces, pandas 2.2 lets a row that is too long pass at the start of each.
        )
    except ValueError as error:
        raise InputError(_parser_fault(str(error), first_line)) from None
    factorized = (
        (c.array.codes, c.array.categories) if is_long else pd.factorize(c) for _, c in frame.items()
    )
    return [compact_column(values.tolist(), codes) for codes, values in factorized]


def _parser_fault(message: str, first_line: int) -> str:
    if long := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", message):
        return (
            f"line {int(long[2]) + first_line - 1:,} has {long[3]} cells, and line {first_line} has {long[1]}"
        )
    if unclosed := re.search(r"EOF inside string starting at row (\d+)", message):
        return f"line {int(unclosed[1]) + first_line:,}: a quotation mark is never closed"
    return f"not a table: {message.rpartition('C error: ')[2].strip()}"


def _line_numbers(columns: list[Column], separator: str, first_line: int) -> Indices:
    """Return the line on which each row starts, and refuse quotation marks that swallow rows."""
    heights = np.ones(len(columns[0].codes), dtype=np.intp)
    is_swallowing = np.zeros(len(heights), dtype=np.bool_)
    for column in columns:
        if any("\n" in cell for cell in column.values):
            heights += np.array([cell.count("\n") for cell in column.values])[column.codes]
            holds_rows = [_holds_rows(cell, separator, len(columns)) for cell in column.values]
            is_swallowing |= np.array(holds_rows)[column.codes]
    lines: Indices = first_line + heights.cumsum() - heights
    if is_swallowing.any():
        row = is_swallowing.argmax()
        raise InputError(
            f"line {lines[row]:,}: a quotation mark makes one cell of all up to line "
            f'{lines[row] + heights[row] - 1:,}; write a cell such as 5" wide as "5"" wide"'
        )
    return lines


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """Return whether the lines of a quoted cell would be whole rows without the quotation marks."""
    first, *others = re.split(r"\n+", cell)
    if not others:
        return False
    # The first line ends a row, and the last begins one.
    return all(line.count(separator) == width - 1 for line in [others[-1] + first, *others[:-1]])
