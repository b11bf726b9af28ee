"""True certificates are accepted, and false or damaged ones are not."""

import base64
import json
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, LimitError, Profile
from pmlexact.proof.attempt import prove
from pmlexact.proof.certificate import Certificate, FalseCertificateError
from pmlexact.proof.verifier import verify

STORED = sorted((Path(__file__).parent / "version-1").glob("*.json"))


@cache
def certificate(text, limit=None):
    return Certificate.from_bytes(prove(Profile.parse(text), limit).certificate)


def assert_false(candidate):
    with pytest.raises(FalseCertificateError):
        verify(candidate.to_bytes())


def edited(text="2,1,1", **entries):
    return json.dumps(json.loads(certificate(text).to_bytes()) | entries).encode()


def packed(text):
    return base64.b64encode(zlib.compress(text)).decode()


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_files_of_version_1_still_verify(path):
    assert verify(path).status == ("best_known" if path.stem == "gap" else "proven")


def test_the_stored_files_use_every_rule():
    assert {letter for path in STORED for letter, _ in Certificate.read(path).steps} == {
        *"BSPGMTFCA"
    }


@pytest.mark.parametrize(
    ("text", "limit", "worse"),
    [
        ("4,2,1", None, Distribution.uniform(3)),
        ("2,1^12", None, Distribution.uniform(87)),
        ("13,1", None, Distribution(["13/14"], continuous_mass="1/14")),
        ("3,1", None, Distribution(["0.5000001", "0.4999999"])),
        ("3,1,1", None, Distribution([fmpq(3, 5) + fmpq(1, 10**40)], fmpq(2, 5) - fmpq(1, 10**40))),
        ("4,4,2,1^3", 6, Distribution.uniform(6)),
        ("1,1", None, Distribution.uniform(10**30)),
    ],
)
def test_a_slightly_worse_claim_is_false(text, limit, worse):
    assert verify(certificate(text, limit)).status == "proven"
    assert_false(replace(certificate(text, limit), distribution=worse))


def test_a_proof_does_not_serve_another_profile_or_class():
    assert_false(replace(certificate("2,1,1"), profile=Profile.parse("2,1^3")))
    assert_false(replace(certificate("2,1"), profile=Profile.parse("4,1")))
    assert_false(replace(certificate("2,1,1"), max_support=4, among_all=True))
    assert_false(replace(certificate("2,1,1", 4), max_support=5))
    assert_false(replace(certificate("2,1,1", 4), max_support=None))
    assert_false(replace(certificate("2,1,1", 4), among_all=True))
    assert_false(replace(certificate("1,1"), max_support=9))


@given(st.data())
def test_dropping_steps_or_closing_a_subtree_early_is_false(data):
    true = certificate("4,2,1")
    start = data.draw(st.integers(0, len(true.steps) - 1))
    end = data.draw(st.integers(start + 1, len(true.steps)))
    assert_false(replace(true, steps=true.steps[:start]))
    # The cut may happen to leave another proof of this true claim, but never of a false one.
    cut = (*true.steps[:start], ("B", ()), *true.steps[end:])
    assert_false(replace(true, steps=cut, distribution=Distribution.uniform(3)))


def test_dropping_any_one_leaf_is_false():
    true = certificate("2,1,1")
    for at in (at for at, (letter, _) in enumerate(true.steps) if letter in "BC"):
        assert_false(replace(true, steps=true.steps[:at] + true.steps[at + 1 :]))
    assert_false(replace(true, steps=(*true.steps, ("B", ()))))


def test_a_bound_must_hold_and_is_never_a_proof():
    true = certificate("2,1,1")
    assert verify(replace(true, upper_bound=fmpq(3, 5))).status == "best_known"
    assert_false(replace(true, upper_bound=fmpq(57, 100)))
    assert_false(replace(true, upper_bound=fmpq(57, 100), distribution=Distribution.uniform(4)))
    assert_false(replace(true, upper_bound=fmpq(3, 5), steps=()))


def test_a_stationary_point_must_be_one():
    document = json.loads(certificate("16,9,4,1").to_bytes())
    document["claim"]["distribution"]["centre"][0] = "53/100"
    with pytest.raises(FalseCertificateError):
        verify(json.dumps(document).encode())


@pytest.mark.parametrize(
    "steps",
    [b"Z", b"S99,16", b"S-1,16", b"S1,0", b"P99", b"M0,2", b"M-1,2", b"G", b"T", b"T0", b"B1"],
)
def test_a_step_that_makes_no_sense_is_false(steps):
    with pytest.raises(FalseCertificateError, match="step 1 "):
        verify(edited(steps=packed(steps)))


def test_endless_splitting_is_stopped():
    with pytest.raises(FalseCertificateError, match="cases open"):
        verify(edited(steps=packed(b"S2,16 " * 100_000)))


@pytest.mark.parametrize(
    "damage",
    [
        lambda: b"",
        lambda: b"\xff\xfe\x00",
        lambda: b"[" * 100_000,
        lambda: b"[]",
        lambda: b" " * 17_000_000,
        lambda: certificate("2,1,1").to_bytes()[:-20],
        lambda: edited(format="other"),
        lambda: edited(version=2),
        lambda: edited(version=True),
        lambda: edited(claim={}),
        lambda: edited(among_all="yes"),
        lambda: edited(steps="not base64"),
        lambda: edited(steps=packed(b"B B")[:-4]),
        lambda: edited(steps=packed(b"import os")),
        lambda: edited(steps=packed(b"B " * 13_000_000)),
    ],
)
def test_a_damaged_file_is_unreadable(damage):
    with pytest.raises(InputError):
        verify(damage())


def test_part_of_a_stationary_point_is_not_one():
    true, shift = certificate("16,9,4,1"), fmpq(1, 10**5)
    first, second, third, fourth = true.distribution.probabilities
    with pytest.raises(InputError):
        verify(
            replace(true, distribution=Distribution([first, second + shift, third - shift, fourth]))
        )


@pytest.mark.parametrize(
    "distribution",
    [
        {
            "counts": [40] * 10,
            "centre": [f"{k}/6200" for k in range(20, 10, -1)],
            "radius_bits": 16,
        },
        {"levels": [["1/1" + "0" * 5000, "1" + "0" * 5000]], "continuous_mass": "0"},
    ],
)
def test_a_huge_distribution_is_refused(distribution):
    claim = {"profile": [2] + [1] * 30, "max_support": None, "upper_bound": "1"}
    with pytest.raises(LimitError):
        verify(edited(claim=claim | {"distribution": distribution}, steps=packed(b"")))


def test_a_huge_profile_is_refused():
    with pytest.raises(LimitError):
        verify(replace(certificate("2,1,1"), profile=Profile.parse("500,400,1")))


@given(st.data())
def test_no_edit_of_one_byte_crashes_or_proves_something_else(data):
    true = certificate("4,1")
    content = bytearray(true.to_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.sampled_from(b'0127-"[],A'))
    try:
        solution = verify(bytes(content))
    except (InputError, FalseCertificateError):
        return
    assert solution.value == prove(solution.profile).value
