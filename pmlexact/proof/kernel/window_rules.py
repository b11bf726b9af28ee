"""The rules that make windows, and that turn them into levels."""

from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import LARGEST, TAIL, Block, Node, unknown_tail
from pmlexact.proof.kernel.rounding import SAFE_DIVISOR, around, down, up
from pmlexact.proof.kernel.rule import Children, Rule, level_of, require, room_in, whole
from pmlexact.proof.steps import Number

MOST_IN_A_WINDOW = 64


def is_window(node: Node, block: int) -> bool:
    return 0 <= block < len(node.counts) and node.box.item(block, LARGEST) > 0


def _between(count: int, smallest: float, largest: float) -> list[Block]:
    """The block, if any, that so many atoms between two sizes make."""
    equal = level_of(count, smallest, largest)
    if count < 2:
        return [equal] * count
    # Atoms are positive, so the spread is below count^2.
    return [Block(count, equal.low, equal.high, 0.0, count * count, smallest, largest)]


class Count(Rule):
    """A case for each number, up to `most`, of a tail's or window's atoms above a threshold."""

    def __init__(self, block: Number, threshold: Number, most: Number) -> None:
        self.block, self.most = whole(block, most)
        self.low, self.high = around(threshold)
        require(self.low > SAFE_DIVISOR and 0 <= self.most <= MOST_IN_A_WINDOW)
        self.branches = self.most + 1

    def fits(self, claim: Claim, node: Node) -> bool:
        if is_window(node, self.block):
            return self.most == node.counts[self.block]
        in_tail = node.has_tail and self.block == len(node.counts) - 1
        return in_tail and self.most <= room_in(claim, node)

    def holds(self, claim: Claim, node: Node) -> bool:
        block = node.blocks()[self.block]
        if block.is_window or self.most == room_in(claim, node):
            return True
        return block.high < down((self.most + 1) * self.low)

    def children(self, claim: Claim, node: Node) -> Children:
        child = self._from_window if is_window(node, self.block) else self._from_tail
        return [child(claim, node, count) for count in range(self.branches)]

    def _from_window(self, claim: Claim, node: Node, count: int) -> Node | None:
        blocks = node.blocks()
        window = blocks[self.block]
        upper, lower = max(self.low, window.smallest), min(self.high, window.largest)
        if (count > 0 and upper > window.largest) or (
            count < window.count and lower < window.smallest
        ):
            return None
        if count == 0:
            parts = [window._replace(largest=lower)]
        elif count == window.count:
            parts = [window._replace(smallest=upper)]
        else:
            parts = _between(count, upper, window.largest)
            parts += _between(window.count - count, window.smallest, lower)
        return node.with_blocks(blocks[: self.block] + parts + blocks[self.block + 1 :])

    def _from_tail(self, claim: Claim, node: Node, count: int) -> Node | None:
        if count == 0:
            return node.halves(-1, 0, self.low, self.high)[0]
        if node.largest_tail_atom < self.low:
            return None
        *head, tail = node.blocks()
        (taken,) = _between(count, self.low, node.largest_tail_atom)
        rest = Block(TAIL, max(down(tail.low - taken.high), 0.0), up(tail.high - taken.low))
        blocks = [*head, taken, rest] if count < room_in(claim, node) else [*head, taken]
        return Node.of(blocks, unknown_tail(self.high))


class Unfold(Rule):
    """Each atom of a window becomes a level of its own."""

    branches = 1

    def __init__(self, block: Number) -> None:
        (self.block,) = whole(block)

    def fits(self, claim: Claim, node: Node) -> bool:
        return is_window(node, self.block)

    def children(self, claim: Claim, node: Node) -> Children:
        blocks = node.blocks()
        window = blocks[self.block]
        mean_low, mean_high = down(window.low / window.count), up(window.high / window.count)
        atoms = [Block(1, window.smallest, window.largest)] * window.count
        atoms[0] = Block(1, max(mean_low, window.smallest), window.largest)
        atoms[-1] = Block(1, window.smallest, min(mean_high, window.largest))
        return [node.with_blocks(blocks[: self.block] + atoms + blocks[self.block + 1 :])]


class Flatten(Rule):
    """If spreading a window's atoms lowers G, they are equal. If it raises G, no case is left."""

    def __init__(self, sign: Number, block: Number) -> None:
        self.sign, self.block = whole(sign, block)
        require(self.sign in (-1, 1))
        self.branches = int(self.sign < 0)

    def fits(self, claim: Claim, node: Node) -> bool:
        return is_window(node, self.block)

    def holds(self, claim: Claim, node: Node) -> bool:
        return claim.bounds.has_sign(claim.bounds.stretch(node, self.block), self.sign)

    def children(self, claim: Claim, node: Node) -> Children:
        blocks = node.blocks()
        window = blocks[self.block]
        blocks[self.block] = Block(window.count, window.low, window.high)
        return [None if window.spread_low > 0 else node.with_blocks(blocks)] * self.branches
