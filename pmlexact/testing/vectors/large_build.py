"""Draws the large samples, solves them and writes the shipped file.

Run `python -m pmlexact.testing.vectors.large_build`. The file is saved after each sample, and a
stored solution gives way only to one that is rigorously likelier.
"""

import json
import math
from pathlib import Path

import click
from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.likelihood.enclosure import log_probability_bounds
from pmlexact.numbers import Real, decimal, to_rational
from pmlexact.solve import pml
from pmlexact.support.files import atomic_write, check_writable
from pmlexact.support.limits import check_limit
from pmlexact.testing.vectors.large import SHIPPED, LargeSample, read_samples
from pmlexact.testing.vectors.laws import SEED, Draw, draws

LEVEL_DIGITS = 12  # the optimum is flat, so cutting there loses about n * 1e-22 nats
LOG_PLACES = 12
WIDTH = 1e-10
ENCLOSING_SECONDS = 120
BOUND_DIGITS = 6


def solved_sample(draw: Draw) -> LargeSample:
    solution = pml(draw.profile)
    distribution = _with_short_fractions(solution.distribution)
    low, high = log_probability_bounds(draw.profile, distribution, WIDTH, ENCLOSING_SECONDS)
    check_limit(f"the width of {draw.name} in units of {WIDTH}", (high - low) / WIDTH, 2)
    unit = 10**LOG_PLACES
    ends = math.floor(low * unit) - 1, math.ceil(high * unit) + 1  # the products were rounded
    return LargeSample(
        name=draw.name,
        law=draw.law,
        profile=str(draw.profile),
        levels=[(str(p), count) for p, count in distribution.levels],
        log_probability=(decimal(fmpq(ends[0], unit)), decimal(fmpq(ends[1], unit))),
        upper_bound=_rounded_up(solution.upper_bound),
    )


def _with_short_fractions(distribution: Distribution) -> Distribution:
    """What the cut digits leave over goes to the continuous mass, or else to the heaviest level."""
    levels = [(to_rational(decimal(p, LEVEL_DIGITS).split()[0]), k) for p, k in distribution.levels]
    rest = 1 - sum((p * count for p, count in levels), fmpq())
    if distribution.has_continuous_mass:
        return Distribution.from_levels(levels, rest)
    *lighter, (p, count) = sorted(levels, key=lambda level: level[0] * level[1])
    return Distribution.from_levels([*lighter, (p + rest / fmpq(count), count)])


def _rounded_up(bound: Real) -> str:
    raised = to_rational(decimal(bound).split()[0]) * (1 + fmpq(2, 10 ** (BOUND_DIGITS - 1)))
    return decimal(min(raised, fmpq(1)), BOUND_DIGITS)


def _is_likelier(new: LargeSample, old: LargeSample) -> bool:
    return bool(to_rational(new.log_probability[0]) > to_rational(old.log_probability[1]))


def _write(path: Path, samples: list[LargeSample]) -> None:
    lines = ",\n".join(json.dumps(sample._asdict()) for sample in samples)
    atomic_write(path, f'{{"seed": {SEED}, "samples": [\n{lines}\n]}}\n')


@click.command()
@click.argument(
    "names", nargs=-1, type=click.Choice([draw.name for draw in draws()]), metavar="[NAME]..."
)
@click.option("-o", "--output", type=click.Path(path_type=Path), default=SHIPPED)
def main(names: tuple[str, ...], output: Path) -> None:
    """Solve the large samples, or only those named, such as zipf-1000."""
    check_writable(output)
    stored = read_samples(output) if output.exists() else {}
    drawn = list(draws())
    for draw in drawn:
        if names and draw.name not in names:
            continue
        new, old = solved_sample(draw), stored.get(draw.profile)
        if is_better := old is None or _is_likelier(new, old):
            stored[draw.profile] = new
        _write(
            output, [stored[d.profile]._replace(law=d.law) for d in drawn if d.profile in stored]
        )
        click.echo(
            f"{draw.name}: {new.log_probability[0]} {'stored' if is_better else 'no better'}"
        )


if __name__ == "__main__":
    main()
