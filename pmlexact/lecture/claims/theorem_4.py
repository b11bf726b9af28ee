"""Theorem 4: maximum likelihood needs at most quadratically many samples."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, product
from math import prod
from statistics import median_low
from typing import Any

from flint import arb, fmpq

from pmlexact.core.partitions import profile_count
from pmlexact.core.profile import Profile
from pmlexact.estimation import grid
from pmlexact.lecture.claims.median_trick import half_fail
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Computed
from pmlexact.results.table import Plot, Table, cell
from pmlexact.support.limits import check_limit

BLOCK_SIZES = (1, 2, 4, 8, 16, 32, 64)
MAX_INVERSE_DELTA = 10**100
# The small case: three blocks of two draws, each estimating the support by the symbols it shows.
SYMBOLS, BLOCK, BLOCKS = 3, 2, 3

Draws = tuple[int, ...]


def examine(settings: Settings) -> Evidence:
    delta = settings.delta or fmpq(1, 10)
    check_limit("for Theorem 4, 1 / delta", (1 / delta).ceil(), MAX_INVERSE_DELTA)
    by_profile: dict[Profile, dict[Draws, int]] = defaultdict(dict)
    for draws in product(range(SYMBOLS), repeat=BLOCK * BLOCKS):
        seen = [len(set(draws[i : i + BLOCK])) for i in range(0, len(draws), BLOCK)]
        by_profile[Profile.from_sample(draws)][draws] = median_low(seen)
    covered = f"{BLOCKS} blocks of {BLOCK} draws on {SYMBOLS} symbols"
    checks = [
        check(
            "The median of the blocks' estimates is a function of the pooled profile",
            covered,
            _ambiguities(by_profile),
            as_written=True,
        ),
        check(
            "Its conditional median given the profile fails at most twice as often",
            f"{covered}, for every distribution in twelfths and every interval",
            _repair_faults(by_profile),
        ),
    ]
    rows = []
    for done, n in enumerate(BLOCK_SIZES):
        settings.progress("least number of blocks", done, len(BLOCK_SIZES))
        m = next(m for m in count(1, 2) if 2 * half_fail(m) * profile_count(n * m) < delta)
        rows.append((n, m, n * m, fmpq(m, n)))
    table = Table(
        f"The least odd m at which 2 p(nm) times the chance that half fail is below {delta}",
        ("n", "m", "samples", "nm / n^2"),
        rows,
        Plot(("samples",), "samples, nm", log_x=True, log_y=True),
        note="With so many blocks, Theorem 2 assures that PML reaches the goal. The samples "
        "grow like n^2, as the last column levels off.",
    )
    limit = Computed(lambda bits: 2 * arb.pi() ** 2 / (3 * arb(fmpq(5, 3)).log() ** 2))
    observation = f"The last column should tend to 2 pi^2 / (3 ln(5/3)^2) = {cell(limit)}."
    return Evidence(checks, [table], [observation])


def _ambiguities(by_profile: dict[Profile, dict[Draws, int]]) -> Iterator[str]:
    for profile, medians in by_profile.items():
        examples = {value: "".join("abc"[s] for s in draws) for draws, value in medians.items()}
        if len(examples) > 1:
            pairs = " but ".join(f"{word} gives {value}" for value, word in examples.items())
            yield f"both have the profile {profile}: {pairs}"


def _repair_faults(by_profile: dict[Profile, dict[Draws, int]]) -> Iterator[str]:
    # Given the profile, every pattern is equally likely under any distribution.
    repaired = {profile: median_low(medians.values()) for profile, medians in by_profile.items()}
    for distribution in grid(SYMBOLS, 12):
        atoms = [*distribution.probabilities, *[0] * SYMBOLS]
        before: dict[int, Any] = defaultdict(int)
        after: dict[int, Any] = defaultdict(int)
        for profile, medians in by_profile.items():
            for draws, value in medians.items():
                probability = prod(atoms[symbol] for symbol in draws)
                before[value] += probability
                after[repaired[profile]] += probability
        # With two possible values, an interval that matters excludes exactly one of them.
        for value in after:
            if after[value] > 2 * before[value]:
                yield f"{distribution}: the value {value} becomes over twice as likely"


CLAIM = Claim(
    "theorem-4",
    "Theorem 4: quadratically many samples suffice",
    "If some estimator reaches accuracy eps with n samples and a constant failure probability, "
    "then the PML plug-in reaches 2 eps with O(n^2) samples.",
    examine,
    terms=(
        (
            "block",
            "One of m independent samples of n draws. The estimator fails on each with "
            "probability at most 0.1.",
        ),
        ("pooled profile", "The profile of all nm draws together, which is what PML sees."),
    ),
    asymptotic=True,
    correction="Theorem 2 needs an estimator that sees only the profile of the whole sample, but "
    "the median also depends on how the draws fall into blocks. Replace it by its conditional "
    "median given that profile, which at most doubles the failure probability.",
)
