"""`pmlexact grade`: score another implementation."""

import sys
from pathlib import Path
from typing import Any, BinaryIO

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.support.errors import InputError
from pmlexact.support.plots import check_plot_target, save_figure

QUANTITIES = ["probability", "pattern_probability", "log_probability", "log_pattern_probability"]


@click.command("grade")
@click.argument("answers", metavar="[FILE]", type=click.File("rb"), required=False)
@click.option("--command", "external", metavar="CMD", help="Run this program, without a shell.")
@click.option("--python", metavar="MODULE:FUNCTION", help="Call this function on the counts.")
@click.option(
    "--up-to",
    type=options.POSITIVE,
    metavar="N",
    help="Ask the cases with n up to N.  [default: 14 for small profiles; otherwise all]",
)
@click.option("--large", is_flag=True, help="Ask the shipped large samples, n = 100 to 10,000.")
@click.option("--families", is_flag=True, help="Ask large cases whose optimum is proved.")
@options.max_support_option
@click.option(
    "--profile",
    "profiles",
    metavar="PROFILE",
    multiple=True,
    help="Ask only this profile; may be repeated.",
)
@click.option("--cases", type=click.File("rb"), metavar="FILE", help="Ask these vectors' cases.")
@click.option("--skip", metavar="FLAG", multiple=True, help="Leave out the cases with this flag.")
@click.option("--tolerance", metavar="T", help="The relative error allowed.  [default: 1e-6]")
@click.option("--min-ratio", metavar="R", help="Pass answers with R times the best likelihood.")
@click.option(
    "--timeout",
    type=options.SECONDS,
    metavar="SECONDS",
    help="Your code's time for each case.  [default: 10; 120 if any n is above 30]",
)
@click.option(
    "--time-limit",
    type=options.SECONDS,
    metavar="SECONDS",
    help="Our solver's time for each case that has no shipped solution.",
)
@click.option(
    "--plot",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Draw the ratios and the nats lost against n.",
)
@click.option(
    "--evaluator",
    type=click.Choice(QUANTITIES),
    help="Grade an evaluator of this quantity, not a PML solver.",
)
@options.json_option
def command(
    answers: BinaryIO | None,
    external: str | None,
    python: str | None,
    max_support: int | None,
    profiles: tuple[str, ...],
    cases: BinaryIO | None,
    large: bool,
    families: bool,
    min_ratio: str | None,
    time_limit: float | None,
    plot: Path | None,
    evaluator: str | None,
    as_json: bool,
    **shared: Any,
) -> None:
    """Score another implementation of PML by the likelihood of its answers.

    FILE has one answer a line: {"profile": [3,1,1], "probabilities": [0.6]}.
    Missing mass is continuous mass. The exit status is 1 unless every case passes.

    CMD reads one request a line, such as `3 1 1`, and prints `3 1 1 = 0.6`.
    """
    from pmlexact.testing import Command, Function, grade, grade_evaluator

    if [answers, external, python].count(None) != 2:
        raise InputError("give one of FILE, --command CMD and --python MODULE:FUNCTION")
    if profiles and cases:
        raise InputError("give --profile or --cases, not both")
    if evaluator and any([profiles, max_support, large, families, min_ratio, time_limit, plot]):
        raise InputError(
            "--profile, --max-support, --large, --families, --min-ratio, --time-limit and --plot "
            "do not apply to an evaluator"
        )
    if plot:
        check_plot_target(plot)
    implementation: Any
    if answers is not None:
        implementation = answers.read()
    else:
        implementation = Command(external) if external is not None else Function(python or "")
    if cases:
        shared["cases"] = cases.read()
    if profiles:
        shared["cases"] = [{"profile": text, "max_support": max_support} for text in profiles]
        max_support = None
    with progress_bar() as shared["progress"]:
        if evaluator:
            report = grade_evaluator(implementation, evaluator, **shared)
        else:
            report = grade(
                implementation,
                max_support=max_support,
                large=large,
                families=families,
                min_ratio=min_ratio,
                time_limit=time_limit,
                **shared,
            )
    if as_json:
        emit_json(report.to_json())
    else:
        click.echo(report)
    if plot:
        save_figure(report.plot(), plot)
    if not report:
        sys.exit(1)
