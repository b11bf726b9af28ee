"""Data as pandas and polars hold them."""

import pandas as pd
import polars as pl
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


@pytest.mark.parametrize(
    "sample",
    [
        ["a", pd.NA],
        ["a", pd.NaT],
        pd.Series(["a", None], dtype="category"),
        pd.array([1.0, None], dtype="Float32"),
        pd.Index(["a", None]),
        pl.Series(["a", None]),
        pl.Series([1, None]),
        pl.Series([1.0, float("nan")], dtype=pl.Float32),
    ],
)
def test_each_kind_of_missing_value_is_refused(sample):
    with pytest.raises(InputError, match="missing values"):
        Profile.from_sample(sample)


def test_polars_columns():
    sample = pl.Series("tree", list("abac"))
    assert Profile.from_sample(sample) == Profile(sample.value_counts()["count"]) == ABAC
    assert Profile.from_fingerprint(pl.Series([2, 1])) == ABAC
    with pytest.raises(InputError, match="one column"):
        Profile.from_sample(sample.to_frame())


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(("j", "symbols"), [("j", "n_j"), ("m", "Vm"), ("abundance", "species")])
def test_headings_say_which_column_is_j(frame, j, symbols):
    columns = [(j, [1, 2, 3]), (symbols, [4, 2, 1])]
    for ordered in (columns, columns[::-1]):
        assert Profile.from_fingerprint(frame(dict(ordered))) == Profile.parse("3,2,2,1x4")


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_an_unclear_frame_is_told_both_readings(kind):
    frame = kind({"a": [4, 2, 1], "b": [1, 2, 3]})
    with pytest.raises(InputError, match=r"zip\(frame\['b'\], frame\['a'\]\) if it comes second"):
        Profile.from_fingerprint(frame)
    second = zip(frame["b"], frame["a"], strict=True)
    assert Profile.from_fingerprint(second) == Profile.parse("3,2,2,1x4")
    for columns in ({"f1": [4], "f2": [2]}, {"j": [1, 2], "n_j": [4, None]}, {"n_j": [4, 2]}):
        with pytest.raises(InputError):
            Profile.from_fingerprint(kind(columns))
