"""What a method says about a hypothesis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from factored.abstraction.counterexample import Counterexample
from factored.abstraction.experiments.averages import Mean, shown, total
from factored.abstraction.tau import ValueMap
from factored.base.errors import UndecidedError
from factored.base.html import Cells, Displayable, Parts
from factored.base.text import counted
from factored.base.verdict import Verdict
from factored.lattice.partition import Partition

__all__ = ["Basis", "Figures", "Outcome", "Report"]


class Outcome(StrEnum):
    """A method's answer. In an ``if``, all but accepted and rejected raise.

    Attributes
    ----------
    UNREFUTED
        No failure was shown, but not every case was settled.
    VACUOUS
        A pass that tested nothing.
    """

    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNREFUTED = "unrefuted"
    VACUOUS = "vacuous"
    NOT_APPLICABLE = "not applicable"

    def __bool__(self) -> bool:
        if self not in (Outcome.ACCEPTED, Outcome.REJECTED):
            raise UndecidedError(f"the outcome is {self}, neither yes nor no; use `passed` or compare it")
        return self is Outcome.ACCEPTED


class Basis(StrEnum):
    """How the cases were weighed: all of them in fractions, all of them in floats, or a sample."""

    EXACT = "exact"
    FLOATS = "floats"
    SAMPLED = "sampled"


@dataclass(frozen=True)
class Figures:
    """The comparison at one high node.

    Attributes
    ----------
    error
        The mean distance between the value found in the low circuit and the value expected.
    accuracy
        The probability that the distance is 0.
    agrees
        Whether it is 0 in every case. This is read from the cases themselves, never from a rounded figure.
    expectation, baseline
        The mean of the value found, and of the value expected.
    feature
        What those are means of, where values are not numbers: the value or the entry that differs most.
    fails
        Whether the hypothesis is rejected here.
    patched_accuracy
        For interchange, the accuracy on the cases in which a node is patched. Patching only inputs does not
        count, unless nothing else may be patched.
    shows_means
        Whether the means are printed. Whole numbers may be labels, so theirs are only if they decide.
    """

    error: Mean
    accuracy: Mean
    agrees: bool
    expectation: Mean
    baseline: Mean
    feature: str | None
    fails: bool
    patched_accuracy: Mean | None = None
    shows_means: bool = True

    @property
    def shown_accuracy(self) -> str:
        """The accuracy in print, which is 1 only if every case agrees."""
        return "just under 1" if self.accuracy == 1 and not self.agrees else shown(self.accuracy)

    @property
    def shown_error(self) -> str:
        """The error in print, which is 0 only if every case agrees."""
        return "just over 0" if self.error == 0 and not self.agrees else shown(self.error)


@dataclass(frozen=True)
class Report(Displayable):
    """A method's outcome, with its figures and its evidence.

    Attributes
    ----------
    nodes
        The figures at each high node that was compared. The output comes last.
    tau
        The maps that were given or inferred, for each of those but the output.
    pools
        For scrubbing, the partition of the inputs' positions that each high node resamples within.
    by_input
        If asked for, the output's figures on each base input, by its position.
    """

    method: str
    outcome: Outcome
    reason: str
    basis: Basis | None = None
    samples: int | None = None
    nodes: Mapping[Any, Figures] = field(default_factory=dict)
    counterexample: Counterexample | None = None
    tau: Mapping[Any, ValueMap] = field(default_factory=dict)
    pools: Mapping[Any, Partition] = field(default_factory=dict)
    by_input: Mapping[int, Figures] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        """Proved if the hypothesis is accepted, refuted if it is rejected, and otherwise unknown."""
        decided = {Outcome.ACCEPTED: Verdict.PROVED, Outcome.REJECTED: Verdict.REFUTED}
        return decided.get(self.outcome, Verdict.UNKNOWN)

    @property
    def passed(self) -> bool:
        """Whether the method applies and found no failure, be it vacuously or on a sample."""
        return self.outcome not in (Outcome.REJECTED, Outcome.NOT_APPLICABLE)

    @property
    def failing(self) -> tuple[Any, ...]:
        """The high nodes at which the hypothesis is rejected."""
        return tuple(name for name, figures in self.nodes.items() if figures.fails)

    @property
    def output(self) -> Figures:
        """The figures at the output."""
        if not self.nodes:
            raise UndecidedError(f"{self.method} has no figures here: {self.reason}")
        return next(reversed(list(self.nodes.values())))

    @property
    def accuracy(self) -> Mean:
        """The probability that the output is the one expected."""
        return self.output.accuracy

    @property
    def patched_accuracy(self) -> Mean | None:
        """For interchange, the accuracy on the cases in which a node is patched."""
        return self.output.patched_accuracy

    @property
    def expectation(self) -> Mean:
        """The low circuit's mean output under the interventions."""
        return self.output.expectation

    @property
    def baseline(self) -> Mean:
        """The mean of the output expected: the high circuit's, or for scrubbing the low one's unchanged."""
        return self.output.baseline

    @property
    def error(self) -> Mean:
        """The sum of the mean distances at the nodes compared."""
        return total([figures.error for figures in self.nodes.values()] or [self.output.error])

    @property
    def shown_error(self) -> str:
        """The error in print, which is 0 only if every case agrees."""
        if not self.nodes:
            return "-"
        hidden = [each for each in self.nodes.values() if not each.agrees and self.error == 0]
        return hidden[0].shown_error if hidden else shown(self.error)

    @property
    def how(self) -> str:
        """The basis, in words."""
        if self.basis is Basis.FLOATS:
            return "every case, with weights in floats"
        return counted(self.samples, "sample") if self.samples else str(self.basis or "-")

    def __bool__(self) -> bool:
        return bool(self.outcome)

    def _parts(self) -> Parts:
        how = f" ({self.how})" if self.basis else ""
        yield f"{self.method}: {self.outcome}{how}: {self.reason}"
        if self.nodes:
            cells = [{"node": name, **_cells(figures)} for name, figures in self.nodes.items()]
            header = [column for column in cells[0] if any(row[column] != "" for row in cells)]
            yield Cells(header, [[row[column] for column in header] for row in cells], indent=2)
        if self.counterexample:
            yield self.counterexample


def _cells(figures: Figures) -> dict[str, str]:
    """Return a node's row of the table. A column that is empty throughout is left out."""
    notes = ["fails"] if figures.fails else []
    if figures.feature and figures.shows_means:
        notes.append(f"means of {figures.feature}")
    differs_when_patched = figures.patched_accuracy not in (None, figures.accuracy)
    return {
        "accuracy": figures.shown_accuracy,
        "when patched": shown(figures.patched_accuracy) if differs_when_patched else "",
        "error": figures.shown_error,
        "expectation": shown(figures.expectation) if figures.shows_means else "",
        "baseline": shown(figures.baseline) if figures.shows_means else "",
        "": ", ".join(notes),
    }
