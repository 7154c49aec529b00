"""An argument as people give it: one deduction after another, with a case distinction where need be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from factored.base.deadline import Deadline
from factored.inference.prover.theory import Step

__all__ = ["Derivation", "TooLongError", "derive"]

# Plain facts come first, so that a discharge, which is an argument of its own, tends to end the chain.
_URGENCY = {"rule": 0, "spread": 1, "cover": 2, "support": 3, "witness": 4, "discharge": 9}
_MAX_CASES = 200
_MAX_STEPS = 600
_LOOKAHEAD = 12


class TooLongError(Exception):
    """The argument has too many steps or cases to be worth reading."""


@dataclass(frozen=True)
class Derivation:
    """Deductions that end in a contradiction, or in cases that each do.

    Attributes
    ----------
    deductions
        Each literal with the step that gives it.
    contradiction
        A step whose literals are all false by now.
    cases
        If there is no such step: a literal and its negation, each with its own derivation.
    uses
        The literals, known beforehand, on which all this rests.
    """

    deductions: tuple[tuple[int, Step], ...]
    contradiction: Step | None
    cases: tuple[tuple[int, "Derivation"], ...]
    uses: frozenset[int]

    def __len__(self) -> int:
        return len(self.deductions) + 1 + sum(len(case) for _, case in self.cases)


def derive(steps: Sequence[Step], known: Sequence[int], deadline: Deadline) -> Derivation:
    """Return a short derivation of a contradiction from literals and steps that have one."""
    if len(steps) > _MAX_STEPS:
        raise TooLongError
    ordered = sorted(steps, key=lambda step: _URGENCY.get(step.law, 5))
    cases_left = _MAX_CASES

    def search(given: set[int]) -> Derivation:
        nonlocal cases_left
        deadline.check()
        true, trail, contradiction = _propagate(ordered, given)
        if contradiction:
            return _pruned(trail, contradiction, ())
        if (cases_left := cases_left - 1) < 0:
            raise TooLongError
        literal = _best_split(ordered, true)
        cases = []
        for side in (literal, -literal):
            cases.append((side, search(true | {side})))
            if side not in cases[-1][1].uses:
                inner = cases[-1][1]
                return _pruned(trail | dict(inner.deductions), inner.contradiction, inner.cases)
        return _pruned(trail, None, tuple(cases))

    return search(set(known))


def _propagate(steps: Sequence[Step], given: set[int]) -> tuple[set[int], dict[int, Step], Step | None]:
    true = set(given)
    trail: dict[int, Step] = {}
    while True:
        unit = None
        for step in steps:
            if true.isdisjoint(step.clause):
                left = [literal for literal in step.clause if -literal not in true]
                if not left:
                    return true, trail, step
                if len(left) == 1 and unit is None:
                    unit = left[0], step
        if unit is None:
            return true, trail, None
        true.add(unit[0])
        trail[unit[0]] = unit[1]


def _best_split(steps: Sequence[Step], true: set[int]) -> int:
    """Return a literal of a short open clause, if possible one whose two cases both close at once."""
    open_clauses = [
        [x for x in step.clause if -x not in true] for step in steps if true.isdisjoint(step.clause)
    ]
    candidates = dict.fromkeys(literal for clause in sorted(open_clauses, key=len) for literal in clause)

    def cost(literal: int) -> int:
        ends = [_propagate(steps, true | {side}) for side in (literal, -literal)]
        return sum(len(_pruned(trail, end, ())) if end else 1000 - len(trail) for _, trail, end in ends)

    return min(list(candidates)[:_LOOKAHEAD], key=cost)


def _pruned(
    trail: Mapping[int, Step], contradiction: Step | None, cases: tuple[tuple[int, Derivation], ...]
) -> Derivation:
    wanted = {-literal for literal in contradiction.clause} if contradiction else set()
    for side, case in cases:
        wanted |= case.uses - {side}
    kept = []
    for literal, step in reversed(list(trail.items())):
        if literal in wanted:
            kept.append((literal, step))
            wanted = wanted - {literal} | {-other for other in step.clause if other != literal}
    return Derivation(tuple(reversed(kept)), contradiction, cases, frozenset(wanted))
