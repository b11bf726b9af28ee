"""What the floating-point search hands on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pmlexact.core.distribution import Distribution
from pmlexact.optimize.blocks import MAX_ATOMS
from pmlexact.support.stopping import Stopped


@dataclass(frozen=True)
class Candidate:
    """In floats: `(probability, count)` levels in descending order, and continuous mass.

    `log_probability` is that of the profile, and on a large sample only an estimate. `stopped`
    says why a search ended early, if it did.
    """

    levels: Sequence[tuple[float, int]]
    continuous_mass: float = 0.0
    log_probability: float = float("nan")
    stopped: Stopped | None = None

    @classmethod
    def of(cls, distribution: Distribution) -> "Candidate":
        levels = [(float(p), count) for p, count in distribution.levels if count <= MAX_ATOMS]
        if len(levels) == len(distribution.levels) and not distribution.has_continuous_mass:
            return cls(levels)  # rounding must not leave it a trace of continuous mass
        return cls(levels, max(1 - math.fsum(p * count for p, count in levels), 0.0))

    def fits(self, max_support: int) -> bool:
        return not self.continuous_mass and sum(count for _, count in self.levels) <= max_support
