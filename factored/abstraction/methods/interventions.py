"""The methods that follow an intervention's effects: interchange, scrubbing, and every mix of their parts."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal, TypeAlias

from factored.abstraction.experiments.assessment import concluded, distances, judged, with_probes_held_out
from factored.abstraction.experiments.options import Distance, Options, choice
from factored.abstraction.experiments.pairs import GivenPairs, paired_inputs
from factored.abstraction.experiments.patching import Patching, patch_groups
from factored.abstraction.experiments.trees import Trees
from factored.abstraction.experiments.trial import Observed, Trial
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.report import Basis, Outcome, Report
from factored.base.errors import InputError
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.lattice.count import whole_number
from factored.lattice.ground import listed_elements

__all__ = ["check", "interchange", "scrub"]

MeasureName: TypeAlias = Literal["samplewise", "expectation"]
Patch: TypeAlias = Literal["aligned", "middle", "all"] | Iterable[Hashable]


def interchange(
    hypothesis: Hypothesis,
    *,
    patch: Patch | None = None,
    pairs: Any = None,
    size: int | Iterable[int] | None = None,
    shared_source: bool = False,
    by_input: bool = False,
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Report:
    """Patch nodes of both circuits with their values on other inputs, and compare the outputs.

    The report's `accuracy` is the interchange intervention accuracy. The exact cost grows with the number
    of joint values that are needed at once, not with the number of sets of nodes.

    Parameters
    ----------
    patch
        The nodes that may be patched: "aligned" (all but the output), "middle" (nor the inputs), "all" (also
        the low nodes that are not aligned) or a list. By default "aligned", and with `pairs` "middle".
    pairs
        The cases to score, in place of the hypothesis's inputs: a tuple ``(bases, sources)`` of two batches
        of inputs, or a list of ``(base, source)``. All nodes in `patch` are patched. Further sources give
        each of those nodes its own.
    size
        How many are patched: a number or several. Each set of such a size is equally likely. By default any
        size, so each node has probability 1/2.
    shared_source
        Patch them all from one input, not each from its own.
    by_input
        Also give the figures on each base input, or on each pair.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`.

    Returns
    -------
    Report
        The outcome, the figures and, for a rejection, a counterexample.

    Raises
    ------
    InputError
        If an option is malformed, or a function of either circuit fails.
    UndecidedError
        Past `time_limit`.

    References
    ----------
    Geiger, Lu, Icard and Potts, "Causal abstractions of neural networks" (2021).

    Examples
    --------
    >>> from factored.gallery.hypotheses import majority_vote
    >>> print(interchange(majority_vote(), patch="middle", size=2).accuracy)
    8/9
    """
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    trial, method = Trial(hypothesis, options), "interchange interventions"
    if pairs is None:
        chosen, output = (
            patch_groups(hypothesis, "aligned" if patch is None else patch),
            hypothesis.high.output,
        )
        patching = Patching(
            trial, chosen, [output], size=size, shared_source=shared_source, by_input=by_input
        )
        return _reported(trial, method, patching, by_input=by_input)
    if size is not None or shared_source:
        raise InputError("pairs= says what is patched from where, so size= and shared_source= do not apply")
    inputs, count = paired_inputs(hypothesis.low, pairs)
    trial = Trial(hypothesis.with_inputs(inputs), options)
    given = GivenPairs(
        trial, patch_groups(hypothesis, "middle" if patch is None else patch), count, by_input=by_input
    )
    return _reported(trial, f"{method} on {counted(count, 'pair')}", given, by_input=by_input)


def scrub(
    hypothesis: Hypothesis,
    *,
    measure: MeasureName = "expectation",
    paths: bool = False,
    copies: int | None = None,
    by_input: bool = False,
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Report:
    """Causal scrubbing: resample the low circuit wherever the high one says that it makes no difference.

    Each important parent is rerun on an input that gives it the same high value, recursively, and a node's
    unimportant parents share one random input. Each high edge must match a low one; the outputs may
    differ in type. The exact cost is one table for each node, however many paths there are.

    Parameters
    ----------
    measure
        Compare the mean output with its mean before, or each output with that on its base input. The
        figures of both are reported either way.
    paths
        Let a high edge stand for all low paths through unaligned nodes, and not only for a low edge.
    copies
        Scrub a part of the tree, drawn by `seed`, with at most this many copies of nodes. Where it ends, a
        node has the value of an input from its pool. The cases are then sampled.
    by_input
        As for `interchange`.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`.

    Returns
    -------
    Report
        The outcome, the figures and, for a rejection, a counterexample. It has the `pools` too.

    Raises
    ------
    InputError
        If an option is malformed, or a function of either circuit fails.
    UndecidedError
        Past `time_limit`.

    References
    ----------
    Chan and others, "Causal scrubbing: a method for rigorously testing interpretability hypotheses" (2022).

    Examples
    --------
    >>> from factored.gallery.hypotheses import majority_vote
    >>> report = scrub(majority_vote())
    >>> print(report.outcome, report.expectation, report.baseline, report.error)
    rejected 11/48 1/3 5/48
    """
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    choice("measure", measure, ("samplewise", "expectation"))
    design = _Design(
        treeified=True, keep_high=True, measure=measure, by_input=by_input, paths=paths, copies=copies
    )
    method = "causal scrubbing, sample-wise" if measure == "samplewise" else "causal scrubbing"
    return with_probes_held_out(partial(design.report, method), hypothesis, options)


def check(
    hypothesis: Hypothesis,
    *,
    treeified: bool = False,
    nodes: Literal["output", "all"] = "output",
    measure: MeasureName = "samplewise",
    keep_high: bool = False,
    patch: Patch = "aligned",
    paths: bool = False,
    by_input: bool = False,
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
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
    patch, by_input
        As for `interchange`.
    paths
        As for `scrub`, if `treeified`.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`.

    Returns
    -------
    Report
        The outcome, the figures and, for a rejection, a counterexample.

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
    >>> from factored.gallery.hypotheses import hallucinated
    >>> print(check(hallucinated()).outcome, check(hallucinated(), nodes="all").outcome)
    accepted rejected
    """
    choice("choice of nodes:", nodes, ("output", "all"))
    choice("measure", measure, ("samplewise", "expectation"))
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    if paths and not treeified:
        raise InputError("paths= is about the tree, so it needs treeified=True")
    traits = [
        "treeified" if treeified else "not treeified",
        "all nodes" if nodes == "all" else "output",
        measure,
    ]
    method = ", ".join([*traits, "high values kept"] if keep_high else traits)
    patch = patch if isinstance(patch, str) else listed_elements(patch)
    design = _Design(treeified, keep_high, measure, by_input, paths, all_nodes=nodes == "all", patch=patch)
    return with_probes_held_out(partial(design.report, method), hypothesis, options)


@dataclass(frozen=True)
class _Design:
    """One mix of the ways in which the methods differ."""

    treeified: bool
    keep_high: bool
    measure: MeasureName
    by_input: bool
    paths: bool
    copies: int | None = None
    all_nodes: bool = False
    patch: Patch = "aligned"

    def report(self, method: str, trial: Trial) -> Report:
        if self.treeified and (obstacle := trial.hypothesis.why_not_homomorphism(paths=self.paths)):
            return Report(method, Outcome.NOT_APPLICABLE, obstacle)
        experiment = self._experiment(trial)
        if isinstance(experiment, Trees) and experiment.is_partial:
            method += ", on a random part of the tree"
        report = _reported(
            trial, method, experiment, measure=self.measure, keep_high=self.keep_high, by_input=self.by_input
        )
        if isinstance(experiment, Trees):
            report = replace(
                report, pools={name: trial.grouped(pool) for name, pool in experiment.pools.items()}
            )
        may_be_idle = (
            self.keep_high and not self.all_nodes and report.outcome in (Outcome.ACCEPTED, Outcome.UNREFUTED)
        )
        if may_be_idle and self._is_immovable(trial):
            return replace(report, outcome=Outcome.VACUOUS, reason="no resampling at all changes the output")
        return report

    def _experiment(self, trial: Trial) -> Patching | Trees:
        hypothesis = trial.hypothesis
        compared = [*(hypothesis.middle if self.all_nodes else ()), hypothesis.high.output]
        chosen = patch_groups(hypothesis, self.patch)
        if not self.treeified:
            return Patching(trial, chosen, compared, keep_high=self.keep_high, by_input=self.by_input)
        copies = None if self.copies is None else whole_number(self.copies, "copies", least=1)
        return Trees(
            trial, compared, keep_high=self.keep_high, by_input=self.by_input, paths=self.paths, copies=copies
        )

    def _is_immovable(self, trial: Trial) -> bool:
        """Return whether the output is shown to stay the same, even if sources need not keep high values."""
        if len(trial.partition([trial.hypothesis.low.output])) > 1:
            return False
        # These cases are no part of the test, so a function that is undefined on them is no mistake.
        with suppress(InputError):
            unconstrained = replace(self, keep_high=False, by_input=False)._experiment(trial)
            seen = trial.observe(unconstrained)[trial.hypothesis.high.output]
            is_settled = seen.basis is not Basis.SAMPLED or trial.options.samples is not None
            return is_settled and not _moves_the_output(trial, seen)
        return False


def _reported(
    trial: Trial,
    method: str,
    experiment: Patching | Trees | GivenPairs,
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


def _moves_the_output(trial: Trial, seen: Observed) -> bool:
    output = trial.hypothesis.low.output
    codec, before = trial.low.codecs[output], trial.low_values[output][seen.base]
    rounding = trial.rounding([codec.array(before)])
    return bool(distances(None, (codec, seen.low[0]), (codec, before), rounding)[1].any())
