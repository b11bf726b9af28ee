"""`pml()` and `prove()`: the one place that joins the atlas, the optimiser and the provers.

The optimiser and the search for steps load numba, so they are imported only when they are needed.
"""

import math
from dataclasses import replace
from functools import partial

from pmlexact import atlas
from pmlexact.core.distribution import Distribution, as_distribution
from pmlexact.core.partitions import profile_count
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.limits import check_provable, is_provable
from pmlexact.proof.validity import is_certain
from pmlexact.proof.verifier import verify
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import deadline_after
from pmlexact.support.text import counted

SOLVE_TIME_LIMIT, PROVE_TIME_LIMIT = 60.0, 600.0
QUICK_WORK = 150_000  # what `pml()` spends on a proof by default, in the units of `Search.work`
QUICK_TABLE_SIZE = 200_000  # sub-profiles times monomials, past which it tries none
ALWAYS_EXACT_UP_TO = 14  # to this n, `prove()` spends seconds if need be on an exact distribution
DIRECT_SUPPORT = 7  # up to here, a level for each atom is quicker than a proof among all
FAMILY_EXACT_UP_TO = 100  # past this n, a family's irrational optimum is given by its digits


def pml(
    profile: Profile,
    max_support: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    start: Distribution | None = None,
) -> Solution:
    """The distribution that makes the profile likeliest, on at most `max_support` symbols if given.

    The atlas and the proven families answer at once; beyond them, this tries a short proof. With
    `time_limit`, a proof may take all that time, also for a case that the atlas leaves unproved.
    At the limit (60 seconds by default) it returns its best so far, and `stopped` says so.
    The search also begins from `start`, an answer of your own, and never returns a worse one.

    >>> pml(Profile.from_sample("abac")).distribution
    Distribution.uniform(5)
    """
    deadline = deadline_after(time_limit, SOLVE_TIME_LIMIT)
    profile = as_profile(profile)
    max_support = check_max_support(profile, max_support)
    starts = [] if start is None else [_checked_start(start, max_support)]
    solution = (
        atlas.lookup(profile, max_support)
        or _certain(profile, max_support)
        or _by_family(profile, max_support, deadline)
    )
    if solution and solution.status == "proven":
        return solution
    bounds = [known.upper_bound for known in (solution, atlas.lookup(profile)) if known]
    if solution is None or time_limit is not None or starts:
        quick = time_limit is None
        solution = _search(profile, max_support, solution, starts, deadline, quick, progress)
    if solution.status == "proven":
        return solution
    return replace(solution, upper_bound=min([solution.upper_bound, *bounds]))


def prove(
    profile: Profile,
    max_support: int | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    by_cases: bool = False,
) -> Solution:
    """Search afresh for the PML distribution and a proof. `.certificate` holds the file's bytes.

    After `time_limit` seconds (600 by default) the status is `best_known`, and the certificate
    proves the upper bound that was reached. With `by_cases`, no family's lemmas are used.
    """
    deadline = deadline_after(time_limit, PROVE_TIME_LIMIT)
    profile = as_profile(profile)
    max_support = check_max_support(profile, max_support)
    full_effort = profile.n <= ALWAYS_EXACT_UP_TO
    if solution := _certain(profile, max_support):
        return solution
    if not by_cases and (solution := _by_family(profile, max_support, deadline, full_effort)):
        return solution
    check_provable(profile)

    from pmlexact import optimize

    effort = _effort(full_effort)
    distribution, _ = optimize.best_known(profile, max_support, deadline, progress, effort)
    goal = _goal(profile, max_support, distribution, deadline)
    check_provable(profile, goal.covered_support)
    return _by_cases(goal, effort, deadline, math.inf, progress)


def _checked_start(start: Distribution, max_support: int | None) -> Distribution:
    start = as_distribution(start)
    if max_support is not None and start.support_size() > max_support:
        size = "continuous mass" if start.has_continuous_mass else counted(start.atom_count, "atom")
        raise InputError(f"the start has {size}, which max_support does not allow")
    return start


def _effort(full: bool) -> int:
    from pmlexact import optimize

    return optimize.FULL_EFFORT if full else optimize.DEFAULT_EFFORT


def _certain(profile: Profile, max_support: int | None) -> Solution | None:
    """The solution of a profile that some distribution of the class makes certain."""
    limit = max_support or math.inf
    for distribution in (Distribution([1]), Distribution([], continuous_mass=1)):
        if is_certain(profile, distribution) and distribution.support_size() <= limit:
            return verify(Certificate(profile, max_support, distribution))
    return None


def _by_family(
    profile: Profile, max_support: int | None, deadline: float, full_effort: bool = False
) -> Solution | None:
    """By a family's lemmas: for the class itself, or for all distributions if the optimum fits."""
    from pmlexact.proof.families.finding import find

    for covered in dict.fromkeys((max_support, None)):
        if not (found := find(profile, covered, deadline)):
            continue
        distribution, evidence = found
        if distribution.support_size() > (max_support or math.inf):
            return None
        if not distribution.is_exact and profile.n <= FAMILY_EXACT_UP_TO:
            distribution = _exact_if_cheap(profile, distribution, _effort(full_effort))
        among_all = covered != max_support
        return verify(
            Certificate(profile, max_support, distribution, among_all=among_all, family=evidence)
        )
    return None


def _exact_if_cheap(profile: Profile, point: Distribution, effort: int) -> Distribution:
    from pmlexact import optimize
    from pmlexact.optimize.rivals import agree

    refined = optimize.refine(profile, optimize.Candidate.of(point), effort)
    is_same = refined.is_exact and agree(refined, point)
    return refined if is_same else point


def _goal(
    profile: Profile, max_support: int | None, distribution: Distribution, deadline: float
) -> Certificate:
    """The claim to prove. A large limit on the support is dropped if it seems not to bind."""
    from pmlexact import optimize

    among_all = False
    if max_support is not None and max_support > max(distribution.atom_count, DIRECT_SUPPORT):
        among_all = optimize.search(profile, None, deadline).fits(max_support)
    return Certificate(profile, max_support, distribution, among_all=among_all)


def _by_cases(
    goal: Certificate, effort: int, deadline: float, most_work: float, progress: Progress | None
) -> Solution:
    from pmlexact.optimize.rivals import likelier_near
    from pmlexact.proof.search.prover import attempt

    improve = partial(likelier_near, goal.profile, goal.covered_support, effort)
    certificate, stopped = attempt(goal, improve, deadline, most_work, progress)
    return replace(verify(certificate, progress), stopped=stopped)


def _may_be_quick(profile: Profile) -> bool:
    """Whether one bound is cheap enough for a short proof to have a chance."""
    sub_profiles = math.prod(symbols + 1 for symbols in profile.fingerprint.values())
    return sub_profiles * profile_count(profile.n) <= QUICK_TABLE_SIZE


def _search(
    profile: Profile,
    max_support: int | None,
    known: Solution | None,
    starts: list[Distribution],
    deadline: float,
    quick: bool,
    progress: Progress | None,
) -> Solution:
    from pmlexact import optimize

    bound, tries_proof = None, is_provable(profile) and (not quick or _may_be_quick(profile))
    if not tries_proof:
        optimize.check_size(profile)
        bound = optimize.upper_bound(profile)  # first, so that it counts against the deadline
    if known is None or starts:
        starts = [*starts, known.distribution] if known else starts
        distribution, stopped = optimize.best_known(
            profile, max_support, deadline, progress, starts=starts
        )
    else:
        distribution, stopped = known.distribution, None
    solution = None
    if stopped is None and tries_proof:
        goal = _goal(profile, max_support, distribution, deadline)
        if is_provable(profile, goal.covered_support):
            # A quick attempt has no deadline, so that its result is the same on every run.
            until, work = (math.inf, QUICK_WORK) if quick else (deadline, math.inf)
            solution = _by_cases(goal, optimize.DEFAULT_EFFORT, until, work, progress)
    if solution is not None and solution.status == "proven":
        return solution
    bound = bound or optimize.upper_bound(profile)
    if solution is None:
        value, cut_short = optimize.value_of(profile, distribution, deadline, progress)
        stopped = stopped or cut_short
        return Solution(profile, max_support, distribution, value, bound, stopped=stopped)
    return replace(solution, upper_bound=min(bound, solution.upper_bound))
