"""Rigorous tools for real roots of integer polynomials, and for refining enclosures."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from flint import acb, arb, fmpq, fmpq_poly, fmpz_poly

from pmlexact.numbers.precision import working_precision
from pmlexact.support.errors import LimitError

Interval = tuple[fmpq, fmpq]
_MAX_BIT_OPERATIONS = 2 * 10**10  # about a second


def accurate(evaluate: Callable[[int], arb], bits: int, give_up: int | None = None) -> arb:
    """Raise the working precision until `evaluate(precision)` has `bits` correct leading bits.

    That never happens for an inexact zero; past the precision `give_up` the last ball is returned.
    """
    precision = bits + 32
    while True:
        with working_precision(precision):
            ball = evaluate(precision)
        if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
            return ball
        if give_up is not None and precision > give_up:
            return ball
        precision *= 2


def endpoints(ball: arb) -> Interval:
    """The exact ends of a ball."""
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    return middle - radius, middle + radius


def count_roots(polynomial: fmpz_poly, interval: Interval) -> int:
    """The number of roots between two rationals, for a polynomial with simple irrational roots.

    Descartes' rule of signs is exact when it counts 0 or 1; otherwise the interval is halved.
    """
    count, work, pending = 0, 0, [interval]
    while pending:
        low, high = pending.pop()
        degree, ends = polynomial.degree(), low.height_bits() + high.height_bits()
        work += (degree + 10) ** 2 * (polynomial.height_bits() + degree * ends + 5000)
        if work > _MAX_BIT_OPERATIONS:
            raise LimitError("isolating this root takes too long; give a short, narrow interval")
        on_unit_interval = fmpq_poly(polynomial)(fmpq_poly([low, high - low])).numer()
        on_half_line = fmpz_poly(on_unit_interval.coeffs()[::-1])(fmpz_poly([1, 1]))
        signs = [coefficient > 0 for coefficient in on_half_line.coeffs() if coefficient]
        changes = sum(left != right for left, right in pairwise(signs))
        if changes <= 1:
            count += changes
        else:
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
    return count


def narrow(polynomial: fmpz_poly, interval: Interval, width: fmpq) -> Interval:
    """Shrink an interval around its only root, which is simple and irrational, to `width`.

    The secant picks one of 2^step equal cells, and a change of sign confirms it. The step doubles
    on success, so convergence is quadratic; on failure the interval is halved.
    """

    def value(point: fmpq, bits: int) -> arb:
        return accurate(lambda _: polynomial(arb(point)), bits + point.height_bits())

    low, high = interval
    rising = value(high, 1) > 0
    step = 4
    while high - low > width:
        step = min(step, ((high - low) / width).ceil().bit_length())
        at_low, at_high = value(low, step), value(high, step)
        with working_precision(step + 32):
            share = (at_low / (at_low - at_high)).mid().fmpq()
        cell = (high - low) / 2**step
        left = low + cell * min((share * 2**step).floor(), 2**step - 1)
        if low <= left and (value(left, 1) > 0) != (value(left + cell, 1) > 0):
            low, high, step = left, left + cell, 2 * step
        else:
            middle = (low + high) / 2
            low, high = (low, middle) if (value(middle, 1) > 0) == rising else (middle, high)
            step = max(step // 2, 4)
    return low, high


def complex_roots(polynomial: fmpz_poly) -> list[acb]:
    """Disjoint balls around the roots, at the working precision. Real ones are exactly real."""
    with_multiplicities: Any = polynomial.complex_roots()
    return [root for root, _ in with_multiplicities]


def primitive(polynomial: fmpz_poly) -> fmpz_poly:
    """The multiple with coprime coefficients and a positive leading one."""
    reduced = polynomial // polynomial.content()
    return reduced if reduced.leading_coefficient() > 0 else -reduced


def is_irreducible(polynomial: fmpz_poly) -> bool:
    """Whether the polynomial is irreducible over the rationals."""
    return [times for _, times in polynomial.factor()[1]] == [1]


def leading_digits(enclosure: Callable[[int], arb], digits: int) -> Interval:
    """The neighbouring decimals of `digits` significant digits around an irrational number."""
    bits = 4 * digits + 16
    while True:
        ball = enclosure(bits)
        with working_precision(bits + 64):
            exponent = abs(ball).log_base(10).floor().unique_fmpz()
            if exponent is not None:
                shift = digits - 1 - exponent
                floor = (ball * arb(10) ** shift).floor().unique_fmpz()
                if floor is not None:
                    unit = fmpq(10) ** -shift
                    return floor * unit, (floor + 1) * unit
        bits *= 2
