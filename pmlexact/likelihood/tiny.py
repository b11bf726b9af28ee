"""Exact probabilities so small a job that choosing a route would take longer than the sum."""

from functools import lru_cache
from math import factorial, lcm
from typing import NamedTuple

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.core.ring import Ring
from pmlexact.numbers import Rational

MAX_DRAWS = 16
MAX_STEPS = 2500  # about as long as choosing a route and setting it up


class _Schedule(NamedTuple):
    """For one profile: how an atom extends each sub-multiset, longest first."""

    size: int
    singletons: int
    arrangements: int
    steps: list[tuple[int, int, int]]
    """Triples of an index in the profile's `Ring`, that with one more part, and the part."""
    first_steps: list[int]
    """For each length, where the steps from sub-multisets shorter than that begin."""


@lru_cache(maxsize=1024)
def _schedule(profile: Profile) -> _Schedule:
    ring = Ring(profile)
    steps = [
        (index, index + stride, part)
        for index in sorted(range(ring.size), key=ring.lengths.__getitem__, reverse=True)
        for part, stride, used, most in zip(
            ring.parts, ring.strides, ring.basis[index], ring.multiplicities, strict=True
        )
        if used < most
    ]
    lengths = [ring.lengths[source] for source, _, _ in steps]
    firsts = [sum(each >= length for each in lengths) for length in range(profile.symbols + 1)]
    return _Schedule(ring.size, ring.singletons, profile.arrangements, steps, firsts)


def tiny_probability(profile: Profile, distribution: Distribution) -> Rational | None:
    """The profile's probability, one atom at a time; None unless it is tiny and rational."""
    n, levels, continuous = profile.n, distribution.levels, distribution.continuous_mass
    if n > MAX_DRAWS or len(levels) > MAX_STEPS or not isinstance(continuous, fmpq):
        return None
    size, singletons, arrangements, steps, first_steps = _schedule(profile)
    fractions, atoms_left = [], 0
    for value, count in levels:
        atoms_left += count
        if atoms_left * len(steps) > MAX_STEPS or not isinstance(value, fmpq):
            return None
        fractions += [(int(value.p), int(value.q))] * count
    scale = lcm(*[bottom for _, bottom in fractions])
    if scale >> 64:
        return None
    weights = [top * (scale // bottom) for top, bottom in fractions]
    rest = scale - sum(weights)
    table, symbols = [1] + [0] * (size - 1), profile.symbols
    needed = symbols - singletons if rest else symbols
    for atoms, weight in enumerate(weights, 1):
        # Only sub-multisets that the atoms so far can reach, and the others can complete.
        shortest = max(needed - 1 - (len(weights) - atoms), 0)
        for source, target, part in steps[first_steps[min(atoms, symbols)] : first_steps[shortest]]:
            table[target] += table[source] * weight**part
    total = table[-1] * arrangements
    for spared in range(1, singletons + 1 if rest else 0):
        total += table[-1 - spared] * rest**spared * (arrangements // factorial(spared))
    return Rational(total, scale**n)
