"""Concavity in one more direction: the sum p of the squares of some small atoms.

Small atoms of total mass s contribute exp(s (w_1 - 1) + p Lambda) to A, where Lambda is a mean of
(log L_x - x w_1) / x^2. This settles a claim that, to first order, gains nothing and loses nothing
when its continuous mass turns into small atoms.
"""

import numpy as np
from flint import arb, fmpq

from pmlexact.likelihood.occupancy import pattern_weight
from pmlexact.numbers import to_rational, working_precision
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import CONTINUOUS, TAIL, Block, Node
from pmlexact.proof.kernel.poisson import CENTRE, RADIUS
from pmlexact.proof.kernel.rounding import BITS, Floats, down, float_interval, up
from pmlexact.proof.kernel.rule import Leaf, require, whole, with_peak
from pmlexact.proof.kernel.tables import Parts, Ring, log_atom, sub_profiles, symmetries
from pmlexact.proof.steps import Number

LARGEST_SMALL_ATOM = 1.0


class SmallAtoms(Leaf):
    """The blocks from `first` on are small atoms, and G is concave from the claim to them."""

    def __init__(self, first: Number) -> None:
        (self.first,) = whole(first)
        require(self.first >= 0)

    def fits(self, claim: Claim, node: Node) -> bool:
        blocks = node.blocks()
        return (
            self.first < len(blocks)
            and all(block.is_level for block in blocks[: self.first])
            and is_rational(claim)
            and claim.peak_in(self._pooled(claim, node).counts) is not None
        )

    def _pooled(self, claim: Claim, node: Node) -> Node:
        """The node with the small atoms as continuous mass."""
        blocks = node.blocks()
        rest = blocks[self.first :]
        low, high = down(sum(block.low for block in rest)), up(sum(block.high for block in rest))
        pool = Block(CONTINUOUS, max(low, 0.0), min(high, claim.profile.n))
        return Node.of([*blocks[: self.first], pool])

    def holds(self, claim: Claim, node: Node) -> bool:
        top, pooled = node.blocks()[self.first], self._pooled(claim, node)
        if top.count == TAIL:
            largest = node.largest_tail_atom
        else:
            largest = top.largest or up(top.high / max(top.count, 1))
        if not largest <= LARGEST_SMALL_ATOM:
            return False
        gain = _most_gain(claim, largest)
        if gain > 0 and claim.distribution.has_continuous_mass:
            return False
        most_squares = up(largest * pooled.blocks()[-1].high)
        factors = _factors(claim.bounds.ring, claim.bounds.parts, largest, most_squares)
        return claim.bounds.is_concave(with_peak(claim, pooled), factors, lift=2 * gain)


def is_rational(claim: Claim) -> bool:
    return claim.distribution.is_exact and claim.distribution.field is None


def _log_atom(parts: Parts) -> fmpq:
    return fmpq(*log_atom(parts).as_integer_ratio())


def _gain_coefficients(claim: Claim) -> list[fmpq]:
    """The coefficients of (psi(x) - x psi'(0)) / x^2 at a rational claim, times exp(n)."""
    n, levels = claim.profile.n, claim.distribution.levels
    counts, sizes = [count for _, count in levels], [to_rational(p) * n for p, _ in levels]
    continuous = to_rational(claim.distribution.continuous_mass) * n
    basis, coefficients = sub_profiles(claim.bounds.parts), [fmpq(0)] * (n - 1)
    for shown, rest in zip(basis, reversed(basis), strict=True):
        if sum(shown) >= 2:
            weight = pattern_weight(rest, counts, sizes, continuous)
            coefficients[sum(shown) - 2] += _log_atom(shown) * weight / symmetries(rest)
    return coefficients


def _most_gain(claim: Claim, largest: float) -> float:
    """At least 0, and at least (psi(x) - x psi'(0)) / x^2 at the claim, for x up to `largest`."""
    x = fmpq(*largest.as_integer_ratio())
    terms = [coefficient * x**j for j, coefficient in enumerate(_gain_coefficients(claim))]
    first, *later = [term for term in terms if term] or [fmpq(0)]
    # As x falls, no later term gains on the first.
    most = first + sum(term for term in later if term > 0)
    if most <= 0:
        return 0.0
    with working_precision(BITS):
        return float_interval((most - min(first, fmpq(0))) * arb(-claim.profile.n).exp())[1]


def _factors(ring: Ring, parts: Parts, largest: float, most_squares: float) -> list[Floats]:
    """Hulls of exp(p Lambda) and of its first two derivatives in p."""
    left = np.repeat(np.arange(len(ring.size)), np.diff(ring.union_start))
    unions = np.column_stack((left, ring.unions)).tolist()

    def product(first: list[arb], second: list[arb]) -> list[arb]:
        result = [arb(0)] * len(first)
        for i, j, k in unions:
            result[k] += first[i] * second[j]
        return result

    with working_precision(BITS):
        mean = [
            _log_atom(s) * (arb(0).union(arb(largest) ** (sum(s) - 2)) if sum(s) > 2 else arb(1))
            if sum(s) >= 2
            else arb(0)
            for s in sub_profiles(parts)
        ]
        squares = arb(0).union(arb(most_squares))
        series = [arb(1), *[arb(0)] * (len(mean) - 1)]
        for order in range(ring.n // 2, 0, -1):  # higher powers of Lambda are 0
            series = [term * squares / order for term in product(series, mean)]
            series[0] = arb(1)
        once = product(series, mean)
        return [_as_hull(element) for element in (series, once, product(once, mean))]


def _as_hull(element: list[arb]) -> Floats:
    hull = np.empty((2, len(element), 1))
    for s, ball in enumerate(element):
        hull[CENTRE, s] = centre = float(ball.mid())
        hull[RADIUS, s] = float_interval(abs(ball - centre))[1]
    return hull
