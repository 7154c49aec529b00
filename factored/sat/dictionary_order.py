"""Dictionary order between two words of literals, which is how copies of a solution are ruled out."""

from collections.abc import Iterable

from factored.sat.solver import TRUE, Solver

__all__ = ["demand_at_most"]


def demand_at_most(solver: Solver, pairs: Iterable[tuple[int, int]]) -> None:
    """Demand that the first literals of `pairs`, read as a binary number, are at most the second.

    Each pair costs one variable and three clauses. Leaving out the last pairs only weakens the demand.

    Examples
    --------
    >>> solver = Solver()
    >>> a, b = solver.variables(2)
    >>> demand_at_most(solver, [(a, b)])
    >>> solver.solve([-a, b]), solver.solve([a, -b])
    (True, False)
    """
    tied_so_far = TRUE
    for first, second in pairs:
        if first == second:
            continue
        still_tied = solver.variable()
        solver.add_all(
            [
                (-tied_so_far, -first, second),
                (-tied_so_far, -first, still_tied),
                (-tied_so_far, second, still_tied),
            ]
        )
        tied_so_far = still_tied
