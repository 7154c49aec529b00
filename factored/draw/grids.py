"""Factored sets and models, as grids of points that are coloured by a variable."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from factored.base.errors import LimitError
from factored.base.files import PathLike
from factored.base.text import counted
from factored.causal.circuits.circuit import Circuit
from factored.databases.database import Database
from factored.draw.canvas.boards import Board, draw_boards
from factored.draw.canvas.named_variables import Listing, Subject, list_subject
from factored.draw.canvas.sheet import PALE, RULE, TINTS, WHITE, Sheet, Style, label
from factored.draw.output import check_count
from factored.sets.arguments import checked_factored_set
from factored.sets.factored_set import FactoredSet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MAX_CELLS", "draw_variables", "factorizations", "grid", "size_of"]

MAX_CELLS = 4096
"""The most cells in all the grids of one picture."""
_OUTSIDE = Style(WHITE, PALE, ink=RULE)


def grid(
    subject: Subject,
    variables: Any = None,
    *,
    database: Database | None = None,
    given: Any = None,
    path: PathLike | None = None,
) -> "Figure":
    """Draw the points as one grid for each variable, coloured by its value and captioned with its history.

    Parameters
    ----------
    subject
        A `FactoredSet`, a `Model` or a `Circuit`. All grids together have at most 4,096 cells.
    variables
        For a factored set: a partition or a function of the factors, or a mapping from names to those; by
        default its factors. For a model or a circuit: a name or several; by default all.
    database
        For a model, the database that defines the variables.
    given
        An event: points of a factored set, and otherwise a mapping from names to values. The points outside
        it are faded, and the histories are conditional on it.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Returns
    -------
    matplotlib.figure.Figure
        It shows itself in Jupyter.

    Raises
    ------
    LimitError
        Past 4,096 cells in all.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "v": 2})
    >>> figure = grid(F, {"Y": lambda x, v: x ^ v}, given=F.event(lambda x: x == 1))
    """
    sheet = Sheet(path)
    if isinstance(subject, Circuit) and math.prod(map(len, subject.factors.values())) > MAX_CELLS:
        raise LimitError(
            f"the circuit's points are past a picture's limit of {MAX_CELLS:,}; draw its histories"
        )
    if isinstance(subject, FactoredSet):
        check_count(len(subject), "points", MAX_CELLS, "draw the histories")
    listing = list_subject(subject, variables, database, given)
    cells = len(listing.factored_set) * len(listing.columns)
    check_count(cells, "cells", MAX_CELLS, "draw fewer variables, or their histories")
    sheet.title(size_of(listing.factored_set))
    draw_variables(sheet, listing, list(listing.columns))
    return sheet.finish()


def factorizations(factored_sets: Iterable[FactoredSet], *, path: PathLike | None = None) -> "Figure":
    """Draw each factorization as a grid of its elements, with at most 4,096 elements in all.

    With two factors, the blocks of one are the rows and those of the other are the columns.

    Returns
    -------
    matplotlib.figure.Figure
        It shows itself in Jupyter.

    Raises
    ------
    LimitError
        Past 4,096 elements in all.

    Examples
    --------
    >>> import factored as ff
    >>> figure = factorizations(ff.factorizations(4))
    """
    sheet = Sheet(path)
    boards, cells = [], 0
    for each in map(checked_factored_set, islice(factored_sets, MAX_CELLS + 1)):
        if (cells := cells + max(len(each), 1)) > MAX_CELLS:
            raise LimitError(
                f"the factorizations are past a picture's limit of {MAX_CELLS:,} elements in all"
            )
        styles = [
            Style(TINTS[i % len(TINTS)], WHITE, 1, mark=label(e, 14, 1)) for i, e in enumerate(each.elements)
        ]
        shape = " × ".join(map(str, each.sizes)) or "no factor"
        names = [f"b{axis + 1}" for axis in range(len(each.sizes))]
        boards.append(Board(each, styles, names if len(names) > 2 else (), shape))
    sheet.title(counted(len(boards), "factorization"))
    draw_boards(sheet, boards)
    return sheet.finish()


def size_of(factored_set: FactoredSet) -> str:
    """Return how many factors and points there are, for a caption."""
    return f"{counted(len(factored_set.names), 'factor')}, {counted(len(factored_set), 'point')}"


def draw_variables(sheet: Sheet, listing: Listing, names: Iterable[Any]) -> None:
    """Draw a grid for each of some variables, below everything so far."""
    inside = np.ones(len(listing.factored_set), np.bool_) if listing.event is None else listing.event.mask
    if listing.event is not None:
        sheet.paragraph(f"Given {listing.condition}. Points outside it are faded.")
    boards = []
    for name in names:
        column, history = listing.columns[name], listing.explain(name).witnesses
        marks = [label(value, 14, 1) for value in column.values]
        styles = [
            Style(TINTS[code % len(TINTS)], WHITE, 1, mark=marks[code])
            if is_in
            else _OUTSIDE._replace(mark=marks[code])
            for code, is_in in zip(column.codes.tolist(), inside.tolist(), strict=True)
        ]
        caption = "history {" + ", ".join(map(str, history)) + "}" + ("" if history else ": constant")
        boards.append(
            Board(
                listing.factored_set, styles, listing.factored_set.names, label(name), label(caption, 36, 6)
            )
        )
    draw_boards(sheet, boards)
