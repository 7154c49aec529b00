"""A walk among sketches, towards one that is forecast to break no rule."""

import math
import random
from collections.abc import Callable, Generator, Iterable

from factored.inference.knowledge import Work
from factored.inference.search import costs
from factored.inference.search.networks.moves.mending import Mending, simplifying, some_function
from factored.inference.search.networks.sketches.forecast import Forecast
from factored.inference.search.networks.sketches.mechanism import RANDOM, Change
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.lattice.bitsets import union

__all__ = ["Walk"]


class _RuleWeights:
    """A whole number for each rule, at first 1. The rest is kept as one mask for each binary digit."""

    def __init__(self) -> None:
        self._digits: list[int] = []

    def total(self, rules: int) -> int:
        """Return the weight of a mask of rules."""
        total = rules.bit_count()
        for place, digit in enumerate(self._digits):
            total += (rules & digit).bit_count() << place
        return total

    def increase(self, rules: int) -> None:
        """Add 1 to the weight of some rules."""
        carry = rules
        for place, digit in enumerate(self._digits):
            self._digits[place], carry = digit ^ carry, digit & carry
        if carry:
            self._digits.append(carry)

    def take_heaviest(self, digits: int) -> int:
        """Return the rules whose added weight needs more than so many digits, and take that weight off."""
        heaviest = union(self._digits[digits:])
        del self._digits[digits:]
        return heaviest

    def halve(self) -> None:
        """Halve what has been added."""
        del self._digits[:1]


def _some_member(mask: int, rng: random.Random) -> int:
    """Return the place of one of a mask's bits."""
    count = mask.bit_count()
    start = rng.randrange(mask.bit_length()) if count > 32 else 0
    mask >>= start
    for _ in range(0 if start else rng.randrange(count)):
        mask &= mask - 1
    return start + (mask & -mask).bit_length() - 1


class Walk:
    """Annealing on the weight of the broken rules and the price of the sketch.

    Rules that stay broken come to weigh more, which leads out of local minima (Morris 1993).

    Attributes
    ----------
    forecast
        Of the present sketch.
    excused
        The rules that a model has been seen to meet against the forecast. They do not count as broken.
    deferred
        Nor do these few, which stayed broken however much they weighed. They may hold by a coincidence.
    """

    def __init__(self, forecast: Forecast, rng: random.Random, excused: int = 0) -> None:
        self.forecast, self.excused = forecast, excused
        self._forecaster, self._rng, self._weights = forecast.forecaster, rng, _RuleWeights()
        self._most_deferred = max(costs.MOST_DEFERRED)
        self.deferred = self._vain_steps = self._rises = 0
        for rules in self._forecaster.heavy:
            self._weights.increase(rules)

    def broken(self, forecast: Forecast) -> int:
        """Return the rules that count as broken in a forecast."""
        return forecast.broken ^ forecast.broken & (self.excused | self.deferred)

    def descend(
        self, steps: int, keeps: Callable[[Sketch], bool] = lambda sketch: True
    ) -> Generator[int, None, Forecast]:
        """Walk, among the sketches that keep a condition, until no rule is broken. Return the best."""
        best = self.forecast
        for _ in range(steps):
            if not self.broken(self.forecast):
                return self.forecast
            self._step(keeps)
            yield self._forecaster.spent()
            if (self.forecast.broken & ~self.excused).bit_count() <= (
                best.broken & ~self.excused
            ).bit_count():
                best = self.forecast
        return best

    def _step(self, keeps: Callable[[Sketch], bool]) -> None:
        rng, weigh, old, aim = self._rng, self._weights.total, self.forecast, 0
        if rng.random() < costs.FOCUS:
            column = _some_member(self.broken(old), rng)
            change, aim = Mending(old, column, weigh, rng).change(), 1 << column
        else:
            change = simplifying(old.sketch, rng)
        if old.sketch.joins_apart(change) or (new := self._after(change)) is None:
            return
        problem, before = old.sketch.problem, weigh(self.broken(old))
        price = sum(
            m.price(problem, v) - old.sketch.mechanisms[v].price(problem, v) for v, m in change.items()
        )
        bearable = -costs.TEMPERATURE * math.log(1 - rng.random())
        # Most changes are hopeless even if they mend their rule and spoil nothing that cancels.
        hoped = new.broken_at_first_sight & ~(
            old.broken_at_first_sight & ~old.broken | aim | self.excused | self.deferred
        )
        if (rise := weigh(hoped) - before + price) <= bearable:
            rise = weigh(self.broken(new)) - before + price
        if rise <= bearable and keeps(new.sketch):
            self.forecast = new
        self._vain_steps = 0 if rise < -0.5 else self._vain_steps + 1
        if self._vain_steps == costs.PATIENCE:
            self._reweigh()

    def _reweigh(self) -> None:
        self._vain_steps, self._rises = 0, self._rises + 1
        self._weights.increase(self.broken(self.forecast))
        if stubborn := self._weights.take_heaviest(costs.DIGITS_OF_A_WEIGHT):
            self.deferred = self.deferred & self.forecast.broken | stubborn
            if self.deferred.bit_count() > self._most_deferred:
                self.deferred = 0
        if self._rises % costs.FADING == 0:
            self._weights.halve()

    def _after(self, change: Change) -> Forecast | None:
        sketch = self.forecast.sketch
        if (
            not change
            or (self.excused and sketch.loses_rows(change))
            or not (changed := sketch.changed(change))
        ):
            return None
        return Forecast(self._forecaster, changed)

    def _take_if_harmless(self, change: Change) -> bool:
        if (new := self._after(change)) is None or self.broken(new) & ~self.forecast.broken:
            return False
        self.forecast = new
        return True

    def resume(self) -> None:
        """Take up the deferred rules again. Next time fewer may be deferred, which forces another graph."""
        self.deferred, self._most_deferred = 0, self._rng.choice(costs.MOST_DEFERRED)

    def generalize(self, keeps: Callable[[Sketch], Generator[int, None, bool]] | None = None) -> Work:
        """Make each mechanism general that neither a rule nor a further condition needs to be special."""
        for variable in filter(self.forecast.sketch.is_special, self._forecaster.problem.declared):
            old = self.forecast
            mechanism = old.sketch.mechanisms[variable]
            if (
                not self._take_if_harmless({variable: old.sketch.freed(variable)})
                and mechanism.kind != RANDOM
            ):
                self._take_if_harmless({variable: mechanism._replace(kind=RANDOM, rows=())})
            yield self._forecaster.spent()
            if keeps and self.forecast is not old and not (yield from keeps(self.forecast.sketch)):
                self.forecast = old

    def stroll(self, steps: int) -> Work:
        """Wander among the sketches that break no further rule."""
        for _ in range(steps):
            self._take_if_harmless(simplifying(self.forecast.sketch, self._rng))
            yield self._forecaster.spent()

    def shake(self, nodes: Iterable[int]) -> None:
        """Change something at or above some nodes, whatever the forecast says."""
        sketch, rng, near = self.forecast.sketch, self._rng, 0
        for node in nodes:
            near |= sketch.above(node)
        declared = sketch.problem.declared
        variables = [variable for variable in declared if near >> variable & 1] or declared
        special = list(filter(sketch.is_special, variables))
        variable = rng.choice(special if special and rng.random() < 0.8 else variables)
        mechanism = sketch.mechanisms[variable]
        if mechanism.kind != RANDOM and rng.random() < 0.5:
            mechanism = mechanism._replace(kind=some_function(rng), rows=())
        else:
            mechanism = (
                sketch.freed(variable) if variable in special else mechanism.adding(rng.choice(variables))
            )
        self.forecast = self._after({variable: mechanism}) or self.forecast
