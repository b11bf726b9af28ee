"""`pmlexact prob`: the probability of a profile under a given distribution."""

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, number_text, profile_heading, progress_bar, table
from pmlexact.core.profile import Profile
from pmlexact.numbers import Algebraic, Computed, decimal, number_json
from pmlexact.support.errors import InputError

_LONGEST_PRINTED_BITS = 3000


@click.command("prob")
@options.profile_input
@click.option(
    "--dist", metavar="LIST", help="The atoms, such as 1/2,1/3,1/6; 1/8*8 repeats a value."
)
@click.option("--continuous", metavar="Q", help="The continuous mass, if the atoms sum to 1 - Q.")
@options.digits_option
@options.json_option
def command(
    profile: Profile, dist: str | None, continuous: str | None, digits: int, as_json: bool
) -> None:
    """Compute the exact probability of a profile."""
    from pmlexact.likelihood.probability import per_pattern, probability_value

    if dist is None and continuous is None:
        raise InputError("give the distribution with --dist, as in --dist 1/2,1/3,1/6")
    distribution = options.parse_distribution(dist or "", continuous)
    with progress_bar() as progress:
        probability = probability_value(profile, distribution, progress)
        decimal(probability, digits)  # a computed number does its work on first use
    of_pattern = per_pattern(profile, probability)
    if as_json:
        emit_json(
            {
                "profile": list(profile.counts),
                "n": profile.n,
                "probability": number_json(probability, digits),
                "pattern_probability": number_json(of_pattern, digits),
            }
        )
        return
    text = number_text(probability, digits)
    rows = [("Profile probability", text), ("Pattern probability", number_text(of_pattern, digits))]
    if isinstance(probability, Computed):
        rows.append(("Exact value", "too long to compute; the digits shown are correct"))
    elif isinstance(probability, Algebraic):
        if " = " not in text:
            rows.append(("Exact value", "algebraic; --json gives its polynomial"))
    elif probability.height_bits() > _LONGEST_PRINTED_BITS:
        rows.append(("Exact value", "too long to show here; --json has it"))
    elif not text.startswith(str(probability)):
        rows.append(("Exact value", str(probability)))
    click.echo(f"{profile_heading(profile)}\n{table(rows)}")
