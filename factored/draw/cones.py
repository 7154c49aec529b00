"""Past light cones in a cellular automaton."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from factored.base.errors import InputError
from factored.base.files import PathLike
from factored.causal.circuits.circuit import Circuit
from factored.draw.canvas.sheet import INK, PALE, TINTS, WHITE, Box, Sheet, Style, label
from factored.draw.output import check_count
from factored.lattice.count import is_integer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["light_cones"]

_MAX_CONES = 6
_MAX_CELLS = 20_000
_CELL = 13.0
_BOARDS_IN_A_ROW = 5
_NAMED = {"red": "#f2998c", "blue": "#8fbdeb", "green": "#8fd6a8"}


def light_cones(
    automaton: Circuit, cells: Mapping[Any, tuple[int, int, int]], *, path: PathLike | None = None
) -> "Figure":
    """Draw one board for each time, with the cells that are weakly before each of some chosen ones.

    At time 0 those are the chosen cell's history. A cell in several cones is striped.

    Parameters
    ----------
    automaton
        A circuit whose nodes are named ``(time, row, column)``, such as `gallery.life.game_of_life` gives.
    cells
        Up to six cells, by the names to show. ``red``, ``blue`` and ``green`` get those colours.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Returns
    -------
    matplotlib.figure.Figure
        It shows itself in Jupyter.

    Raises
    ------
    LimitError
        Past 6 cones or 20,000 cells.

    Examples
    --------
    >>> from factored.gallery.life import game_of_life
    >>> figure = light_cones(game_of_life(5), {"red": (1, 1, 1), "blue": (1, 3, 3)})
    """
    if not isinstance(automaton, Circuit) or not all(map(_is_cell, automaton.names)):
        raise InputError("expected a circuit whose nodes are named (time, row, column)")
    if not isinstance(cells, Mapping) or not all(map(_is_cell, cells.values())):
        raise InputError(f"expected a mapping from names to cells (time, row, column), not {cells!r}")
    check_count(len(cells), "cones", _MAX_CONES)
    sheet = Sheet(path)
    last = max((cell[0] for cell in cells.values()), default=0)
    shown = [cell for cell in automaton.names if cell[0] <= last]
    check_count(len(shown), "cells", _MAX_CELLS)
    spare = (tint for tint in TINTS[3:] + TINTS[:3])
    tints = {name: _NAMED.get(name) or next(spare) for name in cells}
    histories = {name: automaton.history(cell) for name, cell in cells.items()}
    cones = {
        name: {other for other in automaton.cone(cell) if automaton.history(other) <= histories[name]}
        for name, cell in cells.items()
    }

    sheet.title("Past light cones")
    sheet.paragraph("At time 0, the cone of a ringed cell is its history. Stripes mark shared cells.")
    times, rows, columns = (sorted({cell[axis] for cell in shown}) for axis in range(3))
    width, height, top = max(len(columns), 4) * _CELL + 18, len(rows) * _CELL + 34, sheet.bottom + 30
    corners = {}
    for number, time in enumerate(times):
        x, y = corners[time] = number % _BOARDS_IN_A_ROW * width, top + number // _BOARDS_IN_A_ROW * height
        sheet.text((x + len(columns) * _CELL / 2, y - 10), f"time {time}")
    boxes = {
        (t, r, c): Box(
            corners[t][0] + columns.index(c) * _CELL, corners[t][1] + rows.index(r) * _CELL, _CELL, _CELL
        )
        for t, r, c in shown
    }
    stripes = defaultdict(list)
    for cell, box in boxes.items():
        fills = [tints[name] for name in cells if cell in cones[name]] or [PALE]
        for place, fill in enumerate(fills):
            stripes[fill].append(box._replace(x=box.x + place * _CELL / len(fills), width=_CELL / len(fills)))
    for fill, painted in stripes.items():
        sheet.boxes(painted, Style(fill, weight=0))
    sheet.boxes(list(boxes.values()), Style("none", WHITE, 1))
    sheet.boxes([boxes[cell] for cell in cells.values()], Style("none", INK, 1.6))
    sheet.legend(
        (Style(tints[name]), f"{label(name, 30, 1)} {tuple(map(int, cell))}") for name, cell in cells.items()
    )
    return sheet.finish()


def _is_cell(name: object) -> bool:
    return isinstance(name, tuple) and len(name) == 3 and all(map(is_integer, name))
