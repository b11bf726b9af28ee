"""Grading code that computes probabilities."""

import json
import math
import sys
from fractions import Fraction
from itertools import permutations

import pytest

from pmlexact import Distribution, InputError, Profile, profile_probability
from pmlexact.testing import Command, grade_evaluator, vectors
from pmlexact.testing.vectors.cases import probability_cases


def by_definition(counts, atoms):
    """The pattern probability in floats, with no continuous mass."""
    return sum(math.prod(map(pow, chosen, counts)) for chosen in permutations(atoms, len(counts)))


def graded(value, quantity="probability", counts=(2, 1), atoms=(0.5, 0.5), **options):
    answer = {"profile": counts, "probabilities": atoms, quantity: value}
    report = grade_evaluator([answer], quantity, **options)
    json.dumps(report.to_json(), allow_nan=False)
    return report.cases[0]


def test_an_evaluator_without_continuous_mass_fails_only_there():
    report = grade_evaluator(by_definition, "pattern_probability", up_to=6)
    assert report.failed
    assert all("continuous_mass" in result.case.flags for result in report.failures)
    assert grade_evaluator(by_definition, "pattern_probability", up_to=6, skip=["continuous_mass"])


def test_doubles_fail_exactly_the_cases_that_underflow():
    def rounded_once(counts, atoms):
        exact = [Fraction(p) for p in atoms]
        value = profile_probability(counts, Distribution(exact, 1 - sum(exact)))
        return float(Fraction(value.p, value.q) / Profile(counts).pattern_count)

    report = grade_evaluator(rounded_once, "pattern_probability", timeout=60)
    flagged = [case for case in probability_cases() if "underflow" in case.flags]
    assert [result.case for result in report.failures] == flagged
    assert len(flagged) >= 3


def test_a_command_gets_the_counts_and_the_atoms():
    program = (
        "import itertools, math, sys\n"
        "for line in sys.stdin:\n"
        "    counts, atoms = ([float(x) for x in half.split()] for half in line.split(';'))\n"
        "    ways = itertools.permutations(atoms, len(counts))\n"
        "    value = sum(math.prod(map(pow, way, counts)) for way in ways)\n"
        "    print(line.strip(), '=', math.log(value) if value else '-Inf')\n"
    )
    command = Command([sys.executable, "-S", "-c", program])
    report = grade_evaluator(command, "log_pattern_probability", up_to=5, skip="continuous_mass")
    assert (report.passed, report.failed) == (3 * 18, 0)


def test_the_tolerance_is_exact():
    assert graded("0.75000075").verdict == "pass"
    assert graded("0.750000750000000000000000000001").verdict == "fail"
    assert graded(0.6).relative_error == pytest.approx(0.2)
    assert graded(0.75, tolerance=0).verdict == "pass"


def test_a_logarithm_is_judged_by_its_probability():
    assert graded(math.log(0.75), "log_probability").relative_error < 1e-15
    assert graded(math.log(0.6), "log_probability").relative_error == pytest.approx(0.2)
    assert graded(0.0, "log_probability", [1], tolerance=0).verdict == "pass"
    for wild in (1e300, -1e300, -math.inf):
        assert graded(wild, "log_probability").verdict == "fail"


def test_zero_must_be_zero():
    assert graded(0, counts=[1, 1, 1]).verdict == "pass"
    assert graded(1e-300, counts=[1, 1, 1]).verdict == "fail"
    assert graded(None, "log_probability", [1, 1, 1]).verdict == "pass"
    assert graded(-800, "log_probability", [1, 1, 1]).verdict == "fail"
    assert graded(0, counts=[1] * 4, atoms=[1 / 3] * 3).verdict == "pass"


@pytest.mark.parametrize("value", [math.nan, math.inf, -0.75, None, [0.75, 0.75], "x"])
def test_an_unusable_value_fails(value):
    assert graded(value).cause == "invalid"


def test_a_file_keeps_values_below_the_range_of_doubles():
    line = b'{"profile": [100], "probabilities": [1e-5], "probability": 1e-500}'
    assert grade_evaluator(line, tolerance=0)


def test_a_question_that_is_no_distribution_is_refused():
    with pytest.raises(InputError, match=r"case 1: the probabilities sum to 1\.1"):
        graded(0.75, atoms=[0.5, 0.6])


@pytest.mark.parametrize("quantity", ["probability", "log_pattern_probability"])
def test_the_vectors_pass(quantity):
    document = vectors("probabilities")
    report = grade_evaluator(json.dumps(document).encode(), quantity, tolerance=1e-15)
    assert (report.passed, report.failed) == (document["count"], 0)
