"""True certificates are accepted, and false or damaged ones are not."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, LimitError, pml
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.proof.verifier import verify
from tests.proof import forgeries
from tests.proof.forgeries import certificate, genuine, packed, words

TRUSTED = """
core core.distribution core.family core.fingerprint core.profile core.properties core.storage
likelihood likelihood.occupancy likelihood.stationary
numbers numbers.algebraic numbers.arithmetic numbers.computed numbers.derived numbers.digits
numbers.logarithms numbers.precision numbers.printing numbers.radicals numbers.rational
numbers.reading numbers.roots
proof proof.certificate proof.kernel proof.kernel.algebra proof.kernel.bounds proof.kernel.claim
proof.kernel.collapse proof.kernel.corners proof.kernel.expansion proof.kernel.facts
proof.kernel.hull proof.kernel.node proof.kernel.peel proof.kernel.poisson proof.kernel.replay
proof.kernel.rounding proof.kernel.rule proof.kernel.rules proof.kernel.small_atoms
proof.kernel.tables proof.kernel.tail proof.kernel.window proof.kernel.window_rules proof.limits
proof.steps proof.validity
support support.caching support.compile_borrowing support.compile_cache support.compile_inputs
support.compiling support.errors support.files support.garbage support.json_input support.limits
support.progress support.release support.stopping support.text
"""


def fault_in(content):
    """The error that `verify` raises, or None."""
    try:
        verify(content)
    except (InputError, FalseCertificateError) as error:
        return error
    return None


def misjudged(files, expected):
    faults = {name: fault_in(content) for name, content in files.items()}
    return {name: fault for name, fault in faults.items() if not isinstance(fault, expected)}


def assert_false(text, steps, **changes):
    with pytest.raises(FalseCertificateError):
        verify(replace(certificate(text), steps=packed(" ".join(steps)), **changes))


@pytest.mark.parametrize(("text", "limit"), forgeries.WORSE)
def test_the_files_that_are_forged_were_true(text, limit):
    assert verify(certificate(text, limit)).status == "proven"


def test_every_false_file_is_rejected():
    assert misjudged(forgeries.false(), FalseCertificateError) == {}


def test_every_damaged_or_ambiguous_file_is_unreadable():
    assert misjudged(forgeries.unreadable(), InputError) == {}


def test_every_huge_file_is_refused_for_its_size():
    assert misjudged(forgeries.too_large(), LimitError) == {}


def test_a_step_that_makes_no_sense_is_named():
    for step in forgeries.SENSELESS_STEPS.split():
        assert "step 1 " in str(fault_in(forgeries.false()[f"the senseless step {step}"])), step


def test_endless_splitting_is_stopped():
    assert "leaves over 2,000 cases open" in str(fault_in(forgeries.false()["endless splitting"]))


def test_an_empty_case_takes_any_whole_subtree():
    for subtree in ("E", "B", "C", "S7,1 E A"):
        steps = packed(" ".join(["S0,5", *words("2,1,1"), subtree]))
        assert verify(replace(certificate("2,1,1"), steps=steps)).status == "proven"


@given(st.data())
def test_dropping_steps_or_closing_a_subtree_early_is_false(data):
    true = words("4,2,1")
    start = data.draw(st.integers(0, len(true) - 1))
    end = data.draw(st.integers(start + 1, len(true)))
    assert_false("4,2,1", true[:start])
    # The cut may happen to leave another proof of this true claim, but never of a false one.
    cut = [*true[:start], "B", *true[end:]]
    assert_false("4,2,1", cut, distribution=Distribution.uniform(3))


def test_dropping_any_one_leaf_is_false():
    true = words("2,1,1")
    for at in (at for at, word in enumerate(true) if word in "BCE"):
        assert_false("2,1,1", true[:at] + true[at + 1 :])


def test_a_bound_is_never_a_proof():
    assert verify(replace(certificate("2,1,1"), upper_bound=fmpq(3, 5))).status == "best_known"


def test_part_of_a_stationary_point_is_not_one():
    true, shift = certificate("16,9,4,1"), fmpq(1, 10**5)
    first, second, third, fourth = true.distribution.probabilities
    with pytest.raises(InputError):
        verify(
            replace(true, distribution=Distribution([first, second + shift, third - shift, fourth]))
        )


def test_a_polynomial_starts_at_its_highest_degree():
    field = json.loads(genuine("4,2,1"))["claim"]["distribution"]["field"]
    assert field["polynomial"] == ["7", "0", "-1"]  # the largest atom is 1 / sqrt(7)


@given(st.data(), st.booleans())
def test_no_edit_of_one_byte_crashes_or_proves_something_else(data, by_cases):
    content = bytearray(genuine("4,1", None, by_cases))
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.sampled_from(b'0127-"[],A'))
    if fault_in(bytes(content)) is None:
        solution = verify(bytes(content))
        assert solution.value == pml(solution.profile).value


def test_a_proof_by_cases_loads_only_the_trusted_modules(tmp_path):
    """With a rational, an algebraic and a stationary claim, and a proof that needs elimination."""
    paths = [tmp_path / text for text in ("2,1,1", "4,2,1", "16,9,4,1", "3,1")]
    for path in paths:
        path.write_bytes(genuine(path.name))
    script = (
        "import sys\n"
        "from pmlexact.proof import certificate, validity\n"
        "for path in sys.argv[1:]:\n"
        "    validity.check(certificate.Certificate.read(path))\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, *paths], text=True).split()
    ours = {name.removeprefix("pmlexact.") for name in loaded if name.startswith("pmlexact.")}
    assert sorted(ours) == TRUSTED.split()
    assert not {"sympy", "mpmath"} & set(loaded)
