"""What the floating-point search hands on."""

from collections.abc import Sequence
from dataclasses import dataclass

from pmlexact.support.stopping import Stopped


@dataclass(frozen=True)
class Candidate:
    """A distribution in floats: `(probability, count)` levels in descending order, and dust.

    `log_probability` is that of the profile. `stopped` says why a search ended early, if it did.
    """

    levels: Sequence[tuple[float, int]]
    continuous_mass: float = 0.0
    log_probability: float = float("nan")
    stopped: Stopped | None = None

    def fits(self, max_support: int) -> bool:
        return not self.continuous_mass and sum(count for _, count in self.levels) <= max_support
