"""From the corners of a hull to one bound that holds wherever the masses add up to n."""

import math
from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel.expansion import Expansion
from pmlexact.proof.kernel.hull import TWO_SIDED
from pmlexact.proof.kernel.node import HIGH, LARGEST, LOW
from pmlexact.proof.kernel.poisson import CENTRE, RADIUS
from pmlexact.proof.kernel.rounding import PER_OPERATION, SAFE_DIVISOR, Floats, larger, smaller, up
from pmlexact.proof.kernel.tail import LEAST, MOST, Shape, tail_ceiling
from pmlexact.support.compiling import compiled, inner

SURPLUS_ROUNDING = 2.0**-44  # times n and the price, bounds the rounding error in their product
EXCHANGES = 30  # changes of the price, after which the bound is left as it is


class Ceiling(NamedTuple):
    """A bound, with the two corners whose mixture has the right total mass and comes nearest."""

    value: float
    light: int
    heavy: int
    price: float


@inner
def _rough_ceilings(shape: Shape, weights: Floats, sign: float) -> Floats:
    """For each corner: a bound that takes each chance on its own, and what the radius adds."""
    layers, dimension, corners = weights.shape
    result = np.zeros((2, corners))
    rounding = (dimension + 8) * PER_OPERATION
    for s in range(dimension):
        least, most = shape.chances[LEAST, s], shape.chances[MOST, s]
        middle, radius = sign * (most + least) / 2, (most - least) / 2 + rounding * most
        for v in range(corners):
            result[0, v] += weights[CENTRE, s, v] * middle + abs(weights[CENTRE, s, v]) * radius
        if layers == TWO_SIDED:
            for v in range(corners):
                result[1, v] += weights[RADIUS, s, v] * (most + rounding * most)
    return result


@compiled
def ceiling(
    n: int,
    expansion: Expansion,
    shape: Shape,
    weights: Floats,
    sign: float,
    box: Floats,
    enough: float,
) -> Ceiling:
    """An upper bound on sign * sum_S weight_S shape_S, improved only until it is below `enough`.

    A corner picks an end of each mass in the box. Charging any price for the surplus of the total
    mass over n is sound. The best price makes one light and one heavy corner the highest. Only
    corners that come out on top get the costly bound, in which the tail's terms cancel.
    """
    _, dimension, corners = weights.shape
    rough = _rough_ceilings(shape, weights, sign)
    bounds, surplus, refined = np.zeros(corners), np.zeros(corners), np.zeros(corners)
    for v in range(corners):
        bounds[v] = up(rough[0, v] + rough[1, v])
        if not math.isfinite(bounds[v]):
            return Ceiling(np.inf, 0, 0, 0.0)
    surplus[0] = -n
    block, known = 0, 1
    while known < corners:
        if box[block, LARGEST] > 0:  # a window's spread has a bit, and no mass
            for v in range(known):
                surplus[known + v] = surplus[v]
            known *= 2
        for v in range(known):
            surplus[known + v] = surplus[v] + box[block, HIGH]
            surplus[v] += box[block, LOW]
        block, known = block + 1, 2 * known

    weight = np.zeros(dimension)
    best, price, light, heavy, exchanges = np.inf, 0.0, 0, corners - 1, 0
    while exchanges < EXCHANGES:
        span = larger(surplus[heavy] - surplus[light], SAFE_DIVISOR)
        price = (bounds[heavy] - bounds[light]) / span
        top, highest = 0, -np.inf
        for v in range(corners):
            if bounds[v] - price * surplus[v] > highest:
                top, highest = v, bounds[v] - price * surplus[v]
        best = smaller(best, up(up(highest) + abs(price) * n * SURPLUS_ROUNDING))
        if best < enough:
            break
        settled = (top == light) | (top == heavy)
        if settled:  # the two tie, and either may be the one that can still be lowered
            top = heavy if refined[light] else light
        if len(shape.terms) and not refined[top]:
            for s in range(dimension):
                weight[s] = sign * weights[CENTRE, s, top]
            tight = up(tail_ceiling(expansion, shape, weight) + rough[1, top])
            if not math.isfinite(tight):
                return Ceiling(np.inf, 0, 0, 0.0)
            bounds[top], refined[top] = smaller(bounds[top], tight), 1.0
        elif settled:
            break
        else:
            exchanges += 1
            light, heavy = (light, top) if surplus[top] > 0 else (top, heavy)
    return Ceiling(best, light, heavy, price)
