import csv
import sys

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


def test_each_of_several_estimators_is_reported():
    line = "--uniform 3 -n 4 --estimator pml --estimator sml"
    singly = [risk(f"--uniform 3 -n 4 --estimator {name}") for name in ("pml", "sml")]
    assert risk(line)["reports"] == singly
    text = run("risk", *line.split()).stdout
    assert "with the PML plug-in" in text and "with the SML plug-in" in text


@pytest.mark.parametrize("sizes", ["2..4", "2-4", "2:4", "4,2,3", "2..4:2,3", "2 -n 3..4"])
def test_a_range_gives_a_table(sizes):
    # Under uniform on 2, one symbol is missed with probability 2^(1 - n).
    text = run(
        "risk", *f"--uniform 2 --property support --estimator sml,pml -n {sizes}".split()
    ).stdout
    bias = text.split("\n\n")[2].splitlines()
    assert [line.split()[:2] for line in bias] == [
        ["Bias"],
        ["n", "SML"],
        ["2", "-0.5"],
        ["3", "-0.25"],
        ["4", "-0.125"],
    ]
    assert text.endswith("Every PML distribution used is proven optimal.\n")


def test_csv_agrees_with_json_and_a_plot_is_written(tmp_path):
    line = "--zipf 3 --uniform 3 -n 3..5 --eps 1/2 --estimator pml,miller-madow"
    result = run("risk", *line.split(), "--csv", "--plot", tmp_path / "risk.png")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    reports = sorted(risk(line)["reports"], key=lambda report: report["n"])
    figures = [each for report in reports for each in report["risks"]]
    assert len(rows) == len(figures) == 12
    for row, each in zip(rows, figures, strict=True):
        for name in ("truth", "bias", "mean_squared_error", "unproved_share"):
            assert row[name] == each[name]["decimal"]
        assert row["failure_probability"] == each["failure_probability"]["upper"]["decimal"]
    assert (tmp_path / "risk.png").read_bytes().startswith(b"\x89PNG")


def test_a_users_estimator(tmp_path, monkeypatch):
    source = "def seen(profile):\n    print('noise')\n    return profile.symbols\n"
    (tmp_path / "my_estimators.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    line = "--zipf 4 -n 5 --property support --estimator my_estimators:seen --estimator sml"
    mine, built_in = risk(line)["reports"]
    assert mine["risks"] == built_in["risks"] and mine["estimator"] == "my_estimators:seen"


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
        ("--zipf 3 -n 2..1000000000", "past the limit"),
        ("--zipf 3 -n 1..5000", "the number of risks"),
        ("--zipf 60 -n 2..52 --eps 1", "profiles in all these risks"),
        ("--uniform 30 -n 2..30 --estimator pml", "past the limit of 1,000"),
        ("--zipf 60 -n 50 --law --digits 10000", "times the number of digits"),
        ("--zipf 2000 -n 5000 --digits 10000", "time in seconds"),
        ("--uniform 2 -n 4000..5000:10", "time in seconds"),
        ("--zipf 3 -n 9..2", "from the least"),
        ("--zipf 3 -n 2:2:10", "FIRST..LAST:STEP"),
        ("--zipf 3 -n 1,000", "without a comma"),
        ("--zipf 3 -n 2..4 --law", "does not fit"),
        ("--zipf 3 -n 2 --csv --json", "not both"),
        ("--zipf 3 -n 2 --plot risk.txt", "end its name"),
        ("--zipf 3 -n 2 --estimator plm", "choose from sml"),
        ("--zipf 3 -n 2 --estimator no_such_module:f", "cannot load"),
        ("--zipf 3 -n 2 --estimator math:sqrt", "fails on the profile 2: TypeError"),
    ],
)
def test_unusable_input_is_named(line, message):
    assert message in refusal("risk", *line.split())
