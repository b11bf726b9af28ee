"""The search finds proofs from nothing, corrects its candidate, and is honest when it stops."""

import pytest

from pmlexact import Distribution, InputError, LimitError, Profile, pml, profiles
from pmlexact.proof.attempt import prove
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.prover import certify
from pmlexact.proof.verifier import verify
from pmlexact.support.stopping import clock


@pytest.mark.parametrize("n", range(1, 8))
def test_every_small_profile_is_proved_afresh(n):
    for profile in profiles(n):
        solution = prove(profile)
        assert (solution.status, solution.unique) == ("proven", n > 1)
        assert solution.upper_bound == solution.value
        assert verify(solution.certificate) == solution


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("6,3", None, Distribution.uniform(2)),
        ("6,3,1^4", None, Distribution(["9/26"] * 2, continuous_mass="4/13")),
        ("3,3,1,1", None, Distribution.uniform(4)),
        ("2,1^12", None, Distribution.uniform(86)),
        ("2,1,1", 3, Distribution.uniform(3)),
        ("2,1,1", 500, Distribution.uniform(5)),
        ("3,2,1,1", 6, Distribution.uniform(5)),
        ("1^3", 7, Distribution.uniform(7)),
        ("1^1000", None, Distribution([], continuous_mass=1)),
        ("1000", 3, Distribution([1])),
    ],
)
def test_hard_and_degenerate_cases(text, limit, expected):
    solution = prove(Profile.parse(text), limit)
    assert (solution.status, solution.distribution) == ("proven", expected)
    assert verify(solution.certificate).max_support == limit


@pytest.mark.parametrize(
    ("text", "limit", "start"),
    [
        ("4,2,1", None, Distribution.uniform(3)),
        ("3,1,1", None, Distribution.uniform(3)),
        ("2,1^12", None, Distribution.uniform(87)),
        ("13,1", None, Distribution(["13/14"], continuous_mass="1/14")),
        ("3,1,1", 4, Distribution.uniform(3)),
    ],
)
def test_a_better_distribution_is_adopted(text, limit, start):
    profile = Profile.parse(text)
    solution = certify(Certificate(profile, limit, start))
    assert solution.status == "proven"
    assert solution.distribution == prove(profile, limit).distribution


def test_a_budget_that_runs_out_leaves_a_certified_gap():
    profile = Profile.parse("4,2,2,1,1")
    best = pml(profile)
    first, second = (
        certify(Certificate(profile, None, best.distribution), quick=True) for _ in "12"
    )
    assert (first.status, first.stopped, first.unique) == ("best_known", "node_budget", None)
    assert best.value < first.upper_bound < best.value * 2
    assert verify(first.certificate).upper_bound == first.upper_bound
    assert first.certificate == second.certificate


@pytest.mark.parametrize("text", ["2,1,1", "14,1^14"])  # the second's first bound is astronomical
def test_a_deadline_in_the_past_proves_nothing(text):
    goal = Certificate(Profile.parse(text), None, Distribution.uniform(15))
    solution = certify(goal, deadline=clock() - 1)
    assert (solution.status, solution.stopped) == ("best_known", "time_limit")
    assert solution.value < solution.upper_bound <= 1


def test_solve_proves_easy_profiles_beyond_the_atlas():
    solution = pml(Profile.parse("16,9,4,1"))
    assert solution.status == verify(solution.certificate).status == "proven"


def test_limits():
    with pytest.raises(LimitError, match="n = 33"):
        prove(Profile.parse("30,3"))
    with pytest.raises(LimitError, match="maximum support of 50"):
        prove(Profile.parse("2,1^12"), 50)
    with pytest.raises(InputError, match="time limit"):
        prove(Profile.parse("2,1"), time_limit=0)
