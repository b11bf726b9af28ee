import json
import re

import pytest

from pmlexact import pml, profiles
from pmlexact.lecture import CLAIM_IDS, Settings
from pmlexact.lecture.claims import median_trick
from tests.cli.running import refusal, run, run_json

RIVALS = {
    "laws": [[0.82, 0.09, 0.09, 0], [0, 0.095, 0, 0.905], [0, 0, "19/200", 0.905]],
    "values": [0, 3, 3],
    "estimates": [0, 0, 0, 3],
}
ILLUSTRATED = {"theorem-4", "lemma-5", "pml-optimality", "sml-suboptimal"}


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims") / "new" / "report"
    claims = run_json("claims", "--report", folder)["claims"]
    return {claim["id"]: claim for claim in claims}, folder


@pytest.fixture
def experiment(tmp_path):
    path = tmp_path / "rivals.json"
    path.write_text(json.dumps(RIVALS))
    return path


def ranges(claim):
    return [check["range"] for check in claim["evidence"]["checks"] if check["passed"]]


def test_all_thirteen_verdicts(default_run):
    claims, _ = default_run
    expected = dict.fromkeys(CLAIM_IDS, "holds") | dict.fromkeys(ILLUSTRATED, "illustrated")
    expected["lemma-3"] = "holds_with_correction"
    assert {name: claim["verdict"] for name, claim in claims.items()} == expected
    assert len(claims) == 13
    assert all(claim["statement"] and ranges(claim) for claim in claims.values())


def test_the_risk_curves_say_which_pmls_are_unproved(default_run):
    claims, _ = default_run
    unproved = sum(pml(p, 6).status != "proven" for n in range(1, 15) for p in profiles(n, 6))
    said = claims["sml-suboptimal"]["evidence"]["observations"][0]
    assert (f"only best known for {unproved} of" if unproved else "proven for all") in said


def test_the_default_ranges_and_the_witness(default_run):
    claims, _ = default_run
    lemma = claims["lemma-3"]
    (refuted,) = [check for check in lemma["evidence"]["checks"] if not check["passed"]]
    assert refuted["counterexample"].startswith("n = 1:")
    assert "at most" in lemma["correction"]
    compared = "every n from 1 to 10,000, and 10^9"
    assert {"every n <= 70", "every profile with n <= 30", compared} <= set(ranges(lemma))
    assert ranges(claims["hardy-ramanujan"]) == [compared] * 2
    assert claims["hardy-ramanujan"]["evidence"]["observations"][0].endswith(" is 4.")


def test_the_report_is_one_self_contained_page(default_run):
    _, folder = default_run
    (path,) = folder.iterdir()
    page = path.read_text(encoding="utf-8")
    assert re.findall(r'<section id="(.*?)"', page) == list(CLAIM_IDS)
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.*?)"', page)
    )
    plots = " ".join(re.findall(r'<img alt="(.*?)"', page))
    assert all(topic in plots for topic in ("p(n) against", "Slack", "squared error"))
    assert "<script" not in page and "<msqrt>" in page
    text = re.sub(r"<(math|style).*?</\1>|<.*?>", " ", page, flags=re.DOTALL)
    assert not re.findall(r"\S*(?:\^|sqrt|\beps\b|\bdelta\b|\bbeta\b|&lt;=)\S*", text)


def test_each_table_is_explained_and_terms_come_first(default_run):
    claims, folder = default_run
    assert all(table["note"] for claim in claims.values() for table in claim["evidence"]["tables"])
    page = (folder / "index.html").read_text(encoding="utf-8")
    for term in ("chain", "slack", "half fail", "approximate PML", "Miller-Madow"):
        assert page.index(f"<dt>{term}</dt>") < page.index(f"<th>{term}</th>")


@pytest.mark.slow
def test_profiles_are_written_out_to_100_on_request():
    (claim,) = run_json("claims", "lemma-3", "--enumerate-to", 100)["claims"]
    assert "every n <= 100" in ranges(claim)


def test_the_help_gives_the_real_ids_and_defaults():
    text = " ".join(run("claims", "--help").stdout.split())
    assert all(name in text for name in CLAIM_IDS)
    stated = re.findall(r"--([a-z-]+) [A-Z] (?:(?!--).)*?\[default: (.*?)\]", text)
    assert len(stated) == 9
    for option, default in stated:
        assert str(getattr(Settings(), option.replace("-", "_"))) == default


def test_a_users_experiment(experiment):
    text = " ".join(
        run("claims", "--experiment", experiment, "--eps", 1, "--delta", 0.1).stdout.split()
    )
    assert text.startswith("theorem-2: holds")
    assert "the left side is 9/50, the right side 2/5, and the slack 11/50" in text


def test_an_experiment_outside_the_premise_is_no_counterexample(experiment):
    (claim,) = run_json("claims", "--experiment", experiment, "--eps", 1, "--delta", 0.01)["claims"]
    assert claim["verdict"] == "holds"
    assert "does not apply" in claim["evidence"]["observations"][0]


def test_a_failed_claim_exits_1(monkeypatch):
    monkeypatch.setattr(median_trick, "half_fail", lambda blocks: median_trick.BLOCK_FAILURE)
    (claim,) = run_json("claims", "median-trick", exit_code=1)["claims"]
    assert claim["verdict"] == "fails"


def test_unusable_input_is_named(experiment, tmp_path):
    assert "choose from" in refusal("claims", "lemma-4")
    assert "needs --eps" in refusal("claims", "--experiment", experiment)
    assert "is for the claims" in refusal("claims", "sml", "--experiment", experiment, "--eps", 1)
    assert "missing.json" in refusal(
        "claims", "--experiment", tmp_path / "missing.json", "--eps", 1
    )
    assert "past the limit" in refusal("claims", "--bounds-to", "1e9")
    assert "is a file" in refusal("claims", "--report", experiment)


def test_both_names_set_the_number_of_symbols():
    line = "claims", "profile-probability", "--up-to", 3, "--sequences-to", 3
    assert (
        run_json(*line, "--max-support", 2) == run_json(*line, "--alphabet", 2) != run_json(*line)
    )
