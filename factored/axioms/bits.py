"""Sets of variables as bit masks, and sets of such sets as bits of one integer."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from factored.lattice.ground import Mask

__all__ = ["as_mask", "avoiding", "containing", "members", "singles", "splits", "subsets"]


def singles(mask: int) -> Iterator[int]:
    """Yield the mask of each variable in `mask`, lowest first."""
    while mask:
        yield mask & -mask
        mask &= mask - 1


def subsets(mask: int) -> Iterator[int]:
    """Yield every subset of `mask`, in ascending order."""
    part = 0
    yield part
    while part := (part - mask) & mask:
        yield part


def splits(mask: int) -> Iterator[tuple[int, int]]:
    """Yield every ordered pair of non-empty sets into which `mask` splits."""
    return ((part, mask ^ part) for part in subsets(mask) if 0 < part < mask)


@lru_cache(maxsize=2048)
def avoiding(size: int, mask: int) -> int:
    """Return the family of all sets of `size` variables that miss `mask`: bit z stands for the set z."""
    family = 1
    for single in singles((1 << size) - 1 & ~mask):
        family |= family << single
    return family


def containing(size: int, single: int) -> int:
    """Return the family of all sets of `size` variables that hold the one in `single`."""
    return avoiding(size, single) << single


def members(family: int) -> list[int]:
    """Return the sets in a family, in ascending order."""
    if family.bit_count() < 32:
        return [single.bit_length() - 1 for single in singles(family)]
    return list(np.flatnonzero(as_mask(family, family.bit_length())).tolist())


def as_mask(family: int, length: int) -> Mask:
    """Return whether each of the first `length` sets is in a family."""
    octets = np.frombuffer(family.to_bytes(length // 8 + 1, "little"), np.uint8)
    return np.unpackbits(octets, count=length, bitorder="little").view(np.bool_)
