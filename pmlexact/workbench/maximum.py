"""The exact maximum of a profile's probability over a family with one parameter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import sympy
from flint import fmpz_poly

from pmlexact.core.distribution import Distribution
from pmlexact.core.family import Family
from pmlexact.core.profile import Profile, as_profile
from pmlexact.numbers import BITS, Exact, Rational, readable, rough, shown, to_sympy
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.workbench.domain import Curve, Domain
from pmlexact.workbench.formula import pattern_quotient
from pmlexact.workbench.landmarks import between, real_landmarks, whole_landmarks
from pmlexact.workbench.probability import as_distribution_or_family

MAX_REAL_DEGREE = 200
MAX_WHOLE_DEGREE = 1000


@dataclass(frozen=True, repr=False)
class Maximum:
    """The least upper bound on a profile's probability over a family, and where it is reached."""

    parameter: Any
    value: Exact
    points: Any
    """The sympy set of all values of the parameter that give `value`; it may be empty."""
    limits: Any
    """The sympy set of ends outside the range, such as oo, towards which it tends to `value`."""
    distributions: tuple[Distribution, ...]
    """The different distributions at `points`; none are listed if the whole family ties."""

    @property
    def probability(self) -> Any:
        """`value` as a sympy number."""
        return to_sympy(self.value)

    @property
    def attained(self) -> bool:
        return self.points is not sympy.S.EmptySet

    def __repr__(self) -> str:
        if self.attained:
            return f"<maximum {readable(self.value)} at {self.parameter} in {self.points}>"
        ends = " or ".join(map(str, self.limits))
        return f"<supremum {readable(self.value)}, not attained: {self.parameter} tends to {ends}>"


class _Piece(NamedTuple):
    """A landmark, or the gap between two. None is an infinite end."""

    low: Exact | None
    high: Exact | None
    is_allowed: bool

    @property
    def is_point(self) -> bool:
        return self.low is self.high and self.low is not None


def maximize(profile: Profile, family: Any, parameter: Any = None, over: Any = None) -> Maximum:
    """Maximise the probability of the profile over a distribution with one symbol in it.

    The symbol takes every value that gives a distribution, or those in `over`: a pair of ends, a
    `range` or a sympy `Interval`. It is whole if it counts atoms or is declared an integer.

    >>> from sympy.abc import k
    >>> maximize([2, 1, 1], Distribution.uniform(k))
    <maximum 72/125 at k in {5}>
    """
    profile, family = as_profile(profile), as_distribution_or_family(family)
    if not isinstance(family, Family):
        raise InputError(f"{shown(family)} has no sympy symbol to maximise over")
    domain = Domain(family, parameter, over)
    curve = _probability(profile, family, domain)
    slope = _slope(curve)
    pieces = list(_pieces(domain, slope))
    if not any(piece.is_allowed for piece in pieces):
        raise InputError(f"no value of {domain.parameter} in the range gives a distribution")
    if slope == 0:
        return _constant(curve.at(Rational(0)), pieces, domain)
    return _best(curve, pieces, domain)


def _probability(profile: Profile, family: Family, domain: Domain) -> Curve:
    """In lowest terms. It is at most 1 on the domain, so it is finite at the ends too."""
    top, unit = Curve.of(*pattern_quotient(profile, family, domain.ring))
    # The degree of the slope's numerator, once the powers of the unit are cancelled from it.
    check_limit(
        "the degree of the probability in the parameter",
        top.degree() + unit.degree(),
        MAX_WHOLE_DEGREE if domain.is_whole else MAX_REAL_DEGREE,
        "Use a smaller sample",
    )
    bottom = unit**profile.n
    common = top.gcd(bottom)
    return Curve(top // common * profile.pattern_count, bottom // common)


def _slope(curve: Curve) -> fmpz_poly:
    """A polynomial with the roots of the derivative."""
    top, bottom = curve
    common = bottom.gcd(bottom.derivative())
    slope = top.derivative() * (bottom // common) - top * (bottom.derivative() // common)
    return slope // slope.content() if slope != 0 else slope


def _pieces(domain: Domain, slope: fmpz_poly) -> Iterator[_Piece]:
    """The line from left to right. A gap is monotone, and wholly in or out of the domain."""
    find = whole_landmarks if domain.is_whole else real_landmarks
    landmarks = find([slope, *domain.non_negative, *domain.nonzero])
    for low, high in pairwise([None, *landmarks, None]):
        is_empty = domain.is_whole and low is not None and high == low + 1
        if not is_empty:
            yield _Piece(low, high, between(low, high) in domain)
        if high is not None:
            yield _Piece(high, high, high in domain)


def _best(curve: Curve, pieces: list[_Piece], domain: Domain) -> Maximum:
    """Inside a gap the curve is strictly monotone, so only points and the ends of gaps compete."""
    allowed = [piece.low for piece in pieces if piece.is_point and piece.is_allowed]
    ends: list[Any] = []
    for at, gap in enumerate(pieces):
        if gap.is_allowed and not gap.is_point:
            for side, end in ((-1, gap.low), (1, gap.high)):
                if end is None or not pieces[at + side].is_allowed:
                    ends.append(side * sympy.oo if end is None else end)
    candidates: list[Any] = [*allowed, *ends]
    values = [_value(curve, point) for point in candidates]
    member = cache(lambda at: domain.member(candidates[at]))

    def order(first: int, second: int) -> int:
        # A tie between irrational points is usually one distribution, which is quick to see.
        are_close = rough(values[first], BITS).overlaps(rough(values[second], BITS))
        if are_close and max(first, second) < len(allowed) and member(first) == member(second):
            return 0
        return (values[first] > values[second]) - (values[first] < values[second])

    best = [0]
    for at in range(1, len(candidates)):
        if (side := order(at, best[0])) >= 0:
            best = [at] if side else [*best, at]
    reached = [at for at in best if at < len(allowed)]
    distributions: list[Distribution] = []
    for each in map(member, reached):
        if each not in distributions:
            distributions.append(each)
    return Maximum(
        domain.parameter,
        values[best[0]],
        sympy.FiniteSet(*(to_sympy(candidates[at]) for at in reached)),
        sympy.FiniteSet(*(_in_sympy(candidates[at]) for at in best if at not in reached)),
        tuple(distributions),
    )


def _value(curve: Curve, point: Any) -> Exact:
    if not isinstance(point, sympy.Basic):
        return curve.at(point)
    degree = curve.bottom.degree()  # towards either infinity
    return Rational(curve.top[degree], curve.bottom[degree])


def _in_sympy(point: Any) -> Any:
    return point if isinstance(point, sympy.Basic) else to_sympy(point)


def _constant(value: Exact, pieces: list[_Piece], domain: Domain) -> Maximum:
    """Every member ties."""
    runs = []
    for is_allowed, group in groupby(pieces, lambda piece: piece.is_allowed):
        run = list(group)
        if is_allowed:
            low = -sympy.oo if run[0].low is None else to_sympy(run[0].low)
            high = sympy.oo if run[-1].high is None else to_sympy(run[-1].high)
            if domain.is_whole:
                runs.append(sympy.Range(low, high + 1))
            else:
                runs.append(sympy.Interval(low, high, not run[0].is_point, not run[-1].is_point))
    return Maximum(domain.parameter, value, sympy.Union(*runs), sympy.S.EmptySet, ())
