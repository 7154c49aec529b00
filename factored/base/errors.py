"""The errors that the package raises, under one root."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

__all__ = [
    "EvidenceError",
    "FactoredError",
    "InputError",
    "LimitError",
    "UndecidedError",
    "located",
    "unknown_name",
]


class FactoredError(Exception):
    """The root of every error that the package raises on purpose."""


class InputError(FactoredError, ValueError):
    """An argument or a file is wrong; the message names the value and the cause."""


class LimitError(InputError):
    """A request is past a stated limit of size or nesting."""


class EvidenceError(FactoredError):
    """A certificate, a derivation or a counterexample does not show what it claims; the message says why.

    Every check of evidence raises this when the evidence is bad, and otherwise returns something true.
    """


class UndecidedError(FactoredError):
    """A yes or a no was needed, and the answer is unknown."""


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """Return the error for a name that is not among `known`, with the nearest one suggested.

    Examples
    --------
    >>> print(unknown_name("variable", "Rian", ["rain", "wet"]))
    unknown variable 'Rian'; did you mean 'rain'?
    """
    from difflib import get_close_matches

    names = list(known)
    by_spelling = {str(other).casefold(): other for other in reversed(names)}
    message = f"unknown {kind} {name!r}"
    if nearest := get_close_matches(str(name).casefold()[:100], by_spelling, n=1):
        return InputError(f"{message}; did you mean {by_spelling[nearest[0]]!r}?")
    listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    return InputError(f"{message}; known: {listed or 'none'}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, an entry) before the message of an `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise
