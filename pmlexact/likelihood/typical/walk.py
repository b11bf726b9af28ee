"""A rigorous enclosure of a pattern's probability, at a cost that follows the states that matter.

What the walk keeps is a lower bound. What it drops is bounded as it goes, and so is rounding.
"""

import math
from collections.abc import Sequence

import numpy as np
from flint import arb

from pmlexact.core.profile import Profile
from pmlexact.likelihood.typical.kernel import (
    CHANCE,
    CHANCE_ERROR,
    KEY_BITS,
    STILL_EXPECTED,
    Floats,
    product_error,
)
from pmlexact.likelihood.typical.layer import Layer, Layout, TooDear
from pmlexact.likelihood.typical.table import BITS, Table
from pmlexact.numbers import working_precision
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import clock

MAX_LEVELS = 300  # scaling takes their cube
STAGE_SYMBOLS = 256  # placed with one layout, at most
SLICE_SECONDS = 0.1  # between looks at the clock
UNDERFLOW = arb(2) ** -900  # more than all the underflows of a walk can add up to
_LEAST_ALLOWANCE = 2.0**-800
_DROPS_PER_LINE = 16  # a step drops about this many times the cut for each line, at most
_ATTEMPTS = 4

# The work outside the kernel, in seconds, measured as the kernel's own is.
_PER_STAGE, _PER_STATE_MOVED, _PER_TABLE_ENTRY = 4e-4, 6e-8, 5e-6


class Walk:
    """Enclosures of one pattern probability, which must be positive.

    The levels are pairs of a ball, accurate to `table.INPUT_BITS`, and a count. Work is counted in
    seconds of a typical core, from sizes alone. Methods raise `TooDear` as soon as it looks sure to
    pass `max_seconds`, or when the `deadline` has passed.
    """

    def __init__(
        self,
        profile: Profile,
        levels: Sequence[tuple[arb, int]],
        continuous_mass: arb,
        progress: Progress | None = None,
        deadline: float = math.inf,
    ) -> None:
        self.symbols, self.progress, self.deadline = profile.symbols, progress, deadline
        with np.errstate(all="ignore"):
            self.table = Table(profile, levels, continuous_mass)
            self._chance = self.table.rough_chance()
        self._row_ends = np.cumsum(self.table.symbols)
        self.seconds = _PER_TABLE_ENTRY * self.table.chances[:, 0].size
        """The work so far."""
        self.kernel_seconds = 0.0
        """The part of it that grows with the bits asked for."""

    def enclosure(self, bits: int, max_seconds: float) -> arb:
        """A ball with a relative radius of at most 2^-bits, unless rounding alone is more."""
        wanted, limit = 2.0**-bits, self.seconds + max_seconds
        compensated = self._rounding(len(self.table.quotas)) > wanted / 2
        tolerance = wanted
        for _ in range(_ATTEMPTS):
            allowance = tolerance * self._chance / (_DROPS_PER_LINE * self.symbols)
            kept, dropped = self.chance(allowance, compensated, limit)
            if not kept > 0:
                tolerance *= 2.0**-30
                continue
            self._chance = float(kept)
            if dropped <= wanted * self._chance / 2:
                return self.probability(kept, dropped)
            tolerance *= min(1.0, wanted * self._chance / (8 * dropped))
        raise TooDear

    def probability(self, kept: arb, dropped: float) -> arb:
        """The pattern's probability, from a result of `chance`."""
        with working_precision(BITS):
            # Twice `dropped` covers its own rounding.
            return (kept + arb(dropped, dropped)) * self.table.constant

    def chance(self, allowance: float, compensated: bool, limit: float) -> tuple[arb, float]:
        """The chance of filling every quota: the part kept, and about the most that was dropped.

        Each step drops the states that promise less than `allowance` over the number of lines.
        """
        if allowance < _LEAST_ALLOWANCE:
            raise TooDear
        with np.errstate(all="ignore"):
            chances = self.table.chances.copy()
            picks = chances[:, 0] * self.table.symbols[:, None]
            unlikely = picks <= allowance
            chances *= ~unlikely[:, None]
            dropped = float(picks[unlikely].sum())
            layer = Layer.empty(len(self.table.quotas), compensated)
            done, most_moves = 0, int((~unlikely).sum(axis=1).max())
            while done < self.symbols and layer.count:
                steps, layout = self._next_stage(layer, chances, done)
                layer = layer.rearranged(layout)
                self.seconds += _PER_STAGE + _PER_STATE_MOVED * layer.weights.shape[1] / 4
                dropped += self._take(layer, steps, done, allowance, limit)
                done += len(steps)
            high, low = self._close(layer) if layer.count else (0.0, 0.0)
        rounding = self._rounding(most_moves)
        with working_precision(BITS):
            error = arb(1, 2 * rounding**2 if compensated else rounding)
            return (arb(high) + low + UNDERFLOW * arb(0, 1)) / error, dropped

    def _rounding(self, moves: int) -> float:
        """A bound on the relative error of plain floats, if a symbol can pick so many columns."""
        return (self.symbols + len(self.table.quotas)) * (moves + 6) * 2.0**-52

    def _next_stage(self, layer: Layer, chances: Floats, done: int) -> tuple[Floats, Layout]:
        """The next symbols that have the same two likeliest columns, and a layout for them."""
        numbers = np.arange(done, min(done + STAGE_SYMBOLS, self.symbols))
        rows = np.searchsorted(self._row_ends, numbers, side="right")
        ranked = np.argsort(self.table.chances[rows[0] : rows[-1] + 1, 0], axis=1, kind="stable")
        pairs = np.sort(ranked[:, -2:])[rows - rows[0]]
        length = int(np.cumprod((pairs == pairs[0]).all(axis=1)).sum())
        fewest, most = layer.extent()
        while length:
            gains = (chances[rows[:length], 0] > 0).sum(axis=0)
            # One place past the quota is kept, for the states that overfill it to be dropped from.
            widths = np.minimum(most + gains, self.table.quotas + 1).astype(np.int64) - fewest + 1
            outer = np.setdiff1d(np.flatnonzero(widths > 1), pairs[0])
            bits = [int(width - 1).bit_length() for width in widths[outer]]
            if sum(bits) <= KEY_BITS:
                live, offsets = np.append(outer, pairs[0]), np.cumsum([0, *bits])
                steps = self._steps(chances, numbers[:length], rows[:length])
                return steps, Layout(fewest, live, widths[live], offsets)
            length //= 2
        raise TooDear

    def _steps(self, chances: Floats, numbers: np.ndarray, rows: np.ndarray) -> Floats:
        steps = np.empty((len(rows), 3, len(self.table.quotas)))
        steps[:, [CHANCE, CHANCE_ERROR]] = chances[rows]
        later_in_row = (self._row_ends[rows] - numbers - 1)[:, None] * self.table.chances[rows, 0]
        steps[:, STILL_EXPECTED] = self.table.expected_after[rows] + later_in_row
        return steps

    def _take(
        self, layer: Layer, steps: Floats, done: int, allowance: float, limit: float
    ) -> float:
        """Place a stage's symbols, and return what was dropped."""
        dropped = 0.0
        while len(steps) and layer.count:
            taken, lost, nanoseconds = layer.advance(
                steps, self.table.quotas, self.table.unseen, allowance, SLICE_SECONDS * 1e9
            )
            steps, done, dropped = steps[taken:], done + taken, dropped + lost
            self.seconds += nanoseconds / 1e9
            self.kernel_seconds += nanoseconds / 1e9
            # The states thin out towards the end, and may do so long before it.
            steps_as_dear = min((self.symbols - done) / 3, 2 * done)
            ahead = nanoseconds / 1e9 / (taken + 1) * steps_as_dear
            if self.seconds + ahead > limit or clock() > self.deadline:
                raise TooDear
            if self.progress:
                self.progress("symbols placed", done, self.symbols)
        return dropped

    def _close(self, layer: Layer) -> tuple[float, float]:
        """The sum over states of the weight times the chance that unseen atoms fill the rest."""
        weights, (fewest, most) = layer.state_weights(), layer.extent()
        high, low = weights[0], weights[1:].sum(axis=0)
        for level, unit in enumerate(np.eye(len(most), dtype=np.int64)[:-1]):
            factors = self.table.closing_factors(level, int(fewest[level]), int(most[level]))
            if fewest[level] < most[level]:
                taken = layer.combined(unit) + layer.layout.bases[level]
                factors = factors[:, taken - fewest[level]]
            low = low * factors[0] + high * factors[1] + product_error(high, factors[0])
            high = high * factors[0]
        total = math.fsum(high)
        return total, math.fsum(np.concatenate([high, low, [-total]]))
