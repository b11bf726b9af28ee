"""Printing a real number of any kind: as digits, in its exact form, and as JSON."""

import math
from typing import Any

from flint import fmpq

from pmlexact.numbers.algebraic import MAX_SHORT_TEXT, Algebraic
from pmlexact.numbers.arithmetic import Real
from pmlexact.numbers.computed import PRINTED_DIGITS, Refinable
from pmlexact.numbers.digits import Digits, rational_digits
from pmlexact.numbers.rational import PLAIN, is_sympy, to_rational, whole_number
from pmlexact.numbers.reading import to_real
from pmlexact.support.limits import check_limit

DIGITS = 20
MAX_DIGITS = 100_000
_MAX_SHORT_BITS = 4 * MAX_SHORT_TEXT  # a longer integer need not be written to see that it is long


def _infinity(number: Any) -> int:
    """1 or -1 for an infinity, whether a float or sympy's, and otherwise 0."""
    if is_sympy(number):
        number = float(number) if number.is_Number and number.is_infinite else 0
    return (1 if number > 0 else -1) if isinstance(number, float) and math.isinf(number) else 0


def _digits(number: Any, count: int) -> Digits:
    count = whole_number(count, "the number of digits", 1)
    check_limit("the number of digits", count, MAX_DIGITS, "Ask for fewer")
    if side := _infinity(number):
        return Digits(str(side * math.inf), ends=True)
    number = to_real(number)
    if isinstance(number, Refinable):
        return number.digits(count)
    return rational_digits(fmpq(number), count)


def decimal(number: Any, digits: int = DIGITS) -> str:
    """The first `digits` significant digits, cut and not rounded.

    There are fewer if the number ends sooner, or if no more can be proved. A computed number that
    cannot be told from a short decimal gives "0.5 +/- 1e-305", and an infinite one "inf".

    >>> decimal("2/3", 5), decimal("72/125"), decimal("1e-5000")
    ('0.66666', '0.576', '1e-5000')
    """
    return str(_digits(number, digits))


def abridged(number: Real | float, digits: int) -> str:
    """As `decimal`, with an ellipsis if the number goes on."""
    return _digits(number, digits).abridged()


def decimal_text(number: Real | float, digits: int = PRINTED_DIGITS) -> str:
    """For a report: as `abridged`, but a whole number is given in full and infinity in a word."""
    if side := _infinity(number):
        return "infinite" if side > 0 else "minus infinity"
    is_whole = isinstance(number, PLAIN) and number.denominator == 1
    return str(to_rational(number)) if is_whole else abridged(number, digits)


def exact_text(number: Real | float) -> str | None:
    """A fraction or square roots, if the number has such a form and it is short."""
    form: Any = None
    if isinstance(number, Algebraic):
        form = number.radical
    elif isinstance(number, PLAIN) and fmpq(number).height_bits() <= _MAX_SHORT_BITS:
        form = fmpq(number)
    return None if form is None or len(str(form)) > MAX_SHORT_TEXT else str(form)


def readable(number: Real | float, digits: int = PRINTED_DIGITS) -> str:
    """The exact form where it is short, or else leading digits and an ellipsis."""
    return exact_text(number) or abridged(number, digits)


def number_text(number: Real | float, digits: int = PRINTED_DIGITS) -> str:
    """For a report: the exact form where it is short, and the decimal, as in "72/125 = 0.576"."""
    exact, approximate = exact_text(number), decimal_text(number, digits)
    return approximate if exact in (None, approximate) else f"{exact} = {approximate}"


def number_json(number: Real | float, digits: int = DIGITS) -> dict[str, Any]:
    """A number in the public JSON form, with at least 17 digits if so many can be proved."""
    if side := _infinity(number):
        return {"infinite": True} if side > 0 else {"infinite": True, "negative": True}
    found = _digits(number, max(digits, PRINTED_DIGITS))
    result: dict[str, Any] = {"decimal": found.text}
    if found.within:
        result["within"] = found.within
    elif isinstance(number, Algebraic):
        result["polynomial"] = [str(c) for c in reversed(number.polynomial.coeffs())]
        result["interval"] = [str(end) for end in number.interval]
    elif not isinstance(number, Refinable):
        result["exact"] = str(to_rational(number))
    return result
