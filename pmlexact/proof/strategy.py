"""Which rules to try at a node, and in what order. Nothing here is trusted."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pmlexact.proof.kernel import collapse
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.limits import Step
from pmlexact.proof.kernel.node import TAIL, Node
from pmlexact.proof.kernel.rounding import Floats
from pmlexact.proof.kernel.rules import FRACTIONS
from pmlexact.proof.survey import psi_signs, rising_direction

PEEL: Step = ("P", (26,))
PIECES = 16
MOST_LEVEL_COUNTS = 3  # a collapse with more children waits for a smaller node
NARROWEST = 1e-13
SIGNS_BY_PHASE = ((-1, -2), (-1, 2, -2, 3), (1, -2, 2, -3), (-1,))  # see collapse.ONE_LEVEL


class Survey(NamedTuple):
    """What `survey.survey` returns."""

    ceiling: float
    effects: Floats
    trends: Floats


def opening(claim: Claim) -> Step | None:
    """Bounding the number of atoms pays when no part is 2: psi is then too flat at 0 to use."""
    return ("F", ()) if 2 not in claim.profile.counts else None


def proposals(claim: Claim, node: Node, survey: Survey) -> Iterator[Step]:
    """Steps that may apply, the most useful first. Costly ones wait until the bound is close."""
    counts, box = node
    blocks, has_tail = len(counts), counts[-1] == TAIL
    excess, effects = survey.ceiling / claim.value_floor - 1, survey.effects
    if excess < 3:
        noise = 0.1 * sum(effects[blocks:].tolist())
        for block, trend in enumerate(survey.trends.tolist()):
            if abs(trend) > noise:
                yield "G", tuple((i == block) * (1 if trend > 0 else -1) for i in range(blocks))
    sizes = [
        (low / k, high / k)
        for k, (low, high) in zip(counts.tolist(), box.tolist(), strict=False)
        if k > 0
    ]
    if excess < 1:
        for first, (upper, lower) in enumerate(pairwise(sizes)):
            if upper[0] <= 1.5 * lower[1]:
                yield "M", (first, 2)
    if not has_tail and excess < 1:
        yield from _explicit_steps(claim, node, excess, len(sizes))
    if has_tail and excess < 0.3 and (signs := _signs(claim, node)):
        yield "T", signs
    if has_tail:
        if effects[-1] > 2 * effects[:-1].max():
            yield PEEL
        effects = effects[:-1]
    row = int(effects.argmax())
    if box[row, 1] - box[row, 0] > NARROWEST * max(box[row, 1], 1e-6):
        yield "S", (row, FRACTIONS // 2)


def _explicit_steps(claim: Claim, node: Node, excess: float, levels: int) -> Iterator[Step]:
    direction = rising_direction(claim.tables, *node)
    if direction.any():
        yield "G", tuple(map(int, direction))
    if excess < 0.3:
        yield "C", ()
        peak = claim.peak_in(node.counts)
        if peak is not None and abs(node.box - peak).max() < 0.1:
            yield "A", ()
        for first in range(levels - 2):
            yield "M", (first, 3)


def _signs(claim: Claim, node: Node) -> tuple[int, ...] | None:
    """Signs for the collapse rule that hold at both ends of every piece."""
    ends = np.array(collapse.piece_ends(node.box[-1, 1], PIECES))
    at_ends = psi_signs(claim.tables, *node, ends)
    if not at_ends[0].any():
        return None
    signs, phases = [], list(SIGNS_BY_PHASE)
    for left, right in pairwise(at_ends.tolist()):
        while not (usable := [s for s in phases[0] if s in left and s in right]):
            if len(phases := phases[1:]) == 0:
                return None
        signs.append(usable[0])
    if not collapse.ONE_ATOM.fullmatch(collapse.spell(signs)):
        counts = collapse.level_counts(node, collapse.may_have_dust(claim.tables, node))
        if counts is None or len(counts) > MOST_LEVEL_COUNTS:
            return None
    return tuple(signs)
