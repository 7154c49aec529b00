"""The one boundary to matplotlib: a sheet that is measured in points, downwards, and grows as it fills."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from factored.base.files import PathLike, atomic_path
from factored.base.text import printable
from factored.draw.output import check_path, file_format, require_matplotlib

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.path import Path

__all__ = ["Box", "Point", "Sheet", "Style", "label"]

INK, MUTED, RULE, PALE, WHITE = "#1b1f24", "#57606a", "#b6bdc4", "#eef0f2", "#ffffff"
BLUE, RED, AMBER = "#1f5fa8", "#c4261d", "#ffc94d"
TINTS = (
    *("#a9d0f0", "#fbcd8a", "#a5dfc0", "#e9b7d6", "#f3ec9a", "#c6bff0"),
    *("#f2b0a0", "#9fe0e4", "#d5c3a1", "#c9df8f", "#8fb3d9", "#d9a0b0"),
)
"""Colours for categories, under dark text. They repeat, so a picture never tells things by colour alone."""

SIZE, SMALL = 10.0, 8.0
_LEADING = 1.25
_HINTING = 1.05  # Letters that are fitted to pixels come out wider.
_MARGIN = 14
_DPI, _MAX_PIXELS, _MAX_SIDE = 144, 50e6, 60_000

Point: TypeAlias = tuple[float, float]


class Box(NamedTuple):
    """A rectangle, from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


class Style(NamedTuple):
    """How a box looks, and the text that marks it."""

    fill: str = WHITE
    edge: str = RULE
    weight: float = 0.6
    dashed: bool = False
    mark: str = ""
    ink: str = INK


def label(name: object, width: int = 24, lines: int = 3) -> str:
    """Return a name in at most `lines` lines. A longer one loses its middle: names differ at their ends."""
    text = printable(name)
    if len(text) <= width:
        return text
    wrapped = textwrap.wrap(text, width, max_lines=lines + 1, placeholder="")
    return "\n".join(wrapped if len(wrapped) <= lines else [*wrapped[: lines - 1], _ends(text, width, lines)])


def _ends(text: str, width: int, lines: int) -> str:
    head = text[: width // 2] if lines == 1 else ""
    return f"{head}…{text[len(head) + 1 - width :]}"


class Sheet:
    """A picture under way. `right` and `bottom` say how far it reaches so far."""

    def __init__(self, path: PathLike | None) -> None:
        require_matplotlib()
        check_path(path)
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import text_to_path

        from factored.draw.canvas.figure import Picture

        @cache
        def line_width(line: str, bold: bool) -> float:
            font = FontProperties(size=1, weight="bold" if bold else "normal")
            return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0])

        self._line_width, self._path = line_width, path
        self._figure = Picture(facecolor=WHITE)
        self._figure.set_layout_engine("none")
        self._axes = self._figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()
        self.right = self.bottom = 0.0

    def measure(self, text: str, size: float = SIZE, *, bold: bool = False) -> Point:
        """Return the width and height of some lines."""
        lines = text.splitlines()
        width = max((self._line_width(line, bold) for line in lines), default=0)
        return width * size * _HINTING, len(lines) * size * _LEADING

    def widest(self, texts: Iterable[str], size: float = SIZE) -> Point:
        """Return a width and height that each of the texts fits in."""
        widths, heights = zip((0, 0), *(self.measure(text, size) for text in texts), strict=True)
        return max(widths), max(heights)

    def text(
        self,
        at: Point,
        text: str,
        *,
        size: float = SIZE,
        ink: str = INK,
        align: Literal["left", "center", "right"] = "center",
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        """Write lines that are centred across their direction on `at`. `upright` ones read upwards."""
        from matplotlib.text import Text

        width, height = self.measure(text, size, bold=bold)
        for number, line in enumerate(text.splitlines()):
            baseline = (number + 0.5) * size * _LEADING - height / 2 + 0.36 * size
            artist = Text(
                *((at[0] + baseline, at[1]) if upright else (at[0], at[1] + baseline)),
                line,
                color=ink,
                fontsize=size,
                fontweight="bold" if bold else "normal",
                horizontalalignment=align,
                rotation=90 if upright else 0,
                rotation_mode="anchor",
                parse_math=False,
                usetex=False,
                clip_on=False,
            )
            self._axes.add_artist(artist)
        beyond = {"left": width, "center": width / 2, "right": 0}[align]
        self._reach(at[0] + (height / 2 if upright else beyond), at[1] + (0 if upright else height / 2))

    def paragraph(self, text: str, *, gap: float = 3, ink: str = MUTED, title: bool = False) -> None:
        """Write a wrapped paragraph below everything so far."""
        size, lines = (12, label(text, 70, 4)) if title else (9, label(text, 90, 8))
        middle = self.bottom + gap + self.measure(lines, size)[1] / 2
        self.text((0, middle), lines, size=size, ink=ink, align="left", bold=title)

    def title(self, text: str, *, gap: float = 0, ink: str = INK) -> None:
        """Write a heading below everything so far."""
        self.paragraph(text, gap=gap, ink=ink, title=True)

    def boxes(self, boxes: Sequence[Box], style: Style, *, radius: float = 0) -> None:
        """Draw boxes of one style, each with the style's mark in it."""
        from matplotlib.patches import BoxStyle

        shape = BoxStyle.Round(0, radius) if radius else BoxStyle.Square(0)
        self._paint([shape(*box, 1) for box in boxes], style)
        for box in boxes:
            self._reach(box.x + box.width, box.y + box.height)
            if style.mark:
                self.text(box.centre, style.mark, size=SMALL, ink=style.ink)

    def curves(self, routes: Sequence[Sequence[Point]], *, ink: str = MUTED, weight: float = 1) -> None:
        """Draw a curve through the points of each route, running from left to right."""
        from matplotlib.path import Path

        paths = []
        for route in routes:
            points = [route[0]]
            for (x0, y0), (x1, y1) in pairwise(route):
                points += [((2 * x0 + x1) / 3, y0), ((x0 + 2 * x1) / 3, y1), (x1, y1)]
                self._reach(x1, y1)
            paths.append(Path(points, [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1)))
        self._paint(paths, Style("none", ink, weight))

    def lines(self, ends: Sequence[Sequence[Point]], *, ink: str = RULE, weight: float = 0.8) -> None:
        """Draw straight lines."""
        from matplotlib.path import Path

        self._paint([Path(pair) for pair in ends], Style("none", ink, weight))

    def arrowheads(self, tips: Iterable[Point], *, ink: str = MUTED) -> None:
        """Draw heads that point to the right."""
        from matplotlib.path import Path

        heads = [Path([(x, y), (x - 6, y - 2.8), (x - 6, y + 2.8), (x, y)], closed=True) for x, y in tips]
        self._paint(heads, Style(ink, ink, 0))

    def legend(self, entries: Iterable[tuple[Style, str]]) -> None:
        """Explain styles, in rows below everything so far."""
        x, y, limit = 0.0, self.bottom + 14, max(self.right, 380)
        for style, meaning in entries:
            width = 18 + self.measure(meaning, 9)[0]
            if x and x + width > limit:
                x, y = 0, y + 18
            self.boxes([Box(x, y, 13, 13)], style)
            self.text((x + 18, y + 6.5), meaning, size=9, ink=MUTED, align="left")
            x += width + 16

    def finish(self) -> "Figure":
        """Fit the figure to what it holds, write the file if one was asked for, and return the figure."""
        width, height = (self.right + 2 * _MARGIN) / 72, (self.bottom + 2 * _MARGIN) / 72
        self._axes.set(xlim=(-_MARGIN, self.right + _MARGIN), ylim=(self.bottom + _MARGIN, -_MARGIN))
        self._figure.set_size_inches(width, height)
        self._figure.set_dpi(
            min(_DPI, math.sqrt(_MAX_PIXELS / width / height), _MAX_SIDE / max(width, height))
        )
        if self._path is not None:
            with atomic_path(self._path) as scratch:
                self._figure.write(scratch, file_format(self._path))
        return self._figure

    def _paint(self, paths: Sequence["Path"], style: Style) -> None:
        from matplotlib.patches import PathPatch
        from matplotlib.path import Path

        if paths:
            look: dict[str, Any] = {
                "facecolor": style.fill,
                "edgecolor": style.edge,
                "linewidth": style.weight,
            }
            dashes: Any = "--" if style.dashed else "-"
            self._axes.add_artist(
                PathPatch(Path.make_compound_path(*paths), linestyle=dashes, clip_on=False, **look)
            )

    def _reach(self, x: float, y: float) -> None:
        self.right, self.bottom = max(self.right, x), max(self.bottom, y)
