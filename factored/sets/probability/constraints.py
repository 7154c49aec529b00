"""The polynomial equations that a small model puts on the probabilities of its outcomes.

A model can show itself in them even where its outcomes have no orthogonality at all.
"""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError
from factored.base.html import Displayable, Parts
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.lattice.count import roughly, whole_number
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count
from factored.lattice.partition import Partition
from factored.sets.arguments import block_numbers, checked_factored_set
from factored.sets.factored_set import FactoredSet, Points
from factored.sets.probability.probabilities import TOLERANCE, Probabilities, read_weights

if TYPE_CHECKING:
    import sympy

__all__ = ["MAX_HELD_TERMS", "MAX_MONOMIALS", "MAX_POINTS", "Constraints", "outcome_constraints"]

MAX_POINTS = 256
"""The most points in a model whose constraints are sought."""
MAX_MONOMIALS = 10_000
"""The most monomials of one degree among which they are sought."""
MAX_HELD_TERMS = 10**6
"""The most terms that elimination holds at once, which bounds its memory."""


@dataclass(frozen=True)
class Constraints(Displayable):
    """Polynomials that are 0 at the outcomes' probabilities, whatever the distribution on the model.

    Attributes
    ----------
    symbols
        ``p_i`` is the probability of outcome i. That they add up to 1 goes without saying.
    polynomials
        Homogeneous, with whole coefficients. Every constraint up to `degree` follows from them, and none of
        them from the others.
    degree
        The highest degree that was searched.
    complete
        Whether it is proved that every constraint of any degree follows from them.
    """

    symbols: tuple["sympy.Symbol", ...]
    polynomials: tuple["sympy.Expr", ...]
    degree: int
    complete: bool

    def violated_by(
        self, probabilities: Probabilities, *, tolerance: float = TOLERANCE
    ) -> tuple["sympy.Expr", ...]:
        """Return the polynomials that are not 0 at these probabilities of the outcomes.

        Any one of them rules the model out. Meeting them all does not show that it fits, since a model also
        sets inequalities. For floats, `tolerance` is relative to the size of the terms.
        """
        weights = read_weights(probabilities, range(len(self.symbols)), "outcome", tolerance)
        slack, values = tolerance if weights.dtype.kind == "f" else 0, weights.tolist()

        def is_violated(polynomial: "sympy.Expr") -> bool:
            table = polynomial.as_poly(*self.symbols).terms()
            terms = [int(coefficient) * math.prod(map(pow, values, powers)) for powers, coefficient in table]
            return bool(abs(sum(terms)) > slack * sum(map(abs, terms)))

        return tuple(filter(is_violated, self.polynomials))

    def _parts(self) -> Parts:
        extent = "in all" if self.complete else f"up to degree {self.degree}; there may be more above it"
        yield f"{counted(len(self.polynomials), 'constraint')} {extent}"
        yield from (f"  {polynomial} = 0" for polynomial in self.polynomials)


def outcome_constraints(
    factored_set: FactoredSet,
    outcomes: Partition | Sequence[Points],
    *,
    max_degree: int = 3,
    time_limit: float | None = 60,
    progress: Progress = silent,
) -> Constraints:
    """Return the polynomial equations, up to `max_degree`, that the probabilities of `outcomes` must meet.

    A constraint of degree d is a linear relation among the products of d characteristic polynomials, and is
    found by exact elimination. The cost is at worst cubic in the number of such products.

    `outcomes` is a partition of the points, or else the list of its blocks in the order that the symbols
    are to follow, which lets different models share them.

    Returns
    -------
    Constraints
        The polynomials, and whether they are known to be all.

    Raises
    ------
    UndecidedError
        If `time_limit` seconds pass first.
    LimitError
        Past 256 points, 10,000 monomials of one degree or 10^6 terms in elimination.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "v": 2})
    >>> print(outcome_constraints(F, Partition.discrete(4)))
    1 constraint in all
      p_0*p_3 - p_1*p_2 = 0
    """
    import sympy

    deadline, size = Deadline(time_limit), len(checked_factored_set(factored_set))
    max_degree = whole_number(max_degree, "max_degree", least=1)
    if not size:
        raise InputError("constraints need a model with at least one point")
    if size > MAX_POINTS:
        raise LimitError(f"the model has {size:,} points, past the limit of {MAX_POINTS} for constraints")
    labels = _outcome_numbers(factored_set, outcomes)
    symbols = sympy.symbols(f"p_:{block_count(labels)}", seq=True)
    # Weights come first in the ring's order, so elimination clears them before it touches a probability.
    ring, *generators = sympy.ring([*sympy.symbols(f"w:{sum(factored_set.sizes)}", seq=True), *symbols], "ZZ")
    weights, chances = generators[: -len(symbols)], generators[-len(symbols) :]
    starts = [0, *itertools.accumulate(factored_set.sizes)]
    monomials = list(
        map(math.prod, itertools.product(*(weights[a:b] for a, b in itertools.pairwise(starts))))
    )
    images = [ring.zero] * len(symbols)
    for cell, label in zip(factored_set.cells.tolist(), labels.tolist(), strict=True):
        images[label] += monomials[cell]
    most_independent = len(symbols) - _least_dimension(images, weights)

    found: list[Any] = []
    degree = 0

    def is_complete() -> bool:
        # With at most one equation to find, the first is irreducible and gives all the others.
        return most_independent <= 1 and len(found) == most_independent

    while degree < max_degree and not is_complete():
        degree += 1
        found += _new_constraints(images, chances, found, degree, deadline, progress)
    polynomials = tuple(polynomial.as_expr() for polynomial in found)
    return Constraints(tuple(symbols), polynomials, degree, is_complete())


def _outcome_numbers(factored_set: FactoredSet, outcomes: Partition | Sequence[Points]) -> Indices:
    if isinstance(outcomes, Partition):
        return block_numbers(factored_set, outcomes)
    if not isinstance(outcomes, Sequence):
        raise InputError(f"the outcomes are a Partition or a list of events, not {type(outcomes).__name__}")
    masks = np.array([factored_set.mask(event) for event in outcomes]).reshape(-1, len(factored_set))
    if (masks.sum(axis=0) != 1).any() or not masks.any(axis=1).all():
        raise InputError("each point must be in exactly one outcome, and each outcome must have a point")
    return np.asarray(masks.argmax(axis=0))


def _least_dimension(images: Sequence[Any], weights: Sequence[Any]) -> int:
    """Return the rank of the Jacobian at one point, which the dimension of the image is at least."""
    from sympy import ZZ
    from sympy.polys.matrices import DomainMatrix

    generator = random.Random(0)
    point = [generator.randrange(1, 2**20) for _ in images[0].ring.gens]

    def value(polynomial: Any) -> Any:
        return ZZ(sum(c * math.prod(itertools.compress(point, powers)) for powers, c in polynomial.items()))

    rows = [[value(image), *(value(image.diff(weight)) for weight in weights)] for image in images]
    return int(DomainMatrix.from_list(rows, ZZ).rank())


def _new_constraints(
    images: Sequence[Any],
    chances: Sequence[Any],
    known: Sequence[Any],
    degree: int,
    deadline: Deadline,
    progress: Progress,
) -> list[Any]:
    """Return a basis of the constraints of one degree, beyond the multiples of those that are known."""
    total = math.comb(len(chances) + degree - 1, degree)
    if total > MAX_MONOMIALS:
        raise LimitError(
            f"{len(chances)} outcomes make {roughly(total)} monomials of degree {degree}, past the limit of "
            f"{MAX_MONOMIALS:,}; use max_degree={degree - 1}"
        )
    span = _Span(deadline)
    for polynomial in known:
        for factors in itertools.combinations_with_replacement(chances, degree - sum(polynomial.LM)):
            span.add(polynomial * math.prod(factors))
    found = []
    # Smallest monomial first: each relation then leads with its newest one, as those in the span do.
    choices = list(itertools.combinations_with_replacement(range(len(chances)), degree))
    for done, chosen in enumerate(reversed(choices)):
        progress(f"degree {degree}", done, total)
        monomial: Any = math.prod(chances[i] for i in chosen)
        if monomial.LM not in span.rows:
            rest = span.add(monomial - math.prod(images[i] for i in chosen))
            if not any(rest.LM[: -len(chances)]):
                found.append(rest)
    return found


class _Span:
    """Polynomials with whole coefficients, in echelon form."""

    def __init__(self, deadline: Deadline) -> None:
        self.rows: dict[tuple[int, ...], Any] = {}
        self._deadline, self._terms = deadline, 0

    def add(self, polynomial: Any) -> Any:
        """Add a polynomial, and return what is left of it once its leading term is new: 0 if nothing."""
        self._deadline.check()
        while polynomial and (lead := max(polynomial)) in self.rows:
            self._deadline.check()
            row = self.rows[lead]
            common = math.gcd(row[lead], polynomial[lead])
            polynomial = polynomial.mul_ground(row[lead] // common) - row.mul_ground(
                polynomial[lead] // common
            )
        self._terms += len(polynomial)
        if self._terms > MAX_HELD_TERMS:
            raise LimitError(f"elimination is past the limit of {MAX_HELD_TERMS:,} terms; lower max_degree")
        if polynomial:
            common = math.gcd(*polynomial.values())
            polynomial = self.rows[lead] = polynomial.quo_ground(common if polynomial[lead] > 0 else -common)
        return polynomial
