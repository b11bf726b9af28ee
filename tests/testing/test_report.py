"""The summary, the cases past a limit, and the report as text, JSON, a table and a plot."""

import json
import math
from statistics import median
from xml.etree import ElementTree

import pytest

from pmlexact import InputError
from pmlexact.testing import assert_pml, grade, grade_evaluator, vectors
from pmlexact.testing.grader.summary import MAX_ROWS
from tests.cli.running import refusal, run, run_json
from tests.testing.implementations import empirical


def answers(up_to):
    profiles = [case["profile"] for case in vectors(up_to=up_to)["cases"]]
    return [{"profile": counts, "probabilities": empirical(counts)} for counts in profiles]


def test_the_summary_is_that_of_the_cases():
    document = grade(answers(6)).to_json()
    summary = document["summary"]
    assert [row["n"] for row in summary["by_n"]] == [1, 2, 3, 4, 5, 6]
    for row in (summary, *summary["by_n"]):
        cases = [c for c in document["cases"] if row.get("n") in (None, sum(c["profile"]))]
        ratios, nats = [c["ratio"] for c in cases], [c["nats_lost"] for c in cases]
        assert row["cases"] == row["scored"] == len(cases)
        assert (row["worst_ratio"], row["median_ratio"]) == (min(ratios), median(ratios))
        assert (row["worst_nats_lost"], row["median_nats_lost"]) == (max(nats), median(nats))
    assert summary["worst_ratio"] == pytest.approx(math.factorial(6) / 6**6)


def test_the_report_opens_with_the_summary_also_when_all_pass():
    report = grade(answers(2), min_ratio=0)
    header, *rows = (line.split() for line in str(report).splitlines()[:4])
    assert report and header[:5] == ["n", "cases", "passed", "worst", "ratio"]
    assert rows[1] == ["2", "2", "2", "0.5", "0.75", "0.6931", "0.3466"]
    assert rows[2][:3] == ["all", "3", "3"]


def test_ratios_below_the_range_of_doubles_are_still_printed():
    report = grade([{"profile": [5, 5], "probabilities": [1, 1e-200]}])
    assert str(report).splitlines()[1].split()[3:] == ["1.024e-997"] * 2 + ["2,295.7"] * 2
    summary = json.loads(json.dumps(report.to_json(), allow_nan=False))["summary"]
    assert summary["worst_ratio"] == 0
    assert summary["worst_nats_lost"] == pytest.approx(1000 * math.log(10) - 10 * math.log(2))


def test_many_sizes_share_rows():
    report = grade([{"profile": [n], "probabilities": [1]} for n in range(1, 101)])
    rows = report.summary.rows()
    assert (len(rows), rows[0][:2], rows[-1][:2]) == (MAX_ROWS + 1, ["1-5", "5"], ["all", "100"])
    assert len(report.to_json()["summary"]["by_n"]) == 100


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ('"profile": [1000000000, 1], "probabilities": [1]', "sample size"),
        (f'"profile": [{"9" * 5000}], "probabilities": [1]', "sample size"),
        (f'"profile": [2], "max_support": {"9" * 5000}, "probabilities": [1]', "maximum support"),
        ('"profile": [2], "max_support": "1e5000", "probabilities": [1]', "maximum support"),
        ('"profile": [2], "levels": [{"count": "1e200", "probability": "1e-200"}]', "atoms"),
    ],
    ids=range(5),
)
def test_a_case_past_a_limit_is_not_scored_and_the_rest_are(fields, reason):
    text = f'{{"profile": [2], "probabilities": [1]}}\n\n{{{fields}}}\n'
    report = run_json("grade", "-", stdin=text, exit_code=1)
    assert (report["passed"], report["failed"], report["not_scored"]) == (1, 0, 1)
    case, passed = report["cases"]
    assert (case["verdict"], case["line"], case["ratio"]) == ("not_scored", 3, None)
    assert case["reason"].startswith("line 3: ") and reason in case["reason"]
    assert case.keys() == passed.keys()
    assert "1 passed, 0 failed, 1 not scored" in run("grade", "-", stdin=text).stdout


def test_a_case_that_is_not_scored_is_no_pass():
    with pytest.raises(AssertionError, match="NOT SCORED"):
        assert_pml([10**9, 1], [1])
    cases = [
        {"profile": counts, "probabilities": [1], "probability": 1} for counts in ([2], [10**9])
    ]
    for report in (grade_evaluator(cases), grade(empirical, cases=cases)):
        assert (bool(report), report.passed, report.not_scored) == (False, 1, 1)
        assert "NOT SCORED a case: case 2: the sample size" in str(report)
        json.dumps(report.to_json(), allow_nan=False)


def test_the_solver_gets_the_time_limit(monkeypatch):
    from pmlexact import solve

    limits, real = [], solve.pml
    monkeypatch.setattr(solve, "pml", lambda p, k, limit, **_: limits.append(limit) or real(p, k))
    run_json("grade", "-", "--time-limit", 2.5, stdin='{"profile": [2], "probabilities": [1]}')
    assert limits == [2.5]


def test_a_line_may_report_an_error():
    [case] = grade([{"profile": [2], "error": ["singular\x1b"]}]).cases
    assert (case.verdict, case.cause, case.reason) == ("fail", "crash", "singular\\u001b")


def test_the_jupyter_table_keeps_foreign_text_as_text():
    report = grade([*answers(2), {"profile": [3], "probabilities": ["<script>&"]}])
    page = ElementTree.fromstring(f"<div>{report._repr_html_()}</div>")
    summary, failures = ([[cell.text for cell in row] for row in t.iter("tr")] for t in page[:2])
    assert summary[1:] == report.summary.rows()
    assert [row[1] for row in failures[1:]] == ["1,1", "3"]
    assert "<script>&" in failures[2][2]


def test_the_plot_draws_the_summary():
    report = grade([*answers(4), {"profile": [3, 2], "probabilities": [1]}])
    ratios, nats = ({line.get_label(): line for line in a.lines} for a in report.plot().axes)
    standings = report.summary.by_n.values()
    assert list(ratios["worst"].get_ydata()) == [row.worst_ratio for row in standings]
    assert list(nats["median"].get_ydata()) == [row.median_nats_lost for row in standings]
    assert list(nats["infinite"].get_xdata()) == [5]
    with pytest.raises(InputError, match="PML solver"):
        grade_evaluator([{"profile": [2], "probabilities": [1], "probability": 1}]).plot()


def test_a_plot_is_saved_even_if_nothing_was_scored(tmp_path):
    line = '{"profile": [2], "probabilities": [-1]}'
    assert run("grade", "-", "--plot", tmp_path / "plot.png", stdin=line).exit_code == 1
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "cannot plot" in refusal("grade", "-", "--plot", tmp_path / "plot.txt", stdin=line)
