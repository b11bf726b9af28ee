"""Runs tasks on local cores or on a Dask cluster, giving each result as soon as it is ready."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from pmlexact.support.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

ATTEMPTS = 3  # pools that may lose a worker before the work is given up
CONNECT_SECONDS = 10

_turn = threading.Lock()


def on_cores(
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None = None
) -> Generator[Result, None, None]:
    """One job runs in this process. Close the iterator to end the workers early."""
    jobs = min(jobs or _core_count(), len(tasks))
    if jobs <= 1:
        yield from map(function, tasks)
        return
    pending = dict(enumerate(tasks))
    for _ in range(ATTEMPTS):
        others = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(jobs, initializer=_follow_parent)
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


def on_cluster(
    function: Callable[[Task], Result], tasks: Sequence[Task], scheduler: str
) -> Generator[Result, None, None]:
    """The scheduler gives a lost worker's tasks to the others."""
    try:
        import distributed
    except ImportError:
        raise InputError("a cluster needs Dask: pip install 'pmlexact[cluster]'") from None
    try:
        distributed.comm.get_address_host_port(scheduler)  # a client fails slowly on a bad one
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        futures = [client.submit(_alone, function, task, pure=False) for task in tasks]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
                future.release()
        except (distributed.KilledWorker, CancelledError) as error:
            raise InputError(f"the cluster failed: {error}") from None


def _alone(function: Callable[[Task], Result], task: Task) -> Result:
    """A Dask worker may have many threads, but they share flint's working precision."""
    with _turn:
        return function(task)
