"""Stationary points of the Poissonised likelihood, located rigorously.

For levels and continuous mass of any total M, let W be the pattern weight. The Poissonised
likelihood is a constant times W exp(-n M). W is homogeneous of degree n, so M = 1 wherever all the
positive blocks have slope zero: a stationary point is a distribution.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from flint import arb, arb_mat, arb_series, fmpq, fmpq_poly

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.occupancy import pattern_gradient
from pmlexact.numbers import Computed, over_one_denominator, rough, sign, working_precision
from pmlexact.support.errors import InputError

MIN_RADIUS_BITS = 8
MAX_RADIUS_BITS = 2**17  # the two small atoms of 9996,3,1 are told apart with 123,000


def slopes(
    profile: Profile, levels: Sequence[tuple[Any, int]], continuous_mass: Any = 0, scale: Any = 1
) -> list[Any]:
    """The slope of the likelihood in the mass of each level, and then in the continuous mass.

    Each is dW/d(mass) - n W, which omits one common positive factor. The last is also the slope
    towards a new atom, which to first order is continuous. The scalars may be exact or balls.
    If they are numerators over `scale`, the slopes come times scale^n.
    """
    values, counts = [value for value, _ in levels], [count for _, count in levels]
    weight, gradient = pattern_gradient(profile.counts, counts, values, continuous_mass)
    return [
        derivative * scale * fmpq(1, count) - weight * profile.n
        for derivative, count in zip(gradient, [*counts, 1], strict=True)
    ]


def slope_signs(profile: Profile, distribution: Distribution) -> list[int]:
    """The exact signs of `slopes` at a distribution of rational or algebraic numbers."""
    counts = [count for _, count in distribution.levels]
    values: list[Any] = [*(p for p, _ in distribution.levels), distribution.continuous_mass]

    def slopes_at(point: Sequence[Any], mass: Any = 1) -> list[Any]:
        return slopes(profile, list(zip(point, counts, strict=False)), point[-1], mass)

    if (field := distribution.field) is None:
        return [sign(slope) for slope in slopes_at([fmpq(value) for value in values])]
    # As a polynomial in theta, a slope is zero when theta's polynomial divides it. Reducing only
    # here, with the denominator cleared by homogeneity, keeps the coefficients short.
    cleared = slopes_at(*over_one_denominator(values))
    zero = [(fmpq_poly(slope).numer() % field.polynomial).is_zero() for slope in cleared]

    def ball(bits: int, at: int) -> arb:
        return slopes_at([rough(value, bits) for value in values])[at]

    return [
        0 if is_zero else sign(Computed(partial(ball, at=at))) for at, is_zero in enumerate(zero)
    ]


def is_stationary(profile: Profile, distribution: Distribution) -> bool:
    """Whether every level of an exact distribution, and any continuous mass, has slope 0."""
    *in_levels, in_continuous = slope_signs(profile, distribution)
    return not any(in_levels) and not (in_continuous and distribution.has_continuous_mass)


def newton_step(profile: Profile, counts: Sequence[int], box: Sequence[arb]) -> list[arb]:
    """The interval Newton operator N = mid - J(box)^-1 slopes(mid), at the working precision.

    `box` holds the probability of each level, and then any continuous mass. N contains every
    stationary point in the box, and if N lies inside the box there is exactly one. The result is
    NaN unless every matrix in J(box) is proved invertible.
    """

    def equations(point: Sequence[Any]) -> list[Any]:
        continuous_mass = point[-1] if len(point) > len(counts) else 0
        return slopes(profile, list(zip(point, counts, strict=False)), continuous_mass)[
            : len(point)
        ]

    jacobian = arb_mat(len(box), len(box))
    for column in range(len(box)):
        line = [arb_series([ball, int(at == column)], prec=2) for at, ball in enumerate(box)]
        for row, series in enumerate(equations(line)):
            jacobian[row, column] = series[1]
    middle = [ball.mid() for ball in box]
    step = jacobian.solve(arb_mat(len(box), 1, equations(middle)), nonstop=True)
    return [value - step[at, 0] for at, value in enumerate(middle)]


def _accuracy(box: Sequence[arb]) -> int:
    """The correct bits of the least accurate coordinate."""
    return min(ball.rel_accuracy_bits() for ball in box)


class StationaryPoint:
    """The only stationary point of a shape with coordinates in `centre * (1 +- 2^-radius_bits)`.

    `counts` are the atoms in each level. `centre` holds each level's probability, in descending
    order, and then the continuous mass if there is any. The constructor proves that there is
    exactly one such point, or raises `InputError`; its arguments are all that need be stored.
    """

    def __init__(
        self, profile: Profile, counts: Sequence[int], centre: Sequence[fmpq], radius_bits: int
    ) -> None:
        positive = all(count > 0 for count in counts) and all(value > 0 for value in centre)
        if not (counts and positive and len(centre) - len(counts) in (0, 1)):
            raise InputError("a stationary point needs a positive value and count for each level")
        if not MIN_RADIUS_BITS <= radius_bits <= MAX_RADIUS_BITS:
            raise InputError(
                f"the radius must have from {MIN_RADIUS_BITS} to {MAX_RADIUS_BITS:,} bits"
            )
        self.profile, self.counts = profile, tuple(counts)
        self.centre, self.radius_bits = tuple(centre), radius_bits
        with working_precision(2 * radius_bits + 64):
            radius = arb(2) ** -radius_bits
            box = [arb(value) * arb(1, radius) for value in centre]
            image = newton_step(profile, counts, box)
            # The margin puts the image inside the exact box, and makes each later step contract.
            if not all(abs(x / c - 1) < radius / 8 for x, c in zip(image, centre, strict=True)):
                raise InputError("no single stationary point could be proved to lie in the box")
        if not all(upper > lower for upper, lower in pairwise(image[: len(counts)])):
            raise InputError("the levels of a stationary point must be distinct and descending")
        self._box = image

    def enclosure(self, bits: int) -> list[arb]:
        """Balls around the coordinates, each with a relative radius below 2^-bits."""
        box, guard = self._box, 64  # a local, as another thread may replace the stored box
        while (accuracy := _accuracy(box)) < bits:
            with working_precision(2 * accuracy + guard):
                image = newton_step(self.profile, self.counts, box)
                if all(ball.is_finite() for ball in image) and _accuracy(image) > accuracy:
                    box = image
                    self._box = max(self._box, box, key=_accuracy)
                elif (guard := 2 * guard) > 4 * MAX_RADIUS_BITS:
                    raise ArithmeticError("the interval Newton iteration has stalled")
        return list(box)

    def distribution(self) -> Distribution:
        """The point, in numbers that refine on demand."""
        values = [Coordinate(self, index) for index in range(len(self.centre))]
        continuous_mass = values.pop() if len(values) > len(self.counts) else 0
        return Distribution.from_levels(zip(values, self.counts, strict=True), continuous_mass)

    @staticmethod
    def of(distribution: Distribution) -> "StationaryPoint | None":
        """The point that `distribution()` made this distribution from, if it did."""
        values = [level.probability for level in distribution.levels]
        if not values or not isinstance(values[0], Coordinate):
            return None
        point, continuous_mass = values[0].point, distribution.continuous_mass
        found = [
            value.index if isinstance(value, Coordinate) and value.point is point else None
            for value in (values if continuous_mass == 0 else [*values, continuous_mass])
        ]
        counts = tuple(level.count for level in distribution.levels)
        return point if (counts, found) == (point.counts, [*range(len(point.centre))]) else None

    def __reduce__(self) -> tuple[Any, ...]:
        return StationaryPoint, (self.profile, self.counts, self.centre, self.radius_bits)


class Coordinate(Computed):
    """One level's probability, or the continuous mass, at a stationary point."""

    def __init__(self, point: StationaryPoint, index: int) -> None:
        super().__init__(lambda bits: point.enclosure(bits)[index])
        self.point, self.index = point, index

    def __reduce__(self) -> tuple[Any, ...]:
        return Coordinate, (self.point, self.index)
