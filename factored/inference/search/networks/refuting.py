"""Refuting the pairs that a model orders, many in each further model."""

import random
from collections import Counter
from collections.abc import Generator, Iterable

import numpy as np

from factored.databases.networks.checklist import Checklist
from factored.inference.knowledge import Knowledge, Work
from factored.inference.search import costs
from factored.inference.search.networks.examiner import Examiner
from factored.inference.search.networks.moves.cutting import cutting
from factored.inference.search.networks.moves.starving import starving
from factored.inference.search.networks.sketches.forecast import Forecast, Forecaster
from factored.inference.search.networks.sketches.histories import Histories
from factored.inference.search.networks.sketches.mechanism import Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.inference.search.networks.walk import Walk
from factored.lattice.bitsets import members

__all__ = ["Refuter"]

_Pair = tuple[int, int]


def _ordered(histories: Histories, pairs: Iterable[_Pair]) -> list[_Pair]:
    return [(a, b) for a, b in pairs if histories[a] | (later := histories[b]) == later != histories[a]]


class Refuter:
    """Works in rounds. Each makes a trail of changes to a model of the rules, and has its end judged.

    A change is aimed at one open pair. It is kept if the forecast breaks no rule and orders fewer open pairs.
    """

    def __init__(self, knowledge: Knowledge, base: Sketch, examiner: Examiner, rng: random.Random) -> None:
        self._knowledge, self._examiner, self._rng = knowledge, examiner, rng
        self._problem, self._bases, self._excused = base.problem, [base], 0
        self._plain = Forecaster(base.problem, contexts=False)
        self._gated = Forecaster(base.problem, contexts=True)
        self._coincidences = Checklist(base.problem.language, ())
        self._tries: Counter[_Pair] = Counter()
        self._wins: Counter[bool] = Counter()
        self._misleading: set[frozenset[Mechanism]] = set()

    def add_base(self, base: Sketch) -> None:
        """Take one more model of the rules to start trails from."""
        self._bases.append(base)

    def run(self) -> Work:
        """Go on for as long as a pair is open."""
        while pairs := self._open_pairs():
            place = self._rng.choice([len(self._bases) - 1, self._rng.randrange(len(self._bases))])
            start = Forecast(self._plain, self._bases[place])
            self._excused = start.broken
            claims = [self._plain.rules[column].claim for column in members(start.broken)]
            self._coincidences = Checklist(self._problem.language, claims)
            trail = yield from self._trail((yield from self._varied(start)), pairs)
            if (yield from self._record_last_sound(trail, pairs)):
                self._bases[place] = trail[0]
            yield 1 + len(pairs) // 50

    def _varied(self, base: Forecast) -> Generator[int, None, Sketch]:
        """Return a model's sketch after a stroll, and as general as it can be."""
        walk = Walk(base, self._rng, base.broken)
        yield from walk.stroll(costs.STROLL if self._tries else 0)
        if not (yield from self._keeps_coincidences(walk.forecast.sketch)):
            walk.forecast = base
        yield from walk.generalize(self._keeps_coincidences)
        return walk.forecast.sketch

    def _keeps_coincidences(self, sketch: Sketch) -> Generator[int, None, bool]:
        """Return whether the rules hold that the base meets against the forecast, which is blind to them."""
        return not self._excused or (yield from self._examiner.violations(sketch, self._coincidences)) == []

    def _open_pairs(self) -> list[_Pair]:
        pairs = np.argwhere(self._knowledge.undecided) + self._problem.node_of.start
        if len(pairs) > costs.PAIRS_IN_A_ROUND:
            pairs = pairs[self._rng.sample(range(len(pairs)), costs.PAIRS_IN_A_ROUND)]
        return [(earlier, later) for earlier, later in pairs.tolist()]

    def _trail(self, sketch: Sketch, pairs: list[_Pair]) -> Generator[int, None, list[Sketch]]:
        trail, histories, attempts = [sketch], Histories(sketch), 0
        standing = _ordered(histories, pairs)
        for pair in 3 * sorted(standing, key=lambda pair: self._tries[pair] + self._rng.random()):
            if attempts < costs.ATTEMPTS_IN_A_ROUND and _ordered(histories, [pair]):
                attempts += 1
                self._tries[pair] += 1
                if found := (yield from self._attempt(trail[-1], histories, pair)):
                    yield len(pairs) // 200
                    left = _ordered(new := Histories(found), pairs)
                    if len(left) >= len(standing):
                        continue
                    if (yield from self._keeps_coincidences(found)):
                        histories, standing = new, left
                        trail.append(found)
                    else:
                        self._misleading.add(frozenset(found.mechanisms).difference(trail[-1].mechanisms))
        return trail

    def _attempt(
        self, sketch: Sketch, histories: Histories, pair: _Pair
    ) -> Generator[int, None, Sketch | None]:
        """Try for a changed sketch that is forecast to meet the rules and not to order a pair."""

        def refutes(sketch: Sketch) -> bool:
            return not _ordered(Histories(sketch), [pair])

        rng = self._rng
        # Cuts serve where the rules leave the graph open, and are a waste where they do not.
        is_cut = rng.random() < 0.1 + 0.5 * (1 + self._wins[True]) / (2 + self._wins.total())
        change = cutting(sketch, *pair, rng) if is_cut else starving(sketch, histories, *pair, rng)
        yield 1 + 2 * len(sketch.order) // costs.NODES_PER_CONFLICT
        if not change or frozenset(change.values()) in self._misleading:
            return None
        if not (changed := sketch.changed(change)) or not refutes(changed):
            return None
        walk = Walk(forecast := Forecast(self._gated, changed), rng, self._excused)
        yield self._gated.spent()
        if walk.broken(forecast).bit_count() <= costs.FEW_BROKEN and rng.random() < (0.2 if is_cut else 0.05):
            forecast = yield from walk.descend(costs.STEPS_TO_MEND, refutes)
        if walk.broken(forecast):
            return None
        self._wins[is_cut] += 1
        return forecast.sketch

    def _record_last_sound(self, trail: list[Sketch], pairs: list[_Pair]) -> Generator[int, None, bool]:
        """Cut a trail back until its end meets the rules. Return whether that left anything to record."""
        while trail and len(_ordered(Histories(trail[-1]), pairs)) < len(pairs):
            if (broken := (yield from self._examiner.violations(trail[-1]))) == []:
                return True
            if broken is None:
                del trail[len(trail) // 2 :]
                continue
            some, good, bad = Checklist(self._problem.language, broken), -1, len(trail) - 1
            while bad - good > 1:
                middle = (good + bad) // 2
                is_good = (yield from self._examiner.violations(trail[middle], some)) == []
                good, bad = (middle, bad) if is_good else (good, middle)
            if bad:
                self._misleading.add(frozenset(trail[bad].mechanisms).difference(trail[good].mechanisms))
            del trail[bad:]
        return False
