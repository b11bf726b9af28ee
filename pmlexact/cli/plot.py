"""A picture of the PML distribution against the empirical one."""

import io
from itertools import accumulate
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from pmlexact.cli.output import counted
from pmlexact.cli.rendering import title
from pmlexact.core.distribution import Distribution
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write, check_writable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "eps")
PML_COLOUR, EMPIRICAL_COLOUR = "#0b5fa5", "#e8c48a"
# Past these, a linear axis hides the small atoms.
_LINEAR_ATOMS, _LINEAR_RATIO = 100, 40


def check_target(path: Path) -> None:
    """Refuse a plot that cannot be saved, before any time goes into solving."""
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"cannot plot to {path}: end its name in .{', .'.join(FORMATS)}")
    check_writable(path)


def save_plot(solution: Solution, path: Path) -> None:
    picture = io.BytesIO()
    draw(solution).savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    atomic_write(path, picture.getvalue())


def draw(solution: Solution) -> "Figure":
    from matplotlib.figure import Figure

    profile, distribution = solution.profile, solution.distribution
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    if distribution.has_continuous_mass:
        axes, dust_axes = figure.subplots(1, 2, width_ratios=(7, 1))
        _draw_continuous_mass(dust_axes, float(distribution.continuous_mass))
    else:
        axes = figure.subplots()
    _draw_atoms(axes, distribution, Distribution.empirical(profile))
    counts = shorten(str(profile).replace(",", ", "), 60, placeholder=" ...")
    figure.suptitle(f"{title(solution)}\nprofile {counts} (n = {profile.n})", fontsize=11)
    return figure


def _steps(distribution: Distribution) -> tuple[list[float], list[float]]:
    """One step for each level, so that a million equal atoms cost nothing."""
    heights = [float(level.probability) for level in distribution.levels]
    return heights, list(accumulate((level.count for level in distribution.levels), initial=0.5))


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
