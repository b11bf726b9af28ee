"""How large a problem the solver takes on."""

from collections.abc import Sequence
from math import prod, sqrt

from pmlexact.core.profile import Profile
from pmlexact.support.errors import LimitError
from pmlexact.support.limits import about

MAX_DRAWS = 100_000
MAX_WALK = 4_000_000
MAX_EXPECTED_WALK = MAX_WALK // 4  # the search also tries shapes with one level more
LEVEL_WIDTH = 1.5  # three standard deviations of the square root of a count


def walk_size(parts: Sequence[int], counts: Sequence[int]) -> int:
    """The cells in the tables of one floating-point evaluation."""
    return len(counts) * prod(min(count, len(parts)) + 1 for count in counts)


def check_size(profile: Profile) -> None:
    """Refuse a profile whose likely shapes are too costly, before any work is done."""
    counts, top = [0], profile.counts[0]
    for part, symbols in sorted(profile.fingerprint.items(), reverse=True):
        if sqrt(top) - sqrt(part) > LEVEL_WIDTH:
            counts, top = [*counts, 0], part
        counts[-1] += symbols
    size = walk_size(profile.counts, counts)
    if size > MAX_EXPECTED_WALK:
        reason = (
            f"its {profile.symbols:,} symbols need about {len(counts)} levels, so each "
            f"likelihood would take about {about(size)} steps, past the limit of "
            f"{about(MAX_EXPECTED_WALK)}"
        )
    elif profile.n > MAX_DRAWS:
        reason = (
            f"n = {profile.n:,} is past the limit of {MAX_DRAWS:,}, and its probabilities would "
            f"have about {about(profile.n)} digits or more"
        )
    else:
        return
    raise LimitError(
        f"this profile is too large to solve: {reason}. A subsample of about 150 observations "
        "would work, or use an approximate PML method"
    )
