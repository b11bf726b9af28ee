"""Each atom picks a count at random. A table's sum is a constant times the chance of a match.

Doubles meet only +, -, * and /, whose errors IEEE 754 bounds. All else is done in balls.
"""

from typing import NamedTuple

import numpy as np
from flint import arb

from pmlexact.likelihood.many_atoms.table import Table

ROUNDING = 2.0**-52  # twice the relative error of one operation
NEGLIGIBLE_EXPONENT = -200.0  # a weight below exp of this is left out of the arrays
NEGLIGIBLE = 2.0**-100  # more than all such weights together, within the limits on size
EXP_ERROR = 2.0**-36  # bounds the error in the logarithm of a weight that `exp` computed
_HALVINGS = 10
_TAYLOR_DEGREE = 13


class Lottery(NamedTuple):
    """The chances of the picks. Columns are the counts of `table.quotas`."""

    table: Table
    tilts: np.ndarray
    log_constant: arb
    chances: np.ndarray
    """For each level and count, the chance that one atom picks it; 0 if that is negligible."""
    continuous: arb
    """The mean of the Poisson number of singletons that the continuous mass adds."""
    surprises: np.ndarray
    """For each count, a bound on -log(chance) for every level."""

    @property
    def sum_error(self) -> float:
        """Bounds the relative error in a sum over the atoms of one chance, or of two multiplied."""
        levels, counts = self.chances.shape
        return (levels + 2 * counts + 16) * ROUNDING


def lottery(table: Table, tilts: np.ndarray) -> Lottery:
    """The one in which an atom p picks the count a in proportion to p^a exp(tilt_a)."""
    assert tilts[0] == 0 and np.isfinite(tilts).all()
    exponents = table.log_powers + tilts
    likeliest = np.arange(len(exponents)), exponents.argmax(axis=1)
    peaks = exponents[likeliest]
    exponents -= peaks[:, None]
    kept = exponents >= NEGLIGIBLE_EXPONENT
    weights = np.zeros_like(exponents)
    weights[kept] = exp(exponents[kept])
    # The largest weight is exactly 1. The others are summed apart, as a huge level magnifies them.
    weights[likeliest] = 0
    rest = weights.sum(axis=1)
    weights[likeliest] = 1
    weights /= 1 + rest[:, None]

    spread = sum(k * arb(r).log1p() for k, r in zip(table.counts, rest.tolist(), strict=True))
    constant = spread * arb(1, len(tilts) * ROUNDING)
    constant += sum(k * arb(peak) for k, peak in zip(table.counts, peaks.tolist(), strict=True))
    constant -= sum(q * arb(t) for q, t in zip(table.quotas.values(), tilts.tolist(), strict=True))
    continuous = arb(0)
    if table.continuous_mass is not None:
        continuous = table.continuous_mass * arb(tilts[1]).exp()
    likely_seen = sum(k for k, at in zip(table.counts, likeliest[1].tolist(), strict=True) if at)
    constant += continuous + arb(0, _weight_error(table, tilts, likely_seen).upper())
    surprises = -exponents.min(axis=0) * (1 + 4 * ROUNDING) + len(tilts).bit_length() + 1
    return Lottery(table, tilts, constant, weights, continuous, surprises)


def _weight_error(table: Table, tilts: np.ndarray, likely_seen: int) -> arb:
    """How far the rounding of the weights can move the logarithm of any one term."""
    largest_log = arb(np.abs(table.logs).max()) + 1
    in_exponents = sum(
        quota * (count * largest_log + abs(tilt))
        for (count, quota), tilt in zip(table.quotas.items(), tilts.tolist(), strict=True)
    )
    inexact_weights = sum(table.fingerprint.values()) + likely_seen
    return in_exponents * (8 * ROUNDING) + arb(inexact_weights) * EXP_ERROR + NEGLIGIBLE


def exp(exponents: np.ndarray) -> np.ndarray:
    """For exponents from `NEGLIGIBLE_EXPONENT` to 0. numpy's own states no bound on its error."""
    small = exponents * -(2.0**-_HALVINGS)
    series = np.ones_like(small)
    for degree in range(_TAYLOR_DEGREE, 0, -1):
        series *= small
        series /= degree
        series += 1
    for _ in range(_HALVINGS):
        series *= series
    return 1 / series
