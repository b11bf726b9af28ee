"""The likelihood of a few atoms, in the gaps between their logarithms (docs/proofs/few-atoms.md).

Gap l is log(p_l / p_(l+1)), counting from 0 at the largest atom. An arrangement lists the count
that each atom gets. The score F is the logarithm of the sum of their probabilities.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, permutations, product
from math import prod
from operator import mul, truediv

from flint import arb, arb_mat, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.numbers import enclose

BITS = 128
MAX_HALVINGS = 40
UNIT = 8 * 2**MAX_HALVINGS  # the corners of boxes are whole multiples of 1 / UNIT
_WIDEST_GAP_TO_A_SPARE_ATOM = UNIT * 9 // 8  # above log 3

Corner = tuple[int, ...]
Arrangement = tuple[int, ...]


def root_box(profile: Profile, atoms: int) -> tuple[Corner, Corner]:
    """The lowest and highest corner of a box that holds every maximiser with so many atoms."""
    widest = UNIT * (2 * profile.n).bit_length()
    last = widest if atoms == profile.symbols else _WIDEST_GAP_TO_A_SPARE_ATOM
    return (0,) * (atoms - 1), (widest,) * (atoms - 2) + (last,)


def padded(counts: Sequence[int], atoms: int) -> Arrangement:
    """The counts, and a zero for each atom that is not seen."""
    return (*counts, *[0] * (atoms - len(counts)))


def arrangements(counts: Sequence[int], atoms: int) -> list[Arrangement]:
    """Each distinct way to give the counts to the atoms."""
    return sorted(set(permutations(padded(counts, atoms))))


def enclosed_atoms(distribution: Distribution) -> list[arb]:
    """A ball for each atom, in descending order."""
    return [enclose(probability, BITS) for probability in distribution.probabilities]


def gaps_of(atoms: Sequence[arb]) -> list[arb]:
    return [(larger / smaller).log() for larger, smaller in pairwise(atoms)]


def weighted(profile: Profile, atoms: Sequence[arb]) -> Iterator[tuple[arb, Arrangement]]:
    """Each arrangement, after its probability."""
    power = cache(lambda atom, count: atoms[atom] ** count)
    for counts in arrangements(profile.counts, len(atoms)):
        yield prod(map(power, range(len(atoms)), counts), start=arb(1)), counts


def score(profile: Profile, atoms: Sequence[arb]) -> arb:
    """F at atoms that sum to 1."""
    return sum((weight for weight, _ in weighted(profile, atoms)), arb(0)).log()


def pull_apart(profile: Profile, atoms: Sequence[arb], gap: int) -> arb:
    """At a stationary point where the gap is 0, a positive multiple of dF / d(gap^2)."""
    total = arb(0)
    for weight, counts in weighted(profile, atoms):
        a, b = counts[gap : gap + 2]
        total += weight * ((a - b) ** 2 - a - b)
    return total


class Ceilings:
    """Upper bounds on F over boxes. Neighbours share corners, so all values are remembered."""

    def __init__(self, profile: Profile, atoms: int) -> None:
        self._counts, self._n = padded(profile.counts, atoms), profile.n
        self._decay = cache(lambda gap, times: arb(fmpq(-gap * times, UNIT)).exp())
        self._choices = cache(_first_choices)
        self._remembered_sum = cache(self._sum)
        self._masses = cache(self._masses_from_each_atom)
        self._score = cache(self._score_at)
        self._error_factor = cache(lambda width: arb(fmpq(width**2, 8 * UNIT**2)))
        rows = arrangements(profile.counts, atoms)
        self._beyond = arb_mat([[sum(row[atom:]) for atom in range(1, atoms)] for row in rows])
        self._ones = arb_mat([[1]] * len(rows))

    def is_below(self, low: Corner, high: Corner, value: arb) -> bool:
        """Whether F is proved to be less than `value` throughout the box."""
        scores = list(map(self._score, product(*zip(low, high, strict=True))))
        factors = [self._error_factor(end - start) for start, end in zip(low, high, strict=True)]

        def passes(bends: list[arb]) -> bool:
            level = value - sum(map(mul, bends, factors))
            return all(score < level for score in scores)

        # The share of the mass beyond a gap falls as any gap grows.
        (whole_low, *most), (whole_high, *least) = self._masses(low), self._masses(high)
        bends = [
            self._n * above / whole_low * (1 - below / whole_high)
            for above, below in zip(most, least, strict=True)
        ]
        if passes(bends):  # the variances only help, and they cost far more
            return True
        variances = self._least_variances(low, high)
        return passes([(b - v).max(arb(0)) for b, v in zip(bends, variances, strict=True)])

    def _least_variances(self, low: Corner, high: Corner) -> list[arb]:
        """For each gap, a lower bound over the box on the variance of the draws beyond it."""
        ends = list(zip(low, high, strict=True))
        minus_middle = arb_mat([[fmpq(-start - end, 2 * UNIT)] for start, end in ends])
        reach = arb_mat([[fmpq(end - start, 2 * UNIT)] for start, end in ends])
        weights = [exponent.exp() for exponent in (self._beyond * minus_middle).entries()]
        mean = arb_mat([weights]) * self._beyond / sum(weights)
        centred = (self._beyond - self._ones * mean).entries()
        shape = len(weights), len(ends)
        swings = [x.exp() for x in (arb_mat(*shape, list(map(abs, centred))) * reach).entries()]
        least = list(map(truediv, weights, swings))
        shares = arb_mat([least]) / sum(map(mul, weights, swings))
        total = (shares * self._ones)[0, 0]
        firsts = (shares * arb_mat(*shape, centred)).entries()
        seconds = (shares * arb_mat(*shape, list(map(mul, centred, centred)))).entries()
        return [second - x * x / total for x, second in zip(firsts, seconds, strict=True)]

    def _score_at(self, corner: Corner) -> arb:
        return self._sum(corner, self._counts).log() - self._n * self._masses(corner)[0].log()

    def _sum(self, gaps: Corner, counts: Arrangement) -> arb:
        """The sum over the arrangements of `counts`, where the largest atom has size 1."""
        if not gaps:
            return arb(1)
        gap, later = gaps[0], gaps[1:]
        total = arb(0)
        for rest, draws in self._choices(counts):
            total += self._decay(gap, draws) * self._remembered_sum(later, rest)
        return total

    def _masses_from_each_atom(self, gaps: Corner) -> list[arb]:
        """The mass of each atom and all smaller ones, where the largest atom has size 1."""
        if not gaps:
            return [arb(1)]
        ratio = self._decay(gaps[0], 1)
        later = [ratio * mass for mass in self._masses(gaps[1:])]
        return [1 + later[0], *later]


def _first_choices(counts: Arrangement) -> list[tuple[Arrangement, int]]:
    """For each distinct count that the largest atom can take: the others, and their sum."""
    rests = {counts[:at] + counts[at + 1 :] for at in range(len(counts))}
    return [(rest, sum(rest)) for rest in sorted(rests)]
