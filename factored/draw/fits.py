"""The network that was fitted to a table."""

from typing import TYPE_CHECKING

from factored.base.errors import InputError
from factored.base.files import PathLike
from factored.data.fit import CAVEAT, Fit
from factored.data.result import Discovery
from factored.draw.canvas.graph_and_matrix import NodeBox, draw_graph
from factored.draw.canvas.sheet import BLUE, MUTED, PALE, RULE, Sheet, Style, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["fit"]

_PLAIN = Style(PALE, RULE, 1, ink=MUTED)
_TELLING = Style("#e3eefa", BLUE, 1, ink=BLUE)
_CAPTIONS = {
    "channel": "with noise",
    "copy": "partial copy",
    "function": "function",
    "feature": "by a feature",
    "summary": "by a summary",
}


def fit(fitted: Fit | Discovery, *, path: PathLike | None = None) -> "Figure":
    """Draw a fitted network: an arrow from each parent, and under each column how it depends on them.

    The arrows are those of one model among many. For what holds in all of them, use `factored.draw.order`.

    Parameters
    ----------
    fitted
        What `factored.discover` or `factored.data.fit_network` returned.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    InputError
        If the discovery ran out of time before it had a fit.

    Examples
    --------
    >>> import factored as ff
    >>> table = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}
    >>> figure = fit(ff.discover(table, counts="n"))
    """
    network = fitted.fit if isinstance(fitted, Discovery) else fitted
    if network is None:
        raise InputError("there is no fit to draw, since time ran out first")
    if not isinstance(network, Fit):
        raise InputError(f"expected the result of discover or of fit_network, not {type(fitted).__name__}")
    sheet = Sheet(path)
    sheet.title("The fitted model")
    sheet.paragraph(CAVEAT)
    nodes = {
        name: NodeBox(label(name), _TELLING if kind in _CAPTIONS else _PLAIN, _CAPTIONS.get(kind, kind))
        for name, kind in network.kinds.items()
    }
    edges = [(parent, name) for name, parents in network.parents.items() for parent in parents]
    draw_graph(sheet, (0, sheet.bottom + 14), nodes, edges)
    return sheet.finish()
