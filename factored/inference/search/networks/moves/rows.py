"""Changes to single rows and edges among a few nodes."""

import itertools
import random
from collections.abc import Sequence

from factored.inference.search.networks.moves.edges import one_of
from factored.inference.search.networks.sketches.mechanism import SUM, Change, Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["changing_rows"]

_ODDS = {"gate": 6, "row": 2, "and": 5, "sum": 1, "full": 2, "add": 2, "drop": 1, "reverse": 2}


def changing_rows(sketch: Sketch, free: Sequence[int], window: Sequence[int], rng: random.Random) -> Change:
    """Return a change to one or two of the free variables, after which they read only nodes of the window."""
    problem, variable = sketch.problem, rng.choice(free)
    parents, size, way = sketch.inputs(variable), problem.sizes[variable], one_of(rng, _ODDS)
    others = [node for node in window if node != variable and not problem.apart[variable] >> node & 1]
    change: Change = {}
    if way == "add" and others:
        parents = tuple(sorted({*parents, rng.choice(others)}))
    elif way in ("drop", "reverse") and parents:
        parent = rng.choice(parents)
        parents = tuple(node for node in parents if node != parent)
        if way == "reverse" and parent in free:
            change[parent] = sketch.freed(parent).adding(variable)
    if way in ("add", "drop", "reverse"):
        way = one_of(rng, {"full": 2, "gate": 1, "and": 1})
    if way == "sum":
        return change | {variable: Mechanism(variable, parents, SUM)}
    settings = list(itertools.product(*(range(problem.sizes[parent]) for parent in parents)))
    old, full, chosen = sketch.mechanisms[variable], tuple(range(size)), rng.choice(settings)
    rows = list(old.rows) if old.rows and old.parents == parents and way != "full" else [full] * len(settings)
    value = rng.randrange(size)
    if way == "gate" and parents:
        place, row = rng.randrange(len(parents)), (value,) if rng.random() < 0.8 else full
        rows = [
            row if setting[place] == chosen[place] else kept
            for setting, kept in zip(settings, rows, strict=True)
        ]
    elif way == "row":
        rows[settings.index(chosen)] = tuple(sorted(rng.sample(full, rng.randint(1, size))))
    elif way == "and":
        exception = full if rng.random() < 0.3 else ((value + 1) % size,)
        rows = [exception if setting == chosen else (value,) for setting in settings]
    return change | {variable: Mechanism.with_rows(variable, parents, tuple(rows), size)}
