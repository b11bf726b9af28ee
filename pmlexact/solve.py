"""`pml()`: the profile maximum likelihood distribution."""

import math
from dataclasses import replace

from pmlexact import atlas
from pmlexact.core.distribution import Distribution, as_distribution
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.proof.attempt import certain_solution, goal_for
from pmlexact.proof.kernel import limits
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import deadline_after
from pmlexact.support.text import counted

DEFAULT_TIME_LIMIT = 60.0


def pml(
    profile: Profile,
    max_support: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    start: Distribution | None = None,
) -> Solution:
    """The distribution that makes the profile likeliest, on at most `max_support` symbols if given.

    The atlas answers at once; beyond it, this tries a short proof. With `time_limit`, a proof may
    take all that time, also for a case that the atlas leaves unproved.
    At the limit (60 seconds by default) it returns its best so far, and `stopped` says so.
    The search also begins from `start`, an answer of your own, and never returns a worse one.

    >>> pml(Profile.from_sample("abac")).distribution
    Distribution.uniform(5)
    """
    deadline = deadline_after(time_limit, DEFAULT_TIME_LIMIT)
    profile = as_profile(profile)
    max_support = check_max_support(profile, max_support)
    starts = [] if start is None else [_checked_start(start, max_support)]
    solution = atlas.lookup(profile, max_support) or certain_solution(profile, max_support)
    if solution and solution.status == "proven":
        return solution
    bounds = [known.upper_bound for known in (solution, atlas.lookup(profile)) if known]
    if solution is None or time_limit is not None or starts:
        quick = time_limit is None
        solution = _search(profile, max_support, solution, starts, deadline, quick, progress)
    if solution.status == "proven":
        return solution
    return replace(solution, upper_bound=min([solution.upper_bound, *bounds]))


def _checked_start(start: Distribution, max_support: int | None) -> Distribution:
    start = as_distribution(start)
    if max_support is not None and start.support_size() > max_support:
        size = "continuous mass" if start.has_continuous_mass else counted(start.atom_count, "atom")
        raise InputError(f"the start has {size}, which max_support does not allow")
    return start


def _search(
    profile: Profile,
    max_support: int | None,
    known: Solution | None,
    starts: list[Distribution],
    deadline: float,
    quick: bool,
    progress: Progress | None,
) -> Solution:
    from pmlexact import optimize  # loads numba

    if known is None or starts:
        starts = [*starts, known.distribution] if known else starts
        distribution, stopped = optimize.best_known(
            profile, max_support, deadline, progress, starts=starts
        )
    else:
        distribution, stopped = known.distribution, None
    solution = None
    if stopped is None and limits.is_provable(profile):
        goal = goal_for(profile, max_support, distribution, deadline)
        if limits.is_provable(profile, goal.searched_support):
            from pmlexact.proof.prover import certify

            # A quick attempt has no deadline, so that compiling cannot change its result.
            solution = certify(goal, math.inf if quick else deadline, quick, progress)
    if solution is not None and solution.status == "proven":
        return solution
    bound = optimize.upper_bound(profile)
    if solution is None:
        value, cut_short = optimize.value_of(profile, distribution, deadline, progress)
        stopped = stopped or cut_short
        return Solution(profile, max_support, distribution, value, bound, stopped=stopped)
    return replace(solution, upper_bound=min(bound, solution.upper_bound))
