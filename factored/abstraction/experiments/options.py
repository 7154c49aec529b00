"""The options that every method takes."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any, TypeAlias

from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError, unknown_name
from factored.base.progress import Progress, silent
from factored.lattice.count import whole_number

__all__ = ["MAX_SAMPLES", "Distance", "Options", "choice"]

MAX_SAMPLES = 10**9

Distance: TypeAlias = Callable[..., Any] | Mapping[Any, Callable[..., Any]] | None


@dataclass
class Options:
    """The keyword options that every method shares, checked and with the clock started.

    Attributes
    ----------
    distance
        A function of the value found and the value expected, which is 0 where they agree, or a mapping from
        high nodes to such functions. By default 1 where they differ by more than floats' rounding.
    tolerance
        The mean distance, or the gap between expectations, that still passes at a node.
    samples
        Sample this many cases. By default every case is listed where that is feasible, and otherwise 100,000
        are sampled.
    seed, confidence
        Of sampling and its intervals.
    time_limit
        Seconds, after which `UndecidedError` is raised.
    progress
        Called as the work advances.
    """

    distance: Distance = None
    tolerance: float | Fraction = 0
    samples: int | None = None
    seed: int = 0
    confidence: float = 0.99
    time_limit: float | None = None
    progress: Progress = silent
    deadline: Deadline = field(init=False)
    default_samples: int = field(init=False, default=100_000)

    def __post_init__(self) -> None:
        self.deadline = Deadline(self.time_limit)
        self.seed = whole_number(self.seed, "seed")
        if self.samples is not None:
            self.samples = whole_number(self.samples, "samples", least=1)
            if self.samples > MAX_SAMPLES:
                raise LimitError(f"{self.samples:,} samples are past the limit of {MAX_SAMPLES:,}")
        if not (isinstance(self.confidence, Real) and 0 < self.confidence < 1):
            raise InputError(f"confidence is between 0 and 1, not {self.confidence!r}")
        if not (isinstance(self.tolerance, Real) and 0 <= self.tolerance < float("inf")):
            raise InputError(f"a tolerance is a number, 0 or more, not {self.tolerance!r}")
        self.tolerance = Fraction(str(self.tolerance))
        for function in self.distance.values() if isinstance(self.distance, Mapping) else [self.distance]:
            if function is not None and not callable(function):
                raise InputError(f"a distance is a function of two values, not {function!r}")

    @property
    def sample_size(self) -> int:
        """How many cases to draw, where they are sampled."""
        return self.samples or self.default_samples

    def keywords(self) -> dict[str, Any]:
        """Return the arguments for a method that does one part of the work, in the time that is left."""
        return {
            "distance": self.distance,
            "tolerance": self.tolerance,
            "samples": self.samples,
            "seed": self.seed,
            "confidence": self.confidence,
            "time_limit": None if self.time_limit is None else self.deadline.remaining,
            "progress": self.progress,
        }

    def distance_at(self, name: Hashable) -> Callable[..., Any] | None:
        """Return the user's distance for a high node, if there is one."""
        return self.distance.get(name) if isinstance(self.distance, Mapping) else self.distance

    def advance(self, task: str, done: int, total: int | None) -> None:
        """Report progress, and stop if time is up."""
        self.deadline.check()
        self.progress(task, done, total)


def choice(kind: str, value: Any, known: Collection[str]) -> None:
    """Refuse a value that is not among `known`."""
    if not isinstance(value, str) or value not in known:
        raise unknown_name(kind, value, known)
