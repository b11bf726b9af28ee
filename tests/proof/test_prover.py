"""The search finds proofs from nothing, corrects its candidate, and is honest when it stops."""

import math
from functools import partial

import pytest

from pmlexact import Distribution, InputError, LimitError, Profile, optimize, pml, profiles, solve
from pmlexact.numbers import enclose
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.families.finding import find
from pmlexact.proof.verifier import verify
from pmlexact.solve import QUICK_WORK
from pmlexact.support.stopping import clock
from tests.proof.forgeries import genuine

prove = partial(solve.prove, by_cases=True)


def certify(goal, deadline=math.inf, work=math.inf):
    """A proof by cases that starts from the goal's own distribution."""
    return solve._by_cases(goal, optimize.FULL_EFFORT, deadline, work, None)


def are_equal(first, second):
    """For distributions of which either may be known only by its digits."""
    pairs = list(zip(first.levels, second.levels, strict=True))
    masses = [(a.probability, b.probability) for a, b in pairs]
    masses.append((first.continuous_mass, second.continuous_mass))
    return all(a.count == b.count for a, b in pairs) and all(
        enclose(a, 200).overlaps(enclose(b, 200)) for a, b in masses
    )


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
        ("2,1^12", 50, Distribution.uniform(50)),
        ("2,1,1", 10**30, Distribution.uniform(5)),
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
        certify(Certificate(profile, None, best.distribution), work=QUICK_WORK) for _ in "12"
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


@pytest.mark.parametrize("n", range(2, 9))
def test_the_families_agree_with_proofs_by_cases(n):
    compared = 0
    for profile in profiles(n):
        for limit in (None, profile.symbols, profile.symbols + 2):
            by_family = solve.prove(profile, limit) if find(profile, limit, math.inf) else None
            if by_family and Certificate.from_bytes(by_family.certificate).family:
                by_cases = verify(genuine(str(profile), limit))
                assert Certificate.from_bytes(by_cases.certificate).family is None
                assert (by_family.status, by_family.unique) == (by_cases.status, by_cases.unique)
                assert are_equal(by_family.distribution, by_cases.distribution), (profile, limit)
                compared += 1
    assert compared >= n


# The search does not finish on these in a time that suits a test (docs/certificates.md).
TOO_FLAT = {("3,2,1^4", 20), ("3,2,1^4", 1000), ("3,2,1^5", 20)}


def assert_proved_on_at_most(profile, limit):
    solution, unrestricted = solve.prove(profile, limit, time_limit=120), pml(profile)
    assert (solution.status, solution.max_support) == ("proven", limit), profile
    assert solution.distribution.support_size() <= limit
    if unrestricted.distribution.support_size() <= limit:
        assert are_equal(solution.distribution, unrestricted.distribution)
    else:
        assert solution.value < unrestricted.value


@pytest.mark.parametrize(
    ("text", "limit"), [("3,1^7", 20), ("3,1^4", 1000), ("5,2,1,1", 20), ("3,2,1,1", 1000)]
)
def test_a_large_alphabet(text, limit):
    assert_proved_on_at_most(Profile.parse(text), limit)


@pytest.mark.slow
@pytest.mark.parametrize("limit", [20, 1000])
@pytest.mark.parametrize("n", range(2, 11))
def test_every_small_profile_on_a_large_alphabet(n, limit):
    for profile in profiles(n):
        if (str(profile), limit) not in TOO_FLAT:
            assert_proved_on_at_most(profile, limit)


@pytest.mark.parametrize("text", ["16,9,4,1", "20,4,1,1"])  # in a family, and in none
def test_solve_proves_easy_profiles_beyond_the_atlas(text):
    solution = pml(Profile.parse(text))
    assert solution.status == verify(solution.certificate).status == "proven"


def test_limits():
    with pytest.raises(LimitError, match="n is 33, past the limit of 32"):
        prove(Profile.parse("30,3"))
    with pytest.raises(LimitError, match="maximum support that binds is 2,000,000, past"):
        prove(Profile.parse("3,1,1"), 2_000_000)
    with pytest.raises(InputError, match="time limit"):
        prove(Profile.parse("2,1"), time_limit=0)
