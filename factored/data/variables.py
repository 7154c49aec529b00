"""The variables of a table: its columns, and functions of them."""

import itertools
import keyword
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from factored.base.errors import InputError, located, unknown_name
from factored.data.reading.table import Table
from factored.databases.database import Database
from factored.databases.expression import Expression
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count, canonical
from factored.lattice.partition import Partition
from factored.sets.construction import argument_axes

__all__ = ["Role", "TableVariable", "column_variable", "in_expression", "named_variables", "unused_name"]


class Role(Enum):
    """Where a variable comes from."""

    COLUMN = auto()
    FUNCTION = auto()
    """A column that others determine, or copy. It is no axis of the sample space."""
    FEATURE = auto()
    FOUND = auto()
    CONDITION = auto()
    """It serves only to state a rule, and is not put in order."""


@dataclass(frozen=True, eq=False)
class TableVariable:
    """A function of some columns.

    Attributes
    ----------
    codes
        The number of its value, in an array with an axis for each of `columns`, which are sorted.
    values
        What the codes stand for.
    meaning
        Its definition, for people.
    expression
        Its definition for a database, if there is a shorter one than its blocks.
    """

    name: str
    role: Role
    columns: tuple[str, ...]
    codes: Indices = field(repr=False)
    values: Sequence[Any] = field(repr=False)
    meaning: str = ""
    expression: str | None = None

    def on_grid(self, columns: Sequence[str], shape: Sequence[int]) -> Indices:
        """Return its codes on the product of more columns, last one fastest."""
        axes = [size if name in self.columns else 1 for name, size in zip(columns, shape, strict=True)]
        return np.broadcast_to(self.codes.reshape(axes), shape).ravel()

    def on_rows(self, table: Table) -> Indices:
        """Return canonical labels for the distinct rows of a table."""
        return canonical(self.codes.ravel()[table.cells(self.columns)])

    def varies(self, table: Table) -> bool:
        """Return whether two rows of a table give it different values."""
        codes = table.columns[self.name].codes if self.role is Role.COLUMN else self.on_rows(table)
        return bool(codes.min() < codes.max())

    def without(self, table: Table, functions: Mapping[str, "TableVariable"]) -> "TableVariable":
        """Return the same variable, reading in place of each of `functions` the columns that it reads."""
        parts = {
            name: functions[name].without(table, functions) for name in self.columns if name in functions
        }
        if not parts:
            return self
        reads = [parts.get(name) or column_variable(table, name) for name in self.columns]
        columns = tuple(sorted({name for part in reads for name in part.columns}))
        shape = table.shape(columns)
        codes = self.codes[tuple(part.on_grid(columns, shape) for part in reads)].reshape(shape)
        return replace(self, columns=columns, codes=codes)

    def blocks(self, table: Table) -> dict[str, list[Any]]:
        """Return the definition that lists its blocks. The code -1 is in none."""
        blocks: list[list[dict[str, Any]]] = [[] for _ in self.values]
        outcomes = itertools.product(*(table.columns[column].values for column in self.columns))
        for code, outcome in zip(self.codes.ravel().tolist(), outcomes, strict=True):
            if code >= 0:
                blocks[code].append(dict(zip(self.columns, outcome, strict=True)))
        used = [code for code, block in enumerate(blocks) if block]
        return {"values": [self.values[code] for code in used], "blocks": [blocks[code] for code in used]}


def column_variable(table: Table, name: str) -> TableVariable:
    """Return a column as a variable."""
    values = table.columns[name].values
    return TableVariable(name, Role.COLUMN, (name,), np.arange(len(values)), values)


def named_variables(
    table: Table, features: Mapping[str, Any] | None
) -> tuple[list[TableVariable], list[str]]:
    """Return the columns, their copies and the user's features, and the names of columns that are constant.

    A column that a feature reads keeps its own axis of the sample space, even if it is constant or a copy.
    """
    if not isinstance(features, Mapping | None):
        raise InputError(
            f"features are a mapping from names to expressions or functions, not {features!r:.60}"
        )
    own = []
    for name, definition in sorted((features or {}).items(), key=lambda item: str(item[0])):
        with located(f"feature {name!r}"):
            own.append(_feature(table, name, definition))
    read = {column for feature in own for column in feature.columns}
    columns, copies, constant = [], [], []
    originals: dict[bytes, str] = {}
    for name in sorted(table.columns, key=lambda name: name not in read):
        labels = canonical(table.columns[name].codes.astype(np.intp))
        original = originals.setdefault(labels.astype(np.min_scalar_type(labels.max())).tobytes(), name)
        if name not in read and block_count(labels) == 1:
            constant.append(name)
        elif name not in read and original != name:
            copies.append(_copy(table, name, original))
        else:
            columns.append(column_variable(table, name))
    if len(constant) == len(table.columns):
        raise InputError("no column takes two values, so there is nothing to compare")
    return [*sorted(columns, key=lambda column: column.name), *copies, *own], constant


def _copy(table: Table, name: str, original: str) -> TableVariable:
    source, column = table.columns[original], table.columns[name]
    codes = np.full(len(source.values), column.codes[0], dtype=np.intp)
    codes[source.codes] = column.codes
    is_verbatim = [column.values[code] for code in codes] == list(source.values)
    expression = in_expression(original) if is_verbatim else None
    return TableVariable(
        name, Role.FUNCTION, (original,), codes, column.values, f"a copy of {original}", expression
    )


def _feature(table: Table, name: str, definition: Any) -> TableVariable:
    names = list(table.columns)
    if name in names:
        raise InputError("a column has that name")
    if isinstance(definition, tuple) and len(definition) == 2 and isinstance(definition[1], Partition):
        read, definition = _listed_blocks(*definition)
    elif isinstance(definition, str):
        read = [
            used for used in Expression(definition).names if used in names or used not in {"true", "false"}
        ]
    elif callable(definition):
        read = [names[axis] for axis in argument_axes(definition, names)]
    else:
        wanted = "an expression, a function of the columns, or columns and a Partition of their values"
        raise InputError(f"expected {wanted}, not {definition!r:.60}")
    for used in read:
        if used not in names:
            raise unknown_name("column", used, names)
    if not read:
        raise InputError("it reads no column")
    columns = tuple(sorted(read))
    space = Database({column: table.columns[column].values for column in columns}, {name: definition})
    found = space.language.whole.column(name)
    codes = found.codes.astype(np.intp).reshape(table.shape(columns))
    if isinstance(definition, str):
        return TableVariable(name, Role.FEATURE, columns, codes, found.values, definition, definition)
    return TableVariable(
        name, Role.FEATURE, columns, codes, found.values, f"a function of {', '.join(columns)}"
    )


def _listed_blocks(columns: str | Sequence[str], partition: Partition) -> tuple[list[str], dict[str, Any]]:
    """Return the columns as a list, and a partition of their values as a database defines it."""
    names = [columns] if isinstance(columns, str) else list(columns)
    blocks = [
        [cell if isinstance(cell, tuple) else (cell,) for cell in block] for block in partition.block_lists()
    ]
    if any(len(cell) != len(names) for block in blocks for cell in block):
        raise InputError(f"each element of the partition must have a value for each of {names}")
    return names, {"blocks": [[dict(zip(names, cell, strict=True)) for cell in block] for block in blocks]}


def in_expression(name: str) -> str:
    """Return a name as expressions write it."""
    is_plain = name.isidentifier() and not keyword.iskeyword(name)
    return name if is_plain else "`" + name.replace("`", "``") + "`"


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, with underscores after it if it is taken."""
    while name in taken:
        name += "_"
    return name
