"""Named columns of cells, as they were given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, unknown_name
from factored.databases.column import Column
from factored.lattice.ground import Indices

__all__ = ["RawTable", "compact_column"]

_GLANCE = 4096
"""So many rows mostly show all values of a column, which spares a pass over the rest."""


@dataclass(frozen=True)
class RawTable:
    """The columns of a table from any source, before their cells are interpreted.

    Attributes
    ----------
    names
        The columns' names, which may be empty or repeat.
    columns
        Each a `Column`, or a vector of numpy or pandas.
    is_typed
        Whether the cells are text as people type it, and not values with types of their own.
    row_numbers
        The number by which a user finds each row, if that is not its position from 1.
    unit
        What those numbers count.
    """

    names: list[str]
    columns: list[Any]
    is_typed: bool = False
    row_numbers: Indices | None = None
    unit: str = "row"

    def place(self, row: int) -> str:
        """Return where a user finds a row."""
        return f"{self.unit} {row + 1 if self.row_numbers is None else self.row_numbers[row]:,}"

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
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu" and column.dtype.itemsize == 1:
            codes = np.ascontiguousarray(column).view(np.uint8)
            every_byte = np.arange(int(codes.max(initial=0)) + 1, dtype=np.uint8).view(column.dtype)
            return compact_column(every_byte.tolist(), codes)
        import pandas as pd

        try:
            codes, cells = pd.factorize(column)
        except (TypeError, NotImplementedError) as error:
            raise InputError(f"column {name!r}: its values must be hashable: {error}") from None
        if codes.min(initial=0) < 0:
            return compact_column([None, *cells.tolist()], codes + 1)
        return compact_column(cells.tolist(), codes)


def compact_column(values: list[Any], codes: NDArray[np.integer[Any]]) -> Column:
    """Return a column without the values that no row has, and with codes of the smallest type."""
    is_used = np.zeros(len(values), dtype=np.bool_)
    is_used[codes[:_GLANCE]] = True
    if not is_used.all():
        is_used[codes] = True
    used = tuple(values[code] for code in np.flatnonzero(is_used).tolist())
    smallest = np.min_scalar_type(len(used))
    if is_used[: len(used)].all():
        return Column(used, codes.astype(smallest, copy=False))
    return Column(used, (is_used.cumsum() - 1).astype(smallest).take(codes))
