"""Data frames, mappings and arrays, as raw tables. The libraries behind them are known by their methods."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from factored.base.errors import InputError
from factored.base.extras import require
from factored.data.reading.raw_table import RawTable

__all__ = ["names_its_columns", "raw_table_of"]

_Named = list[tuple[Any, Any]]


def names_its_columns(source: Any) -> bool:
    """Return whether a source is a frame of some library, or a mapping of columns."""
    marks = ("collect_schema", "columns", "__arrow_c_stream__")
    return isinstance(source, Mapping) or any(hasattr(source, mark) for mark in marks)


def raw_table_of(source: Any, names: Sequence[str] | None = None) -> RawTable:
    """Return the columns of a data frame, a mapping or an array. `names` are for an array."""
    named = _frame_columns(source) if names_its_columns(source) else _array_columns(source, names)
    columns = [_vector(name, column) for name, column in named]
    if len(set(map(len, columns))) > 1:
        lengths = ", ".join(f"{name!r} has {len(c):,}" for (name, _), c in zip(named, columns, strict=True))
        raise InputError(f"the columns differ in length: {lengths}")
    return RawTable([str(name).strip() for name, _ in named], columns)


def _frame_columns(frame: Any) -> _Named:
    if isinstance(frame, Mapping):
        return _aligned(dict(frame))
    if hasattr(type(frame), "collect"):  # A lazy frame of polars.
        frame = frame.collect()
    if hasattr(frame, "get_columns"):
        return [(series.name, series) for series in frame.get_columns()]
    if getattr(frame, "ndim", None) == 1:
        raise InputError("a series is one column; give a data frame, as from its reset_index()")
    if hasattr(frame, "iloc"):
        return list(frame.items())
    if not hasattr(frame, "__arrow_c_stream__"):
        return [(name, frame[name].to_numpy()) for name in frame.columns]
    require("pyarrow", needed_by="Arrow tables", extra="tables")
    import pyarrow

    try:
        table = pyarrow.table(frame)
    except pyarrow.ArrowException as error:
        raise InputError(f"expected a table with named columns: {error}") from None
    # pandas stores an unnamed index under such names.
    return [
        pair
        for pair in zip(table.column_names, table.columns, strict=True)
        if "__index_level_" not in pair[0]
    ]


def _aligned(columns: dict[Any, Any]) -> _Named:
    """Pair the values of pandas series by their labels, as a data frame of them does."""
    series = {
        name: column for name, column in columns.items() if hasattr(column, "iloc") and column.ndim == 1
    }
    indexes = [column.index for column in series.values()]
    if all(index.equals(indexes[0]) for index in indexes):
        return list(columns.items())
    if unlabelled := [name for name in columns if name not in series]:
        raise InputError(
            f"the series differ in their labels, so column {unlabelled[0]!r}, which has none, "
            "cannot be paired with them; give a data frame"
        )
    if repeating := [name for name, column in series.items() if not column.index.is_unique]:
        raise InputError(
            f"the series differ in their labels, and {repeating[0]!r} repeats one; give a data frame"
        )
    import pandas as pd

    # As objects, since gaps would turn whole numbers into floats.
    return list(pd.DataFrame({name: column.astype(object) for name, column in series.items()}).items())


def _vector(name: object, column: Any) -> Any:
    """Return a column as a vector of numpy or pandas."""
    if isinstance(column, str | bytes | Mapping | set) or not hasattr(column, "__iter__"):
        raise InputError(f"column {name!r}: expected one value for each row, not {column!r:.60}")
    if getattr(column, "ndim", 1) != 1:
        raise InputError(
            f"column {name!r}: expected one value for each row, not the shape {tuple(column.shape)}"
        )
    if hasattr(column, "to_pylist"):  # Arrow
        return column.to_pandas(integer_object_nulls=True)
    if hasattr(column, "has_nulls"):  # polars
        column = column.to_list() if column.has_nulls() or column.dtype.is_nested() else column.to_numpy()
    if hasattr(column, "iloc") or (type(column) is np.ndarray and column.dtype.isnative):
        return column
    return np.fromiter(column.tolist() if hasattr(column, "tolist") else column, dtype=object)


def _array_columns(source: Any, names: Sequence[str] | None) -> _Named:
    if isinstance(source, np.ndarray) and source.dtype.names:
        return [(name, source[name]) for name in source.dtype.names]
    if getattr(source, "ndim", None) == 2:
        columns = list((source if np.ma.isMaskedArray(source) else np.asarray(source)).T)
    else:
        rows = list(source) if isinstance(source, Iterable) else [source]
        if rows and all(isinstance(row, Mapping) for row in rows):
            keys = dict.fromkeys(key for row in rows for key in row)
            return [(key, [row.get(key) for row in rows]) for key in keys]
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
