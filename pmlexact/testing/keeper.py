"""Runs foreign code so that none of its processes outlives the run.

The code runs in a worker, whose parent is a keeper. The keeper adopts orphans, and kills all its
descendants when the worker ends or when the grader lets go of its lifeline. The system closes
that pipe if the grader dies, so even a killed grader leaves nothing behind.
"""

import ctypes
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn

import psutil

PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def kept(
    work: Callable[[], None], streams: Sequence[int], private: Sequence[int]
) -> Iterator[socket.socket]:
    """Run `work` in a forked worker, with `streams` as its descriptors 0, 1 and 2.

    The `private` descriptors stay with the caller alone. The yielded lifeline delivers the
    worker's exit status as text, once every process has gone.
    """
    lifeline, keeper_end = socket.socketpair()
    keeper = os.fork()
    if keeper == 0:
        try:
            for descriptor in (lifeline.detach(), *private):
                os.close(descriptor)
            _keep(work, streams, keeper_end)
        finally:
            os._exit(0)
    keeper_end.close()
    try:
        yield lifeline
    finally:
        with suppress(OSError):
            lifeline.shutdown(socket.SHUT_WR)  # closing is not enough if another fork holds a copy
        lifeline.close()
        os.waitpid(keeper, 0)


def _keep(work: Callable[[], None], streams: Sequence[int], lifeline: socket.socket) -> None:
    os.setsid()  # out of reach of the Ctrl-C that ends the grader
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    worker = os.fork()
    if worker == 0:
        lifeline.close()
        _work(work, streams)

    def kill_when_released() -> None:
        with suppress(OSError):
            lifeline.recv(1)
        _kill_descendants()

    threading.Thread(target=kill_when_released, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)  # finds orphans where the keeper cannot adopt them
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)  # raises once no child is left
            _kill_descendants()
    lifeline.sendall(str(status).encode())


def _work(work: Callable[[], None], streams: Sequence[int]) -> NoReturn:
    try:
        os.setpgid(0, 0)
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
        work()
        os._exit(0)
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(1)


def _kill_descendants() -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
