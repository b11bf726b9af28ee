"""Poisson(k; s) and its derivatives in s over an interval, as a chord with a remainder."""

import numpy as np

from pmlexact.proof.kernel.rounding import Floats
from pmlexact.support.compiling import compiled

CELLS_PER_UNIT = 32


@compiled
def poisson(n: int, mass: float, order: int) -> Floats:
    """Row 0: the derivative of Poisson(k; mass), k <= n. Row 1: the sum of its terms' sizes."""
    exponential = 1.0  # by its series, as the platform's exp promises nothing
    for j in range(3 * int(mass) + 33, 0, -1):
        exponential = 1.0 + exponential * (mass / j)
    values = np.empty((2, n + 1))
    term = 1.0 / exponential
    for k in range(n + 1):
        values[0, k] = values[1, k] = term
        term *= mass / (k + 1)
    for _ in range(order):
        for k in range(n, 0, -1):
            values[0, k] = values[0, k - 1] - values[0, k]
            values[1, k] += values[1, k - 1]
        values[0, 0] = -values[0, 0]
    return values


@compiled
def bend_table(n: int, epsilon: float) -> Floats:
    """[order, cell, k] -> the range of derivative order + 2 on that cell of the masses."""
    cells = (n + 1) * CELLS_PER_UNIT
    table = np.empty((3, cells, n + 1, 2))
    for order in range(3):
        for cell in range(cells):
            left = poisson(n, cell / CELLS_PER_UNIT, order + 2)
            right = poisson(n, (cell + 1) / CELLS_PER_UNIT, order + 2)
            # In a cell no Poisson term exceeds 1.04 times its value at the right end.
            terms = poisson(n, (cell + 1) / CELLS_PER_UNIT, order + 4)
            for k in range(n + 1):
                slack = 1.04 * terms[1, k] * (1 / (8 * CELLS_PER_UNIT**2) + epsilon)
                table[order, cell, k, 0] = min(left[0, k], right[0, k]) - slack
                table[order, cell, k, 1] = max(left[0, k], right[0, k]) + slack
    return table


@compiled
def chord(bends: Floats, epsilon: float, low: float, high: float, order: int) -> Floats:
    """Rows a, b, r: at mass (1-t) low + t high the derivative is within r of (1-t) a + t b."""
    n = bends.shape[2] - 1
    left, right = poisson(n, low, order), poisson(n, high, order)
    sag = (high - low) * (high - low) / 8
    rows = np.empty((3, n + 1))
    for k in range(n + 1):
        least = most = 0.0
        for cell in range(int(low * CELLS_PER_UNIT), int(high * CELLS_PER_UNIT) + 1):
            least = min(least, bends[order, cell, k, 0])
            most = max(most, bends[order, cell, k, 1])
        shift, radius = -sag * (least + most) / 2, sag * (most - least) / 2
        rows[0, k], rows[1, k] = left[0, k] + shift, right[0, k] + shift
        rows[2, k] = radius + epsilon * (radius + left[1, k] + right[1, k])
    return rows
