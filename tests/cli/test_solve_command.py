import re
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import arb, fmpq

from pmlexact import Distribution, Profile, Solution, pml
from pmlexact.cli.rendering import render_solution
from pmlexact.numbers import Enclosed, Formula
from pmlexact.results.plot import figure
from tests.cli.running import refusal, run, run_json

WITH_CONTINUOUS_MASS = Solution(
    Profile([3, 1, 1]), None, Distribution(["3/5"], "2/5"), fmpq(216, 625), fmpq(1, 2)
)


def levels(solution):
    return [(level["count"], level["probability"]["exact"]) for level in solution["levels"]]


def test_abac_is_uniform_on_five():
    solution = run_json("solve", "--sequence", "abac")
    assert (solution["profile"], solution["n"], solution["max_support"]) == ([2, 1, 1], 4, None)
    assert levels(solution) == [(5, "1/5")]
    assert solution["probability"] == {"decimal": "0.576", "exact": "72/125"}
    assert solution["pattern_probability"]["exact"] == "12/125"
    assert solution["unseen_symbols"]["exact"] == "2"


def test_an_irrational_optimum_is_exact():
    largest = run_json("solve", "4,2,1", "--digits", 40)["levels"][0]["probability"]
    assert largest["polynomial"] == ["7", "0", "-1"]
    digits = Fraction(largest["decimal"])
    assert 7 * digits**2 < 1 < 7 * (digits + Fraction(1, 10**40)) ** 2
    assert "sqrt(7)/7 = 0.37796447300922722..." in run("solve", "4,2,1").stdout


def test_continuous_mass():
    solution = run_json("solve", "3,1,1")
    assert (levels(solution), solution["continuous_mass"]["exact"]) == ([(1, "3/5")], "2/5")
    entropy = solution["plug_in"][0]
    assert (entropy["name"], entropy["unit"]) == ("entropy", "bits")
    assert entropy["pml"] == solution["unseen_symbols"] == {"infinite": True}
    assert "all continuous mass" in run("solve", "1,1,1").stdout


def test_human_output_sets_pml_beside_sml():
    text = re.sub(" +", " ", run("solve", "1,2,1").stdout)
    for line in (
        "Profile 2,1,1: n = 4, 3 symbols seen",
        "Probability 72/125 = 0.576",
        "Unseen symbols 2",
        "Shannon entropy (bits) 2.32192... 1.5",
        "support size 5 3",
        "L1 distance to uniform on 5 0 0.8",
    ):
        assert line in text.splitlines()
    assert re.search(r"\(nats\) +1\.60943", run("solve", "2,1,1", "--base", "e").stdout)


def test_only_a_proven_solution_is_called_proven():
    text = render_solution(replace(WITH_CONTINUOUS_MASS, stopped="time_limit"))
    assert "not proven; stopped at the time limit; a longer --time-limit" in text
    assert re.search(r"Upper bound +0\.5\n", text)
    assert "PML distribution" not in text
    proven = replace(WITH_CONTINUOUS_MASS, status="proven")
    assert "proven optimal\n" in render_solution(proven)
    assert "proven optimal and unique" in render_solution(replace(proven, unique=True))
    assert "not unique" in render_solution(replace(proven, unique=False))


def test_a_time_limit_gives_the_best_so_far():
    solution = run_json("solve", "30,20,12,7,4,3,2^5,1^14", "--time-limit", 1e-6)
    assert (solution["status"], solution["stopped"]) == ("best_known", "time_limit")
    found, bound = (Fraction(solution[key]["decimal"]) for key in ("probability", "upper_bound"))
    assert 0 < found <= bound


def test_max_support():
    assert levels(run_json("solve", "2,1,1", "--max-support", 4)) == [(4, "1/4")]
    assert re.search(r"\b2\b.*\b3\b", refusal("solve", "2,1,1", "--max-support", 2))


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_plot_formats(tmp_path, name, start):
    assert run_json("solve", "3,1,1", "--plot", tmp_path / name)["n"] == 5
    assert [path.read_bytes()[: len(start)] for path in tmp_path.iterdir()] == [start]


def test_plot_shows_both_distributions():
    atoms, bar = figure(WITH_CONTINUOUS_MASS).axes
    empirical, pml = (patch.get_data() for patch in atoms.patches)
    assert (list(empirical.values), list(empirical.edges)) == ([0.6, 0.2], [0.5, 1.5, 3.5])
    assert (list(pml.values), list(pml.edges)) == ([0.6], [0.5, 1.5])
    assert bar.patches[0].get_height() == 0.4
    [axes] = figure(replace(WITH_CONTINUOUS_MASS, distribution=Distribution.uniform(10**9))).axes
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")


def test_a_failed_solve_leaves_the_old_plot(tmp_path):
    old = tmp_path / "old.png"
    old.write_text("precious")
    refusal("solve", "2,1,1", "--max-support", 2, "--plot", old)
    assert old.read_text() == "precious"
    assert ".png" in refusal("solve", "2,1", "--plot", tmp_path / "data.csv")
    assert "folder" in refusal("solve", "2,1", "--plot", tmp_path / "missing" / "a.png")
    assert list(tmp_path.iterdir()) == [old]


@pytest.mark.parametrize(
    "option", ["--time-limit=0", "--time-limit=nan", "--digits=0", "--digits=1000000000"]
)
def test_bad_options_are_named(option):
    assert option.split("=")[0] in refusal("solve", "2,1", option)


def test_inputs_past_the_limits_get_the_cost_and_a_way_out():
    book = "".join(f"word{rank},{80_000 // rank}\n" for rank in range(1, 20_001))
    assert re.search("limit.*subsample", refusal("solve", "--counts", "-", stdin=book))
    assert re.search("limit.*subsample", refusal("solve", "1000000000,1"))
    assert re.search("limit.*subsample", refusal("solve", "--fingerprint", "-", stdin="1 1e9"))


def test_a_short_proof_attempt_says_how_to_get_a_longer_one():
    stopped = replace(pml([2, 1, 1]), status="best_known", stopped="node_budget")
    assert "--time-limit" in render_solution(stopped)
    assert "--time-limit" not in render_solution(replace(stopped, stopped="size_limit"))


def test_a_large_solution_is_short_and_shows_its_logarithm():
    text = run("solve", "25^25,10^30,9^40,3^20,2^30,1^60").stdout
    assert re.search(r"Its natural log +-171\.038157", text)
    assert re.search(r"25 atoms of +0\.0170646\.\.\.\n", text)


def test_a_probability_with_no_known_digit_is_given_by_its_bounds():
    wide = Formula(arb.exp, Enclosed(arb(-500, 30)))
    text = render_solution(replace(WITH_CONTINUOUS_MASS, value=wide))
    assert re.search(r"between exp\(-530\.[01]\) and exp\(-4(70\.0|69\.9)\)", text)


@pytest.mark.slow
def test_more_digits_than_the_walk_has_come_from_a_sum():
    profile = "25^25,10^30,9^40,3^20,2^30,1^60"
    usual, more = (run_json("solve", profile, "--digits", d)["log_probability"] for d in (17, 40))
    assert more["decimal"].startswith(usual["decimal"]) and len(more["decimal"]) == 42


def test_singletons_past_the_provers_limit_are_all_continuous_mass():
    solution = run_json("solve", "1^170000")
    assert (solution["status"], solution["levels"]) == ("proven", [])
    assert solution["continuous_mass"]["exact"] == "1"


def test_a_time_limit_too_large_for_a_float_is_no_limit():
    assert pml([2, 1], time_limit=10**400).status == "proven"
