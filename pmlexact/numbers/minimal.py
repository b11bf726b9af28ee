"""Minimal polynomials and isolating intervals of algebraic numbers."""

from collections.abc import Callable

from flint import acb, acb_poly, arb, fmpq, fmpq_poly, fmpz, fmpz_poly

from pmlexact.numbers import roots
from pmlexact.numbers.algebraic import Algebraic, Exact, NumberField
from pmlexact.numbers.precision import working_precision
from pmlexact.numbers.rational import Rational
from pmlexact.numbers.roots import Interval
from pmlexact.support.errors import LimitError
from pmlexact.support.limits import about

MAX_SECONDS = 300


def minimal_polynomial(number: Algebraic) -> fmpz_poly:
    """The norm of t * denominator - numerator is a power of the minimal polynomial in t."""
    field = number.field
    top = number.numerator.numer() * number.denominator.denom()
    bottom = number.denominator.numer() * number.numerator.denom()
    degree = max(top.degree(), bottom.degree())
    if degree == 1:
        # The number is (a theta + b) / (c theta + d): substitute the inverse map.
        above, below = fmpz_poly([-top[0], bottom[0]]), fmpz_poly([top[1], -bottom[1]])
        norm, power = fmpz_poly(), fmpz_poly([1])
        for coefficient in reversed(field.polynomial.coeffs()):
            norm, power = norm * above + coefficient * power, power * below
        return roots.primitive(norm)
    bits = field.degree * max(top.height_bits(), bottom.height_bits())
    seconds = (bits + degree * field.polynomial.height_bits()) * degree * field.degree**2 // 10**10
    if seconds > MAX_SECONDS:
        raise LimitError(
            f"the minimal polynomial of this number would take about {about(seconds)} s, past the "
            f"limit of {MAX_SECONDS} s; ask for its digits instead"
        )
    points = range(-(field.degree // 2), field.degree - field.degree // 2 + 1)
    leading = field.polynomial.leading_coefficient()
    values = [
        fmpq(field.polynomial.resultant(line) * leading ** (degree - line.degree()))
        for line in (point * bottom - top for point in points)
    ]
    return squarefree(_interpolate(points, values).numer())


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


def squarefree(polynomial: fmpz_poly) -> fmpz_poly:
    """The primitive polynomial with the same roots, each once."""
    reduced = roots.primitive(polynomial)
    return roots.primitive(reduced // reduced.gcd(reduced.derivative()))


def isolating_interval(polynomial: fmpz_poly, enclosure: Callable[[int], arb]) -> Interval:
    """Short decimals that isolate the enclosed root of an irreducible polynomial."""
    digits = 6
    while True:
        interval = roots.leading_digits(enclosure, digits)
        if roots.count_roots(polynomial, interval) == 1:
            return interval
        digits *= 2


def root_of(polynomial: fmpz_poly, enclosure: Callable[[int], arb]) -> Exact:
    """The enclosed number, given that it is a root of the polynomial (which may be reducible)."""
    factors = [factor for factor, _ in polynomial.factor()[1]]
    bits = 64
    while len(factors) > 1:
        low, high = roots.endpoints(enclosure(bits))
        factors = [factor for factor in factors if _has_root(factor, low, high)]
        bits *= 2
    [factor] = factors
    if factor.degree() == 1:
        return Rational(-factor[0], factor[1])
    return NumberField(factor, isolating_interval(factor, enclosure)).generator


def _has_root(irreducible: fmpz_poly, low: fmpq, high: fmpq) -> bool:
    if irreducible.degree() == 1:
        return low <= fmpq(-irreducible[0], irreducible[1]) <= high
    return low < high and roots.count_roots(irreducible, (low, high)) > 0


def scaled(number: Algebraic, factor: fmpq | int, shift: fmpq | int = 0) -> Algebraic:
    """factor * number + shift, for a non-zero factor. Its minimal polynomial comes for free."""
    numerator = number.numerator * factor + number.denominator * shift
    result = Algebraic(number.field, numerator, number.denominator)
    stretched = fmpq_poly(number.polynomial)(fmpq_poly([-shift, 1]) / fmpq(factor))
    result.polynomial = roots.primitive(stretched.numer())
    return result


def minimal_polynomial_of_image(
    function: Callable[[list[acb]], acb], degree: int, arguments: list[Exact], field: NumberField
) -> fmpz_poly:
    """The minimal polynomial of an integer polynomial function, of known degree, at the arguments.

    Let c_i lead the primitive characteristic polynomial of argument i. By Gauss's lemma,
    prod(c_i)^degree times the product of t - v over the conjugates v of the value has integer
    coefficients, so narrow enough balls determine it.
    """
    multiple = fmpz(1)
    for argument in arguments:
        own = defining_polynomial(argument)
        multiple *= own.leading_coefficient() ** (degree * field.degree // own.degree())
    precision = multiple.bit_length() + 256
    while True:
        with working_precision(precision):
            norm = acb_poly([multiple])
            for theta in roots.complex_roots(field.polynomial):
                if not theta.imag < 0:
                    value = function([_conjugate(argument, theta) for argument in arguments])
                    twin = [] if theta.imag.is_zero() else [value.conjugate()]
                    norm *= acb_poly.from_roots([value, *twin])
            integral = norm.unique_fmpz_poly()
        if integral is not None:
            return squarefree(integral)
        widest = max(coefficient.rad().mid().fmpq() for coefficient in norm.coeffs())
        precision += 256 + widest.ceil().bit_length()


def defining_polynomial(number: Exact) -> fmpz_poly:
    """The minimal polynomial of a rational or algebraic number."""
    return number.polynomial if isinstance(number, Algebraic) else fmpz_poly([-number.p, number.q])


def _conjugate(number: Exact, theta: acb) -> acb:
    if not isinstance(number, Algebraic):
        return acb(number)
    return acb_poly(number.numerator)(theta) / acb_poly(number.denominator)(theta)
