"""The atlas as a page of Markdown tables."""

from collections.abc import Iterator
from itertools import groupby

from pmlexact.atlas.archive import Atlas
from pmlexact.atlas.records import LARGEST_SUPPORT, bound_text, case_name
from pmlexact.core.partitions import profiles_up_to
from pmlexact.numbers import Real, decimal, readable
from pmlexact.results.solution import Solution

DIGITS = 8
_SHORT = 24  # characters of an exact form
_INTRODUCTION = """\
# Atlas table

The PML distribution of each profile with n <= {up_to}, among all distributions.
`pmlexact atlas table` writes this page from the [atlas](atlas.md).

"2 x p" stands for two atoms of probability p. Decimals are cut, not rounded. The degree is that of
the number field that holds the distribution. `pmlexact solve PROFILE --json` gives every number
exactly, and `--max-support K` the optimum on at most K symbols.

| class | certificates | proven optimal |
|---|---|---|
| all distributions | {all} | {all_proven} |
| at most k symbols, for each k <= {support} that the first does not settle | {few} | {few_proven} |
"""


def stored_solutions(atlas: Atlas) -> Iterator[Solution]:
    """Each case that has a certificate of its own."""
    for profile in profiles_up_to(atlas.up_to):
        yield from filter(None, (atlas.lookup(profile, limit) for limit in atlas.records(profile)))


def page(atlas: Atlas) -> str:
    solutions = list(stored_solutions(atlas))
    unrestricted = [each for each in solutions if each.max_support is None]
    restricted = [each for each in solutions if each.max_support is not None]
    lines = _INTRODUCTION.format(
        up_to=atlas.up_to,
        support=LARGEST_SUPPORT,
        all=len(unrestricted),
        all_proven=sum(each.status == "proven" for each in unrestricted),
        few=len(restricted),
        few_proven=sum(each.status == "proven" for each in restricted),
    ).splitlines()
    if unproved := [each for each in unrestricted + restricted if each.status != "proven"]:
        lines += _section("Not proved", "case", "best known distribution", "probability", "bound")
        lines += [
            _row(_name(each), _shape(each), _number(each.value), bound_text(each))
            for each in unproved
        ]
    for n, group in groupby(unrestricted, lambda each: each.profile.n):
        lines += _section(f"n = {n}", "profile", "distribution", "probability", "degree")
        lines += [
            _row(_name(each), _shape(each), _number(each.value), _degree(each)) for each in group
        ]
    return "\n".join(lines) + "\n"


def _section(title: str, *header: str) -> list[str]:
    return ["", f"## {title}", "", _row(*header), "|---" * len(header) + "|"]


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _name(solution: Solution) -> str:
    name = f"`{case_name(solution.profile, solution.max_support)}`"
    return name if solution.status == "proven" else f"{name} (not proved)"


def _shape(solution: Solution) -> str:
    distribution = solution.distribution
    if len(distribution.levels) == 1 and not distribution.has_continuous_mass:
        return str(distribution)
    pieces = [
        f"{count} x " * (count > 1) + _number(p, count > 1) for p, count in distribution.levels
    ]
    if distribution.has_continuous_mass:
        pieces.append(f"continuous {_number(distribution.continuous_mass)}")
    return ", ".join(pieces)


def _number(number: Real, as_factor: bool = False) -> str:
    text = readable(number, DIGITS)
    if len(text) > _SHORT:
        return decimal(number, DIGITS) + "..."
    text = f"({text})" if as_factor and " " in text else text
    return text.replace("*", r"\*")


def _degree(solution: Solution) -> str:
    field = solution.distribution.field
    return str(field.degree if field else 1) if solution.distribution.is_exact else "not known"
