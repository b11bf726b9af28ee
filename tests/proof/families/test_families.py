"""Finding and checking together: large profiles, and agreement with the atlas."""

import json
import math
import pickle
import subprocess
import sys

import pytest

from pmlexact.atlas import lookup
from pmlexact.core.partitions import profiles
from pmlexact.core.profile import Profile
from pmlexact.likelihood.probability import probability_value
from pmlexact.numbers import decimal, enclose
from pmlexact.proof.families.finding import find
from pmlexact.proof.families.rules import check


def proved(text, max_support=None):
    profile = Profile.parse(text)
    distribution, evidence = find(profile, max_support, math.inf)
    assert check(profile, max_support, distribution, json.loads(json.dumps(evidence))) is True
    return distribution


@pytest.mark.parametrize(
    ("text", "max_support", "shown"),
    [
        ("2^50,1^900", None, "uniform on 9654"),
        ("2^50,1^900", 5000, "uniform on 5000"),
        ("3^10,2^20", None, "uniform on 34"),
        ("2,1^9998", None, "uniform on 49991667"),
        ("1^10000", 10**50, f"uniform on {10**50}"),
        ("5050,4950", None, "uniform on 2"),
        ("3^40,1^60", 100, "uniform on 100"),
        ("10000", None, "uniform on 1"),
        ("40,1^60", None, "1 atom of 2/5, continuous mass 3/5"),
        ("3,1^9997", None, "1 atom of 3/10000, continuous mass 9997/10000"),
    ],
)
def test_closed_forms(text, max_support, shown):
    distribution = proved(text, max_support)
    assert str(distribution) == shown
    assert decimal(probability_value(Profile.parse(text), distribution)) != "0"


@pytest.mark.parametrize(
    ("text", "max_support", "sizes", "largest"),
    [
        ("20,13", 2, [1, 1], 0.591123),
        ("6000,4000", None, [1, 1], 0.6),
        ("5051,4949", None, [1, 1], 0.501714),
        ("9999,1", None, [1, 1], 0.9999),
        ("500,300,200", None, [1, 1, 1], 0.5),
        ("2550,2500,2450", None, [2, 1], 0.333378),
        ("2600,2500,2450,2450", None, [1, 3], 0.259935),
        ("5000,5000,2,1", None, [2, 2], 0.499850),
        ("40,3,2,1", None, [1, 3], 0.869565),
        ("100,2,2,1", None, [1, 3], 0.952381),
        ("1000,3,1", None, [1, 1, 1], 0.996016),
        ("500,300,1,1", 4, [1, 1, 2], 0.623441),
        ("900,700,500,300,100", None, [1] * 5, 0.36),
        pytest.param("5050,4950,3,1", None, [1] * 4, 0.4998, marks=pytest.mark.slow),
        pytest.param("9996,3,1", None, [1] * 3, 0.9996, marks=pytest.mark.slow),
    ],
)
def test_few_atoms(text, max_support, sizes, largest):
    distribution = proved(text, max_support)
    assert [level.count for level in distribution.levels] == sizes
    assert float(distribution.levels[0].probability) == pytest.approx(largest, abs=1e-6)
    assert str(pickle.loads(pickle.dumps(distribution))) == str(distribution)


@pytest.mark.parametrize(
    ("text", "max_support"),
    [("1", None), ("1", 3), ("1^9", None), ("3,2,1,1", None), ("9,1^9", 20), ("9,7,5,2,1", None)],
)
def test_other_profiles_are_declined(text, max_support):
    assert find(Profile.parse(text), max_support, math.inf) is None


def test_the_search_keeps_to_its_deadline():
    assert find(Profile.parse("40,3,2,1"), None, -math.inf) is None


def is_covered(counts, max_support):
    """The families as the manual lists them, without their extensions."""
    a, b, ones = counts[0], counts[-1], counts.count(1)
    if a == 1:
        return max_support is not None and ones > 1
    return (
        (a - b) ** 2 <= a + b - 2
        or (len(counts) <= 4 and ones <= 1)
        or (max_support is None and ones == len(counts) - 1)
    )


@pytest.mark.parametrize(
    "n", [*range(2, 10), *(pytest.param(n, marks=pytest.mark.slow) for n in range(10, 21))]
)
def test_the_rules_agree_with_the_atlas(n):
    compared = 0
    for profile in profiles(n):
        for max_support in (None, *range(profile.symbols, 7)):
            stored = lookup(profile, max_support)
            if stored is None:
                continue
            found = find(profile, max_support, math.inf)
            if found is None:
                assert not is_covered(profile.counts, max_support), (profile, max_support)
                continue
            distribution, evidence = found
            assert check(profile, max_support, stored.distribution, evidence) is True
            for ours, theirs in zip(distribution.levels, stored.distribution.levels, strict=True):
                assert ours.count == theirs.count
                assert enclose(ours.probability, 100).overlaps(enclose(theirs.probability, 100))
            compared += 1
    if not compared:
        pytest.skip("beyond the atlas")


def test_neither_finding_nor_checking_loads_the_optimiser_or_numba():
    script = (
        "import sys; from pmlexact.core.profile import Profile;"
        "from pmlexact.proof.families import finding, rules;"
        "p = Profile([500, 300, 200]); rules.check(p, None, *finding.find(p, None, 1e99));"
        "print([m for m in ('numba', 'sympy', 'pmlexact.optimize') if m in sys.modules])"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "[]\n", result.stderr
