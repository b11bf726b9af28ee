"""Every number that the library returns works with Python, sympy and mpmath alike."""

import math
import pickle
import sys
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, Profile, decimal, pml, profile_probability, profiles
from pmlexact.estimation import Entropy, Risk, SupportCoverage, sml_plugin, zipf
from pmlexact.numbers import (
    Computed,
    Enclosed,
    Formula,
    NumberField,
    Rational,
    compare,
    logarithm,
    number_json,
    readable,
    to_exact,
    to_real,
    to_sympy,
    working_precision,
)
from pmlexact.support.errors import UndecidedError

HIGH_DEGREE = NumberField([-1, 7, 3, *[0] * 20, 6], (0, "1/2")).generator
SQUARE_ROOTS, QUINTIC = Profile([4, 2, 1]), Profile([6, 2, 1])
RETURNED = {
    "rational": lambda: pml([2, 1, 1]).value,
    "sympy rational": lambda: pml([2, 1, 1]).probability,
    "level": lambda: pml(SQUARE_ROOTS).distribution.levels[1].probability,
    "square roots": lambda: pml(SQUARE_ROOTS).probability,
    "algebraic": lambda: pml(QUINTIC).value,
    "CRootOf": lambda: pml(QUINTIC).probability,
    "high degree": lambda: to_sympy(HIGH_DEGREE**3),
    "log_probability": lambda: pml(QUINTIC).log_probability,
    "one logarithm": lambda: Distribution.uniform(5).entropy("e"),
    "entropy": lambda: zipf(4).entropy(),
    "irrational entropy": lambda: pml(SQUARE_ROOTS).distribution.entropy(),
    "long entropy": lambda: zipf(400).entropy(),
    "Renyi": lambda: zipf(3).renyi_entropy("1/2"),
    "exact bias": lambda: Risk(zipf(3), 5, sml_plugin(Entropy())).bias,
    "squared error": lambda: Risk(zipf(3), 5, sml_plugin(Entropy())).mean_squared_error,
    "closed form": lambda: Risk(zipf(9), 60, sml_plugin(Entropy())).bias,
    "long rational": lambda: profile_probability([2] + [1] * 1700, Distribution.uniform(10**6)),
}


@pytest.mark.parametrize("name", RETURNED)
def test_each_kind_works_everywhere(name):
    number = RETURNED[name]()
    digits = Fraction(decimal(number, 80))
    assert float(number) == pytest.approx(float(digits), rel=1e-15)
    assert abs(Fraction(decimal(sum([number, number, 1]), 60)) - 2 * digits - 1) < 1e-58
    assert number - 1 < number < digits + Fraction(1, 10**70) and number > -math.inf
    assert str(number) and repr(number) and sympy.latex(sympy.sympify(number))
    assert abs(sympy.sympify(number).evalf(70) - digits) < 1e-68
    assert abs((sympy.pi * number).evalf(70) / sympy.pi.evalf(70) - digits) < 1e-67
    assert number == sympy.sympify(number) and sympy.sympify(number) == number
    assert number == to_real(number) and to_real(number) == number
    for precision in (10, 53, 200):
        with mpmath.workprec(precision):
            expected = mpmath.mpf(decimal(number, 80))
            assert mpmath.mpf(number) == expected
            assert abs(mpmath.mpf(number + mpmath.mpf(0)) / expected - 1) < 2 ** (2 - precision)
    if name not in ("squared error", "closed form"):
        assert pickle.loads(pickle.dumps(number)) == number


def test_stand_ins_are_the_plain_sympy_numbers():
    entropy, plain = Distribution.uniform(5).entropy(), sympy.log(5) / sympy.log(2)
    x = sympy.Symbol("x")
    assert entropy == plain and plain == entropy and len({entropy, plain}) == 1
    assert entropy - plain == 0 == sympy.simplify(entropy * sympy.log(2) - sympy.log(5))
    assert entropy.func(*entropy.args) == plain and entropy.as_two_terms() == plain.as_two_terms()
    assert sympy.lambdify(x, x * entropy)(2) == pytest.approx(2 * math.log2(5))
    for value in (pml(QUINTIC).value, HIGH_DEGREE + 1, *(pml(p).value for p in profiles(10, 3))):
        polynomial = sympy.minimal_polynomial(to_sympy(value), x, polys=True)
        assert sum(int(c) * value**k for (k,), c in polynomial.terms()) == 0
        assert sympy.simplify(to_sympy(value)) - to_sympy(value) == 0 or polynomial.degree() == 2


@pytest.mark.parametrize(
    "distribution",
    [
        Distribution.uniform(5),
        Distribution.uniform(4),
        zipf(6),
        zipf(400),
        pml(QUINTIC).distribution,
        Distribution([], 1),
    ],
    ids=str,
)
def test_a_target_equals_the_property_both_ways(distribution):
    for ours, theirs in [
        (Entropy()(distribution), distribution.entropy()),
        (Entropy("e")(distribution), distribution.entropy("e")),
        (SupportCoverage(7)(distribution), distribution.support_coverage(7)),
    ]:
        assert ours == theirs and theirs == ours
        assert not ours != theirs and not theirs != ours  # noqa: SIM202
        assert ours == math.inf or (ours != theirs + 1 and theirs + 1 != ours)


@pytest.mark.parametrize("n", [9, 10, 14])
def test_optima_in_different_fields_add_up(n):
    values = [pml(profile).value for profile in profiles(n)]
    expected = sum(Fraction(decimal(value, 40)) for value in values)
    for total in (sum(values), sum(map(to_sympy, values))):
        assert 0 <= expected - Fraction(decimal(total, 20)) < 1e-18


def test_equality_with_sympy_is_by_value_on_either_side():
    for ours, theirs in [
        (to_exact("sqrt(2) + sqrt(3)"), sympy.sqrt(2) + sympy.sqrt(3)),
        (to_exact("sqrt(2) - 1"), 1 / (1 + sympy.sqrt(2))),
        (logarithm(6), sympy.log(2) + sympy.log(3)),
    ]:
        assert ours == theirs and theirs == ours
        assert ours != sympy.Symbol("x") != ours and ours != sympy.oo != ours


def test_what_sympy_learns_of_our_numbers_is_not_applied_to_others():
    for make in RETURNED.values():
        number = sympy.sympify(make())
        assert number.is_real and (number.is_positive or number.is_negative)
    x, y = sympy.symbols("x y")
    for other in (x + y, x * y, x**y, sympy.log(x), sympy.CRootOf(x**3 + x + 7, 1)):
        assert not (other.is_real or other.is_positive or other.is_negative)


def test_a_long_sum_does_not_recurse():
    pi = Computed(lambda _: arb.pi())
    assert decimal(sum([pi] * 10_000), 8) == "31415.926"


def test_equal_formulas_are_equal_and_an_open_tie_says_so():
    first, second = HIGH_DEGREE, to_exact("sqrt(2)")
    assert first + second == first + second != first - second
    assert len({first * second, first * second}) == 1
    with pytest.raises(UndecidedError, match="may be equal"):
        assert first + second - second == first
    assert decimal(first + second - second - first).startswith("0 +/- 1e-")
    with pytest.raises(InputError, match="division by zero"):
        float(1 / (first + second - second - first))


def test_long_rationals_print_under_the_hosts_limit():
    limit = sys.get_int_max_str_digits()
    probability = profile_probability([1] * 1700, Distribution.uniform(1700))
    exact = Rational(math.factorial(1700), 1700**1700)
    assert str(probability) == repr(probability) == f"{probability}" == str(exact)
    assert str(1 - 2 * probability) == str(1 - 2 * exact) and str(exact) in str([probability])
    assert probability == sympy.Rational(math.factorial(1700), 1700**1700) == exact
    assert sys.get_int_max_str_digits() == limit


def test_infinities_have_digits():
    mixed = Distribution(["1/2"], "1/2")
    assert decimal(mixed.entropy()) == decimal(mixed.support_size()) == "inf"
    assert decimal(logarithm(0)) == "-inf"
    assert number_json(logarithm(0)) == {"infinite": True, "negative": True}


def limited(middle, radius):
    with working_precision(200):
        return Enclosed(arb(to_exact(middle), to_exact(radius)))


@pytest.mark.parametrize(
    ("middle", "radius", "text"),
    [
        ("0.123456789", "1e-8", "0.1234567"),
        ("-1.23456789e-9000", "1e-9006", "-1.23456e-9000"),
        ("123456789", "1000", "1.2345e8"),
        ("0.25", "2e-30", "0.25 +/- 1e-29"),
        ("0.2", "2e-8", "0.2 +/- 1e-7"),
        ("0.001", "2e-3", "0 +/- 1e-2"),
    ],
)
def test_a_limited_number_gives_only_proved_digits(middle, radius, text):
    number = limited(middle, radius)
    assert decimal(number, 50) == decimal(to_sympy(number)) == text
    assert number_json(number)["decimal"] == text.partition(" ")[0]
    assert decimal(pickle.loads(pickle.dumps(number))) == text


@given(st.fractions(-100, 100), st.fractions(0, 1).filter(bool), st.integers(0, 12))
def test_what_is_printed_of_a_limited_number_holds_at_both_ends(middle, radius, places):
    radius /= 10**places
    text, _, within = decimal(limited(middle, radius)).partition(" +/- ")
    for end in (middle - radius, middle + radius):
        if within:
            assert abs(end - Fraction(text)) <= Fraction(within)
        else:
            last_place = Fraction(10) ** Decimal(text).as_tuple().exponent
            assert 0 <= (end - Fraction(text)) * (1 if end > 0 else -1) < last_place


def test_the_logarithm_of_a_rough_power_stays_finite():
    assert decimal(logarithm(Formula(arb.exp, limited(-12345, 30)))) == "-1.23e4"


def test_a_limited_number_is_evaluated_once_and_says_when_it_cannot_decide():
    calls = []
    number = Computed(lambda bits: calls.append(bits) or arb("0.123456789 +/- 1e-8"), limited=True)
    assert readable(number) == "0.1234567..." and decimal(logarithm(number)) == "-2.09186"
    assert str(to_sympy(number).evalf(30)) == "0.123457"
    assert 0.1234567 < number < fmpq(1, 8) and compare(number, fmpq(123456789, 10**9)) is None
    with pytest.raises(UndecidedError, match="too few digits"):
        assert 2 * number > 0.246913578
    assert len(calls) == 1


def test_a_probability_in_a_large_field_is_no_crootof():
    solution = pml(Profile.parse("3,3,2^4,1^16"))
    assert float(solution.probability) == float(solution.value) == mpmath.mpf(solution.probability)
    assert decimal(2 * solution.probability) == decimal(2 * solution.value)
    assert 0 < solution.probability < 1 and str(solution.probability) == repr(solution.value)
