"""Example 1: the profile 2,1."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

from pmlexact.core.distribution import Distribution
from pmlexact.core.polynomial import profile_polynomial
from pmlexact.core.profile import Profile
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.optimum import CERTIFICATE_TERMS, certified
from pmlexact.lecture.settings import Settings

PROFILE = Profile([2, 1])


def examine(settings: Settings, factor: int = 3, bound: str = "1/4", atoms: int = 2) -> Evidence:
    checks = [
        check(
            f"On three symbols the probability is {factor} times the six terms p(a)^2 p(b)",
            "a polynomial identity",
            _six_terms(factor),
        ),
        check(
            f"{bound} less the sum of p(a)^2 p(b) equals the sum of p(a) (p(a) - 1/2)^2 >= 0",
            f"a polynomial identity on the simplex, for 2 to {settings.alphabet} symbols",
            (fault for size in range(2, settings.alphabet + 1) for fault in _squares(size, bound)),
        ),
        certified(PROFILE, Distribution.uniform(atoms)),
    ]
    return Evidence(checks)


def _pattern(atoms: Any) -> Any:
    return sum(a**2 * b for a, b in permutations(atoms, 2))


def _six_terms(factor: int) -> Iterator[str]:
    polynomial = profile_polynomial(PROFILE, 3)
    remainder = polynomial - factor * _pattern(polynomial.gens)
    if not remainder.is_zero:
        yield f"the two differ by {remainder.as_expr()}"


def _squares(size: int, bound: str) -> Iterator[str]:
    import sympy

    _, *free = sympy.ring(f"p1:{size}", sympy.QQ)
    atoms = [*free, 1 - sum(free)]
    limit = sympy.Rational(bound)
    if remainder := limit - _pattern(atoms) - sum(p * (p - sympy.S.Half) ** 2 for p in atoms):
        yield f"on {size} symbols the two differ by {remainder}"


CLAIM = Claim(
    "example-1",
    "Example 1: the PML of aab",
    "The profile 2,1 of aab has a six-term probability on three symbols. The sum of p(a)^2 p(b) is "
    "at most 1/4, so the PML is uniform on 2 symbols, whatever support is allowed.",
    examine,
    terms=(
        ("p(a)", "The probability of the symbol a. Sums run over different symbols a and b."),
        (
            "pattern",
            "A sequence up to the names of its symbols. The profile 2,1 has three: aab, aba "
            "and abb.",
        ),
        *CERTIFICATE_TERMS,
    ),
    slips=(
        "The lecture writes p(1-a) for 1 - p(a).",
        "Its 1/4 is the probability of the pattern. That of the profile is 3/4.",
    ),
)
