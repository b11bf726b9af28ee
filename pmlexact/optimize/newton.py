"""Compiled floating-point maximisation of the likelihood over the masses of a fixed shape.

A shape is a list of blocks: levels with a whole number of atoms each, then continuous mass. Masses
are on the Poisson scale, where they sum to n at any stationary point. The objective is the log of
the pattern weight, less the total mass. The walk is that of `likelihood.occupancy`, in logarithms.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pmlexact.optimize.blocks import VANISHED
from pmlexact.support.compiling import compiled, inner

Floats = NDArray[np.float64]

MAX_STEPS = 80


@compiled
def objective(
    parts: Floats, counts: Floats, masses: Floats, slope: Floats, curvature: Floats
) -> float:
    """The objective; fills in its derivatives with respect to relative changes of the masses.

    They come from the posterior mean and covariance of the number of draws from each block.
    """
    symbols, levels = len(parts), len(counts)
    singletons = 0
    for part in parts:
        singletons += part == 1
    size, widest = 1, 1
    strides, limits = np.empty(levels, np.int64), np.empty(levels, np.int64)
    for level in range(levels):
        strides[level], limits[level] = size, int(min(counts[level], symbols))
        size *= limits[level] + 1
        widest = max(widest, limits[level])
    log_free, log_value = np.empty((levels, widest)), np.empty(levels)
    for level in range(levels):
        log_value[level] = math.log(masses[level] / counts[level])
        for used in range(limits[level]):
            log_free[level, used] = math.log(counts[level] - used)
    log_to_continuous = np.empty(singletons + 1)
    log_to_continuous[0] = 0.0
    for left in range(1, singletons + 1):
        log_to_continuous[left] = log_to_continuous[left - 1] + np.log(
            masses[levels] * (singletons - left + 1) / left
        )

    # Forwards: each state's weight, the chance of each way into it, and the mean draws so far.
    log_weight, depth = np.empty(size), np.empty(size, np.int64)
    entry, draws = np.empty((size, levels)), np.empty((size, levels))
    taken = np.empty(levels, np.int64)
    for level in range(levels):
        taken[level], draws[0, level] = 0, 0.0
    log_weight[0], depth[0], placed = 0.0, 0, 0
    top = log_to_continuous[symbols] if singletons == symbols else -np.inf
    for state in range(1, size):
        level = 0
        while taken[level] == limits[level]:
            placed -= taken[level]
            taken[level] = 0
            level += 1
        taken[level] += 1
        placed += 1
        depth[state] = placed
        if placed > symbols:
            continue
        part, largest, total = parts[placed - 1], -np.inf, 0.0
        for level in range(levels):
            term = -np.inf
            if taken[level]:
                term = log_weight[state - strides[level]] + log_free[level, taken[level] - 1]
                term += part * log_value[level]
            entry[state, level], draws[state, level] = term, 0.0
            largest = max(largest, term)
        for level in range(levels):
            gap = entry[state, level] - largest
            entry[state, level] = 1.0 if gap == 0 else math.exp(gap) if gap > -60 else 0.0
            total += entry[state, level]
        log_weight[state] = largest + math.log(total)
        for level in range(levels):
            if entry[state, level] > 0:
                chance = entry[state, level] = entry[state, level] / total
                draws[state, level] += chance * part
                for other in range(levels):
                    draws[state, other] += chance * draws[state - strides[level], other]
        if symbols - placed <= singletons:
            top = max(top, log_weight[state] + log_to_continuous[symbols - placed])

    # Backwards: the posterior weight of each state and step gives the moments.
    visits, total = np.empty(size), 0.0
    for state in range(size):
        visits[state] = 0.0
    for block in range(levels + 1):
        slope[block] = 0.0
        for other in range(levels + 1):
            curvature[block, other] = 0.0
    for state in range(size - 1, -1, -1):
        left = symbols - depth[state]
        if 0 <= left <= singletons:
            ending = math.exp(log_weight[state] + log_to_continuous[left] - top)
            visits[state] += ending
            total += ending
            slope[levels] += ending * left
            curvature[levels, levels] += ending * left * left / 2
            for other in range(levels):
                curvature[levels, other] += ending * left * draws[state, other]
        if state == 0 or visits[state] < 1e-30:
            continue
        part = parts[depth[state] - 1]
        for level in range(levels):
            if entry[state, level] > 0:
                flow, source = visits[state] * entry[state, level], state - strides[level]
                visits[source] += flow
                slope[level] += flow * part
                curvature[level, level] += flow * part * part / 2
                for other in range(levels):
                    curvature[level, other] += flow * part * draws[source, other]
    value = top + math.log(total)
    for block in range(levels + 1):
        slope[block] /= total
        for other in range(block + 1):
            second = (curvature[block, other] + curvature[other, block]) / total
            curvature[block, other] = curvature[other, block] = second - slope[block] * slope[other]
    for block in range(levels + 1):
        curvature[block, block] -= slope[block]
        slope[block] -= masses[block]
        value -= masses[block]
    return value


@inner
def _damped_step(
    masses: Floats, slope: Floats, curvature: Floats, damping: float, step: Floats
) -> bool:
    """Solve (damping * masses - curvature) step = slope; false unless that matrix is definite."""
    size = len(masses) - (masses[-1] == 0)
    matrix = np.empty((size, size))
    step[-1] = 0.0
    for row in range(size):
        step[row] = slope[row]
        for column in range(size):
            matrix[row, column] = -curvature[row, column]
        matrix[row, row] += damping * masses[row]
    for pivot in range(size):
        if not matrix[pivot, pivot] > 0:
            return False
        for row in range(pivot + 1, size):
            factor = matrix[row, pivot] / matrix[pivot, pivot]
            step[row] -= factor * step[pivot]
            for column in range(pivot, size):
                matrix[row, column] -= factor * matrix[pivot, column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            step[row] -= matrix[row, column] * step[column]
        step[row] /= matrix[row, row]
    return True


@compiled
def climb(
    parts: Floats, counts: Floats, masses: Floats, noise: float, to_beat: float, steps: int
) -> tuple[float, bool]:
    """Move `masses` uphill in place, by at most `steps` damped Newton steps.

    Returns the objective, and whether the climb has ended: at a peak, where a block vanishes, or
    close to a peak that is far below `to_beat`. Continuous mass of zero stays zero.
    """
    blocks = len(masses)
    slope, curvature = np.empty(blocks), np.empty((blocks, blocks))
    trial, step = np.empty(blocks), np.empty(blocks)
    value = objective(parts, counts, masses, slope, curvature)
    damping, last_gain = 0.0, np.inf
    for _ in range(steps):
        while not _damped_step(masses, slope, curvature, damping, step):
            damping = max(4 * damping, 1e-9)
            if damping > 1e12:
                return value, True
        length, gain, largest = 1.0, 0.0, 0.0
        for block in range(blocks):
            gain += step[block] * slope[block]
            largest = max(largest, abs(step[block]))
            if step[block] * length < -0.9:
                length = -0.9 / step[block]
        if gain < noise * noise or last_gain <= gain < noise * 1e-3:
            return value, True
        if damping == 0 and largest < 1e-3 and gain < 1e-4 * (to_beat - value):
            for block in range(blocks):
                masses[block] *= 1 + step[block]
            return value + gain / 2, True
        for block in range(blocks):
            trial[block] = masses[block] * (1 + length * step[block])
        trial_slope, trial_curvature = np.empty(blocks), np.empty((blocks, blocks))
        trial_value = objective(parts, counts, trial, trial_slope, trial_curvature)
        if not trial_value > value - noise:
            damping = max(10 * damping, 1e-2 * gain)
            continue
        value, slope, curvature, last_gain = trial_value, trial_slope, trial_curvature, gain
        damping = damping / 10 if damping > 1e-9 else 0.0
        vanished = False
        for block in range(blocks):
            masses[block] = trial[block]
            vanished |= 0 < masses[block] < VANISHED
        if vanished:
            return value, True
    return value, False
