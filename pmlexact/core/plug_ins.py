"""What a solution estimates, beside what the empirical distribution does."""

from typing import Any, NamedTuple

from pmlexact.core import properties
from pmlexact.core.distribution import Distribution
from pmlexact.core.real import Real, number_json
from pmlexact.core.solution import Solution


class PlugIn(NamedTuple):
    """One property, of the PML distribution and of the empirical one."""

    label: str
    description: dict[str, Any]
    pml: Real | float
    sml: Real | float

    def to_json(self, digits: int) -> dict[str, Any]:
        values = {"pml": number_json(self.pml, digits), "sml": number_json(self.sml, digits)}
        return self.description | values


def plug_ins(solution: Solution, base: str = "2") -> list[PlugIn]:
    profile, pml = solution.profile, solution.distribution
    sml = Distribution.empirical(profile)
    unit, draws = properties.unit_name(base), 2 * profile.n
    alphabet = solution.max_support or max(pml.atom_count, profile.symbols)

    def row(label: str, name: str, *arguments: Any, **description: Any) -> PlugIn:
        values = (getattr(properties, name)(each, *arguments) for each in (pml, sml))
        return PlugIn(label, {"name": name, **description}, *values)

    return [
        row(f"Shannon entropy ({unit})", "entropy", base, unit=unit),
        row(f"Renyi entropy of order 2 ({unit})", "renyi_entropy", 2, base, order=2, unit=unit),
        row("support size", "support_size"),
        row(f"symbols expected in {draws} draws", "support_coverage", draws, draws=draws),
        row(
            f"L1 distance to uniform on {alphabet}",
            "distance_to_uniformity",
            alphabet,
            alphabet_size=alphabet,
        ),
    ]


def unseen_symbols(solution: Solution) -> int | float:
    return solution.distribution.support_size() - solution.profile.symbols
