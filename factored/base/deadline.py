"""Time limits.

Wherever the package takes `time_limit`, it is a number of seconds, and None means no limit.
"""

import enum
import math
import time
from numbers import Real
from typing import Final, TypeAlias

from factored.base.errors import InputError, UndecidedError

__all__ = ["UNSET", "Deadline", "OutOfTimeError", "TimeLimit"]


class _Unset(enum.Enum):
    UNSET = enum.auto()

    def __repr__(self) -> str:
        return "UNSET"


UNSET: Final = _Unset.UNSET
"""The default of `time_limit` in calls whose usual limit hangs on their other arguments."""

TimeLimit: TypeAlias = float | _Unset | None


class OutOfTimeError(UndecidedError):
    """The time limit passed before the work was done."""


class Deadline:
    """A moment, `seconds` from now, at which long work stops. None means never, and `UNSET` means `default`.

    This is the one reader of `time_limit` arguments.
    """

    def __init__(self, seconds: TimeLimit = None, *, default: float | None = None) -> None:
        given = default if seconds is UNSET else seconds
        is_duration = isinstance(given, Real) and not isinstance(given, bool) and given >= 0
        if given is not None and not is_duration:
            raise InputError(f"a time limit is a number of seconds, 0 or more, not {given!r}")
        self.seconds = None if given is None else float(given)
        self._end = math.inf if self.seconds is None else time.monotonic() + self.seconds

    @property
    def remaining(self) -> float:
        """The seconds left: infinite without a limit, never negative."""
        return max(0.0, self._end - time.monotonic())

    @property
    def expired(self) -> bool:
        """Whether the work must stop."""
        return time.monotonic() >= self._end

    def expire(self) -> None:
        """End the time now. Safe to call from another thread."""
        self._end = -math.inf

    def check(self) -> None:
        """Raise `OutOfTimeError` if the work must stop."""
        if self.expired:
            raise OutOfTimeError("the time limit passed before the work was done")
