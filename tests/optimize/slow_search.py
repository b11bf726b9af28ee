"""A brute search that shares nothing with the solver.

It multiplies generating functions over the sub-multisets of the profile, climbs by BFGS, and
tries every small shape of levels, random larger ones, and random starts with free single atoms.
"""

import itertools
import math
from collections import Counter

import numpy as np
from numba import njit

TAILS = [*range(1, 15), 16, 18, 21, 24, 28, 34, 42, 55, 80, 130, 250, 1000]


def tables(counts):
    """For each sub-multiset: draws, symbols, log of its symmetry; and the multiplication table."""
    parts, limits = zip(*sorted(Counter(counts).items()), strict=True)
    subsets = np.array(list(itertools.product(*(range(limit + 1) for limit in limits))))
    factorials = np.array([math.factorial(k) for k in range(max(*limits, *parts) + 1)], float)
    symmetry = (factorials[subsets] * factorials[list(parts)] ** subsets).prod(axis=1)
    left, right = np.nonzero((subsets[:, None] + subsets[None] <= limits).all(axis=2))
    return subsets @ np.array(parts), subsets.sum(axis=1), 1 / symmetry, left, right


@njit(cache=True)
def times(first, second, left, right):
    product = np.zeros(len(first))
    for pair in range(len(left)):
        product[left[pair] + right[pair]] += first[left[pair]] * second[right[pair]]
    return product


@njit(cache=True)
def log_likelihood(logits, atoms, table):
    """The log profile probability and its gradient; a block of 0 atoms is continuous."""
    draws, symbols, scale, left, right = table
    blocks, size, n = len(atoms), len(draws), draws[-1]
    mass = np.exp(logits - logits.max())
    mass /= mass.sum()
    factors = np.zeros((blocks, size))
    powers, distinct = np.ones(n + 1), np.ones(n + 1)
    for b in range(blocks):
        for k in range(n):
            powers[k + 1] = powers[k] * mass[b] / max(atoms[b], 1)
            distinct[k + 1] = distinct[k] * (max(atoms[b] - k, 0) if atoms[b] else 1)
        for s in range(size):
            if atoms[b] or draws[s] == symbols[s]:
                factors[b, s] = scale[s] * powers[draws[s]] * distinct[symbols[s]]
    prefixes = [factors[0]]
    for b in range(1, blocks - 1):
        prefixes.append(times(prefixes[-1], factors[b], left, right))
    gradient, suffix, total = np.zeros(blocks), factors[-1], factors[0, -1]
    # Cumulative expected draws of blocks 0..b, from each cut of the product in two.
    cumulative = np.zeros(blocks + 1)
    for b in range(blocks - 2, -1, -1):
        total = 0.0
        for s in range(size):
            term = prefixes[b][s] * suffix[size - 1 - s]
            total += term
            cumulative[b + 1] += term * draws[s]
        if b:
            suffix = times(suffix, factors[b], left, right)
    if total < 1e-290:
        return -np.inf, gradient
    cumulative[blocks] = n * total
    for b in range(blocks):
        gradient[b] = (cumulative[b + 1] - cumulative[b]) / total - n * mass[b]
    return math.log(total) + math.lgamma(n + 1), gradient


@njit(cache=True)
def ascend(logits, atoms, table):
    value, gradient = log_likelihood(logits, atoms, table)
    inverse = np.eye(len(atoms)) / 5
    for _ in range(60):
        step = (inverse * gradient).sum(axis=1)
        if (step * gradient).sum() < 1e-13:
            break
        step = step / max(1.0, np.abs(step).max())
        new_value, new_gradient = log_likelihood(logits + step, atoms, table)
        while not new_value > value and np.abs(step).max() > 1e-7:
            step = step / 3
            new_value, new_gradient = log_likelihood(logits + step, atoms, table)
        if not new_value > value:
            break
        change = gradient - new_gradient
        curve = (step * change).sum()
        if curve > 0:
            image = (inverse * change).sum(axis=1)
            weight = (1 + (change * image).sum() / curve) / curve
            for i in range(len(atoms)):
                for j in range(len(atoms)):
                    cross = (step[i] * image[j] + image[i] * step[j]) / curve
                    inverse[i, j] += weight * step[i] * step[j] - cross
        logits, value, gradient = logits + step, new_value, new_gradient
    return value


def shapes(counts, max_support, rng):
    """Pairs of atoms in each block and starting masses."""
    seen = len(counts)
    repeated = sum(count > 1 for count in counts)
    sizes = range(1, min(repeated + 2, 7))
    heads = [head for depth in range(3) for head in itertools.product(sizes, repeat=depth)]
    heads = [head for head in heads if sum(head) <= repeated + 2]
    heads += [tuple(rng.integers(1, 4, size=rng.integers(3, 5))) for _ in range(6)]
    for head, tail, continuous in itertools.product(heads, TAILS, ([], [0])):
        ends = np.cumsum([0, *head, tail])
        if not continuous or tail <= seen:
            masses = [sum(counts[low:high]) + 0.3 for low, high in itertools.pairwise(ends)]
            yield [*head, tail, *continuous], masses + [counts.count(1) / 2 + 0.1] * len(continuous)
    for _ in range(20):
        atoms = [1] * int(rng.integers(max(repeated, 1), (max_support or seen + 3) + 1))
        atoms += [0] * int(max_support is None and rng.random() < 0.6)
        yield atoms, rng.gamma(2, size=len(atoms))


def best_log_probability(counts, max_support, rng):
    table = tables(counts)
    best = -math.inf
    for atoms, masses in shapes(counts, max_support, rng):
        if max_support is not None and (0 in atoms or sum(atoms) > max_support):
            continue
        if sum(atoms) >= len(counts) - (counts.count(1) if 0 in atoms else 0):
            best = max(best, ascend(np.log(masses), np.array(atoms, dtype=np.int64), table))
    return best
