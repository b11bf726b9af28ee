"""Rigorous enclosures of a profile's probability, and the choice of how to get one.

Sums in ball arithmetic give any number of digits. The walk over typical states gives up to 21 on
samples that are far too large for them. Past that there are the bounds for many atoms.
"""

import math
import numbers
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from flint import arb

from pmlexact.core.distribution import Distribution, as_distribution
from pmlexact.core.profile import Profile, as_profile
from pmlexact.likelihood import routes
from pmlexact.likelihood.routes import Route, pattern_count_ball, product_nanoseconds
from pmlexact.numbers import accurate, enclose, rough, whole_number, working_precision
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError, LimitError
from pmlexact.support.limits import about, check_limit
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import clock

if TYPE_CHECKING:
    from pmlexact.likelihood.typical.walk import Walk

MAX_SECONDS = 120
MAX_BITS = 10**7
DEFAULT_BITS = 64
WALK_BITS = 72  # about the most that its rounding allows
QUICK_SECONDS = 0.25  # a sum in balls that takes no longer beats loading compiled code
GUARD_BITS = 32
_NEVER = 10**100  # seconds; an estimate can be too large for a float
FEWER_LEVELS = "Use a distribution with fewer different probabilities, or a smaller sample"

# Unasked, the walk starts with few bits, and then goes to the first of these that it can afford:
# the bits, the most that their work has been as a multiple of the first's, and the seconds allowed.
_FIRST_BITS, _FIRST_SECONDS = 10, 15
_NARROWINGS = ((WALK_BITS, 20, 1.5), (32, 5, 10), (22, 2.5, 40))


class Encloser:
    """Balls around one profile's probability. Seconds are estimates from sizes alone."""

    def __init__(
        self,
        profile: Profile,
        distribution: Distribution,
        progress: Progress | None = None,
        deadline: float = math.inf,
    ) -> None:
        self.profile, self.distribution = profile, distribution
        self.progress, self.deadline = progress, deadline
        self.ran_out_of_time = False

    def within(self, bits: int, max_seconds: float) -> arb | None:
        """A ball with a relative radius of at most 2^-bits, unless that takes too long."""
        if routes.is_impossible(self.profile, self.distribution):
            return arb(0)
        summing = self.summing_seconds(bits)
        if max_seconds > 0 and summing > min(QUICK_SECONDS, max_seconds) and bits <= WALK_BITS:
            ball = self._walked(bits, min(summing, max_seconds))
            if ball is not None and ball.rel_accuracy_bits() >= bits:
                return ball
        if summing > max_seconds:
            return None
        if not self._has_limited_values():
            return accurate(self.summed, bits)
        ball = self.summed(bits + GUARD_BITS)
        return ball if ball.rel_accuracy_bits() >= bits else None

    def _has_limited_values(self) -> bool:
        blocks = routes.block_values(self.profile, self.distribution)
        return any(getattr(value, "is_limited", False) for value in blocks)

    def affordable(self) -> arb | None:
        """As narrow a ball as the walk gives in reasonable time, and by the deadline."""
        ball = self._walked(_FIRST_BITS, _FIRST_SECONDS)
        if ball is None or self._walk is None:
            return None
        first_seconds = self._walk.kernel_seconds
        for bits, growth, seconds in _NARROWINGS:
            if first_seconds * growth <= min(seconds, self.deadline - clock()):
                narrower = self._walked(bits, 2 * seconds)
                if narrower is not None:
                    return narrower
        return ball

    def summing_seconds(self, bits: int) -> float:
        """The time for a ball of so many bits by a sum in ball arithmetic."""
        seconds = self._route(bits + GUARD_BITS).seconds
        return float(seconds) if seconds < _NEVER else math.inf

    def summed(self, precision: int) -> arb:
        """A sum in balls at a working precision, with no promise about its width."""
        route = self._route(precision)
        # The estimate can grow, when cancellation calls for a much higher precision.
        check_limit("the time for this enclosure, in seconds,", route.seconds, 2 * MAX_SECONDS)
        if route.weight is routes.by_power_sums:
            precision += self._cancellation()
        with working_precision(precision):
            blocks = routes.block_values(self.profile, self.distribution)
            values = [rough(value, precision) for value in blocks]
            weight = route.evaluate(self.profile, self.distribution, values, self.progress)
            return weight * pattern_count_ball(self.profile)

    def _cancellation(self) -> int:
        """A first guess at the bits that power sums lose. A wrong one only costs a retry."""
        return GUARD_BITS + self.profile.n

    def _route(self, precision: int) -> Route:
        step = routes.CALL_NANOSECONDS + product_nanoseconds(precision, precision)
        # A ball's product in a series costs about that of integers four times as long.
        subtraction_bits = 4 * (precision + self._cancellation())
        return routes.cheapest(
            self.profile, self.distribution, precision, step, subtraction_bits, in_balls=True
        )

    @cached_property
    def _walk(self) -> "Walk | None":
        from pmlexact.likelihood.typical.table import INPUT_BITS  # loads numba
        from pmlexact.likelihood.typical.walk import MAX_LEVELS, Walk

        if len(self.distribution.levels) > MAX_LEVELS:
            return None
        values = [enclose(level.probability, INPUT_BITS) for level in self.distribution.levels]
        levels = list(zip(values, (level.count for level in self.distribution.levels), strict=True))
        continuous = enclose(self.distribution.continuous_mass, INPUT_BITS)
        if any(ball.rel_accuracy_bits() < INPUT_BITS for ball in [continuous, *values]):
            return None
        return Walk(self.profile, levels, continuous, self.progress, self.deadline)

    def _walked(self, bits: int, max_seconds: float) -> arb | None:
        from pmlexact.likelihood.typical.layer import TooDear

        if self._walk is not None:
            with suppress(TooDear):
                pattern = self._walk.enclosure(bits + 1, max_seconds)
                with working_precision(2 * WALK_BITS):
                    return pattern * pattern_count_ball(self.profile)
            self.ran_out_of_time = clock() > self.deadline
        return None

    def refusal(self, bits: int) -> LimitError:
        """The error for a ball that would take more than `MAX_SECONDS`."""
        if self._has_limited_values():
            return LimitError(f"the distribution is known to too few digits for {about(bits)} bits")
        if bits > WALK_BITS and self._walked(_FIRST_BITS, QUICK_SECONDS) is not None:
            advice = f"Ask for at most {DEFAULT_BITS} bits"
        else:
            advice = f"{FEWER_LEVELS}. In Python, log_probability_bounds gives looser bounds"
        return LimitError(
            f"enclosing this probability to {about(bits)} bits would take longer than the limit "
            f"of {MAX_SECONDS} s. {advice}"
        )


def probability_enclosure(
    profile: Profile,
    distribution: Distribution,
    bits: int | None = None,
    progress: Progress | None = None,
) -> arb:
    """A ball around the probability of the profile, with a relative radius of at most 2^-bits.

    By default that is 64 bits, or fewer if the sample is so large that they would be slow.
    """
    encloser = Encloser(as_profile(profile), as_distribution(distribution), progress)
    wanted = DEFAULT_BITS if bits is None else whole_number(bits, "the number of bits", 1)
    check_limit("the number of bits", wanted, MAX_BITS, "Ask for fewer")
    impossible = routes.is_impossible(encloser.profile, encloser.distribution)
    if bits is None and not impossible and encloser.summing_seconds(wanted) > MAX_SECONDS:
        ball = encloser.affordable()
    else:
        ball = encloser.within(wanted, MAX_SECONDS)
    if ball is None:
        raise encloser.refusal(wanted)
    return ball


def log_probability_bounds(
    profile: Profile,
    distribution: Distribution,
    width: float = 1e-6,
    max_seconds: float = 10,
    progress: Progress | None = None,
) -> tuple[float, float]:
    """Rigorous bounds on the natural logarithm of the profile's probability; -inf for 0.

    They are at most `width` apart, give or take the spacing of floats, if that takes no more than
    about `max_seconds`. Otherwise they are the bounds for many atoms, which may be nats apart.
    """
    profile, distribution = as_profile(profile), as_distribution(distribution)
    if not (isinstance(width, numbers.Real) and width > 0):
        raise InputError("the width must be a positive number")
    bits = min(math.ceil(-math.log2(min(width, 0.5))) + 2, DEFAULT_BITS)

    def enclosed(levels: Distribution) -> arb | None:
        return Encloser(profile, levels, progress).within(bits, max_seconds)

    if (ball := enclosed(distribution)) is None:
        from pmlexact.likelihood.many_atoms import Atoms, narrowing_bounds  # loads numpy

        *_, (lower, upper) = narrowing_bounds(profile, Atoms.of(distribution), enclosed)
        return lower, min(upper, 0.0)
    if ball.is_zero():
        return -math.inf, -math.inf
    with working_precision(2 * DEFAULT_BITS):
        logarithm: Any = ball.log()
        lower, upper = float(logarithm.lower()), float(logarithm.upper())
    return math.nextafter(lower, -math.inf), min(math.nextafter(upper, math.inf), 0.0)
