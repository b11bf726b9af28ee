"""Lists as programs print them are read whole, or refused with the cause; never read in part."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import InputError
from pmlexact.testing.grader.printed import printed_answer, printed_words


def atoms(text):
    levels = printed_answer([line.strip() for line in text.split("\n")]).levels
    return sorted(float(value) for value, count in levels for _ in range(count))


@pytest.mark.parametrize(
    "text",
    [
        "0.25 0.25 0.5",
        "[1] 0.25 0.25 0.50",
        "[1] 0.25 0.25\n[3] 0.50",
        "[1] 0.25\n[2] 0.25\n[3] 0.5\n[1] 0.003\n[2] 0.004",
        "[1] 0.25 0.25 [3] 0.5",
        "[0.25 0.25\n 0.5 ]\n0.003",
        "[[0.25]\n [0.25]\n [0.5 ]]",
        "array([0.25, 0.25,\n   0.5 ])",
        "[np.float64(0.25), np.float64(0.25), np.float64(0.5)]",
        "[\n0.25,\n0.25,\n0.5\n]",
        "[0.25;0.25;0.5]",
        "1/4*2 1/2\n0.003\n17\nElapsed time is 0.1 seconds.",
    ],
)
def test_a_list_is_read_however_it_is_printed(text):
    assert atoms(text) == [0.25, 0.25, 0.5]


@pytest.mark.parametrize("text", ["", "[]", "numeric(0)", "Float64[]", "[](0x0)", "\n-3.2\n17"])
def test_an_empty_list(text):
    assert atoms(text) == []


def test_a_lone_one():
    assert atoms("[1]") == atoms("[1] 1") == atoms("[[1]]") == [1]
    assert printed_words(["[1] 0.75"]) == ["0.75"]


def test_brackets_tell_an_answer_with_continuous_mass_from_chatter():
    assert atoms("[0.6]\n0.003") == atoms("[1] 0.6\n[1] 0.003") == [0.6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.25 0.25\n0.25 0.25", "'0.25 0.25' may be more of the answer"),
        ("0.25\n1/4*3", "may be more"),
        ("\n1", "may be more"),
        ("\nColumns 1 through 2:\n0.5 0.5", "may be more"),
        ("\n[1] 0.5 0.5", "may be more"),
        ("0 0.5\n1 0.5\ndtype: float64", "may be more"),
        ("[0.25 0.25\n 0.25", "never closed"),
        ("[0.001 0.001 ... 0.001]", "shortened"),
        ('[1] 0.1 0.1\n[ reached getOption("max.print") -- omitted 8 entries ]', "shortened"),
        ("[1] 0.25 0.25\n[4] 0.25", r"position \[4\] follows 2 numbers"),
        ("[,1]\n[1,] 0.5\n[2,] 0.5", "matrix"),
        ("[[1]]\n[1] 0.5", "list of R"),
    ],
)
def test_what_might_be_read_in_part_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        atoms(text)


@given(st.lists(st.integers(1, 64), min_size=1, max_size=60), st.integers(12, 80))
def test_numpy_may_wrap_anywhere(weights, width):
    values = np.array(weights) / 4096
    assert atoms(np.array2string(values, width, precision=17)) == sorted(values)
