"""Collects answers from a file, a function or a command, for solvers and evaluators alike."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pmlexact.support.errors import InputError, LimitError
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import deadline_after
from pmlexact.testing.grader.programs import Function, Program
from pmlexact.testing.grader.records import Record, Source
from pmlexact.testing.grader.replies import Failure, Reply
from pmlexact.testing.grader.report import Report
from pmlexact.testing.grader.results import Result

TIMEOUT = 10.0

Implementation = Program | Callable[..., Any] | Source
Parsed = TypeVar("Parsed")
Asked = TypeVar("Asked")
Case = tuple[Asked, Record | None]
"""What is asked, and the record that asks it, if any."""


def check_seconds(*limits: float | None) -> None:
    for seconds in limits:
        deadline_after(seconds, TIMEOUT)


def as_program(
    implementation: Implementation, is_narrowed: bool, cases: Source | None
) -> Program | None:
    """The implementation as a program, or None if it is a collection of answers."""
    if cases is not None and is_narrowed:
        raise InputError("given cases set their own sizes and limits on the support")
    if isinstance(implementation, Program):
        return implementation
    if callable(implementation):
        return Function(implementation)
    if is_narrowed or cases is not None:
        raise InputError(
            "a file of answers names its own cases, so they cannot be chosen with an option; "
            'a limit on the support goes on each line, as "max_support"'
        )
    return None


def unless_past_limit(work: Callable[[], Parsed]) -> Parsed | Failure:
    """A question that is too large costs only its own case; one that is malformed is refused."""
    try:
        return work()
    except LimitError as error:
        return Failure.of(error)


def attempt(read: Callable[[], Parsed]) -> Parsed | Failure:
    try:
        return read()
    except InputError as error:
        return Failure.of(error)


def parsed(
    replies: Iterable[Reply], parse: Callable[[list[str]], Parsed]
) -> Iterator[Parsed | Failure]:
    for reply in replies:
        yield reply if isinstance(reply, Failure) else attempt(partial(parse, reply))


def placed(result: Result, record: Record | None) -> Result:
    """With its line, which the reason names too if the case is not scored."""
    if record is None:
        return result
    reason = result.reason
    if result.verdict == "not_scored":
        reason = f"{record.place}: {reason.removeprefix(f'{record.place}: ')}"
    return replace(result, line=record.line, reason=reason)


def collect(
    judged: Iterable[Result],
    total: int,
    unsolved: list[Result],
    criterion: str,
    progress: Progress | None,
) -> Report:
    if not total and not unsolved:
        raise InputError("every case is skipped, so there is nothing to grade")
    results = []
    for result in judged:
        results.append(result)
        if progress:
            progress("grading", len(results), total)
    return Report([*results, *unsolved], criterion)
