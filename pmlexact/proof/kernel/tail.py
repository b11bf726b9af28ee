"""The shape of a tail as a polynomial in its moments, and bounds on it (lemma 5)."""

from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel.hull import magnitude
from pmlexact.proof.kernel.rounding import Floats, down, up
from pmlexact.proof.kernel.tables import ANGLES, Tables
from pmlexact.support.compiling import compiled


class Shape(NamedTuple):
    """shape_S = sum of terms[monomial, S] * monomial(e - centre). A level has one term."""

    terms: Floats
    ceiling: Floats  # at least each shape_S
    error: Floats  # at least the rounding error that a unit weight on S brings
    reach: Floats  # at least the absolute value of each monomial
    centre: Floats  # of e_k; entry 0 is the c of the basis
    z: Floats  # the box of z1..z4, in units of tau


@compiled
def _basis_table(n: int, c: float) -> Floats:
    """u^j = sum_k table[j, k] b_k(u), from the recurrence for u b_k."""
    table = np.zeros((n, n + 1))
    table[0, 0] = 1.0
    for j in range(n - 1):
        for k in range(j + 1):
            table[j + 1, k + 1] += table[j, k] * (1.0 if k < 3 else 0.5 if k == 3 else 0.25)
            table[j + 1, k] += table[j, k] * (0.0 if k == 0 else c if k < 3 else 0.5)
            if k > 3:
                table[j + 1, k - 1] += table[j, k] * 0.25
    return table


@compiled
def _exponential(tables: Tables, exponent: Floats) -> Floats:
    """exp of a ring element with no constant term: |S| y_S = sum over R of |R| x_R y_(S-R)."""
    result = np.zeros(len(exponent))
    result[0] = 1.0
    for i in range(len(exponent)):
        result[i] /= max(tables.size[i], 1)
        for row in range(tables.union_start[i] + 1, tables.union_start[i + 1]):
            j = tables.unions[row, 0]
            result[tables.unions[row, 1]] += result[i] * exponent[j] * tables.size[j]
    return result


@compiled
def _spreads(z: Floats, c: float) -> tuple[float, float, float, float, float]:
    """Bounds on |d|, on g from both sides and on 2 mu - 1 from both sides."""
    mean_low, mean_high = z[0, 0] + z[1, 0], min(z[0, 1] + z[1, 1], 1.0)
    offset = max(abs(mean_high - c), abs(c - mean_low))
    g_low = 2 * (z[2, 0] + z[3, 0] - 2 * offset) - 1
    g_high = 2 * (min(z[2, 1] + z[3, 1], 1.0) + 2 * offset) - 1
    return offset, g_low, g_high, 2 * mean_low - 1, 2 * mean_high - 1


@compiled
def _moment_ranges(tables: Tables, z: Floats, c: float) -> tuple[Floats, Floats]:
    """The centre and the radius of each e_k."""
    offset, g_low, g_high, skew_low, skew_high = _spreads(z, c)
    w_low, w_high = z[0, 0] * z[1, 0] * z[2, 0], z[0, 1] * z[1, 1] * z[2, 1]
    q_high = z[0, 1] * offset * offset
    e4_low = min(w_low * g_low, w_high * g_low) + q_high * min(skew_low, 0.0)
    e4_high = max(w_low * g_high, w_high * g_high) + q_high * max(skew_high, 0.0)
    centre, radius = np.zeros(max(tables.n, 5)), np.zeros(max(tables.n, 5))
    radius[5:] = w_high + q_high
    centre[1], radius[1] = (z[0, 1] + z[0, 0]) / 2, (z[0, 1] - z[0, 0]) / 2
    radius[2] = z[0, 1] * offset
    centre[3], radius[3] = (w_high + q_high + w_low) / 2, (w_high + q_high - w_low) / 2
    centre[4], radius[4] = (e4_high + e4_low) / 2, abs(e4_high - e4_low) / 2
    for k in range(1, tables.n):
        radius[k] += tables.epsilon * z[0, 1]
    centre[0] = c
    return centre, radius


@compiled
def tail_shape(tables: Tables, box: Floats, ceiling: float) -> Shape:
    """The shape of any tail whose z1..z4 are in `box` and whose atoms are at most `ceiling`."""
    n, dimension = tables.n, len(tables.size)
    tau = max(ceiling, 2.0**-40)
    z = np.empty((4, 2))
    for i in range(4):
        z[i, 0] = min(max(down(box[i, 0] / tau), 0.0), 1.0)
        z[i, 1] = min(up(box[i, 1] / tau), 1.0)
    c = (min(z[0, 0] + z[1, 0], 1.0) + min(z[0, 1] + z[1, 1], 1.0)) / 2
    centre, radius = _moment_ranges(tables, z, c)

    basis, logs = _basis_table(n, c), np.zeros((n, dimension))
    exponent, majorant = np.zeros(dimension), np.zeros(dimension)
    for s in range(1, dimension):
        scale = tables.log_atom[s]
        for _ in range(tables.size[s] - 1):
            scale *= tau
        for k in range(tables.size[s]):
            logs[k, s] = scale * basis[tables.size[s] - 1, k]
            exponent[s] += logs[k, s] * (centre[k] if k else 1.0)
            majorant[s] += abs(logs[k, s]) * (abs(centre[k]) + radius[k] + z[0, 1] if k else 1.0)

    terms, reach = np.zeros((len(tables.monomials), dimension)), np.ones(len(tables.monomials))
    for s, value in enumerate(_exponential(tables, exponent)):
        terms[0, s] = value
    for m in range(1, len(terms)):
        parent, k, power = tables.monomials[m, 0], tables.monomials[m, 1], tables.monomials[m, 2]
        reach[m] = reach[parent] * radius[k]
        for i in range(tables.starts[parent], dimension):
            if tables.size[i] + k >= n:
                break
            factor = terms[parent, i] / power
            for row in range(tables.union_start[i], tables.union_start[i + 1]):
                terms[m, tables.unions[row, 1]] += factor * logs[k, tables.unions[row, 0]]

    orderings, largest = np.ones(dimension), np.zeros(dimension)
    for s in range(dimension):
        for k in range(2, tables.size[s] + 1):
            orderings[s] *= k
    for m in range(len(terms)):
        for s in range(tables.starts[m], dimension):
            terms[m, s] *= orderings[s]
            largest[s] += abs(terms[m, s]) * reach[m]
    error = _exponential(tables, majorant)
    for s in range(dimension):
        error[s] *= orderings[s] * 2 * n * tables.epsilon
        largest[s] = min(largest[s] + error[s], 1.0)
    return Shape(terms, largest, error, reach, centre, z)


@compiled
def fixed_shape(tables: Tables, shape: Floats) -> Shape:
    error = shape.copy()
    for s in range(len(shape)):
        error[s] *= tables.epsilon
    return Shape(shape.reshape(1, -1), shape, error, np.ones(1), np.zeros(0), np.zeros((0, 2)))


@compiled
def coefficients(tables: Tables, shape: Shape, weights: Floats) -> Floats:
    """[monomial, point] -> the coefficient of the monomial in sum_S weight_S shape_S."""
    result = np.zeros((len(shape.terms), weights.shape[1] - 1))
    for m in range(len(result)):
        for s in range(tables.starts[m], len(weights)):
            term = shape.terms[m, s]
            for v in range(result.shape[1]):
                result[m, v] += term * weights[s, v]
    return result


@compiled
def line_above(
    tables: Tables, a: Floats, low: float, high: float, values: Floats
) -> tuple[float, float]:
    """A line above sum_j a[3+j] T_j on [-1, 1], tilted to be low from `low` to `high`."""
    degrees, points = tables.cosines.shape
    size = bend = 0.0
    values[:] = 0.0
    for j in range(degrees):
        size, bend = size + abs(a[3 + j]), bend + abs(a[3 + j]) * (j * j + 1)
        for i in range(points):
            values[i] += a[3 + j] * tables.cosines[j, i]
    best, best_height, best_tilt = np.inf, 0.0, 0.0
    tilt, step = 0.0, size - abs(a[3])
    for _ in range(7):
        height, touch = -np.inf, 0.0
        for i in range(points):
            if values[i] - tilt * tables.cosines[1, i] > height:
                height, touch = values[i] - tilt * tables.cosines[1, i], tables.cosines[1, i]
        if height + max(tilt * low, tilt * high) < best:
            best, best_height, best_tilt = height + max(tilt * low, tilt * high), height, tilt
        if tilt == 0 and low <= touch <= high:
            break
        tilt += step if touch > (high if tilt > 0 else low) else -step
        step /= 2
    between = (bend - abs(a[3]) + abs(best_tilt)) * (1.24 / ANGLES**2)  # pi^2 / 8 < 1.24
    return best_height + between + (size + abs(best_tilt)) * 2.0**-40, best_tilt


@compiled
def _linear_ceiling(tables: Tables, shape: Shape, a: Floats, scratch: Floats) -> float:
    """At least sum_k a[k] (e_k - centre[k]) on the box."""
    z, c = shape.z, shape.centre[0]
    offset, g_low, g_high, skew_low, skew_high = _spreads(z, c)
    height, tilt = line_above(tables, a, g_low, g_high, scratch)
    per_w = height + max(tilt * g_low, tilt * g_high)
    per_q = height + max(tilt * skew_low, tilt * skew_high)
    per_variance = max(per_w * z[2, 0], per_w * z[2, 1])
    best = -np.inf
    for corner in range(4):
        z1, z2 = z[0, corner & 1], z[1, corner >> 1]
        best = max(best, z1 * (a[1] + a[2] * (z1 + z2 - c) + per_variance * z2))
    best += max(-a[2], 0.0) * shape.reach[1] * shape.reach[1]
    best += max(per_q, 0.0) * z[0, 1] * offset * offset
    return best - a[1] * shape.centre[1] - a[3] * shape.centre[3] - a[4] * shape.centre[4]


@compiled
def remainder(tables: Tables, shape: Shape, weights: Floats) -> float:
    """What the radius of the weights and all rounding can add to sum_S weight_S shape_S."""
    total = 0.0
    for s, size in enumerate(magnitude(weights)):
        total += weights[s, -1] * (shape.ceiling[s] + shape.error[s]) + size * shape.error[s]
    return up(total + total * tables.epsilon)


@compiled
def ceilings(tables: Tables, shape: Shape, weights: Floats, sign: float) -> Floats:
    """For each point, an upper bound on sign * sum_S weight_S shape_S, remainder included."""
    by_monomial, slack = coefficients(tables, shape, weights), remainder(tables, shape, weights)
    bounds, linear = np.empty(by_monomial.shape[1]), np.zeros(len(shape.centre))
    scratch = np.empty(ANGLES + 1)
    for v in range(len(bounds)):
        total = sign * by_monomial[0, v]
        if len(by_monomial) > 1:
            for m in range(1, len(by_monomial)):
                a = sign * by_monomial[m, v]
                if m >= tables.n:
                    total += shape.reach[m] * (max(a, 0.0) if tables.monomials[m, 3] else abs(a))
                else:
                    linear[m] = a
            total += _linear_ceiling(tables, shape, linear, scratch)
        bounds[v] = up(total + slack)
    return bounds
