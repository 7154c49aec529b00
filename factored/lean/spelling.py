"""Users' names, values and text as Lean source, in which none of them can become code."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from factored.base.text import printable
from factored.databases.column import spelled

__all__ = ["comment", "identifiers", "listing", "namespace", "value_terms"]

_WIDTH = 100
_PLAIN = re.compile(r"[A-Z][A-Za-z0-9_]*")
# Lean's only keywords that look like a plain name. Any other name goes between « and ».
_KEYWORDS = {"Prop", "Sort", "Type", "StateRefT"}
# What a theorem file itself defines or refers to.
_RESERVED = {"Database", "Variable", "database", "proved", "refuted", "consistent", "inconsistent"}


def identifiers(names: Sequence[str]) -> dict[str, str]:
    """Return a distinct identifier for each name. One that Lean cannot hold is changed a little.

    Examples
    --------
    >>> list(identifiers(["X", "age band", "database", "a»", "a_"]).values())
    ['X', '«age band»', "«database'»", "«a_'»", '«a_»']
    """
    taken, found = _RESERVED | set(names), {}
    for name in names:
        # A leading underscore marks Lean's own names.
        text = re.sub("^_", "'_", re.sub("[«»]", "_", printable(name)))
        if text != name or name in _RESERVED:
            while text in taken:
                text += "'"
            taken.add(text)
        found[name] = text if _PLAIN.fullmatch(text) and text not in _KEYWORDS else f"«{text}»"
    return found


def namespace(title: str) -> str:
    """Return the namespace for a file's theorems.

    Examples
    --------
    >>> namespace("two-bits"), namespace("3 bits")
    ('Theorems.TwoBits', 'Theorems.Of3Bits')
    """
    joined = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", title))
    return f"Theorems.{joined if joined[:1].isalpha() else 'Of' + joined}"


def value_terms(values: Sequence[Any]) -> list[str]:
    """Return a distinct term for each value of a variable: a natural number, or else text.

    Examples
    --------
    >>> print(*value_terms(["low", "high"]), *value_terms([1, -1, "-1"]))
    "low" "high" 1 "-1" "\\"-1\\""
    """
    is_all_text = all(isinstance(value, str) for value in values)

    def term(value: Any) -> str:
        if type(value) is int and value >= 0:
            return str(value)
        # Doubling backslashes first keeps an escaped character apart from the text of its escape.
        text = printable((value if is_all_text else spelled(value)).replace("\\", "\\\\"))
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

    return list(map(term, values))


def comment(text: str) -> str:
    """Return line comments, which no text can end early."""
    return textwrap.fill(printable(text), _WIDTH, initial_indent="-- ", subsequent_indent="-- ")


def listing(start: str, terms: Iterable[str], *, indent: int) -> str:
    """Return `start` and a list of terms: on one line if they fit, and otherwise on filled lines below."""
    terms = list(terms)
    if len(line := f"{start} [{', '.join(terms)}]") <= _WIDTH:
        return line
    lines = [""]
    for term in terms:
        if lines[-1] and indent + len(lines[-1]) + len(term) + 2 > _WIDTH:
            lines.append("")
        lines[-1] += f"{term}, "
    body = "\n".join(" " * indent + line.rstrip() for line in lines).removesuffix(",")
    return f"{start} [\n{body}]"
