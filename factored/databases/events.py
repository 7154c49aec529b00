"""Events of a sample space as integers: bit i stands for outcome i."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from factored.lattice.ground import Mask

__all__ = ["Split", "from_mask", "members", "refined", "split_of", "to_mask", "union"]

Split: TypeAlias = tuple[int, ...]
"""A partition of an event: disjoint, non-empty events in ascending order."""


def from_mask(mask: Mask) -> int:
    """Return the event of the marked outcomes."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_mask(event: int, size: int) -> Mask:
    """Return which of `size` outcomes are in the event."""
    packed = np.frombuffer(event.to_bytes((size + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def members(mask: int) -> list[int]:
    """Return the positions of the bits that are set."""
    if mask & (mask - 1):
        positions: list[int] = np.flatnonzero(to_mask(mask, mask.bit_length())).tolist()
        return positions
    return [mask.bit_length() - 1] if mask else []


def union(events: Iterable[int]) -> int:
    """Return the event that any of these happens."""
    total = 0
    for event in events:
        total |= event
    return total


def split_of(blocks: Iterable[int], inside: int = -1) -> Split:
    """Return disjoint events cut down to the event `inside`."""
    return tuple(sorted([part for block in blocks if (part := block & inside)]))


def refined(first: Iterable[int], second: Split) -> Split:
    """Return the common refinement, on the events' intersection."""
    return tuple(sorted([part for a in first for b in second if (part := a & b)]))
