from collections import Counter
from fractions import Fraction
from itertools import product
from math import sqrt

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, LimitError, Profile, decimal, profile_probability
from pmlexact.estimation import (
    DistanceToUniformity,
    Entropy,
    Risk,
    SupportCoverage,
    SupportSize,
    WorstCase,
    best_polynomial,
    bounded_difference,
    good_toulmin,
    grid,
    mcdiarmid_bound,
    miller_madow,
    pml_plugin,
    profile_law,
    sample_complexity,
    sml_plugin,
    zipf,
)
from pmlexact.numbers import Computed, enclose
from tests import oracle

weights = st.lists(st.integers(1, 9), min_size=1, max_size=3)
LINEAR = {
    "sml entropy": sml_plugin(Entropy()),
    "sml support": sml_plugin(SupportSize()),
    "sml coverage": sml_plugin(SupportCoverage(7)),
    "sml distance": sml_plugin(DistanceToUniformity(12)),
    "miller-madow": miller_madow(Entropy()),
    "good-toulmin": good_toulmin(SupportCoverage(90)),
    "polynomial entropy": best_polynomial(Entropy("e"), 12),
    "polynomial support": best_polynomial(SupportSize(), 100, interval=9, degree=3),
    "polynomial distance": best_polynomial(DistanceToUniformity(12)),
}


def normalised(parts, continuous=0):
    whole = sum(parts) + continuous
    return [Fraction(part, whole) for part in parts], Fraction(continuous, whole)


def fraction(number):
    return Fraction(int(number.p), int(number.q))


def singletons_squared(profile):
    return Fraction(profile.counts.count(1) ** 2, 3) + profile.counts[0]


@given(weights, st.integers(0, 2), st.integers(1, 6))
def test_profile_law_equals_enumeration(parts, continuous, n):
    atoms, mass = normalised(parts, continuous)
    law = profile_law(Distribution(atoms, mass), n)
    assert {p.counts: value for p, value in law.items()} == oracle.profile_law(n, atoms, mass)


def test_profile_law_of_the_zipf_case_is_complete_and_right():
    law = profile_law(zipf(10), 40)
    assert len(law) == 16_928
    assert sum(law.values()) == 1
    for profile in list(law)[::900]:
        expected = oracle.dynamic_programme(profile.counts, [2520 // i for i in range(1, 11)])
        assert law[profile] == expected


def test_profile_law_of_an_algebraic_distribution():
    root = 1 / sympy.sqrt(7)
    distribution = Distribution([root, (1 - root) / 2, (1 - root) / 2])
    for profile, value in profile_law(distribution, 7).items():
        assert sympy.expand(profile_probability(profile, distribution) - sympy.S(value)) == 0


@given(weights, st.integers(0, 2), st.integers(1, 5), st.integers(0, 12))
def test_risk_of_a_users_function_equals_brute_force(parts, continuous, n, thirds):
    atoms, mass = normalised(parts, continuous)
    eps, truth = Fraction(thirds, 3), Fraction(7, 3)
    law = oracle.law(lambda s: singletons_squared(Profile.from_sample(s)), n, atoms, mass)
    risk = Risk(Distribution(atoms, mass), n, singletons_squared, lambda _: truth)
    assert risk.law == sorted(law.items())
    assert risk.bias == sum(p * (value - truth) for value, p in law.items())
    assert risk.mean_squared_error == sum(p * (value - truth) ** 2 for value, p in law.items())
    failure = sum(p for value, p in law.items() if abs(value - truth) > eps)
    assert risk.failure_probability(eps) == (failure, failure)
    assert failure <= risk.mcdiarmid_bound(eps)


@given(weights, st.integers(1, 6))
def test_entropy_risk_equals_brute_force_to_forty_digits(parts, n):
    atoms, _ = normalised(parts)
    risk = Risk(Distribution(atoms), n, sml_plugin(Entropy()))
    with mpmath.workdps(60):

        def entropy(counts):
            shares = [mpmath.mpf(count) / sum(counts) for count in counts]
            return -sum(p * mpmath.log(p, 2) for p in shares)

        errors = [
            (p, entropy(Counter(sequence).values()) - entropy(parts))
            for sequence, p in oracle.sequences(n, atoms)
        ]
        for power, value in [(1, risk.bias), (2, risk.mean_squared_error)]:
            expected = sum(error**power * p.numerator / p.denominator for p, error in errors)
            assert abs(mpmath.mpf(decimal(value, 50)) - expected) < 1e-40
        assert risk.failure_probability(0.3).upper == sum(p for p, e in errors if abs(e) > 0.3)


@pytest.mark.parametrize("name", LINEAR)
def test_closed_form_moments_equal_the_sum_over_profiles(name):
    estimator, distribution = LINEAR[name], zipf(7)
    closed = Risk(distribution, 18, estimator)
    summed = Risk(distribution, 18, lambda profile: estimator(profile), estimator.target)
    assert closed._closed_form and not summed._closed_form
    assert decimal(closed.bias, 40) == decimal(summed.bias, 40)
    assert decimal(closed.mean_squared_error, 40) == decimal(summed.mean_squared_error, 40)
    assert closed.failure_probability("1/5") == summed.failure_probability("1/5")


def test_closed_form_with_continuous_mass_is_exact():
    estimator, distribution = LINEAR["good-toulmin"], Distribution(["1/2", "1/6"], "1/3")
    closed = Risk(distribution, 17, estimator)
    summed = Risk(distribution, 17, lambda profile: estimator(profile), estimator.target)
    assert (closed.bias, closed.mean_squared_error) == (summed.bias, summed.mean_squared_error)


def test_long_moments_are_enclosed():
    risk = Risk(Distribution.uniform(500), 600, sml_plugin(SupportSize()))
    assert isinstance(risk.bias, Computed)
    assert decimal(risk.bias, 30) == decimal(-500 * Fraction(499, 500) ** 600, 30)


@pytest.mark.parametrize(("size", "n", "eps"), [(10, 40, 0.25), (200, 30, 2.0), (300, 400, None)])
def test_risk_agrees_with_a_seeded_simulation(size, n, eps):
    shares = 1 / np.arange(1, size + 1)
    shares /= shares.sum()
    seen = np.random.default_rng(12).multinomial(n, shares, size=20_000) / n
    errors = shares @ np.log2(shares) - (seen * np.log2(np.where(seen, seen, 1))).sum(axis=1)
    risk = Risk(zipf(size), n, sml_plugin(Entropy()))
    pairs = [(risk.bias, errors), (risk.mean_squared_error, errors**2)]
    if eps:
        pairs.append((risk.failure_probability(eps).upper, abs(errors) > eps))
    for exact, simulated in pairs:
        assert 0 < abs(float(exact) - simulated.mean()) < 4 * simulated.std() / sqrt(len(errors))


def test_a_tie_in_bits_is_not_a_failure():
    # The estimates are 0, 0.81, 1, 1.5 and 2 bits, and the truth is 2.
    risk = Risk(Distribution.uniform(4), 4, sml_plugin(Entropy()))
    assert risk.failure_probability("1/2") == (Fraction(11, 32),) * 2
    assert risk.failure_probability(Fraction(1, 2) - Fraction(1, 10**200)).lower == Fraction(29, 32)


def test_a_tie_between_logarithms_is_decided():
    # 4,1,1,1,1 and 2,2,2,2 share the entropy ln 4, at ln(3/2) from the truth.
    risk = Risk(Distribution.uniform(6), 8, sml_plugin(Entropy("e")))
    eps = sympy.log(sympy.Rational(3, 2))
    at, below = risk.failure_probability(eps), risk.failure_probability(eps - sympy.S(10) ** -300)
    law = oracle.dynamic_programme
    assert at.lower == at.upper
    assert below.upper - at.upper == law((4, 1, 1, 1, 1), [1] * 6) + law((2, 2, 2, 2), [1] * 6)


@pytest.mark.parametrize(("base", "other"), [(2, 4), (4, 2), (8, 4), (10, 100)])
def test_a_tie_between_powers_of_one_base_is_decided(base, other):
    # One draw estimates 0, so the error is the whole entropy.
    risk = Risk(Distribution.uniform(3), 1, sml_plugin(Entropy(base)))
    ratio = sympy.simplify(sympy.log(other) / sympy.log(base))
    assert ratio.is_Rational
    eps = ratio * sympy.log(3) / sympy.log(other)
    assert risk.failure_probability(eps) == (0, 0)
    assert risk.failure_probability(eps - sympy.S(10) ** -300) == (1, 1)


def test_the_law_orders_and_joins_values_that_floats_cannot_tell_apart():
    def estimator(profile):
        return 1 + Fraction(profile.counts[0] * 7 % 5 - profile.symbols, 10**60)

    atoms, _ = normalised([1, 2, 3, 4])
    law = oracle.law(lambda s: estimator(Profile.from_sample(s)), 7, atoms)
    assert Risk(Distribution(atoms), 7, estimator, lambda _: 1).law == sorted(law.items())


@pytest.mark.parametrize(
    ("work", "stages"),
    [
        (lambda risk: decimal(risk.bias), {"weights", "power sums", "moments"}),
        (lambda risk: risk.law, {"profiles of 20", "estimates at n = 20", "sorting the estimates"}),
        (lambda risk: risk.median(3).bias, {"the law of the median"}),
    ],
)
def test_each_long_stage_reports_progress(work, stages):
    labels = set()
    work(Risk(zipf(6), 20, LINEAR["sml entropy"], progress=lambda label, *_: labels.add(label)))
    assert stages <= labels


def test_a_search_reports_progress_within_one_sample_size():
    labels = set()
    estimator = LINEAR["sml entropy"]
    sample_complexity(zipf(3), estimator, 0, 0.1, None, 3, lambda label, *_: labels.add(label))
    assert {"sample sizes", "estimates at n = 3"} <= labels


def test_a_users_sympy_entropy_ties_exactly():
    distribution = Distribution(["2/3", "1/3"])
    risk = Risk(distribution, 3, lambda p: Distribution.empirical(p).entropy(), Entropy())
    assert risk.failure_probability(0) == (Fraction(1, 3),) * 2


def test_an_algebraic_tie_is_decided():
    root = sympy.sqrt(2)
    risk = Risk(Distribution.uniform(2), 2, lambda p: root * p.symbols, lambda _: sympy.sqrt(3))
    assert risk.failure_probability(2 * root - sympy.sqrt(3)) == (0, 0)
    assert risk.failure_probability(sympy.sqrt(3) - root) == (Fraction(1, 2),) * 2


def test_a_tie_that_cannot_be_decided_gives_both_outcomes():
    def opaque(profile):
        return Computed(lambda bits: enclose(3, bits).sqrt() ** 2 * profile.symbols)

    risk = Risk(Distribution.uniform(2), 3, opaque, lambda _: 0)
    assert risk.failure_probability(6) == (0, Fraction(3, 4))
    assert repr(risk.failure_probability(6)) == "between 0 and 3/4"
    size = sample_complexity(Distribution.uniform(2), opaque, 3, "1/4", lambda _: 6, max_n=5)
    assert (size.at_least, size.n) == (1, 4)


@given(weights, st.integers(1, 3), st.sampled_from([1, 3, 5]))
def test_median_law_equals_enumeration(parts, n, blocks):
    atoms, _ = normalised(parts)
    block = oracle.law(lambda s: singletons_squared(Profile.from_sample(s)), n, atoms)
    expected = Counter()
    for values in product(block, repeat=blocks):
        expected[sorted(values)[blocks // 2]] += np.prod([block[value] for value in values])
    median = Risk(Distribution(atoms), n, singletons_squared, lambda _: 2).median(blocks)
    assert median.law == sorted(expected.items())
    assert median.bias == sum(p * (value - 2) for value, p in expected.items())
    assert median.failure_probability(0).lower == 1 - expected[2]


def test_median_under_an_algebraic_distribution():
    share = 1 / sympy.sqrt(2)
    block = Risk(Distribution([share, 1 - share]), 2, sml_plugin(SupportSize()))
    miss = share**2 + (1 - share) ** 2
    failure = block.median(3).failure_probability(0).upper
    assert sympy.expand(sympy.S(failure) - miss**2 * (3 - 2 * miss)) == 0


@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("estimator", [singletons_squared, *LINEAR.values()])
def test_bounded_difference_equals_brute_force(estimator, n, size):
    values = {c: float(estimator(Profile(c))) for c in oracle.partitions(n)}
    expected = max(
        values[oracle.counts_of((a, *rest))] - values[oracle.counts_of((b, *rest))]
        for rest in product(range(size), repeat=n - 1)
        for a, b in product(range(size), repeat=2)
    )
    assert float(bounded_difference(estimator, n, size)) == pytest.approx(expected, abs=1e-12)


def test_mcdiarmid_bound_has_its_formula():
    risk = Risk(Distribution.uniform(3), 60, sml_plugin(DistanceToUniformity(3)))
    assert risk.bounded_difference == Fraction(2, 60)
    expected = 2 * np.exp(-2 * (0.5 - float(risk.bias)) ** 2 / (60 * (2 / 60) ** 2))
    assert float(risk.mcdiarmid_bound(0.5)) == pytest.approx(expected)
    assert risk.failure_probability(0.5).upper < risk.mcdiarmid_bound(0.5) < 1
    assert risk.mcdiarmid_bound(0.1) == 1
    assert float(mcdiarmid_bound(10, "1/10", "-1/10", 0.9)) == pytest.approx(2 * np.exp(-12.8))


def test_worst_case_and_least_n_equal_brute_force():
    family, estimator = grid(3, 4), sml_plugin(SupportSize())

    def failure(distribution, n):
        atoms = list(map(fraction, distribution.probabilities))
        return oracle.law(lambda s: len(set(s)) < len(atoms), n, atoms)[True]

    worst = WorstCase(family, 5, estimator)
    hardest = Distribution(["1/2", "1/4", "1/4"])
    assert worst.failure_probability(0.5) == ((failure(hardest, 5),) * 2, hardest)
    assert worst.absolute_bias.distribution == worst.mean_squared_error.distribution == hardest
    least = next(n for n in range(1, 9) if all(failure(p, n) < 0.3 for p in family))
    assert sample_complexity(family, estimator, 0.5, 0.3) == (least, least, True)
    assert sample_complexity(family, estimator, 0.5, 0.3, max_n=3) == (None, 4, True)


def test_pml_risk_is_proven_inside_the_atlas():
    # On three symbols, the PML of 3 is one atom, of 2,1 uniform on 2, and of 1,1,1 uniform on 3.
    risk = Risk(Distribution.uniform(3), 3, pml_plugin(SupportSize(), 3))
    assert risk.law == [(1, Fraction(1, 9)), (2, Fraction(2, 3)), (3, Fraction(2, 9))]
    assert risk.best_known == {}


def test_an_unproved_pml_is_reported(monkeypatch):
    from dataclasses import replace

    from pmlexact import pml
    from pmlexact.estimation import estimators

    def solve(profile, max_support):
        status = "best_known" if profile.symbols == 2 else "proven"
        return replace(pml(profile, max_support), status=status)

    monkeypatch.setattr(estimators, "_solve", solve)
    estimator = pml_plugin(Entropy(), 3)
    assert Risk(Distribution.uniform(3), 3, estimator).best_known == {
        Profile([2, 1]): Fraction(2, 3)
    }
    assert not sample_complexity(Distribution.uniform(3), estimator, 1, 0.2).proven


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Risk(Distribution([0.5], 0.5), 3, LINEAR["sml entropy"]), "infinite"),
        (lambda: Risk(zipf(3), 3, singletons_squared), "pass a target"),
        (lambda: Risk(zipf(3), 0, LINEAR["sml entropy"]), "at least 1"),
        (lambda: Risk(zipf(5), 9, pml_plugin(Entropy(), 3)), "at most 3 symbols"),
        (lambda: Risk(zipf(3), 2, lambda p: float("nan"), Entropy()).bias, "on the profile 2"),
        (lambda: Risk(zipf(3), 2, LINEAR["sml entropy"]).failure_probability(-1), "negative"),
        (lambda: Risk(zipf(3), 2, LINEAR["sml entropy"]).median(4), "odd"),
        (lambda: WorstCase([], 2, LINEAR["sml entropy"]), "no distributions"),
        (lambda: mcdiarmid_bound(-10, 1, 0, 1), "at least 1"),
        (lambda: mcdiarmid_bound(10, -1, 0, 1), "negative"),
    ],
)
def test_unusable_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Risk(zipf(3), 10**9, LINEAR["sml entropy"]),
        lambda: Risk(zipf(100), 100, LINEAR["sml entropy"]).failure_probability(1),
        lambda: Risk(zipf(10), 40, pml_plugin(Entropy(), 10)).bias,
        lambda: Risk(zipf(3), 9, LINEAR["sml entropy"]).median(10**6 + 1),
        lambda: bounded_difference(singletons_squared, 100),
        lambda: sample_complexity(zipf(3), LINEAR["sml entropy"], "1e-999999", 0.1),
        lambda: zipf(10**9),
        lambda: grid(50, 1000),
    ],
)
def test_oversized_input_is_refused(make):
    with pytest.raises(LimitError, match="limit"):
        make()
