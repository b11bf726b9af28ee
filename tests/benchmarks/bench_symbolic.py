"""Formulas and maxima beside plain sympy, and the workbench on inputs of two sizes."""

import sys
from itertools import permutations

import numpy as np
import sympy
from sympy.abc import k, t

from pmlexact import (
    Distribution,
    Profile,
    atlas_table,
    maximize,
    profile_divergence,
    profile_probability,
    shtarkov_sum,
)
from pmlexact.cli.output import table
from pmlexact.likelihood.many_atoms import Atoms, narrowing_bounds
from tests.benchmarks.timing import Comparison, best_time, report


def afresh(job):
    """Its time with sympy's cache emptied."""
    return best_time(lambda: (sympy.core.cache.clear_cache(), job())[1], 3)


def plain_formula(profile, atoms):
    terms = (
        sympy.prod(p**count for p, count in zip(chosen, profile.counts, strict=True))
        for chosen in permutations(atoms, profile.symbols)
    )
    return sympy.factor(sympy.expand(profile.pattern_count * sympy.Add(*terms)))


def formula(text, atoms):
    profile = Profile.parse(text)
    ours, found = afresh(lambda: profile_probability(profile, atoms))
    theirs, expected = afresh(lambda: plain_formula(profile, atoms))
    assert sympy.expand(found - expected) == 0
    return Comparison(f"formula of {text} on {len(atoms)} atoms", ours, "sympy", theirs, 2)


def maximum(text):
    profile = Profile.parse(text)

    def with_sympy():
        curve = sympy.Poly(plain_formula(profile, [t, 1 - t]))
        inside = (root.evalf(30) for root in curve.diff().real_roots())
        return max(curve(point) for point in inside if 0 <= point <= 1)

    ours, found = afresh(lambda: maximize(profile, [t, 1 - t]))
    theirs, expected = afresh(with_sympy)
    assert abs(float(found.value) - expected) < 1e-9
    return Comparison(f"maximum of {text} over [t, 1 - t]", ours, "sympy", theirs, 2)


def zipf_bounds(n):
    weights = 1 / np.arange(1, n // 2)
    weights /= weights.sum()
    profile = Profile(np.random.default_rng(0).multinomial(n, weights))
    return lambda: next(narrowing_bounds(profile, Atoms(weights, [1] * len(weights))))


def growth():
    uniform, two_levels = Distribution.uniform, [(t, 1), ((1 - t) / k, k)]
    jobs = {
        "bounds under Zipf, n = {}": (zipf_bounds, 10**4, 10**5),
        "formula in t and k, 3,2^{0},1^{0}": (
            lambda m: (
                lambda: profile_probability([3, *[2, 1] * m], Distribution.from_levels(two_levels))
            ),
            3,
            30,
        ),
        "maximum over [t, 1 - t], n = {}": (
            lambda n: lambda: maximize([n - n // 4, n // 4], [t, 1 - t]),
            19,
            190,
        ),
        "maximum over uniform on k, 2^{0},1^{0}": (
            lambda m: lambda: maximize([2, 1] * m, uniform(k)),
            49,
            490,
        ),
        "divergence of uniform on 20 from 30, n = {}": (
            lambda n: lambda: float(profile_divergence(uniform(20), uniform(30), n)),
            4,
            40,
        ),
        "atlas_table({})": (lambda n: lambda: atlas_table(n), 7, 14),
        "shtarkov_sum({})": (lambda n: lambda: float(shtarkov_sum(n)), 7, 14),
    }
    for name, (make, *sizes) in jobs.items():
        for size in sizes:
            yield name.format(size), f"{best_time(make(size), 1)[0]:.3g}"


if __name__ == "__main__":
    print(table(growth(), header=("job", "seconds")), end="\n\n")
    six = [t / 2, t / 3, t / 6, (1 - t) / 2, (1 - t) / 3, (1 - t) / 6]
    sys.exit(report([formula("3,2,1,1", six), maximum("4,1"), maximum("21,9")]))
