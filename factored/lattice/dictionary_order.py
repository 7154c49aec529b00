"""Listing, ranking and unranking words in dictionary order.

Partitions and factorizations are both written as words, with one symbol for each element. A kind of
`Words` says which symbols may come next and how many ways there are to finish; the rest is done here.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

__all__ = ["Batch", "Words", "rank_of", "word_at", "word_batches"]

Batch: TypeAlias = NDArray[np.signedinteger[Any]]

_LONGEST_ENDING = 24
_ENDINGS_KEPT = 2048


class Words(ABC):
    """Words of one length, read by a machine whose states are hashable and have no dead end."""

    length: int
    symbols: int
    """Every symbol is below this."""
    start: Any

    @abstractmethod
    def runs(self, state: Any) -> Iterable[Sequence[int]]:
        """Return the possible next symbols, ascending, in runs that leave equally many ways to finish."""

    @abstractmethod
    def after(self, state: Any, symbol: int) -> Any:
        """Return the state that a symbol leads to."""

    @abstractmethod
    def ways(self, state: Any) -> int:
        """Return the number of ways to finish the word."""

    def count(self) -> int:
        """Return the number of words."""
        return self.ways(self.start)

    def draw(self, generator: random.Random) -> Sequence[int]:
        """Return a word, each as likely as any other."""
        return word_at(self, generator.randrange(self.count()))

    @property
    def dtype(self) -> np.dtype[Any]:
        """The smallest signed type that holds the symbols, and their number."""
        return np.min_scalar_type(-self.symbols - 1)


def rank_of(kind: Words, word: Iterable[int]) -> int:
    """Return how many words come before `word`, which must be of that kind."""
    state, rank = kind.start, 0
    for symbol in word:
        for run in kind.runs(state):
            each = kind.ways(kind.after(state, run[0]))
            if symbol <= run[-1]:
                rank += each * run.index(symbol)
                break
            rank += each * len(run)
        state = kind.after(state, symbol)
    return rank


def word_at(kind: Words, rank: int) -> list[int]:
    """Return the word that has `rank` words before it."""
    state, word = kind.start, []
    for _ in range(kind.length):
        for run in kind.runs(state):
            each = kind.ways(kind.after(state, run[0]))
            if rank < each * len(run):
                place, rank = divmod(rank, each)
                word.append(run[place])
                break
            rank -= each * len(run)
        state = kind.after(state, word[-1])
    return word


def word_batches(kind: Words, start: int, size: int) -> Iterator[Batch]:
    """Yield the words from rank `start` on, as the columns of fresh arrays of fewer than ``2 * size``."""
    pieces: list[tuple[Batch, Batch]] = []
    total = 0
    for beginning, endings in _pieces(kind, start, size):
        pieces.append((np.array(beginning, dtype=endings.dtype), endings))
        total += endings.shape[1]
        if total >= size or len(pieces) >= 256:
            yield _joined(pieces)
            pieces, total = [], 0
    if pieces:
        yield _joined(pieces)


def _pieces(kind: Words, start: int, size: int) -> Iterator[tuple[list[int], Batch]]:
    """Walk the beginnings of words, going deeper only until all the endings fit in one table.

    Many beginnings lead to one state and share its table, so most words cost only a copy.
    """
    dtype = kind.dtype

    def steps(state: Any, least: int = 0) -> Iterator[tuple[int, Any]]:
        symbols = (symbol for run in kind.runs(state) for symbol in run if symbol >= least)
        return ((symbol, kind.after(state, symbol)) for symbol in symbols)

    @lru_cache(maxsize=_ENDINGS_KEPT)
    def endings(state: Any, length: int) -> Batch | None:
        if not length:
            return np.empty((0, 1), dtype=dtype)
        pieces, total = [], 0
        for symbol, following in steps(state):
            table = endings(following, length - 1)
            if table is None or (total := total + table.shape[1]) > size:
                return None
            pieces.append((np.array([symbol], dtype=dtype), table))
        return _joined(pieces)

    word = word_at(kind, start) if start else []
    state, untried = kind.start, []
    for symbol in word:
        untried.append(steps(state, symbol + 1))
        state = kind.after(state, symbol)
    try:
        while True:
            missing = kind.length - len(word)
            if missing <= _LONGEST_ENDING and (table := endings(state, missing)) is not None:
                yield word, table
            else:
                untried.append(steps(state))
            while untried and (step := next(untried[-1], None)) is None:
                untried.pop()
            if not untried:
                return
            assert step is not None
            word[len(untried) - 1 :], state = [step[0]], step[1]
    finally:
        endings.cache_clear()  # It refers to itself, so it would otherwise wait for the collector.


def _joined(pieces: Sequence[tuple[Batch, Batch]]) -> Batch:
    length = sum(map(len, pieces[0]))
    words = np.empty((length, sum(table.shape[1] for _, table in pieces)), dtype=pieces[0][1].dtype)
    stop = 0
    for beginning, table in pieces:
        start, stop = stop, stop + table.shape[1]
        words[: len(beginning), start:stop] = beginning[:, None]
        words[len(beginning) :, start:stop] = table
    return words
