"""The lattice of partitions."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from factored.base.errors import InputError, LimitError
from factored.base.files import PathLike
from factored.base.statement import quoted
from factored.base.text import counted
from factored.draw.canvas.graph_and_matrix import NodeBox, draw_node, node_size
from factored.draw.canvas.layers import layered
from factored.draw.canvas.sheet import BLUE, TINTS, Box, Sheet, Style, label
from factored.lattice.covers import hasse_diagram
from factored.lattice.enumeration import PartitionFamily
from factored.lattice.ground import Ground
from factored.lattice.partition import Partition, checked_partition

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MAX_PARTITIONS", "partition_lattice"]

MAX_PARTITIONS = 256
"""Enough for all the partitions of 6 elements."""
_MAX_UPWARD_WIDTH = 900


def partition_lattice(
    elements: int | Iterable[Hashable],
    *,
    coarsest: Partition | None = None,
    finest: Partition | None = None,
    marked: Mapping[Any, Partition] | None = None,
    path: PathLike | None = None,
) -> "Figure":
    """Draw the Hasse diagram of the partitions of a set, with bars between the blocks of each.

    Parameters
    ----------
    elements
        A size, or the elements.
    coarsest, finest
        Draw only the partitions between these. A picture holds at most 256.
    marked
        Partitions to colour, by their names.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Returns
    -------
    matplotlib.figure.Figure
        It shows itself in Jupyter.

    Raises
    ------
    LimitError
        Past 256 partitions.

    Examples
    --------
    >>> figure = partition_lattice(3, marked={"X": Partition([[0, 1], [2]])})
    """
    sheet, ground = Sheet(path), Ground.of(elements)
    if PartitionFamily(ground.elements, coarsest=coarsest, finest=finest).count > MAX_PARTITIONS:
        raise LimitError(
            f"the partitions are past a picture's limit of {MAX_PARTITIONS}; give coarsest= or finest="
        )
    diagram = hasse_diagram(ground.elements, coarsest=coarsest, finest=finest)
    names: dict[Partition, list[str]] = {}
    for name, partition in (marked or {}).items():
        if checked_partition(partition) not in diagram:
            raise InputError(f"the marked partition {name!r} is not in the diagram")
        names.setdefault(partition, []).append(str(name))
    nodes = {
        partition: NodeBox(_bars(partition), Style(TINTS[0], BLUE, 1.2), label(" = ".join(names[partition])))
        if partition in names
        else NodeBox(_bars(partition), Style())
        for partition in diagram
    }
    sizes = {partition: node_size(sheet, node) for partition, node in nodes.items()}
    edges = list(diagram.edges)

    # Upwards is the custom, but wide levels are easier to read as columns.
    turned = layered({partition: size[::-1] for partition, size in sizes.items()}, edges, (0, 0))
    is_upward = all(box.y + box.height <= _MAX_UPWARD_WIDTH for box in turned.boxes.values())
    sheet.title(f"{counted(len(nodes), 'partition')} of {counted(ground.size, 'element')}")
    sheet.paragraph(f"Finer ones are {'higher' if is_upward else 'to the right'}. A line splits one block.")
    top = sheet.bottom + 14
    if is_upward:
        base = top + max((box.x + box.width for box in turned.boxes.values()), default=0)
        boxes = {p: Box(b.y, base - b.x - b.width, b.height, b.width) for p, b in turned.boxes.items()}
        sheet.lines([[(y, base - x) for x, y in route] for route in turned.routes])
    else:
        layout = layered(sizes, edges, (0, top))
        boxes = dict(layout.boxes)
        sheet.lines(layout.routes, weight=0.5)
    for partition, node in nodes.items():
        draw_node(sheet, node, boxes[partition])
    return sheet.finish()


def _bars(partition: Partition) -> str:
    blocks = [
        " ".join(quoted(element) if isinstance(element, str) else str(element) for element in block)
        for block in partition.block_lists()
    ]
    in_line = " | ".join(blocks) or "∅"
    return label(in_line, 40) if len(in_line) <= 40 else " |\n".join(label(block, 40) for block in blocks)
