import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, LimitError, Profile, probability_enclosure
from pmlexact.likelihood.many_atoms import (
    Atoms,
    bounds,
    lottery,
    lower,
    narrowing_bounds,
)
from pmlexact.numbers import Enclosed, working_precision
from tests import oracle

COUNTS = st.lists(st.sampled_from([1, 1, 1, 2, 2, 3, 5, 9, 40]), min_size=1, max_size=7)
WEIGHTS = st.integers(1, 40) | st.sampled_from([10**3, 10**9, 10**400])
LEVELS = st.lists(st.tuples(WEIGHTS, st.sampled_from([1, 1, 1, 2, 5, 10**20])), max_size=7)


def from_levels(levels, continuous):
    continuous = continuous if levels else 1
    total = sum(weight * count for weight, count in levels) + continuous
    atoms = [(Fraction(weight, total), count) for weight, count in levels]
    return Distribution.from_levels(atoms, Fraction(continuous, total))


def narrowest(profile, distribution):
    *_, last = narrowing_bounds(profile, Atoms.of(distribution))
    return last


def by_lottery(profile, distribution):
    with working_precision(192), np.errstate(all="ignore"):
        return bounds.by_lottery(profile, Atoms.of(distribution))


def assert_holds(profile, distribution, route=by_lottery):
    low, high = route(profile, distribution)
    ball = probability_enclosure(profile, distribution, 100)
    if ball.is_zero():
        assert low == high == -math.inf
        return 0
    with working_precision(128):
        assert -math.inf < low <= ball.log().upper() and ball.log().lower() <= high
    return high - low


@settings(max_examples=150)
@given(COUNTS, LEVELS, st.sampled_from([0, 0, 1, 30, 10**12]))
def test_the_bounds_hold_and_are_close(counts, levels, continuous):
    assert assert_holds(Profile(counts), from_levels(levels, continuous)) < len(counts) + 0.01


@given(COUNTS, LEVELS, st.sampled_from([0, 1, 30]), st.sampled_from([1e-3, 0.3, 5]))
def test_they_hold_whatever_the_search_returns(counts, levels, continuous, noise):
    search, random = bounds.balancing_tilts, np.random.default_rng(0)

    def careless(*arguments):
        tilts = search(*arguments)
        return tilts + np.append(0, random.normal(0, noise, len(tilts) - 1))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bounds, "balancing_tilts", careless)
        patch.setattr(lower, "balancing_tilts", careless)
        assert_holds(Profile(counts), from_levels(levels, continuous))


@given(COUNTS, st.lists(st.integers(1, 1000), min_size=7, max_size=25, unique=True))
def test_different_atoms_against_the_oracle(counts, weights):
    exact = oracle.dynamic_programme(counts, weights)
    with working_precision(128):
        exact = (arb(exact.numerator) / exact.denominator).log()
    for route, width in [(by_lottery, len(counts)), (narrowest, 1e-9)]:
        low, high = route(Profile(counts), Distribution.from_weights(weights))
        assert low <= exact.upper() and exact.lower() <= high < low + width


@given(COUNTS, LEVELS, st.sampled_from([0, 0, 1, 30, 10**12]))
def test_the_routes_together_hold(counts, levels, continuous):
    assert_holds(Profile(counts), from_levels(levels, continuous), narrowest)


@pytest.mark.parametrize(("text", "size"), [("4,3,2,2,1^9", 30_000), ("9,5,4^3,3^6,2^12,1^25", 80)])
def test_multiplying_out_is_tight(text, size):
    law = Distribution.from_levels([(Fraction(1, 2 * size), size), ("1/8", 2)], "1/4")
    assert assert_holds(Profile.parse(text), law, narrowest) < 1e-9


def test_doubles_that_do_not_sum_to_one_or_are_too_small_to_know():
    profile = Profile([700, 2, 1])
    exact = narrowest(profile, Distribution(["1/2", "1/4", "1/4"]))
    atoms = Atoms(np.array([5e-324, 0.5, 1.0, 0.0]), np.array([1.0, 2.0, 1.0, 3.0]))
    *_, (low, high) = narrowing_bounds(profile, atoms)
    assert (low, high) == pytest.approx([end + 703 * math.log(2) for end in exact], abs=1)
    *_, (low, high) = narrowing_bounds(profile, Atoms(np.array([0.5, 5e-324]), [2, 1]))
    assert low == -math.inf < high < -1000


@given(st.floats(lottery.NEGLIGIBLE_EXPONENT, 0))
def test_the_exponential_is_within_its_stated_error(exponent):
    [value] = lottery.exp(np.array([exponent]))
    with working_precision(128):
        assert abs(arb(value).log() - exponent) < lottery.EXP_ERROR / 2


def test_the_lower_bound_is_exact_for_a_uniform_law():
    profile, law = Profile.parse("4^3,3^20,2^70,1^150"), Distribution.uniform(500)
    exact = float(probability_enclosure(profile, law).log())
    assert exact - 1e-6 < by_lottery(profile, law).lower <= exact


def test_counts_far_apart_are_settled():
    counts = [9000, 4000, 1000, 100]
    assert assert_holds(Profile(counts), Distribution.from_weights(counts)) < 1e-6


def test_algebraic_atoms():
    atoms = ["1/sqrt(7)", "1/2 - sqrt(7)/14", "1/2 - sqrt(7)/14"]
    assert assert_holds(Profile([4, 2, 1]), Distribution(atoms)) < 1


@pytest.mark.parametrize("n", [300, 10_000])
@pytest.mark.parametrize("exponent", [0, 1])
def test_the_perturbed_empirical_distribution_is_beaten_by_the_truth(n, exponent):
    random = np.random.default_rng(1)
    weights = np.arange(1.0, n // 2) ** -exponent
    profile = Profile(random.multinomial(n, weights / weights.sum()))
    perturbed = np.array(profile.counts) * random.uniform(0.99, 1.01, profile.symbols)
    answer, truth = (
        narrowest(profile, Distribution.from_weights((each * 1e12).astype(int)))
        for each in (perturbed, weights)
    )
    assert answer.upper < truth.lower
    assert answer.upper - answer.lower < len(profile.fingerprint) / 2


def test_past_the_limits():
    with pytest.raises(LimitError, match="number of atoms is 1e31"):
        narrowest(Profile([2, 1]), Distribution.uniform(10**31))
    with pytest.raises(LimitError, match="distinct counts is 1,001"):
        narrowest(Profile(range(1, 1002)), Distribution.uniform(2000))


@given(
    COUNTS,
    st.lists(st.tuples(st.integers(1, 9), st.integers(2, 6)), min_size=1, max_size=3),
    st.sampled_from([10**3, 10**5, 10**12]),
    st.sampled_from([0, 5]),
)
def test_tight_groups_of_atoms_are_bounded_through_levels(counts, groups, scale, continuous):
    def by_groups(profile, distribution):
        found = bounds.by_groups(
            profile, Atoms.of(distribution), lambda law: probability_enclosure(profile, law)
        )
        assume(found.lower > -math.inf)
        return found

    levels = [
        (weight * scale + i**2 // 2, 1 + i % 2) for weight, size in groups for i in range(size + 1)
    ]
    law = from_levels(levels, continuous * scale)
    assert assert_holds(Profile(counts), law, by_groups) < 1e-4 + 1e6 / scale**2


def test_noise_on_a_uniform_law_is_seen_to_lose_nothing():
    profile = Profile.parse("7,6^5,5^18,4^49,3^92,2^135,1^131")
    noisy = np.random.default_rng(0).uniform(1 - 1e-6, 1 + 1e-6, 497)
    *_, (low, high) = narrowing_bounds(
        profile,
        Atoms(noisy / noisy.sum(), [1] * 497),
        lambda law: probability_enclosure(profile, law),
    )
    uniform = float(probability_enclosure(profile, Distribution.uniform(497)).log())
    assert uniform - 1e-6 < low <= high < uniform + 1e-6


def test_levels_that_are_known_only_roughly_are_refused():
    levels = [(Enclosed(arb("0.8 +/- 0.01")), 1), (Enclosed(arb("0.1 +/- 0.005")), 2)]
    with pytest.raises(InputError, match="too roughly"):
        Atoms.of(Distribution.from_levels(levels))
