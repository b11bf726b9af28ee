import json
import random

import numpy as np
import pytest
import sympy

from pmlexact import Certificate, Distribution, InputError, Profile, decimal, pml, verify
from pmlexact.likelihood.probability import probability_value
from pmlexact.solve import prove
from tests.cli.running import run_json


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
        for text, limit in [("3,2,1^3", None), ("3,1^4", 12), ("20,13", 2), ("2^50,1^900", None)]:
            solution = prove(Profile.parse(text), limit)
            assert solution.status == verify(solution.certificate).status == "proven"
        assert prove([14] + [1] * 14, time_limit=1e-9, by_cases=True).status == "best_known"
        assert np.geterr() == dict.fromkeys(("divide", "over", "under", "invalid"), "raise")


@pytest.mark.parametrize("solver", [pml, prove])
@pytest.mark.parametrize(
    ("text", "counts", "largest"),
    [
        ("2^50,1^900", [9654], 1 / 9654),
        ("3^10,2^20", [34], 1 / 34),
        ("6000,4000", [1, 1], 0.6),
        ("500,300,200", [1, 1, 1], 0.5),
    ],
)
def test_a_family_is_proven_at_any_size(solver, text, counts, largest):
    solution = solver(Profile.parse(text))
    assert (solution.status, solution.unique, solution.stopped) == ("proven", True, None)
    assert [level.count for level in solution.distribution.levels] == counts
    assert float(solution.distribution.levels[0].probability) == pytest.approx(largest)
    assert Certificate.from_bytes(solution.certificate).family is not None
    assert verify(solution.certificate).to_json() == solution.to_json()


def test_only_singletons_are_certain_at_any_size():
    solution = run_json("solve", "1^170000")
    assert (solution["status"], solution["probability"]["exact"]) == ("proven", "1")


@pytest.mark.parametrize("solver", [pml, prove])
@pytest.mark.parametrize("counts", [[3, 2, 1, 1], [20, 13], [12, 4, 1, 1]])
def test_a_time_limit_past_any_float_is_no_limit(solver, counts):
    solution = solver(counts, time_limit=10**400)
    assert (solution.status, solution.stopped) == ("proven", None)
