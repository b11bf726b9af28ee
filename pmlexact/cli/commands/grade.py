"""`pmlexact grade`: score another implementation."""

import sys
from typing import Any, BinaryIO

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.support.errors import InputError

QUANTITIES = ["probability", "pattern_probability", "log_probability", "log_pattern_probability"]


@click.command("grade")
@click.argument("answers", metavar="[FILE]", type=click.File("rb"), required=False)
@click.option("--command", "external", metavar="CMD", help="Run this program, without a shell.")
@click.option("--python", metavar="MODULE:FUNCTION", help="Call this function on the counts.")
@click.option(
    "--up-to",
    type=options.POSITIVE,
    metavar="N",
    help="Ask the cases with n up to N.  [default: 14; 100 for an evaluator]",
)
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
    default=10,
    show_default=True,
    help="The time for each case.",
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
    min_ratio: str | None,
    evaluator: str | None,
    as_json: bool,
    **shared: Any,
) -> None:
    """Score another implementation of PML by the likelihood of its answers.

    FILE has one answer a line: {"profile": [3,1,1], "probabilities": [0.6]}.
    Missing mass is continuous mass. The exit status is 1 if any case fails.

    CMD reads one request a line, such as `3 1 1`, and prints `3 1 1 = 0.6`.
    """
    from pmlexact.testing import Command, Function, grade, grade_evaluator

    if [answers, external, python].count(None) != 2:
        raise InputError("give one of FILE, --command CMD and --python MODULE:FUNCTION")
    if profiles and cases:
        raise InputError("give --profile or --cases, not both")
    if evaluator and (profiles or max_support or min_ratio):
        raise InputError("--profile, --max-support and --min-ratio do not apply to an evaluator")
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
            report = grade(implementation, max_support=max_support, min_ratio=min_ratio, **shared)
    if as_json:
        emit_json(report.to_json())
    else:
        click.echo(report)
    if report.failed:
        sys.exit(1)
