"""Scores a computed probability by its relative error."""

import math
import sys
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from pmlexact.numbers import Formula, Real, decimal, enclose, sign, to_rational
from pmlexact.support.errors import InputError
from pmlexact.testing.grader.answer import flat_list
from pmlexact.testing.grader.replies import Failure, excerpt
from pmlexact.testing.grader.results import Result, without_answer
from pmlexact.testing.vectors.cases import ProbabilityCase
from pmlexact.testing.vectors.quantities import expected, value_json

HUGE_LOG = 10**6  # a logarithm this far too large is wrong by more than any float can say

Value = fmpq | float
"""A rational, or minus infinity."""


@dataclass(frozen=True, kw_only=True)
class ValueResult(Result):
    """The verdict on a computed probability. The floats are None if there was no valid value."""

    case: ProbabilityCase | None = None
    """None if the question is past a limit."""
    quantity: str
    value: Value | None = None
    ratio: float | None = None
    relative_error: float | None = None

    @property
    def title(self) -> str:
        if self.case is None:
            return super().title
        return f"{super().title} under {excerpt(str(self.case.distribution), 60)}"

    def details(self) -> list[tuple[str, str]]:
        if self.case is None:
            return []
        lines = [] if self.value is None else [("answer", _text(self.value))]
        lines.append(("expected", _text(expected(self.case, self.quantity))))
        return lines + [("flags", ", ".join(self.case.flags))] * bool(self.case.flags)

    def to_json(self) -> dict[str, Any]:
        case = self.case
        return super().to_json() | {
            "distribution": case and str(case.distribution),
            "flags": case.flags if case else [],
            "value": None if self.value is None else _text(self.value),
            "expected": case and value_json(expected(case, self.quantity)),
            "ratio": self.ratio,
            "relative_error": self.relative_error,
        }


def _text(value: Real | float) -> str:
    return "-inf" if isinstance(value, float) else decimal(value, 17)


def read_value(written: Any, quantity: str) -> Value:
    """One number, however it was returned or printed."""
    items = flat_list(written)
    if len(items) != 1:
        raise InputError(f"expected one number, not {len(items)}")
    is_log = quantity.startswith("log_")
    if is_log and str(items[0]).lower() in ("-inf", "-infinity", "-oo"):
        return -math.inf
    value = to_rational(items[0])
    if value < 0 and not is_log:
        raise InputError(f"{decimal(value, 6)} is not a probability: it is negative")
    return value


def value_text(returned: Any, quantity: str) -> str:
    """What a function returned, as `read_value` reads it back."""
    return str(read_value(returned, quantity))


def judge_value(
    case: ProbabilityCase, quantity: str, value: Value | Failure, tolerance: fmpq
) -> ValueResult:
    """A logarithm is judged by the relative error of the probability that it stands for."""
    common: dict[str, Any] = {"profile": case.profile, "case": case, "quantity": quantity}
    if isinstance(value, Failure):
        return ValueResult(**common, **without_answer(value))
    truth: fmpq = getattr(case, quantity.removeprefix("log_"))
    given: Real = fmpq(0) if isinstance(value, float) else value
    if quantity.startswith("log_") and isinstance(value, fmpq):
        exponent = max(min(value, fmpq(HUGE_LOG)), fmpq(-HUGE_LOG) - truth.height_bits())
        given = Formula(arb.exp, exponent) if value else fmpq(1)
    if truth == 0:
        passed = sign(given) == 0
        ratio, error = (1.0, 0.0) if passed else (None, None)
        reason = "exactly 0" if passed else "the probability is exactly 0"
    else:
        relative = abs(given / truth - 1)
        passed = bool(relative <= tolerance)
        ratio, error = _double(given / truth), _double(relative)
        reason = f"relative error {error:.3g}"
    return ValueResult(
        verdict="pass" if passed else "fail",
        cause=None if passed else "inaccurate",
        reason=reason,
        value=value,
        ratio=ratio,
        relative_error=error,
        **common,
    )


def _double(number: Real) -> float:
    return min(float(enclose(number, 60)), sys.float_info.max)
