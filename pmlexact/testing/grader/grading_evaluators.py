"""`grade_evaluator`: asks code that computes probabilities, and judges each value."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from pmlexact.numbers import decimal
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.support.progress import Progress, reported
from pmlexact.testing.grader.answer import DOUBLE_SLACK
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
from pmlexact.testing.grader.evaluators import ValueResult, judge_value, read_value, value_text
from pmlexact.testing.grader.printed import printed_words
from pmlexact.testing.grader.records import Record, Source, plain_number, read_records
from pmlexact.testing.grader.replies import Failure
from pmlexact.testing.grader.report import Report
from pmlexact.testing.grader.results import Result, without_answer
from pmlexact.testing.grader.scoring import least_ratio
from pmlexact.testing.vectors.cases import (
    MAX_PROBABILITY_N,
    ProbabilityCase,
    probability_cases,
)
from pmlexact.testing.vectors.flags import (
    PROBABILITY_FLAGS,
    known_flags,
)
from pmlexact.testing.vectors.quantities import check_quantity

MAX_SENT_ATOMS = 10**6


def grade_evaluator(
    implementation: Implementation,
    quantity: str = "probability",
    *,
    up_to: int | None = None,
    cases: Source | None = None,
    skip: Iterable[str] = (),
    tolerance: Any = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """Score computed probabilities by their relative error.

    A function gets the counts and the probabilities of the atoms; missing mass is continuous.
    `quantity` is "probability" or "pattern_probability", or either with "log_" in front.
    The other arguments are those of `grade`.
    """
    check_quantity(quantity)
    check_seconds(timeout)
    allowed, skipped = 1 - least_ratio(tolerance), known_flags(skip, PROBABILITY_FLAGS)
    criterion = f"a relative error of at most {decimal(allowed)}"
    program = as_program(implementation, up_to is not None, cases)
    asked: list[Case[ProbabilityCase]] = []
    unsolved: list[Result] = []
    if program is not None and cases is None:
        asked = [
            (c, None) for c in probability_cases(MAX_PROBABILITY_N if up_to is None else up_to)
        ]
    else:
        source: Any = implementation if program is None else cases
        # As text, a probability below the range of doubles stays what it is.
        for record in reported(read_records(source, parse_float=str), "computing", progress):
            case = unless_past_limit(partial(_probability_case, record, program is not None))
            if isinstance(case, Failure):
                result = ValueResult(profile=None, quantity=quantity, **without_answer(case))
                unsolved.append(placed(result, record))
            else:
                asked.append((case, record))
    asked = [(case, record) for case, record in asked if skipped.isdisjoint(case.flags)]

    def report(cases: Sequence[Case[ProbabilityCase]], values: Iterable[Any]) -> Report:
        judged = (
            placed(judge_value(case, quantity, value, allowed), record)
            for (case, record), value in zip(cases, values, strict=False)
        )
        return collect(judged, len(cases), unsolved, criterion, progress)

    if program is None:
        written = [_written_value(record, quantity) for _, record in asked if record]
        return report(asked, (attempt(partial(read_value, each, quantity)) for each in written))
    distinct = {_evaluator_request(case): (case, record) for case, record in asked}
    calls = {request: (list(c.profile.counts), c.atoms) for request, (c, _) in distinct.items()}
    replies = program.ask(calls, partial(value_text, quantity=quantity), timeout or TIMEOUT)
    with closing(replies):
        values = parsed(replies, lambda lines: read_value(printed_words(lines), quantity))
        return report(list(distinct.values()), values)


def _evaluator_request(case: ProbabilityCase) -> str:
    return " ".join(map(str, [*case.profile.counts, ";", *case.atoms]))


def _probability_case(record: Record, will_be_sent: bool) -> ProbabilityCase:
    profile, read = record.question()[0], record.distribution()
    with record.blamed():
        atoms = read()
        if atoms.total > 1 + DOUBLE_SLACK:
            raise InputError(f"the probabilities sum to {decimal(atoms.total, 15)}, above 1")
        if will_be_sent:
            check_limit("the number of atoms to send as a list", atoms.atom_count, MAX_SENT_ATOMS)
        case = ProbabilityCase(profile, atoms.distribution(atoms.total >= 1 - DOUBLE_SLACK))
        _ = case.probability  # so that a refusal comes now, and for this case alone
        return case


def _written_value(record: Record, quantity: str) -> Any:
    """JSON has no minus infinity, so null stands for the logarithm of zero."""
    value = plain_number(record.get(quantity))
    return "-inf" if value is None and quantity.startswith("log_") else value
