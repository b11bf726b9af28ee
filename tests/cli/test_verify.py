import json
import subprocess
import sys

import pytest

from pmlexact.atlas import lookup
from pmlexact.atlas.records import Record
from tests.atlas.samples import ABAC, false_record, gap, write_sample
from tests.cli.running import refusal, run, run_json


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in [("true", lookup(ABAC)), ("gap", gap()), ("false", false_record())]:
        (tmp_path / name).write_bytes(source.certificate)


def counts(report):
    return tuple(report[key] for key in ("verified", "rejected", "proven", "unproved"))


def test_a_file_is_shown_with_what_it_proves(files):
    assert run("verify", "true").stdout.splitlines() == [
        "true: proven: the unique PML distribution of 2,1,1 is uniform on 5, "
        "with probability 72/125",
        "Verified 1 (1 proven optimal, 0 bound only), rejected 0.",
    ]


def test_a_bound_is_not_shown_as_an_optimum(files):
    result = run("verify", "gap")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "gap: bound only, not proven: no distribution gives 2,1,1 a probability above 1; "
        "uniform on 4 gives 9/16",
        "Verified 1 (0 proven optimal, 1 bound only), rejected 0.",
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_false_file_exits_1_and_the_others_are_judged(files, jobs):
    report = run_json("verify", "gap", "false", "true", "--jobs", jobs, exit_code=1)
    assert counts(report) == (2, 1, 1, 1)
    assert [case["status"] for case in report["cases"]] == ["best_known", "rejected", "proven"]


@pytest.mark.parametrize("content", [b"", b"{}", b"\xff\xfe\x00", lookup(ABAC).certificate[:-20]])
def test_an_unreadable_file_exits_2_and_is_named(files, tmp_path, content):
    (tmp_path / "broken").write_bytes(content)
    assert refusal("verify", "true", "false", "broken").startswith("Error: broken: not a cert")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of"),
        (["true", "--up-to", 3], "give one of"),
        (["true", "--max-support", 3], "only with --profile"),
        (["true", "--atlas", "."], "--atlas goes only"),
        (["missing"], "missing: No such file"),
        (["."], "directory"),
        (["--up-to", 15], "goes up to n = 14"),
        (["--up-to", 0], "at least 1"),
        (["--profile", "14,1"], "not in the atlas"),
        (["--profile", "2,1,1", "--max-support", 2], "below the 3 symbols"),
    ],
)
def test_refusals(files, arguments, message):
    assert message in refusal("verify", *arguments)


@pytest.mark.parametrize(("limit", "probability"), [(4, "0.5625"), (9, "0.576")])
def test_a_shipped_class(limit, probability):
    [case] = run_json("verify", "--profile", "1,1,2", "--max-support", limit)["cases"]
    assert (case["profile"], case["max_support"], case["status"]) == ([2, 1, 1], limit, "proven")
    assert case["probability"]["decimal"] == probability


def test_up_to_replays_restricted_classes_too():
    report = run_json("verify", "--up-to", 8, "--jobs", 2)
    unrestricted = [case["profile"] for case in report["cases"] if case["max_support"] is None]
    assert len(unrestricted) == len(set(map(tuple, unrestricted))) == 66
    assert report["verified"] == report["proven"] == len(report["cases"]) > 66
    assert "2,1,1 on at most 4" in [case["name"] for case in report["cases"]]


def test_up_to_names_what_is_unproved_false_or_missing(tmp_path):
    changes = {(ABAC, None): Record.of(gap()), (ABAC, 3): false_record()}
    result = run("verify", "--up-to", 4, "--atlas", write_sample(tmp_path, 4, changes))
    assert result.exit_code == 1
    assert [line.split(": ")[:2] for line in result.stdout.splitlines()[:-1]] == [
        ["2,1,1", "bound only, not proven"],
        ["2,1,1 on at most 3", "REJECTED"],
        ["2,1,1 on at most 5", "REJECTED"],
        ["2,1,1 on at most 6", "REJECTED"],
        ["Profiles with n <= 4 proven among all distributions", "10 of 11."],
    ]


def test_it_imports_neither_the_optimiser_nor_the_search(files):
    script = (
        "import json, sys\n"
        "from tests.cli.running import run_json\n"
        "for arguments in (['true'], ['--profile', '4,2,1'], ['--up-to', 6]):\n"
        "    assert run_json('verify', *arguments)['verified']\n"
        "print(json.dumps(list(sys.modules)))"
    )
    setup = f"import sys; sys.path[:] = {sys.path!r}\n"
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", setup + script])))
    assert "pmlexact.proof.kernel.rules" in loaded
    searching = {"attempt", "search", "strategy", "survey", "prover"}
    assert not loaded & {"pmlexact.optimize", *(f"pmlexact.proof.{name}" for name in searching)}
