"""The weight W of a pattern, and its derivatives (docs/proofs/families.md, "Notation")."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import perm, prod
from typing import Any

from flint import arb, fmpz

from .errors import UnconfirmedError

CONTINUOUS = 0  # the count of atoms that stands for continuous mass
MAX_ENTRIES = 5_000_000  # in all the selections of symbols
MAX_COEFFICIENT_BITS = 2**31


def _selections(available: Sequence[int], most: int) -> Iterator[tuple[int, ...]]:
    """The sub-multisets with at most `most` members."""
    kinds = [i for i, count in enumerate(available) if count]
    stack = [((0,) * len(available), 0, most)]
    while stack:
        taken, first, room = stack.pop()
        yield taken
        for position, i in enumerate(kinds[first:] if room else [], first):
            if taken[i] < available[i]:
                stack.append(((*taken[:i], taken[i] + 1, *taken[i + 1 :]), position, room - 1))


class Weight:
    """W as a polynomial in the probabilities of levels with these counts of atoms.

    The levels take their symbols in turn. A state lists how many symbols of each count are left.
    """

    def __init__(self, profile: Sequence[int], counts: Sequence[int]) -> None:
        fingerprint = Counter(profile)
        self.n, self.counts, self.fingerprint = sum(profile), counts, fingerprint
        self.turns: list[tuple[int, list[tuple[int, int, int, fmpz]]]] = []
        # The last to choose has no choice, so that should be the one with the most.
        order = sorted(range(len(counts)), key=lambda j: (counts[j] == CONTINUOUS, counts[j]))
        states, total, bits = {tuple(fingerprint.values()): 0}, 0, 0
        for j in order:
            moves, atoms = [], counts[j]
            following: dict[tuple[int, ...], int] = {}
            for left, source in states.items():
                for taken in [left] if j == order[-1] else _selections(left, atoms or self.n):
                    symbols = sum(taken)
                    draws = sum(a * t for a, t in zip(fingerprint, taken, strict=True))
                    total, bits = total + len(taken), bits + symbols * atoms.bit_length()
                    if total > MAX_ENTRIES or bits > MAX_COEFFICIENT_BITS:
                        raise UnconfirmedError("the distribution's probability is too much work")
                    if symbols > atoms if atoms else draws > symbols:
                        continue
                    ways = fmpz(atoms - symbols + 1).rising(symbols) if atoms else fmpz(1)
                    ways *= prod(map(fmpz.bin_uiui, left, taken))
                    rest = tuple(a - b for a, b in zip(left, taken, strict=True))
                    moves.append((source, following.setdefault(rest, len(following)), draws, ways))
            self.turns.append((j, moves))
            states = following

    def __call__(self, values: Sequence[Any], *by: int) -> Any:
        """W at these values of any ring, differentiated in the levels `by`."""
        zero = values[0] * 0
        sums = {0: zero + 1}
        for j, moves in self.turns:
            order = by.count(j)
            powers, power, reached = {}, zero + 1, order
            for draws in sorted({move[2] for move in moves if move[2] >= order}):
                if draws > reached:
                    power, reached = power * values[j] ** (draws - reached), draws
                powers[draws] = power * perm(draws, order)
            # Terms with the same power are added first, as products may be of long polynomials.
            gathered: dict[tuple[int, int], Any] = {}
            for source, target, draws, ways in moves:
                if draws >= order and source in sums:
                    gathered[target, draws] = (
                        gathered.get((target, draws), zero) + sums[source] * ways
                    )
            sums = {}
            for (target, draws), total in gathered.items():
                sums[target] = sums.get(target, zero) + total * powers[draws]
        return sums.get(0, zero)

    def patterns(self, factorial: Callable[[Any], Any] = lambda k: arb(k + 1).gamma()) -> Any:
        """The number of patterns that have the profile."""
        repeats = (factorial(a) ** k * factorial(k) for a, k in self.fingerprint.items())
        return factorial(self.n) / prod(repeats)

    def probability(self, values: Sequence[arb]) -> arb:
        return self.patterns() * self(values)
