import math
from dataclasses import replace
from fractions import Fraction

import pandas as pd
import pytest
import sympy
from hypothesis import given

from pmlexact import (
    Distribution,
    LimitError,
    Profile,
    atlas_table,
    decimal,
    pml,
    profile_divergence,
    profiles,
    shtarkov_bounds,
    shtarkov_sum,
)
from pmlexact.atlas.archive import Atlas, shipped
from pmlexact.atlas.coverage import Coverage
from pmlexact.numbers import Rational
from tests import oracle
from tests.core.strategies import masses


def test_the_table_answers_a_question_in_one_line():
    table = pd.DataFrame(atlas_table(7))
    assert len(table) == 44
    assert list(table.query("n == 5 and not uniform").profile) == ["4,1", "3,1,1", "1^5"]
    row = table.set_index("profile").loc["4,2,1"]
    assert (row["shape"], row.atoms, row.unseen, row.status) == ((1, 2), 3, 0, "proven")
    assert row.entropy == pytest.approx(
        -sum(
            k * p * math.log2(p) for k, p in zip(row["shape"], row.level_probabilities, strict=True)
        )
    )
    assert table.set_index("profile").loc["3,1,1"].entropy == math.inf


def test_a_limit_on_the_support():
    assert [row["profile"] for row in atlas_table(3, max_support=2)] == [
        "1",
        "2",
        "1,1",
        "3",
        "2,1",
    ]
    assert shtarkov_sum(3, max_support=2) == sympy.Rational(7, 4)
    with pytest.raises(LimitError, match="does not hold"):
        shtarkov_sum(4, max_support=1000)


def test_by_default_a_table_ends_where_its_class_does(monkeypatch):
    monkeypatch.setattr(Atlas, "coverage", Coverage(up_to=5, bounded_up_to=3))
    assert (atlas_table()[-1]["n"], atlas_table(max_support=2)[-1]["n"]) == (5, 3)


def test_shtarkov_sums():
    assert shtarkov_sum(4) == sympy.Rational(3451, 1000)
    assert round(float(shtarkov_sum(14)), 4) == 16.2446
    floats = math.fsum(float(pml(profile).value) for profile in profiles(9))
    assert float(decimal(shtarkov_sum(9), 30)) == pytest.approx(floats, rel=1e-14)
    with pytest.raises(LimitError, match="atlas ends"):
        shtarkov_sum(shipped().up_to + 1)


def test_an_unproved_optimum_gives_an_interval(monkeypatch):
    lookup = Atlas.lookup

    def with_one_unproved(self, profile, max_support=None):
        found = lookup(self, profile, max_support)
        if profile == Profile([3, 1]):
            return replace(found, status="best_known", upper_bound=Rational(3, 5))
        return found

    monkeypatch.setattr(Atlas, "lookup", with_one_unproved)
    assert shtarkov_bounds(4) == (sympy.Rational(3451, 1000), sympy.Rational(3551, 1000))
    with pytest.raises(LimitError, match="not proved for 1 of the profiles of 4, such as 3,1"):
        shtarkov_sum(4)


@given(masses(max_atoms=3), masses(max_atoms=3))
def test_the_divergence_against_every_sequence(first, second):
    ours, theirs = oracle.profile_law(4, *first), oracle.profile_law(4, *second)
    pairs = [(p, theirs[profile]) for profile, p in ours.items() if p]
    expected = sum(p * math.log(p / q) if q else math.inf for p, q in pairs)
    found = profile_divergence(Distribution(*first), Distribution(*second), 4, base="e")
    assert float(found) == pytest.approx(expected, abs=1e-13)


def test_the_divergence_of_a_longer_sample():
    first, second = [Fraction(1, 3), Fraction(2, 3)], [Fraction(1, 2)] * 2

    def chance(p, larger):
        ways = math.comb(99, larger)
        return ways * (
            p[0] ** larger * p[1] ** (99 - larger) + p[1] ** larger * p[0] ** (99 - larger)
        )

    pairs = [(chance(first, larger), chance(second, larger)) for larger in range(50, 100)]
    expected = sum(p * math.log2(p / q) for p, q in pairs)
    assert float(profile_divergence(first, second, 99)) == pytest.approx(expected, rel=1e-12)
    assert profile_divergence(first, first[::-1], 99) == 0
