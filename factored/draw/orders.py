"""The temporal order that a database gives."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from graphlib import CycleError
from typing import TYPE_CHECKING

from factored.base.errors import InputError
from factored.base.files import PathLike
from factored.base.text import counted
from factored.base.verdict import Verdict
from factored.draw.canvas.graph_and_matrix import NodeBox, draw_graph, draw_matrix, draw_node, node_size
from factored.draw.canvas.sheet import (
    AMBER,
    BLUE,
    INK,
    MUTED,
    PALE,
    RED,
    RULE,
    WHITE,
    Box,
    Point,
    Sheet,
    Style,
    label,
)
from factored.draw.output import check_count
from factored.inference.answers import VACUOUS, Conflict
from factored.inference.result import Inference, Pair

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MAX_VARIABLES", "order"]


MAX_VARIABLES = 200
_MAX_RULES_SHOWN = 40
_MAX_WIDTH_BESIDE = 420
_FEW_ARROWS = 20
"""With more, the derived variables that come first are written into the boxes that they lead to."""
_FEW_NAMES = 24
"""With more, the cells that say least lose their marks, so that the others stand out."""

_PROVED = Style(BLUE, mark="✓", ink=WHITE)
_NEVER = Style("#f7d3c9", mark="⊘")
_REFUTED = Style(PALE, mark="×", ink=MUTED)
_UNKNOWN = Style(AMBER, mark="?")
_NOT_ASKED, _DIAGONAL = Style(), Style(RULE)
_VARIABLE, _ISOLATED = Style("#e3eefa", BLUE, 1, ink=MUTED), Style(WHITE, RULE, 1)


def order(result: Inference, *, path: PathLike | None = None) -> "Figure":
    """Draw an inferred order: arrows for what is proved, and a matrix with the verdict on every pair.

    Arrows that transitivity gives are left out. A missing arrow says nothing: the matrix tells the pairs that
    do not follow from those that are unknown. It also marks "never before", where that does not follow from
    an orthogonality or from the reverse order. Variables with no arrow stand in a row of their own. Past 20
    arrows, a derived variable with nothing before it, such as noise, is named in the boxes just after it.
    An inconsistent database is drawn as its conflicting rules.

    Parameters
    ----------
    result
        What `factored.infer` or `factored.discover` returned, on at most 200 variables.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    LimitError
        If the pairs have more than 200 variables.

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
    pairs = {verdict: result.pairs(verdict) for verdict in Verdict}
    asked = {name for some in pairs.values() for pair in some for name in pair}
    names = [name for name in result.database.names if name in asked]
    check_count(len(names), "variables", MAX_VARIABLES, "infer fewer pairs")

    arrows = result.order()
    nothing = f"No variable is {result.proved_word} to be before another"
    sheet.title("What is before what" if arrows else nothing)
    if not result.consistent:
        sheet.paragraph(VACUOUS, ink=RED)
    heading_width, top = sheet.right, sheet.bottom + 14
    sheet.right = 0
    if arrows:
        _draw_arrows(sheet, top, names, arrows, result.database.language.space.domains)
    is_beside = sheet.right <= _MAX_WIDTH_BESIDE
    corner = (sheet.right + 36 if arrows else 0, top) if is_beside else (0, sheet.bottom + 24)
    sheet.right = max(sheet.right, heading_width)
    _draw_verdicts(sheet, corner, names, pairs, result)
    return sheet.finish()


def _draw_arrows(
    sheet: Sheet, top: float, names: Sequence[str], arrows: Sequence[Pair], declared: Container[str]
) -> None:
    linked, later_ones = {name for pair in arrows for name in pair}, {later for _, later in arrows}
    folded = {name for name in linked - later_ones if name not in declared and len(arrows) > _FEW_ARROWS}
    written_into: dict[str, list[str]] = defaultdict(list)
    for earlier, later in arrows:
        if earlier in folded:
            written_into[later].append(label(earlier, 24, 1))

    def node(name: str) -> NodeBox:
        caption = f"after {', '.join(written_into[name])}" if written_into[name] else ""
        return NodeBox(label(name), _VARIABLE, "\n".join(textwrap.wrap(caption, 24, break_long_words=False)))

    nodes = {name: node(name) for name in names if name in linked - folded}
    level_with_rows = 22 if len(names) < 8 else 0
    try:
        draw_graph(sheet, (0, top + level_with_rows), nodes, [pair for pair in arrows if pair[0] in nodes])
    except CycleError:
        sheet.paragraph("The proved pairs form a cycle, so the rules have no model.", ink=RED)
    if isolated := [name for name in names if name not in linked]:
        _draw_isolated(sheet, isolated)


def _draw_isolated(sheet: Sheet, names: Sequence[str]) -> None:
    width = max(sheet.right, 240)
    sheet.paragraph("With no arrow:", gap=14)
    x, y = 0.0, sheet.bottom + 5
    for node in (NodeBox(label(name), _ISOLATED) for name in names):
        size = node_size(sheet, node)
        if x and x + size[0] > width:
            x, y = 0, sheet.bottom + 6
        draw_node(sheet, node, Box(x, y, *size))
        x += size[0] + 6


def _draw_verdicts(
    sheet: Sheet, corner: Point, names: Sequence[str], pairs: Mapping[Verdict, list[Pair]], result: Inference
) -> None:
    proved, never = pairs[Verdict.PROVED], result.never_before(implied=False)
    is_partial = sum(map(len, pairs.values())) < len(names) * (len(names) - 1)
    refuted = _REFUTED if len(names) <= _FEW_NAMES or is_partial else _REFUTED._replace(mark="")
    only_refuted, only_unknown = (set(pairs[v]).difference(never) for v in (Verdict.REFUTED, Verdict.UNKNOWN))
    kinds: list[tuple[Style, str, Collection[Pair]]] = [(_PROVED, result.proved_word, proved)]
    if never:
        kinds.append((_NEVER, f"{result.proved_word} never before", never))
    kinds += [(refuted, "does not follow", only_refuted), (_UNKNOWN, "unknown", only_unknown)]
    styles = {pair: style for style, _, some in reversed(kinds) for pair in some}

    # Early variables come first, so that order lies above the diagonal and "never before" below.
    predecessors, exclusions = Counter(later for _, later in proved), Counter(first for first, _ in never)
    linked = {name for pair in proved for name in pair}
    ranked = sorted(names, key=lambda name: (name not in linked, predecessors[name], exclusions[name]))

    def style_at(row: int, column: int) -> Style:
        return _DIAGONAL if row == column else styles.get((ranked[row], ranked[column]), _NOT_ASKED)

    draw_matrix(sheet, corner, ("earlier", ranked), ("later", ranked), style_at)
    legend = [(style, f"{meaning} ({len(some):,})") for style, meaning, some in kinds]
    if is_partial:
        legend.append((_NOT_ASKED, "not asked"))
    sheet.legend(legend)


def _draw_conflict(sheet: Sheet, conflict: Conflict) -> None:
    sheet.title("The database is inconsistent", ink=RED)
    quality = "None can be left out." if conflict.is_minimal else "Not all may be needed."
    sheet.paragraph(f"No model satisfies these rules, so there is no order. {quality}")
    for rule in conflict[:_MAX_RULES_SHOWN]:
        sheet.paragraph(f"•  {rule}" + (f"  ({rule.note})" if rule.note else ""), gap=6, ink=INK)
    if len(conflict) > _MAX_RULES_SHOWN:
        sheet.paragraph(f"and {counted(len(conflict) - _MAX_RULES_SHOWN, 'more rule')}", gap=6)
