"""A solution as a person wants to read it."""

import math

from pmlexact.cli.output import counted, decimal_text, number_text, profile_heading, table
from pmlexact.core.distribution import Distribution
from pmlexact.numbers import Algebraic, Real, readable
from pmlexact.results.plug_ins import plug_ins, unseen_symbols
from pmlexact.results.solution import Solution

SUMMARY_DIGITS = 6
_SHORT_POLYNOMIAL = 70  # characters
_SHORT_DEGREE = 8


def render_solution(solution: Solution, digits: int = 17, base: str = "2") -> str:
    distribution, unseen = solution.distribution, unseen_symbols(solution)
    rows = [(f"{counted(k, 'atom')} of", _value(p, digits)) for p, k in distribution.levels]
    if distribution.has_continuous_mass:
        rows.append(("continuous mass", _value(distribution.continuous_mass, digits)))
    facts = [
        ("Probability", _value(solution.value, digits)),
        *_status(solution, digits),
        ("Unseen symbols", "infinitely many" if unseen == math.inf else f"{unseen:,}"),
    ]
    shown = digits if digits > 17 else min(digits, SUMMARY_DIGITS)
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


def title(solution: Solution) -> str:
    kind = "PML distribution" if solution.status == "proven" else "Best known distribution"
    if solution.max_support is None:
        return kind
    return f"{kind} on at most {counted(solution.max_support, 'symbol')}"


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
    if not isinstance(number, Algebraic) or "..." not in readable(number):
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
    if solution.stopped == "node_budget":
        stopped += "; --time-limit SECONDS allows a longer proof attempt"
    return [
        ("Upper bound", decimal_text(solution.upper_bound, digits)),
        ("Status", f"best known, not proven{stopped}"),
    ]
