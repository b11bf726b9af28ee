"""The rules. Each maps a node to children that hold all its maximisers other than the claim."""

from collections.abc import Callable

import numpy as np

from pmlexact.proof.kernel import bounds
from pmlexact.proof.kernel.algebra import only_critical_point_is_claim
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.collapse import collapse
from pmlexact.proof.kernel.limits import MAX_BLOCKS, Step
from pmlexact.proof.kernel.node import TAIL, TAIL_ROWS, Node, peel_atom, shrink
from pmlexact.proof.kernel.rounding import down, up
from pmlexact.proof.kernel.tables import difference_tables

Children = list[Node] | None  # None: the rule does not apply

FRACTIONS = 32  # split points and thresholds are whole numbers of 32nds of an interval


def root(claim: Claim) -> Node:
    """All distributions of the class."""
    if claim.max_support is not None:
        return _explicit_atoms(claim, claim.max_support)
    n = claim.profile.n
    box = [[n, n]] + [[0, 1]] * (TAIL_ROWS - 1) + [[1, claim.profile.counts[0]]]
    return Node(np.array([TAIL], dtype=np.int64), np.array(box, dtype=float))


def _explicit_atoms(claim: Claim, atoms: int) -> Node:
    return Node(np.ones(atoms, dtype=np.int64), np.array([[0.0, claim.profile.n]] * atoms))


def _without(node: Node, block: int) -> list[Node]:
    """The part of the node where a block has no mass."""
    if node.box[block, 0] > 0 or len(node.counts) == 1:
        return []
    if node.counts[-1] == TAIL and block < len(node.counts) - 1:
        raise AssertionError("atoms above a tail have positive mass")
    kept = [i for i, count in enumerate(node.counts) if i < block or (i > block and count == 0)]
    return [Node(node.counts[kept], node.box[kept])] if kept else []


def _merged(node: Node, block: int) -> Node:
    """The part of the node where a block's atoms equal the next block's."""
    first, second = node.counts[block : block + 2]
    (low, high), (next_low, next_high) = node.box[block] / first, node.box[block + 1] / second
    counts, box = np.delete(node.counts, block), np.delete(node.box, block, axis=0)
    counts[block] = first + second
    box[block, 0] = max(down(max(low, next_low) * counts[block]), 0.0)
    box[block, 1] = up(min(high, next_high) * counts[block])
    return Node(counts, box)


def bound(claim: Claim, node: Node, arguments: tuple[int, ...]) -> Children:
    """G is below the claim's value throughout."""
    return [] if bounds.value_ceiling(claim.tables, *node) < claim.value_floor else None


def split(claim: Claim, node: Node, arguments: tuple[int, ...]) -> Children:
    """Cut the interval of a mass or of a z in two."""
    row, fraction = arguments
    if not (0 <= row < len(node.box) - (node.counts[-1] == TAIL) and 0 < fraction < FRACTIONS):
        return None
    low, high = node.box[row].tolist()
    lower, upper = node.box.copy(), node.box.copy()
    lower[row, 1] = upper[row, 0] = low + (high - low) * (fraction / FRACTIONS)
    return [Node(node.counts, lower), Node(node.counts, upper)]


def peel(claim: Claim, node: Node, arguments: tuple[int, ...]) -> Children:
    """The tail's atoms are all below a threshold, or the largest joins the head (lemma 7)."""
    (fraction,) = arguments
    threshold = node.box[-1, 1] * (fraction / FRACTIONS)
    if node.counts[-1] != TAIL or not (0 < fraction < FRACTIONS and threshold > 2.0**-40):
        return None
    lowered = node.box.copy()
    lowered[-1, 1] = threshold
    counts = np.concatenate((node.counts[:-1], (1, TAIL)))
    return [Node(node.counts, lowered), Node(counts, peel_atom(node.box, threshold))]


def gradient(claim: Claim, node: Node, direction: tuple[int, ...]) -> Children:
    """G rises along a direction, so some block that it lowers has no mass (lemma 2)."""
    if len(direction) != len(node.counts):
        return None
    if not bounds.slope_floor(claim.tables, *node, np.array(direction, dtype=float)) > 0:
        return None
    return [child for i, move in enumerate(direction) if move < 0 for child in _without(node, i)]


def merge(claim: Claim, node: Node, arguments: tuple[int, ...]) -> Children:
    """Two or three neighbouring levels cannot all be distinct and positive (lemma 6)."""
    first, atoms = arguments
    last = first + atoms - 1
    if atoms not in (2, 3) or first < 0 or last >= len(node.counts) or node.counts[last] < 1:
        return None
    sign = bounds.difference_sign(
        claim.tables, difference_tables(claim.profile, atoms), *node, first
    )
    if sign == 0:
        return None
    if atoms == 2:
        return [_merged(node, first)] if sign < 0 else _without(node, last)
    return [_merged(node, first), _merged(node, first + 1), *_without(node, last)]


def explicit_tail(claim: Claim, node: Node, signs: tuple[int, ...]) -> Children:
    """The tail is at most one level, one smaller atom and dust (lemma 8)."""
    return collapse(claim.tables, node, signs) if node.counts[-1] == TAIL else None


def few_atoms(claim: Claim, node: Node, arguments: tuple[int, ...]) -> Children:
    """With at most one singleton, every maximiser has few atoms and no dust (lemma 9)."""
    repeated = [part for part in claim.profile.counts if part > 1]
    seen = claim.profile.symbols
    if not repeated or seen - len(repeated) > 1:
        return None
    most = seen + seen // min(repeated)
    return [_explicit_atoms(claim, min(most, claim.max_support or most))]


def concave(claim: Claim, node: Node, arguments: tuple[int, ...]) -> Children:
    """G is strictly concave between the node and the claim, where it peaks (lemma 10)."""
    masses = claim.peak_in(node.counts)
    if masses is None:
        return None
    low, high = np.minimum(node.box, masses)[:, 0], np.maximum(node.box, masses)[:, 1]
    hull = np.column_stack((low, high))
    return [] if bounds.is_concave(claim.tables, node.counts, hull) else None


def algebra(claim: Claim, node: Node, arguments: tuple[int, ...]) -> Children:
    """Elimination leaves no critical point in the node but the claim (lemma 11)."""
    return [] if only_critical_point_is_claim(claim, node) else None


RULES: dict[str, tuple[Callable[[Claim, Node, tuple[int, ...]], Children], int | None]] = {
    "B": (bound, 0),  # each with its number of arguments, where that is fixed
    "S": (split, 2),
    "P": (peel, 1),
    "G": (gradient, None),
    "M": (merge, 2),
    "T": (explicit_tail, None),
    "F": (few_atoms, 0),
    "C": (concave, 0),
    "A": (algebra, 0),
}


def apply(claim: Claim, node: Node, step: Step) -> Children:
    """The shrunk children that may still hold a maximiser, or None if the step is not valid."""
    letter, arguments = step
    if letter not in RULES:
        return None
    rule, arity = RULES[letter]
    children = rule(claim, node, arguments) if arity in (None, len(arguments)) else None
    if children is None or any(len(child.counts) > MAX_BLOCKS for child in children):
        return None
    return [child for child in children if shrink(claim.parts, *child)]
