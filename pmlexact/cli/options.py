"""Options that several commands share."""

import functools
import inspect
import math
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from pmlexact.cli.output import counting_seconds
from pmlexact.core.profile import Profile
from pmlexact.numbers import shown, to_exact, to_rational, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

if TYPE_CHECKING:
    from pmlexact.core.distribution import Distribution

MAX_DIGITS = 10_000
MAX_OPTION = 10**300  # so that every option fits a float and can be printed
_ROUNDING_ERROR = "0.02"  # as far as a few probabilities, rounded to two places, miss 1

Command = Callable[..., Any]


class WholeNumber(click.IntRange):
    """However it is spelt, such as 1e3."""

    name = "whole number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            number = whole_number(value, "it", int(self.min or 0))
            check_limit("it", number, MAX_OPTION)
        except InputError as error:
            self.fail(str(error), param, ctx)
        return super().convert(number, param, ctx)


class Seconds(click.FloatRange):
    name = "number of seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail("nan is not a number of seconds", param, ctx)
        return seconds


POSITIVE = WholeNumber(min=1)
SECONDS = Seconds(min=0, min_open=True)

json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON document.")
max_support_option = click.option(
    "--max-support",
    type=POSITIVE,
    metavar="K",
    help="Allow only distributions on at most K symbols.",
)
time_limit_option = click.option(
    "--time-limit",
    type=SECONDS,
    metavar="SECONDS",
    help="Stop after this long and give the best result so far.",
)
jobs_option = click.option(
    "--jobs",
    type=POSITIVE,
    metavar="J",
    help="Use this many processes; one for each core by default.",
)
digits_option = click.option(
    "--digits",
    type=WholeNumber(1, MAX_DIGITS),
    metavar="D",
    default=17,
    show_default=True,
    help="Significant digits of each decimal; JSON has at least 17.",
)


_FILE_FORMS = {
    "sample": "Raw observations: a list, or a table's column.",
    "counts": "How often each symbol occurred; labels are optional.",
    "fingerprint": "Each count j and how many symbols have it, or those numbers alone.",
}
_PROFILE_OPTIONS = [
    click.argument("written", metavar="[PROFILE]", nargs=-1),
    click.option("--sequence", metavar="TEXT", help="A sample with one symbol a character."),
    *(click.option(f"--{form}", metavar="FILE", help=text) for form, text in _FILE_FORMS.items()),
    click.option("--column", metavar="NAME", help="The column to read: its name or position."),
    click.option("--row", metavar="NAME", help="The row to read, if the numbers run across."),
    click.option(
        "--header/--no-header", default=None, help="Whether FILE has a header, if that is unclear."
    ),
    click.option(
        "--total/--no-total", default=None, help="Whether the last of the --counts is their total."
    ),
]
_FILE_CHOICES = ("column", "row", "header", "total")
_FORMS = "--sample FILE, --counts FILE or --fingerprint FILE"


def profile_input(function: Command) -> Command:
    """Add the PROFILE argument and its alternatives; `function` receives `profile`."""

    @functools.wraps(function)
    def with_profile(written: tuple[str, ...], **others: Any) -> Any:
        given = _take_given(others, ("sequence", *_FILE_FORMS))
        choices = _take_given(others, _FILE_CHOICES)
        if len(given) + bool(written) != 1:
            raise InputError(
                f"give one profile: counts such as 2,1,1, or one of --sequence TEXT, {_FORMS}"
            )
        form, value = given.popitem() if given else (None, " ".join(written))
        if "total" in choices and form != "counts":
            raise InputError("--total and --no-total apply only to --counts FILE")
        if form in _FILE_FORMS:
            return function(profile=_read_file(form, value, choices), **others)
        if choices:
            raise InputError(f"--column, --row and --header apply only to {_FORMS}")
        return function(profile=_sequence(value) if form else _written_counts(value), **others)

    with_profile.__doc__ = (
        f"{inspect.getdoc(function)}\n\n"
        "PROFILE lists how often each symbol occurred, such as 2,1,1. "
        "Write five ones as 1x5, or as '1^5'."
    )
    for option in reversed(_PROFILE_OPTIONS):
        with_profile = option(with_profile)
    return with_profile


def _take_given(arguments: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove these options from `arguments`, and return those that the user gave."""
    return {name: value for name in names if (value := arguments.pop(name)) is not None}


def _read_file(form: str, path: str, choices: dict[str, Any]) -> Profile:
    from pmlexact import readers

    read = getattr(readers, f"read_{form}")
    source, name = (sys.stdin.buffer, "standard input") if path == "-" else (path, path)
    is_typed = path == "-" and sys.stdin.isatty()  # progress would write over the user's lines
    try:
        with nullcontext() if is_typed else counting_seconds(f"reading {name}"):
            return read(source, **choices)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except FileNotFoundError:
        hint = "; counts such as 2,1,1 go in place of the option, and a sample after --sequence"
        raise InputError(f"there is no file {shown(path)}{hint * ('.' not in path)}") from None


def _written_counts(text: str) -> Profile:
    if re.search(r"\s\d*[./]\d", text):
        raise InputError(
            f"{shown(text)} is not a list of counts; if some of it belongs to an option such as "
            "--dist, write that list with commas and no spaces, or quote it"
        )
    if re.search(r"\d\s+\d", text):
        raise InputError(
            f"{shown(text)} could be counts or a sample; join counts with commas, as in 2,1,1, "
            "or give a sample as --sequence abac"
        )
    try:
        return Profile.parse(text)
    except InputError:
        if text == "-" or os.path.exists(text):  # noqa: PTH110 (it never raises)
            raise InputError(f"say what {shown(text)} holds, with {_FORMS}") from None
        if text.isalpha():
            raise InputError(
                f"{shown(text)} is not a list of counts; for a sample, use --sequence"
            ) from None
        raise


def _sequence(text: str) -> Profile:
    if text == "-":
        from pmlexact.readers.grid import read_text

        text = read_text(sys.stdin.buffer).strip()
    listed = r"\w+([,;] ?\w+)+|\S( \S)+|\d+(\s+\d+)+"
    if "\n" in text or re.fullmatch(listed, re.sub(r"""[][()'"]""", "", text).strip()):
        raise InputError(
            f"--sequence takes one symbol a character, so the separators in {shown(text)} would "
            "count as symbols; leave them out, or use --sample FILE"
        )
    return Profile.from_sample(unicodedata.normalize("NFC", text))


def distribution_input(function: Command) -> Command:
    """Add --dist, --weights and --continuous; `function` receives `distribution`."""

    @click.option(
        "--dist", metavar="LIST", help="The atoms, such as 1/2,1/3,1/6; 1/8*8 repeats a value."
    )
    @click.option("--weights", metavar="LIST", help="Like --dist, but rescaled to sum to 1.")
    @click.option(
        "--continuous", metavar="Q", help="The continuous mass, if the atoms sum to 1 - Q."
    )
    @functools.wraps(function)
    def with_distribution(
        dist: str | None, weights: str | None, continuous: str | None, **others: Any
    ) -> Any:
        if weights is not None and dist is not None:
            raise InputError("give --dist or --weights, not both")
        if weights is not None:
            return function(distribution=_rescaled(weights, continuous), **others)
        if dist is None and continuous is None:
            raise InputError("give the distribution with --dist, as in --dist 1/2,1/3,1/6")
        _refuse_rounded(dist or "", continuous)
        return function(distribution=parse_distribution(dist or "", continuous), **others)

    return with_distribution


def parse_distribution(atoms: str, continuous: str | None = None) -> "Distribution":
    """Read `--dist 1/2,1/8*2` and `--continuous 1/4`."""
    from pmlexact.core.distribution import Distribution

    return Distribution.from_levels(_levels(atoms), continuous or 0)


def _rescaled(weights: str, continuous: str | None) -> "Distribution":
    """The atoms share, in proportion to their weights, what the continuous mass leaves."""
    from pmlexact.core.distribution import Distribution

    levels: list[tuple[Any, int]] = [(to_exact(text), count) for text, count in _levels(weights)]
    total = sum(weight * count for weight, count in levels)
    if total <= 0:
        raise InputError("--weights must not be negative, and one must be positive")
    mass: Any = to_exact(continuous or 0)
    scale = (1 - mass) / total
    return Distribution.from_levels([(weight * scale, count) for weight, count in levels], mass)


def _refuse_rounded(atoms: str, continuous: str | None) -> None:
    """Decimals that just miss a total of 1 were rounded, and --weights is the cure."""
    try:
        levels = [*_levels(atoms), (continuous or "0", 1)]
        excess: Any = sum(to_rational(text) * count for text, count in levels) - 1
    except InputError:
        return  # algebraic numbers are not rounded, and `Distribution` words the other faults
    if "." in atoms and 0 < abs(excess) <= to_rational(_ROUNDING_ERROR):
        raise InputError(
            f"the probabilities sum to 1 {'+' if excess > 0 else '-'} {float(abs(excess)):.2g}, "
            "not 1: give them as --weights, which rescales them, or as fractions such as 1/3"
        )


def _levels(atoms: str) -> list[tuple[str, int]]:
    """Each value of a list such as `1/2,1/8*4`, with its number of copies."""
    levels = []
    atoms = atoms.strip(" []")
    if re.fullmatch(r"\([^()]*,[^()]*\)", atoms):
        atoms = atoms[1:-1]
    for item in re.split(r"[,;]|(?<=\d)\s+(?=[\d.])", atoms):
        if repeated := re.fullmatch(r"(.*[^*])\*\s*(\d[\d.e+]*)\s*", item):
            levels.append((repeated[1], whole_number(repeated[2], "the number after *")))
        elif re.fullmatch(r"[\d\s./]+[*^x][\d\s./]+|\s*uniform.*", item):
            raise InputError(f"cannot read {shown(item)}: eight atoms of 1/8 are written 1/8*8")
        elif item.strip():
            levels.append((item, 1))
    return levels
