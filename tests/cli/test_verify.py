import json
import subprocess
import sys
import zipfile

import pytest

from pmlexact.atlas import lookup
from pmlexact.atlas.records import Record
from pmlexact.proof import verifier
from tests.atlas.samples import ABAC, VERSION_1, false_record, gap, write_sample
from tests.cli.running import refusal, run, run_json
from tests.proof import forgeries


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "true").write_bytes(forgeries.genuine("2,1,1"))
    for name, source in [("gap", gap()), ("false", false_record())]:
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


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{}", "not a certificate"),
        (b"", "the certificate is not JSON"),
        (b"\xff\xfe\x00", "the certificate is not JSON"),
        (lookup(ABAC).certificate[:-20], "the certificate is not JSON"),
    ],
)
def test_an_unreadable_file_exits_2_and_is_named(files, tmp_path, content, message):
    (tmp_path / "broken").write_bytes(content)
    assert refusal("verify", "true", "false", "broken").startswith(f"Error: broken: {message}")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("an over of 5,000 nines", "not a certificate"),
        ("a max_support of 5,000 digits", "not JSON"),
        ("a max_support of 4,000 digits", "past the limit"),
        ("a duplicate key in the claim", "'max_support' is given twice"),
        ("an unknown key in the claim", "'probability' does not belong here"),
    ],
)
def test_a_huge_or_ambiguous_entry_gets_a_short_message(tmp_path, name, message):
    (path := tmp_path / "odd").write_bytes(forgeries.unreadable()[name])
    shown = refusal("verify", path)
    assert message in shown and len(shown) < len(str(path)) + 300


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of"),
        (["true", "--up-to", 3], "give one of"),
        (["true", "--max-support", 3], "only with --profile"),
        (["true", "--atlas", "."], "--atlas goes only"),
        (["missing"], "missing: No such file"),
        (["."], "directory"),
        (["--up-to", 99], "goes up to n = "),
        (["--from", 99], "goes up to n = "),
        (["--from", 5, "--up-to", 4], "no n from 5 up to 4"),
        (["--up-to", 4, "--seed", 1], "only with --random"),
        (["--up-to", 4, "--jobs", 1, "--scheduler", "unused"], "does not go with"),
        (["--up-to", 0], "at least 1"),
        (["--profile", "40,1"], "not in the atlas"),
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


def test_up_to_names_what_is_unproved_or_false(tmp_path):
    changes = {(ABAC, k): Record.of(gap(ABAC, k)) for k in (None, 5, 6)}
    changes[ABAC, 3] = false_record()
    result = run("verify", "--up-to", 4, "--atlas", write_sample(tmp_path, 4, changes))
    assert result.exit_code == 1
    assert [line.split(": ")[:2] for line in result.stdout.splitlines()[:-1]] == [
        ["2,1,1", "bound only, not proven"],
        ["2,1,1 on at most 3", "REJECTED"],
        ["2,1,1 on at most 5", "bound only, not proven"],
        ["2,1,1 on at most 6", "bound only, not proven"],
        ["Profiles with n <= 4 proven among all distributions", "10 of 11."],
    ]


@pytest.mark.parametrize("max_support", [None, 4])
def test_a_missing_certificate_is_damage_and_not_a_false_proof(tmp_path, max_support):
    sample = write_sample(tmp_path, 4, {(ABAC, max_support): None})
    assert "lacks the certificate of 2,1,1" in refusal("verify", "--up-to", 4, "--atlas", sample)


def test_a_failure_of_the_checker_is_not_a_false_proof(files):
    script = "import sys; sys.modules['numba'] = None; from pmlexact.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", script, "verify", "true"], capture_output=True)
    assert result.returncode > 1 and b"numba" in result.stderr


@pytest.fixture
def checked(monkeypatch):
    """The certificates that are really replayed."""
    seen, check = [], verifier.check
    monkeypatch.setattr(verifier, "check", lambda *given: seen.append(given[0]) or check(*given))
    return seen


def resumed(*names, exit_code=0):
    return run_json("verify", *names, "--resume", "journal", "--jobs", 1, exit_code=exit_code)


def test_a_resumed_run_replays_only_what_is_not_known_to_be_true(files, checked):
    resumed("true")
    assert len(checked) == 1
    first = resumed("true", "gap")
    assert len(checked) == 2
    assert resumed("true", "gap") == first and len(checked) == 2
    assert first == run_json("verify", "true", "gap", "--jobs", 1)
    for _ in range(2):
        assert counts(resumed("true", "gap", "false", exit_code=1)) == (2, 1, 1, 1)


def test_a_journal_that_was_cut_in_its_last_line_still_resumes(files, checked, tmp_path):
    first, journal = resumed("true", "gap"), tmp_path / "journal"
    journal.write_bytes(journal.read_bytes()[:-30])
    assert resumed("true", "gap") == first and len(checked) == 3
    assert resumed("true", "gap") == first and len(checked) == 3


def test_an_edited_certificate_is_judged_again(files, tmp_path):
    resumed("true")
    (tmp_path / "true").write_bytes(forgeries.false()["a step too few"])
    assert counts(resumed("true", exit_code=1)) == (0, 1, 0, 0)


def test_a_file_that_is_no_journal_is_left_alone(files, tmp_path):
    before = (tmp_path / "gap").read_bytes()
    assert "not a journal" in refusal("verify", "true", "--resume", "gap")
    assert (tmp_path / "gap").read_bytes() == before


def test_a_seeded_draw_from_a_range():
    def drawn(seed):
        report = run_json("verify", "--from", 5, "--up-to", 6, "--random", 4, "--seed", seed)
        return [case["profile"] for case in report["cases"] if case["max_support"] is None]

    assert drawn(1) == drawn(1) != drawn(2)
    assert len(drawn(2)) == 4 and {sum(counts) for counts in drawn(2)} <= {5, 6}
    shown = run("verify", "--from", 5, "--up-to", 6, "--random", 4).stdout
    assert "5 <= n <= 6, drawn from 18 with seed 0, proven among all distributions: 4 of 4" in shown


def test_an_atlas_of_version_1_verifies_whole():
    report = run_json("verify", "--from", 1, "--atlas", VERSION_1, "--jobs", 1)
    with zipfile.ZipFile(VERSION_1 / "atlas.zip") as archive:
        stored = sum(name.startswith("certificates/") for name in archive.namelist())
    assert counts(report) == (stored, 0, stored - 1, 1)
    assert len(run_json("atlas", "table", "--atlas", VERSION_1)["cases"]) == stored


@pytest.mark.parametrize("runs", [[["true"]], [["--profile", "4,2,1"], ["--up-to", 6]]])
def test_it_imports_neither_the_optimiser_nor_the_search(files, runs):
    script = (
        "import json, sys\n"
        "from tests.cli.running import run_json\n"
        f"for arguments in {runs!r}:\n"
        "    assert run_json('verify', *arguments)['verified']\n"
        "print(json.dumps(list(sys.modules)))"
    )
    setup = f"import sys; sys.path[:] = {sys.path!r}\n"
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", setup + script])))
    assert "numba" in loaded
    searching = {"proof.search", "proof.families.finding", "optimize", "solve"}
    assert not loaded & {f"pmlexact.{name}" for name in searching}
