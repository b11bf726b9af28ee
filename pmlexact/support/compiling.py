"""Compiles inner loops with numba, and explains the wait if its cache is cold."""

import hashlib
import logging
import multiprocessing
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

NOTICE = "Compiling for this machine, which may take half a minute; later runs reuse the result."


class _Listener(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("pmlexact."):
            _announce()

    def on_end(self, ended: event.Event) -> None:
        pass


@cache
def _announce() -> None:
    # The first worker of a pool speaks for all. Unless logging is set up, this goes to stderr.
    if not multiprocessing.parent_process() or multiprocessing.current_process().name[-2:] == "-1":
        logging.getLogger("pmlexact").warning(NOTICE)


@cache
def _digest(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


def compiled(function: Function) -> Function:
    """The function in machine code, with strict IEEE arithmetic, cached on disk.

    numba would reuse old code after an edit to a callee in another file. It names its cache after
    the function, so the name gets a digest of all the source in the function's folder.
    """
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename).parent)
    return njit(cache=True)(function)


event.register("numba:compile", _Listener())
