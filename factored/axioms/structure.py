"""Sets of statements, kept as one integer for each pair of sides."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from factored.axioms.bits import singles
from factored.axioms.rules import ThreeSets
from factored.axioms.statements import (
    Independence,
    StatementLike,
    VariableOrder,
    is_about_disjoint_sets,
    sets_of,
    statement_count,
)
from factored.base.claim import Claim, Relation
from factored.base.errors import LimitError
from factored.base.html import Cells, Displayable, Parts, abridged
from factored.base.text import counted
from factored.lattice.bitsets import members

__all__ = ["StatementRows", "Structure", "holds_masks", "rows_hold"]

StatementRows: TypeAlias = dict[int, dict[int, int]]
"""Bit z of ``rows[x][y]`` is set when ``x ⊥ y | z`` holds, for sets of variables written as bit masks."""

MAX_LISTED_VARIABLES = 13
MAX_LISTED_ELEMENTARY = 20_000
_SHOWN = 60
_MAX_VARIABLES_COUNTED = 10  # Past this, counting all the statements would hold up printing.


def rows_hold(rows: StatementRows, triple: ThreeSets, *, elementary: bool) -> bool:
    """Return whether a statement holds. If only `elementary` ones are kept, the chain rule decides."""
    x, y, z = triple
    if not elementary:
        return bool(rows.get(x, {}).get(y, 0) >> z & 1)
    return all(
        rows.get(a, {}).get(b, 0) >> (z | x & (a - 1) | y & (b - 1)) & 1
        for a in singles(x)
        for b in singles(y)
    )


class Structure(Displayable, Set[Claim]):
    """An immutable set of statements about `variables`. Made by `closure`, `implies` and `structures`.

    Its members are claims, and ``in`` also takes their text or a tuple (left, right, given).

    Attributes
    ----------
    symmetric
        Whether a statement and its mirror image are listed and counted as one.
    left_out
        The rules that `closure` was given and no axiom starts from: those that deny an orthogonality, have
        a name in two places, or say that an outcome occurs.

    Examples
    --------
    >>> from factored.axioms import closure
    >>> found = closure("A _|_ B, C")
    >>> "C _|_ A | B" in found, len(found), len(list(found.elementary()))
    (True, 5, 4)
    """

    def __init__(
        self,
        names: VariableOrder,
        rows: StatementRows,
        *,
        symmetric: bool,
        elementary: bool,
        left_out: tuple[Claim, ...] = (),
    ) -> None:
        self._names, self._rows, self._elementary = names, rows, elementary
        self.symmetric, self.left_out = symmetric, left_out

    @property
    def variables(self) -> tuple[Any, ...]:
        """The names of the variables."""
        return self._names.names

    @property
    def contradicted(self) -> tuple[Claim, ...]:
        """The rules in `left_out` that deny a statement which it holds."""
        denials = (claim for claim in self.left_out if claim.relation is Relation.NOT_ORTHOGONAL)
        return tuple(claim for claim in denials if replace(claim, relation=Relation.ORTHOGONAL) in self)

    @cached_property
    def elementary_count(self) -> int:
        """How many statements `elementary` yields."""
        return sum(family.bit_count() for _, _, family in self._elementary_rows())

    def generators(self) -> Iterator[Claim]:
        """Yield statements that determine it: the elementary ones of a semigraphoid, or else all."""
        return self._statements(self._stored_rows())

    def elementary(self) -> Iterator[Claim]:
        """Yield the statements with a single variable on each side, which determine a semigraphoid."""
        return self._statements(self._elementary_rows())

    def holds(self, statement: StatementLike) -> bool:
        """Return whether the statement is in the structure. A name that is no variable is an error."""
        return holds_masks(self, *self._names.triple(sets_of(Independence.of(statement))))

    def __contains__(self, statement: Any) -> bool:
        # Comparing two sets asks about any claim, on any variables. Only in a text is that a slip.
        if isinstance(statement, Claim):
            is_affirmed = statement.relation is Relation.ORTHOGONAL and is_about_disjoint_sets(statement)
            if not (is_affirmed and self._names.knows(sets_of(statement))):
                return False
        return self.holds(statement)

    def __iter__(self) -> Iterator[Claim]:
        self._require_listable()
        return self._statements(self._all_rows())

    def __len__(self) -> int:
        return self._size

    def __bool__(self) -> bool:
        return any(self._rows.values())

    def __hash__(self) -> int:
        return hash(frozenset((frozenset([s.left, s.right]), s.given) for s in self.elementary()))

    def _parts(self) -> Parts:
        yield self._summary()
        rows: list[list[object]] = [
            [claim] for claim in islice(self._statements(self._all_rows()), _SHOWN + 1)
        ]
        yield Cells([], [*rows[:_SHOWN], ["..."]] if len(rows) > _SHOWN else rows, indent=2)
        if self.left_out:
            yield f"left out, as no axiom starts from them: {abridged(self.left_out, _in_quotes)}"
        if contradicted := self.contradicted:
            yield f"it contradicts {abridged(contradicted, _in_quotes)}"

    def __repr__(self) -> str:
        return f"<Structure of {self._summary()}>"

    @classmethod
    def _from_iterable(cls, statements: Iterable[Any]) -> frozenset[Any]:
        return frozenset(statements)

    def _summary(self) -> str:
        count = (
            counted(len(self), "statement")
            if len(self._names) <= _MAX_VARIABLES_COUNTED
            else counted(self.elementary_count, "elementary statement")
        )
        summary = f"{count} on {counted(len(self.variables), 'variable')}"
        return f"{summary}, up to symmetry" if self.symmetric else summary

    @cached_property
    def _size(self) -> int:
        self._require_listable()
        return sum(family.bit_count() for _, _, family in self._all_rows())

    def _require_listable(self) -> None:
        size = len(self._names)
        if size > MAX_LISTED_VARIABLES and self.elementary_count > MAX_LISTED_ELEMENTARY:
            raise LimitError(
                f"the structure has {self.elementary_count:,} elementary statements, and up to "
                f"{statement_count(size) // 2:,} in all: too many to list or count; "
                "list the elementary ones, or ask about single statements"
            )

    def _statements(self, rows: Iterable[ThreeSets]) -> Iterator[Claim]:
        return self._names.statements((x, y, members(family)) for x, y, family in rows)

    def _stored_rows(self) -> Iterator[ThreeSets]:
        for x, row in sorted(self._rows.items()):
            for y, family in sorted(row.items()):
                if not self.symmetric or x & -x < y & -y:
                    yield x, y, family

    def _elementary_rows(self) -> Iterator[ThreeSets]:
        return (row for row in self._stored_rows() if (row[0] | row[1]).bit_count() == 2)

    def _all_rows(self) -> Iterator[ThreeSets]:
        if not self._elementary:
            yield from self._stored_rows()
            return
        for x, row in sorted(self._rows.items()):
            yield from self._wider_left(x, {y: family for y, family in sorted(row.items()) if y > x})

    def _wider_left(self, x: int, row: dict[int, int]) -> Iterator[ThreeSets]:
        """Yield the rows of `x` and its supersets by later variables, from those against single ones."""
        yield from _wider_right(x, 0, row)
        for extra in singles((1 << len(self._names)) - (1 << x.bit_length())):
            others = self._rows.get(extra, {})
            if wider := {
                y: both for y, family in row.items() if (both := _chain(family, others.get(y, 0), x))
            }:
                yield from self._wider_left(x | extra, wider)


def holds_masks(structure: Structure, x: int, y: int, z: int) -> bool:
    """Return whether a structure holds a statement about disjoint bit masks over its variables."""
    return rows_hold(structure._rows, (x, y, z), elementary=structure._elementary)


def _in_quotes(claim: Claim) -> str:
    return f'"{claim}"'


def _chain(first: int, second: int, between: int) -> int:
    """Return each z of `first` whose union with `between`, which it never meets, is in `second`."""
    return first & second >> between


def _wider_right(x: int, y: int, row: dict[int, int]) -> Iterator[ThreeSets]:
    """Yield the rows of `x` against supersets of `y`; ``row[b]`` is that against `y` with the variable b."""
    for extra, family in row.items():
        yield x, y | extra, family
        later = ((b, other) for b, other in row.items() if b > extra)
        if wider := {b: both for b, other in later if (both := _chain(family, other, extra))}:
            yield from _wider_right(x, y | extra, wider)
