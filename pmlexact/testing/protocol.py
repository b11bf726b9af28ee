"""The line protocol: the program reads requests, and prints `REQUEST = ANSWER` for each.

One process gets all the requests at once, and is replaced only after a crash or a hang.
"""

import fcntl
import os
import selectors
import signal
import socket
import sys
import termios
import time
import tty
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack

from pmlexact.testing.keeper import kept
from pmlexact.testing.report import Cause, Failure, NotStarted, excerpt

START_SECONDS = 30
MAX_LINE_BYTES = 2**26
POLL_SECONDS = 0.05
TAIL_BYTES = 2000
REFUSALS: dict[str, Cause] = {"error": "crash", "invalid": "invalid"}


class Conversation:
    """One process of the program, from its start to its end."""

    def __init__(self, requests: Sequence[str], stack: ExitStack, work: Callable[[], None]) -> None:
        self.places = {request: place for place, request in enumerate(requests)}
        self.answers: dict[int, str] = {}
        self.last_answered = -1
        self.status: int | None = None
        self.ignored_lines = 0
        self.last_output = b""
        self.last_errors = b""
        self._line = bytearray()
        self._unsent = "".join(f"{request}\n" for request in requests).encode()
        self._sent = 0

        self._its_input, requests_end = os.pipe()
        # Programs flush each line to a terminal, so a crash cannot take earlier answers with it.
        self._output, its_output = os.openpty()
        tty.setraw(its_output)
        self._errors, its_errors = os.pipe()
        streams = (self._its_input, its_output, its_errors)
        for descriptor in (*streams, self._output, self._errors):
            stack.callback(os.close, descriptor)
        self._requests = stack.enter_context(os.fdopen(requests_end, "wb", buffering=0))
        private = (requests_end, self._output, self._errors)
        for descriptor in private:
            os.set_blocking(descriptor, False)
        self._lifeline: socket.socket = stack.enter_context(kept(work, streams, private))

        self._selector = stack.enter_context(selectors.SelectSelector())
        self._selector.register(requests_end, selectors.EVENT_WRITE, self._send)
        self._selector.register(self._output, selectors.EVENT_READ, self._read_output)
        self._selector.register(self._errors, selectors.EVENT_READ, self._read_errors)
        self._selector.register(self._lifeline, selectors.EVENT_READ, self._end)

    @property
    def has_started(self) -> bool:
        """Whether the program has read any input: its start-up is not charged to a case."""
        unread = fcntl.ioctl(self._its_input, termios.FIONREAD, bytes(4))
        return int.from_bytes(unread, sys.byteorder) < self._sent

    def wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and self.status is None and time.monotonic() < deadline:
            for key, _ in self._selector.select(POLL_SECONDS):
                key.data()
        return condition()

    def reply(self, place: int, seconds: float) -> str | Failure | None:
        """The answer to one request; None if the program hung or ended on it."""
        if not self.wait(lambda: self.last_answered >= place, seconds):
            return None
        if place not in self.answers:
            return Failure("crash", "went on to a later request without an answer to this one")
        answer = self.answers.pop(place).strip()
        word, _, message = answer.partition(":")
        if word in REFUSALS:
            return Failure(REFUSALS[word], excerpt(message) or word)
        return answer

    def ending(self, seconds: float) -> tuple[Cause, str]:
        if self.status is None:
            return "timeout", f"no answer in {seconds:g} s"
        if self.status < 0:
            what = f"killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        else:
            what = f"exited with status {self.status}"
        lines = (self.last_errors or self.last_output).decode(errors="replace").splitlines()
        # Python and R end with the error; Octave and Julia begin with it.
        said = [line for line in lines if "error" in line.lower()] or lines[-1:]
        return "crash", f"{what}: {excerpt(' / '.join(said))}" if said else what

    def _send(self) -> None:
        self._sent += self._requests.write(self._unsent[self._sent : self._sent + 2**16]) or 0
        if self._sent == len(self._unsent):
            self._selector.unregister(self._requests.fileno())
            self._requests.close()

    def _read_output(self) -> bool:
        data = _read(self._output)
        self.last_output = (self.last_output + data)[-TAIL_BYTES:]
        *whole, rest = data.split(b"\n")
        for end in whole:
            self._line += end
            self._take_line()
        if len(self._line) < MAX_LINE_BYTES:
            self._line += rest
        return bool(data)

    def _take_line(self) -> None:
        line, too_long = self._line.decode(errors="replace"), len(self._line) >= MAX_LINE_BYTES
        self._line.clear()
        if (found := self._find_answer(line)) is None:
            self.ignored_lines += bool(line.strip())
        elif found[0] > self.last_answered:
            self.last_answered, answer = found
            self.answers[self.last_answered] = "invalid: longer than 64 MB" if too_long else answer

    def _find_answer(self, line: str) -> tuple[int, str] | None:
        echo, equals, answer = line.partition("=")
        place = self.places.get(" ".join(echo.split()))
        return (place, answer) if equals and place is not None else None

    def _read_errors(self) -> bool:
        data = _read(self._errors)
        self.last_errors = (self.last_errors + data)[-TAIL_BYTES:]
        return bool(data)

    def _end(self) -> None:
        self.status = int(self._lifeline.recv(16) or -signal.SIGKILL)
        while self._read_output() or self._read_errors():
            pass
        if self.status == 0:  # otherwise the last line may have been cut short
            self._take_line()


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 2**16)
    except BlockingIOError:
        return b""


def ask(
    work: Callable[[], None], requests: Sequence[str], timeout: float
) -> Generator[str | Failure, None, None]:
    """One reply to each of the distinct `requests`, in order, from the program that `work` runs."""
    done = 0
    while done < len(requests):
        with ExitStack() as stack:
            pending = requests[done:]
            for reply in _replies(Conversation(pending, stack, work), pending, timeout, done == 0):
                done += 1
                yield reply


def _replies(
    talk: Conversation, requests: Sequence[str], timeout: float, is_first: bool
) -> Iterator[str | Failure]:
    """The replies of one process: at least one, and none after its first hang or crash."""
    if not talk.wait(lambda: talk.has_started, START_SECONDS + timeout):
        cause, reason = talk.ending(START_SECONDS + timeout)
        yield from [NotStarted(cause, f"before reading any input, {reason}")] * len(requests)
        return
    for place in range(len(requests)):
        if (reply := talk.reply(place, timeout)) is None:
            break
        yield reply
    else:
        return
    if talk.status == 0 and place > 0:
        return  # it may only have stopped reading; the next process gets this request first
    if talk.status == 0 and is_first and talk.ignored_lines >= len(requests):
        advice = f"no output line repeats its request, as in '{excerpt(requests[0])} = ...'"
        yield from [Failure("invalid", advice)] * len(requests)
    else:
        yield Failure(*talk.ending(timeout))
