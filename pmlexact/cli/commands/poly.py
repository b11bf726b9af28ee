"""`pmlexact poly`: the probability of a profile as a polynomial."""

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, profile_heading, progress_bar
from pmlexact.core.profile import Profile
from pmlexact.support.errors import InputError


@click.command("poly")
@options.profile_input
@click.option(
    "--support",
    "--max-support",
    "support",
    type=options.POSITIVE,
    metavar="K",
    help="Write it in the atoms p1, ..., pK.",
)
@click.option(
    "--power-sums",
    is_flag=True,
    help="Write it in sj = p1^j + p2^j + ..., for any support. The default.",
)
@click.option("--latex", is_flag=True, help="Write LaTeX instead of text.")
@options.json_option
def command(
    profile: Profile, support: int | None, power_sums: bool, latex: bool, as_json: bool
) -> None:
    """Write the probability of a profile as a polynomial."""
    from pmlexact.core.polynomial import polynomial_text

    if power_sums and support is not None:
        raise InputError("give --support or --power-sums, not both")
    with progress_bar() as progress:
        polynomial = polynomial_text(profile, support, latex, progress)
    if as_json:
        emit_json(
            {
                "profile": list(profile.counts),
                "n": profile.n,
                "support": support,
                "format": "latex" if latex else "text",
                "polynomial": polynomial,
            }
        )
        return
    click.echo(profile_heading(profile))
    if support is None:
        click.echo("sj is the sum of p^j over the atoms; s1 = 1 includes any continuous mass")
    click.echo(polynomial)
