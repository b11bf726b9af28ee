"""The ring R[w_a] / (w_a^(phi_a + 1)), with one variable for each distinct part a of a profile.

Each sub-multiset S of the profile has a monomial w^S. An atom p is 1 + sum_a w_a p^a, and
continuous mass q is exp(q w_1). In a product of these, the coefficient of w^S times the number of
arrangements of S is the probability of the profile S. Nothing is ever subtracted.

An element is a list of scalars of any type that adds and multiplies with itself and with `int`
(and with `fmpq`, for continuous mass): integers, rationals, algebraic numbers, balls, polynomials.
"""

from collections.abc import Iterable
from itertools import accumulate, product
from math import comb
from operator import mul
from typing import Any

from flint import fmpq

from pmlexact.core.profile import Profile
from pmlexact.support.caching import cached_property
from pmlexact.support.progress import Progress, reported

Element = list[Any]
Levels = Iterable[tuple[Any, int]]


def power(base: Any, exponent: int) -> Any:
    """By multiplication alone: `**` gives NaN for a ball around zero."""
    if exponent <= 1:
        return base if exponent else 1
    half = power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


class Ring:
    """The ring of one profile.

    The sub-multiset with s_i copies of `parts[i]` has the index sum s_i * `strides[i]`. So the
    empty one is first, the profile is last, and the complement of index i is `size - 1 - i`.
    """

    def __init__(self, profile: Profile) -> None:
        fingerprint = profile.fingerprint
        self.profile = profile
        self.parts = list(fingerprint)
        self.multiplicities = list(fingerprint.values())
        *self.strides, self.size = accumulate((m + 1 for m in self.multiplicities), mul, initial=1)
        self.singletons = fingerprint.get(1, 0)

    @cached_property
    def basis(self) -> list[tuple[int, ...]]:
        """For each index, the number of copies of each part."""
        ranges = [range(m + 1) for m in reversed(self.multiplicities)]
        return [copies[::-1] for copies in product(*ranges)]

    @cached_property
    def totals(self) -> list[int]:
        """For each index, the sum |S| of the sub-multiset."""
        return [sum(map(mul, copies, self.parts)) for copies in self.basis]

    @cached_property
    def lengths(self) -> list[int]:
        """For each index, the number of parts in the sub-multiset."""
        return [sum(copies) for copies in self.basis]

    @cached_property
    def _extendable(self) -> list[list[list[int]]]:
        """By length and then by part: the sub-multisets with room for one more of that part."""
        table: list[list[list[int]]] = [
            [[] for _ in self.parts] for _ in range(self.profile.symbols + 1)
        ]
        for index, (copies, length) in enumerate(zip(self.basis, self.lengths, strict=True)):
            for indices, used, most in zip(table[length], copies, self.multiplicities, strict=True):
                if used < most:
                    indices.append(index)
        return table

    def one(self) -> Element:
        """The empty product."""
        return [1] + [0] * (self.size - 1)

    def level(self, probability: Any, count: int) -> Element:
        """`count` equal atoms: the ways to give the parts of S to distinct atoms, times p^|S|."""
        ways, lengths, powers = [1], [0], [1]
        for part, most in zip(self.parts, self.multiplicities, strict=True):
            step, size = power(probability, part), len(ways)
            for index in range(size * most):
                ways.append(ways[index] * (count - lengths[index]) // (index // size + 1))
                lengths.append(lengths[index] + 1)
                powers.append(powers[index] * step if ways[-1] else 0)
        return list(map(mul, powers, ways))

    def continuous(self, mass: Any) -> Element:
        """Continuous mass: q^j / j! for j singletons."""
        element = self.one()
        for copies in range(1, self.singletons + 1):
            element[copies] = element[copies - 1] * mass * fmpq(1, copies)
        return element

    def times_level(self, element: Element, probability: Any, count: int = 1) -> Element:
        """Multiply by `count` equal atoms, (1 + N)^count, in at most one pass for each symbol."""
        steps = [power(probability, part) for part in self.parts]
        result = list(element)
        if 2 * count <= self.profile.symbols + 1:
            for _ in range(count):
                self._add_times_steps(result, result, steps, self.profile.symbols)
            return result
        # Horner's rule on sum_j C(count, j) N^j. As j more factors N follow, lengths stop j short.
        depth = min(count, self.profile.symbols)
        result = [0] * self.size
        for j in range(depth, -1, -1):
            longest, factor = self.profile.symbols - j, comb(count, j)
            inner = result
            result = [
                value * factor if length <= longest else 0
                for value, length in zip(element, self.lengths, strict=True)
            ]
            if j < depth:
                self._add_times_steps(result, inner, steps, longest)
        return result

    def _add_times_steps(
        self, target: Element, source: Element, steps: list[Any], longest: int
    ) -> None:
        """target += source * sum_a steps[a] w_a, up to a length. Longest first, so in place too."""
        for by_part in reversed(self._extendable[:longest]):
            for indices, stride, step in zip(by_part, self.strides, steps, strict=True):
                for index in indices:
                    target[index + stride] = target[index + stride] + source[index] * step

    def times_continuous(self, element: Element, mass: Any) -> Element:
        """Multiply by continuous mass."""
        width = self.singletons + 1
        series = self.continuous(mass)[:width]
        return [
            sum(map(mul, series, reversed(element[index - index % width : index + 1])))
            for index in range(self.size)
        ]

    def top(self, left: Element, right: Element) -> Any:
        """The coefficient of the whole profile in a product of two elements."""
        return sum(map(mul, left, reversed(right)))

    def product(
        self, levels: Levels, continuous_mass: Any = None, progress: Progress | None = None
    ) -> Element:
        """The element of pairs (probability, count) and, unless it is None, continuous mass."""
        ordered = sorted(levels, key=lambda level: -level[1])
        element = self.level(*ordered[0]) if ordered else self.one()
        for probability, count in reported(ordered[1:], "levels", progress):
            element = self.times_level(element, probability, count)
        return (
            element if continuous_mass is None else self.times_continuous(element, continuous_mass)
        )

    def coefficient(
        self, levels: Levels, continuous_mass: Any = None, progress: Progress | None = None
    ) -> Any:
        """The last entry of `product`, for less work. Times `profile.arrangements` it is P."""
        ordered = sorted(levels, key=lambda level: -level[1])
        if len(ordered) > 1:
            last = self.level(*ordered.pop(1))
            return self.top(self.product(ordered, continuous_mass, progress), last)
        if continuous_mass is None:
            return self.product(ordered)[-1]
        return self.top(self.product(ordered), self.continuous(continuous_mass))

    def cost(self, counts: Iterable[int], continuous: bool) -> int:
        """About how many multiplications `coefficient` takes for levels with these counts."""
        middle = sorted(counts, reverse=True)[2:]
        passes = sum(min(count, self.profile.symbols // 2 + 2) for count in middle)
        one_pass = sum(self.size * most // (most + 1) for most in self.multiplicities)
        return passes * one_pass + self.size * (5 + continuous * self.singletons // 2)
