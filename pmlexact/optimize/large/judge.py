"""Close calls between shapes, and the last digits of the masses, settled by the walk.

The estimate's error comes from levels of few atoms, and depends only on their neighbours. So it is
measured on a window of levels with their own symbols, where the walk is cheap at any sample size.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import ge
from typing import NamedTuple

import numpy as np
from flint import arb

from pmlexact.core.profile import Profile
from pmlexact.likelihood.typical.layer import TooDear
from pmlexact.likelihood.typical.walk import Walk
from pmlexact.numbers import working_precision
from pmlexact.optimize.blocks import Shape, Start
from pmlexact.optimize.large.climb import Climber, Peak

DOUBT = 0.08  # over its atoms, about the most that a level adds to the estimate's error
LEAST_DOUBTS = 0.003, 0.04  # where walks are cheap: about moving atoms, and about adding a level
MODESTY = 0.25  # the share of the doubt by which the estimate may undervalue a further level
ROUGH_TIE, TIE = 2e-6, 2e-8  # the simpler shape wins within this: by windows, and by whole walks
MAIN_SHARE = 0.2  # a change with less of the doubt is left out of the window
MARGIN = 2  # levels on each side of those that a window is for
COMPARING_BITS, POLISHING_BITS = 18, 38
POLISHING_SECONDS, POLISHING_ROUNDS = 1.5, 4
NUDGE = 1e-4  # standard deviations of a mass, for a finite difference
POLISHED = 1e-9  # a round of polishing that gains less is the last
SAME_MASS = 0.05  # standard deviations, within which a window keeps its error
CHEAP_SECONDS = 0.015  # a walk over the whole sample that is this short replaces the windows


class _Change(NamedTuple):
    """A level that one of two shapes lacks: the ranks of its atoms, and the doubt it brings."""

    first: int
    end: int
    doubt: float


class Judge:
    """Uses the walk where the estimate is in doubt, within an allowance of estimated seconds."""

    def __init__(self, climber: Climber) -> None:
        self.climber, self.problem = climber, climber.problem
        self.seconds_left = self.seconds_each = 0.0
        self.whole = False
        """Whether walks over the whole sample are so cheap that windows are not needed."""
        self._errors: dict[object, float | None] = {}
        self._too_dear: list[tuple[int, int]] = []  # the symbols and levels of each failed walk
        self._peaks: dict[Shape, float] = {}

    def allow(self, seconds: float, seconds_each: float, typical: Start | None = None) -> None:
        """Renew the allowance. Windows are dropped if they save little on a `typical` shape."""
        self.seconds_left, self.seconds_each = seconds, CHEAP_SECONDS
        self._too_dear.clear()
        if typical is not None:
            self.whole = self._error(self.problem.parts, typical, COMPARING_BITS) is not None
        self.seconds_each = seconds_each
        self._errors.clear()
        self._too_dear.clear()

    def beats(self, new: Peak, old: Peak) -> bool:
        """Whether the new shape is the likelier, or as likely and simpler."""
        changes = [*_changes(new.point, old.point), *_changes(old.point, new.point)]
        doubt = max((change.doubt for change in changes), default=0.0)
        gap, added = new.value - old.value, len(new.point.blocks) - len(old.point.blocks)
        reach = max(doubt, LEAST_DOUBTS[added != 0]) if self.whole and changes else doubt
        lowest = -reach * (MODESTY if added > 0 else 1)
        highest = reach * (MODESTY if added < 0 else 1)
        if lowest < gap < highest:
            main = [change for change in changes if change.doubt > doubt * MAIN_SHARE]
            ranks = _shared_window(new.point, old.point, main)
            theirs = self._error_within(old.point, *ranks)
            ours = None if theirs is None else self._error_within(new.point, *ranks)
            if ours is not None and theirs is not None:
                gap += ours - theirs
                # The estimate's slopes leave the masses off their peak, at a second-order cost.
                if self.whole and abs(gap) < doubt**2 / 2:
                    gap += self._mass_loss(new, ours) - self._mass_loss(old, theirs)
            elif added:  # the search must not chase errors, which mostly favour more levels
                gap -= math.copysign(doubt / 2, added)
        simpler = new.point.complexity[::2] < old.point.complexity[::2]
        tie = TIE if self.whole else ROUGH_TIE
        return gap > tie or (gap > -tie and simpler)

    def _mass_loss(self, peak: Peak, error: float) -> float:
        """How much one round of polishing gains."""
        if peak.point.shape not in self._peaks:
            self._peaks[peak.point.shape] = self._polished(peak.point, rounds=1).value
        return max(self._peaks[peak.point.shape] - peak.value - error, 0.0)

    def _error_within(self, point: Start, first: int, end: float) -> float | None:
        """The estimate's error on the levels that hold about the atoms with these ranks."""
        levels = range(len(point.blocks))
        if not self.whole:
            edges = list(accumulate(point.shape[0], initial=0))
            top = min(levels, key=lambda at: abs(edges[at] - first))
            levels = range(top, min(levels[top:], key=lambda at: abs(edges[at + 1] - end)) + 1)
            levels = levels if end < math.inf else range(top, len(point.blocks))
        counts, window = self._window(point, levels.start, levels.stop)
        masses = (m if self.whole else round(2 * math.sqrt(m) / SAME_MASS) for m in window.masses)
        key = counts[0], len(counts), window.shape, *masses
        if key not in self._errors:
            self._errors[key] = self._error(counts, window, COMPARING_BITS)
        return self._errors[key]

    def _window(self, point: Start, first: int, end: int) -> tuple[tuple[int, ...], Start]:
        """Some levels, and the counts that go to them when both are sorted."""
        parts, atoms = self.problem.parts, point.shape[0]
        first = max(first, 0)
        while sum(atoms[:first]) >= len(parts):  # a window needs a symbol
            first -= 1
        top, bottom = sum(atoms[:first]), sum(atoms[:end])
        if end >= len(atoms) or bottom >= len(parts):
            return parts[top:], Start(point.blocks[first:], point.continuous)
        return parts[top:bottom], Start(point.blocks[first:end], 0.0)

    def _error(self, counts: tuple[int, ...], point: Start, bits: int) -> float | None:
        """The log-likelihood less its estimate, or None if that is past the allowance."""
        self.problem.check_clock()
        size = len(counts), len(point.blocks)
        if self.seconds_left <= 0 or any(all(map(ge, size, other)) for other in self._too_dear):
            return None
        profile = Profile(counts)
        levels = [(arb(block.mean), block.atoms) for block in point.blocks]
        walk = Walk(profile, levels, arb(point.continuous), None, self.problem.deadline)
        try:
            ball = walk.enclosure(bits, self.seconds_each)
        except TooDear:
            self._too_dear.append(size)
            return None
        finally:
            self.seconds_left -= walk.seconds
        with working_precision(128):
            # The lower end is far nearer the truth than the bound on what was dropped.
            value = ball.lower().log() - sum(map(arb, point.masses))
            return float(value - Climber(profile, self.problem).value(point))

    def polished(self, point: Start) -> Peak:
        """The true peak in the masses, as nearly as is affordable."""
        self.allow(POLISHING_SECONDS, POLISHING_SECONDS / (2 * len(point.masses)))
        return self._polished(point, POLISHING_ROUNDS)

    def _polished(self, point: Start, rounds: int) -> Peak:
        """The estimate's error varies slowly, so its slopes are found by differences and added."""
        climber, blocks, parts = self.climber, range(len(point.masses)), self.problem.parts
        error = self._error(parts, point, POLISHING_BITS)
        if error is None:
            point = climber.tilted(point, np.array([self._slope_near(point, at) for at in blocks]))
            return Peak(point, climber.value(point), [])
        best = Peak(point, climber.value(point) + error, [])
        for _ in range(rounds):
            slopes = [self._slope(parts, best.point, at, error) for at in blocks]
            if None in slopes:
                break
            point = climber.tilted(best.point, np.array(slopes))
            if (error := self._error(parts, point, POLISHING_BITS)) is None:
                break
            before, best = best, Peak(point, climber.value(point) + error, [])
            if best.value < before.value + POLISHED:
                return best if best.value > before.value - POLISHED else before
        return best

    def _slope_near(self, point: Start, at: int) -> float:
        counts, window = self._window(point, at - MARGIN, at + MARGIN + 1)
        inside = at - point.blocks.index(window.blocks[0])
        error = self._error(counts, window, POLISHING_BITS)
        return self._slope(counts, window, inside, error) or 0.0

    def _slope(
        self, counts: tuple[int, ...], point: Start, at: int, error: float | None
    ) -> float | None:
        """Of the error, in the logarithm of one block's mass."""
        masses = point.masses
        if error is None or not masses[at]:
            return error and 0.0
        nudge = NUDGE / math.sqrt(masses[at] + 1)
        masses[at] *= math.exp(nudge)
        nudged = self._error(counts, Start.of(point.shape[0], masses), POLISHING_BITS)
        return None if nudged is None else (nudged - error) / nudge


def _shared_window(new: Start, old: Start, changes: list[_Change]) -> tuple[int, float]:
    """The ranks of the changed atoms, with `MARGIN` more levels of either shape on each side."""
    first, end = min(change.first for change in changes), max(change.end for change in changes)
    tops, bottoms = [], []
    for point in (new, old):
        edges = [*accumulate(point.shape[0][:-1], initial=0)]
        tops.append(edges[max(bisect_right(edges, first) - 1 - MARGIN, 0)])
        below = bisect_left(edges, end) + MARGIN
        bottoms.append(edges[below] if below < len(edges) else math.inf)
    return min(tops), max(bottoms)


def _changes(ours: Start, theirs: Start) -> Iterator[_Change]:
    """Our levels that they lack. One that is only a little larger or smaller brings less doubt."""
    other = list(zip(accumulate(theirs.shape[0], initial=0), theirs.shape[0], strict=False))
    same = set(other)
    for first, atoms in zip(accumulate(ours.shape[0], initial=0), ours.shape[0], strict=False):
        if (first, atoms) not in same:
            moved = min(abs(first - start) + abs(atoms - count) for start, count in other)
            yield _Change(first, first + atoms, DOUBT * min(moved / atoms, 1) / atoms)
    if ours.shape[1] != theirs.shape[1]:
        atoms = sum(ours.shape[0])
        yield _Change(atoms - 1, atoms, DOUBT / ours.blocks[-1].atoms)
