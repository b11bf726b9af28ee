"""Nearly equal atoms, such as those of a converged EM, taken as one level with a proved error."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.many_atoms.atoms import Atoms

GAPS = (1e-2, 1e-3, 1e-4, 1e-6, 1e-9)  # between the logarithms of neighbouring groups
MAX_GROUPS = 100
SMALL_EXCESS, LARGE_EXCESS = 1e-4, 1.0  # in nats
_LOG_ERROR = 2.0**-49  # of a mean or a difference of logarithms x, relative to 1 + |x|


class Grouping(NamedTuple):
    """The atoms' log-probability is that under `levels` plus `shift`, or up to `excess` more."""

    levels: Distribution
    shift: arb
    excess: arb


def grouping(profile: Profile, atoms: Atoms) -> Grouping | None:
    """The coarsest one that is accurate, or else the most accurate; None if all are poor."""
    mass = atoms.continuous_mass
    if atoms.extremes() or not isinstance(mass, int | fmpq):
        return None
    logs, counts = atoms.descending
    error = (arb(np.abs(logs).max(initial=0)) + 1) * _LOG_ERROR
    chosen, least = None, arb(LARGE_EXCESS)
    for gap in GAPS:
        cuts = (np.flatnonzero(-np.diff(logs) > gap) + 1).tolist()
        if len(cuts) + 1 > min(MAX_GROUPS, len(logs) - 1) or least < SMALL_EXCESS:
            break
        groups = [slice(*ends) for ends in pairwise([0, *cuts, len(logs)])]
        spreads = [(arb(logs[g][0]) - logs[g][-1] + error, sum(counts[g])) for g in groups]
        if (excess := _excess(profile, spreads)) < least:
            chosen, least = groups, excess
    if chosen is None:
        return None
    levels = [(_geometric_mean(logs[g], counts[g]), sum(counts[g])) for g in chosen]
    total = sum(p * count for p, count in levels) + mass
    rescaled = Distribution.from_levels([(p / total, count) for p, count in levels], mass / total)
    return Grouping(rescaled, (arb(total).log() + arb(0, error.upper())) * profile.n, least)


def _excess(profile: Profile, spreads: list[tuple[arb, int]]) -> arb:
    """The largest sum of (count * spread)^2 / 8: the largest counts go to the widest groups."""
    excess, placed = arb(0), 0
    for spread, size in sorted(((spread.upper(), size) for spread, size in spreads), reverse=True):
        excess += spread**2 * sum(count**2 for count in profile.counts[placed : placed + size]) / 8
        placed += size
    return excess.upper()


def _geometric_mean(logs: np.ndarray, counts: list[int]) -> fmpq:
    mean = math.fsum(logs * np.array(counts, float)) / sum(counts)
    return arb(mean).exp().mid().fmpq()
