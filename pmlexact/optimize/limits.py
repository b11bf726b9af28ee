"""Which search suits a profile, and how large a one the solver takes on."""

from collections.abc import Sequence
from math import prod

from pmlexact.core.profile import Profile
from pmlexact.optimize.blocks import Block
from pmlexact.optimize.moves import grouped
from pmlexact.support.limits import check_limit

MAX_DRAWS = 10**6
MAX_LEVELS = 50
MAX_WALK = 4_000_000
SMALL_SYMBOLS, SMALL_WALK = 50, 5000
LEVEL_WIDTH = 1.5  # three standard deviations of the square root of a count
_SUBSAMPLE_MARGIN = 0.75  # a real subsample is more spread out, and its size is rounded


def walk_size(parts: Sequence[int], counts: Sequence[int]) -> int:
    """The cells in the tables of one exact floating-point evaluation."""
    return len(counts) * prod(min(count, len(parts)) + 1 for count in counts)


def likely_counts(profile: Profile, share: float = 1.0) -> list[int]:
    """About how many of the symbols seen each level of the best shape will have.

    With `share`, only that much of each count is kept.
    """
    seen = (Block(part * share, symbols) for part, symbols in profile.fingerprint.items())
    return [level.atoms for level in grouped(seen, LEVEL_WIDTH)]


def is_small(profile: Profile) -> bool:
    """Whether the search can afford an exact likelihood at every step."""
    few_symbols = profile.symbols <= SMALL_SYMBOLS
    return few_symbols and walk_size(profile.counts, likely_counts(profile)) <= SMALL_WALK


def check_size(profile: Profile) -> None:
    """Refuse a profile that is too large, before any work is done."""
    levels = len(likely_counts(profile))
    if profile.n <= MAX_DRAWS and levels <= MAX_LEVELS:
        return
    share = min(1.0, MAX_DRAWS / profile.n)
    while len(likely_counts(profile, share)) > MAX_LEVELS * _SUBSAMPLE_MARGIN:
        share *= 0.8
    draws = int(float(f"{share * profile.n:.1g}"))
    advice = f"Solve a random subsample of about {draws:,} observations"
    check_limit("the sample size", profile.n, MAX_DRAWS, advice)
    check_limit("the number of levels that these counts need", levels, MAX_LEVELS, advice)
