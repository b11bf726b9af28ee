"""The risks of several estimators over a range of sample sizes."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from html import escape
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.estimation.estimators import Estimator, PmlPlugin, Target, as_estimator
from pmlexact.estimation.law import unless_negligible
from pmlexact.estimation.moments import check_seconds, moment_seconds
from pmlexact.estimation.risk import Risk
from pmlexact.estimation.weights import sample_size
from pmlexact.estimation.worst_case import as_class
from pmlexact.numbers import (
    DIGITS,
    Computed,
    Enclosed,
    Real,
    abridged,
    decimal,
    enclose,
    maximum,
    non_negative,
    power,
    readable,
    whole_number,
)
from pmlexact.results.table import TABLE_DIGITS, Plot, Table, plot_tables
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.support.plots import literal
from pmlexact.support.progress import Progress, reported
from pmlexact.support.text import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_RISKS = 2_000
MAX_CURVE_PROFILES = 10**6  # visited for all the risks together
MAX_PROFILE_DIGITS = 3 * 10**7
_LINE_LENGTH = 100

Function = Callable[[Profile], Any]


class RiskRow(NamedTuple):
    """The figures of one estimator at one sample size under one distribution."""

    n: int
    estimator: str
    distribution: Distribution
    truth: Real
    bias: Real
    mean_squared_error: Real
    root_mean_squared_error: Real
    failure_probability: Real | None
    """Pr(error > eps), counting any tie that could not be decided."""
    unproved_profiles: int
    """On how many profiles the estimate rests on a PML distribution that is only best known."""
    unproved_probability: Real
    unproved_share: Real
    """The part of one sample's mean squared error that comes from those profiles."""


class RiskCurves:
    """Each estimator at each sample size. Tables and plots give the worst of the distributions.

    `estimators` is a list, or a mapping from names. Figures are kept to `digits` digits at least.
    """

    def __init__(
        self,
        distributions: Distribution | Iterable[Distribution],
        sizes: Iterable[int],
        estimators: Function | Iterable[Function] | Mapping[str, Function],
        target: Target | None = None,
        eps: Any = None,
        blocks: int | None = None,
        digits: int = DIGITS,
        progress: Progress | None = None,
    ) -> None:
        self.distributions, self.estimators = as_class(distributions), _named(estimators)
        self.sizes = sorted(
            {sample_size(n) for n in (sizes if isinstance(sizes, Iterable) else [sizes])}
        )
        if not self.sizes or not self.estimators:
            raise InputError("a risk curve needs a sample size and an estimator")
        # A plain function aims at what the others do.
        targets = (target, *(each.target for each in self.estimators.values()))
        self.target = next((each for each in targets if each is not None), None)
        self.eps = None if eps is None else non_negative(eps, "eps")
        self.blocks, self.digits, self._progress = blocks, digits, progress
        self._bits = 4 * max(whole_number(digits, "the number of digits", 1), DIGITS) + 16
        self.check_size(needs_law=blocks is not None)

    def _risk(self, n: int, name: str, distribution: Distribution) -> Risk:
        return Risk(distribution, n, self.estimators[name], self.target, self._progress)

    def _cases(self) -> list[tuple[int, str, Distribution]]:
        return [
            (n, name, p) for n in self.sizes for name in self.estimators for p in self.distributions
        ]

    def check_size(self, needs_law: bool) -> None:
        """Refuse too much work before any is done. `needs_law` is for digits of each estimate."""
        advice = "Use fewer sample sizes, as with a step, or fewer estimators"
        each_size = len(self.estimators) * len(self.distributions)
        check_limit("the number of risks", len(self.sizes) * each_size, MAX_RISKS, advice)
        risks = [self._risk(*case) for case in reversed(self._cases())]
        visits = sum(risk.profiles_visited(needs_law or self.eps is not None) for risk in risks)
        check_limit("the number of profiles in all these risks", visits, MAX_CURVE_PROFILES, advice)
        closed = (risk for risk in risks if not risk.profiles_visited(needs_law=False))
        check_seconds(sum(moment_seconds(x.distribution, x.n, self._bits) for x in closed))
        digits = self.digits * sum(risk.profiles_visited(needs_law) for risk in risks)
        what = "the number of profiles times the number of digits"
        check_limit(what, digits, MAX_PROFILE_DIGITS, "Ask for fewer digits")

    @cached_property
    def rows(self) -> list[RiskRow]:
        """Every figure. `pandas.DataFrame(curves.rows)` takes them."""
        return [self._row(*case) for case in reported(self._cases(), "risks", self._progress)]

    def _row(self, n: int, name: str, distribution: Distribution) -> RiskRow:
        risk = self._risk(n, name, distribution)
        estimate = risk if self.blocks is None else risk.median(self.blocks)
        squared = self._kept(estimate.mean_squared_error)
        return RiskRow(
            n,
            name,
            distribution,
            risk.truth,
            self._kept(estimate.bias),
            squared,
            power(squared, fmpq(1, 2)),
            None if self.eps is None else estimate.failure_probability(self.eps).upper,
            len(risk.best_known),
            risk.unproved_probability,
            self._kept(risk.unproved_share),
        )

    def _kept(self, number: Real) -> Real:
        """A computed figure would hold on to all its profiles, so only its enclosure is kept."""
        number = unless_negligible(number)
        return Enclosed(enclose(number, self._bits)) if isinstance(number, Computed) else number

    @property
    def title(self) -> str:
        subject = getattr(self.target, "name", "the target")
        unit = f" in {unit}" if (unit := getattr(self.target, "unit", "")) else ""
        median = f", median of {counted(self.blocks, 'block')}" if self.blocks else ""
        where = f", at worst over {len(self.distributions)} distributions"
        if len(self.distributions) == 1:
            where = f" under {self.distributions[0].describe()}"
        return f"Estimating {subject}{unit}{where}{median}"

    def tables(self, digits: int = TABLE_DIGITS) -> list[Table]:
        """Error, bias and failure probability against n, and what rests on unproved optima."""
        groups: dict[tuple[int, str], list[RiskRow]] = {}
        for row in self.rows:
            groups.setdefault((row.n, row.estimator), []).append(row)

        def worst(n: int, name: str, figure: Callable[[RiskRow], Any]) -> Any:
            return maximum([figure(row) for row in groups[n, name]])

        def table(title: str, unit: str, figure: Callable[[RiskRow], Any]) -> Table:
            names = list(self.estimators)
            rows = [(n, *(worst(n, name, figure) for name in names)) for n in self.sizes]
            return Table(title, ("n", *names), rows, Plot(names, unit), digits=digits)

        unit = getattr(self.target, "unit", "")
        tables = [table("Root mean squared error", unit, lambda row: row.root_mean_squared_error)]
        if len(self.distributions) == 1:
            tables.append(table("Bias", unit, lambda row: row.bias))
        else:
            tables.append(table("Absolute bias", unit, lambda row: abs(row.bias)))
        if self.eps is not None:
            title = f"Pr(error > {readable(self.eps)})"
            tables.append(table(title, "probability", lambda row: row.failure_probability))
        columns = ("n", "profiles", "probability", "share of squared error")
        figures = (
            lambda x: x.unproved_profiles,
            lambda x: x.unproved_probability,
            lambda x: x.unproved_share,
        )
        for name in dict.fromkeys(row.estimator for row in self.rows if row.unproved_profiles):
            rows = [(n, *(worst(n, name, figure) for figure in figures)) for n in self.sizes]
            title = f"{name}: the part that rests on unproved optima"
            tables.append(Table(title, columns, rows, Plot(columns[2:], "fraction"), digits=digits))
        return tables

    @property
    def proof_status(self) -> str:
        """One sentence on how much rests on unproved optima; empty if no estimator uses PML."""
        unproved = [row for row in self.rows if row.unproved_profiles]
        if not unproved:
            uses_pml = any(isinstance(each, PmlPlugin) for each in self.estimators.values())
            return "Every PML distribution used is proven optimal." * uses_pml
        probability = maximum([row.unproved_probability for row in unproved])
        share = maximum([row.unproved_share for row in unproved])
        return (
            f"From n = {unproved[0].n}, some PML distributions are only best known. At any n they "
            f"have probability up to {abridged(probability, 3)}, and give up to "
            f"{abridged(share, 3)} of the squared error."
        )

    def text(self, digits: int = TABLE_DIGITS) -> str:
        return "\n\n".join(
            [self.title, *map(str, self.tables(digits)), fill(self.proof_status, _LINE_LENGTH)]
        ).strip()

    __repr__ = __str__ = text

    def _repr_html_(self) -> str:
        tables = "".join(table._repr_html_() for table in self.tables())
        return f"<p><b>{escape(self.title)}</b></p>{tables}<p>{escape(self.proof_status)}</p>"

    def to_csv(self) -> str:
        """One line for each of `rows`, under their names."""

        def field(value: Any) -> Any:
            if isinstance(value, str | Distribution):  # a spreadsheet must not run it as a formula
                return f"'{value}" if str(value).lstrip().startswith(tuple("=+-@")) else value
            return "" if value is None else decimal(value, self.digits).partition(" ")[0]

        lines = io.StringIO()
        writer = csv.writer(lines, lineterminator="\n")
        writer.writerow(RiskRow._fields)
        writer.writerows([row.n, *map(field, row[1:])] for row in self.rows)
        return lines.getvalue()

    def plot(self) -> "Figure":
        """The tables as curves, in a matplotlib figure."""
        figure = plot_tables(self.tables())
        figure.suptitle(literal(self.title), fontsize=12, wrap=True)
        if self.proof_status:
            figure.supxlabel(self.proof_status, fontsize=9, wrap=True)
        return figure


def _named(estimators: Any) -> dict[str, Estimator]:
    if isinstance(estimators, Mapping):
        return {str(name): as_estimator(function) for name, function in estimators.items()}
    named: dict[str, Estimator] = {}
    for each in map(as_estimator, estimators if isinstance(estimators, Iterable) else [estimators]):
        named[f"{each.label} {len(named) + 1}" if each.label in named else each.label] = each
    return named
