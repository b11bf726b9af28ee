"""A distribution in doubles, which is far quicker to build than an exact one."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.numbers import Real, enclose, working_precision
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError

LEAST_NORMAL = sys.float_info.min  # below it, a double has no bound on its relative error
_BITS = 64


@dataclass(frozen=True)
class Atoms:
    """Levels, in any order, and continuous mass. They need not sum to 1, and are not rescaled.

    Each value stands for a number within a relative 2^-52 of it. One below `LEAST_NORMAL` stands
    for any number from 0 to twice that, unless `exact` gives the numbers themselves.
    """

    values: np.ndarray
    counts: Sequence[int] | np.ndarray
    continuous_mass: Real | int = 0
    exact: Sequence[Real] | None = None

    @classmethod
    def of(cls, distribution: Distribution) -> "Atoms":
        exact = [level.probability for level in distribution.levels]
        with working_precision(_BITS):
            balls = [enclose(p, _BITS) for p in exact]
            values = np.array(list(map(float, balls)))
            balls.append(enclose(distribution.continuous_mass, _BITS))
        if any(ball.rel_accuracy_bits() < _BITS - 1 for ball in balls):
            raise InputError("a level is known too roughly to bound a probability; give it exactly")
        counts = [level.count for level in distribution.levels]
        return cls(values, counts, distribution.continuous_mass, exact)

    @cached_property
    def whole_counts(self) -> list[int]:
        counts = self.counts.tolist() if isinstance(self.counts, np.ndarray) else self.counts
        return list(map(int, counts))

    @cached_property
    def size(self) -> int:
        """The number of atoms."""
        return sum(self.whole_counts)

    @cached_property
    def descending(self) -> tuple[np.ndarray, list[int]]:
        """The levels' logarithms x, each to within 2^-51 (1 + |x|), and their positive counts."""
        with working_precision(_BITS):
            balls = list(map(arb, self.values.tolist()))
            for at in np.flatnonzero(self.values < LEAST_NORMAL).tolist():
                assert self.exact is not None
                balls[at] = enclose(self.exact[at], _BITS)
            logs = np.array([float(ball.log()) for ball in balls])
        order = [at for at in np.argsort(-logs).tolist() if self.whole_counts[at]]
        return logs[order], [self.whole_counts[at] for at in order]

    def extremes(self) -> tuple["Atoms", "Atoms"] | None:
        """If some values are too small to be known: these atoms at their least and their most."""
        known = self.values >= LEAST_NORMAL
        if self.exact is not None or known.all():
            return None
        counts = [count for count, kept in zip(self.whole_counts, known, strict=True) if kept]
        least = replace(self, values=self.values[known], counts=counts)
        return least, replace(self, values=np.where(known, self.values, 2 * LEAST_NORMAL))
