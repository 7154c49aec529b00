"""Spreading many databases or many questions over an executor."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, as_completed
from functools import partial
from typing import TypeVar

from factored.base.deadline import UNSET, Deadline, TimeLimit
from factored.base.errors import InputError
from factored.base.progress import Progress, silent
from factored.databases.database import Database
from factored.inference.answers import Answer
from factored.inference.api import ask, checked_database, infer, several
from factored.inference.engine import Budget
from factored.inference.result import Inference

__all__ = ["ask_each", "infer_each"]

Result = TypeVar("Result")


def infer_each(
    databases: Iterable[Database],
    *,
    executor: Executor | None = None,
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    max_points: int | None = None,
    total_time_limit: float | None = None,
    workers: int = 1,
    progress: Progress = silent,
) -> list[Inference]:
    """`infer` on each database, each with the whole of the limits, and return the results in order.

    Parameters
    ----------
    executor
        Any `concurrent.futures.Executor`, such as a ``ProcessPoolExecutor`` or a Dask client's
        ``get_executor()``. Without one the work is done here. The results do not depend on it.
    total_time_limit
        Seconds for all of them, in place of `time_limit` for each. When its turn comes, each gets an
        equal share of what is left.
    workers
        How many tasks the executor runs at once, by which those shares grow.
    """
    Budget(time_limit, conflicts, max_points)
    jobs = [
        partial(infer, checked_database(database), conflicts=conflicts, max_points=max_points)
        for database in several(databases, "databases")
    ]
    return _spread(_timed(jobs, time_limit, total_time_limit, workers), executor, progress, "databases")


def ask_each(
    database: Database,
    questions: Iterable[str],
    *,
    executor: Executor | None = None,
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    max_points: int | None = None,
    total_time_limit: float | None = None,
    workers: int = 1,
    progress: Progress = silent,
) -> list[Answer]:
    """`ask` each question by itself, as `infer_each` does. For easy ones, `ask_many` is quicker."""
    Budget(time_limit, conflicts, max_points)
    read = checked_database(database).language.question
    jobs = [
        partial(ask, database, read(question).text, conflicts=conflicts, max_points=max_points)
        for question in several(questions, "questions")
    ]
    return _spread(_timed(jobs, time_limit, total_time_limit, workers), executor, progress, "questions")


def _timed(
    jobs: Sequence[Callable[..., Result]], each: TimeLimit, total: float | None, workers: int
) -> list[Callable[[], Result]]:
    """Give each job its time limit."""
    if total is None:
        return [partial(job, time_limit=each) for job in jobs]
    end = time.time() + Deadline(total).remaining  # The clock that other machines share.
    at_once = max(1, workers)
    return [
        partial(_run_in_share, job, end, rounds=math.ceil((len(jobs) - position) / at_once))
        for position, job in enumerate(jobs)
    ]


def _run_in_share(job: Callable[..., Result], end: float, rounds: int) -> Result:
    return job(time_limit=max(0.0, end - time.time()) / rounds)


def _spread(
    jobs: Sequence[Callable[[], Result]],
    executor: Executor | None,
    progress: Progress,
    task: str,
) -> list[Result]:
    if executor is None:
        results = []
        for done, job in enumerate(jobs):
            progress(task, done, len(jobs))
            results.append(job())
        return results
    if not isinstance(executor, Executor):
        raise InputError(
            f"expected an Executor, such as a Dask client's get_executor(), not {executor!r:.60}"
        )
    futures = [executor.submit(job) for job in jobs]
    try:
        progress(task, 0, len(jobs))
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(task, done, len(jobs))
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()
