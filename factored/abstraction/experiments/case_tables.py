"""Random experiments, written once and run either way: every outcome with its exact weight, or a sample."""

import copy
import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.causal.circuits.codecs import NodeColumn, row_labels
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count, first_positions
from factored.sets.probability.probabilities import totals

__all__ = ["MAX_BITS", "CaseTable", "CaseWeights", "RowAllowance", "TooLargeError", "Urn", "shares", "whole"]

MAX_BITS = 4096
"""The longest exact weight. Past it, weights are floats."""

CaseWeights: TypeAlias = NDArray[Any]
"""Relative weights: whole numbers (as Python's, where they are large), or floats."""

_MAX_TICKETS = 2**20


class TooLargeError(Exception):
    """The outcomes are too many to list, so they must be sampled."""


class RowAllowance:
    """How many rows an exact computation may still list: at one step, and in all. Wide rows count more."""

    def __init__(self, rows: int) -> None:
        self._at_once, self._left = rows, 8 * rows

    def spend(self, rows: int, columns: int) -> None:
        """Count rows that are about to be listed, or raise `TooLargeError`."""
        rows = rows * max(columns, 8) // 8
        self._left -= rows
        if rows > self._at_once or self._left < 0:
            raise TooLargeError


class Urn:
    """Weighted items in numbered blocks. A draw from a block gives one of its items."""

    def __init__(self, items: Indices, weights: CaseWeights, blocks: Indices | None = None) -> None:
        blocks = np.zeros(len(items), np.intp) if blocks is None else blocks
        order = np.argsort(blocks, kind="stable")
        self.items, self.blocks, self._weights = items[order], blocks[order], weights[order]
        self.sizes = np.bincount(blocks)
        self.starts = np.cumsum(self.sizes) - self.sizes

    @staticmethod
    def of_distinct(
        columns: Iterable[NodeColumn], counts: CaseWeights, blocks: Indices | None = None
    ) -> "Urn":
        """Return the urn of row numbers in which one row stands for all that have the same values."""
        rows = np.flatnonzero(counts)
        keys = [*columns] if blocks is None else [*columns, blocks]
        labels = row_labels((key[rows] for key in keys), len(rows))
        items = rows[first_positions(labels)]
        return Urn(items, totals(counts[rows], labels), None if blocks is None else blocks[items])

    @cached_property
    def weights(self) -> CaseWeights:
        """The items' weights, scaled so that every block has the same total."""
        if self._weights.dtype.kind == "f":
            sums = np.maximum(totals(self._weights, self.blocks), np.finfo(float).tiny)
            return np.asarray(self._weights / sums[self.blocks])
        divisors = np.zeros(len(self.sizes), self._weights.dtype)
        np.gcd.at(divisors, self.blocks, self._weights)
        reduced = self._weights // divisors[self.blocks]
        sums = np.maximum(totals(reduced, self.blocks), 1)
        common = 1
        for each in set(sums.tolist()):
            if (common := math.lcm(common, each)).bit_length() > MAX_BITS:
                return np.asarray(reduced / sums[self.blocks], dtype=np.float64)
        kind = np.int64 if common * len(sums) < 2**62 else object
        return np.asarray(reduced.astype(kind) * (common // sums.astype(kind))[self.blocks])

    def sample(self, rng: np.random.Generator, blocks: Indices | None, size: int) -> Indices:
        """Draw from each of `blocks`, or `size` times from block 0."""
        if self._tickets is None:
            blocks = np.zeros(size, np.intp) if blocks is None else blocks
            found = np.searchsorted(self._cumulative, blocks + rng.random(size), side="right")
            first = self.starts[blocks]
            drawn: Indices = self.items[np.clip(found, first, first + self.sizes[blocks] - 1)]
            return drawn
        each = self._tickets.shape[1]
        drawn = rng.integers(each, size=size)
        if blocks is not None:
            drawn += blocks * each
        return self._tickets.take(drawn)

    @cached_property
    def _tickets(self) -> Indices | None:
        """For each block, its items as often as their weights say, if that is a small table."""
        each = self.weights[self.blocks == self.blocks[0]].sum()
        if self.weights.dtype != np.int64 or int(each) * len(self.sizes) > max(_MAX_TICKETS, len(self.items)):
            return None
        tickets = np.zeros((len(self.sizes), each), np.intp)
        tickets[self.sizes > 0] = np.repeat(self.items, self.weights).reshape(-1, each)
        return tickets

    @cached_property
    def _cumulative(self) -> NDArray[np.float64]:
        filled = self.sizes > 0
        return np.asarray(np.cumsum(shares(self.weights) * filled.sum()) + np.cumsum(~filled)[self.blocks])


class CaseTable:
    """The outcomes of the draws made so far, as named columns.

    Given a `RowAllowance`, a draw lists every outcome, after merging rows that are equal in all columns: so
    deleting a column that is no longer needed keeps the rows few. Given a generator, it samples.
    """

    def __init__(self, source: RowAllowance | np.random.Generator, size: int = 1) -> None:
        self.source, self.size = source, size
        self.columns: dict[Any, NodeColumn] = {}
        self.weights: CaseWeights = np.ones(size, np.int64)
        self._log: list[tuple[Indices | None, dict[Any, Indices]]] = []

    def draw(self, label: Hashable, urn: Urn, block: Hashable | None = None) -> Indices:
        """Return an item for each row, from the block that the column `block` names. That column goes."""
        if isinstance(self.source, RowAllowance):
            self.merge()
        blocks = None if block is None else self.columns.pop(block)
        if not isinstance(self.source, RowAllowance):
            return self.note(label, urn.sample(self.source, blocks, self.size))
        blocks = np.zeros(self.size, np.intp) if blocks is None else blocks
        sizes = urn.sizes[blocks]
        if self.size > 1:  # A first draw lists only what the urn holds already.
            self.source.spend(int(sizes.sum()), len(self.columns))
        self.keep(np.repeat(np.arange(self.size), sizes))
        chosen = np.arange(self.size) + np.repeat(urn.starts[blocks] - (np.cumsum(sizes) - sizes), sizes)
        self.weights = _product(self.weights, urn.weights[chosen])
        return self.note(label, urn.items[chosen])

    def note(self, label: Hashable, items: Indices) -> Indices:
        """Record an item for each row, for `origin`."""
        self._log.append((None, {label: items}))
        return items

    def keep(self, rows: Indices) -> None:
        """Keep these rows, in this order."""
        self.columns = {name: column[rows] for name, column in self.columns.items()}
        self.weights, self.size = self.weights[rows], len(rows)
        self._log.append((rows, {}))

    def merge(self) -> None:
        """Let the first of equal rows stand for them all."""
        labels = row_labels(self.columns.values(), self.size)
        if block_count(labels) < self.size:
            weights = totals(self.weights, labels)
            self.keep(first_positions(labels))
            self.weights = weights

    def view(self, columns: dict[Any, NodeColumn]) -> "CaseTable":
        """Return the same outcomes, merged, with only these columns."""
        other = copy.copy(self)
        other.columns, other._log = columns, [*self._log]
        other.merge()
        return other

    def origin(self, row: int) -> dict[Any, int]:
        """Return the item of each draw in one outcome that `row` stands for."""
        found: dict[Any, int] = {}
        for earlier, drawn in reversed(self._log):
            found |= {label: int(items[row]) for label, items in drawn.items()}
            row = row if earlier is None else int(earlier[row])
        return found


def whole(numbers: Sequence[int]) -> CaseWeights:
    """Return whole numbers as weights whose sum cannot overflow."""
    return np.array(numbers, dtype=np.int64 if sum(numbers) < 2**62 else object)


def shares(weights: CaseWeights) -> NDArray[np.float64]:
    """Return weights as floats that add up to 1."""
    return np.asarray(weights / weights.sum(), dtype=np.float64)


def _product(first: CaseWeights, second: CaseWeights) -> CaseWeights:
    if "f" not in (first.dtype.kind, second.dtype.kind):
        first = first // np.gcd.reduce(first)
        bound = int(first.max()) * int(second.max())
        if bound.bit_length() <= MAX_BITS:
            kind = np.int64 if bound * len(first) < 2**62 else object
            return np.asarray(first.astype(kind, copy=False) * second.astype(kind, copy=False))
    return shares(first) * shares(second)
