"""`pml()`: the profile maximum likelihood distribution."""

from dataclasses import replace

from pmlexact.core.probability import probability_value
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.core.progress import Progress
from pmlexact.core.solution import Solution
from pmlexact.proof import limits
from pmlexact.proof.attempt import certain_solution, deadline_after, goal_for

DEFAULT_TIME_LIMIT = 60.0


def pml(
    profile: Profile,
    max_support: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Solution:
    """The distribution that makes the profile likeliest, on at most `max_support` symbols if given.

    Beyond the atlas it tries a short proof, or with `time_limit` one that may take all that time.
    At the limit (60 seconds by default) it returns its best so far, and `stopped` says so.

    >>> pml(Profile.from_sample("abac")).distribution
    Distribution.uniform(5)
    """
    deadline = deadline_after(time_limit, DEFAULT_TIME_LIMIT)
    profile = as_profile(profile)
    max_support = check_max_support(profile, max_support)
    known = certain_solution(profile, max_support)
    if known and known.status == "proven":
        return known

    from pmlexact import optimize  # loads numba

    distribution, stopped = optimize.best_known(profile, max_support, deadline, progress)
    solution = None
    if stopped is None and limits.is_provable(profile):
        goal = goal_for(profile, max_support, distribution, deadline)
        if limits.is_provable(profile, None if goal.among_all else max_support):
            from pmlexact.proof.prover import certify

            solution = certify(goal, deadline, quick=time_limit is None, progress=progress)
    if solution is not None and solution.status == "proven":
        return solution
    bound = optimize.upper_bound(profile)
    if solution is None:
        value = probability_value(profile, distribution)
        return Solution(profile, max_support, distribution, value, bound, stopped=stopped)
    return replace(solution, upper_bound=min(bound, solution.upper_bound))
