"""Upper bounds on p(n), the number of profiles of n, and its asymptotic formula."""

from collections.abc import Callable, Iterator
from functools import cache
from math import isqrt

from flint import arb, fmpq

from pmlexact.core.partitions import profile_count
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Computed, Real, compare
from pmlexact.results.table import cell

FAR = 10**9

Bound = Callable[[int], Real]


def compression_bound(n: int) -> Real:
    """2^(2 sqrt(n) log2(n)), which is n^(2 sqrt(n))."""
    if n <= 100 and isqrt(n) ** 2 == n:
        return fmpq(n ** (2 * isqrt(n)))
    return Computed(lambda bits: arb(n) ** (2 * arb(n).sqrt()))


def root_exponential(n: int, rate: int = 3) -> Real:
    """e^(rate sqrt(n))."""
    return Computed(lambda bits: (rate * arb(n).sqrt()).exp())


def sharp_bound(n: int) -> Real:
    """e^(pi sqrt(2n/3))."""
    return Computed(lambda bits: (arb.pi() * arb(fmpq(2 * n, 3)).sqrt()).exp())


def asymptotic_count(n: int) -> Real:
    """e^(pi sqrt(2n/3)) / (4 n sqrt(3)), whose ratio to p(n) tends to 1."""
    return sharp_bound(n) / Computed(lambda bits: 4 * n * arb(3).sqrt())


BOUNDS: dict[str, Bound] = {
    "2^(2 sqrt(n) log2(n))": compression_bound,
    "e^(3 sqrt(n))": root_exponential,
    "e^(pi sqrt(2n/3))": sharp_bound,
}

count = cache(profile_count)


def compared_range(settings: Settings, first: int = 1) -> str:
    return f"every n from {first} to {settings.bounds_to:,}, and 10^9"


def violations(
    bound: Bound, settings: Settings, strict: bool = False, first: int = 1
) -> Iterator[str]:
    """Each n in the range at which p(n) is not certainly within the bound."""
    for n in (*range(first, settings.bounds_to + 1), FAR):
        settings.progress("p(n) against a bound", min(n, settings.bounds_to), settings.bounds_to)
        if compare(fmpq(count(n)), bound(n)) not in ((-1,) if strict else (-1, 0)):
            yield f"n = {n}: p(n) = {cell(count(n))}, and the bound is {cell(bound(n))}"
