"""Lemma 3: a bound on the number of profiles, by compression."""

from collections.abc import Callable, Iterator

from flint import fmpq, fmpz

from pmlexact.core.partitions import profiles
from pmlexact.core.profile import Profile
from pmlexact.lecture import code
from pmlexact.lecture.bounds import Bound, compared_range, compression_bound, count, violations
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Real, compare, logarithm
from pmlexact.results.table import Table

Encoder = Callable[[Profile], str]


def examine(
    settings: Settings, bound: Bound = compression_bound, encode: Encoder = code.encode
) -> Evidence:
    checks = [
        check(
            "p(n) is strictly below the bound",
            compared_range(settings),
            violations(bound, settings, strict=True),
            as_written=True,
        ),
        check("p(n) is at most the bound", compared_range(settings), violations(bound, settings)),
        check(
            "From n = 2 it is strictly below",
            compared_range(settings, first=2),
            violations(bound, settings, strict=True, first=2),
        ),
        check(
            "Visiting the profiles one by one gives p(n) of them",
            f"every n <= {settings.enumerate_to}",
            _miscounts(settings),
        ),
        check(
            "Each profile is decoded from a word of at most 2 sqrt(n) log2(n) bits",
            f"every profile with n <= {settings.code_to}",
            _code_faults(settings, bound, encode),
        ),
    ]
    rows = [
        (n, count(n), (count(n) - 1).bit_length(), code.code_length(n), _bits_allowed(bound, n))
        for n in (1, 2, 3, 5, 10, 30, 70, 100, 1000)
    ]
    columns = ("n", "p(n)", "bits needed", "bits in our code", "bits allowed")
    return Evidence(
        checks,
        [
            Table(
                "The length of a word",
                columns,
                rows,
                note="A code gives each profile of n a word of bits. Any code needs log2(p(n)), "
                "and the lemma allows 2 sqrt(n) log2(n). Ours always lies between the two.",
            )
        ],
    )


def _bits_allowed(bound: Bound, n: int) -> Real:
    return logarithm(bound(n), 2)


def _miscounts(settings: Settings) -> Iterator[str]:
    from pmlexact.lecture.census import census  # loads numpy

    tallies = census(settings.enumerate_to, settings.progress)
    for n, (visited, largest_total) in enumerate(tallies, 1):
        if visited != count(n):
            yield f"n = {n}: {visited} were visited, and p(n) = {count(n)}"
        # The largest parts add up to the number of all parts, which has a formula of its own.
        if largest_total != sum(fmpz(j).divisor_sigma(0) * count(n - j) for j in range(1, n + 1)):
            yield f"n = {n}: the largest parts do not add up as they should"


def _code_faults(settings: Settings, bound: Bound, encode: Encoder) -> Iterator[str]:
    for n in range(1, settings.code_to + 1):
        settings.progress("encoding profiles", n - 1, settings.code_to)
        words = {profile: encode(profile) for profile in profiles(n)}
        longest = max(map(len, words.values()))
        if compare(fmpq(2**longest), bound(n)) not in (-1, 0):
            yield f"n = {n}: a word has {longest} bits"
        for profile, word in words.items():
            if (decoded := code.decode(word, n)) != profile:
                yield f"{profile} comes back as {decoded}"


CLAIM = Claim(
    "lemma-3",
    "Lemma 3: there are few profiles",
    "There are fewer than 2^(2 sqrt(n) log2(n)) profiles of length n.",
    examine,
    correction="There are at most 2^(2 sqrt(n) log2(n)) profiles of n, and fewer for n >= 2.",
    slips=(
        "The sentence that introduces the lemma promises a different bound, 2^(n log n).",
        "The proof's code does not fit its budget as described. It spends fractions of bits, "
        "gives n values to a slot that can hold any of 0 to n, and cannot tell where the large "
        "parts end. Ours omits the singletons, which n determines, and has a fixed number of "
        "slots for the large parts.",
    ),
)
