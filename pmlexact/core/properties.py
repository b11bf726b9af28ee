"""Symmetric properties of a distribution, exactly or to any precision.

Each function returns a `Real`, or `math.inf`; the methods of `Distribution` give sympy numbers.
"""

import math
from collections.abc import Sequence
from typing import Any, Protocol

from flint import arb, fmpq

from pmlexact.numbers import (
    BITS,
    Computed,
    E,
    Formula,
    Rational,
    Real,
    combine,
    logarithm,
    power,
    rough,
    shown,
    to_exact,
    to_rational,
    whole_number,
)
from pmlexact.support.errors import InputError


class Masses(Protocol):
    """What a property needs to know of a `Distribution`."""

    @property
    def levels(self) -> Sequence[tuple[Real, int]]: ...

    @property
    def continuous_mass(self) -> Real: ...

    @property
    def has_continuous_mass(self) -> bool: ...


def logarithm_base(base: Any) -> Any:
    """A user's base, as `logarithm` takes it."""
    if not isinstance(base, int) and str(base) in ("e", "E", str(math.e)):
        return E
    number = to_exact(base)
    if number <= 1:
        raise InputError(f"the base of a logarithm must be above 1, or 'e', not {shown(base)}")
    return number


def unit_name(base: Any) -> str:
    """The unit of an entropy in this base."""
    number = logarithm_base(base)
    return {E: "nats", 2: "bits", 10: "hartleys"}.get(number, f"base-{shown(number)} units")


def entropy(distribution: Masses, base: Any = 2) -> Real | float:
    """Shannon entropy, -sum p log p. Continuous mass makes it infinite."""
    base = logarithm_base(base)
    if distribution.has_continuous_mass:
        return math.inf
    return combine((p * -count, logarithm(p, base)) for p, count in distribution.levels)


def renyi_entropy(distribution: Masses, order: Any, base: Any = 2) -> Real | float:
    """Renyi entropy, log(sum p^order) / (1 - order), with its limits at orders 1 and infinity.

    Continuous mass makes it infinite up to order 1, and adds nothing to the sum above that.
    """
    levels, unit = distribution.levels, logarithm_base(base)
    if shown(order).strip("'") in ("inf", "oo"):
        return -logarithm(levels[0][0], unit) if levels else math.inf
    order = to_rational(order)
    if order < 0:
        raise InputError(f"the order of a Renyi entropy cannot be negative: {shown(order)}")
    if not levels or (order < 1 and distribution.has_continuous_mass):
        return math.inf
    if order == 1 or (len(levels) == 1 and not distribution.has_continuous_mass):
        return entropy(distribution, base)
    powers = ((count, power(p, order, len(levels))) for p, count in levels)
    return logarithm(combine(powers), unit) / (1 - order)


def support_size(distribution: Masses) -> int | float:
    """The number of atoms. Continuous mass makes it infinite."""
    if distribution.has_continuous_mass:
        return math.inf
    return sum(count for _, count in distribution.levels)


def support_coverage(distribution: Masses, draws: int) -> Real:
    """The expected number of distinct symbols in `draws` draws: sum 1 - (1 - p)^draws.

    Each draw from the continuous mass is one more symbol.
    """
    draws = whole_number(draws, "the number of draws")
    if draws <= 1:
        return Rational(draws)
    levels = distribution.levels
    seen = [(count, 1 - power(1 - p, draws, len(levels))) for p, count in levels]
    return combine([*seen, (draws, distribution.continuous_mass)])


def distance_to_uniformity(distribution: Masses, alphabet_size: int) -> Real:
    """The L1 distance, sum |p - 1/k|, to the uniform distribution on k symbols.

    The largest atoms are matched with the alphabet; all other mass lies outside it. As both
    distributions sum to 1, the distance is twice the shortfall on the alphabet.
    """
    room = whole_number(alphabet_size, "the alphabet size", 1)
    share = fmpq(1, room)
    shortfalls = []
    for p, count in distribution.levels:
        if matched := min(count, room):
            shortfalls.append((2 * matched, _positive_part(share - p)))
        room -= matched
    return combine([*shortfalls, (2 * room, share)])


def _positive_part(value: Real) -> Real:
    if not isinstance(value, Computed):
        return max(value, Rational(0))
    return Rational(0) if rough(value, BITS) < 0 else Formula(arb.max, value, 0)  # it may be zero
