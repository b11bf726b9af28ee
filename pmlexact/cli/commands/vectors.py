"""`pmlexact vectors`: ground truth for other implementations."""

from pathlib import Path

import click

from pmlexact.cli import options
from pmlexact.cli.output import json_listing, progress_bar
from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write, check_writable
from pmlexact.support.text import counted

KINDS = ["solutions", "probabilities", "polynomials", "partitions", "risks"]


@click.command("vectors")
@click.option("--kind", type=click.Choice(KINDS), default=KINDS[0], show_default=True)
@click.option(
    "--up-to",
    type=options.POSITIVE,
    metavar="N",
    help="The largest sample size.  [default: 14, 100, 10, 100 and 10 for the kinds in turn]",
)
@click.option(
    "--max-support",
    type=options.POSITIVE,
    metavar="K",
    multiple=True,
    help="Give the solutions on at most K symbols instead; may be repeated.",
)
@click.option("--large", is_flag=True, help="Give the shipped large samples, all best known.")
@click.option("--families", is_flag=True, help="Give large cases whose optimum is proved.")
@click.option("--random", type=options.POSITIVE, metavar="COUNT", help="Draw random cases.")
@click.option(
    "--seed", type=options.WholeNumber(min=0), metavar="S", help="For --random.  [default: 0]"
)
@click.option("--best-known", is_flag=True, help="Keep cases whose optimum is not proved.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "csv"]),
    help="[default: csv for an output named *.csv, otherwise json]",
)
@click.option("--schema", is_flag=True, help="Write the JSON Schema of the vectors instead.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Write to this file, not to standard output.",
)
@options.json_option
def command(
    kind: str,
    up_to: int | None,
    max_support: tuple[int, ...],
    large: bool,
    families: bool,
    random: int | None,
    seed: int | None,
    best_known: bool,
    form: str | None,
    schema: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """Write ground truth to test another implementation against."""
    from pmlexact.testing import vectors, vectors_csv, vectors_schema

    if form == "csv" and (as_json or schema):
        raise InputError(f"--format csv does not go with {'--json' if as_json else '--schema'}")
    if seed is not None and random is None:
        raise InputError("--seed needs --random COUNT")
    if output == Path("-"):
        output = None
    if output:
        check_writable(output)
    if form is None and not as_json and output and output.suffix.lower() == ".csv":
        form = "csv"
    if schema:
        text = vectors_schema()
    else:
        with progress_bar() as progress:
            document = vectors(
                kind,
                up_to=up_to,
                max_support=max_support,
                large=large,
                families=families,
                random=random,
                seed=seed or 0,
                best_known=best_known,
                progress=progress,
            )
        if unproven := document["unproven_left_out"]:
            left_out = counted(unproven, "unproven case")
            click.echo(f"Left out {left_out}; --best-known keeps them.", err=True)
        text = vectors_csv(document) if form == "csv" else json_listing(document, "cases")
    if output:
        atomic_write(output, text)
    else:
        click.echo(text, nl=False)
