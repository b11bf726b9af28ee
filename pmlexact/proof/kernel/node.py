"""A node: a set of distributions, and the facts about maximisers that shrink it (lemmas 2, 3).

Masses are n times probabilities. Block i has `counts[i]` equal atoms, and `box[i]` bounds its
mass. Atoms descend from block to block. The last block may be DUST or a TAIL. A tail adds five
rows to the box: z1..z4, then the bounds (tau, t) on its atoms, relative to its mass and absolute.
"""

from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel.rounding import Floats, Integers, down, up
from pmlexact.support.compiling import compiled

DUST, TAIL = 0, -1
TAIL_ROWS = 5


class Node(NamedTuple):
    counts: Integers
    box: Floats


@compiled
def _clip(row: Floats, low: float, high: float) -> None:
    row[0], row[1] = max(row[0], down(low)), min(row[1], up(high))


@compiled
def _share_total(total: int, mass: Floats) -> None:
    for i in range(len(mass)):
        others_low = others_high = 0.0
        for j in range(len(mass)):
            if j != i:
                others_low += mass[j, 0]
                others_high += mass[j, 1]
        _clip(mass[i], total - up(others_high), total - down(others_low))


@compiled
def _sort_and_majorize(parts: Integers, counts: Integers, box: Floats) -> None:
    atoms, taken, largest, allowed = 0, 0.0, float(parts[0]), 0
    for i, count in enumerate(counts):
        if count == DUST:
            box[i, 1] = min(box[i, 1], np.count_nonzero(parts == 1))
            continue
        for rank in range(atoms, min(atoms + abs(count), len(parts))):
            allowed += parts[rank]
        atoms += count
        if count == TAIL:
            box[-1, 1] = min(box[-1, 1], largest, up(allowed - taken))
        else:
            _clip(box[i], 0.0, min(largest * count, allowed - taken))
            taken, largest = down(taken + box[i, 0]), up(box[i, 1] / count)
    smallest = 0.0
    for i in range(len(counts) - 1, -1, -1):
        if counts[i] == TAIL:
            smallest = box[i, 0] * (box[i + 1, 0] + box[i + 2, 0])
        elif counts[i] != DUST:
            _clip(box[i], smallest * counts[i], box[i, 1])
            smallest = box[i, 0] / counts[i]


@compiled
def _too_large(z: Floats, y: float) -> bool:
    """Whether the tail can have no atom of relative size y or more."""
    z1, z2, z3, z4 = z[0, 1], z[1, 1], z[2, 1], z[3, 1]
    over_first, over_mean = y - z1, y - up(z1 + z2)
    quadratic = down(over_first * (y - z3)) - up(z2 * y)
    return (
        down(y * y) > z1
        or (over_first > 0 and down(y * over_first * over_first) > up(z1 * z2))
        or (over_mean > 0 and down(y * y * over_mean * over_mean) > up(z1 * z2 * z3))
        or (
            min(over_first, quadratic) > 0
            and down(y * quadratic * quadratic) > up(z1 * z2 * z3 * z4)
        )
    )


@compiled
def _whole_counts(z: Floats) -> None:
    """Between 1/(K+1) and 1/K, z1 cannot come from equal atoms, so z2 is not 0."""
    if not 2.0**-20 < z[0, 0] <= z[0, 1]:
        return
    count = float(int(1 / z[0, 1]))
    if count >= 1 and down(z[0, 0] * (count + 1)) > 1 > up(z[0, 1] * count):
        gap_low = down(np.sqrt((down(z[0, 0] * (count + 1)) - 1) / count))
        gap_high = up(np.sqrt((up(z[0, 1] * (count + 1)) - 1) / count))
        level, lone = count * (1 + gap_low) / (count + 1), (1 - up(count * gap_high)) / (count + 1)
        _clip(z[1], level * lone * gap_low * gap_low / z[0, 1], 1.0)


@compiled
def _fit_tail(mass: Floats, z: Floats, limits: Floats) -> None:
    _whole_counts(z)
    if mass[0] > 0:
        limits[0] = min(limits[0], up(limits[1] / mass[0]))
    possible = z[0, 0]
    for _ in range(12):
        middle = (possible + limits[0]) / 2
        if _too_large(z, middle):
            limits[0] = min(limits[0], middle)
        else:
            possible = middle
    tau = limits[0]
    limits[1] = min(limits[1], up(tau * mass[1]))
    for i in range(4):
        _clip(z[i], 0.0, tau - z[i ^ 1, 0])
    if tau > max(z[0, 0], z[2, 0], 2.0**-40):
        _clip(z[1], 0.0, (tau - z[0, 0]) * (tau - z[2, 0]) / tau)
        _clip(z[2], 0.0, tau - down(z[1, 0] * tau / (tau - z[0, 0])))
    if z[0, 0] > 2.0**-40:
        _clip(mass, 0.0, limits[1] / (z[0, 0] + z[1, 0]))


@compiled
def shrink(parts: Integers, counts: Integers, box: Floats) -> bool:
    """Tighten the box in place, losing no maximiser. False if none can be left."""
    blocks = len(counts)
    for _ in range(3):
        _sort_and_majorize(parts, counts, box)
        _share_total(parts.sum(), box[:blocks])
        if counts[-1] == TAIL:
            _fit_tail(box[blocks - 1], box[blocks:-1], box[-1])
        for row in range(len(box) - (counts[-1] == TAIL)):
            if not box[row, 0] <= box[row, 1]:
                return False
    return True


@compiled
def peel_atom(box: Floats, threshold: float) -> Floats:
    """The box after the tail's largest atom, at least `threshold`, joins the head (lemma 7)."""
    tail = len(box) - TAIL_ROWS - 1
    (mass_low, mass_high), (z1_low, z1_high) = box[tail], box[tail + 1]
    tau, largest = box[-1]
    peeled = np.zeros((len(box) + 1, 2))
    for row in range(tail):
        peeled[row, 0], peeled[row, 1] = box[row]
    peeled[tail, 0], peeled[tail, 1] = threshold, largest
    peeled[tail + 1, 0] = max(down(mass_low - largest), down(mass_low * (1 - tau)), 0.0)
    peeled[tail + 1, 1] = up(mass_high - threshold)
    peeled[tail + 2 :, 1] = 1.0
    peeled[-1, 0], peeled[-1, 1] = 1.0, largest
    y_low = down(threshold / max(mass_high, threshold))
    if y_low < tau < 0.9:
        z1, z2 = peeled[tail + 2], peeled[tail + 3]
        most, least = 1 - y_low, 1 - tau  # what is left of the mass
        _clip(z1, (z1_low - up(tau * tau)) / (most * most), 1.0)
        _clip(z1, 0.0, max(z1_high - down(y_low * y_low), 0.0) / (least * least))
        near, far = max(y_low - z1_high, z1_low - tau, 0.0), max(tau - z1_low, z1_high - y_low)
        low = down(z1_low * box[tail + 2, 0]) - up(tau * far * far / least)
        high = up(z1_high * box[tail + 2, 1]) - down(y_low * near * near / most)
        if z1[0] > 2.0**-40 and z1[1] > 2.0**-40:
            _clip(z2, low / (most * most * most * z1[1]), high / (least * least * least * z1[0]))
    return peeled
