"""A picture of the PML distribution against the empirical one."""

from itertools import accumulate
from typing import TYPE_CHECKING, Protocol

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.support.plots import new_figure
from pmlexact.support.text import counted, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PML_COLOUR, EMPIRICAL_COLOUR = "#0b5fa5", "#e8c48a"
# Past these, a linear axis hides the small atoms.
_LINEAR_ATOMS, _LINEAR_RATIO = 100, 40


class Solved(Protocol):
    """What a picture needs of a `Solution`, which itself imports this module."""

    @property
    def profile(self) -> Profile: ...
    @property
    def distribution(self) -> Distribution: ...
    @property
    def max_support(self) -> int | None: ...
    @property
    def status(self) -> str: ...


def title(solution: Solved) -> str:
    kind = "PML distribution" if solution.status == "proven" else "Best known distribution"
    if solution.max_support is None:
        return kind
    return f"{kind} on at most {counted(solution.max_support, 'symbol')}"


def figure(solution: Solved) -> "Figure":
    """Both distributions as steps, from the largest atom down, and any continuous mass as a bar."""
    profile, distribution = solution.profile, solution.distribution
    picture = new_figure(7.5, 4.2)
    if distribution.has_continuous_mass:
        axes, bar_axes = picture.subplots(1, 2, width_ratios=(7, 1))
        _draw_continuous_mass(bar_axes, float(distribution.continuous_mass))
    else:
        axes = picture.subplots()
    _draw_atoms(axes, distribution, Distribution.empirical(profile))
    heading = f"{title(solution)}\nprofile {shortened(profile)} (n = {profile.n:,})"
    picture.suptitle(heading, fontsize=11)
    return picture


def _steps(distribution: Distribution) -> tuple[list[float], list[float]]:
    """One step for each level, so that a million equal atoms cost nothing."""
    heights = [float(level.probability) for level in distribution.levels]
    return heights, list(accumulate((float(k) for _, k in distribution.levels), initial=0.5))


def _draw_atoms(axes: "Axes", pml: Distribution, empirical: Distribution) -> None:
    from matplotlib.ticker import MaxNLocator

    seen_heights, seen_edges = _steps(empirical)
    heights, edges = _steps(pml)
    label = f"empirical (SML): {counted(empirical.atom_count, 'symbol')}"
    axes.stairs(seen_heights, seen_edges, fill=True, color=EMPIRICAL_COLOUR, label=label)
    label = f"PML: {counted(pml.atom_count, 'atom')}"
    axes.stairs(
        heights or [0], edges if heights else [0.5, 0.5], color=PML_COLOUR, lw=2, label=label
    )

    tallest, shortest = max(heights + seen_heights), min(heights + seen_heights)
    if tallest > _LINEAR_RATIO * shortest:
        axes.set(yscale="log", ylim=(shortest / 2, tallest * 3))
    else:
        axes.set_ylim(0, tallest * 1.25)
    if max(pml.atom_count, empirical.atom_count) > _LINEAR_ATOMS:
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="symbols, from most to least probable", ylabel="probability of each symbol")
    axes.legend(loc="upper right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_continuous_mass(axes: "Axes", mass: float) -> None:
    bars = axes.bar(["continuous\nmass"], [mass], fill=False, hatch="//", edgecolor=PML_COLOUR)
    axes.bar_label(bars, fmt="%.3g", padding=2)
    axes.set(ylim=(0, 1.08), xlim=(-0.7, 0.7), ylabel="total probability")
    axes.spines[["top", "right"]].set_visible(False)
