"""How many atoms a maximiser can have (docs/proofs/few-atoms.md)."""

from pmlexact.core.profile import Profile

MAX_SYMBOLS = 5


def has_few_symbols(profile: Profile) -> bool:
    """Whether there are two to five symbols, at most one singleton, and a count above 2."""
    counts = profile.counts
    return 2 <= len(counts) <= MAX_SYMBOLS and counts[-2] > 1 and counts[0] > 2


def most_atoms(profile: Profile, max_support: int | None) -> int | None:
    """A bound on the support of every maximiser, or None if none is known."""
    if not has_few_symbols(profile):
        return max_support
    spare = (profile.symbols - 1) // 2 if 2 in profile.counts else 0
    most = profile.symbols + spare
    return most if max_support is None else min(most, max_support)
