"""The methods that follow an intervention's effects: interchange, scrubbing, and every mix of their parts."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, TypeAlias, Unpack

from factored.abstraction.experiments.assessment import concluded, distances, judged
from factored.abstraction.experiments.options import Options, Settings, choice
from factored.abstraction.experiments.patching import Patching, patch_groups
from factored.abstraction.experiments.trees import Trees
from factored.abstraction.experiments.trial import Observed, Trial
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.report import Basis, Outcome, Report
from factored.base.errors import InputError

__all__ = ["check", "interchange", "scrub"]

MeasureName: TypeAlias = Literal["samplewise", "expectation"]
Patch: TypeAlias = Literal["aligned", "middle", "all"] | Iterable[Hashable]


def interchange(
    hypothesis: Hypothesis,
    *,
    patch: Patch = "aligned",
    size: int | Iterable[int] | None = None,
    shared_source: bool = False,
    by_input: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Patch nodes of both circuits with their values on other inputs, and compare the outputs.

    The report's `accuracy` is the interchange intervention accuracy. The exact cost grows with the number
    of joint values that are needed at once, not with the number of sets of nodes.

    Parameters
    ----------
    patch
        The nodes that may be patched: "aligned" (all but the output), "middle" (nor the inputs), "all" (also
        the low nodes that are not aligned) or a list.
    size
        How many are patched: a number or several. Each set of such a size is equally likely. By default any
        size, so each node has probability 1/2.
    shared_source
        Patch them all from one input, not each from its own.
    by_input
        Also give the figures on each base input.
    **options
        See `Options`.

    Examples
    --------
    >>> from factored.gallery.hypotheses import majority_vote
    >>> print(interchange(majority_vote(), patch="middle", size=2).accuracy)
    8/9
    """
    trial = Trial(hypothesis, Settings.of(options))
    experiment = Patching(
        trial,
        patch_groups(hypothesis, patch),
        [hypothesis.high.output],
        size=size,
        shared_source=shared_source,
        by_input=by_input,
    )
    return _reported(trial, "interchange interventions", experiment, by_input=by_input)


def scrub(
    hypothesis: Hypothesis,
    *,
    measure: MeasureName = "expectation",
    by_input: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Causal scrubbing: resample the low circuit wherever the high one says that it makes no difference.

    Each important parent is rerun on an input that gives it the same high value, recursively, and a node's
    unimportant parents share one random input. The alignment must be a homomorphism; the outputs may differ
    in type. The exact cost is one table for each node, however many paths there are.

    Parameters
    ----------
    measure
        Compare the mean output with its mean before, or each output with that on its base input. The
        figures of both are reported either way.
    by_input, **options
        As for `interchange`.

    Examples
    --------
    >>> from factored.gallery.hypotheses import majority_vote
    >>> report = scrub(majority_vote())
    >>> print(report.outcome, report.expectation, report.baseline, report.error)
    rejected 11/48 1/3 5/48
    """
    report = check(hypothesis, treeified=True, keep_high=True, measure=measure, by_input=by_input, **options)
    return replace(report, method="causal scrubbing" + ", sample-wise" * (measure == "samplewise"))


def check(
    hypothesis: Hypothesis,
    *,
    treeified: bool = False,
    nodes: Literal["output", "all"] = "output",
    measure: MeasureName = "samplewise",
    keep_high: bool = False,
    patch: Patch = "aligned",
    by_input: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Test a hypothesis with any mix of the ways in which the methods differ. By default, `interchange`.

    Parameters
    ----------
    treeified
        Give each path its own input, where otherwise each node in `patch` is patched with probability 1/2.
    nodes
        Compare the output alone, or every aligned node through tau, which is inferred where not given.
    measure
        Compare each case, or only the means.
    keep_high
        Draw only sources that leave the high values as they are, and expect the low output not to change.
    patch, by_input, **options
        As for `interchange`.

    Examples
    --------
    >>> from factored.gallery.hypotheses import hallucinated
    >>> print(check(hallucinated()).outcome, check(hallucinated(), nodes="all").outcome)
    accepted rejected
    """
    choice("choice of nodes:", nodes, ("output", "all"))
    choice("measure", measure, ("samplewise", "expectation"))
    trial, chosen = Trial(hypothesis, Settings.of(options)), patch_groups(hypothesis, patch)
    method = ", ".join(
        ["treeified" if treeified else "not treeified", "all nodes" if nodes == "all" else "output", measure]
        + ["high values kept"] * keep_high
    )
    if treeified and (obstacle := hypothesis.why_not_homomorphism()):
        return Report(method, Outcome.NOT_APPLICABLE, obstacle)
    compared = [*(hypothesis.middle if nodes == "all" else ()), hypothesis.high.output]
    design = partial(Trees, trial, compared) if treeified else partial(Patching, trial, chosen, compared)
    experiment = design(keep_high=keep_high, by_input=by_input)
    report = _reported(trial, method, experiment, measure=measure, keep_high=keep_high, by_input=by_input)
    if isinstance(experiment, Trees):
        report = replace(
            report, pools={name: trial.partition([pool]) for name, pool in experiment.pools.items()}
        )
    may_be_idle = keep_high and nodes == "output" and report.outcome in (Outcome.ACCEPTED, Outcome.UNREFUTED)
    if may_be_idle and _is_immovable(trial, design):
        return replace(report, outcome=Outcome.VACUOUS, reason="no resampling at all changes the output")
    return report


def _reported(
    trial: Trial,
    method: str,
    experiment: Patching | Trees,
    *,
    measure: MeasureName = "samplewise",
    keep_high: bool = False,
    by_input: bool = False,
) -> Report:
    """Run an experiment and judge each node that it compares."""
    observed, high = trial.observe(experiment), trial.hypothesis.high
    judgements = {
        name: judged(
            trial,
            name,
            observed[name],
            measure=measure,
            against_base=keep_high and name == high.output,
            base_keys=experiment.base_keys if by_input and name == high.output else None,
            comparisons=len(observed),
        )
        for name in high.in_order(observed)
    }
    vacuity = None
    if not experiment.changes_a_value():
        vacuity = "no source that may be drawn gives any low node another value"
    elif not keep_high and len(observed) == 1 and not _moves_the_output(trial, observed[high.output]):
        vacuity = "no patch changed the output"
    report = concluded(trial, method, judgements, vacuity)
    if report.passed and (untested := trial.hypothesis.why_not_total()):
        return replace(report, reason=f"{report.reason}, but {untested}")
    return report


def _is_immovable(trial: Trial, design: Callable[..., Patching | Trees]) -> bool:
    """Return whether the output is shown to stay the same even when sources need not keep the high values."""
    if len(trial.partition([trial.low_values[trial.hypothesis.low.output]])) == 1:
        # These cases are no part of the test, so a function that is undefined on them is no mistake.
        with suppress(InputError):
            seen = trial.observe(design(keep_high=False))[trial.hypothesis.high.output]
            is_settled = seen.basis is not Basis.SAMPLED or trial.settings.samples is not None
            return is_settled and not _moves_the_output(trial, seen)
    return False


def _moves_the_output(trial: Trial, seen: Observed) -> bool:
    output = trial.hypothesis.low.output
    codec, before = trial.low.codecs[output], trial.low_values[output][seen.base]
    return bool(distances(None, (codec, seen.low[0]), (codec, before))[1].any())
