"""The words in which rules and questions are written: names, values, quotes and signs."""

import re
from collections.abc import Hashable
from functools import lru_cache

from factored.base.errors import InputError

__all__ = [
    "ORTHOGONAL",
    "QUOTED_NAME",
    "SIGN",
    "Tokens",
    "quoted",
    "split_names",
    "unquoted",
]

ORTHOGONAL = "⊥"
QUOTED_NAME = r"`(?:[^`]|``)*`"
SIGN = r"_\|\|?_|[⊥⟂⫫]+"

# An apostrophe opens a quotation at the start of a word, and elsewhere is a prime, as in X'.
_WORD = rf"""(?!')(?:(?!{SIGN})[^\s,|=`"])+"""
_TOKEN = re.compile(
    rf"""(?P<sign>{SIGN})|(?P<mark>[,|]|==?)|{QUOTED_NAME}|"[^"]*"|'[^']*'|{_WORD}|(?P<stray>\S)"""
)


class Tokens:
    """The words of a text, to be taken from the front."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"expected text such as 'X _|_ Y | Z', not {text!r:.80}")
        self.items: list[str] = []
        for match in _TOKEN.finditer(text):
            if (kind := match.lastgroup) == "stray":
                raise InputError(f"the quote {match[0]} at character {match.start() + 1} is never closed")
            self.items.append(match[0] if kind is None else ORTHOGONAL if kind == "sign" else match[0][0])
        self.items.reverse()

    def take(self, *words: str) -> bool:
        """Pass over `words` if they come next, in any letter case."""
        if not self.items or self.items[-1].lower() != words[0]:
            return False
        found = len(words) == 1 or tuple(map(str.lower, self.items[: -len(words) - 1 : -1])) == words
        if found:
            del self.items[-len(words) :]
        return found

    def word(self, wanted: str) -> str:
        if not self.items or self.items[-1] in {",", "|", "=", ORTHOGONAL}:
            raise self.expected(wanted)
        return self.items.pop()

    def name(self) -> str:
        return unquoted(self.word("a name"))

    def names(self) -> tuple[str, ...]:
        found = [self.name()]
        while self.take(","):
            found.append(self.name())
        return tuple(found)

    def expected(self, wanted: str) -> InputError:
        if not self.items:
            return InputError(f"expected {wanted} at the end")
        hint = "; put a name with spaces in backticks" if self.items[-1][0].isalnum() else ""
        return InputError(f"expected {wanted} but found {self.items[-1]!r:.80}{hint}")


def split_names(text: str) -> tuple[str, ...]:
    """Return the names in a list such as ``A, `age band```."""
    tokens = Tokens(text)
    names = tokens.names()
    if tokens.items:
        raise tokens.expected("',' or the end")
    return names


@lru_cache(maxsize=2**14, typed=True)
def quoted(name: Hashable) -> str:
    """Return a name as statements write it: in backticks if it needs them.

    Examples
    --------
    >>> quoted("X"), quoted("age band")
    ('X', '`age band`')
    """
    text = str(name)
    is_plain = text.isalnum() or re.fullmatch(_WORD, text)
    return text if is_plain else "`" + text.replace("`", "``") + "`"


def unquoted(word: str) -> str:
    """Return a name or value without its quotes."""
    if word[0] == "`":
        return word[1:-1].replace("``", "`")
    return word[1:-1] if word[0] in "\"'" else word
