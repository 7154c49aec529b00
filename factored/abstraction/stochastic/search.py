"""The alpha maps of least error, by branch and bound over batches of candidates."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from factored.abstraction.stochastic.clusters import (
    Alignment,
    AlphaMap,
    check_network,
    images_of,
    labels_of,
    read_clusters,
    read_maps,
)
from factored.abstraction.stochastic.diagrams import CommutingDiagram, Pairs, cells_in
from factored.abstraction.stochastic.distances import DistanceLike
from factored.abstraction.stochastic.error import ROUNDING, WorstCase, worst_case
from factored.abstraction.stochastic.maps import Abstraction, abstraction_of
from factored.abstraction.stochastic.measures import TOLERANCE, Square
from factored.abstraction.stochastic.problem import ErrorOptions, ErrorProblem
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.errors import InputError, LimitError, located
from factored.base.html import Displayable, Parts
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.causal.networks.network import BayesianNetwork, NodeSetting, node_domains
from factored.lattice.ground import Floats, Indices
from factored.sets.probability.tables import MAX_CELLS

__all__ = ["BestAlpha", "best_alpha"]

MAX_MAPS_A_NODE = 2**22
MAX_CANDIDATES = 10**12
MAX_TIES = 100_000
_CELLS_AT_ONCE = 2**17
_FIRST_BATCH, _LARGEST_BATCH = 64, 2**16


@dataclass(frozen=True)
class BestAlpha(Displayable):
    """The abstractions of least error.

    Attributes
    ----------
    abstractions
        All that tie for the least error.
    error
        The error of the first of them.
    candidates
        How many choices of maps there are.
    complete
        False if the time ran out: then these are only the best that were found.
    """

    abstractions: tuple[Abstraction, ...]
    error: WorstCase
    candidates: int
    complete: bool

    def _parts(self) -> Parts:
        error = f"{self.error.measure} error {self.error.value:.10g} ({self.error.distance})"
        among = f"{len(self.abstractions):,} of {counted(self.candidates, 'candidate')}"
        title = f"least {error}" if self.complete else f"out of time; the least so far is {error}"
        return f"{title}, reached by {among}; the first:", self.abstractions[0]


def best_alpha(
    low: BayesianNetwork,
    high: BayesianNetwork,
    *,
    alignment: Alignment | None = None,
    alpha: Mapping[Any, AlphaMap] | None = None,
    measure: str = "IC",
    distance: DistanceLike = "jensen-shannon",
    pairs: Pairs | None = None,
    interventions: Iterable[NodeSetting] | None = None,
    low_interventions: Iterable[NodeSetting] | None = None,
    tolerance: float = TOLERANCE,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> BestAlpha:
    """Return every choice of surjective alpha maps that has the least error.

    `alignment` is as in `Abstraction`. Maps given in `alpha` are kept, and the others are searched. The
    options are those of `abstraction_error`. Errors tie when they agree to 12 digits or, with floats, to
    within the tolerance; so with fractions, an exact abstraction ties only with exact ones.

    Each kernel is computed once. Maps are chosen a node at a time, and a choice is dropped as soon as the
    nodes chosen so far err by more than the best whole choice.

    Returns
    -------
    BestAlpha
        If the time limit passes, it holds the best choices found so far, and has ``complete=False``.

    Raises
    ------
    UndecidedError
        If the time limit passes before any choice is scored.
    LimitError
        Past 2^22 maps for one node, 10^12 choices or 100,000 ties.

    Examples
    --------
    >>> from factored.gallery.networks import smoking
    >>> print(best_alpha(smoking().with_tar, smoking().without_tar))
    least IC error 0 (Jensen-Shannon), reached by 1 of 4 candidates; the first:
    S stands for S: the same values
    C stands for C: the same values
    """
    options = ErrorOptions(
        measure, distance, pairs, interventions, low_interventions, tolerance, time_limit, progress
    )
    check_network("low", low)
    check_network("high", high)
    clusters, fixed = read_clusters(low, high.nodes, alignment), read_maps("alpha", alpha, high.nodes)
    problem = ErrorProblem.read(low, high, clusters, options)
    candidates = {}
    for node, domain in node_domains(high, list(high.nodes)).items():
        with located(f"alpha for {node!r}"):
            if node in fixed:
                candidates[node] = labels_of(node, images_of(clusters[node], fixed[node]), domain)[None]
            else:
                candidates[node] = surjections(math.prod(map(len, clusters[node].values())), len(domain))
    search = _AlphaSearch(problem, candidates)
    complete = search.run()
    found = tuple(abstraction_of(low, high, clusters, labels) for labels in search.winners())
    unhurried = problem._replace(
        yardstick=dataclasses.replace(problem.yardstick, deadline=Deadline()), progress=silent
    )
    return BestAlpha(found, worst_case(unhurried, found[0].labels), search.total, complete)


def surjections(length: int, size: int) -> Indices:
    """Return every map from 0..length-1 onto 0..size-1 as a row, in lexicographic order."""
    if length < size:
        raise InputError(f"{counted(length, 'low value')} cannot map onto {size} high values")
    if size == 1:
        return np.zeros((1, length), dtype=np.intp)
    if length > 64 or (
        sum((-1) ** i * math.comb(size, i) * (size - i) ** length for i in range(size)) > MAX_MAPS_A_NODE
    ):
        raise LimitError(f"more than {MAX_MAPS_A_NODE:,} maps take {length:,} values onto {size:,}; give one")
    rows, reached = np.zeros((1, 0), dtype=np.int8), np.zeros(1, dtype=np.int64)
    for left in reversed(range(length)):
        after = reached[:, None] | 1 << np.arange(size)
        prefixes, values = np.nonzero(np.bitwise_count(after) + left >= size)
        rows, reached = np.column_stack([rows[prefixes], values.astype(np.int8)]), after[prefixes, values]
    return rows  # type: ignore[return-value]  # Bytes, to save memory; they are widened batch by batch.


class _AlphaSearch:
    """A choice is a row of numbers: the candidate taken for each of the first few free nodes."""

    def __init__(self, problem: ErrorProblem, candidates: Mapping[Any, Indices]) -> None:
        self._problem, self._candidates = problem, candidates
        self._free = sorted(
            (n for n in candidates if len(candidates[n]) > 1), key=lambda n: len(candidates[n])
        )
        self._counts = [len(candidates[node]) for node in self._free]
        self.total = math.prod(self._counts)
        if self.total > MAX_CANDIDATES:
            raise LimitError(f"there are more than {MAX_CANDIDATES:,} choices of maps; give some in alpha=")
        self._levels = self._squares_by_depth()
        self._choices, self._errors = np.zeros((0, len(self._free)), dtype=np.intp), np.zeros(0)
        self._cutoff, self._done = math.inf, 0

    def run(self) -> bool:
        """Search, and return whether there was time to finish."""
        try:
            self._visit(np.zeros((1, 0), dtype=np.intp), np.zeros(1))
        except OutOfTimeError:
            if not len(self._choices):
                raise
            return False
        return True

    def winners(self) -> list[dict[Any, Indices]]:
        """Return the best choices, in lexicographic order."""
        if len(self._choices) > MAX_TIES:
            raise LimitError(
                f"more than {MAX_TIES:,} choices of maps tie; give some in alpha=, or more pairs"
            )
        ordered = self._choices[np.lexsort(self._choices.T[::-1])] if self._free else self._choices
        labels = {
            n: np.broadcast_to(rows, (len(ordered), rows.shape[1]))
            for n, rows in self._labels(ordered).items()
        }
        return [dict(zip(labels, rows, strict=True)) for rows in zip(*labels.values(), strict=True)]

    def _squares_by_depth(self) -> list[list[Square]]:
        """Return the diagrams that each new node completes. A monotone distance may use parts of one."""
        problem = self._problem
        seen: set[CommutingDiagram] = set()
        levels = []
        for depth in range(len(self._free) + 1):
            undecided, level = set(self._free[depth:]), []
            for diagram in problem.diagrams:
                part = dataclasses.replace(
                    diagram, effects=tuple(n for n in diagram.effects if n not in undecided)
                )
                usable = part == diagram or (problem.yardstick.distance.monotone and part.effects)
                if usable and undecided.isdisjoint(part.causes) and part not in seen:
                    seen.add(part)
                    level.append(part)
            # The more nodes are set, the more a diagram tends to err, and the more it prunes.
            levels.append(sorted(level, key=lambda diagram: -len(diagram.causes)))
        if sum(cells_in(diagram, problem.clusters) for diagram in seen) > MAX_CELLS:
            raise LimitError(f"the search would hold more than {MAX_CELLS:,} cells; pick some with pairs=")
        return [list(map(problem.square, level)) for level in levels]

    def _labels(self, choices: Indices) -> dict[Any, Indices]:
        fixed = {node: rows for node, rows in self._candidates.items() if len(rows) == 1}
        taken = zip(self._free, choices.T, strict=False)
        return fixed | {node: self._candidates[node][column].astype(np.intp) for node, column in taken}

    def _visit(self, choices: Indices, bounds: Floats) -> None:
        """Score choices of one depth, whose errors are at least `bounds`, and go on with the promising."""
        depth, entered = choices.shape[1], len(choices)
        self._problem.yardstick.deadline.check()
        choices, bounds = self._promising(choices, bounds)
        for square in self._levels[depth]:
            choices, bounds = self._promising(choices, np.maximum(bounds, self._scores(square, choices)))
        if depth == len(self._free):
            self._record(choices, bounds)
            self._advance(entered)
            return
        order, count = np.argsort(bounds, kind="stable"), self._counts[depth]
        # Whole choices come in small batches at first, so that there is soon an error to beat.
        start, step = 0, _FIRST_BATCH if depth + 1 == len(self._free) else _LARGEST_BATCH
        while start < len(order) * count and bounds[order[start // count]] <= self._cutoff:
            stop = min(start + step, len(order) * count)
            ranks, taken = np.divmod(np.arange(start, stop), count)
            self._visit(np.column_stack([choices[order[ranks]], taken]), bounds[order[ranks]])
            start, step = stop, min(4 * step, _LARGEST_BATCH)
        self._advance((entered * count - start) * math.prod(self._counts[depth + 1 :]))

    def _promising(self, choices: Indices, bounds: Floats) -> tuple[Indices, Floats]:
        kept = bounds <= self._cutoff
        return choices[kept], bounds[kept]

    def _scores(self, square: Square, choices: Indices) -> Floats:
        yardstick, scores = self._problem.yardstick, np.empty(len(choices))
        stride = max(1, _CELLS_AT_ONCE // square.mu.weights.size)
        for start in range(0, len(choices), stride):
            paths = square.paths(self._labels(choices[start : start + stride]), yardstick.measure)
            scores[start : start + stride] = square.errors(paths, yardstick)[0].max(axis=1)
        return scores

    def _record(self, choices: Indices, errors: Floats) -> None:
        if not len(choices):
            return
        choices, errors = np.concatenate([self._choices, choices]), np.concatenate([self._errors, errors])
        slack = 0 if self._problem.exact else self._problem.yardstick.tolerance
        self._cutoff = float(errors.min()) * (1 + ROUNDING) + slack
        kept = np.flatnonzero(errors <= self._cutoff)[: MAX_TIES + 1]
        self._choices, self._errors = choices[kept], errors[kept]
        if len(kept) > MAX_TIES:
            # Only a better choice can still give an answer.
            self._cutoff = float(errors.min()) * (1 - ROUNDING) - slack - math.ulp(0)

    def _advance(self, settled: int) -> None:
        self._done += settled
        self._problem.progress("alpha maps", self._done, self.total)
