"""Sets of ring elements: the convex hull of a few points, widened by a radius (lemma 4).

A hull is an array with a row for each sub-multiset. Its last column is the radius.
"""

import numpy as np

from pmlexact.proof.kernel.rounding import Floats
from pmlexact.proof.kernel.tables import Differences, Tables
from pmlexact.support.compiling import compiled


@compiled
def unit(tables: Tables) -> Floats:
    hull = np.zeros((len(tables.size), 2))
    hull[0, 0] = 1.0
    return hull


@compiled
def magnitude(hull: Floats) -> Floats:
    """The largest absolute value of each component among the points."""
    largest = np.zeros(hull.shape[0])
    for s in range(hull.shape[0]):
        for v in range(hull.shape[1] - 1):
            largest[s] = max(largest[s], abs(hull[s, v]))
    return largest


@compiled
def level_shape(tables: Tables, count: int) -> Floats:
    """The chance of each sub-profile under `count` equal atoms; dust has count 0."""
    shape = np.empty(len(tables.size))
    share = 1.0 / count if count else 0.0
    for s in range(len(shape)):
        shape[s] = tables.patterns[s]
        for _ in range(tables.size[s] - tables.symbols[s]):
            shape[s] *= share
        for used in range(tables.symbols[s] if count else 0):
            shape[s] *= max(count - used, 0) * share
    return shape


@compiled
def level_hull(tables: Tables, count: int, mass_chord: Floats) -> Floats:
    shape = level_shape(tables, count)
    hull = np.empty((len(shape), 3))
    for s in range(len(shape)):
        left, right, radius = mass_chord[:, tables.size[s]]
        hull[s, 0], hull[s, 1] = shape[s] * left, shape[s] * right
        hull[s, 2] = shape[s] * (radius + tables.epsilon * (radius + abs(left) + abs(right)))
    return hull


@compiled
def multiply(tables: Tables, left: Floats, right: Floats) -> Floats:
    """All products of a point of each; the right one's index is the more significant."""
    lefts, rights = left.shape[1] - 1, right.shape[1] - 1
    left_size, right_size = magnitude(left), magnitude(right)
    product = np.zeros((left.shape[0], lefts * rights + 1))
    for j in range(right.shape[0]):
        right_reach = right_size[j] + right[j, rights]
        if right_reach == 0:
            continue
        for row in range(tables.union_start[j], tables.union_start[j + 1]):
            i, k = tables.unions[row, 0], tables.unions[row, 1]
            for b in range(rights):
                factor = right[j, b]
                for a in range(lefts):
                    product[k, b * lefts + a] += left[i, a] * factor
            radius = left_size[i] * right[j, rights] + left[i, lefts] * right_reach
            product[k, -1] += (
                radius + tables.epsilon * (left_size[i] + left[i, lefts]) * right_reach
            )
    return product


@compiled
def add_multiple(epsilon: float, total: Floats, weight: float, term: Floats) -> None:
    """total += weight * term, for two hulls whose points carry the same convex weights."""
    total_size, term_size = magnitude(total), magnitude(term)
    for s in range(total.shape[0]):
        for v in range(total.shape[1] - 1):
            total[s, v] += weight * term[s, v]
        radius = total[s, -1] + abs(weight) * term[s, -1]
        total[s, -1] = radius + epsilon * (radius + total_size[s] + abs(weight) * term_size[s])


@compiled
def weigh(tables: Tables, head: Floats, mass_chord: Floats) -> Floats:
    """The weight that G gives to each shape_S of the last block, whose mass has this chord."""
    points, head_size = head.shape[1] - 1, magnitude(head)
    weights = np.empty((head.shape[0], 2 * points + 1))
    for s in range(head.shape[0]):
        rest = head.shape[0] - 1 - s
        left, right, radius = mass_chord[:, tables.size[s]]
        for v in range(points):
            weights[s, v], weights[s, points + v] = head[rest, v] * left, head[rest, v] * right
        reach = max(abs(left), abs(right)) + radius
        rounding = tables.epsilon * (head_size[rest] + head[rest, -1]) * reach
        weights[s, -1] = head_size[rest] * radius + head[rest, -1] * reach + rounding
    return weights


@compiled
def difference_hull(tables: Tables, differences: Differences, chords: Floats) -> Floats:
    """The divided difference over atoms whose sizes have the given chords."""
    atoms = chords.shape[0]
    hull = np.zeros((len(tables.size), (1 << atoms) + 1))
    for row in range(len(differences.coefficients)):
        s, coefficient = differences.terms[row, 0], differences.coefficients[row]
        for corner in range(1 << atoms):
            value = coefficient
            for i in range(atoms):
                value *= chords[i, (corner >> i) & 1, differences.terms[row, i + 1]]
            hull[s, corner] += value
        size, radius = abs(coefficient), 0.0
        for i in range(atoms):
            left, right, error = chords[i, :, differences.terms[row, i + 1]]
            radius = size * error + radius * (max(abs(left), abs(right)) + error)
            size *= max(abs(left), abs(right))
        hull[s, -1] += radius + tables.epsilon * (radius + size)
    return hull


@compiled
def psi_coefficient(tables: Tables, order: int, low: float, high: float, index: int) -> Floats:
    """One Bernstein coefficient, on [low, high], of a derivative in x of log L_x - x."""
    degree = max(tables.n - order, 0)
    means = np.zeros(degree + 1)  # means[j]: the mean product of j of the ends chosen so far
    means[0] = 1.0
    for chosen in range(1, degree + 1):
        end = high if chosen <= index else low
        for j in range(chosen, 0, -1):
            means[j] = ((chosen - j) * means[j] + j * end * means[j - 1]) / chosen
    hull = np.zeros((len(tables.size), 2))
    hull[0, 0] = -1.0 if order == 1 else 0.0
    for s in range(1, len(hull)):
        if tables.size[s] >= order:
            hull[s, 0] = tables.log_atom[s] * means[tables.size[s] - order]
            for lowered in range(order):
                hull[s, 0] *= tables.size[s] - lowered
            hull[s, 1] = tables.epsilon * abs(hull[s, 0])
    return hull
