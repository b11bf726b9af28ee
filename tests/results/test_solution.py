import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
import sympy
from flint import fmpq

import pmlexact
from pmlexact import Distribution, Profile, Solution, pml
from pmlexact.likelihood.probability import exact_probability, probability_value


def solution_of(counts, distribution):
    value = exact_probability(Profile(counts), distribution)
    return Solution(Profile(counts), None, distribution, value, value, "proven", unique=True)


def test_json_has_the_public_fields():
    value = {"decimal": "0.3456", "exact": "216/625"}
    assert solution_of([3, 1, 1], Distribution(["3/5"], "2/5")).to_json() == {
        "profile": [3, 1, 1],
        "n": 5,
        "max_support": None,
        "status": "proven",
        "probability": value,
        "log_probability": {"decimal": "-1.0624732420522364959"},
        "pattern_probability": {"decimal": "0.03456", "exact": "108/3125"},
        "upper_bound": value,
        "levels": [{"count": 1, "probability": {"decimal": "0.6", "exact": "3/5"}}],
        "continuous_mass": {"decimal": "0.4", "exact": "2/5"},
        "unique": True,
        "stopped": None,
    }


def test_an_algebraic_solution():
    root = 1 / sympy.sqrt(7)
    solution = solution_of([4, 2, 1], Distribution([root, (1 - root) / 2, (1 - root) / 2]))
    assert solution.probability == 705 * sympy.sqrt(7) / 1372 - sympy.Rational(15, 14)
    expected = sympy.minimal_polynomial(solution.probability / 105, polys=True).all_coeffs()
    assert solution.to_json()["pattern_probability"]["polynomial"] == list(map(str, expected))
    assert pickle.loads(pickle.dumps(solution)) == solution
    assert "sqrt(7)/7" in solution._repr_html_() and "upper bound" not in solution._repr_html_()
    unproved = replace(solution, status="best_known", upper_bound=fmpq(1, 2))
    assert "best_known" in repr(unproved) and "upper bound" in unproved._repr_html_()


def test_counts_that_doubles_would_damage_are_strings():
    [level] = solution_of([1, 1], Distribution.uniform(2**53 + 1)).to_json()["levels"]
    assert level["count"] == "9007199254740993"


def test_every_public_name_loads():
    assert all(getattr(pmlexact, name).__name__ == name for name in pmlexact.__all__)
    with pytest.raises(AttributeError):
        pmlexact.no_such_name  # noqa: B018


def test_exact_work_needs_no_slow_import():
    script = """
import sys
from pmlexact import Distribution, Profile, Solution
from pmlexact.likelihood.probability import exact_probability, probability_value
print(exact_probability(Profile([2]), Distribution(["1/sqrt(7)"], "1 - 1/sqrt(7)")))
print({"sympy", "numba", "numpy", "matplotlib"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["1/7", "set()"]


def test_a_solution_with_a_computed_probability_pickles():
    profile, distribution = Profile([500_000, 400_000]), Distribution(["1/3", "2/3"])
    value = probability_value(profile, distribution, progress=lambda *_: None)
    solution = Solution(profile, None, distribution, value, fmpq(1))
    assert "exact" not in solution.to_json()["probability"]
    assert pickle.loads(pickle.dumps(solution)).to_json() == solution.to_json()
    assert str(pickle.loads(pickle.dumps(solution.probability))) == str(value)


def test_the_logarithm_and_the_picture():
    solution = pml(Profile([3, 1, 1]))
    assert solution.log_probability == sympy.log(216) - sympy.log(625) == solution.log_value
    assert "profile 3,1,1 (n = 5)" in solution.plot().get_suptitle()


def test_a_long_profile_is_shortened_in_the_title():
    long = replace(pml(Profile([3, 1, 1])), profile=Profile([*range(100, 0, -1), 1, 1]))
    assert repr(long).startswith(
        "<PML of 100,99,98,97,96,95,94,93,92,...,12,11,10,9,8,7,6,5,4,3,2,1^3 ("
    )
