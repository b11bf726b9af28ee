"""The quantities that the kernel encloses, from their definitions, to 80 digits.

A point is a list of blocks. Each is a list of atom sizes (n times probabilities) and a continuous
mass.
"""

from collections import defaultdict
from itertools import pairwise
from math import factorial
from typing import NamedTuple

import mpmath

from pmlexact.numbers import decimal
from pmlexact.proof.kernel.node import CONTINUOUS, TAIL

mp = mpmath.mp.clone()
mp.dps = 80
STEP = mp.mpf(10) ** -15
NUDGE = mp.mpf(10) ** -20  # parts equal atoms, so that a difference can be divided
NOISE = mp.mpf(10) ** -55


class Block(NamedTuple):
    atoms: list
    continuous: object = 0

    @property
    def mass(self):
        return mp.fsum(self.atoms) + self.continuous

    @property
    def spread(self):
        mean = self.mass / len(self.atoms)
        spread = mp.fsum((x / mean - 1) ** 2 for x in self.atoms)
        return spread if spread > NOISE else mp.mpf(0)

    def with_mass(self, mass):
        factor = mass / self.mass
        return Block([x * factor for x in self.atoms], self.continuous * factor)

    def stretched(self, factor):
        mean = self.mass / len(self.atoms)
        return Block([mean + (x - mean) * factor for x in self.atoms])


def _placed(weights, atoms):
    """From the weight of each tuple of parts not yet placed, the same after these atoms."""
    distinct = {part for left in weights for part in left}
    for x in atoms:
        after = defaultdict(int, weights)
        terms = {part: x**part / factorial(part) for part in distinct}
        for left, weight in weights.items():
            for part in set(left):
                at = left.index(part)
                after[left[:at] + left[at + 1 :]] += weight * terms[part]
        weights = after
    return weights


def _finished(weights, continuous):
    """The weight of all placements, as continuous mass takes the singletons that are left."""
    return mp.fsum(
        weight * mp.mpf(continuous) ** len(left) / factorial(len(left))
        for left, weight in weights.items()
        if set(left) <= {1}
    )


def joined(blocks):
    return Block([x for b in blocks for x in b.atoms], sum(b.continuous for b in blocks))


def value(parts, blocks):
    """The chance that Poisson counts with these means have the profile."""
    whole = joined(blocks)
    weights = _placed({tuple(parts): mp.mpf(1)}, whole.atoms)
    return _finished(weights, whole.continuous) * mp.exp(-whole.mass)


def shape(parts, block):
    """The chance of the profile in so many draws from the block."""
    return value(parts, [block.with_mass(mp.mpf(1))]) * mp.e * factorial(sum(parts))


def along(parts, blocks, direction, order=1):
    """A derivative of the likelihood as the blocks' masses move in a direction."""

    def moved(t):
        pairs = zip(blocks, direction, strict=True)
        return value(parts, [block.with_mass(block.mass + t * d) for block, d in pairs])

    return mp.diff(moved, 0, order, h=STEP)


def stretch(function, window):
    """The derivative of a function of a window as its atoms part, over the spread."""
    if not window.spread:  # the limit
        first, second, *others = window.atoms
        window = Block([first * (1 + STEP), second * (1 - STEP), *others])
    return mp.diff(lambda t: function(window.stretched(t)), 1, h=STEP) / window.spread


def divided_difference(parts, blocks, chosen):
    """That of psi' at an atom from each chosen block. psi' is the derivative in one atom alone."""
    x = [blocks[i].atoms[0] for i in chosen]
    if len(set(x)) < len(x):
        x = [size - i * NUDGE for i, size in enumerate(x)]
    rest = [Block(b.atoms[chosen.count(i) :], b.continuous) for i, b in enumerate(blocks)]

    def slope(i):
        others = [*rest, Block(x[:i] + x[i + 1 :])]
        return mp.diff(lambda size: value(parts, [*others, Block([size])]), x[i], h=STEP)

    column = [slope(i) for i in range(len(x))]
    for gap in range(1, len(x)):
        column = [(a - b) / (x[i] - x[i + gap]) for i, (a, b) in enumerate(pairwise(column))]
    return column[0]


def psi(parts, blocks, x, order):
    """A derivative of psi at x. psi(x) is the slope in the number of extra atoms of size x."""
    whole = joined(blocks)
    start = _placed({tuple(parts): mp.mpf(1)}, whole.atoms)

    def at(size):
        # Without its exponential, the likelihood is a polynomial in the number of copies.
        weights, column = start, []
        for _ in range(len(parts) + 1):
            column.append(_finished(weights, whole.continuous))
            weights = _placed(weights, [size])
        slope = -size * column[0]
        for k in range(1, len(parts) + 1):
            column = [b - a for a, b in pairwise(column)]
            slope += (-1) ** (k + 1) * column[0] / k
        return slope * mp.exp(-whole.mass)

    return mp.diff(at, mp.mpf(x), order, h=STEP)


def stieltjes(tail):
    """z1..z4 of a tail, from its moments. Those after a zero one are 0."""
    if not tail.atoms:
        return [mp.mpf(0)] * 4
    shares = [x / mass for mass in [tail.mass] for x in tail.atoms]
    m1, m2, m3, m4 = (mp.fsum(y**k for y in shares) for k in (2, 3, 4, 5))
    z1, z2 = m1, m2 / m1 - m1
    if z2 < NOISE:
        return [z1, 0, 0, 0]
    z3 = (m3 / z1 - (z1 + z2) ** 2) / z2
    if z3 < NOISE:
        return [z1, z2, 0, 0]
    z4 = (m4 / z1 - (z1 + z2) ** 3) / (z2 * z3) - 2 * (z1 + z2) - z3
    return [z1, z2, z3, z4 if z4 > NOISE else 0]


def _is_between(low, x, high):
    return low - NOISE <= x <= high + NOISE


def holds(node, blocks):
    """Whether the node's box has the point."""
    for row, block in zip(node.blocks(), blocks, strict=True):
        if not _is_between(row.low, block.mass, row.high):
            return False
        if row.is_window and not (
            _is_between(row.spread_low, block.spread, row.spread_high)
            and all(_is_between(row.smallest, x, row.largest) for x in block.atoms)
        ):
            return False
    if not node.has_tail:
        return True
    tail, (*rows, (tau, t)) = blocks[-1], node.tail_rows()
    return max(tail.atoms, default=0) <= min(t, tau * tail.mass) + NOISE and all(
        _is_between(low, z, high) for z, (low, high) in zip(stieltjes(tail), rows, strict=True)
    )


def as_blocks(node, atoms, continuous):
    """Descending atoms and continuous mass, dealt into a node's blocks; None if they do not fit."""
    blocks = []
    for row in node.blocks():
        if row.count in (CONTINUOUS, TAIL):
            blocks.append(Block(atoms if row.count == TAIL else [], continuous))
            atoms, continuous = [] if row.count == TAIL else atoms, 0
            continue
        taken, atoms = atoms[: row.count], atoms[row.count :]
        if (taken or row.is_window) and len(taken) < row.count:
            return None
        if taken and row.is_level and taken[0] != taken[-1]:
            return None
        blocks.append(Block(taken))
    return None if atoms or continuous else blocks


def has_point(node, point):
    """For a point given as descending atoms and continuous mass."""
    blocks = as_blocks(node, *point)
    return blocks is not None and holds(node, blocks)


def sizes(distribution, n):
    """The atoms and the continuous mass of a distribution, as n times probabilities."""
    levels = [(n * mp.mpf(decimal(p, 70)), count) for p, count in distribution.levels]
    continuous = n * mp.mpf(decimal(distribution.continuous_mass, 70))
    return Block([x for x, count in levels for _ in range(count)], continuous)
