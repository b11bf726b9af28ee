"""Floating-point measurements of a node that guide the search. Nothing here is trusted."""

import numpy as np

from pmlexact.proof.kernel import bounds
from pmlexact.proof.kernel.hull import multiply, psi_coefficient, weigh
from pmlexact.proof.kernel.node import TAIL
from pmlexact.proof.kernel.rounding import Floats, Integers
from pmlexact.proof.kernel.tables import Tables
from pmlexact.proof.kernel.tail import Shape, ceilings, coefficients, line_above
from pmlexact.support.compiling import compiled


@compiled
def _tail_effects(tables: Tables, shape: Shape, by_monomial: Floats, effects: Floats) -> None:
    """Share the tail's uncertainty among z1..z4 and, last, what only a peel can remove."""
    load = np.zeros(6)
    linear = np.zeros(max(tables.n, 5))
    for m in range(1, tables.n):
        linear[m] = by_monomial[m]
    for m in range(tables.n, len(by_monomial)):
        factor = m
        while factor:
            load[min(tables.monomials[factor, 1], 5)] += abs(by_monomial[m]) * shape.reach[m]
            factor = tables.monomials[factor, 0]
    z, tiny = shape.z, 1e-300
    width = np.array([z[j, 1] - z[j, 0] for j in range(4)])
    offset = (width[0] + width[1]) / 2
    w_high, w_low = z[0, 1] * z[1, 1] * z[2, 1], z[0, 0] * z[1, 0] * z[2, 0]
    third = np.zeros(4)
    for j in range(3):
        third[j] = w_high * width[j] / (z[j, 1] + tiny) + (j < 2) * z[0, 1] * offset * width[j]
    fourth = third.copy()
    for j in range(4):
        fourth[j] += w_high * width[j] * (4 if j < 2 else 2)
    for j in range(4):
        effects[j] = load[3] * third[j] / (third.sum() + tiny)
        effects[j] += load[4] * fourth[j] / (fourth.sum() + tiny)
        effects[j] += load[5] * third[j] / (third.sum() + w_low + tiny)
        effects[j] += (j < 2) * load[2] * width[j] / (2 * offset + tiny) + (j == 0) * load[1]
    z1, z2, z3, _ = (z[:, 0] + z[:, 1]) / 2
    g_low, g_high = 2 * (z[2, 0] + z[3, 0]) - 1, 2 * min(z[2, 1] + z[3, 1], 1.0) - 1
    g, values = (g_low + g_high) / 2, np.empty(tables.cosines.shape[1])
    height, tilt = line_above(tables, linear, g_low, g_high, values)
    per_w = height + max(tilt * g_low, tilt * g_high)
    height, tilt = line_above(tables, linear, g, g, values)
    envelope = height + tilt * g
    attained = values[np.argmin(np.abs(tables.cosines[1] - g))]
    effects[0] += abs(linear[1] + linear[2] * z1 + per_w * z2 * z3) * width[0] / 2
    effects[1] += abs(linear[2] * z1 + per_w * z1 * z3) * width[1] / 2
    effects[2] += abs(per_w * z1 * z2) * width[2] / 2
    for j in range(4):
        effects[j] += (
            (j > 1) * abs(per_w - envelope) * w_high * width[j] / (width[2] + width[3] + tiny)
        )
        effects[j] += (
            (j < 2) * (abs(linear[2]) * width[0] / 8 + abs(per_w) * z1 * offset) * width[j]
        )
    effects[4] = (envelope - attained) * z1 * z2 * z3 + load[5] * w_low / (
        third.sum() + w_low + tiny
    )


@compiled
def survey(tables: Tables, counts: Integers, box: Floats) -> tuple[float, Floats, Floats]:
    """The bound on G, each row's effect on the bound, and each block's trend.

    A trend is the least change of G along the block's edges, or 0 if they disagree in sign.
    """
    shape = bounds.last_shape(tables, counts, box)
    weights = bounds.derivative_weights(tables, counts, box, np.zeros_like(counts))
    corners = ceilings(tables, shape, weights, 1.0)
    by_monomial = coefficients(tables, shape, weights)
    values, worst = by_monomial[0], np.argmax(corners)
    effects, trends = np.zeros(len(box)), np.zeros(len(counts))
    for i in range(len(counts)):
        least, most, width = np.inf, -np.inf, box[i, 1] - box[i, 0]
        for v in range(len(values)):
            if not (v >> i) & 1:
                change = values[v + (1 << i)] - values[v]
                least, most = min(least, change), max(most, change)
        bend = abs(values[worst]) * width * width / (4 * max(box[i, 0] + width / 2, 1.0))
        effects[i] = max(most, -least) / 2 + bend
        trends[i] = least if least > 0 else most if most < 0 else 0.0
    if counts[-1] == TAIL:
        _tail_effects(tables, shape, by_monomial[:, worst].copy(), effects[len(counts) :])
    bound = bounds.ceiling(tables, shape, weights, 1.0, box[: len(counts)])
    return bound, effects, trends


@compiled
def rising_direction(tables: Tables, counts: Integers, box: Floats) -> Floats:
    """A direction in which G seems to rise throughout the node, or zeros."""
    blocks, shape = len(counts), bounds.last_shape(tables, counts, box)
    slopes, slack = np.empty((blocks, 1 << blocks)), np.zeros(blocks)
    for i in range(blocks):
        orders = np.zeros_like(counts)
        orders[i] = 1
        weights = bounds.derivative_weights(tables, counts, box, orders)
        above = ceilings(tables, shape, weights, 1.0)
        for v, value in enumerate(coefficients(tables, shape, weights)[0]):
            slopes[i, v] = value
            slack[i] = max(slack[i], above[v] - value)
    # Least squares for direction . slope = 1 at every corner, with the slack as noise.
    system = np.zeros((blocks, blocks + 1))
    for i in range(blocks):
        for v in range(1 << blocks):
            system[i, blocks] += slopes[i, v]
            for j in range(blocks):
                system[i, j] += slopes[i, v] * slopes[j, v]
        system[i, i] += (slack[i] * slack[i] + 1e-40) * (1 << blocks)
    for i in range(blocks):
        for other in range(blocks):
            if other != i and system[i, i] > 0:
                factor = system[other, i] / system[i, i]
                for j in range(blocks + 1):
                    system[other, j] -= factor * system[i, j]
    direction, scale = np.zeros(blocks), 1e-300
    for i in range(blocks):
        direction[i] = system[i, blocks] / system[i, i] if system[i, i] > 0 else 0.0
        scale = max(scale, abs(direction[i]))
    for resolution in (1.0, 4.0, 32.0, 1024.0):
        rounded, margin = np.empty(blocks), np.inf
        for i in range(blocks):
            rounded[i] = np.rint(direction[i] / scale * resolution)
        for v in range(1 << blocks):
            rise = 0.0
            for i in range(blocks):
                rise += rounded[i] * slopes[i, v] - abs(rounded[i]) * slack[i]
            margin = min(margin, rise)
        if margin > 0:
            return rounded
    return np.zeros(blocks)


@compiled
def psi_signs(tables: Tables, counts: Integers, box: Floats, points: Floats) -> Integers:
    """[point, order - 1] -> order times that derivative's sign if certain, from the top point down.

    It stops at the first point where no sign is certain.
    """
    head = bounds.head_hull(tables, counts, box, np.zeros_like(counts))
    last = bounds.mass_chord(tables, box[len(counts) - 1], 0)
    shape = bounds.last_shape(tables, counts, box)
    signs, masses = np.zeros((len(points), 3), dtype=np.int64), box[: len(counts)]
    for p in range(len(points) - 1, -1, -1):
        for order in range(1, 4):
            factor = psi_coefficient(tables, order, points[p], points[p], 0)
            weights = weigh(tables, multiply(tables, head, factor), last)
            signs[p, order - 1] = order * bounds.certain_sign(tables, shape, weights, masses)
        if not signs[p].any():
            break
    return signs
