"""Claims as the axioms see them: three disjoint sets of names, or three bit masks."""

import string
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from factored.axioms.bits import singles
from factored.axioms.rules import ThreeSets
from factored.base.claim import Claim, Relation, parse_claim
from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.files import PathLike, input_name, read_text
from factored.base.statement import ORTHOGONAL, quoted, split_names
from factored.lattice.count import roughly, whole_number
from factored.lattice.ground import Ground, listed_elements

__all__ = [
    "Independence",
    "Premises",
    "StatementLike",
    "Statements",
    "VariableOrder",
    "Variables",
    "claim_of",
    "is_about_disjoint_sets",
    "listed_claims",
    "load_statements",
    "read_premises",
    "sets_of",
    "statement_count",
]

MAX_FILE_BYTES = 2**26
MAX_NAMES = 100_000

StatementLike: TypeAlias = Claim | str | Sequence[Any]
"""A claim, its text, or two or three parts (left, right, given) that are each a name or several."""
Statements: TypeAlias = Claim | str | Iterable[StatementLike]
Variables: TypeAlias = int | str | Iterable[Hashable]
"""Names, in a collection or in one text with commas; or how many, which are then called A, B, C, ..."""


@dataclass(frozen=True, repr=False)
class _GivenValue:
    """A condition such as ``S = 1``. The axioms treat it as one more variable, which is only ever given."""

    name: str
    value: str

    def __repr__(self) -> str:
        return f"{quoted(self.name)} = {self.value}"


class Independence:
    """A maker of the `Claim` ``left ⊥ right | given``, about three disjoint sets of names.

    It is no type of its own: what it returns is a `Claim`, with the names on each side sorted.

    Raises
    ------
    InputError
        If a side is empty, or a name stands in two places.

    Examples
    --------
    >>> print(Independence("A", ["C", "B"], "D"), Independence.of("A _|_ C, B"), sep="; ")
    A ⊥ B, C | D; A ⊥ B, C
    """

    def __new__(cls, left: Any, right: Any, given: Any = ()) -> Claim:  # type: ignore[misc]
        return cls.of((left, right, given))

    @staticmethod
    def of(statement: StatementLike) -> Claim:
        """Return the claim for a text, or for two or three parts that are each a name or several."""
        claim = _read_claim(statement)
        with located(_place(statement)):
            if claim.relation is not Relation.ORTHOGONAL:
                raise InputError("expected an orthogonality, such as 'X _|_ Y | Z'")
            _require_disjoint(claim)
        return claim_of(sets_of(claim))


def sets_of(claim: Claim) -> ThreeSets:
    """Return the left, the right and the given of a claim as frozensets."""
    values = (_GivenValue(*condition) for condition in claim.conditions)
    return frozenset(claim.left), frozenset(claim.right), frozenset([*claim.given, *values])


def claim_of(sets: ThreeSets) -> Claim:
    """Return the claim that the first set is orthogonal to the second, given the third."""
    left, right, given = sets
    return Claim(_sorted(left), Relation.ORTHOGONAL, _sorted(right), *_names_and_values(given))


def _sorted(names: frozenset[Any]) -> tuple[Any, ...]:
    return tuple(listed_elements(names))


def _names_and_values(given: frozenset[Any]) -> tuple[tuple[Any, ...], tuple[tuple[str, str], ...]]:
    values = frozenset(item for item in given if isinstance(item, _GivenValue))
    return _sorted(given - values), tuple((item.name, item.value) for item in _sorted(values))


def _shared_names(claim: Claim) -> frozenset[Any]:
    left, right, given = map(frozenset, (claim.left, claim.right, claim.given))
    return left & right | (left | right) & given


def is_about_disjoint_sets(claim: Claim) -> bool:
    """Return whether a claim affirms or denies a statement of the kind that the axioms speak of."""
    return claim.relation.is_orthogonality and bool(claim.left and claim.right) and not _shared_names(claim)


def _require_disjoint(claim: Claim) -> None:
    if not (claim.left and claim.right):
        raise InputError("each side needs at least one variable")
    if shared := _shared_names(claim):
        names = ", ".join(map(quoted, _sorted(shared)))
        raise InputError(f"{names} stands in two places; the three sets must be disjoint")


def _place(statement: StatementLike) -> str:
    return repr(statement.text if isinstance(statement, Claim) else statement)[:200]


def _read_claim(statement: StatementLike) -> Claim:
    """Return a statement as a claim. Where one that is typed repeats a name, that is taken for a slip."""
    if isinstance(statement, Claim):
        return statement
    with located(_place(statement)):
        if isinstance(statement, str):
            claim = parse_claim(statement)
        elif isinstance(statement, tuple | list) and len(statement) in {2, 3}:
            left, right, given = [*map(_name_set, statement), frozenset()][:3]
            claim = claim_of((left, right, given))
        else:
            raise InputError("a statement is text such as 'X _|_ Y | Z', or a tuple (left, right, given)")
        if claim.relation is Relation.ORTHOGONAL:
            _require_disjoint(claim)
    return claim


def _name_set(part: Any) -> frozenset[Any]:
    is_text = isinstance(part, str)
    if isinstance(part, Claim) or (is_text and ORTHOGONAL in part.replace("_|_", ORTHOGONAL)):
        raise InputError("expected one statement, not a list of them")
    try:
        return frozenset(part if isinstance(part, Iterable) and not is_text else [part])
    except TypeError as error:
        raise InputError(f"names must be hashable: {error}") from None


class Premises(NamedTuple):
    """Claims, sorted by whether the axioms can start from them.

    Attributes
    ----------
    sets
        The orthogonalities of disjoint sets, as `sets_of` gives them.
    left_out
        A database's other rules: those that deny an orthogonality, repeat a name, or say what occurs.
    """

    sets: list[ThreeSets]
    left_out: tuple[Claim, ...]


def read_premises(statements: Statements, deadline: Deadline) -> Premises:
    """Read statements, or a database's rules."""
    sets, left_out = [], []
    for number, claim in enumerate(listed_claims(statements), 1):
        if number % 1024 == 0:
            deadline.check()
        if claim.relation is Relation.ORTHOGONAL and is_about_disjoint_sets(claim):
            sets.append(sets_of(claim))
        elif claim.relation.is_orthogonality or claim.relation is Relation.OCCURS:
            left_out.append(claim)
        else:
            raise InputError(f"{_place(claim)}: the axioms speak of orthogonality, not of time")
    return Premises(sets, tuple(left_out))


def listed_claims(statements: Statements) -> Iterator[Claim]:
    """Read one statement, a text with one on each line, a collection of them, or a database's rules."""
    given = getattr(statements, "rules", statements)
    if isinstance(given, str):
        return _claims_by_line(given)
    if isinstance(given, Claim):
        return iter([given])
    if not isinstance(given, Iterable):
        raise InputError(f"expected a list of statements, not {given!r}")
    return map(_read_claim, listed_elements(given) if isinstance(given, set | frozenset) else given)


def _claims_by_line(text: str) -> Iterator[Claim]:
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            with located(f"line {number}"):
                claim = _read_claim(line)
            yield claim


def load_statements(path: PathLike) -> list[Claim]:
    """Read a UTF-8 file with a statement on each line that is neither blank nor starts with ``#``.

    Returns
    -------
    list[Claim]
        The statements, in the order of the file.

    Raises
    ------
    InputError
        With the line, if one cannot be read; or if the file has none, or is past 64 MiB.
    """
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    with located(input_name(path)):
        if found := list(_claims_by_line(text)):
            return found
        raise InputError("the file holds no statement")


def statement_count(size: int) -> int:
    """Return how many statements there are about `size` variables, counting mirror images apart."""
    return int(4**size - 2 * 3**size + 2**size)


class VariableOrder:
    """Variables in a fixed order, which turns sets of names into bit masks and back.

    Attributes
    ----------
    names
        The variables.
    """

    def __init__(self, variables: Variables, given_values: Iterable[_GivenValue] = ()) -> None:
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
        self._items = (*self.names, *given_values)
        # Typed statements hold only text, so "1" finds the variable 1.
        self._places: dict[Hashable, int] = {str(name): place for place, name in enumerate(self.names)}
        self._places |= {item: place for place, item in enumerate(self._items)}
        self._sets: dict[int, frozenset[Any]] = {}

    @staticmethod
    def used_by(statements: Iterable[ThreeSets], variables: Variables | None) -> "VariableOrder":
        """Return `variables`, or else the names in `statements`, in an order that theirs does not change."""
        used = frozenset(item for sets in statements for part in sets for item in part)
        values = frozenset(item for item in used if isinstance(item, _GivenValue))
        if variables is None:
            names = used - values
            variables = names - {str(name) for name in names if not isinstance(name, str)}
        return VariableOrder(variables, _sorted(values))

    def __len__(self) -> int:
        """The number of bits in a mask: one for each variable, and for each value that is given."""
        return len(self._items)

    def knows(self, sets: ThreeSets) -> bool:
        """Return whether all the names in a statement are here."""
        return all(item in self._places for part in sets for item in part)

    def triple(self, sets: ThreeSets) -> ThreeSets:
        """Return the masks of a statement's three sets."""
        try:
            left, right, given = (sum({1 << self._places[name] for name in part}) for part in sets)
        except KeyError:
            missing = _sorted(frozenset().union(*sets).difference(self._places))[0]
            raise InputError(f"{claim_of(sets)}: {unknown_name('variable', missing, self._items)}") from None
        if (left | right | given).bit_count() < sum(map(len, sets)):
            raise InputError(f"{claim_of(sets)}: one variable stands in two places, once as text")
        return left, right, given

    def named(self, mask: int) -> frozenset[Any]:
        """Return the names in a mask."""
        if mask not in self._sets:
            self._sets[mask] = frozenset(self._items[single.bit_length() - 1] for single in singles(mask))
        return self._sets[mask]

    def statement(self, triple: ThreeSets) -> Claim:
        """Return the claim for three masks."""
        left, right, given = map(self.named, triple)
        return claim_of((left, right, given))

    def statements(self, rows: Iterable[tuple[int, int, Iterable[int]]]) -> Iterator[Claim]:
        """Yield the claims for pairs of sides, each with several conditions. Each set is sorted only once."""
        parts = cache(lambda mask: _names_and_values(self.named(mask)))
        for x, y, conditions in rows:
            (left, _), (right, _) = parts(x), parts(y)
            for z in conditions:
                yield Claim(left, Relation.ORTHOGONAL, right, *parts(z))
