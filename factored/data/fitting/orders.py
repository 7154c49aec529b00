"""Orders of the columns. In an order each column takes its best family, so an order stands for a network.

References
----------
Teyssier and Koller, "Ordering-based search" (UAI 2005); Andrews et al., "Fast scalable and accurate discovery
of DAGs using the best order score search and grow-shrink trees" (NeurIPS 2023).
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from factored.data.fitting.counting import members
from factored.data.fitting.kinds import PLAIN
from factored.data.fitting.scores import Families, Scores

__all__ = ["Order", "ancestors", "parents_first", "reversals"]

_MOST_PATHS = 3
_LEAST_GAIN = 1e-2
"""Less may be rounding, where counts are near 10^12."""


class Order:
    """An order of the columns, which `improve` changes in place."""

    def __init__(self, scores: Scores, columns: Iterable[int]) -> None:
        self._scores, self.columns = scores, list(columns)
        self._earlier = [0] * len(self.columns)
        self._note_places()

    def _note_places(self) -> None:
        earlier = 0
        for column in self.columns:
            self._earlier[column] = earlier
            earlier |= 1 << column

    def network(self) -> Families:
        """Return the network in which each column has its best family among the earlier ones."""
        return tuple(self._scores.best(column, earlier)[1] for column, earlier in enumerate(self._earlier))

    def improve(self, waiting: int, kept: tuple[int, int] | None = None, *, spreading: bool = True) -> None:
        """Move a set of columns to their best places and, if `spreading`, their neighbours until none gains.

        The two columns in `kept` stay in that order.
        """
        while waiting:
            column = waiting.bit_length() - 1
            if self._move(column, kept) and spreading:
                waiting |= self._scores.neighbours[column]
            waiting ^= 1 << column

    def _move(self, column: int, kept: tuple[int, int] | None) -> bool:
        """Try a column first, and just after each of its neighbours. Return whether it was moved."""
        best, bit, neighbours = self._scores.best, 1 << column, self._scores.neighbours[column]
        must_follow = kept[0] if kept and kept[1] == column else None
        must_precede = kept[1] if kept and kept[0] == column else None
        passed, others_gain = 0, 0.0
        places: list[tuple[float, int | None]] = [(best(column, 0)[0], None)]
        present = places[0][0]
        for other in sorted(members(neighbours), key=self._earlier.__getitem__):
            if other == must_precede:
                break
            if other == must_follow:
                places = []
            earlier = self._earlier[other]
            others_gain += best(other, earlier & ~bit)[0] - best(other, earlier | bit)[0]
            passed |= 1 << other
            places.append((others_gain + best(column, passed)[0], other))
            if not earlier & bit:
                present = places[-1][0]
        score, after = max(places, key=lambda place: place[0])
        if score < present + _LEAST_GAIN:
            return False
        self.columns.remove(column)
        self.columns.insert(0 if after is None else self.columns.index(after) + 1, column)
        self._note_places()
        return True


def parents_first(network: Families, order: Iterable[int]) -> list[int]:
    """Return an order with each column's parents pulled in front of it, where they are not already."""
    placed: dict[int, None] = {}

    def place(column: int) -> None:
        if column not in placed:
            for parent in members(network[column].parents):
                place(parent)
            placed[column] = None

    for column in order:
        place(column)
    return list(placed)


def ancestors(network: Families, order: Iterable[int]) -> list[int]:
    """Return the set of each column's ancestors, itself included."""
    found = [1 << column for column in range(len(network))]
    for column in order:
        for parent in members(network[column].parents):
            found[column] |= found[parent]
    return found


def reversals(network: Families, order: Sequence[int], parent: int, child: int) -> Iterator[list[int]]:
    """Yield orders in which an edge is turned round: alone, and with each of a few paths up to a root."""
    above = ancestors(network, order)
    for path in dict.fromkeys([(parent,), *islice(_paths_to_roots(network, parent), _MOST_PATHS)]):
        turned = (child, *path)
        start = order.index(path[-1])
        rest = [column for column in order[start:] if column not in turned]
        pulled = [c for c in rest if above[child] >> c & 1 and not above[c] >> path[-1] & 1]
        yield [*order[:start], *pulled, *turned, *(column for column in rest if column not in pulled)]
    if network[child].parents != 1 << parent and network[child].kind not in PLAIN:
        # An XOR can be solved for any of its columns, so the child and the parent may swap roles.
        first = min(members(network[child].parents), key=order.index)
        swapped = [parent if column == child else column for column in order if column != parent]
        yield [*swapped[: order.index(first)], child, *swapped[order.index(first) :]]


def _paths_to_roots(network: Families, start: int) -> Iterator[tuple[int, ...]]:
    """Yield a shortest path up to each root, nearest first."""
    paths: list[tuple[int, ...]] = [(start,)]
    seen = 1 << start
    for path in paths:
        parents = network[path[-1]].parents
        if not parents:
            yield path
        paths += [(*path, parent) for parent in members(parents & ~seen)]
        seen |= parents
