"""Finding one model of some rules."""

import itertools
import random
from collections.abc import Generator, Sequence

from factored.base.claim import Claim
from factored.inference.search import costs
from factored.inference.search.networks.examiner import Examiner
from factored.inference.search.networks.sketches.forecast import Forecast, Forecaster
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.inference.search.networks.tuning import tuned
from factored.inference.search.networks.walk import Walk
from factored.lattice.bitsets import members

__all__ = ["first_model"]


def first_model(
    starts: Sequence[Sketch], examiner: Examiner, rng: random.Random
) -> Generator[int, None, Sketch]:
    """Return a sketch whose model meets the rules, and has been recorded. If there is none, never end."""
    for start in starts:
        if (yield from examiner.violations(start)) == []:
            return start
    hunt = _Hunt(Forecaster(starts[0].problem, contexts=False), examiner, rng)
    looks = max(1, len(starts[0].problem.declared) ** 2 // costs.PAIRS_FOR_A_LOOK)
    for turn, start in enumerate(itertools.cycle(starts), 1):
        # Most walks are short and a few are long: 1, 2, 1, 4, 1, 2, 1, 8, ...
        if found := (yield from hunt.walk_from(start, looks * (turn & -turn))):
            return found
    raise AssertionError("a cycle never ends")


class _Hunt:
    """Walks by the forecast, and tunes rows for the rules that a walk cannot mend or see to be broken."""

    def __init__(self, forecaster: Forecaster, examiner: Examiner, rng: random.Random) -> None:
        self._forecaster, self._examiner, self._rng = forecaster, examiner, rng
        self._lately_broken: dict[int, None] = {}

    def walk_from(self, start: Sketch, looks: int) -> Generator[int, None, Sketch | None]:
        """Walk, and look so many times at the best sketch since the last look."""
        walk, idle_looks = Walk(Forecast(self._forecaster, start), self._rng), 0
        for _ in range(looks):
            if (idle_looks := idle_looks + 1) > costs.LOOKS_BEFORE_THAWING and walk.excused:
                walk = Walk(Forecast(self._forecaster, walk.forecast.sketch.with_full_rows()), self._rng)
            best = yield from walk.descend(costs.STEPS_BETWEEN_LOOKS)
            if walk.broken(best).bit_count() > costs.FEW_BROKEN:
                continue
            if not (expected := best.broken & ~walk.excused):
                yield from walk.generalize()
                best = walk.forecast
            if (claims := (yield from self._examiner.violations(best.sketch))) == []:
                return best.sketch
            broken = self._noted(claims or ())
            better, left = yield from self._tuned(best, broken)
            if broken and not left:
                return better.sketch
            if left.bit_count() < broken.bit_count():
                walk, idle_looks = Walk(better, self._rng, better.broken & ~left), 0
            elif not expected:
                walk.shake(start.problem.nodes_in(self._rng.choice(claims)) if claims else ())
            else:
                walk.resume()
        return None

    def _noted(self, claims: Sequence[Claim]) -> int:
        """Return the columns of some broken rules, and have the next windows watch them."""
        broken = self._forecaster.mask(claims)
        for column in itertools.islice(members(broken), costs.RULES_TO_WATCH):
            self._lately_broken.pop(column, None)
            self._lately_broken[column] = None
        self._lately_broken = dict.fromkeys(list(self._lately_broken)[-costs.RULES_TO_WATCH :])
        return broken

    def _tuned(self, forecast: Forecast, broken: int) -> Generator[int, None, tuple[Forecast, int]]:
        """Tune the rows around broken rules. Return the sketch that breaks the fewest, and those."""
        failures, least = 0, broken.bit_count()
        while broken and failures < 1 + costs.WINDOWS_IN_VAIN // least:
            failures += 1
            sketch = yield from tuned(
                forecast, self._rng.choice(list(members(broken))), self._lately_broken, self._rng
            )
            if sketch is None or (claims := (yield from self._examiner.violations(sketch))) is None:
                continue
            left = self._noted(claims)
            if len(claims) == left.bit_count() <= broken.bit_count():
                failures = 0 if len(claims) < least else failures
                forecast, broken, least = Forecast(self._forecaster, sketch), left, min(least, len(claims))
        return forecast, broken
