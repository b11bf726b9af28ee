"""The best distribution that can be found in a given time, with no proof."""

import math
from collections.abc import Sequence

from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.enclosure import Encloser, log_probability_bounds
from pmlexact.likelihood.probability import quick_value
from pmlexact.numbers import BITS, Enclosed, Formula, Real, working_precision
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.limits import check_size, is_small
from pmlexact.optimize.refinement import DEFAULT_EFFORT, refine, refinement_seconds, rounded
from pmlexact.optimize.searching import search
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import Stopped, clock

SEARCH_SHARE = 0.7  # of the time left; the rest is for refining, and for the probability
GRACE_SECONDS = 0.2  # a last step this short is never skipped
# The longest refinement that is worth its digits, for a small sample and for a large one.
SMALL_REFINEMENT_SECONDS, LARGE_REFINEMENT_SECONDS = 3.0, 0.3
_COMPARING_WIDTHS, _COMPARING_SECONDS, _TIE_BITS = (1e-2, 1e-6, 1e-12), 5.0, 256


def best_known(
    profile: Profile,
    max_support: int | None,
    deadline: float,
    progress: Progress | None = None,
    effort: int = DEFAULT_EFFORT,
    starts: Sequence[Distribution] = (),
) -> tuple[Distribution, Stopped | None]:
    """The distribution, and why work ended early if it did. `deadline` is `clock()`'s.

    The result is one of `starts`, which must be in the class, unless it is proved likelier.
    """
    check_size(profile)
    now = clock()
    search_deadline = now + SEARCH_SHARE * (deadline - now)
    candidate = search(
        profile, max_support, search_deadline, progress, [*map(Candidate.of, starts)]
    )
    seconds, stopped = refinement_seconds(profile, candidate), candidate.stopped
    if seconds > (SMALL_REFINEMENT_SECONDS if is_small(profile) else LARGE_REFINEMENT_SECONDS):
        found = rounded(candidate)
    elif seconds > max(deadline - clock(), GRACE_SECONDS):
        found, stopped = rounded(candidate), Stopped.TIME_LIMIT
    else:
        if progress:
            progress("refining", 0, None)
        found = refine(profile, candidate, effort)
    for start in starts:
        if not _is_likelier(profile, found, start, deadline):
            found = start
    return found, stopped


def _is_likelier(
    profile: Profile, ours: Distribution, theirs: Distribution, deadline: float
) -> bool:
    """Whether the first distribution can be proved the likelier."""
    for width in _COMPARING_WIDTHS:
        seconds = min(_COMPARING_SECONDS, max((deadline - clock()) / 4, GRACE_SECONDS / 2))
        low, high = log_probability_bounds(profile, ours, width, seconds)
        their_low, their_high = log_probability_bounds(profile, theirs, width, seconds)
        if low > their_high or high < their_low:
            return low > their_high
        if max(high - low, their_high - their_low) > 10 * width:
            return False
    balls = [Encloser(profile, each).within(_TIE_BITS, seconds) for each in (ours, theirs)]
    return balls[0] is not None and balls[1] is not None and balls[0] > balls[1]


def value_of(
    profile: Profile, distribution: Distribution, deadline: float, progress: Progress | None = None
) -> tuple[Real, Stopped | None]:
    """The profile's probability, to as many digits as are affordable, and what cut them short."""
    deadline = max(deadline + GRACE_SECONDS, clock()) + GRACE_SECONDS
    encloser = Encloser(profile, distribution, progress, deadline)
    value, stopped = quick_value(encloser), None
    if value is None:
        lower, upper = log_probability_bounds(profile, distribution, math.inf, max_seconds=0)
        with working_precision(BITS):
            value = Formula(arb.exp, Enclosed(arb(lower).union(arb(upper))))
        stopped = Stopped.SIZE_LIMIT
    return value, Stopped.TIME_LIMIT if encloser.ran_out_of_time else stopped
