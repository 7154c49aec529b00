"""The error of an abstraction: the furthest apart that the two models come, and where."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from factored.abstraction.stochastic.clusters import Cluster
from factored.abstraction.stochastic.diagrams import Pairs
from factored.abstraction.stochastic.distances import DistanceLike
from factored.abstraction.stochastic.maps import Abstraction, product_map
from factored.abstraction.stochastic.measures import TOLERANCE, Square
from factored.abstraction.stochastic.problem import ErrorOptions, ErrorProblem
from factored.base.errors import InputError
from factored.base.html import Cells, Displayable, Parts
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.causal.networks.marginal import Marginal, joint_value, shown
from factored.causal.networks.network import NodeSetting
from factored.lattice.ground import Indices
from factored.sets.probability.tables import WeightTable

__all__ = ["WorstCase", "abstraction_error", "worst_case"]

ROUNDING = 1e-12
"""Distances whose ratio is this close to 1 are taken to be the same."""
MAX_OUTCOMES_SHOWN = 8
_EQUAL, _LEFT_OUT = -1, -2
"""The ranks of cases that have no distance, below those of all that have."""


@dataclass(frozen=True)
class WorstCase(Displayable):
    """The error of an abstraction, with the intervention and the two distributions that reach it.

    Attributes
    ----------
    value
        The greatest distance.
    exact
        Whether the two distributions were equal in every case compared.
    tolerance
        None if `exact` was decided in fractions. Otherwise the total variation that counted as equal.
    measure, distance
        Their names.
    causes, effects
        The high nodes that were set, and those that were observed.
    intervention
        The values of the causes.
    low_intervention
        The values of their low nodes. None for ISIL and ISC, which take the mean over all such values.
    low, high
        The distributions through the low and through the high model: over the effects for IC and ISIL,
        and over their low nodes for IIL and ISC.
    cases
        How many interventions were compared, summed over the pairs of node sets.
    """

    value: float
    exact: bool
    tolerance: float | None
    measure: str
    distance: str
    causes: tuple[Any, ...]
    effects: tuple[Any, ...]
    intervention: Mapping[Any, Any]
    low_intervention: Mapping[Any, Any] | None
    low: Marginal
    high: Marginal
    cases: int

    def __float__(self) -> float:
        return self.value

    def _parts(self) -> Parts:
        title = f"{self.measure} error {self.value:.10g} ({self.distance})"
        if self.exact:
            how = (
                "decided in fractions"
                if self.tolerance is None
                else f"to within {self.tolerance:g} in floats"
            )
            yield f"{title}: exact in {counted(self.cases, 'case')}, {how}"
            return
        place = _setting(self.intervention)
        if self.low_intervention not in (None, self.intervention):
            place += f", as {_setting(self.low_intervention or {})} in the low model"
        gaps = np.abs(self.low.array - self.high.array).astype(float).ravel()
        cells = np.sort(np.argsort(-gaps, kind="stable")[:MAX_OUTCOMES_SHOWN]).tolist()
        rows = [
            [*map(shown, self.low.values_at(c)), *(shown(d.array.item(c)) for d in (self.low, self.high))]
            for c in cells
        ]
        yield f"{title}, the worst of {counted(self.cases, 'case')}, under {place}:"
        yield Cells([*self.low.nodes, "low model", "high model"], rows, indent=2)
        if hidden := len(gaps) - len(cells):
            yield f"  and {counted(hidden, 'outcome')} with no greater gap"


def abstraction_error(
    abstraction: Abstraction,
    /,
    *,
    measure: str = "IC",
    distance: DistanceLike = "jensen-shannon",
    pairs: Pairs | None = None,
    interventions: Iterable[NodeSetting] | None = None,
    low_interventions: Iterable[NodeSetting] | None = None,
    tolerance: float = TOLERANCE,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> WorstCase:
    """Return the greatest distance between the two models' answers to corresponding interventions.

    For disjoint sets X and Y of high nodes, let mu be the low model's distribution of Y's low nodes under
    an intervention on X's, and nu the high model's of Y under do(X). X may be empty. Both come from variable
    elimination after surgery; nothing is sampled.

    Parameters
    ----------
    measure
        What is compared, with + the pseudo-inverse. "IC": alpha_Y mu with nu alpha_X. "IIL": mu with
        alpha_Y+ nu alpha_X. "ISIL": nu with alpha_Y mu alpha_X+. "ISC": alpha_Y+ nu with mu alpha_X+.
    distance
        "jensen-shannon", "total-variation", "wasserstein" or a `Wasserstein` with a ground metric, "kl",
        or a function of two arrays of probabilities that is 0 on equal ones. Logarithms are natural, and
        the two sides come in the order above.
    pairs
        The pairs (X, Y) to range over. By default, all.
    interventions
        The interventions to range over, as values of high nodes. For IC and IIL, each stands for every
        low intervention that maps to it. By default, all.
    low_interventions
        The same as values of low nodes, for IC and IIL.
    tolerance
        With floats, distributions this close in total variation are equal. Fractions need none.
    time_limit
        Seconds, after which `UndecidedError` is raised.
    progress
        Called as the pairs are done.

    Returns
    -------
    WorstCase
        The distance, with the intervention and the two distributions that reach it.

    Raises
    ------
    LimitError
        Past 200,000 pairs, or 2^24 joint values of the low nodes of one pair; pick some with `pairs`.
    UndecidedError
        If the time limit passes.

    Notes
    -----
    Dropping a node from Y never raises a built-in distance, so n high nodes take 2^n - 1 eliminations in each
    model, and about 3^n with a function of your own. Each is as large as the joint values of the low nodes.

    References
    ----------
    Rischel and Weichwald, "Compositional abstraction error and a category of causal models",
    arXiv 2103.15758. The four measures are those of Zennaro, Turrini and Damoulas, arXiv 2305.04357.

    Examples
    --------
    >>> from factored.gallery.networks import smoking
    >>> print(abstraction_error(smoking().drop_tar))
    IC error 0 (Jensen-Shannon): exact in 5 cases, decided in fractions
    >>> print(abstraction_error(smoking().drop_edge))
    IC error 0.1597408585 (Jensen-Shannon), the worst of 5 cases, under do(S=1):
      C  low model  high model
      0  33/50      213/250
      1  17/50      37/250
    """
    options = ErrorOptions(
        measure, distance, pairs, interventions, low_interventions, tolerance, time_limit, progress
    )
    return worst_case(problem_of(abstraction, options), abstraction.labels)


def problem_of(abstraction: Abstraction, options: ErrorOptions) -> ErrorProblem:
    """Return the question that `options` ask about an abstraction."""
    if not isinstance(abstraction, Abstraction):
        raise InputError(f"expected an Abstraction, not {type(abstraction).__name__}")
    return ErrorProblem.read(abstraction.low, abstraction.high, abstraction.clusters, options)


def worst_case(problem: ErrorProblem, labels: Mapping[Any, Indices]) -> WorstCase:
    """Return the error of one alpha map for each high node. Among ties, the first diagram's first row."""
    batch = {node: row[None] for node, row in labels.items()}
    yardstick, cases = problem.yardstick, 0
    worst, witness = -np.inf, None
    for done, square in enumerate(map(problem.square, problem.diagrams), 1):
        paths = square.paths(batch, yardstick.measure)
        errors, differs = square.errors(paths, yardstick)
        cases += int(paths.counts.sum())
        # A difference too small for the distance to show still outranks equality.
        ranks = np.where(differs[0], errors[0], np.where(paths.counts[0], _EQUAL, _LEFT_OUT))
        top = float(ranks.max())
        to_beat = worst * (1 + ROUNDING) if worst > 0 else worst
        if top > to_beat:
            ties_from = top * (1 - ROUNDING) if top > 0 else top
            row = int(np.argmax(ranks >= ties_from))
            sides = [WeightTable(side[0, row].copy(), paths.denominator) for side in (paths.low, paths.high)]
            witness = square, row, sides
        worst = max(worst, top)
        problem.progress("pairs of node sets", done, len(problem.diagrams))
    assert witness is not None
    square, row, sides = witness
    space = square.low_effects if yardstick.measure.observes_low else square.high_effects
    low, high = (Marginal(space, side.cells().reshape(_shape(space))) for side in sides)
    return WorstCase(
        value=max(worst, 0.0),
        exact=worst < 0,
        tolerance=None if problem.exact else yardstick.tolerance,
        measure=yardstick.measure.name,
        distance=yardstick.distance.name,
        causes=square.diagram.causes,
        effects=square.diagram.effects,
        intervention=_assignment(
            square.high_causes, _image(square, batch, row) if yardstick.measure.sets_low else row
        ),
        low_intervention=_assignment(square.low_causes, row) if yardstick.measure.sets_low else None,
        low=low,
        high=high,
        cases=cases,
    )


def _shape(space: Cluster) -> list[int]:
    return [len(domain) for domain in space.values()]


def _image(square: Square, batch: Mapping[Any, Indices], row: int) -> int:
    return int(
        product_map([(batch[node], len(domain)) for node, domain in square.high_causes.items()])[0, row]
    )


def _assignment(space: Cluster, number: int) -> dict[Any, Any]:
    return dict(zip(space, joint_value(space, number), strict=True))


def _setting(values: Mapping[Any, Any]) -> str:
    listed = ", ".join(f"{node}={shown(value)}" for node, value in values.items())
    return f"do({listed})" if values else "no intervention"
