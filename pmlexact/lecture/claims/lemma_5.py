"""Lemma 5: accurate estimators that no single draw can move far."""

from collections.abc import Iterator
from typing import Any

from flint import arb, fmpq

from pmlexact import estimation
from pmlexact.estimation import LinearEstimator, WorstCase, bounded_difference, sml_plugin
from pmlexact.estimation.remez import EntropyCurve, KinkCurve, best_approximation
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.experiments import large_class
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Computed, Real, compare, rough
from pmlexact.results.table import Table

SIZES = (32, 128, 512)
SMALL = 8


def _estimators(size: int) -> dict[str, tuple[LinearEstimator, int]]:
    """Each estimator for a sample of `size`, with the scale by which its property is divided."""
    polynomial = estimation.best_polynomial
    return {
        "entropy, bits": (polynomial(estimation.Entropy(), size), 1),
        "support size over k": (polynomial(estimation.SupportSize(), size), size),
        "coverage in 3n draws, over 3n": (
            estimation.good_toulmin(estimation.SupportCoverage(3 * size)),
            3 * size,
        ),
        "distance to uniformity": (polynomial(estimation.DistanceToUniformity(size)), 1),
    }


def examine(settings: Settings) -> Evidence:
    rows: list[tuple[Any, ...]] = []
    for done, n in enumerate(SIZES):
        settings.progress("estimators", done, len(SIZES))
        for name, (estimator, scale) in _estimators(n).items():
            constant = bounded_difference(estimator, n) / scale
            biases = (
                WorstCase(large_class(n), n, each).absolute_bias.value / scale
                for each in (estimator, sml_plugin(estimator.target))  # type: ignore[arg-type]
            )
            rows.append((name, n, constant, _exponent(constant, n), *biases))
    constants = Table(
        "Exact bounded differences, and the worst bias over three distributions, at n = k",
        ("property", "n", "bounded difference", "alpha", "bias", "bias of SML"),
        sorted(rows, key=lambda row: row[:2]),
        note="The estimators are best polynomials, and smoothed Good-Toulmin for coverage. "
        "Each has far less bias than SML, yet one draw moves it less and less as n grows.",
    )
    curves = (EntropyCurve(), KinkCurve(fmpq(1, 2)))
    errors = Table(
        "The largest error of the best polynomial between 0 and 1",
        ("degree", "-x ln x", "|x - 1/2|"),
        [(d, *(best_approximation(curve, d).error for curve in curves)) for d in (2, 4, 8, 12)],
        note="The estimators replace these functions by polynomials, which can be estimated "
        "without bias. Doubling the degree divides the first error by about 4, and the "
        "second by about 2.",
    )
    agreement = check(
        "Each bounded difference equals the largest change found between neighbouring profiles",
        f"the four estimators at n = k = {SMALL}",
        _disagreements(),
    )
    return Evidence([agreement], [constants, errors])


def _exponent(constant: Real, n: int) -> Real:
    return Computed(lambda bits: (rough(constant, bits) * n).log() / arb(n).log())


def _disagreements() -> Iterator[str]:
    for name, (estimator, _) in _estimators(SMALL).items():
        # The bound method hides that the estimator is linear, which forces a search.
        ways = (bounded_difference(each, SMALL, SMALL) for each in (estimator, estimator.__call__))
        if compare(*ways) != 0:
            yield name


CLAIM = Claim(
    "lemma-5",
    "Lemma 5: estimators that one draw barely moves",
    "For any alpha > 0, entropy, support size, support coverage and distance to uniformity have "
    "sample-optimal estimators that one draw moves by at most c n^alpha / n.",
    examine,
    terms=(
        ("bounded difference", "The most that changing one draw can move the estimate."),
        ("alpha", "The exponent for which that difference is n^alpha / n."),
        ("bias", "How far the mean of the estimate is from the truth."),
    ),
    asymptotic=True,
    slips=(
        'The lecture calls these estimators "PML based". They are functions of the profile, and '
        "involve no PML.",
    ),
)
