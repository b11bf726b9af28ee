"""What every rule is made of, and the children that several of them share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import CONTINUOUS, HIGH, LOW, Block, Node, atoms_in
from pmlexact.proof.kernel.rounding import down, up
from pmlexact.proof.steps import Number

Children = Sequence[Node | None]
"""One entry for each child in the certificate. None is a child that has no distribution."""


class MalformedStepError(Exception):
    """The arguments are not those of the rule."""


class Rule(ABC):
    """A step with its arguments read. Its children hold every maximiser of a node but the claim."""

    branches: int
    """The number of children, which the step's text alone decides."""

    def fits(self, claim: Claim, node: Node) -> bool:
        """Whether the step makes sense for these blocks, whatever their intervals."""
        return True

    def holds(self, claim: Claim, node: Node) -> bool:
        """Whether the enclosures show the rule's condition throughout the node."""
        return True

    @abstractmethod
    def children(self, claim: Claim, node: Node) -> Children: ...


class Leaf(Rule):
    branches = 0

    def children(self, claim: Claim, node: Node) -> Children:
        return []


def require(condition: bool) -> None:
    if not condition:
        raise MalformedStepError


def whole(*numbers: Number) -> tuple[int, ...]:
    integers = tuple(number for number in numbers if isinstance(number, int))
    require(len(integers) == len(numbers))
    return integers


def node_of(node: Node, blocks: list[Block]) -> Node | None:
    return node.with_blocks(blocks) if blocks else None


def without(node: Node, block: int) -> Node | None:
    """The part of the node where a block has no mass. Then no later block has an atom."""
    blocks = node.blocks()
    is_peeled = node.has_tail and block < len(blocks) - 1  # so at least its threshold
    if blocks[block].low > 0 or is_peeled:
        return None
    continuous = [each for each in blocks[block + 1 :] if each.count == CONTINUOUS]
    return node_of(node, blocks[:block] + continuous)


def merged(node: Node, block: int) -> Node:
    """The part of the node where a level's atoms equal the next level's."""
    blocks = node.blocks()
    pair = blocks[block : block + 2]
    least = max(level.low / level.count for level in pair)
    most = min(level.high / level.count for level in pair)
    blocks[block : block + 2] = [level_of(atoms_in(pair), least, most)]
    return node.with_blocks(blocks)


def with_peak(claim: Claim, node: Node) -> Node:
    """The smallest box that holds the node and the claim, which must peak in its blocks."""
    peak, box = claim.peak_in(node.counts), node.box.copy()
    assert peak is not None
    box[:, LOW] = np.minimum(box[:, LOW], peak[:, LOW])
    box[:, HIGH] = np.maximum(box[:, HIGH], peak[:, HIGH])
    return Node(node.counts, box)


def level_of(count: int, least: float, most: float) -> Block:
    """So many equal atoms, of a size between two numbers that are each rounded a few times."""
    return Block(count, max(down(count * least), 0.0), up(count * most))


def room_in(claim: Claim, node: Node) -> float:
    """The number of atoms that the class leaves for the tail."""
    return (claim.max_support or math.inf) - atoms_in(node.blocks())
