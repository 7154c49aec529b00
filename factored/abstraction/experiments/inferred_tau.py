"""Finding tau where it is not given, from the values that the two circuits have together."""

from collections.abc import Hashable, Sequence

import numpy as np

from factored.abstraction.experiments.case_tables import CaseWeights, shares
from factored.abstraction.experiments.trial import Trial
from factored.abstraction.probes import LinearProbe
from factored.abstraction.tau import Tau, ValueMap, packed
from factored.base.errors import located
from factored.causal.circuits.codecs import NodeColumn, row_labels
from factored.causal.circuits.nodes import batched
from factored.causal.circuits.prompts import hashable
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions
from factored.lattice.partition import Partition
from factored.sets.probability.probabilities import totals

__all__ = ["best_table", "fitted_tau"]


def fitted_tau(trial: Trial, name: Hashable) -> ValueMap:
    """Return the map that best fits a node's values on the inputs: a table, or linear for real values."""
    used = np.flatnonzero(trial.counts)
    codecs, low = trial.codecs(name), [column[used] for column in trial.group(name, trial.low_values)]
    high, codec, weights = trial.high_values[name][used], trial.high.codecs[name], trial.counts[used]
    if not any(each.real for each in codecs):
        return best_table(trial, name, low, high, weights)[0]
    arrays = [each.array(column) for each, column in zip(codecs, low, strict=True)]
    if codec.real:
        targets, classes = codec.array(high), None
        is_comparable = len(arrays) == 1 and targets.dtype != object
        if is_comparable and not trial.rounding([targets]).differ(arrays[0], targets).any():
            return batched(packed)
    else:
        targets = row_labels([high], len(high))
        classes = codec.array(high[first_positions(targets)])
    with located(f"tau of {name!r}"):
        return batched(LinearProbe(arrays, targets, classes, shares(weights), _alone(trial, name, used)))


def best_table(
    trial: Trial, name: Hashable, low: Sequence[NodeColumn], high: NodeColumn, weights: CaseWeights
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


def _alone(trial: Trial, name: Hashable, used: Indices) -> Indices:
    """Label the inputs by their low value, or with -1 where different inputs share that value."""
    by_value, by_input = (
        trial.partition(names).labels
        for names in (trial.hypothesis.alignment[name], trial.hypothesis.low.inputs)
    )
    inputs_with_value = np.bincount(by_value[first_positions(by_input)], minlength=len(used))
    return np.where(inputs_with_value[by_value] > 1, -1, by_value)
