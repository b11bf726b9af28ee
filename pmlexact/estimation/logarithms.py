"""Rational combinations of logarithms, such as entropies, with exact equality.

The logarithms of pairwise coprime integers are independent over the rationals by unique
factorisation, and independent of 1 because e is transcendental. So it can be decided whether such
a combination is rational. If it is not, it is not zero, and an enclosure finds its sign.
"""

from collections.abc import Iterable
from functools import cache
from math import gcd
from typing import Any

from flint import arb, fmpq, fmpz

from pmlexact.numbers import Computed, Rational, to_sympy

E = 0  # stands for Euler's number, as a base or as an argument


class LogSum(Computed):
    """The irrational number constant + sum of terms[a] * log(a), with logarithms to `base`.

    Sums in one base and rational multiples stay exact, and give an `fmpq` if they are rational.
    The base is never a perfect power, so that logarithms to 2 and to 4 count as one base.
    """

    def __init__(self, constant: fmpq, terms: dict[int, fmpq], base: int) -> None:
        super().__init__(self._ball_sum)
        self.constant, self.terms, self.base = constant, terms, base

    def _ball_sum(self, bits: int) -> arb:
        nats = sum((_ln(a) * factor for a, factor in self.terms.items()), arb(0))
        return nats / _ln(self.base) + self.constant

    def _matches(self, other: Any) -> bool:
        return other.base == self.base if isinstance(other, LogSum) else _is_rational(other)

    def __add__(self, other: Any) -> Any:
        if self._matches(other):
            return log_combination([(1, self), (1, other)], self.base)
        return super().__add__(other)

    def __sub__(self, other: Any) -> Any:
        if self._matches(other):
            return log_combination([(1, self), (-1, other)], self.base)
        return super().__sub__(other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if _is_rational(other):
            return log_combination([(other, self)], self.base)
        return super().__mul__(other)

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / fmpq(other)) if _is_rational(other) else super().__truediv__(other)

    __radd__, __rmul__ = __add__, __mul__

    def __abs__(self) -> "LogSum":
        return self if self > 0 else self * -1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LogSum) and _is_rational(gap := self - other) and gap == 0

    def __hash__(self) -> int:
        return hash(f"{self:.9e}")

    def _sympy_(self) -> Any:
        import sympy

        def ln(argument: int) -> Any:
            return sympy.log(argument or sympy.E)

        nats = sympy.Add(*(to_sympy(factor) * ln(a) for a, factor in self.terms.items()))
        return to_sympy(self.constant) + nats / ln(self.base)


def logarithm(value: fmpq, base: int = E) -> fmpq | LogSum:
    """The logarithm of a positive rational."""
    return _simplest(fmpq(0), {int(value.p): fmpq(1), int(value.q): fmpq(-1)}, base)


def from_nats(value: fmpq | LogSum, base: int) -> fmpq | LogSum:
    """value / ln(base), for a rational or a combination of natural logarithms."""
    if base == E:
        return value
    terms = {E: value.constant, **value.terms} if isinstance(value, LogSum) else {E: fmpq(value)}
    return _simplest(fmpq(0), terms, base)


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


def _is_rational(value: Any) -> bool:
    return isinstance(value, int | fmpq)


def _ln(argument: int) -> arb:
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
    """The sum of the logarithms if it is rational, that is, a rational multiple of log(base)."""
    unit = base or 1

    def exponent(divisor: int) -> fmpq:
        return sum(
            (c * _valuation(a, divisor) for a, c in terms.items() if a % divisor == 0), fmpq()
        )

    # A small prime that does not cancel settles most cases at once.
    if any(unit % prime and exponent(prime) for prime in (3, 5, 7, 2, 11)):
        return None
    pairs = [(exponent(d), _valuation(unit, d)) for d in _coprime_basis([unit, *terms])]
    ratio = next((ours / theirs for ours, theirs in pairs if theirs), fmpq(0))
    return ratio if all(ours == ratio * theirs for ours, theirs in pairs) else None


def _valuation(number: int, divisor: int) -> int:
    times = 0
    while number % divisor == 0:
        number //= divisor
        times += 1
    return times


def _coprime_basis(numbers: list[int]) -> list[int]:
    """Pairwise coprime integers of which each number is a product; this needs no factoring."""
    basis: list[int] = []
    pending = list(numbers)
    while pending:
        number = pending.pop()
        if number == 1:
            continue
        sharing = next((known for known in basis if gcd(known, number) > 1), None)
        if sharing is None:
            basis.append(number)
        else:
            basis.remove(sharing)
            common = gcd(sharing, number)
            pending += [number // common ** _valuation(number, common), sharing // common, common]
    return basis
