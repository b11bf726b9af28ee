"""What the first release wrote still verifies, and what it would have rejected is rejected."""

import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from pmlexact import Distribution, LimitError, Profile
from pmlexact.proof.certificate import VERSION, Certificate, FalseCertificateError
from pmlexact.proof.steps import Step, pack, unpack
from pmlexact.proof.validity import check
from pmlexact.proof.verifier import upgraded, verify
from pmlexact.proof.version1 import conversion, rules

HERE = Path(__file__).parent
STORED = {path.stem: Certificate.read(path) for path in sorted(HERE.glob("version-1*/*.json"))}
WITH_STEPS = [name for name, certificate in STORED.items() if unpack(certificate.steps)]


def assert_false(name, reason=None, **changes):
    with pytest.raises(FalseCertificateError, match=reason):
        verify(replace(STORED[name], **changes))


def spelt(text):
    return pack(map(Step.parse, text.split()))


@pytest.mark.parametrize("name", STORED)
def test_a_stored_file_becomes_a_valid_one_with_the_same_claim(name):
    old = STORED[name]
    solution = verify(old)
    assert solution.status == ("best_known" if name.endswith("gap") else "proven")
    new = Certificate.from_bytes(solution.certificate)
    assert (old.version, new.version) == (1, VERSION)
    assert replace(new, steps=old.steps, version=1).to_bytes() == old.to_bytes()
    check(new)


def test_the_stored_files_use_every_rule():
    assert {step.letter for old in STORED.values() for step in unpack(old.steps)} == {*"BSPGMTFCA"}


def test_every_certificate_of_a_stored_atlas_verifies():
    with zipfile.ZipFile(HERE.parent / "atlas/version-1/atlas.zip") as atlas:
        files = [atlas.read(name) for name in atlas.namelist() if name.endswith(".json")]
    files = [data for data in files if b"pmlexact-certificate" in data]
    assert len(files) > 90
    for data in files:
        assert verify(data).profile == Certificate.from_bytes(data).profile


@pytest.mark.parametrize("name", ["rational", "at-most-4", "few-atoms", "stationary-point", "gap"])
def test_the_old_tree_is_followed_without_searching(name, monkeypatch):
    monkeypatch.setattr(conversion, "Search", None)
    check(upgraded(STORED[name]))


def test_a_collapse_that_was_misread_is_read_again(monkeypatch):
    check(upgraded(STORED["doubtful-collapse"]))
    readings = rules.readings
    monkeypatch.setattr(rules, "readings", lambda *given: readings(*given)[:1])
    assert_false("doubtful-collapse")


def test_a_step_that_is_not_confirmed_is_mended_within_a_budget(monkeypatch):
    checked = conversion.checked_children

    def without_gradients(claim, node, rule):
        return None if hasattr(rule, "direction") else checked(claim, node, rule)

    monkeypatch.setattr(conversion, "checked_children", without_gradients)
    check(upgraded(STORED["at-most-4"]))
    monkeypatch.setattr(conversion, "REPAIR_NODES_PER_STEP", 0)
    assert_false("at-most-4", "rule G")


@pytest.mark.parametrize("name", WITH_STEPS)
def test_steps_cut_short_or_left_over_are_rejected(name):
    steps = unpack(STORED[name].steps)
    assert_false(name, "still open", steps=pack(steps[:-1]))
    assert_false(name, steps=pack(steps[: len(steps) // 2]))
    assert_false(name, "is over", steps=pack([*steps, Step("B")]))
    assert_false(name, steps=spelt("B"))


@pytest.mark.parametrize("name", WITH_STEPS)
def test_the_steps_of_another_proof_are_rejected(name):
    for other in {STORED[each].steps for each in WITH_STEPS} - {STORED[name].steps}:
        assert_false(name, steps=other)


@pytest.mark.parametrize("name", [name for name in WITH_STEPS if not name.endswith("gap")])
def test_a_worse_distribution_is_rejected(name):
    symbols = STORED[name].profile.symbols
    worse = [fmpq(9, 10), *[fmpq(1, 10 * (symbols - 1))] * (symbols - 1)]
    assert_false(name, distribution=Distribution(worse))


@pytest.mark.parametrize("name", ["gap", "spare-atoms-gap"])
def test_a_bound_below_the_optimum_is_rejected(name):
    assert_false(name, upper_bound=STORED[name].upper_bound / 100)


def test_an_unfinished_proof_is_not_taken_for_a_whole_one():
    assert_false("gap", upper_bound=None)


@pytest.mark.parametrize("limit", [None, -1, 0, 2, 5, 11])
def test_a_proof_does_not_serve_another_class(limit):
    assert_false("at-most-4", max_support=limit)


SENSELESS = "E Z1,0.5 S0,1.5 S0 S6,16 S-1,16 S0,32 P0 P32 G0 G1,1 M0,2 M-1,2 T T4 T1,-1,1 B1 F C A"


@pytest.mark.parametrize("text", SENSELESS.split())
def test_a_step_that_made_no_sense_is_rejected(text):
    assert_false("singular", "step 1 ", steps=spelt(text))


def test_limits_are_checked_before_any_work():
    with pytest.raises(LimitError):
        verify(replace(STORED["rational"], profile=Profile.parse("900,800,1^700")))
    assert_false("rational", profile=Profile.parse("1"))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_an_edited_step_is_rejected_or_still_gives_a_valid_proof(data):
    old = STORED[data.draw(st.sampled_from(["singular", "at-most-4", "few-atoms"]))]
    steps = unpack(old.steps)
    steps[data.draw(st.integers(0, len(steps) - 1))] = Step(
        data.draw(st.sampled_from("BSPGMTFCA")),
        tuple(data.draw(st.lists(st.sampled_from([-3, -2, -1, 0, 1, 2, 3, 16]), max_size=3))),
    )
    try:
        new = upgraded(replace(old, steps=pack(steps)))
    except FalseCertificateError:
        return
    check(new)
