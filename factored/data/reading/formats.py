"""Files of tables. Each format is known by its first bytes, so a pipe or a wrong suffix does no harm."""

import bz2
import csv
import dataclasses
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.extras import require
from factored.base.files import PathLike, decoded, input_name, read_bytes
from factored.data.reading.delimited import read_delimited
from factored.data.reading.layout import raw_table_in
from factored.data.reading.raw_table import RawTable
from factored.data.reading.sources import raw_table_of

__all__ = ["MAX_FILE_BYTES", "read_file"]

MAX_FILE_BYTES = 2**30

_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_RECORDS = re.compile(r'\s*(\[\s*)?\{\s*"')
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_CHOSEN_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#(.+)", re.IGNORECASE)


def read_file(path: PathLike) -> RawTable:
    """Return the table in a file, or for ``"-"`` on standard input. ``book.xlsx#name`` is one sheet."""
    file, sheet_name = path, None
    if (choice := _CHOSEN_SHEET.fullmatch(str(path))) and not Path(path).exists():
        file, sheet_name = choice.groups()
    content = read_bytes(file, max_bytes=MAX_FILE_BYTES)
    with located(input_name(path)):
        content = _unpacked(content)
        if content.startswith((b"PAR1\x15", b"ARROW1\0")):
            return _read_arrow(content)
        if content.startswith(_WORKBOOKS):
            return _read_workbook(content, sheet_name)
        text = decoded(content)
        is_json = _JSON_RECORDS.match(text) or Path(file).suffix.lower() in _JSON_SUFFIXES
        return (
            dataclasses.replace(_read_json(text), is_typed=True)
            if is_json
            else raw_table_in(read_delimited(text))
        )


def _unpacked(content: bytes) -> bytes:
    for mark, opened in _COMPRESSIONS.items():
        if content.startswith(mark):
            try:
                content = opened(io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"cannot unpack the file: {error}") from None
    if len(content) > MAX_FILE_BYTES:
        raise LimitError(f"unpacked, the file is past the limit of {MAX_FILE_BYTES:,} bytes")
    return content


def _read_arrow(content: bytes) -> RawTable:
    require("pyarrow", needed_by="Parquet and Feather files", extra="tables")
    import pyarrow
    from pyarrow import ipc, parquet

    buffer = pyarrow.BufferReader(content)
    try:
        is_parquet = content.startswith(b"PAR1")
        table = parquet.ParquetFile(buffer).read() if is_parquet else ipc.open_file(buffer).read_all()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"cannot read the table: {error}") from None
    return raw_table_of(table)


def _read_workbook(content: bytes, sheet_name: str | None) -> RawTable:
    require("python_calamine", needed_by="Excel files", extra="tables")
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet_name is not None and sheet_name not in book.sheet_names:
            raise unknown_name("sheet", sheet_name, book.sheet_names)
        names = [sheet_name] if sheet_name else book.sheet_names
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1] or sheets[:1]
        if len(tables) != 1:
            listed = ", ".join(repr(sheet.name) for sheet in tables)
            raise InputError(f"the sheets {listed} each hold a table; add #NAME to the file's name")
        rows = tables[0].to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(
            f"cannot read the file as a workbook ({error}); if it is an archive, unpack it"
        ) from None
    # People lay out a sheet as they do a CSV file, with titles and empty rows, so one reader serves both.
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_typed, row) for row in rows)
    return raw_table_in(read_delimited(text.getvalue(), ","), unit="row")


def _as_typed(cell: Any) -> str:
    return (
        str(int(cell)) if isinstance(cell, float) and cell.is_integer() else re.sub("[\r\n]", " ", str(cell))
    )


def _read_json(text: str) -> RawTable:
    """Read an object for each row: one on each line, or all in one list."""
    if text.lstrip().startswith("["):
        return raw_table_of(_json_value(text, first_line=1))
    records = {
        number: _json_value(line, first_line=number)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip()
    }
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"line {number:,}: expected an object with a value for each column")
    return dataclasses.replace(
        raw_table_of(records.values()), row_numbers=np.array(list(records)), unit="line"
    )


def _json_value(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"line {line:,}: not JSON with one object for each row: {error.msg}") from None
    except (RecursionError, ValueError):
        raise LimitError(f"line {first_line:,}: the JSON nests too deeply, or a number is too long") from None
