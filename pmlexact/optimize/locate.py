"""Newton's method in high precision, up to a proved stationary point."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from flint import arb, arb_series

from pmlexact.core.profile import Profile
from pmlexact.likelihood.occupancy import occupancy_cost, pattern_weight
from pmlexact.likelihood.stationary import StationaryPoint, newton_step
from pmlexact.numbers import working_precision
from pmlexact.support.errors import InputError

FLOAT_BITS = 32
CHEAP_WALK = 3_000
SPLIT_BITS = 1024


def locate(
    profile: Profile, counts: Sequence[int], near: list[arb], bits: int = FLOAT_BITS
) -> StationaryPoint | None:
    """Prove that there is a stationary point close by, in ever smaller boxes until one works."""
    cheap = occupancy_cost(profile.counts, counts) <= CHEAP_WALK
    for _ in range(20 if cheap else 3):
        if not all(value > 0 for value in near):
            return None
        with working_precision(bits + 8):
            centre = [(+value).mid().fmpq() for value in near]
        with suppress(InputError):
            return StationaryPoint(profile, counts, centre, bits)
        bits += 32
        with working_precision(2 * bits + 64):
            near = [ball.mid() for ball in newton_step(profile, counts, near)]
    return None


def split_pair(point: StationaryPoint) -> StationaryPoint | None:
    """A better point at which two equal atoms have moved apart by less than floats can see.

    The optimum of 3,1 is two equal atoms with a singular Hessian. Beside a large count, as in
    26,3,1, an exponentially small term tips that balance.
    """
    profile, counts = point.profile, point.counts
    if occupancy_cost(profile.counts, counts) > CHEAP_WALK:
        return None
    for at in (at for at, count in enumerate(counts) if count == 2):
        split = [*counts[:at], 1, 1, *counts[at + 1 :]]
        for bits in (64, SPLIT_BITS):
            box = point.enclosure(bits)
            with working_precision(bits):
                weight = _weight(profile, split, _apart(box, at, arb_series([0, 1], prec=3)))
                curvature = weight[2] / weight[0]
                is_positive = curvature > arb(2) ** -SPLIT_BITS
                exponent = int(curvature.mid().log_base(2).mid().fmpq()) if is_positive else 0
            if curvature < 0:
                break
            if is_positive:
                bits = FLOAT_BITS + 2 * abs(exponent)
                with working_precision(2 * bits):
                    near = _apart(point.enclosure(2 * bits), at, 4 * curvature.mid().sqrt())
                return locate(profile, split, [value.mid() for value in near], bits)
    return None


def _apart(values: list[arb], at: int, gap: Any) -> list[Any]:
    return [*values[:at], values[at] * (1 + gap), values[at] * (1 - gap), *values[at + 1 :]]


def _weight(profile: Profile, counts: list[int], values: list[Any]) -> Any:
    continuous = values[-1] if len(values) > len(counts) else 0
    return pattern_weight(profile.counts, counts, values[: len(counts)], continuous)
