"""From a user's table to counted rows, refusing what cannot be read in one way."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, Literal, TypeAlias

import numpy as np

from factored.base.errors import InputError, LimitError, located
from factored.base.text import counted
from factored.data.reading.cells import MAX_ROWS, Value, number, read_count, read_values, value_order
from factored.data.reading.sources import Sheet, read_sheet
from factored.data.reading.table import Table, group_rows
from factored.databases.column import Column
from factored.lattice.count import whole_number
from factored.lattice.ground import Indices
from factored.sets.probability.probabilities import TOLERANCE, Weights, read_weights

__all__ = ["MAX_COLUMNS", "MAX_VALUES", "MISSING", "Missing", "read_distribution", "read_table"]

MAX_COLUMNS = 200
MAX_VALUES = 64
MISSING = "(missing)"
Missing: TypeAlias = Literal["refuse", "drop", "category"]

_FEW_VALUES = 12
"""So many values are categories even if no two rows share one."""
_COUNT_NAMES = {"freq", "frequency", "count", "counts", "n"}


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
        The path of a CSV or TSV file, a data frame, a mapping from names to columns, or an array of rows.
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

    Examples
    --------
    >>> read_table({"X": [0, 0, 1], "Y": ["a", "b", "b"], "n": [5, 1, 4]}, counts="n")
    <Table of 10 rows and 2 columns>
    """
    if missing not in ("refuse", "drop", "category"):
        raise InputError(f"missing is 'refuse', 'drop' or 'category', not {missing!r}")
    sheet = read_sheet(source, names)
    with located(sheet.path) if sheet.path else nullcontext():
        counts = None if counts is None else sheet.find(counts)
        cells = _chosen_cells(sheet, columns, counts)
        groups, rows = group_rows(list(cells.values()))
        if counts is None:
            weights = np.bincount(groups)
            if columns is None:
                _refuse_unannounced_counts(cells)
        else:
            weights = np.bincount(groups, _read_counts(sheet, counts)).astype(np.int64)
        for name, column in cells.items():
            most = _most_values(column, int(weights.sum())) if max_values is None else max_values
            _refuse_many_values(name, column, whole_number(most, "max_values"))
        return _table(sheet, cells, rows, weights, missing)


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
    sheet = read_sheet(source, names)
    with located(sheet.path) if sheet.path else nullcontext():
        probabilities = sheet.find(probabilities)
        cells = _chosen_cells(sheet, columns, probabilities)
        for name, column in cells.items():
            _refuse_many_values(name, column, MAX_VALUES)
        groups, rows = group_rows(list(cells.values()))
        given = sheet.cells(probabilities)
        numbers = [given.values[code] for code in given.codes.tolist()]
        places = list(map(sheet.place, range(len(numbers))))
        with located(f"column {probabilities!r}") if sheet.path else nullcontext():
            each = _probability_weights(numbers, places, tolerance)
        weights = np.zeros(len(rows), dtype=each.dtype)
        np.add.at(weights, groups, each)
        tolerance = 0.0 if each.dtype == object else TOLERANCE if tolerance is None else tolerance
        return _table(sheet, cells, rows, weights, "refuse", tolerance)


def _probability_weights(numbers: list[Any], places: list[str], tolerance: float | None) -> Weights:
    """Return exact weights, or floats if any is one or a tolerance is stated."""
    if tolerance:
        numbers = [cell if number(cell) is None else float(number(cell)) for cell in numbers]
    return read_weights(numbers, places, "outcome in", TOLERANCE if tolerance is None else tolerance)


def _as_columns(distribution: Any, names: Sequence[str] | None) -> tuple[dict[str, Any], str]:
    """Return a mapping from outcomes, or an array with an axis for each variable, as a table."""
    if hasattr(distribution, "items") and not hasattr(distribution, "columns"):
        entries = [(key if isinstance(key, tuple) else (key,), p) for key, p in distribution.items()]
    elif isinstance(distribution, list | tuple | np.ndarray):
        entries = list(np.ndenumerate(np.array(distribution, dtype=object)))
    else:
        raise InputError("name the table's column of probabilities, or give a mapping or an array of them")
    sheet = read_sheet([outcome for outcome, _ in entries], names)
    if len(set(sheet.names)) < len(sheet.names):
        raise InputError(f"the names {sheet.names} are not distinct")
    heading = "probability" + "_" * max(map(len, sheet.names), default=0)
    return dict(zip(sheet.names, sheet.columns, strict=True)) | {heading: [p for _, p in entries]}, heading


def _chosen_cells(sheet: Sheet, columns: Iterable[str] | None, weights: str | None) -> dict[str, Column]:
    wanted = sheet.names if columns is None else [columns] if isinstance(columns, str) else columns
    chosen = sorted({sheet.find(name) for name in wanted} - {weights})
    if not chosen:
        raise InputError("the table has no columns of values")
    if len(chosen) > MAX_COLUMNS:
        raise LimitError(
            f"{len(chosen):,} columns are past the limit of {MAX_COLUMNS}; choose some (--columns)"
        )
    cells = {name: sheet.cells(name) for name in chosen}
    if not len(cells[chosen[0]].codes):
        raise InputError("the table has no rows")
    return cells


def _read_counts(sheet: Sheet, name: str) -> Weights:
    column, counts = sheet.cells(name), []
    for code, cell in enumerate(column.values):
        try:
            counts.append(min(read_count(cell), 2 * MAX_ROWS))
        except InputError as error:
            place = sheet.place(int((column.codes == code).argmax()))
            raise InputError(f"column {name!r}, {place}: {error}") from None
    each: Weights = np.array(counts, dtype=np.float64)[column.codes]
    if each.sum() > MAX_ROWS:
        raise LimitError(f"column {name!r}: the counts add up to more than the limit of {MAX_ROWS:,}")
    return each


def _refuse_unannounced_counts(cells: Mapping[str, Column]) -> None:
    for name, column in cells.items():
        others = [other for other in cells.values() if other is not column]
        if name.lower() in _COUNT_NAMES and others and len(group_rows(others)[1]) == len(column.codes):
            raise InputError(
                f"column {name!r} looks like counts; say so (--counts {name}), "
                "or list the columns (--columns)"
            )


def _most_values(column: Column, rows: int) -> int:
    """Return how many values a column of samples may have by default."""
    count = len(column.values)
    if not _FEW_VALUES < count <= MAX_VALUES:
        return MAX_VALUES
    has_fractions = any(size != int(size) for size in map(number, column.values) if size is not None)
    return _FEW_VALUES if has_fractions or count == len(column.codes) or 2 * count > rows else MAX_VALUES


def _refuse_many_values(name: str, column: Column, most: int) -> None:
    if (count := len(column.values)) > most:
        raise LimitError(
            f"column {name!r} has {count:,} different values in {counted(len(column.codes), 'row')}, so it "
            "looks continuous or like an ID; bin it, leave it out (--columns), or allow it (--max-values)"
        )


def _table(
    sheet: Sheet,
    cells: Mapping[str, Column],
    rows: Indices,
    weights: Weights,
    missing: Missing,
    tolerance: float | None = None,
) -> Table:
    """Return the table of some distinct rows and their weights."""
    read, complete = {}, np.ones(len(rows), dtype=np.bool_)
    for name, column in cells.items():
        with located(f"column {name!r}"):
            values = read_values(column.values, typed=sheet.path is not None)
            if missing == "category" and None in values and MISSING in values:
                raise InputError(f"it has both missing cells and the value {MISSING!r}")
        present = np.array([value is not None for value in values])
        if missing == "refuse" and len(gaps := np.flatnonzero(~present[column.codes[rows]])):
            row = int(rows[gaps].min())
            raise InputError(
                f"column {name!r}, {sheet.place(row)}: the value is missing ({column.at(row)!r}); "
                "fill it in, drop such rows (--missing drop), or make it a value (--missing category)"
            )
        if missing == "drop":
            complete &= present[column.codes[rows]]
        read[name] = [MISSING if value is None else value for value in values]
    if not weights[complete].any():
        raise InputError("every row has a missing value" if weights.any() else "every count is 0")
    columns = {name: _sorted(read[name], cells[name].codes[rows[complete]]) for name in cells}
    dropped = 0 if complete.all() else int(weights[~complete].sum())
    return Table(columns, weights[complete], tolerance=tolerance, dropped=dropped)


def _sorted(values: list[Value], codes: Indices) -> Column:
    domain = sorted({values[code] for code in np.unique(codes).tolist()}, key=value_order)
    position = {value: code for code, value in enumerate(domain)}
    return Column(tuple(domain), np.array([position.get(value, 0) for value in values])[codes])
