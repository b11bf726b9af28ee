"""The checker's array type, against exact rationals."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmlexact.checker.interval import Interval, smallest_pivot

quick = settings(max_examples=100, deadline=None, derandomize=True)
floats = st.floats(-1e100, 1e100) | st.floats(-3, 3)


@pytest.fixture(autouse=True, scope="module")
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@st.composite
def members(draw, shape=()):
    """An array of intervals, and an exact point within it."""
    size = int(np.prod(shape))
    pairs = st.tuples(floats, floats).map(sorted) | floats.map(lambda x: [x, x])
    ends = draw(st.lists(pairs, min_size=size, max_size=size))
    where = st.sampled_from([0, 1, Fraction(1, 3)])
    point = [Fraction(a) + draw(where) * (Fraction(b) - Fraction(a)) for a, b in ends]
    lo, hi = np.array(ends).T
    return Interval(lo.reshape(shape), hi.reshape(shape)), np.array(point).reshape(shape)


def holds(interval, exact):
    return np.all((interval.lo.astype(object) <= exact) & (exact <= interval.hi.astype(object)))


@quick
@given(members(), members(), st.sampled_from([operator.add, operator.sub, operator.mul]))
def test_arithmetic_encloses(left, right, operation):
    assert holds(operation(left[0], right[0]), operation(left[1], right[1]))
    assert holds(operation(left[0].lo, right[0]), operation(Fraction(left[0].lo.item()), right[1]))


@quick
@given(members(), members())
def test_a_quotient_encloses_or_is_unknown(left, right):
    quotient = left[0] / right[0]
    if right[0].lo <= 0:
        assert np.isnan(quotient.lo) and np.isnan(quotient.hi)
    elif right[0].lo > 1e-200:
        assert holds(quotient, left[1] / right[1])


@quick
@given(members())
def test_powers_and_roots_enclose(member):
    interval, x = member[0], member[1].item()
    assert holds(interval.powers(4), np.array([1, x, x**2, x**3]))
    root = interval.sqrt()
    assert Fraction(max(root.lo.item(), 0)) ** 2 <= max(x, 0) <= Fraction(root.hi.item()) ** 2


@quick
@given(members((2, 4)), members((4, 2)))
def test_matrix_products_enclose(left, right):
    assert holds(left[0] @ right[0], left[1] @ right[1])


def test_a_long_product_with_cancellation_encloses():
    a, b = np.random.default_rng(0).normal(size=(2, 600))
    a, b = np.array([*a, *a]), np.array([*b, *-b * (1 + 2.0**-50)])
    product = Interval(a) @ b
    assert holds(product, sum(Fraction(x) * Fraction(y) for x, y in zip(a, b, strict=True)))
    assert product.hi - product.lo < 1e-9


def test_gathering_reads_minus_one_as_zero():
    product = Interval([[1, 10]]).matmul(Interval([2, 3]), np.array([[0, 1], [-1, 0]]))
    assert holds(product, np.array([[2, 23]])) and (product.hi - product.lo < 1e-12).all()


@quick
@given(st.fractions())
def test_rationals_are_enclosed(x):
    assert holds(Interval.of(x), x)


def test_an_unknown_end_proves_nothing():
    unknown, one = Interval(np.full((1, 1), np.nan)), Interval(np.ones((1, 1)))
    for result in (unknown + one, unknown * 0, one / unknown, one @ unknown, unknown.square()):
        assert np.isnan(result.lo).all() and np.isnan(result.hi).all()
    assert not smallest_pivot(unknown) > 0
    assert one.meet(unknown).lo == 1


def test_only_definite_matrices_have_positive_pivots():
    matrices = Interval([[[2, 1], [1, 2]], [[1, 1], [1, 1]], [[1, 2], [2, 1]], [[-1, 0], [0, 1]]])
    assert (smallest_pivot(matrices) > 0).tolist() == [True, False, False, False]
