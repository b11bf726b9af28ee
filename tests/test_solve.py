import json
import random

import numpy as np
import pytest
import sympy

from pmlexact import Distribution, InputError, Profile, decimal, pml
from pmlexact.likelihood.probability import probability_value


def zipf_sample(draws, symbols):
    weights = [1 / rank for rank in range(1, symbols + 1)]
    return Profile.from_sample(random.Random(1).choices(range(symbols), weights, k=draws))


def test_the_first_examples():
    result = pml(Profile.from_sample("abac"))
    assert result.distribution == Distribution.uniform(5)
    assert result.probability == sympy.Rational(72, 125)
    assert pml([3, 1, 1]).distribution == Distribution(["3/5"], continuous_mass="2/5")
    assert pml([1, 1, 1]).distribution == Distribution([], continuous_mass=1)
    assert pml([4, 2, 1]).distribution.levels[0].probability == 1 / sympy.sqrt(7)
    assert pml([2, 1, 1], max_support=4).distribution == Distribution.uniform(4)


def test_a_sample_beyond_the_atlas():
    profile = zipf_sample(60, 40)
    result = pml(profile)
    assert result.stopped != "time_limit"
    assert probability_value(profile, Distribution.empirical(profile)) < result.value
    assert result.value < result.upper_bound < 1
    assert decimal(result.value, 120).startswith(decimal(result.value, 20).partition("e")[0])
    assert json.dumps(result.to_json()) == json.dumps(pml(profile).to_json())


def test_a_time_limit_gives_the_best_so_far_and_says_so():
    result = pml(zipf_sample(150, 100), time_limit=1e-6)
    assert (result.status, result.stopped) == ("best_known", "time_limit")
    assert 0 < result.value < result.upper_bound


def test_long_work_reports_progress():
    labels = set()
    pml(zipf_sample(60, 40), progress=lambda label, done, total: labels.add(label))
    assert "shapes tried" in labels


@pytest.mark.parametrize("limit", [0, -1, float("nan"), "soon"])
def test_a_bad_time_limit_is_refused(limit):
    with pytest.raises(InputError, match="time limit"):
        pml([2, 1], time_limit=limit)


def test_too_small_a_support_is_refused():
    with pytest.raises(InputError, match=r"2 is below the 3"):
        pml([2, 1, 1], max_support=2)


def test_the_host_may_ask_numpy_to_raise():
    with np.errstate(all="raise"):
        assert pml([40, 3, 1, 1, 1]).distribution.levels[0].count == 1
