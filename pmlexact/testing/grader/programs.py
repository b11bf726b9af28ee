"""Implementations that run in a process of their own: commands and Python functions."""

import os
import pickle
import shlex
import shutil
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any

from pmlexact.support.errors import InputError
from pmlexact.testing.grader import worker
from pmlexact.testing.grader.replies import Failure, NotStarted, Reply, excerpt, reply_of
from pmlexact.testing.grader.worker import Calls, Writer

Replies = Generator[Reply, None, None]


class Program:
    """Something that answers the requests of the line protocol."""

    def ask(self, calls: Calls, write: Writer, timeout: float) -> Replies:
        """One reply for each request, in order."""
        raise NotImplementedError


class Command(Program):
    """An external program, as a list of arguments or one quoted string. No shell runs it."""

    def __init__(self, command: str | Sequence[str | os.PathLike[str]]) -> None:
        words = split_command(command) if isinstance(command, str) else command
        self.arguments = [os.fspath(word) for word in words]
        if not self.arguments:
            raise InputError("the command is empty")
        if (path := shutil.which(self.arguments[0])) is None:
            raise InputError(f"cannot run {self.arguments[0]!r}: not found, or not executable")
        self.arguments[0] = path

    def ask(self, calls: Calls, write: Writer, timeout: float) -> Replies:
        from pmlexact.testing.grader.protocol import Launch, ask

        def launch(requests: Sequence[str]) -> Launch:
            return Launch(self.arguments, "".join(f"{line}\n" for line in requests).encode())

        return ask(launch, list(calls), timeout)


def split_command(command: str, path_separator: str = os.sep) -> list[str]:
    """The words, with shell quoting. Where paths hold backslashes, a backslash escapes nothing."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = lexer.escape.replace(path_separator, "")
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"cannot split the command into words: {error}") from None


class _CannotLoad(InputError):
    """The worker could not get hold of the function."""


class Function(Program):
    """A Python callable, or "MODULE:FUNCTION" or "FILE.py:FUNCTION" to import where it runs."""

    def __init__(self, function: Callable[..., Any] | str) -> None:
        if isinstance(function, str) and not all(function.rpartition(":")):
            raise InputError(f"name the function as MODULE:FUNCTION, not {function!r}")
        self.function = function

    def ask(self, calls: Calls, write: Writer, timeout: float) -> Replies:
        try:
            yield from self._ask_worker(calls, write, timeout)
        except _CannotLoad as error:
            if isinstance(self.function, str):
                raise InputError(f"cannot load {self.function}: {error}") from None
            warnings.warn(
                f"the function cannot be sent to another process ({error}), so it runs in this "
                "one, where a hang or a hard crash ends the grading",
                RuntimeWarning,
                stacklevel=1,
            )
            yield from _ask_here(self.function, calls, write, timeout)

    def _ask_worker(self, calls: Calls, write: Writer, timeout: float) -> Iterator[Reply]:
        from pmlexact.testing.grader.protocol import Launch, ask

        if worker.is_loading:
            raise _CannotLoad("its module grades when it is imported")
        source = self.function if isinstance(self.function, str) else _pickled(self.function)

        def launch(requests: Sequence[str]) -> Launch:
            job = source, {request: calls[request] for request in requests}, write
            return Launch(worker.command(), pickle.dumps(job), worker.GREETING)

        with closing(ask(launch, list(calls), timeout)) as replies:
            for place, reply in enumerate(replies):
                if place == 0 and isinstance(reply, NotStarted):
                    raise _CannotLoad(reply.reason.partition(": ")[2] or reply.reason)
                yield reply


def _pickled(function: Callable[..., Any]) -> bytes:
    """By name if it can be imported, and otherwise with its code and the values that it uses."""
    import cloudpickle

    try:
        return cloudpickle.dumps(function)
    except Exception as error:  # an object may refuse in any way that it likes
        raise _CannotLoad(excerpt(str(error), 100)) from None


def _ask_here(
    function: Callable[..., Any], calls: Calls, write: Writer, timeout: float
) -> Iterator[Reply]:
    for arguments in calls.values():
        started = time.monotonic()
        answer = worker.call(function, arguments, write)
        is_late = time.monotonic() - started > timeout
        yield Failure("timeout", f"no answer in {timeout:g} s") if is_late else reply_of([answer])
