"""Finding models of one shape."""

import math
from collections.abc import Collection, Generator, Sequence

from factored.base.claim import Relation
from factored.base.deadline import Deadline
from factored.databases.listed_claim import ListedClaim
from factored.databases.model import GridModel
from factored.databases.window import Window
from factored.inference.search.listed.encoding import ShapeFormula
from factored.inference.search.listed.shapes import Shape
from factored.inference.search.listed.symmetry import break_symmetry
from factored.sat.solver import FALSE, Solver

__all__ = ["Finder", "checking_order"]

_SLICE = 500
_RULES_AT_A_TIME = 4
_VARIABLES_PER_CONFLICT = 5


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
        building = size // _VARIABLES_PER_CONFLICT + reading
        (old_conflicts, old_building), self._charged = self._charged, (conflicts, building)
        return (conflicts - old_conflicts + 5) * (size + 8000) // 12_000 + building - old_building + extra

    def attempt(
        self, refuting: Collection[ListedClaim] | None = None
    ) -> Generator[int, None, GridModel | bool]:
        """Work a moment. Return a model (refuting one of some claims), False if none exists, or else True."""
        satisfiable = self.solver.solve(
            [] if refuting is None else [self._refuting(refuting)], conflicts=_SLICE
        )
        if not satisfiable:
            yield self._spent(1)
            return satisfiable is None
        # The ordinary history code judges every candidate, so no model rests on the encoding being right.
        model, broken, checked = self.formula.model(), [], 0
        for rule in self._rules:
            checked += 1
            if not checked % 64:
                self.solver.deadline.check()
            if not model.holds(rule):
                broken.append(rule)
                if len(broken) == _RULES_AT_A_TIME:
                    break
        for rule in broken:
            self._rules.insert(0, self._rules.pop(self._rules.index(rule)))
        broken += [rule for rule in self._extra if not model.holds(rule)]
        for rule in broken:
            self.formula.repair(rule, model)
        yield self._spent(10 + checked // 4)
        return True if broken else model

    def find(
        self, refuting: Collection[ListedClaim] | None = None, conflicts: float = math.inf
    ) -> Generator[int, None, GridModel | None]:
        """Return such a model, or None if there is none or the solver has met this many conflicts."""
        while self.solver.conflicts < conflicts:
            if (found := (yield from self.attempt(refuting))) is not True:
                return found or None
        return None
