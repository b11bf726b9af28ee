"""A rigorous upper bound on a profile's probability, cheap at any size (see docs/solver.md).

Floats choose a weight for each part. Any positive weights give a valid bound. It is evaluated in
balls, and in floats that are moved outwards by more than their rounding errors.
"""

import math
from itertools import pairwise

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from pmlexact.core.profile import Profile
from pmlexact.likelihood.many_atoms.lottery import EXP_ERROR, NEGLIGIBLE_EXPONENT, exp
from pmlexact.likelihood.probability import short_bound
from pmlexact.numbers import Rational, endpoints, working_precision

Floats = NDArray[np.float64]

EM_STEPS, EM_ENTRIES = 300, 10**8  # the most steps, and the most table entries in all of them
POWERS = (0.0, 0.5, 0.75, 1.0)  # of the fitted weights, each of which is tried
# The grid's spacing, in the root of the mean: at most this, and this over the root of the symbols
# that are within NEAR, as each of them pays for the tangent's error once.
WIDEST_SPACING, CROWDED_SPACING, NEAR = 0.05, 0.3, 2.0
LONGEST_STEP = 8.0  # over a much longer one, the tangent errs by more than the least chance
FELT = 1e-7  # a weight with a smaller share of a mean's total is not scaled to fit there
ROUNDING = 2.0**-52
_BITS, _DIGITS = 96, 3


def upper_bound(profile: Profile) -> fmpq:
    """A short decimal that the profile's probability exceeds under no distribution."""
    parts, symbols = np.array(list(profile.fingerprint.items()), float).T
    with working_precision(_BITS), np.errstate(all="ignore"):
        means = _grid(parts, symbols)
        chances, factors = _chances(parts, means), _tangent_factors(means)
        loads = chances * factors
        fitted = _fitted_weights(symbols, loads)
        proposals = (_rescaled(fitted**power, loads) for power in POWERS)
        bound = min(_bound(symbols, weights, chances, factors) for weights in proposals)
        n = arb(profile.n)
        bound = (bound / (n * n.log() - n - (n + 1).lgamma()).exp()).upper()
    return short_bound(endpoints(bound)[1], _DIGITS) if bound < 1 else Rational(1)


def _grid(parts: Floats, symbols: Floats) -> Floats:
    """Means from near 0 to the largest part, with every part among them."""
    roots, below = np.sqrt(parts), np.append(0, np.cumsum(symbols))
    knots, points = [0.0, *roots.tolist()], [parts]
    for low, high in pairwise(knots):
        first, end = np.searchsorted(roots, [low - NEAR, high + NEAR])
        spacing = min(WIDEST_SPACING, CROWDED_SPACING / math.sqrt(below[end] - below[first]))
        if high - low < 2 * NEAR:
            inner = np.linspace(low, high, math.ceil((high - low) / spacing) + 1)[1:-1]
        else:  # far from every part the chances are negligible, and the steps can grow
            far = np.geomspace(NEAR, (high - low) / 2, math.ceil(8 * math.log(high - low)))
            capped = np.arange(LONGEST_STEP, (high - low) / 2, LONGEST_STEP)
            steps = np.concatenate([np.arange(spacing, NEAR, spacing), far, capped])
            inner = np.append(low + steps, high - steps)
        points.append(inner**2)
    return np.unique(np.concatenate(points))


def _chances(parts: Floats, means: Floats) -> Floats:
    """Upper bounds on the Poisson chance of each part (a row) at each mean (a column)."""
    logs = np.array([float(arb(mean).log()) for mean in means.tolist()])
    factorials = np.array([[float(arb(part + 1).lgamma())] for part in parts.tolist()])
    powers = np.outer(parts, logs)
    error = 8 * ROUNDING * (abs(powers) + means + factorials + 1) + 2 * EXP_ERROR
    exponents = np.minimum(powers - means - factorials + error, 0)
    felt = exponents > NEGLIGIBLE_EXPONENT
    chances = np.full_like(exponents, 2.0**NEGLIGIBLE_EXPONENT)  # above exp of it
    chances[felt] = exp(exponents[felt]) * (1 + 2 * EXP_ERROR)
    return chances


def _tangent_factors(means: Floats) -> Floats:
    """For each mean x, a number c such that c times a total of chances at x bounds that total
    over 1 - exp(-x), between x and its neighbours. See "Choosing the weights" in the docs."""
    balls = list(map(arb, means.tolist()))
    factors = [arb(0)] * len(balls)
    factors[0] = balls[0].exp() / balls[0]
    for at, (low, high) in enumerate(pairwise(balls)):
        middle = (low + high) / 2
        exponent, height = middle / -(-middle).expm1(), middle.expm1()
        for end in (at, at + 1):
            tangent = height * (balls[end] / middle) ** exponent
            factors[end] = factors[end].max(balls[end].exp() / tangent)
    return np.array([float(factor.upper()) for factor in factors]) * (1 + 2 * ROUNDING)


def _fitted_weights(symbols: Floats, loads: Floats) -> Floats:
    """The weights with the largest product come from the best mixture of truncated Poissons."""
    shares, mixture = symbols / symbols.sum(), np.full(loads.shape[1], 1 / loads.shape[1])
    for _ in range(min(EM_STEPS, EM_ENTRIES // loads.size + 1)):
        mixture = np.maximum(mixture * (shares / (loads @ mixture) @ loads), ROUNDING**2)
    return shares / (loads @ mixture)


def _rescaled(weights: Floats, loads: Floats) -> Floats:
    """Each weight over the largest total that it is felt in, so that no total is much above 1."""
    totals = weights @ loads
    felt = loads * weights[:, None] > FELT * totals
    return weights / np.where(felt, totals, FELT).max(axis=1)


def _bound(symbols: Floats, weights: Floats, chances: Floats, factors: Floats) -> arb:
    """A bound on the probability of the profile when the sample size is Poisson."""
    outwards = 1 + (len(symbols) + 4) * ROUNDING
    weighted = chances * weights[:, None]
    excess = (weighted.sum(axis=0) * factors).max() * outwards
    # Each chance is monotone between neighbouring means, since every part is one of them.
    cells = np.maximum(weighted[:, :-1], weighted[:, 1:]) * outwards
    unlabelled = np.full_like(cells, excess)
    unlabelled[1:] -= np.cumsum(cells[:-1], axis=0)
    largest = (cells / np.maximum(unlabelled, cells)).max(axis=1) * outwards
    bound = arb(1)
    for count, weight, chance in zip(symbols.tolist(), weights, largest, strict=True):
        variance = count * (1 - arb(min(chance, 1.0))) ** 2
        bound *= variance.bessel_i(0, scaled=True) * (arb(excess) / weight) ** int(count)
    return bound.upper()
