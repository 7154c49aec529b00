"""Probabilities in a network model, at random weights modulo a prime.

Each probability is a polynomial in the weights of the factors' values. X is orthogonal to Y given Z exactly
when P(x, y, z) P(z) - P(x, z) P(y, z) is the zero polynomial, over any field. A value other than zero proves
a dependence. A polynomial of degree d that is not zero vanishes at a random point with chance at most
d / PRIME (Schwartz 1980), and several draws multiply those chances.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.deadline import Deadline
from factored.base.errors import LimitError
from factored.databases.networks.wiring import Wiring
from factored.lattice.ground import Indices, Mask
from factored.sets.probability.elimination import Factor, Plan, derivatives, plan, reduced, sum_product
from factored.sets.probability.tables import WeightTable

__all__ = ["MAX_TABLE_CELLS", "PRIME", "Draws", "Products", "Residues", "Term"]

Residues: TypeAlias = NDArray[np.int64]

PRIME = 2**30 - 35  # Eight products of residues can be added up in 64 bits.
MAX_TABLE_CELLS = 2**20
"""The most joint values of the nodes that one step of elimination may hold together."""

_CELLS_AT_A_TIME = 2**24  # More products than this allows are worked out in parts.
_NARROW = 2**15  # Up to this many cells, one order of elimination serves for every part of the network.
_CELLS_IN_A_STEP = 10_000  # What numpy can do in the time that Python takes to ask for it.
_DRAW, _PRODUCT = -1, -2


class Term(NamedTuple):
    """What to take the expected value of: random functions of some readings, on an event.

    It is the product of one function of each reading in `left`, of another of each in `right`, and of the
    indicator that each reading in `event` has its value there.
    """

    left: tuple[int, ...]
    right: tuple[int, ...]
    event: tuple[tuple[int, int], ...]


class Products(NamedTuple):
    """Terms, as matrices with a row for each of `readings` and a column for each term.

    `functions` has bit 0 for left and bit 1 for right. `values` is the value in the event, or -1.
    """

    readings: Indices
    functions: Indices
    values: Indices

    @staticmethod
    def of(terms: Sequence[Term]) -> "Products":
        """Return some terms as matrices. An event gives each reading at most one value."""
        functions: dict[int, list[int]] = {}
        values: dict[int, list[int]] = {}
        for reading in sorted({r for left, right, event in terms for r in (*left, *right, *dict(event))}):
            functions[reading], values[reading] = [0] * len(terms), [-1] * len(terms)
        for column, (left, right, event) in enumerate(terms):
            for bit, side in ((1, left), (2, right)):
                for reading in side:
                    functions[reading][column] |= bit
            for reading, value in event:
                values[reading][column] = value
        matrices = (
            np.array(list(rows.values()), np.intp).reshape(-1, len(terms)) for rows in (functions, values)
        )
        return Products(np.array(list(functions), dtype=np.intp), *matrices)

    @property
    def used(self) -> Mask:
        """Whether each reading occurs in each term."""
        return (self.functions > 0) | (self.values >= 0)

    def part(self, columns: Indices) -> "Products":
        """Return some of the terms."""
        rows = np.flatnonzero(self.used[:, columns].any(axis=1))
        cells = np.ix_(rows, columns)
        return Products(self.readings[rows], self.functions[cells], self.values[cells])


class _Part(NamedTuple):
    columns: Indices
    nodes: list[int]
    factors: list[Factor]
    sizes: dict[int, int]
    order: list[int]


class Draws:
    """Enough random weightings of a network that a zero in all of them is wrong with chance below 2^-bits.

    Attributes
    ----------
    count
        The number of draws.
    cells
        A measure of the work done so far: the cells of tables computed, and so many for each step.
    """

    def __init__(self, wiring: Wiring, seed: int, bits: int, deadline: Deadline) -> None:
        self._wiring, self._random, self.deadline = wiring, np.random.default_rng(seed), deadline
        degree = 2 * (len(wiring.nodes) + len(wiring.simple))
        tests_in_one_answer = wiring.first_factor[-1] + len(wiring.nodes) + 1
        self.count = math.ceil((bits + math.log2(2 * tests_in_one_answer)) / math.log2(PRIME / degree))
        self.cells = 0.0
        self._weights: dict[int, WeightTable] = {}
        self._functions: dict[int, Residues] = {}

    def expectations(self, products: Products, draws: int) -> Residues:
        """Return the expected value of each term, along the second axis, in the first so many draws."""
        found = np.empty((draws, products.values.shape[1]), dtype=np.int64)
        for part in self._parts(products, np.arange(found.shape[1]), draws, passes=1):
            total = sum_product(part.factors, (_DRAW, _PRODUCT), part.sizes, modulus=PRIME, order=part.order)
            found[:, part.columns] = total.weights
        return found

    def histories(self, readings: Sequence[int], event: tuple[tuple[int, int], ...]) -> list[int]:
        """Return each history given an event: the factors whose weights change a reading's chances there."""
        terms = [Term((), (), event), *(Term((reading,), (), event) for reading in readings)]
        first_factor = self._wiring.first_factor
        totals = np.empty((self.count, len(terms)), dtype=np.int64)
        changes = np.zeros((first_factor[-1], self.count, len(terms)), dtype=np.int64)
        for part in self._parts(Products.of(terms), np.arange(len(terms)), self.count, passes=4):
            totals[:, part.columns], slopes = derivatives(
                part.factors, len(part.nodes), (_DRAW, _PRODUCT), part.sizes, modulus=PRIME, order=part.order
            )
            for number, slope in zip(part.nodes, slopes, strict=True):
                if (node := self._wiring.nodes[number]).factors:
                    rows = slope.reshape(-1, node.size, *slope.shape[-2:])[list(node.factors)]
                    along = reduced(rows * self._directions[number][..., None], PRIME).sum(axis=1)
                    changes[first_factor[number] : first_factor[number + 1], :, part.columns] = along % PRIME
        # The quotient rule, for the expected value given the event.
        moves = np.count_nonzero((changes * totals[:, :1] - changes[..., :1] * totals) % PRIME, axis=1) > 0
        packed = np.packbits(moves.T[1:], axis=1, bitorder="little")
        return [int.from_bytes(row.tobytes(), "little") for row in packed]

    @cached_property
    def _directions(self) -> list[Residues]:
        """For each node and each of its factors, a random change of the weights that keeps their sum."""
        return [self._drawn(node.allowed[list(node.factors)], 0) for node in self._wiring.nodes]

    def _drawn(self, allowed: Mask, total: int) -> Residues:
        """Return for each row and each draw random weights on the allowed values, with a given sum."""
        weights = self._random.integers(PRIME, size=(*allowed.shape, self.count)) * allowed[..., None]
        first = np.arange(len(allowed)), allowed.argmax(axis=1)
        weights[first] += total - weights.sum(axis=1)
        return weights % PRIME

    def _parts(self, products: Products, columns: Indices, draws: int, passes: int) -> Iterator[_Part]:
        """Yield the tables to multiply, for all the terms or for groups that are cheaper one by one."""
        self.deadline.check()
        readings = products.readings.tolist()
        nodes = self._wiring.ancestors(readings)
        work, order, widest = self._plan(nodes, readings)
        is_too_wide = math.prod(widest) > MAX_TABLE_CELLS
        if len(columns) > 1 and (is_too_wide or work * draws * len(columns) * passes > _CELLS_AT_A_TIME):
            depths = np.array([max(self._wiring.simple[r].arguments, default=0) for r in readings], np.intp)
            by_depth = np.argsort((products.used * depths[:, None]).max(axis=0, initial=0), kind="stable")
            for half in np.array_split(by_depth, 2):
                yield from self._parts(products.part(half), columns[half], draws, passes)
            return
        if is_too_wide:
            raise LimitError(
                f"the model is too tangled to check: that needs a table over {len(widest)} nodes with "
                f"2^{math.log2(math.prod(widest)):.0f} cells, and the limit is {MAX_TABLE_CELLS:,}"
            )
        factors = [self._table(node, draws) for node in nodes]
        factors += map(self._evidence, readings, products.functions, products.values, [draws] * len(readings))
        sizes = {node: self._wiring.nodes[node].size for node in nodes} | {
            _DRAW: draws,
            _PRODUCT: len(columns),
        }
        self.cells += passes * (work * draws * len(columns) + _CELLS_IN_A_STEP * len(factors))
        yield _Part(columns, nodes, factors, sizes, order)

    def _plan(self, nodes: Sequence[int], readings: Sequence[int]) -> Plan:
        if (whole := self._whole_plan).work > _NARROW:
            return self._planned(nodes, readings)
        inside = set(nodes)
        return whole._replace(order=[node for node in whole.order if node in inside])

    @cached_property
    def _whole_plan(self) -> Plan:
        return self._planned(range(len(self._wiring.nodes)), range(len(self._wiring.readings)))

    def _planned(self, nodes: Sequence[int], readings: Sequence[int]) -> Plan:
        wiring = self._wiring
        scopes = [(*wiring.parents[n], n) for n in nodes] + [wiring.simple[r].arguments for r in readings]
        return plan(scopes, (), {node: wiring.nodes[node].size for node in nodes})

    def _table(self, number: int, draws: int) -> Factor:
        nodes, family = self._wiring.nodes, (*self._wiring.parents[number], number)
        node, shape = nodes[number], [nodes[member].size for member in family]
        if not node.factors:
            return family, WeightTable(node.allowed.astype(np.int64).reshape(shape))
        if number not in self._weights:
            self._weights[number] = WeightTable(self._drawn(node.allowed, 1).reshape(*shape, -1))
        return (*family, _DRAW), WeightTable(self._weights[number].weights[..., :draws])

    def _evidence(self, reading: int, functions: Indices, values: Indices, draws: int) -> Factor:
        function, arguments = self._wiring.simple[reading]
        if reading not in self._functions:
            drawn = self._functions[reading] = self._random.integers(
                PRIME, size=(function.size, self.count, 4)
            )
            drawn[..., 0], drawn[..., 3] = 1, drawn[..., 1] * drawn[..., 2] % PRIME
        weights = self._functions[reading][:, :draws].take(functions, axis=2)
        if values.max() >= 0:
            weights *= ((values < 0) | (values == np.arange(function.size)[:, None]))[:, None]
        return (*arguments, _DRAW, _PRODUCT), WeightTable(weights[function.table])
