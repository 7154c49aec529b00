"""Finding models of one shape."""

import math
from collections.abc import Collection, Generator, Sequence
from enum import Enum
from typing import NamedTuple

from factored.base.claim import Relation
from factored.base.deadline import Deadline
from factored.databases.listed_claim import ListedClaim
from factored.databases.model import GridModel
from factored.databases.window import Window
from factored.inference.search import costs
from factored.inference.search.listed.encoding import ShapeFormula
from factored.inference.search.listed.shapes import Shape
from factored.inference.search.listed.symmetry import break_symmetry
from factored.sat.solver import FALSE, Solver

__all__ = ["Attempt", "Finder", "Status", "checking_order"]


class Status(Enum):
    """How an attempt ended."""

    FOUND = "a model was found"
    EXHAUSTED = "the shape holds no such model"
    UNFINISHED = "the solver's turn ended, or its candidate broke rules that it now knows"


class Attempt(NamedTuple):
    """The end of an attempt, and the model if one was found."""

    status: Status
    model: GridModel | None = None


def checking_order(rules: Sequence[ListedClaim]) -> list[ListedClaim]:
    """Return the rules that say anything, those that a stray model most likely breaks first."""
    return sorted(
        (rule for rule in rules if rule.clauses),
        key=lambda rule: (rule.relation is not Relation.ORTHOGONAL, len(rule.events)),
    )


class Finder:
    """Finds models of one shape. A rule enters the formula only once a candidate has broken it.

    Parameters
    ----------
    rules
        From `checking_order`. Broken rules move to the front, so finders may share the list.
    symmetric_in
        If given, only some models are kept among those that these claims and the rules cannot tell apart.
    base, values
        If given, only extensions of this model are found, and with these values of each coordinate.
    """

    def __init__(
        self,
        window: Window,
        rules: list[ListedClaim],
        shape: Shape,
        deadline: Deadline,
        symmetric_in: Sequence[ListedClaim] | None = None,
        *,
        base: GridModel | None = None,
        values: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self.solver = Solver(deadline)
        self.formula = ShapeFormula(window, shape, self.solver, base, values)
        self._rules = rules
        self._charged = (0, 0)
        self._extra: list[ListedClaim] = []
        self._goal = (0, FALSE)
        if base is None:
            break_symmetry(self.formula, None if symmetric_in is None else [*rules, *symmetric_in])

    def also(self, rule: ListedClaim) -> "Finder":
        """Take on one more rule."""
        self._extra.append(rule)
        return self

    def _refuting(self, claims: Collection[ListedClaim]) -> int:
        """Return a literal that demands one of the claims to be false. They only ever get fewer."""
        if self._goal[0] != len(claims):
            self._goal = len(claims), self.solver.variable()
            self.solver.add([-self._goal[1], *(-self.formula.holds(claim) for claim in claims)])
        return self._goal[1]

    def _spent(self, extra: int) -> int:
        """Return the work since the last call. In a large formula a conflict counts more."""
        conflicts, size = self.solver.conflicts, self.solver.variable_count
        reading = self.formula.events * (self.formula.window.space.size // 10_000)
        building = size // costs.SOLVER_VARIABLES_PER_CONFLICT + reading
        (old_conflicts, old_building), self._charged = self._charged, (conflicts, building)
        return (conflicts - old_conflicts + 5) * (size + 8000) // 12_000 + building - old_building + extra

    def attempt(self, refuting: Collection[ListedClaim] | None = None) -> Generator[int, None, Attempt]:
        """Work a moment on finding a model of the rules: with `refuting`, one that refutes one of those."""
        assumptions = [] if refuting is None else [self._refuting(refuting)]
        is_satisfiable = self.solver.solve(assumptions, conflicts=costs.CONFLICTS_IN_A_TURN)
        if not is_satisfiable:
            yield self._spent(1)
            return Attempt(Status.UNFINISHED if is_satisfiable is None else Status.EXHAUSTED)
        # The ordinary history code judges every candidate, so no model rests on the encoding being right.
        candidate = self.formula.model()
        broken, checked = self._some_broken_rules(candidate)
        broken += [rule for rule in self._extra if not candidate.holds(rule)]
        for rule in broken:
            self.formula.repair(rule, candidate)
        yield self._spent(10 + checked // 4)
        return Attempt(Status.UNFINISHED) if broken else Attempt(Status.FOUND, candidate)

    def _some_broken_rules(self, candidate: GridModel) -> tuple[list[ListedClaim], int]:
        """Move the first few broken rules to the front. Return them, and how many rules were checked."""
        broken, checked = [], 0
        for checked, rule in enumerate(self._rules, 1):
            if checked % 64 == 0:
                self.solver.deadline.check()
            if not candidate.holds(rule):
                broken.append(rule)
                if len(broken) == costs.RULES_AT_A_TIME:
                    break
        for rule in broken:
            self._rules.remove(rule)
            self._rules.insert(0, rule)
        return broken, checked

    def find(
        self, refuting: Collection[ListedClaim] | None = None, conflicts: float = math.inf
    ) -> Generator[int, None, GridModel | None]:
        """Return such a model, or None if there is none or the solver has met this many conflicts."""
        while self.solver.conflicts < conflicts:
            status, model = yield from self.attempt(refuting)
            if status is not Status.UNFINISHED:
                return model
        return None
