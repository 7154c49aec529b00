"""Counting and listing all structures that obey some axioms.

Each statement is a variable of a SAT formula, and each instance of an axiom a clause. The solver is asked
only for the least structure of each class under relabelling; the others are its images.
"""

from collections.abc import Iterator
from itertools import compress, permutations, product

import numpy as np

from factored.axioms.bits import singles, subsets
from factored.axioms.checking.separation import separations_of_all_dags
from factored.axioms.rules import (
    DECOMPOSITION,
    SYMMETRY,
    WEAK_UNION,
    Axiom,
    AxiomNames,
    ThreeSets,
    axiom_names,
    chosen_axioms,
    includes_semigraphoid,
)
from factored.axioms.statements import VariableOrder, Variables
from factored.axioms.structure import StatementRows, Structure
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.errors import InputError, LimitError
from factored.base.progress import Progress, silent
from factored.lattice.ground import Indices, Mask
from factored.sat.dictionary_order import demand_at_most
from factored.sat.solver import TRUE, Solver

__all__ = ["Census", "count_structures", "structures"]

MAX_VARIABLES = 6
MAX_ATOMS = 700
MAX_ATOMS_WITHOUT_TIME_LIMIT = 25


def count_structures(
    variables: Variables,
    *,
    rules: AxiomNames = "semigraphoid",
    up_to_relabelling: bool = False,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> int:
    """Return how many sets of statements about the variables obey some axioms.

    The cost is one SAT call for each class under relabelling. Past 4 variables (3 without one of the
    semigraphoid axioms, 6 for DAGs) a count may never end, so it is refused unless it has a time limit.

    Parameters
    ----------
    variables
        How many, or their names.
    rules
        As for `closure`; or "gaussoid", a compositional graphoid with weak transitivity; or "dag", the
        d-separations of some DAG, which are found by going through the graphs.
    up_to_relabelling
        Count structures that differ by a permutation of the variables as one.
    time_limit
        Seconds.

    Returns
    -------
    int
        The number of structures, or of their classes under relabelling.

    Raises
    ------
    LimitError
        If the count may never end and has no time limit, or past 6 variables.
    UndecidedError
        If the time limit passes. The message has the count so far.

    Examples
    --------
    >>> count_structures(3), count_structures(4, rules="graphoid", up_to_relabelling=True)
    (22, 421)
    """
    census = Census(variables, rules)
    if not census.is_small and time_limit is None:
        raise LimitError(f"{census.size}; the count may never end, so give a time limit to try it")
    count = 0
    try:
        for orbit in census.orbits(Deadline(time_limit)):
            count += 1 if up_to_relabelling else len(orbit)
            progress("counting structures", count, None)
    except OutOfTimeError as error:
        raise OutOfTimeError(f"{error}; there are at least {count:,}") from None
    return count


def structures(
    variables: Variables,
    *,
    rules: AxiomNames = "semigraphoid",
    up_to_relabelling: bool = False,
    time_limit: float | None = None,
) -> Iterator[Structure]:
    """Yield, lazily and once each, the structures that `count_structures` counts, on up to 6 variables.

    Returns
    -------
    Iterator[Structure]
        Class by class under relabelling.

    Raises
    ------
    UndecidedError
        While it is gone through, if the time limit passes.

    Examples
    --------
    >>> [list(structure) for structure in structures("X, Y")]
    [[], [Claim(text='X ⊥ Y')]]
    """
    deadline, census = Deadline(time_limit), Census(variables, rules)

    def listed() -> Iterator[Structure]:
        for orbit in census.orbits(deadline):
            for packed in [min(orbit)] if up_to_relabelling else sorted(orbit):
                deadline.check()
                yield census.structure(packed)

    return listed()


class Census:
    """The search for all structures of one kind. A structure is a truth value for each of `atoms`."""

    def __init__(self, variables: Variables, rules: AxiomNames) -> None:
        self._names, named = VariableOrder(variables), set(axiom_names(rules))
        self._dags, self._gaussoids = "dag" in named, "gaussoid" in named
        self._axioms = chosen_axioms(named - {"dag", "gaussoid"} or "semigraphoid")
        if self._dags or self._gaussoids:
            if len(named) > 1:
                raise InputError("'dag' and 'gaussoid' cannot be combined with other axioms")
            self._axioms = chosen_axioms("compositional-graphoid")
        self._elementary = includes_semigraphoid(self._axioms)
        self._symmetric = SYMMETRY in self._axioms
        size = len(self._names)
        if size > MAX_VARIABLES:
            raise LimitError(
                f"{size:,} variables have {size * (size - 1) // 2:,} x 2^{size - 2} elementary statements, "
                f"and every set of them is a candidate; the limit is {MAX_VARIABLES} variables"
            )
        self.atoms = [(x, y, z) for x, y, z in self._disjoint(2) if not self._symmetric or x < y]
        if len(self.atoms) > MAX_ATOMS:
            raise LimitError(f"{self.size}; the limit is {MAX_ATOMS} statements")
        self._index = {atom: index for index, atom in enumerate(self.atoms)}
        if self._symmetric:
            self._index |= {(y, x, z): index for (x, y, z), index in self._index.items()}

    @property
    def is_small(self) -> bool:
        """Whether the search is sure to end within minutes."""
        return self._dags or len(self.atoms) <= MAX_ATOMS_WITHOUT_TIME_LIMIT

    @property
    def size(self) -> str:
        """How large the search is, in words."""
        kind, count = "elementary statements" if self._elementary else "statements", len(self.atoms)
        return f"{len(self._names)} variables have {count:,} {kind}, and so 2^{count} candidate structures"

    def orbits(self, deadline: Deadline) -> Iterator[set[bytes]]:
        """Yield each class under relabelling. Its structures are the truth values of the atoms, packed."""
        relabellings = self._relabellings()
        if self._dags:
            return self._dag_orbits(relabellings, deadline)
        return (_orbit(found, relabellings) for found in self._models(relabellings, deadline))

    def structure(self, packed: bytes) -> Structure:
        """Return one of the structures of an orbit."""
        rows: StatementRows = {}
        for x, y, z in compress(self.atoms, self._unpacked(packed).tolist()):
            for left, right in [(x, y), (y, x)] if self._symmetric else [(x, y)]:
                row = rows.setdefault(left, {})
                row[right] = row.get(right, 0) | 1 << z
        return Structure(self._names, rows, symmetric=self._symmetric, elementary=self._elementary)

    def _unpacked(self, packed: bytes) -> Mask:
        return np.unpackbits(np.frombuffer(packed, np.uint8), count=len(self.atoms)).view(np.bool_)

    def _disjoint(self, sides: int) -> Iterator[tuple[int, ...]]:
        """Yield disjoint sets: `sides` non-empty ones, single variables if those suffice, and a condition."""
        everything = (1 << len(self._names)) - 1
        choices = list(singles(everything) if self._elementary else range(1, everything + 1))
        for chosen in product(choices, repeat=sides):
            are_disjoint = sum(map(int.bit_count, chosen)) == sum(chosen).bit_count()
            if are_disjoint:
                yield from ((*chosen, z) for z in subsets(everything - sum(chosen)))

    def _relabellings(self) -> Indices:
        """Return where each permutation of the variables sends each atom, the identity first."""
        table = []
        for order in permutations(range(len(self._names))):
            image = [0]
            for place in order:
                image += [mask | 1 << place for mask in image]
            table.append([self._index[image[x], image[y], image[z]] for x, y, z in self.atoms])
        return np.array(table, dtype=np.intp)

    def _implications(self) -> Iterator[tuple[list[ThreeSets], list[ThreeSets]]]:
        """Yield premises, with statements of which one must then hold."""
        implicit: set[Axiom] = {SYMMETRY, DECOMPOSITION, WEAK_UNION} if self._elementary else {SYMMETRY}
        for x, y, w, z in self._disjoint(3):
            for axiom in (axiom for axiom in self._axioms if axiom not in implicit):
                premises, conclusion = axiom.instance(x, y, w, z)
                parts = (
                    [(x, y, z), (x, y, z | w), (x, w, z), (x, w, z | y)] if self._elementary else [conclusion]
                )
                yield from ((premises, [part]) for part in parts if part not in premises)
            if self._gaussoids:
                yield [(x, y, z), (x, y, z | w)], [(x, w, z), (y, w, z)]

    def _models(self, relabellings: Indices, deadline: Deadline) -> Iterator[Mask]:
        solver = Solver(deadline)
        variables = solver.variables(len(self.atoms))
        for premises, options in self._implications():
            solver.add(
                [-variables[self._index[p]] for p in premises] + [variables[self._index[o]] for o in options]
            )
        for image in relabellings[1:].tolist():
            deadline.check()
            demand_at_most(solver, zip(variables, [variables[index] for index in image], strict=True))
        while solver.solve():
            literals = solver.model()[1 : len(variables) + 1]
            yield np.array(literals) > 0
            solver.add([-literal for literal in literals] or [-TRUE])

    def _dag_orbits(self, relabellings: Indices, deadline: Deadline) -> Iterator[set[bytes]]:
        statements = [(x.bit_length() - 1, y.bit_length() - 1, z) for x, y, z in self.atoms]
        found = _packed(separations_of_all_dags(len(self._names), statements))
        unmet = set(found)
        for packed in found:
            if packed in unmet:
                deadline.check()
                orbit = _orbit(self._unpacked(packed), relabellings)
                unmet -= orbit
                yield orbit


def _orbit(truths: Mask, relabellings: Indices) -> set[bytes]:
    return set(_packed(truths.take(relabellings, mode="wrap")))  # This mode skips the check of bounds.


def _packed(rows: Mask) -> list[bytes]:
    """Return each row as bytes, which compare as the rows do in dictionary order."""
    octets = np.ascontiguousarray(np.packbits(rows, axis=1))
    return list(octets.view(f"V{octets.shape[1]}").ravel().tolist()) if octets.size else [b""]
