"""The processes behind ``--jobs`` and ``--dask``. None of ours outlives its command."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple, TypeVar

import click

from factored.base.errors import FactoredError, InputError

__all__ = ["Workers", "workers"]

T = TypeVar("T")


class Workers(NamedTuple):
    """An executor, or None for this process alone, and how many tasks it runs at once."""

    executor: Executor | None
    at_once: int


def workers(jobs: int | None, dask: str | None, tasks: int) -> AbstractContextManager[Workers]:
    """Return the workers that the options ask for, with no more processes than tasks."""
    if jobs and dask:
        raise click.UsageError("give --jobs or --dask, not both")
    if dask:
        return _cluster(dask)
    if jobs and min(jobs, tasks) > 1:
        return _local_processes(min(jobs, tasks))
    return nullcontext(Workers(None, 1))


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError:
        raise FactoredError("--dask needs the package's optional extra 'dask'") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))


@contextmanager
def _local_processes(count: int) -> Iterator[Workers]:
    others = set(multiprocessing.active_children())
    with _Pool(count, initializer=_serve_parent) as pool:
        try:
            pool.submit(int).result()  # Fork now, before the progress bar has a thread.
            yield Workers(pool, count)
        except BaseException as error:
            for child in set(multiprocessing.active_children()) - others:
                child.kill()
            if isinstance(error, BrokenExecutor):
                raise FactoredError("a worker process was killed, perhaps for lack of memory") from None
            raise


class _Pool(ProcessPoolExecutor):
    """A pool whose tasks are never cancelled, since its processes are killed instead.

    In early releases of Python 3.11, a pool hangs if it loses a process while it holds a cancelled task
    (https://github.com/python/cpython/issues/94777).
    """

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        outcome: Future[T] = Future()
        outcome.set_running_or_notify_cancel()

        def pass_on(task: Future[T]) -> None:
            if (error := task.exception()) is None:
                outcome.set_result(task.result())
            else:
                outcome.set_exception(error)

        super().submit(fn, *args, **kwargs).add_done_callback(pass_on)
        return outcome


def _serve_parent() -> None:
    """Leave Ctrl-C, which reaches the whole group, to the parent, and end when it does, however it does."""

    def end_with_parent() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()
