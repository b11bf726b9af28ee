"""Floating-point measurements of a node, which guide the search."""

import numpy as np

from pmlexact.proof.kernel.corners import Ceiling
from pmlexact.proof.kernel.expansion import ANGLES, NAMED_MOMENTS, PARENT, VARIABLE, Expansion
from pmlexact.proof.kernel.node import LARGEST, Z_ROWS
from pmlexact.proof.kernel.poisson import CENTRE, RADIUS
from pmlexact.proof.kernel.rounding import Floats, Integers, larger, smaller
from pmlexact.proof.kernel.tail import (
    LEAST,
    MOST,
    OFFSET,
    SKEW_OF_W,
    VARIANCE,
    Shape,
    expand,
    line_above,
)
from pmlexact.support.compiling import compiled, inner

SLOPE, CURVE, TREND, SPREAD_SLOPE, SPREAD_TREND = range(5)  # rows of a survey
TINY = 1e-300  # keeps a share of nothing from being NaN


@inner
def _tail_effects(expansion: Expansion, shape: Shape, weight: Floats, out: Floats, at: int) -> None:
    """Shares the tail's uncertainty among z1..z4 and, last, what only a peel can remove."""
    by_monomial, linear = np.zeros(len(shape.reach)), np.zeros(len(shape.centre))
    expand(expansion, shape, weight, by_monomial, linear)
    load = np.zeros(NAMED_MOMENTS + 1)  # the nonlinear terms that hold each e_k, or a later one
    for m in range(len(by_monomial)):
        size = abs(by_monomial[m]) * shape.reach[m] * (expansion.monomials[m, PARENT] > 0)
        factor = m
        while factor:
            k = expansion.monomials[factor, VARIABLE]
            load[k if k < NAMED_MOMENTS else NAMED_MOMENTS] += size
            factor = expansion.monomials[factor, PARENT]

    z = shape.ranges
    offset, w_low, w_high = z[OFFSET, 1], z[0, 0] * z[VARIANCE, 0], z[0, 1] * z[VARIANCE, 1]
    z1, z2, z3 = (z[0, 0] + z[0, 1]) / 2, (z[1, 0] + z[1, 1]) / 2, (z[2, 0] + z[2, 1]) / 2
    # How much of the range of e_3, of e_4, and of W's factor in e_4, each z accounts for.
    width, in_e3, in_e4 = np.zeros(Z_ROWS), np.zeros(Z_ROWS), np.zeros(Z_ROWS)
    in_skew = np.zeros(Z_ROWS)
    all_e3 = all_e4 = all_skew = TINY
    for j in range(Z_ROWS):
        width[j] = z[j, 1] - z[j, 0]
        moves_mean = j < 2
        in_e3[j] = (j < 3) * w_high * width[j] / (z[j, 1] + TINY)
        in_e3[j] += moves_mean * z[0, 1] * offset * width[j]
        in_skew[j] = width[j] * (4 if moves_mean else 2)
        in_e4[j] = in_e3[j] + w_high * in_skew[j]
        all_e3, all_e4, all_skew = all_e3 + in_e3[j], all_e4 + in_e4[j], all_skew + in_skew[j]

    skew_low, skew_high = z[SKEW_OF_W, 0], z[SKEW_OF_W, 1]
    skew, samples = (skew_low + skew_high) / 2, np.zeros(ANGLES + 1)
    height, tilt = line_above(expansion.cosines, linear, skew_low, skew_high, samples)
    per_w = height + larger(tilt * skew_low, tilt * skew_high)
    height, tilt = line_above(expansion.cosines, linear, skew, skew, samples)
    envelope, nearest = height + tilt * skew, 0
    while nearest < ANGLES and expansion.cosines[1, nearest] > skew:
        nearest += 1

    out[SLOPE, at] = abs(linear[1] + linear[2] * z1 + per_w * z2 * z3) * width[0] / 2
    out[SLOPE, at + 1] = abs(linear[2] * z1 + per_w * z1 * z3) * width[1] / 2
    out[SLOPE, at + 2] = abs(per_w * z1 * z2) * width[2] / 2
    for j in range(Z_ROWS):
        curve = load[3] * in_e3[j] / all_e3 + load[4] * in_e4[j] / all_e4
        curve += load[NAMED_MOMENTS] * in_e3[j] / (all_e3 + w_low) + (j == 0) * load[1]
        if j < 2:
            curve += load[2] * width[j] / (2 * offset + TINY)
            curve += (abs(linear[2]) * width[0] / 8 + abs(per_w) * z1 * offset) * width[j]
        curve += abs(per_w - envelope) * w_high * in_skew[j] / all_skew
        out[CURVE, at + j] = curve
    beyond_moments = (envelope - samples[nearest]) * z1 * z2 * z3
    out[CURVE, at + Z_ROWS] = beyond_moments + load[NAMED_MOMENTS] * w_low / (all_e3 + w_low)


@inner
def _corner_values(shape: Shape, weights: Floats) -> Floats:
    """For each corner, sum_S weight_S shape_S at the centres of their intervals."""
    _, dimension, corners = weights.shape
    values = np.zeros(corners)
    for s in range(dimension):
        chance = (shape.chances[LEAST, s] + shape.chances[MOST, s]) / 2
        for v in range(corners):
            values[v] += weights[CENTRE, s, v] * chance
    return values


@compiled
def survey(
    expansion: Expansion, shape: Shape, weights: Floats, box: Floats, found: Ceiling
) -> Floats:
    """For each row of the box, what its width adds to the bound on G, by SLOPE and by CURVE.

    A block's TREND is the least change of G along its edges, or 0 if they disagree in sign.
    """
    _, dimension, corners = weights.shape
    values, weight = _corner_values(shape, weights), np.zeros(dimension)
    for s in range(dimension):
        weight[s] = (weights[CENTRE, s, found.light] + weights[CENTRE, s, found.heavy]) / 2
    out, block, bit, is_spread = np.zeros((5, len(box))), 0, 1, box[0, LARGEST] > 0
    typical = (values[found.light] + values[found.heavy]) / 2
    while bit < corners:
        least, most, width = np.inf, -np.inf, box[block, 1] - box[block, 0]
        for v in range(corners):
            if v & bit:
                change = values[v] - values[v ^ bit]
                least, most = smaller(least, change), larger(most, change)
        out[SPREAD_SLOPE if is_spread else SLOPE, block] = larger(most, -least) / 2
        out[SPREAD_TREND if is_spread else TREND, block] = (
            least if least > 0 else smaller(most, 0.0)
        )
        # A Poisson term of mean x bends by about 1/x of its value.
        out[CURVE, block] = typical * width * width / (4 * larger(box[block, 0] + width / 2, 1.0))
        block, bit = block + (not is_spread), 2 * bit
        is_spread = not is_spread and bit < corners and box[block, LARGEST] > 0
    if len(shape.terms):
        _tail_effects(expansion, shape, weight, out, block)
    return out


@compiled
def value_range(shape: Shape, weights: Floats) -> tuple[float, float]:
    """The least and the most of `_corner_values`."""
    least, most = np.inf, -np.inf
    for value in _corner_values(shape, weights):
        least, most = smaller(least, value), larger(most, value)
    return least, most


@compiled
def doubt_in(size: Integers, window: Floats, mass: float) -> float:
    """The radius of a window's hull, as a share of its chances, where its mass puts the weight."""
    weight, centre, radius, k = 1.0, TINY, 0.0, 0
    for s in range(len(size)):
        while k < size[s]:
            k += 1
            weight *= mass / k
        centre += weight * larger(window[CENTRE, s, 0], 0.0)
        radius += weight * window[RADIUS, s, 1]
    return radius / centre
