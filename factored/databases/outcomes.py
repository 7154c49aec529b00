"""The listed outcomes of some declared variables, and variables as tables over such outcomes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from factored.base.errors import InputError, located, unknown_name
from factored.base.statement import unquoted
from factored.databases.column import Column, spelled
from factored.lattice.ground import Ground, Indices

__all__ = ["Outcomes", "Scope", "Variable"]

Scope: TypeAlias = tuple[str, ...]
"""Declared variables, in the order of their declaration."""


@dataclass(frozen=True, eq=False)
class Variable:
    """A function of the declared variables in `scope`.

    Attributes
    ----------
    table
        The position in `values` of its value, with one axis for each name in the scope. It means nothing
        at outcomes that ``where`` excludes.
    """

    scope: Scope
    values: tuple[Any, ...]
    table: Indices

    def code_of(self, word: str) -> int:
        """Return the position of a value as typed in a rule. Quotes make it text."""
        text = unquoted(word)
        readings = [word, word.lower()] if text == word else []
        readings.append(spelled(text))
        if text == word:
            readings.append({"0": "false", "1": "true", "false": "0", "true": "1"}.get(word.lower(), word))
        for reading in readings:
            if reading in self._by_spelling:
                return self._by_spelling[reading]
        if all(isinstance(value, tuple) for value in self.values):
            raise InputError("its values have several parts; condition on each part, as in X = 0, Y = 1")
        raise unknown_name("value", text, self.values)

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {spelled(value): code for code, value in enumerate(self.values)}


class Outcomes:
    """Numbered outcomes: the joint values of some declared variables that pass the filters on them.

    Attributes
    ----------
    columns
        The coordinates: the declared variables, or for a bare list the outcome itself.
    cells
        Each outcome's place in the product of the coordinates, last one fastest.
    """

    def __init__(
        self, domains: Mapping[str, tuple[Any, ...]], filters: Sequence[Variable], is_bare: bool
    ) -> None:
        self.domains, self._filters, self.is_bare = domains, filters, is_bare
        self.scope: Scope = tuple(domains)
        self.shape = tuple(map(len, domains.values()))
        self.size = self._product = math.prod(self.shape)
        self.cells: Indices = np.arange(self.size)
        for test in filters:
            passes = np.array(list(map(bool, test.values)))
            self.cells = self.cells[passes[self.column(test).codes]]
            self.size = len(self.cells)

    def __reduce__(self) -> tuple[Any, ...]:
        """Go to another process as the recipe, which is far smaller than the list."""
        return Outcomes, (self.domains, self._filters, self.is_bare)

    @property
    def is_product(self) -> bool:
        """Whether no joint value is excluded."""
        return self.size == self._product

    def column(self, variable: Variable) -> Column:
        """Return the value at each outcome of a variable whose scope lies within these coordinates."""
        # Axes of one value are left out, since an array has at most 64.
        axes = {name: len(values) for name, values in self.domains.items() if len(values) > 1}
        table = variable.table.reshape([size if name in variable.scope else 1 for name, size in axes.items()])
        codes = np.broadcast_to(table, tuple(axes.values())).ravel()
        return Column(variable.values, codes if self.is_product else codes[self.cells])

    def variable(self, column: Column) -> Variable:
        """Return a column as a table over only those coordinates that it depends on."""
        table = np.zeros(self._product, dtype=np.min_scalar_type(len(column.values)))
        table[self.cells] = column.codes
        kept: dict[str, int] = {}
        for name, size in zip(self.scope, self.shape, strict=True):
            slices = table.reshape(math.prod(kept.values()), size, -1)
            if (slices == slices[:, :1]).all():
                table = slices[:, 0]
            else:
                kept[name] = size
        return Variable(tuple(kept), column.values, table.reshape(tuple(kept.values())).copy())

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The value of each coordinate at each outcome."""
        columns, stride = {}, self._product
        for name, values in self.domains.items():
            stride //= len(values)
            codes = self.cells // stride % len(values)
            columns[name] = Column(values, codes.astype(np.min_scalar_type(len(values))))
        return columns

    def outcome(self, number: int) -> Any:
        """Return an outcome: a tuple with one value for each variable, or a bare value."""
        values = tuple(column.at(number) for column in self.columns.values())
        return values[0] if self.is_bare else values

    def describe(self, number: int) -> str:
        """Return an outcome as people read it."""
        if self.is_bare:
            return spelled(self.outcome(number))
        return "(" + ", ".join(f"{name}={spelled(c.at(number))}" for name, c in self.columns.items()) + ")"

    @cached_property
    def ground(self) -> Ground:
        """The outcomes, as a ground set in the order of their numbers."""
        rows = [[c.values[code] for code in c.codes.tolist()] for c in self.columns.values()]
        return Ground(tuple(rows[0] if self.is_bare else zip(*rows, strict=True)))

    def number(self, outcome: Any) -> int:
        """Return the number of an outcome, given as itself, as a value for each name, or as that number."""
        if isinstance(outcome, Mapping):
            if missing := [name for name in self.columns if name not in outcome]:
                raise InputError(f"the outcome {dict(outcome)!r} gives no value for {missing[0]!r}")
            if not len(found := self.matching(outcome)):
                raise InputError(f"the outcome {dict(outcome)!r} is not in the sample space")
            return int(found[0])
        key = tuple(outcome) if isinstance(outcome, list | np.ndarray) else outcome
        for reading in (key, (key,)):
            try:
                return self.ground.index[reading]
            except (KeyError, TypeError):
                continue
        is_number = isinstance(outcome, int | np.integer) and not isinstance(outcome, bool)
        if is_number and 0 <= outcome < self.size and not self._has_integer_values:
            return int(outcome)
        raise InputError(f"{outcome!r:.80} is not an outcome; the first is {self.outcome(0)!r}")

    @cached_property
    def _has_integer_values(self) -> bool:
        """With one coordinate an integer may be a value, and then it is never taken as a number."""
        values = (value for column in self.columns.values() for value in column.values)
        return len(self.shape) == 1 and any(isinstance(value, int) for value in values)

    def matching(self, assignment: Mapping[str, Any]) -> Indices:
        """Return the numbers of the outcomes at which some coordinates have the given values."""
        for name in assignment:
            if name not in self.columns:
                raise unknown_name("variable", name, self.columns)
        cells = np.zeros(1, dtype=np.intp)
        for size, (name, column) in zip(self.shape, self.columns.items(), strict=True):
            with located(name):
                codes = column.position(assignment[name]) if name in assignment else np.arange(size)
            cells = (cells[:, None] * size + codes).ravel()
        numbers = np.minimum(np.searchsorted(self.cells, cells), self.size - 1)
        return np.compress(self.cells[numbers] == cells, numbers)
