"""Options that several commands share."""

import functools
import math
import re
import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pmlexact.core.errors import InputError
from pmlexact.core.profile import Profile
from pmlexact.core.rational import shown, whole_number

if TYPE_CHECKING:
    from pmlexact.core.distribution import Distribution

MAX_DIGITS = 10_000

Command = Callable[..., Any]


def _refuse_nan(_context: click.Context, _option: click.Parameter, value: float | None) -> Any:
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number of seconds")
    return value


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
    callback=_refuse_nan,
    help="Stop after this long and give the best result so far.",
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="J",
    help="Use this many processes; one for each core by default.",
)
digits_option = click.option(
    "--digits",
    type=click.IntRange(1, MAX_DIGITS),
    metavar="D",
    default=17,
    show_default=True,
    help="Significant digits of each decimal; JSON has at least 17.",
)


_FILE_FORMS = {
    "sample": "One observation a line, or a column of a table.",
    "counts": "One count for each symbol, with or without labels.",
    "fingerprint": "Rows of j and the number of symbols seen j times.",
}
_PROFILE_OPTIONS = [
    click.argument("written", metavar="[PROFILE]", nargs=-1),
    click.option("--sequence", metavar="TEXT", help="A sample with one symbol a character."),
    *(click.option(f"--{form}", metavar="FILE", help=text) for form, text in _FILE_FORMS.items()),
    click.option("--column", metavar="NAME", help="The column to read: its name or position."),
    click.option(
        "--header/--no-header", default=None, help="Whether FILE has a header, if that is unclear."
    ),
]
_FORMS = "--sample FILE, --counts FILE or --fingerprint FILE"


def profile_input(function: Command) -> Command:
    """Add the PROFILE argument and its alternatives; `function` receives `profile`."""

    @functools.wraps(function)
    def with_profile(
        written: tuple[str, ...], column: str | None, header: bool | None, **others: Any
    ) -> Any:
        forms = {form: others.pop(form) for form in ("sequence", *_FILE_FORMS)}
        given = {form: value for form, value in forms.items() if value is not None}
        if len(given) + bool(written) != 1:
            raise InputError(
                f"give one profile: counts such as 2,1,1, or one of --sequence TEXT, {_FORMS}"
            )
        form, value = given.popitem() if given else (None, " ".join(written))
        if form in _FILE_FORMS:
            return function(profile=_read_file(form, value, column, header), **others)
        if column is not None or header is not None:
            raise InputError(f"--column and --header apply only to {_FORMS}")
        return function(profile=_sequence(value) if form else _written_counts(value), **others)

    for option in reversed(_PROFILE_OPTIONS):
        with_profile = option(with_profile)
    return with_profile


def _read_file(form: str, path: str, column: str | None, header: bool | None) -> Profile:
    from pmlexact.cli import readers

    read = getattr(readers, f"read_{form}")
    try:
        return read(sys.stdin.buffer if path == "-" else path, column, header)
    except InputError as error:
        raise type(error)(f"{'standard input' if path == '-' else path}: {error}") from None
    except FileNotFoundError:
        hint = "; counts go in place of the option, and a sample after --sequence"
        raise InputError(f"there is no file {shown(path)}{hint * ('.' not in path)}") from None


def _written_counts(text: str) -> Profile:
    if re.search(r"\d\s+\d", text):
        raise InputError(
            f"{shown(text)} could be counts or a sample; join counts with commas, as in 2,1,1, "
            "or give a sample as --sequence abac"
        )
    try:
        return Profile.parse(text)
    except InputError:
        if text == "-" or (len(text) < 200 and text and Path(text).exists()):
            raise InputError(f"say what {shown(text)} holds, with {_FORMS}") from None
        if text.isalpha():
            raise InputError(
                f"{shown(text)} is not a list of counts; for a sample, use --sequence"
            ) from None
        raise


def _sequence(text: str) -> Profile:
    if re.fullmatch(r"\w+(, ?\w+)+|\S( \S)+", text):
        raise InputError(
            f"--sequence takes one symbol a character, so the separators in {shown(text)} would "
            "count as symbols; leave them out, or use --sample FILE"
        )
    return Profile.from_sample(unicodedata.normalize("NFC", text))


def parse_distribution(atoms: str, continuous: str | None = None) -> "Distribution":
    """Read `--dist 1/2,1/8*2` and `--continuous 1/4`."""
    from pmlexact.core.distribution import Distribution

    levels = []
    for item in re.split(r",|(?<=\d)\s+(?=[\d.])", atoms.strip(" []")):
        if repeated := re.fullmatch(r"(.*[^*])\*\s*(\d[\d.e+]*)\s*", item):
            levels.append((repeated[1], whole_number(repeated[2], "the number after *")))
        elif item.strip():
            levels.append((item, 1))
    return Distribution.from_levels(levels, continuous or 0)
