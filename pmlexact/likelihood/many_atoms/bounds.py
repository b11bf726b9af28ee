"""From a profile and a distribution to the two bounds."""

import math
from typing import NamedTuple

import numpy as np
from flint import arb

from pmlexact.core.distribution import Distribution, as_distribution
from pmlexact.core.profile import Profile, as_profile
from pmlexact.likelihood.many_atoms.lottery import lottery
from pmlexact.likelihood.many_atoms.lower import log_lower_bound
from pmlexact.likelihood.many_atoms.scaling import balancing_tilts
from pmlexact.likelihood.many_atoms.table import Table
from pmlexact.likelihood.many_atoms.upper import log_upper_bound
from pmlexact.numbers import enclose, working_precision
from pmlexact.support.limits import check_limit

MAX_ATOMS = 10**30
MAX_DISTINCT_COUNTS = 1000
MAX_TABLE_ENTRIES = 2 * 10**7
_BITS = 192  # log(MAX_ATOMS!) has 106 bits before the point
_ATOM_BITS = 64


class LogBounds(NamedTuple):
    """A natural logarithm lies from `lower` to `upper`. Both are -inf for the probability 0."""

    lower: float
    upper: float


def log_probability_bounds(profile: Profile, distribution: Distribution) -> LogBounds:
    """Rigorous bounds on the log of the profile's probability, quick for any number of levels.

    >>> bounds = log_probability_bounds(Profile([2, 1, 1]), Distribution.uniform(5))
    >>> bounds.lower <= math.log(72 / 125) <= bounds.upper
    True
    """
    profile, distribution = as_profile(profile), as_distribution(distribution)
    fingerprint = profile.fingerprint
    from_continuous = fingerprint.get(1, 0) if distribution.has_continuous_mass else 0
    spare_atoms = distribution.atom_count + from_continuous - profile.symbols
    if spare_atoms < 0:
        return LogBounds(-math.inf, -math.inf)
    _check_size(len(fingerprint), distribution)
    with working_precision(_BITS), np.errstate(all="ignore"):
        table = _table(fingerprint, distribution, from_continuous > 0)
        lower = upper = _log_arrangements(profile)
        if from_continuous and not spare_atoms:
            factor, table = table.without_continuous_mass(from_continuous)
            lower = upper = lower + factor
        if table.atoms:
            picks = lottery(table, balancing_tilts(table))
            lower, upper = lower + log_lower_bound(picks), upper + log_upper_bound(picks)
        return LogBounds(
            math.nextafter(float(lower.lower()), -math.inf),
            min(math.nextafter(float(upper.upper()), math.inf), 0.0),
        )


def _check_size(distinct_counts: int, distribution: Distribution) -> None:
    check_limit(
        "the number of atoms",
        distribution.atom_count,
        MAX_ATOMS,
        "Give the smallest as continuous mass",
    )
    check_limit("the number of distinct counts", distinct_counts, MAX_DISTINCT_COUNTS)
    check_limit(
        "the number of different atoms times the number of distinct counts",
        len(distribution.levels) * (distinct_counts + 1),
        MAX_TABLE_ENTRIES,
        "Round the atoms to fewer digits, so that more are equal",
    )


def _table(fingerprint: dict[int, int], distribution: Distribution, continuous: bool) -> Table:
    logs = [float(enclose(level.probability, _ATOM_BITS).log()) for level in distribution.levels]
    counts = [level.count for level in distribution.levels]
    mass = enclose(distribution.continuous_mass, _BITS) if continuous else None
    return Table(fingerprint, np.array(logs), counts, mass)


def _log_arrangements(profile: Profile) -> arb:
    repeats = (times * arb(count + 1).lgamma() for count, times in profile.fingerprint.items())
    return arb(profile.n + 1).lgamma() - sum(repeats)
