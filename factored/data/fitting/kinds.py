"""The kinds of node, and how likely each makes the counts of a column given its parents.

Counts have an axis for each parent and a last one for the column. A *row* is the counts at one combination of
the parents' values. Every figure here is the natural logarithm of a marginal likelihood: the chance of the
column's values, averaged over the kind's free parameters. So a kind with fewer of them wins where it fits.
"""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from scipy.special import gammaln, xlogy

from factored.lattice.ground import Floats, Indices

__all__ = [
    "PLAIN",
    "NodeKind",
    "channel_noise",
    "copy_event",
    "function_values",
    "likelihoods",
    "parity",
    "with_noise",
    "with_summary",
]


class NodeKind(IntEnum):
    """How a column depends on its parents."""

    TABLE = 0
    """Any rows."""
    WEAK = 1
    """Rows that differ only a little. It competes so that a weak effect does not pass for none."""
    CHANNEL = 2
    """Each row permutes one vector, so that the column is a function of its parents and of noise."""
    COPY = 3
    """For a one-to-one g, the chance of the value g(x) is the same at each value x of the one parent."""
    FUNCTION = 4
    """Each row has one value."""
    FEATURE = 5
    """A feature of the user's is independent of the parents."""
    SUMMARY = 6
    """The rows hang only on a function of the parents: the XOR of bits, or a feature of the user's."""
    MIRRORED = 7
    """Nothing changes if all values are listed backwards, as with bins that lie evenly about a mean."""
    UNIFORM = 8
    """No parents, and equal chances. A fair coin with a weak effect would otherwise pass for noise."""


PLAIN = frozenset({NodeKind.TABLE, NodeKind.WEAK, NodeKind.MIRRORED})
"""The kinds that give no variable. All are shown as tables."""

_CONCENTRATIONS = np.array([1.0, 0.25])[:, None, None, None]
"""Of the Dirichlet priors on a row, mixed equally: flat, and one that expects chances near 0 and 1."""
_EMPTY_CELL = gammaln(_CONCENTRATIONS)
_WEAK_VARIANCES = np.array([1e-2, 1e-3])[:, None]
"""How far the rows of a weak effect lie from their mean, as a share of the most that they could."""
_MOST_COPIES_TRIED = 6
_DEVIATIONS_FROM_MIRROR = 7
_HOPELESS = 100.0
"""So far below a plain table, a kind can be neither the best nor a rival."""
_LEAST_ROWS_FOR_DIAGRAM = 16
_LOSS_FROM_A_TIE = 2.0
"""The log likelihood that swapping two equally likely values may cost by chance."""


def likelihoods(counts: Floats) -> Floats:
    """Return a figure for each kind, for each of a stack of families of one shape; -inf if it cannot be."""
    rows = counts.reshape(len(counts), -1, counts.shape[-1])
    found = np.full((len(counts), len(NodeKind)), -np.inf)
    found[:, NodeKind.TABLE] = _free(rows)
    if max(counts.shape[1:]) > 2:
        found[:, NodeKind.MIRRORED] = _mirrored(rows)
    if counts.ndim == 2:
        found[:, NodeKind.UNIFORM] = -counts.sum(axis=1) * math.log(counts.shape[-1])
        return found
    row_totals = rows.sum(axis=2)
    rows_seen = (row_totals > 0).sum(axis=1)
    is_function = (rows > 0).sum(axis=(1, 2)) == rows_seen
    found[:, NodeKind.WEAK] = _weak(rows, row_totals, rows_seen)
    found[:, NodeKind.CHANNEL] = _channel(counts, rows, rows_seen, found[:, NodeKind.TABLE] - _HOPELESS)
    if counts.ndim == 3 and max(3, counts.shape[1]) <= counts.shape[2]:
        found[:, NodeKind.COPY] = _copies(counts)[0]
    if (codes := parity(counts.shape[1:-1])) is not None:
        found[:, NodeKind.SUMMARY] = with_summary(counts, codes)
    for family in np.flatnonzero(is_function):
        found[family, [NodeKind.CHANNEL, NodeKind.COPY]] = -np.inf
        found[family, NodeKind.FUNCTION] = _function(counts[family])
    return found


def _free(rows: Floats, values: Any = None) -> Any:
    """Return the figure of each table in a stack, if its rows are unrelated and each has so many values."""
    whole = _CONCENTRATIONS[..., 0] * (rows.shape[-1] if values is None else values)
    cells = (gammaln(rows + _CONCENTRATIONS) - _EMPTY_CELL).sum(axis=(2, 3))
    flat, sharp = cells + (gammaln(whole) - gammaln(whole + rows.sum(axis=2))).sum(axis=2)
    return np.logaddexp(flat, sharp) - math.log(2)


def _weak(rows: Floats, row_totals: Floats, rows_seen: Indices) -> Any:
    """Treat the differences between rows as normal, which they nearly are when small."""
    pooled = rows.sum(axis=1)
    total = pooled[0].sum()
    half_g = (
        xlogy(rows, rows).sum(axis=(1, 2))
        - xlogy(row_totals, row_totals).sum(axis=1)
        - xlogy(pooled, pooled / total).sum(axis=1)
    )
    freedom = (rows_seen - 1) * (rows.shape[2] - 1)
    signal = _WEAK_VARIANCES * total / rows_seen
    larger, smaller = half_g * signal / (1 + signal) - freedom / 2 * np.log1p(signal)
    return _free(pooled[:, None]) + np.logaddexp(larger, smaller) - math.log(2)


def _mirrored(rows: Floats) -> Any:
    """Only a family whose parents are mirrored too counts as such. Others may be channels by right."""
    mirror, cells = rows[:, ::-1, ::-1], rows[0].size
    chi_squared = ((rows - mirror) ** 2 / (rows + mirror + 1)).sum(axis=(1, 2)) / 2
    is_possible = chi_squared < cells / 2 + _DEVIATIONS_FROM_MIRROR * math.sqrt(cells)
    if not is_possible.any():
        return -np.inf
    folded, (pairs_of_rows, has_middle_row) = rows + mirror, divmod(rows.shape[1], 2)
    figure = _free(folded[:, :pairs_of_rows]) if pairs_of_rows else 0
    if has_middle_row:
        pairs, middle = rows.shape[2] // 2, rows[:, pairs_of_rows]
        paired = folded[:, pairs_of_rows, :pairs]
        classes = np.hstack([paired, middle[:, pairs : rows.shape[2] - pairs]])
        figure = figure + _free(classes[:, None]) - paired.sum(axis=1) * math.log(2)
    return np.where(is_possible, figure, -np.inf)


def _channel(counts: Floats, rows: Floats, rows_seen: Indices, least: Floats) -> Any:
    """Count only the likeliest permutations, which understates the figure a little."""
    pooled = np.sort(rows, axis=2).sum(axis=1)
    permutations = np.maximum(rows_seen - 1, 1) * math.lgamma(rows.shape[2] + 1)
    not_all_alike = np.log1p(-np.exp(-permutations))
    of_unseen_noise = (rows_seen - 1) * gammaln((pooled == 0).sum(axis=1) + 1)
    figure = _free(pooled[:, None]) - permutations - not_all_alike + of_unseen_noise
    is_possible = figure > least
    if len(hopeful := counts[is_possible]):
        ranks = np.argsort(-hopeful, axis=-1, kind="stable")
        is_possible[is_possible] = _reads_every_parent(ranks, hopeful.any(axis=-1, keepdims=True))
    return np.where(is_possible, figure, -np.inf)


def _reads_every_parent(entries: Indices, is_seen: Any) -> Any:
    """Return, for each family in a stack, whether along each parent's axis two seen rows differ."""
    low, high = np.where(is_seen, entries, entries.max()), np.where(is_seen, entries, 0)
    reads = np.ones(len(entries), dtype=np.bool_)
    for axis in range(1, entries.ndim - 1):
        reads &= (low.min(axis=axis) < high.max(axis=axis)).reshape(len(entries), -1).any(axis=1)
    return reads


def _copies(counts: Floats) -> tuple[Floats, Indices]:
    """Return the figure of each family's likeliest copy, and its map g.

    Each large chance in the fullest row is tried as the common one, and every row offers its nearest.
    """
    families, sources, targets = counts.shape
    totals = counts.sum(axis=2, keepdims=True)
    chances = counts / np.maximum(totals, np.finfo(float).tiny)
    common = np.sort(chances[np.arange(families), totals[..., 0].argmax(axis=1)])[:, -_MOST_COPIES_TRIED:]
    maps = np.abs(chances[:, None] - common[:, :, None, None]).argmin(axis=3)
    is_copied = maps[..., None] == np.arange(targets)
    family, choice = np.nonzero(is_copied.sum(axis=2).max(axis=2) == 1)
    others = np.where(is_copied[family, choice], 0, counts[family])
    missed = others.sum(axis=(1, 2))
    event = np.stack([totals[family].sum(axis=(1, 2)) - missed, missed], axis=1)
    figures = np.full(common.shape, -np.inf)
    figures[family, choice] = np.where(
        event.all(axis=1), _free(event[:, None]) + _free(others, targets - 1), -np.inf
    )
    best = figures.argmax(axis=1)
    return figures.max(axis=1) - math.log(math.perm(targets, sources)), maps[np.arange(families), best]


def _function(counts: Floats) -> float:
    values, is_seen = counts.argmax(axis=-1), counts.sum(axis=-1) > 0
    if not _reads_every_parent(values[None, ..., None], is_seen[None, ..., None])[0]:
        return -math.inf
    row_by_row = -float(is_seen.sum()) * math.log(counts.shape[-1])
    if values.size < _LEAST_ROWS_FOR_DIAGRAM:
        return row_by_row
    return float(np.logaddexp(row_by_row, _diagram(np.where(is_seen, values, counts.shape[-1])))) - math.log(
        2
    )


def _diagram(values: Indices) -> float:
    """Return the log prior of a function as a decision diagram, which pays once for a part that repeats.

    In a factorial design each row is seen once, and only such repeats tell a function from chance.
    """
    figure, symbols = -math.lgamma(values.ndim + 1), int(values.max()) + 1
    while values.ndim:
        options = []
        for axis, size in enumerate(values.shape):
            lines = np.moveaxis(values, axis, -1)
            distinct, numbers = np.unique(lines.reshape(-1, size), axis=0, return_inverse=True)
            options.append((distinct, numbers.reshape(lines.shape[:-1])))
        distinct, values = min(options, key=lambda option: len(option[0]))
        spelling = _free(np.bincount(distinct.ravel(), minlength=symbols)[None, None].astype(float))[0]
        symbols = len(distinct)
        figure += spelling - math.log(values.size) + math.lgamma(symbols + 1)
    return figure


def with_noise(counts: Floats, noise: Indices) -> float:
    """Return the figure of one family, if `noise`, a code for each cell, is independent of the parents."""
    rows, codes = counts.reshape(-1, counts.shape[-1]), noise.reshape(-1, counts.shape[-1])
    pooled: Any = np.bincount(codes.ravel(), rows.ravel())
    has_code = codes[:, None] == np.flatnonzero(pooled)[:, None]
    choices = has_code.sum(axis=2)
    if choices.shape[1] < 2 or not choices.all():
        return -math.inf
    within = (rows[:, None] * has_code).reshape(1, -1, rows.shape[1])
    return float(_free(pooled[None, None, pooled > 0])[0] + _free(within, choices.ravel())[0])


def parity(shape: tuple[int, ...]) -> Indices | None:
    """Return the XOR of some parents at each of their settings, if they are several bits."""
    return np.indices(shape).sum(axis=0) % 2 if len(shape) > 1 and set(shape) == {2} else None


def with_summary(counts: Floats, summary: Indices) -> Any:
    """Return the figure of each family in a stack, if rows with the same code in `summary` are the same."""
    merging = summary.ravel() == np.arange(summary.max() + 1)[:, None]
    return _free(merging @ counts.reshape(len(counts), -1, counts.shape[-1]))


def channel_noise(counts: Floats) -> Indices:
    """Return the noise at each cell of a channel: the rank of the cell in its row, the likeliest first.

    A row keeps the ranks of a fuller one if they fit it about as well, so that ties invent no differences.
    """
    rows = counts.reshape(-1, counts.shape[-1])
    own_ranks = np.argsort(np.argsort(-rows, axis=1, kind="stable"), axis=1)
    ranks = own_ranks.copy()
    surprise = -np.log(np.bincount(ranks.ravel(), rows.ravel()) + 0.5)
    kept: list[int] = []
    for row in np.argsort(-rows.sum(axis=1), kind="stable").tolist():
        losses = (surprise[ranks[kept]] - surprise[ranks[row]]) @ rows[row]
        if kept and losses.min() < _LOSS_FROM_A_TIE:
            ranks[row] = ranks[kept[losses.argmin()]]
        else:
            kept.append(row)
    noise: Indices = ranks.reshape(counts.shape) if len(kept) > 1 else own_ranks.reshape(counts.shape)
    return noise


def copy_event(counts: Floats) -> Indices:
    """Return 1 at each cell where the likeliest copy gets through, and 0 elsewhere."""
    return np.array(_copies(counts[None])[1][0, :, None] == np.arange(counts.shape[1]), dtype=np.intp)


def function_values(counts: Floats) -> Indices:
    """Return a function's value in each row. A row that was never seen gets the commonest."""
    commonest = counts.reshape(-1, counts.shape[-1]).sum(axis=0).argmax()
    return np.array(np.where(counts.any(axis=-1), counts.argmax(axis=-1), commonest), dtype=np.intp)
