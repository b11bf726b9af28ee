"""Ways to sum a pattern's probability in exact numbers or balls, and the choice of the cheapest.

The ring suits few distinct parts, the walk over occupancies few levels, and power sums many levels.

Costs are estimates in nanoseconds on one core, worked out from sizes alone, so choices are
repeatable. Each constant is a rounded fit to timings of its operation alone. Only the choice of a
route and the limits depend on them, so a factor of two does no harm.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpz

from pmlexact.core import power_sums
from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.core.ring import Ring, power
from pmlexact.likelihood.occupancy import occupancy_cost, pattern_weight
from pmlexact.support.progress import Progress

Levels = Sequence[tuple[Any, int]]

CALL_NANOSECONDS = 150  # Python's overhead on one multiplication and addition in python-flint
_WORD_BITS = 64
_LINEAR_NANOSECONDS = 2  # for each word of the longer factor, to add and to allocate
# For each word of the longer factor, GMP takes a nanosecond for each word of the shorter one. From
# Karatsuba's method on it takes this multiple of this power of them, and once FFTs start, no more.
_FAST_PRODUCT_FACTOR, _FAST_PRODUCT_EXPONENT, _FFT_WORDS = 6, 0.45, 10**4
_STATE_NANOSECONDS = 900  # the tuples and dictionaries in one step over occupancies
_BINOMIAL_PRODUCTS = 8  # a binomial coefficient costs about this many products of its length
_FALLING_FACTORIAL_PRODUCTS = 10
# FLINT multiplies two series of length k for about this multiple of this power of k products of
# coefficients, which have no Python overhead; or else by three products of packed integers.
_SERIES_FACTOR, _SERIES_EXPONENT, _PACKED_PRODUCTS = 2.5, 1.6, 3
_SERIES_CALL_NANOSECONDS, _COEFFICIENT_NANOSECONDS = 1000, 20

_MAX_BYTES = 2 * 10**9
_OBJECT_BYTES = 200
_RING_ELEMENTS = 3  # alive at once, and about as many passes of whole products to set them up
_OUT_OF_MEMORY_FACTOR = 1000
_MAX_OCCUPANCY_LEVELS = 100  # past this even the estimate is slow, and it never wins


class Route(NamedTuple):
    """`weight(profile, levels, continuous mass or None, progress)` is the pattern probability.

    It is homogeneous of degree n, so the probabilities may be scaled to integers.
    """

    weight: Callable[[Profile, Levels, Any, Progress | None], Any]
    seconds: fmpq

    def evaluate(
        self,
        profile: Profile,
        distribution: Distribution,
        values: list[Any],
        progress: Progress | None = None,
    ) -> Any:
        """`weight`, with `values` in place of the distribution's `block_values`."""
        counts = [level.count for level in distribution.levels]
        continuous = values[-1] if len(values) > len(counts) else None
        return self.weight(profile, list(zip(values, counts, strict=False)), continuous, progress)


def is_impossible(profile: Profile, distribution: Distribution) -> bool:
    """Whether there are too few atoms, so that the probability is 0."""
    spared = profile.counts.count(1) if distribution.has_continuous_mass else 0
    return profile.symbols - spared > distribution.atom_count


def _uses_continuous_mass(profile: Profile, distribution: Distribution) -> bool:
    return profile.counts[-1] == 1 and distribution.has_continuous_mass


def block_values(profile: Profile, distribution: Distribution) -> list[Any]:
    """The levels' probabilities, then the continuous mass if it matters."""
    values = [level.probability for level in distribution.levels]
    if _uses_continuous_mass(profile, distribution):
        values.append(distribution.continuous_mass)
    return values


def pattern_count_ball(profile: Profile) -> arb:
    """`profile.pattern_count` at the working precision: the integer can have millions of digits."""
    repeats = (
        arb.fac_ui(j) ** times * arb.fac_ui(times) for j, times in profile.fingerprint.items()
    )
    return arb.fac_ui(profile.n) / prod(repeats)


def by_falling_factorial(
    profile: Profile, levels: Levels, continuous: None, progress: Progress | None = None
) -> Any:
    """For a uniform distribution only."""
    [(value, count)] = levels
    whole: Any = arb if isinstance(value, arb) else fmpz  # the integer can have millions of digits
    return power(value, profile.n) * whole(count - profile.symbols + 1).rising(profile.symbols)


def by_ring(
    profile: Profile, levels: Levels, continuous: Any, progress: Progress | None = None
) -> Any:
    return Ring(profile).coefficient(levels, continuous, progress) * profile.symmetries


def by_occupancy(
    profile: Profile, levels: Levels, continuous: Any, progress: Progress | None = None
) -> Any:
    counts, values = [count for _, count in levels], [value for value, _ in levels]
    return pattern_weight(profile.counts, counts, values, 0 if continuous is None else continuous)


def by_power_sums(
    profile: Profile, levels: Levels, continuous: Any, progress: Progress | None = None
) -> Any:
    continuous = 0 if continuous is None else continuous
    return power_sums.coefficient(profile, levels, continuous, progress) * profile.symmetries


def product_nanoseconds(bits: int, other_bits: int) -> int:
    """The time for one multiplication and addition of integers, with Python's overhead."""
    shorter, longer = sorted(length // _WORD_BITS + 1 for length in (bits, other_bits))
    fast = _FAST_PRODUCT_FACTOR * min(shorter, _FFT_WORDS) ** _FAST_PRODUCT_EXPONENT
    return CALL_NANOSECONDS + int(longer * (_LINEAR_NANOSECONDS + min(shorter, fast)))


def cheapest(
    profile: Profile,
    distribution: Distribution,
    bits: int,
    step: int,
    subtraction_bits: int | None = None,
    in_balls: bool = False,
) -> Route:
    """The best route for scalars of `bits` bits, on which a typical step takes `step` nanoseconds.

    Power sums are considered only if `subtraction_bits`, the length they need, is given.
    """
    counts = [level.count for level in distribution.levels]
    continuous, ring = _uses_continuous_mass(profile, distribution), Ring(profile)
    count_bits = profile.symbols * max(counts, default=1).bit_length()
    whole = product_nanoseconds(bits, bits) + product_nanoseconds(count_bits, count_bits)
    if len(counts) == 1 and not continuous:
        whole = step if in_balls else whole
        return Route(by_falling_factorial, fmpq(_FALLING_FACTORIAL_PRODUCTS * whole, 10**9))

    costs: dict[Any, int] = {}
    costs[by_ring] = ring.cost(counts, continuous) * step + _RING_ELEMENTS * ring.size * whole
    entry_bytes = _OBJECT_BYTES + (bits + min(count_bits, ring.singletons * _WORD_BITS)) // 8
    if _RING_ELEMENTS * ring.size * entry_bytes > _MAX_BYTES:
        costs[by_ring] *= _OUT_OF_MEMORY_FACTOR
    if len(counts) < _MAX_OCCUPANCY_LEVELS:
        binomial = _BINOMIAL_PRODUCTS * product_nanoseconds(ring.singletons, ring.singletons)
        costs[by_occupancy] = occupancy_cost(profile.counts, counts) * (step + _STATE_NANOSECONDS)
        costs[by_occupancy] += continuous * min(ring.singletons, sum(counts)) * (whole + binomial)
    if subtraction_bits is not None and counts:
        products, others = power_sums.coefficient_cost(profile, len(counts))
        series = _series_product_nanoseconds(ring.singletons + 1, subtraction_bits)
        costs[by_power_sums] = products * series + others * (step + whole // 4)
    weight = min(costs, key=costs.__getitem__)
    return Route(weight, fmpq(costs[weight], 10**9))


def _series_product_nanoseconds(length: int, bits: int) -> int:
    """For coefficients that grow to `bits`, and so have half as many on average."""
    one = product_nanoseconds(bits // 2, bits // 2) - CALL_NANOSECONDS + _COEFFICIENT_NANOSECONDS
    term_by_term = int(_SERIES_FACTOR * length**_SERIES_EXPONENT) * one
    packed = _PACKED_PRODUCTS * product_nanoseconds(length * bits, length * bits)
    return _SERIES_CALL_NANOSECONDS + min(term_by_term, packed)
