"""What a proof is about: a profile, a class, and the distribution said to be its PML."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.occupancy import pattern_weight
from pmlexact.likelihood.stationary import StationaryPoint, slope_signs, slopes
from pmlexact.numbers import Real, enclose, working_precision
from pmlexact.proof.kernel.bounds import Bounds
from pmlexact.proof.kernel.facts import shrink
from pmlexact.proof.kernel.node import CONTINUOUS, NO_LIMIT, TAIL, Node
from pmlexact.proof.kernel.rounding import BITS, Floats, Integers, float_interval
from pmlexact.support.caching import cached_property


@dataclass(frozen=True)
class Claim:
    """No maximiser in the class is another distribution, or else none reaches `upper_bound`."""

    profile: Profile
    max_support: int | None
    distribution: Distribution
    upper_bound: fmpq | None = None

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(tuple(self.profile.counts))

    @cached_property
    def _parts(self) -> Integers:
        return np.array(self.profile.counts, np.int64)

    def shrunk(self, node: Node) -> Node | None:
        """The node, tightened in place, or None if it has no maximiser."""
        return node if shrink(self._parts, self.max_support or NO_LIMIT, *node) else None

    @cached_property
    def scale(self) -> arb:
        """Poisson(n; n), which turns a profile probability into a value of G."""
        n = self.profile.n
        with working_precision(BITS):
            return arb(n) ** n * arb(-n).exp() / arb.fac_ui(n)

    def _probability(self, convert: Callable[[Real], Any]) -> Any:
        """That of the claimed distribution, always by the one route that is trusted."""
        levels = self.distribution.levels
        weight = pattern_weight(
            self.profile.counts,
            [level.count for level in levels],
            [convert(level.probability) for level in levels],
            convert(self.distribution.continuous_mass),
        )
        return weight * self.profile.pattern_count

    @cached_property
    def probability(self) -> arb:
        with working_precision(BITS):
            return arb(self._probability(lambda number: enclose(number, BITS)))

    def is_at_most(self, bound: fmpq) -> bool:
        """Whether the claimed distribution's probability is shown not to exceed the bound."""
        with working_precision(BITS):
            if not self.probability.overlaps(arb(bound)) or not self.distribution.is_exact:
                return self.probability < bound
        return self._probability(lambda number: number) <= bound

    @cached_property
    def value_floor(self) -> float:
        """A node on which G is below this can be discarded."""
        with working_precision(BITS):
            claimed = self.probability if self.upper_bound is None else self.upper_bound
            return float_interval(self.scale * claimed)[0]

    def shares_in(self, counts: Integers) -> list[tuple[int, Real]] | None:
        """Each block's mass as (multiple, probability), if the blocks can form the distribution."""
        levels = list(self.distribution.levels)
        shares: list[tuple[int, Real]] = []
        used = 0
        for count in counts.tolist():
            if count == CONTINUOUS:
                shares.append((1, self.distribution.continuous_mass))
            elif count == TAIL or (levels and used + count > levels[0].count):
                return None
            elif not levels:
                shares.append((0, fmpq(0)))
            else:
                shares.append((count, levels[0].probability))
                used += count
                if used == levels[0].count:
                    levels, used = levels[1:], 0
        continuous_left = counts[-1] != CONTINUOUS and self.distribution.has_continuous_mass
        return None if levels or continuous_left else shares

    def peak_in(self, counts: Integers) -> Floats | None:
        """Bounds on its masses in these blocks, if it fits and no block's slope favours a move."""
        key = tuple(counts.tolist())
        if key not in self._peaks:
            self._peaks[key] = self._peak(counts)
        return self._peaks[key]

    @cached_property
    def _peaks(self) -> dict[tuple[int, ...], Floats | None]:
        return {}

    def _peak(self, counts: Integers) -> Floats | None:
        shares = self.shares_in(counts)
        if shares is None:
            return None
        stationary, shuns_new_atoms = self._slopes
        has_empty_block = any(probability == 0 for _, probability in shares)
        if not stationary or (has_empty_block and not shuns_new_atoms):
            return None
        with working_precision(BITS):
            balls = [enclose(p, BITS) * multiple * self.profile.n for multiple, p in shares]
            return np.maximum(np.array([float_interval(ball) for ball in balls]), 0.0)

    @cached_property
    def _slopes(self) -> tuple[bool, bool]:
        """Whether every positive block has slope 0, and whether psi'(0) <= 0."""
        distribution, has_continuous = self.distribution, self.distribution.has_continuous_mass
        if distribution.is_exact:
            *in_levels, at_zero = slope_signs(self.profile, distribution)
            return not any(in_levels) and not (has_continuous and at_zero), at_zero <= 0
        point = StationaryPoint.of(distribution)
        if point is None or point.profile != self.profile:
            return False, False
        with working_precision(BITS):
            levels = [(enclose(p, BITS), count) for p, count in distribution.levels]
            return True, has_continuous or slopes(self.profile, levels)[-1] < 0
