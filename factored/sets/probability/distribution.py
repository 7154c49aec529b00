"""Distributions on a factored set: those that make its factors independent."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.html import Displayable, Parts
from factored.lattice.count import roughly, whole_number
from factored.lattice.family import MAX_HELD
from factored.sets.arguments import block_numbers, checked_factored_set
from factored.sets.event import Event
from factored.sets.factored_set import Condition, FactoredSet, Partitions, Points
from factored.sets.probability.independence import dependent_points, one_point_each
from factored.sets.probability.probabilities import (
    TOLERANCE,
    Probabilities,
    Probability,
    Weights,
    agree,
    ratio,
    read_weights,
    totals,
)

__all__ = ["Dependence", "ProductDistribution", "is_product"]


@dataclass(frozen=True)
class Dependence(Displayable):
    """A distribution, and blocks x, y and z for which P(x, y | z) is not P(x | z) P(y | z).

    Attributes
    ----------
    joint, first, second
        P(x, y | z), P(x | z) and P(y | z).
    """

    distribution: "ProductDistribution"
    x: Event
    y: Event
    z: Event
    joint: Probability
    first: Probability
    second: Probability
    orthogonal: ClassVar[bool] = False

    def _parts(self) -> Parts:
        yield f"dependent: P(x, y | z) = {self.joint}, but P(x | z) P(y | z) = {self.first} * {self.second}"
        yield f"for x = {self.x}, y = {self.y}, z = {self.z}, under"
        yield self.distribution


class ProductDistribution(Displayable):
    """A distribution on a factored set: each point's probability is the product of those of its blocks.

    Arithmetic is exact, in fractions, unless a float is among the probabilities. Each query takes a few
    passes over the points.

    Parameters
    ----------
    factored_set
        The points and their factors.
    factors
        Each factor's probabilities, by its name or in order: a list in the order of
        ``factored_set.domains``, or a mapping from its values or its blocks. Text such as "1/3" is exact.
    tolerance
        The relative difference within which floats count as equal.

    Raises
    ------
    InputError
        With the factor, if its probabilities are missing, negative or do not add up to 1.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definition 37.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "v": 2})
    >>> P = ProductDistribution(F, {"x": ["0.1", "0.9"], "v": ["0.1", "0.9"]})
    >>> X, Y = F.factors["x"], F.variable(lambda x, v: x ^ v)
    >>> P.marginal(Y), P.independent(X, Y)
    ((Fraction(41, 50), Fraction(9, 50)), False)
    """

    def __init__(
        self,
        factored_set: FactoredSet,
        factors: Mapping[Any, Probabilities] | Sequence[Probabilities],
        *,
        tolerance: float = TOLERANCE,
    ) -> None:
        self._set, self._tolerance = _checked_set(factored_set), tolerance
        weights = []
        for name, given in _by_name(factored_set.names, factors).items():
            with located(f"factor {name!r}"):
                weights.append(read_weights(given, _keys(factored_set, name, given), "value", tolerance))
        if any(factor.dtype != object for factor in weights):
            weights = [(factor / factor.sum()).astype(np.float64) for factor in weights]
        self._factor_weights = weights

    @staticmethod
    def uniform(factored_set: FactoredSet) -> "ProductDistribution":
        """Return the exact distribution in which all points are equally likely."""
        return _from_weights(factored_set, [[1] * size for size in _checked_set(factored_set).sizes])

    @staticmethod
    def random(
        factored_set: FactoredSet, *, seed: int | None = None, largest_weight: int = 1000
    ) -> "ProductDistribution":
        """Return an exact distribution that weights each block by a random integer, from 1 upwards."""
        largest_weight = whole_number(largest_weight, "largest_weight", least=1)
        generator = random.Random(None if seed is None else whole_number(seed, "a seed"))
        sizes = _checked_set(factored_set).sizes
        return _from_weights(
            factored_set, [[generator.randint(1, largest_weight) for _ in range(k)] for k in sizes]
        )

    @staticmethod
    def from_points(
        factored_set: FactoredSet, probabilities: Probabilities, *, tolerance: float = TOLERANCE
    ) -> "ProductDistribution":
        """Return the distribution with these probabilities of points, or name a point that makes it none."""
        found, objection = _factorize(factored_set, probabilities, tolerance)
        if objection:
            raise InputError(f"not a distribution on this factored set: {objection}")
        return found

    @property
    def factored_set(self) -> FactoredSet:
        """The points and their factors."""
        return self._set

    @property
    def exact(self) -> bool:
        """Whether probabilities are fractions, not floats."""
        return all(factor.dtype == object for factor in self._factor_weights)

    @property
    def factors(self) -> dict[Any, tuple[Probability, ...]]:
        """The probabilities of each factor's values, in the order of its domain."""
        return dict(zip(self._set.names, map(_shares, self._factor_weights), strict=True))

    @property
    def probabilities(self) -> NDArray[Any]:
        """The probability of each point, in the order of `elements`: an array of fractions or of floats."""
        return np.array(_shares(self._weights)) if self.exact else self._weights.copy()

    def probability(self, event: Points, *, given: Points | None = None) -> Probability:
        """Return the probability of an event, perhaps given another."""
        weights = self._given(given)
        return ratio(weights[self._set.mask(event)].sum(), weights.sum())

    def marginal(self, x: Partitions, /, *, given: Points | None = None) -> tuple[Probability, ...]:
        """Return the probability of each block of `x`, in the order of its `blocks`.

        The blocks of a list of partitions come in the order of their first points.
        """
        return _shares(totals(self._given(given), block_numbers(self._set, x)))

    def independent(self, x: Partitions, y: Partitions, /, *, given: Condition = None) -> bool:
        """Return whether P(x, z) P(y, z) = P(x, y, z) P(z) for all blocks x, y and z.

        `given` is an event, or a partition (or a list of them), as for `FactoredSet.orthogonal`.
        """
        return self.dependence(x, y, given=given) is None

    def dependence(self, x: Partitions, y: Partitions, /, *, given: Condition = None) -> Dependence | None:
        """Return blocks at which independence fails, or None if it holds."""
        xs, ys = self._set.labels(x), self._set.labels(y)
        zs, inside = self._set.conditions(given)
        points = dependent_points(self._weights * inside, xs, ys, zs, self._tolerance)
        if points is None:
            return None
        first, second = points
        masks = xs == xs[first], ys == ys[second], zs == zs[first]
        in_x, in_y, in_z, in_both = (Event(self._set.ground, m) for m in (*masks, masks[0] & masks[1]))
        shares = (self.probability(event, given=in_z) for event in (in_both, in_x, in_y))
        return Dependence(self, in_x, in_y, in_z, *shares)

    def sample(self, count: int, *, seed: int | None = None) -> list[Any]:
        """Return `count` independent points. Each factor is drawn by itself, in double precision."""
        if (count := whole_number(count, "the size of a sample")) > MAX_HELD:
            raise LimitError(f"a sample of {roughly(count)} is past the limit of {MAX_HELD:,}")
        generator = np.random.default_rng(None if seed is None else whole_number(seed, "a seed"))
        cells = np.zeros(count, dtype=np.intp)
        for factor in self._factor_weights:
            chances = (factor / factor.sum()).astype(np.float64)
            cells = cells * len(factor) + generator.choice(len(factor), count, p=chances)
        positions = one_point_each(self._set.cells)[cells]
        return list(map(self._set.ground.elements.__getitem__, positions.tolist()))

    def __repr__(self) -> str:
        numbers = "fractions" if self.exact else "floats"
        return f"<ProductDistribution on {len(self._set):,} points, in {numbers}>"

    def _parts(self) -> Parts:
        for name, shares in self.factors.items():
            pairs = zip(self._set.domains[name], shares, strict=True)
            title = name if isinstance(name, str) else f"factor {name}"
            yield ", ".join(f"P({title}={value!r}) = {share}" for value, share in pairs)

    @cached_property
    def _weights(self) -> Weights:
        factors = self._factor_weights
        if self.exact and math.prod(factor.sum() for factor in factors) < 2**63:
            factors = [factor.astype(np.int64) for factor in factors]
        grid: Weights = reduce(np.multiply.outer, factors, np.ones(1, dtype=np.int64))
        return grid.ravel()[self._set.cells]

    def _given(self, event: Points | None) -> Weights:
        weights = self._weights if event is None else self._weights * self._set.mask(event)
        if not weights.any():
            raise InputError("cannot condition on an event of probability 0")
        return weights


def is_product(
    factored_set: FactoredSet, probabilities: Probabilities, *, tolerance: float = TOLERANCE
) -> bool:
    """Return whether a distribution on the points is a distribution on the factored set.

    `probabilities` are in the order of `elements`, or a mapping from points. Where the answer is no,
    `ProductDistribution.from_points` names a point that shows it.

    Returns
    -------
    bool
        Whether each point's probability is the product of those of its blocks: exactly, or for floats within
        the relative `tolerance`.

    Raises
    ------
    InputError
        If the probabilities are no distribution.

    Examples
    --------
    >>> from factored import Partition
    >>> X, Y, V = Partition([[0, 1], [2, 3]]), Partition([[0, 2], [1, 3]]), Partition([[0, 3], [1, 2]])
    >>> table = [0.01, 0.09, 0.81, 0.09]
    >>> is_product(FactoredSet([X, V]), table), is_product(FactoredSet([X, Y]), table)
    (True, False)
    """
    return not _factorize(factored_set, probabilities, tolerance)[1]


def _factorize(
    factored_set: FactoredSet, probabilities: Probabilities, tolerance: float
) -> tuple[ProductDistribution, str | None]:
    """Return the product of the factors' marginals, and how the probabilities differ from it."""
    elements = _checked_set(factored_set).ground.elements
    weights = read_weights(probabilities, elements, "point", tolerance)
    rest, marginals = weights[one_point_each(factored_set.cells)], []
    for size in factored_set.sizes:
        table = rest.reshape(size, -1)
        marginals.append(table.sum(axis=1))
        rest = table.sum(axis=0)
    found = ProductDistribution(factored_set, list(map(_shares, marginals)), tolerance=tolerance)
    product = found._weights.astype(weights.dtype)
    total, product_total = weights.sum(), product.sum()
    agrees = agree(weights * product_total, product * total, tolerance)
    if agrees.all():
        return found, None
    at = int(agrees.argmin())
    actual, expected = ratio(weights[at], total), ratio(product[at], product_total)
    return found, f"P({elements[at]!r}) is {actual}, but the product over its blocks is {expected}"


def _checked_set(factored_set: FactoredSet) -> FactoredSet:
    if not len(checked_factored_set(factored_set)):
        raise InputError("the empty set has no distribution")
    return factored_set


def _by_name(names: Sequence[Any], factors: Any) -> dict[Any, Probabilities]:
    if not isinstance(factors, Mapping):
        listed = list(factors) if isinstance(factors, Iterable) else []
        if len(listed) != len(names):
            raise InputError(f"expected the probabilities of each of the {len(names)} factors")
        return dict(zip(names, listed, strict=True))
    for name in factors:
        if name not in names:
            raise unknown_name("factor", name, names)
    for name in names:
        if name not in factors:
            raise InputError(f"no probabilities are given for factor {name!r}")
    return {name: factors[name] for name in names}


def _keys(factored_set: FactoredSet, name: Any, given: Probabilities) -> Sequence[Any]:
    """Return a factor's values, or its blocks in the same order if those are what `given` is keyed by."""
    domain = factored_set.domains[name]
    if not (isinstance(given, Mapping) and any(isinstance(key, Set) and key not in domain for key in given)):
        return domain
    blocks = factored_set.factors[name].block_lists()
    by_value = {factored_set.values(block[0])[name]: frozenset(block) for block in blocks}
    return [by_value[value] for value in domain]


def _from_weights(factored_set: FactoredSet, weights: Iterable[Sequence[int]]) -> ProductDistribution:
    return ProductDistribution(factored_set, [_shares(np.array(factor, dtype=object)) for factor in weights])


def _shares(weights: Weights) -> tuple[Probability, ...]:
    total = weights.sum()
    return tuple(ratio(weight, total) for weight in weights.tolist())
