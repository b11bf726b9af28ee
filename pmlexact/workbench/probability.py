"""The public probabilities, which take numbers or symbols."""

from typing import Any

from pmlexact.core.distribution import Distribution
from pmlexact.core.family import Family
from pmlexact.core.profile import Profile, as_profile
from pmlexact.likelihood import probability as of_numbers


def profile_probability(profile: Profile, distribution: Distribution) -> Any:
    """The probability that n draws have the profile, as an exact sympy number or formula.

    >>> profile_probability(Profile.from_sample("abac"), Distribution.uniform(5))
    72/125
    >>> from sympy.abc import k
    >>> profile_probability([2, 1, 1], Distribution.uniform(k))
    6*(k - 2)*(k - 1)/k**3
    """
    given = as_distribution_or_family(distribution)
    if isinstance(given, Family):
        profile = as_profile(profile)
        return _formula(profile, given, profile.pattern_count)
    return of_numbers.profile_probability(profile, given)


def pattern_probability(profile: Profile, distribution: Distribution) -> Any:
    """The probability of any one pattern with the profile, as an exact sympy number or formula."""
    given = as_distribution_or_family(distribution)
    if isinstance(given, Family):
        return _formula(as_profile(profile), given, 1)
    return of_numbers.pattern_probability(profile, given)


def as_distribution_or_family(given: Any) -> Distribution | Family:
    return given if isinstance(given, (Distribution, Family)) else Distribution(given)


def _formula(profile: Profile, family: Family, patterns: int) -> Any:
    from pmlexact.workbench.formula import formula  # loads sympy

    return formula(profile, family, patterns)
