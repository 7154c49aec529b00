"""The variables of a table: its columns, and functions of them."""

import itertools
import keyword
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from factored.base.errors import InputError, located, unknown_name
from factored.data.reading.table import Table
from factored.databases.database import Database
from factored.databases.expression import Expression
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count, canonical
from factored.sets.construction import argument_axes

__all__ = ["Kind", "Variable", "difference", "in_expression", "named_variables", "tabulated", "unused_name"]


class Kind(Enum):
    """Where a variable comes from."""

    COLUMN = auto()
    COPY = auto()
    FEATURE = auto()
    DIFFERENCE = auto()
    FOUND = auto()
    CONDITION = auto()


@dataclass(frozen=True, eq=False)
class Variable:
    """A function of some columns.

    Attributes
    ----------
    codes
        The number of its value, in an array with an axis for each of `columns`, which are sorted.
    definition
        What a database holds under ``[derived]``.
    meaning
        The same, for people.
    """

    name: str
    kind: Kind
    columns: tuple[str, ...]
    codes: Indices = field(repr=False)
    definition: Any = field(default=None, repr=False)
    meaning: str = ""

    def on_grid(self, columns: Sequence[str], shape: Sequence[int]) -> Indices:
        """Return its codes on the product of more columns, last one fastest."""
        axes = [size if name in self.columns else 1 for name, size in zip(columns, shape, strict=True)]
        return np.broadcast_to(self.codes.reshape(axes), shape).ravel()

    def on_rows(self, table: Table) -> Indices:
        """Return canonical labels for the distinct rows of a table."""
        return canonical(self.codes.ravel()[table.cells(self.columns)])


def named_variables(table: Table, features: Mapping[str, Any] | None) -> tuple[list[Variable], list[str]]:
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
            columns.append(Variable(name, Kind.COLUMN, (name,), np.arange(*table.shape([name]))))
    if len(constant) == len(table.columns):
        raise InputError("no column takes two values, so there is nothing to compare")
    return [*sorted(columns, key=lambda column: column.name), *copies, *own], constant


def _copy(table: Table, name: str, original: str) -> Variable:
    source, column = table.columns[original], table.columns[name]
    codes = np.full(len(source.values), column.codes[0], dtype=np.intp)
    codes[source.codes] = column.codes
    is_verbatim = [column.values[code] for code in codes] == list(source.values)
    definition = (
        in_expression(original) if is_verbatim else tabulated(table, (original,), codes, column.values)
    )
    return Variable(name, Kind.COPY, (original,), codes, definition, f"a copy of {original}")


def _feature(table: Table, name: str, definition: Any) -> Variable:
    names = list(table.columns)
    if name in names:
        raise InputError("a column has that name")
    if isinstance(definition, str):
        read = [
            used for used in Expression(definition).names if used in names or used not in {"true", "false"}
        ]
    elif callable(definition):
        read = [names[axis] for axis in argument_axes(definition, names)]
    else:
        raise InputError(f"expected an expression or a function of the columns, not {definition!r:.60}")
    for used in read:
        if used not in names:
            raise unknown_name("column", used, names)
    if not read:
        raise InputError("it reads no column")
    columns = tuple(sorted(read))
    space = Database({column: table.columns[column].values for column in columns}, {name: definition})
    codes = space.language.whole.column(name).codes.astype(np.intp).reshape(table.shape(columns))
    if isinstance(definition, str):
        return Variable(name, Kind.FEATURE, columns, codes, definition, definition)
    blocks = tabulated(table, columns, codes, space.language.whole.column(name).values)
    return Variable(name, Kind.FEATURE, columns, codes, blocks, f"a function of {', '.join(columns)}")


def difference(table: Table, columns: tuple[str, ...], taken: Collection[str]) -> Variable | None:
    """Return the XOR of some bits, or the modular difference of two columns of one size; otherwise None.

    Values count by their rank.
    """
    size, *others = shape = table.shape(columns)
    if size < 2 or set(others) != {size} or (size > 2 and len(columns) > 2):
        return None
    ranks = np.indices(shape)
    codes = (ranks[1:].sum(axis=0) - ranks[0]) % size
    domains = {table.columns[column].values for column in columns}
    words = [in_expression(column) for column in columns]
    if size == 2:
        name, formula, fits = "^".join(columns), " ^ ".join(words), domains == {(0, 1)}
    else:
        name, formula = "-".join(columns[::-1]), f"({words[1]} - {words[0]}) % {size}"
        fits = domains in ({tuple(range(size))}, {tuple(range(1, size + 1))})
    definition = formula if fits else tabulated(table, columns, codes, range(size))
    meaning = formula if fits else f"{formula}, on the ranks of the values"
    return Variable(unused_name(name, taken), Kind.DIFFERENCE, columns, codes, definition, meaning)


def tabulated(
    table: Table, columns: Sequence[str], codes: Indices, values: Iterable[Any]
) -> dict[str, list[Any]]:
    """Return a definition that lists the blocks of a function of some columns. The code -1 is in none."""
    values = list(values)
    blocks: list[list[dict[str, Any]]] = [[] for _ in values]
    assert codes.size == math.prod(table.shape(columns))
    outcomes = itertools.product(*(table.columns[column].values for column in columns))
    for code, outcome in zip(codes.ravel().tolist(), outcomes, strict=True):
        if code >= 0:
            blocks[code].append(dict(zip(columns, outcome, strict=True)))
    used = [code for code, block in enumerate(blocks) if block]
    return {"values": [values[code] for code in used], "blocks": [blocks[code] for code in used]}


def in_expression(name: str) -> str:
    """Return a name as expressions write it."""
    is_plain = name.isidentifier() and not keyword.iskeyword(name)
    return name if is_plain else "`" + name.replace("`", "``") + "`"


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, with underscores after it if it is taken."""
    while name in taken:
        name += "_"
    return name
