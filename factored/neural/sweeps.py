"""One patch at a time, at every site of a grid."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.experiments.options import Options
from factored.abstraction.experiments.pairs import paired_inputs
from factored.base.errors import InputError, LimitError, located
from factored.base.html import Cells, Displayable, Parts
from factored.base.progress import Progress, silent
from factored.causal.circuits.batch import call
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.rounding import Rounding, typical_size
from factored.lattice.count import whole_number
from factored.lattice.ground import Indices, read_domain
from factored.neural.circuits import require_torch
from factored.neural.sites import Site

if TYPE_CHECKING:
    from torch import nn

    from factored.neural.engine.runs import Runs

__all__ = ["MAX_CELLS", "Sweep", "sweep"]

MAX_CELLS = 100_000
"""The most sites in one sweep."""

_SHOWN = 10
_PAIRS_AT_ONCE = 4
"""How many batches of pairs are recorded together. All sites' values are held for those."""


@dataclass(frozen=True, eq=False)
class Sweep(Displayable):
    """What a patch does at each site of a grid. It prints its strongest cells; `draw.heat_map` shows all.

    Attributes
    ----------
    axes
        The values along each axis of the grid.
    scores
        One for each cell.
    measure
        What they are: the "accuracy" against a high circuit; or else the "mean change" of the output or,
        if that is not one real number, the "share changed".
    outputs
        The patched output, for each cell and pair.
    expected
        For each pair, the high circuit's patched output, or else the network's on the base.
    """

    axes: Mapping[str, Sequence[Any]]
    scores: NDArray[np.float64] = field(repr=False)
    measure: Literal["accuracy", "mean change", "share changed"]
    outputs: NDArray[Any] = field(repr=False)
    expected: NDArray[Any] = field(repr=False)

    def strongest(self, count: int = _SHOWN) -> dict[tuple[Any, ...], float]:
        """Return the cells whose scores are furthest from 0, with those scores, in that order."""
        cells, scores = list(itertools.product(*self.axes.values())), self.scores.ravel()
        order = np.argsort(-np.abs(scores), kind="stable")[: whole_number(count, "count")]
        return {cells[each]: float(scores[each]) for each in order.tolist()}

    def _parts(self) -> Parts:
        yield Cells(
            [*self.axes, self.measure], [(*cell, f"{score:.3g}") for cell, score in self.strongest().items()]
        )
        if self.scores.size > _SHOWN:
            yield f"... and {self.scores.size - _SHOWN:,} weaker cells"


def sweep(
    model: "nn.Module",
    site: Callable[..., Site],
    axes: Mapping[str, int | Iterable[Any]],
    *,
    pairs: Any,
    output: Callable[..., Any] | None = None,
    high: Circuit | None = None,
    node: Hashable | None = None,
    to: Literal["out"] | Site | Iterable[Site] | None = None,
    batch_size: int | None = None,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Sweep:
    """Patch each site of a grid in turn, on every pair, and score the outputs.

    A cell's figure is the one that `interchange` gives for that site on the same pairs. Each input is run
    once for all cells, and each patch only from its own layer and position on.

    Parameters
    ----------
    model, output, batch_size
        As for `from_torch`.
    site
        Takes one value of each axis, in order, and returns the site of that cell.
    axes
        The name of each axis, with its size or its values.
    pairs
        A tuple ``(bases, sources)``, or a list of ``(base, source)``.
    high, node
        A high circuit of one input, and the node of it that each site is tried for. Without them the output
        is compared with that on the base.
    to
        Patch only the paths to the output, or to these sites, that pass no other site of the grid.
    time_limit, progress
        Seconds, and a function that is called as the work advances.

    Returns
    -------
    Sweep

    Raises
    ------
    InputError
        If a site does not fit the model or an input, or there are more than 100,000 cells.
    UndecidedError
        Past `time_limit`.

    References
    ----------
    Meng, Bau, Andonian and Belinkov, "Locating and editing factual associations in GPT" (2022).
    Wang, Variengien, Conmy, Shlegeris and Steinhardt, "Interpretability in the wild" (2022).

    Examples
    --------
    >>> from torch import nn
    >>> pairs = [([1.0, 1.0, 1.0], [2.0, -5.0, 1.0])]
    >>> found = sweep(
    ...     nn.Sequential(nn.ReLU()), lambda unit: Site("0", units=unit), {"unit": 3},
    ...     pairs=pairs, output=lambda y: y.sum(-1),
    ... )
    >>> found.measure, found.scores.tolist()
    ('mean change', [1.0, -1.0, 0.0])
    """
    require_torch()
    from factored.neural.engine.network import SitedModel
    from factored.neural.engine.runs import Runs

    clock, grid = Options(time_limit=time_limit, progress=progress), _read_axes(axes)
    cells = {cell: call("site", site, cell) for cell in itertools.product(*grid.values())}
    receivers = {f"receiver {number}": each for number, each in enumerate(_read_receivers(to))}
    inputs, count = paired_inputs(Circuit({"x": None}, {}), pairs)
    if len(inputs["x"]) != 2 * count:
        raise InputError("pairs: a sweep takes one source for each base")
    bases, sources = inputs["x"][:count], inputs["x"][count:]
    expected = None if high is None and node is None else _high_outputs(high, node, bases, sources)
    network = SitedModel(model, {**cells, **receivers}, output, batch_size, bases[:1], may_overlap=True)
    step, patched, unpatched = _PAIRS_AT_ONCE * network.batcher.rows_for(bases[0]), [], []
    for start in range(0, count, step):
        runs = Runs(network, clock.advance)
        base, source = (runs.unpatched(each[start : start + step]) for each in (bases, sources))
        runs.recorded(np.concatenate([base, source]))
        tried = [
            runs.patched(base, cell, source)
            if to is None
            else _along_paths(runs, cell, base, source, list(receivers))
            for cell in cells
        ]
        outputs = runs.outputs(np.concatenate(tried))
        patched.append(outputs.reshape(len(cells), len(base), *outputs.shape[1:]))
        unpatched.append(runs.outputs(base))
    return _scored(grid, np.concatenate(patched, axis=1), np.concatenate(unpatched), expected, network.bits)


def _along_paths(
    runs: "Runs", sender: Any, base: Indices, source: Indices, receivers: Sequence[Any]
) -> Indices:
    """Return the runs in which a patch reaches the receivers, or else the output, past no other cell."""
    levels = runs.network.levels
    later = [name for name in runs.network.places if levels[name] > levels[sender]]
    run, result = runs.patched(base, sender, source), base
    for _, names in itertools.groupby(later, key=levels.__getitem__):
        so_far = run
        for name in names:
            if name in receivers:
                result = runs.patched(result, name, so_far)
            else:
                run = runs.patched(run, name, base)
    return result if receivers else run


def _scored(
    axes: Mapping[str, Sequence[Any]],
    outputs: NDArray[Any],
    unpatched: NDArray[Any],
    high: NDArray[Any] | None,
    bits: int,
) -> Sweep:
    shape, expected = [len(values) for values in axes.values()], unpatched if high is None else high
    by_cell = outputs.reshape(*shape, *outputs.shape[1:])
    if high is None and outputs.dtype.kind == "f" and outputs.ndim == 2:
        return Sweep(
            axes, (by_cell - expected).mean(axis=-1, dtype=np.float64), "mean change", by_cell, expected
        )
    are_numbers = [each.dtype.kind in "biuf" for each in (outputs, expected)]
    if expected.shape != unpatched.shape or are_numbers[0] != are_numbers[1]:
        raise InputError("the outputs of the network and of the high circuit are of different types")
    rounding = Rounding(typical_size([expected]), bits, generous=True)
    changed = np.reshape([rounding.differ(cell, expected).mean() for cell in outputs], shape)
    if high is None:
        return Sweep(axes, changed, "share changed", by_cell, expected)
    return Sweep(axes, 1 - changed, "accuracy", by_cell, expected)


def _high_outputs(
    high: Circuit | None, node: Any, bases: NDArray[Any], sources: NDArray[Any]
) -> NDArray[Any]:
    if not isinstance(high, Circuit) or len(high.inputs) != 1 or node is None:
        raise InputError("high= is a circuit of one input, and node= the node of it to look for; give both")
    with located("high"):
        (name,), (node,) = high.inputs, high.variable([node])
        held = high.evaluate_batch({name: sources})[node]
        return high.evaluate_batch({name: bases}, do={node: held})[high.output]


def _read_axes(axes: Mapping[str, Any]) -> dict[str, Sequence[Any]]:
    if not isinstance(axes, Mapping) or not axes:
        raise InputError('axes gives each axis its size or its values, such as {"layer": 12, "head": 12}')
    grid, cells = {}, 1
    for name, values in axes.items():
        with located(f"axis {name!r}"):
            grid[name] = read_domain(values, limit=MAX_CELLS)
        if (cells := cells * len(grid[name])) > MAX_CELLS:
            raise LimitError(f"the grid is past the limit of {MAX_CELLS:,} cells")
    return grid


def _read_receivers(to: Any) -> list[Site]:
    if to is None or to == "out":
        return []
    receivers = list(to) if isinstance(to, Iterable) else [to]
    if not receivers or not all(isinstance(each, Site) for each in receivers):
        raise InputError(f'to is "out", a Site or a list of sites, not {to!r:.80}')
    return receivers
