"""Steps of every rule for a node, chosen without the prover's search."""

import math
from decimal import Decimal
from itertools import pairwise

from pmlexact.proof.kernel import collapse
from pmlexact.proof.kernel.collapse import Sign
from pmlexact.proof.kernel.node import Z_ROWS
from pmlexact.proof.kernel.rule import room_in
from pmlexact.proof.steps import Step


def _decimal(number):
    return Decimal(f"{number:.12f}")


def _point(rng, low, high):
    return _decimal(low + (high - low) * rng.choice([0, 0.5, 1, rng.random(), rng.random()]))


def divisions(rng, claim, node):
    """Steps of the rules S, Z, V, P, N, U and F, which compute no enclosure."""
    steps = [Step("F")]
    for i, block in enumerate(node.blocks()):
        steps.append(Step("S", (i, _point(rng, block.low, block.high))))
        if block.is_window:
            steps.append(Step("V", (i, _point(rng, block.spread_low, block.spread_high))))
            steps.append(Step("N", (i, _point(rng, block.smallest, block.largest), block.count)))
            steps.append(Step("N", (i, _point(rng, block.smallest, block.largest), 1)))
            steps.append(Step("U", (i,)))
    if node.has_tail:
        z, tail = rng.randrange(Z_ROWS), len(node.counts) - 1
        steps.append(Step("Z", (z + 1, _point(rng, *node.tail_rows()[z]))))
        threshold = _decimal(max(node.largest_tail_atom * rng.uniform(0.4, 1.05), 1e-3))
        fitting = int(min(node.blocks()[tail].high / float(threshold), room_in(claim, node)))
        steps.append(Step("P", (threshold,)))
        steps += [Step("N", (tail, threshold, most)) for most in (fitting, fitting - 1)]
    return steps


def conditions(rng, claim, node):
    """Steps of the rules L, G, M and T. Most do not hold."""
    blocks, steps = range(len(node.counts)), []
    for i in blocks:
        choices = [(i, i), (i, i + 1), (i, i, i + 1), (i, i + 1, i + 1), (i, i + 1, i + 2)]
        for sign in (-1, 1):
            steps.append(Step("L", (sign, i)))
            steps.append(Step("G", tuple(sign * (j == i) for j in blocks)))
            steps += [Step("M", (sign, *atoms)) for atoms in choices]
    steps += [Step("G", tuple(rng.randint(-2, 2) for _ in blocks)) for _ in range(3)]
    return steps + (_collapses(rng, claim, node) if node.has_tail else [])


def _collapses(rng, claim, node):
    """With signs that hold, in any order, and counts at or just inside the kernel's range."""
    pieces, top = rng.choice([1, 2, 4, 7]), max(node.largest_tail_atom, 0.01)
    top *= rng.choice([0.7, 1.001, 1.001, 1.001, 1.5])
    ends = [_decimal(top * i / pieces) for i in range(pieces + 1)]
    known = []
    for low, high in pairwise(map(float, ends)):
        known.append([int(s) for s in Sign if collapse.has_sign(claim, node, s, low, high)])
        if not known[-1]:
            known[-1] = [int(rng.choice(list(Sign)))]
    steps = []
    for _ in range(6):
        word = [
            n for signs, end in zip(known, ends[1:], strict=True) for n in (rng.choice(signs), end)
        ]
        continuous = rng.randrange(2)
        steps.append(Step("T", (continuous, 0, 0, *word)))
        fewest, most = collapse.count_range(claim, node, bool(continuous))
        if math.isfinite(most):
            counts = int(fewest) + rng.choice([0, 0, 1]), int(most) - rng.choice([0, 0, 1])
            steps.append(Step("T", (continuous, *counts, *word)))
    return steps
