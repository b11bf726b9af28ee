"""The working precision of ball arithmetic, which python-flint keeps once for the whole process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_PRECISION_LOCK = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute with balls of so many bits. Other threads that need balls wait their turn."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield
