"""`pmlexact risk`: how far an estimator strays from the truth, computed exactly."""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pmlexact.cli import options
from pmlexact.cli.options import POSITIVE
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.numbers import non_negative, shown, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.loading import load_function
from pmlexact.support.plots import check_plot_target, save_figure
from pmlexact.support.progress import Progress

if TYPE_CHECKING:
    from pmlexact.estimation.estimators import Estimator
    from pmlexact.estimation.law import RandomEstimate
    from pmlexact.estimation.risk import Risk
    from pmlexact.estimation.worst_case import WorstCase

PROPERTIES = ("entropy", "support", "coverage", "distance")
ESTIMATORS = ("sml", "pml", "miller-madow", "polynomial", "good-toulmin")
DEFAULT_MAX_N = 100
_SIZES = re.compile(r"(\w+)(?:(?:\.\.|-|:)(\w+)(?::(\w+))?)?")


@click.command("risk")
@click.option("--dist", "written", metavar="LIST", multiple=True, help="Atoms: 1/2,1/8*4.")
@click.option("--continuous", metavar="Q", help="The continuous mass of each --dist.")
@click.option("--uniform", type=POSITIVE, metavar="K", multiple=True, help="Uniform on K symbols.")
@click.option("--zipf", type=POSITIVE, metavar="K", multiple=True, help="Zipf's law on K symbols.")
@click.option(
    "-n",
    "--n",
    "written_sizes",
    metavar="N",
    multiple=True,
    help="The sample size, or several: 2..14, 10..100:10 or 8,16,32.",
)
@click.option(
    "--property",
    "name",
    type=click.Choice(PROPERTIES),
    default="entropy",
    show_default=True,
    help="Entropy, support size, support coverage or distance to uniformity.",
)
@click.option(
    "--estimator",
    "methods",
    metavar="NAME",
    multiple=True,
    help=f"{', '.join(ESTIMATORS)}, or your own MODULE:FUNCTION. "
    "Repeat it to compare several.  [default: sml]",
)
@click.option("--eps", metavar="E", help="Also give Pr(error > E) and McDiarmid's bound on it.")
@click.option("--delta", metavar="D", help="In place of -n: the least n with Pr(error > E) < D.")
@click.option("--max-n", type=POSITIVE, metavar="N", help="Where --delta gives up.  [default: 100]")
@click.option("--blocks", type=POSITIVE, metavar="M", help="Take the median of M samples of n.")
@click.option("--law", is_flag=True, help="List every value of the estimate.")
@click.option(
    "--max-support",
    "--alphabet",
    "max_support",
    type=POSITIVE,
    metavar="K",
    help="The alphabet size that the estimator is told.  [default: the largest support]",
)
@click.option("--base", metavar="B", help="For entropy: 2 for bits, e for nats.  [default: 2]")
@click.option("--draws", type=POSITIVE, metavar="M", help="For coverage: the number of draws.")
@click.option("--degree", type=POSITIVE, metavar="L", help="For polynomial: its degree.")
@click.option("--interval", metavar="C", help="For polynomial: approximate as far as C/n.")
@click.option("--threshold", metavar="C", help="For polynomial: use it for counts as far as C.")
@click.option(
    "--csv", "as_csv", is_flag=True, help="Write one line for each n, estimator and distribution."
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also draw the figures against n, as .png, .svg or .pdf.",
)
@options.digits_option
@options.json_option
def command(
    written: tuple[str, ...],
    continuous: str | None,
    uniform: tuple[int, ...],
    zipf: tuple[int, ...],
    written_sizes: tuple[str, ...],
    methods: tuple[str, ...],
    eps: str | None,
    delta: str | None,
    max_n: int | None,
    blocks: int | None,
    law: bool,
    as_csv: bool,
    plot: Path | None,
    digits: int,
    as_json: bool,
    **choice: Any,
) -> None:
    """Compute an estimator's bias, squared error and chance of failing, exactly.

    Give several distributions for the worst case over them, and several sample sizes for a curve.

    \b
    pmlexact risk --zipf 10 -n 40 --eps 1/4
    pmlexact risk --uniform 4 --zipf 4 --estimator miller-madow --eps 1/2 --delta 0.1
    pmlexact risk --uniform 6 -n 2..14 --estimator pml,sml,miller-madow --plot risk.png
    """
    from pmlexact import estimation
    from pmlexact.cli.risk_report import risk_json, risk_text

    if continuous is not None and not written:
        written = ("",)
    family = [options.parse_distribution(atoms, continuous) for atoms in written]
    family += [*map(Distribution.uniform, uniform), *map(estimation.zipf, zipf)]
    sizes = sorted({n for text in _split(written_sizes) for n in _sizes(text)})
    if not family:
        raise InputError("give a distribution with --dist, --uniform or --zipf")
    if bool(sizes) == (delta is not None) or (delta is not None and eps is None):
        raise InputError("give either the sample size -n, or --eps and --delta to search for it")
    if (max_n and sizes) or ((blocks or as_csv or plot) and not sizes):
        raise InputError("--max-n goes with --delta, and --blocks, --csv and --plot with -n")
    if as_csv and as_json:
        raise InputError("give --csv or --json, not both")
    as_table = as_csv or (len(sizes) > 1 and not as_json)
    if law and as_table:
        raise InputError("--law does not fit in a table; give one sample size, or --json")
    if plot:
        check_plot_target(plot)
    # What a user's estimator prints must not end up among the results.
    with progress_bar() as progress, redirect_stdout(sys.stderr):
        estimators = _estimators(family, _split(methods) or ["sml"], **choice)
        if sizes:
            curves = estimation.RiskCurves(
                family, sizes, estimators.values(), None, eps, blocks, digits, progress
            )
            if law:
                curves.check_size(needs_law=True)
        reports = (
            (each, _report(family, n, method, each, eps, delta, max_n, blocks, law, progress))
            for method, each in estimators.items()
            for n in sizes or [None]  # type: ignore[list-item]
        )
        if as_csv:
            output: Any = curves.to_csv().rstrip("\n")
        elif as_table:
            source = click.get_current_context().get_parameter_source("digits")
            output = curves.text() if source is ParameterSource.DEFAULT else curves.text(digits)
        elif as_json:
            documents = [risk_json(report, digits) for _, report in reports]
            output = documents[0] if len(documents) == 1 else {"reports": documents}
        else:
            output = "\n\n".join(risk_text(report, each.name, digits) for each, report in reports)
        figure = plot and curves.plot()
    (emit_json if as_json else click.echo)(output)
    if plot and figure:
        save_figure(figure, plot)
        click.echo(f"Wrote {plot}", err=True)


def _split(lists: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(item.strip() for text in lists for item in text.split(",")))


def _sizes(text: str) -> range:
    """N, FIRST..LAST or FIRST..LAST:STEP; a hyphen or a colon may stand for the dots."""
    from pmlexact.estimation.weights import sample_size

    if text.startswith("0") and text.isdigit() and len(text) == len("000"):
        raise InputError("write n without a comma in it, since commas separate sample sizes")
    match = _SIZES.fullmatch(text)
    first, last, step = match.groups() if match else (text, None, None)
    if step and ".." not in text:  # MATLAB has the step in the middle, and Python at the end
        raise InputError(f"write the sample sizes {shown(text)} as FIRST..LAST:STEP")
    sizes = range(
        sample_size(first), sample_size(last or first) + 1, whole_number(step or 1, "the step", 1)
    )
    if not sizes:
        raise InputError(f"the sample sizes {shown(text)} must go from the least to the largest")
    return sizes


def _report(
    family: list[Distribution],
    n: int | None,
    method: str,
    estimator: Any,
    eps: str | None,
    delta: str | None,
    max_n: int | None,
    blocks: int | None,
    law: bool,
    progress: Progress,
) -> dict[str, Any]:
    """The figures of one estimator at n, or else at the least n that reaches `delta`."""
    from pmlexact import estimation

    report: dict[str, Any] = {
        "property": estimator.target.name,
        "unit": estimator.target.unit or None,
        "estimator": method,
        "n": n,
        "blocks": blocks,
        "eps": None if eps is None else non_negative(eps, "eps"),
    }
    if n is None:
        size = estimation.sample_complexity(
            family, estimator, eps, delta, max_n=max_n or DEFAULT_MAX_N, progress=progress
        )
        n = report["n"] = size.n
        report["least_n"] = {"delta": non_negative(delta, "delta"), **size._asdict()}
    if n is not None:
        worst = estimation.WorstCase(family, n, estimator, progress=progress, blocks=blocks)
        pairs = zip(worst.risks, worst.estimates, strict=True)
        report["risks"] = [_figures(risk, estimate, eps, law) for risk, estimate in pairs]
        if len(family) > 1:
            report["worst_case"] = _worst_figures(worst, eps)
    return report


def _estimators(
    family: list[Distribution],
    methods: list[str],
    name: str,
    max_support: int | None,
    base: str | None,
    draws: int | None,
    **tuning: Any,
) -> dict[str, "Estimator"]:
    from pmlexact import estimation

    if (draws is not None) != (name == "coverage"):
        raise InputError("--property coverage needs --draws, and only it takes that option")
    if base is not None and name != "entropy":
        raise InputError("--base is only for entropy")
    if "polynomial" not in methods and any(value is not None for value in tuning.values()):
        raise InputError("--degree, --interval and --threshold are for --estimator polynomial")
    size = max_support or max(distribution.atom_count for distribution in family) or 1
    target: Any = {
        "entropy": lambda: estimation.Entropy(base or 2),
        "support": estimation.SupportSize,
        "coverage": lambda: estimation.SupportCoverage(draws or 0),
        "distance": lambda: estimation.DistanceToUniformity(size),
    }[name]()
    built_in = {
        "sml": lambda: estimation.sml_plugin(target),
        "pml": lambda: estimation.pml_plugin(
            target, size if target.needs_alphabet else max_support
        ),
        "miller-madow": lambda: estimation.miller_madow(target),
        "polynomial": lambda: estimation.best_polynomial(target, size, **tuning),
        "good-toulmin": lambda: estimation.good_toulmin(target),
    }
    return {
        each: built_in[each]() if each in built_in else _users(each, target) for each in methods
    }


def _users(name: str, target: Any) -> "Estimator":
    """The user's own function of a profile. What goes wrong in it is reported as bad input."""
    from pmlexact.estimation.estimators import Estimator

    if ":" not in name:
        raise InputError(
            f"no estimator is called {shown(name)}; choose from {', '.join(ESTIMATORS)}, "
            "or give your own as MODULE:FUNCTION"
        )
    try:
        function = load_function(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {name}: {type(error).__name__}: {error}") from None

    def estimate(profile: Profile) -> Any:
        try:
            return function(profile)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{name} fails on the profile {profile}: {type(error).__name__}: {error}. "
                "It is given a Profile, which has counts, n, symbols and fingerprint"
            ) from None

    return Estimator(estimate, target, name)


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
    weight = {
        "unproved_probability": risk.unproved_probability,
        "unproved_share": risk.unproved_share,
    }
    return figures | listed | {"best_known": unproved} | weight


def _worst_figures(worst: "WorstCase", eps: str | None) -> dict[str, Any]:
    figures = {"absolute_bias": worst.absolute_bias, "mean_squared_error": worst.mean_squared_error}
    if eps is not None:
        figures["failure_probability"] = worst.failure_probability(eps)
    return figures
