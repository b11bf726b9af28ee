"""The law of an estimate, and what follows from it: errors, and the law of a median."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import mul
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, fmpq

from pmlexact.estimation.binomial import tail_weight
from pmlexact.estimation.failure import Bounds, farther_than
from pmlexact.numbers import (
    BITS,
    Computed,
    Enclosed,
    Exact,
    Rational,
    Real,
    combine,
    compare,
    difference,
    either,
    non_negative,
    number_text,
    rough,
    shown,
    to_exact,
    whole_number,
    working_precision,
)
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.support.plots import literal, new_figure
from pmlexact.support.progress import Progress, reported
from pmlexact.support.text import html_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_MEDIAN_WORK = 2 * 10**10  # bit operations, roughly
NEGLIGIBLE = 100  # an enclosure within 10^-100 of zero is not refined further
_MOST_STEMS = 60  # more values than this are drawn as a histogram
_UNSEEN = 1e-3  # values that weigh less than this together are left off its axis


def unless_negligible(number: Any) -> Any:
    """The number, or "0 +/- 1e-100" if it may be zero, as an unbiased estimator's bias is."""
    if not isinstance(number, Computed):
        return number
    bits = 5 * NEGLIGIBLE
    with working_precision(bits):
        nearly_zero = arb(0, fmpq(9, 10 ** (NEGLIGIBLE + 1)))
        is_small = rough(number, 1).contains(0) and nearly_zero.contains(
            ball := rough(number, bits)
        )
    return Enclosed(nearly_zero) if is_small and ball.contains(0) else number


class Outcome(NamedTuple):
    estimate: Real
    probability: Exact


class RandomEstimate:
    """An estimate of `truth` that takes finitely many values.

    Subclasses give value number i as `_estimate(i)`, with probability `_weights[i] / _scale`.
    """

    truth: Real
    _scale = 1
    _progress: Progress | None = None

    @property
    def _weights(self) -> Sequence[Any]:
        raise NotImplementedError

    def _estimate(self, index: int) -> Real:
        raise NotImplementedError

    @cached_property
    def _balls(self) -> list[arb]:
        return [rough(estimate, BITS) for estimate in self._estimates]

    @cached_property
    def _estimates(self) -> list[Real]:
        return list(map(self._estimate, range(len(self._weights))))

    def _mass(self, indices: list[int]) -> Exact:
        return to_exact(sum(map(self._weights.__getitem__, indices)) * fmpq(1, self._scale))

    @cached_property
    def bias(self) -> Real:
        """The mean of the estimate, less the truth."""
        weighted = combine(zip(self._weights, self._estimates, strict=True))
        return combine([(fmpq(1, self._scale), weighted), (-1, self.truth)])

    @cached_property
    def mean_squared_error(self) -> Real:
        truth, estimates, weights = self.truth, self._estimates, self._weights
        if all(compare(estimate, truth) == 0 for estimate in estimates):
            return Rational(0)
        squares = []
        for estimate in reported(estimates, "squared errors", self._progress):
            error = difference(estimate, truth)
            if isinstance(error, Computed):
                return Computed(self._squared_error_ball)
            squares.append(error * error)
        return combine(zip((w * fmpq(1, self._scale) for w in weights), squares, strict=True))

    def _squared_error_ball(self, bits: int) -> arb:
        truth = rough(self.truth, bits)
        estimates = reported(self._estimates, "squared errors", self._progress)
        errors = (rough(estimate, bits) - truth for estimate in estimates)
        terms = (e * e * rough(w, bits) for e, w in zip(errors, self._weights, strict=True))
        return sum(terms, arb(0)) / self._scale

    def failure_probability(self, eps: Any) -> Bounds:
        """Pr(|estimate - truth| > eps). An error of exactly eps is not a failure."""
        eps = non_negative(eps, "eps")
        fails = farther_than(eps, self.truth)
        with working_precision(BITS):
            low, high = (rough(self.truth, BITS) + side * rough(eps, BITS) for side in (-1, 1))
        failed: list[int] = []
        undecided: list[int] = []
        for index, ball in enumerate(self._balls):
            if ball < low or ball > high:
                failed.append(index)
            elif not low < ball < high:
                outside = fails(self._estimate(index))
                if outside is not False:
                    (failed if outside else undecided).append(index)
        return Bounds(self._mass(failed), self._mass(failed + undecided))

    @cached_property
    def law(self) -> list[Outcome]:
        """Each value of the estimate, in ascending order, with its probability.

        Values that thousands of digits cannot tell apart share a row, whose enclosure holds all.
        """
        rows = reported(self._rows, "values of the estimate", self._progress)
        return [Outcome(reduce(either, map(self._estimate, row)), self._mass(row)) for row in rows]

    @cached_property
    def _rows(self) -> list[list[int]]:
        """The indices in ascending order of their estimates, with equal ones together."""
        balls = self._balls

        def order(first: int, second: int) -> int:
            if balls[first].overlaps(balls[second]):
                return compare(self._estimate(first), self._estimate(second)) or 0
            return 1 if balls[first] > balls[second] else -1

        rows: list[list[int]] = []
        nearly = sorted(range(len(balls)), key=lambda index: float(balls[index]))
        for index in reported(nearly, "sorting the estimates", self._progress):
            # A binary search that starts at the last row, where it nearly always ends.
            low, high, probe = 0, len(rows), len(rows) - 1
            while low < high:
                side = order(index, rows[probe][0])
                if side == 0:
                    rows[probe].append(index)
                    break
                low, high = (probe + 1, high) if side > 0 else (low, probe)
                probe = (low + high) // 2
            else:
                rows.insert(low, [index])
        return rows

    @property
    def _title(self) -> str:
        raise NotImplementedError

    def _figures(self) -> list[tuple[str, Real]]:
        return [
            ("true value", self.truth),
            ("bias", self.bias),
            ("mean squared error", self.mean_squared_error),
        ]

    def _repr_html_(self) -> str:
        rows = [(name, number_text(unless_negligible(x), 10)) for name, x in self._figures()]
        return html_table(rows, caption=f"The risk of {self._title}")

    def plot(self) -> "Figure":
        """The law of the estimate, beside the true value, in a matplotlib figure."""
        values = list(map(float, self._balls))
        masses = [float(weight * fmpq(1, self._scale)) for weight in self._weights]
        figure = new_figure(7, 4)
        axes = figure.add_subplot(xlabel="estimate", ylabel="probability")
        heights: Counter[float] = Counter()
        for value, mass in zip(values, masses, strict=True):
            heights[value] += mass  # type: ignore[assignment]
        if len(heights) <= _MOST_STEMS:
            axes.stem(list(heights), list(heights.values()), basefmt=" ")
        else:
            visible = {x: mass for x, mass in heights.items() if mass * len(heights) > _UNSEEN}
            axes.hist(list(visible), _MOST_STEMS, weights=list(visible.values()))
        mean = sum(map(mul, values, masses))
        axes.axvline(float(self.truth), color="black", label="true value")
        axes.axvline(mean, color="tab:orange", linestyle="--", label="mean of the estimate")
        axes.set_ylim(bottom=0)
        axes.set_title(literal(f"The law of {self._title}"), fontsize=10, wrap=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        return figure

    def median(self, blocks: int) -> "Median":
        """The median of the estimates from an odd number of independent samples."""
        return Median(self, blocks)


class Median(RandomEstimate):
    """The median is at most x exactly when most of the blocks' estimates are."""

    def __init__(self, block: RandomEstimate, blocks: int) -> None:
        self.blocks = whole_number(blocks, "the number of blocks", 1)
        if self.blocks % 2 == 0:
            raise InputError(f"the number of blocks must be odd, not {shown(blocks)}")
        self.truth, self._block, self._progress = block.truth, block, block._progress
        work = len(block._weights) * self.blocks**2 * (block._scale.bit_length() + 64)
        what = f"the number of steps for the exact law of a median of {shown(self.blocks)} blocks"
        check_limit(what, work, MAX_MEDIAN_WORK, "Use fewer blocks or a smaller n")
        self._scale = block._scale**self.blocks

    @cached_property
    def _weights(self) -> list[Any]:
        block, most = self._block, self.blocks // 2 + 1
        rows = reported(block._rows, "the law of the median", self._progress)
        below = accumulate(sum(map(block._weights.__getitem__, row)) for row in rows)
        tails = [tail_weight(self.blocks, weight, block._scale - weight, most) for weight in below]
        return [upper - lower for lower, upper in pairwise([0, *tails])]

    @property
    def _title(self) -> str:
        return f"the median of {self.blocks} blocks of {self._block._title}"

    def _estimate(self, index: int) -> Real:
        return self._block.law[index].estimate
