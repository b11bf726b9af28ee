"""Explains the wait while numba compiles, which happens only if its cache is cold."""

import logging
import multiprocessing
from functools import cache

from numba.core import event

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
def announce_compiling() -> None:
    """From now on, log one warning if any of this package's functions has to be compiled."""
    event.register("numba:compile", _Listener())
