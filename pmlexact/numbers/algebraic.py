"""Exact arithmetic in a real number field Q(theta).

An element is a quotient of two polynomials in theta. `NumberField.element` returns a rational
whenever the quotient is one, so an `Algebraic` is never zero, and refining an enclosure always
finds its sign. Nothing is inverted, and reduction modulo theta's polynomial waits until it pays:
both can make coefficients longer by a factor of the degree.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz, fmpz_poly, nmod_poly

from pmlexact.numbers import roots
from pmlexact.numbers.computed import BITS, MAX_CLOSED_FORM_BITS, Formula, Operation, Refinable
from pmlexact.numbers.digits import Digits, rational_digits
from pmlexact.numbers.precision import Interval, accurate
from pmlexact.numbers.radicals import Radical, as_radical
from pmlexact.numbers.rational import PLAIN, Rational, to_rational
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

MAX_JOINT_DEGREE = 128
MAX_SHORT_TEXT = 60  # characters; a longer exact form is harder to read than digits
_QUICK_DEGREE = 16  # up to here, joining fields and finding minimal polynomials take milliseconds
_QUICK_BITS = 20_000  # provided that no coefficient is longer than this
_QUICK_JOINT_BITS = 400  # the same for joining, whose coefficients grow far more
_LARGE_DEGREE = 8  # below it, reducing modulo theta's polynomial always pays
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
        self.subfields: dict[NumberField, Algebraic] = {}
        """The fields that were joined to make this one, each with its generator as found here."""

    @property
    def generator(self) -> "Algebraic":
        """theta itself."""
        return Algebraic(self, fmpq_poly([0, 1]), fmpq_poly([1]))

    def element(self, numerator: Any, denominator: Any = 1) -> "fmpq | Algebraic":
        """numerator(theta) / denominator(theta), from polynomials or lists of coefficients."""
        top, bottom = fmpq_poly(numerator), fmpq_poly(denominator)
        if self._reduction_can_wait(top, bottom) and self._independent(top, bottom):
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

    def _reduction_can_wait(self, top: fmpq_poly, bottom: fmpq_poly) -> bool:
        """In a large field, a polynomial up to the degree squared is shorter left unreduced."""
        length = max(top.degree(), bottom.degree())
        return self.degree >= _LARGE_DEGREE and self.degree <= length <= self.degree**2

    def _reduce(self, polynomial: fmpq_poly) -> fmpq_poly:
        if polynomial.degree() < self.degree:
            return polynomial
        if polynomial.degree() > _LARGE_DEGREE and (polynomial.numer() % self.polynomial).is_zero():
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
        low, high = self._narrowest
        if high - low > width:
            low, high = self._narrowest = roots.narrow(self.polynomial, (low, high), width)
        return arb(low).union(arb(high))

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
        return hash((self.degree, self.polynomial[0]))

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


_RULES = {
    operator.add: _add,
    operator.sub: _subtract,
    operator.mul: _multiply,
    operator.truediv: _divide,
}


class Algebraic(Refinable):
    """An irrational real algebraic number; make one with `NumberField.element` or `to_exact`.

    Comparisons are exact. So is arithmetic within one field, or where two fields are quick to join,
    and a rational result is an `fmpq`. Other results are computed numbers.
    """

    def __init__(self, field: NumberField, numerator: fmpq_poly, denominator: fmpq_poly) -> None:
        self.field, self.numerator, self.denominator = field, numerator, denominator

    def _apply(self, operation: Operation, left: Any, right: Any) -> Any:
        if operation is operator.pow:
            is_whole = isinstance(right, PLAIN) and right.denominator == 1
            return self._power(int(right)) if is_whole else Formula(operation, left, right)
        other = right if left is self else left
        if isinstance(other, PLAIN) or (isinstance(other, Algebraic) and other.field == self.field):
            return self.field.element(*_RULES[operation](_quotient(left), _quotient(right)))
        if isinstance(other, Algebraic) and _quick_to_join(self, other):
            return operation(*in_one_field([left, right]))
        return Formula(operation, left, right)

    def _power(self, exponent: int) -> "Exact":
        base = self if exponent >= 0 else 1 / self
        result: Exact = Rational(1)
        for bit in f"{abs(exponent):b}":
            result = result * result * base if bit == "1" else result * result
        return result

    def _absorbs(self, other: float) -> bool:
        return False  # as with `Fraction`

    def __neg__(self) -> "Algebraic":
        return Algebraic(self.field, -self.numerator, self.denominator)

    def same_as(self, other: Any) -> bool:
        if self is other:
            return True
        if not (isinstance(other, Algebraic) and self.enclosure(2).overlaps(other.enclosure(2))):
            return False
        if self.field == other.field:
            return self - other == 0
        return self.polynomial == other.polynomial and self.interval == other.interval

    def _break_tie(self, other: Any) -> int:
        if not isinstance(other, Algebraic) or other.field == self.field:
            return super()._break_tie(other)
        bits = 2 * BITS
        while (ours := self.enclosure(bits)).overlaps(theirs := other.enclosure(bits)):
            if self.same_as(other):
                return 0
            bits *= 2
        return 1 if ours > theirs else -1

    def _evaluate(self, bits: int) -> arb:
        def evaluate(precision: int) -> arb:
            theta, top, bottom = self.field.root(precision), self.numerator, self.denominator
            return top.numer()(theta) * bottom.denom() / (bottom.numer()(theta) * top.denom())

        return accurate(evaluate, bits)

    def accurate(self, bits: int) -> arb:
        return self.enclosure(bits)  # which always has that many correct bits

    def digits(self, count: int) -> Digits:
        ends = roots.leading_digits(self.enclosure, count)
        return rational_digits((ends[0] + ends[1]) / 2, count)

    @cached_property
    def polynomial(self) -> fmpz_poly:
        """The minimal polynomial: primitive, with a positive leading coefficient."""
        top = self.numerator.numer() * self.denominator.denom()
        bottom = self.denominator.numer() * self.numerator.denom()
        return roots.polynomial_of_quotient(self.field.polynomial, top, bottom)

    @cached_property
    def interval(self) -> Interval:
        """Two short decimals between which this is the only root of `polynomial`."""
        return roots.isolating_interval(self.polynomial, self.enclosure)

    def height_bits(self) -> int:
        """The length of the longest integer that defines the number."""
        parts = (self.numerator, self.denominator, self.field.modulus)
        return max(max(x.numer().height_bits(), x.denom().bit_length()) for x in parts)

    @property
    def has_short_polynomial(self) -> bool:
        """Whether the minimal polynomial is quick to find and to work with."""
        is_quick = self.field.degree <= _QUICK_DEGREE and self.height_bits() <= _QUICK_BITS
        return is_quick and self.polynomial.height_bits() <= MAX_CLOSED_FORM_BITS

    @cached_property
    def radical(self) -> Radical | None:
        """The number in square roots, if it can quickly be written so."""
        is_even = self.field.degree % 2 == 0
        return as_radical(self) if is_even and self.has_short_polynomial else None

    def __repr__(self) -> str:
        text = str(self.radical)
        return text if self.radical and len(text) <= MAX_SHORT_TEXT else super().__repr__()

    def _closed_form_size(self) -> float:
        return 1

    def in_sympy(self) -> Any:
        from pmlexact.numbers import sympy_types

        expression = None
        if self.radical:
            expression = self.radical.in_sympy()
        elif self.has_short_polynomial:
            expression = sympy_types.root(self, roots.real_index(self.polynomial, self.enclosure))
        if expression is None:
            return sympy_types.LongRoot(self)
        return sympy_types.closed_form(expression, self)

    def __reduce__(self) -> tuple[Any, ...]:
        known = self.polynomial.coeffs() if "polynomial" in vars(self) else None
        return _restore, (self.field, self.numerator.coeffs(), self.denominator.coeffs(), known)


Exact = fmpq | Algebraic


def _restore(field: NumberField, top: list[fmpq], bottom: list[fmpq], known: Any) -> Algebraic:
    number = Algebraic(field, fmpq_poly(top), fmpq_poly(bottom))
    if known is not None:
        number.polynomial = fmpz_poly(known)
    return number


def _quotient(number: Any) -> Quotient:
    if isinstance(number, Algebraic):
        return number.numerator, number.denominator
    return fmpq_poly([number]), fmpq_poly([1])


def root_of(polynomial: fmpz_poly, enclosure: Callable[[int], arb]) -> Exact:
    """The enclosed number, given that it is a root of the polynomial (which may be reducible)."""
    factor = roots.factor_with_root(polynomial, enclosure)
    if factor.degree() == 1:
        return Rational(-factor[0], factor[1])
    return NumberField(factor, roots.isolating_interval(factor, enclosure)).generator


def _quick_to_join(first: Algebraic, second: Algebraic) -> bool:
    if first.field in second.field.subfields or second.field in first.field.subfields:
        return True
    is_short = max(first.height_bits(), second.height_bits()) <= _QUICK_JOINT_BITS
    return is_short and first.field.degree * second.field.degree <= _QUICK_DEGREE


def in_one_field(values: Sequence[Any]) -> list[Any]:
    """The same numbers, with all the algebraic ones in a single field, however slow that is."""
    fields = dict.fromkeys(value.field for value in values if isinstance(value, Algebraic))
    if len(fields) <= 1:
        return list(values)
    joint, *others = sorted(fields, key=lambda field: -field.degree)
    for field in others:
        if field != joint and field not in joint.subfields:
            joint = _join(joint, field)
    return [
        _substitute(value, joint.subfields[value.field])
        if isinstance(value, Algebraic) and value.field != joint
        else value
        for value in values
    ]


def _substitute(number: Algebraic, generator: Algebraic) -> Algebraic:
    """The number in another field, given its own field's generator there, as a polynomial."""

    def evaluate(polynomial: fmpq_poly) -> fmpq_poly:
        total = fmpq_poly()
        for coefficient in reversed(polynomial.coeffs()):
            total = (total * generator.numerator + coefficient) % generator.field.modulus
        return total

    image = generator.field.element(evaluate(number.numerator), evaluate(number.denominator))
    assert isinstance(image, Algebraic)
    if number.has_short_polynomial:  # both are far dearer to find in the larger field
        image.polynomial, image.radical = number.polynomial, number.radical
    return image


def _join(first: NumberField, second: NumberField) -> NumberField:
    """Q(s alpha + beta), for the generators alpha and beta of the two.

    `polynomial_of_sum` gives R(t, s), which vanishes along t = s alpha + beta. Differentiating
    gives alpha = -R_s / R_t.
    """
    what = "the degree of a field that holds these algebraic numbers"
    advice = "Use fewer different radicals, or rational approximations"
    check_limit(what, first.degree * second.degree, MAX_JOINT_DEGREE, advice)
    shift, norm, slope = roots.polynomial_of_sum(first.polynomial, second.polynomial)

    def enclosure(bits: int) -> arb:
        return accurate(lambda p: shift * first.root(p) + second.root(p), bits)

    gamma: Any = root_of(norm, enclosure)
    joint = gamma.field
    _, inverse, _ = fmpq_poly(norm.derivative()).xgcd(joint.modulus)
    alpha = joint.element(-slope * inverse % joint.modulus)
    for field, generator in ((first, alpha), (second, gamma - shift * alpha)):
        joint.subfields[field] = generator
        for inner, image in field.subfields.items():
            joint.subfields[inner] = _substitute(image, generator)
    return joint
