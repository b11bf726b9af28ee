"""The constants of one profile's ring, computed exactly and rounded once."""

import itertools
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import factorial, prod
from typing import NamedTuple

import numpy as np
from flint import fmpz_mpoly_ctx

from pmlexact.proof.kernel.poisson import bend_table, decay_table
from pmlexact.proof.kernel.rounding import PER_OPERATION, Floats, Integers

Parts = tuple[int, ...]


class Ring(NamedTuple):
    """Indexed by the sub-profiles S, in order of size. Index -1-i is the complement of index i."""

    n: int
    epsilon: float  # bounds the relative rounding error of one step on hulls
    size: Integers  # the sum of the parts of S
    symbols: Integers  # the number of parts of S
    patterns: Floats  # the number of patterns with profile S
    log_atom: Floats  # the coefficient of w^S x^|S| in log L_x
    union_start: Integers  # rows union_start[i]:union_start[i+1] of `unions` belong to i
    unions: Integers  # (j, k) such that w^i w^j = w^k
    decay: Floats
    bends: Floats


class Difference(NamedTuple):
    """A divided difference, as a sum of coefficient * w^S * prod Poisson(exponent; atom)."""

    terms: Integers  # (S, exponents...)
    coefficients: Floats
    epsilon: float


@lru_cache(maxsize=8)
def sub_profiles(parts: Parts) -> list[Parts]:
    choices = [[(part,) * k for k in range(most + 1)] for part, most in Counter(parts).items()]
    subsets = (sum(choice, ()) for choice in itertools.product(*choices))
    return sorted(subsets, key=sum)  # stable, so that complements stay mirrored


def symmetries(parts: Parts) -> int:
    return prod(map(factorial, parts)) * prod(map(factorial, Counter(parts).values()))


def log_atom(parts: Parts) -> Fraction:
    """The coefficient of w^S x^|S| in log L_x, for a sub-profile S that is not empty."""
    return Fraction((-1) ** (len(parts) - 1) * factorial(len(parts) - 1), symmetries(parts))


def _union_table(parts: Parts) -> Integers:
    """[i, j] -> the index of the union of two sub-profiles, or -1 if it is no sub-profile."""
    distinct = sorted(set(parts))
    copies = np.array([[s.count(part) for part in distinct] for s in sub_profiles(parts)])
    codes = np.ravel_multi_index(tuple(copies.T), tuple(copies[-1] + 1))
    fits = (copies[:, None] + copies[None, :] <= copies[-1]).all(axis=2)
    return np.where(fits, np.argsort(codes)[(codes[:, None] + codes[None, :]) * fits], -1)


@lru_cache(maxsize=8)
def ring_of(parts: Parts) -> Ring:
    n, basis, union = sum(parts), sub_profiles(parts), _union_table(parts)
    left, right = np.nonzero(union >= 0)
    return Ring(
        n=n,
        epsilon=(len(basis) + 5 * n + 48) * PER_OPERATION,
        size=np.array([sum(s) for s in basis], np.int64),
        symbols=np.array([len(s) for s in basis], np.int64),
        patterns=np.array([factorial(sum(s)) / symmetries(s) for s in basis]),
        log_atom=np.array([0.0, *(float(log_atom(s)) for s in basis[1:])]),
        union_start=np.searchsorted(left, np.arange(len(basis) + 1)).astype(np.int64),
        unions=np.column_stack((right, union[left, right])).astype(np.int64),
        decay=decay_table(n),
        bends=bend_table(n),
    )


@lru_cache(maxsize=16)
def difference_of(parts: Parts, atoms: int) -> Difference:
    """The divided difference, over two or three atoms, of the slopes of their factor of A."""
    context = fmpz_mpoly_ctx.get(("x", atoms))
    x = context.gens()
    terms, coefficients = [], []
    for s, shown in enumerate(sub_profiles(parts)):
        if len(shown) > atoms:
            continue
        placements = itertools.permutations(shown + (0,) * (atoms - len(shown)))
        placed = context.from_dict(dict.fromkeys(placements, 1))
        column = [placed.derivative(i) for i in range(atoms)]
        for gap in range(1, atoms):
            column = [(column[i] - column[i + 1]) / (x[i] - x[i + gap]) for i in range(atoms - gap)]
        for exponents, coefficient in column[0].terms():
            powers = [int(exponent) for exponent in exponents]
            terms.append((s, *powers))
            scaled = int(coefficient) * prod(map(factorial, powers))
            coefficients.append(scaled / prod(map(factorial, shown)))
    longest_sum = max(Counter(term[0] for term in terms).values(), default=0)
    return Difference(
        np.array(terms, np.int64).reshape(-1, atoms + 1),
        np.array(coefficients, float),
        (longest_sum + 24) * PER_OPERATION,
    )
