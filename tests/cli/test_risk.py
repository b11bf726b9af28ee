import pytest

from tests.cli.running import refusal, run, run_json


def risk(line):
    return run_json("risk", *line.split())


def test_the_figures_of_a_case_done_by_hand():
    document = risk("--dist 1/2*2 -n 2 --eps 1/2 --law")
    (figures,) = document["risks"]
    assert (document["property"], document["unit"]) == ("entropy", "bits")
    names = ("truth", "bias", "mean_squared_error", "bounded_difference")
    assert [figures[name]["exact"] for name in names] == ["1", "-1/2", "1/2", "1"]
    assert [end["exact"] for end in figures["failure_probability"].values()] == ["1/2", "1/2"]
    assert [row["estimate"]["exact"] for row in figures["law"]] == ["0", "1"]


@pytest.mark.parametrize(
    "choice",
    [
        "--estimator miller-madow --base e",
        "--estimator polynomial --alphabet 9 --degree 3 --interval 4 --threshold 2",
        "--estimator polynomial --property support",
        "--estimator polynomial --property distance",
        "--estimator good-toulmin --property coverage --draws 20",
        "--estimator pml",
        "--estimator pml --property distance",
        "--estimator pml --property coverage --draws 20",
    ],
)
def test_each_estimator_obeys_the_classical_inequalities(choice):
    (figures,) = risk(f"--zipf 3 -n 7 --eps 0.4 {choice}")["risks"]
    bias, squared, bound = (
        float(figures[name]["decimal"])
        for name in ("bias", "mean_squared_error", "mcdiarmid_bound")
    )
    failure = float(figures["failure_probability"]["upper"]["decimal"])
    assert 0 < bias**2 < squared
    assert failure <= min(bound, squared / 0.4**2)
    assert figures["best_known"] == []


def test_the_least_n_over_a_class():
    # Under 3/4, 1/4 a symbol is missed with probability (3/4)^n + (1/4)^n.
    line = "--uniform 2 --dist 3/4,1/4 --property support --eps 0.5 --delta 0.1"
    document = risk(line)
    assert document["n"] == document["least_n"]["at_least"] == 9
    worst = document["worst_case"]["failure_probability"]
    assert worst["value"]["upper"]["exact"] == "4921/65536"
    assert worst["distribution"]["levels"][0]["probability"]["exact"] == "3/4"
    assert "No n below 6 has" in run("risk", *line.split(), "--max-n", 5).stdout


def test_a_median_of_blocks():
    (figures,) = risk("--uniform 2 -n 3 --property support --eps 0 --blocks 3")["risks"]
    assert figures["failure_probability"]["lower"]["exact"] == "5/32"


def test_a_bias_that_is_zero_but_only_enclosed():
    line = "--zipf 60 -n 300 --property coverage --draws 300 --estimator good-toulmin"
    assert risk(line)["risks"][0]["bias"] == {"decimal": "0", "within": "1e-100"}
    assert "0 +/- 1e-100" in run("risk", *line.split()).stdout


def test_a_pml_past_the_atlas_is_flagged(monkeypatch):
    from pmlexact.estimation.estimators import PmlPlugin

    monkeypatch.setattr(PmlPlugin, "is_proven", lambda self, profile: profile.symbols == 1)
    text = run("risk", "--uniform", 2, "-n", 3, "--estimator", "pml").stdout
    assert "only best known for 1 profile, of probability 0.75" in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-n 3", "give a distribution"),
        ("--zipf 3", "give either"),
        ("--zipf 3 --delta 0.1", "give either"),
        ("--zipf 3 -n 4 --eps x", "not a number"),
        ("--zipf 3 --eps 1 --delta 2", "at most 1"),
        ("--zipf 3 -n 4 --property coverage", "needs --draws"),
        ("--zipf 3 -n 4 --degree 2", "are for --estimator polynomial"),
        ("--zipf 3 -n 4 --estimator good-toulmin", "estimates support coverage"),
        ("--zipf 5 -n 9 --estimator pml --alphabet 3", "larger alphabet"),
        ("--dist 1/2 --continuous 1/2 -n 4", "infinite"),
        ("--zipf 100 -n 100 --eps 1", "past the limit"),
        ("--zipf 3 -n 1000000000", "past the limit"),
    ],
)
def test_unusable_input_is_named(line, message):
    assert message in refusal("risk", *line.split())
