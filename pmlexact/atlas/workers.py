"""Runs tasks on local cores or on a Dask cluster, giving each result as soon as it is ready."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import TypeVar

from pmlexact.atlas.cluster import on_cluster
from pmlexact.support.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

ATTEMPTS = 3  # pools that may lose a worker before the work is given up
MOST_ON_WINDOWS = 61  # processes that one pool can wait for


@dataclass(frozen=True)
class Workers:
    """Where tasks run: in so many local processes, or on the cluster of a Dask scheduler."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.scheduler is not None:
            raise InputError("--jobs does not go with --scheduler: the cluster has its own workers")

    def run(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Generator[Result, None, None]:
        """Tasks start in their order. Close the iterator to end the workers early."""
        if self.scheduler is None:
            return on_cores(function, tasks, self.jobs)
        return on_cluster(function, tasks, self.scheduler)


def on_cores(
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None = None
) -> Generator[Result, None, None]:
    """One job runs in this process."""
    jobs = process_count(jobs, len(tasks))
    if jobs <= 1:
        yield from map(function, tasks)
        return
    pending = dict(enumerate(tasks))
    for _ in range(ATTEMPTS):
        others = set(multiprocessing.active_children())
        context = multiprocessing.get_context(None if hasattr(os, "fork") else "spawn")
        pool = ProcessPoolExecutor(jobs, context, initializer=_follow_parent)
        try:
            futures = {pool.submit(function, task): index for index, task in pending.items()}
            for future in as_completed(futures):
                if not isinstance(future.exception(), BrokenProcessPool):
                    del pending[futures[future]]
                    yield future.result()
        except BrokenProcessPool:
            continue
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # shutting down alone would wait for the running tasks
            pool.shutdown()
        if not pending:
            return
    raise InputError(f"worker processes died {ATTEMPTS} times; if memory is short, use fewer jobs")


def process_count(jobs: int | None, tasks: int) -> int:
    count = min(jobs or _core_count(), tasks)
    return min(count, MOST_ON_WINDOWS) if sys.platform == "win32" else count


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
