"""Tables that can be read, but hardly mean what they would be read as."""

import math
import re
from collections.abc import Mapping

import numpy as np

from factored.base.errors import InputError, LimitError
from factored.base.text import counted
from factored.data.reading.cells import is_blank, number
from factored.data.reading.raw_table import RawTable
from factored.databases.column import Column
from factored.lattice.labels import block_count, joint_labels
from factored.sets.probability.probabilities import Weights

__all__ = ["MAX_VALUES", "most_values", "refuse_many_values", "refuse_totals", "refuse_unannounced_weights"]

MAX_VALUES = 64

_FEW_VALUES = 12
"""So many values are categories even if no two rows share one."""
_COUNT_NAME = re.compile(r"freq|frequency|counts?|n|_?weights?_?|wt|size|len", re.IGNORECASE)
_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?:?|.+ total", re.IGNORECASE)
_MAYBE_TOTAL = re.compile(r"sum|\(?all\)?|overall|gesamt|summe|totale|totaal|итого|合计|合計", re.IGNORECASE)
_TOTALS_EXAMINED = 50


def most_values(column: Column, rows: int) -> int:
    """Return how many values a column of samples may have by default."""
    count = len(column.values)
    if not _FEW_VALUES < count <= MAX_VALUES:
        return MAX_VALUES
    has_fractions = any(size != int(size) for size in map(number, column.values) if size is not None)
    return _FEW_VALUES if has_fractions or count == len(column.codes) or 2 * count > rows else MAX_VALUES


def refuse_many_values(name: str, column: Column, most: int) -> None:
    """Refuse a column that is continuous or an ID."""
    if (count := len(column.values)) > most:
        raise LimitError(
            f"column {name!r} has {count:,} different values in {counted(len(column.codes), 'row')}, so it "
            "looks continuous or like an ID; bin it, leave it out (columns=), or allow it (max_values=)"
        )


def refuse_unannounced_weights(cells: Mapping[str, Column]) -> None:
    """Refuse a table with one row for each combination of values, and a column that seems to weigh them."""
    for name in sorted(cells, key=lambda name: not _COUNT_NAME.fullmatch(name)):
        column, others = cells[name], [cells[other] for other in cells if other != name]
        rows, combinations = len(column.codes), math.prod(len(other.values) for other in others)
        is_named = bool(_COUNT_NAME.fullmatch(name))
        # In a wide table of samples all rows differ anyway, but they fill little of the grid.
        fills_grid = combinations <= 4 * rows
        if not others or rows < 2 or combinations < rows or not (is_named or fills_grid):
            continue
        sizes = [number(cell) for cell in column.values]
        if any(size is None or size < 0 for size in sizes):
            continue
        is_whole = all(size == int(size) for size in sizes)
        is_serial = len(sizes) == rows == max(sizes) - min(sizes) + 1
        is_large = max(sizes) > _FEW_VALUES and not is_serial
        is_counts = is_whole and sum([is_named, fills_grid, is_large]) >= 2
        total = np.array(sizes, dtype=np.float64)[column.codes].sum()
        is_probabilities = not is_whole and abs(total - 1) < 0.01
        if (is_counts or is_probabilities) and block_count(
            joint_labels((c.codes for c in others), rows)
        ) == rows:
            kind = "counts" if is_counts else "probabilities"
            raise InputError(
                f"column {name!r} looks like {kind}; say so ({kind}={name!r}), or list the columns (columns=)"
            )


def refuse_totals(raw: RawTable, cells: Mapping[str, Column], counts: Weights | None) -> None:
    """Refuse rows that sum up the others, as spreadsheets, R's ``addmargins`` and pandas' margins add."""
    if counts is None:
        totals = [len(c.codes) - 1 for c in cells.values() if _ends_in_a_total(c)] if raw.is_typed else []
    else:
        totals = _summing_rows(list(cells.values()), counts)
    if totals:
        raise InputError(f"{raw.place(totals[0])} looks like the total of other rows; delete it")


def _ends_in_a_total(column: Column) -> bool:
    last = str(column.at(-1)).strip()
    return (
        bool(_TOTAL.fullmatch(last)) and len(column.codes) > 2 and column.codes[-1] not in column.codes[:-1]
    )


def _summing_rows(columns: list[Column], counts: Weights) -> list[int]:
    """Return the rows that are labelled as totals, if each counts just the rows that it would stand for."""
    labels = [_total_labels(column) for column in columns]
    if not any(map(any, labels)):
        return []
    is_label = [np.array(marks)[column.codes] for marks, column in zip(labels, columns, strict=True)]
    is_total = np.logical_or.reduce(is_label)
    totals: list[int] = np.flatnonzero(is_total)[:_TOTALS_EXAMINED].tolist()
    is_plain = any(_TOTAL.fullmatch(str(column.at(row)).strip()) for column in columns for row in totals)
    most_parts = 0
    for row in totals:
        is_part = ~is_total
        for column, marks in zip(columns, is_label, strict=True):
            if not (marks[row] or is_blank(column.at(row))):
                is_part &= column.codes == column.codes[row]
        if counts[is_part].sum() != counts[row]:
            return []
        most_parts = max(most_parts, int(is_part.sum()))
    # A word such as "all" may be a value that half of the rows have, unless one row sums up the whole table.
    has_grand_total = most_parts == np.count_nonzero(~is_total)
    return totals if most_parts > 1 and (is_plain or has_grand_total) else []


def _total_labels(column: Column) -> list[bool]:
    """Return which values could mark a total: words for it, and in any language a lone word among numbers."""
    texts = [cell.strip() if isinstance(cell, str) else "" for cell in column.values]
    words = [text for text in texts if text and number(text) is None]
    lone = words[0] if len(words) == 1 and len(texts) > 2 and words[0].replace(" ", "").isalpha() else None
    return [text == lone or bool(_TOTAL.fullmatch(text) or _MAYBE_TOTAL.fullmatch(text)) for text in texts]
