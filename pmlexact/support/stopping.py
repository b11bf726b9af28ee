"""When work must stop, and why it did."""

import math
import numbers
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum

from pmlexact.support.errors import InputError

_compiling_seconds = 0.0
_source: ContextVar[Callable[[], float]] = ContextVar("clock_source", default=time.monotonic)


class Stopped(StrEnum):
    """Why work ended early. Each member is also the string that JSON holds."""

    TIME_LIMIT = "time_limit"
    NODE_BUDGET = "node_budget"
    PRECISION_LIMIT = "precision_limit"
    SIZE_LIMIT = "size_limit"

    def __repr__(self) -> str:
        return repr(self.value)


def clock() -> float:
    """Seconds on the clock that deadlines use. Time spent compiling does not count."""
    return _source.get()() - _compiling_seconds


@contextmanager
def counting_cpu_time() -> Iterator[None]:
    """Deadlines set and checked inside count this thread's CPU time, whatever else is running."""
    token = _source.set(time.thread_time)
    try:
        yield
    finally:
        _source.reset(token)


def discount_compiling(seconds: float) -> None:
    """Give back time that went into compiling, so that a first run has the same limit as any."""
    global _compiling_seconds
    _compiling_seconds += seconds


def deadline_after(time_limit: float | None, default: float) -> float:
    """The `clock` time at which `time_limit` seconds, or else `default`, will have passed."""
    seconds = default if time_limit is None else time_limit
    if not (isinstance(seconds, numbers.Real) and seconds > 0):
        raise InputError("the time limit must be a positive number of seconds")
    return math.inf if seconds > sys.float_info.max else clock() + float(seconds)
