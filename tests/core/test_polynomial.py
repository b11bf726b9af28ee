from collections import Counter

import pytest
import sympy
from hypothesis import given

from pmlexact import (
    InputError,
    LimitError,
    Profile,
    power_sum_polynomial,
    profile_polynomial,
    profiles,
)
from pmlexact.core.polynomial import monomial_terms, polynomial_text, power_sum_terms
from tests import oracle
from tests.core.strategies import masses


@pytest.mark.parametrize(("n", "support"), [(1, 1), (3, 1), (4, 2), (5, 4), (3, 6)])
def test_monomials_count_sequences(n, support):
    variables = sympy.symbols(f"p1:{support + 1}")
    sequences = [sequence for sequence, _ in oracle.sequences(n, [1] * support)]
    for profile in profiles(n):
        matching = (s for s in sequences if oracle.counts_of(s) == profile.counts)
        terms = Counter(tuple(map(s.count, range(support))) for s in matching)
        expected = sympy.Poly.from_dict(dict(terms), *variables, domain="ZZ")
        assert profile_polynomial(profile, support) == expected
        assert list(monomial_terms(profile, support)) == sorted(terms.items(), reverse=True)
        assert sympy.sympify(polynomial_text(profile, support)) == expected.as_expr()


def test_polynomials_work_as_ordinary_sympy_ones():
    polynomials = [profile_polynomial(profile, 4) for profile in profiles(5)]
    variables = polynomials[0].gens
    assert sum(polynomials) == sympy.Poly(sum(variables) ** 5)
    polynomial = polynomials[3]
    assert (polynomial**2).diff(variables[2]) == 2 * polynomial * polynomial.diff(variables[2])
    assert polynomial.factor_list() == sympy.Poly(polynomial.as_expr()).factor_list()
    assert polynomial == profile_polynomial(Profile([3, 1, 1]), 4)


@given(masses(max_atoms=3))
def test_power_sums_agree_with_brute_force(mass):
    law = oracle.profile_law(5, *mass)
    for profile in profiles(5):
        polynomial = power_sum_polynomial(profile)
        orders = [int(variable.name[1:]) for variable in polynomial.gens]
        sums = [1 if order == 1 else sum(p**order for p in mass[0]) for order in orders]
        assert polynomial(*sums) == law[profile.counts]


def test_power_sum_forms_add_up_and_print():
    forms = {profile: power_sum_polynomial(profile) for profile in profiles(9)}
    assert sum(form.as_expr() for form in forms.values()) == sympy.Symbol("s1") ** 9
    for profile, form in forms.items():
        assert sympy.sympify(polynomial_text(profile)) == form.as_expr()
        assert form.terms() == power_sum_terms(profile)[1]


def test_latex():
    assert polynomial_text(Profile([10, 1]), 2, latex=True) == (
        "11 p_{1}^{10} p_{2} + 11 p_{1} p_{2}^{10}"
    )
    assert polynomial_text(Profile([1, 1]), latex=True) == "s_{1}^{2} - s_{2}"


def test_the_largest_number_of_variables_is_usable():
    assert len(profile_polynomial(Profile([2]), 200).as_expr().args) == 200


@pytest.mark.parametrize(
    ("text", "support", "advice"),
    [
        ("3,2,1^5", 40, "terms is 7.8e8.*power sums"),
        ("1", 10**9, "power sums"),
        ("5000,1", 2, "given distribution"),
        ("9,8,7,6,5,4,3,2^9,1^40", None, "terms.*given distribution"),
    ],
)
def test_oversized_polynomials_are_refused(text, support, advice):
    with pytest.raises(LimitError, match=advice):
        polynomial_text(Profile.parse(text), support)


def test_the_users_own_symbols():
    b, a = sympy.symbols("b a", positive=True)
    polynomial = profile_polynomial([2, 1], [b, a])
    assert polynomial == sympy.Poly(3 * a**2 * b + 3 * a * b**2, b, a)
    indexed = [sympy.IndexedBase("p")[i] for i in range(3)]
    assert profile_polynomial([1], indexed).as_expr() == sum(indexed)
    for unusable in ([a, a], [a, 1 - a], ["a", "b"], "a b", a, []):
        with pytest.raises(InputError):
            profile_polynomial([2, 1], unusable)


@pytest.mark.parametrize("support", [None, 40])
def test_long_text_is_whole_and_reports_progress(support):
    profile, reports = Profile([3, 2, 1]), []
    text = polynomial_text(profile, support, progress=lambda *report: reports.append(report))
    terms = 40 * 39 * 38 if support else len(power_sum_terms(profile)[1])
    assert len(set(text.replace(" - ", " + ").split(" + "))) == terms and len(reports) > 2
