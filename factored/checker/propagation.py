"""Unit propagation, the one kind of reasoning that the checker does."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import TypeAlias

__all__ = ["Clauses"]

_Index: TypeAlias = defaultdict[int, list[frozenset[int]]]
"""The clauses that contain each literal."""


class Clauses:
    """The clauses accepted so far."""

    def __init__(self) -> None:
        self._containing: _Index = defaultdict(list)
        self._false: set[int] = set()
        """The literals that propagation makes false without any assumption."""
        self._is_refuted = False

    def add(self, clause: frozenset[int]) -> None:
        """Accept a clause."""
        left = clause - self._false
        if len(left) > 1:
            for literal in left:
                self._containing[literal].append(left)
        elif left and (false := self._consequences(left, self._containing)) is not None:
            self._false |= false
        else:
            self._is_refuted = True

    def contradict(self, assumptions: Iterable[int], using: Iterable[frozenset[int]] | None = None) -> bool:
        """Return whether unit propagation from these literals makes a clause false.

        With `using`, it looks only at those clauses, and at what holds without any assumption.
        """
        containing = self._containing
        if using is not None:
            containing = defaultdict(list)
            for clause in using:
                for literal in clause:
                    containing[literal].append(clause)
        return self._is_refuted or self._consequences(assumptions, containing) is None

    def _consequences(self, assumptions: Iterable[int], containing: _Index) -> set[int] | None:
        """Return the further literals that propagation makes false, or None if it makes a clause false."""
        false = {-literal for literal in assumptions} - self._false
        if any(-literal in false or -literal in self._false for literal in false):
            return None
        pending = deque(false)
        while pending:
            for clause in containing[pending.popleft()]:
                left = clause - false - self._false
                if not left:
                    return None
                if len(left) == 1 and (opposite := -min(left)) not in false and opposite not in self._false:
                    false.add(opposite)
                    pending.append(opposite)
        return false
