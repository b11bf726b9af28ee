"""Data as pandas holds them."""

import pandas as pd
import pytest
import sympy

from pmlexact import Distribution, InputError, Profile, sequence_probability
from pmlexact.testing import assert_pml

ABAC = Profile([2, 1, 1])


def test_columns_and_their_counts():
    sample = pd.Series(list("abac"))
    assert Profile.from_sample(sample) == Profile.from_counts(sample.value_counts()) == ABAC
    assert Profile.from_fingerprint(sample.value_counts().value_counts()) == ABAC
    assert Profile.from_fingerprint(pd.DataFrame({"j": [1, 2], "symbols": [2, 1]})) == ABAC
    shares = sample.value_counts(normalize=True)
    assert sequence_probability(sample, shares) == sympy.Rational(1, 64)


@pytest.mark.parametrize("read", [Profile.from_sample, Profile.from_counts, Distribution])
def test_a_data_frame_is_not_read_as_its_column_names(read):
    with pytest.raises(InputError, match="one column"):
        read(pd.DataFrame([[1, 0]]))


def test_an_answer_may_be_a_data_frame_of_one_column():
    assert_pml([2, 1], pd.DataFrame([0.5, 0.5]))


@pytest.mark.parametrize("kind", ["Int64", "float64", "string", "datetime64[ns]"])
def test_missing_values_are_not_a_symbol(kind):
    with pytest.raises(InputError, match="missing values"):
        Profile.from_sample(pd.Series([1, None, None], dtype=kind))
