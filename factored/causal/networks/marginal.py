"""The answer to a query: a distribution over some nodes."""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError
from factored.base.html import Cells, Displayable, Parts
from factored.base.text import braced, counted
from factored.causal.networks.tables import Domain, position_of
from factored.sets.probability.probabilities import Probability

__all__ = ["Marginal", "joint_value", "outcomes", "shown"]

MAX_ROWS_SHOWN = 32


class Marginal(Displayable, Mapping[Any, Probability]):
    """A distribution over some nodes, as a mapping from outcomes to fractions or floats.

    An outcome of one node is its value; an outcome of several is the tuple of their values.

    Attributes
    ----------
    nodes
        The nodes, in the order of an outcome's values.
    array
        The probabilities, with one axis for each node. Read-only.
    """

    def __init__(self, domains: Mapping[Any, Domain], array: NDArray[Any]) -> None:
        self._domains = domains
        self.nodes = tuple(domains)
        self.array = array
        array.flags.writeable = False

    def __getitem__(self, outcome: Any) -> Probability:
        values = (outcome,) if len(self.nodes) == 1 else outcome
        if not isinstance(values, tuple) or len(values) != len(self.nodes):
            raise _UnknownOutcomeError(f"{outcome!r} must hold one value for each of {self.nodes}")
        try:
            cell = tuple(map(position_of, self.nodes, values, self._domains.values()))
        except InputError as error:
            raise _UnknownOutcomeError(*error.args) from None
        probability: Probability = self.array.item(cell)
        return probability

    def values_at(self, cell: int) -> tuple[Any, ...]:
        """Return the nodes' values at a place in the flattened `array`."""
        return joint_value(self._domains, cell)

    def __iter__(self) -> Iterator[Any]:
        return outcomes(self._domains.values())

    def __len__(self) -> int:
        return math.prod(self.array.shape)

    def __repr__(self) -> str:
        cells = [f"{key!r}: {shown(self[key])}" for key in itertools.islice(self, MAX_ROWS_SHOWN)]
        return braced([*cells, "..."] if len(self) > MAX_ROWS_SHOWN else cells)

    def _parts(self) -> Parts:
        rows = zip(itertools.product(*self._domains.values()), self.array.flat[:MAX_ROWS_SHOWN], strict=False)
        yield Cells([*self.nodes, "P"], [[*map(shown, values), shown(p)] for values, p in rows])
        if (hidden := len(self) - MAX_ROWS_SHOWN) > 0:
            yield f"and {counted(hidden, 'more row')}"


class _UnknownOutcomeError(InputError, KeyError):
    """A `KeyError` too, so that ``in`` and ``get`` work."""

    __str__ = InputError.__str__


def outcomes(domains: Iterable[Iterable[Hashable]]) -> Iterator[Any]:
    """Return the joint values of nodes, last node fastest: bare for one node, and otherwise tuples."""
    listed = list(domains)
    return iter(listed[0]) if len(listed) == 1 else itertools.product(*listed)


def joint_value(domains: Mapping[Any, Domain], number: int) -> tuple[Any, ...]:
    """Return the values of nodes from the number of their joint value, last node fastest."""
    places = np.unravel_index(number, [len(domain) for domain in domains.values()])
    return tuple(list(domain)[place] for domain, place in zip(domains.values(), places, strict=True))


def shown(value: object) -> str:
    """Return a value or a probability as people read it; a long fraction is rounded, and marked so."""
    if isinstance(value, frozenset):
        return "{" + ", ".join(sorted(map(shown, value))) + "}"
    if isinstance(value, Fraction) and value.denominator > 10**12:
        return f"~{float(value):.10g}"
    return f"{value:.10g}" if isinstance(value, float) else str(value)
