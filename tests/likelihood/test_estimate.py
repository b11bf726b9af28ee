"""The estimate that steers the search: its accuracy, and its slopes."""

import math

import numpy as np
import pytest
from flint import arb

from pmlexact import Profile
from pmlexact.likelihood.occupancy import pattern_weight
from pmlexact.likelihood.typical.estimate import estimate
from pmlexact.numbers import working_precision

PROFILE = Profile.parse("19,12,9,7,6,5^2,4^4,3^8,2^15,1^30")


def estimated(counts, masses):
    parts, symbols = np.array([*PROFILE.fingerprint.items()][::-1], float).T.copy()
    counts, masses, size = np.array(counts, float), np.array(masses, float), len(counts)
    shifts, slopes = np.append(-masses[:-1] / counts, 0), np.empty(2 * size + 1)
    tables = np.empty((len(parts), size + 1)), np.empty((size, size)), np.empty(size)
    return estimate(parts, symbols, counts, masses, shifts, *tables, slopes), slopes


@pytest.mark.parametrize(
    ("counts", "masses", "tolerance"),
    [
        ([70], [163, 0], 1e-7),
        ([64], [163, 0], 1e-7),
        ([50], [140, 23], 1e-5),
        ([5, 90], [50, 113, 0], 1e-5),
        ([5, 10**12], [50, 113, 0], 1e-5),
        ([1, 6, 90], [19, 45, 99, 0], 0.02),
        ([3, 12, 40], [40, 50, 60, 13], 0.02),
    ],
)
def test_the_estimate_is_close_and_exact_with_one_boundary(counts, masses, tolerance):
    with working_precision(100):
        means = [arb(mass) / count for mass, count in zip(masses, counts, strict=False)]
        exact = pattern_weight(PROFILE.counts, counts, means, arb(masses[-1])).log() - sum(masses)
    assert estimated(counts, masses)[0] == pytest.approx(float(exact), abs=tolerance)


@pytest.mark.parametrize("continuous", [0, 9])
def test_slopes_agree_with_differences(continuous):
    point, step = np.array([40, 50, 64, continuous, 4.3, 15.2, 70.6]), 1e-4
    _, slopes = estimated(point[4:], point[:4])
    for at, change in enumerate(np.eye(7) * step):
        up, down = (point * np.exp(sign * change) for sign in (1, -1))
        difference = estimated(up[4:], up[:4])[0] - estimated(down[4:], down[:4])[0]
        assert difference / (2 * step) == pytest.approx(slopes[at], abs=5e-4)


def test_too_few_atoms_give_no_value():
    assert not math.isfinite(estimated([5, 20], [50, 113, 0])[0])
