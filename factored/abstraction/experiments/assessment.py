"""From the cases at each node to a report: its outcome, the reason for it and a counterexample."""

import math
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Number, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.abstraction.counterexample import Counterexample
from factored.abstraction.experiments.averages import shown
from factored.abstraction.experiments.inferred_tau import best_table, fitted_tau
from factored.abstraction.experiments.node_figures import NodeComparison, Side, quantities
from factored.abstraction.experiments.options import Options
from factored.abstraction.experiments.trial import Observed, Trial
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.report import Basis, Figures, Outcome, Report
from factored.abstraction.tau import ValueMap, as_node
from factored.base.errors import InputError, located
from factored.causal.circuits.batch import ColumnMechanism
from factored.causal.circuits.codecs import Codec
from factored.causal.circuits.nodes import Node, batched
from factored.causal.circuits.prompts import object_rows
from factored.causal.circuits.rounding import Rounding
from factored.lattice.ground import Indices

__all__ = ["Judgement", "concluded", "distances", "judged", "with_probes_held_out"]

_RERUNS = 16
"""How many failing cases are run alone, in search of one that fails again."""
_CHEAP_TABLE = 2**14
"""The largest table that is made only to learn which outputs are possible."""


@dataclass(frozen=True)
class Judgement:
    """The result at one high node.

    Attributes
    ----------
    counterexample
        Looks for a failing case that also fails when it is run alone.
    is_borderline
        The node passes only if rounding was larger than it usually is.
    other_type
        The values found and those expected cannot be compared.
    """

    figures: Figures
    basis: Basis
    tau: ValueMap | None
    reason: str
    counterexample: Callable[[], Counterexample | None]
    is_borderline: bool
    other_type: bool
    by_input: Mapping[int, Figures]


@dataclass(frozen=True)
class _Sides:
    """The low values at a node, seen through tau, and the values expected.

    Attributes
    ----------
    witnesses
        If tau is an inferred table: for each row, one that shows the entry for its low value.
    """

    found: Side
    expected: Side
    tau: ValueMap | None = None
    witnesses: Indices | None = None
    is_probe: bool = False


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
    hypothesis, options = trial.hypothesis, trial.options
    sides, given = _sides(trial, name, seen, against_base), options.distance_at(name)
    found, expected, tau = sides.found, sides.expected, sides.tau
    rounding = trial.rounding(codec.array(column) for codec, column in (found, expected))
    with located(f"node {name!r}"):
        distance, apart = distances(given, found, expected, replace(rounding, generous=True))
    by_means, is_sampled = measure == "expectation", seen.basis is Basis.SAMPLED
    is_output = name == hypothesis.high.output
    circuit, node = (hypothesis.low, hypothesis.low.output) if is_output else (hypothesis.high, name)
    possible = _possible(trial, is_output, node) if is_sampled and by_means else np.empty(0)
    categorical = circuit.nodes[node].categorical
    comparison = NodeComparison(
        numbers=quantities(found, expected, seen.weights, possible=possible, categorical=categorical),
        apart=apart,
        weights=seen.weights,
        patched=seen.patched,
        by_means=by_means,
        tolerance=options.tolerance,
        rounding=rounding,
        confidence=options.confidence if is_sampled else None,
        comparisons=comparisons,
    )
    figures = comparison.figures(np.arange(len(apart)))

    def counterexample() -> Counterexample | None:
        failing, applied = np.flatnonzero(apart != 0), tau and trial.applied(tau)
        for row in failing[:: math.ceil(len(failing) / _RERUNS)].tolist():
            witness = row if sides.witnesses is None else int(sides.witnesses[row])
            cases = tuple(map(seen.case, dict.fromkeys([witness, row])))
            example = Counterexample(name, cases, hypothesis, distance, applied, against_base)
            if example.shows_a_failure:
                return example
        return None

    return Judgement(
        figures,
        seen.basis,
        tau,
        _reason(name, figures, comparison, sides),
        counterexample,
        is_borderline=not (figures.fails or given) and _is_borderline(comparison, sides),
        other_type=tau is None and not given and not _kinds(found) & _kinds(expected),
        by_input={} if base_keys is None else _by_input(trial, comparison, seen.base, base_keys),
    )


def concluded(trial: Trial, method: str, judgements: Mapping[Any, Judgement], vacuity: str | None) -> Report:
    """Return the report on all nodes. `vacuity` says why a pass would mean nothing."""
    output = trial.hypothesis.high.output
    basis = max((each.basis for each in judgements.values()), key=list(Basis).index)
    nodes = {name: judgements[name].figures for name in sorted(judgements, key=lambda name: name == output)}
    gap = next((each.reason for each in judgements.values() if not each.figures.agrees), None)
    agreed = "every sample agrees" if basis is Basis.SAMPLED else "every case agrees"
    report = Report(
        method,
        Outcome.ACCEPTED,
        f"cases differ, but {gap}" if gap else agreed,
        basis,
        trial.options.sample_size if basis is Basis.SAMPLED else None,
        nodes,
        tau={name: each.tau for name, each in judgements.items() if each.tau is not None},
        by_input=judgements[output].by_input if output in judgements else {},
    )
    if any(each.other_type for each in judgements.values()):
        reason = "the outputs are of different types, and no distance between them is given"
        return _undecided(report, Outcome.NOT_APPLICABLE, reason)
    failing = [each for each in judgements.values() if each.figures.fails]
    for each in failing:
        if counterexample := each.counterexample():
            return replace(
                report, outcome=Outcome.REJECTED, reason=each.reason, counterexample=counterexample
            )
    if failing:
        reason = f"{failing[0].reason}, but the failing cases that were run again, one at a time, agree"
        return _undecided(report, Outcome.UNREFUTED, reason)
    if any(each.is_borderline for each in judgements.values()):
        return _undecided(report, Outcome.UNREFUTED, "cases differ, by no more than rounding may explain")
    if vacuity:
        return replace(report, outcome=Outcome.VACUOUS, reason=vacuity)
    if basis is Basis.SAMPLED or (basis is Basis.FLOATS and gap):
        return replace(report, outcome=Outcome.UNREFUTED)
    return report


def with_probes_held_out(
    method: Callable[[Trial], Report], hypothesis: Hypothesis, options: Options
) -> Report:
    """Run a method so that no linear probe is judged on an input that it was fitted to.

    A failure is then a rejection only if the probes also fail with the help of those inputs. Otherwise a
    linear tau may well exist, and the inputs were too few to find it.
    """
    trial = Trial(hypothesis, options)
    report = method(trial)
    probes = [probe for probe in trial.held_out_probes.values() if probe.was_needed]
    if report.outcome is not Outcome.REJECTED or not probes:
        return report
    helped = method(Trial(hypothesis, options, hold_out=False))
    if not helped.passed:
        # The rejection rests on the nodes that fail even so. The others keep their held-out figures.
        others = {name: replace(each, fails=False) for name, each in report.nodes.items()}
        return replace(helped, nodes=others | {name: helped.nodes[name] for name in helped.failing})
    if all(probe.beats_a_guess(options.confidence) for probe in probes):
        reason = f"{report.reason}, though a linear tau that has seen these very inputs passes"
        return _undecided(report, Outcome.UNREFUTED, reason)
    reason = "on unseen inputs the linear tau is no better than a guess; give more inputs, or tau="
    return _undecided(report, Outcome.NOT_APPLICABLE, reason)


def distances(
    given: Callable[..., Any] | None, found: Side, expected: Side, rounding: Rounding
) -> tuple[Node, NDArray[Any]]:
    """Return the distance given, or else the one that is 1 past `rounding`, and its value on each row."""
    if given:
        distance = as_node(given)
    elif found[0].real or expected[0].real:
        distance = batched(rounding.differ)
    else:
        distance = Node(lambda a, b: not rounding.alike(a, b))
    codec = Codec("the distance", real=distance.batched)
    mechanism = ColumnMechanism(distance, [found[0], expected[0]], codec)
    apart = codec.array(mechanism([found[1], expected[1]], len(found[1])))
    is_number = apart.dtype.kind in "biuf" or all(isinstance(each, Real) for each in apart)
    if apart.ndim != 1 or not is_number or not ((apart >= 0) & (apart < math.inf)).all():
        raise InputError(f"{codec.owner} must be one finite number for each case, 0 or more")
    return distance, apart


def _undecided(report: Report, outcome: Outcome, reason: str) -> Report:
    nodes = {name: replace(figures, fails=False) for name, figures in report.nodes.items()}
    return replace(report, outcome=outcome, reason=reason, nodes=nodes, counterexample=None)


def _sides(trial: Trial, name: Hashable, seen: Observed, against_base: bool) -> _Sides:
    hypothesis, high = trial.hypothesis, trial.high.codecs[name]
    if name == hypothesis.high.output:
        low = trial.codecs(name)[0]
        on_base = (low, trial.low_values[hypothesis.low.output][seen.base]) if against_base else None
        return _Sides((low, seen.low[0]), on_base or (high, seen.high))
    tau, witnesses = hypothesis.tau.get(name), None
    if is_probe := tau is None and any(codec.real for codec in trial.codecs(name)):
        tau = fitted_tau(trial, name)
    elif tau is None:
        tau, witnesses = best_table(trial, name, seen.low, seen.high, seen.weights)
    return _Sides((high, trial.translate(name, seen.low, tau)), (high, seen.high), tau, witnesses, is_probe)


def _is_borderline(comparison: NodeComparison, sides: _Sides) -> bool:
    """Return whether a node that passes would fail if only the usual rounding were allowed."""
    usual = comparison.rounding
    if usual.bits == 64 or not distances(None, sides.found, sides.expected, usual)[1].any():
        return False
    must_all_agree = not (comparison.by_means or comparison.tolerance)
    return must_all_agree or comparison.exceeds(np.arange(len(comparison.apart)), usual)


def _reason(name: Hashable, figures: Figures, comparison: NodeComparison, sides: _Sides) -> str:
    if comparison.by_means:
        reason = _about_means(name, figures, comparison)
    elif comparison.tolerance:
        allowed = float(comparison.tolerance)
        reason = f"the error at {name!r} is {figures.shown_error}, where {allowed:g} is allowed"
    elif sides.witnesses is not None:
        reason = f"no tau exists for {name!r}"
    else:
        reason = f"the accuracy at {name!r} is {figures.shown_accuracy}"
    return f"{reason}, under the linear tau fitted to it" if sides.is_probe else reason


def _about_means(name: Hashable, figures: Figures, comparison: NodeComparison) -> str:
    found, expected = shown(figures.expectation), shown(figures.baseline)
    mean = f"the mean of {figures.feature}" if figures.feature else "the mean"
    if figures.fails and found == expected:
        gap = shown(comparison.gap(np.arange(len(comparison.apart))))
        return f"{mean} at {name!r} is {found}, which is off by {gap}"
    assumed = _assumed_range(comparison) if figures.fails else ""
    return f"{mean} at {name!r} is {found}, against {expected}{assumed}"


def _assumed_range(comparison: NodeComparison) -> str:
    """Return the words for the range that a sampled mean rests on, unless it is that of a share."""
    known = comparison.numbers.known
    if comparison.confidence is None or np.isin(known, (0, 1)).all():
        return ""
    return f", for values from {known.min():.4g} to {known.max():.4g}"


def _possible(trial: Trial, is_low: bool, node: Hashable) -> NDArray[Any]:
    """Return values that a node can have: all, if they are cheap to list, or else those on the inputs."""
    circuit = trial.hypothesis.low if is_low else trial.hypothesis.high
    evaluator, columns = (trial.low, trial.low_values) if is_low else (trial.high, trial.high_values)
    seen = evaluator.codecs[node].array(columns[node])
    # A function that is undefined off the inputs leaves the domain unknown.
    with suppress(InputError):
        for each in [] if circuit.nodes[node].domain else circuit.cone([node]):
            if math.prod(len(circuit.domain(parent)) for parent in circuit.parents(each)) > _CHEAP_TABLE:
                return seen
        return seen if seen.ndim > 1 else object_rows(circuit.domain(node))
    return seen


def _by_input(trial: Trial, comparison: NodeComparison, base: Indices, keys: Indices) -> dict[int, Figures]:
    order = np.argsort(base, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(base[order])) + 1)
    figures = {base[rows[0]]: comparison.figures(rows) for rows in groups}
    return {i: figures[keys[i]] for i in np.flatnonzero(trial.base_counts).tolist() if keys[i] in figures}


def _kinds(side: Side) -> set[type]:
    codec, column = side
    values = codec.decode(column[:1] if codec.real else np.unique(column))
    return {
        Number if isinstance(v, Number) else tuple if isinstance(v, tuple | np.ndarray) else type(v)
        for v in values
    }
