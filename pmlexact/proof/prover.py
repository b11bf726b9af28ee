"""From a candidate to a certificate, within a budget."""

import math
from dataclasses import replace

from flint import fmpq

from pmlexact import optimize
from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.probability import probability_enclosure, short_bound
from pmlexact.numbers import endpoints, working_precision
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import DUST, TAIL, Node
from pmlexact.proof.kernel.rounding import BITS
from pmlexact.proof.search import Search
from pmlexact.proof.verifier import verify
from pmlexact.results.solution import Solution
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import Stopped, clock

SEARCH_SHARE = 0.75  # of the time left; the rest is for the replay
FIRST_LOOKOUT = 2000  # nodes before the first look for a better distribution
QUICK_WORK = 400_000  # in the units of Search.work
MAX_NODES = 2_000_000  # keeps a certificate within the format's limits, and memory near 1 GB


def certify(
    goal: Certificate,
    deadline: float = math.inf,
    quick: bool = False,
    progress: Progress | None = None,
    effort: int = optimize.DEFAULT_EFFORT,
) -> Solution:
    """Find the steps that `goal` lacks, adopting any better distribution met on the way.

    If the `clock()` deadline or the budget of nodes, a small one if `quick`, comes
    first, it certifies an upper bound.
    """
    claim = Claim(goal.profile, goal.searched_support, goal.distribution)
    search, lookout, stopped = Search(claim), FIRST_LOOKOUT, None
    started = clock()
    while (case := search.highest()) is not None:
        if search.stuck or search.nodes >= MAX_NODES or (quick and search.work >= QUICK_WORK):
            stopped = Stopped.PRECISION_LIMIT if search.stuck else Stopped.NODE_BUDGET
        elif clock() - started > SEARCH_SHARE * (deadline - started):
            stopped = Stopped.TIME_LIMIT
        if search.nodes >= lookout or search.stuck:
            lookout *= 2
            if better := _better_near(claim, case.node, effort):
                claim = replace(claim, distribution=better)
                search, lookout, stopped = Search(claim), FIRST_LOOKOUT, None
                continue
        if stopped:
            goal = replace(goal, upper_bound=_probability_above(claim, case.survey.ceiling))
            break
        search.expand()
        if progress:
            progress("proving, nodes", search.nodes, None)
    if goal.max_support is not None and claim.distribution.support_size() > goal.max_support:
        return replace(verify(replace(goal, upper_bound=fmpq(1))), stopped=Stopped.SIZE_LIMIT)
    steps = () if goal.upper_bound == 1 else search.steps()
    found = replace(goal, distribution=claim.distribution, steps=steps)
    return replace(verify(found, progress), stopped=stopped)


def _probability_above(claim: Claim, ceiling: float) -> fmpq:
    """A decimal just above the probability that this value of G stands for."""
    with working_precision(BITS):
        bound = endpoints(ceiling / claim.scale)[1] * (1 + fmpq(1, 10**13))
    return short_bound(bound, 13)


def _better_near(claim: Claim, node: Node, effort: int) -> Distribution | None:
    profile = claim.profile
    found = optimize.improve(profile, _centre(profile, node), claim.max_support)
    held = probability_enclosure(profile, claim.distribution, BITS)
    same_counts = [k for _, k in found.levels] == [k for _, k in claim.distribution.levels]
    # Floats cannot rank a near tie, so another shape gets an exact comparison.
    if found.log_probability < float(held.log()) + (1e-13 if same_counts else -1e-12):
        return None
    rival = optimize.refine(profile, found, effort)
    return rival if probability_enclosure(profile, rival, BITS) > held else None


def _centre(profile: Profile, node: Node) -> optimize.Candidate:
    middle = node.box.mean(axis=1).tolist()
    levels, dust = [], 0.0
    for i, count in enumerate(node.counts.tolist()):
        mass = middle[i] / profile.n
        if count == DUST:
            dust = mass
        elif count == TAIL:
            z1, size = middle[i + 1], middle[i + 1] + middle[i + 2]
            atoms = max(round(z1 / size**2), 1)
            levels.append((mass * z1 / size / atoms, atoms))
            dust = mass * (1 - z1 / size)
        else:
            levels.append((mass / count, count))
    return optimize.Candidate(levels, dust)
