"""Runs tasks on a Dask cluster. Its workers need this version of pmlexact; its scheduler none."""

import logging
import pickle
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from importlib import import_module
from typing import Any, TypeVar

from pmlexact.support.errors import InputError
from pmlexact.support.release import RELEASE

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 10


def on_cluster(
    function: Callable[[Task], Result], tasks: Sequence[Task], scheduler: str
) -> Generator[Result, None, None]:
    """The scheduler gives a lost worker's tasks to the others."""
    try:
        import distributed
    except ImportError:
        raise InputError("a cluster needs Dask: install pmlexact[cluster]") from None
    try:
        distributed.comm.get_address_host_port(scheduler)  # a client fails slowly on a bad one
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        if tasks and not client.nthreads():
            logging.getLogger("pmlexact").warning("Waiting for a worker to join %s.", scheduler)
        run = _runner(RELEASE)
        futures = [
            client.submit(run, pickle.dumps((function, task)), pure=False, priority=-place)
            for place, task in enumerate(tasks)
        ]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield _unwrapped(*future.result())
                future.release()
        except (distributed.KilledWorker, CancelledError) as error:
            raise InputError(f"the cluster failed: {error}") from None


def _runner(version: str) -> Callable[[bytes], tuple[str, Any]]:
    """Dask sends a nested function by value. All else travels as bytes, which it does not open."""

    def run(call: bytes) -> tuple[str, Any]:
        import socket

        worker = f"the Dask worker on {socket.gethostname()}"
        try:
            if (found := import_module("pmlexact").__version__) != version:
                return "unfit", f"{worker} has pmlexact {found}; install {version} there"
            function, task = pickle.loads(call)
        except (ImportError, AttributeError) as error:
            return "unfit", f"{worker} cannot import pmlexact ({error}); install {version} there"
        try:
            return "returned", pickle.dumps(function(task))
        except Exception as error:
            return "raised", pickle.dumps(error)

    return run


def _unwrapped(outcome: str, content: Any) -> Any:
    if outcome == "unfit":
        raise InputError(content)
    if outcome == "raised":
        raise pickle.loads(content)
    return pickle.loads(content)
