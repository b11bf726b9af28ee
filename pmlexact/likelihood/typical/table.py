"""A profile's probability as a constant times the chance that random picks fill every quota."""

import math
from collections.abc import Sequence

import numpy as np
from flint import arb

from pmlexact.core.profile import Profile
from pmlexact.likelihood.typical.scaling import Floats, first_shifts, scale
from pmlexact.numbers import working_precision

BITS = 256
INPUT_BITS = 192  # the relative accuracy that the probabilities must have
_LEAST_MEAN = 2.0**-500  # added to each mean, so that none is lost to underflow
_LEAST_SHIFT = -1e12  # keeps the balls accurate, whatever the scaling returns


class Table:
    """The chance that a symbol of each row picks each column.

    Rows are the distinct counts, in descending order. Columns are the levels and then the
    continuous mass, which may be zero. A level with at least m^2 atoms, for m symbols, is roomy:
    like the continuous mass it has no quota, as it is never near full.

    Every array of pairs holds a float, and then a float for what that leaves over.
    """

    def __init__(
        self, profile: Profile, levels: Sequence[tuple[arb, int]], continuous_mass: arb
    ) -> None:
        rows = sorted(profile.fingerprint.items(), reverse=True)
        self.symbols = np.array([symbols for _, symbols in rows])
        self.atoms = [count for _, count in levels]
        roomy = profile.symbols**2
        self.quotas = np.array([k if k < roomy else math.inf for k in [*self.atoms, roomy]], float)
        with working_precision(BITS):
            self._weights = self._scaled_weights(rows, levels, continuous_mass)
            self._when_empty = [
                _poisson(count, weight) if count < roomy else arb(1)
                for count, weight in zip(self.atoms, self._weights, strict=True)
            ]
            self.constant = 1 / math.prod(self._when_empty, start=arb(1))
            """Times the chance of filling every quota, this is the pattern's probability."""
            pairs = []
            for part, symbols in rows:
                row = [t * p**part for t, (p, _) in zip(self._weights, levels, strict=True)]
                row.append(continuous_mass if part == 1 else arb(0))
                total = sum(row, arb(0))
                self.constant *= total**symbols
                pairs.append([_two_floats(weight / total) for weight in row])
        self.chances = np.array(pairs).transpose(0, 2, 1)
        self.unseen = np.array([*map(float, self._weights), 0.0])
        self.unseen[self.quotas == math.inf] = 0.0
        picks = self.chances[:, 0] * self.symbols[:, None]
        later = np.vstack([picks[1:], self.unseen + _LEAST_MEAN])
        self.expected_after = np.cumsum(later[::-1], axis=0)[::-1]
        """For each row, the picks that each column expects from later rows and unseen atoms."""

    def _scaled_weights(
        self, rows: list[tuple[int, int]], levels: Sequence[tuple[arb, int]], continuous_mass: arb
    ) -> list[arb]:
        parts, symbols = np.array(rows, float).T.copy()
        log_values = np.array([float(value.log()) for value, _ in levels])
        logits = np.full((len(rows), len(levels) + 1), -math.inf)
        logits[:, :-1] = np.outer(parts, log_values) + [math.log(count) for count in self.atoms]
        if parts[-1] == 1 and continuous_mass > 0:
            logits[-1, -1] = float(continuous_mass.log())
        order = np.argsort(self.quotas == math.inf, kind="stable")
        limited = order[: np.isfinite(self.quotas).sum()]
        quotas, size = self.quotas[limited], len(limited)
        shifts = np.zeros(len(order))
        shifts[:size] = first_shifts(parts, symbols, quotas, log_values[limited])
        logits = np.ascontiguousarray(logits[:, order])
        scale(logits, symbols, quotas, shifts, np.empty_like(logits), np.empty((size, size)))
        weights = [arb(count) for count in self.atoms]
        for level, shift in zip(limited, np.nan_to_num(shifts).clip(_LEAST_SHIFT, 0), strict=False):
            # The proof needs K - m <= t <= K, which the best weights satisfy anyway.
            weight = (weights[level] * arb(shift).exp()).mid()
            weights[level] = max(weight, arb(self.atoms[level] - int(symbols.sum())))
        return weights

    def closing_factors(self, level: int, fewest: int, most: int) -> Floats:
        """For each number of symbols on a level, the chance that unseen atoms fill the rest."""
        pairs = []
        with working_precision(BITS):
            chance, weight = self._when_empty[level], self._weights[level]
            for taken in range(most + 1):
                if taken >= fewest:
                    pairs.append(_two_floats(chance))
                chance *= (self.atoms[level] - taken) / weight
        return np.array(pairs).T

    def rough_chance(self) -> float:
        """The chance of filling every quota to within a small factor, by a Gaussian estimate."""
        limited = np.isfinite(self.quotas)
        above = np.cumsum(self.chances[:, 0, limited], axis=1)
        # The covariance of the picks above each boundary. Adding 1 caps each chance at 1.
        upper = np.triu((above.T * self.symbols) @ np.maximum(1 - above, 0))
        upper += np.triu(np.cumsum(self.unseen[limited])[:, None] * np.ones(len(upper)))
        covariance = upper + np.triu(upper, 1).T
        return math.exp(-np.linalg.slogdet(2 * math.pi * covariance + np.eye(len(upper)))[1] / 2)


def _poisson(count: int, mean: arb) -> arb:
    return (count * mean.log() - mean - arb(count + 1).lgamma()).exp()


def _two_floats(ball: arb) -> tuple[float, float]:
    high = float(ball)
    return high, float(ball - high) if high else 0.0
