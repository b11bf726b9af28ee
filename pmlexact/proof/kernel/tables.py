"""The constants of one profile's ring, computed exactly and rounded once."""

import itertools
from collections import Counter
from functools import lru_cache
from math import factorial, prod
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq, fmpz_mpoly_ctx

from pmlexact.core.profile import Profile
from pmlexact.numbers import working_precision
from pmlexact.proof.kernel.poisson import bend_table
from pmlexact.proof.kernel.rounding import Floats, Integers

Parts = tuple[int, ...]

ANGLES = 31


class Tables(NamedTuple):
    """Indexed by the sub-multisets S of the profile, by size; index -1-i is the complement of i."""

    n: int
    epsilon: float  # bounds the relative rounding error of one step (lemma R)
    size: Integers
    symbols: Integers  # the number of parts of S
    patterns: Floats  # the number of patterns with profile S
    log_atom: Floats  # the coefficient of w^S x^|S| in log L_x
    union_start: Integers  # rows union_start[i]:union_start[i+1] of `unions` belong to i
    unions: Integers  # (j, k) such that w^i w^j = w^k
    monomials: Integers  # (parent, last variable, its exponent, whether a square, weight)
    starts: Integers  # for each monomial, the first S as large as its weight: see tail.py
    cosines: Floats  # [j, i] -> cos(j i pi / ANGLES)
    bends: Floats


class Differences(NamedTuple):
    """The divided difference of lemma 6: coefficient * w^S * prod Poisson(exponent; atom)."""

    terms: Integers  # (S, exponents...)
    coefficients: Floats


def _basis(profile: Profile) -> list[Parts]:
    choices = [[(part,) * k for k in range(most + 1)] for part, most in profile.fingerprint.items()]
    subsets = (tuple(sorted(sum(choice, ()))) for choice in itertools.product(*choices))
    return sorted(subsets, key=sum)  # stable, so that complements stay mirrored


def _symmetries(parts: Parts) -> int:
    return prod(map(factorial, parts)) * prod(map(factorial, Counter(parts).values()))


@lru_cache(maxsize=4)
def _monomials(n: int) -> Integers:
    """Monomials of weight <= n in the variables k = 1..n-1 of weight k+1; variable k is row k."""
    listed: list[Parts] = [()]
    rows = [(0, 0, 0, True, 0)]
    for parent, variables in enumerate(listed):  # the list grows as it is read
        for k in range(max(variables, default=1), n - sum(variables) - len(variables)):
            child = (*variables, k)
            listed.append(child)
            square = all(exponent % 2 == 0 for exponent in Counter(child).values())
            rows.append((parent, k, child.count(k), square, sum(child) + len(child)))
    return np.array(rows, dtype=np.int64)


@lru_cache(maxsize=4)
def _cosines(degrees: int) -> Floats:
    with working_precision(128):
        circle = [float(arb.cos_pi_fmpq(fmpq(i, ANGLES))) for i in range(2 * ANGLES)]
    return np.array(
        [[circle[j * i % len(circle)] for i in range(ANGLES + 1)] for j in range(degrees)]
    )


@lru_cache(maxsize=4)
def ring_tables(profile: Profile) -> Tables:
    n, basis = profile.n, _basis(profile)
    index = {parts: i for i, parts in enumerate(basis)}
    unions = [
        [
            (j, index[both])
            for j, right in enumerate(basis)
            if (both := _union(left, right)) in index
        ]
        for left in basis
    ]
    size = np.array([sum(s) for s in basis], dtype=np.int64)
    epsilon = (len(basis) + n * n + 16 * n + 256) * 2.0**-52
    log_atom = [(-1) ** (len(s) - 1) * factorial(len(s) - 1) / _symmetries(s) for s in basis[1:]]
    return Tables(
        n=n,
        epsilon=epsilon,
        size=size,
        symbols=np.array([len(s) for s in basis], dtype=np.int64),
        patterns=np.array([factorial(sum(s)) / _symmetries(s) for s in basis]),
        log_atom=np.array([0.0, *log_atom]),
        union_start=np.array([0, *itertools.accumulate(map(len, unions))], dtype=np.int64),
        unions=np.array([pair for row in unions for pair in row], dtype=np.int64),
        monomials=_monomials(n),
        starts=np.searchsorted(size, _monomials(n)[:, 4]),
        cosines=_cosines(max(n - 3, 2)),
        bends=bend_table(n, epsilon),
    )


def _union(left: Parts, right: Parts) -> Parts:
    return tuple(sorted(left + right))


@lru_cache(maxsize=8)
def difference_tables(profile: Profile, atoms: int) -> Differences:
    context = fmpz_mpoly_ctx.get(("x", atoms))
    x = context.gens()
    terms, coefficients = [], []
    for s, parts in enumerate(_basis(profile)):
        if len(parts) > atoms:
            continue
        placements = itertools.permutations(parts + (0,) * (atoms - len(parts)))
        placed = context.from_dict(dict.fromkeys(placements, 1))
        column = [placed.derivative(i) for i in range(atoms)]
        for gap in range(1, atoms):
            column = [(column[i] - column[i + 1]) / (x[i] - x[i + gap]) for i in range(atoms - gap)]
        for exponents, coefficient in column[0].terms():
            powers = [int(exponent) for exponent in exponents]
            terms.append((s, *powers))
            scaled = int(coefficient) * prod(map(factorial, powers))
            coefficients.append(scaled / prod(map(factorial, parts)))
    return Differences(
        np.array(terms, dtype=np.int64).reshape(-1, atoms + 1), np.array(coefficients, dtype=float)
    )
