"""Algebraic numbers written with at most two square roots."""

from typing import Any, NamedTuple

from flint import fmpq, fmpz

from pmlexact.numbers.computed import to_sympy

_SMALL_PRIME_BITS = 20  # squares of primes so small are taken out of the root


class Radical(NamedTuple):
    """centre + factor * sqrt(radicand)."""

    centre: fmpq
    factor: fmpq
    radicand: Any  # a whole number, or a `Radical` of one

    def __str__(self) -> str:
        centre, factor, radicand = self
        root = f"sqrt({radicand})"
        root = root if abs(factor.p) == 1 else f"{abs(factor.p)}*{root}"
        root = root if factor.q == 1 else f"{root}/{factor.q}"
        if centre == 0:
            return root if factor > 0 else f"-{root}"
        if centre < 0 < factor:
            return f"{root} - {-centre}"
        return f"{centre} {'+' if factor > 0 else '-'} {root}"

    def in_sympy(self) -> Any:
        import sympy

        inner = self.radicand
        root = sympy.sqrt(inner.in_sympy() if isinstance(inner, Radical) else int(inner))
        return to_sympy(self.centre) + to_sympy(self.factor) * root


def as_radical(number: Any) -> Radical | None:
    """An `Algebraic` as a + b sqrt(d), or as a +- sqrt of such a number, if it is either."""
    polynomial = number.polynomial
    degree = polynomial.degree()
    if degree not in (2, 4):
        return None
    centre = fmpq(-polynomial[degree - 1], degree * polynomial[degree])  # the mean of the roots
    side = fmpq(1 if number > centre else -1)
    if degree == 4:
        square = (number - centre) ** 2
        is_quadratic = square.polynomial.degree() == 2
        return Radical(centre, side, as_radical(square)) if is_quadratic else None
    constant, linear, leading = polynomial.coeffs()
    outside, inside = side / (2 * leading), fmpz(1)
    for factor, times in (linear**2 - 4 * leading * constant).factor_smooth(_SMALL_PRIME_BITS):
        if factor.is_square():
            factor, times = factor.isqrt(), 2 * times
        outside *= factor ** (times // 2)
        inside *= factor ** (times % 2)
    return Radical(centre, outside, inside)
