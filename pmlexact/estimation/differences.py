"""Bounded differences: how far one draw can move an estimate, and McDiarmid's inequality."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

from flint import arb, fmpq

from pmlexact.core.partitions import profiles
from pmlexact.core.profile import Profile
from pmlexact.estimation.estimators import LinearEstimator, as_estimator
from pmlexact.estimation.weights import checked_count, sample_size
from pmlexact.numbers import (
    Formula,
    Rational,
    Real,
    compare,
    difference,
    maximum,
    minimum,
    non_negative,
    to_real,
    whole_number,
)
from pmlexact.support.progress import Progress, reported


def bounded_difference(
    estimator: Callable[[Profile], Any],
    n: int,
    max_support: int | None = None,
    progress: Progress | None = None,
) -> Real:
    """The largest change in the estimate between two samples of n that differ in one draw.

    The limit on the number of symbols is by default the estimator's own, or else none.
    """
    estimator, n = as_estimator(estimator), sample_size(n)
    if max_support is None:
        max_support = estimator.max_support or n + 1
    size = whole_number(max_support, "max_support", 1)
    estimator.check_symbols(min(n, size))
    if n == 1 or size == 1:
        return Rational(0)
    if isinstance(estimator, LinearEstimator):
        return _linear_difference(estimator.rule(n).weight, n, size)
    checked_count(n, min(n, size), estimator.max_profiles)
    spreads = []
    for shared in reported(list(profiles(n - 1, size)), "bounded difference", progress):
        values = [estimator(profile) for profile in _extensions(shared, size)]
        spreads.append(difference(maximum(values), minimum(values)))
    return maximum(spreads)


def _extensions(profile: Profile, size: int) -> list[Profile]:
    """The profiles that one more draw can give."""
    counts = [*profile.counts, 0][:size]
    firsts = [counts.index(count) for count in set(counts)]
    return [Profile([*counts[:i], counts[i] + 1, *counts[i + 1 :]]) for i in firsts]


def _linear_difference(weight: Callable[[int], Real], n: int, size: int) -> Real:
    # The draw goes to one of two symbols, which hold a and b of the other n - 1 draws. The change
    # is steps[a] - steps[b], where a + b <= n - 1, with equality if there is no third symbol.
    steps: list[Any] = [difference(weight(count + 1), weight(count)) for count in range(n)]
    rivals = steps if size == 2 else list(accumulate(steps, lambda a, b: maximum([a, b])))
    return maximum([difference(rivals[n - 1 - b], steps[b]) for b in range(n)])


def mcdiarmid_bound(n: int, constant: Any, bias: Any, eps: Any) -> Real:
    """min(1, 2 exp(-2 (eps - |bias|)^2 / (n constant^2))), which bounds Pr(error > eps)."""
    n, constant = whole_number(n, "n", 1), non_negative(constant, "the bounded difference")
    bias = to_real(bias)
    margin = difference(non_negative(eps, "eps"), abs(bias))
    room = compare(margin, Rational(0))
    if compare(constant, 0) == 0:
        return Rational(0 if room in (0, 1) else 1)
    if room != 1:
        return Rational(1)

    ratio = margin / constant
    bound = 2 * Formula(arb.exp, ratio * ratio * fmpq(-2, n))
    return bound if compare(bound, Rational(1)) == -1 else Rational(1)
