"""Partitions elimination: summing nodes out of a product of tables without forming the product."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.sets.probability.tables import WeightTable, check_size, integer_type

__all__ = ["Factor", "Plan", "derivatives", "plan", "reduced", "sum_product"]

Factor: TypeAlias = tuple[Sequence[int], WeightTable]
"""A table, and the node that each of its axes stands for."""
_Neighbours: TypeAlias = dict[int, set[int]]
_Score: TypeAlias = Callable[[int, _Neighbours, Mapping[int, int]], int]

_WORTH_PLANNING = 2**17  # Cells of work past which a slower, better choice of order pays.
_WORTH_BLAS = 2**14
_WORTH_DIVIDING = 1000  # numpy divides by one number faster than it takes remainders, but in three calls.


class Plan(NamedTuple):
    """An order in which to sum nodes out, the cells of all tables on the way, and the largest one's shape."""

    work: float
    order: list[int]
    widest: list[int]


def plan(scopes: Sequence[Sequence[int]], kept: Sequence[int], sizes: Mapping[int, int]) -> Plan:
    """Return a good order in which to sum all nodes of `sizes` but `kept` out of tables on these scopes."""
    if len(kept) == len(sizes):
        return Plan(0, [], [1])
    quick = _greedy_order(scopes, kept, sizes, _cells)
    return min(quick, _greedy_order(scopes, kept, sizes, _fill)) if quick.work > _WORTH_PLANNING else quick


def sum_product(
    factors: Sequence[Factor],
    kept: Sequence[int],
    sizes: Mapping[int, int],
    *,
    modulus: int | None = None,
    order: Sequence[int] | None = None,
) -> WeightTable:
    """Return the product of conditional probability tables, summed over all nodes of `sizes` but `kept`.

    The result has one axis for each kept node, in order. The tables hold floats, fractions, or 64-bit
    integers modulo a `modulus` below 2^31. With fractions, each summed node must have its own table among
    the factors. Then no partial sum exceeds 1, so a denominator bounds its weights.

    Raises
    ------
    LimitError
        Before any work, if a table on the way would be too large. A caller that gives the `order` sees to
        this itself.
    """
    if order is None:
        check_size("the answer", [sizes[node] for node in kept])
        _, order, widest = plan([nodes for nodes, _ in factors], kept, sizes)
        check_size("summing out the other nodes", widest)
    return _Buckets(factors, order, kept, sizes, modulus).total(forget=True)


def derivatives(
    factors: Sequence[Factor],
    count: int,
    kept: Sequence[int],
    sizes: Mapping[int, int],
    *,
    modulus: int,
    order: Sequence[int],
) -> tuple[NDArray[Any], list[NDArray[Any]]]:
    """Return `sum_product`, and its derivative by each cell of the first `count` factors.

    A derivative has the factor's summed axes, in their order there, and then the kept ones. Together they
    cost about three more sums, since one pass back through the same steps gives them all.
    """
    buckets = _Buckets(factors, order, kept, sizes, modulus)
    total = buckets.total(forget=False)
    outside = buckets.outside()
    found = []
    for number, (nodes, _) in enumerate(factors[:count]):
        axes = [buckets.rank[node] for node in (*(node for node in nodes if node not in kept), *kept)]
        ascending = sorted(axes)
        array = np.broadcast_to(outside[number], [buckets.size_at[axis] for axis in ascending])
        found.append(array.transpose([ascending.index(axis) for axis in axes]))
    return total.weights, found


def reduced(array: NDArray[Any], modulus: int) -> NDArray[Any]:
    """Return integers modulo a number, overwriting them."""
    if array.size < _WORTH_DIVIDING:
        array %= modulus
    else:
        multiples = array // modulus
        multiples *= modulus
        array -= multiples
    return array


class _Buckets:
    """Tables, each filed under the first of its nodes to be summed out. Axes are ranks in that order.

    The tables are numbered: first the factors, then the sum of each bucket. The last bucket is not summed.
    """

    def __init__(
        self,
        factors: Sequence[Factor],
        order: Sequence[int],
        kept: Sequence[int],
        sizes: Mapping[int, int],
        modulus: int | None,
    ) -> None:
        self.rank = {node: place for place, node in enumerate([*order, *kept])}
        self.size_at = [sizes[node] for node in self.rank]
        self._modulus, self._kept = modulus, range(len(order), len(self.rank))
        self._buckets: list[dict[int, Factor]] = [{} for _ in range(len(order) + 1)]
        self._factors = len(factors)
        for number, (nodes, table) in enumerate(factors):
            axes = [self.rank[node] for node in nodes]
            if axes != (ascending := sorted(axes)):
                table = WeightTable(
                    table.weights.transpose([axes.index(a) for a in ascending]), table.denominator
                )
            self._file(number, ascending, table)

    def _file(self, number: int, axes: Sequence[int], table: WeightTable) -> None:
        self._buckets[min(axes[0], self._kept.start) if axes else -1][number] = axes, table

    def total(self, *, forget: bool) -> WeightTable:
        """Sum out each node in turn."""
        for number, bucket in enumerate(self._buckets[:-1], self._factors):
            axes = sorted({axis for scope, _ in bucket.values() for axis in scope})
            self._file(number, axes[1:], self._multiply(bucket, axes, sum_first=True))
            if forget:
                bucket.clear()
        product = self._multiply(self._buckets[-1], self._kept, sum_first=False)
        if product.weights.shape == (shape := tuple(self.size_at[self._kept.start :])):
            return product
        return WeightTable(np.broadcast_to(product.weights, shape), product.denominator)

    def outside(self) -> dict[int, NDArray[Any]]:
        """Return for each factor the sum of the product of all others, on its own axes and the kept ones."""
        assert self._modulus is not None
        found: dict[int, NDArray[Any]] = {}
        for number, bucket in reversed(list(enumerate(self._buckets, self._factors))):
            axes = sorted({axis for scope, _ in bucket.values() for axis in scope}.union(self._kept))
            arrays = self._aligned(bucket, axes)
            before = [found.pop(number)[None] if number in found else np.ones([1] * len(axes), np.int64)]
            for array in arrays[:-1]:
                before.append(reduced(before[-1] * array, self._modulus))
            after = None
            for (member, (scope, _)), array in reversed(list(zip(bucket.items(), arrays, strict=True))):
                others = before.pop() if after is None else reduced(before.pop() * after, self._modulus)
                summed = tuple(
                    i for i, axis in enumerate(axes) if axis not in scope and axis not in self._kept
                )
                found[member] = reduced(others.sum(axis=summed), self._modulus) if summed else others
                if before:
                    after = array if after is None else reduced(after * array, self._modulus)
        return found

    def _aligned(self, bucket: Mapping[int, Factor], axes: Sequence[int]) -> list[NDArray[Any]]:
        size_at = self.size_at
        return [
            t.weights.reshape([size_at[a] if a in scope else 1 for a in axes]) for scope, t in bucket.values()
        ]

    def _multiply(self, bucket: Mapping[int, Factor], axes: Sequence[int], *, sum_first: bool) -> WeightTable:
        denominator = math.prod([table.denominator for _, table in bucket.values()])
        arrays, modulus = self._aligned(bucket, axes), self._modulus
        if not arrays:
            return WeightTable(np.ones([1] * len(axes), dtype=np.int64))
        if (dtype := integer_type(denominator)) is object:
            arrays = [array.astype(object, copy=False) for array in arrays]
        cells = math.prod([self.size_at[axis] for axis in axes])
        would_overflow = modulus is not None and sum_first and self.size_at[axes[0]] * modulus**2 >= 2**63
        while len(arrays) > (1 if would_overflow else 2):
            _merge_two(arrays, carefully=cells > _WORTH_BLAS)
            if modulus:
                arrays[-1] = reduced(arrays[-1], modulus)
        if len(arrays) == 1 and not sum_first:
            return WeightTable(arrays[0], denominator)
        if len(arrays) == 1:
            result = arrays[0].sum(axis=0)
        elif not sum_first:
            result = arrays[0] * arrays[1]
        else:
            # Matrix products pay for their set-up only when each table has axes that the other lacks.
            is_large = cells > max(_WORTH_BLAS, arrays[0].size, arrays[1].size)
            result = np.einsum(
                "i...,i...->...", *arrays, optimize=is_large and dtype is not object and not modulus
            )
        result = np.asarray(result, dtype=object if dtype is object else None)
        return WeightTable(reduced(result, modulus) if modulus else result, denominator)


def _merge_two(arrays: list[NDArray[Any]], *, carefully: bool) -> None:
    """Replace two arrays by their product: with care, the smallest and the partner that keeps it least."""
    if not carefully:
        arrays.append(arrays.pop() * arrays.pop())
        return
    arrays.sort(key=lambda array: -array.size)
    smallest = arrays.pop()
    sizes = [math.prod(map(max, smallest.shape, array.shape)) for array in arrays]
    arrays.append(smallest * arrays.pop(sizes.index(min(sizes))))


def _greedy_order(
    scopes: Sequence[Sequence[int]], kept: Sequence[int], sizes: Mapping[int, int], score: _Score
) -> Plan:
    """Take the node of least score each time."""
    neighbours: _Neighbours = {node: {node} for node in sizes}
    for nodes in scopes:
        for node in nodes:
            neighbours[node].update(nodes)
    scores = {node: score(node, neighbours, sizes) for node in sizes.keys() - kept}
    queue = sorted((value, node) for node, value in scores.items())
    work, most, order, widest = 0, 0, [], [1]
    while scores:
        value, node = heapq.heappop(queue)
        if scores.get(node) != value:
            continue
        del scores[node]
        order.append(node)
        work += (cells := _cells(node, neighbours, sizes))
        joined = neighbours.pop(node)
        if cells > most:
            most, widest = cells, [sizes[other] for other in joined]
            if cells > 2**40:
                return Plan(math.inf, order, widest)
        for other in joined:
            if other != node:
                neighbours[other] |= joined
                neighbours[other].remove(node)
        for other in joined:
            if other in scores:
                scores[other] = score(other, neighbours, sizes)
                heapq.heappush(queue, (scores[other], other))
    return Plan(work, order, widest)


def _cells(node: int, neighbours: _Neighbours, sizes: Mapping[int, int]) -> int:
    return math.prod([sizes[other] for other in neighbours[node]])


def _fill(node: int, neighbours: _Neighbours, sizes: Mapping[int, int]) -> int:
    """Return the weight of the links that summing out `node` would add between its neighbours."""
    around = neighbours[node]
    return sum(sizes[one] * sizes[other] for one in around for other in around - neighbours[one])
