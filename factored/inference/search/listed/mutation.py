"""A walk among listed models on a few hundred points, which are past a solver's reach.

The factors are bits, and a step changes the variables on part of the points. The rules are tested on the
distribution of the outcomes at one random weighting of the factors, which takes one matrix product.
"""

import math
import random
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.claim import Relation
from factored.databases.listed_claim import ListedClaim
from factored.databases.model import GridModel
from factored.inference.knowledge import Work
from factored.inference.search import costs
from factored.inference.search.listed.view import ListedKnowledge
from factored.inference.search.listed.without_solver import without_repeats
from factored.lattice.bitsets import to_mask
from factored.lattice.ground import Indices, Mask

__all__ = ["Mutation"]

_ROUNDING = 1e-11


class _RuleTests:
    """For each event of some rules, the four expected values that show a dependence."""

    def __init__(self, rules: Sequence[ListedClaim], size: int, rng: np.random.Generator) -> None:
        self.is_dependence = np.array([rule.relation is not Relation.ORTHOGONAL for rule in rules], np.bool_)
        self._rule_of = np.repeat(np.arange(len(rules)), [len(rule.events) for rule in rules]).astype(np.intp)
        tests = [np.empty((4, 0, size))]
        for rule in rules:
            f, g = (
                sum(rng.random() * to_mask(b, size) for b in side.blocks) for side in (rule.left, rule.right)
            )
            events = np.array([to_mask(event, size) for event in rule.events], dtype=np.float64)
            tests.append(np.array([events * f * g, events, events * f, events * g]))
        self.matrix = np.concatenate(tests, axis=1).reshape(-1, size)

    def broken(self, distribution: NDArray[Any]) -> Mask:
        """Return which of the rules a distribution of the outcomes breaks."""
        both, neither, left, right = (self.matrix @ distribution).reshape(4, -1)
        shows = np.abs(both * neither - left * right) > _ROUNDING * neither**2
        broken: Mask = (np.bincount(self._rule_of, shows, len(self.is_dependence)) > 0) != self.is_dependence
        return broken


class Mutation:
    """Looks for a first model, then for others that leave an open pair unordered. It takes no ``where``."""

    def __init__(self, knowledge: ListedKnowledge) -> None:
        self._knowledge, self._window = knowledge, knowledge.window
        self._random, self._draws = random.Random(0), np.random.default_rng(0)
        self._named = np.array([column.codes for column in self._window.columns.values()])
        self._shape = self._window.space.shape
        self._coordinates = np.indices(self._shape).reshape(len(self._shape), -1)
        self._tested = self._random.sample(
            knowledge.rules, min(len(knowledge.rules), costs.RULES_TO_MUTATE_BY)
        )

    def run(self) -> Work:
        """Make one short walk after another, for as long as there is a pair to refute or no model."""
        knowledge, rng = self._knowledge, self._random
        while len(knowledge.open_pairs()) or not knowledge.has_model:
            tests = _RuleTests(self._tested, self._window.space.size, self._draws)
            yield len(self._tested)
            factors = rng.randint(len(self._shape), costs.MOST_BITS_TO_MUTATE)
            numbers = self._start(factors)
            while (found := (yield from self._walk(numbers, tests))) is not None:
                numbers = found
                model = without_repeats(GridModel(self._window, (2,) * factors, numbers))
                broken = [rule for rule in knowledge.rules if not model.holds(rule)]
                yield len(knowledge.rules) * (1 + len(numbers) // 256)
                if broken:
                    self._tested += [
                        rule for rule in broken[: costs.RULES_AT_A_TIME] if rule not in self._tested
                    ]
                    break
                knowledge.record_model(model)
                if not len(knowledge.open_pairs()):
                    break

    def _start(self, factors: int) -> Indices:
        """Return the outcomes of a known model on so many bits, or of a model with one outcome."""
        known = [m for m in self._knowledge.models if set(m.sizes) <= {2} and len(m.sizes) <= factors]
        numbers = (
            self._random.choice(known).numbers
            if known and self._random.random() < 0.7
            else np.zeros(1, np.intp)
        )
        return np.repeat(numbers, 2**factors // len(numbers))

    def _walk(self, numbers: Indices, tests: _RuleTests) -> Generator[int, None, Indices | None]:
        """Anneal, with more weight on what stays broken. The aim counts as one more rule."""
        rng, size = self._random, self._window.space.size
        bits = np.arange(len(numbers)) >> np.arange(len(numbers).bit_length() - 1)[:, None] & 1
        partners = np.arange(len(numbers)) ^ 1 << np.arange(len(bits))[:, None]
        chances = 0.25 + self._draws.random((len(bits), 1)) / 2
        point_weights = np.where(bits, chances, 1 - chances).prod(axis=0)
        pairs = self._knowledge.open_pairs() if self._knowledge.has_model else np.empty((0, 2), np.intp)
        aims = pairs[rng.sample(range(len(pairs)), min(len(pairs), rng.choice([1, 4, 30])))]

        def histories_of(numbers: Indices) -> tuple[bool, float]:
            """Return whether all the aimed pairs are ordered, and the price of the histories' sizes."""
            values = self._named[:, numbers]
            histories = (values[:, partners] != values[:, None]).any(axis=2)
            earlier, later = histories[aims[:, 0]], histories[aims[:, 1]]
            are_ordered = bool(len(aims) and (earlier <= later).all() and (earlier < later).any(axis=1).all())
            return are_ordered, costs.PRICE_OF_A_FACTOR * np.count_nonzero(histories) / len(histories)

        broken = tests.broken(np.bincount(numbers, point_weights, size))
        (is_missed, price), weights, aim_weight = histories_of(numbers), np.ones(len(broken)), 1.0
        for step in range(1, costs.STEPS_TO_MUTATE):
            if not is_missed and not broken.any():
                return numbers
            yield 1 + tests.matrix.size // (4 * costs.CELLS_PER_CONFLICT)
            if step % costs.STEPS_BETWEEN_RISES == 0:
                weights = 1 + (weights - 1) * costs.WEIGHT_KEPT + broken
                aim_weight = 1 + (aim_weight - 1) * costs.WEIGHT_KEPT + is_missed
            new = self._mutated(numbers, bits)
            newly_broken = tests.broken(np.bincount(new, point_weights, size))
            slack = (
                -costs.TEMPERATURE * math.log(1 - rng.random()) + weights @ broken - weights @ newly_broken
            )
            if slack + aim_weight * is_missed + 0.5 < 0:
                continue
            still_missed, new_price = histories_of(new)
            yield len(new) // 256
            if slack + aim_weight * (is_missed - still_missed) + price - new_price >= 0:
                numbers, broken, is_missed, price = new, newly_broken, still_missed, new_price
        return None

    def _mutated(self, numbers: Indices, bits: Indices) -> Indices:
        """Return the outcomes after one step: a factor is frozen, or some variables shift on some points."""
        rng, count = self._random, len(self._shape)
        if rng.random() < 0.08:
            flag, points = 1 << rng.randrange(len(bits)), np.arange(len(numbers))
            return numbers.take(points | flag if rng.random() < 0.5 else points & ~flag)
        amount = np.ones_like(numbers)
        for _ in range(rng.choice((1, 1, 1, 2, 2, 3))):
            is_factor = rng.random() < 0.55 or not len(self._named)
            row = (
                bits[rng.randrange(len(bits))]
                if is_factor
                else self._named[rng.randrange(len(self._named)), numbers]
            )
            amount *= row == 0 if rng.random() < 0.4 else row
        for axis in rng.sample(range(count), 1 if rng.random() < 0.55 else rng.randint(1, count)):
            old = self._coordinates[axis][numbers]
            kept = old if rng.random() < 0.9 else 0
            numbers = numbers + ((kept + amount) % self._shape[axis] - old) * math.prod(
                self._shape[axis + 1 :]
            )
        return numbers
