"""The worst risk over a finite class of distributions, and the sample size that it calls for."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.partitions import profiles
from pmlexact.core.profile import Profile
from pmlexact.estimation.estimators import Target, as_estimator
from pmlexact.estimation.failure import Bounds
from pmlexact.estimation.law import unless_negligible
from pmlexact.estimation.risk import Risk
from pmlexact.estimation.weights import sample_size
from pmlexact.numbers import chance, extreme, non_negative, number_text, whole_number
from pmlexact.support.errors import InputError, LimitError
from pmlexact.support.limits import check_limit
from pmlexact.support.progress import Progress
from pmlexact.support.text import html_table

MAX_ZIPF = 2_000
MAX_GRID = 2_000


class Worst(NamedTuple):
    value: Any
    distribution: Distribution


class WorstCase:
    """One `Risk` for each distribution, with the estimates shared between them.

    With `blocks`, the figures are those of the median of that many samples of n.
    """

    def __init__(
        self,
        distributions: Iterable[Distribution],
        n: int,
        estimator: Callable[[Profile], Any],
        target: Target | None = None,
        progress: Progress | None = None,
        blocks: int | None = None,
    ) -> None:
        shared = as_estimator(estimator)
        self.risks = [Risk(p, n, shared, target, progress) for p in as_class(distributions)]
        self.estimates = [risk if blocks is None else risk.median(blocks) for risk in self.risks]

    def _worst(self, values: list[Any]) -> Worst:
        value, place = extreme(values, 1)
        return Worst(value, self.risks[place].distribution)

    @property
    def absolute_bias(self) -> Worst:
        return self._worst([abs(each.bias) for each in self.estimates])

    @property
    def mean_squared_error(self) -> Worst:
        return self._worst([each.mean_squared_error for each in self.estimates])

    def failure_probability(self, eps: Any) -> Worst:
        bounds = [each.failure_probability(eps) for each in self.estimates]
        return self._worst([each.upper for each in bounds])._replace(value=Bounds.largest(bounds))

    def _repr_html_(self) -> str:
        figures = {
            "absolute bias": self.absolute_bias,
            "mean squared error": self.mean_squared_error,
        }
        rows = [
            (name, number_text(unless_negligible(x), 10), p) for name, (x, p) in figures.items()
        ]
        caption = f"The worst risk of {self.risks[0].estimator.name} at n = {self.risks[0].n}"
        return html_table(rows, ("figure", "worst value", "under"), caption)


class SampleSize(NamedTuple):
    """No size below `at_least` reaches the goal, and `n` does; None if the search ended first.

    The two differ only where an undecided tie at eps leaves a smaller size open.
    """

    n: int | None
    at_least: int
    proven: bool
    """False if a failure probability on the way rests on a PML that is only best known."""


def sample_complexity(
    distributions: Distribution | Iterable[Distribution],
    estimator: Callable[[Profile], Any],
    eps: Any,
    delta: Any,
    target: Target | None = None,
    max_n: int = 100,
    progress: Progress | None = None,
) -> SampleSize:
    """The least n at which Pr(error > eps) < delta under every distribution.

    Every n is tried in turn, because the probability need not fall with n. The search ends at
    `max_n`, or where the profiles become too many.
    """
    family, shared = as_class(distributions), as_estimator(estimator)
    eps, delta, max_n = non_negative(eps, "eps"), chance(delta, "delta"), sample_size(max_n)
    at_least, proven = 1, True
    for n in range(1, max_n + 1):
        if progress:
            progress("sample sizes", n - 1, max_n)
        reached: bool | None = True
        for place, distribution in enumerate(family):
            risk = Risk(distribution, n, shared, target, progress)
            try:
                lower, upper = risk.failure_probability(eps)
            except LimitError:
                return SampleSize(None, at_least, proven)
            proven = proven and not risk.best_known
            if lower >= delta:
                reached = False
                family.insert(0, family.pop(place))  # it will probably fail at n + 1 too
                break
            if upper >= delta:
                reached = None
        if reached:
            return SampleSize(n, at_least, proven)
        if reached is False and at_least == n:
            at_least += 1
    return SampleSize(None, at_least, proven)


def grid(max_support: int, denominator: int) -> list[Distribution]:
    """Every distribution on at most `max_support` symbols in multiples of 1 / denominator."""
    counts = list(islice(profiles(denominator, max_support), MAX_GRID + 1))
    what = "the number of points found in this grid"
    check_limit(what, len(counts), MAX_GRID, "Use a coarser one")
    return list(map(Distribution.empirical, counts))


def zipf(size: int) -> Distribution:
    """Probabilities in proportion to 1, 1/2, ..., 1/size."""
    size = whole_number(size, "the number of symbols", 1)
    check_limit("the number of symbols in a Zipf law", size, MAX_ZIPF)
    return Distribution.from_weights(fmpq(1, rank) for rank in range(1, size + 1))


def as_class(distributions: Any) -> list[Distribution]:
    family = [distributions] if isinstance(distributions, Distribution) else list(distributions)
    if not family:
        raise InputError("the class has no distributions")
    return family
