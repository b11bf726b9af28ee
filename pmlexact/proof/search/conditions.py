"""Tries the rules that rest on a maximiser being stationary. Each costs a few bounds."""

import math
from itertools import accumulate

import numpy as np

from pmlexact.proof.kernel.node import HIGH, Block
from pmlexact.proof.kernel.rules import rule_of
from pmlexact.proof.kernel.small_atoms import is_rational
from pmlexact.proof.search.case import WORK_PER_BOUND, Case, Meter
from pmlexact.proof.search.collapsing import USUAL_MISS, collapse_step
from pmlexact.proof.search.survey import SPREAD_TREND, TREND
from pmlexact.proof.steps import Step

# Each rule waits until the bound exceeds the claim by no more than this share.
FLATTEN_WITHIN = 0.08
GRADIENT_WITHIN = 0.05
MERGE_WITHIN = 0.08
MERGE_WITHOUT_TAIL_WITHIN = 2.0  # the test is then cheap, and sharp
TRIPLE_WITHIN = 0.03
COLLAPSE_WITHIN = 0.02
DIRECTION_WITHIN = 0.3
CONCAVE_WITHIN = 0.1
SMALL_ATOMS_WITHIN = 1e-6  # it is slow, and only needed where the other rules never finish
NEIGHBOUR_RATIO = 1.3  # levels that are certainly further apart are not tried for a merge
ALGEBRA_DISTANCE = 0.1  # elimination is tried on boxes this near to the claim's masses
RESOLUTIONS = (1, 4, 32, 1024)  # the largest entry of a direction, the shortest to write first


def stationarity_step(meter: Meter, case: Case, doubt: float) -> Step | None:
    """A step whose condition holds, if one is found. `doubt` is what blurs the survey's trends."""
    excess, node = case.ceiling / meter.floor - 1, case.node
    if node.has_tail and excess > max(FLATTEN_WITHIN, GRADIENT_WITHIN, MERGE_WITHIN):
        return None
    blocks = node.blocks()
    merge_within = MERGE_WITHIN if node.has_tail else MERGE_WITHOUT_TAIL_WITHIN
    return (
        (excess < FLATTEN_WITHIN and _flatten(meter, case, blocks))
        or (excess < GRADIENT_WITHIN and _gradient(meter, case, len(blocks), doubt))
        or (excess < merge_within and _merge(meter, case, blocks, 2))
        or (not node.has_tail and excess < DIRECTION_WITHIN and _direction(meter, case))
        or (not node.has_tail and excess < CONCAVE_WITHIN and _closing(meter, case))
        or (excess < SMALL_ATOMS_WITHIN and _small_atoms(meter, case, blocks))
        or (excess < TRIPLE_WITHIN and _merge(meter, case, blocks, 3))
        or (node.has_tail and excess < COLLAPSE_WITHIN and collapse_step(meter, case))
        or None
    )


def _flatten(meter: Meter, case: Case, blocks: list[Block]) -> Step | None:
    for i, block in enumerate(blocks):
        seems_monotone = block.is_window and case.survey[SPREAD_TREND][i]
        if not (seems_monotone and case.is_due(test := ("L", i))):
            continue
        if sign := meter.sign(case, test, meter.bounds.stretch(case.node, i)):
            return Step("L", (sign, i))
    return None


def _gradient(meter: Meter, case: Case, blocks: int, doubt: float) -> Step | None:
    """In the mass of one block."""
    for i, trend in enumerate(case.survey[TREND][:blocks]):
        if abs(trend) > doubt and case.is_due(test := ("G", i)):
            direction = [(j == i) * (1 if trend > 0 else -1) for j in range(blocks)]
            sign, miss = meter.sign_and_miss(meter.bounds.slope(case.node, direction))
            if sign > 0:
                return Step("G", tuple(direction))
            case.postpone(test, miss)
    return None


def _merge(meter: Meter, case: Case, blocks: list[Block], atoms: int) -> Step | None:
    for first in range(len(blocks) - atoms + 1):
        chosen = tuple(range(first, first + atoms))
        if not (case.is_due(chosen) and all(blocks[i].is_level for i in chosen)):
            continue
        upper, lower = blocks[first], blocks[first + 1]
        if atoms == 2 and upper.low / upper.count > NEIGHBOUR_RATIO * lower.high / lower.count:
            continue
        if sign := meter.sign(case, chosen, meter.bounds.difference(case.node, chosen)):
            return Step("M", (sign, *chosen))
    return None


def _direction(meter: Meter, case: Case) -> Step | None:
    """A direction in all the masses along which G rises."""
    if not case.is_due("G"):
        return None
    node, bounds = case.node, meter.bounds
    both = np.array([bounds.derivative_at_corners(node, i) for i in range(len(node.counts))])
    slopes, radii = both[:, 0], both[:, 1]
    # Least squares for direction . slope = 1 at every corner, with the radii as noise.
    system = slopes @ slopes.T + np.diag((radii * radii).sum(axis=1))
    system += np.eye(len(system)) * (np.trace(system) * 1e-14 + 1e-300)
    direction = np.linalg.solve(system, slopes.sum(axis=1))
    rounded = np.rint(np.outer(RESOLUTIONS, direction / (abs(direction).max() + 1e-300)))
    margins = (rounded @ slopes - abs(rounded) @ radii).min(axis=1)
    meter.work += len(slopes) * WORK_PER_BOUND
    for whole in rounded[margins > 0][:1]:
        if _holds(meter, case, step := Step("G", tuple(map(int, whole)))):
            return step
    case.postpone("G", USUAL_MISS)
    return None


def _closing(meter: Meter, case: Case) -> Step | None:
    """The rules that end at the claim itself."""
    node = case.node
    peak = None if node.has_window else meter.claim.peak_in(node.counts)
    if peak is None:
        return None
    meter.work += len(peak) ** 2 * WORK_PER_BOUND // 2
    if _holds(meter, case, step := Step("C")):
        return step
    is_near = abs(node.box[:, : HIGH + 1] - peak).max() < ALGEBRA_DISTANCE
    return step if is_near and _holds(meter, case, step := Step("A")) else None


def _small_atoms(meter: Meter, case: Case, blocks: list[Block]) -> Step | None:
    if not (case.is_due("D") and is_rational(meter.claim)):
        return None
    case.postpone("D", math.inf)
    atoms = list(accumulate((block.count for block in blocks if block.is_level), initial=0))
    claimed = meter.claim.distribution.atom_count
    if claimed in atoms and _holds(meter, case, step := Step("D", (atoms.index(claimed),))):
        return step
    return None


def _holds(meter: Meter, case: Case, step: Step) -> bool:
    rule = rule_of(step)
    return rule.fits(meter.claim, case.node) and rule.holds(meter.claim, case.node)
