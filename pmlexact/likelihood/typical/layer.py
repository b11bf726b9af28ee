"""The states of the walk after some symbols, and their layout for the kernel."""

from typing import NamedTuple

import numpy as np

from pmlexact.likelihood.typical import kernel
from pmlexact.likelihood.typical.kernel import KEY, LENGTH, LOW, START, Floats, Integers

# The room for states, and for lines times live columns. With the copies that a new layout makes,
# each stays within about 1.2 GB.
MAX_ENTRIES, MAX_COORDINATES = 8_000_000, 24_000_000
_LEAST_CAPACITY = 4096


class TooDear(Exception):
    """The walk needs more work or memory than it may use."""


class Layout(NamedTuple):
    """How states are stored. Columns that are not `live` stay at their base."""

    bases: Integers
    live: Integers
    widths: Integers
    offsets: Integers


class Layer:
    """States in lines, as `kernel` describes, each with the chance of reaching it."""

    def __init__(
        self, layout: Layout, keys: Integers, along: Integers, placed: int, weights: Floats
    ) -> None:
        """From each state's key, place along its line, and weight (with its error, if kept)."""
        self.layout, self.placed, self.side = layout, placed, 0
        order = np.argsort(keys, kind="stable")
        keys, along, weights = keys[order], along[order], weights[:, order]
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        lows = np.minimum.reduceat(along, firsts)
        lengths = np.maximum.reduceat(along, firsts) - lows + 1
        starts = np.cumsum(lengths) - lengths
        self.count = len(firsts)
        self._allocate(3 * self.count, 2 * int(lengths.sum()), len(weights))
        self.lines[: self.count] = np.column_stack([keys[firsts], lows, starts, lengths])
        self.masses[: self.count] = np.add.reduceat(weights[0], firsts)
        places = along + np.repeat(starts - lows, np.diff(firsts, append=len(keys)))
        self.weights[:, places] = weights

    @classmethod
    def empty(cls, columns: int, compensated: bool) -> "Layer":
        """The one state in which nothing is taken."""
        zero, weights = np.zeros(1, np.int64), np.array([[1.0], [0.0]])
        layout = Layout(np.zeros(columns, np.int64), np.arange(2), np.ones(2, np.int64), zero)
        return cls(layout, zero, zero, 0, weights[: 1 + compensated])

    def _allocate(self, lines: int, entries: int, floats: int) -> None:
        if entries > MAX_ENTRIES or lines * max(len(self.layout.live), 4) > MAX_COORDINATES:
            raise TooDear
        self.lines = np.zeros((2 * (lines + _LEAST_CAPACITY), 4), np.int64)
        self.masses = np.zeros(len(self.lines))
        self.weights = np.zeros((floats, 2 * (entries + _LEAST_CAPACITY)))

    def _in_use(self) -> slice:
        first = self.side * len(self.lines) // 2
        return slice(first, first + self.count)

    def _along(self, field: int) -> Integers:
        """For each state, a field of its line plus its own distance from the line's start."""
        lines = self.lines[self._in_use()]
        lengths = lines[:, LENGTH]
        starts = np.cumsum(lengths) - lengths
        return np.repeat(lines[:, field] - starts, lengths) + np.arange(lengths.sum())

    def state_weights(self) -> Floats:
        return self.weights[:, self._along(START)]

    def _ends(self) -> Integers:
        """For the first and last state of each line, what each live column has past its base."""
        lines, offsets = self.lines[self._in_use()], self.layout.offsets[:, None]
        outer = (lines[:, KEY] & ((1 << offsets[1:]) - 1)) >> offsets[:-1]
        rest = self.placed - outer.sum(axis=0)
        ends = lines[:, LOW], lines[:, LOW] + lines[:, LENGTH] - 1
        return np.array([np.vstack([outer, along, rest - along]) for along in ends])

    def extent(self) -> tuple[Integers, Integers]:
        """The fewest and the most atoms that each column has taken."""
        ends, fewest, most = self._ends(), self.layout.bases.copy(), self.layout.bases.copy()
        fewest[self.layout.live] += ends.min(axis=(0, 2))
        most[self.layout.live] += ends.max(axis=(0, 2))
        return fewest, most

    def combined(self, factors: Integers) -> Integers:
        """For each state, the sum over columns of a factor times the atoms past the base."""
        factors, lines = factors[self.layout.live], self.lines[self._in_use()]
        slope = factors[-2] - factors[-1]
        at_zero = factors @ self._ends()[0] - slope * lines[:, LOW]
        return np.repeat(at_zero, lines[:, LENGTH]) + slope * self._along(LOW)

    def rearranged(self, layout: Layout) -> "Layer":
        """The same states in another layout."""
        in_key, in_line = np.zeros((2, len(layout.bases)), np.int64)
        in_key[layout.live[:-2]], in_line[layout.live[-2]] = 1 << layout.offsets[:-1], 1
        moved = layout.bases - self.layout.bases
        # Sums may wrap around on the way, which leaves the results exact: they fit in a key.
        keys, along = (self.combined(factors) - factors @ moved for factors in (in_key, in_line))
        return Layer(layout, keys, along, self.placed - int(moved.sum()), self.state_weights())

    def advance(
        self, steps: Floats, quotas: Floats, unseen: Floats, allowance: float, max_work: float
    ) -> tuple[int, float, float]:
        """`kernel.advance`, in place. Returns the steps taken, what was dropped, and the work."""
        bases, live, widths, offsets = self.layout
        taken, self.count, dropped, work = kernel.advance(
            self.lines,
            self.masses,
            self.weights[0],
            self.weights[1:].ravel(),
            self.count,
            self.side,
            self.placed,
            offsets,
            widths,
            (quotas - bases)[live],
            unseen[live],
            np.ascontiguousarray(steps[:, :, live]),
            allowance,
            max_work,
        )
        self.side, self.placed = (self.side + taken) % 2, self.placed + taken
        if taken < len(steps) and self.count and work <= max_work:
            self._grow()
        return taken, dropped, work

    def _grow(self) -> None:
        lines, masses = self.lines[self._in_use()], self.masses[self._in_use()]
        weights = self.state_weights()
        lines[:, START] = np.cumsum(lines[:, LENGTH]) - lines[:, LENGTH]
        self._allocate(len(self.lines), self.weights.shape[1], len(weights))
        self.lines[: self.count], self.masses[: self.count], self.side = lines, masses, 0
        self.weights[:, : weights.shape[1]] = weights
