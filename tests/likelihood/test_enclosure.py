"""The walk over typical states, against exact values, and the choice of an enclosure."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import assume, given
from hypothesis import strategies as st

from pmlexact import Distribution, LimitError, Profile, probability_enclosure
from pmlexact.likelihood.enclosure import Encloser, log_probability_bounds
from pmlexact.likelihood.probability import exact_probability
from pmlexact.likelihood.routes import is_impossible
from pmlexact.likelihood.typical import layer, table, walk
from pmlexact.likelihood.typical.layer import TooDear
from pmlexact.likelihood.typical.walk import Walk
from pmlexact.numbers import Enclosed, enclose, working_precision
from tests import oracle
from tests.samples import sample

parts = st.lists(st.integers(1, 3) | st.integers(1, 40), min_size=1, max_size=12)
weights = st.integers(1, 30) | st.sampled_from([10**3, 10**9, 10**40])
sizes = st.integers(1, 5) | st.sampled_from([40, 143, 10**6, 10**30])
mixtures = st.builds(
    lambda levels, continuous: mixture(levels, continuous),
    st.lists(st.tuples(weights, sizes), max_size=5, min_size=1),
    st.just(0) | weights,
)


def mixture(levels, continuous=0):
    total = sum(weight * count for weight, count in levels) + continuous
    pairs = [(Fraction(weight, total), count) for weight, count in levels]
    return Distribution.from_levels(pairs, Fraction(continuous, total))


ZIPF = sample("zipf", 2000, 1000), mixture([(4**j, 4 ** (5 - j)) for j in range(6)])


def walk_of(profile, distribution, **options):
    levels = [(enclose(p, table.INPUT_BITS), count) for p, count in distribution.levels]
    return Walk(profile, levels, enclose(distribution.continuous_mass, table.INPUT_BITS), **options)


def holds(ball, exact):
    with working_precision(400):
        return ball.contains(arb(exact))


def exact_pattern(profile, distribution):
    return exact_probability(profile, distribution) / profile.pattern_count


@given(parts, mixtures, st.integers(1, 72))
def test_the_walk_holds_the_exact_value_and_is_as_narrow_as_asked(counts, distribution, bits):
    profile = Profile(counts)
    assume(not is_impossible(profile, distribution))
    exact = exact_pattern(profile, distribution)
    ball = walk_of(profile, distribution).enclosure(bits, 10)
    assert holds(ball, exact)
    assert ball.rel_accuracy_bits() >= bits - 1


@given(parts, mixtures, st.floats(-40, 1), st.booleans())
def test_it_holds_however_much_is_dropped(counts, distribution, log_allowance, compensated):
    profile = Profile(counts)
    assume(not is_impossible(profile, distribution))
    exact, walker = exact_pattern(profile, distribution), walk_of(profile, distribution)
    kept, dropped = walker.chance(math.exp(log_allowance), compensated, math.inf)
    # With only half of what the enclosure allows for the drops: the other half is for rounding.
    assert holds(walker.probability(kept, dropped * 0.5000001), exact)


@given(parts, mixtures, st.floats(-40, 1), st.randoms(use_true_random=False))
def test_it_holds_with_any_weights(counts, distribution, log_allowance, random):
    def badly(logits, symbols, quotas, shifts, chances, precision):
        shifts[: len(quotas)] = [random.choice([5, 0, -1, -9, -800, math.nan]) for _ in quotas]

    profile = Profile(counts)
    assume(not is_impossible(profile, distribution))
    exact = exact_pattern(profile, distribution)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "scale", badly)
        walker = walk_of(profile, distribution)
    assert holds(walker.probability(*walker.chance(math.exp(log_allowance), True, math.inf)), exact)


@pytest.mark.parametrize("continuous", [0, 25])
@pytest.mark.parametrize("allowance", [1e-3, 1e-7, 1e-12, 1e-40])
def test_a_longer_walk_in_cramped_arrays_and_short_stages(monkeypatch, allowance, continuous):
    monkeypatch.setattr(layer, "_LEAST_CAPACITY", 2)
    monkeypatch.setattr(walk, "STAGE_SYMBOLS", 7)
    monkeypatch.setattr(walk, "KEY_BITS", 9)
    profile = Profile.parse("12,9,7,5,4^3,3^5,2^9,1^22")
    distribution = mixture([(20, 2), (8, 5), (4, 9), (1, 45)], continuous)
    walker, exact = walk_of(profile, distribution), exact_pattern(profile, distribution)
    ball = walker.probability(*walker.chance(allowance, True, math.inf))
    assert holds(ball, exact)
    assert allowance > 1e-40 or ball.rel_accuracy_bits() > 80


def test_the_walk_agrees_with_a_plain_dynamic_programme():
    counts, atoms = (9, 6, 4, 3, 2, 2, 1, 1, 1), list(range(1, 15))
    profile, exact = Profile(counts), oracle.dynamic_programme(counts, atoms)
    ball = walk_of(profile, Distribution.from_weights(atoms)).enclosure(70, 10)
    with working_precision(400):
        assert (ball * profile.pattern_count * exact.denominator).contains(exact.numerator)


def test_a_large_sample_agrees_with_a_sum_in_balls():
    profile, distribution = sample("steps", 600, 300), mixture([(7, 110), (1, 200)], 30)
    summed = Encloser(profile, distribution).summed(200)
    with working_precision(200):
        walked = walk_of(profile, distribution).enclosure(70, 10) * profile.pattern_count
    assert walked.contains(summed) and walked.rel_accuracy_bits() >= 69


def test_splitting_a_level_by_a_hair_changes_nothing_at_n_10000():
    profile, hair = sample("uniform", 10_000, 5000), 10**30
    split = probability_enclosure(profile, mixture([(hair + 1, 2000), (hair - 1, 3000)]), 64)
    assert split.contains(probability_enclosure(profile, Distribution.uniform(5000), 200))
    assert split.rel_accuracy_bits() >= 64


def test_the_host_may_ask_numpy_to_raise():
    profile, distribution = Profile([900, 40, 3, 1, 1]), mixture([(900, 1), (40, 1), (1, 9)])
    with np.errstate(all="raise"):
        ball = walk_of(profile, distribution).enclosure(70, 10)
    assert holds(ball, exact_pattern(profile, distribution))


def test_the_walk_stops_at_its_budget_and_deadline():
    profile, distribution = ZIPF
    with pytest.raises(TooDear):
        walk_of(profile, distribution).enclosure(30, 1e-4)
    with pytest.raises(TooDear):
        walk_of(profile, distribution, deadline=-math.inf).enclosure(30, 10)


def test_log_bounds_are_as_narrow_as_asked_or_else_still_hold():
    profile, distribution = ZIPF
    lower, upper = log_probability_bounds(profile, distribution, 1e-8)
    assert 0 < upper - lower <= 1e-8
    below, above = log_probability_bounds(profile, distribution, 1e-8, max_seconds=1e-4)
    assert below < lower - 1e-3 and upper < above
    assert log_probability_bounds(profile, Distribution.uniform(3)) == (-math.inf, -math.inf)


def test_too_many_bits_for_a_large_sample_are_refused_with_fitting_advice():
    profile, distribution = ZIPF
    with pytest.raises(LimitError, match="at most 64 bits"):
        probability_enclosure(profile, distribution, 200)
    assert probability_enclosure(profile, distribution).rel_accuracy_bits() >= 64


def test_levels_known_to_few_digits_give_few_bits_or_a_refusal_that_says_so():
    large, small = Enclosed(arb(0.75, 1e-9)), Enclosed(arb(0.25, 1e-9))
    distribution = Distribution.from_levels([(large, 1), (small, 1)])
    assert probability_enclosure([2, 1], distribution, 10).contains(arb(9) / 16)
    with pytest.raises(LimitError, match="too few digits"):
        probability_enclosure([2, 1], distribution, 64)
