"""The line protocol: the program reads requests, and prints `REQUEST = ANSWER` for each.

One process gets all the requests at once, and is replaced only after a crash or a hang.
"""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple

from pmlexact.testing.grader.process import TAIL_BYTES, Process
from pmlexact.testing.grader.replies import Cause, Failure, NotStarted, Reply, excerpt, reply_of

START_SECONDS = 30
LAST_LINES_SECONDS = 1  # for the rest of the last answer, from a program that does not end
MAX_ANSWER_BYTES = 2**26
MAX_FURTHER_LINES = 10**6


class Launch(NamedTuple):
    """How to start a program on some requests."""

    arguments: Sequence[str]
    given: bytes
    """Its standard input."""
    greeting: str | None = None
    """The line that it prints once it has started up. Without one, reading input is the sign."""


class Conversation:
    """Sorts the output of one process into answers."""

    def __init__(self, requests: Sequence[str], launch: Launch) -> None:
        self.places = {request: place for place, request in enumerate(requests)}
        self.last_answered = -1
        self.ignored_lines = 0
        self._printed: dict[int, list[str]] = {}  # each answer, and the lines up to the next
        self._greeting, self._has_greeted = launch.greeting, False
        self._last_output = b""
        self._line = bytearray()
        self._room = MAX_ANSWER_BYTES
        self.process = Process(launch.arguments, launch.given)

    def has_started(self) -> bool:
        """Whether its start-up, which is not charged to a case, is over."""
        if self._greeting is not None:
            return self._has_greeted
        return self.last_answered >= 0 or self.process.has_read_input

    def wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and not self.process.is_over and time.monotonic() < deadline:
            self._take(self.process.read())
            if self.process.status == 0:  # otherwise the last line may have been cut short
                self._take_line()
        return condition()

    def wait_for_answer(self, place: int, seconds: float) -> bool:
        return self.wait(lambda: self.last_answered >= place, seconds)

    def reply(self, place: int) -> Reply:
        """The reply to a request that the program has left behind."""
        if place not in self._printed:
            return Failure("crash", "went on to a later request without an answer to this one")
        return reply_of(self._printed.pop(place))

    def ending(self, seconds: float) -> tuple[Cause, str]:
        if self.process.status is None:
            return "timeout", f"no answer in {seconds:g} s"
        what = self.process.how_it_ended()
        words = self.process.last_errors or self._last_output * (self._greeting is None)
        lines = words.decode(errors="replace").splitlines()
        # Python and R end with the error; Octave and Julia begin with it.
        said = [line for line in lines if "error" in line.lower()] or lines[-1:]
        return "crash", f"{what}: {excerpt(' / '.join(said))}" if said else what

    def _take(self, output: bytes) -> None:
        self._last_output = (self._last_output + output)[-TAIL_BYTES:]
        *whole, rest = output.split(b"\n")
        for end in whole:
            self._line += end
            self._take_line()
        if len(self._line) < MAX_ANSWER_BYTES:
            self._line += rest

    def _take_line(self) -> None:
        line = self._line.decode(errors="replace").strip().removeprefix("\ufeff")
        too_long = len(self._line) >= MAX_ANSWER_BYTES
        self._line.clear()
        echo, equals, answer = line.partition("=")
        place = self.places.get(" ".join(echo.split())) if equals else None
        if place is not None and place > self.last_answered:
            self.last_answered, self._room = place, MAX_ANSWER_BYTES - len(line)
            self._printed[place] = ["invalid: longer than 64 MB" if too_long else answer.strip()]
        elif line == self._greeting:
            self._has_greeted = True
        elif line:
            self.ignored_lines += 1
            self._room -= len(line)
            lines = self._printed.get(self.last_answered)
            if lines and self._room > 0 and len(lines) <= MAX_FURTHER_LINES:
                lines.append(line)


def ask(
    launch: Callable[[Sequence[str]], Launch], requests: Sequence[str], timeout: float
) -> Generator[Reply, None, None]:
    """One reply to each of the distinct `requests`, in order."""
    done = 0
    while done < len(requests):
        pending = requests[done:]
        talk = Conversation(pending, launch(pending))
        try:
            for reply in _replies(talk, pending, timeout, done == 0):
                done += 1
                yield reply
        finally:
            talk.process.stop()


def _replies(
    talk: Conversation, requests: Sequence[str], timeout: float, is_first: bool
) -> Iterator[Reply]:
    """The replies of one process: at least one, and none after its first hang or crash."""
    if not talk.wait(talk.has_started, START_SECONDS + timeout):
        talk.process.stop()
        if not talk.has_started():
            cause, reason = talk.ending(START_SECONDS + timeout)
            yield from [NotStarted(cause, f"before reading any input, {reason}")] * len(requests)
            return
    # An answer may run over several lines, so it is whole only when the next one begins.
    answered = 0
    while answered < len(requests) and talk.wait_for_answer(answered, timeout):
        if answered:
            yield talk.reply(answered - 1)
        answered += 1
    if answered == len(requests):
        talk.wait(lambda: False, LAST_LINES_SECONDS)
    talk.process.stop()
    if answered:
        yield talk.reply(answered - 1)
    ended_well = talk.process.status == 0
    if answered == len(requests) or (ended_well and answered):
        return  # it may only have stopped reading; the next process gets the rest
    if ended_well and is_first and talk.ignored_lines >= len(requests):
        advice = f"no output line repeats its request, as in '{excerpt(requests[0], 60)} = ...'"
        yield from [Failure("invalid", advice)] * len(requests)
    else:
        yield Failure(*talk.ending(timeout))
