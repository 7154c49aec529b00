"""Partitions elimination: summing nodes out of a product of tables without forming the product."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.sets.probability.tables import MAX_CELLS, Table, check_size, integer_type

__all__ = ["Factor", "sum_product"]

Factor: TypeAlias = tuple[Sequence[int], Table]
"""A table, and the node that each of its axes stands for."""
_Neighbours: TypeAlias = dict[int, set[int]]
_Score: TypeAlias = Callable[[int, _Neighbours, Mapping[int, int]], int]

_WORTH_PLANNING = 2**17  # Cells of work past which a slower, better choice of order pays.
_WORTH_BLAS = 2**14


def sum_product(
    factors: Sequence[Factor],
    kept: Sequence[int],
    sizes: Mapping[int, int],
    *,
    modulus: int | None = None,
    max_cells: int = MAX_CELLS,
) -> Table:
    """Return the product of conditional probability tables, summed over all nodes of `sizes` but `kept`.

    The result has one axis for each kept node, in order. The tables hold floats, fractions, or 64-bit
    integers modulo a `modulus` below 2^31. With fractions, each summed node must have its own table among
    the factors. Then no partial sum exceeds 1, so a denominator bounds its weights.

    Raises
    ------
    LimitError
        Before any work, if a table on the way would have more than `max_cells` cells.
    """
    check_size("the answer", [sizes[node] for node in kept], max_cells)
    order = _elimination_order(factors, kept, sizes, max_cells)
    rank = {node: place for place, node in enumerate([*order, *kept])}
    size_at = [sizes[node] for node in rank]
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]

    def file(axes: Sequence[int], table: Table) -> None:
        buckets[min(axes[0], len(order)) if axes else -1].append((axes, table))

    for nodes, table in factors:
        axes = [rank[node] for node in nodes]
        if axes != (ascending := sorted(axes)):
            table = Table(table.weights.transpose([axes.index(a) for a in ascending]), table.denominator)
        file(ascending, table)
    for bucket in buckets[:-1]:
        axes = sorted({axis for scope, _ in bucket for axis in scope})
        file(axes[1:], _multiply(bucket, axes, size_at, modulus, sum_first=True))
        bucket.clear()
    product = _multiply(buckets[-1], range(len(order), len(rank)), size_at, modulus, sum_first=False)
    if product.weights.shape == (shape := tuple(size_at[len(order) :])):
        return product
    return Table(np.broadcast_to(product.weights, shape), product.denominator)


def _multiply(
    bucket: list[Factor], axes: Sequence[int], size_at: Sequence[int], modulus: int | None, *, sum_first: bool
) -> Table:
    denominator = math.prod([table.denominator for _, table in bucket])
    arrays = [t.weights.reshape([size_at[a] if a in scope else 1 for a in axes]) for scope, t in bucket]
    if not arrays:
        return Table(np.ones([1] * len(axes), dtype=np.int64))
    if (dtype := integer_type(denominator)) is object:
        arrays = [array.astype(object, copy=False) for array in arrays]
    cells = math.prod([size_at[axis] for axis in axes])
    # A sum of products of residues would overflow, so each product is reduced before the sum.
    while len(arrays) > (1 if modulus else 2):
        _merge_two(arrays, carefully=cells > _WORTH_BLAS)
        if modulus:
            arrays[-1] %= modulus
    if len(arrays) == 1:
        result = arrays[0].sum(axis=0) if sum_first else arrays[0]
        if modulus and sum_first:
            result %= modulus
    elif not sum_first:
        result = arrays[0] * arrays[1]
    else:
        # Matrix products pay for their set-up only when each table has axes that the other lacks.
        use_blas = dtype is not object and cells > max(_WORTH_BLAS, arrays[0].size, arrays[1].size)
        result = np.einsum("i...,i...->...", *arrays, optimize=use_blas)
    return Table(np.asarray(result, dtype=object if dtype is object else None), denominator)


def _merge_two(arrays: list[NDArray[Any]], *, carefully: bool) -> None:
    """Replace two arrays by their product: with care, the smallest and the partner that keeps it least."""
    if not carefully:
        arrays.append(arrays.pop() * arrays.pop())
        return
    arrays.sort(key=lambda array: -array.size)
    smallest = arrays.pop()
    sizes = [math.prod(map(max, smallest.shape, array.shape)) for array in arrays]
    arrays.append(smallest * arrays.pop(sizes.index(min(sizes))))


def _elimination_order(
    factors: Sequence[Factor], kept: Sequence[int], sizes: Mapping[int, int], max_cells: int
) -> list[int]:
    if len(kept) == len(sizes):
        return []
    work, order, widest = _greedy_order(factors, kept, sizes, _cells)
    if work > _WORTH_PLANNING:
        work, order, widest = min((work, order, widest), _greedy_order(factors, kept, sizes, _fill))
    check_size("summing out the other nodes", widest, max_cells)
    return order


def _greedy_order(
    factors: Sequence[Factor], kept: Sequence[int], sizes: Mapping[int, int], score: _Score
) -> tuple[float, list[int], list[int]]:
    """Take the node of least score each time. Return the work, the order and the largest table's shape."""
    neighbours: _Neighbours = {node: {node} for node in sizes}
    for nodes, _ in factors:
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
                return math.inf, order, widest
        for other in joined:
            if other != node:
                neighbours[other] |= joined
                neighbours[other].remove(node)
        for other in joined:
            if other in scores:
                scores[other] = score(other, neighbours, sizes)
                heapq.heappush(queue, (scores[other], other))
    return work, order, widest


def _cells(node: int, neighbours: _Neighbours, sizes: Mapping[int, int]) -> int:
    return math.prod([sizes[other] for other in neighbours[node]])


def _fill(node: int, neighbours: _Neighbours, sizes: Mapping[int, int]) -> int:
    """Return the weight of the links that summing out `node` would add between its neighbours."""
    around = neighbours[node]
    return sum(sizes[one] * sizes[other] for one in around for other in around - neighbours[one])
