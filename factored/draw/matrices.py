"""Histories, as a matrix of variables against factors."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from factored.base.files import PathLike
from factored.causal.circuits.circuit import Circuit
from factored.databases.database import Database
from factored.draw.canvas.graph_and_matrix import draw_matrix
from factored.draw.canvas.named_variables import Subject, chosen_names, condition_text, list_subject
from factored.draw.canvas.sheet import BLUE, PALE, WHITE, Sheet, Style
from factored.draw.output import check_count
from factored.sets.explanation import HistoryExplanation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MAX_NAMES", "draw_histories", "histories"]

MAX_NAMES = 250
"""The most variables, and the most factors."""

_IN, _OUT = Style(BLUE, mark="●", ink=WHITE), Style(PALE)


def histories(
    subject: Subject,
    variables: Any = None,
    *,
    database: Database | None = None,
    given: Any = None,
    path: PathLike | None = None,
) -> "Figure":
    """Draw a matrix that marks, for each variable, the factors in its history.

    Rows that share no column are orthogonal, and a row that lies strictly within another is before it. Given
    an event, the factors that it ties together are named. The arguments are those of `grid`, with at most 250
    variables and 250 factors. A circuit's points are not listed, so it may be of any size.

    Returns
    -------
    matplotlib.figure.Figure
        It shows itself in Jupyter.

    Raises
    ------
    LimitError
        Past 250 variables or 250 factors.

    Examples
    --------
    >>> from factored import FactoredSet
    >>> F = FactoredSet.product({"x": 2, "v": 2})
    >>> figure = histories(F, {"X": lambda x: x, "Y": lambda x, v: x ^ v})
    """
    sheet = Sheet(path)
    if isinstance(subject, Circuit) and database is None:
        factors, names = list(subject.factors), chosen_names(variables, subject.names)
        _check_size(names, factors)
        explained = {name: subject.explain_history(name, given=given) for name in names}
        condition = condition_text(given)
    else:
        listing = list_subject(subject, variables, database, given)
        factors, condition = list(listing.factored_set.names), listing.condition
        _check_size(list(listing.columns), factors)
        explained = {name: listing.explain(name) for name in listing.columns}
    sheet.title("Histories" + (f" given {condition}" if condition else ""))
    draw_histories(sheet, factors, explained)
    return sheet.finish()


def draw_histories(sheet: Sheet, factors: Sequence[Any], explained: Mapping[Any, HistoryExplanation]) -> None:
    """Draw the matrix below everything so far."""
    rows = [explanation.history for explanation in explained.values()]
    draw_matrix(
        sheet,
        (0, sheet.bottom + 12),
        ("variable", list(explained)),
        ("factor", factors),
        lambda i, j: _IN if factors[j] in rows[i] else _OUT,
    )
    sheet.legend([(_IN, "in the history"), (_OUT, "not in it")])
    components = next((explanation.components for explanation in explained.values()), ())
    if tied := ["{" + ", ".join(map(str, group)) + "}" for group in components if len(group) > 1]:
        sheet.paragraph(f"The event ties together {' and '.join(tied)}.", gap=8)


def _check_size(names: Sequence[Any], factors: Sequence[Any]) -> None:
    check_count(len(names), "variables", MAX_NAMES, "name those to draw")
    check_count(len(factors), "factors", MAX_NAMES)
