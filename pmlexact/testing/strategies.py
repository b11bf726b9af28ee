"""Hypothesis strategies. Examples shrink towards short profiles and few atoms."""

from flint import fmpq
from hypothesis import strategies as st

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.support.errors import InputError
from pmlexact.testing.vectors.cases import DEFAULT_UP_TO


@st.composite
def profiles(
    draw: st.DrawFn,
    min_n: int = 1,
    max_n: int = DEFAULT_UP_TO,
    max_support: int | None = None,
    *,
    max_symbols: int | None = None,
) -> Profile:
    """Any profile with n in the range and at most `max_support` symbols.

    `max_symbols` is another name for `max_support`.
    """
    most = min((limit for limit in (max_support, max_symbols) if limit is not None), default=max_n)
    if not 1 <= min_n <= max_n or most < 1:
        raise InputError("profiles need 1 <= min_n <= max_n, and room for at least one symbol")
    n = draw(st.integers(min_n, max_n))
    symbols = draw(st.integers(1, min(n, most)))
    counts, spare = [], n - symbols
    for _ in range(symbols - 1):
        extra = draw(st.integers(0, spare))
        counts.append(1 + extra)
        spare -= extra
    return Profile([*counts, 1 + spare])


@st.composite
def distributions(
    draw: st.DrawFn, max_levels: int = 4, max_count: int = 5, continuous: bool = True
) -> Distribution:
    """Rational distributions of up to `max_levels` levels with up to `max_count` atoms each.

    With `continuous`, some have continuous mass, and some have nothing else.
    """
    weights = st.integers(1, 1000)
    continuous_mass = draw(st.just(0) | weights) if continuous else 0
    level = st.tuples(weights, st.integers(1, max_count))
    least = 0 if continuous_mass else 1
    levels = draw(st.lists(level, min_size=least, max_size=max_levels, unique_by=lambda x: x[0]))
    total = continuous_mass + sum(weight * count for weight, count in levels)
    atoms = [(fmpq(weight, total), count) for weight, count in levels]
    return Distribution.from_levels(atoms, fmpq(continuous_mass, total))
