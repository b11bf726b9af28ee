"""The best masses for one shape, and a comparison of likelihoods that survives near ties."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from flint import arb

from pmlexact.likelihood.occupancy import pattern_weight
from pmlexact.numbers import working_precision
from pmlexact.optimize.blocks import Block, Problem, Start
from pmlexact.optimize.limits import MAX_WALK, walk_size
from pmlexact.optimize.newton import MAX_STEPS, climb
from pmlexact.support.caching import cached_property

TIE = 1e-24  # masses found in floats leave a likelihood about this far below its peak
LONG_WALK, STEPS_BETWEEN_CLOCKS = 200_000, 8


class SmallProblem(Problem):
    """A problem whose likelihood is summed over all states, so its shapes must be small."""

    def __init__(self, parts: tuple[int, ...], max_support: int | None) -> None:
        super().__init__(parts, max_support)
        self._parts = np.array(parts, dtype=np.float64)

    def admit(self, blocks: Iterable[Block], continuous: float) -> Start | None:
        start = super().admit(blocks, continuous)
        return None if start is None or self._walks_past(start, MAX_WALK) else start

    def _walks_past(self, start: Start, size: int) -> bool:
        levels = len(start.blocks)
        is_possible = levels * (len(self.parts) + 1) ** levels > size  # far quicker, and rare
        return is_possible and walk_size(self.parts, start.shape[0]) > size

    def fit(self, start: Start, to_beat: float) -> "Fit":
        """Climb from a start, dropping blocks that vanish and joining levels that meet."""
        while True:
            atoms = start.shape[0]
            counts, masses = np.array(atoms, np.float64), np.array(start.masses)
            steps = STEPS_BETWEEN_CLOCKS if self._walks_past(start, LONG_WALK) else MAX_STEPS
            for _ in range(MAX_STEPS // steps):
                self.check_clock()
                value, ended = climb(self._parts, counts, masses, self.noise, to_beat, steps)
                if ended:
                    break
            blocks, continuous = Start.of(atoms, masses.tolist())
            peak = Start(tuple(sorted(blocks, reverse=True)), continuous)
            tidy = self.admit(blocks, continuous)
            if tidy is None or tidy.shape == peak.shape:
                return Fit(self, peak, value)
            start = tidy


@dataclass(frozen=True, eq=False)
class Fit:
    """A local maximum within one shape."""

    problem: Problem
    point: Start
    value: float

    @cached_property
    def precise_value(self) -> arb:
        """The log pattern probability, free of noise: an error of e in the masses costs e^2."""
        with working_precision(160):
            counts = self.point.shape[0]
            means, continuous = (
                [arb(block.mean) for block in self.point.blocks],
                arb(self.point.continuous),
            )
            mass = sum(
                (mean * count for mean, count in zip(means, counts, strict=True)), continuous
            )
            return (
                pattern_weight(self.problem.parts, counts, means, continuous).log()
                - self.problem.n * mass.log()
            )

    def lead(self, other: "Fit") -> float:
        """The logarithm of the ratio of the two likelihoods."""
        gap = self.value - other.value
        if abs(gap) > 10 * self.problem.noise:
            return gap
        if self.point.shape == other.point.shape:
            return 0.0
        return float(self.precise_value - other.precise_value)

    def beats(self, other: "Fit") -> bool:
        """Whether this is the likelier, or as likely and simpler."""
        lead = self.lead(other)
        return lead > 0 if abs(lead) > TIE else self.point.complexity < other.point.complexity
