"""A claim in a window, as a statement about the histories of listed events."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from factored.base.claim import Claim, Relation
from factored.databases.events import Split

__all__ = ["ListedClaim", "Operand", "Overlap", "overlaps_of"]


class Operand(NamedTuple):
    """One side of a claim: the common refinement of some of a window's partitions, by their positions."""

    positions: tuple[int, ...]
    blocks: Split


class Overlap(NamedTuple):
    """Whether, given `event`, some factor is in the left history or not, and in the right one or not."""

    exists: bool
    event: int
    in_left: bool
    in_right: bool


@dataclass(frozen=True)
class ListedClaim:
    """A claim about two partitions of a window's outcomes, given each of some events.

    That an outcome occurs is listed as: whether it happens is not orthogonal to itself.
    """

    text: str
    claim: Claim = field(repr=False, compare=False)
    relation: Relation = field(repr=False, compare=False)
    left: Operand = field(repr=False, compare=False)
    right: Operand = field(repr=False, compare=False)
    events: tuple[int, ...] = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self.text

    @cached_property
    def clauses(self) -> tuple[tuple[Overlap, ...], ...]:
        """The claim's meaning: in each clause, one overlap is as stated."""
        return overlaps_of(
            self.relation, self._open_events() if self.relation.is_orthogonality else self.events
        )

    def _open_events(self) -> list[int]:
        """Return the events in which neither side is constant; in the others, all is orthogonal."""
        blocks = self.left.blocks + self.right.blocks
        return [event for event in self.events if not any(event & block == event for block in blocks)]


def overlaps_of(relation: Relation, events: Sequence[int]) -> tuple[tuple[Overlap, ...], ...]:
    """Return what a relation means, given each of some events: in each clause, one overlap is as stated."""
    if relation is Relation.ORTHOGONAL:
        return tuple((Overlap(False, event, True, True),) for event in events)
    if relation is Relation.NOT_ORTHOGONAL:
        return (tuple(Overlap(True, event, True, True) for event in events),)
    (event,) = events
    left_within, right_beyond = Overlap(False, event, True, False), Overlap(True, event, False, True)
    left_beyond, right_within = left_within._replace(exists=True), right_beyond._replace(exists=False)
    return {
        Relation.BEFORE: ((left_within,), (right_beyond,)),
        Relation.WEAKLY_BEFORE: ((left_within,),),
        Relation.NEVER_BEFORE: ((left_beyond, right_within),),
        Relation.SAME_HISTORY: ((left_within,), (right_within,)),
    }[relation]
