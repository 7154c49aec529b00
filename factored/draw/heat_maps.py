"""A sweep over the sites of a network, as a heat map."""

from typing import TYPE_CHECKING

import numpy as np

from factored.base.errors import InputError
from factored.base.files import PathLike
from factored.draw.canvas.graph_and_matrix import draw_matrix
from factored.draw.canvas.sheet import BLUE, MUTED, RED, SMALL, WHITE, Box, Sheet, Style
from factored.draw.output import check_count
from factored.neural.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MAX_SIDE", "heat_map"]

MAX_SIDE = 250
"""The most values along an axis."""

_SHADES = 16
"""How many steps a colour takes from 0 to the largest score."""
_NAMED = 3
_SCALE_WIDTH = 204.0


def heat_map(sweep: Sweep, *, path: PathLike | None = None) -> "Figure":
    """Draw a sweep's scores, with its first axis downwards. Blue is above 0 and red is below.

    Strong cells also carry their sign, and the three strongest are listed with their scores.

    Parameters
    ----------
    sweep
        With one axis or two, each of at most 250 values.
    path
        A file to write as well: ``.svg``, ``.png`` or ``.pdf``.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    InputError
        If the sweep has more axes or values than that, or a score is not finite.
    """
    if not isinstance(sweep, Sweep):
        raise InputError(f"expected a Sweep, not {type(sweep).__name__}")
    if len(sweep.axes) > 2:
        raise InputError(f"a heat map shows one axis or two, and this sweep has {list(sweep.axes)}")
    if not np.isfinite(sweep.scores).all():
        raise InputError("a score of the sweep is not finite")
    check_count(max(sweep.scores.shape), "values of an axis", MAX_SIDE)
    rows, columns = [("", [""]), *((str(name), values) for name, values in sweep.axes.items())][-2:]
    scores, is_share = np.atleast_2d(sweep.scores), sweep.measure != "mean change"
    top = 1.0 if is_share else float(np.abs(scores).max()) or 1.0
    sheet = Sheet(path)
    sheet.title(f"{sweep.measure.capitalize()} under one patch")
    draw_matrix(
        sheet, (0, sheet.bottom + 12), rows, columns, lambda i, j: _style(scores[i, j] / top, not is_share)
    )
    _draw_scale(sheet, 0 if is_share else -1, top)
    for number, (cell, score) in enumerate(sweep.strongest(_NAMED).items()):
        place = ", ".join(f"{name} {value}" for name, value in zip(sweep.axes, cell, strict=True))
        sheet.paragraph(f"{place}: {score:.3g}", gap=3 if number else 10)
    return sheet.finish()


def _style(share: float, is_signed: bool) -> Style:
    """Return the look of a score that is a share, from -1 to 1, of the largest."""
    strength, full = round(abs(share) * _SHADES) / _SHADES, bytes.fromhex((BLUE if share > 0 else RED)[1:])
    fill = "#" + bytes(round(255 + strength * (channel - 255)) for channel in full).hex()
    mark = ("+" if share > 0 else "−") if is_signed and strength >= 0.5 else ""
    return Style(fill, weight=0.3, mark=mark, ink=WHITE)


def _draw_scale(sheet: Sheet, lowest: int, top: float) -> None:
    shares, y = np.arange(lowest * _SHADES, _SHADES + 1) / _SHADES, sheet.bottom + 14
    width = _SCALE_WIDTH / len(shares)
    for number, share in enumerate(shares):
        style = _style(share, is_signed=False)
        sheet.boxes([Box(number * width, y, width, 10)], style._replace(edge=style.fill))
    sheet.boxes([Box(0, y, _SCALE_WIDTH, 10)], Style("none"))
    sheet.text((0, y + 18), f"{lowest * top:.3g}", size=SMALL, ink=MUTED, align="left")
    sheet.text((_SCALE_WIDTH / 2, y + 18), f"{(lowest + 1) * top / 2:.3g}", size=SMALL, ink=MUTED)
    sheet.text((_SCALE_WIDTH, y + 18), f"{top:.3g}", size=SMALL, ink=MUTED, align="right")
