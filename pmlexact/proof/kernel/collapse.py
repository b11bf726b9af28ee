"""Replacing a tail by explicit blocks, from the signs of psi' and of its derivatives."""

import math
from enum import IntEnum
from itertools import pairwise

from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import CONTINUOUS, Block, Node
from pmlexact.proof.kernel.rounding import SAFE_DIVISOR, around, down, up
from pmlexact.proof.kernel.rule import Children, Rule, level_of, node_of, require, room_in, whole
from pmlexact.proof.steps import Number

LAST_END = 64  # above any atom, and small enough that its powers cannot overflow
MOST_COUNTS = 64  # of the level, in one step


class Sign(IntEnum):
    """What psi' is on a piece. The size of the value is the order of a derivative of psi."""

    NEGATIVE, POSITIVE, FALLING, RISING, CONCAVE, CONVEX = -1, 1, -2, 2, -3, 3


NO_ZERO = frozenset({Sign.NEGATIVE, Sign.FALLING})  # if psi' starts at or below 0
NO_CREST = NO_ZERO | {Sign.RISING, Sign.CONVEX}  # no local maximum at or above 0
NO_TROUGH = frozenset({Sign.POSITIVE, Sign.FALLING, Sign.RISING, Sign.CONCAVE})
EXCLUDE_CONTINUOUS_MASS = (Sign.NEGATIVE, Sign.RISING)  # at 0


def _run(signs: list[Sign], start: int, allowed: frozenset[Sign]) -> int:
    """Where the run of allowed signs from `start` ends."""
    return next((i for i in range(start, len(signs)) if signs[i] not in allowed), len(signs))


def has_sign(claim: Claim, node: Node, sign: Sign, low: float, high: float) -> bool:
    return claim.bounds.psi_has_sign(node, abs(sign), 1 if sign > 0 else -1, low, high)


def starts_low(claim: Claim, first: Sign) -> bool:
    """Whether psi'(0) <= 0. That may fail where the class has no room for another atom."""
    return claim.max_support is None or first == Sign.NEGATIVE


def allows_one_atom(claim: Claim, signs: list[Sign]) -> bool:
    """Whether the signs leave the tail at most one atom."""
    rising_zeros = _run(signs, 0, NO_CREST) if starts_low(claim, signs[0]) else 0
    return _run(signs, rising_zeros, frozenset({Sign.POSITIVE})) == len(signs)


def allows_one_level(claim: Claim, signs: list[Sign]) -> bool:
    """Whether the signs leave the tail one level and at most one smaller atom."""
    rising_zeros = _run(signs, 0, NO_CREST) if starts_low(claim, signs[0]) else 0
    return _run(signs, _run(signs, rising_zeros, NO_TROUGH), frozenset({Sign.NEGATIVE})) == len(
        signs
    )


def lacks_continuous_mass(claim: Claim, node: Node, first: Sign) -> bool:
    """Given the sign on the first piece."""
    if claim.max_support is not None or claim.profile.counts[-1] > 1:
        return True
    return first in EXCLUDE_CONTINUOUS_MASS or any(
        has_sign(claim, node, sign, 0.0, 0.0) for sign in EXCLUDE_CONTINUOUS_MASS
    )


def count_range(claim: Claim, node: Node, continuous: bool) -> tuple[float, float]:
    """Bounds on the atoms in the tail's level: the floor of the first, and the second."""
    (z1_low, z1_high), (z2_low, _), *_, (tau, _) = node.tail_rows()
    if not min(z1_low, tau) > SAFE_DIVISOR:
        return 0.0, math.inf
    mean = z1_low + z2_low
    fewest = down(z1_low / (tau * tau) if continuous else 1 / z1_high)
    return max(fewest, 1.0), min(up(min(1.0, z1_high / mean) / mean), room_in(claim, node))


class Collapse(Rule):
    """The tail is one level of so many atoms, at most one smaller atom, and continuous mass."""

    def __init__(self, continuous: Number, fewest: Number, most: Number, *pieces: Number) -> None:
        flag, self.fewest, self.most, *signs = whole(continuous, fewest, most, *pieces[::2])
        require(flag in (0, 1) and len(pieces) == 2 * len(signs) > 0 and set(signs) <= set(Sign))
        require(self.fewest == self.most == 0 or 0 < self.fewest <= self.most)
        require(self.most - self.fewest < MOST_COUNTS)
        ends = (0, *pieces[1::2])
        require(all(left < right for left, right in pairwise(ends)) and ends[-1] <= LAST_END)
        self.continuous, self.signs = bool(flag), list(map(Sign, signs))
        self.ends = list(map(around, ends))
        self.branches = 2 * (self.most - self.fewest + 1)

    def fits(self, claim: Claim, node: Node) -> bool:
        allows = allows_one_level if self.most else allows_one_atom
        in_class = claim.max_support is None or not self.continuous
        return node.has_tail and in_class and allows(claim, self.signs)

    def holds(self, claim: Claim, node: Node) -> bool:
        return (
            node.largest_tail_atom <= self.ends[-1][0]
            and (not self.most or self._covers_counts(claim, node))
            and (self.continuous or lacks_continuous_mass(claim, node, self.signs[0]))
            and all(
                has_sign(claim, node, sign, left[0], right[1])
                for sign, (left, right) in zip(self.signs, pairwise(self.ends), strict=True)
            )
        )

    def _covers_counts(self, claim: Claim, node: Node) -> bool:
        fewest, most = count_range(claim, node, self.continuous)
        return self.fewest <= fewest and most < self.most + 1

    def children(self, claim: Claim, node: Node) -> Children:
        """For each count: the tail with a lone atom, and without."""
        *head, tail = node.blocks()
        atom_free = _run(self.signs, 0, NO_ZERO) if starts_low(claim, self.signs[0]) else 0
        smallest = self.ends[atom_free][0]
        ending = [Block(CONTINUOUS, 0.0, tail.high)] if self.continuous else []
        room = room_in(claim, node)
        children = []
        for count in range(self.fewest, self.most + 1):
            level, largest = _level(node, count, smallest)
            with_atom = node_of(node, [*head, *level, Block(1, smallest, largest), *ending])
            # A lone atom that may be 0 stands for none as well.
            needs_own_child = count == room or (count < room and atom_free > 0)
            children += [
                with_atom if count < room else None,
                node_of(node, head + level + ending) if needs_own_child else None,
            ]
        return children


def _level(node: Node, count: int, smallest: float) -> tuple[list[Block], float]:
    """The tail's level, if it has so many atoms, and a ceiling on the size of a lone atom."""
    tail, (z1, z2, _, _, (tau, largest)) = node.blocks()[-1], node.tail_rows()
    if not count:
        return [], largest
    share_low = max(z1[0] + z2[0], math.sqrt(z1[0] / (count + 1)))
    share_high = min(tau, math.sqrt(z1[1] / count))
    low, high = max(share_low * tail.low, smallest), min(share_high * tail.high, largest)
    return [level_of(count, low, high)], up(high)
