"""The likelihood of an answer, enclosed only as tightly as a report and a verdict need."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.enclosure import Encloser
from pmlexact.likelihood.probability import exact_probability
from pmlexact.numbers import Computed, Real, compare, enclose, working_precision
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import LimitError
from pmlexact.testing.grader.answer import Answer
from pmlexact.testing.vectors.cases import MAX_SMALL_N

BITS = 80
REPORT_BITS = 28  # nats to within 1e-8, which settles nearly every verdict too
TIE_BITS = 2000  # a likelihood this close to a number that is not known exactly ties with it
FEW_LEVELS = 16  # with more, bounds from doubles come first, as they need no exact distribution
REPORT_SECONDS, VERDICT_SECONDS = 2, 30  # for one enclosure, estimated from sizes alone
_VERDICT_BITS = (8, REPORT_BITS, 64, 2 * BITS)


class Bounds(NamedTuple):
    """Two exact numbers. One ball would lose the lower when they are orders of magnitude apart."""

    low: arb
    high: arb

    @staticmethod
    def of(ball: arb, bits: int) -> "Bounds":
        with working_precision(bits + BITS):
            return Bounds(max(ball.lower(), arb(0)), ball.upper())

    def has_bits(self, bits: int) -> bool:
        """Whether they differ by a relative 2^-bits at most, give or take two bits."""
        with working_precision(BITS):
            return bool(self.high - self.low <= self.low * arb(2) ** (2 - bits))


class Likelihood:
    """The probability of a profile under one reading of an answer."""

    def __init__(self, profile: Profile, answer: Answer, renormalised: bool) -> None:
        self.profile, self.answer, self.renormalised = profile, answer, renormalised
        self.bounds = Bounds(arb(0), arb(1))
        self._is_known = False
        self._quick_steps = self._quick_bounds()

    def refine_for_report(self) -> None:
        """Narrow the bounds as far as is quick. Raises `LimitError` if there are none at all."""
        while not self.bounds.has_bits(REPORT_BITS) and self._take_quick_step():
            pass
        if not (self._is_known or self._enclose(_VERDICT_BITS[0], VERDICT_SECONDS)):
            raise self._encloser.refusal(_VERDICT_BITS[0])

    def compare(self, value: Real, factor: fmpq | int = 1) -> int | None:
        """The sign of this probability minus `factor * value`; None if that cannot be told."""
        while (side := self.side_of(value, factor)) is None and self._take_quick_step():
            pass
        for bits in _VERDICT_BITS:
            if side is not None or not self._enclose(bits, VERDICT_SECONDS):
                return side
            side = self.side_of(value, factor, max(bits, BITS))
            if side is None and enclose(value, bits).rel_accuracy_bits() < bits:
                return None  # the doubt is in `value`
        return self._break_tie(value, factor) if side is None else side

    def side_of(self, value: Real, factor: fmpq | int = 1, bits: int = BITS) -> int | None:
        """As `compare`, from the bounds as they are."""
        with working_precision(bits):
            target = enclose(value, bits) * factor
        low, high = self.bounds
        if low > target or high < target:
            return 1 if low > target else -1
        return 0 if low == target == high else None

    def _break_tie(self, value: Real, factor: fmpq | int) -> int | None:
        if not isinstance(value, Computed):
            with suppress(LimitError):
                exact = exact_probability(self.profile, self._encloser.distribution)
                return compare(exact, value * factor)
        if not self._enclose(TIE_BITS, VERDICT_SECONDS):
            return None
        is_sharp = enclose(value, TIE_BITS).rel_accuracy_bits() >= TIE_BITS
        return self.side_of(value, factor, TIE_BITS) or (0 if is_sharp else None)

    @cached_property
    def _encloser(self) -> Encloser:
        return Encloser(self.profile, self.answer.distribution(self.renormalised))

    def _narrow_to(self, found: Bounds) -> None:
        self._is_known = True
        self.bounds = Bounds(max(found.low, self.bounds.low), min(found.high, self.bounds.high))

    def _enclose(self, bits: int, seconds: float) -> bool:
        """Whether the bounds have so many bits now, after any work that this takes."""
        if self.bounds.has_bits(bits):
            return True
        if (ball := self._encloser.within(bits, seconds)) is not None:
            self._narrow_to(Bounds.of(ball, bits))
        return ball is not None

    def _take_quick_step(self) -> bool:
        return next(self._quick_steps, None) is not None

    def _quick_bounds(self) -> Iterator[Bounds]:
        """Narrows the bounds one step at a time, the cheapest first."""
        from_doubles = self._from_doubles()
        if len(self.answer.levels) > FEW_LEVELS:
            yield from from_doubles
        elif self.profile.n > MAX_SMALL_N:
            yield from islice(from_doubles, 1)
        if self._enclose(BITS if self.profile.n <= MAX_SMALL_N else REPORT_BITS, REPORT_SECONDS):
            yield self.bounds
        else:
            yield from from_doubles

    def _enclose_levels(self, levels: Distribution) -> arb | None:
        """For the levels that nearly equal atoms form, as when EM has almost converged."""
        return Encloser(self.profile, levels).within(REPORT_BITS, REPORT_SECONDS)

    def _from_doubles(self) -> Iterator[Bounds]:
        import numpy as np  # small cases start without it

        from pmlexact.likelihood.many_atoms import Atoms, narrowing_bounds

        levels, total = self.answer.levels, self.answer.total
        values, counts = np.array([float(p) for p, _ in levels]), [count for _, count in levels]
        atoms = Atoms(values, counts, 0 if self.renormalised else 1 - total)
        with suppress(LimitError):  # the exact distribution may still be within reach
            for logs in narrowing_bounds(self.profile, atoms, self._enclose_levels):
                with working_precision(2 * BITS):
                    scale = arb(total) ** self.profile.n if self.renormalised else 1
                    low, high = (arb(log).exp() / scale for log in logs)
                    high = high.upper() if high.is_finite() else arb(1)
                    self._narrow_to(Bounds(low.lower(), high))
                yield self.bounds
