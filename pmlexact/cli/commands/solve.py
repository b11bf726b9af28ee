"""`pmlexact solve`: the PML distribution of a profile."""

from pathlib import Path

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.cli.rendering import render_solution
from pmlexact.core.profile import Profile
from pmlexact.numbers import number_json
from pmlexact.results.plot import figure
from pmlexact.results.plug_ins import plug_ins, unseen_symbols
from pmlexact.support.plots import check_plot_target, save_figure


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
