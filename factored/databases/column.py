"""A variable's value at each outcome."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError, unknown_name
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions, joint_labels

__all__ = ["MAX_BITS", "Column", "checked_value", "spelled"]

MAX_BITS = 1024
"""The size of the largest integer that a variable may take, or an expression compute."""


@dataclass(frozen=True, eq=False)
class Column:
    """Distinct values, and for each outcome the position of its value among them."""

    values: tuple[Any, ...]
    codes: Indices

    @staticmethod
    def of(labels: Iterable[Hashable]) -> "Column":
        """Return the column with these values, one for each outcome."""
        seen: dict[Hashable, int] = {}
        codes = np.array([seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp)
        return Column(tuple(seen), codes)

    @staticmethod
    def combine(function: Callable[..., Hashable], columns: Sequence["Column"], size: int) -> "Column":
        """Apply `function` outcome by outcome, calling it once for each combination of values."""
        joint = joint_labels([column.codes for column in columns], size)
        examples = first_positions(joint)
        arguments = [[c.values[code] for code in c.codes[examples].tolist()] for c in columns]
        results = Column.of(map(function, *arguments) if columns else [function()])
        return Column(results.values, results.codes[joint])

    def at(self, outcome: int) -> Any:
        """Return the value at one outcome."""
        return self.values[self.codes[outcome]]

    def position(self, value: object) -> int:
        """Return the position of a value."""
        try:
            return self._by_value[value]
        except (KeyError, TypeError):
            raise unknown_name("value", value, self.values) from None

    @cached_property
    def _by_value(self) -> dict[object, int]:
        return {value: code for code, value in enumerate(self.values)}


def checked_value(value: object) -> int | str:
    """Return a value that a database may hold, as a plain Python one."""
    plain = value.item() if isinstance(value, np.generic) else value
    if not isinstance(plain, int | str):
        raise InputError(f"the value {value!r:.80} is not an integer, a string or a boolean")
    if isinstance(plain, int) and plain.bit_length() > MAX_BITS:
        raise LimitError(f"a number is past the limit of {MAX_BITS} bits")
    return plain


def spelled(value: object) -> str:
    """Return a value as rules write it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f'"{value}"' if '"' not in value else "`" + value.replace("`", "``") + "`"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(spelled, value)) + ")"
    return str(value)
