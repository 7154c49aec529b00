"""Relations on partitions: orthogonality in a factored set, and independence in a distribution."""

import math
import random
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from typing import Any, Protocol

import numpy as np

from factored.axioms.checking.instances import BatchTest
from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError, located
from factored.lattice.ground import Ground, Indices, Mask
from factored.lattice.labels import block_count, canonical, encode, refine
from factored.sets.factored_set import FactoredSet
from factored.sets.grid import decompose
from factored.sets.probability.distribution import ProductDistribution
from factored.sets.probability.independence import in_proportion
from factored.sets.probability.probabilities import read_probability, totals

__all__ = [
    "ExactIndependence",
    "Orthogonality",
    "PartitionRelation",
    "ProductIndependence",
    "random_variables",
    "require_tabulable",
]

MAX_LABELS = 2**28
_DECIMALS = 12


class PartitionRelation(Protocol):
    """A set with a relation on its partitions, which are given by their labels."""

    ground: Ground
    dimension: int

    def coordinate(self, axis: int) -> Indices:
        """Return one of the `dimension` natural variables, from which a sample builds its own."""

    def within(self, event: Mask, labels: Indices) -> Mask:
        """Return which pairs of rows of `labels` are independent, given a non-empty event."""

    def test(self, variables: Sequence[Indices], deadline: Deadline) -> BatchTest:
        """Return the relation on sets of these variables."""


def _labels_of_each_set(variables: Sequence[Indices], size: int) -> Indices:
    """Return the labels of the common refinement of each set of the variables, at the row of its mask."""
    most_blocks = min(size, math.prod(map(block_count, variables)))
    rows = np.zeros((1 << len(variables), size), dtype=np.min_scalar_type(most_blocks))
    for place, labels in enumerate(variables):
        for mask in range(1 << place):
            rows[mask | 1 << place] = refine(rows[mask].astype(np.intp), labels)
    return rows


class Orthogonality:
    """Orthogonality: disjoint histories on each block of the condition."""

    def __init__(self, factored_set: FactoredSet) -> None:
        self.ground, self.dimension = factored_set.ground, len(factored_set.names)
        self._set = factored_set
        self._by_cell = np.argsort(factored_set.cells)

    def coordinate(self, axis: int) -> Indices:
        return self._set.factors[self._set.names[axis]].labels

    def within(self, event: Mask, labels: Indices) -> Mask:
        histories = self._histories(event[self._by_cell], labels[:, self._by_cell])
        disjoint: Mask = histories[:, None] & histories == 0
        return disjoint

    def test(self, variables: Sequence[Indices], deadline: Deadline) -> BatchTest:
        joint = _labels_of_each_set([labels[self._by_cell] for labels in variables], self.ground.size)

        def orthogonal(lefts: Indices, rights: Indices, given: int) -> Mask:
            sides = np.union1d(lefts, rights)
            rows, left, right = joint[sides], sides.searchsorted(lefts), sides.searchsorted(rights)
            holds = np.ones(len(lefts), dtype=np.bool_)
            for block in np.flatnonzero(np.bincount(joint[given]) > 1):
                deadline.check()
                histories = self._histories(joint[given] == block, rows)
                holds &= histories[left] & histories[right] == 0
                if not holds.any():
                    break
            return holds

        return orthogonal

    def _histories(self, event: Mask, rows: Indices) -> Indices:
        return np.array(decompose(self._set.sizes, event).histories(rows))


class ExactIndependence:
    """Conditional independence, in exact arithmetic."""

    def __init__(self, distribution: Mapping[Any, Any]) -> None:
        self.ground = Ground.of(frozenset(distribution))
        lengths = {len(outcome) if isinstance(outcome, tuple) else 0 for outcome in distribution}
        self.dimension = lengths.pop() if len(lengths) == 1 else 0
        values = []
        for outcome in self.ground.elements:
            with located(f"outcome {outcome!r}"):
                values.append(_exact(distribution[outcome]))
        total, scale = sum(values), math.lcm(*(value.denominator for value in values))
        if total == 0 or (total != 1 and scale != 1):
            raise InputError(f"the probabilities sum to {total}; they must sum to 1, or all be whole counts")
        self._weights = np.array(
            [int(v * scale) for v in values], np.int64 if total * scale < 2**63 else object
        )

    def coordinate(self, axis: int) -> Indices:
        return encode([outcome[axis] for outcome in self.ground.elements])

    def within(self, event: Mask, labels: Indices) -> Mask:
        # There are few points, so every set of them is tried as a block. A set is a bit mask.
        bit_of_point = 1 << np.arange(len(event))
        sets = np.arange(1 << len(event))
        weight = (sets[:, None] & bit_of_point != 0) @ (self._weights * event)
        weight_of_both, whole = weight[sets[:, None] & sets], weight[-1:]
        dependent = ~in_proportion(weight_of_both, weight[:, None], weight, whole)
        block_of_point = (labels[:, :, None] == labels[:, None, :]) @ bit_of_point
        is_block = np.zeros((len(labels), len(sets)), dtype=np.bool_)
        np.put_along_axis(is_block, block_of_point, True, axis=1)
        independent: Mask = ~(is_block @ dependent @ is_block.T)
        return independent

    def test(self, variables: Sequence[Indices], deadline: Deadline) -> BatchTest:
        support = self._weights > 0
        weights = self._weights[support]
        joint = _labels_of_each_set([labels[support] for labels in variables], len(weights))

        @cache
        def marginal(mask: int) -> Any:
            return totals(weights, joint[mask])[joint[mask]]

        # Equality on the support is enough: both sides have the same sum, so nothing is left for the rest.
        def independent(x: int, y: int, z: int) -> bool:
            deadline.check()
            return bool(
                in_proportion(marginal(x | y | z), marginal(x | z), marginal(y | z), marginal(z)).all()
            )

        return lambda lefts, rights, z: [
            independent(x, y, z) for x, y in zip(lefts.tolist(), rights.tolist(), strict=True)
        ]


def _exact(value: object) -> Fraction:
    if isinstance(value, float | np.floating):
        if not math.isfinite(value) or round(float(value), _DECIMALS) != float(value):
            raise InputError(f"{value} is not exact, and rounding would decide the answer; give a Fraction")
        value = str(value)
    exact = Fraction(read_probability(value))
    if exact < 0:
        raise InputError(f"the probability {exact} is negative")
    return exact


class ProductIndependence(ExactIndependence):
    """Independence in a distribution on a factored set, whose factors are its natural variables."""

    def __init__(self, distribution: ProductDistribution) -> None:
        self._set = distribution.factored_set
        super().__init__(dict(zip(self._set.elements, distribution.probabilities.tolist(), strict=True)))
        self.dimension = len(self._set.names)

    def coordinate(self, axis: int) -> Indices:
        return self._set.factors[self._set.names[axis]].labels_on(self.ground)


def random_variables(space: PartitionRelation, count: int, rng: random.Random) -> list[Indices]:
    """Draw variables with two or three values, each a function of a few coordinates or earlier variables.

    Uniformly random partitions are almost never orthogonal, so that no premise would hold. These often are.
    """
    axes = rng.sample(range(space.dimension), min(space.dimension, 6))
    pool = list(map(space.coordinate, axes)) or [np.arange(space.ground.size)]
    for _ in range(count):
        inputs = reduce(refine, rng.sample(pool, min(len(pool), rng.choice([1, 1, 1, 2, 2, 3]))))
        blocks = block_count(inputs)
        values = np.array(rng.sample(range(blocks), blocks), dtype=np.intp) % rng.choice([2, 2, 3])
        pool.append(canonical(values[inputs]))
    return pool[-count:]


def require_tabulable(space: PartitionRelation, count: int) -> None:
    """Refuse more variables than the labels of all their sets have room for."""
    if space.ground.size << count > MAX_LABELS:
        raise LimitError(
            f"the {2**count:,} sets of {count} variables on {space.ground.size:,} points are past the "
            f"limit of {MAX_LABELS:,} labels; check fewer variables, or a smaller set"
        )
