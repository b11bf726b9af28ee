"""Finds the signs of psi that let the collapse rule replace a tail."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby, pairwise

from pmlexact.proof.kernel import collapse
from pmlexact.proof.kernel.collapse import Sign
from pmlexact.proof.kernel.node import Node
from pmlexact.proof.kernel.rounding import around
from pmlexact.proof.search.case import Case, Meter, short_decimal
from pmlexact.proof.steps import Number, Step

PIECES = 10
MOST_COUNTS = 4  # a collapse with more cases waits for a smaller node
OVERHANG = 1.02  # the pieces reach past t, since another checker's t may be a little larger
COUNT_MARGIN = 1e-6  # likewise for the range of counts
ORDERS = (1, 2, 3)
# The signs that the lemma allows from 0 upwards, in each of its stretches, the most useful first.
STRETCHES = (
    (Sign.NEGATIVE, Sign.FALLING),
    (Sign.NEGATIVE, Sign.RISING, Sign.FALLING, Sign.CONVEX),
    (Sign.POSITIVE, Sign.FALLING, Sign.RISING, Sign.CONCAVE),
    (Sign.NEGATIVE,),
)
_WITHOUT_LOW_START = 2  # the first stretch that does not need psi'(0) <= 0
USUAL_MISS = 3.0  # for a failure that has no measure


def collapse_step(meter: Meter, case: Case) -> Step | None:
    if not case.is_due("T"):
        return None
    step, miss = _attempt(meter, case.node)
    if step is None:
        case.postpone("T", miss)
    return step


def _attempt(meter: Meter, node: Node) -> tuple[Step | None, float]:
    claim, largest = meter.claim, node.largest_tail_atom
    ends = [
        short_decimal(OVERHANG * largest * i / PIECES, largest / 100) for i in range(PIECES + 1)
    ]
    at_ends: list[set[int]] = []
    for end in map(float, reversed(ends)):  # enclosures are widest at the top
        found = [meter.sign_and_miss(meter.bounds.psi(node, k, end, end, 0)) for k in ORDERS]
        at_ends.insert(0, {k * sign for k, (sign, _) in zip(ORDERS, found, strict=True) if sign})
        if not at_ends[0]:
            return None, min(miss for _, miss in found)
    low_start = claim.max_support is None or Sign.NEGATIVE in at_ends[0] & at_ends[1]
    signs = _spelt(at_ends, STRETCHES if low_start else STRETCHES[_WITHOUT_LOW_START:])
    if signs is None:
        return None, USUAL_MISS
    continuous = not collapse.lacks_continuous_mass(claim, node, signs[0])
    fewest = most = 0
    if not collapse.allows_one_atom(claim, signs):
        low, high = collapse.count_range(claim, node, continuous)
        if not high - low < MOST_COUNTS:
            return None, (high - low) / MOST_COUNTS
        fewest = max(int(low * (1 - COUNT_MARGIN)), 1)
        most = max(int(high * (1 + COUNT_MARGIN)), fewest)
    pieces: list[Number] = []
    for sign, run in groupby(range(PIECES), key=signs.__getitem__):
        first, *others = run
        cuts = _confirmed_cuts(meter, node, sign, ends[first : first + len(others) + 2])
        if cuts is None:
            return None, USUAL_MISS
        pieces += [number for cut in cuts for number in (int(sign), cut)]
    return Step("T", (int(continuous), fewest, most, *pieces)), 0.0


def _spelt(at_ends: list[set[int]], stretches: Sequence[Sequence[Sign]]) -> list[Sign] | None:
    """A sign for each piece that holds at both its ends, staying in each stretch while it can."""
    signs: list[Sign] = []
    for left, right in pairwise(at_ends):
        while not (usable := [sign for sign in stretches[0] if sign in left & right]):
            if not (stretches := stretches[1:]):
                return None
        signs.append(usable[0])
    return signs


def _confirmed_cuts(
    meter: Meter, node: Node, sign: Sign, ends: list[Decimal]
) -> list[Decimal] | None:
    """The right ends of as few pieces as it takes to show the sign from the first to the last."""
    low, high = around(ends[0])[0], around(ends[-1])[1]
    coefficients = range(max(meter.claim.profile.n - abs(sign), 0), -1, -1)
    sums = (meter.bounds.psi(node, abs(sign), low, high, index) for index in coefficients)
    if all(meter.ceiling(each, -sign / abs(sign), 0.0).value < 0 for each in sums):
        return [ends[-1]]
    middle = len(ends) // 2
    upper = len(ends) > 2 and _confirmed_cuts(meter, node, sign, ends[middle:])
    lower = upper and _confirmed_cuts(meter, node, sign, ends[: middle + 1])
    return lower + upper if lower and upper else None
