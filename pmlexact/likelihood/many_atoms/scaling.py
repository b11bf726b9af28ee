"""A search in floats for the tilts under which each count is expected as often as it was seen.

Nothing here is trusted: other tilts only give wider bounds.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pmlexact.likelihood.many_atoms.table import Table

MAX_STEPS = 200
SETTLED = 1e-11  # the relative error in each count's expected number
NOISE = 1e-14  # the relative rounding error of the objective
COLD_DAMPING, WARM_DAMPING, LEAST_DAMPING = 1e-3, 1e-7, 1e-13
LEAST_BINNED = 500  # fewer levels are quick as they are
BINS_PER_DEVIATION = 25  # of an atom's count
LEAST_EXPONENT = -300.0  # lower ones would give subnormal products, which are slow


class _Point(NamedTuple):
    tilts: np.ndarray
    objective: float
    noise: float
    chances: np.ndarray
    continuous: float
    expected: np.ndarray


def balancing_tilts(table: Table, start: np.ndarray | None = None) -> np.ndarray:
    """One tilt for each count, the first being 0. They minimise a convex function."""
    if len(table.quotas) == 1:
        return np.zeros(1)
    wanted = np.array(list(table.quotas.values())[1:], float)
    damping = WARM_DAMPING
    if start is None:
        coarse = _in_bins(table)
        is_far_smaller = len(table.logs) > LEAST_BINNED + 2 * len(coarse.logs)
        if is_far_smaller:
            start = balancing_tilts(coarse)
        else:
            start, damping = _sorted_matching(table), COLD_DAMPING
    point = _evaluate(table, start - start[0])
    for _ in range(MAX_STEPS):
        ratios = np.log(wanted / point.expected)
        error = np.abs(ratios).max()
        if error < SETTLED * (1 + np.abs(point.tilts).max() / 1000):
            break
        if error > 1:  # Newton's method would gain only one nat a step; Sinkhorn's always descends
            point = _evaluate(table, point.tilts + np.append(0, ratios))
        curvature = _covariance(table, point) + np.diag(damping * wanted)
        step = np.linalg.solve(curvature, wanted - point.expected)
        trial = _evaluate(table, point.tilts + np.append(0, step))
        if trial.objective <= point.objective + point.noise:
            point, damping = trial, max(damping / 10, LEAST_DAMPING)
        else:
            damping = max(damping * 30, WARM_DAMPING)
    return point.tilts


def _in_bins(table: Table) -> Table:
    """A smaller table with nearly the same tilts: like atoms are replaced by their mean."""
    n = sum(count * symbols for count, symbols in table.fingerprint.items())
    bins = np.floor(2 * BINS_PER_DEVIATION * np.sqrt(n * np.exp(table.logs)))
    is_first = np.append(True, np.diff(bins) != 0)
    starts = np.flatnonzero(is_first)
    largest = table.logs[starts]
    shares = table.sizes * np.exp(table.logs - largest[np.cumsum(is_first) - 1])
    means = np.add.reduceat(shares, starts) / np.add.reduceat(table.sizes, starts)
    counts = [sum(table.counts[a:b]) for a, b in pairwise([*starts.tolist(), len(bins)])]
    return replace(table, logs=largest + np.log(means), counts=counts)


def _sorted_matching(table: Table) -> np.ndarray:
    """Tilts that leave an atom torn between two counts where they meet if both are sorted."""
    counts = np.array(list(table.quotas), float)
    quotas = np.array(list(table.quotas.values()), float)
    ranks = np.cumsum(quotas[:0:-1])[::-1]
    ends, last = np.cumsum(table.sizes), len(table.logs) - 1
    above, below = (np.minimum(np.searchsorted(ends, ranks + shift), last) for shift in (0, 1))
    meeting = (table.logs[above] + table.logs[below]) / 2
    tilts = np.append(0, np.cumsum(-np.diff(counts) * meeting))
    if table.continuous_mass is not None:
        tilts[1:] -= max(0, tilts[1] + float((table.continuous_mass / quotas[1]).log()))
    return tilts


def _evaluate(table: Table, tilts: np.ndarray) -> _Point:
    chances = table.log_powers + tilts
    likeliest = np.arange(len(chances)), chances.argmax(axis=1)
    peaks = chances[likeliest]
    chances -= peaks[:, None]
    np.exp(np.maximum(chances, LEAST_EXPONENT, out=chances), out=chances)
    chances[likeliest] = 0
    rest = chances.sum(axis=1)
    chances[likeliest] = 1
    chances /= 1 + rest[:, None]
    expected = (table.sizes @ chances)[1:]
    continuous = 0.0
    if table.continuous_mass is not None:
        continuous = np.exp(float(table.continuous_mass.log()) + tilts[1])
        expected[0] += continuous
    terms = table.sizes * (peaks + np.log1p(rest))
    paid = np.array(list(table.quotas.values()), float) * tilts
    noise = NOISE * (np.abs(terms).sum() + np.abs(paid).sum())
    return _Point(
        tilts, terms.sum() + continuous - paid.sum(), noise, chances, continuous, expected
    )


def _covariance(table: Table, point: _Point) -> np.ndarray:
    """Of the numbers of atoms that pick each count but the first."""
    weighted = point.chances * np.sqrt(table.sizes)[:, None]
    couplings = weighted.T @ weighted
    np.fill_diagonal(couplings, 0)
    covariance = np.diag(couplings.sum(axis=1)) - couplings
    covariance[1, 1] += point.continuous
    return covariance[1:, 1:]
