"""The shapes of factored sets, and the order in which the search tries them."""

import math
from collections.abc import Iterator
from typing import TypeAlias

__all__ = ["Shape", "contains", "formula_size", "ladder", "shapes_of"]

Shape: TypeAlias = tuple[int, ...]
"""The sizes of the factors, in descending order."""


_GROWTH = {2: 6.0, 3: 2.2, 4: 2.2, 5: 1.5}
"""How many times larger each rung is than the one below it, by the number of factors."""


def shapes_of(points: int, largest: int | None = None) -> Iterator[Shape]:
    """Yield every shape with this many points, those with the largest factors first.

    Examples
    --------
    >>> list(shapes_of(12))
    [(12,), (6, 2), (4, 3), (3, 2, 2)]
    """
    if points == 1:
        yield ()
    for size in range(min(points, largest or points), 1, -1):
        if points % size == 0:
            yield from ((size, *rest) for rest in shapes_of(points // size, size))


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
            if points >= _GROWTH[min(factors, 5)] * previous:
                ranks[tuple(sizes)] = points * (sizes[0] if previous else 2)
                previous = points
            sizes[sizes.index(sizes[-1])] += 1
    yield from sorted(ranks, key=ranks.__getitem__)
    for points in range(max_points, max_points // 2, -1):
        yield from shapes_of(points)
