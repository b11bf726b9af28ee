"""From a candidate in floats to a distribution whose every digit is justified."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.occupancy import occupancy_cost
from pmlexact.likelihood.stationary import StationaryPoint, is_stationary
from pmlexact.numbers import to_rational
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.eliminate import exact_coordinates
from pmlexact.optimize.locate import locate, split_pair

DEFAULT_EFFORT = 36
FULL_EFFORT = 144  # 12 * 12: enough for three blocks at n = 14
SECONDS_PER_STEP = 3e-5  # measured over the Newton steps for one coordinate
MAX_RATIONAL_CHECK = 2_000_000  # steps, times the degree that sets the length of their numbers


def refine(
    profile: Profile,
    candidate: Candidate,
    effort: int = DEFAULT_EFFORT,
) -> Distribution:
    """The stationary point at the candidate: exact if that is cheap, and otherwise computed.

    `effort` is the largest bound on the algebraic degree for which elimination is tried. If no
    stationary point can be proved to be there, the result is `rounded(candidate)`. No atom is
    added, so a limit on the support that the candidate meets is kept.
    """
    counts, masses = _blocks(candidate)
    if len(masses) == 1:
        return rounded(candidate)
    simple = [Fraction(mass).limit_denominator(max(profile.n, 10_000)) for mass in masses]
    close = all(abs(a - b) < 1e-11 * b for a, b in zip(simple, masses, strict=True))
    cheap = occupancy_cost(profile.counts, counts) * profile.n <= MAX_RATIONAL_CHECK
    if close and cheap and sum(simple) == 1:
        guess = _from_masses(counts, list(map(to_rational, simple)))
        if len(guess.levels) == len(counts) and is_stationary(profile, guess):
            return guess
    near = [arb(mass / size) for mass, size in zip(masses, [*counts, 1], strict=False)]
    point = locate(profile, counts, near)
    if point is None:
        return rounded(candidate)
    point = split_pair(point) or point
    return _exact(point, effort) or point.distribution()


def rounded(candidate: Candidate) -> Distribution:
    """The candidate with each block's mass rounded to 12 digits, and a total of exactly 1."""
    counts, floats = _blocks(candidate)
    masses = [to_rational(f"{mass / sum(floats):.12g}") for mass in floats]
    masses[floats.index(max(floats))] += 1 - sum(masses)
    return _from_masses(counts, masses)


def refinement_seconds(profile: Profile, candidate: Candidate) -> float:
    """About how long it takes to prove the first few dozen digits."""
    counts, masses = _blocks(candidate)
    steps = occupancy_cost(profile.counts, counts) + profile.symbols
    return SECONDS_PER_STEP * steps * (len(masses) - 1)


def _blocks(candidate: Candidate) -> tuple[list[int], list[float]]:
    continuous = [candidate.continuous_mass] if candidate.continuous_mass else []
    return [k for _, k in candidate.levels], [p * k for p, k in candidate.levels] + continuous


def _exact(point: StationaryPoint, effort: int) -> Distribution | None:
    # Factors often lower the degree far below n, so the equations are built well past effort.
    largest_n = {2: 4 * effort, 3: effort}.get(len(point.centre), 0)
    if point.profile.n > largest_n:
        return None
    values = exact_coordinates(point, effort)
    if values is None:
        return None
    distribution = _from_values(point.counts, values)
    return distribution if is_stationary(point.profile, distribution) else None


def _from_masses(counts: Sequence[int], masses: Sequence[fmpq]) -> Distribution:
    return _from_values(counts, [m / k for m, k in zip(masses, [*counts, 1], strict=False)])


def _from_values(counts: Sequence[int], values: Sequence[Any]) -> Distribution:
    continuous = values[-1] if len(values) > len(counts) else 0
    return Distribution.from_levels(zip(values, counts, strict=False), continuous)
