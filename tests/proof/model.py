"""The quantities that the kernel encloses, from their definitions, to 80 digits.

A point is a list of blocks. Each is a list of atom sizes (n times probabilities) and a dust mass.
"""

from collections import defaultdict
from itertools import pairwise
from math import factorial
from typing import NamedTuple

import mpmath
import numpy as np

from pmlexact.numbers import decimal
from pmlexact.proof.kernel.node import DUST, TAIL

mp = mpmath.mp.clone()
mp.dps = 80
STEP = mp.mpf(10) ** -15
NOISE = mp.mpf(10) ** -55


class Block(NamedTuple):
    atoms: list
    dust: object = 0

    @property
    def mass(self):
        return mp.fsum(self.atoms) + self.dust

    def with_mass(self, mass):
        factor = mass / self.mass
        return Block([x * factor for x in self.atoms], self.dust * factor)


def likelihood(parts, atoms, dust):
    """The chance that Poisson counts with these means have the profile."""
    chances = {tuple(parts): mp.mpf(1)}  # by the parts not yet placed
    for x in atoms:
        after = defaultdict(int, chances)
        for left, chance in chances.items():
            for part in set(left):
                at = left.index(part)
                after[left[:at] + left[at + 1 :]] += chance * x**part / factorial(part)
        chances = after
    total = sum(
        chance * mp.mpf(dust) ** len(left) / factorial(len(left))
        for left, chance in chances.items()
        if set(left) <= {1}
    )
    return total * mp.exp(-mp.fsum(atoms) - dust)


def value(parts, blocks):
    return likelihood(parts, [x for b in blocks for x in b.atoms], sum(b.dust for b in blocks))


def along(parts, blocks, direction, order=1):
    """A derivative of the likelihood as the blocks' masses move in a direction."""

    def moved(t):
        pairs = zip(blocks, direction, strict=True)
        return value(parts, [block.with_mass(block.mass + t * d) for block, d in pairs])

    return mp.diff(moved, 0, order, h=STEP)


def atom_slope(parts, blocks, block):
    """psi' at an atom of the block: the derivative in that atom alone."""
    first, *others = blocks[block].atoms
    rest = [*blocks[:block], Block(others, blocks[block].dust), *blocks[block + 1 :]]
    return mp.diff(lambda x: value(parts, [*rest, Block([x])]), first, h=STEP)


def psi(parts, blocks, x, order):
    """A derivative of psi at x. psi(x) is the slope in the number of extra atoms of size x."""
    copies = range(len(parts) + 1)

    def at(size):
        # Without its exponential, the likelihood is a polynomial in the number of copies.
        values = [value(parts, [*blocks, Block([size] * k)]) * mp.exp(k * size) for k in copies]
        slope, column = -size * values[0], values
        for k in copies[1:]:
            column = [b - a for a, b in pairwise(column)]
            slope += (-1) ** (k + 1) * column[0] / k
        return slope

    return mp.diff(at, mp.mpf(x), order, h=STEP)


def stieltjes(tail):
    """z1..z4 of a tail, from its moments. Those after a zero one are 0."""
    if not tail.atoms:
        return [mp.mpf(0)] * 4
    m1, m2, m3, m4 = (mp.fsum((x / tail.mass) ** k for x in tail.atoms) for k in (2, 3, 4, 5))
    z1, z2 = m1, m2 / m1 - m1
    if z2 < NOISE:
        return [z1, 0, 0, 0]
    z3 = (m3 / z1 - (z1 + z2) ** 2) / z2
    if z3 < NOISE:
        return [z1, z2, 0, 0]
    z4 = (m4 / z1 - (z1 + z2) ** 3) / (z2 * z3) - 2 * (z1 + z2) - z3
    return [z1, z2, z3, z4 if z4 > NOISE else 0]


def coordinates(counts, blocks):
    """One value for each row of a node's box, but for the last row of a tail."""
    return [b.mass for b in blocks] + (stieltjes(blocks[-1]) if counts[-1] == TAIL else [])


def holds(node, blocks):
    """Whether the node's box has the point."""
    rows = zip(coordinates(node.counts, blocks), node.box.tolist(), strict=False)
    if not all(low - NOISE <= x <= high + NOISE for x, (low, high) in rows):
        return False
    if node.counts[-1] != TAIL:
        return True
    largest, (tau, t) = max(blocks[-1].atoms, default=0), node.box[-1].tolist()
    return largest <= min(t, tau * blocks[-1].mass) + NOISE


def as_blocks(counts, atoms, dust):
    """Descending atoms and dust, dealt into the blocks of a node; None if they do not fit."""
    blocks = []
    for count in np.asarray(counts).tolist():
        if count in (DUST, TAIL):
            blocks.append(Block(atoms if count == TAIL else [], dust))
            atoms, dust = [] if count == TAIL else atoms, 0
        else:
            level, atoms = atoms[:count], atoms[count:]
            if level and (len(level) < count or level[0] != level[-1]):
                return None
            blocks.append(Block(level))
    return None if atoms or dust else blocks


def sizes(distribution, n):
    """The atoms and the dust of a distribution, as n times probabilities."""
    levels = [(n * mp.mpf(decimal(p, 70)), count) for p, count in distribution.levels]
    dust = n * mp.mpf(decimal(distribution.continuous_mass, 70))
    return [x for x, count in levels for _ in range(count)], dust
