"""Close calls between shapes, and the last digits of the masses, settled by the walk.

The estimate's error comes from levels of few atoms, and depends only on their neighbours. So it is
measured on a window of levels with their own symbols, where the walk is cheap at any sample size.
"""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from flint import arb

from pmlexact.core.profile import Profile
from pmlexact.likelihood.typical.layer import TooDear
from pmlexact.likelihood.typical.walk import Walk
from pmlexact.numbers import working_precision
from pmlexact.optimize.blocks import Problem, Start
from pmlexact.optimize.large.climb import Climber, Peak

DOUBT = 0.08  # over its atoms, about the most that a level adds to the estimate's error
MODESTY = 0.25  # the share of the doubt by which the estimate may undervalue a further level
TIE = 1e-7  # the simpler shape wins within this
MARGIN = 2  # levels on each side of those that a window is for
COMPARING_BITS, POLISHING_BITS = 18, 38
POLISHING_SECONDS, POLISHING_ROUNDS = 1.5, 4
NUDGE = 1e-4  # standard deviations of a mass, for a finite difference
POLISHED = 1e-5  # standard deviations of a mass, below which a round of polishing is the last


class _Change(NamedTuple):
    """A level that one of two shapes lacks: the ranks of its atoms, and the doubt it brings."""

    first: int
    end: int
    doubt: float


class Judge:
    """Uses the walk where the estimate is in doubt, within an allowance of estimated seconds."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.seconds_left = self.seconds_each = 0.0
        self._errors: dict[object, float | None] = {}

    def allow(self, seconds: float, seconds_each: float) -> None:
        self.seconds_left, self.seconds_each = seconds, seconds_each
        self._errors.clear()

    def beats(self, new: Peak, old: Peak) -> bool:
        """Whether the new shape is the likelier, or as likely and simpler."""
        changes = [*_changes(new.point, old.point), *_changes(old.point, new.point)]
        doubt = max((change.doubt for change in changes), default=0.0)
        gap, added = new.value - old.value, len(new.point.blocks) - len(old.point.blocks)
        lowest, highest = (-doubt * (MODESTY if sign * added > 0 else 1) for sign in (1, -1))
        if lowest < gap < -highest:
            main = [change for change in changes if change.doubt > doubt / 5]
            ranks = min(change.first for change in main), max(change.end for change in main)
            theirs = self._error_near(old.point, *ranks)
            ours = None if theirs is None else self._error_near(new.point, *ranks)
            if ours is not None and theirs is not None:
                gap += ours - theirs
            elif added:  # the search must not chase errors, which mostly favour more levels
                gap -= math.copysign(doubt / 2, added)
        simpler = new.point.complexity[::2] < old.point.complexity[::2]
        return gap > TIE or (gap > -TIE and simpler)

    def _error_near(self, point: Start, first: int, end: int) -> float | None:
        """The estimate's error around the atoms with these ranks."""
        ends = list(accumulate(point.shape[0]))
        above = sum(each <= first for each in ends[:-1])
        through = sum(each < end for each in ends[:-1]) + 1
        counts, window = self._window(point, above - MARGIN, through + MARGIN)
        key = counts[0], len(counts), window.shape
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
        if self.seconds_left <= 0:
            return None
        profile = Profile(counts)
        levels = [(arb(block.mean), block.atoms) for block in point.blocks]
        walk = Walk(profile, levels, arb(point.continuous), None, self.problem.deadline)
        try:
            ball = walk.enclosure(bits, self.seconds_each)
        except TooDear:
            return None
        finally:
            self.seconds_left -= walk.seconds
        with working_precision(128):
            # The lower end is far nearer the truth than the bound on what was dropped.
            value = ball.lower().log() - sum(map(arb, point.masses))
            return float(value - Climber(profile, self.problem).value(point))

    def polished(self, point: Start, climber: Climber) -> Peak:
        """The true peak in the masses, as nearly as is affordable.

        The estimate's error varies slowly, so its slopes are found by differences and added on.
        """
        blocks = len(point.masses)
        self.allow(POLISHING_SECONDS, POLISHING_SECONDS / (2 * blocks))
        error = self._error(self.problem.parts, point, POLISHING_BITS)
        if error is None:
            slopes = [self._slope_near(point, at) for at in range(blocks)]
            point = climber.tilted(point, np.array(slopes))
        for _ in range(POLISHING_ROUNDS if error is not None else 0):
            slopes = [self._slope(self.problem.parts, point, at, error) for at in range(blocks)]
            if None in slopes:
                break
            before, point = np.array(point.masses), climber.tilted(point, np.array(slopes))
            error = self._error(self.problem.parts, point, POLISHING_BITS) or error
            if (abs(point.masses - before) <= POLISHED * np.sqrt(before)).all():
                break
        return Peak(point, climber.value(point) + (error or 0.0), [])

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
