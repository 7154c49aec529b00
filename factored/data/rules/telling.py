"""Which values of one of its sources a column tells apart, and in which settings of the others."""

from typing import NamedTuple

import numpy as np

from factored.lattice.ground import Indices, Mask
from factored.lattice.labels import encode

__all__ = ["Telling", "telling"]

_MOST_COMPARISONS = 2**24


class Telling(NamedTuple):
    """How a column reads one of its sources.

    Attributes
    ----------
    classes
        A label for each of the source's values. Values that no context tells apart share one.
    contexts
        Few contexts that tell all classes apart, each a position along the other axes.
    is_always_shown
        Whether every context does. The source is then a function of the column and the context.
    """

    classes: Indices
    contexts: list[tuple[int, ...]]
    is_always_shown: bool

    @property
    def is_whole(self) -> bool:
        """Whether all values are told apart."""
        return bool(self.classes.max() + 1 == len(self.classes))


def telling(possible: Mask, is_seen: Mask, axis: int) -> Telling | None:
    """Return how a column reads the source along `axis`, or None if the rows do not show it.

    `is_seen` says which settings of the sources some row has. `possible` has one more axis,
    and says which of the column's values go with each setting.
    """
    size, others = possible.shape[axis], is_seen.shape[:axis] + is_seen.shape[axis + 1 :]
    if possible.size * size > _MOST_COMPARISONS:
        return None
    values = np.moveaxis(possible, axis, -2).reshape(-1, size, possible.shape[-1])
    seen = np.moveaxis(is_seen, axis, -1).reshape(-1, size)
    apart = ~(values @ values.transpose(0, 2, 1))
    classes = encode(values[:, value].tobytes() for value in range(size))
    left = classes[:, None] != classes
    if not left.any():
        return None
    is_always_shown = bool(apart[:, left].all())
    shown, contexts = apart & seen[:, :, None] & seen[:, None, :], []
    while left.any():
        gains = shown[:, left].sum(axis=1)
        if not gains.any():
            return None
        left &= ~shown[gains.argmax()]
        contexts.append(tuple(map(int, np.unravel_index(gains.argmax(), others))))
    return Telling(classes, contexts, is_always_shown)
