"""Points that cut the line into gaps, inside which some polynomials keep their signs."""

from collections.abc import Iterable, Iterator

from flint import fmpq, fmpz_poly

from pmlexact.numbers import (
    Exact,
    NumberField,
    Rational,
    complex_roots,
    endpoints,
    rough,
    sign_changes,
    working_precision,
)

_BITS = 64


def real_landmarks(polynomials: Iterable[fmpz_poly]) -> list[Exact]:
    """All their real roots, in ascending order. An irrational one generates its own field."""
    factors = {tuple(f.coeffs()): f for each in polynomials for f, _ in each.factor()[1]}
    return sorted(root for factor in factors.values() for root in _real_roots(factor))


def _real_roots(irreducible: fmpz_poly) -> list[Exact]:
    if irreducible.degree() == 1:
        return [Rational(-irreducible[0], irreducible[1])]
    with working_precision(_BITS):
        balls = [root.real for root in complex_roots(irreducible) if root.imag.is_zero()]
    return [NumberField(irreducible, endpoints(ball)).generator for ball in balls]


def whole_landmarks(polynomials: Iterable[fmpz_poly]) -> list[Exact]:
    """Integers in ascending order, among them the nearest on each side of every real root."""
    found = {point for each in polynomials if each.degree() > 0 for point in _near_roots(each)}
    return [Rational(point) for point in sorted(found)]


def _near_roots(polynomial: fmpz_poly) -> Iterator[int]:
    """Halve each stretch that may hold a root, until to test it costs more than to list it."""
    degree, lead = polynomial.degree(), polynomial.leading_coefficient().bit_length()
    sizes = enumerate(reversed(polynomial.coeffs()[:-1]), 1)
    # Fujiwara: no root is above twice the largest |a_(d - i) / a_d|^(1 / i).
    bound = 2 ** (3 + max(0, *((c.bit_length() - lead) // i for i, c in sizes)))
    pending = [(-bound, 0), (0, bound)]
    while pending:
        low, high = pending.pop()
        at_an_end = polynomial(low) == 0 or polynomial(high) == 0
        if at_an_end or sign_changes(polynomial, (fmpq(low), fmpq(high))):
            if high - low <= degree:
                yield from range(low - 1, high + 2)
            else:
                pending += [(low, (low + high) // 2), ((low + high) // 2, high)]


def between(low: Exact | None, high: Exact | None) -> fmpq:
    """A rational in a gap, where None is an infinite end."""
    bits = _BITS
    while True:
        left = None if low is None else endpoints(rough(low, bits))[1]
        right = None if high is None else endpoints(rough(high, bits))[0]
        if left is None or right is None:
            return left + 1 if left is not None else right - 1 if right is not None else fmpq(0)
        if left < right:
            return (left + right) / 2
        bits *= 2
