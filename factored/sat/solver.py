"""An incremental SAT solver with budgets, in which "unknown" is kept apart from "unsatisfiable"."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pysat.solvers import Cadical195, Glucose42

from factored.base.deadline import Deadline
from factored.sat.shield import shielded

__all__ = ["FALSE", "TRUE", "Solver"]

TRUE = 1
FALSE = -1

# The deadline is looked at between slices. They are counted in conflicts so that runs repeat exactly.
_SLICE = 500


class Solver:
    """A growing formula. Literals are non-zero Python ints, and variable 1 is the constant `TRUE`.

    Parameters
    ----------
    deadline
        `solve` raises `OutOfTimeError` once it has passed.
    engine
        Glucose is the quicker on many easy calls, CaDiCaL on a few hard ones.
    log
        Whether Glucose keeps what `lemmas` returns.

    Examples
    --------
    >>> solver = Solver()
    >>> a, b = solver.variables(2)
    >>> solver.solve([solver.all_of([a, -b])]), solver.value(a), solver.value(b)
    (True, True, False)
    """

    def __init__(
        self,
        deadline: Deadline | None = None,
        *,
        engine: Literal["glucose", "cadical"] = "glucose",
        log: bool = False,
    ) -> None:
        self.deadline = deadline or Deadline()
        self._engine = Glucose42(with_proof=log) if engine == "glucose" else Cadical195()
        self._engine.add_clause([TRUE])
        self._count = 1
        self._gates: dict[frozenset[int], int] = {}
        self._model: list[int] | None = None

    def variable(self) -> int:
        """Return a fresh variable."""
        self._count += 1
        return self._count

    def variables(self, count: int) -> list[int]:
        """Return `count` fresh variables."""
        self._count += count
        return list(range(self._count - count + 1, self._count + 1))

    @property
    def variable_count(self) -> int:
        """The highest variable so far."""
        return self._count

    def add(self, clause: Sequence[int]) -> None:
        """Demand that one of the literals holds."""
        self._engine.add_clause(clause)

    def add_all(self, clauses: Iterable[Sequence[int]]) -> None:
        """Add each of the clauses."""
        self._engine.append_formula(clauses)

    def conflicts_on_adding(self, clauses: Iterable[Sequence[int]]) -> bool:
        """Add clauses until unit propagation alone finds a conflict, and return whether it did."""
        return any(self._engine.add_clause(clause, no_return=False) is False for clause in clauses)

    def any_of(self, literals: Iterable[int]) -> int:
        """Return a literal that is true exactly when one of these is. Equal gates are shared."""
        inputs = frozenset(literals) - {FALSE}
        if TRUE in inputs:
            return TRUE
        if len(inputs) < 2:
            return next(iter(inputs), FALSE)
        gate = self._gates.get(inputs)
        if gate is None:
            gate = self._gates[inputs] = self.variable()
            self.add_all([(-gate, *inputs), *[(gate, -literal) for literal in inputs]])
        return gate

    def all_of(self, literals: Iterable[int]) -> int:
        """Return a literal that is true exactly when all of these are."""
        return -self.any_of([-literal for literal in literals])

    def exactly_one(self, literals: Sequence[int]) -> None:
        """Demand that exactly one of the literals holds, with linearly many clauses."""
        self.add(literals)
        if len(literals) <= 6:
            self.add_all((-a, -b) for i, a in enumerate(literals) for b in literals[:i])
            return
        earlier = literals[0]
        for literal in literals[1:]:
            so_far = self.variable()
            self.add_all([(-earlier, -literal), (-earlier, so_far), (-literal, so_far)])
            earlier = so_far

    def prefer(self, literals: Sequence[int]) -> None:
        """Try these values first."""
        self._engine.set_phases(literals)

    def solve(self, assumptions: Sequence[int] = (), *, conflicts: int | None = None) -> bool | None:
        """Return whether the formula is satisfiable, or None if it takes more than `conflicts`."""
        self._model = None
        return shielded(lambda: self._solve(assumptions, conflicts), self.deadline)

    def _solve(self, assumptions: Sequence[int], conflicts: int | None) -> bool | None:
        spent = 0
        while conflicts is None or spent < conflicts:
            self.deadline.check()
            step = _SLICE if conflicts is None else min(_SLICE, conflicts - spent)
            self._engine.conf_budget(step)
            satisfiable: bool | None = self._engine.solve_limited(assumptions)
            if satisfiable is not None:
                return satisfiable
            spent += step
        return None

    @property
    def conflicts(self) -> int:
        """How many conflicts all calls of `solve` have met."""
        return int(self._engine.accum_stats()["conflicts"])

    def model(self) -> list[int]:
        """After a satisfiable `solve`, the true literal of each variable v, at index v - 1."""
        if self._model is None:
            found: list[int] = self._engine.get_model()
            self._model = found + [-unused for unused in range(len(found) + 1, self._count + 1)]
        return self._model

    def value(self, literal: int) -> bool:
        """After a satisfiable `solve`, whether the literal is true."""
        return self.model()[abs(literal) - 1] == literal

    def core(self) -> list[int]:
        """After an unsatisfiable `solve`, assumptions that cannot all hold."""
        return list(self._engine.get_core() or ())

    def lemmas(self) -> list[list[int]]:
        """Return the clauses learned so far. Each follows from the earlier ones by unit propagation."""
        lines = (line.split() for line in self._engine.get_proof())
        return [list(map(int, words[:-1])) for words in lines if words[-1:] == ["0"] and words[0] != "d"]
