"""Why a formula is unsatisfiable: a core of its clauses, and a proof that unit propagation can check."""

from collections.abc import Sequence

from factored.base.deadline import Deadline
from factored.base.errors import FactoredError
from factored.sat.solver import Solver

__all__ = ["CoreFinder", "refutation"]


class CoreFinder:
    """Finds, for one set of assumptions after another, which of some clauses contradict them."""

    def __init__(self, clauses: Sequence[Sequence[int]], variables: int, deadline: Deadline) -> None:
        self._solver = Solver(deadline)
        self._solver.variables(variables)
        self._switches = self._solver.variables(len(clauses))
        self._solver.add_all(
            (-switch, *clause) for switch, clause in zip(self._switches, clauses, strict=True)
        )

    def core(self, assumptions: Sequence[int], among: Sequence[int] | None = None) -> list[int] | None:
        """Return the positions of clauses that contradict the assumptions, or None if they all can hold."""
        switches = self._switches if among is None else [self._switches[position] for position in among]
        if self._solver.solve([*assumptions, *switches]):
            return None
        first = self._switches[0] if self._switches else self._solver.variable_count + 1
        return sorted(literal - first for literal in self._solver.core() if literal >= first)


def refutation(clauses: Sequence[Sequence[int]], deadline: Deadline) -> list[list[int]]:
    """Return lemmas that each follow by unit propagation, after which propagation alone finds a conflict."""
    solver = Solver(deadline, log=True)
    solver.add_all(clauses)
    if solver.solve():
        raise AssertionError("the clauses to be refuted are satisfiable")
    lemmas = solver.lemmas()
    # The solver logs to a temporary file, whose end is lost without a word if the disk is full.
    if not Solver().conflicts_on_adding([*clauses, *filter(None, lemmas)]):
        raise FactoredError("the solver's proof was cut off; is the disk for temporary files full?")
    return lemmas
