"""A solution as a person wants to read it."""

import math
from collections.abc import Callable

from flint import fmpq

from pmlexact.cli.output import profile_heading, table
from pmlexact.core.distribution import Distribution
from pmlexact.numbers import (
    BITS,
    Algebraic,
    Real,
    decimal_text,
    endpoints,
    exact_text,
    logarithm,
    number_text,
    rough,
)
from pmlexact.results.plot import title
from pmlexact.results.plug_ins import plug_ins, unseen_symbols
from pmlexact.results.solution import Solution
from pmlexact.support.stopping import Stopped
from pmlexact.support.text import counted

DEFAULT_DIGITS, SUMMARY_DIGITS = 17, 6
MAX_ROWS = 40
_SHORT_POLYNOMIAL = 70  # characters
_SHORT_DEGREE = 8
_ROUNDED_BITS = 36  # in an unproved answer, fractions this long in all came from rounding floats
_TINY = fmpq(1, 10**6)  # a smaller probability is easier to read as its logarithm
_WIDE_NATS = 0.1


def render_solution(solution: Solution, digits: int = DEFAULT_DIGITS, base: str = "2") -> str:
    distribution, unseen = solution.distribution, unseen_symbols(solution)
    shown = digits if digits > DEFAULT_DIGITS else min(digits, SUMMARY_DIGITS)
    if solution.status != "proven" and _is_rounded(distribution):
        rows = distribution.rows(lambda p: decimal_text(p, shown), MAX_ROWS)
    else:
        rows = distribution.rows(lambda p: _value(p, digits), MAX_ROWS)
    facts = [
        *probability_rows("Probability", solution.value, digits, _value),
        *_status(solution, digits),
        ("Unseen symbols", "infinitely many" if unseen == math.inf else f"{unseen:,}"),
    ]
    comparison = [
        (each.label, decimal_text(each.pml, shown), decimal_text(each.sml, shown))
        for each in plug_ins(solution, base)
    ]
    return "\n\n".join(
        [
            profile_heading(solution.profile),
            f"{title(solution)}: {_shape(distribution)}\n{table(rows, indent=2)}",
            table(facts),
            table(comparison, header=("Plug-in estimate", "PML", "SML (empirical)")),
        ]
    )


def probability_rows(
    label: str, value: Real, digits: int, show: Callable[[Real, int], str] = number_text
) -> list[tuple[str, str]]:
    """A probability, and its logarithm if it is tiny. If no digit is known, just bounds on that."""
    ball = rough(value, BITS)
    if ball.is_zero() or ball > _TINY:
        return [(label, show(value, digits))]
    log_value = logarithm(value)
    log_ball = rough(log_value, BITS)
    if log_ball.rad() < _WIDE_NATS:
        return [(label, show(value, digits)), ("Its natural log", decimal_text(log_value, digits))]
    lower, upper = endpoints(log_ball)
    ends = (lower * 10).floor(), (upper * 10).ceil()
    return [(label, "between exp({:.1f}) and exp({:.1f})".format(*(int(end) / 10 for end in ends)))]


def _is_rounded(distribution: Distribution) -> bool:
    values = (level.probability for level in distribution.levels)
    bits = sum(p.height_bits() for p in values if isinstance(p, fmpq))
    return bits > _ROUNDED_BITS


def _shape(distribution: Distribution) -> str:
    atoms = counted(distribution.atom_count, "atom")
    if not distribution.levels:
        return "all continuous mass"
    if distribution.has_continuous_mass:
        return f"{atoms} and continuous mass"
    if len(distribution.levels) == 1:
        return str(distribution)
    return f"{atoms} on {len(distribution.levels)} levels"


def _value(number: Real, digits: int) -> str:
    text = number_text(number, digits)
    if not isinstance(number, Algebraic) or exact_text(number):
        return text
    if number.field.degree <= _SHORT_DEGREE:
        polynomial = number.polynomial.str().replace("+ (-", "- ").replace(")", "")
        if len(polynomial) <= _SHORT_POLYNOMIAL:
            return f"{text}, a root of {polynomial}"
    return f"{text} (algebraic; --json gives its polynomial)"


def _status(solution: Solution, digits: int) -> list[tuple[str, str]]:
    if solution.status == "proven":
        uniqueness = {True: " and unique", False: ", but not unique", None: ""}[solution.unique]
        return [("Status", f"proven optimal{uniqueness}")]
    stopped = f"; stopped at the {solution.stopped.replace('_', ' ')}" if solution.stopped else ""
    if solution.stopped == Stopped.NODE_BUDGET:
        stopped += "; --time-limit SECONDS allows a longer proof attempt"
    elif solution.stopped == Stopped.TIME_LIMIT:  # the user's, or that of the atlas's build
        stopped += "; a longer --time-limit may get further"
    return [
        ("Upper bound", decimal_text(solution.upper_bound, digits)),
        ("Status", f"best known, not proven{stopped}"),
    ]
