import pickle
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from pmlexact import InputError, LimitError, Profile, profile_count, profiles
from pmlexact.core.profile import check_max_support
from tests import oracle
from tests.core.strategies import counts


@pytest.mark.parametrize(
    "profile",
    [
        Profile.from_sample("abac"),
        Profile.from_sample(["007", "7", "NA", "007"]),
        Profile.from_sample(np.array([5, 9, 5, 2])),
        Profile.from_pattern("1213"),
        Profile.from_counts([1, 0, 2.0, "1e0"]),
        Profile.from_counts(np.array([1, 2, 1])),
        Profile.from_counts(Counter("abac")),
        Profile.from_counts(iter([Fraction(2), 1, 1])),
        Profile.from_fingerprint({1: 2, 2: 1, 3: 0, 0: 0}),
        Profile.from_fingerprint(np.array([[2, 1], [1, 2]])),
        Profile.from_fingerprint([2, 1]),
        Profile.from_fingerprint(np.array([2.0, 1.0, 0.0])),
        Profile.from_sample(np.ma.array([5, 9, 5, 2])),
        Profile.parse(" 1^2, 2 "),
        Profile.parse("2,1x2"),
        Profile.parse("2 X 1, 1\u00d72"),
        Profile.parse("[2, 1, 1, 0]"),
    ],
)
def test_every_form_gives_the_same_profile(profile):
    assert profile.counts == (2, 1, 1)
    assert all(type(count) is int for count in profile.counts)
    assert (profile.n, profile.symbols, profile.fingerprint) == (4, 3, {1: 2, 2: 1})


@given(counts(max_part=30, max_symbols=30))
def test_text_and_pickle_round_trip(values):
    profile = Profile(values)
    copies = {Profile.parse(str(profile)), pickle.loads(pickle.dumps(profile)), profile}
    assert copies == {Profile.from_fingerprint(profile.fingerprint)}


@pytest.mark.parametrize(
    ("build", "argument", "cause"),
    [
        (Profile, [0.5, 0.5], "0.5"),
        (Profile, [28.999999999999996], "28.999999999999996"),
        (Profile, [3, -1], "-1"),
        (Profile, [float("nan")], "nan"),
        (Profile, [True], "True"),
        (Profile, [0], "no observations"),
        (Profile, "211", "Profile.parse"),
        (Profile.from_sample, "", "no observations"),
        (Profile.from_sample, {"a": 2}, "from_counts"),
        (Profile.from_sample, np.array([1, np.nan]), "NaN"),
        (Profile.from_sample, np.ones((2, 2)), "flat"),
        (Profile.from_fingerprint, {0: 3, 1: 1}, "0 times"),
        (Profile.from_fingerprint, [(2, 1, 1)], "pair"),
        (Profile.from_fingerprint, np.bincount([2, 1, 1]), r"j = 0.*enumerate\(numbers, 1\)"),
        (Profile.from_fingerprint, [1, 2, 2, 1], "pairs"),
        (Profile.from_fingerprint, [3, None], "None"),
        (Profile.from_fingerprint, 3, "not 3"),
        (Profile.from_fingerprint, [], "no observations"),
        (Profile.parse, "2x", "after x"),
        (Profile.parse, "2x1x1", "1x1"),
        (Profile.from_fingerprint, [(1, 2), (1, 3)], "two rows"),
        (Profile.parse, "2,,1", "''"),
        (Profile.parse, "2 1 1", "'2 1 1'"),
        (Profile.parse, "2^x", "'x'"),
    ],
)
def test_bad_input_is_named(build, argument, cause):
    with pytest.raises(InputError, match=cause):
        build(argument)


@pytest.mark.parametrize(
    "sample",
    [
        ["a", None],
        ["a", float("nan")],
        ["a", np.float32("nan")],
        ["a", Decimal("nan")],
        ["a", np.datetime64("NaT", "D")],
        np.array([1, np.nan], dtype=np.float32),
        np.array(["2020-01-01", "NaT"], dtype="datetime64[ns]"),
        np.ma.array([1, 2], mask=[False, True]),
        list(np.ma.array([1, 2], mask=[False, True])),
    ],
)
def test_missing_values_are_not_a_symbol(sample):
    with pytest.raises(InputError, match="missing values"):
        Profile.from_sample(sample)


@pytest.mark.parametrize(
    "text", ["1x1000000000", "1^1000000000", "1000000000,1", "9" * 5000, "1e999999999"]
)
def test_huge_profiles_are_refused_before_expansion(text):
    with pytest.raises(LimitError, match="limit"):
        Profile.parse(text)


def test_max_support_below_the_symbols_seen_names_both():
    assert check_max_support(Profile([2, 1, 1]), np.int64(3)) == 3
    with pytest.raises(InputError, match=r"2 .* 3 symbols"):
        check_max_support(Profile([2, 1, 1]), 2)


@pytest.mark.parametrize("size", [1, 3, 5])
def test_patterns_and_sequences_are_counted(size):
    sequences = [sequence for sequence, _ in oracle.sequences(5, [1] * size)]
    by_profile = Counter(map(oracle.counts_of, sequences))
    patterns = Counter(map(oracle.counts_of, set(map(oracle.pattern_of, sequences))))
    for profile in profiles(5):
        assert profile.sequence_count(size) == by_profile[profile.counts]
        assert profile.symbols > size or profile.pattern_count == patterns[profile.counts]


@pytest.mark.parametrize("n", [1, 2, 7, 26, 27, 33])
def test_enumeration_matches_the_definition(n):
    everything = list(oracle.partitions(n))
    for limit in (None, 0, 1, 2, 5, n - 1, n + 1):
        expected = [counts for counts in everything if limit is None or len(counts) <= limit]
        assert [profile.counts for profile in profiles(n, limit)] == expected
        assert profile_count(n, limit) == len(expected)


def test_profiles_sort_in_enumeration_order():
    listed = [*profiles(5), *profiles(6)]
    assert sorted(set(listed)) == listed


def test_large_counts_and_lazy_listing():
    assert profile_count(100) == 190569292
    assert profile_count(10**6, 3) == round((10**6 + 3) ** 2 / 12)
    assert sum(1 for _ in profiles(2001, 2)) == 1001
    assert next(profiles(10**6)) == Profile([10**6])
    for arguments in [(10**15,), (10**8, 1000)]:
        with pytest.raises(LimitError, match="past the limit"):
            profile_count(*arguments)
