from math import exp

import pytest

from tests import oracle
from tests.cli.running import refusal, run, run_json


def test_the_count_stands_beside_its_bounds():
    document = run_json("partitions", 100)
    assert document["count"] == 190_569_292
    values = [float(bound["value"]["decimal"]) for bound in document["bounds"]]
    assert values == pytest.approx([1e40, exp(30), 1.380659e11], rel=1e-5)
    assert float(document["asymptotic"]["decimal"]) == pytest.approx(199_280_893.35)


def test_a_long_count_is_text():
    assert run_json("partitions", 1000)["count"] == "24061467864032622473692149727991"
    assert len(run_json("partitions", "1e9")["count"]) == 35_219
    assert "35,219 digits" in run("partitions", 10**9).stdout


def test_listing():
    document = run_json("partitions", 12, "--max-parts", 3, "--list")
    assert document["profiles"] == [list(c) for c in oracle.partitions(12) if len(c) <= 3]
    assert document["count"] == len(document["profiles"])
    assert run("partitions", 3, "--list").stdout == "3\n2,1\n1^3\n"


def test_a_word_round_trips():
    word = run("partitions", 30, "--encode", "9,7,2^4,1^6").stdout.strip()
    assert run("partitions", 30, "--decode", word).stdout == "9,7,2^4,1^6\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["0"], "at least 1"),
        (["2.5"], "whole number"),
        (["1e30"], "past the limit"),
        (["100", "--list"], "past the limit"),
        (["5", "--encode", "2,1"], "a profile of 3"),
        (["5", "--decode", "1111111"], "no profile"),
        (["5", "--list", "--decode", "0"], "only one"),
    ],
)
def test_unusable_input_is_named(arguments, message):
    assert message in refusal("partitions", *arguments)
