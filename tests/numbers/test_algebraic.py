import operator
import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import ctx, fmpq, fmpz_poly
from hypothesis import assume, given
from hypothesis import strategies as st

from pmlexact import Algebraic, InputError, LimitError
from pmlexact.numbers import NumberField, count_roots, endpoints, to_exact, to_sympy

QUINTIC = NumberField([1, -7, 0, 2, 0, 3], (0, "1/2"))
x = sympy.Symbol("x")
coefficients = st.lists(st.integers(-9, 9), min_size=1, max_size=7)


def with_mpmath(top, bottom):
    theta = mpmath.findroot(lambda t: 3 * t**5 + 2 * t**3 - 7 * t + 1, 0.14)
    return mpmath.polyval(top[::-1], theta) / mpmath.polyval(bottom[::-1], theta)


@st.composite
def elements(draw):
    top, bottom = draw(coefficients), draw(coefficients.filter(any))
    with mpmath.workdps(60):
        return QUINTIC.element(top, bottom), with_mpmath(top, bottom)


@given(elements(), elements())
def test_arithmetic_and_order_agree_with_mpmath(first, second):
    (a, a_near), (b, b_near) = first, second
    assume(b != 0)
    with mpmath.workdps(60):
        for operation in (operator.add, operator.sub, operator.mul, operator.truediv):
            expected = float(operation(a_near, b_near))
            assert float(operation(a, b)) == pytest.approx(expected, rel=1e-15, abs=1e-45)
        assert (a < b) == (b_near - a_near > 1e-45)
    assert (a + b) * (a - b) == a**2 - b**2
    assert isinstance(b**-3 * b * b * b, fmpq)


@given(elements())
def test_minimal_polynomial_vanishes_is_irreducible_and_is_isolated(element):
    number, _ = element
    assume(isinstance(number, Algebraic))
    coefficients = number.polynomial.coeffs()
    assert sum(c * number**k for k, c in enumerate(coefficients)) == 0
    polynomial = sympy.Poly([int(c) for c in reversed(coefficients)], x)
    low, high = number.interval
    assert polynomial.is_irreducible and polynomial.content() == 1 and polynomial.LC() > 0
    assert low < number < high
    assert polynomial.count_roots(to_sympy(low), to_sympy(high)) == 1


@given(
    st.lists(st.integers(-20, 20), min_size=3, max_size=9), st.fractions(-3, 0), st.fractions(1, 3)
)
def test_root_counts_agree_with_sturm_sequences(values, low, high):
    polynomial = sympy.Poly(values[::-1], x)
    assume(polynomial.degree() > 1 and polynomial.is_irreducible)
    interval = to_exact(low), to_exact(high)
    assert count_roots(fmpz_poly(values), interval) == polynomial.count_roots(low, high)


@pytest.mark.parametrize(
    ("polynomial", "interval"),
    [
        ([-4, 0, 1], (1, 3)),
        ([4, 0, -4, 0, 1], (1, 2)),
        ([-1, 2], (0, 1)),
        ([], (0, 1)),
        ([-2, 0, 1], (-2, 2)),
        ([-2, 0, 1], (2, 3)),
        ([-2, 0, 1], (2, 1)),
        ([1, -3, 0, 1], (-2, 2)),
    ],
)
def test_a_field_needs_an_irreducible_polynomial_and_one_root(polynomial, interval):
    with pytest.raises(InputError):
        NumberField(polynomial, interval)


@given(coefficients.filter(any), st.integers(-5, 5))
def test_rational_results_are_found_although_reduction_waits(values, ratio):
    field = NumberField([-1, 7, 3, 0, -2, 0, 0, 5, 0, 0, 0, 0, 6], (0, "1/2"))
    number = field.element(values) + field.generator**11
    fourth_power = number**4
    reduced = field.element(fourth_power.numerator % field.modulus)
    assert fourth_power.numerator.degree() > field.degree > reduced.numerator.degree()
    for result in (ratio * fourth_power / reduced, fourth_power - reduced + ratio):
        assert isinstance(result, fmpq) and result == ratio
    assert fourth_power + fmpq(1, 2**61 - 1) > reduced < fourth_power + (2**61 - 1) * number**2
    with pytest.raises(ZeroDivisionError):
        field.element(fourth_power.numerator, field.modulus * fmpz_poly(values))


def test_fields_are_equal_only_for_the_same_root():
    plus = NumberField([-2, 0, 1], (-1, 2))
    assert plus == NumberField([4, 0, -2], (1, 9))
    assert plus != NumberField([-2, 0, 1], (-2, 1))
    assert plus.generator + NumberField([-2, 0, 1], (-2, 1)).generator == 0


def test_enclosures_are_tight_whatever_the_global_precision():
    root = NumberField([-2, 0, 1], (0, 100)).generator
    tiny = (root - 1) ** 2000
    with ctx.workprec(10):
        low, high = endpoints(tiny.enclosure(500))
    assert low < tiny < high and (high - low) * 2**498 < low
    low, high = endpoints(root.enclosure(30_000))
    assert low**2 < 2 < high**2


def test_close_roots_are_told_apart():
    # Mignotte's polynomial has two roots within 10^-32 of 1/1000.
    polynomial = fmpz_poly([0] * 20 + [1]) - 2 * fmpz_poly([-1, 1000]) ** 2
    below = NumberField(polynomial, (0, "1/1000")).generator
    above = NumberField(polynomial, ("1/1000", "1/2")).generator
    assert below < above and below != above
    assert below.interval[1] <= above.interval[0]


@pytest.mark.parametrize(
    "expression",
    [
        1 / sympy.sqrt(7),
        sympy.sqrt(2) + sympy.sqrt(3) - sympy.sqrt(6) / 5,
        sympy.cbrt(2) / (1 + sympy.sqrt(2)),
        sympy.sqrt(3 - sympy.sqrt(2)),
        sympy.CRootOf(x**5 - 4 * x + 2, 1) ** 2,
        sympy.cos(sympy.pi / 7),
        1 - sympy.GoldenRatio,
    ],
    ids=str,
)
def test_sympy_numbers_round_trip(expression):
    number = to_exact(expression)
    expected = sympy.minimal_polynomial(expression, x, polys=True).all_coeffs()
    assert [int(c) for c in reversed(number.polynomial.coeffs())] == expected
    assert abs(sympy.sympify(number).evalf(30) - expression.evalf(30)) < 1e-28
    assert number == expression and expression == number
    assert number != expression + sympy.sqrt(2) / 10**60 != number
    assert pickle.loads(pickle.dumps(number)) in {number}


def test_one_number_in_two_fields_is_equal_and_hashes_alike():
    two, three = to_exact(sympy.sqrt(2)), to_exact(sympy.sqrt(3))
    detour = (two + three) - three
    assert detour.field != two.field
    assert {detour, two} == {two}
    assert to_exact(sympy.sqrt(3 + 2 * sympy.sqrt(2)) - sympy.sqrt(2)) == 1


def test_mixing_with_python_numbers():
    root = to_exact(1 / sympy.sqrt(7))
    assert root * root == Fraction(1, 7) and Fraction(1, 7) / root == root
    assert Fraction(1, 3) < root < 0.38 < float("inf") > root
    assert root != float(root) and root != "root" and root < sympy.pi
    assert 1.0 - root == pytest.approx(1 - 7**-0.5)
    assert root**0.5 == pytest.approx(7**-0.25)
    assert root * sympy.sqrt(7) == 1
    assert (repr((1 - root) / 2), f"{root:.3f}", round(root, 2)) == (
        "1/2 - sqrt(7)/14",
        "0.378",
        0.38,
    )
    with pytest.raises(ZeroDivisionError):
        root / (root - root)


@pytest.mark.parametrize(
    "value", [sympy.pi, sympy.I, x, sympy.oo, sympy.CRootOf(x**2 + 1, 0), x > 1]
)
def test_other_sympy_values_are_refused(value):
    with pytest.raises(InputError):
        to_exact(value)


def test_too_many_radicals_are_refused():
    with pytest.raises(LimitError, match="degree"):
        to_exact(sympy.root(2, 13) + sympy.root(3, 17))
