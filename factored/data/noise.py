"""The variables that a fit finds, each with a name and a meaning in words."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from factored.base.statement import quoted
from factored.data.fitting.kinds import with_noise
from factored.data.reading.table import Table
from factored.data.variables import Role, TableVariable, in_expression, unused_name
from factored.databases.column import spelled
from factored.lattice.ground import Floats, Indices

__all__ = ["copied", "copying", "joint", "modular_sum", "noise", "part"]

_MOST_CASES_SHOWN = 6
_MOST_PARENTS_OF_SUM = 4
_LONGEST_NAME = 32


def modular_sum(
    table: Table, columns: tuple[str, ...], signs: Sequence[int], taken: Collection[str]
) -> TableVariable:
    """Return the XOR of bits, or a signed sum of columns of one size, modulo it. Values count by rank."""
    size, *_ = shape = table.shape(columns)
    signs = [sign * signs[-1] for sign in signs]
    codes = np.tensordot(signs, np.indices(shape), axes=1) % size
    domains = {table.columns[column].values for column in columns}
    if size == 2:
        name, formula = "^".join(columns), " ^ ".join(map(in_expression, columns))
        is_literal = domains == {(0, 1)}
    else:
        terms = [("+" if sign > 0 else "-", column) for sign, column in zip(signs, columns, strict=True)][
            ::-1
        ]
        name = "".join(sign + column for sign, column in terms)[1:]
        total = " ".join(f"{sign} {in_expression(column)}" for sign, column in terms)[2:]
        formula = f"({total}) % {size}"
        is_literal = domains == {tuple(range(size))} or (
            domains == {tuple(range(1, size + 1))} and not sum(signs)
        )
    meaning = formula if is_literal else f"{formula}, on the ranks of the values"
    expression = formula if is_literal else None
    return TableVariable(
        unused_name(name, taken), Role.FOUND, columns, codes, range(size), meaning, expression
    )


def noise(
    table: Table, child: str, parents: Sequence[str], counts: Floats, ranks: Indices, taken: Collection[str]
) -> TableVariable:
    """Return the noise of a channel: a modular sum if one fits as well as `ranks`, and otherwise those.

    `counts` and `ranks` have an axis for each parent, and a last one for the child.
    """
    columns = tuple(sorted([*parents, child]))
    place, size = columns.index(child), counts.shape[-1]
    # The ranks were chosen from all permutations of each row, and a sum from a few.
    freedom = (counts.size // size - 1) * math.lgamma(size + 1) if size > 2 else 0
    least = with_noise(counts, ranks) - freedom - 1e-6
    sums = [modular_sum(table, columns, signs, taken) for signs in _signs(counts.shape)]
    figures = [with_noise(counts, np.moveaxis(each.codes, place, -1)) for each in sums]
    if sums and max(figures) >= least - 1e-12 * abs(least):
        return sums[figures.index(max(figures))]
    meaning = f"which value {quoted(child)} takes, counted from the likeliest given {_listed(parents)}"
    name = unused_name(f"noise({child})", taken)
    return TableVariable(name, Role.FOUND, columns, np.moveaxis(ranks, -1, place), range(size), meaning)


def _signs(shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    if len(set(shape)) == 1 and len(shape) - 1 <= _MOST_PARENTS_OF_SUM:
        choices = (1,) if shape[0] == 2 else (-1, 1)
        yield from ((*signs, 1) for signs in itertools.product(choices, repeat=len(shape) - 1))


def copied(
    table: Table, child: str, parents: Sequence[str], event: Indices, taken: Collection[str]
) -> TableVariable:
    """Return the event that a column has the one value that `event` marks in each row."""
    columns = tuple(sorted([*parents, child]))
    codes = np.moveaxis(event, -1, columns.index(child))
    meaning = f"1 if {copying(table, child, parents, event)}, else 0"
    return TableVariable(unused_name(f"copied({child})", taken), Role.FOUND, columns, codes, (0, 1), meaning)


def copying(table: Table, child: str, parents: Sequence[str], event: Indices) -> str:
    """Return in words that a column has the value that `event` marks in each row."""
    sources = table.columns[parents[0]].values
    targets = [table.columns[child].values[code] for code in event.argmax(axis=-1).ravel()]
    if len(parents) == 1 and targets == list(sources):
        return f"{quoted(child)} equals {quoted(parents[0])}"
    if len(parents) > 1 or len(sources) > _MOST_CASES_SHOWN:
        return f"{quoted(child)} has the one value that goes with {_listed(parents)}"
    cases = (
        f"{spelled(source)} gives {spelled(target)}" for source, target in zip(sources, targets, strict=True)
    )
    return f"{quoted(child)} follows {quoted(parents[0])} ({', '.join(cases)})"


def part(column: TableVariable, classes: Indices, reader: str, taken: Collection[str]) -> TableVariable:
    """Return a column with the values merged that `reader` does not tell apart."""
    groups = [
        [column.values[code] for code in np.flatnonzero(classes == each).tolist()]
        for each in range(classes.max() + 1)
    ]
    name = f"{column.name}[{'|'.join(','.join(map(str, group)) for group in groups)}]"
    name = name if len(name) <= _LONGEST_NAME else f"part({column.name})"
    merged = "; ".join(" or ".join(map(spelled, group)) for group in groups)
    meaning = f"as much of {quoted(column.name)} as {quoted(reader)} reads: {merged}"
    return TableVariable(
        unused_name(name, taken), Role.FOUND, column.columns, classes, range(len(groups)), meaning
    )


def joint(table: Table, columns: Sequence[str], taken: Collection[str]) -> TableVariable:
    """Return some sorted columns as one variable, for a rule to speak of."""
    shape, name = table.shape(columns), unused_name(f"joint({','.join(columns)})", taken)
    values, meaning = range(math.prod(shape)), f"{_listed(columns)} together"
    expression = ", ".join(map(in_expression, columns))
    return TableVariable(
        name, Role.CONDITION, tuple(columns), np.reshape(values, shape), values, meaning, expression
    )


def _listed(names: Sequence[str]) -> str:
    return " and ".join(map(quoted, names))
