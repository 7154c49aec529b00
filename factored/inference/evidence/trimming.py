"""Cutting a theory down to the steps that a conclusion needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from factored.base.deadline import Deadline
from factored.databases.listed_claim import ListedClaim
from factored.inference.prover.theory import Theory, TheoryStep
from factored.sat.refutation import CoreFinder

__all__ = ["Argument", "Trimmer"]

_MINIMAL_UP_TO = 400


@dataclass(frozen=True)
class Argument:
    """Steps that together contradict some assumptions."""

    assumptions: tuple[int, ...]
    steps: tuple[TheoryStep, ...]


class Trimmer:
    """Finds the arguments inside a proof: one for each clause of a claim, and one for each discharge.

    The switches of rules are gone from the steps that it returns.
    """

    def __init__(self, theory: Theory, deadline: Deadline) -> None:
        self.theory, self._deadline = theory, deadline
        self._global = [self._unswitched(step) for step in self.theory.global_steps]
        self._local = self.theory.local_steps
        self._global_cores, self._local_cores = self._finder(self._global), self._finder(self._local)
        self._discharges: dict[TheoryStep, Argument] = {}

    def _unswitched(self, step: TheoryStep) -> TheoryStep:
        if step.law != "rule":
            return step
        switch = self.theory.assumed(step.arguments[0])
        return step._replace(clause=tuple(literal for literal in step.clause if literal != -switch))

    def _finder(self, steps: Sequence[TheoryStep]) -> CoreFinder:
        return CoreFinder([step.clause for step in steps], len(self.theory.meanings), self._deadline)

    def conclusion(self, clause: Sequence[int], rules: Sequence[ListedClaim]) -> Argument:
        """Return the argument, about the model as a whole, that a clause follows from some of these rules."""
        allowed = set(rules)
        among = [
            i for i, step in enumerate(self._global) if step.law != "rule" or step.arguments[0] in allowed
        ]
        assumptions = tuple(-literal for literal in clause)
        return self._minimal(assumptions, self._global, self._global_cores.core(assumptions, among))

    def discharge(self, step: TheoryStep) -> Argument:
        """Return the argument, about one factor, behind a discharge."""
        if step not in self._discharges:
            demand = step.arguments[0]
            assumptions = (*self.theory.meanings[demand], *(-literal for literal in step.clause))
            self._discharges[step] = self._minimal(
                assumptions, self._local, self._local_cores.core(assumptions)
            )
        return self._discharges[step]

    def _minimal(
        self, assumptions: tuple[int, ...], steps: list[TheoryStep], core: list[int] | None
    ) -> Argument:
        if core is None:
            raise AssertionError("the theory does not prove what the prover reported")
        kept = [steps[position] for position in core]
        finder, needed = self._finder(kept), list(range(len(kept)))
        for position in reversed(range(len(kept))) if len(kept) <= _MINIMAL_UP_TO else ():
            if position in needed:
                smaller = finder.core(assumptions, [other for other in needed if other != position])
                needed = needed if smaller is None else smaller
        return Argument(assumptions, tuple(kept[position] for position in needed))
