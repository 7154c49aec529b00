"""The ground set that partitions share."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, LimitError
from factored.lattice.count import is_integer, roughly, whole_number

__all__ = ["Floats", "Ground", "Indices", "Mask", "is_missing", "listed_elements", "read_domain", "scrambled"]

Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]

_MIXER, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


class Ground:
    """Distinct hashable elements in a fixed order: ascending for 0..n-1, otherwise as first given."""

    def __init__(self, elements: Sequence[Any]) -> None:
        self.elements = elements
        self.size = len(elements)

    @staticmethod
    @lru_cache(maxsize=64)
    def of_size(size: int) -> "Ground":
        """Return the ground set 0..size-1."""
        if size < 0:
            raise InputError(f"a set cannot have {size} elements")
        if size > sys.maxsize:
            raise LimitError(f"a set of {roughly(size)} elements is too large to number")
        return Ground(range(size))

    @staticmethod
    def of(elements: "int | Iterable[Hashable] | Ground") -> "Ground":
        """Return the ground set of a size or of some elements, refusing a repeated element."""
        if isinstance(elements, Ground):
            return elements
        if isinstance(elements, bool):
            raise InputError(f"expected a size or a collection of elements, not {elements}")
        if is_integer(elements):
            return Ground.of_size(int(elements))
        if isinstance(elements, range) and elements == range(len(elements)):
            return Ground.of_size(len(elements))
        listed = listed_elements(elements)
        try:
            ground = Ground(tuple(listed))
            repeats = len(ground.index) < ground.size
        except TypeError as error:
            raise InputError(f"elements must be hashable: {error}") from None
        if repeats:
            raise InputError(f"the element {Counter(listed).most_common(1)[0][0]!r} is given more than once")
        are_integers = all(type(e) is int or isinstance(e, np.integer) for e in listed)
        if are_integers and (min(listed, default=0), max(listed, default=-1)) == (0, ground.size - 1):
            return Ground.of_size(ground.size)
        return ground

    @cached_property
    def index(self) -> dict[Hashable, int]:
        """The position of each element."""
        return {element: position for position, element in enumerate(self.elements)}

    @cached_property
    def as_tuple(self) -> tuple[Any, ...]:
        """The elements, in order."""
        return tuple(self.elements)

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        """A scrambled hash of each element."""
        if isinstance(self.elements, range):
            plain = np.arange(self.size, dtype=np.uint64)
        else:
            plain = np.fromiter(map(hash, self.elements), np.int64, self.size).view(np.uint64)
        return scrambled(plain + np.uint64(1))

    def __reduce__(self) -> tuple[type["Ground"], tuple[Sequence[Any]]]:
        # Cached hashes of strings are wrong in another process.
        return Ground, (self.elements,)

    def positions(self, elements: Iterable[Hashable]) -> Indices:
        """Return where each of `elements` stands, naming one that is not here."""
        if isinstance(self.elements, range) and not isinstance(elements, np.ndarray):
            # Plain integers are their own positions, so no index of a million points is built for them.
            elements = listed_elements(elements)
            if all(type(e) is int and 0 <= e < self.size for e in elements):
                return np.array(elements, dtype=np.intp)
        if isinstance(self.elements, range) and isinstance(elements, np.ndarray):
            is_vector = elements.ndim == 1 and elements.dtype.kind in "iu"
            if is_vector and ((elements >= 0) & (elements < self.size)).all():
                return elements.astype(np.intp, copy=False)
        try:
            return np.fromiter(map(self.index.__getitem__, listed_elements(elements)), np.intp)
        except KeyError as error:
            raise InputError(f"{error.args[0]!r} is not an element of the ground set") from None
        except TypeError as error:
            raise InputError(f"elements must be hashable: {error}") from None

    def mask(self, event: Iterable[Hashable]) -> Mask:
        """Return which elements are in `event`, a collection of elements and never itself a mask."""
        points = event if isinstance(event, np.ndarray) else listed_elements(event)
        is_mask = any(isinstance(first, bool | np.bool_) for first in points[:1])
        if is_mask and not any(isinstance(e, bool) for e in self.elements):
            raise InputError(
                "got a Boolean mask where points are expected; give the points, or F.event(mask=...)"
            )
        inside = np.zeros(self.size, dtype=np.bool_)
        inside[self.positions(points)] = True
        return inside

    def alignment(self, other: "Ground") -> Indices | None:
        """Return where our elements stand in `other`, or None if in the same places."""
        if self is other or self.elements == other.elements:
            return None
        for first, second in ((self, other), (other, self)):
            for element in first.elements:
                if element not in second.index:
                    raise InputError(f"the ground sets differ: only one has the element {element!r}")
        return other.positions(self.elements)


def scrambled(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return the words with their bits mixed, so that different sets of them seldom have one sum."""
    mixed: NDArray[np.uint64] = words * _MIXER
    return mixed ^ (mixed >> _SHIFT)


def read_domain(values: Any, *, limit: int, hint: str = "") -> Sequence[Any]:
    """Return the values of a variable, a factor or a node, which are given as a size or as a collection.

    A size stands for ``range(size)``. The result is a range or a tuple of Python values: at least one,
    distinct, hashable and none missing. Past `limit` values it is refused, and the message ends in `hint`.

    Examples
    --------
    >>> read_domain(np.int64(2), limit=10), read_domain(np.array(["no", "yes"]), limit=10)
    (range(0, 2), ('no', 'yes'))
    """
    domain: Sequence[Any]
    if is_integer(values):
        domain = range(whole_number(values, "the number of values"))
    elif isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"expected a size or a list of values such as [0, 1], not {values!r:.80}")
    elif isinstance(values, range):
        domain = values
    else:
        domain = tuple(v.item() if isinstance(v, np.generic) else v for v in listed_elements(values))
    if domain[limit:]:  # The length of a range may be too large for len.
        raise LimitError(f"the values are past the limit of {limit:,}" + (f"; {hint}" if hint else ""))
    if not domain:
        raise InputError("the list of values is empty; there must be at least one value")
    if not isinstance(domain, range):
        Ground.of(domain)
        for value in filter(is_missing, domain):
            raise InputError(f"{value} cannot be a value: a missing value such as NaN is not equal to itself")
    return domain


def is_missing(value: object) -> bool:
    """Return whether a value is unequal to itself, as NaN is, or cannot tell, as pandas' NA cannot."""
    is_equal: object = value == value
    return is_equal is not True and is_equal is not np.True_


def listed_elements(elements: Any) -> list[Any]:
    """Return a collection as a list of Python values, in an order that no hash seed changes."""
    if isinstance(elements, np.ndarray):
        return list(elements.tolist())
    if isinstance(elements, set | frozenset):
        return sorted(elements, key=_stable_key)
    if not isinstance(elements, Iterable):
        raise InputError(f"expected a collection of elements, not {elements!r}")
    return list(elements)


def _stable_key(element: object) -> tuple[int, Any]:
    if isinstance(element, int):
        return 0, element
    if isinstance(element, tuple):
        return 1, [_stable_key(part) for part in element]
    if isinstance(element, frozenset):
        return 2, sorted(map(_stable_key, element))
    return 3, repr(element)
