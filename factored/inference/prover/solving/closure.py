"""What follows from a factor's being outside some histories.

Call two events parallel when the ratio of their probabilities does not involve the factor. If the factor
is outside the history of a split, the blocks are parallel. Parallel events form a Boolean ring, and two
rings that share an event that occurs are one. See the closure law in proofs/laws.md.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from factored.base.deadline import Deadline
from factored.databases.events import Split
from factored.lattice.bitsets import union

__all__ = ["Reason", "Rings", "explain"]


class Rings:
    """The rings that some splits generate, among the outcomes that occur.

    Attributes
    ----------
    links
        The shared events whose occurrence the merges rest on.
    """

    def __init__(
        self, deadline: Deadline, occurring: int, splits: Iterable[Split] = (), *, trusted: int = -1
    ) -> None:
        self._deadline, self._occurring = deadline, occurring
        self._trusted = trusted
        self._cells: dict[int, list[int]] = {}  # The least events of each ring, by its greatest.
        self._homes: dict[int, set[int]] = {}
        self.links: list[int] = []
        self.update(splits)

    def update(self, splits: Iterable[Split]) -> None:
        """Make the blocks of each split parallel."""
        by_event: dict[int, list[int]] = {}
        for split in splits:
            cells = [cell for block in split if (cell := block & self._occurring)]
            if len(cells) > 1:
                others = by_event.get(whole := sum(cells))
                by_event[whole] = self._refined(cells, others) if others else cells
        # Large rings swallow small ones, which then need not be compared with each other.
        for whole in sorted(by_event, key=int.bit_count, reverse=True):
            self._join(whole, by_event[whole])
            self._homes.clear()

    def _refined(self, first: list[int], second: list[int]) -> list[int]:
        cells = []
        for start in range(0, len(first), 32):
            self._deadline.check()
            cells += [cell for a in first[start : start + 32] for b in second if (cell := a & b)]
        return cells

    def _join(self, whole: int, cells: list[int]) -> None:
        self._deadline.check()
        while True:
            for other_whole, other_cells in self._cells.items():
                for cell in cells:
                    if cell & other_whole == cell:
                        break
                else:
                    continue
                if self._linked(whole, cells, other_whole, other_cells):
                    break
            else:
                self._cells[whole] = cells
                return
            del self._cells[other_whole]
            first, second = [*cells, other_whole & ~whole], [*other_cells, whole & ~other_whole]
            cells = self._refined(first, second)
            whole |= other_whole

    def _linked(self, whole: int, cells: list[int], other_whole: int, other_cells: list[int]) -> bool:
        """Return whether two rings share an event, and note the greatest if its occurrence matters."""
        shared, previous = whole & other_whole, 0
        while shared != previous:
            previous = shared
            for cell in cells + other_cells:
                if 0 != cell & shared != cell:
                    shared &= ~cell
                    if not shared:
                        return False
        if shared not in (whole, other_whole):
            if not shared & self._trusted:
                return False
            self.links.append(shared)
        return True

    def holds(self, split: Split) -> bool:
        """Return whether the blocks of a split are parallel."""
        blocks = [part for block in split if (part := block & self._occurring)]
        if len(blocks) < 2:
            return True
        homes = self._rings_with(sum(blocks))
        for block in blocks[1:]:
            if not homes:
                break
            homes = homes & self._rings_with(block)
        return bool(homes)

    def _rings_with(self, event: int) -> set[int]:
        """Return the rings, by their greatest events, in which this is a union of cells."""
        homes = self._homes.get(event)
        if homes is None:
            self._deadline.check()
            homes = self._homes[event] = set()
            for whole, cells in self._cells.items():
                if event & whole == event:
                    for cell in cells:
                        if 0 != cell & event != cell:
                            break
                    else:
                        homes.add(whole)
        return homes


class Reason(NamedTuple):
    """An instance of the closure law."""

    premises: list[Split]
    absent: list[int]
    links: list[int]


def explain(deadline: Deadline, target: Split, premises: Sequence[Split], absent: Sequence[int]) -> Reason:
    """Return few premises and absent events from which the blocks of `target` are still parallel."""
    occurring = ~union(absent)
    event = sum(target)
    candidates = sorted(premises, key=lambda split: ((sum(split) ^ event) & occurring).bit_count())
    needed: list[Split] = []
    while not (rings := Rings(deadline, occurring, needed)).holds(target):
        for count, candidate in enumerate(candidates):
            rings.update([candidate])
            if rings.holds(target):
                needed.append(candidate)
                del candidates[count:]
                break
    touched = event | union(map(sum, needed))
    # Trying to drop the small events first leaves few, large ones.
    kept = sorted((part for part in absent if part & touched), key=int.bit_count)
    if Rings(deadline, -1, needed, trusted=occurring).holds(target):
        kept = []
    for part in list(kept):
        others = union(other for other in kept if other != part)
        if others & part == part or Rings(deadline, ~others, needed, trusted=occurring).holds(target):
            kept.remove(part)
    return Reason(needed, kept, Rings(deadline, ~union(kept), needed, trusted=occurring).links)
