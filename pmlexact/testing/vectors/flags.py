"""Labels, computed from each case, for the faults in an implementation that it would expose."""

from collections.abc import Iterable, Iterator
from math import prod
from typing import Any

from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.core.ring import Ring
from pmlexact.numbers import rough, working_precision
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError

BITS = 80
NEAR = fmpq(9999, 10000)
MAX_NEAR_TIE_N = 30  # on a large sample, one atom more or less is nearly always a near tie
SOLUTION_FLAGS = {
    "unseen_symbols": "The optimum puts mass on symbols that the sample does not show.",
    "continuous_mass": "The optimum has continuous mass, so no finite support reaches it.",
    "huge_support": "The optimum has more than 2n atoms, so a capped support misses it.",
    "irrational_optimum": "A probability of the optimum is irrational, or known only by digits.",
    "near_tie": "A distribution of another shape comes within 1e-4 of the likelihood.",
}
PROBABILITY_FLAGS = {
    "continuous_mass": "The atoms sum to less than 1, and each other draw is a new symbol.",
    "zero": "There are fewer atoms than symbols seen, so the probability is exactly 0.",
    "cancellation": "Inclusion-exclusion has a term over 1e10 times the pattern probability.",
    "underflow": "The pattern probability is below the smallest normal double.",
}

Levels = list[tuple[Any, int]]


def solution_flags(solution: Solution) -> list[str]:
    distribution, profile = solution.distribution, solution.profile
    holds = {
        "unseen_symbols": distribution.support_size() > profile.symbols,
        "continuous_mass": distribution.has_continuous_mass,
        "huge_support": distribution.atom_count > 2 * profile.n,
        "irrational_optimum": distribution.field is not None or not distribution.is_exact,
        "near_tie": profile.n <= MAX_NEAR_TIE_N and _has_near_tie(solution),
    }
    return [flag for flag in SOLUTION_FLAGS if holds[flag]]


def _has_near_tie(solution: Solution) -> bool:
    ring, limit = Ring(solution.profile), solution.max_support
    with working_precision(BITS):
        levels = [(rough(p, BITS), count) for p, count in solution.distribution.levels]
        continuous_mass = rough(solution.distribution.continuous_mass, BITS)
        bar = rough(solution.value, BITS) * NEAR / solution.profile.arrangements
        for others, mass in _other_shapes(levels, continuous_mass):
            allowed = limit is None or (mass.is_zero() and sum(k for _, k in others) <= limit)
            if allowed and ring.coefficient(others, None if mass.is_zero() else mass) > bar:
                return True
    return False


def _other_shapes(levels: Levels, continuous_mass: arb) -> Iterator[tuple[Levels, arb]]:
    """Changes to the smallest level that keep the total mass."""
    if not levels:
        return
    *larger, (value, count) = levels
    mass = value * count
    for other in (count + 1, count - 1):
        if other:
            yield [*larger, (mass / other, other)], continuous_mass
    yield larger, continuous_mass + mass
    if larger:
        *largest, (above, above_count) = larger
        both = above_count + count
        yield [*largest, ((above * above_count + mass) / both, both)], continuous_mass


def probability_flags(profile: Profile, distribution: Distribution, pattern: fmpq) -> list[str]:
    # With every symbol free to take any atom, the first term is a product of power sums.
    with working_precision(BITS):
        levels = [(rough(p, BITS), count) for p, count in distribution.levels]
        first_term = prod(
            sum(p**part * count for p, count in levels) ** times
            for part, times in profile.fingerprint.items()
            if part > 1
        )
        cancels = pattern > 0 and arb(first_term) > arb(pattern) * 10**10
    holds = {
        "continuous_mass": distribution.has_continuous_mass,
        "zero": pattern == 0,
        "cancellation": cancels,
        "underflow": 0 < pattern < fmpq(1, 2**1022),
    }
    return [flag for flag in PROBABILITY_FLAGS if holds[flag]]


def known_flags(names: str | Iterable[str], meanings: dict[str, str]) -> set[str]:
    """The named flags, once they are checked to exist."""
    chosen = {names} if isinstance(names, str) else set(names)
    if unknown := chosen - meanings.keys():
        raise InputError(f"there is no flag {min(unknown)!r} here; use {', '.join(meanings)}")
    return chosen
