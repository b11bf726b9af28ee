"""The probability of a profile is the sum over the sequences that have it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

from pmlexact.core.partitions import profiles
from pmlexact.core.polynomial import monomial_terms, power_sum_terms
from pmlexact.core.profile import Profile
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.settings import Settings

Polynomial = Callable[[Profile, int], Iterable[tuple[Any, Any]]]


def examine(settings: Settings, polynomial: Polynomial = monomial_terms) -> Evidence:
    size, listed, largest = settings.alphabet, settings.sequences_to, settings.up_to
    checks = [
        check(
            "The polynomial of each profile equals the sum over its sequences, term by term",
            f"every sequence with n <= {listed} on {size} symbols",
            (fault for n in range(1, listed + 1) for fault in _mismatches(n, size, polynomial)),
        ),
        check(
            "The probabilities of the profiles of n sum to 1 identically",
            f"n <= {largest}, in power sums, so for any support",
            (f"n = {n}" for n in range(1, largest + 1) if _total(n) != {((1, n),): 1}),
        ),
    ]
    return Evidence(checks)


def _mismatches(n: int, size: int, polynomial: Polynomial) -> Iterator[str]:
    symbols = range(size)
    monomials = Counter(tuple(map(draws.count, symbols)) for draws in product(symbols, repeat=n))
    sums: dict[Profile, dict[tuple[int, ...], int]] = defaultdict(dict)
    for exponents, sequences in monomials.items():
        sums[Profile(exponents)][exponents] = sequences
    for profile in profiles(n):
        claimed = {tuple(exponents): factor for exponents, factor in polynomial(profile, size)}
        for exponents in claimed.keys() | sums[profile].keys():
            ours, theirs = sums[profile].get(exponents, 0), claimed.get(exponents, 0)
            if ours != theirs:
                yield f"{profile}: {ours} sequences have the counts {exponents}, not {theirs}"


def _total(n: int) -> dict[Any, Any]:
    """The sum of all the polynomials, keyed by pairs of a power sum and its exponent."""
    total: dict[Any, Any] = defaultdict(int)
    for profile in profiles(n):
        orders, terms = power_sum_terms(profile)
        for exponents, factor in terms:
            pairs = zip(orders, exponents, strict=True)
            total[tuple(sorted(pair for pair in pairs if pair[1]))] += factor
    return {monomial: factor for monomial, factor in total.items() if factor}


CLAIM = Claim(
    "profile-probability",
    "The probability of a profile",
    "The probability of a profile is the sum of the probabilities of the sequences that have it.",
    examine,
    terms=(("power sum", "The sum over all symbols of one power of their probabilities."),),
    slips=(
        "The lecture writes a profile as a set. It is the multiset of the non-zero counts: as "
        "sets, 2,2,1 and 2,1,1,1 would be the same.",
    ),
)
