"""The fundamental theorem: orthogonal exactly when independent in every distribution on the factored set."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError
from factored.base.html import Displayable, Parts
from factored.base.progress import Progress, silent
from factored.lattice.count import roughly, whole_number
from factored.lattice.ground import Indices, Mask
from factored.lattice.partition import Partition, partition_on
from factored.sets.arguments import checked_factored_set
from factored.sets.event import Event
from factored.sets.factored_set import Condition, FactoredSet, Partitions
from factored.sets.probability.distribution import Dependence, ProductDistribution
from factored.sets.probability.polynomials import irreducible_factors

if TYPE_CHECKING:
    import sympy

__all__ = ["MAX_CHECKS", "BlockIdentity", "Identity", "fundamental_theorem", "general_position"]

MAX_CHECKS = 10**9
"""The most statements times points (counted as 1,000 at least) that `general_position` goes through."""
_MAX_POINTS_SHOWN, _MAX_IDENTITIES_SHOWN = 64, 8


class BlockIdentity(NamedTuple):
    """Q(z) Q(x ∩ y ∩ z) = Q(x ∩ z) Q(y ∩ z) for three blocks.

    Each polynomial Q is the product of its irreducible factors, so the two sides can be matched by eye.
    """

    x: Event
    y: Event
    z: Event
    q_z: "sympy.Expr"
    q_xyz: "sympy.Expr"
    q_xz: "sympy.Expr"
    q_yz: "sympy.Expr"

    def __str__(self) -> str:
        return f"[{self.q_z}] [{self.q_xyz}] = [{self.q_xz}] [{self.q_yz}]"


@dataclass(frozen=True, eq=False)
class Identity(Displayable):
    """Why an orthogonal triple is independent in every distribution. Iterate for each `BlockIdentity`.

    Blocks of X or Y that miss z give 0 = 0 and are left out. No polynomial is built until it is reached.
    """

    factored_set: FactoredSet
    _x: Indices = field(repr=False)
    _y: Indices = field(repr=False)
    _z: Indices = field(repr=False)
    _inside: Mask = field(repr=False)
    orthogonal: ClassVar[bool] = True

    def __iter__(self) -> Iterator[BlockIdentity]:
        for block in np.unique(self._z[self._inside]):
            yield from self._given(Event(self.factored_set.ground, self._z == block))

    def _given(self, z: Event) -> Iterator[BlockIdentity]:
        import sympy

        def polynomial(inside: Mask) -> "sympy.Expr":
            return sympy.Mul(
                *irreducible_factors(self.factored_set, Event(z.ground, inside & z.mask)).values()
            )

        q_z, q_yz = polynomial(z.mask), {}
        for i in np.unique(self._x[z.mask]):
            x = Event(z.ground, self._x == i)
            q_xz = polynomial(x.mask)
            for j in np.unique(self._y[z.mask]):
                y = Event(z.ground, self._y == j)
                if j not in q_yz:
                    q_yz[j] = polynomial(y.mask)
                yield BlockIdentity(x, y, z, q_z, polynomial(x.mask & y.mask), q_xz, q_yz[j])

    def _parts(self) -> Parts:
        yield "orthogonal: Q(z) Q(x ∩ y ∩ z) = Q(x ∩ z) Q(y ∩ z) for all blocks x, y and z"
        if len(self.factored_set) <= _MAX_POINTS_SHOWN:
            identities = iter(self)
            yield from (f"  {identity}" for identity in itertools.islice(identities, _MAX_IDENTITIES_SHOWN))
            if next(identities, None) is not None:
                yield "  ..."


def fundamental_theorem(
    factored_set: FactoredSet, x: Partitions, y: Partitions, /, *, given: Condition = None
) -> Identity | Dependence:
    """Return the polynomial identity if `x` and `y` are orthogonal, and otherwise an exact counterexample.

    The result's ``orthogonal`` says which. The counterexample gives every point a positive probability, and
    is found by trying small weights: the identity fails as a polynomial, so it fails almost everywhere.

    Returns
    -------
    Identity or Dependence
        The proof of independence in every distribution, or one distribution in which it fails.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, section 5.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "v": 2})
    >>> X, V, Y = F.factors["x"], F.factors["v"], F.variable(lambda x, v: x ^ v)
    >>> print(next(iter(fundamental_theorem(F, X, V))))
    [(v_0 + v_1)*(x_0 + x_1)] [v_0*x_0] = [x_0*(v_0 + v_1)] [v_0*(x_0 + x_1)]
    >>> found = fundamental_theorem(F, X, Y)
    >>> found.orthogonal, found.joint == found.first * found.second
    (False, False)
    """
    labels, inside = checked_factored_set(factored_set).conditions(given)
    # The event may have been an iterator, which is now used up.
    condition = (
        partition_on(factored_set.ground, labels) if inside.all() else Event(factored_set.ground, inside)
    )
    if factored_set.orthogonal(x, y, given=condition):
        return Identity(factored_set, factored_set.labels(x), factored_set.labels(y), labels, inside)
    tries = (
        ProductDistribution.random(factored_set, seed=attempt, largest_weight=math.ceil(1.5**attempt))
        for attempt in itertools.count()
    )
    return next(filter(None, (distribution.dependence(x, y, given=condition) for distribution in tries)))


def general_position(
    factored_set: FactoredSet,
    variables: Iterable[Partitions] | Mapping[Any, Partitions],
    *,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> ProductDistribution:
    """Return an exact distribution whose independences among `variables` are just their orthogonalities.

    That holds for every statement A ⊥ B | C about three sets of the variables, disjoint or not, and is
    checked, not left to chance. Both relations are semigraphoids, so the statements with one variable on
    each side settle the rest: for n variables there are n (n - 1) 2^(n - 3), each a few passes over the
    points. Every point has a positive probability.

    Returns
    -------
    ProductDistribution
        In fractions. The same `seed` gives the same one.

    Raises
    ------
    LimitError
        If the statements, times the points, are past 10^9.
    UndecidedError
        If `time_limit` seconds pass first.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "v": 2})
    >>> X, V, Y = F.factors["x"], F.factors["v"], F.variable(lambda x, v: x ^ v)
    >>> P = general_position(F, [X, V, Y])
    >>> P.independent(X, V), P.independent(X, Y), ProductDistribution.uniform(F).independent(X, Y)
    (True, False, True)
    """
    deadline, ground = Deadline(time_limit), checked_factored_set(factored_set).ground
    if isinstance(variables, Partition) or not isinstance(variables, Iterable):
        raise InputError("expected a list or a mapping of variables")
    listed = variables.values() if isinstance(variables, Mapping) else variables
    distinct = list(dict.fromkeys(partition_on(ground, factored_set.labels(x)) for x in listed))
    total = math.comb(len(distinct), 2) << max(len(distinct) - 2, 0)
    if total * max(ground.size, 1000) > MAX_CHECKS:
        raise LimitError(
            f"{len(distinct)} variables make {roughly(total)} statements on {ground.size:,} points, past the "
            f"limit of {MAX_CHECKS // max(ground.size, 1000):,} statements"
        )
    # A coincidence is a root of one of `total` polynomials, so with this many weights most tries succeed.
    largest_weight, seed = 10 * (total + 1), whole_number(seed, "a seed")
    while True:
        candidate = ProductDistribution.random(factored_set, seed=seed, largest_weight=largest_weight)
        done = 0
        for x, others, z in _elementary(distinct, partition_on(ground, factored_set.labels([]))):
            deadline.check()
            progress("checking statements", done, total)
            done += len(others)
            # Orthogonality composes, so one test serves all that are independent of x.
            independent = [y for y in others if candidate.independent(x, y, given=z)]
            if independent and not factored_set.orthogonal(x, independent, given=z):
                break
        else:
            return candidate
        largest_weight, seed = 2 * largest_weight, seed + 1


def _elementary(
    variables: list[Partition], given: Partition, first: int = 0
) -> Iterator[tuple[Partition, list[Partition], Partition]]:
    """Yield each variable with the later ones, under `given` and under its joins with any from `first` on."""
    for i in range(len(variables) - 1):
        yield variables[i], variables[i + 1 :], given
    for i in range(first, len(variables) if len(variables) > 2 else 0):
        yield from _elementary(variables[:i] + variables[i + 1 :], given.common_refinement(variables[i]), i)
