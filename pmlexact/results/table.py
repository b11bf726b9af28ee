"""A table of numbers, as text, as HTML and as curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any

from pmlexact.numbers import decimal
from pmlexact.support.plots import literal, new_figure
from pmlexact.support.text import html_table, text_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TABLE_DIGITS = 5
_WRITTEN_IN_FULL_BELOW = 10**12
_PANEL_INCHES = (5.0, 3.9)
_PANELS_ACROSS = 2
_MOST_MARKED_POINTS = 40


def cell(value: Any, digits: int = TABLE_DIGITS) -> str:
    """Text as it is, a count in full, and other numbers cut to so many digits."""
    if isinstance(value, str):
        return value
    if isinstance(value, int) and abs(value) < _WRITTEN_IN_FULL_BELOW:
        return f"{value:,}"
    return decimal(value, digits)


@dataclass(frozen=True)
class Plot:
    """Which columns of a table to draw against its first."""

    columns: Sequence[str]
    y_label: str
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    curves: Plot | None = None
    note: str = ""
    """What the columns mean, and what to see in them."""
    digits: int = TABLE_DIGITS

    @property
    def cells(self) -> list[list[str]]:
        return [[cell(value, self.digits) for value in row] for row in self.rows]

    def __str__(self) -> str:
        return f"{self.title}\n{text_table(self.cells, self.columns, indent=2)}"

    def _repr_html_(self) -> str:
        return html_table(self.cells, self.columns, self.title)

    def draw(self, axes: "Axes", label: Callable[[str], str] = literal) -> None:
        """Draw the curves. `label` turns the name of a column into text for matplotlib."""
        from matplotlib.ticker import MaxNLocator

        plot = self.curves
        assert plot is not None
        axes.set(xlabel=label(self.columns[0]), ylabel=label(plot.y_label))
        axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
        lowest = 0.0
        for name, marker in zip(plot.columns, cycle("os^Dv"), strict=False):
            place = self.columns.index(name)
            points = [(float(row[0]), float(row[place])) for row in self.rows]
            drawn = [point for point in points if point[1] > 0 or not plot.log_y]
            heights = [y for _, y in drawn]
            lowest = min([lowest, *heights])
            axes.plot(
                [x for x, _ in drawn],
                heights,
                marker=marker if len(drawn) <= _MOST_MARKED_POINTS else "",
                ms=4,
                label=label(name) + ("" if drawn else ": always 0"),
            )
        if lowest < 0:
            axes.axhline(0, color="black", lw=0.8)
        elif not plot.log_y:
            axes.set_ylim(bottom=0)
        if not plot.log_x:
            axes.xaxis.set_major_locator(
                MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
            )
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize=9)


def plot_tables(
    tables: Sequence[Table], label: Callable[[str], str] = literal, titled: bool = True
) -> "Figure":
    """One panel for each of these tables, all of which have curves."""
    across = len(tables) if len(tables) <= _PANELS_ACROSS + 1 else _PANELS_ACROSS
    down = -(-len(tables) // across)
    width, height = _PANEL_INCHES
    figure = new_figure(width * across, height * down)
    for place, table in enumerate(tables, 1):
        axes = figure.add_subplot(down, across, place)
        table.draw(axes, label)
        if titled:
            axes.set_title(label(table.title), fontsize=10, wrap=True)
    return figure
