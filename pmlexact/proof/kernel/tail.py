"""The shape of a tail, expanded about the centre of its moments, and bounds on it.

Shares of the tail, and z1..z4, are here in units of the ceiling tau.
"""

from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel.expansion import (
    ANGLES,
    EXPONENT,
    NAMED_MOMENTS,
    PARENT,
    VARIABLE,
    Expansion,
    multiply_out,
)
from pmlexact.proof.kernel.node import Z_ROWS
from pmlexact.proof.kernel.rounding import (
    PER_OPERATION,
    SAFE_DIVISOR,
    Floats,
    down,
    larger,
    smaller,
    up,
)
from pmlexact.proof.kernel.tables import Ring
from pmlexact.support.compiling import compiled, inner

LEAST, MOST, ERROR = range(3)  # rows of Shape.chances
SKEW_OF_W, SKEW_OF_Q, OFFSET, VARIANCE = range(Z_ROWS, Z_ROWS + 4)  # rows of Shape.ranges
MOMENT_ROUNDING = 2.0**-44  # times z1, bounds the rounding error in the range of a moment
LINEAR_ROUNDING = 2.0**-42  # times z1 and the coefficients' sizes, likewise in `linear_ceiling`
LINE_ROUNDING = 2.0**-44  # times the coefficients' sizes, likewise in `line_above`
SAG_IN_ANGLE = 1.24 / ANGLES**2  # above (pi / ANGLES)^2 / 8
TILTS = 7  # bisections for the slope of a line


class Shape(NamedTuple):
    """The chance of each sub-profile under the last block. A level has only `chances`."""

    chances: Floats  # the LEAST and the MOST of each, and the rounding ERROR of its expansion
    terms: Floats  # of each monomial in each chance, over |S|!
    reach: Floats  # bounds each monomial in the deviations, over its exponents' factorials
    centre: Floats  # of each e_k; entry 0 is the c of the basis
    ranges: Floats  # of z1..z4, of the factors of W and Q in e_4, and of d = mu - c


def fixed_shape(ring: Ring, chances: Floats) -> Shape:
    bounds = np.outer((1 - ring.epsilon, 1 + ring.epsilon, 0.0), chances)
    return Shape(bounds, np.zeros(0), np.zeros(0), np.zeros(0), np.zeros((0, 2)))


@inner
def _hump(low: float, high: float) -> float:
    """The most of u (1 - u) from `low` to `high`."""
    u = larger(low, smaller(high, 0.5))
    return u * (1 - u)


@inner
def _ranges(limits: Floats, tau: float) -> tuple[Floats, float]:
    """`Shape.ranges`, and the c that they use."""
    z = np.zeros((VARIANCE + 1, 2))
    for i in range(Z_ROWS):
        z[i, 0] = smaller(larger(down(limits[2 * i] / tau), 0.0), 1.0)
        z[i, 1] = smaller(up(limits[2 * i + 1] / tau), 1.0)
    mean_low, mean_high = smaller(z[0, 0] + z[1, 0], 1.0), smaller(z[0, 1] + z[1, 1], 1.0)
    c = (mean_low + mean_high) / 2
    offset = larger(mean_high - c, c - mean_low)
    z[OFFSET, 0], z[OFFSET, 1] = -offset, offset
    z[SKEW_OF_W, 0] = 2 * (z[2, 0] + z[3, 0] - 2 * offset) - 1
    z[SKEW_OF_W, 1] = 2 * (smaller(z[2, 1] + z[3, 1], 1.0) + 2 * offset) - 1
    z[SKEW_OF_Q, 0], z[SKEW_OF_Q, 1] = 2 * mean_low - 1, 2 * mean_high - 1
    # z2 <= (1 - z1)(1 - z3) keeps z2 and z3 from both being large.
    rest = larger(1 - z[0, 0], SAFE_DIVISOR)
    by_z2, by_z3 = _hump(z[1, 0] / rest, z[1, 1] / rest), _hump(z[2, 0], z[2, 1])
    z[VARIANCE, 0] = z[1, 0] * z[2, 0]
    z[VARIANCE, 1] = larger(
        z[VARIANCE, 0], smaller(z[1, 1] * z[2, 1], rest * smaller(by_z2, by_z3))
    )
    return z, c


@inner
def _moments(n: int, z: Floats) -> tuple[Floats, Floats]:
    """The centre and the radius of each e_k."""
    w_low, w_high = z[0, 0] * z[VARIANCE, 0], z[0, 1] * z[VARIANCE, 1]
    q_high = z[0, 1] * z[OFFSET, 1] * z[OFFSET, 1]
    e3_high = w_high + q_high
    e4_low = smaller(w_low * z[SKEW_OF_W, 0], w_high * z[SKEW_OF_W, 0])
    e4_low += q_high * smaller(z[SKEW_OF_Q, 0], 0.0)
    e4_high = larger(w_low * z[SKEW_OF_W, 1], w_high * z[SKEW_OF_W, 1])
    e4_high += q_high * larger(z[SKEW_OF_Q, 1], 0.0)
    e4_low, e4_high = larger(e4_low, -e3_high), smaller(e4_high, e3_high)
    centre, radius = np.zeros(n + NAMED_MOMENTS), np.zeros(n + NAMED_MOMENTS)
    centre[1], radius[1] = (z[0, 1] + z[0, 0]) / 2, (z[0, 1] - z[0, 0]) / 2
    radius[2] = z[0, 1] * z[OFFSET, 1]
    centre[3], radius[3] = (e3_high + w_low) / 2, (e3_high - w_low) / 2
    centre[4], radius[4] = (e4_high + e4_low) / 2, abs(e4_high - e4_low) / 2
    for k in range(1, n):
        radius[k] += MOMENT_ROUNDING * z[0, 1] + (e3_high if k >= NAMED_MOMENTS else 0.0)
    return centre, radius


@inner
def _powers_in_basis(n: int, c: float, tau: float) -> Floats:
    """(tau y)^j = sum_k table[j, k] b_k(y), from what y b_k is in the basis."""
    table = np.zeros((n, n + 1))
    table[0, 0] = 1.0
    for j in range(n - 1):
        for k in range(j + 1):
            share = table[j, k] * tau
            if k < 3:  # y b_0 = b_1, and (y - c) b_k = b_(k+1) for k = 1, 2
                table[j + 1, k + 1] += share
                table[j + 1, k] += share * c if k else 0.0
            else:  # y T_j = T_(j-1) / 4 + T_j / 2 + T_(j+1) / 4 at 2y - 1, where T_(-1) = T_1
                table[j + 1, k - 1 if k > 3 else k + 1] += share / 4
                table[j + 1, k] += share / 2
                table[j + 1, k + 1] += share / 4
    return table


@inner
def _exponentials(ring: Ring, exponents: Floats) -> Floats:
    """exp of two ring elements with no constant term: |S| y_S = sum over R of |R| x_R y_(S-R)."""
    result = np.zeros((len(exponents), 2))
    result[0, 0] = result[0, 1] = 1.0
    for i in range(len(exponents)):
        if i:
            result[i, 0] /= ring.size[i]
            result[i, 1] /= ring.size[i]
        for row in range(ring.union_start[i] + 1, ring.union_start[i + 1]):
            j, k = ring.unions[row, 0], ring.unions[row, 1]
            result[k, 0] += result[i, 0] * (exponents[j, 0] * ring.size[j])
            result[k, 1] += result[i, 1] * (exponents[j, 1] * ring.size[j])
    return result


@compiled
def tail_shape(ring: Ring, expansion: Expansion, limits: Floats) -> Shape:
    """The shape of any tail within `limits`: the two ends of each of z1..z4, then tau."""
    n, dimension, first = ring.n, len(ring.size), expansion.first_term
    tau = larger(limits[2 * Z_ROWS], SAFE_DIVISOR)
    ranges, c = _ranges(limits, tau)
    centre, radius = _moments(n, ranges)

    # The logarithm at the centre, and beside it the same formula in absolute values.
    powers, logs = _powers_in_basis(n, c, tau), np.zeros(n * dimension)
    exponents = np.zeros((dimension, 2))
    centre[0] = 1.0
    for s in range(1, dimension):
        for k in range(ring.size[s]):
            logs[k * dimension + s] = log = ring.log_atom[s] * powers[ring.size[s] - 1, k]
            exponents[s, 0] += log * centre[k]
            exponents[s, 1] += abs(log) * (abs(centre[k]) + radius[k])
    centre[0] = c
    at_centre = _exponentials(ring, exponents)

    terms = np.zeros(first[dimension])
    for s in range(dimension):
        terms[first[s]] = at_centre[s, 0]
    multiply_out(terms, logs, expansion.products)

    monomials = expansion.monomials
    reach = np.zeros(len(monomials))
    reach[0] = 1.0
    for m in range(1, len(reach)):
        factor = radius[monomials[m, VARIABLE]] / monomials[m, EXPONENT]
        reach[m] = reach[monomials[m, PARENT]] * factor

    chances = np.zeros((3, dimension))
    for s in range(dimension):
        stretch, orderings, spread = terms[first[s] : first[s + 1]], expansion.orderings[s], 0.0
        for m in range(1, len(stretch)):
            spread += abs(stretch[m]) * reach[m]
        chances[ERROR, s] = at_centre[s, 1] * orderings * expansion.epsilon
        spread = up(spread * orderings * (1 + len(stretch) * PER_OPERATION) + chances[ERROR, s])
        chances[LEAST, s] = larger(0.0, down(stretch[0] * orderings - spread))
        chances[MOST, s] = smaller(1.0, up(stretch[0] * orderings + spread))
    return Shape(chances, terms, reach, centre, ranges)


@inner
def line_above(
    cosines: Floats, a: Floats, low: float, high: float, values: Floats
) -> tuple[float, float]:
    """A line above sum_j a[3+j] T_j on [-1, 1], tilted to be low from `low` to `high`."""
    degrees, points = cosines.shape
    swing = bend = 0.0
    for i in range(points):
        values[i] = a[3]
    for j in range(1, degrees):
        coefficient = a[3 + j]
        swing, bend = swing + abs(coefficient), bend + abs(coefficient) * j * j
        for i in range(points):
            values[i] += coefficient * cosines[j, i]
    best, best_height, best_tilt = np.inf, np.inf, 0.0
    tilt, step = 0.0, swing
    for _ in range(TILTS):
        height, touch = -np.inf, 0.0
        for i in range(points):
            if values[i] - tilt * cosines[1, i] > height:
                height, touch = values[i] - tilt * cosines[1, i], cosines[1, i]
        top = height + larger(tilt * low, tilt * high)
        if top < best:
            best, best_height, best_tilt = top, height, tilt
        if tilt == 0 and low <= touch <= high:
            break
        tilt += step if touch > (high if tilt > 0 else low) else -step
        step /= 2
    between_samples = (bend + abs(best_tilt)) * SAG_IN_ANGLE
    rounding = (abs(a[3]) + swing + abs(best_tilt)) * LINE_ROUNDING
    return best_height + between_samples + rounding, best_tilt


@inner
def linear_ceiling(cosines: Floats, shape: Shape, a: Floats, scratch: Floats) -> float:
    """At least sum_k a[k] (e_k - centre[k]) on the box."""
    z, centre = shape.ranges, shape.centre
    height, tilt = line_above(cosines, a, z[SKEW_OF_W, 0], z[SKEW_OF_W, 1], scratch)
    per_w = height + larger(tilt * z[SKEW_OF_W, 0], tilt * z[SKEW_OF_W, 1])
    per_q = height + larger(tilt * z[SKEW_OF_Q, 0], tilt * z[SKEW_OF_Q, 1])
    per_variance = larger(per_w * z[2, 0], per_w * z[2, 1])
    most_from_variance = larger(per_w * z[VARIANCE, 0], per_w * z[VARIANCE, 1])
    jointly = apart = -np.inf  # two bounds: z2 z3 moves with z2, or keeps to its own range
    for corner in range(4):
        z1, z2 = z[0, corner & 1], z[1, corner >> 1]
        per_z1 = a[1] + a[2] * (z1 + z2 - centre[0])
        jointly = larger(jointly, z1 * (per_z1 + per_variance * z2))
        apart = larger(apart, z1 * (per_z1 + most_from_variance))
    best = smaller(jointly, apart)
    half_width = (z[0, 1] - z[0, 0]) / 2
    best += larger(-a[2], 0.0) * half_width * half_width  # z1^2 lies below its chord
    best += larger(per_q, 0.0) * z[0, 1] * z[OFFSET, 1] * z[OFFSET, 1]
    sizes = abs(a[1]) + abs(a[2]) + abs(a[3]) + abs(a[4]) + abs(height) + abs(tilt)
    best += sizes * z[0, 1] * LINEAR_ROUNDING
    return best - a[1] * centre[1] - a[3] * centre[3] - a[4] * centre[4]


@inner
def expand(
    expansion: Expansion, shape: Shape, weight: Floats, by_monomial: Floats, linear: Floats
) -> None:
    """Sets the coefficient of each monomial, and of each e_k, in sum_S weight[S] shape_S."""
    first = expansion.first_term
    for m in range(len(by_monomial)):
        by_monomial[m] = 0.0
    for s in range(len(weight)):
        stretch, factor = shape.terms[first[s] : first[s + 1]], weight[s] * expansion.orderings[s]
        if factor != 0:
            for m in range(len(stretch)):
                by_monomial[m] += stretch[m] * factor
    for k in range(1, len(expansion.linear)):
        linear[k] = by_monomial[expansion.linear[k]]


@inner
def tail_ceiling(expansion: Expansion, shape: Shape, weight: Floats) -> float:
    """An upper bound on sum_S weight[S] shape_S, in which terms of opposite sign cancel."""
    by_monomial, linear = np.zeros(len(shape.reach)), np.zeros(len(shape.centre))
    expand(expansion, shape, weight, by_monomial, linear)
    rest, sides = 0.0, expansion.sidedness
    for m in range(len(by_monomial)):
        rest += shape.reach[m] * larger(by_monomial[m] * sides[0, m], -by_monomial[m] * sides[1, m])
    rest += rest * len(by_monomial) * PER_OPERATION
    for s in range(len(weight)):
        rest += abs(weight[s]) * shape.chances[ERROR, s]
    first_order = linear_ceiling(expansion.cosines, shape, linear, np.zeros(ANGLES + 1))
    return up(by_monomial[0] + up(up(rest) + first_order))
