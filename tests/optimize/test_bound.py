import math

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Profile, profiles
from pmlexact.optimize import search, upper_bound
from tests import oracle


@given(
    st.lists(st.integers(1, 30), min_size=1, max_size=6),
    st.lists(st.integers(0, 3), max_size=4),
)
def test_no_distribution_near_the_counts_passes_the_bound(counts, unseen):
    probability = oracle.dynamic_programme(counts, counts + unseen)
    assert fmpq(probability.numerator, probability.denominator) <= upper_bound(Profile(counts)) <= 1


@pytest.mark.parametrize("n", [1, 2, 5, 9])
def test_the_optimum_is_below_the_bound(n):
    for profile in profiles(n):
        assert search(profile).log_probability <= math.log(upper_bound(profile))


@pytest.mark.parametrize(
    ("text", "slack"),
    [
        ("600,400", 1.01),
        ("500000,300000,200000", 1.01),
        ("900,400,100", 1.01),
        ("20,7,3", 2),
        ("2^10,1^10", 4),
    ],
)
def test_the_bound_is_close_where_it_should_be(text, slack):
    profile = Profile.parse(text)
    assert 1 <= float(upper_bound(profile)) / math.exp(search(profile).log_probability) < slack
