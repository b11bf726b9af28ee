"""Shortcuts for algebraic numbers that are built from others in a known way."""

from collections.abc import Callable, Sequence
from math import prod

from flint import acb, acb_poly, arb, fmpq, fmpq_poly, fmpz, fmpz_poly

from pmlexact.numbers import roots
from pmlexact.numbers.algebraic import MAX_JOINT_DEGREE, Algebraic, Exact, NumberField, root_of
from pmlexact.numbers.computed import rough
from pmlexact.numbers.precision import accurate, working_precision
from pmlexact.numbers.rational import Rational, shown
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

MAX_POWER_BITS = 10**6


def over_one_denominator(values: Sequence[Exact]) -> tuple[list[fmpq_poly], fmpq_poly]:
    """Numbers of one field as numerators and a common denominator, all polynomials in theta."""
    denominators: list[fmpq_poly] = []
    for value in values:
        if isinstance(value, Algebraic) and value.denominator not in denominators:
            denominators.append(value.denominator)
    common = prod(denominators, start=fmpq_poly([1]))
    numerators = [
        v.numerator * (common // v.denominator) if isinstance(v, Algebraic) else common * fmpq(v)
        for v in values
    ]
    return numerators, common


def rational_power(base: Exact, exponent: Exact) -> Exact:
    """The real power, in a field of its own if a root is taken."""
    if not isinstance(exponent, fmpq) or (exponent.q > 1 and base < 0):
        raise InputError(f"({shown(base)})^({shown(exponent)}) is not a real algebraic number")
    polynomial, order = defining_polynomial(base), int(exponent.q)
    advice = "Use a rational approximation"
    check_limit("the degree of a root", polynomial.degree() * order, MAX_JOINT_DEGREE, advice)
    length = polynomial.height_bits() * abs(exponent.p)
    check_limit("the number of bits in a power", length, MAX_POWER_BITS, advice)

    def root(bits: int) -> arb:
        return accurate(lambda precision: rough(base, precision).root(order), bits)

    if order > 1 and base != 0:
        return root_of(polynomial.inflate(order), root) ** int(exponent.p)
    return (Rational(base) if isinstance(base, fmpq) else base) ** int(exponent.p)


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
            return roots.squarefree(integral)
        widest = max(coefficient.rad().mid().fmpq() for coefficient in norm.coeffs())
        precision += 256 + widest.ceil().bit_length()


def defining_polynomial(number: Exact) -> fmpz_poly:
    """The minimal polynomial of a rational or algebraic number."""
    return number.polynomial if isinstance(number, Algebraic) else fmpz_poly([-number.p, number.q])


def _conjugate(number: Exact, theta: acb) -> acb:
    if not isinstance(number, Algebraic):
        return acb(number)
    return acb_poly(number.numerator)(theta) / acb_poly(number.denominator)(theta)
