"""Running the search and the prover by turns, within limits."""

import math
from contextlib import suppress
from dataclasses import asdict, dataclass
from numbers import Integral

from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.errors import InputError, LimitError
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.inference.knowledge import Knowledge, Work
from factored.inference.prover.proposals import Prover
from factored.inference.search.listed.by_shape import Search
from factored.inference.search.listed.shapes import Shape
from factored.sat.shield import shielded

__all__ = ["DEFAULT_TIME_LIMIT", "MAX_POINTS", "Budget", "Effort", "settle"]

DEFAULT_TIME_LIMIT = 30.0
MAX_POINTS = 4096
"""The largest model that the search will build."""

_HEAD_START = 300  # Most claims are false, and tiny models show it before the prover has stated its laws.


class Budget:
    """What a job may spend: seconds, conflicts and points. It runs down as it is used.

    With neither of the first two the time limit is `DEFAULT_TIME_LIMIT`.
    """

    def __init__(
        self, time_limit: float | None = None, conflicts: int | None = None, max_points: int | None = None
    ) -> None:
        for name, count in (("conflicts", conflicts), ("max_points", max_points)):
            if count is not None and not (isinstance(count, Integral) and count >= 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {count!r}")
        if max_points is not None and max_points > MAX_POINTS:
            raise LimitError(f"max_points is past the limit of {MAX_POINTS:,}")
        self.deadline = Deadline(
            DEFAULT_TIME_LIMIT if time_limit is None and conflicts is None else time_limit
        )
        self.conflicts = math.inf if conflicts is None else conflicts
        self.max_points = int(max_points or MAX_POINTS)
        self.spent = 0

    def spend(self, conflicts: int) -> None:
        """Count work that was done, and raise `OutOfTimeError` if no more may follow."""
        self.spent += conflicts
        self.deadline.check()
        if self.spent >= self.conflicts:
            raise OutOfTimeError(
                f"the budget of {self.conflicts:,} conflicts ran out before the work was done"
            )

    @property
    def ran_out(self) -> str | None:
        """Which limit has been reached, if any."""
        return (
            "conflict budget"
            if self.spent >= self.conflicts
            else "time limit"
            if self.deadline.expired
            else None
        )


@dataclass(frozen=True)
class Effort:
    """How far the work went.

    Attributes
    ----------
    stopped_by
        The limit that ended it, or None if nothing was left to decide.
    exhausted
        The largest shapes that hold no countermodel to any claim left unknown.
    unfinished
        Shapes that were searched in part.
    stages_done, stages
        How many of the prover's stages were tried to the end, and how many it has.
    """

    stopped_by: str | None
    conflicts: int
    exhausted: tuple[Shape, ...]
    unfinished: tuple[Shape, ...]
    stages_done: int
    stages: int

    def to_dict(self) -> dict[str, object]:
        """Return the effort as plain data."""
        shapes = {
            "exhausted": list(map(list, self.exhausted)),
            "unfinished": list(map(list, self.unfinished)),
        }
        return asdict(self) | shapes

    def __str__(self) -> str:
        if self.stopped_by is None:
            return f"Finished after {counted(self.conflicts, 'conflict')}."
        search = (
            f"ruled out the shapes {_listing(self.exhausted)}" if self.exhausted else "ruled out no shape"
        )
        if self.unfinished:
            search += f" and began {_listing(self.unfinished)}"
        return (
            f"Stopped by the {self.stopped_by}. The search {search}; "
            f"the prover finished {self.stages_done} of its {self.stages} stages."
        )


def _listing(shapes: tuple[Shape, ...]) -> str:
    return ", ".join("x".join(map(str, shape)) or "1" for shape in shapes)


def settle(
    knowledge: Knowledge, budget: Budget, progress: Progress = silent, *, at_most: float = math.inf
) -> Effort:
    """Decide as much of a knowledge as the budget allows, spending `at_most` conflicts of it.

    The turns depend on the work counted, never on the clock, so a time limit only cuts one fixed run short.
    """
    search, prover = Search(knowledge, budget.deadline, budget.max_points), Prover(knowledge, budget.deadline)
    start, total = budget.spent, len(knowledge.open)

    def take_turns() -> None:
        spent: dict[Work, int] = {search.run(): 0, prover.run(): _HEAD_START}
        reported = -math.inf
        with suppress(OutOfTimeError):
            while spent and not knowledge.settled and budget.spent - start < at_most:
                budget.spend(0)
                job = min(spent, key=spent.__getitem__)
                if (cost := next(job, None)) is None:
                    del spent[job]
                    continue
                spent[job] += cost
                budget.spent += cost
                if budget.spent > reported + 500:
                    reported = budget.spent
                    task = "deciding" if knowledge.models else "looking for a first model"
                    progress(task, total - len(knowledge.open), total)

    shielded(take_turns, budget.deadline)
    own_limit = "conflict budget" if budget.spent - start >= at_most else "limit on model size"
    return Effort(
        stopped_by=None if knowledge.settled else budget.ran_out or own_limit,
        conflicts=budget.spent - start,
        exhausted=tuple(search.exhausted),
        unfinished=tuple(shape for shape in search.tried if not search.is_exhausted(shape)),
        stages_done=prover.stages_done,
        stages=prover.stages,
    )
