from math import log, prod

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import InputError
from pmlexact.numbers import compare, from_nats, logarithm, to_real, total
from pmlexact.numbers.logarithms import LogSum

LARGE = [2**89 - 1, 2**107 - 1, 2**127 - 1]
factors = st.lists(st.sampled_from([2, 3, 4, 6, 13, 17, *LARGE]), max_size=4)
terms = st.lists(st.tuples(factors.map(prod), st.integers(-3, 3)), max_size=5)


@given(terms, st.sampled_from([0, 2, 4, 6]))
def test_a_sum_of_logarithms_is_the_logarithm_of_the_product(pairs, base):
    summed = total(logarithm(fmpq(number), base) * times for number, times in pairs)
    whole = prod((fmpq(number) ** times for number, times in pairs), start=fmpq(1))
    assert summed - logarithm(whole, base) == 0
    assert compare(summed, fmpq(0)) == (whole > 1) - (whole < 1)
    powers = {fmpq(2 if base == 4 else base or 1) ** k for k in range(-130, 131)}
    assert isinstance(summed, fmpq) == (whole in powers)


def test_near_misses_are_not_ties():
    huge = fmpq(10**500)
    assert compare(logarithm(huge + 1), logarithm(huge)) == 1
    assert logarithm(huge + 1) != logarithm(huge)


def test_change_of_unit():
    assert from_nats(logarithm(fmpq(8)), 4) == fmpq(3, 2)
    assert float(from_nats(logarithm(fmpq(3)) + 1, 2)) == pytest.approx((log(3) + 1) / log(2))
    assert float(logarithm(fmpq(3), 2) + logarithm(fmpq(3))) == pytest.approx(log(3, 2) + log(3))


@pytest.mark.parametrize(
    "expression",
    [sympy.log(3, 2) / 3 - 1, 2 * sympy.log(sympy.Rational(5, 6)), 1 / sympy.log(10) + 2],
)
def test_sympy_logarithms_stay_exact(expression):
    value = to_real(expression)
    assert isinstance(value, LogSum)
    assert sympy.simplify(sympy.S(value) - expression) == 0


def test_other_sympy_numbers_are_enclosed_or_refused():
    expression = sympy.log(1 + sympy.sqrt(2)) ** 2 * sympy.exp(-3)
    assert float(to_real(expression)) == pytest.approx(float(expression))
    for unusable in (sympy.log(-2), sympy.oo, sympy.log(sympy.Symbol("x"))):
        with pytest.raises(InputError):
            to_real(unusable)
