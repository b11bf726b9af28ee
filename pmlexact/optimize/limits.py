"""How large a shape the solver will evaluate."""

from collections.abc import Sequence
from math import prod

MAX_WALK = 3_000_000


def walk_size(parts: Sequence[int], counts: Sequence[int]) -> int:
    """The cells in the tables of one floating-point evaluation."""
    return len(counts) * prod(min(count, len(parts)) + 1 for count in counts)


def affordable(parts: Sequence[int], counts: Sequence[int]) -> bool:
    return walk_size(parts, counts) <= MAX_WALK
