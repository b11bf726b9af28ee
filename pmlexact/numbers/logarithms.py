"""Logarithms, exact where they can be: rational combinations of them, such as entropies.

The logarithms of pairwise coprime integers are independent over the rationals by unique
factorisation, and independent of 1 because e is transcendental. So it can be decided whether such
a combination is rational. If it is not, it is not zero, and an enclosure finds its sign.
"""

import math
import operator
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from flint import arb, fmpq, fmpz

from pmlexact.numbers.computed import (
    MAX_CLOSED_FORM_BITS,
    Computed,
    Formula,
    Operation,
    Refinable,
    to_sympy,
)
from pmlexact.numbers.rational import PLAIN, Rational

E = 0  # stands for Euler's number, as a base or as an argument
_SMALL_PRIMES = (3, 5, 7, 11, 2)  # 2 comes last, as it is the usual base


class LogSum(Computed):
    """The irrational number constant + sum of terms[a] * log(a), with logarithms to `base`.

    Sums in one base and rational multiples stay exact, and give an `fmpq` if they are rational.
    The base is never a perfect power, so that logarithms to 2 and to 4 count as one base.
    """

    def __init__(self, constant: fmpq, terms: dict[int, fmpq], base: int) -> None:
        self.constant, self.terms, self.base = constant, terms, base

    def _evaluate(self, bits: int) -> arb:
        nats = sum((_ln(a, bits) * factor for a, factor in self.terms.items()), arb(0))
        return nats / _ln(self.base, bits) + self.constant

    def _apply(self, operation: Operation, left: Any, right: Any) -> Any:
        other = right if left is self else left
        is_sum = operation in (operator.add, operator.sub)
        is_multiple = operation is operator.mul or (operation is operator.truediv and left is self)
        if isinstance(other, PLAIN) and is_multiple:
            return self._times(operation(fmpq(1), fmpq(other)))
        if isinstance(other, PLAIN) and operation is operator.add:
            return LogSum(self.constant + fmpq(other), self.terms, self.base)
        if is_sum and (isinstance(other, PLAIN) or self._shares_base(other)):
            return log_combination([(1, left), (operation(0, 1), right)], self.base)
        return Formula(operation, left, right)

    def _times(self, factor: fmpq) -> "fmpq | LogSum":
        terms = {a: c * factor for a, c in self.terms.items()}
        return LogSum(self.constant * factor, terms, self.base) if factor else Rational(0)

    def _shares_base(self, other: Any) -> bool:
        return isinstance(other, LogSum) and other.base == self.base

    def same_as(self, other: Any) -> bool:
        return self._shares_base(other) and self - other == 0

    __hash__ = Refinable.__hash__

    def _closed_form_size(self) -> float:
        longest = max(max(a.bit_length(), c.height_bits()) for a, c in self.terms.items())
        return len(self.terms) if longest <= MAX_CLOSED_FORM_BITS else math.inf

    def _closed_form(self) -> Any:
        import sympy

        base = self.base or sympy.E
        terms = (to_sympy(c) * sympy.log(a or sympy.E, base) for a, c in self.terms.items())
        return sympy.Add(to_sympy(self.constant), *terms)


def logarithm(value: Any, base: Any = E) -> Any:
    """The logarithm of a number that is not negative; natural by default, and `-math.inf` at 0.

    It is exact for a rational and a whole base.

    >>> logarithm(fmpq(1, 8), 4), logarithm(6) - logarithm(2) == logarithm(3)
    (-3/2, True)
    """
    if isinstance(value, Formula) and value.operation is arb.exp:
        return from_nats(value.operands[0], base)  # the power's own ball may reach down to zero
    if not isinstance(value, PLAIN):
        return from_nats(Formula(arb.log, value), base)
    if value == 0:
        return -math.inf
    if not _is_whole(base):
        return from_nats(logarithm(value), base)
    terms = {int(value.numerator): fmpq(1)}
    terms[int(value.denominator)] = fmpq(-1)
    return _simplest(fmpq(0), terms, int(base))


def from_nats(value: Any, base: Any) -> Any:
    """value / ln(base), which is exact for a rational or a combination of natural logarithms."""
    if _is_whole(base):
        if base == E:
            return value
        if isinstance(value, PLAIN):
            return _simplest(fmpq(0), {E: fmpq(value)}, int(base))
        if isinstance(value, LogSum) and value.base == E:
            return _simplest(fmpq(0), {E: value.constant, **value.terms}, int(base))
    return value if isinstance(value, PLAIN) and value == 0 else value / logarithm(base)


def log_combination(pairs: Iterable[tuple[Any, Any]], base: int) -> fmpq | LogSum:
    """The sum of factor * value, for rational factors and values that are rational or in `base`."""
    constant = fmpq(0)
    terms: dict[int, fmpq] = {}
    for factor, value in pairs:
        factor = fmpq(factor)
        if isinstance(value, LogSum):
            constant += factor * value.constant
            for argument, inner in value.terms.items():
                terms[argument] = terms.get(argument, 0) + factor * inner
        else:
            constant += factor * fmpq(value)
    return _simplest(constant, terms, base)


def _is_whole(value: Any) -> bool:
    return isinstance(value, PLAIN) and value.denominator == 1


@lru_cache(maxsize=2048)
def _ln(argument: int, bits: int) -> arb:
    """At the working precision, which is `bits`. The estimates of one risk share few arguments."""
    return arb(1) if argument == E else arb(argument).log()


def _simplest(constant: fmpq, terms: dict[int, fmpq], base: int) -> fmpq | LogSum:
    base, power = _as_power(base)
    terms = {a: factor / power for a, factor in terms.items() if factor and a != 1}
    value = None if E in terms else _rational_value(terms, base)
    return LogSum(constant, terms, base) if value is None else Rational(constant + value)


@cache
def _as_power(base: int) -> tuple[int, int]:
    """The least root of the base, and the power to which it is raised."""
    if base != E and fmpz(base).is_perfect_power():
        for power in range(base.bit_length(), 1, -1):
            if (root := int(fmpz(base).root(power))) ** power == base:
                return root, power
    return base, 1


def _rational_value(terms: dict[int, fmpq], base: int) -> fmpq | None:
    """The sum of the logarithms if it is rational, that is, a rational multiple of log(base).

    Divisors are taken out of all the arguments and the base, one at a time and without factoring.
    Each must occur in the sum that same multiple as often as in the base. Usually the first fails.
    """
    factors, left = list(terms.values()), [base or 1, *terms]
    ratio = None
    while (largest := max(left)) > 1:
        divisor = _unsplit_divisor(largest, left)
        (in_base, *times), left = zip(*[_divide_out(x, divisor) for x in left], strict=True)  # type: ignore[assignment]
        in_sum = sum((c * k for c, k in zip(factors, times, strict=True) if k), fmpq())
        if ratio is None and in_base:
            ratio = in_sum / in_base
        if in_sum != (ratio or 0) * in_base:
            return None
    return ratio or fmpq(0)


def _unsplit_divisor(number: int, numbers: list[int]) -> int:
    """A divisor d of `number` such that each of `numbers` is a power of d times a coprime part."""
    for small in _SMALL_PRIMES:
        if number % small == 0:
            return small
    while True:
        shared = (math.gcd(number, _divide_out(x, number)[1]) for x in numbers)
        smaller = next((divisor for divisor in shared if divisor > 1), None)
        if smaller is None:
            return number
        number = smaller


def _divide_out(number: int, divisor: int) -> tuple[int, int]:
    """How often the divisor goes into the number, and what is left."""
    if number % divisor:
        return 0, number
    squares, rest = _divide_out(number // divisor, divisor * divisor)
    return (2 * squares + 1, rest) if rest % divisor else (2 * squares + 2, rest // divisor)
