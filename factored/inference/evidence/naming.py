"""Events and histories in a database's own names."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import combinations

from factored.base.statement import quoted
from factored.databases.column import spelled
from factored.databases.events import Split, refined, split_of
from factored.databases.window import Window
from factored.lattice.bitsets import from_mask, union

__all__ = ["Namer"]

_MAX_NAMES_FOR_TRIPLES = 24


class Namer:
    """Finds short descriptions. Among equal ones it prefers the variables in `favourites`, by position."""

    def __init__(self, window: Window, favourites: tuple[int, ...] = ()) -> None:
        self._window = window
        self._favourites = {name for position, name in enumerate(window.names) if position in favourites}
        positions = dict.fromkeys([*favourites, *range(len(window.names))])
        self._variables = {
            window.names[position]: blocks
            for position in positions
            if position < len(window.names) and (blocks := window.blocks_within_limit(position))
        }
        self.event, self.variable = cache(self._event), cache(self._variable)

    @cached_property
    def _conditions(self) -> dict[int, str]:
        """The events that one variable has, or does not have, one value."""
        ranked = []
        for name in self._variables:
            column, is_other = self._window.columns[name], name not in self._favourites
            for code, value in enumerate(column.values):
                event = from_mask(column.codes == code)
                for sign, where in (("=", event), ("≠", self._window.everything ^ event)):
                    ranked.append(((is_other, sign == "≠"), where, f"{quoted(name)}{sign}{spelled(value)}"))
        conditions: dict[int, str] = {}
        for _, event, text in sorted(ranked, key=lambda entry: entry[0]):
            conditions.setdefault(event, text)
        return conditions

    def _conjunction(self, event: int, inside: int) -> str | None:
        """Return conditions that cut `inside` down to the event, if there are any."""
        wider = [condition for condition in self._conditions if condition & event == event]
        chosen: list[int] = []
        while inside != event:
            best = min(wider, key=lambda condition: (condition & inside).bit_count(), default=inside)
            if best & inside == inside:
                return None
            chosen.append(best)
            inside &= best
        return ", ".join(self._conditions[condition] for condition in chosen)

    def _event(self, event: int) -> str:
        everything = self._window.everything
        if event == everything:
            return "anything"
        if text := self._conjunction(event, everything):
            return text
        if text := self._conjunction(everything ^ event, everything):
            return f"not ({text})"
        parts, undescribed = [], event
        while undescribed:
            part, text = self._part_around(undescribed & -undescribed, event)
            parts.append(text)
            undescribed &= ~part
        return " or ".join(parts)

    def _part_around(self, outcome: int, event: int) -> tuple[int, str]:
        """Return a large conjunction around one outcome and inside an event, or else that outcome alone."""
        everything = self._window.everything

        def stays_inside(conditions: list[int]) -> bool:
            return not _meet(conditions, everything) & ~event

        conditions = [condition for condition in self._conditions if condition & outcome]
        if not stays_inside(conditions):
            return outcome, self._window.space.describe(outcome.bit_length() - 1)
        for spare in conditions[::-1]:
            if stays_inside(fewer := [other for other in conditions if other != spare]):
                conditions = fewer
        return _meet(conditions, everything), f"({', '.join(map(self._conditions.__getitem__, conditions))})"

    def _descriptions(self, event: int) -> Iterator[tuple[Split, str]]:
        cut = {name: split_of(blocks, event) for name, blocks in self._variables.items()}
        yield from ((split, quoted(name)) for name, split in cut.items())
        yield from ((split_of([e, ~e], event), f"[{text}]") for e, text in self._conditions.items())
        for count in (2, 3) if len(cut) <= _MAX_NAMES_FOR_TRIPLES else (2,):
            for first, *others in combinations(cut, count):
                joint = cut[first]
                for name in others:
                    joint = refined(joint, cut[name])
                yield joint, "(" + ", ".join(map(quoted, [first, *others])) + ")"

    def _variable(self, split: Split) -> str:
        """Return a variable that splits the union of the blocks into them."""
        event = union(split)
        matches = (text for blocks, text in self._descriptions(event) if blocks == split)
        if first := next(matches, None):
            return first
        shown = sorted(map(self.event, split), key=len)
        return f"[{shown[0]}]" if len(split) == 2 else "[" + "; ".join(shown) + "]"

    def given(self, split: Split) -> str:
        """Return the condition of a history, with its bar, or nothing if there is none."""
        event = union(split)
        return "" if event == self._window.everything else f" | {self.event(event)}"


def _meet(events: list[int], everything: int) -> int:
    return everything & ~union(~event for event in events)
