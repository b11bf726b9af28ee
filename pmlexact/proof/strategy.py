"""Which rules to try at a node, and in what order. Nothing here is trusted."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pmlexact.proof.certificate import Step
from pmlexact.proof.kernel import collapse
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import TAIL, Node
from pmlexact.proof.kernel.rounding import Floats
from pmlexact.proof.kernel.rules import FRACTIONS
from pmlexact.proof.survey import psi_signs, rising_direction

PIECES = 16
NARROWEST = 1e-13
SIGNS_BY_PHASE = ((-1, -2), (-1, 2, -2, 3), (1, -2, 2, -3), (-1,))  # see collapse.ONE_LEVEL


@dataclass(frozen=True)
class Strategy:
    peel_above: float = 2.3  # peel before anything else while t is above this
    peel_floor: float = 1.35  # down to this t, also peel a node that outlasts the patience
    patience: int = 600  # nodes
    peel_fraction: int = 26
    peel_weight: float = 1.0
    mass_weight: float = 1.0
    collapse_within: float = 0.3
    merge_within: float = 1.0
    most_levels: int = 3
    trend: float = 0.1


class Survey(NamedTuple):
    """What `survey.survey` returns."""

    ceiling: float
    effects: Floats
    trends: Floats


def opening(claim: Claim) -> Step | None:
    """Bounding the number of atoms pays when no part is 2: psi is then too flat at 0 to use."""
    return ("F", ()) if 2 not in claim.profile.counts else None


def peel_step(strategy: Strategy) -> Step:
    return "P", (strategy.peel_fraction,)


def proposals(claim: Claim, node: Node, survey: Survey, strategy: Strategy) -> Iterator[Step]:
    """Steps that may apply, the most useful first."""
    counts, box = node
    blocks, has_tail = len(counts), counts[-1] == TAIL
    excess, effects = survey.ceiling / claim.value_floor - 1, survey.effects
    if excess < 3:
        noise = strategy.trend * sum(effects[blocks:].tolist())
        for block, trend in enumerate(survey.trends.tolist()):
            if abs(trend) > noise:
                yield "G", tuple((i == block) * (1 if trend > 0 else -1) for i in range(blocks))
    sizes = [
        (low / k, high / k)
        for k, (low, high) in zip(counts.tolist(), box.tolist(), strict=False)
        if k > 0
    ]
    if excess < strategy.merge_within:
        for first, (upper, lower) in enumerate(pairwise(sizes)):
            if upper[0] <= 1.5 * lower[1]:
                yield "M", (first, 2)
    if not has_tail and excess < 1:
        yield from _explicit_steps(claim, node, excess, len(sizes))
    if has_tail and excess < strategy.collapse_within and (signs := _signs(claim, node, strategy)):
        yield "T", signs
    effects[:blocks] *= strategy.mass_weight
    if has_tail:
        if effects[-1] * strategy.peel_weight > effects[:-1].max():
            yield peel_step(strategy)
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


def _signs(claim: Claim, node: Node, strategy: Strategy) -> tuple[int, ...] | None:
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
        if counts is None or len(counts) > strategy.most_levels:
            return None
    return tuple(signs)
