"""Which histories a factor is in, and not in, given that it is in one of them.

Sets of variables are bit masks of their positions. A variable *varies* if the factor is in its history, and
is *steady* if not.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from enum import Enum
from typing import TypeAlias

import numpy as np

from factored.inference.prover.dependences import FunctionalDependence
from factored.lattice.bitsets import from_mask, members, union

__all__ = ["Kind", "Log", "Placements", "Relations"]

Log: TypeAlias = dict[int, list[tuple[int, FunctionalDependence]]]
"""For each variable, the cases in which it was found steady, and by which dependence, in that order."""


class Kind(Enum):
    """What is true of two histories at every factor."""

    APART = "they are disjoint"
    WITHIN = "the first is a subset of the second"


class Relations:
    """The pairs that are known to be apart or within, and since when.

    Attributes
    ----------
    masks
        For each kind and first variable, the second ones.
    times
        For each kind, a matrix of the times at which the pairs became known; 0 for the others.
    """

    def __init__(self, count: int) -> None:
        self.count, self.time = count, 1
        self.masks = {Kind.APART: [0] * count, Kind.WITHIN: [1 << position for position in range(count)]}
        self.times = {kind: np.zeros((count, count), dtype=np.int32) for kind in Kind}
        np.fill_diagonal(self.times[Kind.WITHIN], self.time)

    def holds(self, kind: Kind, first: int, second: int) -> bool:
        """Return whether a pair is known."""
        return bool(self.masks[kind][first] >> second & 1)

    def held(self, kind: Kind, first: int, second: int, time: int) -> bool:
        """Return whether a pair was known before a time."""
        return bool(0 < self.times[kind][first, second] < time)

    def seconds_before(self, kind: Kind, first: int, time: int) -> list[int]:
        """Return the variables that one was known to be paired with before a time."""
        times = self.times[kind][first]
        seconds: list[int] = np.flatnonzero((times > 0) & (times < time)).tolist()
        return seconds

    def masks_before(self, time: int) -> dict[Kind, list[int]]:
        """Return `masks` as they were before a time."""
        return {
            kind: list(map(from_mask, (times > 0) & (times < time))) for kind, times in self.times.items()
        }

    def add(self, kind: Kind, first: int, seconds: int) -> bool:
        """Note some pairs, and return whether any is new."""
        masks, times = self.masks[kind], self.times[kind]
        new = seconds & ~masks[first]
        masks[first] |= new
        for second in members(new):
            times[first, second] = self.time
            if kind is Kind.APART:
                masks[second] |= 1 << first
                times[second, first] = self.time
        return bool(new)


class Placements:
    """Propagates steadiness along dependences, in many cases at once.

    Case y supposes that variable y is steady, and a last case supposes nothing. For each variable, a bit mask
    holds the cases in which it is steady.
    """

    def __init__(self, count: int, dependences: Sequence[FunctionalDependence]) -> None:
        self.plain_case = count
        self._all_cases = (2 << count) - 1
        self.dependences = dependences
        self._uses: dict[int, list[int]] = defaultdict(list)
        for number, dependence in enumerate(dependences):
            for argument in dependence.arguments:
                self._uses[argument].append(number)

    def explore(self, source: int, masks: dict[Kind, list[int]], log: Log | None = None) -> dict[Kind, int]:
        """Return the variables that the source is apart from, and those that it is within."""
        varying = members(masks[Kind.WITHIN][source])
        steady = list(masks[Kind.WITHIN])
        for variable in members(union(masks[Kind.APART][other] for other in varying)):
            steady[variable] = self._all_cases
        self._propagate(steady, log)
        impossible = union(steady[variable] for variable in varying)
        if impossible >> self.plain_case:  # No factor is in the source's history.
            return dict.fromkeys(Kind, self._all_cases >> 1)
        always = np.array([cases >> self.plain_case for cases in steady], dtype=np.bool_)
        return {Kind.APART: from_mask(always), Kind.WITHIN: impossible}

    def _propagate(self, steady: list[int], log: Log | None) -> None:
        queue, is_queued = deque(range(len(self.dependences))), [True] * len(self.dependences)
        while queue:
            is_queued[number := queue.popleft()] = False
            function, arguments = dependence = self.dependences[number]
            cases = self._all_cases ^ steady[function]
            for argument in arguments:
                cases &= steady[argument]
            if cases:
                steady[function] |= cases
                if log is not None:
                    log.setdefault(function, []).append((cases, dependence))
                for other in self._uses.get(function, ()):
                    if not is_queued[other]:
                        is_queued[other] = True
                        queue.append(other)
