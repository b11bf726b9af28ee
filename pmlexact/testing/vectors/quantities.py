"""The four ways in which an evaluator may give a probability, and their true values."""

from typing import Any

from flint import fmpq

from pmlexact.numbers import Real, logarithm, number_json, shown
from pmlexact.support.errors import InputError
from pmlexact.testing.vectors.cases import ProbabilityCase

QUANTITIES = ("probability", "pattern_probability", "log_probability", "log_pattern_probability")


def check_quantity(quantity: str) -> None:
    if quantity not in QUANTITIES:
        raise InputError(f"the quantity is one of {', '.join(QUANTITIES)}, not {shown(quantity)}")


def expected(case: ProbabilityCase, quantity: str) -> Real | float:
    """The true value; logarithms are natural."""
    probability: fmpq = getattr(case, quantity.removeprefix("log_"))
    if not quantity.startswith("log_"):
        return probability
    return logarithm(probability)


def value_json(value: Real | float) -> dict[str, Any] | None:
    """A number in the public form; null for the logarithm of zero."""
    return None if isinstance(value, float) else number_json(value)
