"""Finding one model of some rules."""

import itertools
import random
from collections.abc import Generator, Sequence

from factored.inference.search import costs
from factored.inference.search.networks.examiner import Examiner
from factored.inference.search.networks.sketches.forecast import Forecast, Forecaster
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.inference.search.networks.walk import Walk

__all__ = ["first_model"]


def first_model(
    starts: Sequence[Sketch], examiner: Examiner, rng: random.Random
) -> Generator[int, None, Sketch]:
    """Return a sketch whose model meets the rules, and has been recorded. If there is none, never end."""
    for start in starts:
        if (yield from examiner.violations(start)) == []:
            return start
    problem = starts[0].problem
    forecaster = Forecaster(problem, contexts=False)
    for turn, start in enumerate(itertools.cycle(starts), 1):
        walk = Walk(Forecast(forecaster, start), rng)
        # Most walks are short and a few are long: 1, 2, 1, 4, 1, 2, 1, 8, ...
        for _ in range(costs.LOOKS_IN_A_WALK * (turn & -turn)):
            best = yield from walk.descend(costs.STEPS_BETWEEN_LOOKS)
            if best.broken.bit_count() > costs.FEW_BROKEN:
                continue
            if not best.broken:
                yield from walk.generalize()
                best = walk.forecast
            if (broken := (yield from examiner.violations(best.sketch))) == []:
                return best.sketch
            if not best.broken:
                walk.shake(problem.nodes_in(rng.choice(broken)) if broken else ())
    raise AssertionError("a cycle never ends")
