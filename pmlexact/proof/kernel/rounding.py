"""Outward rounding of binary64 arithmetic. Nothing in the kernel is compiled with fast-math."""

import math

import numpy as np
from flint import arb
from numpy.typing import NDArray

from pmlexact.support.compiling import compiled

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

BITS = 128  # for balls that become floats
RELATIVE_PAD = 2.0**-46
UNDERFLOW_PAD = 2.0**-300


@compiled
def up(value: float) -> float:
    """An upper bound on a formula of under 100 operations in which no rounded value cancels."""
    return value + (abs(value) * RELATIVE_PAD + UNDERFLOW_PAD)


@compiled
def down(value: float) -> float:
    """The matching lower bound."""
    return value - (abs(value) * RELATIVE_PAD + UNDERFLOW_PAD)


def float_interval(ball: arb) -> tuple[float, float]:
    """Two floats that enclose the ball."""
    low, high = float(ball.lower()), float(ball.upper())
    return math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
