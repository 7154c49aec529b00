"""Changes to single rows and edges among a few nodes."""

import itertools
import random
from collections.abc import Sequence

from factored.databases.networks.node import Row
from factored.inference.search.networks.moves.edges import one_of
from factored.inference.search.networks.sketches.mechanism import RANDOM, SUM, Change, Mechanism
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["changing_rows"]

_PARENT_ODDS = {"keep": 12, "add": 4, "swap": 3, "drop": 1, "reverse": 2}
_ROW_ODDS = {"gate": 6, "row": 2, "and": 5, "sum": 1, "full": 2}


def changing_rows(sketch: Sketch, free: Sequence[int], window: Sequence[int], rng: random.Random) -> Change:
    """Return a change to one or two of the free variables, after which they read only nodes of the window."""
    problem, variable = sketch.problem, rng.choice(free)
    old, size, way = sketch.inputs(variable), problem.sizes[variable], one_of(rng, _PARENT_ODDS)
    others = [
        n for n in window if n != variable and n not in old and not sketch.ancestors.get(n, 0) >> variable & 1
    ]
    others = [node for node in others if not problem.apart[variable] >> node & 1]
    gained = rng.choice(others) if others and way in ("add", "swap") else None
    lost = rng.choice(old) if old and way in ("swap", "drop", "reverse") else None
    parents = tuple(sorted(node for node in (*old, gained) if node is not None and node != lost))
    change: Change = {}
    if way == "reverse" and lost is not None and lost in free:
        change[lost] = sketch.freed(lost).adding(variable)
    settings = list(itertools.product(*(range(problem.sizes[parent]) for parent in parents)))
    rows = _carried_over(sketch, variable, parents, settings, rng.randrange(2))
    full, chosen, value = tuple(range(size)), rng.choice(settings), rng.randrange(size)
    if way == "add" and gained is not None and rng.random() < 0.8:
        way, place = "gate", parents.index(gained)
    elif way == "keep" or rng.random() < 0.4:
        way, place = one_of(rng, _ROW_ODDS), rng.randrange(len(parents) or 1)
    if way == "sum":
        return change | {variable: Mechanism(variable, parents, SUM)}
    if way == "gate" and parents:
        row = (value,) if rng.random() < 0.8 else full
        rows = [row if s[place] == chosen[place] else kept for s, kept in zip(settings, rows, strict=True)]
    elif way == "row":
        rows[settings.index(chosen)] = tuple(sorted(rng.sample(full, rng.randint(1, size))))
    elif way == "and":
        exception = full if rng.random() < 0.3 else ((value + 1) % size,)
        rows = [exception if setting == chosen else (value,) for setting in settings]
    elif way == "full":
        rows = [full] * len(settings)
    return change | {variable: Mechanism.with_rows(variable, parents, tuple(rows), size)}


def _carried_over(
    sketch: Sketch, variable: int, parents: tuple[int, ...], settings: list[tuple[int, ...]], shift: int
) -> list[Row]:
    """Return a variable's rows on new parents. A lost parent takes a gained one's value, plus a shift."""
    mechanism, sizes = sketch.mechanisms[variable], sketch.problem.sizes
    rows: Sequence[Row] = mechanism.rows
    if mechanism.source == variable and mechanism.kind != RANDOM:
        rows = list(zip(sketch.equations.mechanisms[variable].function.table.ravel().tolist()))
    if mechanism.source != variable or not rows:
        return [tuple(range(sizes[variable]))] * len(settings)
    gained, found = [parent for parent in parents if parent not in mechanism.parents], []
    for setting in settings:
        values, number = dict(zip(parents, setting, strict=True)), 0
        stand_in = shift + sum(values[parent] for parent in gained)
        for parent in mechanism.parents:
            number = number * sizes[parent] + values.get(parent, stand_in) % sizes[parent]
        found.append(rows[number])
    return found
