"""Best uniform polynomial approximation on [0, 1], by Remez exchange.

The exchange only searches. What it returns is checked in ball arithmetic: an error that
alternates in sign at degree + 2 points bounds the best possible error from below (de la Vallee
Poussin), and the error at every critical point bounds it from above.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Protocol

from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpq_poly

from pmlexact.numbers import whole_number, working_precision
from pmlexact.support.limits import check_limit

MAX_DEGREE = 40
COEFFICIENT_BITS = 112
# The error of the result exceeds the least possible error by at most this much.
TOLERANCE = fmpq(1, 2**100)
MAX_EXCHANGES = 60


class Curve(Protocol):
    """A continuous function on [0, 1]."""

    def __call__(self, x: arb) -> arb: ...

    def critical_points(self, polynomial: fmpq_poly) -> list[arb]:
        """Balls that cover every interior local extremum of the function minus `polynomial`."""


@dataclass(frozen=True)
class EntropyCurve:
    """-x ln x."""

    def __call__(self, x: arb) -> arb:
        return x if x.is_zero() else -x * x.log()

    def critical_points(self, polynomial: fmpq_poly) -> list[arb]:
        derivative = arb_poly(polynomial.derivative())

        def slope(x: arb) -> arb:
            return -x.log() - 1 - derivative(x)

        # The slope turns only at the roots of this polynomial, so it has at most `degree` zeros;
        # for a constant it has one.
        turns = 1 + fmpq_poly([0, 1]) * polynomial.derivative().derivative()
        cuts = [arb(2) ** -64, *sorted(root.mid() for root in _unit_roots(turns)), arb(1)]
        zeros = []
        for low, high in pairwise(cuts):
            start = slope(low)
            if start * slope(high) < 0:
                for _ in range(ctx.prec // 2):
                    middle = ((low + high) / 2).mid()
                    side = start * slope(middle)
                    if side > 0:
                        low = middle
                    elif side < 0:
                        high = middle
                zeros.append(low.union(high))
        if len(zeros) < max(polynomial.degree(), 1):
            raise ArithmeticError("an extremum of the approximation error was not located")
        return zeros


@dataclass(frozen=True)
class KinkCurve:
    """|x - corner|, for a corner strictly between 0 and 1."""

    corner: fmpq

    def __call__(self, x: arb) -> arb:
        return abs(x - self.corner)

    def critical_points(self, polynomial: fmpq_poly) -> list[arb]:
        slope = polynomial.derivative()
        return [arb(self.corner), *_unit_roots(slope - 1), *_unit_roots(slope + 1)]


@dataclass(frozen=True)
class Approximation:
    """`polynomial` errs by at most `error`; none of its degree errs by less than `floor`."""

    polynomial: fmpq_poly
    alternation: tuple[fmpq, ...]
    floor: fmpq
    error: fmpq


@cache
def best_approximation(curve: Curve, degree: int) -> Approximation:
    check_limit("the degree", whole_number(degree, "the degree", 1), MAX_DEGREE)
    # Coefficients grow by about 2.6 bits a degree, and that much cancels.
    with working_precision(3 * COEFFICIENT_BITS + 8 * degree):
        reference = _first_reference(curve, degree)
        for _ in range(MAX_EXCHANGES):
            polynomial = _level(curve, reference)
            ball = arb_poly(polynomial)
            extrema = [arb(0), *curve.critical_points(polynomial), arb(1)]
            error = max(abs(curve(x) - ball(x)).upper() for x in extrema).fmpq()
            points = sorted({x.mid().fmpq() for x in (*extrema, *reference) if 0 <= x.mid() <= 1})
            peaks = _alternate([(x, curve(arb(x)) - ball(x)) for x in points], degree + 2)
            floor = min(peak.abs_lower() for _, peak in peaks).fmpq()
            if error - floor <= TOLERANCE:
                return Approximation(polynomial, tuple(x for x, _ in peaks), floor, error)
            reference = [arb(x) for x, _ in peaks]
    raise ArithmeticError(f"the Remez exchange did not converge at degree {degree}")


def _unit_roots(polynomial: fmpq_poly) -> list[arb]:
    found: list[Any] = polynomial.complex_roots()
    roots = (root.real for root, _ in found if root.imag.is_zero())
    return [root for root in roots if not (root < 0 or root > 1)]


def _first_reference(curve: Curve, degree: int) -> list[arb]:
    # Chebyshev points of one degree more, less one: symmetric points can make the error vanish.
    points = [((1 - arb.cos_pi_fmpq(fmpq(i, degree + 2))) / 2).mid() for i in range(degree + 3)]
    del points[-2]
    if isinstance(curve, KinkCurve):
        nearest = min(range(1, degree + 1), key=lambda i: abs(points[i] - curve.corner).mid())
        points[nearest] = arb(curve.corner).mid()
    return points


def _level(curve: Curve, reference: list[arb]) -> fmpq_poly:
    """The polynomial whose errors on `reference` are equal in size and alternate in sign."""
    terms = len(reference) - 1
    system = arb_mat([[x**j for j in range(terms)] + [(-1) ** i] for i, x in enumerate(reference)])
    solution = system.solve(arb_mat([[curve(x)] for x in reference]), algorithm="approx")
    scale = 2**COEFFICIENT_BITS
    return fmpq_poly([(solution[j, 0].mid().fmpq() * scale).round() for j in range(terms)]) / scale


def _alternate(errors: list[tuple[fmpq, arb]], count: int) -> list[tuple[fmpq, arb]]:
    """`count` of the errors, with signs that certainly alternate, the largest among them."""
    peaks: list[tuple[fmpq, arb]] = []
    for point, error in errors:
        if error.contains(0):
            continue
        if not peaks or error * peaks[-1][1] < 0:
            peaks.append((point, error))
        elif abs(error) > abs(peaks[-1][1]):
            peaks[-1] = (point, error)
    if len(peaks) < count:
        raise ArithmeticError("the approximation error does not alternate")
    while len(peaks) > count:
        peaks.pop(0 if abs(peaks[0][1]) < abs(peaks[-1][1]) else -1)
    return peaks
