"""The ring of sub-profiles, and its tables (docs/proofs/maximisers.md, "The setting")."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import comb, factorial, perm, prod

import numpy as np

from .interval import Array, Interval


class Ring:
    """An element is the last axis of an array: a component for each sub-profile, by size."""

    def __init__(self, profile: Sequence[int]) -> None:
        self.n = n = sum(profile)
        fingerprint = Counter(profile)
        exponents = np.array(list(product(*(range(k + 1) for k in fingerprint.values()))))
        order = np.argsort(exponents @ list(fingerprint), kind="stable")
        exponents = exponents[order]
        self.parts = [tuple(np.repeat(list(fingerprint), row).tolist()) for row in exponents]
        self.sizes = np.array([sum(part) for part in self.parts])
        self.symbols = exponents.sum(1)
        self.dimension = len(self.parts)
        self.first_of_size = np.searchsorted(self.sizes, range(n + 2))
        # quotient[T, S] is the component S - T, or -1 if T is not part of S.
        position = np.argsort(order)[order[None, :] - order[:, None]]
        divides = (exponents[None, :] >= exponents[:, None]).all(-1)
        self.quotient = np.where(divides, position, -1)
        self.complement = self.quotient[:, -1]
        self.orderings = [
            prod(map(factorial, [*part, *Counter(part).values()])) for part in self.parts
        ]
        self.log = (
            [Fraction(0)]
            + [  # lambda_S
                Fraction((-1) ** (len(part) - 1) * factorial(len(part) - 1), orderings)
                for part, orderings in zip(self.parts[1:], self.orderings[1:], strict=True)
            ]
        )
        self.factorials = Interval.of([factorial(sum(part)) for part in self.parts])
        self._list_monomials()

    def multiply(self, left: Interval, right: Interval) -> Interval:
        """For each node, every product of an element of `left` and one of `right`."""
        return left[:, None].matmul(right, self.quotient).reshape(left.shape[0], -1, self.dimension)

    def level(self, count: int) -> list[Fraction]:
        """shape_S / |S|! for a level of `count` atoms, or for continuous mass if that is 0."""
        return [
            Fraction(perm(count, len(part)), orderings * count ** sum(part))
            if count
            else Fraction(len(part) == sum(part), orderings)
            for part, orderings in zip(self.parts, self.orderings, strict=True)
        ]

    def log_series(self, count: int) -> Interval:
        """The elements N_j of Lemma 24, for j from 0 to n."""
        sizes = self.sizes.tolist()
        ways = Interval([[comb(size, j) for size in sizes] for j in range(self.n + 1)])
        return ways * Interval.of([x / count**s for x, s in zip(self.log, sizes, strict=True)])

    # Lemmas 21 and 24 expand exp(x_2 M_2 + ... + x_n M_n), where M_j starts at size j. A monomial
    # is the descending tuple of its j, and their sum is its weight.

    def _list_monomials(self) -> None:
        self.by_weight: list[list[tuple[int, ...]]] = [[()]]
        for weight in range(1, self.n + 1):
            self.by_weight.append(
                [
                    (*rest, j)
                    for j in range(weight, 1, -1)
                    for rest in self.by_weight[weight - j]
                    if not rest or rest[-1] >= j
                ]
            )
        self.monomials = [monomial for group in self.by_weight for monomial in group]
        self.index = {monomial: i for i, monomial in enumerate(self.monomials)}
        self.degrees = np.array([len(monomial) for monomial in self.monomials])
        self.weights = np.array([sum(monomial) for monomial in self.monomials])
        self.even = np.array([m[::2] == m[1::2] for m in self.monomials])
        repeats = [prod(map(factorial, Counter(m).values())) for m in self.monomials]
        self._repeats = Interval(repeats)
        self._layers: list[Array] = [
            np.array([(i, self.index[m[:-1]], m[-1]) for m, i in self.index.items() if len(m) == d])
            for d in range(1, self.n // 2 + 1)
        ]

    def evaluate(self, x: Interval) -> Interval:
        """Each monomial over the factorials of its exponents, with `x[:, j]` for x_j."""
        values = Interval.zeros(x.shape[0], len(self.monomials))
        values[:, 0] = 1
        for layer in self._layers:
            values[:, layer[:, 0]] = values[:, layer[:, 1]] * x[:, layer[:, 2]]
        return values / self._repeats

    def expand(self, start: Interval, factors: Interval) -> dict[int, Interval]:
        """`start` times each monomial in the M_j = `factors[:, j]`, grouped by weight.

        A group omits the components of a size below its weight, which are 0.
        """
        first, groups = self.first_of_size, {0: start[:, None]}
        single = factors.matmul(start, self.quotient)
        for weight in range(2, self.n + 1):
            rows = [single[:, weight, None, first[weight] :]]
            for j in range(weight // 2, 1, -1):
                parents = sum(monomial[-1] >= j for monomial in self.by_weight[weight - j])
                low, high = first[weight - j], first[self.n - j + 1]
                gather = self.quotient[low:high, first[weight] :]
                parent = groups[weight - j][:, :parents, : high - low]
                rows.append(parent.matmul(factors[:, j], gather))
            groups[weight] = Interval.join(rows, 1)
        return groups

    def table(self, start: Interval, factors: Interval) -> Interval:
        """One expansion, as a matrix of monomials by components."""
        result = Interval.zeros(len(self.monomials), self.dimension)
        for weight, group in self.expand(start[None], factors[None]).items():
            result[self.weights == weight, self.first_of_size[weight] :] = group[0]
        return result
