"""The mean and variance of a linear estimator, in closed form, with no list of profiles.

Let g be the weights, and B(t) = exp(-t) * sum g(j) t^j / j!. For distinct atoms p and q with counts
N and M, the multinomial theorem gives

    E g(N) = L[B(pt)]   and   E g(N) g(M) = L[B(pt) B(qt)],   where L[t^m] = n (n-1) ... (n-m+1).

Summing over atoms multiplies the coefficient of t^m by the power sum S_m.
"""

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from math import ceil, log2
from operator import mul
from typing import Any

from flint import arb, arb_poly, fmpq, fmpq_poly

from pmlexact.core.distribution import Distribution
from pmlexact.estimation.weights import all_power_sums, common_denominator
from pmlexact.numbers import Computed, Real, rough, to_exact, working_precision
from pmlexact.support.limits import check_limit
from pmlexact.support.progress import Progress, reported

MAX_EXACT_BITS = 500_000  # of a whole series; longer ones are enclosed
MAX_POWERS = 10**7
MAX_SECONDS = 180
# One step of a power sum, as measured on balls of this length, and how its time grows with that.
_STEP_SECONDS, _STEP_BITS, _STEP_GROWTH = 1.6e-6, 3000, 1.6
_SERIES_STEPS = 100  # multiplying the series costs about as much as so many more levels
_WEIGHT_SECONDS = 4e-5  # to find the weight of one count


def moment_seconds(distribution: Distribution, n: int, bits: int) -> float:
    """About how long `linear_moments` takes for so many bits."""
    step = _STEP_SECONDS * ((bits + _lost_bits(distribution, n)) / _STEP_BITS) ** _STEP_GROWTH
    return n * (_WEIGHT_SECONDS + (len(distribution.levels) + _SERIES_STEPS) * step)


def check_seconds(seconds: float) -> None:
    advice = (
        "Ask for fewer digits or sample sizes, lower n, or round to fewer different probabilities"
    )
    check_limit("the estimated time in seconds", ceil(seconds), MAX_SECONDS, advice)


def _lost_bits(distribution: Distribution, n: int) -> int:
    """The series alternate: their terms are up to (1 + 4 p)^n times the result."""
    levels = distribution.levels
    return ceil(n * log2(1 + 4 * float(levels[0].probability))) + 32 if levels else 0


def linear_moments(
    distribution: Distribution, n: int, weight: Callable[[int], Real], progress: Progress | None
) -> tuple[Real, Real]:
    """The mean and variance of the sum of weight(count) over the symbols seen in n draws."""
    levels = distribution.levels
    what = "n times the number of different probabilities"
    check_limit(what, n * len(levels), MAX_POWERS, "Lower n, or round to fewer values")
    weights = [weight(count) for count in reported(range(n + 1), "weights", progress)]
    if distribution.field is None and all(isinstance(w, fmpq) for w in weights):
        height = max(w.height_bits() for w in weights)  # type: ignore[union-attr]
        length = height + n * (common_denominator(distribution).bit_length() + n.bit_length())
        if max(n, len(levels)) * length <= MAX_EXACT_BITS:
            mean, variance = _moments(distribution, weights, fmpq, fmpq_poly, progress)
            return to_exact(mean), to_exact(variance)
    lost = _lost_bits(distribution, n)

    @cache
    def balls(bits: int) -> tuple[arb, arb]:
        check_seconds(moment_seconds(distribution, n, bits))
        with working_precision(bits + lost):
            return _moments(
                distribution, weights, lambda x: rough(x, bits + lost), arb_poly, progress
            )

    return Computed(lambda bits: balls(bits)[0]), Computed(lambda bits: balls(bits)[1])


def _moments(
    distribution: Distribution,
    weights: list[Real],
    scalar: Any,
    series: Any,
    progress: Progress | None,
) -> Any:
    n = len(weights) - 1
    one = scalar(1)
    sums = all_power_sums(
        [(scalar(p), count) for p, count in distribution.levels], one, n, progress
    )
    falling = list(accumulate(range(n, 0, -1), mul, initial=one))
    inverse_factorials = list(accumulate(range(1, n + 1), lambda x, j: x / j, initial=one))
    decay = series([x * (-1) ** j for j, x in enumerate(inverse_factorials)])

    def transform(values: list[Any]) -> Any:
        return (series(list(map(mul, values, inverse_factorials))) * decay).truncate(n + 1)

    def over_atoms(polynomial: Any) -> Any:
        return series(list(map(mul, polynomial.coeffs(), sums)))

    def expectation(polynomial: Any) -> Any:
        return sum(map(mul, polynomial.coeffs(), falling), scalar(0))

    values = list(map(scalar, reported(weights, "moments", progress)))
    single = transform(values)
    summed = over_atoms(single)
    same_atom = over_atoms(transform([x * x for x in values]) - single * single)
    mean = expectation(summed)
    return mean, expectation(summed * summed + same_atom) - mean * mean
