"""Probabilities of profiles, patterns and sequences."""

from typing import Any

from flint import arb, fmpq

from pmlexact.core import roots
from pmlexact.core.algebraic import Exact
from pmlexact.core.distribution import Distribution, as_distribution
from pmlexact.core.errors import InputError
from pmlexact.core.profile import Profile, as_profile
from pmlexact.core.real import Computed, Real, rough, to_exact, to_sympy
from pmlexact.core.ring import Ring


def exact_probability(profile: Profile, distribution: Distribution) -> Exact:
    """The probability of the profile, as a rational or algebraic number."""
    if not distribution.is_exact:
        raise InputError("this distribution is known only numerically; ask for an enclosure")
    dust = distribution.continuous_mass if distribution.has_continuous_mass else None
    return to_exact(Ring(profile).coefficient(distribution.levels, dust) * profile.arrangements)


def probability_enclosure(profile: Profile, distribution: Distribution, bits: int = 64) -> arb:
    """A ball around the probability of the profile, with a relative radius below 2^-bits."""

    def evaluate(precision: int) -> arb:
        levels = [(rough(p, precision), count) for p, count in distribution.levels]
        dust = rough(distribution.continuous_mass, precision)
        return arb(Ring(profile).coefficient(levels, dust) * profile.arrangements)

    return roots.accurate(evaluate, bits)


def probability_value(profile: Profile, distribution: Distribution) -> Real:
    """The probability of the profile: exact where that is affordable, and otherwise computed."""
    if distribution.is_exact:
        return exact_probability(profile, distribution)
    return Computed(lambda bits: probability_enclosure(profile, distribution, bits))


def profile_probability(profile: Profile, distribution: Distribution) -> Any:
    return to_sympy(probability_value(as_profile(profile), as_distribution(distribution)))


def pattern_probability(profile: Profile, distribution: Distribution) -> Any:
    return to_sympy(probability_value(profile, distribution) * fmpq(1, profile.pattern_count))


def sequence_probability(sequence: Any, probabilities: Any) -> Any:
    result: Any = fmpq(1)
    for symbol in sequence:
        result = result * to_exact(probabilities[symbol])
    return to_sympy(result)
