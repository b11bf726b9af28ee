"""`pmlexact verify`: replay certificates, given or shipped."""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click

from pmlexact.atlas import cases
from pmlexact.atlas.archive import SHIPPED, Atlas
from pmlexact.atlas.journal import Journal, Verdict
from pmlexact.atlas.verdicts import Checker, by_kernel, judge
from pmlexact.atlas.workers import Workers
from pmlexact.cli import options
from pmlexact.cli.commands.atlas import FOLDER, scheduler_option
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.core.profile import Profile
from pmlexact.support.errors import InputError

UNDECIDED = 3  # the exit status when nothing is known to be false, and not all is confirmed
_LABELS = {
    "proven": "proven",
    "best_known": "bound only, not proven",
    "rejected": "REJECTED",
    "unconfirmed": "COULD NOT CONFIRM",
}


@click.command("verify")
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(dir_okay=False))
@click.option("--profile", metavar="PROFILE", help="Replay this profile's shipped certificate.")
@options.max_support_option
@click.option(
    "--up-to",
    type=options.POSITIVE,
    metavar="N",
    help="Replay every shipped certificate with n <= N.",
)
@click.option(
    "--from", "smallest", type=options.POSITIVE, metavar="N", help="Start at this n, not at 1."
)
@click.option(
    "--random",
    "count",
    type=options.POSITIVE,
    metavar="COUNT",
    help="Replay only so many profiles of the range, drawn at random.",
)
@click.option("--seed", type=int, help="Chooses the draw for --random; 0 by default.")
@click.option(
    "--atlas",
    "folder",
    type=FOLDER,
    help="Use the atlas built in this folder, not the shipped one.",
)
@click.option(
    "--independent",
    is_flag=True,
    help="Use the second checker, which shares no code with the first.",
)
@click.option(
    "--resume",
    "journal",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Note each true certificate in this file, and skip those that it already has.",
)
@options.jobs_option
@scheduler_option
@options.json_option
def command(
    files: tuple[str, ...],
    profile: str | None,
    max_support: int | None,
    up_to: int | None,
    smallest: int | None,
    count: int | None,
    seed: int | None,
    folder: Path | None,
    independent: bool,
    journal: Path | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Replay certificates, without searching. Exits 1 if one is false, 2 if one is unreadable."""
    is_range = (up_to, smallest, count) != (None, None, None)
    if bool(files) + (profile is not None) + is_range != 1:
        raise InputError("give one of: certificate files, --profile 2,1,1 (no spaces), --up-to N")
    for file in files:
        if re.fullmatch(r"[\d,^x]+", file) and file[0].isdigit() and not Path(file).exists():
            raise InputError(f"there is no file {file}; for a profile, use --profile {file}")
    if max_support is not None and profile is None:
        raise InputError("--max-support goes only with --profile")
    if folder is not None and files:
        raise InputError("--atlas goes only with --profile or --up-to")
    if seed is not None and count is None:
        raise InputError("--seed goes only with --random")
    workers, scope = Workers(jobs, scheduler), None
    if files:
        chosen = list(map(cases.file_case, files))
    elif profile is not None:
        chosen = [cases.stored_case(Atlas(folder or SHIPPED), Profile.parse(profile), max_support)]
    else:
        chosen, scope = _in_range(Atlas(folder or SHIPPED), smallest, up_to, count, seed or 0)
    checker = _second_checker() if independent else by_kernel
    with progress_bar() as progress:
        verdicts = judge(chosen, checker, workers, progress, Journal(journal, checker.__name__))
    _report(verdicts, scope, as_json)
    statuses = {verdict.status for verdict in verdicts}
    if "rejected" in statuses:
        sys.exit(1)
    if "unconfirmed" in statuses:
        sys.exit(UNDECIDED)


def _second_checker() -> Checker:
    from pmlexact.atlas.second_opinion import by_second_checker  # loads numpy

    return by_second_checker


class _Scope(NamedTuple):
    title: str
    profiles: int


def _in_range(
    atlas: Atlas, smallest: int | None, up_to: int | None, count: int | None, seed: int
) -> tuple[list[cases.Case], _Scope]:
    up_to = up_to or atlas.up_to
    profiles = cases.profiles_between(atlas, smallest or 1, up_to)
    title = f"Profiles with {f'{smallest} <= ' if smallest else ''}n <= {up_to}"
    if count is not None and count < len(profiles):
        title += f", drawn from {len(profiles):,} with seed {seed},"
        profiles = cases.drawn(profiles, count, seed)
    chosen = [case for profile in profiles for case in cases.profile_cases(atlas, profile)]
    return chosen, _Scope(title, len(profiles))


def _report(verdicts: list[Verdict], scope: _Scope | None, as_json: bool) -> None:
    tally = Counter(verdict.status for verdict in verdicts)
    counts = {
        "verified": sum(verdict.is_true for verdict in verdicts),
        "rejected": tally["rejected"],
        "proven": tally["proven"],
        "unproved": tally["best_known"],
        "unconfirmed": tally["unconfirmed"],
    }
    if as_json:
        emit_json(counts | {"cases": [verdict.to_json() for verdict in verdicts]})
        return
    for verdict in verdicts:
        if scope is None or verdict.status != "proven":
            click.echo(f"{verdict.name}: {_LABELS[verdict.status]}: {verdict.statement}")
    if scope is not None:
        proven = sum(v.status == "proven" and v.claim["max_support"] is None for v in verdicts)
        click.echo(
            f"{scope.title} proven among all distributions: {proven:,} of {scope.profiles:,}."
        )
    click.echo(
        "Verified {verified:,} ({proven:,} proven optimal, {unproved:,} bound only), "
        "rejected {rejected:,}.".format_map(counts)
        + f" Could not confirm {tally['unconfirmed']:,}." * bool(tally["unconfirmed"])
    )
