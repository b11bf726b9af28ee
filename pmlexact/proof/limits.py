"""How large a proof by cases can be. This loads no compiled code."""

from pmlexact.core.profile import Profile
from pmlexact.support.limits import check_limit

MAX_N = 32  # the rounding argument is made up to here
MAX_BLOCKS = 14  # in a node, where a window counts twice
MAX_OPEN_CASES = 2000
MAX_SUPPORT = 10**6  # unless the optimum among all distributions fits
ADVICE = "`solve` gives the best known distribution, with a rigorous upper bound"


def is_provable(profile: Profile, max_support: int | None = None) -> bool:
    return profile.n <= MAX_N and (max_support or 0) <= MAX_SUPPORT


def check_provable(profile: Profile, max_support: int | None = None) -> None:
    check_limit("for a proof outside the proven families, n", profile.n, MAX_N, ADVICE)
    check_limit("for a proof, a maximum support that binds", max_support or 0, MAX_SUPPORT, ADVICE)
