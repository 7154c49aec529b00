"""The temporal order that a database gives."""

from collections import Counter
from graphlib import CycleError
from typing import TYPE_CHECKING

from factored.base.errors import InputError
from factored.base.files import PathLike
from factored.base.text import counted
from factored.base.verdict import Verdict
from factored.draw.canvas.graph_and_matrix import Node, draw_graph, draw_matrix
from factored.draw.canvas.sheet import AMBER, BLUE, INK, MUTED, PALE, RED, RULE, WHITE, Sheet, Style, label
from factored.draw.output import check_count
from factored.inference.answers import VACUOUS, Conflict
from factored.inference.result import Inference

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MAX_VARIABLES", "order"]

MAX_VARIABLES = 200
_MAX_RULES_SHOWN = 40
_MAX_WIDTH_BESIDE = 420

_STYLES = {
    Verdict.PROVED: Style(BLUE, mark="✓", ink=WHITE),
    Verdict.REFUTED: Style(PALE, mark="×", ink=MUTED),
    Verdict.UNKNOWN: Style(AMBER, mark="?"),
}
_MEANINGS = {Verdict.PROVED: "proved", Verdict.REFUTED: "does not follow", Verdict.UNKNOWN: "unknown"}
_NOT_ASKED, _DIAGONAL = Style(), Style(RULE)
_VARIABLE = Style("#e3eefa", BLUE, 1)


def order(result: Inference, *, path: PathLike | None = None) -> "Figure":
    """Draw an inferred order: arrows for what is proved, and a matrix with the verdict on every pair.

    Arrows that transitivity gives are left out. A missing arrow says nothing: the matrix tells the pairs that
    do not follow from those that are unknown. An inconsistent database is drawn as its conflicting rules.

    Parameters
    ----------
    result
        What `factored.infer` returned, on at most 200 variables.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Examples
    --------
    >>> import factored as ff
    >>> figure = order(ff.infer(ff.gallery.database("two-bits")))
    """
    if not isinstance(result, Inference):
        raise InputError(f"expected the result of infer, not {type(result).__name__}")
    sheet = Sheet(path)
    if result.conflict is not None:
        _draw_conflict(sheet, result.conflict)
        return sheet.finish()
    asked = {name for pair in result.answers for name in pair}
    names = [name for name in result.database.names if name in asked]
    check_count(len(names), "variables", MAX_VARIABLES, "infer fewer pairs")

    arrows = result.order()
    linked = {name for pair in arrows for name in pair}
    nodes = {name: Node(label(name), _VARIABLE) for name in names if name in linked}
    sheet.title("What is before what" if arrows else "No variable is proved to be before another")
    if not result.consistent:
        sheet.paragraph(VACUOUS, ink=RED)
    heading_width, top = sheet.right, sheet.bottom + 14
    sheet.right = 0
    try:
        draw_graph(sheet, (0, top + 22 * (len(names) < 8)), nodes, arrows)
    except CycleError:
        sheet.paragraph("The proved pairs form a cycle, so the rules have no model.", ink=RED)
    is_beside = sheet.right <= _MAX_WIDTH_BESIDE
    corner = (sheet.right + 36 * bool(arrows), top) if is_beside else (0, sheet.bottom + 24)
    sheet.right = max(sheet.right, heading_width)

    predecessors = Counter(later for _, later in result.pairs(Verdict.PROVED))
    names.sort(key=lambda name: (name not in linked, predecessors[name]))

    def style_at(i: int, j: int) -> Style:
        answer = result.answers.get((names[i], names[j]))
        return _DIAGONAL if i == j else _NOT_ASKED if answer is None else _STYLES[answer.verdict]

    draw_matrix(sheet, corner, ("earlier", names), ("later", names), style_at)
    legend = [(_STYLES[v], f"{_MEANINGS[v]} ({len(result.pairs(v)):,})") for v in Verdict]
    is_partial = len(result.answers) < len(names) * (len(names) - 1)
    sheet.legend(legend + [(_NOT_ASKED, "not asked")] * is_partial)
    return sheet.finish()


def _draw_conflict(sheet: Sheet, conflict: Conflict) -> None:
    sheet.title("The database is inconsistent", ink=RED)
    quality = "None can be left out." if conflict.is_minimal else "Not all may be needed."
    sheet.paragraph(f"No model satisfies these rules, so there is no order. {quality}")
    for rule in conflict[:_MAX_RULES_SHOWN]:
        sheet.paragraph(f"•  {rule}" + (f"  ({rule.note})" if rule.note else ""), gap=6, ink=INK)
    if len(conflict) > _MAX_RULES_SHOWN:
        sheet.paragraph(f"and {counted(len(conflict) - _MAX_RULES_SHOWN, 'more rule')}", gap=6)
