"""What a solution estimates, beside what the empirical distribution does."""

from collections.abc import Callable
from typing import Any, NamedTuple

from flint import fmpq

from pmlexact.core import properties
from pmlexact.core.distribution import Distribution
from pmlexact.numbers import Algebraic, Real, number_json, scaled
from pmlexact.results.solution import Solution


class PlugIn(NamedTuple):
    """One property, of the PML distribution and of the empirical one."""

    label: str
    description: dict[str, Any]
    function: Callable[[Distribution], Real | float]
    solution: Solution

    @property
    def pml(self) -> Real | float:
        return self.function(self.solution.distribution)

    @property
    def sml(self) -> Real | float:
        return self.function(Distribution.empirical(self.solution.profile))

    def to_json(self, digits: int) -> dict[str, Any]:
        pml = _from_one_level(self.pml, self.solution.distribution)
        values = {"pml": number_json(pml, digits), "sml": number_json(self.sml, digits)}
        return self.description | values


def _from_one_level(value: Real | float, distribution: Distribution) -> Real | float:
    """An L1 distance is often twice one level's mass, up to sign and a rational shift.

    Its minimal polynomial then follows from that level's, and need not take seconds to find.
    """
    if isinstance(value, Algebraic):
        for p, count in [*distribution.levels, (distribution.continuous_mass, 1)]:
            for factor in (2 * count, -2 * count):
                if isinstance(p, Algebraic) and isinstance(shift := value - p * factor, fmpq):
                    return scaled(p, factor, shift)
    return value


def plug_ins(solution: Solution, base: str = "2") -> list[PlugIn]:
    profile, pml = solution.profile, solution.distribution
    unit, draws = properties.unit_name(base), 2 * profile.n
    alphabet = solution.max_support or max(pml.atom_count, profile.symbols)

    def row(label: str, name: str, *arguments: Any, **description: Any) -> PlugIn:
        function = getattr(properties, name)
        return PlugIn(
            label, {"name": name, **description}, lambda each: function(each, *arguments), solution
        )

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
