import pytest
from flint import fmpq

from pmlexact import Certificate, solve, verify
from pmlexact.numbers import DIGITS
from tests.cli.running import refusal, run, run_json


@pytest.mark.parametrize("route", [[], ["--by-cases"]])
@pytest.mark.parametrize(("limit", "exact"), [(None, "72/125"), (4, "9/16"), (50, "72/125")])
def test_the_file_proves_the_printed_solution(tmp_path, limit, exact, route):
    path = tmp_path / "abac.json"
    options = ["--max-support", limit] if limit else []
    solution = run_json(
        "prove", "--sequence", "abac", "-o", path, "--digits", DIGITS, *options, *route
    )
    assert (solution["status"], solution["max_support"]) == ("proven", limit)
    assert solution["probability"]["exact"] == exact
    assert verify(path).to_json() == solution
    assert (Certificate.read(path).family is None) == bool(route)


@pytest.mark.parametrize("text", ["2^50,1^900", "3^10,2^20", "6000,4000", "500,300,200"])
def test_a_family_is_proved_at_any_size(tmp_path, text):
    path = tmp_path / "proof.json"
    solution = run_json("prove", text, "-o", path, "--digits", DIGITS)
    [case] = run_json("verify", path)["cases"]
    assert solution["status"] == case["status"] == run_json("solve", text)["status"] == "proven"
    assert case["probability"]["decimal"] == solution["probability"]["decimal"]


def test_human_output(tmp_path):
    path = tmp_path / "proof.json"
    shown = run("prove", "4,2,1", "-o", path).stdout
    assert "sqrt(7)/7" in shown and "proven optimal and unique" in shown
    assert shown.endswith(f"Wrote {path}, which certifies this optimum.\n")


def test_out_of_time_it_certifies_the_gap(tmp_path):
    path = tmp_path / "gap.json"
    shown = run("prove", "5,3,2,1,1", "-o", path, "--time-limit", 1e-9).stdout
    assert "best known, not proven; stopped at the time limit" in shown
    assert "only the upper bound, not optimality" in shown
    solution = verify(path)
    assert solution.status == "best_known"
    assert solution.value < solution.upper_bound <= fmpq(1)


def test_an_unwritable_output_is_refused_before_the_search(tmp_path, monkeypatch):
    monkeypatch.setattr(solve, "prove", lambda *_: pytest.fail("it searched"))
    (tmp_path / "file").touch()
    assert "cannot write" in refusal("prove", "2,1", "-o", tmp_path / "missing" / "proof.json")
    assert "cannot write" in refusal("prove", "2,1", "-o", tmp_path / "file" / "proof.json")
    assert "directory" in refusal("prove", "2,1", "-o", tmp_path)
    assert "--output" in refusal("prove", "2,1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["30,20,2,1,1"], "past the limit of 32"),
        (["2,1,1", "--max-support", 2], "below the 3 symbols"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, arguments, message):
    path = tmp_path / "proof.json"
    path.write_text("precious")
    assert message in refusal("prove", *arguments, "-o", path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "precious"
