"""The boxes of version 1, frozen: never reorder or improve this arithmetic.

A version 1 step names a fraction of an interval, and a child that shrinks to nothing has no step.
So the last bit of each formula here is part of that format.
"""

import math
from typing import NamedTuple

from pmlexact.proof.kernel.node import CONTINUOUS, TAIL

TAIL_ROWS = 5
SAFE_DIVISOR = 2.0**-40
_PASSES, _BISECTIONS = 3, 12
_LEAST_WHOLE_SHARE, _LARGEST_PEELED_SHARE = 2.0**-20, 0.9

Row = list[float]
Parts = tuple[int, ...]


class OldNode(NamedTuple):
    """A row (low, high) for each block's mass. A tail adds z1..z4, and the ceilings (tau, t)."""

    counts: list[int]
    box: list[Row]

    @property
    def has_tail(self) -> bool:
        return self.counts[-1] == TAIL


def up(value: float) -> float:
    return value + (abs(value) * 2.0**-46 + 2.0**-300)


def down(value: float) -> float:
    return value - (abs(value) * 2.0**-46 + 2.0**-300)


def _clip(row: Row, low: float, high: float) -> None:
    if low > row[0]:
        row[0] = max(row[0], down(low))
    if high < row[1]:
        row[1] = min(row[1], up(high))


def shrunk(parts: Parts, node: OldNode) -> OldNode | None:
    """A tightened copy, or None if version 1 left the node out."""
    counts, box = node.counts, [row.copy() for row in node.box]
    masses, intervals = box[: len(counts)], box[:-1] if node.has_tail else box
    for _ in range(_PASSES):
        _sort_and_majorise(parts, counts, box)
        _share_total(sum(parts), masses)
        if node.has_tail:
            _fit_tail(masses[-1], box[len(counts) : -1], box[-1])
        if not all(low <= high for low, high in intervals):
            return None
    return OldNode(counts, box)


def _share_total(n: int, masses: list[Row]) -> None:
    for mass in masses:
        others_low = others_high = 0.0
        for other in masses:  # not `sum`, which compensates its rounding in newer Pythons
            if other is not mass:
                others_low += other[0]
                others_high += other[1]
        _clip(mass, n - up(others_high), n - down(others_low))


def _sort_and_majorise(parts: Parts, counts: list[int], box: list[Row]) -> None:
    atoms, taken, largest = 0, 0.0, float(parts[0])
    for count, row in zip(counts, box, strict=False):
        atoms += abs(count)  # of a tail, only its largest atom
        allowed = sum(parts[:atoms])
        if count == CONTINUOUS:
            row[1] = min(row[1], float(parts.count(1)))
        elif count == TAIL:
            box[-1][1] = min(box[-1][1], largest, up(allowed - taken))
        else:
            _clip(row, 0.0, min(largest * count, allowed - taken))
            taken, largest = down(taken + row[0]), up(row[1] / count)
    smallest = 0.0
    for i in reversed(range(len(counts))):
        if counts[i] == TAIL:
            smallest = box[i][0] * (box[i + 1][0] + box[i + 2][0])
        elif counts[i] != CONTINUOUS:
            _clip(box[i], smallest * counts[i], box[i][1])
            smallest = box[i][0] / counts[i]


def _largest_share(z: list[Row], tau: float) -> float:
    """The ceiling tau, lowered by bisection."""
    (possible, z1), (_, z2), (_, z3), (_, z4) = z
    mean, second, third, fourth = up(z1 + z2), up(z1 * z2), up(z1 * z2 * z3), up(z1 * z2 * z3 * z4)
    for _ in range(_BISECTIONS):
        y = (possible + tau) / 2
        over_first, over_mean = y - z1, y - mean
        if (
            (y * y > z1 and down(y * y) > z1)
            or (over_first > 0 and down(y * over_first * over_first) > second)
            or (over_mean > 0 and down(y * y * over_mean * over_mean) > third)
            or (
                over_first > 0
                and (quadratic := down(over_first * (y - z3)) - up(z2 * y)) > 0
                and down(y * quadratic * quadratic) > fourth
            )
        ):
            tau = min(tau, y)
        else:
            possible = y
    return tau


def _whole_counts(z: list[Row]) -> None:
    low, high = z[0]
    if not _LEAST_WHOLE_SHARE < low <= high:
        return
    count = float(int(1 / high))
    if count >= 1 and down(low * (count + 1)) > 1 > up(high * count):
        gap_low = down(math.sqrt((down(low * (count + 1)) - 1) / count))
        gap_high = up(math.sqrt((up(high * (count + 1)) - 1) / count))
        level, lone = count * (1 + gap_low) / (count + 1), (1 - up(count * gap_high)) / (count + 1)
        _clip(z[1], level * lone * gap_low * gap_low / high, 1.0)


def _fit_tail(mass: Row, z: list[Row], ceilings: Row) -> None:
    _whole_counts(z)
    if mass[0] > 0:
        ceilings[0] = min(ceilings[0], up(ceilings[1] / mass[0]))
    ceilings[0] = tau = _largest_share(z, ceilings[0])
    ceilings[1] = min(ceilings[1], up(tau * mass[1]))
    z1, z2, z3, z4 = z
    for row, partner in ((z1, z2), (z2, z1), (z3, z4), (z4, z3)):
        _clip(row, 0.0, tau - partner[0])
    if tau > max(z1[0], z3[0], SAFE_DIVISOR):
        _clip(z2, 0.0, (tau - z1[0]) * (tau - z3[0]) / tau)
        _clip(z3, 0.0, tau - down(z2[0] * tau / (tau - z1[0])))
    if z1[0] > SAFE_DIVISOR:
        _clip(mass, 0.0, ceilings[1] / (z1[0] + z2[0]))


def peeled(node: OldNode, threshold: float) -> OldNode:
    """The node in which the tail's largest atom, of at least `threshold`, has left it."""
    *head, (mass_low, mass_high), (z1_low, z1_high), old_z2, _, _, (tau, largest) = node.box
    rest_low = max(down(mass_low - largest), down(mass_low * (1 - tau)), 0.0)
    z1, z2, z3, z4 = ([0.0, 1.0] for _ in range(4))
    y_low = down(threshold / max(mass_high, threshold))
    if y_low < tau < _LARGEST_PEELED_SHARE:
        most, least = 1 - y_low, 1 - tau  # what is left of the mass
        _clip(z1, (z1_low - up(tau * tau)) / (most * most), 1.0)
        _clip(z1, 0.0, max(z1_high - down(y_low * y_low), 0.0) / (least * least))
        near, far = max(y_low - z1_high, z1_low - tau, 0.0), max(tau - z1_low, z1_high - y_low)
        low = down(z1_low * old_z2[0]) - up(tau * far * far / least)
        high = up(z1_high * old_z2[1]) - down(y_low * near * near / most)
        if min(z1) > SAFE_DIVISOR:
            _clip(z2, low / (most * most * most * z1[1]), high / (least * least * least * z1[0]))
    masses = [*head, [threshold, largest], [rest_low, up(mass_high - threshold)]]
    return OldNode([*node.counts[:-1], 1, TAIL], [*masses, z1, z2, z3, z4, [1.0, largest]])
