"""Partitions as restricted growth words: each element joins an open block, or opens the next one."""

import itertools
import math
import operator
import random
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from factored.base.errors import LimitError
from factored.lattice.dictionary_order import Words
from factored.lattice.labels import encode
from factored.lattice.urns import bell, stirling, throw, throw_with_blocks

__all__ = ["MAX_COUNTED", "EqualBlocks", "GrowthWords"]

MAX_COUNTED = 4096
"""The most elements whose partitions are counted, ranked or sampled."""


class GrowthWords(Words):
    """The ways to split each of some groups of consecutive positions, into `blocks` blocks in all or any.

    Labels start again from 0 in each group. A state is the position, the number of blocks open in its
    group, and how many more splits must be made (always 0 if any number will do).
    """

    def __init__(self, groups: Sequence[int], blocks: int | None) -> None:
        self.length, self.symbols = sum(groups), max(groups, default=0)
        self._groups = groups
        self._ends = list(itertools.accumulate(groups))
        self._group_at = [group for group, size in enumerate(groups) for _ in range(size)]
        self._blocks = blocks
        self._cost = int(blocks is not None)  # What opening a block takes from the splits to be made.
        self._splits = 0 if blocks is None else blocks - len(groups)
        self.start = (0, 0, self._splits)
        self._column = lru_cache(maxsize=32)(self._make_column)
        self._first_column = lru_cache(maxsize=32)(self._make_first_column)

    def runs(self, state: tuple[int, int, int]) -> Iterable[Sequence[int]]:
        position, opened, splits = state
        later_chances = self.length - position - len(self._groups) + self._group_at[position]
        if opened and splits <= later_chances:
            yield range(opened)
        if not opened or splits >= self._cost:
            yield (opened,)

    def after(self, state: tuple[int, int, int], symbol: int) -> tuple[int, int, int]:
        position, opened, splits = state
        if symbol == opened:
            if opened:  # A group's first block is no split.
                splits -= self._cost
            opened += 1
        ends_group = position + 1 == self._ends[self._group_at[position]]
        return position + 1, 0 if ends_group else opened, splits

    def ways(self, state: tuple[int, int, int]) -> int:
        position, opened, splits = state
        if position == self.length:
            return 1
        _check_countable(self.symbols)
        group = self._group_at[position]
        budget = splits + self._cost * max(opened - 1, 0)
        return self._column(group, budget, opened)[self._ends[group] - position]

    def count(self) -> int:
        _check_countable(self.symbols)
        if self._blocks is None:
            return math.prod(map(bell, self._groups))
        return stirling(self.length, self._blocks) if len(self._groups) == 1 else super().count()

    def draw(self, generator: random.Random) -> Sequence[int]:
        if self._blocks is None:
            throws = [throw(size, generator) for size in self._groups]
        elif len(self._groups) == 1:
            throws = [throw_with_blocks(self.length, self._blocks, generator)]
        else:
            return super().draw(generator)
        return [label for thrown in throws for label in encode(thrown).tolist()]

    # With r positions left in a group and m blocks open, W(r, m) = m W(r - 1, m) + W(r - 1, m + 1). A walk
    # only ever raises m, so each column W(., m) is made from the one before, and the table is never held.

    def _make_column(self, group: int, budget: int, opened: int) -> list[int]:
        if not opened:
            return self._first_column(group, budget)
        before = self._column(group, budget, opened - 1)
        return [longer - (opened - 1) * shorter for shorter, longer in itertools.pairwise(before)]

    def _make_first_column(self, group: int, budget: int) -> list[int]:
        return self._ways_by_length(self._groups[group], budget, self._later_ways[group])

    @cached_property
    def _later_ways(self) -> list[list[int]]:
        """For each group and number of splits, the ways to make them in the groups after it."""
        later = [[1] + [0] * self._splits]
        for size in self._groups[:0:-1]:
            here = _stirling_row(size, self._splits + 1)[1:] if self._cost else [bell(size)]
            later.append([sum(map(operator.mul, here, later[-1][n::-1])) for n in range(self._splits + 1)])
        return later[::-1]

    def _ways_by_length(self, size: int, budget: int, later: Sequence[int]) -> list[int]:
        most = min(size, budget + 1) if self._cost else size
        row = [0] + [later[budget - self._cost * splits] for splits in range(most)]
        column = [0]
        for left in range(size, 0, -1):
            pairs = itertools.pairwise([*row, 0][: left + 1])
            row = [opened * stay + grow for opened, (stay, grow) in enumerate(pairs)]
            column.append(row[0])
        return column


class EqualBlocks(Words):
    """The partitions into `blocks` blocks of `size` elements. A state is the room in each open block."""

    def __init__(self, blocks: int, size: int) -> None:
        _check_countable(blocks * size)
        self.length, self.symbols, self.start = blocks * size, blocks, ()
        self._size = size

    def runs(self, state: tuple[int, ...]) -> Iterable[Sequence[int]]:
        rooms = (*state, self._size)[: self.symbols]
        usable = itertools.compress(range(len(rooms)), rooms)
        return (list(run) for _, run in itertools.groupby(usable, rooms.__getitem__))

    def after(self, state: tuple[int, ...], symbol: int) -> tuple[int, ...]:
        room = state[symbol] if symbol < len(state) else self._size
        return (*state[:symbol], room - 1, *state[symbol + 1 :])

    def ways(self, state: tuple[int, ...]) -> int:
        unopened = self.symbols - len(state)
        orders: int = math.prod(map(math.factorial, state)) * math.factorial(self._size) ** unopened
        return math.factorial(sum(state) + unopened * self._size) // (orders * math.factorial(unopened))

    def draw(self, generator: random.Random) -> Sequence[int]:
        places = generator.sample(range(self.length), self.length)
        return list(encode(place // self._size for place in places).tolist())


def _stirling_row(size: int, most: int) -> list[int]:
    """Return the numbers of partitions of `size` elements into 0, 1, ... and at most `most` blocks."""
    row = [1]
    for _ in range(size):
        pairs = itertools.pairwise([0, *row, 0][: most + 2])
        row = [fewer + blocks * same for blocks, (fewer, same) in enumerate(pairs)]
    return row


def _check_countable(size: int) -> None:
    if size > MAX_COUNTED:
        raise LimitError(f"counting the partitions of {size:,} elements is past the limit of {MAX_COUNTED:,}")
