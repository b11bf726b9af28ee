"""Mixing algebraic numbers from different fields, and with other kinds of number."""

import numbers
from collections.abc import Callable, Sequence
from itertools import count
from math import prod
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly

from pmlexact.numbers import roots
from pmlexact.numbers.algebraic import Algebraic, Exact, NumberField
from pmlexact.numbers.minimal import defining_polynomial, root_of
from pmlexact.numbers.rational import Rational, shown, to_rational
from pmlexact.support.errors import InputError, LimitError

MAX_JOINT_DEGREE = 128
MAX_POWER_BITS = 10**6


def in_one_field(values: Sequence[Exact]) -> list[Exact]:
    """The same numbers, with all the irrational ones in a single field."""
    fields = list(dict.fromkeys(v.field for v in values if isinstance(v, Algebraic)))
    if len(fields) <= 1:
        return list(values)
    images = [fields[0].generator]
    for field in fields[1:]:
        old, new = _join(images[0].field, field)
        images = [*(_substitute(image, old) for image in images), new]
    return [
        _substitute(value, images[fields.index(value.field)])
        if isinstance(value, Algebraic)
        else value
        for value in values
    ]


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


def _substitute(number: Algebraic, generator: Algebraic) -> Any:
    """The number in another field, given its own field's generator there."""

    def evaluate(coefficients: list[fmpq]) -> Any:
        total: Any = 0
        for coefficient in reversed(coefficients):
            total = total * generator + coefficient
        return total

    return evaluate(number.numerator.coeffs()) / evaluate(number.denominator.coeffs())


def _join(first: NumberField, second: NumberField) -> tuple[Any, Any]:
    """The generators alpha and beta of two fields, as elements of Q(s alpha + beta).

    R(t, s), the product of t - s alpha' - beta' over all conjugates, vanishes along
    t = s alpha + beta. Differentiating gives alpha = -R_s / R_t wherever R_t is not zero.
    """
    if first.degree * second.degree > MAX_JOINT_DEGREE:
        raise LimitError(
            f"these algebraic numbers need a common field of degree up to "
            f"{first.degree * second.degree}, past the limit of {MAX_JOINT_DEGREE}; "
            "use fewer different radicals, or rational approximations"
        )
    x, t, s = fmpz_mpoly_ctx.get(("x", "t", "s")).gens()
    norm = _at(first.polynomial, x).resultant(_at(second.polynomial, t - s * x), "x")
    for shift in count(1):
        candidate = _in_t(norm, shift)
        if candidate.gcd(candidate.derivative()).degree() == 0:
            break

    def enclosure(bits: int) -> arb:
        return roots.accurate(lambda p: shift * first.root(p) + second.root(p), bits)

    gamma = root_of(candidate, enclosure)
    assert isinstance(gamma, Algebraic)
    field = gamma.field
    _, inverse, _ = fmpq_poly(candidate.derivative()).xgcd(field.modulus)
    alpha = field.element(-_in_t(norm.derivative("s"), shift) * inverse)
    return alpha, gamma - shift * alpha


def _at(polynomial: fmpz_poly, point: fmpz_mpoly) -> fmpz_mpoly:
    return sum((c * point**k for k, c in enumerate(polynomial.coeffs())), 0 * point)


def _in_t(polynomial: fmpz_mpoly, shift: int) -> fmpz_poly:
    result = fmpz_poly()
    for (_, degree, _), coefficient in polynomial.subs({"s": shift}).terms():
        result[degree] = coefficient
    return result


def rational_power(base: Exact, exponent: Exact) -> Exact:
    """The real power, in a field of its own if a root is taken."""
    if not isinstance(exponent, fmpq) or (exponent.q > 1 and base < 0):
        raise InputError(f"({shown(base)})^({shown(exponent)}) is not a real algebraic number")
    polynomial = defining_polynomial(base)
    degree = polynomial.degree() * exponent.q
    if degree > MAX_JOINT_DEGREE or polynomial.height_bits() * abs(exponent.p) > MAX_POWER_BITS:
        raise LimitError(
            f"({shown(base)})^({shown(exponent)}) is past the limits of degree {MAX_JOINT_DEGREE} "
            f"and {MAX_POWER_BITS:,} bits; use a rational approximation"
        )

    def root(bits: int) -> arb:
        ball = base.enclosure(bits) if isinstance(base, Algebraic) else arb(base)
        return ball.root(int(exponent.q))

    if exponent.q > 1 and base != 0:
        inflated = polynomial.inflate(int(exponent.q))
        return root_of(inflated, lambda bits: roots.accurate(root, bits)) ** int(exponent.p)
    return (Rational(base) if isinstance(base, fmpq) else base) ** int(exponent.p)


def mix(operation: Callable[[Any, Any], Any], number: Algebraic, other: Any) -> Any:
    """Arithmetic with a number from outside the field. As with `Fraction`, floats give floats."""
    if isinstance(other, Algebraic):
        return operation(*in_one_field([number, other]))
    if hasattr(other, "is_number"):
        return operation(number._sympy_(), other)
    if isinstance(other, numbers.Rational):
        return operation(number, to_rational(other))
    if isinstance(other, numbers.Real):
        return operation(float(number), other)
    return NotImplemented


def compare(operation: Callable[[Any, Any], Any], number: Algebraic, other: Any) -> Any:
    """Compare exactly with a number from outside the field."""
    if isinstance(other, float):
        finite = abs(other) < float("inf")
        return operation(number, fmpq(*other.as_integer_ratio())) if finite else operation(0, other)
    if isinstance(other, numbers.Rational):
        return operation(number, to_rational(other))
    if hasattr(other, "is_number"):
        from pmlexact.numbers.symbolic import from_sympy

        try:
            return operation(number, from_sympy(other))
        except InputError:
            return operation(number._sympy_(), other)
    if not isinstance(other, Algebraic):
        return NotImplemented
    bits = 256
    while (ours := number.enclosure(bits)).overlaps(theirs := other.enclosure(bits)):
        if number.polynomial == other.polynomial and number.interval == other.interval:
            return operation(0, 0)
        bits *= 2
    return operation(1 if ours > theirs else -1, 0)
