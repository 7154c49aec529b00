"""Partitions of events. An event is an integer, in which bit i stands for outcome i."""

from collections.abc import Iterable
from typing import TypeAlias

__all__ = ["Split", "refined", "split_of"]

Split: TypeAlias = tuple[int, ...]
"""A partition of an event: disjoint, non-empty events in ascending order."""


def split_of(blocks: Iterable[int], inside: int = -1) -> Split:
    """Return disjoint events cut down to the event `inside`."""
    return tuple(sorted([part for block in blocks if (part := block & inside)]))


def refined(first: Iterable[int], second: Split) -> Split:
    """Return the common refinement, on the events' intersection."""
    return tuple(sorted([part for a in first for b in second if (part := a & b)]))
