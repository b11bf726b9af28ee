"""`pmlexact prove`: search afresh for a proof, and write its certificate."""

from pathlib import Path

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.cli.rendering import render_solution
from pmlexact.core.profile import Profile
from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write, check_writable


@click.command("prove")
@options.profile_input
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    required=True,
    help="Write the certificate to this file.",
)
@options.max_support_option
@options.digits_option
@options.time_limit_option
@click.option(
    "--by-cases", is_flag=True, help="Split into cases even if a family's lemmas would do."
)
@options.json_option
def command(
    profile: Profile,
    output: Path,
    max_support: int | None,
    digits: int,
    time_limit: float | None,
    by_cases: bool,
    as_json: bool,
) -> None:
    """Prove the PML distribution of a profile afresh, and write the certificate.

    If the time limit (600 seconds by default) comes first, the file certifies the upper bound
    that was reached.
    """
    from pmlexact.solve import prove

    if output == Path("-"):
        raise InputError("standard output is for the solution; give -o the certificate's file name")
    check_writable(output)
    with progress_bar() as progress:
        solution = prove(profile, max_support, time_limit, progress, by_cases)
    assert solution.certificate is not None
    atomic_write(output, solution.certificate)
    if as_json:
        emit_json(solution.to_json(digits))
        return
    click.echo(render_solution(solution, digits))
    if solution.status == "proven":
        click.echo(f"\nWrote {output}, which certifies this optimum.")
    else:
        click.echo(f"\nWrote {output}, which certifies only the upper bound, not optimality.")
