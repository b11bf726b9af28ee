"""Poisson(k; s) and its derivatives in s over an interval, as a chord with a remainder."""

from functools import lru_cache

import numpy as np
from flint import arb

from pmlexact.numbers import working_precision
from pmlexact.proof.kernel.rounding import BITS, Floats, larger, smaller
from pmlexact.support.compiling import inner

CELLS_PER_UNIT = 16  # the masses from 0 to n + 1 are cut into cells
SERIES_TERMS = 10  # of exp(r) for r within a cell; the rest is below 2^-65
ORDERS = 3  # the term itself, and two derivatives
GROWTH_IN_CELL = 1.07  # above exp(1/16): no Poisson term exceeds this times its right end's value
TABLE_ROUNDING = 2.0**-40  # far above the error of the 80 operations in an entry of `bend_table`
CENTRE, RADIUS = 0, 1


@lru_cache(maxsize=8)
def decay_table(n: int) -> Floats:
    """exp(-s) at the ends of the cells, as the platform's exp promises nothing."""
    with working_precision(BITS):
        ends = range((n + 1) * CELLS_PER_UNIT + 1)
        return np.array([float((arb(-end) / CELLS_PER_UNIT).exp()) for end in ends])


@lru_cache(maxsize=8)
def bend_table(n: int) -> Floats:
    """[order, cell, 0 or 1, k] -> the least or the most of derivative order + 2 on that cell."""
    decay = decay_table(n)
    ratios = (np.arange(len(decay)) / CELLS_PER_UNIT)[:, None] / np.arange(1, n + 1)
    values = [np.cumprod(np.column_stack((decay, ratios)), axis=1)]
    sizes = values.copy()  # each derivative with its terms in absolute value
    for _ in range(ORDERS + 3):
        # The derivative of Poisson(k; s) is Poisson(k - 1; s) - Poisson(k; s).
        values.append(np.pad(values[-1], ((0, 0), (1, 0)))[:, :-1] - values[-1])
        sizes.append(np.pad(sizes[-1], ((0, 0), (1, 0)))[:, :-1] + sizes[-1])
    table = np.empty((ORDERS, len(decay) - 1, 2, n + 1))
    for order in range(ORDERS):
        left, right = values[order + 2][:-1], values[order + 2][1:]
        sag = 1 / (8 * CELLS_PER_UNIT**2)
        slack = GROWTH_IN_CELL * sizes[order + 4][1:] * (sag + TABLE_ROUNDING)
        table[order, :, 0] = np.minimum(left, right) - slack
        table[order, :, 1] = np.maximum(left, right) + slack
    return table


@inner
def _terms(decay: Floats, mass: float, order: int, result: Floats, end: int) -> None:
    """Sets result[:, :, end] to the derivatives at a mass, and the sums of their terms' sizes."""
    cell = int(mass * CELLS_PER_UNIT)
    rest, series = mass - cell / CELLS_PER_UNIT, 1.0
    for j in range(SERIES_TERMS):
        series = 1.0 + series * (rest / (SERIES_TERMS - j))
    term, degrees = decay[cell] / series, result.shape[1]
    for k in range(degrees):
        result[CENTRE, k, end] = result[RADIUS, k, end] = term
        term *= mass / (k + 1)
    for _ in range(order):
        value_below = size_below = 0.0
        for k in range(degrees):
            value, size = result[CENTRE, k, end], result[RADIUS, k, end]
            result[CENTRE, k, end], result[RADIUS, k, end] = value_below - value, size_below + size
            value_below, size_below = value, size


@inner
def chord(
    decay: Floats, bends: Floats, epsilon: float, low: float, high: float, order: int
) -> Floats:
    """[CENTRE or RADIUS, k, end]: a hull, with two corners, of a derivative of Poisson(k; s).

    At s = (1 - u) low + u high it is (1 - u) a + u b, for some a and b in the two ends' intervals.
    """
    degrees = bends.shape[3]
    result, bend = np.zeros((2, degrees, 2)), np.zeros((2, degrees, 1))
    if not 0 <= low <= high < degrees:
        for k in range(degrees):
            result[RADIUS, k, 0] = np.nan  # every bound that uses it is then infinite
        return result
    _terms(decay, low, order, result, 0)
    _terms(decay, high, order, result, 1)
    for cell in range(int(low * CELLS_PER_UNIT), int(high * CELLS_PER_UNIT) + 1):
        for k in range(degrees):
            bend[0, k, 0] = smaller(bend[0, k, 0], bends[order, cell, 0, k])
            bend[1, k, 0] = larger(bend[1, k, 0], bends[order, cell, 1, k])
    half_sag = (high - low) * (high - low) / 16
    for k in range(degrees):
        least, most = bend[0, k, 0], bend[1, k, 0]
        shift, radius = -half_sag * (least + most), half_sag * (most - least)
        for end in range(2):
            result[CENTRE, k, end] += shift
            result[RADIUS, k, end] = radius + epsilon * (radius + result[RADIUS, k, end])
    return result
