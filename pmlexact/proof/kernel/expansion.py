"""The layout of a tail's shape as a polynomial in its moments e_1, e_2, ...

The moment e_k has weight k + 1, and the chance of a sub-profile S has only monomials of weight at
most |S|. Monomials are numbered by weight, so each S keeps a first stretch of them, and all the
stretches lie end to end in one array of *terms*.
"""

from collections import defaultdict
from functools import lru_cache
from math import factorial
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from pmlexact.numbers import working_precision
from pmlexact.proof.kernel.rounding import BITS, PER_OPERATION, Floats, Integers
from pmlexact.proof.kernel.tables import Parts, ring_of
from pmlexact.support.compiling import compiled

ANGLES = 31  # a polynomial on [-1, 1] is sampled at cos(i pi / ANGLES)
NAMED_MOMENTS = 5  # e_0 to e_4 have formulas; the others are bounded by e_3
PARENT, VARIABLE, EXPONENT, WEIGHT = range(4)


class Expansion(NamedTuple):
    epsilon: float  # bounds the relative rounding error of the whole expansion
    monomials: Integers  # each is its PARENT times a VARIABLE, which then has that EXPONENT
    sidedness: Floats  # [0 or 1, m] -> 1 if m has degree two or more, and can be above or below 0
    linear: Integers  # k -> the number of the monomial e_k
    first_term: Integers  # S -> where its terms start
    products: NDArray[np.uint32]  # rows (a, b, c), in order: terms[a] += terms[b] * logs[c]
    orderings: Floats  # |S|!
    cosines: Floats  # [j, i] -> cos(j i pi / ANGLES)


def _listed_monomials(n: int) -> list[Parts]:
    """Each as its variables in ascending order."""
    listed: list[Parts] = [()]
    for variables in listed:  # the list grows as it is read
        room = n - _weight(variables)
        listed += [(*variables, k) for k in range(max(variables, default=1), room)]
    return sorted(listed, key=_weight)


def _weight(variables: Parts) -> int:
    return sum(variables) + len(variables)


@lru_cache(maxsize=8)
def _monomials(n: int) -> tuple[Integers, Floats, Integers]:
    listed = _listed_monomials(n)
    index = {variables: m for m, variables in enumerate(listed)}
    rows = [(index[v[:-1]], v[-1], v.count(v[-1]), _weight(v)) for v in listed[1:]]
    nonlinear = [len(variables) > 1 for variables in listed]
    not_square = [len(v) > 1 and v[::2] != v[1::2] for v in listed]
    return (
        np.array([(0, 0, 0, 0), *rows], np.int64),
        np.array([nonlinear, not_square], float),
        np.array([0, *(index[k,] for k in range(1, n))], np.int64),
    )


@lru_cache(maxsize=8)
def _cosines(degrees: int) -> Floats:
    with working_precision(BITS):
        circle = np.array([float(arb.cos_pi_fmpq(fmpq(i, ANGLES))) for i in range(2 * ANGLES)])
    return circle[np.outer(np.arange(degrees), np.arange(ANGLES + 1)) % len(circle)]


def _products(parts: Parts, monomials: Integers, first_term: Integers) -> NDArray[np.uint32]:
    """Each monomial's ring element is its parent's times M_k, which is logs[k * dimension :]."""
    ring = ring_of(parts)
    left = np.repeat(np.arange(len(ring.size)), np.diff(ring.union_start))
    right, union = ring.unions.T
    alike = defaultdict(list)  # monomials for which the same pairs of components are not zero
    for m, (_, k, _, weight) in enumerate(monomials.tolist()[1:], 1):
        alike[weight, k].append(m)
    rows = []
    for (weight, k), members in alike.items():
        used = np.nonzero((ring.size[left] >= weight - k - 1) & (ring.size[right] > k))[0][:, None]
        columns = np.empty((len(used), len(members), 3), np.uint32)
        columns[:, :, 0] = first_term[union[used]] + members
        columns[:, :, 1] = first_term[left[used]] + monomials[members, PARENT]
        columns[:, :, 2] = k * len(ring.size) + right[used]
        rows.append(columns.reshape(-1, 3))
    return np.concatenate(rows)


@compiled
def multiply_out(terms: Floats, logs: Floats, products: NDArray[np.uint32]) -> None:
    """Fills in all terms from those of the monomial 1."""
    for row in range(len(products)):
        terms[products[row, 0]] += terms[products[row, 1]] * logs[products[row, 2]]


@lru_cache(maxsize=4)
def expansion_of(parts: Parts) -> Expansion:
    ring = ring_of(parts)
    monomials, sidedness, linear = _monomials(ring.n)
    stretches = np.searchsorted(monomials[:, WEIGHT], ring.size, side="right")
    first_term = np.concatenate(([0], np.cumsum(stretches))).astype(np.int64)
    return Expansion(
        epsilon=(ring.n + 1) * (len(ring.size) + 16) * PER_OPERATION,
        monomials=monomials,
        sidedness=sidedness,
        linear=linear,
        first_term=first_term,
        products=_products(parts, monomials, first_term),
        orderings=np.array([float(factorial(size)) for size in ring.size.tolist()]),
        cosines=_cosines(max(ring.n - 3, 2)),
    )
