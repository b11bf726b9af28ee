"""The likelihood of an answer, enclosed only as tightly as a verdict needs."""

from functools import cached_property

import numpy as np
from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.core.ring import Ring
from pmlexact.likelihood.probability import exact_probability, probability_enclosure
from pmlexact.numbers import Computed, Real, enclose, working_precision
from pmlexact.testing.answer import Answer

BITS = 80
TIE_BITS = 2000  # a likelihood this close to a number that is not known exactly ties with it
FEW_LEVELS = 16
MAX_ATOMS = 10**7
MAX_RING_SIZE = 10**5
BLOCK_ENTRIES = 2**18


class Likelihood:
    """The probability of a profile under one reading of an answer."""

    def __init__(self, profile: Profile, answer: Answer, renormalised: bool) -> None:
        self.profile, self.answer, self.renormalised = profile, answer, renormalised

    @cached_property
    def _distribution(self) -> Distribution:
        return self.answer.distribution(self.renormalised)

    @cached_property
    def ball(self) -> arb:
        if _has_many_levels(self.profile, self.answer):
            quick = quick_likelihood(self.profile, self.answer, self.renormalised)
            if quick > 0 and quick.rel_accuracy_bits() > 20:
                return quick
        return probability_enclosure(self.profile, self._distribution, BITS)

    def compare(self, value: Real, factor: fmpq | int = 1) -> int:
        """The sign of this probability minus `factor * value`, as cheaply as it is settled."""
        for bits in (BITS, 2 * BITS, TIE_BITS):
            if bits == TIE_BITS and not isinstance(value, Computed):
                exact, target = exact_probability(self.profile, self._distribution), value * factor
                return (exact > target) - (exact < target)
            if bits > BITS:
                self.ball = probability_enclosure(self.profile, self._distribution, bits)
            with working_precision(bits):
                gap = self.ball - enclose(value, bits) * factor
            if gap > 0 or gap < 0:
                return 1 if gap > 0 else -1
        return 0


def _has_many_levels(profile: Profile, answer: Answer) -> bool:
    """Whether doubles are worth using, and fit in memory."""
    many = len(answer.levels) > FEW_LEVELS and answer.atom_count <= MAX_ATOMS
    return many and Ring(profile).size <= MAX_RING_SIZE


def quick_likelihood(profile: Profile, answer: Answer, renormalised: bool) -> arb:
    """The profile's probability from doubles, in a ball that covers every rounding error.

    Nothing is subtracted, so each rounding scales a term by at most 1 + 2^-52. A term is a product
    of n atoms (each rounded once, then multiplied) and meets at most `atoms + parts + 1` sums for
    each symbol. An underflow instead loses at most 2^-1022, which later factors, the coefficients
    of a product of atoms, raise by at most max(1, total)^n.
    """
    ring = Ring(profile)
    values, counts = answer.doubles
    element = _product(ring, np.repeat(values, counts.astype(int)))
    roundings = 2 * profile.n + profile.symbols * (answer.atom_count + len(ring.parts) + 1)
    operations = (answer.atom_count + 1) * ring.size * (2 * profile.n + 2 * len(ring.parts) + 2)
    with working_precision(BITS):
        relative = arb(1, (arb(roundings) / 2**51).expm1().upper())
        growth = arb(max(answer.total, fmpq(1))) ** profile.n * relative
        absolute = arb(0, (growth * operations / 2**1022).upper())
        balls = [arb(value) * relative + absolute for value in element]
        if renormalised:
            return balls[-1] * profile.arrangements / arb(answer.total) ** profile.n
        return ring.top(balls, ring.dust(arb(fmpq(1) - answer.total))) * profile.arrangements


def _product(ring: Ring, atoms: np.ndarray) -> list[float]:
    """The ring element of the atoms. Row S holds its coefficient for each prefix of a block."""
    element = np.zeros(ring.size)
    element[0] = 1
    width = max(BLOCK_ENTRIES // ring.size, 256)
    for start in range(0, len(atoms), width):
        block = atoms[start : start + width]
        powers, power = {}, np.ones_like(block)
        for exponent in range(1, ring.parts[-1] + 1):
            power = power * block
            if exponent in ring.parts:
                powers[exponent] = power
        rows = np.zeros((ring.size, len(block) + 1))
        rows[:, 0] = element
        for index, copies in enumerate(ring.basis):
            for part, stride, used in zip(ring.parts, ring.strides, copies, strict=True):
                if used:
                    rows[index, 1:] += rows[index - stride, :-1] * powers[part]
            np.cumsum(rows[index], out=rows[index])
        element = rows[:, -1]
    return element.tolist()
