"""A node: a set of distributions, given as blocks with an interval for the mass of each.

Masses are n times probabilities. Block i has `counts[i]` atoms, and row i of `box` holds the rest
of its `Block`. Atoms descend from block to block. They are equal within a *level*, and lie between
two edges in a *window*. The last block may instead be CONTINUOUS mass or a TAIL. A tail adds five
rows to the box, which use the first two columns: z1..z4, and then the ceilings (tau, t) on its
atoms, as a share of its mass and as a size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel.rounding import Floats, Integers

CONTINUOUS, TAIL = 0, -1
LOW, HIGH, SPREAD_LOW, SPREAD_HIGH, SMALLEST, LARGEST = range(6)  # the columns of a box
Z_ROWS = 4
TAIL_ROWS = Z_ROWS + 1
NO_LIMIT = 0  # for max_support, in compiled code

Interval = tuple[float, float]


class Block(NamedTuple):
    count: int  # type: ignore[assignment]
    low: float
    high: float
    spread_low: float = 0.0  # a window's spread is the sum of (atom / mean atom - 1)^2
    spread_high: float = 0.0
    smallest: float = 0.0
    largest: float = 0.0  # positive only in a window

    @property
    def is_window(self) -> bool:
        return self.largest > 0

    @property
    def is_level(self) -> bool:
        return self.count > 0 and not self.is_window


class Node(NamedTuple):
    counts: Integers
    box: Floats

    @classmethod
    def of(cls, blocks: Sequence[Block], tail: Sequence[Sequence[float]] = ()) -> "Node":
        """`tail` holds the five further rows, and is used only if the blocks end in a tail."""
        rows: list[Sequence[float]] = [block[1:] for block in blocks]
        if blocks[-1].count == TAIL:
            rows += [(low, high, 0.0, 0.0, 0.0, 0.0) for low, high in tail]
        return cls(np.array([block.count for block in blocks], np.int64), np.array(rows, float))

    @property
    def has_tail(self) -> bool:
        return len(self.box) > len(self.counts)

    @property
    def has_window(self) -> bool:
        return any(self.box[:, LARGEST].tolist())

    @property
    def size(self) -> int:
        """The number of blocks, with each window counted twice. A hull has 2^size corners."""
        return len(self.counts) + int(np.count_nonzero(self.box[:, LARGEST]))

    @property
    def largest_tail_atom(self) -> float:
        """The ceiling t."""
        return self.box.item(-1, HIGH)

    def blocks(self) -> list[Block]:
        rows = zip(self.counts.tolist(), self.box.tolist(), strict=False)
        return [Block(count, *row) for count, row in rows]

    def tail_rows(self) -> list[list[float]]:
        return self.box[len(self.counts) :, : HIGH + 1].tolist()

    def with_blocks(self, blocks: Sequence[Block]) -> "Node":
        """Other blocks. If they end in a tail, it has this node's bounds on its shape."""
        return Node.of(blocks, self.tail_rows())

    def halves(self, row: int, column: int, low: float, high: float) -> list["Node"]:
        """The parts where the interval from a column on is at most `high`, and at least `low`."""
        lower, upper = self.box.copy(), self.box.copy()
        lower[row, column + 1] = min(lower.item(row, column + 1), high)
        upper[row, column] = max(upper.item(row, column), low)
        return [Node(self.counts, lower), Node(self.counts, upper)]


def atoms_in(blocks: Sequence[Block]) -> int:
    """The number of atoms in the levels and windows."""
    return sum(block.count for block in blocks if block.count > 0)


def unknown_tail(largest: float) -> list[Interval]:
    """The rows of a tail of which only the ceiling t is known."""
    return [(0.0, 1.0)] * Z_ROWS + [(1.0, largest)]
