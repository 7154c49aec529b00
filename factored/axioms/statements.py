"""Statements of independence between sets of named variables."""

import string
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from factored.axioms.bits import singles
from factored.axioms.rules import Triple
from factored.base.claim import split_statement
from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.files import PathLike, read_text
from factored.base.statement import ORTHOGONAL, quoted, split_names
from factored.base.text import printable
from factored.lattice.count import roughly, whole_number
from factored.lattice.ground import Ground, listed_elements

__all__ = [
    "Independence",
    "Names",
    "StatementLike",
    "Statements",
    "Variables",
    "listed_statements",
    "load_statements",
    "statement_count",
]

MAX_FILE_BYTES = 2**26
MAX_NAMES = 100_000

StatementLike: TypeAlias = str | Sequence[Any]
Statements: TypeAlias = str | Iterable[StatementLike]
Variables: TypeAlias = int | str | Iterable[Hashable]
"""Names, in a collection or in one text with commas; or how many, which are then called A, B, C, ..."""


class Independence(NamedTuple):
    """The statement ``left ⊥ right | given``, about three disjoint sets of names.

    Examples
    --------
    >>> print(Independence.of("A _|_ C, B | D"), Independence.of(("A", ["B", "C"])), sep="; ")
    A ⊥ B, C | D; A ⊥ B, C
    """

    left: frozenset[Any]
    right: frozenset[Any]
    given: frozenset[Any] = frozenset()

    @staticmethod
    def of(statement: StatementLike) -> "Independence":
        """Read a text, or two or three parts that are each a name or a collection of names."""
        with located(repr(statement)[:200]):
            parts = split_statement(statement) if isinstance(statement, str) else statement
            if not isinstance(parts, tuple | list) or len(parts) not in {2, 3}:
                raise InputError("a statement is text such as 'X _|_ Y | Z', or a tuple (left, right, given)")
            read = Independence(*map(_name_set, parts))
            if not (read.left and read.right):
                raise InputError("each side needs at least one variable")
            if shared := read.left & read.right | (read.left | read.right) & read.given:
                raise InputError(f"{_written(shared)} stands in two places; the three sets must be disjoint")
        return read

    def __str__(self) -> str:
        condition = f" | {_written(self.given)}" if self.given else ""
        return f"{_written(self.left)} {ORTHOGONAL} {_written(self.right)}{condition}"

    def __repr__(self) -> str:
        return f"<{self}>"


def _name_set(part: Any) -> frozenset[Any]:
    if isinstance(part, str) and ORTHOGONAL in part.replace("_|_", ORTHOGONAL):
        raise InputError("expected one statement, not a list of them")
    try:
        return frozenset(part if isinstance(part, Iterable) and not isinstance(part, str) else [part])
    except TypeError as error:
        raise InputError(f"names must be hashable: {error}") from None


@lru_cache(maxsize=2**14)
def _written(names: frozenset[Any]) -> str:
    return printable(", ".join(map(quoted, listed_elements(names))))


def listed_statements(statements: Statements) -> list[Independence]:
    """Read one statement, a text with one on each line, or a collection of them."""
    if isinstance(statements, str):
        return _statement_lines(statements)
    if isinstance(statements, Independence):
        statements = [statements]
    if not isinstance(statements, Iterable):
        raise InputError(f"expected a list of statements, not {statements!r}")
    is_set = isinstance(statements, set | frozenset)
    return list(map(Independence.of, listed_elements(statements) if is_set else statements))


def _statement_lines(text: str) -> list[Independence]:
    """Read a statement from each line that is neither blank nor starts with ``#``."""
    found = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            with located(f"line {number}"):
                found.append(Independence.of(line))
    return found


def load_statements(path: PathLike) -> list[Independence]:
    """Read a UTF-8 file with a statement on each line that is neither blank nor starts with ``#``."""
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    with located(path):
        if found := _statement_lines(text):
            return found
        raise InputError("the file holds no statement")


def statement_count(size: int) -> int:
    """Return how many statements there are about `size` variables, counting mirror images apart."""
    return int(4**size - 2 * 3**size + 2**size)


class Names:
    """Variables in a fixed order, which turns statements into triples of bit masks and back."""

    def __init__(self, variables: Variables) -> None:
        if not isinstance(variables, Iterable):
            count = whole_number(variables, "the number of variables")
            if count > MAX_NAMES:
                raise LimitError(f"{roughly(count)} variables are past the limit of {MAX_NAMES:,}")
            letters = string.ascii_uppercase
            variables = [letters[i] if i < len(letters) else f"V{i + 1}" for i in range(count)]
        self.names = tuple(
            split_names(variables) if isinstance(variables, str) else listed_elements(variables)
        )
        Ground.of(self.names)
        # Typed statements hold only text, so "1" finds the variable 1.
        self._places: dict[Hashable, int] = {str(name): place for place, name in enumerate(self.names)}
        self._places |= {name: place for place, name in enumerate(self.names)}
        self._sets: dict[int, frozenset[Any]] = {}

    @staticmethod
    def used_by(statements: Iterable[Independence], variables: Variables | None) -> "Names":
        """Return `variables`, or else the names in `statements`, in an order that theirs does not change."""
        if variables is not None:
            return Names(variables)
        used = frozenset(name for statement in statements for part in statement for name in part)
        return Names(used - {str(name) for name in used if not isinstance(name, str)})

    def __len__(self) -> int:
        return len(self.names)

    def triple(self, statement: Independence) -> Triple:
        """Return the masks of a statement."""
        try:
            left, right, given = (sum({1 << self._places[name] for name in part}) for part in statement)
        except KeyError:
            missing = listed_elements(frozenset().union(*statement).difference(self._places))[0]
            raise InputError(f"{statement}: {unknown_name('variable', missing, self.names)}") from None
        if (left | right | given).bit_count() < sum(map(len, statement)):
            raise InputError(f"{statement}: one variable stands in two places, once as text")
        return left, right, given

    def named(self, mask: int) -> frozenset[Any]:
        """Return the names in a mask."""
        if mask not in self._sets:
            self._sets[mask] = frozenset(self.names[single.bit_length() - 1] for single in singles(mask))
        return self._sets[mask]

    def statement(self, triple: Triple) -> Independence:
        """Return the statement of three masks."""
        return Independence(*map(self.named, triple))
