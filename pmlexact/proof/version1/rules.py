"""The rules of version 1: the children that each made, and the present step that says the same.

The children's arithmetic is frozen, as in `boxes`. No condition is checked here.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel import collapse
from pmlexact.proof.kernel.bounds import Sum
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.collapse import EXCLUDE_CONTINUOUS_MASS, NO_ZERO, Sign
from pmlexact.proof.kernel.node import CONTINUOUS, TAIL, Block, Node
from pmlexact.proof.kernel.rule import MalformedStepError, require, whole
from pmlexact.proof.steps import Step
from pmlexact.proof.version1.boxes import SAFE_DIVISOR, TAIL_ROWS, OldNode, down, peeled, up

MAX_BLOCKS = 10
FRACTIONS = 32  # split points and thresholds were whole numbers of 32nds of an interval
MOST_COUNTS = 64
DECIMALS = 30
OVERHANG = 1 + 1e-9  # the last piece of a collapse ends just past t, so that no atom is at its end
HOPELESS_LEAD = -0.3  # version 1 cannot have shown a sign that is now missed by this much


class Reading(NamedTuple):
    """What an old step did. Old and new children that stand for the same case share a place."""

    old_children: dict[int, OldNode | None]
    step: Step
    places: Sequence[int] = ()
    """Those of the new step's children, which ascend."""


def root(claim: Claim) -> OldNode:
    if claim.max_support is not None:
        return _explicit_atoms(claim, claim.max_support)
    n, largest = float(claim.profile.n), float(claim.profile.counts[0])
    return OldNode([TAIL], [[n, n], *[[0.0, 1.0]] * (TAIL_ROWS - 1), [1.0, largest]])


def readings(claim: Claim, old: OldNode, new: Node | None, step: Step) -> list[Reading]:
    """What the step may have done at `old`, the likeliest first, worded to suit `new`."""
    arguments = whole(*step.arguments)
    if step.letter == "T":
        return _collapses(claim, old, new, arguments)
    if step.letter not in _RULES:
        raise MalformedStepError
    rule, arity = _RULES[step.letter]
    require(len(arguments) == (len(old.counts) if arity is None else arity))
    return [rule(claim, old, *arguments) if rule else Reading({}, step)]


def _alike(step: Step, *children: OldNode | None) -> Reading:
    """For a rule that has the same children in both versions."""
    return Reading(dict(enumerate(children)), step, range(len(children)))


def _decimal(value: float) -> Decimal:
    return Decimal(np.format_float_positional(value, DECIMALS, trim="0"))


def as_node(old: OldNode) -> Node:
    blocks = [Block(count, *row) for count, row in zip(old.counts, old.box, strict=False)]
    return Node.of(blocks, old.box[len(blocks) :])


def _lead(claim: Claim, of: Sum, sign: int) -> float:
    """How far the enclosure lies on that side of 0, in widths. From -1 to 0, it straddles 0."""
    against, towards = (
        claim.bounds.ceiling(of, float(side), -math.inf).value for side in (-sign, sign)
    )
    return -against / (against + towards or math.inf)


def _explicit_atoms(claim: Claim, atoms: int) -> OldNode:
    require(0 < atoms <= MAX_BLOCKS)
    return OldNode([1] * atoms, [[0.0, float(claim.profile.n)]] * atoms)


def _with_row(old: OldNode, row: int, low: float, high: float) -> OldNode:
    box = old.box.copy()
    box[row] = [low, high]
    return OldNode(old.counts, box)


def _without(old: OldNode, block: int) -> OldNode | None:
    kept = [i for i, k in enumerate(old.counts) if i < block or (i > block and k == CONTINUOUS)]
    if old.box[block][0] > 0 or not kept:
        return None
    return OldNode([old.counts[i] for i in kept], [old.box[i] for i in kept])


def _merged(old: OldNode, block: int) -> OldNode:
    counts, box, pair = old.counts.copy(), old.box.copy(), slice(block, block + 2)
    least = max(box[i][0] / counts[i] for i in (block, block + 1))
    most = min(box[i][1] / counts[i] for i in (block, block + 1))
    count = sum(counts[pair])
    counts[pair], box[pair] = [count], [[max(down(least * count), 0.0), up(most * count)]]
    return OldNode(counts, box)


def _split(claim: Claim, old: OldNode, row: int, fraction: int) -> Reading:
    require(0 <= row < len(old.box) - old.has_tail and 0 < fraction < FRACTIONS)
    (low, high), blocks = old.box[row], len(old.counts)
    point = low + (high - low) * (fraction / FRACTIONS)
    letter, index = ("S", row) if row < blocks else ("Z", row - blocks + 1)
    step = Step(letter, (index, _decimal(point)))
    return _alike(step, _with_row(old, row, low, point), _with_row(old, row, point, high))


def _peel(claim: Claim, old: OldNode, fraction: int) -> Reading:
    tau, largest = old.box[-1]
    threshold = largest * (fraction / FRACTIONS)
    require(old.has_tail and fraction < FRACTIONS and threshold > SAFE_DIVISOR)
    step = Step("P", (_decimal(threshold),))
    return _alike(step, _with_row(old, -1, tau, threshold), peeled(old, threshold))


def _gradient(claim: Claim, old: OldNode, *direction: int) -> Reading:
    children = [_without(old, block) for block, move in enumerate(direction) if move < 0]
    return _alike(Step("G", direction), *children)


def _merge(claim: Claim, old: OldNode, first: int, size: int) -> Reading:
    """Version 1 did not state the sign, and for three atoms did not use it."""
    last = first + size - 1
    require(size in (2, 3) and first >= 0 and last < len(old.counts) and old.counts[last] > 0)
    atoms = range(first, last + 1)
    falls = _lead(claim, claim.bounds.difference(as_node(old), list(atoms)), -1) > -0.5
    step = Step("M", (-1 if falls else 1, *atoms))
    if size == 2:
        return _alike(step, _merged(old, first) if falls else _without(old, last))
    children = (_merged(old, first), _merged(old, first + 1), _without(old, last))
    return _alike(step, *children)._replace(places=(0, 2) if falls else (1,))


def _few_atoms(claim: Claim, old: OldNode) -> Reading:
    repeated, seen = [part for part in claim.profile.counts if part > 1], claim.profile.symbols
    require(bool(repeated) and seen - len(repeated) <= 1)
    most = seen + seen // min(repeated)
    return _alike(Step("F"), _explicit_atoms(claim, min(most, claim.max_support or most)))


def _collapses(
    claim: Claim, old: OldNode, new: Node | None, spelt: tuple[int, ...]
) -> list[Reading]:
    """Whether the children kept continuous mass depended on enclosures that are gone."""
    require(old.has_tail and bool(spelt) and set(spelt) <= set(Sign))
    signs, node = list(map(Sign, spelt)), as_node(old)
    require(collapse.allows_one_level(claim, signs))
    choices = [False]
    if signs[0] not in EXCLUDE_CONTINUOUS_MASS:
        lead = max(
            _lead(claim, claim.bounds.psi(node, abs(sign), 0.0, 0.0, 0), sign // abs(sign))
            for sign in EXCLUDE_CONTINUOUS_MASS
        )
        choices = [lead <= 0, lead > 0] if lead > HOPELESS_LEAD else [True]
    return [_collapse(claim, old, new or node, signs, continuous) for continuous in choices]


def _collapse(
    claim: Claim, old: OldNode, new: Node, signs: list[Sign], continuous: bool
) -> Reading:
    largest = old.box[-1][1]
    ends = [largest * (i / len(signs)) for i in range(len(signs) + 1)]
    atom_free = next((i for i, sign in enumerate(signs) if sign not in NO_ZERO), len(signs))
    counts, fewest, most = range(1), 0, 0
    if not collapse.allows_one_atom(claim, signs):
        counts = _level_counts(old, continuous)
        low, high = collapse.count_range(claim, new, continuous)
        fewest = max(int(low), 1)
        most = max(int(min(high, fewest + MOST_COUNTS - 1)), fewest)
    children: dict[int, OldNode | None] = {}
    for count in counts:
        with_atom, without_atom = _explicit_tails(old, count, ends[atom_free], continuous)
        children[2 * count] = with_atom if atom_free < len(signs) else None
        children[2 * count + 1] = without_atom if atom_free else None
    ends[-1] = max(largest, new.largest_tail_atom) * OVERHANG
    pieces = zip(map(int, signs), map(_decimal, ends[1:]), strict=True)
    step = Step("T", (int(continuous), fewest, most, *(x for piece in pieces for x in piece)))
    return Reading(children, step, range(2 * fewest, 2 * most + 2))


def _level_counts(old: OldNode, continuous: bool) -> range:
    (z1_low, z1_high), (z2_low, _), _, _, (tau, _) = old.box[-TAIL_ROWS:]
    require(min(z1_low, tau) >= SAFE_DIVISOR)
    fewest = math.floor(down(z1_low / (tau * tau) if continuous else 1 / z1_high))
    most = math.floor(up(min(1.0, z1_high / (z1_low + z2_low)) / (z1_low + z2_low)))
    require(most - fewest < MOST_COUNTS)
    return range(max(fewest, 1), most + 1)


def _explicit_tails(
    old: OldNode, count: int, smallest: float, continuous: bool
) -> tuple[OldNode | None, OldNode | None]:
    """The tail as a level of `count` atoms, with a lone atom and without."""
    *box, (mass_low, mass_high), z1, z2, _, _, (tau, largest) = old.box
    counts = old.counts[:-1]
    if count:
        low = max(max(z1[0] + z2[0], math.sqrt(z1[0] / (count + 1))) * mass_low, smallest)
        high = min(min(tau, math.sqrt(z1[1] / count)) * mass_high, largest)
        counts.append(count)
        box.append([max(down(count * low), 0.0), up(count * high)])
        largest = up(high)
    ending, rows = [CONTINUOUS] * continuous, [[0.0, mass_high]] * continuous
    with_atom = OldNode([*counts, 1, *ending], [*box, [smallest, largest], *rows])
    return with_atom, OldNode(counts + ending, box + rows) if counts or ending else None


# Each rule with its number of arguments, if that is not one for each block. Leaves are unchanged.
_RULES: dict[str, tuple[Callable[..., Reading] | None, int | None]] = {
    "S": (_split, 2),
    "P": (_peel, 1),
    "G": (_gradient, None),
    "M": (_merge, 2),
    "F": (_few_atoms, 0),
    "B": (None, 0),
    "C": (None, 0),
    "A": (None, 0),
}
