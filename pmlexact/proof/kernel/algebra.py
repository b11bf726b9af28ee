"""Exact elimination, for an optimum whose Hessian is singular."""

from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly

from pmlexact.core.profile import Profile
from pmlexact.likelihood.occupancy import pattern_weight
from pmlexact.numbers import count_roots
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import CONTINUOUS, Node

MAX_N_FOR_THREE_BLOCKS = 20


@lru_cache(maxsize=16)
def _eliminants(profile: Profile, counts: tuple[int, ...]) -> list[fmpz_poly]:
    """For each block but the last, a polynomial that its probability solves at a critical point."""
    free = fmpq_mpoly_ctx.get(("m", len(counts) - 1)).gens()
    masses = [*free, 1 - sum(free)]
    levels = [count for count in counts if count != CONTINUOUS]
    values = [mass / count for mass, count in zip(masses, levels, strict=False)]
    continuous = masses[-1] if counts[-1] == CONTINUOUS else 0
    weight: Any = free[0] * 0 + pattern_weight(profile.counts, levels, values, continuous)
    equations = [_without_factors(weight.derivative(i), masses) for i in range(len(free))]
    if len(free) == 2:
        equations = [equations[0].resultant(equations[1], other) for other in (1, 0)]
    return [_univariate(equation, i) for i, equation in enumerate(equations)]


def _without_factors(polynomial: Any, masses: list[Any]) -> Any:
    """The masses are positive, and as common factors they would make the resultant zero."""
    for mass in masses:
        while not polynomial.is_zero() and (polynomial % mass).is_zero():
            polynomial /= mass
    return polynomial


def _univariate(polynomial: Any, variable: int) -> fmpz_poly:
    result = fmpq_poly()
    for exponents, coefficient in polynomial.terms():
        result[int(exponents[variable])] = coefficient
    return result.numer()


def _only_root(polynomial: fmpz_poly, root: fmpq, low: fmpq, high: fmpq) -> bool:
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() > 1:
            if count_roots(factor, (low, high)):
                return False
        elif low <= (other := fmpq(-factor[0], factor[1])) <= high and other != root:
            return False
    return not polynomial.is_zero()


def only_critical_point_is_claim(claim: Claim, node: Node) -> bool:
    shares, n = claim.shares_in(node.counts), claim.profile.n
    most_blocks = 3 if n <= MAX_N_FOR_THREE_BLOCKS else 2
    if shares is None or not 2 <= len(shares) <= most_blocks or not node.box[:, 0].min() > 0:
        return False
    eliminants = _eliminants(claim.profile, tuple(node.counts.tolist()))
    for polynomial, (multiple, value), ends in zip(
        eliminants, shares, node.box[:, :2], strict=False
    ):
        low, high = (fmpq(*float(end).as_integer_ratio()) / n for end in ends)
        if not isinstance(value, fmpq) or not _only_root(polynomial, value * multiple, low, high):
            return False
    return True
