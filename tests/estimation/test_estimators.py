from fractions import Fraction
from math import comb, log, log2

import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from pmlexact import Distribution, InputError, Profile
from pmlexact.estimation import (
    DistanceToUniformity,
    Entropy,
    Risk,
    SupportCoverage,
    SupportSize,
    best_polynomial,
    good_toulmin,
    miller_madow,
    pml_plugin,
    sml_plugin,
    zipf,
)
from pmlexact.estimation.binomial import binomial_tail
from pmlexact.estimation.polynomials import least_on_interval
from pmlexact.estimation.remez import TOLERANCE, EntropyCurve, KinkCurve, best_approximation

samples = st.lists(st.integers(1, 9), min_size=1, max_size=6).map(Profile)


@given(samples)
def test_plugins_are_the_properties_of_the_empirical_distribution(profile):
    shares = [Fraction(count, profile.n) for count in profile.counts]
    entropy = -sum(p * log2(p) for p in shares)
    distance = sum(abs(p - Fraction(1, 8)) for p in shares + [0] * (8 - len(shares)))
    assert float(sml_plugin(Entropy())(profile)) == pytest.approx(entropy)
    assert sml_plugin(Entropy())(profile) == Entropy()(Distribution.empirical(profile))
    assert sml_plugin(SupportSize())(profile) == len(shares)
    assert sml_plugin(SupportCoverage(5))(profile) == sum(1 - (1 - p) ** 5 for p in shares)
    assert sml_plugin(DistanceToUniformity(8))(profile) == distance
    assert sml_plugin(lambda p: p.levels[0].probability)(profile) == shares[0]
    correction = (len(shares) - 1) / (2 * profile.n * log(2))
    assert float(miller_madow(Entropy())(profile)) == pytest.approx(entropy + correction)


def test_pml_plugins():
    abac = Profile.from_sample("abac")
    assert pml_plugin(SupportSize(), 6)(abac) == 5
    assert sympy.S(pml_plugin(Entropy("e"), 3)(abac)) == sympy.log(3)
    assert pml_plugin(DistanceToUniformity(6))(abac) == Fraction(1, 3)
    assert pml_plugin(SupportCoverage(9))(Profile([1, 1, 1])) == 9
    with pytest.raises(InputError, match="needs max_support"):
        pml_plugin(Entropy())


def test_good_toulmin():
    profile = Profile([3, 2, 1, 1, 1])
    assert good_toulmin(SupportCoverage(8))(profile) == 5
    assert good_toulmin(SupportCoverage(16))(profile) == 5 + 3 - 1 + 1
    # t = 3 gives two trials of chance 1/4.
    assert good_toulmin(SupportCoverage(32))(profile) == 5 + Fraction(3 * 3 * 7 - 9, 16)


@given(st.integers(0, 12), st.fractions(0, 1, max_denominator=9), st.integers(0, 13))
def test_binomial_tail(trials, p, least):
    terms = (comb(trials, j) * p**j * (1 - p) ** (trials - j) for j in range(least, trials + 1))
    assert str(binomial_tail(trials, fmpq(p.numerator, p.denominator), least)) == str(sum(terms))


CURVES = [
    (EntropyCurve(), lambda x: -x * np.log(np.where(x > 0, x, 1))),
    (KinkCurve(fmpq(1, 2)), lambda x: abs(x - 0.5)),
    (KinkCurve(fmpq(1, 50)), lambda x: abs(x - 0.02)),
]


@pytest.mark.parametrize("degree", [1, 2, 3, 6, 9])
@pytest.mark.parametrize(("curve", "function"), CURVES)
def test_remez_equioscillates_and_matches_a_linear_programme(curve, function, degree):
    best = best_approximation(curve, degree)
    assert 0 <= best.error - best.floor <= TOLERANCE
    errors = [function(float(x)) - float(best.polynomial(x)) for x in best.alternation]
    swings = np.array(errors) * (-1) ** np.arange(degree + 2) * np.sign(errors[0])
    assert swings == pytest.approx(float(best.error), rel=1e-9)
    points = np.append(np.linspace(0, 1, 1501) ** 2, [0.02, 0.5])
    basis = np.polynomial.chebyshev.chebvander(2 * points - 1, degree)
    rows = np.hstack([np.vstack([basis, -basis]), -np.ones((2 * len(points), 1))])
    limits = np.concatenate([function(points), -function(points)])
    least = linprog([0] * (degree + 1) + [1], rows, limits, bounds=(None, None)).fun
    assert least == pytest.approx(float(best.error), rel=1e-3)


def test_remez_finds_a_classical_optimum():
    best = best_approximation(KinkCurve(fmpq(1, 2)), 2)
    assert best.floor <= fmpq(1, 16) <= best.error
    assert list(map(float, best.polynomial.coeffs())) == [9 / 16, -2, 2]


def test_support_polynomial_equioscillates():
    polynomial = least_on_interval(3, fmpq(1), fmpq(5))
    assert polynomial(0) == 1
    assert [polynomial(x) * 9 for x in (1, 2, 4, 5)] == [1, -1, 1, -1]


def test_support_weights_follow_the_chebyshev_coefficients():
    estimator = best_polynomial(SupportSize(), 100, degree=3, interval=9)
    miss = np.polynomial.Chebyshev.basis(3, [1 / 100, 9 / 30]).convert(
        kind=np.polynomial.Polynomial
    )
    expected = [1 - miss.coef[j] / miss.coef[0] / comb(30, j) for j in (1, 2, 3)] + [1, 1]
    weights = [float(estimator.rule(30).weight(count)) for count in (1, 2, 3, 4, 30)]
    assert weights == pytest.approx(expected)


def test_polynomial_bias_is_the_approximation_error():
    # With the polynomial used at every count, each atom errs by at most the error of Remez.
    estimator = best_polynomial(Entropy("e"), 3, degree=5, interval=8, threshold=8)
    best = best_approximation(EntropyCurve(), 5)
    shares = [fmpq(1, 2), fmpq(1, 2), fmpq(0)]
    risk = Risk(Distribution.uniform(2), 8, estimator)
    assert risk.bias + risk.truth == sum(map(best.polynomial, shares))
    assert abs(risk.bias) < 3 * best.error


@pytest.mark.parametrize("target", [Entropy(), SupportSize(), DistanceToUniformity(300)])
def test_polynomials_beat_the_plugin_on_a_large_alphabet(target):
    for distribution in (Distribution.uniform(300), zipf(300)):
        ours, plain = (
            Risk(distribution, 300, estimator).mean_squared_error
            for estimator in (best_polynomial(target, 300), sml_plugin(target))
        )
        assert ours < plain * 0.6


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: miller_madow(SupportSize()), "estimates entropy, not support size"),
        (lambda: good_toulmin(Entropy()), "estimates support coverage"),
        (lambda: best_polynomial(SupportCoverage(4), 5), "not support coverage"),
        (lambda: best_polynomial(Entropy()), "needs max_support"),
        (lambda: best_polynomial(Entropy(), 5, degree=41), "limit of 40"),
        (lambda: best_polynomial(Entropy(), 5, interval=0), "positive"),
        (lambda: best_polynomial(SupportSize(), 5, threshold=2), "no threshold"),
        (lambda: best_polynomial(DistanceToUniformity(4), 10), "cannot have an alphabet of 10"),
        (lambda: Entropy(1), "above 1"),
    ],
)
def test_unusable_parameters_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
