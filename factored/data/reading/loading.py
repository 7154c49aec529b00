"""From a user's table to counted rows, refusing what cannot be read in one way."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Literal, TypeAlias

import numpy as np

from factored.base.errors import InputError, LimitError, located
from factored.base.files import input_name
from factored.data.reading.cells import (
    MAX_ROWS,
    Value,
    read_count,
    read_probabilities,
    read_values,
    value_order,
)
from factored.data.reading.formats import read_file
from factored.data.reading.mistakes import (
    MAX_VALUES,
    most_values,
    refuse_many_values,
    refuse_totals,
    refuse_unannounced_weights,
)
from factored.data.reading.raw_table import RawTable, compact_column
from factored.data.reading.sources import names_its_columns, raw_table_of
from factored.data.reading.table import Table
from factored.databases.column import Column
from factored.lattice.count import whole_number
from factored.lattice.ground import Indices
from factored.sets.probability.probabilities import TOLERANCE, Weights, read_weights

__all__ = ["MAX_COLUMNS", "MISSING", "Missing", "read_distribution", "read_table"]

MAX_COLUMNS = 200
MISSING = "(missing)"
Missing: TypeAlias = Literal["refuse", "drop", "category"]


def read_table(
    source: Any,
    *,
    counts: str | None = None,
    columns: Iterable[str] | None = None,
    names: Sequence[str] | None = None,
    missing: Missing = "refuse",
    max_values: int | None = None,
) -> Table:
    """Count the rows of a table of samples, once, in time and memory linear in its cells.

    Parameters
    ----------
    source
        The path of a CSV, TSV, Parquet, Excel or JSON Lines file, perhaps compressed, or ``"-"`` for standard
        input. Or a frame of pandas, polars or Arrow, a mapping from names to columns, or an array of rows.
    counts
        The column that says how many times each row was seen.
    columns
        The columns to use; all by default.
    names
        The names of an array's columns; X1, X2, ... by default.
    missing
        What to do about empty and NaN cells: ``"refuse"`` the table, ``"drop"`` their rows, or make them a
        ``"category"``.
    max_values
        The most values in a column. One with more is refused as continuous or an ID. The default is 64, or
        12 for a column that holds fractions or seldom repeats a value.

    Returns
    -------
    Table
        The distinct rows, each with its count.

    Raises
    ------
    InputError
        If the table could be read in two ways. The message names the place and the cause.

    Examples
    --------
    >>> read_table({"X": [0, 0, 1], "Y": ["a", "b", "b"], "n": [5, 1, 4]}, counts="n")
    <Table of 10 rows and 2 columns>
    """
    if missing not in ("refuse", "drop", "category"):
        raise InputError(f"missing is 'refuse', 'drop' or 'category', not {missing!r}")
    most = None if max_values is None else whole_number(max_values, "max_values")
    with _opened(source, names) as raw:
        counts = None if counts is None else raw.find(counts)
        cells = _chosen_cells(raw, columns, counts)
        weights = _read_counts(raw, counts) if counts else np.ones(_height(cells), dtype=np.int64)
        refuse_totals(raw, cells, weights if counts else None)
        if counts is None and columns is None:
            refuse_unannounced_weights(cells)
        samples = int(weights.sum())
        for name, column in cells.items():
            refuse_many_values(name, column, most_values(column, samples) if most is None else most)
        return _table(raw, cells, weights, missing)


def read_distribution(
    source: Any,
    *,
    probabilities: str | None = None,
    columns: Iterable[str] | None = None,
    names: Sequence[str] | None = None,
    tolerance: float | None = None,
) -> Table:
    """Read an exact distribution; see `discover_exact` for the parameters."""
    if probabilities is None:
        source, probabilities = _as_columns(source, names)
        names = None
    with _opened(source, names) as raw:
        probabilities = raw.find(probabilities)
        cells = _chosen_cells(raw, columns, probabilities)
        for name, column in cells.items():
            refuse_many_values(name, column, MAX_VALUES)
        given = raw.cells(probabilities)
        distinct = read_probabilities(given.values, typed=raw.is_typed, rounded=bool(tolerance))
        numbers = [distinct[code] for code in given.codes.tolist()]
        places = list(map(raw.place, range(len(numbers))))
        tolerance = TOLERANCE if tolerance is None else tolerance
        with located(f"column {probabilities!r}") if raw.is_typed else nullcontext():
            weights = read_weights(numbers, places, "outcome in", tolerance)
        return _table(raw, cells, weights, "refuse", 0.0 if weights.dtype == object else tolerance)


@contextmanager
def _opened(source: Any, names: Sequence[str] | None) -> Iterator[RawTable]:
    """Yield a source's cells. If it is a file's, errors inside name the file."""
    is_file = isinstance(source, str | os.PathLike)
    if names is not None and (is_file or names_its_columns(source)):
        raise InputError("this table names its own columns; choose among them with columns=")
    raw = read_file(source) if is_file else raw_table_of(source, names)
    with located(input_name(source)) if is_file else nullcontext():
        yield raw


def _as_columns(distribution: Any, names: Sequence[str] | None) -> tuple[dict[str, Any], str]:
    """Return a mapping from outcomes, or an array with an axis for each variable, as a table."""
    if hasattr(distribution, "items") and not hasattr(distribution, "columns"):
        entries = [(key if isinstance(key, tuple) else (key,), p) for key, p in distribution.items()]
    elif isinstance(distribution, list | tuple | np.ndarray):
        entries = list(np.ndenumerate(np.array(distribution, dtype=object)))
    else:
        raise InputError("name the table's column of probabilities, or give a mapping or an array of them")
    raw = raw_table_of([outcome for outcome, _ in entries], names)
    if len(set(raw.names)) < len(raw.names):
        raise InputError(f"the names {raw.names} are not distinct")
    heading = "probability" + "_" * max(map(len, raw.names), default=0)
    return dict(zip(raw.names, raw.columns, strict=True)) | {heading: [p for _, p in entries]}, heading


def _chosen_cells(raw: RawTable, columns: Iterable[str] | None, weights: str | None) -> dict[str, Column]:
    if columns is None:  # Before any name is looked up, which takes time for each.
        _check_width(len(raw.names) - (weights is not None))
    wanted = raw.names if columns is None else [columns] if isinstance(columns, str) else columns
    chosen = sorted({raw.find(name) for name in wanted} - {weights})
    if not chosen:
        raise InputError("the table has no columns of values")
    _check_width(len(chosen))
    cells = {name: raw.cells(name) for name in chosen}
    if not _height(cells):
        raise InputError("the table has no rows")
    return cells


def _check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise LimitError(f"{width:,} columns are past the limit of {MAX_COLUMNS}; choose some (columns=)")


def _height(cells: Mapping[str, Column]) -> int:
    return len(next(iter(cells.values())).codes)


def _read_counts(raw: RawTable, name: str) -> Weights:
    column, counts = raw.cells(name), []
    for code, cell in enumerate(column.values):
        try:
            counts.append(min(read_count(cell), 2 * MAX_ROWS))
        except InputError as error:
            place = raw.place(int((column.codes == code).argmax()))
            raise InputError(f"column {name!r}, {place}: {error}") from None
    each: Weights = np.array(counts, dtype=np.int64)[column.codes]
    if each.sum(dtype=np.float64) > MAX_ROWS:
        raise LimitError(f"column {name!r}: the counts add up to more than the limit of {MAX_ROWS:,}")
    return each


def _table(
    raw: RawTable,
    cells: Mapping[str, Column],
    weights: Weights,
    missing: Missing,
    tolerance: float | None = None,
) -> Table:
    """Return the table of these cells, with a weight for each row."""
    read, is_complete = {}, np.ones(len(weights), dtype=np.bool_)
    for name, column in cells.items():
        with located(f"column {name!r}"):
            values = read_values(column.values, typed=raw.is_typed)
            if missing == "category" and None in values and MISSING in values:
                raise InputError(f"it has both missing cells and the value {MISSING!r}")
        if None in values and missing != "category":
            is_present = np.array([value is not None for value in values])[column.codes]
            is_complete &= is_present
            if missing == "refuse":
                row = int(is_present.argmin())
                raise InputError(
                    f"column {name!r}, {raw.place(row)}: the value is missing ({column.at(row)!r}); "
                    "fill it in, drop such rows (missing='drop'), or make it a value (missing='category')"
                )
        read[name] = [MISSING if value is None else value for value in values]
    if not weights[is_complete].any():
        raise InputError("every row has a missing value" if weights.any() else "every count is 0")
    if is_complete.all():
        columns = {name: _sorted(read[name], cells[name].codes) for name in cells}
        return Table(columns, weights, tolerance=tolerance)
    kept = {name: compact_column(read[name], cells[name].codes[is_complete]) for name in cells}
    columns = {name: _sorted(column.values, column.codes) for name, column in kept.items()}
    return Table(columns, weights[is_complete], dropped=int(weights[~is_complete].sum()))


def _sorted(values: Sequence[Value], codes: Indices) -> Column:
    """Return the column in which equal values are one, and all are in order."""
    domain = sorted(set(values), key=value_order)
    if domain == list(values):
        return Column(tuple(domain), codes)
    position = {value: code for code, value in enumerate(domain)}
    return Column(
        tuple(domain), np.array([position[value] for value in values], dtype=codes.dtype).take(codes)
    )
