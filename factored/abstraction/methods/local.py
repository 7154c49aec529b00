"""Checking one step at a time: local consistency, and causal abstraction, which reduces to it."""

import itertools
from collections.abc import Container, Hashable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal, TypeAlias

from factored.abstraction.experiments.assessment import Judgement, concluded, judged, with_probes_held_out
from factored.abstraction.experiments.inferred_tau import fitted_tau
from factored.abstraction.experiments.local_steps import LocalStep
from factored.abstraction.experiments.options import Distance, Options, choice
from factored.abstraction.experiments.trial import Trial
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.methods.completion import completed
from factored.abstraction.methods.interventions import check
from factored.abstraction.report import Basis, Outcome, Report
from factored.abstraction.tau import Tau, ValueMap, packed
from factored.base.errors import LimitError, UndecidedError
from factored.base.progress import Progress, silent
from factored.causal.circuits.nodes import reachable

__all__ = ["causal_abstraction", "learn_tau", "local_consistency"]

DrawScheme: TypeAlias = Literal["joint", "independent", "scrubbing", "full"]


def causal_abstraction(
    hypothesis: Hypothesis,
    *,
    over: Literal["domains", "realised"] = "domains",
    patch: Literal["all", "aligned"] = "all",
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Report:
    """Constructive causal abstraction: some tau makes the circuits commute under every hard intervention.

    The report holds that tau, or the cases that rule it out. Over whole domains it is enough to check each
    node on all values of its parents, so the cost is the sum of the nodes' tables.

    Parameters
    ----------
    over
        Take inputs and interventions from whole domains, or only from what the hypothesis's inputs give.
    patch
        Intervene on all low nodes, the high circuit ignoring those that are not aligned, or only on the
        aligned ones.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`.

    Returns
    -------
    Report
        With tau if the hypothesis is accepted, and a counterexample if it is rejected.

    Raises
    ------
    InputError
        If an option is malformed, or a function of either circuit fails.
    UndecidedError
        Past `time_limit`.

    References
    ----------
    Beckers and Halpern, "Abstracting causal models" (2019).

    Examples
    --------
    >>> from factored.gallery.hypotheses import faithful, hallucinated
    >>> print(causal_abstraction(faithful()).tau["a"])
    {0, 2} -> 0, {1, 3} -> 1
    >>> causal_abstraction(hallucinated()).reason
    "no tau exists for 'a'"
    """
    choice("choice of values:", over, ("domains", "realised"))
    choice("set of nodes to patch:", patch, ("all", "aligned"))
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    if over == "domains":
        return replace(
            local_consistency(hypothesis, draws="full", patch=patch, **options.keywords()),
            method="causal abstraction",
        )
    method = "causal abstraction, on realised values"
    if obstacle := hypothesis.why_not_total():
        return Report(method, Outcome.NOT_APPLICABLE, obstacle)
    return replace(check(hypothesis, nodes="all", patch=patch, **options.keywords()), method=method)


def local_consistency(
    hypothesis: Hypothesis,
    *,
    draws: DrawScheme = "joint",
    patch: Literal["all", "aligned"] = "all",
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Report:
    """Locally consistent abstraction: at each node, a low step and then tau equals tau and then a high step.

    Where tau is not given it is learned, parents first: the table that is right most often or, for real
    values, a linear probe, which is judged on inputs that it was not fitted to. Each node has its own error,
    and the report's `error` is their sum.

    Parameters
    ----------
    draws
        Where the parents' values come from: all from one input ("joint"), each from its own
        ("independent"), each important one from its own and the rest from one more ("scrubbing"), or from
        their whole domains ("full").
    patch
        With "aligned", a step runs from the nearest aligned nodes and inputs, through the nodes between.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`.

    Returns
    -------
    Report
        With figures for each high node, and the tau that was used.

    Raises
    ------
    InputError
        If an option is malformed, or a function of either circuit fails.
    UndecidedError
        Past `time_limit`.

    References
    ----------
    Jenner, Garriga-Alonso and Zverev, "A comparison of causal scrubbing, causal abstractions, and related
    methods" (2023).

    Examples
    --------
    >>> from factored.gallery.hypotheses import duplicates
    >>> print(*(local_consistency(duplicates(), draws=draws).error for draws in ("joint", "independent")))
    0 1/2
    """
    choice("way of drawing:", draws, ("joint", "independent", "scrubbing", "full"))
    choice("set of nodes to patch:", patch, ("all", "aligned"))
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    return with_probes_held_out(partial(_step_by_step, draws, patch), hypothesis, options)


def learn_tau(hypothesis: Hypothesis) -> dict[Any, ValueMap]:
    """Fit tau to the values that the middle nodes have on the inputs, for `Hypothesis.with_tau`.

    Finite nodes get the table that is right most often. Real ones get a linear probe: logistic regression
    onto a finite high node, and least squares onto a real one. Maps that are given are kept.

    Returns
    -------
    dict
        The map of each middle node. A probe remembers the inputs that it was fitted to, and the methods never
        judge it on those: there they use a probe fitted to the others.

    Raises
    ------
    InputError
        If a real node's values are not numbers of one shape.

    Examples
    --------
    >>> from factored.gallery.hypotheses import faithful
    >>> print(learn_tau(faithful())["a"].partition)
    {{0, 2}, {1, 3}}
    """
    trial = Trial(hypothesis, Options())
    return {name: hypothesis.tau.get(name) or fitted_tau(trial, name) for name in hypothesis.middle}


def _step_by_step(draws: DrawScheme, patch: str, trial: Trial) -> Report:
    hypothesis, method = trial.hypothesis, f"local consistency, {draws} draws"
    if obstacle := hypothesis.why_not_total() or (_why_not_listed(hypothesis) if draws == "full" else None):
        return Report(method, Outcome.NOT_APPLICABLE, obstacle)
    steps = {
        name: LocalStep(trial, name, draws, through_unaligned=patch == "aligned")
        for name in hypothesis.high.nodes
    }
    judgements = _judged_in_turn(trial, steps, {})
    vacuity = None if any(step.varies for step in steps.values()) else "each node was tried on only one case"
    report = concluded(trial, method, judgements, vacuity)
    is_incomplete = any(step.left_out for step in steps.values())
    if not (is_incomplete and report.passed and report.basis is not Basis.SAMPLED):
        return report
    # Some low values arise only by intervention, so no case has fixed their tau.
    is_possible, spare = completed(trial, steps, report.tau)
    report = concluded(trial, method, _judged_in_turn(trial, steps, spare), vacuity)
    if is_possible or report.passed:
        return report
    reason = "by SAT, no tau fits the low values that only interventions give; the cases show one choice"
    return replace(report, reason=reason)


def _judged_in_turn(
    trial: Trial, steps: Mapping[Any, LocalStep], spare: Mapping[Any, Mapping[Any, Hashable]]
) -> dict[Any, Judgement]:
    """Judge each node with the maps of its parents. `spare` has entries for values that no case shows."""
    judgements: dict[Any, Judgement] = {}
    learned: dict[Any, ValueMap] = {}
    for done, (name, step) in enumerate(steps.items()):
        trial.options.advance("checking nodes", done, len(steps))
        step.learned = learned
        seen = trial.observe(step)[name]
        if not len(seen.high):
            raise UndecidedError(f"no sample reached {name!r} with values that tau covers; take more samples")
        judgement = judgements[name] = judged(trial, name, seen, comparisons=len(steps))
        if judgement.tau is not None and name not in trial.hypothesis.tau:
            tau = judgement.tau
            learned[name] = (
                Tau.from_mapping({**spare[name], **tau.mapping})
                if name in spare and isinstance(tau, Tau)
                else tau
            )
            judgements[name] = replace(judgement, tau=learned[name])
    return judgements


def _why_not_listed(hypothesis: Hypothesis) -> str | None:
    """Return why whole domains cannot be listed, or why a map that is given does not cover them."""
    low, high = hypothesis.low, hypothesis.high
    members = [member for group in hypothesis.alignment.values() for member in group]
    needed = reachable([*members, *low.inputs], low.parents)
    try:
        for name in low.in_order(needed - {low.output} | {p for n in needed for p in low.parents(n)}):
            if low.is_real(name):
                return f"the low node {name!r} is real-valued, so its domain cannot be listed"
            low.domain(name)
    except LimitError as error:
        return f"whole domains cannot be listed: {error}"
    for name, group in hypothesis.alignment.items():
        if isinstance(tau := hypothesis.tau.get(name), Tau):
            known: Container[Any] = tau.mapping
        elif tau is None and name in high.nodes and name != high.output and high.is_real(name):
            return f"the high node {name!r} is real-valued, so its tau must be given"
        elif tau is None and high.inputs.get(name) is not None:
            known = set(high.domain(name))
        else:
            continue
        for value in itertools.starmap(packed, itertools.product(*map(low.domain, group))):
            if value not in known:
                return f"the low value {value!r} has no counterpart at the high node {name!r}"
    return None
