"""Proving that the score is strictly concave on a region (docs/proofs/few-atoms.md).

The coordinates are the gaps, except that a paired gap is squared and gives half of itself to each
neighbour. The score is then log sum exp(l) over the profile's arrangements, less n times the same
for a single draw, and each exponent l is a sum of functions of one coordinate.
"""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from flint import arb, arb_mat, fmpq

from pmlexact.core.profile import Profile
from pmlexact.numbers import Interval
from pmlexact.proof.families.gaps import arrangements


class _Term(NamedTuple):
    """An exponent, or its part in one coordinate, with its first and second derivative."""

    value: arb
    slope: arb
    bend: arb


class _Outcome(NamedTuple):
    """An arrangement, throughout the region."""

    least_share: arb
    most_share: arb
    centred_slopes: list[arb]
    bends: list[arb]


def is_concave(profile: Profile, region: Sequence[Interval], pairs: Collection[int]) -> bool:
    """Whether the Hessian is proved negative definite on the region, at the working precision."""
    box = _coordinates(region, pairs)
    sample, draw = _outcomes(profile.counts, box, pairs), _outcomes([1], box, pairs)
    n = profile.n

    # Each Hessian is a covariance of slopes plus a mean of bends. `margin` is at most minus F's.
    squares = [(-outcome.most_share, outcome.centred_slopes) for outcome in sample]
    for one, other in combinations(draw, 2):
        difference = [a - b for a, b in zip(one.centred_slopes, other.centred_slopes, strict=True)]
        squares.append((n * one.least_share * other.least_share, difference))
    vectors = arb_mat([vector for _, vector in squares])
    scaled = arb_mat([[weight * entry for entry in vector] for weight, vector in squares])
    margin = vectors.transpose() * scaled
    for gap in pairs:  # no bend is positive
        margin[gap, gap] += n * sum(outcome.most_share * outcome.bends[gap] for outcome in draw)
        margin[gap, gap] -= sum(outcome.least_share * outcome.bends[gap] for outcome in sample)
    return _is_positive_definite(margin.tolist())


def _coordinates(region: Sequence[Interval], pairs: Collection[int]) -> list[Interval]:
    """The least box in the new coordinates that holds the region."""

    def coordinate(gap: int, end: int) -> fmpq:
        if gap in pairs:
            return region[gap][end] ** 2
        beside = [region[other][end] for other in (gap - 1, gap + 1) if other in pairs]
        return region[gap][end] + sum(beside, fmpq(0)) / 2

    return [(coordinate(gap, 0), coordinate(gap, 1)) for gap in range(len(region))]


def _outcomes(
    counts: Sequence[int], box: Sequence[Interval], pairs: Collection[int]
) -> list[_Outcome]:
    @cache
    def term(gap: int, size: int, start: fmpq, end: fmpq) -> _Term:
        """Every part of a term is monotone, so its values at the ends enclose it."""
        at = _pair_term if gap in pairs else _plain_term
        return _Term(*map(arb.union, at(size, start), at(size, end)))

    sizes = [
        [abs(row[gap] - row[gap + 1]) if gap in pairs else sum(row[gap + 1 :]) for gap in gaps]
        for gaps in [range(len(box))]
        for row in arrangements(counts, len(box) + 1)
    ]
    middle = [(start + end) / 2 for start, end in box]
    centre = _mean_slopes(
        [[term(gap, size, middle[gap], middle[gap]) for gap, size in enumerate(r)] for r in sizes]
    )

    @cache
    def centred(gap: int, size: int) -> _Term:
        """Less a line that is the same for all arrangements, and so leaves the shares unchanged."""
        start, end = box[gap]
        whole = term(gap, size, start, end)
        slope = whole.slope - centre[gap]
        reach = arb(start - middle[gap]).union(arb(end - middle[gap]))
        return _Term(
            term(gap, size, middle[gap], middle[gap]).value + slope * reach, slope, whole.bend
        )

    rows = [[centred(gap, size) for gap, size in enumerate(row)] for row in sizes]
    exponents = [sum((part.value for part in row), arb(0)) for row in rows]
    least = [exponent.lower().exp() for exponent in exponents]
    most = [exponent.upper().exp() for exponent in exponents]
    least_total, most_total = sum(least, arb(0)), sum(most, arb(0))
    return [
        _Outcome(low / most_total, high / least_total, [t.slope for t in r], [t.bend for t in r])
        for low, high, r in zip(least, most, rows, strict=True)
    ]


def _mean_slopes(rows: Sequence[Sequence[_Term]]) -> list[arb]:
    weights = arb_mat([[sum((part.value for part in row), arb(0)).exp() for row in rows]])
    sums = weights * arb_mat([[part.slope for part in row] for row in rows])
    return [(entry / sum(weights.entries())).mid() for entry in sums.entries()]


def _plain_term(draws_beyond: int, gap: fmpq) -> _Term:
    return _Term(arb(-draws_beyond * gap), arb(-draws_beyond), arb(0))


def _pair_term(difference: int, squared_gap: fmpq) -> _Term:
    """log cosh(difference * gap / 2), as a function of the squared gap."""
    scale = fmpq(difference**2, 4)
    if (z := scale * squared_gap) == 0:
        return _Term(arb(0), arb(scale / 2), arb(-(scale**2) / 6))
    root = arb(z).sqrt()
    ratio = root.tanh() / root
    bend = (root.cosh() ** -2 - ratio) / (4 * z)
    return _Term(root.cosh().log(), ratio * scale / 2, bend * scale**2)


def _is_positive_definite(rows: list[list[arb]]) -> bool:
    """By elimination: whether every symmetric matrix in these balls has positive pivots."""
    while rows:
        (pivot, *top), *rest = rows
        if not pivot > 0:
            return False
        rows = [[b - row[0] * a / pivot for a, b in zip(top, row[1:], strict=True)] for row in rest]
    return True
