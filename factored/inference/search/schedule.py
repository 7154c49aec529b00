"""Running the kinds of search by turns."""

from contextlib import suppress

from factored.base.deadline import Deadline
from factored.base.errors import LimitError
from factored.inference.knowledge import Knowledge, Work
from factored.inference.search import costs
from factored.inference.search.listed.by_shape import ListedSearch
from factored.inference.search.listed.mutation import Mutation
from factored.inference.search.listed.shapes import Shape
from factored.inference.search.listed.view import ListedKnowledge
from factored.inference.search.networks.search import NetworkSearch
from factored.inference.turns import by_turns

__all__ = ["Search"]


class Search:
    """Refutes the open claims, and finds a first model."""

    def __init__(self, knowledge: Knowledge, deadline: Deadline, max_points: int) -> None:
        self._knowledge, self._deadline, self._max_points = knowledge, deadline, max_points
        self._listed: ListedSearch | None = None

    @property
    def exhausted(self) -> list[Shape]:
        """The largest shapes known to hold no countermodel to a claim that is still open."""
        return self._listed.exhausted if self._listed else []

    @property
    def unfinished(self) -> list[Shape]:
        """The shapes that were searched in part."""
        listed = self._listed
        return [shape for shape in listed.tried if not listed.is_exhausted(shape)] if listed else []

    def run(self) -> Work:
        """Search until nothing is left to try."""
        language = self._knowledge.language
        networks = NetworkSearch(self._knowledge, self._deadline).run()
        if not language.is_listable:
            return networks
        if self._max_points < costs.MAX_POINTS:
            return self._listing()  # A network has no bound on its points.
        if len(language.space.domains) > costs.MOST_VARIABLES_TO_LIST:
            return networks
        outcomes, listing, mutating = (
            language.space.count(language.space.domains),
            self._listing(),
            self._mutating(),
        )
        first, second = (listing, networks) if outcomes <= costs.FEW_OUTCOMES else (networks, listing)
        spent = {first: 0, second: costs.HEAD_START}
        if outcomes in costs.OUTCOMES_TO_MUTATE and not language.space.filters:
            spent[mutating] = costs.HEAD_START // 2
        return by_turns(spent, surcharges={second: costs.SURCHARGE})

    def _mutating(self) -> Work:
        yield from Mutation(ListedKnowledge(self._knowledge)).run()

    def _listing(self) -> Work:
        with suppress(LimitError):
            self._listed = ListedSearch(ListedKnowledge(self._knowledge), self._deadline, self._max_points)
            yield from self._listed.run()
