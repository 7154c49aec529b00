"""Running the search and the prover by turns, within limits."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial

from factored.base.claim import Relation
from factored.base.deadline import UNSET, Deadline, OutOfTimeError, TimeLimit
from factored.base.errors import LimitError
from factored.base.garbage import collecting_rarely
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.inference import costs
from factored.inference.knowledge import Knowledge, Work
from factored.inference.prover.windows import Windows
from factored.inference.search.listed.shapes import Shape
from factored.inference.search.schedule import Search
from factored.inference.turns import by_turns
from factored.lattice.count import whole_number
from factored.sat.shield import shielded

__all__ = ["DEFAULT_TIME_LIMIT", "MAX_POINTS", "Budget", "Effort", "settle"]

DEFAULT_TIME_LIMIT = 30.0
MAX_POINTS = 4096
"""The largest model that the search will build."""


class Budget:
    """What a job may spend: seconds, conflicts and points. It runs down as it is used.

    If neither of the first two is given, the time limit is `DEFAULT_TIME_LIMIT`.
    """

    def __init__(
        self, time_limit: TimeLimit = UNSET, conflicts: int | None = None, max_points: int | None = None
    ) -> None:
        self.conflicts = math.inf if conflicts is None else whole_number(conflicts, "conflicts", least=1)
        self.max_points = (
            MAX_POINTS if max_points is None else whole_number(max_points, "max_points", least=1)
        )
        if self.max_points > MAX_POINTS:
            raise LimitError(f"max_points is past the limit of {MAX_POINTS:,}")
        self.deadline = Deadline(time_limit, default=DEFAULT_TIME_LIMIT if conflicts is None else None)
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
    def is_half_spent(self) -> bool:
        """Whether half of the conflicts or of the time is gone."""
        return self.spent >= self.conflicts / 2 or self.deadline.remaining < (self.deadline.seconds or 0) / 2

    @property
    def ran_out(self) -> str | None:
        """Which limit has been reached, if any."""
        if self.spent >= self.conflicts:
            return "conflict budget"
        return "time limit" if self.deadline.expired else None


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
        How many of the prover's stages were tried to the end on the whole sample space, and how many it has.
        Both are 0 if it was not tried on the whole.
    windows
        On how many windows the prover was tried.
    """

    stopped_by: str | None
    conflicts: int
    exhausted: tuple[Shape, ...]
    unfinished: tuple[Shape, ...]
    stages_done: int
    stages: int
    windows: int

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
        prover = f"tried {counted(self.windows, 'window')}"
        if self.stages:
            prover = f"finished {self.stages_done} of its {self.stages} stages"
        return f"Stopped by the {self.stopped_by}. The search {search}; the prover {prover}."


def _listing(shapes: tuple[Shape, ...]) -> str:
    return ", ".join("x".join(map(str, shape)) or "1" for shape in shapes)


def settle(
    knowledge: Knowledge,
    budget: Budget,
    progress: Progress = silent,
    *,
    at_most: float = math.inf,
    never_before: bool = False,
) -> Effort:
    """Decide as many open claims as the budget allows, spending `at_most` conflicts of it.

    The facts come first, since they are quick. Then the search and the prover take turns. The turns depend on
    the work counted, never on the clock, so a time limit only cuts one fixed run short. With
    `never_before`, a small fixed effort then goes into proving that of the asked pairs.
    """
    deadline, start, total = budget.deadline, budget.spent, len(knowledge.open)
    search, windows = Search(knowledge, deadline, budget.max_points), Windows(knowledge, deadline)

    def is_done() -> bool:
        return knowledge.settled or budget.spent - start >= at_most

    def report() -> None:
        task = "deciding" if knowledge.models else "looking for a first model"
        progress(task, total - len(knowledge.open), total)

    def work() -> None:
        _work(knowledge.learn_rules(deadline), budget, lambda: False, report)
        proving = windows.run()
        jobs = {search.run(): 0, proving: costs.SEARCH_HEAD_START}
        _work(
            by_turns(jobs, {proving: 1 if windows.has_whole else costs.WINDOW_SURCHARGE}),
            budget,
            is_done,
            report,
        )
        knowledge.record_facts()

    with collecting_rarely(costs.OBJECTS_BETWEEN_COLLECTIONS):
        shielded(work, deadline)
        own_limit = "conflict budget" if budget.spent - start >= at_most else "limit on model size"
        effort = Effort(
            stopped_by=None if knowledge.settled else budget.ran_out or own_limit,
            conflicts=budget.spent - start,
            exhausted=tuple(search.exhausted),
            unfinished=tuple(search.unfinished),
            stages_done=windows.on_whole.stages_done if windows.on_whole else 0,
            stages=windows.on_whole.stages if windows.on_whole else 0,
            windows=windows.count,
        )
        if never_before and knowledge.models:
            shielded(partial(_prove_never_before, knowledge, windows, budget), deadline)
    return effort


def _prove_never_before(knowledge: Knowledge, windows: Windows, budget: Budget) -> None:
    """Try the asked pairs that no model orders, and that the facts leave in doubt."""
    _work(knowledge.draw_consequences(budget.deadline), budget, lambda: False)
    end = budget.spent + costs.CONFLICTS_FOR_NEVER_BEFORE
    doubtful = knowledge.asked & knowledge.never_ordered & ~knowledge.facts.never_before()
    if pairs := knowledge.named(doubtful)[: costs.CONFLICTS_FOR_NEVER_BEFORE]:
        claims = [knowledge.language.pair(*pair, Relation.NEVER_BEFORE) for pair in pairs]
        _work(windows.run(claims), budget, lambda: budget.spent >= end)


def _work(
    job: Work,
    budget: Budget,
    is_done: Callable[[], bool],
    report: Callable[[], None] = lambda: None,
) -> None:
    """Run a job until it ends, nothing is left to do, or the budget runs out."""
    reported = -math.inf
    with suppress(OutOfTimeError):
        while not is_done():
            budget.spend(0)
            if (cost := next(job, None)) is None:
                return
            budget.spent += cost
            if budget.spent > reported + costs.CONFLICTS_BETWEEN_REPORTS:
                reported = budget.spent
                report()
