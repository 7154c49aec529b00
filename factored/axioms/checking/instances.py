"""The instances that a check runs over. Variables are numbers here, and instances come as arrays of them."""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import islice
from typing import Any, Protocol, TypeAlias

import numpy as np

from factored.axioms.bits import singles, splits, subsets
from factored.axioms.rules import ThreeSets
from factored.axioms.statements import VariableOrder, statement_count
from factored.base.errors import LimitError
from factored.lattice.enumeration import partitions
from factored.lattice.ground import Ground, Indices, Mask
from factored.lattice.partition import Partition

__all__ = ["AllPartitions", "BatchTest", "GroupInstances", "Instances", "ListedInstances", "Tick", "union_of"]

BatchTest: TypeAlias = Callable[[Indices, Indices, int], Sequence[bool] | Mask]
"""Whether each left set is independent of its right set, under one condition. All are bit masks."""
Tick: TypeAlias = Callable[[int, int | None], None]
"""Told how much is done, of how much. It raises when time is up."""
Naming: TypeAlias = tuple[list[frozenset[Any]], dict[Any, Partition]]

MAX_LISTED_INSTANCES = 10**7


class Instances(Protocol):
    """A relation, with the instances on which to try the axioms."""

    def instances(self, *, with_w: bool) -> Iterator[Sequence[Any]]:
        """Yield X, Y, W and Z, as arrays that broadcast. Symmetry has no W."""

    def union(self, first: Any, second: Any) -> Any:
        """Return the joint variables of two arrays."""

    def holds(self, x: Any, y: Any, z: Any) -> Mask:
        """Return which statements hold."""

    def naming(self, roles: Sequence[int]) -> Naming:
        """Return one instance's X, Y, W and Z as sets of names, and any partitions chosen here."""


def union_of(groups: Sequence[Collection[Any]], mask: int) -> list[Any]:
    """Return the members of the groups in `mask`."""
    return [name for single in singles(mask) for name in groups[single.bit_length() - 1]]


@cache
def _assignments(size: int, sides: int) -> Indices:
    """Return every choice of `sides` disjoint non-empty sets of `size` variables, the smallest first."""
    masks = np.zeros((sides, 1), dtype=np.intp)
    for place in range(size):
        steps = np.eye(sides + 1, sides, -1, dtype=np.intp) << place
        masks = np.concatenate([masks + step[:, None] for step in steps], axis=1)
    masks = masks[::-1, masks.all(axis=0)]
    return masks[:, np.argsort(np.bitwise_count(masks.sum(axis=0)), kind="stable")]


class GroupInstances:
    """All disjoint unions of a few groups of names. `chosen` holds any partitions drawn for them."""

    union = staticmethod(operator.or_)

    def __init__(
        self, groups: Sequence[Collection[Any]], test: BatchTest, tick: Tick, chosen: Mapping[Any, Partition]
    ) -> None:
        self._groups, self._chosen, size = groups, chosen, len(groups)
        # A statement's place in the table has a digit for each group: absent, left, right or given.
        self._digits = np.array([int(f"{mask:b}", 4) for mask in range(1 << size)])
        self._table = np.zeros(4**size, dtype=np.bool_)
        done = 0
        for x, y, z in self._layers(2):
            tick(done, statement_count(size))
            self._table[self._place(x, y, z)] = test(x, y, z)
            done += len(x)

    def instances(self, *, with_w: bool) -> Iterator[Sequence[Any]]:
        return self._layers(3) if with_w else ((x, y, 0, z) for x, y, z in self._layers(2))

    def holds(self, x: Any, y: Any, z: Any) -> Mask:
        found: Mask = self._table[self._place(x, y, z)]
        return found

    def naming(self, roles: Sequence[int]) -> Naming:
        used = union_of(self._groups, sum(roles))
        chosen = {name: self._chosen[name] for name in used if name in self._chosen}
        return [frozenset(union_of(self._groups, role)) for role in roles], chosen

    def _place(self, x: Any, y: Any, z: Any) -> Any:
        return self._digits[x] + 2 * self._digits[y] + 3 * self._digits[z]

    def _layers(self, sides: int) -> Iterator[tuple[Any, ...]]:
        everything = (1 << len(self._groups)) - 1
        for z in sorted(range(everything + 1), key=int.bit_count):
            if (free := (everything ^ z).bit_count()) >= sides:
                yield *np.fromiter(subsets(everything ^ z), np.intp)[_assignments(free, sides)], z


class ListedInstances:
    """Listed statements on any number of variables. Only instances with a premise in the list can fail."""

    union = staticmethod(operator.or_)

    def __init__(self, names: VariableOrder, triples: Collection[ThreeSets]) -> None:
        self._names, self._triples = names, sorted(triples)
        listed = set(triples)
        self._lookup = np.frompyfunc(lambda *triple: triple in listed, 3, 1)
        self._rights: dict[tuple[int, int], list[int]] = defaultdict(list)
        for x, y, z in self._triples:
            self._rights[x, z].append(y)
        count = sum(2 ** y.bit_count() + 2 ** z.bit_count() + len(self._rights[x, z]) for x, y, z in triples)
        if count > MAX_LISTED_INSTANCES:
            raise LimitError(
                f"the statements are premises of about 2^{count.bit_length() - 1} instances, past the "
                f"limit of {MAX_LISTED_INSTANCES:,}; check a sample instead"
            )

    def instances(self, *, with_w: bool) -> Iterator[Sequence[Any]]:
        stream = self._with_w() if with_w else ((x, y, 0, z) for x, y, z in self._triples)
        while batch := list(islice(stream, 10_000)):
            yield list(np.array(batch, dtype=object).T)

    def holds(self, x: Any, y: Any, z: Any) -> Mask:
        return np.asarray(self._lookup(x, y, z), dtype=np.bool_)

    def naming(self, roles: Sequence[int]) -> Naming:
        return list(map(self._names.named, roles)), {}

    def _with_w(self) -> Iterator[tuple[int, ...]]:
        """Yield each instance with X ⊥ Y, W | Z listed; or X ⊥ W | Z, Y; or X ⊥ Y | Z and X ⊥ W | Z."""
        listed = set(self._triples)
        for x, right, z in self._triples:
            yield from ((x, y, w, z) for y, w in splits(right))
            others = [(y, z ^ y) for y in subsets(z) if y]
            others += [
                (y, z) for y in self._rights[x, z] if not y & right and (x, right, z | y) not in listed
            ]
            yield from ((x, y, right, rest) for y, rest in others if (x, y | right, rest) not in listed)


class AllPartitions:
    """Every choice of four partitions, for a relation that is decided on each block of its condition.

    An instance of such a relation fails on some block of Z, and still fails when all four partitions are
    broken into single points outside that block. So one Z for each event, with finer X, Y and W, covers all.

    `within` takes an event and a table of labels, and says which pairs of its rows are independent there.
    """

    def __init__(self, ground: Ground, within: Callable[[Mask, Indices], Mask], tick: Tick) -> None:
        self._all = list(partitions(ground.elements))
        labels = np.array([partition.labels_on(ground) for partition in self._all])
        # Which pairs of points a partition keeps together: refinement is the AND of these.
        together = (labels[:, :, None] == labels[:, None, :]).reshape(len(labels), -1)
        pairs = together @ (1 << np.arange(together.shape[1]))
        order = np.argsort(pairs)
        self._unions = order[np.searchsorted(pairs, pairs[:, None] & pairs, sorter=order)]
        self._table = np.ones((len(labels),) * 3, dtype=np.bool_)
        self._conditions: list[int] = []
        self._trivial = int(pairs.argmax())
        blocks = [[tuple(row == block) for block in range(row.max(initial=-1) + 1)] for row in labels]
        independent = cache(lambda event: within(np.array(event), labels))
        for z, events in enumerate(blocks):
            tick(z, len(blocks))
            self._table[z] = reduce(operator.and_, map(independent, events), self._table[z])
            if sum(sum(event) > 1 for event in events) <= 1:
                self._conditions.append(z)
        self._conditions.sort(key=lambda z: len(blocks[z]))

    def __len__(self) -> int:
        return len(self._all)

    def instances(self, *, with_w: bool) -> Iterator[Sequence[Any]]:
        for z in self._conditions:
            finer = np.flatnonzero(self._unions[z] == np.arange(len(self)))
            if with_w:
                yield from ((x, finer[:, None], finer, z) for x in finer)
            else:
                yield finer[:, None], finer, z, z

    def union(self, first: Any, second: Any) -> Any:
        return self._unions[first, second]

    def holds(self, x: Any, y: Any, z: Any) -> Mask:
        found: Mask = self._table[z, x, y]
        return found

    def naming(self, roles: Sequence[int]) -> Naming:
        chosen = {name: self._all[role] for name, role in zip("XYWZ", roles, strict=True)}
        if roles[3] == self._trivial:
            del chosen["Z"]
        return [frozenset({name} & chosen.keys()) for name in "XYWZ"], chosen
