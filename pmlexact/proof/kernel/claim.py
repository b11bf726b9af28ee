"""What a proof is about: a profile, a class, and the distribution said to be its PML."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.probability import probability_enclosure
from pmlexact.likelihood.stationary import StationaryPoint, slope_signs, slopes
from pmlexact.numbers import Real, enclose, working_precision
from pmlexact.proof.kernel.node import DUST, TAIL
from pmlexact.proof.kernel.rounding import BITS, Floats, Integers, float_interval
from pmlexact.proof.kernel.tables import Tables, ring_tables


@dataclass(frozen=True)
class Claim:
    """No maximiser in the class is another distribution, or else none reaches `upper_bound`."""

    profile: Profile
    max_support: int | None
    distribution: Distribution
    upper_bound: fmpq | None = None

    @cached_property
    def tables(self) -> Tables:
        return ring_tables(self.profile)

    @cached_property
    def parts(self) -> Integers:
        return np.array(self.profile.counts, dtype=np.int64)

    @cached_property
    def scale(self) -> arb:
        """Poisson(n; n), which turns a profile probability into a value of G."""
        n = self.profile.n
        with working_precision(BITS):
            return arb(n) ** n * arb(-n).exp() / arb.fac_ui(n)

    @cached_property
    def value_floor(self) -> float:
        """A node on which G is below this can be discarded."""
        with working_precision(BITS):
            if self.upper_bound is not None:
                return float_interval(self.scale * self.upper_bound)[0]
            value = probability_enclosure(self.profile, self.distribution, BITS)
            return float_interval(self.scale * value)[0]

    def shares_in(self, counts: Integers) -> list[tuple[int, Real]] | None:
        """Each block's mass as (multiple, probability), if the blocks can form the distribution."""
        levels = list(self.distribution.levels)
        shares: list[tuple[int, Real]] = []
        used = 0
        for count in counts.tolist():
            if count == DUST:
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
        dust_left = counts[-1] != DUST and self.distribution.has_continuous_mass
        return None if levels or dust_left else shares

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
        stationary, shuns_dust = self._slopes
        has_empty_block = any(probability == 0 for _, probability in shares)
        if not stationary or (has_empty_block and not shuns_dust):
            return None
        with working_precision(BITS):
            balls = [enclose(p, BITS) * multiple * self.profile.n for multiple, p in shares]
            return np.maximum(np.array([float_interval(ball) for ball in balls]), 0.0)

    @cached_property
    def _slopes(self) -> tuple[bool, bool]:
        """Whether every positive block has slope 0, and whether the slope towards dust is <= 0."""
        distribution, has_dust = self.distribution, self.distribution.has_continuous_mass
        if distribution.is_exact:
            *in_levels, in_dust = slope_signs(self.profile, distribution)
            return not any(in_levels) and not (has_dust and in_dust), in_dust <= 0
        point = StationaryPoint.of(distribution)
        if point is None or point.profile != self.profile:
            return False, False
        with working_precision(BITS):
            levels = [(enclose(p, BITS), count) for p, count in distribution.levels]
            return True, has_dust or slopes(self.profile, levels)[-1] < 0
