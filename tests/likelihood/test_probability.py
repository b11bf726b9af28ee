from fractions import Fraction
from math import exp, prod

import pytest
import sympy
from flint import arb, fmpq, fmpq_poly, fmpz, fmpz_poly
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import (
    Distribution,
    InputError,
    LimitError,
    Profile,
    decimal,
    pattern_probability,
    probability_enclosure,
    profile_probability,
    profiles,
    sequence_probability,
)
from pmlexact.core.ring import Ring
from pmlexact.likelihood import routes
from pmlexact.likelihood.probability import exact_probability, probability_value
from pmlexact.numbers import Algebraic, Computed, NumberField, enclose, endpoints
from tests import oracle
from tests.core.strategies import counts, levels, masses

ROOT = 1 / sympy.sqrt(7)
BOOK = Profile.from_fingerprint({j: 14000 // j**2 + 1 for j in range(1, 300)})


@given(st.integers(1, 5), masses())
def test_probabilities_agree_with_brute_force(n, mass):
    distribution, by_profile = Distribution(*mass), oracle.profile_law(n, *mass)
    for profile in profiles(n):
        assert profile_probability(profile, distribution) == by_profile[profile.counts]
    for pattern, probability in oracle.law(oracle.pattern_of, n, *mass).items():
        assert pattern_probability(Profile.from_pattern(pattern), distribution) == probability


@given(st.integers(1, 12), levels(max_count=10**6) | levels(), st.integers(0, 3))
def test_probabilities_sum_to_exactly_one(n, weights, continuous):
    total = sum(weight * count for weight, count in weights) + continuous
    pairs = [(Fraction(weight, total), count) for weight, count in weights]
    distribution = Distribution.from_levels(pairs, Fraction(continuous, total))
    assert sum(profile_probability(profile, distribution) for profile in profiles(n)) == 1


@given(counts(max_part=5, max_symbols=9), levels(), st.sampled_from([None, 3]))
def test_every_route_gives_the_same_weight(values, pairs, continuous):
    profile = Profile(values)
    integers = [(fmpz(weight), count) for weight, count in pairs]
    balls = [(arb(weight), count) for weight, count in pairs]
    expected = routes.by_occupancy(profile, integers, continuous)
    for route in (routes.by_ring, routes.by_power_sums):
        assert route(profile, integers, continuous) == expected
        assert arb(route(profile, balls, continuous)).contains(expected)


@given(counts(max_part=6, max_symbols=12), st.lists(st.integers(1, 500), min_size=1, max_size=30))
def test_larger_cases_agree_with_a_plain_dynamic_programme(values, weights):
    expected = oracle.dynamic_programme(values, weights)
    assert profile_probability(values, Distribution.from_weights(weights)) == expected


@given(counts(), masses(max_atoms=8), st.integers(1, 400))
def test_enclosures_hold_the_exact_value_and_are_tight(values, mass, bits):
    profile, distribution = Profile(values), Distribution(*mass)
    low, high = endpoints(probability_enclosure(profile, distribution, bits))
    assert low <= exact_probability(profile, distribution) <= high
    assert (high - low) * 2 ** (bits - 1) <= high


def test_enclosures_survive_cancellation():
    distribution = Distribution.from_weights([10**60, *range(1, 60)])
    profile = Profile.parse("4,3,3,2^4,1^12")
    ball = probability_enclosure(profile, distribution, 100)
    low, high = endpoints(ball)
    assert low <= exact_probability(profile, distribution) <= high
    assert ball.rel_accuracy_bits() >= 100


@given(counts(max_part=3, max_symbols=4), masses(max_atoms=3))
def test_a_ring_product_holds_every_sub_profile(values, mass):
    ring, distribution = Ring(Profile(values)), Distribution(*mass)
    element = ring.product(distribution.levels, distribution.continuous_mass)
    for copies, total, entry in list(zip(ring.basis, ring.totals, element, strict=True))[1:]:
        part = Profile.from_fingerprint(zip(ring.parts, copies, strict=True))
        if total <= 5:
            expected = oracle.profile_law(total, *mass)[part.counts]
            assert str(entry * part.arrangements) == str(expected)


def test_the_ring_takes_polynomials_and_balls_around_zero():
    ring, p = Ring(Profile([2, 1, 1])), fmpq_poly([0, 1])
    assert ring.coefficient([(p, 1)], 1 - p) == p**2 * (1 - p) ** 2 / 2
    assert ring.coefficient([(arb(0, 1), 3)]).is_finite()


@pytest.mark.parametrize(
    ("profile", "distribution", "expected"),
    [
        ("2,1,1", Distribution.uniform(5), "72/125"),
        ("2,1,1,1", Distribution.uniform(8), "525/1024"),
        ("3,2,1,1", Distribution.uniform(5), "1008/3125"),
        ("3,1,1", Distribution(["3/5"], "2/5"), "216/625"),
        ("5,2", Distribution(["2/3", "1/3"]), "28/81"),
        ("4,1", Distribution(["1/2 + sqrt(3)/6", "1/2 - sqrt(3)/6"]), "5/12"),
        ("4,2,1", Distribution([ROOT, *[(1 - ROOT) / 2] * 2]), "705*sqrt(7)/1372 - 15/14"),
        ("1,1,1", Distribution([], 1), "1"),
        ("2,1", Distribution([], 1), "0"),
        ("2,1,1", Distribution.uniform(2), "0"),
    ],
)
def test_known_values(profile, distribution, expected):
    assert profile_probability(Profile.parse(profile), distribution) == sympy.sympify(expected)


@pytest.mark.parametrize("n", [3, 5])
def test_several_radicals_agree_with_brute_force(n):
    atoms = [sympy.sqrt(2) / 5, sympy.sqrt(3) / 5]
    distribution = Distribution(atoms, 1 - sum(atoms))
    for values, expected in oracle.profile_law(n, atoms, 1 - sum(atoms)).items():
        assert exact_probability(Profile(values), distribution) == sympy.expand(expected)


@pytest.mark.parametrize("text", ["3,2,1", "4,1,1", "2,2", "1^3"])
def test_both_ways_to_a_minimal_polynomial_agree_in_a_large_field(text):
    field = NumberField(fmpz_poly([-1, 7, 3, 0, -2, 0, 0, 5, 0, 0, 0, 0, 6]), (0, "1/2"))
    first, second = field.generator, field.element([1, 0, 2], [9, 1, 0, 4])
    pairs = [(first, 2), (second, 3), (fmpq(1, 20), 1)]
    distribution = Distribution.from_levels(pairs, 1 - sum(p * k for p, k in pairs))
    value = exact_probability(Profile.parse(text), distribution)
    assert value.polynomial == Algebraic(field, value.numerator, value.denominator).polynomial
    assert enclose(value, 90).overlaps(probability_enclosure(Profile.parse(text), distribution, 90))


@pytest.mark.parametrize("route", [routes.by_ring, routes.by_power_sums])
def test_progress_is_reported_to_the_end(route):
    reports = []
    route(Profile([3, 2, 2, 1]), [(i, 1) for i in range(1, 9)], None, lambda *r: reports.append(r))
    assert len(reports) > 2 and reports[-1][1] == reports[-1][2]


def test_sequence_probability():
    by_name = {"a": "1/6", "b": "1/3", "c": "1/2"}
    assert sequence_probability("abac", by_name) == Fraction(1, 216)
    assert sequence_probability([0, 1, 0, 2], list(by_name.values())) == Fraction(1, 216)
    assert sequence_probability([0, 1, 0, 2], Distribution(by_name)) == Fraction(1, 72)
    for sequence, probabilities in [("az", by_name), ([3], [1]), ("a", [1]), ("a", {"a": 2})]:
        with pytest.raises(InputError):
            sequence_probability(sequence, probabilities)


def test_huge_counts_cost_nothing():
    size = 10**30
    expected = prod(Fraction(size - taken, size) for taken in range(50))
    assert profile_probability([1] * 50, Distribution.uniform(size)) == expected


def test_a_tiny_probability_keeps_its_digits():
    assert decimal(profile_probability([5001], Distribution.uniform(10))) == "1e-5000"


def test_an_enclosure_works_where_the_exact_number_is_too_long():
    profile, distribution = Profile([4 * 10**6] * 2), Distribution.from_weights([1000, 1001])
    with pytest.raises(LimitError, match=r"digits.*enclosure"):
        exact_probability(profile, distribution)
    value, n = probability_value(profile, distribution), profile.n
    stirling = (2 / (sympy.pi * n)) ** 0.5 * (1 - 1 / 2001**2) ** (n / 2)
    assert isinstance(value, Computed) and float(value) == pytest.approx(float(stirling), rel=1e-6)


def test_a_book_is_refused_unless_the_distribution_is_simple():
    for compute in (profile_probability, probability_enclosure):
        with pytest.raises(LimitError, match=r"limit .* fewer different"):
            compute(BOOK, Distribution.empirical(BOOK))
    with pytest.raises(LimitError, match="bits"):
        probability_enclosure([2], [1], bits=10**10)
    assert 0 < probability_enclosure(BOOK, Distribution.uniform(10**5)) < 1


def test_long_sequences_are_exact_or_refused():
    assert sequence_probability([0, 1, 2] * 5000, ["1/2", "1/3", "1/6"]) == Fraction(1, 36**5000)
    with pytest.raises(LimitError, match="digits"):
        sequence_probability([0] * 10**5, ["1e-100", 1 - Fraction(1, 10**100)])


def test_a_million_singletons_are_quick_to_enclose():
    n = 10**6
    uniform = probability_enclosure(Profile.parse(f"2,1^{n - 2}"), Distribution.uniform(n * n // 2))
    assert float(uniform) == pytest.approx(exp(-1), rel=1e-5)
    one_atom = Distribution([Fraction(3, n)], 1 - Fraction(3, n))
    ball = probability_enclosure(Profile.parse(f"3,1^{n - 3}"), one_atom, 200)
    assert float(ball) == pytest.approx(exp(-3) * 27 / 6, rel=1e-5)
