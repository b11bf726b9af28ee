"""Rigorous bounds over a node on G, its derivatives, and psi."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel import hull
from pmlexact.proof.kernel.corners import Ceiling, ceiling
from pmlexact.proof.kernel.expansion import expansion_of
from pmlexact.proof.kernel.node import CONTINUOUS, HIGH, LARGEST, TAIL_ROWS, Block, Node
from pmlexact.proof.kernel.poisson import CENTRE, RADIUS
from pmlexact.proof.kernel.rounding import Floats, Integers, down, up
from pmlexact.proof.kernel.tables import Parts, difference_of, ring_of
from pmlexact.proof.kernel.tail import LEAST, MOST, Shape, fixed_shape, tail_shape
from pmlexact.proof.kernel.window import window_hull, window_terms
from pmlexact.proof.limits import MAX_BLOCKS

HESSIAN_ROUNDING = 2.0**-44  # times the sum of a matrix's sizes, outweighs Cholesky's rounding
SMALLEST_SHIFT = 2.0**-150  # outweighs underflow
_NO_DERIVATIVE = np.zeros(MAX_BLOCKS + 1, np.int64)
_NO_MASS = Block(CONTINUOUS, 0.0, 0.0)
_SHAPES_KEPT = 64


class Sum(NamedTuple):
    """sum_S weight_S shape_S over a node, where S runs through what the last block may show."""

    shape: Shape
    weights: Floats
    box: Floats  # the masses behind the corners of the weights


class Bounds:
    """The enclosures for one profile."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.ring, self.expansion = parts, ring_of(parts), expansion_of(parts)
        self._upper_unit = hull.unit(self.ring, hull.UPPER_ONLY)
        self._unit = hull.unit(self.ring, hull.TWO_SIDED)
        self._no_windows = np.zeros((0, hull.TWO_SIDED, len(self.ring.size), 2))
        # Neighbouring nodes, and the tests at one node, often share these.
        self._last_shape = lru_cache(_SHAPES_KEPT)(self._make_last_shape)
        self._last_value: tuple[object, Floats] = None, self._unit
        self.window = lru_cache(_SHAPES_KEPT)(self._make_window)

    def _make_last_shape(self, last: bytes | int) -> Shape:
        """From a level's count, or from a tail's z1..z4 and tau."""
        if isinstance(last, int):
            return fixed_shape(self.ring, hull.level_shape(self.ring, last))
        return tail_shape(self.ring, self.expansion, np.frombuffer(last))

    def _tail_shape(self, box: Floats) -> Shape:
        return self._last_shape(box[-TAIL_ROWS:, : HIGH + 1].tobytes()[: -box.itemsize])

    def _make_window(self, count: int, row: bytes, stretching: bool) -> Floats:
        terms = window_terms(self.parts, count)
        return window_hull(self.expansion, terms, count, np.frombuffer(row), stretching)

    def _sum(
        self, start: Floats, node: Node, orders: Integers = _NO_DERIVATIVE, stretched: int = -1
    ) -> Sum:
        """[w^phi] of `start` times the blocks, which may be differentiated."""
        counts, box = node
        windows = [
            self.window(counts.item(i), box[i].tobytes(), i == stretched)
            for i, edge in enumerate(box[:, LARGEST].tolist())
            if edge
        ]
        if len(box) > len(counts):
            shape = self._tail_shape(box)
        else:
            if box.item(-1, LARGEST):
                counts, box = Node.of([*node.blocks(), _NO_MASS])
            shape = self._last_shape(counts.item(-1))
        shapes = np.array(windows) if windows else self._no_windows
        return Sum(shape, hull.weights(self.ring, start, counts, box, orders, shapes), box)

    def value(self, node: Node) -> Sum:
        """G, for bounds from above only."""
        key = node.counts.tobytes(), node.box[: len(node.counts)].tobytes()
        if node.has_tail and key == self._last_value[0]:  # as after a split of the tail's shape
            return Sum(self._tail_shape(node.box), self._last_value[1], node.box)
        value = self._sum(self._upper_unit, node)
        self._last_value = key, value.weights
        return value

    def derivative(self, node: Node, *blocks: int, factor: Floats | None = None) -> Sum:
        """The derivative of G in the masses of these blocks. A `factor` multiplies A."""
        orders = _NO_DERIVATIVE.copy()
        for block in blocks:
            orders[block] += 1
        return self._sum(self._unit if factor is None else factor, node, orders)

    def slope(self, node: Node, direction: Sequence[int]) -> Sum:
        """The derivative of G along a direction in the blocks' masses."""
        sums = [(move, self.derivative(node, i)) for i, move in enumerate(direction) if move]
        total = hull.weighted_sum(self.ring, [(move, each.weights) for move, each in sums])
        return sums[0][1]._replace(weights=total)

    def stretch(self, node: Node, window: int) -> Sum:
        """The derivative of G as a window's atoms move away from their mean, over its spread."""
        return self._sum(self._unit, node, stretched=window)

    def difference(self, node: Node, atoms: Sequence[int]) -> Sum:
        """The divided difference of psi' at an atom from each of these levels."""
        blocks = node.blocks()
        sizes = Node.of([_part_of(blocks[i], 1) for i in atoms]).box
        rest = [
            _part_of(block, block.count - atoms.count(i)) if i in atoms else block
            for i, block in enumerate(blocks)
            if i not in atoms or block.count > atoms.count(i)
        ]
        start = hull.difference_hull(self.ring, difference_of(self.parts, len(atoms)), sizes)
        shape, weights, box = self._sum(start, node.with_blocks(rest or [_NO_MASS]))
        return Sum(shape, weights, np.concatenate((sizes, box)))

    def psi(self, node: Node, order: int, low: float, high: float, index: int) -> Sum:
        """One Bernstein coefficient, on [low, high], of a derivative of psi."""
        return self._sum(hull.psi_hull(self.ring, order, low, high, index), node)

    def ceiling(self, of: Sum, sign: float, enough: float) -> Ceiling:
        return ceiling(self.ring.n, self.expansion, of.shape, of.weights, sign, of.box, enough)

    def has_sign(self, of: Sum, sign: int) -> bool:
        return self.ceiling(of, float(-sign), 0.0).value < 0

    def psi_has_sign(self, node: Node, order: int, sign: int, low: float, high: float) -> bool:
        """Whether that derivative of psi has that sign from `low` to `high`."""
        degree = max(self.ring.n - order, 0) if high > low else 0
        indices = range(degree, -1, -1)
        return all(self.has_sign(self.psi(node, order, low, high, i), sign) for i in indices)

    def derivative_at_corners(
        self, node: Node, *blocks: int, factor: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The centres and radii of a derivative of G, for a node with no tail."""
        (chances, *_), weights, _ = self.derivative(node, *blocks, factor=factor)
        width = chances[MOST] - chances[LEAST] + self.ring.epsilon * chances[MOST]
        radius = chances[MOST] @ weights[RADIUS] + width @ np.abs(weights[CENTRE])
        return chances[MOST] @ weights[CENTRE], radius * (1 + self.ring.epsilon)

    def is_concave(
        self, node: Node, factors: Sequence[Floats | None] = (None,), lift: float = 0.0
    ) -> bool:
        """Whether the Hessian of G in the masses is negative definite on a box with no tail.

        Three `factors` add a variable: they are a factor of A, and its two derivatives in that.
        `lift` is added to the last block's second derivative.
        """
        blocks = len(node.counts)
        variables, corners = blocks + (len(factors) > 1), 1 << blocks
        matrices, slack = np.zeros((variables, variables, corners)), np.zeros((variables, corners))
        for i in range(variables):
            for j in range(i + 1):
                masses = [each for each in (i, j) if each < blocks]
                factor = factors[2 - len(masses)]
                centre, radius = self.derivative_at_corners(node, *masses, factor=factor)
                matrices[i, j] = matrices[j, i] = -centre
                slack[list({i, j})] += radius
        slack[blocks - 1] += lift
        slack += (np.abs(matrices).sum(axis=(0, 1)) + slack) * HESSIAN_ROUNDING + SMALLEST_SHIFT
        for i in range(variables):
            matrices[i, i] -= slack[i]
        return _all_positive_definite(matrices)


def _part_of(block: Block, atoms: int) -> Block:
    """The block that so many of a level's atoms make."""
    share = atoms / block.count
    return Block(atoms, max(down(block.low * share), 0.0), up(block.high * share))


def _all_positive_definite(matrices: Floats) -> bool:
    """Cholesky's method on matrices[:, :, v] for each v, in place."""
    for j in range(len(matrices)):
        column = matrices[j:, j] - (matrices[j:, :j] * matrices[j, :j]).sum(axis=1)
        if not (np.isfinite(column).all() and column[0].min() > SMALLEST_SHIFT):
            return False
        pivot = np.sqrt(column[0])
        matrices[j:, j] = column / pivot
    return math.isfinite(matrices.sum())
