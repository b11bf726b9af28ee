"""Hulls: ring elements that are convex combinations of a few corners, each known to an interval.

A hull is an array [layer, sub-profile, corner]. Its two layers are the centres and the radii. A
hull with one layer holds only upper bounds on components that cannot be negative, which is all
that a bound on G needs, at a third of the cost.
"""

import numpy as np

from pmlexact.proof.kernel.node import HIGH, LARGEST, LOW
from pmlexact.proof.kernel.poisson import CENTRE, RADIUS, chord
from pmlexact.proof.kernel.rounding import Floats, Integers, larger
from pmlexact.proof.kernel.tables import Difference, Ring
from pmlexact.support.compiling import compiled, inner

UPPER_ONLY, TWO_SIDED = 1, 2  # the number of layers


def unit(ring: Ring, layers: int) -> Floats:
    hull = np.zeros((layers, len(ring.size), 1))
    hull[CENTRE, 0, 0] = 1.0
    return hull


@compiled
def level_shape(ring: Ring, count: int) -> Floats:
    """The chance of each sub-profile under `count` equal atoms; continuous mass has count 0."""
    share = 1.0 / count if count else 0.0
    repeats, distinct = np.zeros(ring.n + 1), np.zeros(ring.n + 1)
    repeats[0] = distinct[0] = 1.0  # the chances that j draws fall on given atoms, or on new ones
    for j in range(ring.n):
        repeats[j + 1] = repeats[j] * share
        distinct[j + 1] = distinct[j] * (larger(float(count - j), 0.0) * share if count else 1.0)
    shape = np.zeros(len(ring.size))
    for s in range(len(shape)):
        symbols = ring.symbols[s]
        shape[s] = ring.patterns[s] * repeats[ring.size[s] - symbols] * distinct[symbols]
    return shape


@inner
def _block(ring: Ring, shape: Floats, mass: Floats, layers: int) -> Floats:
    """A block's factor of A, from hulls of its shape and mass. The mass has the higher bit."""
    _, dimension, ends = shape.shape
    block = np.zeros((2, dimension, 2 * ends))
    for s in range(dimension):
        k = ring.size[s]
        for end in range(2):
            factor, error = mass[CENTRE, k, end], mass[RADIUS, k, end]
            reach = abs(factor) + error
            for side in range(ends):
                chance, doubt = shape[CENTRE, s, side], shape[RADIUS, s, side]
                centre, radius = chance * factor, abs(chance) * error + doubt * reach
                radius += ring.epsilon * (abs(chance) + doubt) * reach
                corner = end * ends + side
                block[CENTRE, s, corner] = centre if layers == TWO_SIDED else abs(centre + radius)
                block[RADIUS, s, corner] = radius
    return block


@inner
def _occupied(hull: Floats) -> Floats:
    """For each sub-profile, 1 if any of its entries is not 0."""
    found = np.zeros(hull.shape[1])
    for layer in range(len(hull)):
        for s in range(len(found)):
            for v in range(hull.shape[2]):
                if hull[layer, s, v] != 0:
                    found[s] = 1.0
                    break
    return found


@inner
def _product(ring: Ring, hull: Floats, block: Floats, is_last: bool) -> Floats:
    """The ring product. For the last block, instead each component times its complement's."""
    layers, dimension, corners = hull.shape
    ends = block.shape[2]
    product = np.zeros((layers, ends * dimension, corners))
    # A few atoms show few sub-profiles, so most rows of either factor may be 0.
    hull_rows, block_rows = _occupied(hull), _occupied(block)
    for j in range(dimension):
        if block_rows[j] == 0:
            continue
        last_row = ring.union_start[j + 1] - 1  # the complement of j
        for row in range(last_row if is_last else ring.union_start[j], last_row + 1):
            i = ring.unions[row, 0]
            if hull_rows[i] == 0:
                continue
            for end in range(ends):
                k = ends * (j if is_last else ring.unions[row, 1]) + end
                centre, radius = block[CENTRE, j, end], block[RADIUS, j, end]
                for v in range(corners):
                    product[CENTRE, k, v] += hull[CENTRE, i, v] * centre
                if layers == TWO_SIDED:
                    reach = abs(centre) + radius
                    for v in range(corners):
                        spread = abs(hull[CENTRE, i, v]) * radius + hull[RADIUS, i, v] * reach
                        product[RADIUS, k, v] += spread
    return product.reshape((layers, dimension, ends * corners))


@compiled
def weights(
    ring: Ring, start: Floats, counts: Integers, box: Floats, orders: Integers, windows: Floats
) -> Floats:
    """The weight of each chance shape_S of the last block, in [w^phi] of `start` times all blocks.

    Block i is differentiated orders[i] times in its mass. `windows` has the windows' shapes, in
    order; the last block is not one. Each block adds the highest bits to a corner's number.
    """
    layers, dimension, _ = start.shape
    hull, windows_done = start, 0
    for i in range(len(counts)):
        is_last = i == len(counts) - 1
        if box[i, LARGEST] > 0:
            shape, windows_done = windows[windows_done], windows_done + 1
        else:
            shape, chances = np.zeros((2, dimension, 1)), level_shape(ring, counts[i])
            for s in range(dimension):
                shape[CENTRE, s, 0] = 1.0 if is_last else chances[s]
        mass = chord(ring.decay, ring.bends, ring.epsilon, box[i, LOW], box[i, HIGH], orders[i])
        hull = _product(ring, hull, _block(ring, shape, mass, layers), is_last)
    return hull


def weighted_sum(ring: Ring, terms: list[tuple[int, Floats]]) -> Floats:
    """A linear combination of two-sided hulls whose corners carry the same convex weights."""
    total = np.zeros_like(terms[0][1])
    for factor, (centre, radius) in terms:
        total[CENTRE] += factor * centre
        total[RADIUS] += abs(factor) * (radius + ring.epsilon * (radius + np.abs(centre)))
    return total


@compiled
def difference_hull(ring: Ring, difference: Difference, sizes: Floats) -> Floats:
    """The divided difference over atoms whose sizes are in these intervals."""
    atoms = len(sizes)
    chords = np.zeros((atoms * 2, ring.n + 1, 2))
    for i in range(atoms):
        one = chord(ring.decay, ring.bends, ring.epsilon, sizes[i, LOW], sizes[i, HIGH], 0)
        for k in range(ring.n + 1):
            for end in range(2):
                chords[2 * i + CENTRE, k, end] = one[CENTRE, k, end]
                chords[2 * i + RADIUS, k, end] = one[RADIUS, k, end]
    hull = np.zeros((TWO_SIDED, len(ring.size), 1 << atoms))
    for row in range(len(difference.coefficients)):
        s = difference.terms[row, 0]
        for corner in range(1 << atoms):
            centre, radius = difference.coefficients[row], 0.0
            for i in range(atoms):
                k, end = difference.terms[row, i + 1], (corner >> i) & 1
                value, error = chords[2 * i + CENTRE, k, end], chords[2 * i + RADIUS, k, end]
                centre, radius = centre * value, abs(centre) * error + radius * (abs(value) + error)
            hull[CENTRE, s, corner] += centre
            hull[RADIUS, s, corner] += radius + difference.epsilon * (radius + abs(centre))
    return hull


@compiled
def psi_hull(ring: Ring, order: int, low: float, high: float, index: int) -> Floats:
    """One Bernstein coefficient, on [low, high], of a derivative in x of log L_x - x."""
    degree = ring.n - order
    means = np.zeros(ring.n + 1)  # means[j]: the mean product of j of the ends chosen so far
    means[0] = 1.0
    for chosen in range(1, degree + 1):
        end = high if chosen <= index else low
        for unused in range(chosen):
            j = chosen - unused
            means[j] = (unused * means[j] + j * end * means[j - 1]) / chosen
    hull = np.zeros((TWO_SIDED, len(ring.size), 1))
    hull[CENTRE, 0, 0] = -1.0 if order == 1 else 0.0
    for s in range(1, len(ring.size)):
        if ring.size[s] >= order:
            value = ring.log_atom[s] * means[ring.size[s] - order]
            for lowered in range(order):
                value *= ring.size[s] - lowered
            hull[CENTRE, s, 0], hull[RADIUS, s, 0] = value, ring.epsilon * abs(value)
    return hull
