"""Ball arithmetic at a chosen precision, which python-flint keeps once for the whole process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flint import arb, ctx, fmpq

Interval = tuple[fmpq, fmpq]

_PRECISION_LOCK = threading.RLock()
_SERIES_TERMS = 10  # python-flint's default, which the host may have lowered


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute with balls of so many bits. Other threads that need balls wait their turn."""
    with _PRECISION_LOCK:
        before = ctx.prec, ctx.cap
        try:
            ctx.prec, ctx.cap = bits, _SERIES_TERMS
            yield
        finally:
            ctx.prec, ctx.cap = before


def accurate(evaluate: Callable[[int], arb], bits: int, give_up: int | None = None) -> arb:
    """Raise the working precision until `evaluate(precision)` has `bits` correct leading bits.

    That never happens for an inexact zero; past the precision `give_up` the last ball is returned.
    """
    precision = bits + 32
    while True:
        with working_precision(precision):
            ball = evaluate(precision)
        if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
            return ball
        if give_up is not None and precision > give_up:
            return ball
        precision *= 2


def endpoints(ball: arb) -> Interval:
    """The exact ends of a ball."""
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    return middle - radius, middle + radius
