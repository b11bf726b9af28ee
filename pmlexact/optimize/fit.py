"""The best masses for one shape, and a comparison of likelihoods that survives near ties."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import arb

from pmlexact.likelihood.occupancy import pattern_weight
from pmlexact.numbers import working_precision
from pmlexact.optimize.limits import MAX_WALK, walk_size
from pmlexact.optimize.newton import MAX_STEPS, VANISHED, climb
from pmlexact.support.stopping import clock

SAME_LEVEL = 1e-4  # relative gap below which two levels are one
RARE = 0.2  # mean count below which an atom is seldom seen twice
DUST_SIZE = 1e-7  # mean count below which the atoms of a level are dust
MAX_ATOMS = 10**200  # more would underflow
TIE = 1e-24  # masses found in floats leave a likelihood about this far below its peak


class Block(NamedTuple):
    """A level on the Poisson scale: `atoms` symbols, each expected `mean` times."""

    mean: float
    atoms: int

    @property
    def mass(self) -> float:
        return self.mean * self.atoms


class Start(NamedTuple):
    """Levels in descending order, and the dust's mass."""

    blocks: tuple[Block, ...]
    dust: float

    @property
    def shape(self) -> tuple[tuple[int, ...], bool]:
        return tuple(block.atoms for block in self.blocks), self.dust > 0

    @property
    def family(self) -> tuple[tuple[int, ...], bool]:
        """The shape, whatever the number of atoms in its last level."""
        return self.shape[0][:-1], self.dust > 0

    @property
    def outline(self) -> tuple[tuple[int, ...], bool]:
        """The family, however its rare atoms are divided into levels."""
        return tuple(b.atoms for b in self.blocks[:-1] if b.mean > RARE), self.dust > 0


class OutOfTime(Exception):
    """The deadline has passed."""


class Problem:
    """A profile and a class of distributions, in the form the compiled code takes."""

    def __init__(self, parts: tuple[int, ...], max_support: int | None) -> None:
        self.parts, self.max_support = parts, max_support
        self.deadline: float | None = None
        self.n, self.singletons = sum(parts), parts.count(1)
        if self.singletons < 2:  # then a maximiser has no dust and few unseen atoms
            most = len(parts) * 3 // 2
            self.max_support = min(max_support or most, most)
        self.noise = 1e-15 * self.n * math.log(self.n + 1) * math.sqrt(len(parts))
        self._parts = np.array(parts, dtype=np.float64)

    def room(self, blocks: Iterable[Block]) -> int:
        """How many atoms can be added to the blocks."""
        return min(self.max_support or MAX_ATOMS, MAX_ATOMS) - sum(block.atoms for block in blocks)

    def admit(self, blocks: Iterable[Block], dust: float) -> Start | None:
        """The nearest start that is in the class, affordable and can produce the profile."""
        levels: list[Block] = []
        for block in sorted((b for b in blocks if b.atoms and b.mass >= VANISHED), reverse=True):
            if block.mean < DUST_SIZE:
                dust += block.mass
            elif levels and self._same_level(levels[-1], block):
                levels.append(merged(levels.pop(), block))
            else:
                levels.append(block)
        dust = dust if dust >= VANISHED else 0.0
        if self.max_support is not None:
            room = self.room(levels)
            if dust and room > 0:
                levels.append(Block(dust / room, room))
            elif room < 0:
                last = levels.pop()
                if last.atoms + room > 0:
                    levels.append(Block(last.mass / (last.atoms + room), last.atoms + room))
            dust = 0.0
        counts = [block.atoms for block in levels]
        needed = len(self.parts) - (self.singletons if dust else 0)
        possible = levels and sum(counts) >= needed and self.room(levels) >= 0
        if not possible or walk_size(self.parts, counts) > MAX_WALK:
            return None
        return Start(tuple(sorted(levels, reverse=True)), dust)

    def _same_level(self, upper: Block, lower: Block) -> bool:
        gap = upper.mean - lower.mean
        unresolved = min(upper.atoms, lower.atoms) * gap**2 < 100 * self.noise
        return unresolved or gap < SAME_LEVEL * lower.mean

    def fit(self, start: Start, to_beat: float) -> "Fit":
        """Climb from a start, dropping blocks that vanish and joining levels that meet."""
        while True:
            counts = np.array(start.shape[0], dtype=np.float64)
            masses = np.array([*(block.mass for block in start.blocks), start.dust])
            # Large walks come back often enough to look at the clock.
            steps = MAX_STEPS if walk_size(self.parts, start.shape[0]) < 200_000 else 8
            for _ in range(MAX_STEPS // steps):
                if self.deadline is not None and clock() > self.deadline:
                    raise OutOfTime
                value, ended = climb(self._parts, counts, masses, self.noise, to_beat, steps)
                if ended:
                    break
            *level_masses, dust = masses.tolist()
            blocks = [Block(m / k, k) for m, k in zip(level_masses, start.shape[0], strict=True)]
            peak = Start(tuple(sorted(blocks, reverse=True)), dust)
            tidy = self.admit(blocks, dust)
            if tidy is None or tidy.shape == peak.shape:
                return Fit(self, peak, value)
            start = tidy


@dataclass(frozen=True, eq=False)
class Fit:
    """A local maximum within one shape."""

    problem: Problem
    point: Start
    value: float

    @cached_property
    def precise_value(self) -> arb:
        """The log pattern probability, free of noise: an error of e in the masses costs e^2."""
        with working_precision(160):
            counts = self.point.shape[0]
            means, dust = [arb(block.mean) for block in self.point.blocks], arb(self.point.dust)
            mass = sum((mean * count for mean, count in zip(means, counts, strict=True)), dust)
            return (
                pattern_weight(self.problem.parts, counts, means, dust).log()
                - self.problem.n * mass.log()
            )

    def lead(self, other: "Fit") -> float:
        """The logarithm of the ratio of the two likelihoods."""
        gap = self.value - other.value
        if abs(gap) > 10 * self.problem.noise:
            return gap
        if self.point.shape == other.point.shape:
            return 0.0
        return float(self.precise_value - other.precise_value)

    def beats(self, other: "Fit") -> bool:
        """Whether this is the likelier, or as likely and simpler."""
        lead = self.lead(other)
        return lead > 0 if abs(lead) > TIE else self._complexity() < other._complexity()

    def _complexity(self) -> tuple[bool, int, int]:
        counts, has_dust = self.point.shape
        return has_dust, sum(counts), len(counts)


def merged(*blocks: Block) -> Block:
    atoms = sum(block.atoms for block in blocks)
    return Block(sum(block.mass for block in blocks) / atoms, atoms)
