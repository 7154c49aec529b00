"""A hypothesis: two circuits, their alignment, and the nodes at which it fails."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.report import Outcome, Report
from factored.base.errors import InputError, unknown_name
from factored.base.files import PathLike
from factored.causal.circuits.circuit import Circuit
from factored.draw.canvas.graph_and_matrix import NodeBox, draw_graph
from factored.draw.canvas.sheet import INK, MUTED, RED, TINTS, WHITE, Sheet, Style, label
from factored.draw.output import check_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MAX_NODES", "hypothesis"]

MAX_NODES = 300
"""The most nodes in each circuit."""

_UNALIGNED = Style(WHITE, MUTED, 0.8, dashed=True)
_FAILING = Style(WHITE, RED, 2.4)


def hypothesis(claim: Hypothesis, report: Report | None = None, *, path: PathLike | None = None) -> "Figure":
    """Draw the high circuit above the low one, with aligned nodes in one colour.

    A low node also names its high node, where the names differ.

    Parameters
    ----------
    claim
        The hypothesis. Each circuit has at most 300 nodes.
    report
        What a method said of it. Its outcome heads the picture, and the failing nodes are ringed.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Examples
    --------
    >>> from factored.abstraction import local_consistency
    >>> from factored.gallery.hypotheses import hallucinated
    >>> figure = hypothesis(hallucinated(), local_consistency(hallucinated()))
    """
    if not isinstance(claim, Hypothesis):
        raise InputError(f"expected a Hypothesis, not {type(claim).__name__}")
    if not isinstance(report, Report | None):
        raise InputError(f"expected one method's Report, not {type(report).__name__}")
    check_count(max(len(claim.low.names), len(claim.high.names)), "nodes", MAX_NODES)
    figures = {} if report is None else report.nodes
    for name in figures:
        if name not in claim.alignment:
            raise unknown_name("aligned high node in the report:", name, claim.alignment)
    sheet = Sheet(path)
    if report is None:
        sheet.title("A hypothesis")
    else:
        sheet.title(
            f"{report.method}: {report.outcome}", ink=RED if report.outcome is Outcome.REJECTED else INK
        )
        sheet.paragraph(report.reason + (f" ({report.how})" if report.basis else ""))

    high = {name: NodeBox(label(name), _UNALIGNED) for name in claim.high.names}
    low = {name: NodeBox(label(name), _UNALIGNED) for name in claim.low.names}
    for number, (name, group) in enumerate(claim.alignment.items()):
        fails = name in figures and figures[name].fails
        style = (_FAILING if fails else Style(edge=MUTED))._replace(fill=TINTS[number % len(TINTS)])
        accuracy = label(f"accuracy {figures[name].shown_accuracy}", 32) if name in figures else ""
        high[name] = NodeBox(label(name), style, f"fails\n{accuracy}" if fails else accuracy)
        for member in group:
            low[member] = NodeBox(label(member), style, "" if member == name else label(f"→ {name}", 30))
    _draw_circuit(sheet, "High circuit", claim.high, high)
    _draw_circuit(sheet, "Low circuit", claim.low, low)

    legend = [(Style(TINTS[0], MUTED), "aligned nodes share a colour")]
    if any(node.style is _UNALIGNED for node in (*high.values(), *low.values())):
        legend.append((_UNALIGNED, "not aligned"))
    if any(each.fails for each in figures.values()):
        legend.append((_FAILING, "fails here"))
    sheet.legend(legend)
    return sheet.finish()


def _draw_circuit(sheet: Sheet, heading: str, circuit: Circuit, nodes: Mapping[Any, NodeBox]) -> None:
    sheet.paragraph(heading, gap=16, ink=INK)
    edges = [(parent, name) for name in circuit.nodes for parent in dict.fromkeys(circuit.parents(name))]
    draw_graph(sheet, (0, sheet.bottom + 8), nodes, edges)
