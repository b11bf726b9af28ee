"""The atlas as a page of Markdown tables."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from pmlexact.atlas.archive import Atlas
from pmlexact.atlas.coverage import LARGEST_MAX_SUPPORT, case_name
from pmlexact.atlas.records import bound_text
from pmlexact.core.partitions import profiles_up_to
from pmlexact.core.profile import Profile
from pmlexact.numbers import Real, decimal, readable
from pmlexact.results.solution import Solution

DIGITS = 8
LISTED_UP_TO = 14  # the 507 rows that a reader can still scroll through
_SHORT = 24  # characters of an exact form
_INTRODUCTION = """\
# Atlas table

What the [atlas](atlas.md) holds, and the PML distribution of each profile with n <= {listed}.
`pmlexact atlas table` writes this page, and with `--json` gives every stored solution.

| class | n up to | certificates | proven optimal |
|---|---|---|---|
| all distributions | {up_to} | {unrestricted} |
| at most k <= {k} symbols, where the first does not settle it | {bounded_up_to} | {bounded} |

"2 x p" stands for two atoms of probability p. Decimals are cut, not rounded. The degree is that of
the number field that holds the distribution. `pmlexact solve PROFILE --json` gives every number
in full, and `--max-support K` the optimum on at most K symbols.
"""


def stored_cases(atlas: Atlas) -> Iterator[tuple[Profile, int | None, bool]]:
    """Each case that has a certificate of its own, and whether it is proved."""
    for profile in profiles_up_to(atlas.up_to):
        for max_support, record in atlas.records(profile).items():
            yield profile, max_support, record.is_proven


def stored_solutions(atlas: Atlas) -> Iterator[Solution]:
    return filter(None, (atlas.lookup(profile, k) for profile, k, _ in stored_cases(atlas)))


def page(atlas: Atlas) -> str:
    cases, listed = list(stored_cases(atlas)), min(atlas.up_to, LISTED_UP_TO)
    stored = Counter(k is None for _, k, _ in cases)
    proven = Counter(k is None for _, k, is_proven in cases if is_proven)
    lines = _INTRODUCTION.format(
        listed=listed,
        k=LARGEST_MAX_SUPPORT,
        unrestricted=f"{stored[True]:,} | {proven[True]:,}",
        bounded=f"{stored[False]:,} | {proven[False]:,}",
        **atlas.coverage._asdict(),
    ).splitlines()
    if unproved := [atlas.lookup(profile, k) for profile, k, is_proven in cases if not is_proven]:
        lines += _section("Not proved", "case", "best known distribution", "probability", "bound")
        lines += [
            _row(_name(each), _shape(each), _number(each.value), bound_text(each))
            for each in filter(None, unproved)
        ]
    solutions = filter(None, map(atlas.lookup, profiles_up_to(listed)))
    for n, group in groupby(solutions, lambda each: each.profile.n):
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
