"""`pmlexact atlas`: rebuild the shipped solutions, or show them as a table."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pmlexact.cli import options
from pmlexact.cli.output import counted, emit_json, progress_bar
from pmlexact.proof.kernel.limits import MAX_N
from pmlexact.support.errors import InputError

if TYPE_CHECKING:
    from pmlexact.atlas import Atlas

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group("atlas")
def command() -> None:
    """Rebuild the shipped solutions and certificates, or show them."""


@command.command("build")
@click.option(
    "--up-to",
    type=options.WholeNumber(1, MAX_N),
    metavar="N",
    default=14,
    show_default=True,
    help="Cover every profile with n <= N.",
)
@click.option(
    "-o", "--output", type=FOLDER, help="The folder to write in; the package's own by default."
)
@options.time_limit_option
@click.option("--reuse", is_flag=True, help="Keep the present atlas's proofs that still replay.")
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.json_option
def build_command(
    up_to: int,
    output: Path | None,
    time_limit: float | None,
    reuse: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Prove every case afresh, and write the atlas.

    The time limit is for each case, and is 600 seconds by default. After an interruption, the
    same command goes on from the profiles that were finished.
    """
    from pmlexact.atlas.archive import SHIPPED, Atlas
    from pmlexact.atlas.build import build
    from pmlexact.proof.attempt import DEFAULT_TIME_LIMIT

    if scheduler is not None and jobs is not None:
        raise InputError("--jobs does not go with --scheduler: the cluster has its own workers")
    folder = output or SHIPPED
    with progress_bar() as progress:
        searches = build(
            folder,
            up_to,
            time_limit or DEFAULT_TIME_LIMIT,
            reuse=reuse,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    _report(Atlas(folder), searches, as_json)


def _report(atlas: "Atlas", searches: int, as_json: bool) -> None:
    from pmlexact.atlas.page import stored_solutions
    from pmlexact.atlas.records import case_name

    solutions = list(stored_solutions(atlas))
    unproved = [(s.profile, s.max_support) for s in solutions if s.status != "proven"]
    proven = len(solutions) - len(unproved)
    if as_json:
        cases = [{"profile": list(p.counts), "max_support": limit} for p, limit in unproved]
        summary = {"file": str(atlas.path), "up_to": atlas.up_to, "searches": searches}
        emit_json(summary | {"proven": proven, "unproved": cases})
        return
    click.echo(f"Wrote {atlas.path}: {counted(len(solutions), 'certificate')}, {proven:,} proven")
    for case in unproved:
        click.echo(f"Not proved: {case_name(*case)}")


@command.command("table")
@click.option("--atlas", "folder", type=FOLDER, help="Show the atlas built in this folder.")
@options.json_option
def table_command(folder: Path | None, as_json: bool) -> None:
    """Write the atlas as a page of Markdown tables."""
    from pmlexact.atlas.archive import SHIPPED, Atlas
    from pmlexact.atlas.page import page, stored_solutions

    atlas = Atlas(folder or SHIPPED)
    if as_json:
        emit_json({"cases": [solution.to_json() for solution in stored_solutions(atlas)]})
    else:
        click.echo(page(atlas), nl=False)
