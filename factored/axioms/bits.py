"""Sets of variables as bit masks, and sets of such sets as bits of one integer."""

from collections.abc import Iterator
from functools import lru_cache

__all__ = ["avoiding", "containing", "singles", "splits", "subsets"]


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
