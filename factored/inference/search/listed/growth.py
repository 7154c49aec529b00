"""Growing models by one value or one factor at a time.

A model is part of each of its extensions, so its histories can only grow, and every non-orthogonality in it
stays true. An extension is therefore a far easier problem than a model of the same shape from nothing.
"""

import math
import random
from collections.abc import Generator, Iterator

import numpy as np

from factored.base.claim import Relation
from factored.base.deadline import Deadline
from factored.databases.listed_claim import ListedClaim
from factored.databases.model import GridModel
from factored.inference.knowledge import Work
from factored.inference.search import costs
from factored.inference.search.listed.finder import Finder, checking_order
from factored.inference.search.listed.shapes import Shape
from factored.inference.search.listed.view import ListedKnowledge
from factored.inference.search.listed.without_solver import without_repeats, without_value

__all__ = ["Growth"]


class Growth:
    """A seeded walk among the models of the orthogonality rules."""

    def __init__(self, knowledge: ListedKnowledge, deadline: Deadline, max_points: int) -> None:
        self._knowledge, self._deadline = knowledge, deadline
        self._max_points = min(max_points, costs.MOST_POINTS_TO_GROW)
        rules = checking_order(knowledge.rules)
        self._orthogonal = [rule for rule in rules if rule.relation is Relation.ORTHOGONAL]
        self._others = [rule for rule in rules if rule.relation is Relation.NOT_ORTHOGONAL]
        self._random = random.Random(0)

    def run(self) -> Work:
        """Extend each known model to refute more; when none is left, walk to a new one. Never ends."""
        knowledge, extended = self._knowledge, 0
        while True:
            if extended < len(knowledge.models):
                model, extended = knowledge.models[extended], extended + 1
            else:
                start = self._random.choice(knowledge.models) if knowledge.models else None
                model = yield from self._completed(self._cut_back(start))
                knowledge.record_model(model)
                if model in knowledge.models:
                    continue
            for finder in self._extensions(model):
                while found := (yield from finder.find(knowledge.open, costs.CONFLICTS_TO_EXTEND)):
                    knowledge.record_model(without_repeats(found))
            yield 1

    def _cut_back(self, model: GridModel | None) -> GridModel:
        window = self._knowledge.window
        if model is None or not model.sizes:
            return GridModel(window, (), np.array([self._random.randrange(window.space.size)]))
        axis = self._random.randrange(len(model.sizes))
        smaller = without_value(model, axis, self._random.randrange(model.sizes[axis]))
        return self._cut_back(smaller) if smaller.sizes and self._random.random() < 0.5 else smaller

    def _extensions(self, model: GridModel) -> Iterator[Finder]:
        sizes = model.sizes
        shapes: list[Shape] = [
            (*sizes[:axis], size + 1, *sizes[axis + 1 :]) for axis, size in enumerate(sizes)
        ]
        self._random.shuffle(shapes)
        for shape in [(*sizes, 2), *shapes]:
            if math.prod(shape) <= self._max_points:
                yield Finder(
                    model.window,
                    self._orthogonal,
                    shape,
                    self._deadline,
                    base=model,
                    values=self._values(model),
                )

    def _values(self, model: GridModel) -> list[list[int]]:
        """Return the values of each coordinate that the model uses, and a few more."""
        return [
            sorted(
                {
                    *column.codes[model.numbers].tolist(),
                    *self._random.sample(range(size), min(size, costs.NEW_VALUES)),
                }
            )
            for column, size in ((c, len(c.values)) for c in model.window.space.columns.values())
        ]

    def _broken(self, model: GridModel) -> Generator[int, None, ListedClaim | None]:
        for count, rule in enumerate(self._others, 1):
            if not model.holds(rule):
                yield 5 + count % 64 // 4
                return rule
            if not count % 64:
                yield 16
        return None

    def _completed(self, model: GridModel) -> Generator[int, None, GridModel]:
        """Walk on until the non-orthogonality rules hold too."""
        while rule := (yield from self._broken(model)):
            grown = None
            for finder in self._extensions(model):
                # Make one extension serve as many rules as it can, to keep the model small.
                wanted: ListedClaim | None = rule
                while wanted and (
                    found := (yield from finder.also(wanted).find(None, costs.CONFLICTS_TO_EXTEND))
                ):
                    grown, wanted = found, (yield from self._broken(found))
                if grown:
                    break
            if grown is None:
                # The next try starts from the rule that this model was at a dead end for.
                self._others.insert(0, self._others.pop(self._others.index(rule)))
            model = without_repeats(grown) if grown else self._cut_back(model)
        return model
