"""The profile ring by way of power sums, at a cost that does not grow with the number of atoms.

The product of all atoms is the exponential of sum_i log(1 + sum_a w_a p_i^a). In that sum, a
sub-multiset T with k parts has the coefficient (-1)^(k-1) (k-1)! / prod(t_a!) times the power sum
sum_i p_i^|T|. The signs alternate, so this suits exact numbers best.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import accumulate
from math import comb, prod
from operator import add, mul, truediv
from typing import Any

from flint import arb, arb_poly, fmpq, fmpz, fmpz_poly

from pmlexact.core.profile import Profile
from pmlexact.core.ring import power
from pmlexact.support.progress import Progress, reported

Fingerprint = Sequence[tuple[int, int]]


def _add_in_turn(terms: Iterable[Any]) -> Any:
    return reduce(add, terms)


def exponential(
    fingerprint: Iterable[tuple[int, int]],
    block: Callable[[int, int], Any],
    one: Any,
    multiply: Callable[[Any, Any], Any] = mul,
    divide: Callable[[Any, int], Any] = truediv,
    progress: Progress | None = None,
    add_up: Callable[[Iterable[Any]], Any] = _add_in_turn,
    varying: int | None = None,
) -> list[Any]:
    """Coefficients of the exponential, of which the last is the whole multiset's.

    `block(total, k)` is the power sum for k parts that add up to `total`. Variables join one at a
    time: differentiating in the newest gives s m_S = sum_T t (log)_T m_(S-T), where s and t are its
    copies in S and T. If the part `varying` is named, or there is only one, the list ends with an
    entry for each number of copies of that part.
    """
    order = _commonest_first(fingerprint, varying)
    wanted = 1 if varying is None else order[0][1] + 1
    coefficients: list[Any] = [one]
    shapes = [(0, 0, 1)]  # of each sub-multiset so far: total, parts, signed orderings
    subsets: list[list[int]] = [[0]]  # the indices of its own sub-multisets
    for part, most in order:
        size, last = len(shapes), part == order[-1][0]
        terms: list[Any] = []
        for copies in range(1, most + 1):
            for total, k, orderings in shapes[(copies - 1) * size : copies * size]:
                terms.append(block(total + part, k + 1) * orderings)
                shapes.append((total + part, k + 1, -orderings * (k + 1) // copies))
            needed = range(size)[-wanted:] if last and copies == most else range(size)
            shifts = range(0, copies * size, size)
            for rest in reported(needed, f"parts of {part} ({copies} of {most})", progress):
                top = shifts[-1] + rest
                entry = add_up(
                    multiply(terms[shift + i], coefficients[top - shift - i])
                    for shift in shifts
                    for i in subsets[rest]
                )
                coefficients.append(entry if copies == 1 else divide(entry, copies))
        if not last:
            subsets = [
                [shift + i for shift in range(0, (copies + 1) * size, size) for i in indices]
                for copies in range(most + 1)
                for indices in subsets
            ]
    return coefficients


def add_polynomials(polynomials: Iterable[Any]) -> Any:
    """Their sum, adding those of like length first, so that no long one is copied often."""
    pending: list[Any] = []
    for polynomial in polynomials:
        while pending and len(pending[-1]) <= 2 * len(polynomial):
            polynomial = polynomial + pending.pop()
        pending.append(polynomial)
    return _add_in_turn(reversed(pending))


def _commonest_first(
    fingerprint: Iterable[tuple[int, int]], lead: int | None = None
) -> Fingerprint:
    return sorted(fingerprint, key=lambda row: (row[0] != lead, -row[1]))


def exponential_cost(fingerprint: Iterable[tuple[int, int]]) -> int:
    """The number of products in `exponential`."""
    cost, pairs, size, saved = 0, 1, 1, 0
    for _, most in _commonest_first(fingerprint):
        cost += pairs * comb(most + 1, 2)
        saved = (pairs - size) * most
        pairs, size = pairs * comb(most + 2, 2), size * (most + 1)
    return cost - saved


def subset_totals(fingerprint: Iterable[tuple[int, int]]) -> list[int]:
    """The positive sums of sub-multisets, ascending: the power sums that occur."""
    totals = {0}
    for part, most in fingerprint:
        totals = {total + part * copies for total in totals for copies in range(most + 1)}
    return sorted(totals)[1:]


def coefficient(
    profile: Profile,
    levels: Sequence[tuple[Any, int]],
    continuous_mass: Any,
    progress: Progress | None = None,
) -> Any:
    """`Ring.coefficient`, for integers or for balls.

    Singletons are most of a typical profile, so they leave the ring for a power series in w_1:
    an atom is (1 + w_1 p) (1 + sum_(a>1) w_a p^a / (1 + w_1 p)).
    """
    balls = isinstance(levels[0][0], arb)
    series: Any = arb_poly if balls else fmpz_poly
    fingerprint = profile.fingerprint
    sums = power_sums(levels, subset_totals(fingerprint.items()))
    singletons = fingerprint.pop(1, 0)
    length = singletons + 1
    if singletons:
        sums[1] += continuous_mass

    # Row k holds the coefficients of (1 + w_1)^-k.
    binomials = [[fmpz(1)] + [fmpz(0)] * singletons]
    for _ in range(profile.symbols - singletons):
        binomials.append(list(accumulate(binomials[-1], lambda before, above: above - before)))

    @cache
    def block(total: int, k: int) -> Any:
        return series(list(map(mul, binomials[k], map(sums.get, range(total, total + length)))))

    def multiply(left: Any, right: Any) -> Any:
        return (left * right).truncate(length) if balls else left.mul_low(right, length)

    def divide(value: Any, copies: int) -> Any:
        return value * (1 / arb(copies)) if balls else value / copies

    repeated = exponential(fingerprint.items(), block, series([1]), multiply, divide, progress)[-1]
    alone = exponential([(1, singletons)], lambda j, _: sums[j], fmpq(1))
    return sum(map(mul, repeated.coeffs(), reversed(alone)))


def power_sums(levels: Sequence[tuple[Any, int]], exponents: Iterable[int]) -> dict[int, Any]:
    """The sum of p^j over the atoms, for each j of the ascending `exponents`."""
    values = [value for value, _ in levels]
    terms: list[Any] = [count for _, count in levels]
    sums, reached = {}, 0
    for exponent in exponents:
        gap, reached = exponent - reached, exponent
        terms = list(map(mul, terms, values if gap == 1 else (power(v, gap) for v in values)))
        sums[exponent] = sum(terms)
    return sums


def coefficient_cost(profile: Profile, level_count: int) -> tuple[int, int]:
    """The work in `coefficient`: products of series, and other products."""
    fingerprint = profile.fingerprint
    exponents = min(profile.n, prod(most + 1 for most in fingerprint.values()))
    singletons = fingerprint.pop(1, 0)
    return exponential_cost(fingerprint.items()), level_count * exponents + singletons**2
