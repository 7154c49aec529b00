"""The points of a factored set as a board: some factors run down it and the others across."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factored.draw.canvas.sheet import MUTED, SMALL, Box, Point, Sheet, Style, label
from factored.sets.factored_set import FactoredSet

__all__ = ["Board", "draw_boards"]

_CELL = 19.0
_BAND = 13.0
_GAP = 26
_MIN_ROW_WIDTH = 560


class Board(NamedTuple):
    """A factored set with a style for each of its elements. Without `factor_names`, its sides are bare."""

    factored_set: FactoredSet
    styles: Sequence[Style]
    factor_names: Sequence[object]
    title: str
    caption: str = ""


def draw_boards(sheet: Sheet, boards: Iterable[Board]) -> None:
    """Draw boards in rows, below everything so far."""
    plans = [_BoardPlan(sheet, board) for board in boards]
    width = max((plan.width for plan in plans), default=0) + _GAP
    area = sum(width * (plan.height + _GAP) for plan in plans)
    in_a_row = max(1, int(max(_MIN_ROW_WIDTH, math.sqrt(1.5 * area)) / width))
    for start in range(0, len(plans), in_a_row):
        row, top = plans[start : start + in_a_row], sheet.bottom + 16
        headroom = max(plan.headroom for plan in row)
        for place, plan in enumerate(row):
            plan.draw((place * width, top + headroom - plan.headroom))


class _BoardPlan:
    """The measurements of one board."""

    def __init__(self, sheet: Sheet, board: Board) -> None:
        self.sheet, self.board = sheet, board
        factored_set = board.factored_set
        self.sizes = sizes = factored_set.sizes
        self.split = min(range(len(sizes) + 1), key=lambda k: math.prod(sizes[:k]) + math.prod(sizes[k:]))
        self.rows, self.columns = math.prod(sizes[: self.split]), max(math.prod(sizes[self.split :]), 1)
        domains = zip(board.factor_names, factored_set.domains.values(), strict=False)
        headers = [
            (label(name, 20, 1), [label(value, 14, 1) for value in values]) for name, values in domains
        ]
        self.down = [(f"{name}↓", values) for name, values in headers[: self.split]]
        self.across = [(f"←{name}", values) for name, values in headers[self.split :]]

        widths = [sheet.widest({style.mark for style in board.styles}, SMALL)[0]]
        widths += [
            sheet.widest(values, SMALL)[0] / math.prod(sizes[axis + 1 :] or [1])
            for axis, (_, values) in enumerate(self.across, self.split)
        ]
        self.cell = max(_CELL, max(widths) + 7)
        self.bands = [sheet.widest([name, *values], SMALL)[0] + 8 for name, values in self.down]
        self.left = sum(self.bands)
        self.names_width = sheet.widest([name for name, _ in self.across], SMALL)[0] + 5
        title, caption = sheet.measure(board.title, bold=True), sheet.measure(board.caption, SMALL)
        self.title_height, self.caption_height = title[1], caption[1]
        self.headroom = title[1] + caption[1] + 4 + _BAND * max(len(self.across), bool(self.down))
        self.width = max(title[0], caption[0], self.left + self.columns * self.cell + self.names_width)
        self.height = self.headroom + self.rows * _CELL

    def draw(self, corner: Point) -> None:
        sheet, board, (x, y) = self.sheet, self.board, corner
        sheet.text((x, y + self.title_height / 2), board.title, align="left", bold=True)
        middle = y + self.title_height + self.caption_height / 2
        sheet.text((x, middle), board.caption, size=SMALL, ink=MUTED, align="left")
        left, top = x + self.left, y + self.headroom
        cells = defaultdict(list)
        for cell, style in zip(board.factored_set.cells.tolist(), board.styles, strict=True):
            row, column = divmod(cell, self.columns)
            cells[style].append(Box(left + column * self.cell, top + row * _CELL, self.cell, _CELL))
        for style, boxes in cells.items():
            sheet.boxes(boxes, style)
        self._draw_headers(x, left, top)

    def _draw_headers(self, x: float, left: float, top: float) -> None:
        sheet, width, height = self.sheet, self.columns * self.cell, self.rows * _CELL
        brackets = []
        for level, ((name, values), band) in enumerate(zip(self.down, self.bands, strict=False)):
            sheet.text((x + band / 2 - 1, top - _BAND / 2), name, size=SMALL)
            for value, start, length in _spans(values, self.sizes[:level], top, height):
                sheet.text((x + band / 2 - 1, start + length / 2), value, size=SMALL, ink=MUTED)
                if level < len(self.down) - 1:
                    brackets.append([(x + band - 1, start + 2), (x + band - 1, start + length - 2)])
            x += band
        for level, (name, values) in enumerate(self.across):
            y = top - (len(self.across) - level - 0.5) * _BAND
            sheet.text((left + width + 5, y), name, size=SMALL, align="left")
            for value, start, length in _spans(values, self.sizes[self.split :][:level], left, width):
                sheet.text((start + length / 2, y), value, size=SMALL, ink=MUTED)
                if level < len(self.across) - 1:
                    brackets.append([(start + 2, y + _BAND / 2), (start + length - 2, y + _BAND / 2)])
        sheet.lines(brackets)


def _spans(
    values: Sequence[str], slower: Sequence[int], start: float, length: float
) -> Iterator[tuple[str, float, float]]:
    """Yield each run of one value along a side, with where it starts and how long it is."""
    runs = list(values) * math.prod(slower)
    for number, value in enumerate(runs):
        yield value, start + number * length / len(runs), length / len(runs)
