"""The two checkers side by side. Unlike the checker and its other tests, this knows the kernel."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from pmlexact import Distribution, FalseCertificateError, Profile, atlas, prove, verify
from pmlexact.atlas.cases import Case, Stored
from pmlexact.atlas.records import Record
from pmlexact.atlas.second_opinion import by_second_checker
from pmlexact.checker import UnreadableError, check
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.search.prover import attempt
from pmlexact.testing.vectors.families import family_profiles
from tests.cli.running import refusal, run, run_json
from tests.proof import forgeries
from tests.proof.planting import plant

ENOUGH_WORK = 1_000_000
OLD_FILES = Path(__file__).parent.parent / "proof" / "version-1"
# A step that cannot be shown refutes nothing, unless a likelier distribution turns up.
NOT_REFUTED = {
    "another profile of two symbols",
    "a bound at the optimum",
    "the optimum called empty",
    "a costly point",
    *(f"the senseless step {word}" for word in ("B", "E", "C", "A", "D0")),
}
# A module of the kernel, its text, an unsound edit of that, and a false claim that it then proves.
UNSOUND_EDITS = {
    "bounds that are too low": (
        ("bounds", "of.weights, sign, of.box", "of.weights * 0.9, sign, of.box"),
        ("2,1,1", Distribution.uniform(6)),
    ),
    "too few atoms": (
        ("rules", "min(seen + seen // repeated[-1], limit)", "min(seen, limit)"),
        ("2,2,2,1", Distribution.uniform(4)),
    ),
    "a gap between the halves of a split": (
        ("node", "max(upper.item(row, column), low)", "max(upper.item(row, column), low * 1.2)"),
        ("4,2,1", Distribution.uniform(3)),
    ),
    "concavity taken for granted": (
        ("bounds", "return _all_positive_definite(matrices)", "return True"),
        ("4,2,1", Distribution.uniform(3)),
    ),
    "collisions overstated": (
        ("facts", "collisions * n / (n - 1)", "collisions * n / (n - 2.05)"),
        ("2,1,1", Distribution.uniform(4)),
    ),
    "a count that never fills a window": (
        ("window_rules", "if node.largest_tail_atom < self.low:", "if count > 1:"),
        ("4,4,1^4", Distribution.from_levels([("1/3", 1)], "2/3")),
    ),
}


@pytest.mark.parametrize(("edit", "claim"), UNSOUND_EDITS.values(), ids=UNSOUND_EDITS)
def test_it_rejects_what_an_unsound_kernel_proves(monkeypatch, edit, claim):
    profile, distribution = Profile.parse(claim[0]), claim[1]
    with monkeypatch.context() as planted:
        plant(planted, *edit, sys.modules[__name__])
        goal = Certificate(profile, None, distribution)
        found = attempt(goal, lambda *_: None, most_work=ENOUGH_WORK).certificate
        fooled = verify(found)
    assert fooled.status == "proven"
    assert fooled.value < atlas.lookup(profile).value
    assert check(found.to_bytes()).status == "false"
    with pytest.raises(FalseCertificateError):
        verify(found)


def second_verdict(content):
    try:
        return check(content).status
    except UnreadableError:
        return "unreadable"


def test_it_confirms_no_file_that_the_kernel_turns_down():
    forged = forgeries.false() | forgeries.unreadable()
    verdicts = {name: second_verdict(content) for name, content in forged.items()}
    assert "confirmed" not in verdicts.values()
    assert {name for name, status in verdicts.items() if status == "unconfirmed"} == NOT_REFUTED


def test_the_command_gives_the_same_json():
    first, second = (run_json("verify", "--up-to", 5, *more) for more in ([], ["--independent"]))
    assert {**first, "cases": None} == {**second, "cases": None}
    for ours, theirs in zip(first["cases"], second["cases"], strict=True):
        assert ours.keys() == theirs.keys()
        assert [ours[key] == theirs[key] for key in ("name", "status", "profile")] == [True] * 3
        exact, rough = (float(case["probability"]["decimal"]) for case in (ours, theirs))
        assert abs(exact - rough) <= float(theirs["probability"]["within"]) * 1.2


def test_the_command_has_the_same_exit_statuses(tmp_path):
    path = tmp_path / "proof.json"
    path.write_bytes(prove(Profile.parse("4,2,1^3"), time_limit=1e-9).certificate)
    assert run_json("verify", "--independent", path)["unproved"] == 1
    genuine = Certificate.from_bytes(forgeries.genuine("2,1,1"))
    path.write_bytes(replace(genuine, distribution=Distribution.uniform(4)).to_bytes())
    assert run_json("verify", "--independent", path, exit_code=1)["rejected"] == 1
    path.write_text("{}")
    assert "proof.json" in refusal("verify", "--independent", path)


def test_a_version_1_file_is_converted_for_it(tmp_path):
    assert run_json("verify", "--independent", OLD_FILES / "algebraic.json")["proven"] == 1
    document = json.loads((OLD_FILES / "rational.json").read_bytes())
    (tmp_path / "cut.json").write_text(json.dumps(document | {"steps": forgeries.packed("B")}))
    result = run("verify", "--independent", tmp_path / "cut.json")
    assert (result.exit_code, "COULD NOT CONFIRM" in result.stdout) == (3, True)


def test_an_atlas_entry_must_be_what_the_certificate_proves():
    profile, other = Profile.parse("2,1,1"), Profile.parse("2,1")
    record = Record.of(atlas.lookup(profile))

    def status(about, **changes):
        stored = Stored(about, None, record._replace(entry=record.entry | changes))
        return by_second_checker(Case("case", record.certificate, stored)).status

    assert status(profile) == "proven"
    assert status(other) == status(profile, probability="3/5") == "rejected"
    assert status(profile, status="best_known") == "rejected"


def test_the_command_loads_neither_numba_nor_the_kernel():
    script = """
import sys
from pmlexact.cli.main import cli
cli(["verify", "--independent", "--profile", "4,2,1,1"], standalone_mode=False)
assert not [name for name in sys.modules if name == "numba" or "proof.kernel" in name]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_it_confirms_large_cases_from_each_family():
    named = map(Profile.parse, ["2^50,1^900", "3^10,2^20", "6000,4000", "500,300,200"])
    results = [check(prove(profile).certificate) for profile in [*family_profiles(), *named]]
    assert [result.status for result in results] == ["confirmed"] * 31
    assert all(result.established.optimal for result in results)
