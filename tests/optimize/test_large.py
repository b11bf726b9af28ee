"""The solver on samples too large for the exact search."""

import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

from pmlexact import Distribution, InputError, LimitError, Profile, pml
from pmlexact.likelihood import enclosure
from pmlexact.likelihood.enclosure import log_probability_bounds
from pmlexact.numbers import enclose
from pmlexact.optimize import check_size, rounded, search, searching
from tests.optimize.mixture_search import best_log_probability
from tests.samples import sample

COTTONTAIL = Profile.parse("7,6,6,4^6,3^8,2^16,1^43")


def log_probability(profile, distribution):
    return log_probability_bounds(profile, distribution, 1e-11)[0]


@pytest.mark.parametrize(
    ("text", "max_support"),
    [
        ("9,8,7^4,6^11,5^12,4^21,3^8,2^9,1^3", None),  # one unseen atom
        ("10,8,8,6^7,5^10,4^10,3^8,2^7,1^4", None),  # none
        ("7,5,4^9,3^14,2^21,1^68", 117),  # one atom stands apart
        ("18,14,14,13,11,10,9^3,8,7,6,6,5,5,4^4,3^8,2^5,1^6", None),  # one small atom
        ("12,3,2^5,1^40", None),
        ("36000,18000,12000,9000,7000,6000,5000,4000", None),
    ],
)
def test_it_matches_the_exact_search_where_both_can_run(monkeypatch, text, max_support):
    profile, found = Profile.parse(text), []
    for small in (True, False):
        monkeypatch.setattr(searching, "is_small", lambda _, small=small: small)
        found.append(log_probability(profile, rounded(search(profile, max_support))))
    assert found[1] == pytest.approx(found[0], abs=1e-7)


def test_cottontail_reaches_what_the_exact_search_does_in_many_seconds():
    result = pml(COTTONTAIL)
    assert [level.count for level in result.distribution.levels] == [9, 48, 181]
    assert float(result.log_value) > -10.44490406033 and result.stopped is None


# At this size the other search takes minutes on the remaining laws, as its shapes have many levels.
QUICK_TO_RIVAL = ("uniform", "steps", "zipf", "flat zipf")


@pytest.mark.parametrize(
    ("law", "draws", "size", "spare"),
    [
        ("lognormal", 500, 300, None),
        ("geometric", 600, 200, 10),
        *(pytest.param(law, 1000, 250, None, marks=pytest.mark.slow) for law in QUICK_TO_RIVAL),
    ],
)
def test_a_separately_written_search_does_no_better(law, draws, size, spare):
    profile = sample(law, draws, size)
    limit = spare and profile.symbols + spare
    result = pml(profile, limit)
    theirs = best_log_probability(profile, 150 if draws >= 1000 else 40, limit)
    assert theirs - 1e-6 <= float(result.log_value) < theirs + 5
    assert result.distribution.support_size() <= (limit or math.inf)


def test_a_large_solution_is_narrow_repeatable_and_below_its_bound():
    profile, labels = sample("flat zipf", 2000, 1500), set()
    with np.errstate(all="raise"):
        result = pml(profile, progress=lambda label, done, total: labels.add(label))
    assert labels >= {"shapes tried", "symbols placed"}
    assert (result.status, result.stopped) == ("best_known", None)
    assert enclose(result.log_value, 64).rad() < 5e-7
    assert result.value < result.upper_bound < 1
    text = json.dumps(result.to_json())
    assert text == json.dumps(pml(profile).to_json())
    assert text == json.dumps(pickle.loads(pickle.dumps(result)).to_json())


def test_a_huge_limit_on_the_support_stands_in_for_continuous_mass():
    profile = Profile.parse("30,20,9,8,1^300")
    free, limited = pml(profile), pml(profile, 10**30)
    assert free.distribution.has_continuous_mass
    assert limited.distribution.support_size() <= 10**30
    assert float(limited.log_value) == pytest.approx(float(free.log_value), abs=1e-6)


def test_a_poor_start_is_improved():
    jittered = [count + Fraction(at, 1000) for at, count in enumerate(COTTONTAIL.counts)]
    for start in (Distribution.from_weights(jittered), [1], Distribution([], 1)):
        assert float(pml(COTTONTAIL, start=start).log_value) > -10.444905


@pytest.mark.parametrize("profile", [COTTONTAIL, Profile.parse("30,20,12,7,4,3,2^5,1^14")])
def test_a_good_start_survives_a_search_with_no_time(profile):
    best = pml(profile)
    again = pml(profile, time_limit=1e-9, start=best.distribution)
    assert not again.value < best.value * (1 - Fraction(1, 10**18))


def test_a_start_outside_the_class_is_refused():
    with pytest.raises(InputError, match="300 atoms"):
        pml(COTTONTAIL, 100, start=Distribution.uniform(300))


def test_without_a_walk_the_value_is_still_bounded(monkeypatch):
    profile = sample("zipf", 1000, 500)
    monkeypatch.setattr(enclosure, "_FIRST_SECONDS", 0)
    result = pml(profile)
    ball = enclose(result.log_value, 64)
    assert result.stopped == "size_limit" and 0.1 < ball.rad() < 10
    assert ball.contains(log_probability(profile, result.distribution))


def test_a_refusal_advises_a_subsample_that_fits():
    counts = [80_000 // rank for rank in range(1, 20_001)]
    with pytest.raises(LimitError, match="levels") as refusal:
        pml(counts)
    draws = int(str(refusal.value).split("about ")[1].split()[0].replace(",", ""))
    assert draws >= 10_000
    check_size(Profile(np.random.default_rng(0).multivariate_hypergeometric(counts, draws)))
