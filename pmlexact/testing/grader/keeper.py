"""Runs foreign code so that none of its processes outlives the run.

`python keeper.py GRADER_PID COMMAND...` starts the command on its own streams, adopts orphans where
the system allows it, and kills all its descendants when the command or the grader ends. So even a
killed grader leaves nothing behind. It imports nothing of pmlexact, to start quickly.
"""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

POLL_SECONDS = 0.1
SIGNAL_STATUS = 128
"""As in a shell, death by signal s is passed on as the exit status 128 + s."""
_PR_SET_CHILD_SUBREAPER = 36
_MAX_SWEEPS = 50  # a process of another user cannot be killed, and must not hold us up for ever


def kill_descendants(pid: int) -> list[psutil.Process]:
    """Kill every process below this one, and return them."""
    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(pid).children(recursive=True)
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()
    return descendants


def _keep(grader_pid: int, command: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    grader = psutil.Process(grader_pid)
    worker = subprocess.Popen(command, process_group=0)
    try:
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            with suppress(subprocess.TimeoutExpired):
                status = worker.wait(POLL_SECONDS)
                return status if status >= 0 else SIGNAL_STATUS - status
        return 1
    finally:
        if hasattr(os, "killpg"):  # finds orphans where the keeper cannot adopt them
            with suppress(OSError):
                os.killpg(worker.pid, signal.SIGKILL)
        for _ in range(_MAX_SWEEPS):
            if not (killed := kill_descendants(os.getpid())):
                break
            psutil.wait_procs(killed, POLL_SECONDS)


if __name__ == "__main__":
    try:
        sys.exit(_keep(int(sys.argv[1]), sys.argv[2:]))
    except (OSError, psutil.Error) as error:
        sys.exit(str(error))
