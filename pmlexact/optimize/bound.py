"""A rigorous upper bound on a profile's probability, cheap at any size (see docs/solver.md).

Floats choose a weight for each part. Any positive weights give a valid bound, which is then
evaluated in ball arithmetic.
"""

import math
from itertools import pairwise

import numpy as np
from flint import arb, fmpq

from pmlexact.core.profile import Profile
from pmlexact.likelihood.probability import short_bound
from pmlexact.numbers import Rational, roots, working_precision

EM_STEPS = 300


def upper_bound(profile: Profile) -> fmpq:
    """A short decimal that the profile's probability exceeds under no distribution."""
    fingerprint = dict(sorted(profile.fingerprint.items()))
    spacing = min(0.05, 0.3 / math.sqrt(profile.symbols))
    steps = range(1, math.ceil(math.sqrt(profile.counts[0]) / spacing) + 1)
    grid = sorted({(step * spacing) ** 2 for step in steps} | set(map(float, fingerprint)))
    log_weights = _log_weights(fingerprint, grid)
    with working_precision(96):
        means = [arb(mean) for mean in grid]
        chances = [[_poisson(part, mean) for part in fingerprint] for mean in means]
        bounds = [
            _bound(fingerprint, [arb(share * w).exp() for w in log_weights], means, chances)
            for share in (0.0, 0.5, 0.75, 1.0)
        ]
        bound = (min(bounds) / _poisson(profile.n, arb(profile.n))).upper()
    return short_bound(roots.endpoints(bound)[1], 3) if bound < 1 else Rational(1)


def _log_weights(fingerprint: dict[int, int], grid: list[float]) -> list[float]:
    """The weights with the largest product come from the best mixture of truncated Poissons."""
    parts, means = np.array(list(fingerprint), float)[:, None], np.array(grid)
    shares = np.array(list(fingerprint.values())) / sum(fingerprint.values())
    log_factorials = np.array([[math.lgamma(part + 1)] for part in fingerprint])
    chances = np.exp(parts * np.log(means) - means - log_factorials) / -np.expm1(-means)
    mixture = np.full(len(grid), 1 / len(grid))
    for _ in range(EM_STEPS):
        mixture *= shares / (chances @ mixture) @ chances
    return [round(value, 4) for value in np.log(shares / (chances @ mixture)).tolist()]


def _bound(
    fingerprint: dict[int, int], weights: list[arb], means: list[arb], chances: list[list[arb]]
) -> arb:
    """A bound on the probability of the profile when the sample size is Poisson."""
    weighted = [[w * c for w, c in zip(weights, row, strict=True)] for row in chances]
    excess = _excess(means, [sum(row, arb()) for row in weighted])
    # Each chance is monotone between neighbouring means, since every part is one of them.
    cells = [list(map(arb.max, left, right)) for left, right in pairwise(weighted)]
    unlabelled = [excess] * len(cells)
    bound = arb(1)
    for at, symbols in enumerate(fingerprint.values()):
        largest = max(
            (cell[at] / rest).upper() if rest > cell[at] else arb(1)
            for cell, rest in zip(cells, unlabelled, strict=True)
        )
        unlabelled = [rest - cell[at] for cell, rest in zip(cells, unlabelled, strict=True)]
        variance = symbols * (1 - largest) ** 2
        bound *= variance.bessel_i(0, scaled=True) * (excess / weights[at]) ** symbols
    return bound.upper()


def _excess(means: list[arb], totals: list[arb]) -> arb:
    """A bound, for every mean x, on the weighted chances' total divided by 1 - exp(-x)."""
    excess = (totals[0] * means[0].exp() / means[0]).upper()
    for (low, at_low), (high, at_high) in pairwise(zip(means, totals, strict=True)):
        middle = (low + high) / 2
        exponent = middle / -(-middle).expm1()
        for mean, total in ((low, at_low), (high, at_high)):
            tangent = middle.expm1() * (mean / middle) ** exponent
            excess = max(excess, (total * mean.exp() / tangent).upper())
    return excess


def _poisson(count: int, mean: arb) -> arb:
    return (count * mean.log() - mean - arb(count + 1).lgamma()).exp()
