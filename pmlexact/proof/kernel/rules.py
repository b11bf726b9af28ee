"""The rules, each named by its letter in a certificate (see docs/certificates.md)."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from pmlexact.proof.kernel.algebra import only_critical_point_is_claim
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.collapse import Collapse
from pmlexact.proof.kernel.node import (
    LOW,
    SPREAD_LOW,
    TAIL,
    Z_ROWS,
    Block,
    Node,
    unknown_tail,
)
from pmlexact.proof.kernel.peel import peeled
from pmlexact.proof.kernel.rounding import SAFE_DIVISOR, around
from pmlexact.proof.kernel.rule import (
    Children,
    Leaf,
    MalformedStepError,
    Rule,
    merged,
    node_of,
    require,
    room_in,
    whole,
    with_peak,
    without,
)
from pmlexact.proof.kernel.small_atoms import SmallAtoms
from pmlexact.proof.kernel.window_rules import Count, Flatten, Unfold, is_window
from pmlexact.proof.limits import MAX_BLOCKS
from pmlexact.proof.steps import Number, Step


def root(claim: Claim) -> Node:
    """All distributions of the class: one tail."""
    n = claim.profile.n
    return Node.of([Block(TAIL, n, n)], unknown_tail(n))


class Bound(Leaf):
    """G is below the claim's value at every maximiser in the node, if there is any."""

    def holds(self, claim: Claim, node: Node) -> bool:
        floor = claim.value_floor
        return claim.bounds.ceiling(claim.bounds.value(node), 1.0, floor).value < floor


class SplitMass(Rule):
    """A block's mass is at most a point, or at least that."""

    branches = 2

    def __init__(self, index: Number, point: Number) -> None:
        (self.index,) = whole(index)
        require(self.index >= 0 and point >= 0)
        self.point = around(point)

    def fits(self, claim: Claim, node: Node) -> bool:
        return self.index < len(node.counts)

    def children(self, claim: Claim, node: Node) -> Children:
        return node.halves(self.index, LOW, *self.point)


class SplitShape(SplitMass):
    """Likewise for one of the tail's z1..z4."""

    def fits(self, claim: Claim, node: Node) -> bool:
        return node.has_tail and 1 <= self.index <= Z_ROWS

    def children(self, claim: Claim, node: Node) -> Children:
        return node.halves(len(node.counts) + self.index - 1, LOW, *self.point)


class SplitSpread(SplitMass):
    """Likewise for a window's spread."""

    def fits(self, claim: Claim, node: Node) -> bool:
        return is_window(node, self.index)

    def children(self, claim: Claim, node: Node) -> Children:
        return node.halves(self.index, SPREAD_LOW, *self.point)


class Peel(Rule):
    """The tail's atoms are all at most a threshold, or the largest becomes a level."""

    branches = 2

    def __init__(self, threshold: Number) -> None:
        self.low, self.high = around(threshold)
        require(self.low > SAFE_DIVISOR)

    def fits(self, claim: Claim, node: Node) -> bool:
        return node.has_tail

    def children(self, claim: Claim, node: Node) -> Children:
        lowered = node.halves(-1, LOW, self.low, self.high)[0]
        if node.largest_tail_atom < self.low:
            return [lowered, None]
        rest = peeled(node, self.low)
        if not room_in(claim, rest):
            return [lowered, without(rest, len(node.counts))]
        return [lowered, rest]


class Gradient(Rule):
    """G rises along a direction, so some block that it lowers has no mass."""

    def __init__(self, *direction: Number) -> None:
        self.direction = whole(*direction)
        require(any(self.direction))
        self.lowered = [block for block, move in enumerate(self.direction) if move < 0]
        self.branches = len(self.lowered)

    def fits(self, claim: Claim, node: Node) -> bool:
        return len(self.direction) == len(node.counts)

    def holds(self, claim: Claim, node: Node) -> bool:
        return claim.bounds.has_sign(claim.bounds.slope(node, self.direction), 1)

    def children(self, claim: Claim, node: Node) -> Children:
        return [without(node, block) for block in self.lowered]


class Merge(Rule):
    """The sign of a divided difference of psi' makes two neighbouring atoms equal, or one 0."""

    def __init__(self, sign: Number, *atoms: Number) -> None:
        self.sign, *self.atoms = whole(sign, *atoms)
        require(self.sign in (-1, 1) and len(self.atoms) in (2, 3) and self.atoms[0] >= 0)
        require(all(lower - upper in (0, 1) for upper, lower in pairwise(self.atoms)))
        is_pair, falls = len(self.atoms) == 2, self.sign < 0
        self.equal = self.atoms[:2] if falls else [] if is_pair else self.atoms[1:]
        self.last_may_vanish = is_pair != falls
        require(not self.equal or self.equal[0] != self.equal[1])
        self.branches = bool(self.equal) + self.last_may_vanish

    def fits(self, claim: Claim, node: Node) -> bool:
        levels = {i: block.count for i, block in enumerate(node.blocks()) if block.is_level}
        return all(self.atoms.count(i) <= levels.get(i, 0) for i in self.atoms)

    def holds(self, claim: Claim, node: Node) -> bool:
        return claim.bounds.has_sign(claim.bounds.difference(node, self.atoms), self.sign)

    def children(self, claim: Claim, node: Node) -> Children:
        joined = [merged(node, self.equal[0])] if self.equal else []
        return [*joined, without(node, self.atoms[-1])] if self.last_may_vanish else joined


class FewAtoms(Rule):
    """A maximiser has so few atoms that each can be a level, and no continuous mass."""

    branches = 1

    @staticmethod
    def most(claim: Claim) -> float:
        repeated = [part for part in claim.profile.counts if part > 1]
        seen, limit = claim.profile.symbols, claim.max_support or np.inf
        return min(seen + seen // repeated[-1], limit) if seen - len(repeated) <= 1 else limit

    def fits(self, claim: Claim, node: Node) -> bool:
        return self.most(claim) <= MAX_BLOCKS

    def children(self, claim: Claim, node: Node) -> Children:
        return [node_of(node, [Block(1, 0.0, claim.profile.n)] * int(self.most(claim)))]


class Concave(Leaf):
    """G is strictly concave between the node and the claim, where it peaks."""

    def fits(self, claim: Claim, node: Node) -> bool:
        return not node.has_window and claim.peak_in(node.counts) is not None

    def holds(self, claim: Claim, node: Node) -> bool:
        return claim.bounds.is_concave(with_peak(claim, node))


class Algebra(Leaf):
    """Elimination leaves no critical point in the node but the claim."""

    def fits(self, claim: Claim, node: Node) -> bool:
        return not node.has_window

    def holds(self, claim: Claim, node: Node) -> bool:
        return only_critical_point_is_claim(claim, node)


RULES: dict[str, Callable[..., Rule]] = {
    "B": Bound,
    "E": Bound,  # the facts alone should leave nothing; if not, a bound serves as well
    "S": SplitMass,
    "Z": SplitShape,
    "V": SplitSpread,
    "P": Peel,
    "N": Count,
    "U": Unfold,
    "L": Flatten,
    "G": Gradient,
    "M": Merge,
    "T": Collapse,
    "F": FewAtoms,
    "C": Concave,
    "D": SmallAtoms,
    "A": Algebra,
}


def rule_of(step: Step) -> Rule:
    """Raises `MalformedStepError` unless the step is a rule with arguments of its kind."""
    try:
        return RULES[step.letter](*step.arguments)
    except (KeyError, TypeError):
        raise MalformedStepError from None


def shrunk_children(claim: Claim, node: Node, rule: Rule) -> list[Node | None]:
    """The rule's children, with None for each that can hold no maximiser."""
    return [child and claim.shrunk(child) for child in rule.children(claim, node)]
