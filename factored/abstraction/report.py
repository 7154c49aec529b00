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
    """

    error: Mean
    accuracy: Mean
    agrees: bool
    expectation: Mean
    baseline: Mean
    feature: str | None
    fails: bool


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
            rows = [
                (
                    name,
                    *map(shown, (f.accuracy, f.error, f.expectation, f.baseline)),
                    ", ".join(filter(None, ["fails" * f.fails, f.feature and f"means of {f.feature}"])),
                )
                for name, f in self.nodes.items()
            ]
            yield Cells(["node", "accuracy", "error", "expectation", "baseline", ""], rows, indent=2)
        if self.counterexample:
            yield self.counterexample
