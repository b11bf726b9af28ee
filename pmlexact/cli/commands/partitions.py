"""`pmlexact partitions`: counts, lists and encodes the profiles of n."""

from typing import Any

import click
from flint import fmpq

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, json_listing, table
from pmlexact.core.partitions import profile_count, profiles
from pmlexact.core.profile import Profile
from pmlexact.numbers import decimal_text, json_count, number_json, shown, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.support.text import counted

MAX_N = 10**10
MAX_LISTED_PARTS = 2 * 10**7
LONGEST_PRINTED = 80


@click.command("partitions")
@click.argument("size", metavar="N")
@click.option(
    "--max-support",
    "--max-parts",
    "max_support",
    type=options.POSITIVE,
    metavar="K",
    help="Only profiles with at most K symbols.",
)
@click.option("--list", "listing", is_flag=True, help="List the profiles, one a line.")
@click.option("--encode", metavar="PROFILE", help="Give a profile's word in Lemma 3's code.")
@click.option("--decode", metavar="WORD", help="Give the profile that has this word.")
@options.json_option
def command(
    size: str,
    max_support: int | None,
    listing: bool,
    encode: str | None,
    decode: str | None,
    as_json: bool,
) -> None:
    """Count the profiles of N, beside the bounds on their number."""
    from pmlexact.lecture import bounds

    n = whole_number(size, "N", 1)
    check_limit("N", n, MAX_N)
    if listing + (encode is not None) + (decode is not None) > 1:
        raise InputError("give only one of --list, --encode and --decode")
    count = profile_count(n, max_support)
    document: dict[str, Any] = {"n": n, "max_parts": max_support, "count": json_count(count)}
    values = {name: bound(n) for name, bound in bounds.BOUNDS.items()}
    estimate = bounds.asymptotic_count(n)
    if listing:
        parts = count * min(n, max_support or n)
        advice = "Lower N or --max-support, or only count them"
        check_limit(
            "the number of profiles times their most parts", parts, MAX_LISTED_PARTS, advice
        )
        listed = list(profiles(n, max_support))
        document["profiles"] = [profile.counts for profile in listed]
        text = "" if as_json else "\n".join(map(str, listed))
    elif encode is not None or decode is not None:
        profile, word = _coded(n, encode, decode)
        document |= {"profile": profile.counts, "word": word}
        text = word if decode is None else str(profile)
    else:
        limit = "" if max_support is None else f" with at most {counted(max_support, 'symbol')}"
        exact = str(fmpq(count))
        if len(exact) > LONGEST_PRINTED:
            exact = f"{exact[:20]}...{exact[-20:]} ({len(exact):,} digits; --json has them all)"
        rows = [(f"Profiles of {n:,}{limit}", exact)]
        rows += [(f"Bound {name}", decimal_text(value, 6)) for name, value in values.items()]
        rows.append(("Asymptotic formula for p(n)", decimal_text(estimate, 6)))
        text = table(rows)
    if as_json:
        document["bounds"] = [{"formula": f, "value": number_json(x)} for f, x in values.items()]
        document["asymptotic"] = number_json(estimate)
        if listing:
            click.echo(json_listing(document, "profiles"), nl=False)
        else:
            emit_json(document)
    else:
        click.echo(text)


def _coded(n: int, written: str | None, word: str | None) -> tuple[Profile, str]:
    from pmlexact.lecture import code

    if word is not None:
        return code.decode(word, n), word
    profile = Profile.parse(written or "")
    if profile.n != n:
        raise InputError(f"{shown(profile)} is a profile of {profile.n}, not of {n}")
    return profile, code.encode(profile)
