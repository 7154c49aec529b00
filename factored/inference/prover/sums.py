"""Following one factor through derived variables that are sums modulo m.

Where paths from a noise variable meet again they may cancel, and no dependence among a few named variables
shows whether they do. Unnamed ones do: for each variable V there is a multiple c of the source such that the
factor is not in the history of V - c * source. Each such difference is a function of a few earlier ones.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from factored.databases.column import Column
from factored.databases.language import Language
from factored.databases.outcomes import Variable
from factored.inference.costs import MAX_OUTCOMES_OF_A_SUM
from factored.inference.prover.proof import Difference
from factored.lattice.ground import Indices

__all__ = ["Multiple", "Sums", "is_unit"]


class Multiple(NamedTuple):
    """How often the source is in a variable, and the other variables of the sum that shows it."""

    factor: int
    others: tuple[int, ...]


class Sums:
    """The derived variables that are sums of multiples of declared ones, up to the names of their values."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._residues: dict[str, Variable] = {}
        # By modulus and variable, the equations that it is in: coefficients whose sum of products is 0.
        self._equations: dict[tuple[int, int], list[dict[int, int]]] = defaultdict(list)
        for name, variable in language.variables.items():
            if name not in language.space.domains and not language.space.is_bare:
                self._read(name, variable)

    def _read(self, name: str, variable: Variable) -> None:
        modulus, positions = len(variable.values), self._language.positions
        is_short = len(variable.scope) > 1 and variable.table.size <= MAX_OUTCOMES_OF_A_SUM
        if not is_short or set(variable.table.shape) != {modulus}:
            return
        own = [_residues(self._language.space.domains[declared]) for declared in variable.scope]
        table = variable.table[np.ix_(*map(np.argsort, own))]
        # Number the values so that the first variable has the coefficient 1.
        along_first = table.reshape(modulus, -1)[:, 0]
        if len(set(along_first.tolist())) < modulus:
            return
        numbers = np.argsort(along_first)
        coefficients = [int(numbers[table[tuple(unit)]]) for unit in np.eye(table.ndim, dtype=np.intp)]
        if (numbers[table] != np.tensordot(coefficients, np.indices(table.shape), 1) % modulus).any():
            return
        values = tuple(range(modulus))
        self._residues[name] = Variable(variable.scope, values, numbers[variable.table])
        equation = {positions[name]: modulus - 1}
        for declared, residues, coefficient in zip(variable.scope, own, coefficients, strict=True):
            self._residues[declared] = Variable((declared,), values, residues)
            equation[positions[declared]] = coefficient
        for position in equation:
            self._equations[modulus, position].append(equation)

    def modulus(self, position: int) -> int | None:
        """Return the modulus of the sums that a variable is in, if it is in any."""
        name = self._language.names[position]
        return len(self._residues[name].values) if name in self._residues else None

    def multiples(self, source: int, steady: Iterable[int]) -> dict[int, Multiple]:
        """Return what the sums show of a factor that is in no steady history, in the order of deduction."""
        modulus = self.modulus(source)
        assert modulus is not None
        factors = dict.fromkeys(steady, 0) | {source: 1}
        found: dict[int, Multiple] = {}
        queue = [source]  # What the steady variables alone determine is left to the dependences.
        for known in queue:
            for equation in self._equations.get((modulus, known), ()):
                unknown = [position for position in equation if position not in factors]
                if len(unknown) == 1 and is_unit(equation[solved := unknown[0]], modulus):
                    others = tuple(position for position in equation if position != solved)
                    rest = sum([equation[other] * factors[other] for other in others])
                    factors[solved] = -rest * pow(equation[solved], -1, modulus) % modulus
                    found[solved] = Multiple(factors[solved], others)
                    queue.append(solved)
        return found

    def variable(self, term: Difference) -> Variable:
        """Return the table of a difference."""
        outcomes = self._language.window(self._language.scope([term.name, term.source])).space
        whole, source = (outcomes.column(self._residues[name]) for name in (term.name, term.source))
        codes = (whole.codes.astype(np.intp) - term.factor * source.codes.astype(np.intp)) % len(whole.values)
        return outcomes.variable(Column(whole.values, codes))


def is_unit(factor: int, modulus: int) -> bool:
    """Return whether multiplying by a factor can be undone."""
    return math.gcd(factor, modulus) == 1


def _residues(domain: tuple[Any, ...]) -> Indices:
    """Return the number that each value stands for: itself, if that is one-to-one, or else its position."""
    if all(isinstance(value, int) for value in domain):
        own = [value % len(domain) for value in domain]
        if len(set(own)) == len(domain):
            return np.array(own, dtype=np.intp)
    return np.arange(len(domain))
