"""Exact arithmetic in a real number field Q(theta).

An element is a quotient of two polynomials in theta. `NumberField.element` returns a rational
whenever the quotient is one, so an `Algebraic` is never zero, and refining an enclosure always
finds its sign. Nothing is inverted, and reduction modulo theta's polynomial waits until it pays:
both can make coefficients longer by a factor of the degree.
"""

import operator
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz, fmpz_poly, nmod_poly

from pmlexact.numbers import roots
from pmlexact.numbers.rational import Rational, to_rational
from pmlexact.numbers.roots import Interval
from pmlexact.support.errors import InputError

_PRIME = 2**61 - 1


class NumberField:
    """Q(theta), for the only root theta of an irreducible polynomial in a rational interval."""

    def __init__(self, polynomial: fmpz_poly | Iterable[int], interval: Iterable[Any]) -> None:
        if not isinstance(polynomial, fmpz_poly):
            polynomial = fmpz_poly(list(polynomial))
        low, high = map(to_rational, interval)
        if polynomial.degree() < 2 or not roots.is_irreducible(polynomial):
            raise InputError("a number field needs an irreducible polynomial of degree 2 or more")
        if low >= high or roots.count_roots(polynomial, (low, high)) != 1:
            raise InputError("the interval must hold exactly one root of the polynomial")
        self.polynomial = roots.primitive(polynomial)
        self.degree = polynomial.degree()
        self.interval = self._narrowest = (low, high)
        self.modulus = fmpq_poly(self.polynomial)

    @property
    def generator(self) -> "Algebraic":
        """theta itself."""
        return Algebraic(self, fmpq_poly([0, 1]), fmpq_poly([1]))

    def element(self, numerator: Any, denominator: Any = 1) -> "fmpq | Algebraic":
        """numerator(theta) / denominator(theta), from polynomials or lists of coefficients."""
        top, bottom = fmpq_poly(numerator), fmpq_poly(denominator)
        length = max(top.degree(), bottom.degree())
        if 8 <= self.degree <= length <= self.degree**2 and self._independent(top, bottom):
            return Algebraic(self, top, bottom)
        top, bottom = self._reduce(top), self._reduce(bottom)
        if bottom.is_zero():
            raise ZeroDivisionError("division by zero in a number field")
        ratio = top.leading_coefficient() / bottom.leading_coefficient()
        if top.is_zero() or (top.degree() == bottom.degree() and top == bottom * ratio):
            return Rational(ratio)
        if bottom.degree() == 0:
            top, bottom = top / bottom[0], fmpq_poly([1])
        return Algebraic(self, top, bottom)

    def _reduce(self, polynomial: fmpq_poly) -> fmpq_poly:
        if polynomial.degree() < self.degree:
            return polynomial
        if polynomial.degree() > 8 and (polynomial.numer() % self.polynomial).is_zero():
            return fmpq_poly()  # far quicker to see over the integers
        return polynomial % self.modulus

    def _independent(self, top: fmpq_poly, bottom: fmpq_poly) -> bool:
        """True only if no rational combination of top(theta) and bottom(theta) is zero.

        By Gauss's lemma, such a combination with coprime integers would survive modulo a prime.
        """
        modulus = nmod_poly(self.polynomial, _PRIME)
        first, second = (nmod_poly(part.numer(), _PRIME) % modulus for part in (top, bottom))
        return first * second.leading_coefficient() != second * first.leading_coefficient()

    def root(self, bits: int) -> arb:
        """A ball around theta of radius about 2^-bits, rounded to the working precision."""
        width = fmpq(1, fmpz(2) ** bits)
        if self._narrowest[1] - self._narrowest[0] > width:
            self._narrowest = roots.narrow(self.polynomial, self._narrowest, width)
        return arb(self._narrowest[0]).union(arb(self._narrowest[1]))

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, NumberField) or self.polynomial != other.polynomial:
            return False
        low, high = (
            max(self.interval[0], other.interval[0]),
            min(self.interval[1], other.interval[1]),
        )
        return low < high and self.polynomial(low) * self.polynomial(high) < 0

    def __hash__(self) -> int:
        return hash(tuple(self.polynomial.coeffs()))

    def __reduce__(self) -> tuple[Any, ...]:
        return NumberField, (self.polynomial.coeffs(), self.interval)

    def __repr__(self) -> str:
        return f"NumberField({self.polynomial}, {self.interval})"


Quotient = tuple[fmpq_poly, fmpq_poly]


def _add(left: Quotient, right: Quotient) -> Quotient:
    if left[1] == right[1]:
        return left[0] + right[0], left[1]
    return left[0] * right[1] + right[0] * left[1], left[1] * right[1]


def _subtract(left: Quotient, right: Quotient) -> Quotient:
    return _add(left, (-right[0], right[1]))


def _multiply(left: Quotient, right: Quotient) -> Quotient:
    return left[0] * right[0], left[1] * right[1]


def _divide(left: Quotient, right: Quotient) -> Quotient:
    if left[1] == right[1]:
        return left[0], right[0]
    return left[0] * right[1], left[1] * right[0]


def _arithmetic(rule: Callable[..., Quotient], operation: Callable[..., Any], swap: bool) -> Any:
    def method(self: "Algebraic", other: Any) -> Any:
        if isinstance(other, int | fmpz | fmpq):
            theirs = fmpq_poly([other]), fmpq_poly([1])
        elif isinstance(other, Algebraic) and other.field == self.field:
            theirs = other.numerator, other.denominator
        else:
            from pmlexact.numbers.fields import mix

            return mix((lambda a, b: operation(b, a)) if swap else operation, self, other)
        ours = self.numerator, self.denominator
        return self.field.element(*(rule(theirs, ours) if swap else rule(ours, theirs)))

    return method


def _comparison(operation: Callable[[int, int], bool]) -> Any:
    def method(self: "Algebraic", other: Any) -> Any:
        if isinstance(other, int | fmpz | fmpq) or (
            isinstance(other, Algebraic) and other.field == self.field
        ):
            difference = self - other
            if isinstance(difference, fmpq):
                return operation((difference > 0) - (difference < 0), 0)
            return operation(difference.sign() if operation is not operator.eq else 1, 0)
        from pmlexact.numbers.fields import compare

        return compare(operation, self, other)

    return method


class Refinable:
    """How a number that has enclosures at any precision prints, and meets floats and sympy."""

    def __round__(self: Any, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __rpow__(self: Any, base: Any) -> Any:
        return base ** float(self)

    def __format__(self: Any, spec: str) -> str:
        return format(float(self), spec) if spec else repr(self)

    def __repr__(self: Any) -> str:
        from pmlexact.numbers.real import readable

        return readable(self)

    def _sympy_(self: Any) -> Any:
        from pmlexact.numbers.symbolic import to_sympy

        return to_sympy(self)


class Algebraic(Refinable):
    """An irrational real algebraic number; make one with `NumberField.element` or `to_exact`.

    Arithmetic and comparisons are exact, and a rational result is an `fmpq`.
    """

    def __init__(self, field: NumberField, numerator: fmpq_poly, denominator: fmpq_poly) -> None:
        self.field, self.numerator, self.denominator = field, numerator, denominator

    __add__ = __radd__ = _arithmetic(_add, operator.add, False)
    __mul__ = __rmul__ = _arithmetic(_multiply, operator.mul, False)
    __sub__ = _arithmetic(_subtract, operator.sub, False)
    __rsub__ = _arithmetic(_subtract, operator.sub, True)
    __truediv__ = _arithmetic(_divide, operator.truediv, False)
    __rtruediv__ = _arithmetic(_divide, operator.truediv, True)
    __eq__ = _comparison(operator.eq)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __neg__(self) -> "Algebraic":
        return Algebraic(self.field, -self.numerator, self.denominator)

    def __abs__(self) -> "Algebraic":
        return self if self.sign() > 0 else -self

    def __pow__(self, exponent: Any) -> Any:
        if not hasattr(exponent, "__index__"):
            return float(self) ** float(exponent)
        exponent = operator.index(exponent)
        base = self if exponent >= 0 else 1 / self
        result: fmpq | Algebraic = Rational(1)
        for bit in f"{abs(exponent):b}":
            result = result * result * base if bit == "1" else result * result
        return result

    def enclosure(self, bits: int) -> arb:
        """A ball around the number with a relative radius of at most 2^-bits."""

        def evaluate(precision: int) -> arb:
            theta, top, bottom = self.field.root(precision), self.numerator, self.denominator
            return top.numer()(theta) * bottom.denom() / (bottom.numer()(theta) * top.denom())

        return roots.accurate(evaluate, max(bits, 2))

    def sign(self) -> int:
        """1 or -1."""
        return 1 if self.enclosure(2) > 0 else -1

    @cached_property
    def polynomial(self) -> fmpz_poly:
        """The minimal polynomial: primitive, with a positive leading coefficient."""
        from pmlexact.numbers.minimal import minimal_polynomial

        return minimal_polynomial(self)

    @cached_property
    def interval(self) -> Interval:
        """Two short decimals between which this is the only root of `polynomial`."""
        from pmlexact.numbers.minimal import isolating_interval

        return isolating_interval(self.polynomial, self.enclosure)

    def __hash__(self) -> int:
        return hash(roots.leading_digits(self.enclosure, 17))

    def __float__(self) -> float:
        return float(self.enclosure(80))

    def __reduce__(self) -> tuple[Any, ...]:
        known = self.polynomial.coeffs() if "polynomial" in vars(self) else None
        return _restore, (self.field, self.numerator.coeffs(), self.denominator.coeffs(), known)


def _restore(field: NumberField, top: list[fmpq], bottom: list[fmpq], known: Any) -> Algebraic:
    number = Algebraic(field, fmpq_poly(top), fmpq_poly(bottom))
    if known is not None:
        number.polynomial = fmpz_poly(known)
    return number


Exact = fmpq | Algebraic
