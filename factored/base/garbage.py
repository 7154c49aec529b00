"""Sparing work that makes millions of objects, and hardly a cycle, the search for cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["collecting_rarely"]


@contextmanager
def collecting_rarely(objects: int) -> Iterator[None]:
    """Have the garbage collector wait for so many new objects, unless it waits longer already."""
    first, *later = gc.get_threshold()
    is_raised = 0 < first < objects
    if is_raised:
        gc.set_threshold(objects, *later)
    try:
        yield
    finally:
        if is_raised:
            gc.set_threshold(first, *later)
