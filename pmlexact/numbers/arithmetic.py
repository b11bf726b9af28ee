"""Sums, powers and extremes of real numbers, exact as far as that is quick."""

import operator
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from flint import arb, fmpq

from pmlexact.numbers.algebraic import Algebraic
from pmlexact.numbers.computed import Computed, Formula, compare, weighted_sum
from pmlexact.numbers.logarithms import LogSum, log_combination
from pmlexact.numbers.rational import PLAIN, Rational

Real = fmpq | Algebraic | Computed

MAX_EXACT_POWER_BITS = 200_000  # longer powers are enclosed instead
MAX_EXACT_SUM_BITS = 2_000_000  # of all the powers in one sum


def combine(pairs: Iterable[tuple[Any, Any]]) -> Real:
    """The sum of factor * value: exact within one number field or one base of logarithms."""
    terms = list(pairs)
    others = [number for pair in terms for number in pair if not isinstance(number, PLAIN)]
    if not others:
        return Rational(sum((fmpq(factor) * fmpq(value) for factor, value in terms), fmpq(0)))
    if all(isinstance(x, Algebraic) and x.field == others[0].field for x in others):
        return sum((factor * value for factor, value in terms), Rational(0))
    in_one_base = all(isinstance(x, LogSum) and x.base == others[0].base for x in others)
    if in_one_base and all(isinstance(factor, PLAIN) for factor, _ in terms):
        return log_combination(terms, others[0].base)
    return Formula(weighted_sum, *chain.from_iterable(terms))


def total(values: Iterable[Any]) -> Real:
    """As `sum`, in one step however many the terms."""
    return combine((1, value) for value in values)


def difference(left: Real, right: Real) -> Real:
    return Rational(0) if left is right else combine([(1, left), (-1, right)])


def power(value: Real, exponent: fmpq | int, among: int = 1) -> Real:
    """value^exponent, neither being negative. `among` is how many such powers will be added."""
    exponent = fmpq(exponent)
    if exponent == 0:
        return Rational(1)
    if isinstance(value, PLAIN) and (value == 0 or value == 1):
        return Rational(value)
    if exponent.q == 2 and isinstance(value, fmpq) and value.p.is_square() and value.q.is_square():
        return power(Rational(value.p.isqrt(), value.q.isqrt()), exponent * 2, among)
    if exponent.q == 1 and not isinstance(value, Computed):
        # In a field, each factor lengthens every coefficient by about a word for each degree.
        bits = 64 * value.field.degree**2 if isinstance(value, Algebraic) else value.height_bits()
        if bits * exponent.p <= min(MAX_EXACT_POWER_BITS, MAX_EXACT_SUM_BITS // among):
            return value ** int(exponent.p)
    return Formula(operator.pow, value, exponent)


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
            best = Formula(arb.union, best, value)
        elif order == direction:
            best, place = value, index
    return best, place


def either(left: Real, right: Real) -> Real:
    """One number to stand for two that cannot be told apart: its enclosures hold both."""
    return left if compare(left, right) == 0 else Formula(arb.union, left, right)
