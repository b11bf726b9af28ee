"""`pmlexact atlas`: rebuild the shipped solutions, or show them as a table."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pmlexact.atlas.coverage import SHIPPED_UP_TO, case_name
from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.support.text import counted

if TYPE_CHECKING:
    from pmlexact.atlas import Atlas

FOLDER = click.Path(file_okay=False, path_type=Path)
MOST_UP_TO = 32  # over 40,000 profiles

scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


@click.group("atlas")
def command() -> None:
    """Rebuild the shipped solutions and certificates, or show them."""


@command.command("build")
@click.option(
    "--up-to",
    type=options.WholeNumber(1, MOST_UP_TO),
    metavar="N",
    default=SHIPPED_UP_TO,
    show_default=True,
    help="Cover every profile with n <= N.",
)
@click.option(
    "-o", "--output", type=FOLDER, help="The folder to write in; the package's own by default."
)
@options.time_limit_option
@click.option("--reuse", is_flag=True, help="Keep the present atlas's proofs that still replay.")
@click.option(
    "--assemble", is_flag=True, help="Do not search: write the atlas of what is finished so far."
)
@options.jobs_option
@scheduler_option
@options.json_option
def build_command(
    up_to: int,
    output: Path | None,
    time_limit: float | None,
    reuse: bool,
    assemble: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Prove every case afresh, and write the atlas.

    The time limit is CPU time for each case, 600 seconds by default. After an interruption, the
    same command goes on from the profiles that were finished. With a longer time limit, it tries
    again only the cases that are not proved.
    """
    from pmlexact import prove
    from pmlexact.atlas import build
    from pmlexact.atlas.archive import SHIPPED, Atlas
    from pmlexact.atlas.workers import Workers

    folder, write = output or SHIPPED, build.assemble if assemble else build.build
    workers = Workers(jobs, scheduler)
    settings = build.Settings(prove, time_limit or build.DEFAULT_TIME_LIMIT, reuse, workers)
    with progress_bar() as progress:
        searches = write(folder, up_to, settings, progress)
    if assemble and not as_json:
        click.echo(f"Every profile with n <= {Atlas(folder).up_to} is finished.")
    _report(Atlas(folder), searches, as_json)


def _report(atlas: "Atlas", searches: int, as_json: bool) -> None:
    from pmlexact.atlas.page import stored_cases

    stored = list(stored_cases(atlas))
    unproved = [(profile, k) for profile, k, is_proven in stored if not is_proven]
    proven = len(stored) - len(unproved)
    if as_json:
        cases = [{"profile": list(p.counts), "max_support": k} for p, k in unproved]
        summary = {"file": str(atlas.path), "up_to": atlas.up_to, "searches": searches}
        emit_json(summary | {"proven": proven, "unproved": cases})
        return
    click.echo(f"Wrote {atlas.path}: {counted(len(stored), 'certificate')}, {proven:,} proven")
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
