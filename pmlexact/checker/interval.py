"""Arrays of intervals. No other file reasons about rounding.

Each method encloses its exact result, given IEEE 754 doubles that round to nearest. An end that
is NaN is unknown: arithmetic passes it on, `meet` ignores it, and it satisfies no comparison.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ULP = 2.0**-52
# Far more than any underflow can lose. It also keeps slow subnormal numbers out of products.
TINY = 2.0**-300


def _outward(lo: Array, hi: Array) -> Interval:
    """Move two rounded results at least one float apart, which passes the exact ones."""
    return Interval(lo - (abs(lo) * ULP + TINY), hi + (abs(hi) * ULP + TINY))


def _lift(value: Any) -> Interval:
    return value if isinstance(value, Interval) else Interval(value)


class Interval:
    """Lower and upper ends. A plain operand is exact: floats, or integers below 2**53."""

    __slots__ = ("hi", "lo")
    __array_ufunc__ = None  # so that numpy leaves `array * interval` to this class

    def __init__(self, lo: Any, hi: Any = None) -> None:
        self.lo: Array = np.asarray(lo, dtype=float)
        self.hi: Array = self.lo if hi is None else np.asarray(hi, dtype=float)

    @staticmethod
    def of(rationals: Any) -> Interval:
        """Enclose integers or Fractions, alone or in nested lists."""
        exact = np.array(rationals, dtype=object)
        nearest = exact.astype(float)
        wide, same = _outward(nearest, nearest), exact == nearest
        return Interval(np.where(same, nearest, wide.lo), np.where(same, nearest, wide.hi))

    @staticmethod
    def around(ball: Any) -> Interval:
        """Enclose an Arb ball."""
        lo, hi = (Fraction(int(x.p), int(x.q)) for x in (ball.lower().fmpq(), ball.upper().fmpq()))
        return _outward(np.array(float(lo)), np.array(float(hi)))

    # Rearranging, and other operations that do not round.

    @staticmethod
    def join(parts: Sequence[Interval], axis: int = -1) -> Interval:
        lo, hi = [part.lo for part in parts], [part.hi for part in parts]
        return Interval(np.concatenate(lo, axis), np.concatenate(hi, axis))

    @staticmethod
    def zeros(*shape: int) -> Interval:
        return Interval(np.zeros(shape), np.zeros(shape))

    def __getitem__(self, index: Any) -> Interval:
        return Interval(self.lo[index], self.hi[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        assert not np.may_share_memory(self.lo, self.hi)
        value = _lift(value)
        self.lo[index], self.hi[index] = value.lo, value.hi

    def copy(self) -> Interval:
        return Interval(self.lo.copy(), self.hi.copy())

    def reshape(self, *shape: int) -> Interval:
        return Interval(self.lo.reshape(shape), self.hi.reshape(shape))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.lo.shape

    @property
    def transposed(self) -> Interval:
        return Interval(self.lo.swapaxes(-1, -2), self.hi.swapaxes(-1, -2))

    @property
    def bottom(self) -> Interval:
        return Interval(self.lo)

    @property
    def top(self) -> Interval:
        return Interval(self.hi)

    @property
    def ends(self) -> Interval:
        """The two ends as points, along a new last axis."""
        return Interval(np.stack([self.lo, self.hi], -1))

    @property
    def middle(self) -> Array:
        """Some float near the middle."""
        return (self.lo + self.hi) / 2

    @property
    def magnitude(self) -> Array:
        return np.maximum(-self.lo, self.hi)

    def meet(self, other: Interval) -> Interval:
        return Interval(np.fmax(self.lo, other.lo), np.fmin(self.hi, other.hi))

    def hull(self, other: Interval) -> Interval:
        return Interval(np.minimum(self.lo, other.lo), np.maximum(self.hi, other.hi))

    def positive_part(self) -> Interval:
        return Interval(np.maximum(self.lo, 0), np.maximum(self.hi, 0))

    def where(self, mask: Any, otherwise: Any = np.nan) -> Interval:
        other = _lift(otherwise)
        return Interval(np.where(mask, self.lo, other.lo), np.where(mask, self.hi, other.hi))

    def __neg__(self) -> Interval:
        return Interval(-self.hi, -self.lo)

    # Arithmetic.

    def __add__(self, other: Any) -> Interval:
        other = _lift(other)
        return _outward(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: Any) -> Interval:
        other = _lift(other)
        return _outward(self.lo - other.hi, self.hi - other.lo)

    def __rsub__(self, other: Any) -> Interval:
        return _lift(other) - self

    def _extremes(self, operation: np.ufunc, other: Interval) -> Interval:
        a, b = operation(self.lo, other.lo), operation(self.hi, other.lo)
        lo, hi = np.minimum(a, b), np.maximum(a, b)
        if other.hi is not other.lo:
            a, b = operation(self.lo, other.hi), operation(self.hi, other.hi)
            lo, hi = np.minimum(lo, np.minimum(a, b)), np.maximum(hi, np.maximum(a, b))
        return _outward(lo, hi)

    def __mul__(self, other: Any) -> Interval:
        return self._extremes(np.multiply, _lift(other))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Interval:
        """The quotient, which is unknown unless the divisor is positive."""
        other = _lift(other)
        return self._extremes(np.divide, other).where(other.lo > 0)

    def __rtruediv__(self, other: Any) -> Interval:
        return _lift(other) / self

    def square(self) -> Interval:
        least, most = np.maximum(np.maximum(self.lo, -self.hi), 0), self.magnitude
        return _outward(least * least, most * most)

    def sqrt(self) -> Interval:
        """The root of the positive part."""
        return _outward(np.sqrt(np.maximum(self.lo, 0)), np.sqrt(np.maximum(self.hi, 0)))

    def powers(self, count: int) -> Interval:
        """The powers 0 to `count - 1`, along a new last axis."""
        result, factor = Interval(np.ones((*self.shape, 1))), self[..., None]
        while (known := result.shape[-1]) < count:
            result = Interval.join([result, result[..., : count - known] * factor])
            factor = factor.square()
        return result

    def _ball(self) -> tuple[Array, Array]:
        middle = self.middle
        return middle, np.maximum(self.hi - middle, middle - self.lo)

    def matmul(self, other: Any, gather: Array | None = None) -> Interval:
        """The matrix product with `other`, or with `other[..., gather]` where -1 picks a zero.

        Balls multiply as ab +- (|a| s + r (|b| + s)). In any order of summation, a float dot
        product of length k errs by less than k ULP times that of the sizes. `slack` covers that
        for the middles. It also covers it for the radius, whose terms are not negative and go
        through at most five more roundings in this method.
        """
        (a, r), (b, s) = self._ball(), _lift(other)._ball()
        slack = (a.shape[-1] + 8) * ULP
        size = abs(b)
        right = [b, s + slack * size + TINY, size + s]
        if gather is not None:
            zero = np.zeros((*b.shape[:-1], 1))
            right = [np.concatenate([zero, x], -1).take(gather + 1, -1) for x in right]
        middle = a @ right[0]
        radius = (abs(a) @ right[1] + r @ right[2]) * (1 + slack) + TINY
        return _outward(middle - radius, middle + radius)

    __matmul__ = matmul


def smallest_pivot(matrices: Interval) -> Array:
    """Positive only where every symmetric matrix within the intervals is positive definite."""
    least = np.full(matrices.shape[:-2], np.inf)
    while matrices.shape[-1]:
        least = np.where(least > 0, np.minimum(least, matrices.lo[..., 0, 0]), least)
        multipliers = matrices[..., 1:, :1] / matrices[..., :1, :1]
        matrices = matrices[..., 1:, 1:] - multipliers * matrices[..., :1, 1:]
    return least
