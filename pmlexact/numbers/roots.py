"""Integer polynomials: their real roots, rigorously, and the polynomials of derived numbers."""

from collections.abc import Callable
from itertools import count, pairwise
from operator import mul
from typing import Any

from flint import acb, arb, fmpq, fmpq_poly, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly

from pmlexact.numbers.precision import Interval, accurate, endpoints, working_precision
from pmlexact.support.limits import check_limit

MAX_POLYNOMIAL_SECONDS = 300
_BIT_OPERATIONS_A_SECOND = 10**10
_MAX_ISOLATION_WORK = 2 * _BIT_OPERATIONS_A_SECOND


def count_roots(polynomial: fmpz_poly, interval: Interval) -> int:
    """The number of roots between two rationals, for a polynomial with simple irrational roots.

    Descartes' rule of signs is exact when it counts 0 or 1; otherwise the interval is halved.
    """
    found, work, pending = 0, 0, [interval]
    while pending:
        low, high = pending.pop()
        degree, ends = polynomial.degree(), low.height_bits() + high.height_bits()
        work += (degree + 10) ** 2 * (polynomial.height_bits() + degree * ends + 5000)
        advice = "Give a short, narrow interval"
        check_limit("the work of isolating this root", work, _MAX_ISOLATION_WORK, advice)
        changes = sign_changes(polynomial, (low, high))
        if changes <= 1:
            found += changes
        else:
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
    return found


def sign_changes(polynomial: fmpz_poly, interval: Interval) -> int:
    """Descartes' bound on the number of roots strictly between two rationals."""
    low, high = interval
    on_unit_interval = fmpq_poly(polynomial)(fmpq_poly([low, high - low])).numer()
    on_half_line = fmpz_poly(on_unit_interval.coeffs()[::-1])(fmpz_poly([1, 1]))
    signs = [coefficient > 0 for coefficient in on_half_line.coeffs() if coefficient]
    return sum(left != right for left, right in pairwise(signs))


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


def isolating_interval(polynomial: fmpz_poly, enclosure: Callable[[int], arb]) -> Interval:
    """Short decimals that isolate the enclosed root of an irreducible polynomial."""
    digits = 6
    while count_roots(polynomial, interval := leading_digits(enclosure, digits)) != 1:
        digits *= 2
    return interval


def real_index(polynomial: fmpz_poly, enclosure: Callable[[int], arb]) -> int:
    """How many real roots of the polynomial lie below the enclosed one."""
    bits = 64
    while True:
        with working_precision(bits):
            real = [z.real for z in complex_roots(polynomial) if z.imag.is_zero()]
        ball = enclosure(bits)
        if sum(map(ball.overlaps, real)) == 1:
            return sum(root < ball for root in real)
        bits *= 2


def factor_with_root(polynomial: fmpz_poly, enclosure: Callable[[int], arb]) -> fmpz_poly:
    """The irreducible factor that vanishes at the enclosed root."""
    factors = [factor for factor, _ in polynomial.factor()[1]]
    bits = 64
    while len(factors) > 1:
        low, high = endpoints(enclosure(bits))
        factors = [factor for factor in factors if _has_root(factor, low, high)]
        bits *= 2
    [factor] = factors
    return factor


def _has_root(irreducible: fmpz_poly, low: fmpq, high: fmpq) -> bool:
    if irreducible.degree() == 1:
        return low <= fmpq(-irreducible[0], irreducible[1]) <= high
    return low < high and count_roots(irreducible, (low, high)) > 0


def squarefree(polynomial: fmpz_poly) -> fmpz_poly:
    """The primitive polynomial with the same roots, each once."""
    reduced = primitive(polynomial)
    return primitive(reduced // reduced.gcd(reduced.derivative()))


def polynomial_of_quotient(modulus: fmpz_poly, top: fmpz_poly, bottom: fmpz_poly) -> fmpz_poly:
    """The minimal polynomial of top(theta) / bottom(theta), where `modulus` is that of theta.

    The norm of t * bottom - top, which is a resultant, is a power of that polynomial in t.
    """
    degree, field_degree = max(top.degree(), bottom.degree()), modulus.degree()
    if degree == 1:
        # The number is (a theta + b) / (c theta + d): substitute the inverse map.
        above, below = fmpz_poly([-top[0], bottom[0]]), fmpz_poly([top[1], -bottom[1]])
        norm, power = fmpz_poly(), fmpz_poly([1])
        for coefficient in reversed(modulus.coeffs()):
            norm, power = norm * above + coefficient * power, power * below
        return primitive(norm)
    height = max(top.height_bits(), bottom.height_bits())
    norm_bits = field_degree * height + degree * modulus.height_bits()
    seconds = norm_bits * degree * field_degree**2 // _BIT_OPERATIONS_A_SECOND
    what = "the time in seconds to find this minimal polynomial"
    check_limit(what, seconds, MAX_POLYNOMIAL_SECONDS, "Ask for the number's digits instead")
    if bottom.degree() == 0:
        return _polynomial_from_traces(modulus, fmpq_poly(top) / bottom[0])
    points = range(-(field_degree // 2), field_degree - field_degree // 2 + 1)
    values = [
        fmpq(modulus.resultant(line) * modulus.leading_coefficient() ** (degree - line.degree()))
        for line in (point * bottom - top for point in points)
    ]
    return squarefree(_interpolate(points, values).numer())


def _polynomial_from_traces(modulus: fmpz_poly, number: fmpq_poly) -> fmpz_poly:
    """Newton's identities. Powers of a short number stay short, which resultants cannot use."""
    degree, reducer = modulus.degree(), fmpq_poly(modulus)
    # The sums of the powers of the roots of f are the coefficients of x^degree f' / f, reversed.
    root_sums = (reducer.derivative().left_shift(degree) // reducer).coeffs()[::-1]
    coefficients, traces, power = [fmpq(1)], [], fmpq_poly([1])
    for order in range(1, degree + 1):
        power = power * number % reducer
        traces.append(sum(map(mul, power.numer().coeffs(), root_sums), fmpq()) / power.denom())
        coefficients.append(-sum(map(mul, coefficients, reversed(traces)), fmpq()) / order)
    return squarefree(fmpq_poly(coefficients[::-1]).numer())


def _interpolate(points: range, values: list[fmpq]) -> fmpq_poly:
    """Newton's form, for consecutive integers."""
    leading = []
    for order in range(1, len(points) + 1):
        leading.append(values[0])
        values = [(values[i + 1] - values[i]) / order for i in range(len(values) - 1)]
    result = fmpq_poly()
    for point, coefficient in zip(reversed(points), reversed(leading), strict=True):
        result = result * fmpq_poly([-point, 1]) + coefficient
    return result


def polynomial_of_sum(first: fmpz_poly, second: fmpz_poly) -> tuple[int, fmpz_poly, fmpz_poly]:
    """For roots alpha and beta of these, a whole s such that s alpha + beta generates them both.

    R(t, s) is the product of t - s alpha' - beta' over all conjugates, and s is the least that
    gives it simple roots. Returned are s, and R and its derivative in s as polynomials in t.
    """
    x, t, s = fmpz_mpoly_ctx.get(("x", "t", "s")).gens()
    norm = _at(first, x).resultant(_at(second, t - s * x), "x")
    for shift in count(1):
        candidate = _in_t(norm, shift)
        if candidate.gcd(candidate.derivative()).degree() == 0:
            break
    return shift, candidate, _in_t(norm.derivative("s"), shift)


def _at(polynomial: fmpz_poly, point: fmpz_mpoly) -> fmpz_mpoly:
    return sum((c * point**k for k, c in enumerate(polynomial.coeffs())), 0 * point)


def _in_t(polynomial: fmpz_mpoly, shift: int) -> fmpz_poly:
    result = fmpz_poly()
    for (_, degree, _), coefficient in polynomial.subs({"s": shift}).terms():
        result[degree] = coefficient
    return result
