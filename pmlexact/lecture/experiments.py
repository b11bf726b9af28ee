"""The classes of distributions and the finite experiments on which claims are checked."""

from collections.abc import Iterator
from functools import cache
from random import Random

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.estimation import Entropy, Experiment, grid, sml_plugin, zipf

TWO_COINS = Experiment([[0.6, 0.4], [0.4, 0.6]], [0, 2], [1, 1])
TWO_RIVALS = Experiment(
    [[0.82, 0.09, 0.09, 0], [0, 0.095, 0, 0.905], [0, 0, 0.095, 0.905]], [0, 3, 3], [0, 0, 0, 3]
)


def small_class(alphabet: int) -> list[Distribution]:
    """Zipf's law and every distribution in multiples of 1 / alphabet."""
    return [*grid(alphabet, alphabet), zipf(alphabet)]


def large_class(size: int) -> list[Distribution]:
    """Three distributions with no atom below 1 / size, for a size divisible by 4."""
    two_levels = [(fmpq(1, size), size // 2), (fmpq(2, size), size // 4)]
    return [*map(Distribution.uniform, (size, size // 2)), Distribution.from_levels(two_levels)]


@cache
def entropy_experiment(alphabet: int, n: int) -> Experiment:
    """Profiles of n under `small_class`, with the SML plug-in for entropy as the estimator."""
    return Experiment.on_profiles(small_class(alphabet), n, sml_plugin(Entropy()))


def near_tight(rivals: int, beta: fmpq) -> Experiment:
    """Each of many rare outcomes is claimed by a rival law, on which the estimator rarely errs."""
    rare = fmpq(1, 2 * rivals)
    laws = [[fmpq(1, 2), *[rare] * rivals, 0]]
    for rival in range(rivals):
        laws.append([0, *(rare * beta * (z == rival) for z in range(rivals)), 1 - rare * beta])
    return Experiment(laws, [0] + [3] * rivals, [0] * (rivals + 1) + [3])


def random_experiments(count: int) -> Iterator[Experiment]:
    """Small experiments, the same on every run, meant for eps = 1."""
    random = Random(12)
    for _ in range(count):
        outcomes = random.randint(2, 5)
        estimates = [random.randint(0, 6) for _ in range(outcomes)]
        # Each law favours outcomes whose estimate is right, or else the bound would exceed 1.
        values = [random.choice(estimates) + random.randint(-1, 1) for _ in range(4)]
        weights = [
            [random.randint(1, 5) * (20 if abs(x - f) <= 1 else 1) for x in estimates]
            for f in values
        ]
        laws = [[fmpq(weight, sum(row)) for weight in row] for row in weights]
        yield Experiment(laws, values, estimates)
