import re
from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact.numbers import decimal_text, number_text
from tests import oracle
from tests.cli.running import refusal, run, run_json


def probability(*arguments):
    return Fraction(run_json("prob", *arguments)["probability"]["exact"])


@given(st.lists(st.integers(1, 5), min_size=1, max_size=3), st.integers(0, 3), st.data())
def test_prob_equals_brute_force(weights, continuous, data):
    *atoms, mass = (
        Fraction(weight, sum(weights) + continuous) for weight in [*weights, continuous]
    )
    counts = data.draw(st.sampled_from(list(oracle.partitions(4))))
    written, dist = ",".join(map(str, counts)), ",".join(map(str, atoms))
    expected = oracle.profile_law(4, atoms, mass).get(tuple(counts), 0)
    assert probability(written, "--dist", dist, "--continuous", mass) == expected


@pytest.mark.parametrize("dist", ["1/8*8", "0.125*8", "[1/8*7, .125, 0]", "1/8*4 1/8*4"])
def test_ways_to_write_a_distribution(dist):
    assert probability("2,1,1,1", "--dist", dist) == Fraction(525, 1024)


def test_radicals_as_solve_prints_them():
    shown = run("prob", "4,2,1", "--dist", "sqrt(7)/7,(1/2 - sqrt(7)/14)*2").stdout
    assert "705*sqrt(7)/1372 - 15/14 = 0.288" in shown
    assert "too long" not in shown


def test_pattern_probability():
    result = run_json("prob", "--sequence", "1213", "--dist", "1/5*5")
    assert result["pattern_probability"] == {"decimal": "0.096", "exact": "12/125"}


def test_too_few_atoms_give_exactly_zero():
    assert run_json("prob", "2,1,1", "--dist", "1/2*2")["probability"]["exact"] == "0"
    assert probability("1,1,1", "--continuous", 1) == 1


def test_tiny_and_long_probabilities():
    result = run_json("prob", "20000", "--dist", "1/10*10")["probability"]
    assert result == {"decimal": "1e-19999", "exact": "1/1" + "0" * 19999}
    assert "--json" in run("prob", "20000", "--dist", "1/10*10").stdout
    assert f"1/{3**199}\n" in run("prob", "200", "--dist", "1/3*3").stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "--dist"),
        (["--dist", "1/2,1/3"], "5/6"),
        (["--dist", "3/2,-1/2"], "-1/2"),
        (["--dist", "1/0"], "1/0"),
        (["--dist", "1/2*two"], "two"),
        (["--dist", "exit(7)"], "exit(7"),
        (["--dist", "1", "--continuous", "1/2"], "3/2"),
    ],
)
def test_bad_distributions_are_named(arguments, named):
    assert named in refusal("prob", "2,1", *arguments)


def test_poly():
    assert run_json("poly", "2,1", "--support", 2)["polynomial"] == "3*p1^2*p2 + 3*p1*p2^2"
    assert run_json("poly", "2,1", "--power-sums")["polynomial"] == "3*s1*s2 - 3*s3"
    assert run("poly", "2,1", "--latex").stdout.endswith("\n3 s_{1} s_{2} - 3 s_{3}\n")
    assert run_json("poly", "2,1", "--support", 1)["polynomial"] == "0"
    assert "not both" in refusal("poly", "2,1", "--support", 2, "--power-sums")


def test_a_huge_polynomial_is_refused_with_its_size():
    assert re.search("terms.*power sums", refusal("poly", "5,4,3,2,1", "--support", 70))


def test_an_ellipsis_marks_every_cut_number():
    assert decimal_text(fmpq(1, 8), 3) == "0.125"
    assert decimal_text(fmpq(1, 8), 2) == "0.12..."
    assert decimal_text(fmpq(1, 10) + fmpq(1, 10**30), 3) == "0.100..."
    assert decimal_text(12_345_678, 3) == "12345678"
    assert number_text(fmpq(2, 3 * 10**9), 3) == "1/1500000000 = 6.66...e-10"


def test_weights_and_the_logarithm():
    result = run_json("prob", "2,1,1", "--weights", "3,2,1")
    assert result["probability"]["exact"] == "1/3"
    assert result["log_probability"]["decimal"].startswith("-1.0986122886681096")
    assert run_json("prob", "2,1,1", "--dist", "1")["log_probability"]["negative"]


def test_a_large_sample_gets_only_proved_digits():
    arguments = "prob", "9^10,5^100,3^400,2^600,1^900", "--weights", "7*700,2*900,1*2000"
    digits = run_json(*arguments, "--digits", 60)["log_probability"]["decimal"]
    assert 9 < len(digits) < 30 and digits.startswith(
        run_json(*arguments)["log_probability"]["decimal"]
    )


def test_poly_shows_progress(monkeypatch):
    monkeypatch.setattr("pmlexact.cli.output.QUIET_SECONDS", 0)
    assert re.search(r"\d+ of \d+", run("poly", "1^12").stderr)
