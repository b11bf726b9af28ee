"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from pmlexact.core.errors import InputError
from pmlexact.core.profile import Profile

if TYPE_CHECKING:
    from pmlexact.core.distribution import Distribution

MAX_DIGITS = 10_000

Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON document.")
max_support_option = click.option(
    "--max-support",
    type=click.IntRange(min=1),
    metavar="K",
    help="Allow only distributions on at most K symbols.",
)
time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Stop after this long and give the best result so far.",
)
digits_option = click.option(
    "--digits",
    type=click.IntRange(1, MAX_DIGITS),
    metavar="D",
    default=17,
    show_default=True,
    help="Significant digits of each decimal; JSON has at least 17.",
)


def profile_input(function: Command) -> Command:
    """Add the PROFILE argument and its alternatives; `function` receives `profile`."""

    @click.argument("written", metavar="[PROFILE]", required=False)
    @click.option("--sequence", metavar="TEXT", help="A sample with one symbol a character.")
    @functools.wraps(function)
    def with_profile(written: str | None, sequence: str | None, **others: Any) -> Any:
        if sequence is not None:
            return function(profile=Profile.from_sample(sequence), **others)
        if written is None:
            raise InputError("give a profile, such as 2,1,1")
        return function(profile=Profile.parse(written), **others)

    return with_profile


def parse_distribution(atoms: str, continuous: str | None = None) -> "Distribution":
    """Read `--dist 1/2,1/8*2` and `--continuous 1/4`."""
    from pmlexact.core.distribution import Distribution

    levels = []
    for item in atoms.split(","):
        probability, _, count = item.partition("*")
        levels.append((probability, int(count or 1)))
    return Distribution.from_levels(levels, continuous or 0)
