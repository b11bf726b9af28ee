"""A picture of a report: the likelihood ratio and the nats lost, against the sample size."""

import math
from collections.abc import Callable
from operator import attrgetter

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from pmlexact.support.plots import new_figure
from pmlexact.testing.grader.summary import Summary

WORST_COLOUR, MEDIAN_COLOUR, CASE_COLOUR = "#c2571a", "#0b5fa5", "#9aa0a6"
# Past these, a linear axis hides the small values.
_LINEAR_SPREAD_OF_N, _LINEAR_NATS = 50, 20


def draw(summary: Summary, title: str) -> Figure:
    figure = new_figure(9, 4.2)
    ratios, nats = figure.subplots(1, 2, sharex=True)
    _draw_panel(ratios, summary, "ratio")
    ratios.set(ylabel="likelihood over the best known (1 is best)", ylim=(-0.04, 1.04))
    _draw_panel(nats, summary, "nats_lost")
    is_bound = any(score.is_only_bounded for score in summary.overall.scores)
    nats.set_ylabel(f"nats lost{', at least' if is_bound else ''} (0 is best)")

    losses = [score.nats_lost for score in summary.overall.scores]
    finite = [loss for loss in losses if loss < math.inf]
    if max(finite, default=0) > _LINEAR_NATS:
        nats.set_yscale("symlog", linthresh=1, linscale=0.5)
        nats.set_ylim(min(0, *finite) * 2 - 0.1, max(finite) * 2)
        nats.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    if impossible := len(losses) - len(finite):
        _mark_infinite_losses(nats, summary)
        title += f"; {impossible:,} with likelihood 0"
    sizes = list(summary.by_n) or [1]
    if max(sizes) > _LINEAR_SPREAD_OF_N * min(sizes):
        nats.set_xscale("log")
    else:
        nats.xaxis.set_major_locator(MaxNLocator(nbins=7, integer=True, min_n_ticks=1))
    nats.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.suptitle(title, fontsize=11)
    handles, labels = nats.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _draw_panel(axes: Axes, summary: Summary, figure_name: str) -> None:
    of_score: Callable[[object], float] = attrgetter(figure_name)
    scored = {n: standing for n, standing in summary.by_n.items() if standing.scores}
    sizes = [n for n, standing in scored.items() for _ in standing.scores]
    values = [of_score(score) for standing in scored.values() for score in standing.scores]
    axes.plot(sizes, values, ".", color=CASE_COLOUR, alpha=0.6, label="one case")
    for name, colour, style in (("worst", WORST_COLOUR, "s--"), ("median", MEDIAN_COLOUR, "o-")):
        line = [getattr(standing, f"{name}_{figure_name}") for standing in scored.values()]
        axes.plot(list(scored), line, style, color=colour, markersize=4, label=name)
    axes.set_xlabel("sample size n")
    axes.grid(axis="y", alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def _mark_infinite_losses(axes: Axes, summary: Summary) -> None:
    sizes = [n for n, standing in summary.by_n.items() if standing.worst_nats_lost == math.inf]
    at_the_top = axes.get_xaxis_transform()
    axes.plot(
        sizes,
        [1] * len(sizes),
        "^",
        color=WORST_COLOUR,
        label="infinite",
        transform=at_the_top,
        clip_on=False,
    )
