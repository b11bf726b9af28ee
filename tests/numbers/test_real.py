import math
import pickle
from decimal import ROUND_DOWN, Context, Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, LimitError, decimal
from pmlexact.numbers import Computed, number_json, readable, sign, to_exact, to_sympy
from pmlexact.support.limits import about

PI = Computed(lambda _: arb.pi())


@given(st.fractions(), st.integers(-6000, 6000) | st.integers(-9, 9), st.integers(1, 40))
def test_decimals_are_the_leading_digits(fraction, exponent, digits):
    cut = Context(prec=digits, rounding=ROUND_DOWN)
    expected = cut.divide(fraction.numerator, fraction.denominator).scaleb(exponent, cut)
    assert Decimal(decimal(fraction * Fraction(10) ** exponent, digits)) == expected


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("0", "0"),
        ("100", "100"),
        ("216/625", "0.3456"),
        ("-2/3", "-0.66666"),
        ("1e-5000", "1e-5000"),
        ("1e-5000/3", "3.3333e-5001"),
        ("0.5000001", "0.50000"),
        (1 - Fraction(1, 10**5000), "0.99999"),
        (1 - sympy.sqrt(2) / 10**5000, "0.99999"),
        (sympy.sqrt(2) / 10**5000, "1.4142e-5000"),
        (-sympy.sqrt(2), "-1.4142"),
        (PI / 10**5000, "3.1415e-5000"),
        (1 - PI / 10**200, "0.99999"),
    ],
    ids=lambda _: "",
)
def test_decimal_edge_cases(value, text):
    assert decimal(value, 5) == text


def test_digits_that_enclosures_cannot_settle_come_with_their_distance():
    assert decimal(PI / PI / 2, 5) == readable(PI / PI / 2, 5) == "0.5 +/- 1e-305"
    assert decimal(PI / 10**2000 - 1, 5) == "-1 +/- 1e-304"
    assert number_json(1000 - PI / 10**2000, 17) == {"decimal": "1000", "within": "1e-313"}


@given(st.integers(1, 400), st.sampled_from([-1, 1]))
def test_what_is_printed_near_a_short_decimal_is_true(places, side):
    text, _, within = decimal(1 + side * PI / 10**places / 10**5, 5).partition(" +/- ")
    if within:
        assert text == "1" and Fraction(within) > Fraction(4, 10 ** (places + 5))
    else:
        assert text == ("1.0000" if side > 0 else "0.99999")


def test_decimal_takes_an_entropy():
    entropy = Distribution(["1/sqrt(7)", "1 - 1/sqrt(7)"]).entropy()
    assert decimal(entropy, 30) == str(entropy.evalf(40))[:32]
    assert decimal(2 * to_sympy(PI), 4) == "6.283"
    assert decimal(sympy.E + sympy.exp(-2), 6) == "2.85361"
    for other in (sympy.log(-2), sympy.log(sympy.Symbol("x")), sympy.nan, sympy.zoo):
        with pytest.raises(InputError):
            decimal(other)


def test_nested_square_roots_are_written_and_read():
    number = to_exact(sympy.Rational(1, 2) - sympy.sqrt(3 - sympy.sqrt(2)) / 4)
    assert repr(number) == "1/2 - sqrt(3/16 - sqrt(2)/16)"
    assert to_exact(repr(number)) == number == to_sympy(number)


def test_many_digits():
    root = Context(prec=5010).sqrt(Decimal(2))
    assert decimal(sympy.sqrt(2), 5000) == str(root)[:5001]
    assert decimal(PI, 300) == str(sympy.pi.evalf(310))[:301]
    with pytest.raises(LimitError):
        decimal(PI, 10**9)


def test_json_forms():
    assert number_json(fmpq(3, 5)) == {"decimal": "0.6", "exact": "3/5"}
    assert number_json(math.inf) == {"infinite": True}
    assert number_json(PI, 3) == {"decimal": "3.1415926535897932"}
    assert len(number_json(fmpq(1, 3**20000))["exact"]) > 9000
    assert number_json(to_exact(1 / sympy.sqrt(7)), 17) == {
        "decimal": "0.37796447300922722",
        "polynomial": ["7", "0", "-1"],
        "interval": ["94491/250000", "75593/200000"],
    }


@pytest.mark.parametrize(
    "value",
    [
        "1/10",
        " .1 ",
        "1e-1",
        "0.5/5",
        0.1,
        np.float32(0.1),
        Decimal("0.1"),
        Fraction(1, np.int64(10)),
    ],
)
def test_rationals_however_written(value):
    assert to_exact(value) ** 20 == Fraction(1, 10**20)


@pytest.mark.parametrize(
    "text", ["1/sqrt(7)", "sqrt(7)/7", "(1/7)^(1/2)", "1 - 2*(1/2 - sqrt(7)/14)"]
)
def test_radicals_as_text(text):
    assert to_exact(text) == 1 / sympy.sqrt(7)


@pytest.mark.parametrize(
    "value",
    [
        *["", "1/0", "1/2/", "nan", "1,5", "0x10", "print(1)", "sqrt(-1)", "sqrt(2", "1/(1-1)"],
        *["2^sqrt(2)", "9^(9^(9^9))", "(" * 999, "sqrt(2)." + "a." * 200 + "a", math.inf, None, 1j],
    ],
    ids=lambda value: str(value)[:12],
)
def test_other_values_are_refused(value):
    with pytest.raises(InputError):
        to_exact(value)


def test_rationals_mix_with_python_numbers():
    third = to_exact("1/3")
    assert Fraction(2, 3) == 1 - third == third + Fraction(1, 3) == third * np.int64(2)
    assert {third: 1}[Fraction(1, 3)] == 1
    assert 0.33 < third != 1 / 3 and third * 1.5 == 0.5
    assert third == sympy.Rational(1, 3) and third + sympy.pi == sympy.pi + sympy.Rational(1, 3)
    assert pickle.loads(pickle.dumps(third)) == Fraction(1, 3)
    assert Fraction(third) ** 2 == Fraction(1, 9) and type(Fraction(third).numerator) is int
    assert 8**third == pytest.approx(2) == float(2 ** to_exact("sqrt(2)") / 2 ** (2**0.5 - 1))
    assert list(third * np.array([1.5, 3])) == [0.5, 1]
    assert (f"{third}", f"{third:.2f}", round(third, 2)) == ("1/3", "0.33", 0.33)


def test_computed_numbers():
    assert 3 < PI < fmpq(22, 7) and to_exact(sympy.sqrt(10)) > PI
    assert float((1 - PI) ** 2 / 2) == pytest.approx((1 - math.pi) ** 2 / 2)
    assert (round(PI, 2), decimal(2**PI, 5)) == (3.14, "8.8249")
    assert readable(PI / 10**9, 4) == "3.141...e-9"
    assert readable(to_exact("1e-5000")) == "1e-5000" and decimal(to_sympy(PI), 4) == "3.141"
    assert abs((2 * to_sympy(PI)).evalf(50) - 2 * sympy.pi.evalf(50)) < 1e-48
    with pytest.raises(LimitError, match="zero"):
        sign(PI - PI)


def test_costs_in_messages():
    assert [about(n) for n in (12345, 10**9, 126 * 10**5000)] == ["12,345", "1e9", "1.3e5002"]
    assert about(10**45 - 10**41) == "1e45"
