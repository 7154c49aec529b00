"""The one type for rules and questions, and its one syntax: ``A, B ⊥ C | D, E = 1``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from factored.base.statement import ORTHOGONAL, SIGN, Tokens, quoted

__all__ = ["Claim", "Relation", "parse_claim", "parse_orthogonality"]


class Relation(StrEnum):
    """What a claim says of two histories. A rule can also say that an outcome occurs."""

    ORTHOGONAL = ORTHOGONAL
    NOT_ORTHOGONAL = f"not {ORTHOGONAL}"
    BEFORE = "before"
    WEAKLY_BEFORE = "weakly before"
    NEVER_BEFORE = "never before"
    SAME_HISTORY = "same history as"
    OCCURS = "occurs"

    @property
    def is_orthogonality(self) -> bool:
        """Whether it says that two sides are orthogonal, or that they are not."""
        return self in (Relation.ORTHOGONAL, Relation.NOT_ORTHOGONAL)


_SPELLINGS = {relation.value: relation for relation in Relation if relation is not Relation.OCCURS} | {
    "strictly before": Relation.BEFORE,
    "same history": Relation.SAME_HISTORY,
    "orthogonal to": Relation.ORTHOGONAL,
    "not orthogonal to": Relation.NOT_ORTHOGONAL,
}
_NEGATED = re.compile(rf"\s*not\s+(?![\s,|]|{SIGN})(.*(?:{SIGN}).*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, repr=False)
class Claim:
    """A rule or a question about named variables. It prints as `factored.ask` reads it.

    Attributes
    ----------
    left, right
        The names on each side. Several stand for their common refinement.
    relation
    given
        The names on each of whose values it is conditional.
    conditions
        Pairs of a name and the one value that it is given to have, as rules write it. For the rule that an
        outcome occurs, these are the outcome; one of a bare sample space has an empty name.
    note
        What the author of a rule wrote beside it. Claims that differ only in this are equal.

    Examples
    --------
    >>> print(Claim(("X",), Relation.NOT_ORTHOGONAL, ("Y", "age band"), given=("Z",)))
    X not ⊥ Y, `age band` | Z
    """

    left: tuple[str, ...]
    relation: Relation
    right: tuple[str, ...]
    given: tuple[str, ...] = ()
    conditions: tuple[tuple[str, str], ...] = ()
    note: str | None = field(default=None, compare=False)

    @property
    def names(self) -> tuple[str, ...]:
        """The names that it mentions, each once."""
        return tuple(dict.fromkeys([*self.left, *self.right, *self.given, *dict(self.conditions)]))

    @property
    def is_conditional(self) -> bool:
        """Whether anything is given."""
        return bool(self.given or self.conditions)

    @property
    def text(self) -> str:
        """The claim as `factored.ask` reads it, such as ``X not ⊥ Z | Y``."""
        if self.relation is not Relation.OCCURS:
            return self._written(self.relation)
        (name, value), *_ = self.conditions
        outcome = "(" + ", ".join(map("=".join, self.conditions)) + ")" if name else value
        return f"{outcome} occurs"

    @property
    def as_rule(self) -> str:
        """The claim as a file lists it, whose list says whether it is negated. Empty for an occurrence."""
        return "" if self.relation is Relation.OCCURS else self._written("_|_")

    def _written(self, sign: str) -> str:
        given = [*map(quoted, self.given), *(f"{quoted(name)} = {value}" for name, value in self.conditions)]
        condition = f" | {', '.join(given)}" if given else ""
        return f"{_side(self.left)} {sign} {_side(self.right)}{condition}"

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Claim(text={self.text!r})"


def _side(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" if str(name).lower() == "not" else quoted(name) for name in names)


def parse_claim(text: str) -> Claim:
    """Read any claim. Its names and values are not looked up.

    Examples
    --------
    >>> parse_claim("not A _|_ B given C"), parse_claim("A strictly before B | C = 1")
    (Claim(text='A not ⊥ B | C'), Claim(text='A before B | C = 1'))
    """
    if isinstance(text, str) and (negated := _NEGATED.fullmatch(text)):
        return replace(parse_orthogonality(negated[1]), relation=Relation.NOT_ORTHOGONAL)
    return _parse(text, _SPELLINGS)


def parse_orthogonality(text: str, relation: Relation = Relation.ORTHOGONAL) -> Claim:
    """Read a text such as ``A, B _|_ C | D``, whose sign stands for `relation`."""
    return _parse(text, {ORTHOGONAL: relation})


def _parse(text: str, relations: Mapping[str, Relation]) -> Claim:
    tokens = Tokens(text)
    left = tokens.names()
    sign = next((sign for sign in relations if tokens.take(*sign.split())), None)
    if sign is None:
        raise tokens.expected(" or ".join(f"'{sign}'".replace(ORTHOGONAL, "_|_") for sign in relations))
    right = tokens.names()
    given, conditions = [], []
    more = tokens.take("|") or tokens.take("given")
    while more:
        name = tokens.name()
        if tokens.take("="):
            conditions.append((name, tokens.word("a value")))
        else:
            given.append(name)
        more = tokens.take(",")
    if tokens.items:
        raise tokens.expected("',' or the end" if given or conditions else "',', '|' or the end")
    return Claim(left, relations[sign], right, tuple(given), tuple(conditions))
