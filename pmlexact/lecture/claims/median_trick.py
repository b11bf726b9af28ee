"""The median of m estimates fails with probability e^(-cm)."""

from collections.abc import Iterator
from functools import cache

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.estimation import Entropy, Risk, sample_complexity, sml_plugin
from pmlexact.estimation.binomial import binomial_tail
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import logarithm, to_rational
from pmlexact.results.table import Plot, Table, cell

BLOCK_FAILURE = fmpq(1, 10)
SHOWN = (1, 3, 5, 11, 21, 51, 101)


@cache
def half_fail(blocks: int) -> fmpq:
    """The probability that at least half of the blocks fail, without which the median cannot."""
    return binomial_tail(blocks, BLOCK_FAILURE, (blocks + 1) // 2)


def examine(settings: Settings, decay: str = "3/5") -> Evidence:
    ratio = to_rational(decay)
    distribution, estimator, eps = Distribution.uniform(4), sml_plugin(Entropy()), fmpq(1, 2)
    n = sample_complexity(distribution, estimator, eps, BLOCK_FAILURE).at_least
    block = Risk(distribution, n, estimator)
    rows = [
        (m, block.median(m).failure_probability(eps).upper, half_fail(m), ratio**m, _rate(m))
        for m in SHOWN
    ]
    checks = [
        check(
            f"Half of m blocks fail with probability at most ({ratio})^m",
            f"every m <= {settings.blocks_to:,}, by exact binomial tails",
            _excesses(settings, ratio),
        ),
        check(
            f"Chernoff's bound, (4 p (1 - p))^(m/2) at p = 1/10, is at most ({ratio})^m",
            "every m",
            ["m = 1"] * (ratio**2 < 4 * BLOCK_FAILURE * (1 - BLOCK_FAILURE)),
        ),
        check(
            "The exact law of a real median stays within the binomial tail",
            f"the SML entropy of {distribution} at n = {n} and eps = {eps} bits, for the m below",
            (f"m = {m}" for m, exact, tail, *_ in rows if exact > tail),
        ),
    ]
    columns = ("m", "the real median fails", "half fail", f"({ratio})^m", "c")
    plot = Plot(columns[1:4], "probability", log_y=True)
    observation = f"So c = ln({1 / ratio}) = {cell(logarithm(1 / ratio))}."
    note = (
        "Each probability falls exponentially with m, and stays below the next. The last "
        "column is the c for which half fail with probability e^(-cm); it falls towards a"
        " limit."
    )
    return Evidence(
        checks, [Table("The median of m blocks", columns, rows, plot, note)], [observation]
    )


def _rate(blocks: int) -> object:
    return logarithm(half_fail(blocks)) / -blocks


def _excesses(settings: Settings, ratio: fmpq) -> Iterator[str]:
    for m in range(1, settings.blocks_to + 1):
        settings.progress("binomial tails", m - 1, settings.blocks_to)
        if half_fail(m) > ratio**m:
            yield f"m = {m}: the tail is {cell(half_fail(m))}, above {cell(ratio**m)}"


CLAIM = Claim(
    "median-trick",
    "The median trick",
    "If an estimate fails with probability at most 0.1, then the median of m independent ones "
    "fails with probability at most e^(-cm), for a constant c.",
    examine,
    terms=(
        ("block", "One of m independent samples, each of which gives an estimate."),
        (
            "half fail",
            "The probability that at least half of the blocks fail, if each does with "
            "probability 0.1. Only then can the median fail.",
        ),
        (
            "real median",
            "The median of the blocks' SML estimates of entropy, in the case that the last "
            "check names.",
        ),
    ),
)
