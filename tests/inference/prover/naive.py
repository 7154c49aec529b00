"""The meaning of atoms, clauses and claims in a model, from the paper's definitions alone."""

from functools import cache
from itertools import product
from typing import NamedTuple

from tests import naive


@cache
def _history(sizes, labels):
    """Return the history of a variable on the points whose label is not None."""
    label = {point: x for point, x in zip(naive.grid(sizes), labels, strict=True) if x is not None}
    return naive.history(len(sizes), label.get, list(label))


class Model(NamedTuple):
    """The sizes of the factors, and each point's outcome. Bit i of an event stands for outcome i."""

    sizes: tuple
    outcomes: tuple

    def occurs(self, event):
        return any(event >> outcome & 1 for outcome in self.outcomes)

    def history(self, blocks):
        block_of = {o: i for i, block in enumerate(blocks) for o in set(self.outcomes) if block >> o & 1}
        numbers = {None: None}
        labels = [numbers.setdefault(block_of.get(o), len(numbers)) for o in self.outcomes]
        return _history(self.sizes, tuple(labels))

    def factors(self):
        """The factors, and one with a single value, which any model may be given."""
        return range(len(self.sizes) + 1)


def all_models(sizes, outcomes):
    points = len(naive.grid(sizes))
    return [Model(sizes, images) for images in product(range(outcomes), repeat=points)]


class Truth:
    """Where literals are true, as bit masks with one bit for each factor of each of some models.

    `meanings` maps an atom to ("occurs", event), ("varies", blocks) or ("some", literals).
    """

    def __init__(self, models, meanings):
        self.models, self.meanings = models, meanings
        self.places = [(model, factor) for model in models for factor in model.factors()]
        self.everywhere = (1 << len(self.places)) - 1
        self._true = {}

    def where(self, literal):
        atom = abs(literal)
        if atom not in self._true:
            bits = "".join("01"[value] for value in self._values(*self.meanings[atom]))
            self._true[atom] = int(bits[::-1], 2)
        return self._true[atom] if literal > 0 else self.everywhere ^ self._true[atom]

    def _values(self, kind, meaning):
        if kind == "some":
            meeting = self.everywhere
            for literal in meaning:
                meeting &= self.where(literal)
            bits = iter(f"{meeting:0{len(self.places)}b}"[::-1])
        for model in self.models:
            factors = model.factors()
            if kind == "varies":
                history = model.history(meaning)
                yield from (factor in history for factor in factors)
            elif kind == "occurs":
                yield from [model.occurs(meaning)] * len(factors)
            else:
                yield from ["1" in [next(bits) for _ in factors]] * len(factors)

    def counterexample(self, clause):
        """Return a model and a factor at which the clause is false, or None."""
        false = self.everywhere
        for literal in clause:
            false &= self.where(-literal)
        return self.places[false.bit_length() - 1] if false else None


def holds(model, columns, left, relation, right, given=(), event=None):
    """Decide a claim. `columns` has each variable's value at each outcome; `event` is a name and a value."""

    def value(names):
        return {p: tuple(columns[name][o] for name in names) for p, o in outcome.items()}.get

    outcome = dict(zip(naive.grid(model.sizes), model.outcomes, strict=True))
    inside = [p for p, o in outcome.items() if event is None or columns[event[0]][o] == event[1]]
    x, y, z = value(left), value(right), value(given)
    blocks = [[p for p in inside if z(p) == label] for label in set(map(z, inside))] or [[]]
    pairs = [[naive.history(len(model.sizes), side, block) for side in (x, y)] for block in blocks]
    first, second = pairs[0]
    return {
        "_|_": not any(a & b for a, b in pairs),
        "not _|_": any(a & b for a, b in pairs),
        "before": first < second,
        "weakly before": first <= second,
        "never before": not first < second,
        "same history as": first == second,
    }[relation]
