"""`prove()`: find a PML distribution afresh and prove it."""

import math

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.kernel.limits import check_provable, is_certain
from pmlexact.proof.verifier import verify
from pmlexact.results.solution import Solution
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import deadline_after

DEFAULT_TIME_LIMIT = 600.0
DIRECT_SUPPORT = 6  # up to here, explicit atoms are quicker than a proof among all distributions
EXACT_UP_TO = 14  # to this n, spend seconds if need be on making the distribution exact


def certain_solution(profile: Profile, max_support: int | None) -> Solution | None:
    """The solution of a profile that some distribution of the class makes certain."""
    limit = max_support or math.inf
    for distribution in (Distribution([1]), Distribution([], continuous_mass=1)):
        if is_certain(profile, distribution) and distribution.support_size() <= limit:
            return verify(Certificate(profile, max_support, distribution))
    return None


def goal_for(
    profile: Profile, max_support: int | None, distribution: Distribution, deadline: float
) -> Certificate:
    """The claim to prove. A large limit on the support is dropped if it seems not to bind."""
    from pmlexact import optimize

    among_all = False
    if max_support is not None and max_support > DIRECT_SUPPORT:
        among_all = optimize.search(profile, None, deadline).fits(max_support)
    return Certificate(profile, max_support, distribution, among_all=among_all)


def prove(
    profile: Profile,
    max_support: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Search afresh for the PML distribution and a proof. `.certificate` holds the file's bytes.

    After `time_limit` seconds (600 by default) the status is `best_known`, and the certificate
    proves the upper bound that was reached.
    """
    deadline = deadline_after(time_limit, DEFAULT_TIME_LIMIT)
    profile = as_profile(profile)
    max_support = check_max_support(profile, max_support)
    if solution := certain_solution(profile, max_support):
        return solution
    check_provable(profile)

    from pmlexact import optimize  # loads numba
    from pmlexact.proof.prover import certify

    effort = optimize.FULL_EFFORT if profile.n <= EXACT_UP_TO else optimize.DEFAULT_EFFORT
    distribution, _ = optimize.best_known(profile, max_support, deadline, progress, effort)
    goal = goal_for(profile, max_support, distribution, deadline)
    check_provable(profile, goal.searched_support)
    return certify(goal, deadline, progress=progress, effort=effort)
