"""Sets of parents that adding one parent at a time would never reach."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from factored.data.fitting.counting import Counts, mask_of
from factored.data.fitting.scores import MAX_CELLS
from factored.lattice.ground import Floats, Indices

__all__ = ["determining_sets", "hidden_triples"]

_SAMPLED_ROWS = 2**12
_MOST_VALUES = 8
_MOST_CONTRASTS = 200
_TRIPLES_PER_COLUMN = 3
_NEARLY_UNIFORM = 0.25
"""How far, relatively, a chance may be from equal chances."""
_CLEAR_INTERACTION = 30.0
"""By how much a chi-squared statistic must pass twice its mean, which chance very seldom gives."""
_MOST_CELLS_COMPARED = 2**22


def hidden_triples(counts: Counts) -> Iterator[int]:
    """Yield sets of three columns that depend on each other, though perhaps no two do, as with an XOR.

    Only a nearly uniform column hides its parents so. Each is put in the triples where it interacts most.
    """
    chances = [counts.joint(1 << column) / counts.total for column in range(len(counts.sizes))]
    unevenness = [np.abs(each * len(each) - 1).max() for each in chances]
    ranked = [
        c for c in np.argsort(unevenness, kind="stable").tolist() if 1 < counts.sizes[c] <= _MOST_VALUES
    ]
    freedom = np.array([counts.sizes[column] - 1 for column in ranked])
    freedom = freedom[freedom.cumsum() <= _MOST_CONTRASTS]
    columns = ranked[: len(freedom)]
    if len(columns) < 3 or unevenness[columns[0]] > _NEARLY_UNIFORM:
        return
    rows, weights = _thinned(counts.weights)
    blocks = [_contrasts(chances[column])[:, counts.codes[column][rows]] for column in columns]
    contrasts, starts = np.concatenate(blocks), freedom.cumsum() - freedom
    scale = (weights / np.sqrt(weights.sum())).astype(np.float32)
    for position, (column, block) in enumerate(zip(columns, blocks, strict=True)):
        if unevenness[column] > _NEARLY_UNIFORM:
            break
        squares = sum(((contrasts * (scale * line)) @ contrasts.T) ** 2 for line in block)
        statistics = np.add.reduceat(np.add.reduceat(squares, starts, axis=0), starts, axis=1)
        excess = np.triu(statistics - 2 * len(block) * np.outer(freedom, freedom), k=1)
        excess[position] = excess[:, position] = 0
        for pair in np.argsort(-excess, axis=None, kind="stable")[:_TRIPLES_PER_COLUMN].tolist():
            if excess.flat[pair] > _CLEAR_INTERACTION:
                yield mask_of([column, *(columns[each] for each in divmod(pair, len(columns)))])


def _thinned(weights: Floats) -> tuple[Indices, Floats]:
    """Return some rows and their weights, which stand for all."""
    if len(weights) <= _SAMPLED_ROWS:
        return np.arange(len(weights)), weights
    ends = weights.cumsum()
    marks = (np.arange(_SAMPLED_ROWS) + 0.5) * ends[-1] / _SAMPLED_ROWS
    return np.searchsorted(ends, marks), np.ones(_SAMPLED_ROWS)


def _contrasts(chances: Floats) -> NDArray[np.float32]:
    """Return uncorrelated functions of a column, each with mean 0 and variance 1, one to a row."""
    roots = np.sqrt(np.maximum(chances, 1e-12))[:, None]
    basis = np.linalg.qr(np.hstack([roots, np.eye(len(chances))[:, 1:]]))[0]
    return np.array((basis[:, 1:] / roots).T, dtype=np.float32)


def determining_sets(counts: Counts) -> Iterator[tuple[int, int]]:
    """Yield columns that all the others determine, each with a set that does and has none to spare.

    This finds the classes of a factorial design. It is left out where the table is large.
    """
    width = len(counts.sizes)
    if width**2 * len(counts.weights) > _MOST_CELLS_COMPARED:
        return
    # A row's key is a sum with a term for each column, so that leaving a column out is a subtraction.
    multipliers = np.random.default_rng(0).integers(2**63, size=(width, 1), dtype=np.uint64)
    terms = multipliers * np.array(counts.codes, dtype=np.uint64)
    whole = terms.sum(axis=0)
    determined = [column for column in range(width) if _determines(whole - terms[column], terms[column])]
    for child in determined:
        keys, parents = whole - terms[child], (1 << width) - 1 ^ 1 << child
        # Other classes go first, since the attributes would otherwise lose their place to them.
        for column in sorted(
            set(range(width)) - {child}, key=lambda column: (column not in determined, column)
        ):
            if _determines(keys - terms[column], terms[child]):
                keys, parents = keys - terms[column], parents ^ 1 << column
        if parents and counts.cells(parents | 1 << child) <= MAX_CELLS:
            yield child, parents


def _determines(keys: np.ndarray, values: np.ndarray) -> bool:
    return _distinct(keys) == _distinct(keys + values)


def _distinct(keys: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(keys)))) + 1
