import pickle
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy.abc import a, b, c, k, q, t

from pmlexact import (
    Distribution,
    InputError,
    LimitError,
    Profile,
    pattern_probability,
    probability_enclosure,
    profile_polynomial,
    profile_probability,
    profiles,
)
from pmlexact.workbench import formula
from tests import oracle
from tests.core.strategies import counts

FAMILIES = [
    lambda: Distribution([t, 1 - t]),
    lambda: Distribution([t], continuous_mass=1 - t),
    lambda: Distribution([t / 2, "1/4", 0.25 - t * q / 4], (1 - t) / 2 + t * q / 4),
    lambda: Distribution.uniform(k),
    lambda: Distribution.from_levels([(t / k, k)], 1 - t),
    lambda: Distribution.from_levels([(t * q, 1), ((1 - t) / (k + 1), k + 1)], t * (1 - q)),
    lambda: Distribution.from_levels([(t / k, k), ((1 - t) / k**2, k**2)]),
    lambda: Distribution.from_weights([(1 + t) ** i for i in range(5)]),
]
SHARES = st.fractions(0, 1, max_denominator=6)


@given(counts(), st.sampled_from(FAMILIES), SHARES, SHARES, st.integers(1, 7), st.booleans())
def test_formulas_agree_with_exact_values(parts, make, first, second, size, by_power_sums):
    family = make()
    values = {t: sympy.Rational(first), q: sympy.Rational(second), k: sympy.Integer(size)}
    member = family.subs({symbol: values[symbol] for symbol in family.free_symbols})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(formula, "_placing_cost", lambda *_: 10**9 * by_power_sums)
        for probability in (profile_probability, pattern_probability):
            assert probability(parts, family).xreplace(values) == probability(parts, member)


def test_against_every_sequence():
    law = oracle.profile_law(4, [t, t, q], 1 - 2 * t - q)
    for profile in profiles(4):
        found = profile_probability(profile, Distribution([t, t, q], 1 - 2 * t - q))
        assert sympy.expand(found - law[profile.counts]) == 0


def test_plain_symbols_stand_for_any_atoms():
    found = profile_probability([2, 1], [a, b, c])
    assert found.expand() == profile_polynomial([2, 1], [a, b, c]).as_expr()


@pytest.mark.parametrize(
    "atoms",
    [
        [sympy.exp(-t), 1 - sympy.exp(-t)],
        [sympy.sin(t) ** 2, sympy.cos(t) ** 2],
        [t / sympy.sqrt(2), 1 - t / sympy.sqrt(2)],
    ],
)
def test_other_functions(atoms):
    found = profile_probability([2, 1], atoms)
    assert abs((found - 3 * atoms[0] * atoms[1]).subs(t, Fraction(1, 3)).evalf(30)) < 1e-25


def test_a_large_sample_under_uniform_laws():
    profile = Profile.parse("7,6^5,5^18,4^49,3^92,2^135,1^131")
    found = profile_probability(profile, Distribution.uniform(k))
    assert found.subs(k, 497) == profile_probability(profile, Distribution.uniform(497))


def test_an_impossible_profile():
    assert profile_probability([1, 1, 1], [t, 1 - t]) == 0


@pytest.mark.parametrize(
    ("atoms", "cause"),
    [
        ([t], "missing 1 - t"),
        ([t, 1 - 2 * t], "sum to 1 - t"),
        ([t, -1, 2 - t], "negative"),
        ([t, "1 - t"], "not a number"),
        ([t, "__import__('os').getpid()"], "not a number"),
        ([t > 0, 1 - t], "not a number"),
        ([t + sympy.I, 1 - t - sympy.I], "not a number"),
    ],
)
def test_what_is_not_a_distribution(atoms, cause):
    with pytest.raises(InputError, match=cause):
        profile_probability([2, 1], atoms)


def test_functions_of_numbers_name_the_symbols():
    with pytest.raises(InputError, match="has symbols"):
        probability_enclosure([2, 1], [t, 1 - t])
    with pytest.raises(InputError, match="not one of the sympy symbols"):
        Distribution.uniform(k).subs("k", 3)


def test_families_are_values():
    family = Distribution.uniform(k)
    assert pickle.loads(pickle.dumps(family)) == family != Distribution([t, 1 - t])
    assert pickle.loads(pickle.dumps(family)).subs(k, 3) == Distribution.uniform(3)


def test_a_huge_formula_is_refused():
    with pytest.raises(LimitError, match="degree"):
        profile_probability([10**6, 10**6], [t, 1 - t])
    with pytest.raises(LimitError, match="products"):
        profile_probability(range(1, 31), Distribution.from_weights(t + i for i in range(40)))


def test_importing_the_probabilities_loads_no_sympy():
    code = "import sys; from pmlexact import profile_probability; assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
