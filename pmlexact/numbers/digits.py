"""The leading decimal digits of a number. They are cut, never rounded, so each is its own."""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq, fmpz

from pmlexact.numbers.precision import endpoints, working_precision

# Enclosures never settle a number that is exactly a short decimal, such as 0.5. They are tried
# with this many digits to spare, and then the answer is given as "0.5 +/- 1e-305".
_SPARE_DIGITS = (5, 40, 300)
# A narrow ball around 0.25 proves only the digits 0.2. It is then given as "0.25 +/- 1e-30".
_MOST_HIDDEN_DIGITS = 6
_LEAST_PLAIN_EXPONENT = -5  # smaller numbers are written as 1.2e-6


class Digits(NamedTuple):
    text: str
    ends: bool = False
    """Whether `text` is the whole number."""
    within: str | None = None
    """If given, the number is this close to `text`, on a side that enclosures could not tell."""

    def __str__(self) -> str:
        return self.text if self.within is None else f"{self.text} +/- {self.within}"

    def abridged(self) -> str:
        """With an ellipsis if the number goes on."""
        leading, mark, exponent = self.text.partition("e")
        return str(self) if self.ends or self.within else f"{leading}...{mark}{exponent}"


def rational_digits(number: fmpq, count: int) -> Digits:
    if number == 0:
        return Digits("0", ends=True)
    size = abs(number)
    leading, exponent = _leading(size, count)
    ends = fmpz(leading) * fmpq(10) ** (exponent + 1 - count) == size
    leading = leading.rstrip("0") if ends else leading
    return Digits(_written(number < 0, leading, exponent, count), ends)


def enclosed_digits(enclose: Callable[[int], arb], count: int) -> Digits:
    """`enclose(bits)` is a finite ball, with that many correct bits if they can be had.

    If they cannot, fewer digits are given: those that the ball proves.
    """
    for spare in _SPARE_DIGITS:
        bits = math.ceil((count + spare) * math.log2(10)) + 4
        ball = enclose(bits)
        if ball.is_zero():
            return Digits("0", ends=True)
        with working_precision(bits + 64):  # scale first: the exponent can be in the millions
            shift = int(ball.abs_upper().log_base(10).mid().fmpq())
            low, high = endpoints(abs(ball) / arb(10) ** shift)
        leading, exponent = _leading(high, count)
        if low <= 0:
            return Digits("0", within=f"1e{exponent + shift + 1}")
        lowest, least_exponent = _leading(low, count)
        shared = _shared_start(leading, lowest) if exponent == least_exponent else ""
        is_widest = ball.rel_accuracy_bits() < bits
        hidden_digits = ball.rel_accuracy_bits() * math.log10(2) - len(shared)
        if shared == leading or (is_widest and shared and hidden_digits < _MOST_HIDDEN_DIGITS):
            return Digits(_written(ball < 0, shared, exponent + shift, len(shared)))
        if is_widest:
            break
    # The ball holds a short decimal, which is `high` cut where the ball's width begins.
    doubt = max(exponent - count - spare, _leading(high - low, 1)[1]) + 1
    short = leading[: max(exponent - doubt + 1, 1)].rstrip("0")
    return Digits(_written(ball < 0, short, exponent + shift, count), within=f"1e{doubt + shift}")


def _shared_start(first: str, second: str) -> str:
    differences = (
        at for at, pair in enumerate(zip(first, second, strict=True)) if pair[0] != pair[1]
    )
    return first[: next(differences, None)]


def _leading(size: fmpq, count: int) -> tuple[str, int]:
    """The leading digits of a positive rational, and the power of ten of the first."""
    shift = count + 2 - math.floor((size.p.bit_length() - size.q.bit_length()) * math.log10(2))
    scale = fmpz(10) ** abs(shift)
    text = str(size.p * scale // size.q if shift >= 0 else size.p // (size.q * scale))
    return text[:count], len(text) - 1 - shift


def _written(negative: bool, leading: str, exponent: int, known: int) -> str:
    """Digits with their point. Zeros are added before the point only among the `known` digits."""
    sign = "-" * negative
    if not _LEAST_PLAIN_EXPONENT <= exponent < known:
        return f"{sign}{leading[0]}.{leading[1:]}".rstrip(".") + f"e{exponent}"
    if exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{leading}"
    padded = leading.ljust(exponent + 1, "0")
    return f"{sign}{padded[: exponent + 1]}.{padded[exponent + 1 :]}".rstrip(".")
