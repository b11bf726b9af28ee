"""Sums and comparisons of estimates that stay exact as far as their kinds allow."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpz

from pmlexact.estimation.logarithms import LogSum, from_nats, log_combination, logarithm
from pmlexact.numbers import (
    Algebraic,
    Computed,
    Exact,
    Rational,
    Real,
    readable,
    rough,
    shown,
    sign,
    to_exact,
    to_rational,
)
from pmlexact.support.errors import InputError, LimitError

BITS = 128  # the precision of a first comparison; exact arithmetic settles the rest

Plain = int | fmpz | fmpq


class Bounds(NamedTuple):
    """A probability. The ends differ only by the mass of ties that could not be decided."""

    lower: Exact
    upper: Exact

    @classmethod
    def largest(cls, several: Iterable["Bounds"]) -> "Bounds":
        return cls(*map(max, zip(*several, strict=True)))

    def __repr__(self) -> str:
        if self.lower == self.upper:
            return readable(self.upper)
        return f"between {readable(self.lower)} and {readable(self.upper)}"


def compare(left: Real, right: Real) -> int | None:
    """The sign of left - right, or None if enclosures cannot tell the two apart."""
    if left is right:
        return 0
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        left, right = fmpq(left), fmpq(right)  # much faster than `Rational`
        return (left > right) - (left < right)
    ours, theirs = rough(left, BITS), rough(right, BITS)
    if not ours.overlaps(theirs):
        return 1 if ours > theirs else -1
    if not (isinstance(left, Computed) or isinstance(right, Computed)):
        return 0 if left == right else 1 if left > right else -1
    try:
        return sign(difference(left, right))
    except LimitError:
        return None


def farther_than(distance: Real, centre: Real) -> Callable[..., bool | None]:
    """A test of whether any of some values is that far away; None if it hangs on an open tie."""
    if isinstance(centre, Algebraic) and isinstance(distance, Algebraic):
        low, high = centre - distance, centre + distance  # this joins their fields
    else:
        low, high = difference(centre, distance), total([centre, distance])

    def test(*values: Real) -> bool | None:
        signs = [side for x in values for side in (compare(x, high), compare(low, x))]
        return True if 1 in signs else None if None in signs else False

    return test


def combine(pairs: Iterable[tuple[Any, Any]]) -> Real:
    """The sum of factor * value: exact within one number field or one base of logarithms."""
    terms = list(pairs)
    numbers = [number for pair in terms for number in pair if not isinstance(number, Plain)]
    if all(isinstance(x, Algebraic) and x.field == numbers[0].field for x in numbers):
        return to_exact(sum((factor * value for factor, value in terms), fmpq(0)))
    if all(isinstance(x, LogSum) and x.base == numbers[0].base for x in numbers) and all(
        isinstance(factor, Plain) for factor, _ in terms
    ):
        return log_combination(terms, numbers[0].base)
    return Computed(lambda bits: sum((rough(c, bits) * rough(x, bits) for c, x in terms), arb(0)))


def total(values: Iterable[Real]) -> Real:
    return combine((1, value) for value in values)


def difference(left: Real, right: Real) -> Real:
    return Rational(0) if left is right else combine([(1, left), (-1, right)])


def maximum(values: Sequence[Real]) -> Real:
    return extreme(values, 1)[0]


def minimum(values: Sequence[Real]) -> Real:
    return extreme(values, -1)[0]


def extreme(values: Sequence[Real], direction: int) -> tuple[Real, int]:
    """The largest (1) or least (-1) value, and the place of one that cannot be told from it."""
    best, place = values[0], 0
    for index, value in enumerate(values):
        order = compare(value, best)
        if order is None:
            best = either(best, value)
        elif order == direction:
            best, place = value, index
    return best, place


def either(left: Real, right: Real) -> Real:
    """One number to stand for two that cannot be told apart: its enclosures hold both."""
    if compare(left, right) == 0:
        return left
    return Computed(lambda bits: rough(left, bits).union(rough(right, bits)))


def to_real(value: Any) -> Real:
    """Convert a user's finite number. Unlike `to_exact`, this takes sympy logarithms too."""
    if isinstance(value, Computed):
        return value
    return _from_sympy(value) if hasattr(value, "is_number") else to_exact(value)


def non_negative(value: Any, name: str) -> Real:
    number = to_real(value)
    if compare(number, Rational(0)) == -1:
        raise InputError(f"{name} cannot be negative: {shown(value)}")
    return number


def chance(value: Any, name: str) -> fmpq:
    number = to_rational(value)
    if not 0 < number <= 1:
        raise InputError(f"{name} must be above 0 and at most 1, not {shown(value)}")
    return number


def _from_sympy(expression: Any) -> Real:
    """As `real_from_sympy`, but a rational combination of logarithms stays exact."""
    import sympy

    from pmlexact.numbers.symbolic import real_from_sympy

    if not expression.has(sympy.log):
        return real_from_sympy(expression)
    if not (expression.is_number and expression.is_real):
        raise InputError(f"{shown(expression)} is not a finite real number")
    for factor in sympy.Mul.make_args(expression):
        unit = 1 / factor
        if isinstance(unit, sympy.log) and unit.args[0].is_Integer:
            nats = _from_sympy(expression / factor)
            if isinstance(nats, fmpq) or (isinstance(nats, LogSum) and not nats.base):
                return from_nats(nats, int(unit.args[0]))
    parts: Iterable[Any] = map(_from_sympy, expression.args)
    if expression.is_Add:
        return total(parts)
    if expression.is_Mul:
        return math.prod(parts, start=Rational(1))
    if isinstance(expression, sympy.log) and expression.args[0].is_Rational:
        return logarithm(to_rational(expression.args[0]))
    return real_from_sympy(expression)
