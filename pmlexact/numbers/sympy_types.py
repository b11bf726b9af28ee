"""The sympy numbers that stand for ours. sympy is slow to import, so this module loads on demand.

sympy alone falls short in three ways: mpmath does not take its expressions, Python refuses to
print its long integers, and a `CRootOf` of high degree takes minutes to evaluate.
"""

import math
import sys
from functools import cache
from typing import Any

import sympy
from flint import fmpq, fmpz

from pmlexact.support.errors import UndecidedError

_QUICKLY_FACTORED_BITS = 48
_QUICKLY_ISOLATED_BITS = 15  # of the largest root; sympy then takes some milliseconds
_ARITHMETIC = ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv", "pow", "neg")


class _Evaluated:
    """A sympy number whose digits come from `value`, which is the same number as one of ours."""

    value: Any

    def _mpmath_(self, bits: int, rounding: str) -> Any:
        return self.value._mpmath_(bits, rounding)

    def _eval_evalf(self, prec: int) -> sympy.Float:
        return sympy.Float(self._mpmath_(prec, "n"), precision=prec)

    def __float__(self) -> float:
        return float(self.value)


class EnclosedNumber(_Evaluated, sympy.AtomicExpr):
    """A sympy number with no short closed form. It prints as its leading digits."""

    is_number = is_real = is_commutative = True

    def __new__(cls, value: Any) -> "EnclosedNumber":
        number = super().__new__(cls)
        number.value = value
        return number

    def __getnewargs__(self) -> tuple[Any]:
        return (self.value,)

    def _hashable_content(self) -> tuple[int]:
        return (hash(self.value),)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, EnclosedNumber):
            return self.value.same_as(other.value)
        return super().__eq__(other)

    __hash__ = sympy.AtomicExpr.__hash__

    def evalf(self, n: int | None = 15, *args: Any, **options: Any) -> sympy.Float:
        """To `n` digits, or fewer if the number is known only to a limited accuracy."""
        n = n or 15
        proved = int(self.value.accurate(4 * n).rel_accuracy_bits() * math.log10(2))
        return super().evalf(max(min(n, proved), 1), *args, **options)

    n = evalf

    def _sympystr(self, printer: Any) -> str:
        return repr(self.value)

    def _latex(self, printer: Any) -> str:
        return sympy.latex(self.evalf(17))


class LongRoot(EnclosedNumber):
    """An algebraic number, whose polynomial is found only if `minimal_polynomial` asks."""

    is_AlgebraicNumber = is_algebraic = is_irrational = True

    def minpoly_of_element(self) -> sympy.PurePoly:
        return _polynomial(self.value.polynomial)

    @property
    def minpoly(self) -> sympy.PurePoly:
        return self.minpoly_of_element()


def are_equal(value: Any, expression: Any) -> bool:
    """Whether one of our numbers has the value of the expression, however that is written."""
    ours = value.in_sympy()
    if ours == expression:
        return True
    if isinstance(expression, _Evaluated):
        return value == expression.value
    if not (expression.is_number and expression.is_finite) or expression.has(sympy.Float):
        return False
    if expression.is_Rational:
        return value == fmpq(expression.p, expression.q)
    near = ours.evalf(50)
    if abs(near - expression.evalf(50)) * 10**40 > abs(near) and not value.is_limited:
        return False
    if (verdict := (ours - expression).equals(0)) is None or value.is_limited:
        raise UndecidedError("cannot compare a computed number with a sympy one: they may be equal")
    return verdict


def root(value: Any, index: int) -> sympy.Expr | None:
    """An algebraic number as sympy writes the real root of this index, or None if that is slow.

    sympy's time to isolate the roots grows with the size of the largest, which the coefficients
    bound. And if the constant term is the larger end, it rescales by trying each divisor of the
    common factor of the lower terms. Where there is none, its constructor can be skipped.
    """
    polynomial = value.polynomial
    *lower, leading = map(int, polynomial.coeffs())
    excess = (c.bit_length() - leading.bit_length() for c in reversed(lower))
    if any(bits > _QUICKLY_ISOLATED_BITS * order for order, bits in enumerate(excess, 1)):
        return None
    common = math.gcd(*lower) if abs(lower[0]) > leading else 1
    if common == 1:
        return sympy.CRootOf._new(_polynomial(polynomial), index)
    if common.bit_length() > _QUICKLY_FACTORED_BITS:
        return None
    scale, rescaled = sympy.CRootOf(_polynomial(polynomial), index).as_coeff_Mul()
    return scale * closed_form(rescaled, value / int(scale))


def _polynomial(polynomial: Any) -> sympy.PurePoly:
    return sympy.PurePoly([int(c) for c in reversed(polynomial.coeffs())], sympy.Symbol("x"))


class _StandIn:
    """Is to sympy the expression `plain`, and equals it, but has the methods of a second class."""

    plain: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.plain, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.plain)

    def __eq__(self, other: Any) -> bool:
        return self.plain == (other.plain if isinstance(other, _StandIn) else other)

    def __hash__(self) -> int:
        return hash(self.plain)


@cache
def _stand_in_class(methods: type, kind: type) -> type:
    # What sympy builds from the parts of a stand-in is of the plain kind.
    builders = {"_from_args": kind._from_args} if hasattr(kind, "_from_args") else {}
    return type(kind)(kind.__name__, (methods, _StandIn, kind), builders)


def _stand_in(methods: type, plain: Any) -> Any:
    kind: Any = type(plain)
    number: Any = sympy.Basic.__new__(_stand_in_class(methods, kind), *plain._args)
    number.plain = plain
    return number


class _ClosedForm(_Evaluated):
    plain: Any

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return closed_form, (self.plain, self.value)


def closed_form(expression: sympy.Expr, value: Any) -> sympy.Expr:
    """The expression, which is worth `value`, made ready for mpmath and quick to evaluate."""
    if isinstance(expression, _Evaluated) or not expression.args:
        return expression
    number = _stand_in(_ClosedForm, expression)
    number.value = value
    return number


class _LongRational:
    """A rational that prints, however long, and so do the rationals computed from it."""

    plain: Any

    def _sympystr(self, printer: Any) -> str:
        return f"{fmpz(self.plain.p)}/{fmpz(self.plain.q)}".removesuffix("/1")

    def _latex(self, printer: Any) -> str:
        return sympy.latex(self.plain.evalf(17))

    def _pretty(self, printer: Any) -> Any:
        return printer._print(self._sympystr(printer))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return rational, (self.plain.p, self.plain.q)


def _keeping_printable(name: str) -> Any:
    def method(self: _LongRational, *others: Any) -> Any:
        result = getattr(self.plain, name)(*others)
        return rational(result.p, result.q) if isinstance(result, sympy.Rational) else result

    return method


for _name in _ARITHMETIC:
    setattr(_LongRational, f"__{_name}__", _keeping_printable(f"__{_name}__"))


def rational(numerator: int, denominator: int) -> sympy.Rational:
    """From coprime integers."""
    number = sympy.Rational.from_coprime_ints(numerator, denominator)
    printable_bits = 3 * sys.get_int_max_str_digits() or math.inf
    is_long = max(numerator.bit_length(), denominator.bit_length()) > printable_bits
    return _stand_in(_LongRational, number) if is_long else number
