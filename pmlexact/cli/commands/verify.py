"""`pmlexact verify`: replay certificates, given or shipped."""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar
from pmlexact.core.profile import Profile
from pmlexact.support.errors import InputError

if TYPE_CHECKING:
    from pmlexact.atlas.verdicts import Verdict

_LABELS = {"proven": "proven", "best_known": "bound only, not proven", "rejected": "REJECTED"}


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
    "--atlas",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Use the atlas built in this folder, not the shipped one.",
)
@options.jobs_option
@options.json_option
def command(
    files: tuple[str, ...],
    profile: str | None,
    max_support: int | None,
    up_to: int | None,
    folder: Path | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Replay certificates, without searching. Exits 1 if one is false, 2 if one is unreadable."""
    from pmlexact.atlas.archive import SHIPPED
    from pmlexact.atlas.verdicts import atlas_verdicts, case_verdict, file_verdicts

    if bool(files) + (profile is not None) + (up_to is not None) != 1:
        raise InputError("give one of: certificate files, --profile 2,1,1 (no spaces), --up-to N")
    for file in files:
        if re.fullmatch(r"[\d,^]+", file) and not Path(file).exists():
            raise InputError(f"there is no file {file}; for a profile, use --profile {file}")
    if max_support is not None and profile is None:
        raise InputError("--max-support goes only with --profile")
    if folder is not None and files:
        raise InputError("--atlas goes only with --profile or --up-to")
    with progress_bar() as progress:
        if up_to is not None:
            verdicts = atlas_verdicts(folder or SHIPPED, up_to, jobs, progress)
        elif profile is not None:
            asked = Profile.parse(profile)
            verdicts = [case_verdict(folder or SHIPPED, asked, max_support, progress)]
        else:
            verdicts = file_verdicts(files, jobs, progress)
    tally = Counter(verdict.status for verdict in verdicts)
    counts = {
        "verified": len(verdicts) - tally["rejected"],
        "rejected": tally["rejected"],
        "proven": tally["proven"],
        "unproved": tally["best_known"],
    }
    if as_json:
        emit_json(counts | {"cases": [verdict.to_json() for verdict in verdicts]})
    else:
        for verdict in verdicts:
            if up_to is None or verdict.status != "proven":
                click.echo(f"{verdict.name}: {_LABELS[verdict.status]}: {verdict.statement}")
        if up_to is not None:
            click.echo(_coverage(verdicts, up_to))
        click.echo(
            "Verified {verified:,} ({proven:,} proven optimal, {unproved:,} bound only), "
            "rejected {rejected:,}.".format_map(counts)
        )
    if tally["rejected"]:
        sys.exit(1)


def _coverage(verdicts: list["Verdict"], up_to: int) -> str:
    from pmlexact.core.partitions import profile_count

    proven = sum(v.status == "proven" and v.claim["max_support"] is None for v in verdicts)
    total = sum(map(profile_count, range(1, up_to + 1)))
    return f"Profiles with n <= {up_to} proven among all distributions: {proven:,} of {total:,}."
