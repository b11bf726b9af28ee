"""What a proof can be about, and how large it can be. This loads no compiled code."""

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.support.errors import LimitError

MAX_N = 32  # the rounding argument is made up to here
MAX_BLOCKS = 10
MAX_DEPTH = 2000

Step = tuple[str, tuple[int, ...]]  # a rule's letter and its arguments


def is_certain(profile: Profile, distribution: Distribution) -> bool:
    """Whether the distribution gives the profile probability 1, which needs no search."""
    one_atom = distribution.atom_count == 1 and not distribution.has_continuous_mass
    all_dust = distribution.atom_count == 0
    return (
        profile.n == 1
        or (profile.symbols == 1 and one_atom)
        or (profile.counts[0] == 1 and all_dust)
    )


def is_provable(profile: Profile, max_support: int | None = None) -> bool:
    return profile.n <= MAX_N and (max_support is None or max_support <= MAX_BLOCKS)


def check_provable(profile: Profile, max_support: int | None = None) -> None:
    if not is_provable(profile):
        raise LimitError(
            f"n = {profile.n:,} is past the prover's limit of {MAX_N}; "
            "`solve` gives the best known distribution with a rigorous upper bound"
        )
    if not is_provable(profile, max_support):
        raise LimitError(
            f"a maximum support of {max_support:,} is past the prover's limit of {MAX_BLOCKS}, "
            "unless the optimum among all distributions fits it; "
            "`solve` gives the best known distribution with a rigorous upper bound"
        )
