import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, LimitError, Profile, decimal, profile_probability
from pmlexact.core import properties
from pmlexact.numbers import Computed, to_exact, working_precision
from tests import oracle
from tests.core.strategies import masses

ROOT = 1 / sympy.sqrt(7)
IRRATIONAL = Distribution([(1 - ROOT) / 2, ROOT, (1 - ROOT) / 2])


def test_atoms_become_descending_levels():
    distribution = Distribution(["1/4", 0, Fraction(1, 2), 0.25])
    assert distribution.levels == ((Fraction(1, 2), 1), (Fraction(1, 4), 2))
    assert distribution.probabilities == [0.5, 0.25, 0.25]
    assert {
        Distribution(np.array([0.25, 0.25, 0.5])),
        Distribution({"a": "1/2", "b": "1/4", "c": "1/4"}),
        Distribution.from_weights([1, 2, 1]),
        Distribution.from_levels([("1/4", 1), ("1/2", 1), ("1/4", 1), ("1/9", 0)]),
        Distribution.empirical(Profile([2, 1, 1])),
    } == {distribution}
    assert Distribution.uniform(10**30).levels == ((Fraction(1, 10**30), 10**30),)
    with pytest.raises(LimitError, match="levels"):
        len(Distribution.uniform(10**30).probabilities)


def test_algebraic_levels():
    assert IRRATIONAL.levels == ((ROOT, 1), ((1 - ROOT) / 2, 2))
    assert str(IRRATIONAL) == "1 atom of sqrt(7)/7, 2 atoms of 1/2 - sqrt(7)/14"
    two, three = sympy.sqrt(2) / 5, sympy.sqrt(3) / 5
    mixed = Distribution([two, three], continuous_mass=1 - two - three)
    assert mixed.field.degree == 4 and mixed.probabilities == [three, two]
    assert Distribution.from_weights([two, three]).probabilities[0] == 3 - sympy.sqrt(6)


@pytest.mark.parametrize(
    "distribution",
    [IRRATIONAL, Distribution.uniform(3), Distribution([], 1), Distribution(["3/5"], "2/5")],
    ids=str,
)
def test_repr_and_pickle_round_trip(distribution):
    assert pickle.loads(pickle.dumps(distribution)) == distribution
    assert eval(repr(distribution)) == distribution


@pytest.mark.parametrize(
    ("probabilities", "cause"),
    [
        (["1/2", "1/4"], "missing 1/4"),
        ([1 / 3] * 3, "exact fractions"),
        ([2, 1], "sum to 3"),
        (["3/2", "-1/2"], "negative"),
        ([], "sum to 0"),
        ("1/2,1/2", "list"),
        ([[0.5, 0.5]], "flat"),
        ([math.nan], "nan"),
    ],
)
def test_bad_probabilities_are_named(probabilities, cause):
    with pytest.raises(InputError, match=cause):
        Distribution(probabilities)


def test_computed_levels_are_sorted_and_checked():
    small = Computed(lambda _: 1 / arb.pi())
    distribution = Distribution([small, 1 - small])
    assert distribution.levels[1].probability is small and not distribution.is_exact
    p = 1 / sympy.pi
    expected = -(p * sympy.log(p) + (1 - p) * sympy.log(1 - p))
    assert abs(distribution.entropy("e").evalf(40) - expected.evalf(40)) < 1e-38
    with pytest.raises(InputError, match="sum"):
        Distribution([small, small])


@given(
    masses(), st.sampled_from([0, 0.5, 1, 2, 3.5, math.inf]), st.sampled_from([2, 4, 10, math.e])
)
def test_entropies_match_their_definitions(mass, order, base):
    atoms, continuous = [float(p) for p in mass[0] if p], mass[1]
    if not atoms or (continuous and order <= 1):
        expected = math.inf
    elif order == 1:
        expected = -sum(p * math.log(p, base) for p in atoms)
    elif order == math.inf:
        expected = -math.log(max(atoms), base)
    else:
        expected = math.log(sum(p**order for p in atoms), base) / (1 - order)
    distribution = Distribution(*mass)
    assert float(distribution.renyi_entropy(order, base)) == pytest.approx(expected, abs=1e-12)
    enclosed = properties.renyi_entropy(distribution, order, base)
    assert float(enclosed) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("order", [10**9, 0.123456789])
def test_awkward_renyi_orders_are_evaluated(order):
    expected = (order * math.log2(2 / 3) + math.log2(1 + 0.5**order)) / (1 - order)
    assert float(Distribution(["1/3", "2/3"]).renyi_entropy(order)) == pytest.approx(expected)


def test_entropy_is_exact():
    assert Distribution.uniform(5).entropy(base=2) == sympy.log(5) / sympy.log(2)
    assert Distribution.uniform(5).entropy(base="e") == sympy.log(5)
    assert Distribution(["3/5"], "2/5").entropy() == sympy.oo
    assert properties.entropy(Distribution([0.5, 0.25, 0.25]), 4) == Fraction(3, 4)
    assert properties.entropy(Distribution([1]), "e") == 0
    assert str(IRRATIONAL.entropy().evalf(50)).startswith(
        decimal(properties.entropy(IRRATIONAL), 45)
    )
    assert [properties.unit_name(base) for base in (2, "e", 3)] == ["bits", "nats", "base-3 units"]
    with pytest.raises(InputError, match="base"):
        IRRATIONAL.entropy(base=1)


@given(masses(), st.integers(0, 4))
def test_support_and_coverage_match_brute_force(mass, draws):
    distribution = Distribution(*mass)
    seen = sum(len(set(sequence)) * p for sequence, p in oracle.sequences(draws, *mass))
    assert distribution.support_coverage(draws) == seen
    assert distribution.support_size() == (math.inf if mass[1] else sum(map(bool, mass[0])))


def test_coverage_of_very_many_draws_is_enclosed():
    coverage = properties.support_coverage(Distribution.uniform(10**9), 10**9)
    assert float(coverage) == pytest.approx(1e9 * (1 - 1 / math.e))


@given(masses(), st.integers(1, 6))
def test_distance_to_uniformity_is_the_sorted_l1_distance(mass, size):
    atoms = sorted(mass[0], reverse=True) + [0] * size
    inside = sum(abs(p - Fraction(1, size)) for p in atoms[:size])
    assert Distribution(*mass).distance_to_uniformity(size) == inside + sum(atoms[size:]) + mass[1]


def test_entropies_of_many_levels_are_enclosed_rather_than_expanded():
    shares = [weight / 500_500 for weight in range(1, 1001)]
    many = Distribution.from_weights(range(1, 1001))
    assert many.entropy().is_Atom
    assert float(many.entropy()) == pytest.approx(-sum(p * math.log2(p) for p in shares))
    assert float(many.renyi_entropy(2, "e")) == pytest.approx(-math.log(sum(p * p for p in shares)))


def test_fractions_of_numpy_integers_are_read():
    thirds = [Fraction(np.int64(top), np.int64(3)) for top in (1, 2)]
    assert Distribution(thirds) == Distribution.from_weights(thirds) == Distribution(["1/3", "2/3"])


@pytest.mark.parametrize("primes", [(2, 3, 5, 7, 11), (2, 3, 5, 6, 7, 10, 11, 15)])
def test_many_square_roots_stay_exact(primes):
    roots = [f"sqrt({prime})/40" for prime in primes]
    distribution = Distribution(roots, "1 - " + " - ".join(roots))
    assert distribution.field.degree == 32 and "1 atom of sqrt(11)/40" in str(distribution)
    atoms = [math.sqrt(prime) / 40 for prime in primes]
    probability = profile_probability(Profile([2, 1]), distribution)
    assert float(probability) == pytest.approx(3 * sum(p * p * (1 - p) for p in atoms))
    number = to_exact(probability)
    with working_precision(4000):
        assert number.polynomial(number.enclosure(4000)).contains(0)
    assert number.polynomial.degree() == 32


def test_thousands_of_levels_print_briefly():
    many = Distribution.from_weights([*range(1, 3001), 1])
    assert (
        repr(many) == "<Distribution: 3,001 atoms from 0.0006664... to 2.221...e-7 on 3,000 levels>"
    )
    assert many.rows()[5] == ("2,990 more atoms on", "2,990 levels")
    assert len(many.rows()) == many._repr_html_().count("<tr>") == 11
    expected = sum(1 - (1 - float(p)) ** 500 for p in many.probabilities)
    assert float(many.support_coverage(500)) == pytest.approx(expected)
    assert "about 1e5000 atoms" in Distribution.uniform(10**5000)._repr_html_()
