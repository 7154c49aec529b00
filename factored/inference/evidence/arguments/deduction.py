"""Deducing literals from clauses, one at a time, by the shortest way."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple, TypeAlias, TypeVar

from factored.inference.prover.theory import TheoryStep
from factored.lattice.bitsets import union

__all__ = ["Deducer", "Deduction", "Trail", "used_first"]

Item = TypeVar("Item")
Weight: TypeAlias = Callable[[TheoryStep], int]
"""About how much a reader has to take in for a step."""


def _alike(_: TheoryStep) -> int:
    return 1


class Deduction(NamedTuple):
    """A literal, and a step whose other literals are false."""

    literal: int
    step: TheoryStep

    @property
    def premises(self) -> list[int]:
        """The literals from which it follows."""
        return [-other for other in self.step.clause if other != self.literal]


class Trail(NamedTuple):
    """Deductions in order, each literal at most once, and perhaps a step that they make false."""

    deductions: tuple[Deduction, ...]
    clash: TheoryStep | None

    @property
    def literals(self) -> set[int]:
        """What it deduces."""
        return {deduction.literal for deduction in self.deductions}

    @property
    def steps(self) -> list[TheoryStep]:
        """The steps that it takes, the clash too."""
        return [*(deduction.step for deduction in self.deductions), *filter(None, [self.clash])]

    @property
    def uses(self) -> set[int]:
        """The literals that it takes as given."""
        premises = {premise for deduction in self.deductions for premise in deduction.premises}
        return (
            premises.union(-literal for literal in (self.clash.clause if self.clash else ())) - self.literals
        )

    def pruned(self, aims: Collection[int] = ()) -> "Trail":
        """Return only the deductions that lead to the contradiction, or without one to the aims."""
        wanted = {-literal for literal in self.clash.clause} if self.clash else set(aims)
        kept = []
        for deduction in reversed(self.deductions):
            if deduction.literal in wanted:
                kept.append(deduction)
                wanted.update(deduction.premises)
        return Trail(tuple(reversed(kept)), self.clash)


class Deducer:
    """Unit propagation that takes the cheapest deduction first, as Dijkstra's algorithm does with paths.

    A deduction costs the weights of all the steps that it rests on, each counted once.
    """

    def __init__(self, steps: Iterable[TheoryStep]) -> None:
        self._steps: list[TheoryStep] = []
        self._short: list[int] = []  # The steps that need no premise.
        self._waiting_for: dict[int, list[int]] = defaultdict(list)
        for step in steps:
            self.add(step)

    def add(self, step: TheoryStep) -> None:
        """Allow one more step."""
        if len(step.clause) < 2:
            self._short.append(len(self._steps))
        for literal in step.clause:
            self._waiting_for[-literal].append(len(self._steps))
        self._steps.append(step)

    def argue(self, given: Sequence[int], aims: Sequence[int] = (), weight: Weight = _alike) -> Trail | None:
        """Return just the deductions that lead to all aims or to a contradiction, if there are any."""
        missing = [aim for aim in aims if aim not in given]
        if aims and not missing:
            return Trail((), None)
        trail = self.deduce(given, missing, weight)
        has_reached_aims = bool(missing) and trail.literals.issuperset(missing)
        return trail.pruned(missing) if has_reached_aims or trail.clash else None

    def deduce(self, given: Sequence[int], aims: Collection[int] = (), weight: Weight = _alike) -> Trail:
        """Go on until a contradiction, until the aims are reached if there are any, or until nothing follows.

        A given literal and its negation clash in a step of the law ``given`` that has the earlier one first.
        """
        # Each deduction owns as many bits as it weighs. A true literal has the bits of all that it rests on.
        bits: dict[int, int] = {}
        bits_owned = 0
        for literal in given:
            if -literal in bits:
                return Trail((), TheoryStep((-literal, literal), "given", ()))
            bits[literal] = 0
        queue: list[tuple[int, int, list[int], int]] = []
        deductions: list[Deduction] = []

        def consider(positions: Iterable[int]) -> None:
            for position in positions:
                step = self._steps[position]
                unrefuted = [literal for literal in step.clause if -literal not in bits]
                if not unrefuted or (len(unrefuted) == 1 and unrefuted[0] not in bits):
                    inherited = union(bits.get(-literal, 0) for literal in step.clause)
                    heappush(queue, (weight(step) + inherited.bit_count(), position, unrefuted, inherited))

        consider({*self._short, *(position for literal in bits for position in self._waiting_for[literal])})
        while queue and not (aims and all(aim in bits for aim in aims)):
            _, position, unrefuted, inherited = heappop(queue)
            step = self._steps[position]
            if not unrefuted:
                return Trail(tuple(deductions), step)
            (literal,) = unrefuted
            if literal not in bits and -literal not in bits:
                bits[literal] = inherited | ((1 << weight(step)) - 1) << bits_owned
                bits_owned += weight(step)
                deductions.append(Deduction(literal, step))
                consider(self._waiting_for[literal])
        return Trail(tuple(deductions), None)


def used_first(last: Sequence[Item], used_by: Callable[[Item], Iterable[Item]]) -> dict[Item, None]:
    """Return some items and all that they rest on, each just before it is first needed."""
    done: dict[Item, None] = {}
    pending = list(reversed(last))
    while pending:
        if waiting := [item for item in used_by(pending[-1]) if item not in done]:
            pending += reversed(waiting)
        else:
            done[pending.pop()] = None
    return done
