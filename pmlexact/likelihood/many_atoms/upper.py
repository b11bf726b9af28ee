"""From above: the picks vary, so no one fingerprint can be very likely."""

import math

import numpy as np
from flint import arb

from pmlexact.likelihood.many_atoms.lottery import NEGLIGIBLE, ROUNDING, Lottery


def log_upper_bound(lottery: Lottery) -> arb:
    """A ball whose upper end is at least the logarithm of the table's sum."""
    couplings = _couplings(lottery)
    bound = lottery.log_constant
    for _ in range(len(couplings) - 1):
        couplings[couplings < NEGLIGIBLE] = 0  # so that no product underflows
        np.fill_diagonal(couplings, 0)
        weakest = couplings.sum(axis=1).argmin()
        others = np.arange(len(couplings)) != weakest
        links = couplings[weakest, others]
        couplings = couplings[np.ix_(others, others)]
        if links.any():
            variance = sum(map(arb, links[links > 0].tolist()), arb(0))
            peak = variance.bessel_i(0, scaled=True)
            bound += peak.log()
            passed_on = _below(variance.bessel_i(1, scaled=True) / (variance * peak))
            couplings = (couplings + np.outer(links, links) * passed_on) * (1 - 4 * ROUNDING)
    return bound


def _couplings(lottery: Lottery) -> np.ndarray:
    """Lower bounds on minus the covariance of the numbers of picks of each two counts."""
    couplings = lottery.chances.T @ (lottery.chances * lottery.table.sizes[:, None])
    if lottery.table.continuous_mass is not None:
        couplings[0, 1] += _below(lottery.continuous)
    above_diagonal = np.triu(couplings, 1) * (1 - lottery.sum_error)
    return above_diagonal + above_diagonal.T


def _below(positive: arb) -> float:
    """A double from 0 to the number."""
    return max(0.0, math.nextafter(float(positive.lower()), 0))
