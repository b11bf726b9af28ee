"""`pmlexact risk`: how far an estimator strays from the truth, computed exactly."""

from typing import TYPE_CHECKING, Any

import click

from pmlexact.cli import options
from pmlexact.cli.options import POSITIVE
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.cli.risk_report import risk_json, risk_text
from pmlexact.core.distribution import Distribution
from pmlexact.support.errors import InputError

if TYPE_CHECKING:
    from pmlexact.estimation.law import RandomEstimate
    from pmlexact.estimation.risk import Risk
    from pmlexact.estimation.worst_case import WorstCase

PROPERTIES = ("entropy", "support", "coverage", "distance")
ESTIMATORS = ("sml", "pml", "miller-madow", "polynomial", "good-toulmin")


@click.command("risk")
@click.option("--dist", "written", metavar="LIST", multiple=True, help="Atoms: 1/2,1/8*4.")
@click.option("--continuous", metavar="Q", help="The continuous mass of each --dist.")
@click.option("--uniform", type=POSITIVE, metavar="K", multiple=True, help="Uniform on K symbols.")
@click.option("--zipf", type=POSITIVE, metavar="K", multiple=True, help="Zipf's law on K symbols.")
@click.option("-n", "--n", type=POSITIVE, metavar="N", help="The sample size.")
@click.option(
    "--property",
    "name",
    type=click.Choice(PROPERTIES),
    default="entropy",
    show_default=True,
    help="Entropy, support size, support coverage or distance to uniformity.",
)
@click.option(
    "--estimator", "method", type=click.Choice(ESTIMATORS), default="sml", show_default=True
)
@click.option("--eps", metavar="E", help="Also give Pr(error > E) and McDiarmid's bound on it.")
@click.option("--delta", metavar="D", help="In place of -n: the least n with Pr(error > E) < D.")
@click.option("--max-n", type=POSITIVE, metavar="N", help="Where --delta gives up.  [default: 100]")
@click.option("--blocks", type=POSITIVE, metavar="M", help="Take the median of M samples of n.")
@click.option("--law", is_flag=True, help="List every value of the estimate.")
@click.option(
    "--alphabet",
    "--max-support",
    type=POSITIVE,
    metavar="K",
    help="The alphabet size that the estimator is told.  [default: the largest support]",
)
@click.option("--base", metavar="B", help="For entropy: 2 for bits, e for nats.  [default: 2]")
@click.option("--draws", type=POSITIVE, metavar="M", help="For coverage: the number of draws.")
@click.option("--degree", type=POSITIVE, metavar="L", help="For polynomial: its degree.")
@click.option("--interval", metavar="C", help="For polynomial: approximate as far as C/n.")
@click.option("--threshold", metavar="C", help="For polynomial: use it for counts as far as C.")
@options.digits_option
@options.json_option
def command(
    written: tuple[str, ...],
    continuous: str | None,
    uniform: tuple[int, ...],
    zipf: tuple[int, ...],
    n: int | None,
    eps: str | None,
    delta: str | None,
    max_n: int | None,
    blocks: int | None,
    law: bool,
    digits: int,
    as_json: bool,
    **choice: Any,
) -> None:
    """Compute an estimator's bias, squared error and chance of failing, exactly.

    Give several distributions for the worst case over them.

    \b
    pmlexact risk --zipf 10 -n 40 --eps 1/4
    pmlexact risk --uniform 4 --zipf 4 --estimator miller-madow --eps 1/2 --delta 0.1
    """
    from pmlexact import estimation
    from pmlexact.numbers import non_negative

    if continuous is not None and not written:
        written = ("",)
    family = [options.parse_distribution(atoms, continuous) for atoms in written]
    family += [*map(Distribution.uniform, uniform), *map(estimation.zipf, zipf)]
    if not family:
        raise InputError("give a distribution with --dist, --uniform or --zipf")
    if (n is None) == (delta is None) or (delta is not None and eps is None):
        raise InputError("give either the sample size -n, or --eps and --delta to search for it")
    if (max_n and n) or (blocks and not n):
        raise InputError("--max-n goes with --delta, and --blocks with -n")
    estimator = _estimator(family, **choice)
    report: dict[str, Any] = {
        "property": estimator.target.name,
        "unit": estimator.target.unit or None,
        "estimator": choice["method"],
        "n": n,
        "blocks": blocks,
        "eps": None if eps is None else non_negative(eps, "eps"),
    }
    with progress_bar() as progress:
        if n is None:
            size = estimation.sample_complexity(
                family, estimator, eps, delta, max_n=max_n or 100, progress=progress
            )
            n = report["n"] = size.n
            report["least_n"] = {"delta": non_negative(delta, "delta"), **size._asdict()}
        if n is not None:
            worst = estimation.WorstCase(family, n, estimator, progress=progress, blocks=blocks)
            pairs = zip(worst.risks, worst.estimates, strict=True)
            report["risks"] = [_figures(risk, estimate, eps, law) for risk, estimate in pairs]
            if len(family) > 1:
                report["worst_case"] = _worst_figures(worst, eps)
        # Computed numbers do their work, and report progress, when their digits are asked for.
        shown = risk_json(report, digits) if as_json else risk_text(report, estimator.name, digits)
    (emit_json if as_json else click.echo)(shown)


def _estimator(
    family: list[Distribution],
    name: str,
    method: str,
    alphabet: int | None,
    base: str | None,
    draws: int | None,
    **tuning: Any,
) -> Any:
    from pmlexact import estimation

    if (draws is not None) != (name == "coverage"):
        raise InputError("--property coverage needs --draws, and only it takes that option")
    if base is not None and name != "entropy":
        raise InputError("--base is only for entropy")
    if method != "polynomial" and any(value is not None for value in tuning.values()):
        raise InputError("--degree, --interval and --threshold are for --estimator polynomial")
    size = alphabet or max(distribution.atom_count for distribution in family) or 1
    target: Any = {
        "entropy": lambda: estimation.Entropy(base or 2),
        "support": estimation.SupportSize,
        "coverage": lambda: estimation.SupportCoverage(draws or 0),
        "distance": lambda: estimation.DistanceToUniformity(size),
    }[name]()
    return {
        "sml": lambda: estimation.sml_plugin(target),
        "pml": lambda: estimation.pml_plugin(target, size if target.needs_alphabet else alphabet),
        "miller-madow": lambda: estimation.miller_madow(target),
        "polynomial": lambda: estimation.best_polynomial(target, size, **tuning),
        "good-toulmin": lambda: estimation.good_toulmin(target),
    }[method]()


def _figures(
    risk: "Risk", estimate: "RandomEstimate", eps: str | None, law: bool
) -> dict[str, Any]:
    # What needs the profiles comes first, so that too many of them are refused at once.
    failure = {} if eps is None else {"failure_probability": estimate.failure_probability(eps)}
    listed = {"law": estimate.law} if law else {}
    figures = {
        "distribution": risk.distribution,
        "truth": risk.truth,
        "bias": estimate.bias,
        "mean_squared_error": estimate.mean_squared_error,
        **failure,
    }
    if estimate is risk:
        figures["bounded_difference"] = risk.bounded_difference
        if eps is not None:
            figures["mcdiarmid_bound"] = risk.mcdiarmid_bound(eps)
    unproved = [{"profile": list(p.counts), "probability": x} for p, x in risk.best_known.items()]
    return figures | listed | {"best_known": unproved}


def _worst_figures(worst: "WorstCase", eps: str | None) -> dict[str, Any]:
    figures = {"absolute_bias": worst.absolute_bias, "mean_squared_error": worst.mean_squared_error}
    if eps is not None:
        figures["failure_probability"] = worst.failure_probability(eps)
    return figures
