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
from factored.databases.events import to_mask
from factored.databases.model import Model
from factored.databases.networks.model import BoundNetwork
from factored.draw.canvas.graph_and_matrix import Node, draw_graph
from factored.draw.canvas.named_variables import list_subject
from factored.draw.canvas.sheet import AMBER, BLUE, INK, MUTED, PALE, RED, WHITE, Sheet, Style, label
from factored.draw.grids import MAX_CELLS, draw_variables, size_of
from factored.draw.matrices import MAX_NAMES, draw_histories
from factored.inference.answers import VACUOUS, Answer
from factored.inference.evidence.countermodel import blamed_nodes, derived_equations, nodes_that_matter
from factored.inference.evidence.naming import Namer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["countermodel"]

_MAX_GRIDS = 12
_MAX_NODES = 24
_ASKED = Style(WHITE, BLUE, 2)
_HIDDEN = Style(WHITE, MUTED, dashed=True)
_BLAMED = Style(AMBER)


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
    network, variables, blamed = model.network, model.language.variables, blamed_nodes(model, claim)
    derived = derived_equations(model, claim)
    equations = dict(zip((node.name for node in network.nodes), network.equations(), strict=True)) | derived
    parents = {node.name: node.parents for node in nodes_that_matter(model, claim, _MAX_NODES)}
    drawn = f"{len(parents):,} of its {len(network.nodes):,} nodes bear most on the claim"
    is_whole = len(parents) == len(network.nodes)
    parents |= {name: variables[name].scope for name in derived}

    def node(name: str) -> Node:
        style = _ASKED if name in claim.names else Style(PALE) if name in variables else _HIDDEN
        formula = equations[name].removeprefix(f"{quoted(name)} ")
        return Node(
            label(name), style._replace(fill=AMBER) if name in blamed else style, label(formula, 24, 5)
        )

    sheet.paragraph(f"It is false in this model of the rules{'' if is_whole else f', of which {drawn}'}.")
    sheet.paragraph(model.why_not(claim), ink=INK)
    edges = [(parent, name) for name in parents for parent in parents[name] if parent in parents]
    draw_graph(sheet, (0, sheet.bottom + 14), {name: node(name) for name in parents}, edges)
    legend = [(_ASKED, "in the claim")]
    if any(name not in variables for name in parents):
        legend.append((_HIDDEN, "hidden"))
    if blamed:
        legend.append((_BLAMED, "holds a factor for which the claim fails"))
    sheet.legend(legend)
    sheet.paragraph("random(A) is a free choice, made apart for each value of A. Each is a factor.", gap=8)
