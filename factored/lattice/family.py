"""What families of partitions and of factorizations share: order, ranks, ranges and samples."""

import bisect
import itertools
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from factored.base.errors import InputError, LimitError
from factored.lattice.count import Count, roughly, whole_number
from factored.lattice.dictionary_order import Batch, Words, rank_of, word_at, word_batches
from factored.lattice.ground import Ground

__all__ = ["MAX_HELD", "RankedFamily"]

MAX_HELD = 10**8
"""The most items that ``list`` may ask of a family. A loop may take any number."""

_BATCH_ITEMS = 40_320
_BATCH_LABELS = 2**20

Item = TypeVar("Item")


class RankedFamily(ABC, Generic[Item]):
    """Items on one ground set, in a fixed order, none of which is built until it is asked for."""

    _noun: str
    _ground: Ground

    @abstractmethod
    def _make_kinds(self) -> Sequence[Words]:
        """Return the kinds of words that, one kind after another, stand for the items."""

    @abstractmethod
    def _labels(self, kind: Any, words: Batch) -> Batch:
        """Return the batch for words that are given as columns."""

    @abstractmethod
    def _items(self, batch: Batch) -> Iterable[Item]:
        """Return the items of a batch."""

    @abstractmethod
    def _word(self, item: Item) -> tuple[int, Sequence[int]]:
        """Return the number of an item's kind and its word, or raise why it is not in the family."""

    def _check_listable(self) -> None:
        """Refuse to list or rank, in a family that can count and sample larger items than it can list."""

    @cached_property
    def _kinds(self) -> Sequence[Words]:
        return self._make_kinds()

    @cached_property
    def _first_ranks(self) -> list[int]:
        return [0, *itertools.accumulate(kind.count() for kind in self._kinds)]

    @property
    def count(self) -> Count:
        """The exact number of items."""
        return Count(self._first_ranks[-1])

    def rank(self, item: Item) -> Count:
        """Return how many items come before `item`.

        Raises
        ------
        InputError
            With the reason, if `item` is not in the family.
        """
        self._check_listable()
        index, word = self._word(item)
        return Count(self._first_ranks[index] + rank_of(self._kinds[index], word))

    def unrank(self, rank: int) -> Item:
        """Return the item that has `rank` items before it."""
        self._check_listable()
        if (rank := whole_number(rank, "a rank")) >= self.count:
            raise InputError(f"ranks are below {roughly(self.count)}, and {roughly(rank)} is not")
        index, rest = self._locate(rank)
        kind = self._kinds[index]
        return self._item(kind, word_at(kind, rest))

    def sample(self, count: int, *, seed: int | random.Random | None = None) -> list[Item]:
        """Return `count` items, each drawn exactly uniformly and independently of the others.

        Returns
        -------
        list
            The draws, with replacement. The same `seed` gives the same ones.

        Raises
        ------
        InputError
            If the family is empty.
        """
        if (count := whole_number(count, "the size of a sample")) > MAX_HELD:
            raise LimitError(f"a sample of {roughly(count)} is past the limit of {MAX_HELD:,}")
        if count and not self.count:
            raise InputError(f"there are no such {self._noun} to sample")
        if not isinstance(seed, random.Random):
            seed = random.Random(None if seed is None else whole_number(seed, "a seed"))
        return [self._draw(seed) for _ in range(count)]

    def items(self, start: int = 0, stop: int | None = None) -> Iterator[Item]:
        """Return an iterator over the items with ranks from `start` up to, but without, `stop`."""
        return self._stream(map(self._items, self.batches(start, stop)), start, stop)

    def batches(self, start: int = 0, stop: int | None = None) -> Iterator[Batch]:
        """Return the same as `items`, as label arrays of a few megabytes with one item at each index."""
        self._check_listable()
        start = whole_number(start, "start")
        wanted = None if stop is None else max(whole_number(stop, "stop") - start, 0)
        return self._stream([self._batches(start, wanted)], start, stop)

    def __iter__(self) -> Iterator[Item]:
        return self.items()

    def __length_hint__(self) -> int:
        return self._length_hint(0, None)

    def __contains__(self, item: Any) -> bool:
        try:
            self._word(item)
        except InputError:
            return False
        return True

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kinds"}

    def __repr__(self) -> str:
        return f"<{self._noun} of {self._ground.size:,} elements: {roughly(self.count)}>"

    def _draw(self, generator: random.Random) -> Item:
        kind = self._draw_kind(generator)
        return self._item(kind, kind.draw(generator))

    def _draw_kind(self, generator: random.Random) -> Any:
        """Return one of the kinds, with a chance in proportion to its number of words."""
        index, _ = self._locate(generator.randrange(self.count))
        return self._kinds[index]

    def _item(self, kind: Words, word: Sequence[int]) -> Item:
        (item,) = self._items(self._labels(kind, np.array(word, dtype=kind.dtype)[:, None]))
        return item

    def _locate(self, rank: int) -> tuple[int, int]:
        index = bisect.bisect_right(self._first_ranks, rank) - 1
        return index, rank - self._first_ranks[index]

    def _batches(self, start: int, wanted: int | None) -> Iterator[Batch]:
        first, start = self._locate(start) if start else (0, 0)
        size = max(1, min(_BATCH_ITEMS, _BATCH_LABELS // max(self._ground.size, 1), wanted or _BATCH_ITEMS))
        for kind in self._kinds[first:] if wanted != 0 else ():
            for words in word_batches(kind, start, size):
                yield self._labels(kind, words[:, :wanted])
                if wanted is not None and (wanted := wanted - words.shape[1]) <= 0:
                    return
            start = 0

    def _stream(self, parts: Iterable[Iterable[Any]], start: int, stop: int | None) -> Iterator[Any]:
        stream: Any = _Stream.from_iterable(parts)
        stream.hint = lambda: self._length_hint(start, stop)
        return stream  # type: ignore[no-any-return]

    def _length_hint(self, start: int, stop: int | None) -> int:
        """Refuse to fill a list that no memory holds; ``list`` and its kin ask for this before they start."""
        if stop is None or stop - start > MAX_HELD:
            wanted = (self.count if stop is None else min(stop, self.count)) - start
            if wanted > MAX_HELD:
                raise LimitError(
                    f"{roughly(wanted)} {self._noun} are too many to hold at once (the limit is "
                    f"{MAX_HELD:,}); loop over them, take a range of ranks, or sample"
                )
        return 0


class _Stream(itertools.chain[Any]):
    """An iterator with a length hint, whose ``next`` still runs no Python code."""

    hint: Callable[[], int]

    def __length_hint__(self) -> int:
        return self.hint()
