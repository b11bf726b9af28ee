"""From a profile and atoms to bounds, by the cheapest route first."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.many_atoms.atoms import Atoms
from pmlexact.likelihood.many_atoms.grouping import grouping
from pmlexact.likelihood.many_atoms.lottery import lottery
from pmlexact.likelihood.many_atoms.lower import log_lower_bound
from pmlexact.likelihood.many_atoms.product import multiplied_out, product_steps
from pmlexact.likelihood.many_atoms.scaling import balancing_tilts
from pmlexact.likelihood.many_atoms.table import Table
from pmlexact.likelihood.many_atoms.upper import log_upper_bound
from pmlexact.numbers import enclose, sign, working_precision
from pmlexact.support.limits import check_limit

MAX_ATOMS = 10**30
MAX_LEVELS = 10**6
MAX_DISTINCT_COUNTS = 1000
MAX_TABLE_ENTRIES = 2 * 10**7
SETTLED = 1e-6  # bounds this close are not narrowed further
_BITS = 192  # log(MAX_ATOMS!) has 106 bits before the point
# The lottery's time, in steps of the product.
_LOTTERY_STEPS, _LOTTERY_STEPS_PER_LEVEL = 10**6, 4000


class LogBounds(NamedTuple):
    """A natural logarithm lies from `lower` to `upper`. Both are -inf for the probability 0."""

    lower: float
    upper: float


FewLevels = Callable[[Distribution], arb | None]
_ZERO = LogBounds(-math.inf, -math.inf)
_UNKNOWN = LogBounds(-math.inf, math.inf)


def narrowing_bounds(
    profile: Profile, atoms: Atoms, few_levels: FewLevels | None = None
) -> Iterator[LogBounds]:
    """One or more bounds, each costlier than the last and inside it. Stop when one suffices.

    For atoms that sum to s, the probability is s^n times that of the rescaled ones.
    `few_levels` gives a ball around the profile's probability under a distribution with few levels,
    or None if that is too slow. With it, atoms that fall into tight groups get close bounds.
    """
    check_limit("the number of atoms", atoms.size, MAX_ATOMS, "Give the least as continuous mass")
    known = _UNKNOWN
    for lower, upper in _attempts(profile, atoms, few_levels):
        known = LogBounds(max(lower, known.lower), min(upper, known.upper))
        yield known
        if known == _ZERO or known.upper - known.lower < SETTLED:
            return


def _attempts(profile: Profile, atoms: Atoms, few_levels: FewLevels | None) -> Iterator[LogBounds]:
    for route in _routes(profile, atoms):
        with working_precision(_BITS), np.errstate(all="ignore"):
            bounds = route(profile, atoms)
        yield bounds
    if few_levels is not None:
        yield by_groups(profile, atoms, few_levels)


def _routes(profile: Profile, atoms: Atoms) -> list[Callable[[Profile, Atoms], LogBounds]]:
    steps = product_steps(profile, atoms)
    if steps is None or _spare_atoms(profile, atoms) < 0:
        return [by_lottery]
    if steps < _LOTTERY_STEPS + _LOTTERY_STEPS_PER_LEVEL * len(atoms.values):
        return [by_product, by_lottery]
    return [by_lottery, by_product]


def by_product(profile: Profile, atoms: Atoms) -> LogBounds:
    ball = multiplied_out(profile, atoms)
    return _outwards(ball.log(), ball.log()) if ball > 0 and ball.is_finite() else _UNKNOWN


def by_lottery(profile: Profile, atoms: Atoms) -> LogBounds:
    if extremes := atoms.extremes():
        least, most = (by_lottery(profile, each) for each in extremes)
        return LogBounds(least.lower, most.upper)
    spare_atoms = _spare_atoms(profile, atoms)
    if spare_atoms < 0:
        return _ZERO
    table = _table(profile, atoms)
    lower = upper = _log_arrangements(profile)
    if table.continuous_mass is not None and not spare_atoms:
        factor, table = table.without_continuous_mass(table.fingerprint[1])
        lower = upper = lower + factor
    if table.atoms:
        picks = lottery(table, balancing_tilts(table))
        lower, upper = lower + log_lower_bound(picks), upper + log_upper_bound(picks)
    return _outwards(lower, upper)


def by_groups(profile: Profile, atoms: Atoms, few_levels: FewLevels) -> LogBounds:
    with working_precision(_BITS):
        groups = grouping(profile, atoms)
    if groups is None or (ball := few_levels(groups.levels)) is None:
        return _UNKNOWN
    with working_precision(_BITS):
        lower = ball.log() + groups.shift
        return _outwards(lower, lower + groups.excess)


def _outwards(lower: arb, upper: arb) -> LogBounds:
    if not (lower.is_finite() and upper.is_finite()):
        return _UNKNOWN
    return LogBounds(
        math.nextafter(float(lower.lower()), -math.inf),
        math.nextafter(float(upper.upper()), math.inf),
    )


def _continuous_singletons(profile: Profile, atoms: Atoms) -> int:
    """How many symbols the continuous mass could give."""
    return profile.fingerprint.get(1, 0) if sign(atoms.continuous_mass) > 0 else 0


def _spare_atoms(profile: Profile, atoms: Atoms) -> int:
    """The atoms beyond those that the profile needs."""
    return atoms.size + _continuous_singletons(profile, atoms) - profile.symbols


def _table(profile: Profile, atoms: Atoms) -> Table:
    fingerprint = profile.fingerprint
    check_limit("the number of distinct counts", len(fingerprint), MAX_DISTINCT_COUNTS)
    advice = "Round the atoms to fewer digits, so that more are equal"
    check_limit("the number of different atoms", len(atoms.values), MAX_LEVELS, advice)
    check_limit(
        "the number of different atoms times the number of distinct counts",
        len(atoms.values) * len(fingerprint),
        MAX_TABLE_ENTRIES,
        advice,
    )
    mass = enclose(atoms.continuous_mass, _BITS) if _continuous_singletons(profile, atoms) else None
    return Table(fingerprint, *atoms.descending, mass)


def _log_arrangements(profile: Profile) -> arb:
    repeats = (times * arb(count + 1).lgamma() for count, times in profile.fingerprint.items())
    return arb(profile.n + 1).lgamma() - sum(repeats)
