"""The independent checker accepts what `prove` writes, and rejects forgeries of it."""

import base64
import json
import shutil
import subprocess
import sys
import zlib
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from flint import ctx

from pmlexact import Profile, checker, prove
from pmlexact.checker import UnreadableError, check

# The worked example of docs/proofs/example.md.
SHORT = (
    "P1.6 Z1,0.18 B Z1,0.27 Z2,0.05 Z1,0.24 Z2,0.03 T0,4,5,2,0.31,-3,0.62,-2,1.23,-1,1.54 "
    "S1,0.3 B M-1,0,1 C E M1,0,1 C E B B B Z1,0.3 B B Z1,0.18 B Z1,0.4 B B"
)


def pack(steps):
    return base64.b64encode(zlib.compress(steps.encode())).decode()


def uniform(atoms):
    return {"levels": [[f"1/{atoms}", str(atoms)]], "continuous_mass": "0"}


def written(steps=SHORT, proof=None, among_all=False, **claim):
    default = {"profile": [2, 1, 1], "max_support": None, "upper_bound": None}
    document = {
        "format": "pmlexact-certificate",
        "version": 2,
        "claim": default | {"distribution": uniform(5)} | claim,
        "proof": {"among_all": among_all} | (proof or {"steps": pack(steps)}),
    }
    return json.dumps(document).encode()


@cache
def proved(profile, **options):
    return prove(Profile.parse(profile), **options).certificate


def test_the_worked_example_is_confirmed():
    calls = []
    result = check(written(), lambda *counts: calls.append(counts))
    assert result.status == "confirmed" and calls[-1] == (27, 27)
    fact = result.established
    assert (fact.profile, fact.max_support, fact.optimal) == ((2, 1, 1), None, True)
    assert [(Fraction(p), count) for p, count in fact.levels] == [(Fraction(1, 5), 5)]
    assert Fraction(fact.probability) == Fraction(72, 125)


@pytest.mark.parametrize(
    ("profile", "options"),
    [
        ("1", {}),
        ("5", {}),
        ("1^4", {}),
        ("3,1", {"by_cases": True}),
        ("4,2,1", {"by_cases": True}),
        ("3,1^3", {"by_cases": True}),
        ("3,2,1,1", {}),
        ("4,1,1", {"max_support": 4}),
        ("2,1^6", {"max_support": 20, "by_cases": True}),
        ("4,2,1^9", {}),
        ("2^50,1^900", {}),
        ("2,1^6", {"max_support": 9}),
        ("40,1^60", {}),
        ("6000,4000", {}),
        ("500,300,200", {}),
        ("9,3,2", {}),
    ],
)
def test_fresh_proofs_are_confirmed(profile, options):
    result = check(proved(profile, **options))
    assert result.status == "confirmed", result.reason
    assert result.established.optimal


def test_a_bound_is_confirmed_by_the_checker_s_own_cuts():
    result = check(written("P1.6 B B", upper_bound="3/5"))
    assert result.status == "confirmed" and " 0 cuts" not in result.reason
    assert (result.established.optimal, result.established.upper_bound) == (False, "3/5")


@pytest.mark.parametrize("bound", ["72/125", "1" + "0" * 400])
def test_a_bound_may_be_the_claim_s_probability_or_any_larger(bound):
    assert check(written(upper_bound=bound)).status == "confirmed"


def test_levels_are_sorted_joined_and_dropped():
    levels = [["0", "3"], ["2/10", "2"], ["1/2", "0"], ["1/5", "3"]]
    distribution = {"levels": levels, "continuous_mass": "0"}
    assert check(written(distribution=distribution)).status == "confirmed"


NEARLY_EQUAL, ONE_REPEATED = {"family": "nearly_equal"}, {"family": "one_repeated"}
HALF_CONTINUOUS = {"levels": [["1/2", "1"]], "continuous_mass": "1/2"}
UNEQUAL = {"levels": [["2/5", "1"], ["1/5", "3"]], "continuous_mass": "0"}
FALSE = {
    "a step is missing": written(SHORT[:-2]),
    "a step is left over": written(SHORT + " B"),
    "two spaces": written(SHORT.replace(" ", "  ", 1)),
    "a point in an index": written(SHORT.replace("S1,", "S1.0,")),
    "a point in a sign": written(SHORT.replace("M1,", "M1.0,")),
    "a leading zero": written(SHORT.replace("P1.6", "P01.6")),
    "a level joined to itself": written(SHORT.replace("M-1,0,1", "M-1,0,0")),
    "a step that misses the root": written("U0 B"),
    "no steps": written(""),
    "no steps for a bound": written("", upper_bound="9/10"),
    "too many atoms": written(max_support=4),
    "one atom too few": written(distribution=uniform(4)),
    "one atom too many": written(distribution=uniform(6)),
    "an impossible profile": written(distribution=uniform(2)),
    "not stationary": written(distribution=UNEQUAL),
    "another profile": written(profile=[2, 1, 1, 1]),
    "a bound below the claim": written(upper_bound="71/125"),
    "a bound below the optimum": written(upper_bound="23/40", distribution=uniform(4)),
    "a family with a bound": written(proof=NEARLY_EQUAL, upper_bound="1"),
    "the wrong uniform": written(proof=NEARLY_EQUAL, distribution=uniform(6)),
    "a limit that binds, among all": written(
        proof=NEARLY_EQUAL, distribution=uniform(4), max_support=4, among_all=True
    ),
    "unequal counts": written(proof=NEARLY_EQUAL, profile=[5, 1, 1]),
    "too few repeats": written(proof=ONE_REPEATED, distribution=HALF_CONTINUOUS),
    "the wrong atom": written(proof=ONE_REPEATED, profile=[3, 1, 1], distribution=HALF_CONTINUOUS),
}


@pytest.mark.parametrize("name", FALSE)
def test_forgeries_are_false(name):
    result = check(FALSE[name])
    assert (result.status, result.established) == ("false", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SHORT, "B"),
        (SHORT, "P1.6 E E"),
        ("M-1,0,1 C", "M-1,0,1 B"),
        ("M-1,0,1 C", "M1,0,1 B"),
        ("M-1,0,1 C", "G1,0"),
        ("M-1,0,1 C", "M-1,0,1 A"),
        ("M-1,0,1 C", "L1,0"),
        (SHORT, "D0"),
        ("2,0.31,-3,0.62", "-1,0.31,-3,0.62"),
        ("2,0.31,-3,0.62", "2,0.31,3,0.62"),
        (",-2,1.23,-1,1.54", ",-2,0.7"),
        ("T0,4,5", "T0,6,7"),
        ("T0,4,5", "T0,2,3"),
        ("P1.6", "N0,0.1,1"),
    ],
)
def test_a_wrong_proof_of_a_true_claim_is_not_confirmed(old, new):
    assert old in SHORT
    assert check(written(SHORT.replace(old, new))).status == "unconfirmed"


@pytest.mark.parametrize(
    ("part", "key", "change"),
    [
        ("proof", "trees", lambda trees: [trees[0][:-1]]),
        ("proof", "trees", lambda trees: [trees[0].replace("r", "b")]),
        ("proof", "trees", lambda trees: [trees[0].replace("b", "r")]),
        ("proof", "trees", lambda trees: []),
        ("proof", "region", lambda region: [["1", "2"]]),
        ("proof", "region", lambda region: [["0", "15"]]),
        ("proof", "pairs", lambda pairs: [1]),
        ("claim", "profile", lambda profile: [6001, 3999]),
        ("claim", "distribution", lambda distribution: uniform(2)),
    ],
)
def test_forged_evidence_for_few_atoms_is_not_confirmed(part, key, change):
    document = json.loads(proved("6000,4000"))
    document[part][key] = change(document[part][key])
    assert check(json.dumps(document).encode()).status != "confirmed"


def in_field(polynomial, interval):
    return uniform(5) | {"field": {"polynomial": polynomial, "interval": interval}}


UNREADABLE = {
    "not JSON": b"\xff{",
    "a list": b"[]",
    "version 1": written().replace(b'"version": 2', b'"version": 1'),
    "a float": written().replace(b'"version": 2', b'"version": 2.0'),
    "a repeated key": written().replace(b'"version": 2', b'"version": 2, "version": 2'),
    "an unknown key": written(note=""),
    "a boolean count": written(profile=[2, 1, True]),
    "no counts": written(profile=[]),
    "a zero denominator": written(upper_bound="1/0"),
    "both proofs": written(proof=NEARLY_EQUAL | {"steps": pack("")}),
    "both forms": written(distribution=uniform(5) | {"counts": [5]}),
    "the wrong total": written(distribution=uniform(5) | {"continuous_mass": "1/9"}),
    "a negative mass": written(distribution={"levels": [["1/5", "6"]], "continuous_mass": "-1/5"}),
    "a reducible field": written(distribution=in_field(["1", "0", "-4"], ["1", "3"])),
    "two roots": written(distribution=in_field(["1", "0", "-2"], ["-2", "2"])),
    "not base 64": written(proof={"steps": "é"}),
    "bytes after the stream": written(
        proof={"steps": base64.b64encode(zlib.compress(SHORT.encode()) + b"x").decode()}
    ),
    "too many draws": written(profile=[31, 1, 1]),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_files_are_refused(name):
    with pytest.raises(UnreadableError):
        check(UNREADABLE[name])


def test_the_host_s_settings_are_neither_used_nor_changed():
    with ctx.workprec(8), np.errstate(all="raise"):
        assert check(written()).status == "confirmed"
        assert ctx.prec == 8 and set(np.geterr().values()) == {"raise"}


@pytest.mark.parametrize(("data", "code"), [(written(), 0), (written(""), 1), (b"{", 2)])
def test_a_copy_runs_without_the_package(tmp_path, data, code):
    shutil.copytree(Path(checker.__file__).parent, tmp_path / "checker")
    for name in ("pmlexact", "numba", "sympy", "mpmath"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    (tmp_path / "file.json").write_bytes(data)
    command = [sys.executable, "-m", "checker", "file.json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (code, "")
    assert run.stdout.startswith("file.json: ")
