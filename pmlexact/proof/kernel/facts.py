"""Shrinks a node's box by what is true of every maximiser, and of every tail.

An end moves only to a number that compares as tighter, so a NaN never moves one.
"""

import math

from pmlexact.proof.kernel.node import (
    CONTINUOUS,
    LARGEST,
    NO_LIMIT,
    SMALLEST,
    SPREAD_HIGH,
    SPREAD_LOW,
    TAIL,
    Z_ROWS,
)
from pmlexact.proof.kernel.rounding import SAFE_DIVISOR, Floats, Integers, down, larger, smaller, up
from pmlexact.proof.kernel.window import deviations
from pmlexact.support.compiling import compiled, inner

PASSES = 3
BISECTIONS = 12  # for the ceiling on a tail's atoms
MOST_WHOLE_ATOMS = 2.0**20  # past this many, whole counts give nothing worth having


@inner
def _at_least(box: Floats, row: int, low: float) -> None:
    box[row, 0] = larger(box[row, 0], down(low))


@inner
def _at_most(box: Floats, row: int, high: float) -> None:
    box[row, 1] = smaller(box[row, 1], up(high))


@inner
def _share_total(n: int, blocks: int, box: Floats) -> None:
    """The masses add up to n."""
    for i in range(blocks):
        others_low = others_high = 0.0
        for j in range(blocks):
            if j != i:
                others_low += box[j, 0]
                others_high += box[j, 1]
        _at_least(box, i, n - up(others_high))
        _at_most(box, i, n - down(others_low))


@inner
def _sort_and_majorise(parts: Integers, counts: Integers, box: Floats) -> None:
    """Atoms descend, and the largest j of them sum to at most the largest j counts."""
    rank, allowed, taken, largest = 0, 0.0, 0.0, float(parts[0])
    for i in range(len(counts)):
        count = counts[i]
        if count == CONTINUOUS:
            singletons = 0.0
            for j in range(len(parts)):
                singletons += parts[j] == 1
            _at_most(box, i, singletons)
            continue
        atoms_left = abs(count)  # of a tail, only its largest atom
        while atoms_left and rank < len(parts):
            allowed += parts[rank]
            rank, atoms_left = rank + 1, atoms_left - 1
        if count == TAIL:
            _at_most(box, len(box) - 1, smaller(largest, allowed - taken))
        else:
            _at_most(box, i, smaller(largest * count, allowed - taken))
            taken, largest = down(taken + box[i, 0]), box[i, 1] / count
    smallest, i = 0.0, len(counts)
    while i:
        i -= 1
        if counts[i] == TAIL:
            smallest = box[i, 0] * (box[i + 1, 0] + box[i + 2, 0])
        elif counts[i] != CONTINUOUS:
            _at_least(box, i, smallest * counts[i])
            smallest = box[i, 0] / counts[i]


@inner
def _square_weight(counts: Integers, box: Floats, block: int) -> float:
    """At least the sum of the squares of a block's atoms, over the square of its mass."""
    if counts[block] == TAIL:
        return box[block + 1, 1]
    count = counts[block]
    return 0.0 if count == CONTINUOUS else (1 + box[block, SPREAD_HIGH] / count) / count


@inner
def _explain_collisions(least_squares: float, counts: Integers, box: Floats) -> None:
    """The squares of the atoms add up to at least `least_squares`."""
    for i in range(len(counts)):
        others = 0.0
        for j in range(len(counts)):
            if j != i:
                others += _square_weight(counts, box, j) * box[j, 1] * box[j, 1]
        needed = down(least_squares) - up(others)
        if needed > SAFE_DIVISOR:
            _at_least(
                box, i, math.sqrt(needed / larger(_square_weight(counts, box, i), SAFE_DIVISOR))
            )
            if counts[i] == TAIL:
                _at_least(box, i + 1, needed / larger(box[i, 1] * box[i, 1], SAFE_DIVISOR))


@inner
def _too_large(box: Floats, z: int, y: float) -> bool:
    """Whether a tail whose z1 is in row `z` can have no atom with a share of y or more."""
    z1, z2, z3, z4 = box[z, 1], box[z + 1, 1], box[z + 2, 1], box[z + 3, 1]
    over_first, over_mean = y - z1, y - up(z1 + z2)
    quadratic = down(over_first * (y - z3)) - up(z2 * y)
    return (
        (down(y * y) > z1)
        | ((over_first > 0) & (down(y * over_first * over_first) > up(z1 * z2)))
        | ((over_mean > 0) & (down(y * y * over_mean * over_mean) > up(z1 * z2 * z3)))
        | (
            (over_first > 0)
            & (quadratic > 0)
            & (down(y * quadratic * quadratic) > up(z1 * z2 * z3 * z4))
        )
    )


@inner
def _whole_counts(box: Floats, z: int) -> None:
    """Between 1/(K+1) and 1/K, z1 cannot come from equal atoms, so z2 is not 0."""
    low, high = box[z, 0], box[z, 1]
    if not 1 / MOST_WHOLE_ATOMS < low <= high:
        return
    count = float(int(1 / high))
    if count >= 1 and down(low * (count + 1)) > 1 > up(high * count):
        gap_low = down(math.sqrt((down(low * (count + 1)) - 1) / count))
        gap_high = up(math.sqrt((up(high * (count + 1)) - 1) / count))
        level, lone = count * (1 + gap_low) / (count + 1), (1 - up(count * gap_high)) / (count + 1)
        _at_least(box, z + 1, level * lone * gap_low * gap_low / high)


@inner
def _fit_tail(box: Floats, tail: int) -> None:
    """Ties together the tail's mass, its z1..z4, and the ceilings on its atoms."""
    z, ceilings = tail + 1, len(box) - 1
    _whole_counts(box, z)
    tau = box[ceilings, 0]
    if box[tail, 0] > SAFE_DIVISOR:
        tau = smaller(tau, up(box[ceilings, 1] / box[tail, 0]))
    possible = box[z, 0]
    for _ in range(BISECTIONS):
        middle = (possible + tau) / 2
        if _too_large(box, z, middle):
            tau = smaller(tau, middle)
        else:
            possible = middle
    box[ceilings, 0] = tau
    _at_most(box, ceilings, tau * box[tail, 1])
    for i in range(Z_ROWS):
        partner = i ^ 1  # z1 + z2 and z3 + z4 are both at most tau
        _at_most(box, z + i, tau - box[z + partner, 0])
    z1, z2, z3 = box[z, 0], box[z + 1, 0], box[z + 2, 0]
    if smaller(tau - z1, tau - z3) > SAFE_DIVISOR:
        _at_most(box, z + 1, (tau - z1) * (tau - z3) / tau)
        _at_most(box, z + 2, tau - down(z2 * tau / (tau - z1)))
    if z1 > SAFE_DIVISOR:
        _at_most(box, tail, box[ceilings, 1] / (z1 + z2))


@inner
def _fit_room(room: int, box: Floats, tail: int) -> None:
    """A tail of at most `room` atoms, and no continuous mass."""
    _at_most(box, tail, room * box[len(box) - 1, 1])
    if box[tail, 0] > 0:
        _at_least(box, tail + 1, 1.0 / room)
    # Unequal atoms need more room: z2 + z3 <= room z1 z3.
    z1, z2, z3 = tail + 1, tail + 2, tail + 3
    spare = larger(up(room * box[z1, 1]) - 1, 0.0)
    _at_most(box, z2, box[z3, 1] * spare)
    if box[z2, 0] > SAFE_DIVISOR:
        _at_least(box, z3, box[z2, 0] / larger(spare, SAFE_DIVISOR))
        _at_least(box, z1, (1 + box[z2, 0] / larger(box[z3, 1], SAFE_DIVISOR)) / room)


@inner
def _fit_window(count: int, box: Floats, block: int) -> None:
    """Ties together a window's mass, its spread and its edges."""
    row = box[block]
    _at_least(box, block, count * row[SMALLEST])
    _at_most(box, block, count * row[LARGEST])
    below, above = deviations(count, row)
    width = row[LARGEST] - row[SMALLEST]
    most = smaller(below * above, width * width / (4 * row[SMALLEST] * row[LARGEST]))
    row[SPREAD_HIGH] = smaller(row[SPREAD_HIGH], up(count * most))


@compiled
def shrink(parts: Integers, max_support: int, counts: Integers, box: Floats) -> bool:
    """Tighten the box in place, losing no maximiser. False if none can be left."""
    n = collisions = 0
    for j in range(len(parts)):
        n, collisions = n + parts[j], collisions + parts[j] * (parts[j] - 1)
    last = len(counts) - 1
    has_tail, room = counts[last] == TAIL, max_support
    for i in range(last):
        room -= counts[i]
    for _ in range(PASSES):
        _sort_and_majorise(parts, counts, box)
        _share_total(n, len(counts), box)
        _explain_collisions(collisions * n / (n - 1), counts, box)
        for i in range(len(counts)):
            if box[i, LARGEST] > 0:
                _fit_window(counts[i], box, i)
        if has_tail:
            if max_support != NO_LIMIT:
                _fit_room(room, box, last)
            _fit_tail(box, last)
        for row in range(len(box) - has_tail):
            if (box[row, 0] > box[row, 1]) | (box[row, SPREAD_LOW] > box[row, SPREAD_HIGH]):
                return False
    return True
