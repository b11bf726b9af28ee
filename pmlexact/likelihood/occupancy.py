"""Pattern probabilities by a walk over how many atoms of each level are taken.

The symbols seen are placed one at a time, most frequent first, each on a free atom. Singletons
that are still unplaced may all go to the continuous mass instead. The cost depends on the levels
and not on the number of distinct parts, and nothing is subtracted.

`parts` is a profile's counts in descending order. Level `i` has `counts[i]` atoms of probability
`values[i]`. The scalars need only `+`, `*` and `**`, among themselves and with integers.
"""

from collections.abc import Iterator, Sequence
from math import comb, prod
from typing import Any

from flint import arb, fmpz

Taken = tuple[int, ...]


def occupancy_cost(parts: Sequence[int], counts: Sequence[int]) -> int:
    """An upper bound on the number of steps in `pattern_weight`."""
    states = prod(min(count, len(parts)) + 1 for count in counts)
    return len(counts) * min(states, comb(len(parts) + len(counts), len(counts)))


def pattern_weight(
    parts: Sequence[int], counts: Sequence[int], values: Sequence[Any], continuous: Any
) -> Any:
    """The pattern probability, which is homogeneous in the values and the continuous mass."""
    singletons = parts.count(1)
    total = 0
    for placed, layer in enumerate(_layers(parts, counts, values)):
        if (left := len(parts) - placed) <= singletons:
            total += sum(layer.values()) * _to_continuous(singletons, left, continuous)
    return total


def pattern_gradient(
    parts: Sequence[int], counts: Sequence[int], values: Sequence[Any], continuous: Any
) -> tuple[Any, list[Any]]:
    """`pattern_weight`, and its derivatives in each value and then in the continuous mass."""
    singletons = parts.count(1)
    gradient: list[Any] = [0] * (len(counts) + 1)
    after: dict[Taken, Any] = {}  # the weight of all ways to finish from the next layer
    for placed, layer in reversed(list(enumerate(_layers(parts, counts, values)))):
        left = len(parts) - placed
        finish = dict.fromkeys(
            layer, _to_continuous(singletons, left, continuous) if left <= singletons else 0
        )
        if 0 < left <= singletons:
            gradient[-1] += (
                sum(layer.values())
                * singletons
                * _to_continuous(singletons - 1, left - 1, continuous)
            )
        for level, value in enumerate(values if left else ()):
            part = parts[placed]
            power, through = value**part, 0
            for taken, free, successor in _steps(layer, level, counts[level]):
                onward = after[successor] * free
                finish[taken] += onward * power
                through += onward * layer[taken]
            gradient[level] += through * part * (value ** (part - 1) if part > 1 else 1)
        after = finish
    return after[(0,) * len(counts)], gradient


def _layers(
    parts: Sequence[int], counts: Sequence[int], values: Sequence[Any]
) -> Iterator[dict[Taken, Any]]:
    """For none, one, ... symbols placed: the weight of each way to take atoms."""
    layer: dict[Taken, Any] = {(0,) * len(counts): 1}
    yield layer
    for part in parts[: sum(counts)]:  # after that no atom is free
        following: dict[Taken, Any] = {}
        for level, value in enumerate(values):
            power = value**part
            for taken, free, successor in _steps(layer, level, counts[level]):
                following[successor] = layer[taken] * free * power + following.get(successor, 0)
        yield (layer := following)


def _steps(layer: dict[Taken, Any], level: int, count: int) -> Iterator[tuple[Taken, int, Taken]]:
    for taken in layer:
        if free := count - taken[level]:
            yield taken, free, (*taken[:level], taken[level] + 1, *taken[level + 1 :])


def _to_continuous(singletons: int, chosen: int, continuous: Any) -> Any:
    if chosen == 0 or (isinstance(continuous, int) and continuous == 0):
        return int(chosen == 0)
    binomial = (
        arb.bin_uiui if isinstance(continuous, arb) else fmpz.bin_uiui
    )  # exact ones grow long
    return continuous**chosen * binomial(singletons, chosen)
