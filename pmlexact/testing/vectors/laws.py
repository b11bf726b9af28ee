"""The laws from which the large samples are drawn, and the draws.

All randomness comes from `Random.random`, the one method whose stream Python promises to keep.
"""

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import accumulate
from random import Random
from typing import NamedTuple

from pmlexact.core.profile import Profile

SIZES = (100, 300, 1000, 3000, 10_000)
SEED = 1
# With more, the optimum has several huge levels, and a tight enclosure can take minutes.
MAX_DIRICHLET_SYMBOLS = 1000


class Law(NamedTuple):
    description: str
    weights: Callable[[int, Random], list[float]]
    """For the sample size n, numbers in proportion to the probabilities."""


class Draw(NamedTuple):
    name: str
    law: str
    profile: Profile


def _steps(*steps: tuple[float, int]) -> list[float]:
    return [weight for weight, atoms in steps for _ in range(atoms)]


def _dirichlet_symbols(n: int) -> range:
    return range(min(n // 2, MAX_DIRICHLET_SYMBOLS))


def _exponential(generator: Random) -> float:
    return -math.log(1 - generator.random())


def _half_gamma(generator: Random) -> float:
    """Gamma of shape 1/2: half the square of a normal variable, by Box and Muller's method."""
    return _exponential(generator) * math.cos(math.tau * generator.random()) ** 2


LAWS = {
    "uniform": Law("uniform on n/2 symbols", lambda n, _: _steps((1, n // 2))),
    "two-steps": Law(
        "half the mass on n/10 symbols, and half on n/2",
        lambda n, _: _steps((5, n // 10), (1, n // 2)),
    ),
    "three-steps": Law(
        "a third of the mass on each of n/50, n/10 and n symbols",
        lambda n, _: _steps((50, n // 50), (10, n // 10), (1, n)),
    ),
    "zipf": Law(
        "Zipf with exponent 1 on n/2 symbols",
        lambda n, _: [1 / rank for rank in range(1, n // 2 + 1)],
    ),
    "flat-zipf": Law(
        "Zipf with exponent 1/2 on n symbols",
        lambda n, _: [1 / math.sqrt(rank) for rank in range(1, n + 1)],
    ),
    "geometric": Law(
        "geometric with mean n/20",
        lambda n, _: [(1 - 20 / n) ** rank for rank in range(2 * n)],
    ),
    "dirichlet": Law(
        f"drawn from Dirichlet(1) on min(n/2, {MAX_DIRICHLET_SYMBOLS}) symbols",
        lambda n, generator: [_exponential(generator) for _ in _dirichlet_symbols(n)],
    ),
    "sparse-dirichlet": Law(
        f"drawn from Dirichlet(1/2) on min(n/2, {MAX_DIRICHLET_SYMBOLS}) symbols",
        lambda n, generator: [_half_gamma(generator) for _ in _dirichlet_symbols(n)],
    ),
}


def draws() -> Iterator[Draw]:
    """One sample of each size from each law. Each has its own seed, so adding one changes none."""
    for n in SIZES:
        for label, law in LAWS.items():
            name = f"{label}-{n}"
            generator = Random(f"{SEED} {name}")
            ends = list(accumulate(law.weights(n, generator)))
            sample = (bisect(ends, generator.random() * ends[-1]) for _ in range(n))
            yield Draw(name, law.description, Profile.from_sample(sample))
