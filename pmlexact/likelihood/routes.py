"""Three ways to sum a pattern's probability, and the choice of the cheapest.

The ring suits few distinct parts, the walk over occupancies few levels, and power sums many levels.
Costs are estimates in seconds on one core, worked out from sizes alone, so choices are repeatable.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from pmlexact.core import power_sums
from pmlexact.core.profile import Profile
from pmlexact.core.ring import Ring, power
from pmlexact.likelihood.occupancy import occupancy_cost, pattern_weight
from pmlexact.support.progress import Progress

Levels = Sequence[tuple[Any, int]]
_MAX_BYTES = 2 * 10**9


class Route(NamedTuple):
    """`weight(profile, levels, continuous mass or None, progress)` is the pattern probability.

    It is homogeneous of degree n, so the probabilities may be scaled to integers.
    """

    weight: Callable[[Profile, Levels, Any, Progress | None], Any]
    seconds: fmpq


def by_falling_factorial(
    profile: Profile, levels: Levels, dust: None, progress: Progress | None = None
) -> Any:
    """For a uniform distribution only."""
    [(value, count)] = levels
    return power(value, profile.n) * fmpz(count - profile.symbols + 1).rising(profile.symbols)


def by_ring(profile: Profile, levels: Levels, dust: Any, progress: Progress | None = None) -> Any:
    return Ring(profile).coefficient(levels, dust, progress) * profile.symmetries


def by_occupancy(
    profile: Profile, levels: Levels, dust: Any, progress: Progress | None = None
) -> Any:
    counts, values = [count for _, count in levels], [value for value, _ in levels]
    return pattern_weight(profile.counts, counts, values, 0 if dust is None else dust)


def by_power_sums(
    profile: Profile, levels: Levels, dust: Any, progress: Progress | None = None
) -> Any:
    dust = 0 if dust is None else dust
    return power_sums.coefficient(profile, levels, dust, progress) * profile.symmetries


def product_nanoseconds(bits: int, other_bits: int) -> int:
    """The time for one multiplication and addition of integers, with Python's overhead."""
    longer, shorter = max(bits, other_bits) // 64 + 1, min(bits, other_bits) // 64 + 1
    return 150 + int(longer * (2 + min(shorter, 6 * min(shorter, 10**4) ** 0.45)))


def cheapest(
    profile: Profile,
    counts: Sequence[int],
    continuous: bool,
    bits: int,
    step: int,
    subtraction_bits: int | None = None,
) -> Route:
    """The best route for scalars of `bits` bits, on which a typical step takes `step` nanoseconds.

    Power sums are considered only if `subtraction_bits`, the length they need, is given.
    """
    ring = Ring(profile)
    symbols, singletons = profile.symbols, ring.singletons
    count_bits = symbols * max(counts, default=1).bit_length()
    whole = product_nanoseconds(bits, bits) + product_nanoseconds(count_bits, count_bits)
    if len(counts) == 1 and not continuous:
        return Route(by_falling_factorial, fmpq(10 * whole, 10**9))
    stored = 200 + (bits + min(count_bits, singletons * 64)) // 8
    costs: dict[Any, int] = {}
    # Running out of memory is priced as a thousand times the work.
    penalty = 1000 if 3 * ring.size * stored > _MAX_BYTES else 1
    costs[by_ring] = (ring.cost(counts, continuous) * step + 3 * ring.size * whole) * penalty
    if len(counts) < 100:
        binomials = (
            continuous * singletons * (whole + 8 * product_nanoseconds(singletons, singletons))
        )
        costs[by_occupancy] = occupancy_cost(profile.counts, counts) * (step + 900) + binomials
    if subtraction_bits is not None and counts:
        products, others = power_sums.coefficient_cost(profile, len(counts))
        half = subtraction_bits // 2
        packed = (singletons + 1) * subtraction_bits
        series = 1000 + min(
            int(2.5 * (singletons + 1) ** 1.6) * (product_nanoseconds(half, half) - 130),
            3 * product_nanoseconds(packed, packed),
        )
        costs[by_power_sums] = products * series + others * (step + whole // 4)
    weight = min(costs, key=costs.__getitem__)
    return Route(weight, fmpq(costs[weight], 10**9))
