"""Which cases the vectors and the grader use: every small one, chosen hard ones, or random ones."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.partitions import profile_count, profiles_up_to
from pmlexact.core.profile import Profile
from pmlexact.likelihood.probability import exact_probability
from pmlexact.numbers import to_rational, whole_number
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.testing.vectors.flags import probability_flags

DEFAULT_UP_TO = 14  # 507 profiles; the atlas reaches further
MAX_SMALL_N = 30
MAX_PROBABILITY_N = 100
MAX_CASES = 5000
EXHAUSTIVE_PROBABILITY_N = 6
MAX_REPEATED_DRAWS = 5000

Question = tuple[Profile, int | None]
Item = TypeVar("Item", bound=Hashable)


def checked_size(up_to: int, most: int, what: str) -> int:
    size = whole_number(up_to, "the largest n", 1)
    check_limit(f"the largest n for {what}", size, most, "Ask for a smaller n")
    return size


def all_profiles(up_to: int, max_support: int | None = None) -> list[Profile]:
    """Every profile with n at most `up_to`, smallest first."""
    total = sum(profile_count(n, max_support) for n in range(1, up_to + 1))
    advice = "Ask for a smaller n, or for random cases"
    check_limit(f"the number of profiles up to n = {up_to}", total, MAX_CASES, advice)
    return profiles_up_to(up_to, max_support)


def distinct_draws(draw: Callable[[Random], Item], count: int, seed: int) -> list[Item]:
    """`count` different results of `draw`, the same for the same seed."""
    count = whole_number(count, "the number of random cases", 1)
    check_limit("the number of random cases", count, MAX_CASES, "Use several seeds")
    generator = Random(whole_number(seed, "the seed"))
    found: dict[Item, None] = {}
    misses = 0
    while len(found) < count:
        item = draw(generator)
        misses = misses + 1 if item in found else 0
        if misses > MAX_REPEATED_DRAWS:
            raise InputError(
                f"only {len(found):,} different random cases turned up, not {count:,}; "
                "ask for fewer, or for a larger n"
            )
        found[item] = None
    return list(found)


def random_profile(generator: Random, up_to: int, max_support: int | None = None) -> Profile:
    """From a Chinese restaurant process, whose concentration ranges from few symbols to many."""
    n = generator.randint(1, up_to)
    concentration = generator.choice([1, 2, 4, 8, 16, 32])
    seats: list[int] = []
    symbols = 0
    for seated in range(n):
        seat = generator.randrange(seated + (concentration if symbols != max_support else 0))
        seats.append(seats[seat] if seat < seated else symbols)
        symbols += seat >= seated
    return Profile.from_sample(seats)


def chosen_profiles(
    up_to: int, max_support: int | None, random: int | None, seed: int
) -> list[Profile]:
    if random is None:
        return all_profiles(up_to, max_support)
    return sorted(distinct_draws(lambda g: random_profile(g, up_to, max_support), random, seed))


@dataclass(frozen=True)
class ProbabilityCase:
    """A profile and a distribution with rational probabilities."""

    profile: Profile
    distribution: Distribution

    @cached_property
    def probability(self) -> fmpq:
        return to_rational(exact_probability(self.profile, self.distribution))

    @property
    def pattern_probability(self) -> fmpq:
        return self.probability / self.profile.pattern_count

    @cached_property
    def flags(self) -> list[str]:
        return probability_flags(self.profile, self.distribution, self.pattern_probability)

    @property
    def atoms(self) -> list[float]:
        """The probabilities as an implementation gets them; missing mass is continuous."""
        return [float(p) for p in self.distribution.probabilities]


def probability_cases(
    up_to: int = MAX_PROBABILITY_N, random: int | None = None, seed: int = 0
) -> list[ProbabilityCase]:
    """Cases for evaluators. Their probabilities are exact as doubles: no input is rounded."""
    size = checked_size(up_to, MAX_PROBABILITY_N, "probability cases")
    if random is None:
        chosen = [case for case in _fixed_cases() if case.profile.n <= size]
    else:
        chosen = distinct_draws(
            lambda g: ProbabilityCase(random_profile(g, size), random_distribution(g)), random, seed
        )
    return sorted(chosen, key=lambda case: case.profile)


def _dyadic(levels: Iterable[tuple[int, int]], bits: int, continuous: bool = False) -> Distribution:
    """Atoms of weight / 2^bits. What is left is continuous, or else one more atom."""
    atoms = [(fmpq(weight, 2**bits), count) for weight, count in levels]
    rest = 1 - sum(p * count for p, count in atoms)
    return Distribution.from_levels(*((atoms, rest) if continuous else ([*atoms, (rest, 1)], 0)))


def random_distribution(generator: Random) -> Distribution:
    """Up to five levels, over several orders of magnitude, and sometimes continuous mass."""
    levels = []
    for _ in range(generator.randint(1, 4)):
        count = generator.randint(1, generator.choice([2, 8, 64]))
        ceiling = 2 ** generator.choice([28, 28, 28, 24, 16]) // count
        levels.append((generator.randint(1, ceiling), count))
    return _dyadic(levels, 30, continuous=generator.randrange(4) == 0)


def _geometric(atoms: int) -> Distribution:
    return _dyadic([(2**i, 1) for i in range(atoms - 1)], atoms - 1)


def _fixed_cases() -> Iterator[ProbabilityCase]:
    small = [
        Distribution.uniform(4),
        Distribution(["1/2", "5/16", "3/16"]),
        _geometric(7),
        Distribution(["1/2", "1/4"], continuous_mass="1/4"),
    ]
    for profile in all_profiles(EXHAUSTIVE_PROBABILITY_N):
        yield from (ProbabilityCase(profile, distribution) for distribution in small)

    linear = _dyadic([(i, 1) for i in range(1, 32)], 9)
    spike = _dyadic([(1, 16)], 20)
    needle = _dyadic([(1, 100)], 40)
    two_levels = _dyadic([(16, 4), (1, 64)], 7)
    partly_continuous = _dyadic([(4, 2), (1, 4)], 4, continuous=True)
    larger = [
        (linear, ["3,2,1^3", "4,3,2,1", "5,4,3,2^3,1^6", "5,4,3,3,2^4,1^12", "1^32", "4^25"]),
        (_geometric(12), ["1^8", "1^12", "2^10", "4,2,1^8", "50,25,12,6,3,2,1,1"]),
        (_geometric(50), ["1^16", "2^8,1^8", "1^50", "2^50"]),
        (spike, ["2,1^5", "7,1^3", "2^5", "10,2,1^8", "20^5"]),
        (needle, ["1^30", "40,1^20", "1^100"]),
        (two_levels, ["6,5,5,4,2,2,1^16", "9,8,7,6,3^4,2^6,1^6", "14,12,12,11,3^3,2^9,1^24"]),
        (Distribution.uniform(2), ["25,25", "60,40", "100", "98,1,1"]),
        (Distribution.uniform(128), ["2,1^12", "3^4,2^16,1^56", "1^100"]),
        (Distribution.uniform(2048), ["100"]),
        (partly_continuous, ["5,4,2,1^9", "26,24,7,6,6,5,1^26"]),
    ]
    for distribution, written in larger:
        yield from (ProbabilityCase(Profile.parse(text), distribution) for text in written)
