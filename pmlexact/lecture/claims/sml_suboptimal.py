"""The empirical plug-in for entropy wastes a factor log k in samples."""

from math import log
from typing import Any

from flint import fmpq

from pmlexact.estimation import (
    Entropy,
    WorstCase,
    best_polynomial,
    miller_madow,
    pml_plugin,
    sml_plugin,
)
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.experiments import large_class, small_class
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Real, compare, power
from pmlexact.results.table import Plot, Table

LARGE = 256
SAMPLES = (32, 64, 128, 192, 256, 384, 512, 768)
SIZES = (16, 64, 256, 1024)
ERROR = "error, bits"


def _estimators(size: int) -> dict[str, Any]:
    return {
        "SML": sml_plugin(Entropy()),
        "Miller-Madow": miller_madow(Entropy()),
        "polynomial": best_polynomial(Entropy(), size),
    }


def _error(worst: WorstCase) -> Real:
    return power(worst.mean_squared_error.value, fmpq(1, 2))


def examine(settings: Settings) -> Evidence:
    size, family = settings.alphabet, small_class(settings.alphabet)
    estimators = _estimators(size) | {"PML": pml_plugin(Entropy(), size)}
    cases, rows = {}, []
    for n in range(1, settings.up_to + 1):
        settings.progress("risk curves", n - 1, settings.up_to)
        cases[n] = {
            name: WorstCase(family, n, each, progress=settings.progress)
            for name, each in estimators.items()
        }
        rows.append((n, *map(_error, cases[n].values())))
    small = Table(
        f"The worst root mean squared error in bits, over the small class on {size} symbols",
        ("n", *estimators),
        rows,
        Plot(tuple(estimators), ERROR),
        note="Lower is better. SML takes unseen symbols to be absent, which the other "
        "estimators correct for.",
    )
    underestimates = check(
        "The SML plug-in never overestimates entropy on average",
        f"n <= {settings.up_to}, over {len(family)} distributions on {size} symbols",
        (
            f"n = {n}, {risk.distribution}: the bias is {risk.bias}"
            for n, case in cases.items()
            for risk in case["SML"].risks
            if compare(risk.bias, fmpq(0)) not in (-1, 0)
        ),
    )
    unproved = {p for case in cases.values() for risk in case["PML"].risks for p in risk.best_known}
    status = f"only best known for {len(unproved)}" if unproved else "proven for all"
    observation = f"The PML is {status} of the profiles in the first table."
    tables = [small, _large_alphabet(), _scaling()]
    return Evidence([underestimates], tables, [observation])


def _large_alphabet() -> Table:
    estimators, family = _estimators(LARGE), large_class(LARGE)
    return Table(
        f"The worst root mean squared error in bits, over the large class on {LARGE} symbols",
        ("n", *estimators),
        [(n, *(_error(WorstCase(family, n, e)) for e in estimators.values())) for n in SAMPLES],
        Plot(tuple(estimators), ERROR),
        note="The polynomial is within half a bit with a quarter as many draws as symbols. SML"
        " needs nearly twice as many as symbols.",
    )


def _scaling() -> Table:
    rows = []
    for size in SIZES:
        family, estimators = large_class(size), _estimators(size)
        fewer = round(2 * size / log(size))
        runs = [("SML", size), ("SML", fewer), ("polynomial", fewer)]
        rows.append((size, *(_error(WorstCase(family, n, estimators[name])) for name, n in runs)))
    columns = ("k", "SML, n = k", "SML, n = 2k / ln k", "polynomial, n = 2k / ln k")
    plot = Plot(columns[1:], ERROR, log_x=True)
    return Table(
        "The same error as the alphabet grows",
        columns,
        rows,
        plot,
        note="With k draws the error of SML stays level, and with k / log k it grows. That of "
        "the polynomial does not grow: this is the factor log k.",
    )


CLAIM = Claim(
    "sml-suboptimal",
    "The empirical plug-in wastes samples",
    "For the entropy of k symbols within eps, the empirical plug-in takes about k / eps samples, "
    "which is log k times as many as the best estimator.",
    examine,
    terms=(
        ("Miller-Madow", "The SML plug-in, corrected for the first term of its bias."),
        ("polynomial", "The estimator of Lemma 5, which uses a best polynomial for rare symbols."),
        ("small class", "Zipf's law on k symbols, and every distribution in multiples of 1/k."),
        (
            "large class",
            "Uniform on k, uniform on k/2, and half the mass in atoms of 1/k with half in "
            "atoms of 2/k.",
        ),
    ),
    asymptotic=True,
)
