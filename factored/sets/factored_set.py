"""Finite factored sets: history, orthogonality and time (Garrabrant, arXiv 2109.11513)."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from factored.base.errors import InputError, unknown_name
from factored.base.html import Cells, Displayable, Parts, abridged
from factored.base.text import counted
from factored.lattice.ground import Ground, Indices, Mask, listed_elements
from factored.lattice.labels import encode
from factored.lattice.partition import Partition, partition_on
from factored.sets.construction import LazyFactors, cells_of_factorization, domains_of_product
from factored.sets.event import Event
from factored.sets.explanation import HistoryExplanation, Witness
from factored.sets.grid import Decomposition, decompose, orthogonal_in_blocks
from factored.sets.tabulation import tabulated, truth

__all__ = ["Condition", "FactoredSet", "Partitions", "Points", "factored_set_on"]

Partitions: TypeAlias = Partition | Sequence[Partition]
"""A partition, or a list of them, which stands for their common refinement."""
Points: TypeAlias = Iterable[Hashable]
Condition: TypeAlias = Partitions | Points | None


class FactoredSet(Displayable):
    """A finite set with a factorization: partitions such that one block of each picks out one element.

    Parameters
    ----------
    factors
        Partitions of one set, named 0, 1, ... unless given as a mapping from names.
    elements
        The set itself. Needed only when there is no factor, and so a single element.

    Raises
    ------
    InputError
        With the reason, if the partitions are no factorization.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definitions 10 and 11.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "v": 2})
    >>> X, Y = F.variable(lambda x: x), F.variable(lambda x, v: x ^ v)
    >>> F.before(X, Y), F.orthogonal(X, Y)
    (True, False)
    >>> sorted(F.history(X, given=F.event(lambda x, v: x == v)))
    ['v', 'x']
    """

    __slots__ = ("_cells", "_domains", "_ground", "_names")
    _names: tuple[Any, ...]
    _domains: Sequence[Sequence[Any]]
    _ground: Ground
    _cells: Indices | None  # Each point's cell of the grid; None where the two orders agree.

    def __init__(
        self, factors: Iterable[Partition] | Mapping[Any, Partition], *, elements: Points | None = None
    ) -> None:
        named = dict(factors if isinstance(factors, Mapping) else enumerate(listed_elements(factors)))
        for name, factor in named.items():
            if not isinstance(factor, Partition):
                raise InputError(f"factor {name!r} is no Partition; for sizes, use FactoredSet.product")
        if elements is not None:
            self._ground = Ground.of(elements)
        else:
            self._ground = next((factor.ground for factor in named.values()), Ground.of_size(1))
        self._names = tuple(named)
        self._domains = [range(len(factor)) for factor in named.values()]
        self._cells = cells_of_factorization(named, self._ground)

    @staticmethod
    def product(
        factors: Iterable[int | Points] | Mapping[Any, int | Points], *, names: Points | None = None
    ) -> "FactoredSet":
        """Return the product of factors, each a size or a list of values, on the points 0..n-1.

        The last factor changes fastest. Factors are named by a mapping's keys, by `names`, or 0, 1, ...

        Raises
        ------
        InputError
            If a factor has fewer than two values, or repeats one.
        LimitError
            Past 2^26 points.
        """
        if isinstance(factors, Mapping) and names is not None:
            raise InputError("the factors are named twice: by the mapping's keys, and by names=")
        if not isinstance(factors, Mapping):
            given = listed_elements(factors)
            keys = range(len(given)) if names is None else listed_elements(names)
            if Ground.of(keys).size != len(given):
                raise InputError(f"there are {len(keys)} names for {len(given)} factors")
            factors = dict(zip(keys, given, strict=True))
        domains = domains_of_product(factors)
        return factored_set_on(Ground.of_size(math.prod(map(len, domains))), tuple(factors), domains, None)

    @property
    def ground(self) -> Ground:
        """The set of points, as the object that partitions of it share."""
        return self._ground

    @property
    def elements(self) -> tuple[Any, ...]:
        """The points."""
        return self._ground.as_tuple

    @property
    def names(self) -> tuple[Any, ...]:
        """The names of the factors."""
        return self._names

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of blocks of each factor."""
        return tuple(map(len, self._domains))

    @property
    def domains(self) -> dict[Any, Sequence[Any]]:
        """The values of each factor: those given to `product`, or else the numbers of its blocks."""
        return dict(zip(self._names, self._domains, strict=True))

    @property
    def cells(self) -> Indices:
        """Each point's place in the grid of shape `sizes`, last factor fastest."""
        return np.arange(len(self)) if self._cells is None else self._cells.copy()

    @property
    def factors(self) -> Mapping[Any, Partition]:
        """The factors by name. Each is built when it is looked up."""
        return LazyFactors(self._names, self._factor)

    def values(self, point: Hashable) -> dict[Any, Any]:
        """Return the value of each factor at `point`."""
        return self._values_at(self._cell_of(point))

    def point(self, values: Mapping[Any, Hashable]) -> Any:
        """Return the point at which the factors have `values`."""
        self._axes(values)
        cell = 0
        for name, domain in self.domains.items():
            if name not in values:
                raise InputError(f"no value is given for factor {name!r}")
            if values[name] not in domain:
                raise unknown_name(f"value of factor {name!r}:", values[name], domain)
            cell = cell * len(domain) + domain.index(values[name])
        return self._point_at(cell)

    def variable(self, function: Callable[..., Any], *, vectorized: bool = False) -> Partition:
        """Return the partition by the value of a function of the factors.

        If every parameter of `function` names a factor it gets just those, and otherwise all of them in
        order. With `vectorized` it is called once, on arrays that broadcast to the grid.
        """
        return partition_on(self._ground, encode(self._tabulate(function, vectorized, encode)))

    def tabulate(self, function: Callable[..., Any]) -> list[Any]:
        """Return the value of a function of the factors (see `variable`) at each point."""
        return list(self._tabulate(function, False, lambda values: np.fromiter(values, object)))

    def event(
        self,
        function: Callable[..., Any] | None = None,
        *,
        mask: ArrayLike | None = None,
        vectorized: bool = False,
    ) -> Event:
        """Return the points where `function` (see `variable`) is true, or those that `mask` marks."""
        if function is not None and mask is None:
            return Event(self._ground, self._tabulate(function, vectorized, truth))
        marks = np.array(mask)
        if function is not None or marks.dtype != np.bool_ or marks.shape not in {(len(self),), self.sizes}:
            raise InputError(f"an event takes either a function or a mask of {len(self)} Booleans")
        return Event(self._ground, marks if marks.ndim == 1 else self._from_grid(marks.ravel()))

    def mask(self, event: Points) -> Mask:
        """Return which points are in `event`, in the order of `elements`."""
        if isinstance(event, Partition):
            raise InputError("expected an event, not a partition; condition on one of its blocks")
        if isinstance(event, Event):
            order = self._ground.alignment(event.ground)
            return event.mask if order is None else event.mask[order]
        return self._ground.mask(event)

    def labels(self, variable: Partitions) -> Indices:
        """Return the labels of a partition, or of the refinement of several, in the order of `elements`."""
        if isinstance(variable, Partition):
            return variable.labels_on(self._ground)
        if not isinstance(variable, list | tuple):
            raise InputError(f"a variable is a Partition or a list of them, not {variable!r}")
        return partition_on(self._ground, np.zeros(len(self), np.intp)).common_refinement(*variable).labels

    def conditions(self, given: Condition) -> tuple[Indices, Mask]:
        """Return the labels of the blocks to condition on, and which points are in one of them."""
        # An empty list is the refinement of no partitions: an empty event would make everything orthogonal.
        is_list = isinstance(given, list | tuple) and all(isinstance(part, Partition) for part in given[:1])
        if given is None or is_list or isinstance(given, Partition):
            return self.labels(cast(Partitions, [] if given is None else given)), np.ones(len(self), np.bool_)
        inside = self.mask(given)
        return (inside != inside[:1]).astype(np.intp), inside

    def chimera(self, factors: Iterable[Hashable], s: Hashable, t: Hashable) -> Any:
        """Return the point that agrees with `s` on the named `factors` and with `t` on the others.

        References
        ----------
        Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definition 13.
        """
        donor = self.values(s)
        return self.point(
            self.values(t) | {self._names[a]: donor[self._names[a]] for a in self._axes(factors)}
        )

    def components(self, event: Points) -> tuple[frozenset[Any], ...]:
        """Return the finest grouping of the factors across which `event` is a product."""
        return tuple(map(frozenset, self._component_names(self._decompose(event))))

    def generates(self, factors: Iterable[Hashable], x: Partitions, *, given: Points | None = None) -> bool:
        """Return whether the event is a product across the named `factors`, and they fix `x` inside it."""
        chosen = {self._names[axis] for axis in self._axes(factors)}
        found = self.explain_history(x, given=given)
        is_product = all(chosen.issuperset(part) or chosen.isdisjoint(part) for part in found.components)
        return is_product and found.history <= chosen

    def history(self, x: Partitions, /, *, given: Points | None = None) -> frozenset[Any]:
        """Return the names of the least set of factors that generates `x`, inside the event `given`.

        It is the union of the event's components along which `x` varies. The cost is at most a few passes
        over the points for each factor.

        Returns
        -------
        frozenset
            The names of the factors. It is empty if `x` is constant inside the event.

        Raises
        ------
        InputError
            If `x` is a partition of another set, or `given` is no event.

        References
        ----------
        Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definitions 17 and 24.
        """
        (history,) = self._histories([x], given)
        return frozenset(name for axis, name in enumerate(self._names) if history >> axis & 1)

    def explain_history(self, x: Partitions, /, *, given: Points | None = None) -> HistoryExplanation:
        """Return the history with its evidence: the components, and a witness for each factor in it.

        Examples
        --------
        >>> F = FactoredSet.product({"a": 2, "b": 2, "c": 2})
        >>> print(F.explain_history(F.factors["a"], given=F.event(lambda a, b: a == b)))
        history {a, b}; the event's components:
          {a, b} is in: the variable differs between (a=0, b=0, c=0) and (a=1, b=1, c=0)
          {c} is out: changing it never changes the variable
        """
        parts, labels = self._decompose(given), self._to_grid(self.labels(x))
        witnesses: dict[Any, Witness] = {}
        for index in np.flatnonzero(parts.varying(labels[None])) if parts else ():
            assert parts is not None
            names = tuple(self._names[axis] for axis in parts.axes[index])
            cells = parts.witness(labels, int(index))
            witness = Witness(names, *map(self._point_at, cells), *map(self._values_at, cells))
            witnesses |= dict.fromkeys(names, witness)
        in_order = {name: witnesses[name] for name in self._names if name in witnesses}
        return HistoryExplanation(self._component_names(parts), in_order)

    def orthogonal(self, x: Partitions, y: Partitions, /, *, given: Condition = None) -> bool:
        """Return whether the histories of `x` and `y` are disjoint.

        `given` is an event, or a partition (or a list of them), which means: given each of its blocks.

        References
        ----------
        Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definitions 18, 26 and
        27.
        """
        if given is None:
            first, second = self._histories([x, y], None)
            return not first & second
        return orthogonal_in_blocks(
            self.sizes, self._rows([x, y]), *map(self._to_grid, self.conditions(given))
        )

    def weakly_before(self, x: Partitions, y: Partitions, /, *, given: Points | None = None) -> bool:
        """Return whether the history of `x` is a subset of that of `y`, inside the event `given`."""
        earlier, later = self._histories([x, y], given)
        return earlier & later == earlier

    def before(self, x: Partitions, y: Partitions, /, *, given: Points | None = None) -> bool:
        """Return whether the history of `x` is a proper subset of that of `y`, inside the event `given`.

        References
        ----------
        Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definitions 19 and 25,
        where it is called "strictly before".
        """
        earlier, later = self._histories([x, y], given)
        return earlier & later == earlier and earlier != later

    def __len__(self) -> int:
        return self._ground.size

    def __eq__(self, other: object) -> bool:
        """Factored sets are equal when they have the same factors, whatever their names and order."""
        if not isinstance(other, FactoredSet):
            return NotImplemented
        same_factors = set(self.factors.values()) == set(other.factors.values())
        return same_factors and (bool(self._names) or self.elements == other.elements)

    def __hash__(self) -> int:
        return hash(frozenset(self.factors.values()))

    def __repr__(self) -> str:
        if self._cells is None or len(self) > 64:
            shape = ", ".join(f"{name!r}: {size}" for name, size in zip(self._names, self.sizes, strict=True))
            return f"<FactoredSet of {len(self):,} points, sizes {{{shape}}}>"
        return "{" + ", ".join(map(str, self.factors.values())) + "}"

    __str__ = __repr__

    def _parts(self) -> Parts:
        yield f"A factored set of {counted(len(self), 'point')}"
        if len(self) <= 64:
            yield Cells(["factor", "blocks"], list(self.factors.items()))
        else:
            yield Cells(["factor", "values"], [(name, abridged(each)) for name, each in self.domains.items()])

    def _factor(self, name: Hashable) -> Partition:
        (axis,) = self._axes([name])
        stride = math.prod(self.sizes[axis + 1 :])
        return partition_on(self._ground, encode(self.cells // stride % max(self.sizes[axis], 1)))

    def _axes(self, names: Iterable[Hashable]) -> list[int]:
        listed = [names] if isinstance(names, str) else listed_elements(names)
        for name in listed:
            if name not in self._names:
                raise unknown_name("factor", name, self._names)
        return [self._names.index(name) for name in listed]

    def _cell_of(self, point: Hashable) -> int:
        position = int(self._ground.positions([point])[0])
        return position if self._cells is None else int(self._cells[position])

    def _point_at(self, cell: int) -> Any:
        return self._ground.elements[cell if self._cells is None else int((self._cells == cell).argmax())]

    def _values_at(self, cell: int) -> dict[Any, Any]:
        places = map(int, np.unravel_index(cell, self.sizes))
        return {name: domain[i] for (name, domain), i in zip(self.domains.items(), places, strict=True)}

    def _to_grid(self, by_point: NDArray[Any]) -> NDArray[Any]:
        if self._cells is None:
            return by_point
        by_cell = np.empty_like(by_point)
        by_cell[self._cells] = by_point
        return by_cell

    def _from_grid(self, by_cell: NDArray[Any]) -> NDArray[Any]:
        return by_cell if self._cells is None else by_cell[self._cells]

    def _tabulate(
        self, function: Callable[..., Any], vectorized: bool, convert: Callable[[Any], NDArray[Any]]
    ) -> NDArray[Any]:
        return self._from_grid(tabulated(function, self.domains, vectorized, convert))

    def _rows(self, variables: Sequence[Partitions]) -> NDArray[Any]:
        rows = [self._to_grid(self.labels(variable)) for variable in variables]
        return np.array(rows, dtype=np.min_scalar_type(max(row.max(initial=0) for row in rows)))

    def _decompose(self, event: Points | None) -> Decomposition | None:
        """Return the components of an event, or None if it is empty."""
        if event is None:
            return decompose(self.sizes, None) if len(self) else None
        inside = self._to_grid(self.mask(event))
        return decompose(self.sizes, inside) if inside.any() else None

    def _component_names(self, parts: Decomposition | None) -> tuple[tuple[Any, ...], ...]:
        groups = sorted(parts.axes) if parts else [(axis,) for axis in range(len(self._names))]
        return tuple(tuple(self._names[axis] for axis in group) for group in groups)

    def _histories(self, variables: Sequence[Partitions], event: Points | None) -> list[int]:
        rows, parts = self._rows(variables), self._decompose(event)
        return parts.histories(rows) if parts else [0] * len(variables)


def factored_set_on(
    ground: Ground, names: tuple[Any, ...], domains: Sequence[Sequence[Any]], cells: Indices | None
) -> FactoredSet:
    """Return the factored set with each point's cell of a grid, last factor fastest. Nothing is checked."""
    built = object.__new__(FactoredSet)
    built._ground, built._names, built._domains, built._cells = ground, names, domains, cells
    return built
