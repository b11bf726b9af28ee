"""The process in which a Python function is graded. It speaks the line protocol."""

import faulthandler
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pmlexact.support.errors import InputError
from pmlexact.support.loading import load_function
from pmlexact.testing.grader.replies import Failure, excerpt

GREETING = "ready"

Calls = Mapping[str, tuple[Any, ...]]
"""Each request line, with the arguments that a Python function gets in its place."""
Writer = Callable[[Any], str]
"""Turns what a Python function returned into an answer, or raises `InputError`."""

is_loading = False
"""True while the function's module is imported. One that grades on import must start no worker,
which would import it again without end."""


def command() -> list[str]:
    """Starts a worker that finds modules where this process does."""
    code = (
        "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
        f"from {__name__} import main; main()"
    )
    return [sys.executable, "-c", code, *map(str, sys.path)]


def main() -> None:
    """Standard input holds a pickle of the function (by name, or pickled), calls and writer."""
    global is_loading
    source, calls, write = pickle.load(sys.stdin.buffer)
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(2, 1)  # whatever the function prints stays apart from the answers
    sys.stdout = sys.stderr
    faulthandler.disable()
    is_loading = True
    try:
        function = load_function(source) if isinstance(source, str) else pickle.loads(source)
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.__stderr__, flush=True)
        os._exit(1)
    is_loading = False
    print(GREETING, file=answers, flush=True)
    for request, arguments in calls.items():
        print(request, "=", call(function, arguments, write), file=answers, flush=True)
    os._exit(0)  # without waiting for threads that the function left


def call(function: Callable[..., Any], arguments: tuple[Any, ...], write: Writer) -> str:
    """The answer as it is printed, or a refusal that gives the cause."""
    try:
        result = function(*arguments)
        try:
            return write(result)
        except InputError as error:
            failure = Failure.of(error)
            return f"{failure.cause}: {failure.reason}"
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return f"error: {excerpt(f'{type(error).__name__}: {error}', 200)}{_place_of(error)}"


def _place_of(error: BaseException) -> str:
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    file = frame.f_globals.get("__file__")  # pickled code does not keep the name of its file
    if file == __file__:
        return ""
    return f" ({Path(file).name if file else frame.f_code.co_name}, line {line})"
