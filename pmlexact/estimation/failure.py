"""Whether an estimate misses the truth, and the probability that it does."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pmlexact.numbers import (
    Algebraic,
    Exact,
    Real,
    compare,
    difference,
    in_one_field,
    readable,
    total,
)


class Bounds(NamedTuple):
    """A probability. The ends differ only by the mass of ties that could not be decided."""

    lower: Exact
    upper: Exact

    @classmethod
    def largest(cls, several: Iterable["Bounds"]) -> "Bounds":
        return cls(*map(max, zip(*several, strict=True)))

    def __repr__(self) -> str:
        if self.lower == self.upper:
            return readable(self.upper)
        return f"between {readable(self.lower)} and {readable(self.upper)}"


def farther_than(distance: Real, centre: Real) -> Callable[..., bool | None]:
    """A test of whether any of some values is that far away; None if it hangs on an open tie."""
    if isinstance(centre, Algebraic) and isinstance(distance, Algebraic):
        centre, distance = in_one_field([centre, distance])
    low, high = difference(centre, distance), total([centre, distance])

    def test(*values: Real) -> bool | None:
        signs = [side for x in values for side in (compare(x, high), compare(low, x))]
        return True if 1 in signs else None if None in signs else False

    return test
