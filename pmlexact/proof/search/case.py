"""An open case of the search, and what has been learnt on the way to it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal

from pmlexact.proof.kernel.bounds import Sum
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.corners import Ceiling
from pmlexact.proof.kernel.node import Node
from pmlexact.proof.search.survey import survey, value_range

# Work is counted so that it is about a microsecond, but the same on every run.
WORK_PER_BOUND, WEIGHTS_PER_WORK, TERMS_PER_WORK = 70, 60, 150
# A split takes about a quarter off an enclosure, so a test that missed waits for several.
SPLITS_PER_HALVING, LONGEST_WAIT = 2.0, 6


@dataclass(slots=True)
class Case:
    node: Node
    ceiling: float
    """The bound on G."""
    survey: list[list[float]]
    depth: int
    retry_at: dict[Hashable, int]
    """For each test that failed at this layout of blocks, the depth at which it may succeed."""

    def is_due(self, test: Hashable) -> bool:
        return self.retry_at.get(test, 0) <= self.depth

    def postpone(self, test: Hashable, miss: float) -> None:
        """`miss` is the factor by which the enclosure was too wide."""
        wait = SPLITS_PER_HALVING * math.log2(miss) if miss > 1 else 1
        self.retry_at = self.retry_at | {test: self.depth + int(min(wait, LONGEST_WAIT))}


class Meter:
    """Takes the kernel's bounds for the search, and counts their cost."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.bounds, self.floor = claim, claim.bounds, claim.value_floor
        self.work = 0

    def ceiling(self, of: Sum, sign: float, enough: float) -> Ceiling:
        self.work += WORK_PER_BOUND + of.weights.size // WEIGHTS_PER_WORK
        self.work += of.shape.terms.size // TERMS_PER_WORK
        return self.bounds.ceiling(of, sign, enough)

    def open_case(self, node: Node, parent: Case | None) -> Case | None:
        """None if the bound closes the node."""
        value = self.bounds.value(node)
        found = self.ceiling(value, 1.0, self.floor)
        if found.value < self.floor:
            return None
        measured = survey(self.bounds.expansion, *value, found).tolist()
        if parent is None or node.counts is not parent.node.counts:
            return Case(node, found.value, measured, 0, {})
        return Case(node, found.value, measured, parent.depth + 1, parent.retry_at)

    def sign_and_miss(self, of: Sum) -> tuple[int, float]:
        """The sign throughout, or 0 and the factor by which the enclosure is too wide."""
        typical = sum(value_range(of.shape, of.weights)) / 2
        sign = 1 if typical > 0 else -1
        overshoot = self.ceiling(of, float(-sign), 0.0).value
        return (sign, 0.0) if overshoot < 0 else (0, 1 + overshoot / (abs(typical) or 1e-300))

    def sign(self, case: Case, test: Hashable, of: Sum) -> int:
        """As `sign_and_miss`, and a test that fails is postponed."""
        sign, miss = self.sign_and_miss(of)
        if not sign:
            case.postpone(test, miss)
        return sign


def short_decimal(value: float, tolerance: float) -> Decimal:
    """A number with few digits within `tolerance` of the value, which keeps certificates small."""
    return Decimal(f"{value:.{max(math.ceil(-math.log10(2 * tolerance)), 1)}f}")
