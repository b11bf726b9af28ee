"""A second search for large samples, which shares only the likelihood with the solver.

It fits Poisson mixtures to the counts by EM, from random starts and with each number of components,
rounds them to whole atoms, and then makes random changes for as long as it is allowed.
"""

import math
from fractions import Fraction

import numpy as np

from pmlexact import Distribution
from pmlexact.likelihood.enclosure import log_probability_bounds

EM_STEPS = 400


def fitted_mixture(profile, components, generator):
    """The atoms and mean of each component, and the mixture's own log-likelihood."""
    parts, symbols = np.array(list(profile.fingerprint.items()), float).T
    roots = np.sqrt(parts)
    means = (np.quantile(roots, np.linspace(0, 1, components)) + generator.normal(0, 0.2)) ** 2
    means = np.maximum(means * generator.uniform(0.8, 1.2, components), 0.2)
    atoms = np.full(components, profile.symbols / components)
    for _ in range(EM_STEPS):
        logs = np.log(atoms) + parts[:, None] * np.log(means) - means
        totals = np.logaddexp.reduce(logs, axis=1)
        seen = np.exp(logs - totals[:, None]) * symbols[:, None] + 1e-200
        atoms = seen.sum(axis=0) + atoms * np.exp(-means)
        means = np.maximum(parts @ seen / atoms, 1e-4)
    return atoms, means, symbols @ totals + atoms @ np.expm1(-means)


def score(profile, counts, masses, max_support):
    if counts.min() < 0 or counts.sum() > (max_support or math.inf):
        return -math.inf
    levels = [(Fraction(m), int(k)) for m, k in zip(masses, counts, strict=True) if k]
    total = sum(mass for mass, _ in levels)
    distribution = Distribution.from_levels((mass / total / k, k) for mass, k in levels)
    return log_probability_bounds(profile, distribution, 1e-5, max_seconds=0.5)[0]


def best_log_probability(profile, changes, max_support=None, seed=0):
    generator, fits = np.random.default_rng(seed), []
    for components in range(1, min(len(profile.fingerprint), 20) + 1):
        for _ in range(2):
            atoms, means, value = fitted_mixture(profile, components, generator)
            order = np.argsort(-means)
            ends = np.round(np.cumsum(atoms[order])).clip(0, max_support)
            fits.append(
                (value - 0.02 * components, np.diff(ends, prepend=0), (atoms * means)[order])
            )
    leaders = sorted(fits, key=lambda fit: -fit[0])[:6]
    scored = [(score(profile, *fit[1:], max_support), *fit[1:]) for fit in leaders]
    best, counts, masses = max(scored, key=lambda fit: fit[0])
    for _ in range(changes):
        new_counts, new_masses, at = counts.copy(), masses.copy(), generator.integers(len(counts))
        if generator.random() < 0.4:
            new_masses[at] *= math.exp(generator.normal(0, 0.2 / math.sqrt(masses[at] + 1)))
        else:
            moved = generator.choice([-1, 1]) * generator.integers(1, 2 + math.sqrt(counts[at]) / 2)
            new_counts[at] += moved
            if at + 1 < len(counts):  # the atoms take a mass between the two levels' with them
                means = masses[at : at + 2] / np.maximum(counts[at : at + 2], 1)
                new_counts[at + 1] -= moved
                new_masses[at : at + 2] += np.array([moved, -moved]) * math.sqrt(means.prod())
        if new_masses.min() > 0:
            value = score(profile, new_counts, new_masses, max_support)
            if value > best:
                best, counts, masses = value, new_counts, new_masses
    return best
