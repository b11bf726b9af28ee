"""The shape of a window: K atoms that are 1 + d_i times their mean, so that the d_i sum to 0.

The chance of each sub-profile is a polynomial in q_j = sum d_i^j, with the same monomials as a
tail has: q_(k+1) takes the place of e_k. The spread is q_2. With T_0 the chance under equal atoms,
shape = T_0 + q_2 H, and H is enclosed from the ranges of the ratios q_j / q_2.
"""

import math
from functools import lru_cache

import numpy as np

from pmlexact.proof.kernel.expansion import (
    EXPONENT,
    PARENT,
    VARIABLE,
    WEIGHT,
    Expansion,
    expansion_of,
    multiply_out,
)
from pmlexact.proof.kernel.hull import level_shape
from pmlexact.proof.kernel.node import HIGH, LARGEST, LOW, SMALLEST, SPREAD_HIGH, SPREAD_LOW
from pmlexact.proof.kernel.poisson import CENTRE, RADIUS
from pmlexact.proof.kernel.rounding import PER_OPERATION, Floats, down, larger, smaller, up
from pmlexact.proof.kernel.tables import Parts, ring_of
from pmlexact.support.compiling import compiled, inner

VALUE, ERROR = 0, 1  # rows of a window's terms
SPREAD_SQUARED = 4  # the number of the monomial q_2^2, after 1, q_2, q_3 and q_4
RATIO_OPERATIONS = 256  # more than lead to the range of any monomial, and then to a corner


@lru_cache(maxsize=32)
def window_terms(parts: Parts, count: int) -> Floats:
    """Each monomial's coefficient in each chance, and a bound on the rounding that it brings."""
    ring, expansion = ring_of(parts), expansion_of(parts)
    sizes, first = ring.size.tolist(), expansion.first_term
    binomials = [[math.comb(size, k + 1) / count**size for size in sizes] for k in range(ring.n)]
    logs = (ring.log_atom * np.array(binomials)).ravel()
    equal = level_shape(ring, count)
    terms = np.zeros((2, first[-1]))
    terms[:, first[:-1]] = equal / expansion.orderings
    multiply_out(terms[VALUE], logs, expansion.products)
    multiply_out(terms[ERROR], np.abs(logs), expansion.products)
    terms[ERROR] *= (
        expansion.epsilon + (len(expansion.monomials) + RATIO_OPERATIONS) * PER_OPERATION
    )
    # Fewer atoms than symbols give a chance of exactly 0, which the expansion would only approach.
    return terms * np.repeat(expansion.orderings * (ring.symbols <= count), np.diff(first))


@inner
def deviations(count: int, row: Floats) -> tuple[float, float]:
    """Bounds on -d_i and on d_i, which are positive."""
    by_spread = up(math.sqrt(row[SPREAD_HIGH] * (count - 1) / count))
    below = up(1 - down(row[SMALLEST] * count / row[HIGH]))
    above = up(up(row[LARGEST] * count / row[LOW]) - 1)
    return smaller(by_spread, larger(up(0.0), below)), smaller(by_spread, larger(up(0.0), above))


@inner
def _ratios(n: int, count: int, row: Floats) -> Floats:
    """[k] -> the range of q_(k+1) / q_2, which is a mean of d^(k-1) with weights d^2."""
    below, above = deviations(count, row)
    farthest, least = larger(below, above), row[SPREAD_LOW] / count
    by_spread = up((count - 2) * math.sqrt(row[SPREAD_HIGH] / (count * (count - 1))))
    ratios = np.zeros((n + 4, 2))
    ratios[1, 0] = ratios[1, 1] = 1.0
    ratios[2, 0] = larger(-by_spread, down(down(least / below) - below))
    ratios[2, 1] = smaller(by_spread, up(above - down(least / above)))
    # (above - d)(d + below) >= 0, and so is its mean.
    tilt = larger((above - below) * ratios[2, 0], (above - below) * ratios[2, 1])
    fourth = up(smaller(up(tilt) + up(above * below), farthest * farthest))
    ratios[3, 0], ratios[3, 1] = down(least), larger(fourth, 0.0)
    under = over = ratios[3, 1]
    for k in range(4, n):
        under, over = under * below, over * above
        is_odd_power = k % 2 == 0
        ratios[k, 0] = -under if is_odd_power else 0.0
        ratios[k, 1] = over if is_odd_power else larger(under, over)
    return ratios


@compiled
def window_hull(
    expansion: Expansion, terms: Floats, count: int, row: Floats, stretching: bool
) -> Floats:
    """A hull of the window's shape, with a corner for each end of its spread.

    With `stretching`, it is instead the derivative as all d_i grow in proportion, over the spread.
    """
    monomials, first = expansion.monomials, expansion.first_term
    ratios = _ratios(len(expansion.linear), count, row)
    ranges = np.zeros((len(monomials), 2))  # of each monomial over the spread
    for m in range(1, len(ranges)):
        parent, k = monomials[m, PARENT], monomials[m, VARIABLE]
        low, high = ratios[k, 0], ratios[k, 1]
        if parent:
            low = smaller(low * row[SPREAD_LOW], low * row[SPREAD_HIGH]) / monomials[m, EXPONENT]
            high = larger(high * row[SPREAD_LOW], high * row[SPREAD_HIGH]) / monomials[m, EXPONENT]
            least, most = ranges[parent, 0], ranges[parent, 1]
            low, high = (
                smaller(smaller(low * least, low * most), smaller(high * least, high * most)),
                larger(larger(low * least, low * most), larger(high * least, high * most)),
            )
        ranges[m, 0], ranges[m, 1] = low, high
    for m in range(1, len(ranges)):  # from here on, a centre and a radius
        power = float(monomials[m, WEIGHT]) if stretching else 1.0
        low, high = power * ranges[m, 0], power * ranges[m, 1]
        ranges[m, 0], ranges[m, 1] = (high + low) / 2, abs(high - low) / 2

    hull = np.zeros((2, len(first) - 1, 2))
    sag = (row[SPREAD_HIGH] - row[SPREAD_LOW]) ** 2 / 8  # half the most that a square sags
    for s in range(len(first) - 1):
        start, length = first[s], first[s + 1] - first[s]
        centre = radius = square = 0.0
        for m in range(1, length):
            value, error = terms[VALUE, start + m], terms[ERROR, start + m]
            radius += error * (abs(ranges[m, 0]) + ranges[m, 1])
            if m == SPREAD_SQUARED:
                square = value / 2
            else:
                centre, radius = centre + value * ranges[m, 0], radius + abs(value) * ranges[m, 1]
        for end in range(2):
            spread = row[SPREAD_LOW + end]
            if stretching:
                hull[CENTRE, s, end] = centre + 4 * square * spread
                hull[RADIUS, s, end] = up(radius)
            else:
                change = spread * (centre + square * spread) - square * sag
                hull[CENTRE, s, end] = terms[VALUE, start] + change
                hull[RADIUS, s, end] = up(spread * radius + abs(square) * sag + terms[ERROR, start])
    return hull
