"""The two families whose optimum has a formula (docs/proofs/families.md)."""

from flint import arb, fmpq

from pmlexact.core.profile import Profile
from pmlexact.numbers import Computed, sign
from pmlexact.proof.families.support import most_atoms


def has_nearly_equal_counts(profile: Profile, max_support: int | None) -> bool:
    """Whether the lemmas show that the only maximiser is uniform."""
    largest, least = profile.counts[0], profile.counts[-1]
    if largest == 1 and (max_support is None or profile.symbols == 1):
        return False
    allowance = 0 if most_atoms(profile, max_support) == profile.symbols else 2
    return (largest - least) ** 2 <= largest + least - allowance


def one_more_atom_helps(profile: Profile, atoms: int) -> bool:
    """Whether the uniform distribution on `atoms` + 1 beats that on `atoms`. They never tie."""
    n, m = profile.n, profile.symbols
    if atoms < m or n == m:
        return True

    def log_ratio(_: int) -> arb:
        return arb(fmpq(m, atoms + 1 - m)).log1p() - n * arb(fmpq(1, atoms)).log1p()

    return sign(Computed(log_ratio)) > 0


def is_best_uniform(profile: Profile, max_support: int | None, atoms: int) -> bool:
    """Whether no other uniform distribution in the class is as good as that on `atoms`."""
    return (
        (max_support is None or atoms <= max_support)
        and one_more_atom_helps(profile, atoms - 1)
        and (atoms == max_support or not one_more_atom_helps(profile, atoms))
    )


def has_one_repeated_symbol(profile: Profile, max_support: int | None) -> bool:
    """Whether the lemmas show that the only maximiser is one atom and continuous mass."""
    counts = profile.counts
    return max_support is None and len(counts) >= 3 and counts[0] >= 3 and counts[1] == 1
