"""The windows, atoms and steps of a certificate, as they are written down."""

from collections.abc import Iterable, Mapping
from typing import Any

from factored.databases.events import Split
from factored.databases.outcomes import Scope
from factored.sat.solver import FALSE, TRUE

__all__ = ["Ledger", "hexadecimal"]


class Ledger:
    """Atoms of any windows, as literals in the solver's manner. Only those that a step uses are listed."""

    def __init__(self) -> None:
        self._literals: dict[tuple[str, Any, Scope | None], int] = {}
        self._meanings: list[Any] = [None, None]
        self._numbers: dict[int, int] = {}
        self._windows: dict[Scope, int] = {}
        self._atoms: list[dict[str, Any]] = []
        self._steps: list[dict[str, Any]] = []
        self._step_numbers: dict[frozenset[int], int] = {}

    def _atom(self, kind: str, meaning: Any, scope: Scope | None = None) -> int:
        literal = self._literals.setdefault((kind, meaning, scope), len(self._meanings))
        if literal == len(self._meanings):
            self._meanings.append((kind, meaning, scope))
        return literal

    def occurs(self, event: int, scope: Scope) -> int:
        """Return the literal that an event of a window occurs."""
        return self._atom("occurs", event, scope)

    def varies(self, split: Split, scope: Scope) -> int:
        """Return the literal that the factor is in the history of a split of a window."""
        return self._atom("varies", split, scope) if len(split) > 1 else FALSE

    def some(self, literals: Iterable[int]) -> int:
        """Return the literal that all of these hold of some factor."""
        pattern = tuple(sorted(set(literals) - {TRUE}))
        is_impossible = FALSE in pattern or len(set(map(abs, pattern))) < len(pattern)
        return FALSE if is_impossible else self._atom("some", pattern)

    def pattern(self, literal: int) -> tuple[int, ...]:
        """Return the pattern of a ``some`` literal of either sign."""
        pattern: tuple[int, ...] = self._meanings[abs(literal)][1]
        return pattern

    def window(self, scope: Scope) -> int:
        """Return the number of a window."""
        return self._windows.setdefault(scope, len(self._windows))

    def number(self, literal: int) -> int:
        """Return a literal as the certificate numbers it."""
        if (atom := abs(literal)) not in self._numbers:
            kind, meaning, scope = self._meanings[atom]
            entry: dict[str, Any]
            if kind == "some":
                entry = {kind: list(map(self.number, meaning))}
            else:
                entry = {kind: hexadecimal(meaning), "in": self.window(scope)}
            self._atoms.append(entry)
            self._numbers[atom] = len(self._atoms)
        return self._numbers[atom] if literal > 0 else -self._numbers[atom]

    def is_needless(self, clause: Iterable[int]) -> bool:
        """Return whether a clause is written already, or true whatever the atoms are."""
        literals = frozenset(clause) - {FALSE}
        return (
            TRUE in literals or literals in self._step_numbers or len(set(map(abs, literals))) < len(literals)
        )

    def add(
        self,
        clause: Iterable[int],
        by: str,
        scope: Scope | None = None,
        further: Mapping[str, Any] | None = None,
    ) -> int | None:
        """Write a step, with its window if it has one, unless it is needless. Return its number, if any."""
        literals = [literal for literal in dict.fromkeys(clause) if literal != FALSE]
        if not self.is_needless(literals):
            window = {} if scope is None else {"in": self.window(scope)}
            self._steps.append(
                {"clause": list(map(self.number, literals)), "by": by} | window | dict(further or {})
            )
            self._step_numbers[frozenset(literals)] = len(self._steps)
        return self._step_numbers.get(frozenset(literals))

    def discharge(
        self, clause: Iterable[int], demand: int, using: Iterable[int | None] | None = None
    ) -> None:
        """Write a step that follows at a factor which meets a demand, perhaps from some steps alone."""
        if not self.is_needless(literals := list(clause)):
            hint: dict[str, Any] = {} if using is None else {"using": sorted(set(filter(None, using)))}
            self.add(literals, "discharge", further={"demand": self.number(demand)} | hint)

    def to_dict(self) -> dict[str, Any]:
        """Return the entries of the certificate."""
        return {
            "windows": list(map(list, self._windows)),
            "atoms": self._atoms,
            "steps": self._steps,
        }


def hexadecimal(events: int | Split) -> str | list[str]:
    """Return an event, or the events of a split, as a certificate writes them."""
    return f"{events:x}" if isinstance(events, int) else [f"{block:x}" for block in events]
