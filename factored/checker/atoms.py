"""Atoms in one window, where those of one meaning are one."""

from collections.abc import Iterable, Iterator
from typing import Any

from factored.databases.listed_claim import ListedClaim

__all__ = ["FALSE", "Atoms", "Blocks", "whole"]

FALSE = 0
"""The literal of an atom that cannot hold. `Atoms.no` turns it into a literal that no clause has."""

Blocks = frozenset[int]
"""Disjoint, non-empty events. Bit i of an event stands for outcome i."""


def whole(blocks: Iterable[int]) -> int:
    """Return the union of events."""
    total = 0
    for block in blocks:
        total |= block
    return total


class Atoms:
    """Atoms, numbered from 1 as they are first named. A literal is such a number or its negative."""

    def __init__(self, outcomes: int) -> None:
        self.everything = (1 << outcomes) - 1
        self.meanings: list[tuple[str, Any]] = [("none", None)]
        self._numbers: dict[tuple[str, Any], int] = {}

    def _number(self, kind: str, meaning: Any) -> int:
        number = self._numbers.setdefault((kind, meaning), len(self.meanings))
        if number == len(self.meanings):
            self.meanings.append((kind, meaning))
        return number

    def is_local(self, literal: int) -> bool:
        """Return whether a literal speaks of the arbitrary factor, and not of the model as a whole."""
        return self.meanings[abs(literal)][0] == "varies"

    def among(self, clause: Iterable[int], kind: str, *, positive: bool) -> list[Any]:
        """Return the meanings of a clause's literals of one kind and sign."""
        found = (self.meanings[abs(literal)] for literal in clause if (literal > 0) == positive)
        return [meaning for name, meaning in found if name == kind]

    def no(self, literal: int) -> int:
        """Return the negation of a literal."""
        return -literal if literal else self._number("true", None)

    def occurs(self, event: int) -> int:
        """Return the literal that some point maps into the event."""
        return self._number("occurs", event) if event else FALSE

    def varies(self, blocks: Iterable[int], inside: int = -1) -> int:
        """Return the literal that the factor is in the history of the blocks, cut down to an event."""
        parts = frozenset(block & inside for block in blocks) - {0}
        return self._number("varies", parts) if len(parts) > 1 else FALSE

    def some(self, holding: Iterable[int], failing: Iterable[int] = ()) -> int:
        """Return the literal that for some factor the first ``varies`` atoms hold and the others fail."""
        true, false = set(holding), set(failing) - {FALSE}
        if FALSE in true or true & false:
            return FALSE
        return self._number("some", frozenset(true | {-atom for atom in false}))

    def tied(self, rows: Blocks, columns: Blocks, inside: int = -1) -> int:
        """Return the literal that two partitions of one event are not orthogonal, inside a smaller one."""
        return self.some([self.varies(rows, inside), self.varies(columns, inside)])

    def clauses_of(self, claim: ListedClaim) -> Iterator[frozenset[int]]:
        """Yield the clauses that a claim stands for, but for those that hold trivially."""
        for overlaps in claim.clauses:
            literals = set()
            for exists, event, in_left, in_right in overlaps:
                sides = (
                    (in_left, self.varies(claim.left.blocks, event)),
                    (in_right, self.varies(claim.right.blocks, event)),
                )
                some = self.some(
                    [atom for holds, atom in sides if holds], [atom for holds, atom in sides if not holds]
                )
                if some == FALSE and not exists:
                    break
                literals.add(some if exists else -some)
            else:
                yield frozenset(literals - {FALSE})
