"""The probability of a profile under a family, as a formula in its symbols."""

from collections import defaultdict
from functools import cache
from math import comb, prod
from typing import Any, NamedTuple

import sympy
from flint import fmpz_mpoly

from pmlexact.core.family import Family
from pmlexact.core.power_sums import add_polynomials, exponential, exponential_cost
from pmlexact.core.profile import Profile
from pmlexact.support.limits import check_limit
from pmlexact.workbench.quotients import Polynomials

MAX_PRODUCTS = 10**6
MAX_FACTORS = 10**5


class _Block(NamedTuple):
    """A level or the continuous mass, whose atom is 0, over the family's common denominator."""

    atom: fmpz_mpoly
    mass: fmpz_mpoly


def formula(profile: Profile, family: Family, patterns: int) -> Any:
    """The probability of so many patterns with the profile, in factors."""
    if len(family.levels) == 1 and family.continuous_mass == 0:
        [(atom, count)] = family.levels
        check_limit("the number of factors in the formula", profile.symbols, MAX_FACTORS)
        return sympy.Mul(patterns, atom**profile.n, *(count - i for i in range(profile.symbols)))
    ring = Polynomials(family.expressions)
    top, unit = pattern_quotient(profile, family, ring)
    below = (factor**-profile.n for factor in ring.factors(unit))
    return sympy.Mul(patterns, *ring.factors(top), *below)


def pattern_quotient(
    profile: Profile, family: Family, ring: Polynomials
) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    """Polynomials `top` and `unit`, such that one pattern has the probability top / unit^n."""
    pairs = [(atom, atom * count) for atom, count in family.levels]
    pairs.append((sympy.S.Zero, family.continuous_mass))
    quotients = [(ring.read(atom), ring.read(mass)) for atom, mass in pairs]
    unit = ring.one
    for pair in quotients:
        for _, bottom in pair:
            unit = ring.times(unit, bottom / unit.gcd(bottom))
    blocks = [_Block(*(top * (unit / bottom) for top, bottom in pair)) for pair in quotients]

    costs = {
        _by_placing: _placing_cost(profile, family),
        _by_power_sums: exponential_cost(profile.fingerprint.items()),
    }
    route = min(costs, key=costs.__getitem__)
    advice = "Use fewer levels or a smaller sample, or give the symbols values"
    check_limit("the number of products in the formula", costs[route], MAX_PRODUCTS, advice)
    return route(profile, [block for block in blocks if block.mass != 0], ring), unit


def _placing_cost(profile: Profile, family: Family) -> int:
    m, levels = profile.symbols, len(family.levels)
    by_level = prod(min(int(k), m) + 1 if k.is_Integer else m + 1 for _, k in family.levels)
    singletons = profile.fingerprint.get(1, 0) if family.continuous_mass != 0 else 0
    return min(by_level, comb(m + levels, levels)) * levels * (singletons + 1)


def _by_placing(profile: Profile, blocks: list[_Block], ring: Polynomials) -> fmpz_mpoly:
    """For few levels: give the symbols atoms in turn. A state counts those taken from each level.

    A new symbol is drawn from the mass that is still free, and then repeated.
    """
    repeats = cache(lambda at, part: ring.power(blocks[at].atom, part - 1))
    layer = {(0,) * len(blocks): ring.one}
    for part in profile.counts:
        following: dict[tuple[int, ...], Any] = defaultdict(int)
        for taken, chance in layer.items():
            for at, (atom, mass) in enumerate(blocks):
                step = ring.times(mass - taken[at] * atom, repeats(at, part))
                if step != 0:
                    after = (*taken[:at], taken[at] + (atom != 0), *taken[at + 1 :])
                    following[after] += ring.times(chance, step)
        layer = following
    return add_polynomials([ring.one * 0, *layer.values()])


def _by_power_sums(profile: Profile, blocks: list[_Block], ring: Polynomials) -> fmpz_mpoly:
    """For many levels. The start is the number of symmetries, so that every division is exact."""

    @cache
    def power_sum(order: int) -> fmpz_mpoly:
        terms = (ring.times(mass, ring.power(atom, order - 1)) for atom, mass in blocks)
        return add_polynomials(terms)

    return exponential(
        profile.fingerprint.items(),
        lambda order, _: power_sum(order),
        ring.one * profile.symmetries,
        ring.times,
        add_up=add_polynomials,
    )[-1]
