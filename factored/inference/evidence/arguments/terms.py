"""The variables that chains speak of, as literals and in words."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from factored.base.statement import quoted
from factored.databases.language import Language
from factored.inference.evidence.arguments.deduction import Deduction, Trail
from factored.inference.evidence.arguments.outline import Lead, Line
from factored.inference.evidence.arguments.phrases import listing, places, within
from factored.inference.prover.proof import ChainTerm, Difference
from factored.inference.prover.sums import Sums
from factored.lattice.labels import joint_labels

__all__ = ["Terms"]

_MODULO = "Differences of variables are taken modulo their number of values."
_RENUMBERED = (
    "In a difference, a declared variable's values count from 0 in their order, unless they are whole "
    "numbers. A derived one's are numbered so that it is its first variable plus multiples of the others."
)


class Terms:
    """Literals that say that the factor b is in a term's history, and sentences about them.

    A step about them has the law ``function``, with a term and those that determine it, or else the law
    ``apart`` or ``within``, with the passage that shows it.
    """

    def __init__(self, language: Language) -> None:
        self._language = language
        self._atoms: dict[ChainTerm, int] = {}
        self._terms: dict[int, ChainTerm] = {}
        self._factors: dict[Difference, int | None] = {}

    def literals(self, inside: Iterable[ChainTerm], outside: Iterable[ChainTerm]) -> tuple[int, ...]:
        """Return the literals that b is in some histories, and not in others."""
        return tuple(dict.fromkeys([*map(self._atom, inside), *(-self._atom(term) for term in outside)]))

    def _atom(self, term: ChainTerm) -> int:
        if term not in self._atoms:
            self._atoms[term] = atom = len(self._atoms) + 1
            self._terms[atom] = term
        return self._atoms[term]

    def places(self, literals: Sequence[int]) -> str:
        """Return the histories that b is in, and those that it is not in."""
        return places(
            [self._history(x) for x in literals if x > 0], [self._history(x) for x in literals if x < 0]
        )

    def statement(self, source: int, literals: Sequence[int]) -> str:
        """Return that some literals hold of every factor in the history of a source."""
        said = []
        if containing := [self._history(literal) for literal in literals if literal > 0]:
            said.append(within(self._history(source), " ∩ ".join(containing)))
        if apart := [self._name(literal) for literal in literals if literal < 0]:
            said.append(f"{self._name(source)} ⊥ {', '.join(apart)}")
        return " and ".join(said)

    def lines(self, supposed: Sequence[int], trail: Trail) -> list[Line]:
        """Return deductions in words. Those by orthogonalities to one variable share a line."""
        groups: dict[object, list[Deduction]] = {}
        for deduction in trail.deductions:
            is_apart = deduction.step.law == "apart" and deduction.premises
            groups.setdefault(deduction.premises[0] if is_apart else deduction, []).append(deduction)
        lines = [self._several(g) if g[1:] else self._line(Lead.THEN, g[0]) for g in groups.values()]
        if trail.clash is not None:
            order = [*supposed, *(deduction.literal for deduction in trail.deductions)]
            against_oldest = min(trail.clash.clause, key=lambda literal: order.index(-literal))
            lines.append(self._line(Lead.BUT, Deduction(against_oldest, trail.clash)))
        return lines

    def notes(self, trail: Trail) -> list[str]:
        """Return what the reader must know of the differences that some deductions speak of."""
        terms = (self._terms[abs(literal)] for step in trail.steps for literal in step.clause)
        factors = [self._factor(term) for term in terms if isinstance(term, Difference)]
        if not factors:
            return []
        return [_MODULO] if all(factors) else [_MODULO, _RENUMBERED]

    def _line(self, lead: Lead, deduction: Deduction) -> Line:
        literal, step = deduction
        fact = f"b {'∈' if literal > 0 else '∉'} {self._history(literal)}"
        if step.law != "function":
            return Line(lead, fact, f", since {step.arguments[0].statement}", step.arguments)
        term, *arguments = map(self._spelled, step.arguments)
        return Line(
            lead,
            fact,
            f", since {term} is {f'a function of {listing(arguments)}' if arguments else 'constant'}",
        )

    def _several(self, group: Sequence[Deduction]) -> Line:
        (varying,) = group[0].premises
        fact = f"b is {self.places([deduction.literal for deduction in group])}"
        reason = f", since these variables are orthogonal to {self._name(varying)}"
        return Line(Lead.THEN, fact, reason, [deduction.step.arguments[0] for deduction in group])

    def _history(self, literal: int) -> str:
        return f"h({self._name(literal)})"

    def _name(self, literal: int) -> str:
        return self._spelled(self._terms[abs(literal)])

    def _spelled(self, term: ChainTerm) -> str:
        if isinstance(term, str):
            return quoted(term)
        factor = self._factor(term) or term.factor
        return f"{quoted(term.name)} - {'' if factor == 1 else f'{factor} '}{quoted(term.source)}"

    @cached_property
    def _sums(self) -> Sums:
        return Sums(self._language)

    def _factor(self, term: Difference) -> int | None:
        if term not in self._factors:
            self._factors[term] = self._factor_in_own_values(term)
        return self._factors[term]

    def _factor_in_own_values(self, term: Difference) -> int | None:
        """Return the factor that gives a difference from the values as declared, which `Sums` renumbers."""
        language, names = self._language, (term.name, term.source)
        variables = [language.variables[name] for name in names]
        if not all(isinstance(value, int) for variable in variables for value in variable.values):
            return None
        outcomes, modulus = language.window(language.scope(names)).space, len(variables[0].values)
        whole, source = (
            np.array([value % modulus for value in variable.values])[outcomes.column(variable).codes]
            for variable in variables
        )
        meant = joint_labels([outcomes.column(self._sums.variable(term)).codes], outcomes.size)
        for factor in range(1, modulus):
            if (joint_labels([(whole - factor * source) % modulus], outcomes.size) == meant).all():
                return factor
        return None
