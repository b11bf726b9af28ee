"""From a candidate to the steps of a certificate, within a budget."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.likelihood.probability import short_bound
from pmlexact.numbers import endpoints, working_precision
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import CONTINUOUS, TAIL, Node
from pmlexact.proof.kernel.rounding import BITS
from pmlexact.proof.search.tree import Search
from pmlexact.proof.steps import NO_STEPS, pack
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import Stopped, clock

SEARCH_SHARE = 0.75  # of the time left; the rest is for the replay
FIRST_LOOKOUT = 4000  # nodes before the first look for a better distribution
MAX_NODES = 2_000_000  # keeps a certificate within the format's limits, and memory under 2 GB
BOUND_DIGITS = 6  # an upper bound is rounded up to these, or to more if it is near the claim
BOUND_MARGIN = fmpq(1, 10**12)  # lets any checker confirm the highest open case

Levels = list[tuple[float, int]]
Improver = Callable[[Distribution, Levels, float], Distribution | None]
"""Given a distribution, and levels and continuous mass to start from: a likelier one, if any."""


class Attempt(NamedTuple):
    """A certificate that has yet to be verified, and why it claims only a bound, if it does."""

    certificate: Certificate
    stopped: Stopped | None


def attempt(
    goal: Certificate,
    improve: Improver,
    deadline: float = math.inf,
    most_work: float = math.inf,
    progress: Progress | None = None,
) -> Attempt:
    """Find the steps that `goal` lacks, adopting any better distribution met on the way.

    If the `clock` time `deadline` or `most_work` comes first, the steps prove an upper bound.
    """
    claim = Claim(goal.profile, goal.covered_support, goal.distribution)
    with np.errstate(all="ignore"):
        search, stopped = _run(claim, improve, deadline, most_work, progress)
    best = search.claim.distribution
    if goal.max_support is not None and best.support_size() > goal.max_support:
        return Attempt(replace(goal, upper_bound=fmpq(1)), Stopped.SIZE_LIMIT)
    case = search.highest()
    bound = None if case is None else _probability_above(search.claim, case.ceiling)
    steps = NO_STEPS if bound == 1 else pack(search.steps())
    return Attempt(replace(goal, distribution=best, steps=steps, upper_bound=bound), stopped)


def _run(
    claim: Claim, improve: Improver, deadline: float, most_work: float, progress: Progress | None
) -> tuple[Search, Stopped | None]:
    search, lookout, started = Search(claim), FIRST_LOOKOUT, clock()
    while (case := search.highest()) is not None:
        if search.nodes >= lookout or search.stuck:
            lookout *= 4
            start = _centre(claim.profile.n, case.node)
            if better := improve(search.claim.distribution, *start):
                search, lookout = Search(replace(claim, distribution=better)), FIRST_LOOKOUT
                continue
        if search.stuck:
            return search, Stopped.PRECISION_LIMIT
        if search.nodes >= MAX_NODES or search.work >= most_work:
            return search, Stopped.NODE_BUDGET
        if clock() - started > SEARCH_SHARE * (deadline - started):
            return search, Stopped.TIME_LIMIT
        search.expand()
        if progress:
            progress("proving, nodes", search.nodes, None)
    return search, None


def _probability_above(claim: Claim, ceiling: float) -> fmpq:
    """A short decimal just above the probability that this value of G stands for."""
    if not math.isfinite(ceiling):
        return fmpq(1)
    gap = max(ceiling / claim.value_floor - 1, float(BOUND_MARGIN))
    with working_precision(BITS):
        bound = endpoints(ceiling / claim.scale)[1] * (1 + BOUND_MARGIN)
    return short_bound(bound, max(BOUND_DIGITS, 3 - math.floor(math.log10(gap))))


def _centre(n: int, node: Node) -> tuple[Levels, float]:
    """A distribution from the middle of a node."""
    levels, continuous = [], 0.0
    for block in node.blocks():
        mass = (block.low + block.high) / 2 / n
        if block.count == CONTINUOUS:
            continuous = mass
        elif block.count == TAIL:  # as the one level and continuous mass that have its z1 and z2
            z1, z2 = (max(sum(ends) / 2, 1e-9) for ends in node.tail_rows()[:2])
            atoms = max(round(z1 / (z1 + z2) ** 2), 1)
            levels.append((mass * z1 / (z1 + z2) / atoms, atoms))
            continuous = mass * z2 / (z1 + z2)
        else:
            levels.append((mass / block.count, block.count))
    return levels, continuous
