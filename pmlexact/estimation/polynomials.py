"""Best-polynomial estimators.

Where counts are small, the property's term is replaced by its best polynomial approximation, which
has an unbiased estimate: p^m is the mean of count (count - 1) ... over n (n - 1) ..., m factors
each. The defaults for entropy and support size are those of Wu and Yang's published code.
"""

from collections.abc import Callable
from functools import partial
from math import comb, log, perm, sqrt
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

from pmlexact.estimation.estimators import LinearEstimator, Rule, miller_madow
from pmlexact.estimation.remez import MAX_DEGREE, EntropyCurve, KinkCurve, best_approximation
from pmlexact.estimation.targets import (
    DistanceToUniformity,
    Entropy,
    Property,
    SupportSize,
    require,
)
from pmlexact.numbers import Real, from_nats, logarithm, shown, to_rational, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

X = fmpq_poly([0, 1])


def best_polynomial(
    target: Property,
    max_support: int | None = None,
    *,
    degree: int | None = None,
    interval: Any = None,
    threshold: Any = None,
) -> LinearEstimator:
    """The best-polynomial estimator of entropy, support size or distance to uniformity.

    `interval` and `threshold` are in counts: the approximation reaches as far as interval / n, and
    serves counts as far as `threshold`. For distance both are measured from the uniform value.
    """
    kinds = (Entropy, SupportSize, DistanceToUniformity)
    require(target, kinds, "a best polynomial", "entropy, support size or distance to uniformity")
    if max_support is None and target.max_support is None:
        raise InputError(
            f"a best polynomial for {target.name} needs max_support, the alphabet size"
        )
    size = target.max_support if max_support is None else max_support
    size = whole_number(size, "max_support", 2)
    if target.max_support not in (None, size):
        raise InputError(f"the {target.name} cannot have an alphabet of {shown(size)}")
    if degree is not None:
        degree = whole_number(degree, "the degree", 1)
        check_limit("the degree", degree, MAX_DEGREE)
    if interval is not None and (interval := to_rational(interval)) <= 0:
        raise InputError(f"the interval must be positive, not {shown(interval)}")
    if threshold is not None and (threshold := to_rational(threshold)) < 0:
        raise InputError(f"the threshold cannot be negative: {shown(threshold)}")
    name = "the best polynomial"
    if isinstance(target, SupportSize):
        if threshold is not None:
            raise InputError("the best polynomial for support size has no threshold")
        return LinearEstimator(partial(_support, size, degree, interval), target, name)
    rule = _entropy if isinstance(target, Entropy) else _distance
    return LinearEstimator(
        partial(rule, target, size, degree, interval, threshold), target, name, size
    )


def _entropy(
    target: Any, size: int, degree: int | None, interval: fmpq | None, threshold: Any, n: int
) -> Rule:
    reach = min((interval or _rounded(3.5 * log(size))) / n, fmpq(1))
    cutoff = int(1.6 * log(size)) if threshold is None else threshold
    best = best_approximation(EntropyCurve(), min(degree or int(1.6 * log(size)), n))
    # -p ln p = reach * f(p / reach) - p ln(reach), for f(x) = -x ln x.
    scaled = best.polynomial(X / reach) * reach
    plain = miller_madow(target).rule(n).weight

    def term(count: int) -> Real:
        if count > cutoff:
            return plain(count)
        nats = logarithm(reach) * fmpq(-count, n) + _unbiased(scaled, count, n)
        return from_nats(nats, target.base)

    return _over_alphabet(term, size)


def _support(size: int, degree: int | None, interval: fmpq | None, n: int) -> Rule:
    low, high = fmpq(1, size), min((interval or _rounded(0.5 * log(size))) / n, fmpq(1))
    if high <= low:
        return Rule(0, lambda count: fmpq(1))
    miss = least_on_interval(min(degree or int(0.45 * log(size)), n), low, high)
    # Only a symbol's first few counts are corrected: p^j (1 - p)^(n - j) is the mean of
    # [count = j] / C(n, j), so the bias of one atom is close to -miss(p) (1 - p)^n.
    return Rule(0, lambda count: 1 - miss[count] / comb(n, count) if miss[count] else fmpq(1))


def least_on_interval(degree: int, low: fmpq, high: fmpq) -> fmpq_poly:
    """Among polynomials that are 1 at zero, the one that stays nearest to 0 on [low, high]."""
    chebyshev = fmpq_poly(fmpz_poly.chebyshev_t(degree))((2 * X - low - high) / (high - low))
    return chebyshev / chebyshev[0]


def _distance(
    target: Any, size: int, degree: int | None, interval: fmpq | None, threshold: Any, n: int
) -> Rule:
    share = fmpq(1, size)
    # A count strays from its mean n / size by about this much.
    spread = max(log(size), sqrt(n * log(size) / size))
    radius = (interval or _rounded(3.5 * spread)) / n
    cutoff = _rounded(1.6 * spread) if threshold is None else threshold
    low, high = max(share - radius, fmpq(0)), min(share + radius, fmpq(1))
    width = high - low
    curve = KinkCurve((share - low) / width)
    best = best_approximation(curve, min(degree or int(1.6 * log(size)), n))
    scaled = best.polynomial((X - low) / width) * width

    def term(count: int) -> Real:
        gap = abs(fmpq(count, n) - share)
        return gap if gap * n > cutoff else _unbiased(scaled, count, n)

    return _over_alphabet(term, size)


def _over_alphabet(term: Callable[[int], Any], size: int) -> Rule:
    """The sum of term(count) over all `size` symbols, the unseen ones included."""
    unseen = term(0)
    return Rule(unseen * size, lambda count: term(count) - unseen)


def _unbiased(polynomial: fmpq_poly, count: int, n: int) -> fmpq:
    terms = (c * fmpq(perm(count, m), perm(n, m)) for m, c in enumerate(polynomial.coeffs()))
    return sum(terms, fmpq(0))


def _rounded(constant: float) -> fmpq:
    """Three decimals, so that the estimator is the same rational function on every machine."""
    return fmpq(round(constant * 1000), 1000)
