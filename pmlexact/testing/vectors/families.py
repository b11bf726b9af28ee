"""Large cases from each family of profiles whose optimum is proved at any n."""

from collections.abc import Iterator
from math import isqrt

from pmlexact.core.profile import Profile

SIZES = (100, 1000, 10_000)


def family_profiles() -> list[Profile]:
    """A few profiles of each size from each family."""
    families = (_nearly_equal_counts, _few_symbols, _one_repeated_symbol)
    return [profile for n in SIZES for family in families for profile in family(n)]


def _nearly_equal_counts(n: int) -> Iterator[Profile]:
    """The optimum is uniform: on far more symbols than were seen, on a few more, and on those."""
    yield Profile.from_fingerprint({2: n // 20, 1: n - n // 10})
    yield Profile.from_fingerprint({3: n // 10, 2: 7 * n // 20})
    yield Profile.from_fingerprint({6: n // 10, 4: n // 10})


def _few_symbols(n: int) -> Iterator[Profile]:
    """Counts that differ by a few standard deviations, so that the PML is not the empirical one."""
    spread = isqrt(n)
    smaller = n // 2 - spread // 2 - 1
    yield Profile([n - smaller, smaller])  # just far enough apart for two different atoms
    smallest = n // 3 - spread
    yield Profile([n - n // 3 - smallest, n // 3, smallest])
    smallest = n // 4 - spread // 2
    yield Profile([n - n // 4 - 2 * smallest, n // 4, smallest, smallest])


def _one_repeated_symbol(n: int) -> Iterator[Profile]:
    """The optimum is one atom and continuous mass."""
    for repeats in (3, 2 * n // 5, n - 2):
        yield Profile.from_fingerprint({repeats: 1, 1: n - repeats})
