"""Helpers for test suites: cases to parametrise over, and assertions that explain a failure."""

from collections.abc import Iterable
from typing import Any

from pmlexact.core.profile import Profile
from pmlexact.testing.grader.grading import grade
from pmlexact.testing.grader.grading_evaluators import grade_evaluator
from pmlexact.testing.grader.report import Report
from pmlexact.testing.vectors.cases import DEFAULT_UP_TO, MAX_PROBABILITY_N, probability_cases
from pmlexact.testing.vectors.flags import (
    PROBABILITY_FLAGS,
    SOLUTION_FLAGS,
    known_flags,
    solution_flags,
)
from pmlexact.testing.vectors.solutions import questions, solution_of


def pml_params(
    up_to: int = DEFAULT_UP_TO, max_support: int | None = None, skip: Iterable[str] = ()
) -> list[Any]:
    """For `pytest.mark.parametrize("counts", ...)`: each profile as a list, named as "2,1^3"."""
    import pytest

    asked = questions(up_to, max_support)
    if skipped := known_flags(skip, SOLUTION_FLAGS):
        asked = [q for q in asked if skipped.isdisjoint(solution_flags(solution_of(q)))]
    return [pytest.param(list(profile.counts), id=str(profile)) for profile, _ in asked]


def probability_params(up_to: int = MAX_PROBABILITY_N, skip: Iterable[str] = ()) -> list[Any]:
    """For `pytest.mark.parametrize("counts, probabilities", ...)`."""
    import pytest

    skipped = known_flags(skip, PROBABILITY_FLAGS)
    return [
        pytest.param(list(case.profile.counts), case.atoms, id=f"{case.profile}-{number}")
        for number, case in enumerate(probability_cases(up_to), 1)
        if skipped.isdisjoint(case.flags)
    ]


def assert_pml(
    counts: Profile | Iterable[int],
    probabilities: Any,
    max_support: int | None = None,
    *,
    tolerance: Any = None,
    min_ratio: Any = None,
) -> None:
    """Raise `AssertionError`, naming the better distribution, unless this one is a PML."""
    __tracebackhide__ = True
    answer = {"profile": counts, "probabilities": probabilities, "max_support": max_support}
    _require(grade([answer], tolerance=tolerance, min_ratio=min_ratio))


def assert_probability(
    counts: Profile | Iterable[int],
    probabilities: Any,
    value: Any,
    quantity: str = "probability",
    *,
    tolerance: Any = None,
) -> None:
    """Raise `AssertionError` unless `value` is the profile's probability, or another quantity."""
    __tracebackhide__ = True
    answer = {"profile": counts, "probabilities": probabilities, quantity: value}
    _require(grade_evaluator([answer], quantity, tolerance=tolerance))


def _require(report: Report) -> None:
    __tracebackhide__ = True
    if not report:
        raise AssertionError(f"{report.cases[0]}\nA pass needs {report.criterion}.")
