"""`grade`: asks a PML solver its questions, and judges each answer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from flint import fmpq

from pmlexact.core.profile import MAX_SAMPLE_SIZE
from pmlexact.numbers import decimal
from pmlexact.results.solution import Solution
from pmlexact.support.progress import Progress, reported
from pmlexact.testing.grader.answer import Answer, answer_text
from pmlexact.testing.grader.collecting import (
    TIMEOUT,
    Case,
    Implementation,
    as_program,
    attempt,
    check_seconds,
    collect,
    parsed,
    placed,
    unless_past_limit,
)
from pmlexact.testing.grader.printed import printed_answer
from pmlexact.testing.grader.records import Record, Source, read_records
from pmlexact.testing.grader.replies import Failure
from pmlexact.testing.grader.report import Report
from pmlexact.testing.grader.results import Result, without_answer
from pmlexact.testing.grader.scores import AnswerResult
from pmlexact.testing.grader.scoring import judge, least_ratio
from pmlexact.testing.vectors.cases import (
    DEFAULT_UP_TO,
    MAX_SMALL_N,
    Question,
)
from pmlexact.testing.vectors.flags import (
    SOLUTION_FLAGS,
    known_flags,
    solution_flags,
)
from pmlexact.testing.vectors.solutions import questions, solution_of

LARGE_TIMEOUT = 120.0


def grade(
    implementation: Implementation,
    *,
    up_to: int | None = None,
    max_support: int | None = None,
    large: bool = False,
    families: bool = False,
    cases: Source | None = None,
    skip: Iterable[str] = (),
    tolerance: Any = None,
    min_ratio: Any = None,
    timeout: float | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """Score PML distributions by their likelihood.

    `implementation` is a function of the counts (and of the limit on the support, if there is
    one), a `Command`, the path of an answers file, or a list of such answers. A function or a
    command is asked every profile with n <= `up_to` (14), or else the shipped `large` samples,
    the proven large cases of the `families`, or the `cases` of a file or list.
    Cases with a flag in `skip` are left out. For each case, the implementation has `timeout`
    seconds, and our own solver, where no solution is shipped, has `time_limit`.
    """
    threshold, skipped = least_ratio(tolerance, min_ratio), known_flags(skip, SOLUTION_FLAGS)
    criterion = f"a likelihood ratio of at least {decimal(threshold)}"
    check_seconds(timeout, time_limit)
    is_narrowed = large or families or up_to is not None or max_support is not None
    program = as_program(implementation, is_narrowed, cases)
    records: Sequence[Record] = []
    if program is None or cases is not None:
        records = read_records(implementation if program is None else cases)  # type: ignore[arg-type]
        asked: Sequence[Case[Question | Failure]] = [
            (unless_past_limit(record.question), record) for record in records
        ]
    else:
        if up_to is None:
            up_to = MAX_SAMPLE_SIZE if large or families else DEFAULT_UP_TO
        asked = [(q, None) for q in questions(up_to, max_support, large=large, families=families)]
    if program is None:
        for record in records:
            record.answer()  # a line without one is refused before time goes into solving
    solved, unsolved = _solve(asked, skipped, time_limit, progress)

    if program is None:
        judged = _judge_all(solved, (attempt(r.answer()) for _, r in solved if r), threshold)
        return collect(judged, len(solved), unsolved, criterion, progress)
    distinct = {_solver_request(best): (best, record) for best, record in solved}
    calls = {request: _solver_arguments(best) for request, (best, _) in distinct.items()}
    if timeout is None:
        is_small = all(best.profile.n <= MAX_SMALL_N for best, _ in solved)
        timeout = TIMEOUT if is_small else LARGE_TIMEOUT
    with closing(program.ask(calls, answer_text, timeout)) as replies:
        judged = _judge_all(distinct.values(), parsed(replies, printed_answer), threshold)
        return collect(judged, len(calls), unsolved, criterion, progress)


def _solve(
    asked: Sequence[Case[Question | Failure]],
    skipped: set[str],
    time_limit: float | None,
    progress: Progress | None,
) -> tuple[list[Case[Solution]], list[Result]]:
    """The solutions of the cases to grade, and the results of those that are past a limit."""
    optima: dict[Question, Solution | Failure] = {}
    solved: list[Case[Solution]] = []
    unsolved: list[Result] = []
    for question, record in reported(asked, "solving", progress):
        if isinstance(question, Failure):
            unsolved.append(placed(AnswerResult(profile=None, **without_answer(question)), record))
            continue
        if question not in optima:
            solve = partial(solution_of, question, time_limit, progress)
            optima[question] = unless_past_limit(solve)
        if isinstance(best := optima[question], Failure):
            result = AnswerResult(profile=question[0], **without_answer(best))
            unsolved.append(placed(result, record))
        elif not skipped or skipped.isdisjoint(solution_flags(best)):
            solved.append((best, record))
    return solved, unsolved


def _judge_all(
    cases: Iterable[Case[Solution]], answers: Iterable[Answer | Failure], threshold: fmpq
) -> Iterator[Result]:
    for (best, record), answer in zip(cases, answers, strict=False):
        yield placed(judge(best, answer, threshold), record)


def _solver_request(best: Solution) -> str:
    counts = " ".join(map(str, best.profile.counts))
    return counts if best.max_support is None else f"{counts} ; {best.max_support}"


def _solver_arguments(best: Solution) -> tuple[Any, ...]:
    counts = list(best.profile.counts)
    return (counts,) if best.max_support is None else (counts, best.max_support)
