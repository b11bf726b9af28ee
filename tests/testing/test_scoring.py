"""Scores against brute force, and answers as real implementations give them."""

import json
import math
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest

import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, Profile, pml
from pmlexact.likelihood.probability import exact_probability
from pmlexact.testing import grade
from pmlexact.testing.grader.answer import Answer
from pmlexact.testing.grader.likelihood import FEW_LEVELS, Likelihood
from pmlexact.testing.grader.report import Report
from pmlexact.testing.grader.scoring import judge, least_ratio
from pmlexact.testing.strategies import distributions, profiles
from tests import oracle


def graded(counts, probabilities, max_support=None, **options):
    answer = {"profile": counts, "probabilities": probabilities, "max_support": max_support}
    report = grade([answer], **options)
    json.dumps(report.to_json(), allow_nan=False)
    return report.cases[0]


def fraction(number):
    return Fraction(int(number.p), int(number.q))


def test_uniform_on_four_loses_to_uniform_on_five():
    result = graded([2, 2, 2, 1], [0.25] * 4)
    assert (result.verdict, result.cause) == ("fail", "inaccurate")
    assert result.ratio == pytest.approx((24 / 4**7) / (120 / 5**7), rel=1e-15)
    assert result.score.nats_lost == pytest.approx(-math.log(result.ratio))
    assert result.score.sorted_l1 == pytest.approx(0.4)
    assert "ratio 0.9537" in str(result)
    assert result.to_json()["better"]["description"] == "uniform on 5"


@given(profiles(max_n=5), distributions(max_levels=2, max_count=2))
def test_ratio_is_that_of_brute_force(profile, distribution):
    atoms = [fraction(p) for p in distribution.probabilities]
    readings = [(atoms, 1 - sum(atoms))]
    if sum(atoms) >= Fraction(999, 1000):
        readings.append(([p / sum(atoms) for p in atoms], 0))
    best = max(oracle.profile_law(profile.n, *r).get(profile.counts, 0) for r in readings)
    ratio = graded(profile, atoms).ratio
    assert ratio == pytest.approx(float(best) / float(pml(profile).value), rel=1e-14)


@pytest.mark.parametrize(
    "probabilities",
    [
        [0, 0.2, 0.2, -0.0, 0.2, 0.2, 0.2, 0.0],
        np.full(5, 0.2),
        np.full((5, 1), 0.2, dtype=np.float32),
        np.full((1, 5), 0.2),
        list(np.full(5, 0.2)),
        (Fraction(1, 5),) * 5,
        [Fraction(np.int64(1), np.int64(5))] * 5,
        ["1/5"] * 5,
        [sympy.Rational(1, 5)] * 5,
        dict.fromkeys("abcde", 0.2),
        Distribution.uniform(5),
        [0.2002] * 5,
        [0.1998] * 5,
    ],
    ids=lambda probabilities: type(probabilities).__name__,
)
def test_any_form_of_the_optimum_has_ratio_one(probabilities):
    result = graded([2, 1, 1], probabilities, min_ratio=1)
    assert (result.verdict, result.ratio, result.score.support) == ("pass", 1, 5)
    assert grade(lambda _: probabilities, cases=[{"profile": [2, 1, 1]}]).cases[0].ratio == 1


@given(profiles(max_n=6), distributions(max_levels=3, continuous=False))
def test_the_sorted_distance_matches_atoms_by_rank(profile, distribution):
    best = pml(profile).distribution
    pairs = zip_longest(distribution.probabilities, best.probabilities, fillvalue=0)
    distance = sum(abs(float(p) - float(q)) for p, q in pairs) + float(best.continuous_mass)
    assert graded(profile, distribution).score.sorted_l1 == pytest.approx(distance)


def test_missing_mass_is_continuous():
    assert graded([1, 1, 1], []).ratio == 1
    assert graded([3, 1, 1], 0.6, tolerance=0).verdict == "pass"
    assert graded([3, 1, 1], [0.6]).to_json()["support"] == {"infinite": True}


def test_the_better_reading_of_a_rounded_sum_counts():
    renormalised, kept = graded([2, 1], [0.4999] * 2), graded([1, 1], [0.4999] * 2)
    assert (renormalised.ratio, renormalised.score.renormalised) == (1, True)
    assert "renormalised from a sum of 0.9998" in str(renormalised)
    assert (kept.ratio, kept.score.renormalised) == (pytest.approx(1 - 2 * 0.4999**2), False)
    assert not graded([2, 1], [0.4994] * 2).score.renormalised


@given(profiles(max_n=8), st.floats(0, 0.00099))
def test_a_rounding_excess_earns_nothing(profile, excess):
    atoms = [count / profile.n for count in profile.counts]
    inflated = graded(profile, [p * (1 + excess) for p in atoms])
    assert inflated.ratio <= 1
    assert inflated.ratio == pytest.approx(graded(profile, atoms).ratio, rel=1e-12)


@pytest.mark.parametrize(
    ("probabilities", "reason"),
    [
        ([0.5, 0.5, -1e-18], "negative: -1e-18"),
        ([0.5, math.nan], "NaN"),
        ([math.inf], "far above 1"),
        ([2, 1], "far above 1"),
        ([10**400], "far above 1"),
        ([0.5, 0.5011], "sum to 1.0011"),
        ([0.5, None], "None is not a number"),
        (None, "None is not a number"),
        ([True], "True is not a number"),
        ([0.5 + 0j], "not a number"),
        (["__import__('os')"], "not a number"),
        ([[0.25, 0.25], [0.25, 0.25]], "a flat list"),
    ],
)
def test_an_unusable_answer_fails_with_the_reason(probabilities, reason):
    called = grade(lambda _: probabilities, cases=[{"profile": [2, 1]}]).cases[0]
    for result in (graded([2, 1], probabilities), called):
        assert (result.verdict, result.cause, result.ratio) == ("fail", "invalid", None)
        assert reason in result.reason


def test_too_few_atoms_lose_everything():
    document = graded([2, 2, 2], [0.5, 0.5]).to_json()
    assert (document["ratio"], document["nats_lost"]) == (0, {"infinite": True})


def test_a_ratio_below_the_range_of_doubles_keeps_its_nats():
    result = graded([5, 5], [1, 1e-200])
    assert (result.ratio, result.verdict) == (0, "fail")
    assert result.score.nats_lost == pytest.approx(1000 * math.log(10) - 10 * math.log(2))


def test_the_limit_on_the_support_binds_the_answer():
    assert graded([2, 1, 1], [0.25, 0, 0.25, 0.25, 0.25], 4).ratio == 1
    assert graded([2, 1, 1], [0.33333] * 3, 3).ratio == 1
    assert "5 atoms, and at most 4" in graded([2, 1, 1], [0.2] * 5, 4).reason
    assert "no continuous mass" in graded([3, 1, 1], [0.6], 4).reason
    # Read as continuous, the missing 0.001 would beat the optimum on two symbols.
    assert graded([1, 1], [0.4995, 0.4995], 2).score.renormalised


def test_the_threshold_is_exact():
    ratio = Fraction(8, 9)  # of the empirical distribution of 2,1
    answer, hair = ["2/3", "1/3"], Fraction(1, 10**200)
    assert graded([2, 1], answer, min_ratio=ratio).verdict == "pass"
    assert graded([2, 1], answer, min_ratio=ratio + hair).verdict == "fail"
    assert graded([2, 1], [0.5 + 1e-15, 0.5 - 1e-15], tolerance=0).verdict == "fail"


@pytest.mark.parametrize(
    "options", [{"tolerance": -1}, {"min_ratio": 1.5}, {"min_ratio": math.nan}, {"skip": ["x"]}]
)
def test_a_senseless_option_is_refused(options):
    with pytest.raises(InputError):
        graded([1], [1], **options)


def test_an_unproved_optimum_gives_an_interval_and_can_be_beaten():
    profile, four = Profile([2, 1, 1]), Distribution.uniform(4)
    known = replace(
        pml(profile),
        distribution=four,
        value=exact_probability(profile, four),
        upper_bound=fmpq(3, 4),
        status="best_known",
    )
    worse, equal, better = (judge(known, Answer([(1 / k, k)]), least_ratio()) for k in (3, 4, 5))
    assert [r.verdict for r in (worse, equal, better)] == [
        "fail",
        "matches_best_known",
        "beats_best_known",
    ]
    assert equal.score.ratio_interval == (0.75, 1)
    assert (better.ratio, better.score.ratio_to_best_known) == (1, pytest.approx(0.576 / 0.5625))
    assert "BEATS BEST KNOWN 2,1,1" in str(Report([better], "x"))
    assert judge(known, Answer([(0.25, 4)]), fmpq(3, 4)).verdict == "pass"


@given(
    profiles(max_n=12),
    st.lists(st.floats(0, 1) | st.floats(0, 1e-40), min_size=1, max_size=5),
    st.booleans(),
)
def test_bounds_from_doubles_hold_the_exact_likelihood(profile, weights, renormalised):
    many = [0.002 * i for i in range(1, FEW_LEVELS + 2)]
    answer = Answer.of(many + [weight / 10 for weight in weights])
    exact = exact_probability(profile, answer.distribution(renormalised))
    likelihood = Likelihood(profile, answer, renormalised)
    likelihood.refine_for_report()
    assert likelihood.bounds.low.fmpq() <= exact <= likelihood.bounds.high.fmpq()


def test_a_hundred_thousand_distinct_atoms():
    atoms = np.random.default_rng(1).dirichlet(np.ones(100_000))
    squares, cubes = np.sum(atoms**2), np.sum(atoms**3)
    assert graded([2, 1], atoms).ratio == pytest.approx(3 * (squares - cubes) / 0.75, rel=1e-9)
    crowded = graded([3, 1, 1], [0.6, *atoms * 0.4], tolerance=1e-4)
    assert (crowded.verdict, crowded.score.support) == ("pass", 100_001)
    assert graded([1] * 14, [1e-5] * 100_000).ratio == pytest.approx(
        math.perm(100_000, 14) / 100_000**14
    )


def test_a_tie_with_many_atoms_is_still_decided_exactly():
    atoms = [Fraction(i, 210) for i in range(1, 21)]
    ratio = 1 - sum(p * p for p in atoms)
    assert graded([1, 1], atoms, min_ratio=ratio).verdict == "pass"
    assert graded([1, 1], atoms, min_ratio=ratio + Fraction(1, 10**60)).verdict == "fail"
