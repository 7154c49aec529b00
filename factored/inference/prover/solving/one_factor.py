"""Finding one factor that obeys the laws, under proposed values of the global atoms."""

from collections.abc import Generator, Iterator, Sequence
from itertools import compress

import numpy as np

from factored.databases.events import Split, split_of
from factored.inference import costs
from factored.inference.prover.solving.broken_tables import History
from factored.inference.prover.solving.closure import Rings, explain
from factored.inference.prover.theory import Pattern, Theory
from factored.lattice.bitsets import from_mask, union
from factored.lattice.ground import Mask
from factored.sat.solver import Solver

__all__ = ["FactorFinder", "Proposal", "metered_solve"]


def metered_solve(solver: Solver, assumptions: Sequence[int]) -> Generator[int, None, bool]:
    """Solve to the end, pausing to yield the cost."""
    while True:
        before = solver.conflicts
        satisfiable = solver.solve(assumptions, conflicts=costs.CONFLICTS_AT_A_TIME)
        yield (
            solver.conflicts - before + costs.of_solving(solver.variable_count, reads_model=bool(satisfiable))
        )
        if satisfiable is not None:
            return satisfiable


class Proposal:
    """Values of the global atoms.

    Attributes
    ----------
    literals
        The true literal of each atom v, at index v - 1.
    occurring, absent, missing
        The events that occur, those that do not, and the union of the latter.
    """

    def __init__(self, theory: Theory, literals: list[int]) -> None:
        self._theory, self.literals = theory, literals
        self.occurring = [event for event, atom in theory.events.items() if literals[atom - 1] > 0]
        self.absent = [event for event, atom in theory.events.items() if literals[atom - 1] < 0]
        self.missing = union(self.absent)

    def extend(self) -> None:
        """Give values to the events named since the proposal was made."""
        for atom in range(len(self.literals) + 1, len(self._theory.meanings)):
            self.literals.append(atom if self._theory.meanings[atom] & ~self.missing else -atom)

    def satisfies(self, clauses: list[list[int]]) -> bool:
        """Return whether all the clauses are true."""
        return all(
            any(self.literals[abs(literal) - 1] == literal for literal in clause) for clause in clauses
        )


class FactorFinder:
    """The inner solver. A factor is given by which of the theory's splits it varies in.

    Attributes
    ----------
    found
        Factors that obey the laws under the current proposal.
    demands
        The ``some`` atoms.
    """

    def __init__(self, theory: Theory, outcomes: int) -> None:
        self._theory = theory
        self._outcomes = outcomes
        self.uses_rings = outcomes <= costs.MAX_OUTCOMES_FOR_RINGS
        self._solver = Solver(theory.deadline)
        self._proposal = Proposal(theory, [])
        self.found: list[Mask] = []
        self.demands = self._split_atoms = self._shared = np.zeros(0, dtype=np.intp)
        self._literals = self._starts = np.zeros(0, dtype=np.intp)  # The clauses, end to end.
        self._pattern_splits = np.zeros((0, 2), dtype=np.intp)
        self._pattern_signs = np.zeros((0, 2), dtype=np.bool_)
        self._ranks: dict[int, tuple[int, int]] = {}
        self._given: list[int] = []

    def _load(self) -> None:
        """Catch up with the theory's new atoms and steps, and the global literals that bind the factor."""
        theory, solver = self._theory, self._solver
        solver.variables(len(theory.meanings) - 1 - solver.variable_count)
        if len(theory.splits) > len(self._split_atoms):
            self._split_atoms, self.found = np.array(list(theory.splits.values())), []
        if len(theory.patterns) > len(self.demands):
            self.demands = np.array(list(theory.patterns.values()))
            patterns = np.array([(pattern[0], pattern[-1]) for pattern in theory.patterns])
            self._pattern_splits = np.searchsorted(self._split_atoms, np.abs(patterns))
            self._pattern_signs = patterns > 0
        known = len(self._ranks)
        for clauses in theory.batches(theory.local_steps, len(self._starts)):
            solver.add_all(clauses)
            lengths, literals = np.array(list(map(len, clauses))), [x for clause in clauses for x in clause]
            self._starts = np.append(self._starts, len(self._literals) + lengths.cumsum() - lengths)
            self._literals = np.append(self._literals, literals)
            # A global literal constrains the factor only where its negation stands in a clause.
            for literal in literals:
                if -literal not in self._ranks and abs(literal) not in theory.local:
                    self._ranks[-literal] = self._specificity(-literal)
        if len(self._ranks) > known:
            self._shared = np.array(sorted(self._ranks, key=self._ranks.__getitem__))
        self._proposal.extend()
        holding = np.array(self._proposal.literals)[np.abs(self._shared) - 1] == self._shared
        self._given = self._shared[holding].tolist()

    def _specificity(self, literal: int) -> tuple[int, int]:
        """Rank a literal by how few models it holds in. Cores favour early ones, and so serve more cases."""
        meaning = self._theory.meanings[abs(literal)]
        if isinstance(meaning, int):
            return (2, -meaning.bit_count()) if literal > 0 else (3, meaning.bit_count())
        return int(literal > 0), 0

    def begin(self, proposal: Proposal) -> Iterator[int]:
        """Turn to a new proposal, keeping the factors that still obey the laws."""
        if proposal.missing != self._proposal.missing:
            self.found = []
        self._proposal = proposal
        self._load()
        truth = np.array([0, *proposal.literals]) > 0
        atoms, signs = np.abs(self._literals), self._literals > 0
        kept = []
        for factor in self.found:
            truth[self._split_atoms] = factor
            if np.logical_or.reduceat(truth[atoms] == signs, self._starts).all():
                kept.append(factor)
            yield len(atoms) // costs.LITERALS_PER_CONFLICT
        self.found = kept

    def meets(self, factor: Mask) -> Mask:
        """Return which of the demands a factor meets."""
        matches = factor[self._pattern_splits] == self._pattern_signs
        both: Mask = matches[:, 0] & matches[:, 1]
        return both

    def histories(self) -> dict[Split, int]:
        """Return each split's history among the factors found, as a bit mask."""
        table = np.array(self.found, dtype=np.bool_).reshape(len(self.found), len(self._split_atoms))
        return dict(zip(self._theory.splits, map(from_mask, table.T), strict=True))

    def widest_histories(self) -> Generator[int, None, History]:
        """Return the history of any split, if the factors found vary wherever the closure law lets them."""
        known, rings, present = self.histories(), [], ~self._proposal.missing
        if not self.uses_rings:
            return lambda split: known.get(split, -1 if len(split_of(split, present)) > 1 else 0)
        for factor in self.found:
            steady = compress(self._theory.splits, (~factor).tolist())
            rings.append(Rings(self._theory.deadline, present, steady))
            yield len(factor) // costs.SPLITS_PER_CONFLICT

        def history(split: Split) -> int:
            if split not in known:
                known[split] = sum(1 << index for index, ring in enumerate(rings) if not ring.holds(split))
            return known[split]

        return history

    def find(self, pattern: Pattern) -> Generator[int, None, list[int] | None]:
        """Add a factor with this pattern to `found`, or return the global literals that rule it out.

        The closure law has too many instances to list. Its consequences are assumed instead, and only those
        that lead to a conflict are stated as clauses.
        """
        theory, solver, atoms = self._theory, self._solver, self._split_atoms
        steady: list[int] = []
        implied: list[int] = []
        rings = Rings(theory.deadline, ~self._proposal.missing)
        while True:
            solver.prefer(atoms.tolist())
            if (yield from metered_solve(solver, [*pattern, *self._given, *steady, *implied])):
                factor = np.array(solver.model())[atoms - 1] > 0
                known, steady = {*steady, *implied}, (-atoms[~factor]).tolist()
                fresh = [theory.meanings[-x] for x in steady if x not in known] if self.uses_rings else []
                if fresh:
                    rings.update(fresh)
                    implied = [-atom for atom in atoms[factor].tolist() if rings.holds(theory.meanings[atom])]
                    yield costs.of_rings(len(fresh) + len(atoms), self._outcomes)
                if not (fresh and implied):
                    self.found.append(factor)
                    return None
            elif not implied:
                return [literal for literal in solver.core() if literal not in pattern]
            else:
                yield from self._state_closure(sorted(set(solver.core()) & set(implied)), steady)
                self._load()
                steady, implied, rings = [], [], Rings(theory.deadline, ~self._proposal.missing)

    def _state_closure(self, implied: list[int], steady: list[int]) -> Iterator[int]:
        """State the instances of the closure law that give some literals from the steady ones."""
        theory = self._theory
        premises = [theory.meanings[-literal] for literal in steady]
        for literal in implied:
            needed, absent, links = explain(
                theory.deadline, theory.meanings[-literal], premises, self._proposal.absent
            )
            conditions = [*map(theory.occurs, absent), *(-theory.occurs(link) for link in links)]
            theory.state([literal, *map(theory.varies, needed), *conditions], "closure")
            yield costs.of_closure_step(len(premises))
