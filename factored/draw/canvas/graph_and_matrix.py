"""The parts that several pictures share: a graph of named nodes, and a matrix with named rows and columns."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from factored.draw.canvas.layers import layered
from factored.draw.canvas.sheet import MUTED, SMALL, Box, Point, Sheet, Style, label

__all__ = ["NodeBox", "draw_graph", "draw_matrix", "draw_node", "node_size"]

_CELL = 17.0
_MAX_MARKED = 2500


class NodeBox(NamedTuple):
    """A box with a name in it, and below that a caption."""

    name: str
    style: Style
    caption: str = ""


def node_size(sheet: Sheet, node: NodeBox) -> Point:
    """Return the size of the box that a node needs."""
    name, caption = sheet.measure(node.name), sheet.measure(node.caption, SMALL)
    return max(name[0], caption[0], 14) + 16, name[1] + caption[1] + 10


def draw_node(sheet: Sheet, node: NodeBox, box: Box) -> None:
    """Draw a node in a box that it fits."""
    (x, y), name, caption = box.centre, sheet.measure(node.name), sheet.measure(node.caption, SMALL)
    sheet.boxes([box], node.style, radius=5)
    sheet.text((x, y - caption[1] / 2), node.name)
    sheet.text((x, y + name[1] / 2), node.caption, size=SMALL, ink=node.style.ink)


def draw_graph(
    sheet: Sheet, corner: Point, nodes: Mapping[Any, NodeBox], edges: Sequence[tuple[Any, Any]]
) -> None:
    """Draw an acyclic graph whose arrows point to the right."""
    layout = layered({key: node_size(sheet, node) for key, node in nodes.items()}, edges, corner)
    shafts = [[*route[:-1], (route[-1][0] - 6, route[-1][1])] for route in layout.routes]
    sheet.curves(shafts, weight=1 if len(edges) <= 100 else 0.5)
    sheet.arrowheads(dict.fromkeys(route[-1] for route in layout.routes))
    for key, node in nodes.items():
        draw_node(sheet, node, layout.boxes[key])


def draw_matrix(
    sheet: Sheet,
    corner: Point,
    rows: tuple[str, Sequence[object]],
    columns: tuple[str, Sequence[object]],
    style_at: Callable[[int, int], Style],
) -> None:
    """Draw a matrix. `rows` and `columns` are each a heading and the names."""
    row_names, column_names = ([label(name, 30) for name in names] for _, names in (rows, columns))
    length, thickness = sheet.widest(column_names)
    upright = length > (2 * _CELL if len(column_names) <= 8 else _CELL)
    heights = [max(_CELL, sheet.measure(name)[1] + 4) for name in row_names]
    widths = [max(_CELL, (sheet.measure(name)[1] if upright else length) + 4) for name in column_names]
    left = corner[0] + max(sheet.widest(row_names)[0], sheet.measure(rows[0], 9)[0]) + 6
    top = corner[1] + (length if upright else thickness) + 19
    across = list(zip(accumulate(widths, initial=left), widths, strict=False))
    sheet.text((left, corner[1] + 5), columns[0], size=9, ink=MUTED, align="left")
    sheet.text((left - 6, top - 9), rows[0], size=9, ink=MUTED, align="right")
    for name, (x, width) in zip(column_names, across, strict=True):
        at = x + width / 2, top - (4 if upright else 9)
        sheet.text(at, name, align="left" if upright else "center", upright=upright)
    cells = defaultdict(list)
    for i, (y, height) in enumerate(zip(accumulate(heights, initial=top), heights, strict=False)):
        sheet.text((left - 6, y + height / 2), row_names[i], align="right")
        for j, (x, width) in enumerate(across):
            cells[style_at(i, j)].append(Box(x, y, width, height))
    for style, boxes in cells.items():
        # Thousands of marks are slow to set, and the fills differ in lightness as well as in hue.
        sheet.boxes(boxes, style if len(boxes) <= _MAX_MARKED else style._replace(mark=""))
