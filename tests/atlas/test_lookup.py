"""The shipped atlas, and how `pml` uses it."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq

from pmlexact import Distribution, InputError, Profile, atlas, pml, prove, verify
from pmlexact.atlas.archive import SHIPPED, Atlas, shipped
from pmlexact.atlas.coverage import BOUNDED_UP_TO
from pmlexact.atlas.page import page, stored_cases
from pmlexact.atlas.records import Record
from pmlexact.core.partitions import profiles_up_to
from pmlexact.numbers import number_json
from pmlexact.results.plug_ins import plug_ins
from tests import oracle
from tests.atlas.samples import ABAC, gap, write_sample

PROFILES = profiles_up_to(BOUNDED_UP_TO)


def test_it_covers_every_profile_and_every_small_support():
    assert len(PROFILES) == 507
    for profile in PROFILES:
        unrestricted = atlas.lookup(profile)
        smaller = 0.0
        for limit in range(profile.symbols, 7):
            solution = atlas.lookup(profile, limit)
            assert (solution.profile, solution.max_support) == (profile, limit)
            assert solution.distribution.support_size() <= limit
            assert smaller <= float(solution.value) <= float(unrestricted.upper_bound)
            smaller = float(solution.value)


def test_everything_to_14_is_proven_and_nearly_all_the_rest():
    cases = list(stored_cases(shipped()))
    assert [profile for profile, k, _ in cases if k is None] == profiles_up_to(shipped().up_to)
    unproved = [profile for profile, _, is_proven in cases if not is_proven]
    assert [profile for profile in unproved if profile.n <= 14] == []
    assert len(unproved) <= 54  # a rebuild must not lose a proof


def test_every_optimum_to_14_is_exact():
    cases = [(profile, k) for profile, k, _ in stored_cases(shipped()) if profile.n <= 14]
    assert [case for case in cases if "distribution" not in shipped().record(*case).entry] == []


def test_a_family_keeps_a_small_optimum_exact():
    assert prove([4, 3, 1, 1], max_support=4).distribution.is_exact


def test_it_is_one_small_file():
    [path] = [path for path in SHIPPED.iterdir() if path.is_file()]
    assert path.stat().st_size < 25_000_000


@pytest.mark.parametrize("n", range(1, 7))
def test_rational_probabilities_agree_with_enumeration(n):
    solutions = [atlas.lookup(profile) for profile in PROFILES if profile.n == n]
    small = [s for s in solutions if not s.distribution.field and s.distribution.atom_count <= 5]
    assert small
    for solution in small:
        atoms = [Fraction(str(p)) for p in solution.distribution.probabilities]
        law = oracle.profile_law(n, atoms, Fraction(str(solution.distribution.continuous_mass)))
        assert Fraction(str(solution.value)) == law[solution.profile.counts]


@pytest.mark.parametrize(
    ("counts", "limit"),
    [("2,1,1", 5), ("2,1,1", 10**6), ("4,2,1", 3), ("1", 1), ("1", 2), ("3", 1)],
)
def test_a_support_that_the_optimum_fits_gets_its_own_certificate(counts, limit):
    profile = Profile.parse(counts)
    solution = atlas.lookup(profile, limit)
    assert solution.max_support == limit
    assert verify(solution.certificate).to_json() == solution.to_json()
    assert atlas.verify_shipped(profile, limit).to_json() == solution.to_json()


def test_what_it_does_not_cover():
    assert atlas.lookup(Profile.from_counts([shipped().up_to, 1])) is None
    assert atlas.lookup([3, 1, 1], 7) is None  # the optimum has continuous mass
    with pytest.raises(InputError, match="below the 3 symbols"):
        atlas.lookup(ABAC, 2)


def test_an_answer_needs_no_heavy_module():
    script = (
        "import sys, pmlexact\n"
        "for counts, limit in [([2, 1, 1], None), ([10, 3, 1], 9), ([3, 1, 1], 4)]:\n"
        "    assert pmlexact.pml(counts, limit).to_json()['status'] == 'proven'\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"numba", "numpy", "sympy", "pmlexact.optimize", "pmlexact.proof.search"}
    assert "pmlexact.atlas" in loaded and not heavy.intersection(loaded)


def test_plug_ins_that_reuse_a_stored_polynomial_get_the_right_one():
    solutions = [atlas.lookup(profile) for profile in PROFILES if profile.n <= 11]
    irrational = [solution for solution in solutions if solution.distribution.field]
    assert len(irrational) > 20
    for solution in irrational:
        distance = plug_ins(solution)[-1]
        assert distance.to_json(20)["pml"] == number_json(distance.pml, 20)


def test_the_unrestricted_optimum_caps_a_class_beyond_the_atlas():
    solution = pml([3, 1, 1], max_support=10**7)  # past the prover's limit
    assert solution.status == "best_known"
    assert solution.value < solution.upper_bound == fmpq(216, 625)


@pytest.fixture
def unproved_abac(tmp_path, monkeypatch):
    sample = Atlas(write_sample(tmp_path, 4, {(ABAC, None): Record.of(gap())}))
    monkeypatch.setattr(atlas.archive, "shipped", lambda: sample)
    return sample


def test_an_unproved_entry_is_never_called_proven(unproved_abac):
    solution = pml(ABAC)
    assert (solution.status, solution.unique, solution.stopped) == (
        "best_known",
        None,
        "time_limit",
    )
    assert (solution.distribution, solution.upper_bound) == (Distribution.uniform(4), 1)
    assert atlas.lookup(ABAC, 9) is None  # it fits, but proves nothing
    assert "| `2,1,1` (not proved) | uniform on 4 | 9/16 | 1 |" in page(unproved_abac)


def test_a_time_limit_asks_for_more_than_an_unproved_entry(unproved_abac):
    solution = pml(ABAC, time_limit=600)
    assert (solution.status, solution.distribution) == ("proven", Distribution.uniform(5))


def test_the_table_in_the_manual_is_current():
    """If not: pmlexact atlas table > docs/atlas-table.md"""
    path = Path(__file__).parents[2] / "docs" / "atlas-table.md"
    assert path.read_text(encoding="utf-8") == page(shipped())
