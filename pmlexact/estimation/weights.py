"""The probability of every profile of n at once, sharing work between them.

The probability of a pattern with counts c is M(c), the sum of p_i^c1 p_j^c2 ... over distinct
symbols i, j, ... Giving the smallest count a to any symbol at all, then removing the cases where
that symbol is already used, gives

    M(c, a) = S_a M(c) - sum over i of M(c with a added to c_i),

where S_a is the power sum of the atoms (S_1 = 1, with the continuous mass). The terms on the right
have fewer parts and serve many profiles. The atoms enter only through the power sums.
"""

from itertools import accumulate
from math import lcm
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from pmlexact.core.distribution import Distribution, as_distribution
from pmlexact.core.partitions import profile_count, profiles
from pmlexact.core.power_sums import power_sums
from pmlexact.core.profile import Profile
from pmlexact.numbers import Exact, to_exact, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.support.progress import Progress, reported

MAX_SAMPLE_SIZE = 5_000
MAX_PROFILES = 300_000
MAX_TOTAL_BITS = 10**9  # of all the exact probabilities together
_PROFILES_A_REPORT = 256
_QUICKLY_COUNTED = 10  # symbols; they have too many profiles already whenever n is large


class ProfileLaw(NamedTuple):
    """profiles[i] has probability weights[i] / scale. Rational laws have integer weights."""

    profiles: list[Profile]
    weights: list[Any]
    scale: int


def profile_law(distribution: Distribution, n: int) -> dict[Profile, Exact]:
    """The exact probability of each profile of n that the distribution can produce."""
    law = weigh_profiles(exact_distribution(distribution), sample_size(n))
    share = fmpq(1, law.scale)
    return {
        p: to_exact(weight * share) for p, weight in zip(law.profiles, law.weights, strict=True)
    }


def exact_distribution(distribution: Any) -> Distribution:
    distribution = as_distribution(distribution)
    if not distribution.is_exact:
        raise InputError("a risk needs a distribution of rational or algebraic numbers")
    return distribution


def sample_size(n: Any) -> int:
    n = whole_number(n, "n", 1)
    check_limit("for a risk, n", n, MAX_SAMPLE_SIZE)
    return n


def most_symbols(distribution: Distribution, n: int) -> int:
    """The most symbols that n draws can show."""
    return n if distribution.has_continuous_mass else min(n, distribution.atom_count)


def checked_count(n: int, symbols: int, limit: int = MAX_PROFILES) -> int:
    """The number of profiles, if they can all be visited."""
    parts = min(symbols, _QUICKLY_COUNTED)
    if (count := profile_count(n, parts)) <= limit:
        parts, count = symbols, profile_count(n, symbols)
    advice = (
        "Lower n or the number of symbols; the bias and mean squared error of a linear estimator "
        "need no profiles and go much further"
    )
    check_limit(
        f"for this estimator, the number of profiles of {n} on {parts} symbols",
        count,
        limit,
        advice,
    )
    return count


def common_denominator(distribution: Distribution) -> int:
    atoms = (p for p, _ in distribution.levels)
    return 1 if distribution.field else lcm(*(int(p.q) for p in atoms if isinstance(p, fmpq)))


def all_power_sums(
    atoms: list[tuple[Any, int]], whole: Any, n: int, progress: Progress | None
) -> list[Any]:
    """S_0 to S_n, where S_1 is `whole`, the continuous mass included; S_0 is never used."""
    higher = power_sums(atoms, reported(range(2, n + 1), "power sums", progress))
    return [0, whole, *higher.values()]


def weigh_profiles(
    distribution: Distribution, n: int, progress: Progress | None = None
) -> ProfileLaw:
    symbols = most_symbols(distribution, n)
    count = checked_count(n, symbols)
    unit = common_denominator(distribution)
    field = distribution.field
    bits = n * (unit.bit_length() if field is None else 64 * field.degree**2)
    check_limit(
        f"the number of bits in the exact probabilities of these {count:,} profiles",
        (count + n * len(distribution.levels) // 4) * bits,
        MAX_TOTAL_BITS,
        "Lower n, or use fewer or shorter fractions",
    )
    atoms = [(p if field else int(p * unit), k) for p, k in distribution.levels]
    sums = all_power_sums(atoms, unit, n, progress)
    # A multiset of counts is keyed by a product of primes, which is quick to edit.
    prime = _primes(n + 1)
    known: dict[int, Any] = {1: 1}

    def pattern(counts: Any, key: int) -> Any:
        *others, least = counts
        rest = key // prime[least]
        value = sums[least] * (known[rest] if rest in known else pattern(others, rest))
        previous, merged = 0, 0
        for place, part in enumerate(others):
            if part != previous:
                previous = part
                inner = rest // prime[part] * prime[part + least]
                if (merged := known.get(inner)) is None:  # type: ignore[assignment]
                    grown = others.copy()
                    grown[place] += least
                    merged = pattern(sorted(grown, reverse=True), inner)
            value -= merged
        known[key] = value
        return value

    factorials = list(accumulate(range(1, n + 1), mul, initial=1))
    listed, weights = [], []
    for done, profile in enumerate(profiles(n, symbols)):
        if progress and done % _PROFILES_A_REPORT == 0:
            progress(f"profiles of {n}", done, count)
        # The key and the pattern count in one pass: `Profile.pattern_count` would double the time.
        key = repeats = run = 1
        previous = 0
        for part in profile.counts:
            run = run + 1 if part == previous else 1
            key, repeats, previous = key * prime[part], repeats * factorials[part] * run, part
        value = known[key] if key in known else pattern(profile.counts, key)
        if value != 0:  # continuous mass cannot repeat a symbol
            listed.append(profile)
            weights.append(value * (factorials[n] // repeats))
    known.clear()
    return ProfileLaw(listed, weights, unit**n)


def _primes(count: int) -> list[int]:
    primes, candidate = [2], 3
    while len(primes) < count:
        if fmpz(candidate).is_prime():
            primes.append(candidate)
        candidate += 2
    return primes
