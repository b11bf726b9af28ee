"""Symmetric properties of a distribution, exactly or to any precision.

Each function returns a `Real`, or `math.inf`; the methods of `Distribution` give sympy numbers.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, fmpq, fmpz

from pmlexact.numbers import (
    Computed,
    Rational,
    Real,
    rough,
    shown,
    to_exact,
    to_rational,
    to_sympy,
    whole_number,
)
from pmlexact.support.errors import InputError

if TYPE_CHECKING:
    from pmlexact.core.distribution import Distribution

MAX_EXACT_BITS = 200_000  # longer powers are enclosed instead
_MAX_CLOSED_FORM = 500  # sympy expands powers and factors radicands, at any cost


class Arithmetic(NamedTuple):
    """The numbers in which a formula with logarithms is evaluated."""

    number: Callable[[Any], Any]
    log: Callable[[Any, Real | None], Any]  # to a base, where None is e
    power: Callable[[Any, fmpq], Any]
    total: Callable[[list[Any]], Any]


def _log(value: Real, base: Real | None) -> Real:
    if value == 1:
        return Rational(0)
    if base is None:
        return Computed(lambda bits: rough(value, bits).log())
    if isinstance(value, fmpq) and isinstance(base, fmpq):
        ratio = _rational_log(value, base)
        if ratio is not None:
            return ratio
    return Computed(lambda bits: rough(value, bits).log() / rough(base, bits).log())


def _rational_log(value: fmpq, base: fmpq) -> fmpq | None:
    """The logarithm if it is a whole number or, as for 2 to the base 4, a simple fraction."""
    if 1 not in (value.p, value.q) and base.q == 1:
        return None
    for denominator in range(1, base.height_bits() + 1 if base.p.is_perfect_power() else 2):
        guess = round(float(denominator * arb(value).log() / arb(base).log()))
        if abs(guess) <= denominator * value.height_bits() and base**guess == value**denominator:
            return Rational(guess, denominator)
    return None


def _power(value: Real, exponent: fmpq) -> Real:
    if isinstance(value, fmpq):
        size = value.height_bits()
    else:
        size = math.inf if isinstance(value, Computed) else 64 * value.field.degree**2  # type: ignore[assignment]
    if value == 0 or value == 1:
        return value if exponent else Rational(1)
    if exponent.q == 1 and size <= MAX_EXACT_BITS // max(int(exponent.p), 1):
        return value ** int(exponent.p)
    extra = exponent.height_bits()
    return Computed(lambda bits: rough(value, bits + extra) ** arb(exponent))


def _total(terms: list[Any]) -> Real:
    if any(isinstance(term, Computed) for term in terms):
        return Computed(lambda bits: sum((rough(term, bits) for term in terms), arb(0)))
    return sum(terms, Rational(0))


ENCLOSED = Arithmetic(lambda value: value, _log, _power, _total)


def symbolic() -> Arithmetic:
    """Closed forms in sympy."""
    import sympy

    def log(value: Any, base: Real | None) -> Any:
        flip = -1 if value.is_Rational and value < 1 else 1
        return flip * sympy.log(value**flip, *([] if base is None else [to_sympy(base)]))

    def power(value: Any, exponent: fmpq) -> Any:
        return value ** to_sympy(exponent)

    return Arithmetic(to_sympy, log, power, lambda terms: sympy.Add(*terms))


def _base(base: Any) -> Real | None:
    if str(base) in ("e", "E", str(math.e)):
        return None
    number = to_exact(base)
    if number <= 1:
        raise InputError(f"the base of a logarithm must be above 1, or 'e', not {shown(base)}")
    return number


def unit_name(base: Any) -> str:
    """The unit of an entropy in this base."""
    number = _base(base)
    if number is None:
        return "nats"
    return {"2": "bits", "10": "hartleys"}.get(str(number), f"base-{number} units")


def entropy(distribution: "Distribution", base: Any = 2, using: Arithmetic = ENCLOSED) -> Any:
    """Shannon entropy, -sum p log p. Continuous mass makes it infinite."""
    base = _base(base)
    if distribution.has_continuous_mass:
        return using.number(math.inf)
    atoms = [(using.number(p), count) for p, count in distribution.levels]
    return using.total([using.log(p, base) * p * -count for p, count in atoms])


def renyi_entropy(
    distribution: "Distribution", order: Any, base: Any = 2, using: Arithmetic = ENCLOSED
) -> Any:
    """Renyi entropy, log(sum p^order) / (1 - order), with its limits at orders 1 and infinity.

    Continuous mass makes it infinite up to order 1, and adds nothing to the sum above that.
    """
    levels, unit = distribution.levels, _base(base)
    if str(order) in ("inf", "oo"):
        if not levels:
            return using.number(math.inf)
        return -using.log(using.number(levels[0].probability), unit)
    order = to_rational(order)
    if order < 0:
        raise InputError(f"the order of a Renyi entropy cannot be negative: {order}")
    if not levels or (order < 1 and distribution.has_continuous_mass):
        return using.number(math.inf)
    if order == 1 or (len(levels) == 1 and not distribution.has_continuous_mass):
        return entropy(distribution, base, using)
    if using is not ENCLOSED and max(order.p, order.q) * len(levels) > _MAX_CLOSED_FORM:
        return using.number(renyi_entropy(distribution, order, base))
    total = using.total([using.power(using.number(p), order) * count for p, count in levels])
    return using.log(total, unit) / using.number(1 - order)


def support_size(distribution: "Distribution") -> int | float:
    """The number of atoms. Continuous mass makes it infinite."""
    return math.inf if distribution.has_continuous_mass else distribution.atom_count


def support_coverage(distribution: "Distribution", draws: int) -> Real:
    """The expected number of distinct symbols in `draws` draws: sum 1 - (1 - p)^draws.

    Each draw from the continuous mass is one more symbol.
    """
    draws = whole_number(draws, "the number of draws")
    if draws <= 1:
        return Rational(draws)
    seen = [(1 - _power(1 - p, fmpq(draws))) * count for p, count in distribution.levels]
    return _total([*seen, distribution.continuous_mass * draws])


def distance_to_uniformity(distribution: "Distribution", alphabet_size: int) -> Real:
    """The L1 distance, sum |p - 1/k|, to the uniform distribution on k symbols.

    The largest atoms are matched with the alphabet; all other mass lies outside it. As both
    distributions sum to 1, the distance is twice the shortfall on the alphabet.
    """
    room = whole_number(alphabet_size, "the alphabet size", 1)
    share = Rational(1, fmpz(room))
    terms: list[Any] = []
    for p, count in distribution.levels:
        matched = min(count, room)
        if matched:
            terms.append(_positive_part(share - p) * (2 * matched))
        room -= matched
    return _total([*terms, share * (2 * room)])


def _positive_part(value: Real) -> Real:
    if not isinstance(value, Computed):
        return max(value, Rational(0))
    if rough(value, 64) < 0:
        return Rational(0)
    return Computed(lambda bits: rough(value, bits).max(arb(0)))  # it may be exactly zero
