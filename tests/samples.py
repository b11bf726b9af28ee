"""Seeded samples from the usual laws, as profiles."""

import random

from pmlexact import Profile

LAWS = {
    "uniform": lambda rank, size, generator: 1,
    "steps": lambda rank, size, generator: 3 ** (3 * (rank - 1) // size),
    "zipf": lambda rank, size, generator: 1 / rank,
    "flat zipf": lambda rank, size, generator: rank**-0.6,
    "geometric": lambda rank, size, generator: (1 - 8 / size) ** rank,
    "dirichlet": lambda rank, size, generator: generator.expovariate(1),
    "lognormal": lambda rank, size, generator: generator.lognormvariate(0, 1.5),
}


def sample(law, draws, size, seed=1):
    generator = random.Random(seed)
    weights = [LAWS[law](rank, size, generator) for rank in range(1, size + 1)]
    return Profile.from_sample(generator.choices(range(size), weights, k=draws))
