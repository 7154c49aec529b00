"""Laws with too many instances to list: they are stated only once a proposed model breaks them."""

from collections.abc import Iterator, Sequence
from itertools import product

from factored.databases.events import Split, split_of
from factored.inference import costs
from factored.inference.prover.laws import Laws
from factored.inference.prover.solving.one_factor import Proposal

__all__ = ["Audit"]


class Audit:
    """Holds a proposal, with each split's history as a bit mask of its factors, against the rare laws."""

    def __init__(self, laws: Laws, proposal: Proposal, histories: dict[Split, int]) -> None:
        self._laws, self._proposal, self._histories = laws, proposal, histories
        self._present = laws.everything & ~proposal.missing
        self._with_history: dict[int, list[Split]] = {}
        self._about: dict[int, list[Split]] = {}  # The splits of an event, and those that have it as a block.
        for split, history in histories.items():
            if len(split_of(split, self._present)) > 1:
                self._with_history.setdefault(history, []).append(split)
                for event in (sum(split), *split):
                    self._about.setdefault(event, []).append(split)

    def run(self, factors: int) -> Iterator[None]:
        """State instances that the proposal breaks. Pauses often."""
        yield from self._restrictions()
        yield from self._complements()
        yield from self._squares()
        if self._present.bit_length() <= costs.MAX_OUTCOMES_TO_PAIR:
            for factor in range(factors):
                yield from self._edges(1 << factor)

    def _constrained(self, split: Split) -> int:
        """Return the factors on which it may depend whether the split's event happens."""
        frame = self._laws.frame(split)
        return self._histories.get(frame, -1) if len(frame) == 2 else 0

    def _parting(self, event: int, knot: int) -> list[Split]:
        """Return the splits about an event whose history holds some of these factors, and not all."""
        return [
            other for other in self._about.get(event, ()) if self._histories[other] & knot not in (0, knot)
        ]

    def _restrictions(self) -> Iterator[None]:
        for split in self._with_history.get(0, ()):
            self._laws.separation(split)
        for first, wide in self._with_history.items():
            narrow = [
                (part, sum(part))
                for second, parts in self._with_history.items()
                if first and second and not first & second
                for part in parts
            ]
            for split in wide:
                outside = ~sum(split)
                for part, event in narrow:
                    if not event & outside and split_of(split, event) == part:
                        self._laws.restriction(split, part)
                yield

    def _complements(self) -> Iterator[None]:
        for split, history in self._histories.items():
            if len(split) == 2 and history and not history & self._constrained(split):
                first, second = (self._parting(block, history) for block in split)
                if first and second:
                    self._laws.complement(split, first[0], second[0])
                yield

    def _squares(self) -> Iterator[None]:
        history = self._histories.get
        for rows, columns in list(self._laws.squares):
            yield
            a, b, c, d = cells = [row & column for row, column in product(rows, columns)]
            if not all(cell & self._present for cell in cells):
                continue
            if not history(rows, 0) & history(columns, 0):
                for diagonal in (split_of([a, d]), split_of([b, c])):
                    for other in self._parting(sum(diagonal), history(rows, 0) | history(columns, 0)):
                        self._laws.knot(rows, columns, diagonal, other)
                continue
            in_rows = history(split_of([a, b]), -1) | history(split_of([c, d]), -1)
            if not in_rows & (history(split_of([a, c]), -1) | history(split_of([b, d]), -1)):
                self._laws.entanglement(rows, columns)

    def _edges(self, factor: int) -> Iterator[None]:
        """State one instance that the factor breaks, by being in a history that it alone cannot change."""
        steady = [split for split, history in self._histories.items() if not history & factor]
        edges = _Edges(self._present, steady)
        varying = [split for split, history in self._histories.items() if history & factor]
        for split in varying:
            yield
            if not self._constrained(split) & factor and not edges.cross(split):
                self._laws.edge(split, *self._blockers(edges, split))
                return
        everything = self._laws.everything
        conditions = [split for split in self._about.get(everything, ()) if len(split) == 2]
        for split, condition in product((split for split in varying if sum(split) == everything), conditions):
            yield
            for block in condition:
                if edges.cross(part := split_of(split, ~block)):
                    continue
                for other, inside in product(self._about.get(block, ()), (True, False)):
                    side = self._histories[other] if inside else ~self._histories[other]
                    if side & self._histories[condition] and not side & self._histories[split]:
                        self._laws.corner(split, condition, other, inside, *self._blockers(edges, part))
                        return

    def _blockers(self, edges: "_Edges", split: Split) -> tuple[list[Split], list[int]]:
        return edges.blockers(split), [event for event in self._proposal.absent if event & sum(split)]


class _Edges:
    """Which outcomes one factor alone could turn into each other: none that a steady split tells apart."""

    def __init__(self, present: int, steady: Sequence[Split]) -> None:
        self._present, self._steady = present, steady
        self._outcomes = [1 << outcome for outcome in range(present.bit_length()) if present >> outcome & 1]
        self._neighbours = dict.fromkeys(self._outcomes, present)
        for split in steady:
            for outcome, others in self._apart(split).items():
                self._neighbours[outcome] &= ~others

    def _apart(self, split: Split) -> dict[int, int]:
        """Return, for each outcome in a split, those in its other blocks."""
        event = sum(split) & self._present
        return {outcome: event & ~block for block in split for outcome in self._outcomes if outcome & block}

    def cross(self, split: Split) -> bool:
        """Return whether some edge joins two blocks of a split."""
        event = sum(split)
        return any(
            outcome & block and neighbours & event & ~block
            for block in split[1:]
            for outcome, neighbours in self._neighbours.items()
        )

    def blockers(self, split: Split) -> list[Split]:
        """Return few steady splits that tell apart all that `split` does, which no edge crosses."""
        left, chosen = self._apart(split), []
        cuts = {other: self._apart(other) for other in self._steady if sum(other) & sum(split)}
        while any(left.values()):
            gains = [
                sum((left.get(o, 0) & apart).bit_count() for o, apart in cut.items()) for cut in cuts.values()
            ]
            chosen.append(list(cuts)[gains.index(max(gains))])
            left = {outcome: others & ~cuts[chosen[-1]].get(outcome, 0) for outcome, others in left.items()}
        return chosen
