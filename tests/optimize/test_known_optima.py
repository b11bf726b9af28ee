"""The search and the refinement on their own, with no atlas behind them."""

from math import perm

import pytest
import sympy
from flint import fmpq

from pmlexact import Distribution, Profile, profile_probability, profiles
from pmlexact.likelihood.probability import exact_probability, probability_enclosure
from pmlexact.likelihood.stationary import is_stationary
from pmlexact.optimize import FULL_EFFORT, refine, search

SEVENTH, OFFSET = 1 / sympy.sqrt(7), sympy.sqrt(3) / 6
HALF = sympy.Rational(1, 2)


def solved(text, max_support=None):
    profile = Profile.parse(text)
    return refine(profile, search(profile, max_support))


def counts(distribution):
    return [level.count for level in distribution.levels]


def gain(text, better, worse):
    first, second = (probability_enclosure(Profile.parse(text), d, 200) for d in (better, worse))
    return float((first - second) / second)


@pytest.mark.parametrize(
    ("text", "optimum", "probability"),
    [
        ("2,1", Distribution.uniform(2), sympy.Rational(3, 4)),
        ("3,1", Distribution.uniform(2), HALF),
        ("2,1,1", Distribution.uniform(5), sympy.Rational(72, 125)),
        ("2,1,1,1", Distribution.uniform(8), sympy.Rational(525, 1024)),
        ("3,1,1", Distribution(["3/5"], "2/5"), sympy.Rational(216, 625)),
        ("4,1", Distribution([HALF + OFFSET, HALF - OFFSET]), sympy.Rational(5, 12)),
        ("5,2", Distribution(["2/3", "1/3"]), sympy.Rational(28, 81)),
        (
            "4,2,1",
            Distribution([SEVENTH, (1 - SEVENTH) / 2, (1 - SEVENTH) / 2]),
            705 * sympy.sqrt(7) / 1372 - sympy.Rational(15, 14),
        ),
        ("3,2,1,1", Distribution.uniform(5), sympy.Rational(1008, 3125)),
        ("1,1,1", Distribution([], 1), 1),
        ("1", Distribution([1]), 1),
        ("7", Distribution([1]), 1),
    ],
)
def test_known_values(text, optimum, probability):
    found = solved(text)
    assert found == optimum
    assert sympy.expand(profile_probability(Profile.parse(text), found) - probability) == 0


@pytest.mark.parametrize("n", range(2, 15))
def test_balanced_profiles_have_uniform_optima(n):
    for m in range(1, n):
        profile = Profile([(n + extra) // m for extra in range(m)])
        size = max(range(m, n * n), key=lambda k, m=m: fmpq(perm(k, m), k**n))
        assert solved(str(profile)) == Distribution.uniform(size)


@pytest.mark.parametrize(
    ("text", "optimum"),
    [
        ("3,2,1^3", Distribution.from_levels([("5/32", 6), ("1/16", 1)])),
        ("2,1^12", Distribution.uniform(86)),
        ("6,3", Distribution.uniform(2)),
        ("3,3,1,1", Distribution.uniform(4)),
        ("3,3,2,1,1", Distribution.uniform(5)),
        *(
            (f"6,3,1^{u}", Distribution([fmpq(9, 18 + 2 * u)] * 2, fmpq(u, 9 + u)))
            for u in range(2, 6)
        ),
    ],
)
def test_rational_traps(text, optimum):
    assert solved(text) == optimum


def test_a_degenerate_uniform_distribution_is_beaten():
    assert gain("4,2,1", solved("4,2,1"), Distribution.uniform(3)) == pytest.approx(7e-5, rel=0.1)
    assert 0 < gain("4,4,2,1^3", solved("4,4,2,1^3", 6), Distribution.uniform(6)) < 1e-5


def test_a_flat_ridge():
    found = solved("3,2,1^4")
    assert counts(found) == [6]
    assert float(found.continuous_mass) == pytest.approx(0.171, abs=5e-4)


def test_a_huge_support():
    found = solved("4,2,1^8")
    assert counts(found) == [2, 1560]
    assert float(found.levels[0].probability) == pytest.approx(0.2135, abs=5e-5)
    assert 0 < gain("4,2,1^8", found, solved("4,2,1^8", 1561)) < 1e-10


def test_levels_that_single_atoms_do_not_reach():
    found = solved("5,3,2,1^3")
    assert counts(found) == [3, 17]
    assert float(found.levels[0].probability) == pytest.approx(0.250, abs=5e-4)


@pytest.mark.parametrize(("large", "margin"), [(13, 1e-13), (29, 1e-40)])
def test_two_atoms_barely_beat_an_atom_and_continuous_mass(large, margin):
    found = solved(f"{large},1")
    assert counts(found) == [1, 1]
    rival = Distribution([fmpq(large, large + 1)], fmpq(1, large + 1))
    assert 0 < gain(f"{large},1", found, rival) < margin


def test_a_tie_beyond_any_working_precision_goes_to_the_fewest_atoms():
    assert counts(solved("999,1")) == [1, 1]


def test_a_shape_whose_first_fit_collapses():
    assert counts(solved("8,4,2,1^7")) == [1, 1, 33]


def test_millions_of_atoms_are_counted_exactly():
    # k(k-1)...(k-m+1) / k^n rises from k - 1 to k just when k^(1-n) (k-1)^n > k - m.
    [size], n = counts(solved("2,1^2000")), 2002
    assert [(k - 1) ** n > (k - n + 1) * k ** (n - 1) for k in (size, size + 1)] == [True, False]


def test_a_split_that_floats_cannot_see():
    found = solved("26,3,1")
    assert counts(found) == [1, 1, 1]
    first, second, third = (level.probability for level in found.levels)
    joined = Distribution.from_levels([(first, 1), ((second + third) / 2, 2)])
    assert 0 < gain("26,3,1", found, joined) < 1e-40


@pytest.mark.parametrize("size", [4, 1000, 10**21])
def test_a_limit_on_the_support_turns_continuous_mass_into_atoms(size):
    found = solved("3,1,1", size)
    assert found.atom_count == size
    assert not found.has_continuous_mass
    assert exact_probability(Profile([3, 1, 1]), found) < fmpq(216, 625)


def test_a_limit_that_does_not_bind():
    assert solved("4,2,1^8", 10**6) == solved("4,2,1^8")
    assert solved("1^4", 9) == Distribution.uniform(9)


@pytest.mark.parametrize(
    "n", [*range(1, 11), *(pytest.param(n, marks=pytest.mark.slow) for n in range(11, 15))]
)
def test_every_small_optimum_is_exact(n):
    for profile in profiles(n):
        for limit in [None, *range(profile.symbols, 7)]:
            found = refine(profile, search(profile, limit), FULL_EFFORT)
            assert found.is_exact
            assert limit is None or (found.atom_count <= limit and not found.has_continuous_mass)
            # For an irrational result, refine has just made this check itself.
            assert found.field is not None or is_stationary(profile, found)
