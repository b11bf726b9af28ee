"""The bound e^(3 sqrt(n)) on the number of profiles."""

from flint import fmpq

from pmlexact.lecture import bounds
from pmlexact.lecture.bounds import Bound, compared_range, count, violations
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Real, compare, logarithm
from pmlexact.results.table import Plot, Table

SHOWN = (2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 20_000)


def examine(settings: Settings, bound: Bound = bounds.root_exponential) -> Evidence:
    covered = compared_range(settings)
    checks = [
        check("p(n) is at most the bound", covered, violations(bound, settings)),
        check(
            "p(n) is at most e^(pi sqrt(2n/3)), which is smaller",
            covered,
            violations(bounds.sharp_bound, settings),
        ),
    ]
    looser = [
        n
        for n in range(1, settings.bounds_to + 1)
        if compare(bound(n), bounds.compression_bound(n)) != -1
    ]
    digits = Table(
        "p(n) against its bounds, as logarithms to base 10",
        ("n", "p(n)", *bounds.BOUNDS),
        [
            (n, _log10(fmpq(count(n))), *(_log10(each(n)) for each in bounds.BOUNDS.values()))
            for n in SHOWN
        ],
        Plot(("p(n)", *bounds.BOUNDS), "log10 of the number", log_x=True, log_y=True),
        note="Each entry is about the number of digits. For the last two bounds it grows like "
        "sqrt(n), as it does for p(n), while Lemma 3 has an extra factor log n.",
    )
    formula = Table(
        "The asymptotic formula e^(pi sqrt(2n/3)) / (4 n sqrt(3))",
        ("n", "p(n)", "formula", "ratio"),
        [
            (n, count(n), bounds.asymptotic_count(n), bounds.asymptotic_count(n) / count(n))
            for n in (1, 10, 100, 1000, 10_000, 10**6, bounds.FAR)
        ],
        note="The ratio falls towards 1, so the exponent pi sqrt(2n/3) cannot be improved.",
    )
    observation = (
        f"Up to n = {settings.bounds_to:,}, the last n at which the bound is no tighter than "
        f"Lemma 3 is {max(looser, default=0)}."
    )
    return Evidence(checks, [digits, formula], [observation])


def _log10(value: Real) -> Real:
    return logarithm(value, 10)


CLAIM = Claim(
    "hardy-ramanujan",
    "The bound of Hardy and Ramanujan",
    "There are at most e^(3 sqrt(n)) profiles of length n.",
    examine,
    slips=(
        "The lecture calls this the tighter bound, but up to n = 4 that of Lemma 3 is smaller.",
    ),
)
