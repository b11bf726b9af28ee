"""Distributions as the search holds them, and the class that they must stay in."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pmlexact.support.stopping import clock

SAME_LEVEL = 1e-4  # relative gap below which two levels are one
RARE = 0.2  # mean count below which an atom is seldom seen twice
CONTINUOUS_MEAN = 1e-7  # mean count below which the atoms of a level are continuous mass
VANISHED = 1e-8  # mass below which a block is dropped
MAX_ATOMS = 10**200  # more would underflow

Shape = tuple[tuple[int, ...], bool]


class Block(NamedTuple):
    """A level on the Poisson scale: `atoms` symbols, each expected `mean` times."""

    mean: float
    atoms: int

    @property
    def mass(self) -> float:
        return self.mean * self.atoms


class Start(NamedTuple):
    """Levels in descending order, and the continuous mass."""

    blocks: tuple[Block, ...]
    continuous: float

    @classmethod
    def of(cls, counts: Sequence[int], masses: Sequence[float]) -> "Start":
        """From each level's count and mass, in their order, with the continuous mass last."""
        return cls(tuple(Block(m / k, k) for m, k in zip(masses, counts, strict=False)), masses[-1])

    @property
    def masses(self) -> list[float]:
        return [*(block.mass for block in self.blocks), self.continuous]

    @property
    def shape(self) -> Shape:
        return tuple([block.atoms for block in self.blocks]), self.continuous > 0

    @property
    def family(self) -> Shape:
        """The shape, whatever the number of atoms in its last level."""
        return self.shape[0][:-1], self.continuous > 0

    @property
    def outline(self) -> Shape:
        """The family, however its rare atoms are divided into levels."""
        return tuple(b.atoms for b in self.blocks[:-1] if b.mean > RARE), self.continuous > 0

    @property
    def complexity(self) -> tuple[bool, int, int]:
        """What decides between equally likely shapes: continuous mass, atoms, and then levels."""
        counts, has_continuous_mass = self.shape
        return has_continuous_mass, sum(counts), len(counts)


class OutOfTime(Exception):
    """The deadline has passed."""


class Problem:
    """A profile's counts, a class of distributions, and a deadline."""

    def __init__(self, parts: tuple[int, ...], max_support: int | None) -> None:
        self.parts, self.max_support = parts, max_support
        self.deadline = math.inf
        self.n, self.singletons = sum(parts), parts.count(1)
        if self.singletons < 2:  # then a maximiser has no continuous mass and few unseen atoms
            most = len(parts) * 3 // 2
            self.max_support = min(max_support or most, most)
        self._most_atoms = min(self.max_support or MAX_ATOMS, MAX_ATOMS)
        self.noise = 1e-15 * self.n * math.log(self.n + 1) * math.sqrt(len(parts))
        """About the rounding error of a log-likelihood in floats."""

    def check_clock(self) -> None:
        if clock() > self.deadline:
            raise OutOfTime

    def room(self, blocks: Iterable[Block]) -> int:
        """How many atoms can be added to the blocks."""
        return self._most_atoms - sum([block.atoms for block in blocks])

    def atoms_needed(self, has_continuous_mass: bool) -> int:
        return len(self.parts) - (self.singletons if has_continuous_mass else 0)

    def admit(self, blocks: Iterable[Block], continuous: float) -> Start | None:
        """The nearest start that is in the class and can produce the profile."""
        levels: list[Block] = []
        for block in sorted(blocks, reverse=True):
            if block.mean * block.atoms < VANISHED:
                continue
            if block.mean < CONTINUOUS_MEAN:
                continuous += block.mass
            elif levels and self._same_level(levels[-1], block):
                levels.append(merged(levels.pop(), block))
            else:
                levels.append(block)
        continuous = continuous if continuous >= VANISHED else 0.0
        if self.max_support is not None:
            room = self.room(levels)
            if continuous and room > 0:
                levels.append(Block(continuous / room, room))
            elif room < 0:
                last = levels.pop()
                if last.atoms + room > 0:
                    levels.append(Block(last.mass / (last.atoms + room), last.atoms + room))
            continuous = 0.0
        atoms = sum([block.atoms for block in levels])
        if not (levels and self.atoms_needed(continuous > 0) <= atoms <= self._most_atoms):
            return None
        return Start(tuple(sorted(levels, reverse=True)), continuous)

    def _same_level(self, upper: Block, lower: Block) -> bool:
        gap = upper.mean - lower.mean
        unresolved = min(upper.atoms, lower.atoms) * gap**2 < 100 * self.noise
        return unresolved or gap < SAME_LEVEL * lower.mean


def merged(*blocks: Block) -> Block:
    atoms = sum(block.atoms for block in blocks)
    return Block(sum(block.mass for block in blocks) / atoms, atoms)
