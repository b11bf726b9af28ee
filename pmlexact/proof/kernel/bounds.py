"""Rigorous bounds over a node on G, its derivatives, and psi."""

import numpy as np

from pmlexact.proof.kernel.hull import (
    add_multiple,
    difference_hull,
    level_hull,
    level_shape,
    multiply,
    psi_coefficient,
    unit,
    weigh,
)
from pmlexact.proof.kernel.node import TAIL
from pmlexact.proof.kernel.poisson import chord
from pmlexact.proof.kernel.rounding import Floats, Integers, down, up
from pmlexact.proof.kernel.tables import Differences, Tables
from pmlexact.proof.kernel.tail import (
    Shape,
    ceilings,
    coefficients,
    fixed_shape,
    remainder,
    tail_shape,
)
from pmlexact.support.compiling import compiled


@compiled
def mass_chord(tables: Tables, mass: Floats, order: int) -> Floats:
    return chord(tables.bends, tables.epsilon, mass[0], mass[1], order)


@compiled
def last_shape(tables: Tables, counts: Integers, box: Floats) -> Shape:
    if counts[-1] == TAIL:
        return tail_shape(tables, box[len(counts) : -1], box[-1, 0])
    return fixed_shape(tables, level_shape(tables, counts[-1]))


@compiled
def head_hull(tables: Tables, counts: Integers, box: Floats, orders: Integers) -> Floats:
    """The product of all blocks but the last, block i differentiated orders[i] times."""
    head = unit(tables)
    for i in range(len(counts) - 1):
        block = level_hull(tables, counts[i], mass_chord(tables, box[i], orders[i]))
        head = multiply(tables, head, block)
    return head


@compiled
def derivative_weights(tables: Tables, counts: Integers, box: Floats, orders: Integers) -> Floats:
    last = mass_chord(tables, box[len(counts) - 1], orders[-1])
    return weigh(tables, head_hull(tables, counts, box, orders), last)


@compiled
def ceiling(tables: Tables, shape: Shape, weights: Floats, sign: float, masses: Floats) -> float:
    """An upper bound on sign * sum_S weight_S shape_S where the masses add up to n.

    Bit i of a point's index picks an end of masses[i]. Subtracting any multiple of
    (total mass - n) is sound; bisection finds a good one.
    """
    corners = ceilings(tables, shape, weights, sign)
    surplus = np.full(len(corners), -float(tables.n))
    for v in range(len(corners)):
        for i in range(len(masses)):
            surplus[v] += masses[i, (v >> i) & 1]
    best, multiple = np.inf, 0.0
    step = (corners.max() - corners.min()) / max(surplus[-1] - surplus[0], 2.0**-30) * 2
    for _ in range(10):
        top = 0
        for v in range(len(corners)):
            if corners[v] - multiple * surplus[v] > corners[top] - multiple * surplus[top]:
                top = v
        rounding = abs(multiple) * tables.n * 2.0**-44
        best = min(best, up(up(corners[top] - multiple * surplus[top]) + rounding))
        multiple += step if surplus[top] > 0 else -step
        step /= 2
    return best


@compiled
def certain_sign(tables: Tables, shape: Shape, weights: Floats, masses: Floats) -> int:
    """The sign of sum_S weight_S shape_S throughout, or 0 if the bounds do not show one."""
    typical = 0.0
    for s in range(len(weights)):
        typical += shape.terms[0, s] * (weights[s, 0] + weights[s, -2])
    sign = 1 if typical > 0 else -1
    return sign if ceiling(tables, shape, weights, float(-sign), masses) < 0 else 0


@compiled
def value_ceiling(tables: Tables, counts: Integers, box: Floats) -> float:
    """An upper bound on G."""
    weights = derivative_weights(tables, counts, box, np.zeros_like(counts))
    return ceiling(tables, last_shape(tables, counts, box), weights, 1.0, box[: len(counts)])


@compiled
def slope_floor(tables: Tables, counts: Integers, box: Floats, direction: Floats) -> float:
    """A lower bound on the derivative of G along `direction`, in the masses of the blocks."""
    head, slope = unit(tables), np.zeros((len(tables.size), 2))
    for i in range(len(counts) - 1):
        block = level_hull(tables, counts[i], mass_chord(tables, box[i], 0))
        slope = multiply(tables, slope, block)
        if direction[i] != 0:
            change = level_hull(tables, counts[i], mass_chord(tables, box[i], 1))
            add_multiple(tables.epsilon, slope, direction[i], multiply(tables, head, change))
        head = multiply(tables, head, block)
    mass = box[len(counts) - 1]
    weights = weigh(tables, slope, mass_chord(tables, mass, 0))
    last_change = weigh(tables, head, mass_chord(tables, mass, 1))
    add_multiple(tables.epsilon, weights, direction[-1], last_change)
    return -ceiling(tables, last_shape(tables, counts, box), weights, -1.0, box[: len(counts)])


@compiled
def difference_sign(
    tables: Tables, differences: Differences, counts: Integers, box: Floats, first: int
) -> int:
    """The sign of the divided difference of psi' at an atom from each of 2 or 3 blocks, or 0."""
    atoms = differences.terms.shape[1] - 1
    masses, chords = np.zeros((len(counts) + atoms, 2)), np.empty((atoms, 3, tables.n + 1))
    for i in range(atoms):
        _scale(masses[i], box[first + i], 1 / counts[first + i])
        for k, value in enumerate(mass_chord(tables, masses[i], 0).flat):
            chords[i].flat[k] = value
    head, blocks = difference_hull(tables, differences, chords), atoms
    for i, count in enumerate(counts):
        left = count - 1 if first <= i < first + atoms else count
        _scale(masses[blocks], box[i], 1.0 if left == count else left / count)
        if i == len(counts) - 1:  # with no atom left, this is dust of no mass
            weights = weigh(tables, head, mass_chord(tables, masses[blocks], 0))
        elif left:
            rest = level_hull(tables, left, mass_chord(tables, masses[blocks], 0))
            head, blocks = multiply(tables, head, rest), blocks + 1
    remaining = counts.copy()
    remaining[-1] = left
    shape = last_shape(tables, remaining, box)
    return certain_sign(tables, shape, weights, masses[: blocks + 1])


@compiled
def _scale(result: Floats, interval: Floats, factor: float) -> None:
    result[0], result[1] = max(down(interval[0] * factor), 0.0), up(interval[1] * factor)


@compiled
def psi_has_signs(tables: Tables, counts: Integers, box: Floats, tests: Floats) -> bool:
    """Whether, for each row (order, sign, low, high), that derivative of psi has that sign."""
    head = head_hull(tables, counts, box, np.zeros_like(counts))
    last, shape = mass_chord(tables, box[len(counts) - 1], 0), last_shape(tables, counts, box)
    for row in range(len(tests)):
        order, sign, low, high = int(tests[row, 0]), tests[row, 1], tests[row, 2], tests[row, 3]
        for index in range(max(tables.n - order, 0) if high > low else 0, -1, -1):
            factor = psi_coefficient(tables, order, low, high, index)
            weights = weigh(tables, multiply(tables, head, factor), last)
            if not ceiling(tables, shape, weights, -sign, box[: len(counts)]) < 0:
                return False
    return True


@compiled
def _positive_definite(matrix: Floats) -> bool:
    """Cholesky's method, after a shift that outweighs its rounding errors (lemma R)."""
    size, shift = len(matrix), 2.0**-200
    for value in matrix.flat:
        shift += abs(value) * 2.0**-44
    for j in range(size):
        for i in range(j, size):
            entry = matrix[i, j] - (shift if i == j else 0.0)
            for k in range(j):
                entry -= matrix[i, k] * matrix[j, k]
            if i == j and not entry > 0:
                return False
            matrix[i, j] = np.sqrt(entry) if i == j else entry / matrix[j, j]
    return True


@compiled
def is_concave(tables: Tables, counts: Integers, box: Floats) -> bool:
    """Whether the Hessian of G in the masses is negative definite on a box with no tail."""
    blocks, shape = len(counts), last_shape(tables, counts, box)
    matrices, slack = np.zeros((1 << blocks, blocks, blocks)), np.zeros(blocks)
    for i in range(blocks):
        for j in range(i + 1):
            orders = np.zeros_like(counts)
            orders[i] += 1
            orders[j] += 1
            weights = derivative_weights(tables, counts, box, orders)
            for v, value in enumerate(coefficients(tables, shape, weights)[0]):
                matrices[v, i, j] = -value
            slack[i] += remainder(tables, shape, weights)
            slack[j] += remainder(tables, shape, weights) if i != j else 0.0
    for v in range(len(matrices)):
        for i in range(blocks):
            matrices[v, i, i] = down(matrices[v, i, i] - up(slack[i]))
        if not _positive_definite(matrices[v]):
            return False
    return True
