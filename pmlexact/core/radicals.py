"""Square-root forms of algebraic numbers."""

from flint import fmpq, fmpz

from pmlexact.core.algebraic import Algebraic

_MAX_FIELD_DEGREE = 16  # in larger fields even the minimal polynomial is slow to find


def quadratic_parts(number: Algebraic) -> tuple[fmpq, fmpq, fmpz] | None:
    """Rationals a and b and an integer d with number = a + b sqrt(d), if there are any."""
    if number.field.degree % 2 or number.field.degree > _MAX_FIELD_DEGREE:
        return None
    if number.polynomial.degree() != 2:
        return None
    constant, linear, leading = number.polynomial.coeffs()
    centre = fmpq(-linear, 2 * leading)
    outside, inside = fmpq(1, 2 * leading), fmpz(1)
    for factor, times in (linear**2 - 4 * leading * constant).factor_smooth(20):
        if factor.is_square():
            factor, times = factor.isqrt(), 2 * times
        outside *= factor ** (times // 2)
        inside *= factor ** (times % 2)
    return centre, outside if number > centre else -outside, inside


def radical_form(number: Algebraic) -> str | None:
    """Text such as "1/2 - sqrt(7)/14" for a quadratic number, and None for any other."""
    parts = quadratic_parts(number)
    if parts is None:
        return None
    centre, factor, radicand = parts
    root = f"sqrt({radicand})"
    root = root if abs(factor.p) == 1 else f"{abs(factor.p)}*{root}"
    root = root if factor.q == 1 else f"{root}/{factor.q}"
    if centre == 0:
        return root if factor > 0 else f"-{root}"
    if centre < 0 < factor:
        return f"{root} - {-centre}"
    return f"{centre} {'+' if factor > 0 else '-'} {root}"
