"""From the outcomes at each node to figures, a tau, an outcome and a counterexample."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Number, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.counterexample import Counterexample, alike, differ
from factored.abstraction.experiments.averages import Mean, average, bounds, shown
from factored.abstraction.experiments.case_tables import CaseWeights, shares
from factored.abstraction.experiments.trial import Observed, Trial
from factored.abstraction.report import Basis, Figures, Outcome, Report
from factored.abstraction.tau import LinearProbe, Tau, ValueMap, as_node, hashable
from factored.base.errors import InputError, located
from factored.causal.circuits.batch import Codec, Mechanism, NodeColumn, row_labels
from factored.causal.circuits.nodes import Node, batched
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions
from factored.lattice.partition import Partition
from factored.sets.probability.probabilities import totals

__all__ = ["Judgement", "concluded", "distances", "judged", "natural_tau"]

_Side = tuple[Codec, NodeColumn]


@dataclass(frozen=True)
class Judgement:
    """The result at one high node."""

    figures: Figures
    basis: Basis
    tau: ValueMap | None
    reason: str
    counterexample: Callable[[], Counterexample]
    other_type: bool
    by_input: Mapping[int, Figures]


def judged(
    trial: Trial,
    name: Hashable,
    seen: Observed,
    *,
    measure: str = "samplewise",
    against_base: bool = False,
    base_keys: Indices | None = None,
    comparisons: int = 1,
) -> Judgement:
    """Compare the low values at a high node with those expected, inferring tau if it is not given.

    With the experiment's `base_keys`, the figures are also given by input.
    """
    hypothesis, high = trial.hypothesis, trial.high.codecs[name]
    expected: _Side = high, seen.high
    tau, witnesses, is_probe = hypothesis.tau.get(name), None, False
    if name == hypothesis.high.output:
        found: _Side = trial.codecs(name)[0], seen.low[0]
        if against_base:
            expected = found[0], trial.low_values[hypothesis.low.output][seen.base]
    else:
        if is_probe := tau is None and any(codec.real for codec in trial.codecs(name)):
            tau = natural_tau(trial, name)
        elif tau is None:
            tau, witnesses = _inferred(trial, name, seen.low, seen.high, seen.weights)
        found = high, trial.translate(name, seen.low, tau)
    with located(f"node {name!r}"):
        distance, apart = distances(trial.settings.distance_at(name), found, expected)
    comparison = _NodeComparison(
        trial, seen.basis, measure, comparisons, apart, seen.weights, found, expected
    )
    figures = comparison.figures(np.arange(len(apart)))

    def counterexample() -> Counterexample:
        row = int((apart != 0).argmax())
        rows = [row] if witnesses is None or witnesses[row] == row else [int(witnesses[row]), row]
        return Counterexample(name, tuple(map(seen.case, rows)), hypothesis, distance, tau, against_base)

    if measure == "expectation":
        reason = f"the mean at {name!r} is {shown(figures.expectation)}, against {shown(figures.baseline)}"
    elif trial.settings.tolerance:
        allowed = float(trial.settings.tolerance)
        reason = f"the error at {name!r} is {shown(figures.error)}, where {allowed:g} is allowed"
    elif witnesses is not None:
        reason = f"no tau exists for {name!r}"
    else:
        reason = f"the accuracy at {name!r} is {shown(figures.accuracy)}"
    return Judgement(
        figures,
        seen.basis,
        tau,
        reason + ", under the linear tau fitted to it" * is_probe,
        counterexample,
        other_type=tau is None
        and not trial.settings.distance_at(name)
        and not _kinds(found) & _kinds(expected),
        by_input={} if base_keys is None else _by_input(trial, comparison, seen.base, base_keys),
    )


def concluded(trial: Trial, method: str, judgements: Mapping[Any, Judgement], vacuity: str | None) -> Report:
    """Return the report on all nodes. `vacuity` says why a pass would mean nothing."""
    output = trial.hypothesis.high.output
    basis = max((each.basis for each in judgements.values()), key=list(Basis).index)
    nodes = {name: judgements[name].figures for name in sorted(judgements, key=lambda name: name == output)}
    gap = next((each.reason for each in judgements.values() if not each.figures.agrees), None)
    report = Report(
        method,
        Outcome.ACCEPTED,
        f"cases differ, but {gap}"
        if gap
        else f"every {'sample' if basis is Basis.SAMPLED else 'case'} agrees",
        basis,
        trial.settings.sample_size if basis is Basis.SAMPLED else None,
        nodes,
        tau={name: each.tau for name, each in judgements.items() if each.tau is not None},
        by_input=judgements[output].by_input if output in judgements else {},
    )
    if any(each.other_type for each in judgements.values()):
        reason = "the outputs are of different types, and no distance between them is given"
        nodes = {name: replace(figures, fails=False) for name, figures in nodes.items()}
        return replace(report, outcome=Outcome.NOT_APPLICABLE, reason=reason, nodes=nodes)
    for each in judgements.values():
        if each.figures.fails:
            return replace(
                report, outcome=Outcome.REJECTED, reason=each.reason, counterexample=each.counterexample()
            )
    if vacuity:
        return replace(report, outcome=Outcome.VACUOUS, reason=vacuity)
    if basis is Basis.SAMPLED or (basis is Basis.FLOATS and gap):
        return replace(report, outcome=Outcome.UNREFUTED)
    return report


def natural_tau(trial: Trial, name: Hashable) -> ValueMap:
    """Return the map that best fits a node's values on the inputs: a table, or linear for real values."""
    used = np.flatnonzero(trial.counts)
    low = [column[used] for column in trial.group(name, trial.low_values)]
    high, codec, weights = trial.high_values[name][used], trial.high.codecs[name], trial.counts[used]
    if not any(each.real for each in trial.codecs(name)):
        return _inferred(trial, name, low, high, weights)[0]
    arrays = [each.array(column) for each, column in zip(trial.codecs(name), low, strict=True)]
    with located(f"tau of {name!r}"):
        if codec.real:
            return batched(LinearProbe.regression(arrays, high, shares(weights)))
        labels = row_labels([high], len(high))
        return batched(
            LinearProbe.classifier(
                arrays, labels, codec.array(high[first_positions(labels)]), shares(weights)
            )
        )


def distances(given: Callable[..., Any] | None, found: _Side, expected: _Side) -> tuple[Node, NDArray[Any]]:
    """Return the distance given, or else the default, and its value on each row."""
    distance = as_node(given) if given else _disagreement(found, expected)
    codec = Codec("the distance", real=distance.batched)
    apart = codec.array(
        Mechanism(distance, [found[0], expected[0]], codec)([found[1], expected[1]], len(found[1]))
    )
    is_number = apart.dtype.kind in "biuf" or all(isinstance(each, Real) for each in apart)
    if apart.ndim != 1 or not is_number or not ((apart >= 0) & (apart < math.inf)).all():
        raise InputError(f"{codec.owner} must be one finite number for each case, 0 or more")
    return distance, apart


def _disagreement(*sides: _Side) -> Node:
    """Return the distance that is 1 for values that differ. Tiny floats have a tiny rounding."""
    arrays = [codec.array(column) for codec, column in sides]
    scale = min(
        1.0, max((float(np.abs(a).max(initial=0)) for a in arrays if a.dtype.kind == "f"), default=1.0)
    )
    if any(codec.real for codec, _ in sides):
        return batched(partial(differ, scale=scale))
    return Node(lambda a, b: not alike(a, b, scale=scale))


def _inferred(
    trial: Trial, name: Hashable, low: Any, high: NodeColumn, weights: CaseWeights
) -> tuple[Tau, Indices]:
    """Return the map that is right most often and, for each row, a row that shows its low value's entry."""
    size = len(high)
    by_low = Partition.from_labels(row_labels(low, size))
    by_high = Partition.from_labels(row_labels([high], size))
    best = first_positions(by_low.labels)
    # A tau exists exactly when the low values refine the high ones.
    if not by_high <= by_low:
        pairs = by_low.common_refinement(by_high).labels
        heaviest = np.argsort(-totals(weights, pairs)[pairs], kind="stable")
        best = heaviest[first_positions(by_low.labels[heaviest])]
    values = map(hashable, trial.high.codecs[name].decode(high[best]))
    entries = dict(zip(trial.decode(name, [column[best] for column in low]), values, strict=True))
    return Tau.from_mapping(entries), best[by_low.labels]


class _NodeComparison:
    """The figures on all rows of a node, or on some."""

    def __init__(
        self,
        trial: Trial,
        basis: Basis,
        measure: str,
        comparisons: int,
        apart: NDArray[Any],
        weights: CaseWeights,
        found: _Side,
        expected: _Side,
    ) -> None:
        self.measure, self.apart, self.weights = measure, apart, weights
        self.tolerance = trial.settings.tolerance
        self.found, self.expected, self.feature, features = _numbers(found, expected, weights)
        self.confidence = trial.settings.confidence if basis is Basis.SAMPLED else None
        # A rejection allows for how many means were looked at.
        self.strict = self.confidence and 1 - (1 - self.confidence) / (comparisons * features)

    def figures(self, rows: Indices) -> Figures:
        apart, found, expected = self.apart[rows], self.found[rows], self.expected[rows]
        weights, agrees = self.weights[rows], not (apart != 0).any()
        error, accuracy, expectation, baseline = (
            average(values, weights, self.confidence) for values in (apart, apart == 0, found, expected)
        )
        if agrees or (self.measure == "samplewise" and not self.tolerance):
            fails = not agrees
        elif self.measure == "samplewise":
            fails = self._exceeds(average(apart, weights, self.strict), apart)
        else:
            gaps = found.astype(object) - expected.astype(object)
            fails = self._exceeds(average(gaps, weights, self.strict), found)
        return Figures(error, accuracy, agrees, expectation, baseline, self.feature, fails)

    def _exceeds(self, figure: Mean, values: NDArray[Any]) -> bool:
        rounding = 1e-9 * float(np.abs(values.astype(np.float64)).max()) if isinstance(figure, float) else 0
        lower, upper = bounds(figure)
        return bool(max(lower, -upper) > self.tolerance + rounding)


def _by_input(trial: Trial, comparison: _NodeComparison, base: Indices, keys: Indices) -> dict[int, Figures]:
    order = np.argsort(base, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(base[order])) + 1)
    figures = {base[rows[0]]: comparison.figures(rows) for rows in groups}
    return {i: figures[keys[i]] for i in np.flatnonzero(trial.base_counts).tolist() if keys[i] in figures}


def _numbers(
    found: _Side, expected: _Side, weights: CaseWeights
) -> tuple[NDArray[Any], NDArray[Any], str | None, int]:
    """Return both sides as numbers, what the numbers stand for, and among how many that was chosen."""
    first, second = (codec.array(column) for codec, column in (found, expected))
    are_finite = all(a.size and a.dtype.kind in "biuf" and np.isfinite(a).all() for a in (first, second))
    if are_finite and first.shape == second.shape:
        if first.ndim == 1:
            return first, second, None, 1
        if found[0].real or expected[0].real:
            first, second = (array.reshape(len(array), -1) for array in (first, second))
            entry = int(np.abs(shares(weights) @ first - shares(weights) @ second).argmax())
            return first[:, entry], second[:, entry], f"entry {entry}", first.shape[1]
    values = [list(map(hashable, codec.decode(column))) for codec, column in (found, expected)]
    if all(
        isinstance(value, Real) and value not in (math.inf, -math.inf) for side in values for value in side
    ):
        return np.array(values[0], object), np.array(values[1], object), None, 1
    gaps: dict[Any, Any] = defaultdict(int)
    for a, b, weight in zip(*values, weights.tolist(), strict=True):
        gaps[a] += weight
        gaps[b] -= weight
    widest = max(gaps, key=lambda value: abs(gaps[value]))
    first, second = (np.array([value == widest for value in side]) for side in values)
    return first, second, f"[value = {widest!r}]", len(gaps)


def _kinds(side: _Side) -> set[type]:
    codec, column = side
    values = codec.decode(column[:1] if codec.real else np.unique(column))
    return {
        Number if isinstance(v, Number) else tuple if isinstance(v, tuple | np.ndarray) else type(v)
        for v in values
    }
