"""The options that every method takes."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, TypedDict

from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError, unknown_name
from factored.base.progress import Progress, silent

__all__ = ["MAX_SAMPLES", "Options", "Settings", "choice"]

MAX_SAMPLES = 10**9


class Options(TypedDict, total=False):
    """Keyword options of every method.

    Attributes
    ----------
    distance
        A function of the value found and the value expected, which is 0 where they agree, or a mapping from
        high nodes to such functions. By default 1 where they differ by more than floats' rounding.
    tolerance
        The mean distance, or the gap between expectations, that still passes at a node. By default 0.
    samples
        Sample this many cases. By default every case is listed where that is feasible, and otherwise 100,000
        are sampled.
    seed, confidence
        Of sampling and its intervals. By default 0 and 0.99.
    time_limit
        Seconds, after which `UndecidedError` is raised.
    progress
        Called as the work advances.
    """

    distance: Callable[..., Any] | Mapping[Any, Callable[..., Any]] | None
    tolerance: float | Fraction
    samples: int | None
    seed: int
    confidence: float
    time_limit: float | None
    progress: Progress


@dataclass
class Settings:
    """Checked options, with the clock started."""

    distance: Callable[..., Any] | Mapping[Any, Callable[..., Any]] | None = None
    tolerance: float | Fraction = 0
    samples: int | None = None
    seed: int = 0
    confidence: float = 0.99
    time_limit: float | None = None
    progress: Progress = silent
    deadline: Deadline = field(init=False)
    default_samples: int = field(init=False, default=100_000)

    @staticmethod
    def of(options: Options) -> "Settings":
        """Return the settings, naming an option that is unknown."""
        for name in options:
            choice("option", name, Options.__annotations__)
        return Settings(**options)

    def __post_init__(self) -> None:
        self.deadline = Deadline(self.time_limit)
        if self.samples is not None and not (isinstance(self.samples, Integral) and self.samples > 0):
            raise InputError(f"samples is a whole number, 1 or more, not {self.samples!r}")
        if (self.samples or 0) > MAX_SAMPLES:
            raise LimitError(f"{self.samples:,} samples are past the limit of {MAX_SAMPLES:,}")
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"a seed is a whole number, 0 or more, not {self.seed!r}")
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
        return int(self.samples or self.default_samples)

    def rest_of(self, options: Options) -> Options:
        """Return the options for one part of the work, with the time that is left."""
        return options if self.time_limit is None else options | {"time_limit": self.deadline.remaining}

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
