"""Models got without a solver: the obvious candidates, and smaller versions of a known model."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from factored.base.claim import Relation
from factored.databases.listed_claim import ListedClaim
from factored.databases.model import GridModel
from factored.databases.window import Window
from factored.lattice.ground import Indices
from factored.lattice.labels import encode

__all__ = ["guesses", "shrunk", "without_repeats", "without_value"]


def guesses(window: Window, rules: Sequence[ListedClaim], max_points: int) -> Iterator[GridModel]:
    """Yield candidates whose points are the outcomes: with one factor, and with named variables as factors.

    They settle many databases whose smallest model has too many points for a solver.
    """
    size = window.space.size
    if not 1 < size <= max_points:
        return
    yield GridModel(window, (size,), np.arange(size))
    mentions = Counter(
        position
        for rule in rules
        if rule.relation is Relation.ORTHOGONAL and rule.events == (window.everything,)
        for position in rule.left.positions + rule.right.positions
    )
    positions = range(len(window.names))
    for order in (sorted(positions, key=lambda position: -mentions[position]), positions):
        sizes: list[int] = []
        cells = np.zeros(size, dtype=np.intp)
        for position in order:
            labels = encode(window.codes(position))
            count = int(labels.max()) + 1
            joint, wanted = cells * count + labels, math.prod(sizes) * count
            if (
                count > 1
                and size % wanted == 0
                and (np.bincount(joint, minlength=wanted) == size // wanted).all()
            ):
                sizes, cells = [*sizes, count], joint
        rest = size // math.prod(sizes)
        yield GridModel(window, [*sizes, rest] if rest > 1 else sizes, np.argsort(cells, kind="stable"))


def without_repeats(model: GridModel) -> GridModel:
    """Return the model without the values of a factor that repeat another. No history notices."""
    grid = model.numbers.reshape(model.sizes)
    for axis in range(grid.ndim):
        slices = [part.tobytes() for part in np.moveaxis(grid, axis, 0)]
        grid = grid.take([slices.index(part) for part in dict.fromkeys(slices)], axis)
    return model if grid.size == len(model.numbers) else _from_grid(model.window, grid)


def without_value(model: GridModel, axis: int, value: int) -> GridModel:
    """Return the model without one value of one factor. Its orthogonalities all survive."""
    return _from_grid(model.window, np.delete(model.numbers.reshape(model.sizes), value, axis))


def shrunk(model: GridModel, acceptable: Callable[[GridModel], bool]) -> GridModel:
    """Drop values of factors, one at a time, for as long as the model stays acceptable."""
    while True:
        values = ((axis, value) for axis, size in enumerate(model.sizes) for value in range(size))
        smaller = (without_value(model, axis, value) for axis, value in values)
        if (found := next(filter(acceptable, smaller), None)) is None:
            return model
        model = found


def _from_grid(window: Window, grid: Indices) -> GridModel:
    return GridModel(window, grid.squeeze().shape, grid.ravel())
