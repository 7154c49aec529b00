"""Looking for countermodels: shape by shape, by guessing, and by growing the models at hand."""

import math

from factored.base.deadline import Deadline
from factored.inference.knowledge import Work
from factored.inference.search import costs
from factored.inference.search.listed.finder import Finder, Status, checking_order
from factored.inference.search.listed.growth import Growth
from factored.inference.search.listed.shapes import Shape, contains, formula_size, ladder
from factored.inference.search.listed.view import ListedKnowledge
from factored.inference.search.listed.without_solver import guesses, without_repeats

__all__ = ["ListedSearch"]


class ListedSearch:
    """Refutes the open claims.

    Attributes
    ----------
    exhausted
        The largest shapes known to hold no countermodel to a claim that is still open.
    tried
        Every shape that was begun.
    """

    def __init__(self, knowledge: ListedKnowledge, deadline: Deadline, max_points: int) -> None:
        self.knowledge, self.deadline, self.max_points = knowledge, deadline, max_points
        self.exhausted: list[Shape] = []
        self.tried: list[Shape] = []
        self._rules = checking_order(knowledge.rules)

    def is_exhausted(self, shape: Shape) -> bool:
        """Return whether the shape is known to hold nothing new."""
        return any(contains(larger, shape) for larger in self.exhausted)

    def run(self) -> Work:
        """Search until every shape within the limit is exhausted. Half the effort goes to the shortcuts."""
        shortcuts, lead = self._shortcuts(), -costs.SMALL_SHAPES_FIRST
        sizes = sorted(self.knowledge.window.space.shape)
        if len(sizes) > 1 and sizes[-1] * sizes[-2] > costs.MOST_VALUE_PAIRS:
            yield from shortcuts
        for cost in self._climb():
            yield cost
            lead += cost
            while lead > 0 and (spent := next(shortcuts, None)) is not None:
                yield spent
                lead -= spent

    def _shortcuts(self) -> Work:
        for model in guesses(self.knowledge.window, self.knowledge.rules, self.max_points):
            for rule in self._rules:
                yield 1 + math.prod(model.sizes) // 256
                if not model.holds(rule):
                    break
            else:
                self.knowledge.record_model(model)
        yield from Growth(self.knowledge, self.deadline, self.max_points).run()

    def _climb(self) -> Work:
        """Work on a few shapes at a time: ruling one out can be far harder than solving the next."""
        shapes = (shape for shape in ladder(self.max_points) if not self.is_exhausted(shape))
        live: dict[Shape, Work] = {}
        spent: dict[Shape, float] = {}
        upcoming = next(shapes, None)
        while live or upcoming is not None:
            debts = {shape: spent[shape] * costs.FALLOFF**rank for rank, shape in enumerate(live)}
            if upcoming is not None:
                debts[upcoming] = costs.ENTRY_FEE * formula_size(upcoming) * costs.FALLOFF ** len(live)
            shape = min(debts, key=debts.__getitem__)
            if shape not in live:
                if len(live) == costs.MOST_LIVE_SHAPES:
                    del live[next(iter(live))]
                live[shape], spent[shape] = self._refute_in(shape), 0
                self.tried.append(shape)
                upcoming = next(shapes, None)
            known = len(self.knowledge.models)
            if (cost := next(live[shape], None)) is None:
                live = {
                    other: job
                    for other, job in live.items()
                    if other != shape and not self.is_exhausted(other)
                }
                continue
            # Where there was one countermodel, there are often more.
            spent[shape] = (spent[shape] + cost) / (2 if len(self.knowledge.models) > known else 1)
            yield cost

    def _refute_in(self, shape: Shape) -> Work:
        knowledge = self.knowledge
        finder = Finder(knowledge.window, self._rules, shape, self.deadline, list(knowledge.open))
        while finder.solver.variable_count < costs.MOST_SOLVER_VARIABLES:
            status, found = yield from finder.attempt(knowledge.open if knowledge.has_model else None)
            if status is Status.EXHAUSTED:
                self.exhausted = [*(other for other in self.exhausted if not contains(shape, other)), shape]
                return
            if found is not None:
                knowledge.record_model(without_repeats(found))
