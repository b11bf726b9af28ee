"""`pml()`: the profile maximum likelihood distribution."""

import numbers
import time

from pmlexact.core.errors import InputError
from pmlexact.core.probability import probability_value
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.core.progress import Progress
from pmlexact.core.rational import shown
from pmlexact.core.solution import Solution

DEFAULT_TIME_LIMIT = 60.0
SEARCH_SHARE = 0.8  # of the time limit; the rest is for refining
GRACE_SECONDS = 0.2  # a refinement this short is never skipped


def pml(
    profile: Profile,
    max_support: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Solution:
    """The distribution that makes the profile likeliest, on at most `max_support` symbols if given.

    After `time_limit` seconds (60 by default) it returns its best so far, and `stopped` says so.

    >>> pml(Profile.from_sample("abac")).distribution
    Distribution.uniform(5)
    """
    started = time.monotonic()
    profile = as_profile(profile)
    max_support = check_max_support(profile, max_support)
    seconds = DEFAULT_TIME_LIMIT if time_limit is None else time_limit
    if not (isinstance(seconds, numbers.Real) and seconds > 0):
        raise InputError(f"the time limit must be a positive number, not {shown(seconds)}")
    return _best_known(profile, max_support, started, float(seconds), progress)


def _best_known(
    profile: Profile,
    max_support: int | None,
    started: float,
    seconds: float,
    progress: Progress | None,
) -> Solution:
    from pmlexact import optimize  # loads numba

    optimize.check_size(profile)
    candidate = optimize.search(profile, max_support, started + SEARCH_SHARE * seconds, progress)
    stopped, remaining = candidate.stopped, started + seconds - time.monotonic()
    if optimize.refinement_seconds(profile, candidate) <= max(remaining, GRACE_SECONDS):
        if progress:
            progress("refining", 0, None)
        distribution = optimize.refine(profile, candidate, max_support)
    else:
        distribution, stopped = optimize.rounded(candidate), "time_limit"
    value = probability_value(profile, distribution)
    bound = optimize.upper_bound(profile)
    return Solution(profile, max_support, distribution, value, bound, stopped=stopped)
