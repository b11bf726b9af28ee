"""The best distribution that can be found in a given time, with no proof."""

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.optimize.limits import check_size
from pmlexact.optimize.refinement import DEFAULT_EFFORT, refine, refinement_seconds, rounded
from pmlexact.optimize.shapes import search
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import Stopped, clock

SEARCH_SHARE = 0.8  # of the time left; the rest is for refining
GRACE_SECONDS = 0.2  # a refinement this short is never skipped


def best_known(
    profile: Profile,
    max_support: int | None,
    deadline: float,
    progress: Progress | None = None,
    effort: int = DEFAULT_EFFORT,
) -> tuple[Distribution, Stopped | None]:
    """The distribution, and why work ended early if it did. `deadline` is `clock()`'s."""
    check_size(profile)
    now = clock()
    candidate = search(profile, max_support, now + SEARCH_SHARE * (deadline - now), progress)
    if refinement_seconds(profile, candidate) > max(deadline - clock(), GRACE_SECONDS):
        return rounded(candidate), Stopped.TIME_LIMIT
    if progress:
        progress("refining", 0, None)
    return refine(profile, candidate, effort), candidate.stopped
