"""Shapes: the sizes that the factors of a factored set can have."""

import math
from collections.abc import Iterator
from typing import TypeAlias

__all__ = ["Shape", "shapes_of"]

Shape: TypeAlias = tuple[int, ...]
"""The number of blocks of each factor."""


def shapes_of(size: int) -> list[Shape]:
    """Return the ways to write a positive `size` as an ascending product, those with fewest factors first.

    Examples
    --------
    >>> shapes_of(12), shapes_of(1)
    ([(12,), (2, 6), (3, 4), (2, 2, 3)], [()])
    """
    return [()] if size == 1 else sorted(_products(size, least=2), key=len)


def _products(number: int, least: int) -> Iterator[Shape]:
    yield (number,)
    for first in range(least, math.isqrt(number) + 1):
        if number % first == 0:
            yield from ((first, *rest) for rest in _products(number // first, least=first))
