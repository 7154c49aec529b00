"""Results as tables in Jupyter. All HTML is written here, so users' names are escaped in one place."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from typing import Any, NamedTuple, TypeAlias

from factored.base.text import counted, printable, text_table

__all__ = ["MAX_ROWS", "Cells", "Displayable", "Parts", "abridged", "as_text"]

MAX_ROWS = 200
"""The most rows of one table in HTML, since a notebook keeps all that it shows."""

# These classes keep MathJax 2 and 3 from reading a name such as $x$ as mathematics.
_OPENING = '<div class="tex2jax_ignore mathjax_ignore">'
_STYLE = "text-align: left; white-space: pre-wrap"
_DIVIDER = "|"
"""A column that holds only this sign is a vertical line."""


class Cells(NamedTuple):
    """A table. An empty `header` is left out, and then a single column is a plain list."""

    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    indent: int = 0


Parts: TypeAlias = Iterable["str | Cells | Displayable"]
"""Single lines, tables and other results, from top to bottom."""


class Displayable:
    """A result that lays itself out in `_parts`: for Jupyter, and for `print` unless it has a `__str__`."""

    __slots__ = ()

    @abstractmethod
    def _parts(self) -> Parts:
        """Yield the lines, tables and results that this one shows as."""

    def __str__(self) -> str:
        return as_text(self._parts())

    def _repr_html_(self) -> str:
        return "\n".join([_OPENING, *map(_as_html, _flattened(self._parts())), "</div>"])


def abridged(values: Sequence[Any], spell: Callable[[Any], str] = repr) -> str:
    """Return values for one cell, without the middle of a long list."""
    if len(values) <= 8:
        return ", ".join(map(spell, values))
    return ", ".join([*map(spell, values[:3]), "...", spell(values[-1])])


def as_text(parts: Parts) -> str:
    """Return parts as plain text."""
    return "\n".join(map(_as_text, _flattened(parts)))


def _flattened(parts: Parts) -> Iterator[str | Cells]:
    for part in parts:
        if isinstance(part, Displayable):
            yield from _flattened(part._parts())
        elif isinstance(part, str) or part.header or part.rows:
            yield part


def _as_text(part: str | Cells) -> str:
    if isinstance(part, str):
        return printable(part)
    first, *rest = [part.header, *part.rows] if part.header else part.rows
    return text_table(first, rest, indent=part.indent)


def _as_html(part: str | Cells) -> str:
    if isinstance(part, str):
        return _line(part)
    rows, hidden = part.rows[:MAX_ROWS], len(part.rows) - MAX_ROWS
    more = _line(f"and {counted(hidden, 'more row')}") if hidden > 0 else ""
    is_list = not part.header and len(rows[0]) == 1
    if is_list:
        return "\n".join(_line(" " * part.indent + str(item)) for (item,) in rows) + more
    columns = zip(*([part.header, *rows] if part.header else rows), strict=True)
    is_divider = [bool(part.header) and all(str(cell) == _DIVIDER for cell in column) for column in columns]
    head = f"<thead>{_row('th', part.header, is_divider)}</thead>" if part.header else ""
    body = "\n".join(_row("td", row, is_divider) for row in rows)
    # JupyterLab centres tables unless told otherwise.
    return f'<table style="{_margin(part.indent)}">{head}<tbody>\n{body}\n</tbody></table>{more}'


def _line(text: str) -> str:
    """Return a line whose indent is a margin, so that it holds where the line wraps."""
    words = text.lstrip(" ")
    indent = len(text) - len(words)
    return _element("div", words or " ", f"{_STYLE}; {_margin(indent)}")


def _margin(indent: int) -> str:
    return f"margin-left: {indent * 0.75:g}em"


def _row(tag: str, cells: Sequence[object], is_divider: Sequence[bool]) -> str:
    shown = (
        _element(tag, "", "padding: 0; border-left: 1px solid gray")
        if divides
        else _element(tag, cell, _STYLE)
        for cell, divides in zip(cells, is_divider, strict=True)
    )
    return f"<tr>{''.join(shown)}</tr>"


def _element(tag: str, content: object, style: str) -> str:
    return f'<{tag} style="{style}">{escape(printable(content))}</{tag}>'
