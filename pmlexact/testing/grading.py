"""The grader: collects answers from a file, a function or a command, and judges each."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from pmlexact.numbers import decimal
from pmlexact.support.errors import InputError, LimitError
from pmlexact.support.progress import Progress
from pmlexact.testing.answer import Answer, words
from pmlexact.testing.cases import (
    MAX_PROBABILITY_N,
    PROVEN_UP_TO,
    ProbabilityCase,
    Question,
    probability_cases,
    questions,
    solved,
)
from pmlexact.testing.evaluators import check_quantity, judge_value, read_value
from pmlexact.testing.flags import PROBABILITY_FLAGS, SOLUTION_FLAGS, known_flags, solution_flags
from pmlexact.testing.programs import Function, Program
from pmlexact.testing.records import Record, Source, plain_number, read_records
from pmlexact.testing.report import Failure, Report, Result, excerpt
from pmlexact.testing.scoring import DOUBLE_SLACK, judge, least_ratio

TIMEOUT = 10.0
MAX_SENT_ATOMS = 10**6

Implementation = Program | Callable[..., Any] | Source
Parsed = TypeVar("Parsed")


def grade(
    implementation: Implementation,
    *,
    up_to: int | None = None,
    max_support: int | None = None,
    cases: Source | None = None,
    skip: Iterable[str] = (),
    tolerance: Any = None,
    min_ratio: Any = None,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Report:
    """Score PML distributions by their likelihood.

    `implementation` is a function of the counts (and of the limit on the support, if there is
    one), a `Command`, the path of an answers file, or a list of such answers. A function or a
    command is asked every profile with n <= `up_to` (14), or else the `cases` of a file or list.
    Cases with a flag in `skip` are left out.
    """
    threshold, skipped = least_ratio(tolerance, min_ratio), known_flags(skip, SOLUTION_FLAGS)
    program = _program(implementation, up_to, max_support, cases)
    if program is None:
        records = read_records(implementation)  # type: ignore[arg-type]
        asked, readers = [r.question() for r in records], [r.answer() for r in records]
    elif cases is None:
        asked = questions(PROVEN_UP_TO if up_to is None else up_to, max_support)
    else:
        asked = list(dict.fromkeys(record.question() for record in read_records(cases)))
    optima = solved(asked, progress)
    wanted = {
        q for q, best in optima.items() if not skipped or skipped.isdisjoint(solution_flags(best))
    }
    criterion = f"a likelihood ratio of at least {decimal(threshold)}"

    if program is None:
        kept = [(q, read) for q, read in zip(asked, readers, strict=True) if q in wanted]
        results = (judge(optima[q], _attempt(read), threshold) for q, read in kept)
        return _report(results, len(kept), criterion, progress)
    asked = [question for question in asked if question in wanted]
    calls = dict(map(_solver_call, asked))
    with closing(program.ask(calls, lambda result: str(Answer.of(result)), timeout)) as replies:
        answers = _parsed(replies, Answer.parse)
        results = (judge(optima[q], a, threshold) for q, a in zip(asked, answers, strict=False))
        return _report(results, len(asked), criterion, progress)


def grade_evaluator(
    implementation: Implementation,
    quantity: str = "probability",
    *,
    up_to: int | None = None,
    cases: Source | None = None,
    skip: Iterable[str] = (),
    tolerance: Any = None,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Report:
    """Score computed probabilities by their relative error.

    A function gets the counts and the probabilities of the atoms; missing mass is continuous.
    `quantity` is "probability" or "pattern_probability", or either with "log_" in front.
    The other arguments are those of `grade`.
    """
    check_quantity(quantity)
    allowed, skipped = 1 - least_ratio(tolerance), known_flags(skip, PROBABILITY_FLAGS)
    criterion = f"a relative error of at most {decimal(allowed)}"
    program = _program(implementation, up_to, None, cases)
    if program is None:
        # As text, a probability below the range of doubles stays what it is.
        records = read_records(implementation, parse_float=str)  # type: ignore[arg-type]
        given = [(_probability_case(r), _written_value(r, quantity)) for r in records]
        kept = [(case, value) for case, value in given if skipped.isdisjoint(case.flags)]
        results = (
            judge_value(case, quantity, _attempt(partial(read_value, value, quantity)), allowed)
            for case, value in kept
        )
        return _report(results, len(kept), criterion, progress)
    if cases is None:
        chosen = probability_cases(MAX_PROBABILITY_N if up_to is None else up_to)
    else:
        chosen = [_probability_case(record) for record in read_records(cases)]
    asked = {_evaluator_request(c): c for c in chosen if skipped.isdisjoint(c.flags)}
    calls = {request: (list(c.profile.counts), c.atoms) for request, c in asked.items()}
    replies = program.ask(calls, lambda result: str(read_value(result, quantity)), timeout)
    with closing(replies):
        values = _parsed(replies, lambda text: read_value(words(text), quantity))
        pairs = zip(asked.values(), values, strict=False)
        results = (judge_value(case, quantity, value, allowed) for case, value in pairs)
        return _report(results, len(asked), criterion, progress)


def _program(
    implementation: Implementation, up_to: int | None, max_support: int | None, cases: Source | None
) -> Program | None:
    """The implementation as a program, or None if it is a collection of answers."""
    narrowed = up_to is not None or max_support is not None
    if cases is not None and narrowed:
        raise InputError("given cases set their own sizes and limits on the support")
    if isinstance(implementation, Program):
        return implementation
    if callable(implementation):
        return Function(implementation)
    if narrowed or cases is not None:
        raise InputError(
            "a file of answers names its own cases, so they cannot be chosen with an option; "
            'a limit on the support goes on each line, as "max_support"'
        )
    return None


def _solver_call(question: Question) -> tuple[str, tuple[Any, ...]]:
    profile, limit = question
    counts = " ".join(map(str, profile.counts))
    if limit is None:
        return counts, (list(profile.counts),)
    return f"{counts} ; {limit}", (list(profile.counts), limit)


def _evaluator_request(case: ProbabilityCase) -> str:
    if case.distribution.atom_count > MAX_SENT_ATOMS:
        raise LimitError(f"a case with more than {MAX_SENT_ATOMS:,} atoms cannot be sent as a list")
    return " ".join(map(str, [*case.profile.counts, ";", *case.atoms]))


def _probability_case(record: Record) -> ProbabilityCase:
    profile, read = record.question()[0], record.answer()
    with record.blamed():
        atoms = read()
        if atoms.total > 1 + DOUBLE_SLACK:
            raise InputError(f"the probabilities sum to {decimal(atoms.total, 15)}, above 1")
        return ProbabilityCase(profile, atoms.distribution(atoms.total >= 1 - DOUBLE_SLACK))


def _written_value(record: Record, quantity: str) -> Any:
    """JSON has no minus infinity, so null stands for the logarithm of zero."""
    value = plain_number(record.get(quantity))
    return "-inf" if value is None and quantity.startswith("log_") else value


def _attempt(read: Callable[[], Parsed]) -> Parsed | Failure:
    try:
        return read()
    except InputError as error:
        return Failure("invalid", excerpt(str(error)))


def _parsed(
    replies: Iterable[str | Failure], parse: Callable[[str], Parsed]
) -> Iterator[Parsed | Failure]:
    for reply in replies:
        yield reply if isinstance(reply, Failure) else _attempt(partial(parse, reply))


def _report(
    results: Iterable[Result], total: int, criterion: str, progress: Progress | None
) -> Report:
    if not total:
        raise InputError("every case is skipped, so there is nothing to grade")
    collected = []
    for result in results:
        collected.append(result)
        if progress:
            progress("grading", len(collected), total)
    return Report(collected, criterion)
