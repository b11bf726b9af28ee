"""The boundary with sympy. Importing sympy is slow, so import this module only when needed."""

import math
from typing import Any

import sympy
from flint import arb, fmpq, fmpz_poly

from pmlexact.numbers import roots
from pmlexact.numbers.algebraic import Algebraic, Exact
from pmlexact.numbers.fields import in_one_field, rational_power
from pmlexact.numbers.minimal import root_of
from pmlexact.numbers.precision import working_precision
from pmlexact.numbers.radicals import nested_parts, quadratic_parts
from pmlexact.numbers.rational import Rational, shown, to_rational
from pmlexact.numbers.real import Computed, Real, enclose, readable, rough
from pmlexact.support.errors import InputError

_X = sympy.Symbol("x")
_BALL_RULES: dict[type, Any] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: pow,
    sympy.log: arb.log,
    sympy.exp: arb.exp,
}


class ComputedNumber(sympy.AtomicExpr):
    """A sympy number with no closed form, which `evalf` gives to any precision."""

    is_number = is_real = is_commutative = True

    def __new__(cls, value: Computed) -> "ComputedNumber":
        number = super().__new__(cls)
        number.value = value
        return number

    def __getnewargs__(self) -> tuple[Computed]:
        return (self.value,)

    def _hashable_content(self) -> tuple[int]:
        return (id(self.value),)

    def _eval_evalf(self, prec: int) -> sympy.Float:
        return _as_float(self.value, prec)

    def _sympystr(self, printer: Any) -> str:
        return readable(self.value)

    def _latex(self, printer: Any) -> str:
        return sympy.latex(self.evalf(17))


def _as_float(number: Real, bits: int) -> sympy.Float:
    mantissa, exponent = enclose(number, bits + 8).mid().man_exp()
    return sympy.Float(
        sympy.Integer(int(mantissa)) * sympy.Integer(2) ** int(exponent), precision=bits
    )


def to_sympy(number: Real | float) -> sympy.Expr:
    """A rational, square roots, a `CRootOf`, a `ComputedNumber` or infinity."""
    if isinstance(number, Computed):
        return ComputedNumber(number)
    if not isinstance(number, Algebraic):
        infinite = isinstance(number, float) and number == math.inf
        return sympy.oo if infinite else Rational(to_rational(number))._sympy_()
    if parts := quadratic_parts(number):
        centre, factor, radicand = parts
        return to_sympy(centre) + to_sympy(factor) * sympy.sqrt(int(radicand))
    if nested := nested_parts(number):
        centre, sign, square = nested
        return to_sympy(centre) + sign * sympy.sqrt(to_sympy(square))
    polynomial = sympy.PurePoly([int(c) for c in reversed(number.polynomial.coeffs())], _X)
    return sympy.CRootOf(polynomial, _real_index(number))


def _real_index(number: Algebraic) -> int:
    """How many real roots of its minimal polynomial lie below the number."""
    bits = 64
    while True:
        with working_precision(bits):
            real = [z.real for z in roots.complex_roots(number.polynomial) if z.imag.is_zero()]
        ball = number.enclosure(bits)
        if sum(map(ball.overlaps, real)) == 1:
            return sum(root < ball for root in real)
        bits *= 2


def from_sympy(expression: Any) -> Exact:
    """The exact value of a real algebraic sympy expression."""
    if not isinstance(expression, sympy.Expr):
        raise InputError(f"{shown(expression)} is not a number")
    if expression.is_Rational or expression.is_Float:
        return Rational(to_rational(expression if expression.is_Rational else str(expression)))
    if expression.is_Add or expression.is_Mul:
        terms = in_one_field([from_sympy(term) for term in expression.args])
        return sum(terms, Rational(0)) if expression.is_Add else math.prod(terms, start=Rational(1))
    if expression.is_Pow and expression.exp.is_Rational:
        return rational_power(from_sympy(expression.base), from_sympy(expression.exp))
    if not (expression.is_number and expression.is_real and _is_algebraic(expression)):
        raise InputError(f"{shown(expression)} is not a real algebraic number")
    coefficients = sympy.minimal_polynomial(expression, _X, polys=True).all_coeffs()

    def enclosure(bits: int) -> arb:
        value = to_rational(sympy.Rational(expression.evalf(bits // 3 + 10, strict=True)))
        with working_precision(bits + 8):
            return arb(value) * arb(1, fmpq(1, 2**bits))

    return root_of(fmpz_poly([int(c) for c in reversed(coefficients)]), enclosure)


def real_from_sympy(expression: Any) -> Real:
    """As `from_sympy`, but `log`, `exp` and computed numbers may occur, as they do in entropies."""
    if isinstance(expression, ComputedNumber):
        return expression.value
    if expression is sympy.E:
        return Computed(lambda _: arb.const_e())
    rule = _BALL_RULES.get(type(expression))
    if rule is None or not expression.has(sympy.log, sympy.exp, sympy.E, ComputedNumber):
        return from_sympy(expression)
    if expression.is_extended_real is False:
        raise InputError(f"{shown(expression)} is not a real number")
    parts = [real_from_sympy(part) for part in expression.args]
    return Computed(lambda bits: rule(*(rough(part, bits) for part in parts)))


def _is_algebraic(expression: Any) -> bool:
    return isinstance(expression, sympy.CRootOf) or bool(expression.is_algebraic)
