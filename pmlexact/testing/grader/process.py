"""One run of a foreign program, under a keeper.

Threads serve its streams, since only they can wait on a pipe on every system.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from pmlexact.testing.grader import keeper

CHUNK_BYTES = 2**16
TAIL_BYTES = 2000
POLL_SECONDS = 0.05
_WHOLE_WRITE_BYTES = 512  # a pipe takes all of these or none, so the count of bytes sent is true
_CHUNKS_AHEAD = 256  # a program that prints faster than we score is made to wait
_CLOSING_SECONDS = 1  # how long an escaped daemon may keep a stream open


class Process:
    """A program that gets all its input at once. Call `stop` when done with it."""

    def __init__(self, arguments: Sequence[str], given: bytes) -> None:
        self.status: int | None = None
        """The exit status, once the program has ended by itself and its output is read."""
        self.stopped = False
        self.last_errors = b""
        self._given, self._sent, self._left_unread = given, 0, 0
        self._chunks: queue.Queue[bytes] = queue.Queue(_CHUNKS_AHEAD)

        # We keep the program's end of its input too, to see how much of it is read.
        self._its_input, to_input = os.pipe()
        output, its_output = _output_channel()
        errors, its_errors = os.pipe()
        self._writer = _started(self._write, to_input)
        self._output_reader = _started(_read_to_end, output, self._chunks.put)
        self._error_reader = _started(_read_to_end, errors, self._keep_errors)
        try:
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", keeper.__file__, str(os.getpid()), *arguments],
                stdin=self._its_input,
                stdout=its_output,
                stderr=its_errors,
                start_new_session=True,  # out of reach of the Ctrl-C that ends the grader
            )
        except BaseException:
            os.close(self._its_input)
            raise
        finally:
            os.close(its_output)
            os.close(its_errors)

    @property
    def is_over(self) -> bool:
        return self.stopped or self.status is not None

    @property
    def has_read_input(self) -> bool:
        """Whether it is known to have read any input. On Windows that shows only after `stop`."""
        if self.stopped:
            return self._left_unread < len(self._given)
        try:
            import fcntl
            import termios
        except ImportError:
            return False
        sent = self._sent
        unread = fcntl.ioctl(self._its_input, termios.FIONREAD, bytes(4))
        return int.from_bytes(unread, sys.byteorder) < sent

    def read(self) -> bytes:
        """More output, after a short wait; nothing if there is none yet, or no more."""
        has_ended = self._keeper.poll() is not None
        try:
            if chunk := self._chunks.get(timeout=_CLOSING_SECONDS if has_ended else POLL_SECONDS):
                return chunk
        except queue.Empty:
            if not has_ended:
                return b""
        self.status = self._keeper.wait()
        self._error_reader.join(_CLOSING_SECONDS)  # its last words
        return b""

    def how_it_ended(self) -> str:
        number = (self.status or 0) - keeper.SIGNAL_STATUS
        if os.name == "posix" and number in signal.valid_signals():
            return f"killed by signal {number} ({signal.strsignal(number)})"
        return f"exited with status {self.status}"

    def stop(self) -> None:
        """Kill the program and all that it started, and release its streams."""
        if self.stopped:
            return
        self.stopped = True
        while self._keeper.poll() is None:
            keeper.kill_descendants(self._keeper.pid)
            self._discard_output(0)
            with suppress(subprocess.TimeoutExpired):
                self._keeper.wait(POLL_SECONDS)
        with os.fdopen(self._its_input, "rb") as rest:
            self._left_unread = len(rest.read())
        self._discard_output(POLL_SECONDS)
        for thread in (self._writer, self._output_reader, self._error_reader):
            thread.join(_CLOSING_SECONDS)

    def _discard_output(self, patience: float) -> None:
        with suppress(queue.Empty):
            for _ in range(2 * _CHUNKS_AHEAD):
                if not (self._output_reader.is_alive() and self._chunks.get(timeout=patience)):
                    break

    def _write(self, descriptor: int) -> None:
        with suppress(OSError):
            while piece := self._given[self._sent : self._sent + _WHOLE_WRITE_BYTES]:
                self._sent += os.write(descriptor, piece)
        os.close(descriptor)

    def _keep_errors(self, chunk: bytes) -> None:
        self.last_errors = (self.last_errors + chunk)[-TAIL_BYTES:]


def _started(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _output_channel() -> tuple[int, int]:
    """Our end and the program's.

    Programs flush each line to a terminal, so that a crash cannot take earlier answers with it.
    Without terminals, the program must flush by itself.
    """
    try:
        import tty

        ours, theirs = os.openpty()
    except (ImportError, AttributeError, OSError):
        return os.pipe()
    tty.setraw(theirs)
    return ours, theirs


def _read_to_end(descriptor: int, take: Callable[[bytes], None]) -> None:
    """Hand on each chunk, and then an empty one."""
    with suppress(OSError):  # how a terminal says that it is closed
        while chunk := os.read(descriptor, CHUNK_BYTES):
            take(chunk)
    os.close(descriptor)
    take(b"")
