"""`pmlexact solve`: the PML distribution of a profile."""

from dataclasses import replace
from pathlib import Path

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.cli.rendering import render_solution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.enclosure import MAX_SECONDS, Encloser
from pmlexact.likelihood.probability import probability_value
from pmlexact.numbers import DIGITS, number_json
from pmlexact.results.plot import figure
from pmlexact.results.plug_ins import plug_ins, unseen_symbols
from pmlexact.results.solution import Solution
from pmlexact.support.plots import check_plot_target, save_figure
from pmlexact.support.progress import Progress


@click.command("solve")
@options.profile_input
@options.max_support_option
@options.digits_option
@options.time_limit_option
@click.option(
    "--base",
    type=click.Choice(["2", "e", "10"]),
    default="2",
    show_default=True,
    help="Give entropies in bits, nats or hartleys.",
)
@click.option(
    "--plot",
    "picture",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Draw PML against the empirical distribution (.png, .svg, .pdf).",
)
@options.json_option
def command(
    profile: Profile,
    max_support: int | None,
    digits: int,
    time_limit: float | None,
    base: str,
    picture: Path | None,
    as_json: bool,
) -> None:
    """Find the PML distribution of a profile."""
    from pmlexact.solve import pml

    if picture:
        check_plot_target(picture)
    with progress_bar() as progress:
        solution = pml(profile, max_support, time_limit=time_limit, progress=progress)
        if digits > DIGITS and time_limit is None:
            solution = _with_digits(solution, digits, progress)
    if picture:
        save_figure(figure(solution), picture)
    if as_json:
        emit_json(
            solution.to_json(digits)
            | {
                "unseen_symbols": number_json(unseen_symbols(solution)),
                "plug_in": [each.to_json(digits) for each in plug_ins(solution, base)],
            }
        )
    else:
        click.echo(render_solution(solution, digits, base))


def _with_digits(solution: Solution, digits: int, progress: Progress) -> Solution:
    """The walk's probability has at most 21 digits, so a slower sum replaces it if one can."""
    profile, distribution = solution.profile, solution.distribution
    is_limited = getattr(solution.value, "is_limited", False)
    if not is_limited or Encloser(profile, distribution).summing_seconds(4 * digits) > MAX_SECONDS:
        return solution
    return replace(solution, value=probability_value(profile, distribution, progress, digits))
