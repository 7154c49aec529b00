"""The model that refutes a question: as grids if it is listed, and as a graph if it is a network."""

from dataclasses import replace
from typing import TYPE_CHECKING

from factored.base.claim import Claim
from factored.base.errors import InputError
from factored.base.files import PathLike
from factored.base.statement import quoted
from factored.base.text import counted
from factored.base.verdict import Verdict
from factored.databases.database import Database
from factored.databases.model import Model
from factored.databases.networks.model import BoundNetwork
from factored.draw.canvas.graph_and_matrix import NodeBox, draw_graph
from factored.draw.canvas.named_variables import list_subject
from factored.draw.canvas.sheet import AMBER, BLUE, INK, MUTED, PALE, RED, WHITE, Sheet, Style, label
from factored.draw.grids import MAX_CELLS, draw_variables, size_of
from factored.draw.matrices import MAX_NAMES, draw_histories
from factored.inference.answers import VACUOUS, Answer
from factored.inference.evidence.countermodel import Excerpt
from factored.inference.evidence.naming import Namer
from factored.lattice.bitsets import to_mask

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["countermodel"]

_MAX_GRIDS = 12
_MAX_NODES = 16
_ASKED = Style(WHITE, BLUE, 2)
_HIDDEN = Style(WHITE, MUTED, dashed=True)
_OTHER = Style(PALE)


def countermodel(answer: Answer, *, path: PathLike | None = None) -> "Figure":
    """Draw the model that refutes a question.

    A listed model is drawn as `grid` does, given the event in which the claim fails. The variables of the
    question come first, and if not all fit as grids, a matrix gives the histories. A network model is drawn
    as the graph of the question's variables and their ancestors, each with its equation. An answer that is
    proved or unknown has no countermodel, and the picture says so.

    Parameters
    ----------
    answer
        What `factored.ask` returned.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import factored as ff
    >>> figure = countermodel(ff.ask(ff.gallery.database("two-bits"), "V before Y"))
    """
    if not isinstance(answer, Answer):
        raise InputError(f"expected an Answer, as ask returns, not {type(answer).__name__}")
    sheet = Sheet(path)
    if (model := answer.countermodel) is None:
        is_proved = answer.verdict is Verdict.PROVED
        sheet.title(f"{answer.question}: {answer.verdict}")
        sheet.paragraph("There is no countermodel." if is_proved else "No proof or countermodel was found.")
        if is_proved and not answer.consistent:
            sheet.paragraph(VACUOUS, ink=RED)
        return sheet.finish()
    sheet.title(f"{answer.question}: does not follow")
    if isinstance(model, Model):
        _draw_listed(sheet, model, answer.database, answer.claim)
    else:
        _draw_network(sheet, model.bound(answer.database.language), answer.claim)
    return sheet.finish()


def _draw_listed(sheet: Sheet, model: Model, database: Database, claim: Claim) -> None:
    language, whole = database.language, database.language.whole
    names = list(dict.fromkeys([*claim.left, *claim.right, *language.names]))[:MAX_NAMES]
    listing, on_grid = list_subject(model, names, database, None), model.on_grid(language)
    if (event := on_grid.failing_event(whole.listed(claim))) is not None and event != whole.everything:
        inside = model.factored_set.event(mask=to_mask(event, whole.space.size)[on_grid.numbers])
        listing = replace(listing, event=inside, condition=Namer(whole).event(event))
    sheet.paragraph(f"It is false in this model of the rules: {size_of(model.factored_set)}.")
    shown = names[: min(_MAX_GRIDS, MAX_CELLS // max(len(model.outcomes), 1))]
    draw_variables(sheet, listing, shown)
    if len(shown) < len(names):
        sheet.title(f"Histories of {counted(len(names), 'variable')}", gap=18)
        draw_histories(sheet, model.factored_set.names, {name: listing.explain(name) for name in names})


def _draw_network(sheet: Sheet, model: BoundNetwork, claim: Claim) -> None:
    excerpt, variables = Excerpt(model, claim, _MAX_NODES), model.language.variables
    parents = excerpt.parents

    def node(name: str) -> NodeBox:
        style = _ASKED if name in claim.names else _OTHER if name in variables else _HIDDEN
        formula = excerpt.equations[name].removeprefix(f"{quoted(name)} ")
        fill = AMBER if name == excerpt.blamed else style.fill
        return NodeBox(label(name), style._replace(fill=fill), label(formula, 32, 5))

    left_out = f", drawn without {counted(excerpt.left_out, 'more node')}" if excerpt.left_out else ""
    sheet.paragraph(f"It is false in this model of the rules{left_out}.")
    sheet.paragraph(excerpt.reason, ink=INK)
    edges = [(parent, name) for name in parents for parent in parents[name] if parent in parents]
    draw_graph(sheet, (0, sheet.bottom + 14), {name: node(name) for name in parents}, edges)
    legend = [(_ASKED, "in the claim")]
    if any(name not in variables for name in parents):
        legend.append((_HIDDEN, "hidden"))
    if excerpt.blamed:
        legend.append((Style(AMBER), "holds that factor"))
    sheet.legend(legend)
    sheet.paragraph("random(A) is one factor for each value of A: a free choice of the node's value.", gap=8)
