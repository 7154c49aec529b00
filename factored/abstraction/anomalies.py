"""Scoring single inputs by how badly a hypothesis explains them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from factored.abstraction.experiments.assessment import distances, judged
from factored.abstraction.experiments.averages import Mean, shown, total
from factored.abstraction.experiments.inferred_tau import fitted_tau
from factored.abstraction.experiments.options import Distance, Options, choice
from factored.abstraction.experiments.patching import Patching, patch_groups
from factored.abstraction.experiments.trees import Trees
from factored.abstraction.experiments.trial import Trial
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.inputs import input_columns
from factored.base.errors import InputError, UndecidedError
from factored.base.progress import Progress, silent
from factored.base.text import printable
from factored.causal.circuits.codecs import NodeColumn

__all__ = ["Anomaly", "anomaly_scores"]

_SAMPLES_EACH = 200


@dataclass(frozen=True)
class Anomaly:
    """The error that one input shows at each high node where it is not 0."""

    errors: Mapping[Any, Mean]

    @property
    def score(self) -> Mean:
        """The sum of the errors."""
        return total(list(self.errors.values()))

    def __str__(self) -> str:
        return printable(
            shown(self.score) + (f", at {', '.join(map(str, self.errors))}" if self.errors else "")
        )


def anomaly_scores(
    hypothesis: Hypothesis,
    inputs: Any,
    *,
    method: Literal["local", "interchange", "scrubbing"] = "local",
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> list[Anomaly]:
    """Score each of `inputs` against a hypothesis, whose own inputs stand for what is normal.

    A low value that tau has no entry for, or a high value that no normal input has to resample from, is an
    error of 1 at that node.

    Parameters
    ----------
    inputs
        In any form that `Hypothesis` takes.
    method
        "local" checks each step of the input's own run, with tau learned on the normal inputs. The others
        take it as the base and the normal inputs as sources; "interchange" patches the middle nodes.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`. Here `samples` is the mean number for each input, and 200 by default.

    Returns
    -------
    list of Anomaly
        One for each of `inputs`, in order.

    Raises
    ------
    InputError
        If the alignment does not suit the method.
    UndecidedError
        Past `time_limit`.

    Examples
    --------
    >>> from factored.causal.circuits.circuit import Circuit
    >>> low = Circuit({"x": 9}, {"odd": lambda x: x % 2 or x == 8, "out": lambda odd: odd})
    >>> high = Circuit({"x": 9}, {"odd": lambda x: x % 2, "out": lambda odd: odd})
    >>> print(*anomaly_scores(Hypothesis(low, high, inputs=range(6)), [6, 7, 8]), sep="; ")
    0; 0; 1, at odd
    """
    choice("method", method, ("local", "interchange", "scrubbing"))
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    trial = Trial(hypothesis, options, bases=input_columns(hypothesis.low, inputs))
    obstacles = {"local": hypothesis.why_not_total, "scrubbing": hypothesis.why_not_homomorphism}
    if method in obstacles and (obstacle := obstacles[method]()):
        raise InputError(f"the method {method!r} does not apply: {obstacle}")
    errors: dict[int, dict[Any, Mean]] = {row: {} for row in np.flatnonzero(trial.base_counts).tolist()}
    if method == "local":
        _score_steps(trial, errors)
    else:
        _score_output(trial, errors, is_scrubbing=method == "scrubbing")
    return [Anomaly({name: error for name, error in each.items() if error}) for each in errors.values()]


def _score_steps(trial: Trial, errors: Mapping[int, dict[Any, Mean]]) -> None:
    hypothesis, high = trial.hypothesis, trial.hypothesis.high
    tau = {name: hypothesis.tau.get(name) or fitted_tau(trial, name) for name in hypothesis.middle}
    covered = {
        name: trial.covers(name, trial.group(name, trial.low_values), tau.get(name)) for name in high.names
    }

    def translated(name: Any, rows: NodeColumn) -> NodeColumn:
        return trial.translate(
            name, [column[rows] for column in trial.group(name, trial.low_values)], tau.get(name)
        )

    bases = np.array(list(errors))
    for done, name in enumerate(high.nodes):
        trial.options.advance("checking nodes", done, len(high.nodes))
        for row in bases[~covered[name][bases]].tolist():
            errors[row][name] = Fraction(1)
        rows = bases[np.all([covered[each][bases] for each in (name, *high.parents(name))], axis=0)]
        if not len(rows):
            continue
        codec = trial.high.codecs[name]
        expected = trial.high.apply(
            name, {parent: translated(parent, rows) for parent in high.parents(name)}, len(rows)
        )
        if name == high.output:
            found = trial.codecs(name)[0], trial.low_values[hypothesis.low.output][rows]
        else:
            found = codec, translated(name, rows)
        rounding = replace(trial.rounding([codec.array(expected)]), generous=True)
        apart = distances(trial.options.distance_at(name), found, (codec, expected), rounding)[1]
        for row, distance in zip(rows.tolist(), apart.tolist(), strict=True):
            errors[row][name] = distance if isinstance(distance, float) else Fraction(distance)


def _score_output(trial: Trial, errors: Mapping[int, dict[Any, Mean]], *, is_scrubbing: bool) -> None:
    hypothesis, options, output = trial.hypothesis, trial.options, trial.hypothesis.high.output
    for parent in hypothesis.high.parents(output) if is_scrubbing else ():
        pool = trial.pool(parent)
        for row in np.flatnonzero(~np.isin(pool, pool[trial.counts > 0])).tolist():
            if row in errors:
                errors[row][parent], trial.base_counts[row] = Fraction(1), 0
    if not (bases := np.flatnonzero(trial.base_counts).tolist()):
        return
    options.default_samples = _SAMPLES_EACH * len(bases)
    options.samples = options.samples and options.samples * len(bases)
    experiment: Trees | Patching = (
        Trees(trial, [output], keep_high=True, by_input=True)
        if is_scrubbing
        else Patching(trial, patch_groups(hypothesis, "middle"), [output], by_input=True)
    )
    seen = trial.observe(experiment)[output]
    figures = judged(trial, output, seen, against_base=is_scrubbing, base_keys=experiment.base_keys).by_input
    if len(figures) < len(bases):
        raise UndecidedError("some inputs got no sample; take more samples")
    for row in bases:
        errors[row][output] = figures[row].error
