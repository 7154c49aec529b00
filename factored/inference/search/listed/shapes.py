"""The shapes of factored sets, and the order in which the search tries them."""

import math
from collections.abc import Iterator

from factored.inference.search import costs
from factored.sets.shapes import Shape, shapes_of

__all__ = ["Shape", "contains", "descending_shapes", "formula_size", "ladder"]


def descending_shapes(points: int) -> list[Shape]:
    """Return every shape with this many points, largest factors first, as the search keeps and tries them.

    Examples
    --------
    >>> descending_shapes(12)
    [(12,), (6, 2), (4, 3), (3, 2, 2)]
    """
    return sorted((shape[::-1] for shape in shapes_of(points)), reverse=True)


def contains(shape: Shape, other: Shape) -> bool:
    """Return whether `shape` can do all that `other` can: by repeating values, and with idle factors."""
    return len(shape) >= len(other) and all(a >= b for a, b in zip(shape, other, strict=False))


def formula_size(shape: Shape) -> int:
    """Return roughly how many gates one conditional history takes."""
    return math.prod(shape) << len(shape)


def ladder(max_points: int) -> Iterator[Shape]:
    """Yield shapes, the most promising first, that together contain all of at most `max_points` points.

    The rungs are nearly cubes, and well apart: a small step costs a new formula and adds little. A further
    factor tells more variables apart than a further value does, so shapes with large factors come late.
    """
    ranks: dict[Shape, int] = {}
    for factors in range(2, max_points.bit_length()):
        # A third value is what lets a variable be noise at some times and a copy at others, so it comes free.
        sizes, previous = [3, 2, 2] if factors == 3 else [2] * factors, 0
        while (points := math.prod(sizes)) <= max_points:
            if points >= costs.GROWTH_OF_RUNGS[min(factors, 5)] * previous:
                ranks[tuple(sizes)] = points * (sizes[0] if previous else 2)
                previous = points
            sizes[sizes.index(sizes[-1])] += 1
    yield from sorted(ranks, key=ranks.__getitem__)
    for points in range(max_points, max_points // 2, -1):
        yield from descending_shapes(points)
