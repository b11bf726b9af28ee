"""From a candidate in floats to a distribution whose every digit is justified."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.errors import InputError
from pmlexact.core.profile import Profile
from pmlexact.core.rational import to_rational
from pmlexact.core.stationary import StationaryPoint, is_stationary, newton_step
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.eliminate import exact_coordinates

DEFAULT_EFFORT = 144  # 12 * 12: enough for three blocks at n = 14
FLOAT_BITS = 32
MAX_NEWTON_STEPS = 12


def refine(
    profile: Profile,
    candidate: Candidate,
    max_support: int | None = None,
    effort: int = DEFAULT_EFFORT,
) -> Distribution:
    """The stationary point at the candidate: exact if that is cheap, and otherwise computed.

    `effort` is the largest bound on the algebraic degree for which elimination is tried. If no
    stationary point can be proved to be there, the result is the candidate itself, in rationals.
    """
    counts = [count for _, count in candidate.levels]
    floats = [value for value, _ in candidate.levels]
    floats += [candidate.continuous_mass] if candidate.continuous_mass else []
    sizes = [*counts, 1][: len(floats)]
    if len(floats) == 1:
        return _distribution(counts, [fmpq(1, sizes[0])])

    masses = [value * size for value, size in zip(floats, sizes, strict=True)]
    simple = [Fraction(mass).limit_denominator(max(profile.n, 10_000)) for mass in masses]
    close = all(abs(a - b) < 1e-11 * b for a, b in zip(simple, masses, strict=True))
    if close and sum(simple) == 1:
        guess = _normalised(counts, simple)
        if len(guess.levels) == len(counts) and is_stationary(profile, guess):
            return guess

    point = locate(profile, counts, [arb(value) for value in floats])
    if point is None:
        return _normalised(counts, masses)
    return _exact(point, effort) or point.distribution()


def locate(profile: Profile, counts: Sequence[int], near: list[arb]) -> StationaryPoint | None:
    """Prove that there is a stationary point close by, in the widest box that works."""
    bits = FLOAT_BITS
    for step in range(MAX_NEWTON_STEPS):
        if not all(value > 0 for value in near):
            return None
        with ctx.workprec(bits + 8):
            centre = [(+value).mid().fmpq() for value in near]
        with suppress(InputError):
            return StationaryPoint(profile, counts, centre, bits)
        bits = FLOAT_BITS << (step // 2 + 1)
        with ctx.workprec(2 * bits + 64):
            near = [ball.mid() for ball in newton_step(profile, counts, near)]
    return None


def _exact(point: StationaryPoint, effort: int) -> Distribution | None:
    unknowns = len(point.centre) - 1
    # Factors often lower the degree far below n, so the equations are built a little past effort.
    if unknowns > 2 or point.profile.n**unknowns > 8 * effort:
        return None
    values = exact_coordinates(point, effort)
    if values is None:
        return None
    distribution = _distribution(point.counts, values)
    return distribution if is_stationary(point.profile, distribution) else None


def _normalised(counts: Sequence[int], masses: Sequence[Any]) -> Distribution:
    exact = [to_rational(mass) for mass in masses]
    sizes = [*counts, 1]
    return _distribution(counts, [m / sum(exact) / k for m, k in zip(exact, sizes, strict=False)])


def _distribution(counts: Sequence[int], values: Sequence[Any]) -> Distribution:
    dust = values[-1] if len(values) > len(counts) else 0
    return Distribution.from_levels(zip(values, counts, strict=False), dust)
