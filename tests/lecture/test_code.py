from itertools import product
from math import log2, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import InputError, Profile
from pmlexact.lecture import code_length, decode, encode
from pmlexact.lecture.census import census
from tests import oracle


@given(st.lists(st.integers(1, 5) | st.integers(1, 5000), min_size=1, max_size=60))
def test_any_profile_round_trips_within_the_bound(counts):
    profile = Profile(counts)
    word = encode(profile)
    assert decode(word, profile.n) == profile
    assert len(word) == code_length(profile.n) <= 2 * sqrt(profile.n) * log2(profile.n)


@pytest.mark.parametrize("n", range(1, 9))
def test_exactly_the_profiles_have_words(n):
    decoded = []
    for bits in product("01", repeat=code_length(n)):
        try:
            decoded.append(decode("".join(bits), n).counts)
        except InputError as error:
            assert "no profile" in str(error)
    assert sorted(decoded) == sorted(oracle.partitions(n))


@pytest.mark.parametrize("word", ["", "0" * 6, "000_001", "0b00001", "0000002"])
def test_a_malformed_word_is_refused(word):
    with pytest.raises(InputError, match="7 characters"):
        decode(word, 5)


def test_plain_counts_and_any_whole_number_are_taken():
    assert decode(encode([1, 4, 2, 3]), 10.0) == Profile([4, 3, 2, 1])
    with pytest.raises(InputError, match="whole number"):
        code_length(2.5)
    with pytest.raises(InputError, match="limit"):
        decode("0", 10**9)


@pytest.mark.parametrize("n", [1, 2, 3, 10, 25])
def test_the_census_visits_each_profile(n):
    listed = list(oracle.partitions(n))
    assert census(n, lambda *_: None)[-1] == (len(listed), sum(counts[0] for counts in listed))
