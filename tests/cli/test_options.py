"""The ways to name a profile."""

import io
import threading

import click
import pytest

from pmlexact.cli import output
from pmlexact.cli.options import distribution_input
from pmlexact.support.errors import InputError
from tests.cli.running import refusal, run, run_json


def profile(*arguments, stdin=None):
    return run_json("poly", *arguments, stdin=stdin)["profile"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["2,1,1"],
        ["1^2,2,0"],
        ["2,1x2"],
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
        (["2,1", "--row", "2"], "--row"),
        (["2,1", "--no-total"], "--counts"),
        (["--sequence", "[1, 2, 1, 3]"], "separators"),
        (["--sequence", "['a', 'b', 'a']"], "separators"),
        (["--sequence", "10 2 10 3"], "separators"),
        (["3,2,1*5"], "1x5"),
        (["c(2,1,1)"], "with commas"),
        (["2+1+1"], "with commas"),
        (["2,1", "0.33,", "0.34"], "--dist"),
        (["2,1", "--support", "2.5"], "whole number"),
        (["2,1", "--support", "1e5000"], "past the limit"),
        (["--counts", "missing.csv"], "missing.csv"),
        (["--counts", "2,1,1"], "in place of the option"),
    ],
)
def test_unusable_profiles_are_named(arguments, named):
    assert named in refusal("poly", *arguments)


def test_a_sequence_from_standard_input():
    assert profile("--sequence", "-", stdin="abac\r\n") == [2, 1, 1]
    assert "--sample" in refusal("poly", "--sequence", "-", stdin="oak\nash\n")


def test_whole_options_however_spelt():
    assert run_json("solve", "2,1,1", "--max-support", "1e3")["max_support"] == 1000
    assert run_json("solve", "2,1,1", "--max-support", "1e20")["max_support"] == str(10**20)


@pytest.mark.parametrize("atoms", ["(0.5, 0.5)", "[0.5 0.5]", "1/2;1/2", "(1/4)^(1/2),1/2"])
def test_distributions_as_other_programs_print_them(atoms):
    assert run_json("prob", "2,1", "--dist", atoms)["probability"]["exact"] == "3/4"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["prob", "2,1", "--dist", "8*1/8"], "1/8*8"),
        (["prob", "2,1", "--dist", "1/8^8"], "1/8*8"),
        (["prob", "2,1", "--dist", "uniform"], "1/8*8"),
        (["verify", "2,1,1"], "--profile 2,1,1"),
        (["slove", "2,1,1"], "solve"),
    ],
)
def test_near_misses_are_told_the_right_form(arguments, advice):
    assert advice in refusal(*arguments)


def distribution(options):
    command = click.command("any")(distribution_input(lambda distribution: distribution))
    return command.main(options.split(), standalone_mode=False)


@pytest.mark.parametrize(
    ("weights", "same"),
    [
        ("--weights 2,1*2", "--dist 1/2,1/4*2"),
        ("--weights 0.33333333333333333*3", "--dist 1/3*3"),
        ("--weights sqrt(2),sqrt(8),0", "--dist 1/3,2/3"),
        ("--weights 5,5 --continuous 1/2", "--dist 1/4*2 --continuous 1/2"),
    ],
)
def test_weights_are_rescaled(weights, same):
    assert distribution(weights) == distribution(same)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (
            "--dist 0.3333333333333333,0.6666666666666666,8e-17",
            "1 - 2e-17, not 1: give them as --w",
        ),
        ("--dist 0.17*6", "--weights"),
        ("--dist 0.5,0.25", "continuous mass"),
        ("--weights 0,0", "positive"),
        ("--weights -1,-1", "negative"),
        ("--weights 2,-1", "negative"),
        ("--weights 1 --dist 1", "not both"),
        ("", "--dist"),
    ],
)
def test_unusable_distributions_are_named(options, named):
    with pytest.raises(InputError, match=named):
        distribution(options)


def test_a_slow_reading_shows_progress(monkeypatch):
    shown, echo = threading.Event(), click.echo

    class SlowInput(io.BytesIO):
        def read(self, size=-1):
            assert size == 0 or shown.wait(30)  # click reads nothing, to tell bytes from text
            return super().read(size)

    def echo_and_tell(*arguments, **options):
        echo(*arguments, **options)
        shown.set()

    monkeypatch.setattr(output, "QUIET_SECONDS", 0)
    monkeypatch.setattr(click, "echo", echo_and_tell)
    threads = threading.enumerate()
    result = run("poly", "--counts", "-", stdin=SlowInput(b"2,1,1"))
    assert result.stderr.startswith("seconds spent reading standard input")
    assert result.stdout.startswith("Profile 2,1,1") and set(threading.enumerate()) <= set(threads)
