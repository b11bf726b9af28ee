"""Implementations that run in a process of their own: commands and Python functions."""

import faulthandler
import os
import shlex
import shutil
import signal
import sys
import traceback
from collections.abc import Callable, Generator, Mapping, Sequence
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from pmlexact.support.errors import InputError
from pmlexact.testing.report import Failure, NotStarted, excerpt

Calls = Mapping[str, tuple[Any, ...]]
"""Each request line, with the arguments that a Python function gets in its place."""
Writer = Callable[[Any], str]
"""Turns what a Python function returned into an answer, or raises `InputError`."""


class Program:
    """Something that answers the requests of the line protocol."""

    def run(self, calls: Calls, write: Writer) -> None:
        """Answer the requests on standard input. This is called in a forked process."""
        raise NotImplementedError

    def ask(
        self, calls: Calls, write: Writer, timeout: float
    ) -> Generator[str | Failure, None, None]:
        """One reply for each request, in order."""
        if not hasattr(os, "fork"):
            raise InputError("running an implementation needs Linux, macOS or WSL; grade a file")
        if not timeout > 0:
            raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")
        from pmlexact.testing.protocol import ask

        return ask(lambda: self.run(calls, write), list(calls), timeout)


class Command(Program):
    """An external program, as a list of arguments or one quoted string. No shell runs it."""

    def __init__(self, command: str | Sequence[str | os.PathLike[str]]) -> None:
        try:
            self.arguments = [
                os.fspath(word)
                for word in (shlex.split(command) if isinstance(command, str) else command)
            ]
        except ValueError as error:
            raise InputError(f"cannot split the command into words: {error}") from None
        if not self.arguments:
            raise InputError("the command is empty")
        if shutil.which(self.arguments[0]) is None:
            raise InputError(f"cannot run {self.arguments[0]!r}: not found, or not executable")

    def run(self, calls: Calls, write: Writer) -> None:
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)  # Python ignores these, and exec keeps that
        os.execvp(self.arguments[0], self.arguments)


class Function(Program):
    """A Python callable, or "MODULE:FUNCTION" or "FILE.py:FUNCTION" to import where it runs."""

    def __init__(self, function: Callable[..., Any] | str) -> None:
        if isinstance(function, str) and not all(function.rpartition(":")):
            raise InputError(f"name the function as MODULE:FUNCTION, not {function!r}")
        self.function = function

    def ask(
        self, calls: Calls, write: Writer, timeout: float
    ) -> Generator[str | Failure, None, None]:
        replies = super().ask(calls, write, timeout)
        try:
            for place, reply in enumerate(replies):
                if place == 0 and isinstance(reply, NotStarted):
                    why = reply.reason.partition(": ")[2] or reply.reason
                    raise InputError(f"cannot load {self.function}: {why}")
                yield reply
        finally:
            replies.close()

    def run(self, calls: Calls, write: Writer) -> None:
        requests, answers = os.dup(0), os.fdopen(os.dup(1), "w", errors="replace")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # whatever the function prints stays apart from the answers
        sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="replace", closefd=False)
        faulthandler.disable()
        function = _load(self.function) if isinstance(self.function, str) else self.function
        with os.fdopen(requests) as stream:
            lines = stream.read().splitlines()
        for request in lines:
            print(request, "=", _call(function, calls[request], write), file=answers, flush=True)


def _load(name: str) -> Callable[..., Any]:
    module, _, attribute = name.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    function = attrgetter(attribute)(import_module(module))
    if not callable(function):
        raise TypeError(f"{attribute} is not callable")
    return function


def _call(function: Callable[..., Any], arguments: tuple[Any, ...], write: Writer) -> str:
    try:
        result = function(*arguments)
        try:
            return write(result)
        except InputError as error:
            return f"invalid: {excerpt(str(error))}"
    except BaseException as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f" ({Path(frame.filename).name}, line {frame.lineno})" * (
            frame.filename != __file__
        )
        return f"error: {excerpt(f'{type(error).__name__}: {error}', 200)}{place}"
