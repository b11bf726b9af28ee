import math
import random

import numpy as np
import pytest

from pmlexact import Profile, profiles
from pmlexact.optimize import Candidate, improve, search
from pmlexact.optimize.newton import objective
from pmlexact.support.stopping import clock
from tests import oracle
from tests.optimize.slow_search import best_log_probability


def shape(candidate):
    return [count for _, count in candidate.levels], candidate.continuous_mass > 0


@pytest.mark.parametrize("text", ["4,2,1", "3,1,1", "3,2,1", "2,2,1"])
def test_the_reported_probability_is_that_of_the_candidate(text):
    profile = Profile.parse(text)
    found = search(profile)
    atoms = [value for value, count in found.levels for _ in range(count)]
    expected = oracle.profile_law(profile.n, atoms, found.continuous_mass)[profile.counts]
    assert math.exp(found.log_probability) == pytest.approx(expected, rel=1e-11)


def test_derivatives_agree_with_differences():
    parts, counts = np.array([5.0, 3, 2, 1, 1, 1]), np.array([1.0, 2, 30])
    masses, step = np.array([4.0, 5, 2.5, 1.5]), 1e-4

    def evaluate(change):
        slope, curvature = np.empty(4), np.empty((4, 4))
        return objective(parts, counts, masses * (1 + change), slope, curvature), slope, curvature

    _, slope, curvature = evaluate(0)
    for at, change in enumerate(np.eye(4) * step):
        (up, slope_up, _), (down, slope_down, _) = evaluate(change), evaluate(-change)
        assert (up - down) / (2 * step) == pytest.approx(slope[at], abs=1e-6)
        difference = slope_up / (1 + change) - slope_down / (1 - change)
        assert difference / (2 * step) == pytest.approx(curvature[at], abs=1e-6)


@pytest.mark.parametrize(
    ("text", "start", "max_support"),
    [
        ("4,2,1", Candidate([(1 / 3, 3)]), None),
        ("2,1^12", Candidate([(0.1, 2)], 0.8), None),
        ("5,3,2,1^3", Candidate([(0.1, 1), (0.3, 1), (0.25, 1), (0.0, 1)], 0.3), None),
        ("3,1,1", Candidate([(0.6, 1)], 0.4), 6),
        ("3,2,1", Candidate([(1.0, 1)]), 3),  # a start with probability 0
    ],
)
def test_improve_leaves_a_poor_start(text, start, max_support):
    profile = Profile.parse(text)
    assert shape(improve(profile, start, max_support)) == shape(search(profile, max_support))


def test_search_is_deterministic_and_reports_progress():
    profile, calls = Profile.parse("6,5,4,3,2^3,1^6"), []
    assert search(profile, progress=lambda *call: calls.append(call)) == search(profile)
    assert [done for _, done, _ in calls] == list(range(1, len(calls) + 1))
    assert calls


def test_a_passed_deadline_still_gives_a_distribution():
    found = search(Profile.parse("6,5,4,3,2^3,1^6"), deadline=clock() - 1)
    assert found.stopped == "time_limit"
    assert sum(value * count for value, count in found.levels) == pytest.approx(1)


@pytest.mark.slow
def test_a_slow_search_never_does_better():
    choose, starts = random.Random(2), np.random.default_rng(2)
    pool = {n: list(profiles(n)) for n in range(8, 31)}
    matched = 0
    for case in range(400):
        profile = choose.choice(pool[choose.randint(8, 30)])
        limit = None if case < 300 else profile.symbols + choose.randrange(6)
        ours = search(profile, limit).log_probability
        theirs = best_log_probability(profile.counts, limit, starts)
        assert theirs <= ours + 1e-11, (profile, limit)
        matched += theirs > ours - 1e-8
    assert matched > 340, "the slow search is too weak to be a check"
