"""Turning what users give into the grid behind a factored set."""

import inspect
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.lattice.ground import Ground, Indices, read_domain
from factored.lattice.partition import Partition

__all__ = ["MAX_POINTS", "LazyFactors", "argument_axes", "cells_of_factorization", "domains_of_product"]

MAX_POINTS = 2**26
"""The most points that a `FactoredSet` lists. A `Circuit` has no such limit."""


class LazyFactors(Mapping[Any, Partition]):
    """Factors by name, each built when it is looked up: together they are far larger than the grid."""

    def __init__(self, names: Sequence[Any], build: Callable[[Any], Partition]) -> None:
        self._names, self._build = names, build

    def __getitem__(self, name: Hashable) -> Partition:
        return self._build(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))


def cells_of_factorization(factors: Mapping[Any, Partition], ground: Ground) -> Indices:
    """Return each point's cell in the product of the factors, or say why they are no factorization."""
    cells, count = np.zeros(ground.size, dtype=np.intp), 1
    for position, (name, factor) in enumerate(factors.items()):
        if len(factor) == 1:
            raise InputError(f"not a factorization: factor {name!r} has only one block")
        with located(f"factor {name!r}"):
            cells, count = cells * len(factor) + factor.labels_on(ground), count * len(factor)
        seen = np.unique(cells)
        if len(seen) < count:
            missing = int(np.count_nonzero(seen == np.arange(len(seen))))
            names = list(factors)[: position + 1]
            blocks = np.unravel_index(missing, [len(factors[n]) for n in names])
            choice = " and ".join(f"block {b} of factor {n!r}" for n, b in zip(names, blocks, strict=True))
            raise InputError(f"not a factorization: no element is in {choice}")
    if count < ground.size:
        together = np.flatnonzero(cells == np.bincount(cells).argmax())
        first, second = (ground.elements[i] for i in together[:2].tolist())
        raise InputError(f"not a factorization: no factor tells {first!r} from {second!r}")
    if not ground.size and len(factors) != 1:
        raise InputError("not a factorization: the empty set has exactly one factor, with no blocks")
    return cells


def domains_of_product(factors: Mapping[Any, int | Iterable[Hashable]]) -> list[Sequence[Any]]:
    """Return the values of each factor, given as a size or as the values themselves."""
    domains: list[Sequence[Any]] = []
    for name, values in factors.items():
        with located(f"factor {name!r}"):
            listed = list(values) if isinstance(values, str) else values  # As in partitions("abc").
            domain = read_domain(listed, limit=MAX_POINTS, hint="use a Circuit")
            if len(domain) < 2:
                raise InputError("a factor needs at least two values, and this has 1")
            if math.prod(map(len, domains)) * len(domain) > MAX_POINTS:
                raise LimitError(f"the product is past the limit of {MAX_POINTS:,} points; use a Circuit")
        domains.append(domain)
    return domains


def argument_axes(function: Callable[..., Any], names: Sequence[Hashable]) -> list[int]:
    """Return the factors that `function` takes: those that its parameters name, or else all, in order."""
    try:
        signature = inspect.signature(function)
    except TypeError:
        raise InputError(f"expected a function of the factors, not {function!r:.60}") from None
    except ValueError:
        return list(range(len(names)))
    parameters = signature.parameters.values()
    required = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    takes_any = any(p.kind is p.VAR_POSITIONAL for p in parameters)
    if not takes_any and all(name in names for name in required):
        return [names.index(name) for name in required]
    for axis, name in enumerate(required):
        if name in names and names.index(name) != axis:
            raise unknown_name("factor", next((n for n in required if n not in names), name), names)
    try:
        signature.bind(*names)
    except TypeError:
        wanted = f"all {len(names)} factors, or name some of {list(names)}"
        raise InputError(f"the function takes {signature}; it must take {wanted}") from None
    return list(range(len(names)))
