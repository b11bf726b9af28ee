"""Weights for the levels, under which filling every quota is the typical event.

A symbol seen a times picks level l with a chance in proportion to t_l x_l^a, and the level also
gets a Poisson number of unseen atoms, with mean t_l. The weights t_l are chosen so that each level
expects exactly its K_l atoms. They are kept as shifts, log(t_l / K_l).

These are floats that only steer: any weights give a valid enclosure.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pmlexact.support.compiling import compiled, inner

Floats = NDArray[np.float64]

MAX_STEPS = 300
RIDGE = 1e-9  # keeps the covariance invertible when a level's picks are all but certain
SETTLED = 1e-15  # twice the gain that one more Newton step would bring
MAX_DAMPING = 1e6
NEGLIGIBLE_LOGIT = -45.0


def first_shifts(parts: Floats, symbols: Floats, quotas: Floats, log_means: Floats) -> Floats:
    """A start for `scale`: with symbols given out in order, neighbours tie at their boundary."""
    ends, padded = np.cumsum(symbols), np.append(parts, 0.0)
    filled = np.cumsum(quotas)[:-1]
    last_above = padded[np.searchsorted(ends, filled)]
    first_below = padded[np.searchsorted(ends, filled + 1)]
    gaps = (last_above + first_below) / 2 * np.diff(log_means)
    return np.cumsum(np.append(gaps, 0.0)[::-1])[::-1][: len(quotas)].copy()


@inner
def invert(matrix: Floats) -> float:
    """Invert a positive definite matrix in place, and return the log of its determinant."""
    size, log_determinant = len(matrix), 0.0
    for pivot in range(size):
        diagonal = max(matrix[pivot, pivot], RIDGE)
        log_determinant += math.log(diagonal)
        matrix[pivot, pivot] = 1.0
        for column in range(size):
            matrix[pivot, column] /= diagonal
        for row in range(size):
            factor = matrix[row, pivot]
            if row != pivot and factor != 0:
                matrix[row, pivot] = 0.0
                for column in range(size):
                    matrix[row, column] -= factor * matrix[pivot, column]
    return log_determinant


@inner
def _tabulate(
    logits: Floats,
    symbols: Floats,
    quotas: Floats,
    shifts: Floats,
    chances: Floats,
    excess: Floats,
    covariance: Floats,
) -> float:
    """Fill in the chances, and each level's excess of picks and their covariance."""
    levels, columns, value = len(quotas), logits.shape[1], 0.0
    for level in range(levels):
        change = math.expm1(shifts[level])
        value += quotas[level] * (change - shifts[level])
        excess[level] = quotas[level] * change
        for other in range(levels):
            covariance[level, other] = 0.0
        covariance[level, level] = quotas[level] * (1 + change)
    for row in range(len(symbols)):
        top, total = -np.inf, 0.0
        for column in range(columns):
            chances[row, column] = logits[row, column] + shifts[column]
            top = max(top, chances[row, column])
        for column in range(columns):
            logit = chances[row, column] - top
            chances[row, column] = math.exp(logit) if logit > NEGLIGIBLE_LOGIT else 0.0
            total += chances[row, column]
        value += symbols[row] * (top + math.log(total))
        for column in range(columns):
            chances[row, column] /= total
        for level in range(levels):
            picks = symbols[row] * chances[row, level]
            if picks > 0:
                excess[level] += picks
                covariance[level, level] += picks
                for other in range(levels):
                    covariance[level, other] -= picks * chances[row, other]
    return value


@compiled
def scale(
    logits: Floats,
    symbols: Floats,
    quotas: Floats,
    shifts: Floats,
    chances: Floats,
    precision: Floats,
) -> float:
    """Move `shifts` in place, by damped Newton steps, until every quota is met on average.

    `symbols[row]` symbols pick a column in proportion to exp(logits[row] + shifts). The first
    columns have `quotas`, and the shifts of the others stay as they are. Fills in the `chances` and
    the inverse covariance of the picks. Returns the convex function that the shifts minimise:
    the log of each symbol's total weight, plus t - K - K log(t / K) for each quota. It is NaN if
    the steps fail, as they may from a start that is far off.
    """
    levels = len(quotas)
    excess, step = np.empty(levels), np.empty(levels)
    value, damping, gain, moved = np.inf, 0.0, 0.0, False
    for _ in range(MAX_STEPS):
        trial = _tabulate(logits, symbols, quotas, shifts, chances, excess, precision)
        if moved and not trial <= value + 1e-13 * (1 + abs(value)):
            for level in range(levels):
                shifts[level] += step[level]
            damping, moved = max(8 * damping, 0.1), False
            continue
        if not trial < np.inf:
            break
        value, worst = trial, 0.0
        if moved:
            damping /= 8
        for level in range(levels):
            worst = max(worst, abs(excess[level]))
        for level in range(levels):
            precision[level, level] += RIDGE + damping * worst
        invert(precision)
        gain = 0.0
        for level in range(levels):
            step[level] = 0.0
            for other in range(levels):
                step[level] += precision[level, other] * excess[other]
            gain += step[level] * excess[level]
        if worst < RIDGE:
            return value
        for level in range(levels):
            shifts[level] -= step[level]
        if gain < SETTLED and damping < 1:  # that last step matters to a level with a huge quota
            return value
        if not damping < MAX_DAMPING:
            break
        moved = True
    return math.nan
