"""`pmlexact prob`: the probability of a profile under a given distribution."""

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, profile_heading, progress_bar, table
from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.numbers import Algebraic, Computed, decimal, logarithm, number_json, number_text

_LONGEST_PRINTED_BITS = 3000


@click.command("prob")
@options.profile_input
@options.distribution_input
@options.digits_option
@options.json_option
def command(profile: Profile, distribution: Distribution, digits: int, as_json: bool) -> None:
    """Compute the exact probability of a profile."""
    from pmlexact.cli.rendering import probability_rows
    from pmlexact.likelihood.probability import per_pattern, probability_value

    with progress_bar() as progress:
        probability = probability_value(profile, distribution, progress, digits)
        decimal(probability, digits)  # a computed number does its work on first use
    of_pattern = per_pattern(profile, probability)
    if as_json:
        emit_json(
            {
                "profile": list(profile.counts),
                "n": profile.n,
                "probability": number_json(probability, digits),
                "log_probability": number_json(logarithm(probability), digits),
                "pattern_probability": number_json(of_pattern, digits),
            }
        )
        return
    text = number_text(probability, digits)
    rows = probability_rows("Profile probability", probability, digits)
    rows.append(("Pattern probability", number_text(of_pattern, digits)))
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
