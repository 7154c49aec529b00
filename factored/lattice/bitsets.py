"""Sets of positions as integers: bit i stands for position i."""

from collections.abc import Iterable

import numpy as np

from factored.lattice.ground import Mask

__all__ = ["from_mask", "members", "to_mask", "union"]

_FEW_MEMBERS = 32
"""Below this many, taking off one bit at a time is quicker than unpacking them all."""


def from_mask(mask: Mask) -> int:
    """Return the set of the marked positions."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_mask(bits: int, size: int) -> Mask:
    """Return which of `size` positions are in a set."""
    packed = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def members(bits: int) -> list[int]:
    """Return the positions in a set, in ascending order."""
    if bits.bit_count() >= _FEW_MEMBERS:
        return list(np.flatnonzero(to_mask(bits, bits.bit_length())).tolist())
    positions = []
    while bits:
        highest = bits.bit_length() - 1
        positions.append(highest)
        bits ^= 1 << highest
    return positions[::-1]


def union(sets: Iterable[int]) -> int:
    """Return the set of the positions that any of these holds."""
    total = 0
    for bits in sets:
        total |= bits
    return total
