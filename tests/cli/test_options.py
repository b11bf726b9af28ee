"""The ways to name a profile."""

import pytest

from tests.cli.running import refusal, run_json


def profile(*arguments, stdin=None):
    return run_json("poly", *arguments, stdin=stdin)["profile"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["2,1,1"],
        ["1^2,2,0"],
        ["1,", "2,", "1"],
        ["--sequence", "1213"],
        ["--sequence", "\u00e9be\u0301c"],
    ],
)
def test_written_profiles(arguments):
    assert profile(*arguments) == [2, 1, 1]


def test_the_option_says_what_the_data_are():
    assert profile("--sample", "-", stdin="1\n1\n2\n") == [2, 1]
    assert profile("--counts", "-", stdin="1\n1\n2\n") == [2, 1, 1]
    assert profile("--fingerprint", "-", stdin="1 1\n2 2\n") == [2, 2, 1]


def test_files_columns_and_headers(tmp_path):
    path = tmp_path / "trees.csv"
    path.write_text("species,2019,2020\noak,3,1\nash,1,1\n")
    assert profile("--counts", path, "--column", "2019") == [3, 1]
    assert profile("--counts", path, "--column", "3", "--header") == [1, 1]
    assert "trees.csv: line 1" in refusal("poly", "--counts", path)
    assert "--fingerprint" in refusal("poly", path)
    assert "directory" in refusal("poly", "--sample", tmp_path)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "give one profile"),
        (["2,1", "--sequence", "ab"], "give one profile"),
        (["1", "1", "2"], "counts or a sample"),
        (["abac"], "--sequence"),
        (["0.5,0.25,0.25"], "0.5"),
        (["2,-1"], "-1"),
        (["0"], "no observations"),
        (["--sequence", ""], "no observations"),
        (["--sequence", "1,2,1,3"], "separators"),
        (["--sequence", "a b a c"], "separators"),
        (["2,1", "--column", "2"], "--column"),
        (["--counts", "missing.csv"], "missing.csv"),
        (["--counts", "2,1,1"], "in place of the option"),
    ],
)
def test_unusable_profiles_are_named(arguments, named):
    assert named in refusal("poly", *arguments)
