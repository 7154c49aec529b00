"""CSV and TSV files, as people and spreadsheets save them."""

import csv
import io
import itertools
from collections import Counter

import numpy as np
import pandas as pd

from factored.base.errors import InputError
from factored.databases.column import Column

__all__ = ["MAX_FILE_BYTES", "read_delimited"]

MAX_FILE_BYTES = 2**30
_SEPARATORS = "\t;,|"
_SAMPLED_LINES = 200


def read_delimited(text: str) -> tuple[list[str], list[Column], int]:
    """Return the header, the columns of text under it, and the line number of their first row."""
    if "\0" in text:
        raise InputError("the file holds zero bytes, so it is not UTF-8 text; save it as CSV in UTF-8")
    separator, skipped = _layout(text)
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            header=None,
            skiprows=skipped,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        raise InputError(f"not a table: {str(error).rpartition('C error: ')[2].strip()}") from None
    header, columns = [], []
    for _, cells in frame.items():
        codes, values = pd.factorize(cells.to_numpy())
        header.append(values[codes[0]].strip())
        columns.append(Column(tuple(values), codes[1:].astype(np.min_scalar_type(len(values)))))
    return header, columns, skipped + 2


def _layout(text: str) -> tuple[str, int]:
    """Return the separator that gives most rows one width, and how many rows stand above the header."""
    if not text.strip():
        raise InputError("the file is empty")
    readings = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text[: 2**20]), delimiter=separator, skipinitialspace=True)
        try:
            rows = list(itertools.islice(reader, _SAMPLED_LINES))
        except csv.Error as error:
            raise InputError(f"not a table: line {reader.line_num}: {error}") from None
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        for width, count in Counter(width for width in filled if width > 1).most_common(1):
            # A title fills few cells. A header may leave one out, above row numbers.
            least = max(2, width - 1)
            header = next(n for n, row in enumerate(rows) if filled[n] >= least and len(row) >= width)
            readings.append((count, separator, header))
    if not readings:
        raise InputError("found only one column; separate columns with commas, tabs, semicolons or bars")
    _, separator, header = max(readings, key=lambda reading: reading[0])
    return separator, header
