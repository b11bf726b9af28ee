"""Walks the tree of a proof by cases, and checks each step."""

import itertools
from collections.abc import Sequence

import numpy as np

from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import LOW, SPREAD_LOW, Node
from pmlexact.proof.kernel.rule import MalformedStepError, Rule
from pmlexact.proof.kernel.rules import root, rule_of, shrunk_children
from pmlexact.proof.limits import MAX_BLOCKS, MAX_OPEN_CASES
from pmlexact.proof.steps import Step
from pmlexact.support.progress import Progress

OWN_SPLITS = 4  # how deep a node is divided when a condition is not shown at once
STEPS_PER_REPORT = 2000


def first_fault(
    claim: Claim, steps: Sequence[Step], progress: Progress | None = None
) -> str | None:
    """Why the steps do not prove the claim, or None if they do."""
    # By identity, as equal words share one step, while 0 == 0.0 and only 0 can number a block.
    rules: dict[int, Rule] = {}
    open_cases = [claim.shrunk(root(claim))]  # None is a case known to hold no maximiser
    with np.errstate(all="ignore"):  # whatever is not finite fails a comparison
        for number, step in enumerate(steps, 1):
            if not open_cases:
                return f"the proof is over before step {number:,}"
            try:
                if id(step) not in rules:
                    rules[id(step)] = rule_of(step)
                children = checked_children(claim, open_cases.pop(), rules[id(step)])
            except MalformedStepError:
                children = None
            if children is None:
                return f"step {number:,} (rule {step.letter}) does not hold"
            open_cases += reversed(children)
            if len(open_cases) > MAX_OPEN_CASES:
                return f"step {number:,} leaves over {MAX_OPEN_CASES:,} cases open"
            if progress and number % STEPS_PER_REPORT == 0:
                progress("replaying steps", number, len(steps))
    return "the steps end with cases still open" if open_cases else None


def checked_children(claim: Claim, node: Node | None, rule: Rule) -> list[Node | None] | None:
    """The cases that a step leaves, or None if it is not valid."""
    if node is None:
        return [None] * rule.branches
    if node.size > MAX_BLOCKS or not rule.fits(claim, node):
        return None
    if not (rule.holds(claim, node) or _holds_in_parts(claim, node, rule, OWN_SPLITS)):
        return None
    return shrunk_children(claim, node, rule)


def _holds_in_parts(claim: Claim, node: Node, rule: Rule, depth: int) -> bool:
    """A certificate may come from arithmetic that is a little tighter than this kernel's."""
    stubborn = None
    rows = range(len(node.box) - node.has_tail)
    for row, column in itertools.product(rows, (LOW, SPREAD_LOW)):
        low, high = node.box[row, column : column + 2].tolist()
        if not low < (middle := (low + high) / 2):
            continue
        halves = map(claim.shrunk, node.halves(row, column, middle, middle))
        failing = [half for half in halves if half and not rule.holds(claim, half)]
        if not failing:
            return True
        if len(failing) == 1 and stubborn is None:
            stubborn = failing[0]
    return depth > 1 and stubborn is not None and _holds_in_parts(claim, stubborn, rule, depth - 1)
