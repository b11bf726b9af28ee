"""The search in floats: by exact likelihoods on small samples, and by estimates on large ones."""

import math
from collections.abc import Sequence

import numpy as np

from pmlexact.core.profile import Profile
from pmlexact.likelihood.routes import pattern_count_ball
from pmlexact.numbers import working_precision
from pmlexact.optimize.blocks import RARE, Block, OutOfTime, Start
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.large.search import LargeSearch
from pmlexact.optimize.limits import is_small, walk_size
from pmlexact.optimize.moves import grouped
from pmlexact.optimize.shapes import SmallSearch
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import Stopped

ROOMY = 10  # symbols allowed for each one seen, past which a limit on the support may not bind
MAX_COUNTING_WALK = 20_000
MANY_LEVELS, CLOSE_LEVELS = 12, 0.5  # a start with more has those this close, in root mean, joined


def search(
    profile: Profile,
    max_support: int | None = None,
    deadline: float | None = None,
    progress: Progress | None = None,
    starts: Sequence[Candidate] = (),
) -> Candidate:
    """The likeliest distribution that can be found by `deadline`, a `clock()` reading.

    The search also begins from each of `starts`.
    """
    if profile.symbols == 1:
        return Candidate([(1.0, 1)], 0.0, 0.0)
    if profile.counts[0] == 1:  # one continuous mass, or as many equal atoms as are allowed
        return _all_singletons(profile.n, max_support)
    deadline = math.inf if deadline is None else deadline
    if max_support is not None and max_support > ROOMY * profile.symbols:
        free = search(profile, None, deadline, progress, starts)
        if free.fits(max_support):
            return free
        starts = [free, *starts]
    with np.errstate(all="ignore"):
        state = (SmallSearch if is_small(profile) else LargeSearch)(profile, max_support, progress)
        given = [start for each in starts if (start := _admitted(state, each))]
        try:
            stopped = state.run(given, deadline)
            if isinstance(state, LargeSearch) and _needs_exact_count(profile, state.best.point):
                found, state = state.best.point, SmallSearch(profile, max_support, progress)
                state.count_last_level(found, deadline)
        except OutOfTime:
            stopped = Stopped.TIME_LIMIT
    return _candidate(profile, state.best.point, state.best.value, stopped)


def improve(profile: Profile, start: Candidate, max_support: int | None = None) -> Candidate:
    """Search from `start`, which need not be sorted, normalised or stationary."""
    if is_small(profile) and profile.symbols > 1 and profile.counts[0] > 1:
        state = SmallSearch(profile, max_support, None)
        if admitted := _admitted(state, start):
            with np.errstate(all="ignore"):
                state.fit(admitted)
                state.explore()
            return _candidate(profile, state.best.point, state.best.value, None)
    return search(profile, max_support, starts=[start])


def _needs_exact_count(profile: Profile, point: Start) -> bool:
    """Whether the last level's atoms are too rare for estimates to count, and exact sums can."""
    cheap = walk_size(profile.counts, point.shape[0]) <= MAX_COUNTING_WALK
    return cheap and point.blocks[-1].mean < RARE and point.blocks[-1].atoms > profile.symbols


def _all_singletons(n: int, max_support: int | None) -> Candidate:
    if max_support is None:
        return Candidate([], 1.0, 0.0)
    log_probability = math.fsum(math.log1p(-taken / max_support) for taken in range(n))
    return Candidate([(1 / max_support, max_support)], 0.0, log_probability)


def _admitted(state: SmallSearch | LargeSearch, start: Candidate) -> Start | None:
    n = state.problem.n
    blocks = [Block(value * n, count) for value, count in start.levels]
    if len(blocks) > MANY_LEVELS:
        blocks = grouped(blocks, CLOSE_LEVELS)
    return state.problem.admit(blocks, start.continuous_mass * n)


def _candidate(profile: Profile, point: Start, value: float, stopped: Stopped | None) -> Candidate:
    total = sum(point.masses)
    with working_precision(96):
        log_patterns = float(pattern_count_ball(profile).log())
    return Candidate(
        [(block.mean / total, block.atoms) for block in sorted(point.blocks, reverse=True)],
        point.continuous / total,
        value + total - profile.n * math.log(total) + log_patterns,
        stopped,
    )
