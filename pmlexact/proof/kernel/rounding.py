"""Outward rounding of binary64 arithmetic. docs/proofs/rounding.md gives the whole argument."""

import math
from decimal import Decimal

import numpy as np
from flint import arb
from numpy.typing import NDArray

from pmlexact.support.compiling import inner

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

BITS = 128  # for balls that become floats
PER_OPERATION = 2.0**-52  # twice the relative error of one operation
RELATIVE_PAD = 2.0**-46  # 128 operations
UNDERFLOW_PAD = 2.0**-200
SAFE_DIVISOR = 2.0**-40  # nothing smaller is divided by, so that no underflow is blown up


@inner
def up(value: float) -> float:
    """An upper bound on a formula of under 100 operations in which no rounded value cancels."""
    return value + (abs(value) * RELATIVE_PAD + UNDERFLOW_PAD)


@inner
def down(value: float) -> float:
    """The matching lower bound."""
    return value - (abs(value) * RELATIVE_PAD + UNDERFLOW_PAD)


@inner
def larger(first: float, second: float) -> float:
    """`max`, which is slow to compile. It is `first` if either is NaN."""
    return second if second > first else first


@inner
def smaller(first: float, second: float) -> float:
    """`min`, likewise."""
    return second if second < first else first


def around(number: Decimal | int) -> tuple[float, float]:
    """Two floats, not negative, that enclose a number of a certificate that is not negative."""
    nearest = float(number)
    return math.nextafter(nearest, 0.0), math.nextafter(nearest, math.inf)


def float_interval(ball: arb) -> tuple[float, float]:
    """Two floats that enclose the ball."""
    low, high = float(ball.lower()), float(ball.upper())
    return math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
