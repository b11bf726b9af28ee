"""Exact stationary points of shapes with two or three blocks, by elimination."""

from fractions import Fraction
from itertools import count
from math import prod
from typing import Any

from flint import (
    arb,
    fmpq_mpoly,
    fmpq_mpoly_ctx,
    fmpq_poly,
    fmpz,
    fmpz_mod_poly_ctx,
    fmpz_poly,
)

from pmlexact.likelihood.stationary import StationaryPoint, slopes
from pmlexact.numbers import Algebraic, Exact, NumberField, root_of, working_precision

Bivariate = list[fmpz_poly]  # the coefficients of 1, y, y^2, ..., each a polynomial in t
BITS = 128


def exact_coordinates(point: StationaryPoint, max_degree: int) -> list[Exact] | None:
    """Numbers in one field that should be the point's coordinates, for the caller to check.

    None if the product of the degrees of the equations is above `max_degree`.
    """
    for shear in (0, 2, 3):
        chart = _Chart(point, shear)
        factors = chart.equations()
        if prod(factor.total_degree() for factor in factors) > max_degree:
            return None
        chain = _subresultants([_by_powers_of_y(factor) for factor in factors])
        if not chain[-1]:
            return None
        t = root_of(chain[-1][0], chart.t)
        if len(factors) == 1:
            return chart.coordinates(t, 0)
        for line in chain:
            if len(line) == 2 and (y := _solve_line(line, t)) is not None:
                return chart.coordinates(t, y)
    return None


class _Chart:
    """Unknowns t and y on the plane of total mass 1.

    y is the second coordinate, and t is the first plus `shear` times y. A shear is needed only
    when conjugate points share their first coordinate, so that t would not determine y.
    """

    def __init__(self, point: StationaryPoint, shear: int) -> None:
        self.point, self.shear = point, shear
        self.sizes = [*point.counts, 1][: len(point.centre)]

    def coordinates(self, t: Any, y: Any) -> list[Any]:
        free = [t - self.shear * y if self.shear else t, y][: len(self.sizes) - 1]
        rest = 1 - sum(value * size for value, size in zip(free, self.sizes, strict=False))
        return [*free, rest / self.sizes[-1]]

    def t(self, bits: int) -> arb:
        first, second, *_ = self.point.enclosure(bits)
        with working_precision(bits + 16):
            return first + self.shear * second

    def equations(self) -> list[Any]:
        """That the slopes are zero, without the factors that are not zero at the point."""
        values = self.coordinates(*fmpq_mpoly_ctx.get(("t", "y")).gens())
        continuous = values.pop() if len(values) > len(self.point.counts) else 0
        levels = list(zip(values, self.point.counts, strict=True))
        first, second, *rest = slopes(self.point.profile, levels, continuous)[: len(self.sizes)]
        # The continuous mass's slope often has a linear factor, as does a difference of two others.
        equations = [first - second, *(third if continuous else second - third for third in rest)]
        return [
            prod(factor for factor, _ in equation.factor()[1] if self._may_vanish(factor))
            for equation in equations
        ]

    def _may_vanish(self, polynomial: fmpq_mpoly) -> bool:
        rows = _by_powers_of_y(polynomial)
        bits = BITS + max(row.height_bits() for row in rows)
        t, y = self.t(bits), self.point.enclosure(bits)[1]
        with working_precision(bits):
            return sum((row(t) * y**power for power, row in enumerate(rows)), arb()).contains(0)


def _by_powers_of_y(factor: fmpq_mpoly) -> Bivariate:
    """FLINT's irreducible factors have whole coefficients."""
    rows = [fmpz_poly() for _ in range(factor.degrees()[1] + 1)]
    for (in_t, in_y), coefficient in factor.terms():
        rows[in_y][in_t] = coefficient.p
    return rows


def _subresultants(equations: list[Bivariate]) -> list[Bivariate]:
    """Euclid's algorithm in y, with Collins's exact divisions to keep the coefficients short."""
    chain = sorted(equations, key=len, reverse=True)
    lead = scale = fmpz_poly([1])
    while len(chain[-1]) > 1:
        remainder, divisor = chain[-2:]
        drop = len(remainder) - len(divisor)
        for shift in range(drop, -1, -1):
            *low, top = remainder
            remainder = [coefficient * divisor[-1] for coefficient in low]
            for at, coefficient in enumerate(divisor[:-1]):
                remainder[shift + at] -= top * coefficient
        while remainder and not remainder[-1]:
            remainder.pop()
        common = lead * scale**drop
        chain.append([coefficient // common for coefficient in remainder])
        lead = divisor[-1]
        scale = lead**drop * scale // scale**drop
    return chain


def _solve_line(line: Bivariate, t: Exact) -> Exact | None:
    """The y at which line[0](t) + line[1](t) y is zero, if there is just one."""
    try:
        if isinstance(t, Algebraic):
            return _short_quotient(t.field, -line[0], line[1])
        return -fmpq_poly(line[0])(t) / fmpq_poly(line[1])(t)
    except ZeroDivisionError:
        return None


def _short_quotient(field: NumberField, top: fmpz_poly, bottom: fmpz_poly) -> Exact:
    """top / bottom in the form g / f', where g is about as short as the field's polynomial f.

    g is found modulo a large prime: an inverse over the rationals is a hundred times longer.
    """
    polynomial = field.polynomial
    bits = polynomial.height_bits() + 100
    prime = next(p for p in count(4**bits + 1, 2) if fmpz(p).is_probable_prime())
    ring = fmpz_mod_poly_ctx(prime)
    modulus = ring(polynomial)
    common, inverse, _ = (ring(bottom) % modulus).xgcd(modulus)
    if not common.is_one():
        raise ZeroDivisionError
    residues = [int(c) for c in (ring(top * polynomial.derivative()) * inverse % modulus).coeffs()]
    scale = 1
    for residue in residues:
        scale *= Fraction(residue * scale, prime).limit_denominator(2 ** (bits - 30)).denominator
    whole = [(residue * scale + prime // 2) % prime - prime // 2 for residue in residues]
    return field.element(fmpq_poly(whole, scale), polynomial.derivative())
