"""The peak of the estimated likelihood near a shape, in its masses and in its larger counts."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from pmlexact.core.profile import Profile
from pmlexact.likelihood.typical.estimate import estimate
from pmlexact.likelihood.typical.scaling import Floats, first_shifts
from pmlexact.optimize.blocks import Block, Problem, Start, merged

MAX_STEPS, BACKTRACKS, RECLIMB = 100, 6, 10
CALL_WORK = 500  # Python's overhead on one estimate, in table entries
LEAST_COUNT = 0.7  # a real count below this is rounded at once
LOOSE_VARIANCE = 0.8  # from here on, a boundary's count can be treated as a real number
SETTLING_VARIANCES = LOOSE_VARIANCE, 15.0
LEAST_CURVATURE = 0.05  # about the part of the curvature that `_curvature` leaves out
PEAK_GAIN, SUMMIT_GAIN = 1e-7, 1e-12  # a climb ends when the next step promises less
HOPELESS_SHARE = 0.01  # or less than this share of what it would take to lead
NOISE = 1e-8  # in an estimate
UNRESOLVED = 0.02  # squared standard errors between two levels
TRACE = 1e-3  # expected draws, or repeats, below which a block is gone, or is continuous mass
# The total of atoms is real only while it is this far above the fewest that the profile needs, at
# the start of a climb and during it: nearer, the estimate is too steep.
FEW_UNSEEN, LEAST_UNSEEN = 2, 1


class Peak(NamedTuple):
    """A shape with its masses, its estimated value, and which of its boundaries are loose."""

    point: Start
    value: float
    loose: Sequence[bool]


class _Probe(NamedTuple):
    """The estimate at one place. `slopes` and `logs` cover the masses and then the counts."""

    value: float
    logs: Floats
    counts: Floats
    masses: Floats
    slopes: Floats
    shifts: Floats
    chances: Floats
    precision: Floats
    variances: Floats


class Climber:
    """Quasi-Newton climbs for one problem. `work` counts table entries, as a repeatable clock."""

    def __init__(self, profile: Profile, problem: Problem) -> None:
        self.problem, self.work = problem, 0
        self._peaks: dict[object, tuple[Peak, float]] = {}  # each with the value it had to beat
        self.parts, self.symbols = np.array([*profile.fingerprint.items()][::-1], float).T.copy()

    def fit(self, start: Start, to_beat: float = -math.inf, recount: bool = True) -> Peak:
        """Climb from a start, dropping blocks that vanish. With `recount`, loose counts move too.

        A climb that cannot reach `to_beat` is cut short.
        """
        key = start.shape, recount
        known, aimed_at = self._peaks.get(key, (None, to_beat))
        # A climb that was cut short is done again if its result has come much nearer to leading.
        if known is None or aimed_at - known.value > RECLIMB * max(to_beat - known.value, 0):
            known = self._recounted(start, to_beat) if recount else self._weighed(start, to_beat)
            self._peaks[key] = known, to_beat
        return known

    def settled(self, start: Start) -> Peak:
        """As `fit`, but to the very top of a ridge so flat that a usual climb would end on it.

        Rounding the less loose counts moves the top, so the looser ones then climb again.
        """
        found = []
        for first in (0, 1):
            point = start
            for variance in SETTLING_VARIANCES[first:]:
                found.append(self._recounted(point, -math.inf, SUMMIT_GAIN, variance))
                point = found[-1].point
        return max(found, key=lambda peak: peak.value)

    def _recounted(
        self,
        start: Start,
        to_beat: float,
        least_gain: float = PEAK_GAIN,
        least_variance: float = LOOSE_VARIANCE,
    ) -> Peak:
        probe = self._first_probe(start)
        if groups := self._groups(start, probe, least_variance):
            probe = self._climb(probe, start, groups, to_beat, least_gain)
            if rounded := self._tidy(probe, self._whole_counts(probe, start, groups)):
                now_full = self.problem.room(start.blocks) > 0 == self.problem.room(rounded.blocks)
                return self.fit(
                    rounded, to_beat, now_full or len(rounded.blocks) < len(start.blocks)
                )
        return self.fit(start, to_beat, recount=False)

    def _weighed(self, start: Start, to_beat: float) -> Peak:
        probe = self._climb(self._first_probe(start), start, [], to_beat)
        tidy = self._tidy(probe, start.shape[0]) or start
        if len(tidy.blocks) < len(start.blocks) or tidy.shape[1] < start.shape[1]:
            return self.fit(tidy, to_beat, recount=False)
        if tidy.shape != start.shape:  # two levels have swapped places
            probe = self._first_probe(tidy)
        return Peak(tidy, probe.value, self._loose(probe))

    def _loose(self, probe: _Probe, least_variance: float = LOOSE_VARIANCE) -> list[bool]:
        """For each level, whether the number of atoms down to it can be treated as real."""
        loose = (probe.variances > least_variance).tolist()
        loose[-1] = self._spare(probe) > FEW_UNSEEN and (loose[-1] or not probe.masses[-1])
        return loose

    def value(self, point: Start) -> float:
        return self._first_probe(point).value

    def tilted(self, point: Start, tilt: Floats) -> Start:
        """The peak in the masses, if `tilt` is added to the slopes in their logarithms."""
        probe = self._climb(self._first_probe(point), point, [], -math.inf, SUMMIT_GAIN, tilt)
        return Start.of(point.shape[0], probe.masses.tolist())

    def _first_probe(self, start: Start) -> _Probe:
        counts = np.array(start.shape[0], float)
        masses = np.array(start.masses)
        shifts = np.append(-masses[:-1] / counts, 0.0)
        return self._probe(np.log(np.append(masses, counts)), counts, shifts)

    def _probe(self, logs: Floats, counts: Floats, shifts: Floats) -> _Probe:
        self.problem.check_clock()
        levels, rows = len(counts), len(self.parts)
        self.work += levels * (rows + levels) + CALL_WORK
        masses, slopes = np.exp(logs[: levels + 1]), np.empty(len(logs))
        tables = np.empty((rows, levels + 1)), np.empty((levels, levels)), np.empty(levels)
        for _ in range(2):
            value = estimate(self.parts, self.symbols, counts, masses, shifts, *tables, slopes)
            if math.isfinite(value + slopes.sum()):
                return _Probe(value, logs, counts, masses, slopes, shifts, *tables)
            log_means = np.log(masses[:-1] / counts)
            shifts[:-1] = first_shifts(self.parts, self.symbols, counts, log_means)
        return _Probe(-math.inf, logs, counts, masses, slopes, shifts, *tables)

    def _groups(
        self, start: Start, probe: _Probe, least_variance: float
    ) -> list[tuple[slice, int | None]]:
        """Runs of levels with loose boundaries between them, each with its fixed total, if any."""
        counts = start.shape[0]
        loose = self._loose(probe, least_variance)
        is_open = loose[-1] and self.problem.room(start.blocks) > 0
        firm = [at for at, each in enumerate(loose[:-1], 1) if not each]
        groups: list[tuple[slice, int | None]] = []
        for first, end in pairwise([0, *firm, len(counts)]):
            if end == len(counts) and is_open:
                groups.append((slice(first, end), None))
            elif end - first > 1:
                groups.append((slice(first, end), sum(counts[first:end])))
        return groups

    def _spare(self, probe: _Probe) -> float:
        return probe.counts.sum() - self.problem.atoms_needed(probe.masses[-1] > 0)

    def _climb(
        self,
        probe: _Probe,
        start: Start,
        groups: list[tuple[slice, int | None]],
        to_beat: float,
        least_gain: float = PEAK_GAIN,
        tilt: Floats | None = None,
    ) -> _Probe:
        """BFGS in the logarithms of the masses, and of the counts in `groups`."""
        if probe.value == -math.inf:
            return probe
        blocks = len(probe.masses)
        moving = np.zeros(len(probe.logs), bool)
        moving[:blocks] = probe.masses > 0
        for run, total in groups:
            moving[blocks:][run] = True
            if total is not None:  # the largest level makes up the total
                moving[blocks + run.start + int(probe.counts[run].argmax())] = False
        extra = np.zeros(len(moving))
        extra[:blocks] = 0 if tilt is None else tilt

        def slopes_at(at: _Probe) -> Floats:
            return _with_totals_held(at.slopes + extra, at.counts, groups)[moving]

        curvature = _with_totals_held(self._curvature(probe), probe.counts, groups)
        curvature = _with_totals_held(curvature.T, probe.counts, groups)
        values, vectors = np.linalg.eigh(np.nan_to_num(curvature[moving][:, moving]))
        inverse = vectors / (abs(values) + LEAST_CURVATURE) @ vectors.T
        slopes, change = slopes_at(probe), np.zeros(len(moving))
        for _ in range(MAX_STEPS):
            step = inverse @ slopes
            gain = step @ slopes
            if gain < max(least_gain, HOPELESS_SHARE * (to_beat - probe.value)):
                break
            step /= max(1.0, abs(step).max())
            for _ in range(BACKTRACKS):
                change[moving] = step
                trial = self._moved(probe, change, groups)
                if trial and trial.value + extra @ change > probe.value - NOISE:
                    break
                step /= 4
            else:
                break
            probe, before, slopes = trial, slopes, slopes_at(trial)
            if self._has_left_its_shape(probe, start):
                break
            inverse = _updated(inverse, step, before - slopes)
        return probe

    def _moved(
        self, probe: _Probe, change: Floats, groups: list[tuple[slice, int | None]]
    ) -> _Probe | None:
        blocks, counts = len(probe.masses), probe.counts
        logs, shifts = probe.logs + change, probe.shifts.copy()
        if groups:
            counts = counts * np.exp(change[blocks:])
            for run, total in groups:
                if total is not None:
                    counts[run] *= total / counts[run].sum()
            spare = self._spare(probe) + (counts - probe.counts).sum()
            if groups[-1][1] is None and spare < LEAST_UNSEEN:
                return None
        # A level's shift is about minus its mean.
        shifts[:-1] += probe.masses[:-1] / probe.counts - np.exp(logs[: blocks - 1]) / counts
        return self._probe(logs, counts, np.minimum(shifts, 0))

    def _has_left_its_shape(self, probe: _Probe, start: Start) -> bool:
        counts, masses = probe.counts.tolist(), probe.masses.tolist()
        gained = sum(counts) - sum(map(float, start.shape[0]))
        return bool(
            min(counts) < LEAST_COUNT
            or gained > self.problem.room(start.blocks) + 1e-9 * sum(counts)
            or _unresolved(probe.masses[:-1] / probe.counts, probe.counts).any()
            or min(masses[: len(counts) + (start.continuous > 0)]) < TRACE
            or (self.problem.max_support is None and masses[-2] ** 2 / counts[-1] < TRACE)
        )

    def _whole_counts(
        self, probe: _Probe, start: Start, groups: list[tuple[slice, int | None]]
    ) -> list[int]:
        """The counts with each boundary rounded to the nearest atom."""
        counts = list(start.shape[0])
        for run, total in groups:
            ends = [round(end) for end in accumulate(probe.counts[run].tolist(), initial=0.0)]
            ends[-1] = ends[-1] if total is None else total
            counts[run] = [max(lower - upper, 0) for upper, lower in pairwise(ends)]
        return counts

    def _tidy(self, probe: _Probe, counts: Sequence[int]) -> Start | None:
        *masses, continuous = probe.masses.tolist()
        blocks = []
        for mass, real, whole in zip(masses, probe.counts.tolist(), counts, strict=True):
            if self.problem.max_support is None and mass >= 1 and mass**2 / real < TRACE:
                continuous += mass
            elif mass >= TRACE and whole:
                blocks.append(Block(mass / real, whole))
        blocks.sort(reverse=True)
        means, atoms = np.array(blocks, float).reshape(-1, 2).T
        for at in np.flatnonzero(_unresolved(means, atoms))[::-1]:
            blocks[at : at + 2] = [merged(*blocks[at : at + 2])]
        return self.problem.admit(blocks, continuous if continuous >= TRACE else 0.0)

    def _curvature(self, probe: _Probe) -> Floats:
        """Second derivatives in `logs`, but for those of the chance that the quotas are met."""
        chances, counts, levels = probe.chances, probe.counts, len(probe.counts)

        def covariance(weights: Floats) -> Floats:
            weighted = chances.T * weights
            return np.diag(weighted.sum(axis=1)) - weighted @ chances

        # In the logs of the means and of the counts. `response` is the slope of the log weights.
        coupling = covariance(self.symbols * self.parts)[:levels]
        response = probe.precision @ coupling
        in_means = covariance(self.symbols * self.parts**2) - coupling.T @ response
        in_means -= np.diag(probe.masses)
        mixed = counts[:, None] * response - np.diag(probe.masses)[:levels]
        in_counts = np.diag(counts) - counts[:, None] * probe.precision * counts
        # With its mass held, a level's mean falls as its count grows.
        with_masses = mixed - in_means[:levels]
        result = np.empty((2 * levels + 1, 2 * levels + 1))
        result[: levels + 1, : levels + 1] = in_means
        result[levels + 1 :, : levels + 1] = with_masses
        result[: levels + 1, levels + 1 :] = with_masses.T
        result[levels + 1 :, levels + 1 :] = in_counts - mixed[:, :-1] - with_masses[:, :-1].T
        return result


def _unresolved(means: Floats, counts: Floats) -> np.ndarray:
    """For each level but the last, whether telling it from the next can gain next to nothing."""
    variances = means / counts
    return (means[:-1] - means[1:]) ** 2 < UNRESOLVED * (variances[:-1] + variances[1:])


def _with_totals_held(
    slopes: Floats, counts: Floats, groups: list[tuple[slice, int | None]]
) -> Floats:
    """Slopes along the first axis, changed in place to allow for each group being rescaled."""
    in_counts = slopes[len(counts) + 1 :]
    for run, total in groups:
        if total is not None:
            in_counts[run] -= np.multiply.outer(counts[run] / total, in_counts[run].sum(axis=0))
    return slopes


def _updated(inverse: Floats, step: Floats, fall: Floats) -> Floats:
    """The BFGS update, after a step over which the slopes fell by `fall`."""
    bend = step @ fall
    if not bend > 0:
        return 2 * inverse
    response = inverse @ fall
    half = np.multiply.outer(step, ((1 + fall @ response / bend) / 2 * step - response) / bend)
    return inverse + half + half.T
