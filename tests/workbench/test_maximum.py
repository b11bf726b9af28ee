import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import FiniteSet, Interval, Range, Rational, oo, sqrt
from sympy.abc import k, t

from pmlexact import (
    Distribution,
    InputError,
    LimitError,
    Profile,
    maximize,
    pml,
    profile_probability,
    profiles,
)
from tests.core.strategies import counts

HALF = Rational(1, 2)


def test_two_real_points_tie():
    best = maximize([4, 1], [t, 1 - t], t)
    assert best.points == FiniteSet(HALF - sqrt(3) / 6, HALF + sqrt(3) / 6)
    assert best.probability == Rational(5, 12) and best.attained
    assert best.distributions == (pml([4, 1]).distribution,)


@pytest.mark.parametrize("profile", [p for n in range(2, 13) for p in profiles(n, 2)], ids=str)
def test_two_atoms_agree_with_the_proved_optimum(profile):
    best, proved = maximize(profile, [t, 1 - t]), pml(profile, max_support=2)
    assert best.value == proved.value and proved.distribution in best.distributions


@given(counts(), st.integers(1, 4), st.integers(1, 30))
def test_a_whole_range_against_trying_each_value(parts, start, length):
    family, over = (
        Distribution.from_levels([("1/3", 1), (2 / (3 * k), k)]),
        range(start, start + length),
    )
    values = {size: profile_probability(parts, family.subs(k, size)) for size in over}
    best = maximize(parts, family, over=over)
    assert best.probability == max(values.values())
    assert set(best.points) == {size for size in over if values[size] == best.probability}


@given(counts(), st.fractions(0, 1, max_denominator=50))
def test_no_real_member_is_likelier(parts, share):
    family = Distribution([t / 2, t / 2], continuous_mass=1 - t)
    best = maximize(parts, family)
    assert best.value >= profile_probability(parts, family.subs(t, share))


def test_an_unbounded_whole_range():
    assert maximize([2, 1, 1], Distribution.uniform(k)).points == FiniteSet(5)
    for over in (sympy.Naturals, sympy.Integers, Range(2, oo), (None, 9)):
        assert maximize([2, 1, 1], Distribution.uniform(k), over=over).points == FiniteSet(5)
    profile = Profile.parse("2,1^60")
    [size] = maximize(profile, Distribution.uniform(k)).points
    below, at, above = (
        profile_probability(profile, Distribution.uniform(size + step)) for step in (-1, 0, 1)
    )
    assert size > 1000 and below < at > above


def test_whole_points_tie():
    best = maximize([2, 1], Distribution.uniform((k - 3) ** 2 + 1))
    assert best.points == FiniteSet(2, 4) and best.distributions == (Distribution.uniform(2),)


def test_different_distributions_tie():
    best = maximize([3, 1], Distribution([t], 1 - t), over=(0, 1))
    assert best.points == FiniteSet(Rational(3, 4))
    tied = maximize([2], [t, (1 - t) / 2, (1 - t) / 2], over=(0, Rational(2, 3)))
    assert tied.points == FiniteSet(0, Rational(2, 3)) and len(tied.distributions) == 2


@pytest.mark.parametrize(
    ("parts", "family", "over", "supremum", "limits"),
    [
        ([1, 1, 1], lambda: Distribution.uniform(k), None, 1, [oo]),
        ([2], lambda: [t, 1 - t], Interval.open(0, 1), 1, [0, 1]),
        ([2, 1], lambda: [t, 1 - t], Interval.Lopen(HALF, 1), Rational(3, 4), [HALF]),
        ([3], lambda: Distribution.from_weights([1, t]), (1, None), 1, [oo]),
        ([2], lambda: Distribution.from_weights([1, t**2 + 1]), None, 1, [-oo, oo]),
    ],
)
def test_a_supremum_that_is_not_attained(parts, family, over, supremum, limits):
    best = maximize(parts, family(), over=over)
    assert (best.probability, best.limits) == (supremum, FiniteSet(*limits))
    assert not best.attained and not best.distributions and "not attained" in repr(best)


def test_assumptions_restrict_the_range():
    positive, whole = sympy.Symbol("x", positive=True), sympy.Symbol("j", integer=True)
    best = maximize([2], [positive, 1 - positive])
    assert (best.points, best.limits) == (FiniteSet(1), FiniteSet(0))
    assert maximize([2, 1], [whole / 5, 1 - whole / 5]).points == FiniteSet(2, 3)


def test_everything_ties():
    assert maximize([1], [t, 1 - t]).points == Interval(0, 1)
    assert maximize([1], Distribution.uniform(k)).points == Range(1, oo)
    impossible = maximize([1, 1, 1], [t, 1 - t], over=Interval.Ropen(0, HALF))
    assert (impossible.value, impossible.points) == (0, Interval.Ropen(0, HALF))


def test_a_near_tie_is_not_a_tie():
    tilt = Rational(1, 10**60)
    best = maximize([4, 1], [t * (1 - tilt), 1 - t, t * tilt])
    assert len(best.points) == 1


@pytest.mark.parametrize(
    ("family", "over", "cause"),
    [
        (lambda: [HALF, HALF], None, "no sympy symbol"),
        (lambda: Distribution.from_levels([(t / k, k)], 1 - t), None, "one symbol, not k, t"),
        (lambda: [sympy.exp(-t), 1 - sympy.exp(-t)], None, "holds exp"),
        (lambda: Distribution.uniform(k / 2), None, "not whole"),
        (lambda: [t, 1 - t], (2, 3), "no value of t"),
        (lambda: Distribution.uniform(k), range(1, 9, 2), "step 1"),
    ],
)
def test_what_cannot_be_maximised(family, over, cause):
    with pytest.raises(InputError, match=cause):
        maximize([2, 1], family(), over=over)


def test_past_the_limit():
    with pytest.raises(LimitError, match="degree"):
        maximize([400, 7], [t, 1 - t])
