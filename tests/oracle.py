"""Probabilities straight from the definitions. Nothing here uses the package.

A distribution is a list of atoms and a continuous mass, in any type of number that adds and
multiplies. A profile is a descending tuple of counts.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product
from math import factorial, prod


def sequences(n, atoms, continuous_mass=0):
    """Each sequence of n draws with its probability. A continuous draw is a symbol of its own."""
    masses = [*atoms, continuous_mass] if continuous_mass else list(atoms)
    for draws in product(range(len(masses)), repeat=n):
        symbols = tuple(s if s < len(atoms) else -1 - place for place, s in enumerate(draws))
        yield symbols, prod(masses[s] for s in draws)


def counts_of(sequence):
    return tuple(sorted(Counter(sequence).values(), reverse=True))


def pattern_of(sequence):
    first_seen = {}
    return tuple(first_seen.setdefault(symbol, len(first_seen) + 1) for symbol in sequence)


def law(statistic, n, atoms, continuous_mass=0):
    """The probability of each value of a function of the sequence; impossible ones give 0."""
    result = defaultdict(int)
    for sequence, probability in sequences(n, atoms, continuous_mass):
        result[statistic(sequence)] += probability
    return result


def profile_law(n, atoms, continuous_mass=0):
    return law(counts_of, n, atoms, continuous_mass)


def partitions(n, largest=None):
    """The partitions of n, from (n) down to (1, ..., 1)."""
    if n == 0:
        yield ()
    for first in range(min(n, largest or n), 0, -1):
        for rest in partitions(n - first, first):
            yield (first, *rest)


def dynamic_programme(counts, weights):
    """The profile probability for atoms in proportion to integer weights, one atom at a time."""
    fingerprint = sorted(Counter(counts).items())
    size, moves = 1, []
    for part, multiplicity in fingerprint:
        moves.append((part, size, multiplicity))
        size *= multiplicity + 1
    steps = [
        (state, state - stride, which)
        for state in range(size - 1, 0, -1)
        for which, (_, stride, multiplicity) in enumerate(moves)
        if state // stride % (multiplicity + 1)
    ]
    table = [1] + [0] * (size - 1)
    for weight in weights:
        powers = [weight**part for part, _ in fingerprint]
        for state, source, which in steps:
            table[state] += table[source] * powers[which]
    n = sum(counts)
    return Fraction(table[-1] * factorial(n), prod(map(factorial, counts)) * sum(weights) ** n)
