"""Finding the best distribution on a few atoms, as an enclosed stationary point. Not trusted."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, pairwise

import numpy as np
from flint import arb, arb_mat
from numpy.typing import NDArray

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.stationary import MAX_RADIUS_BITS, StationaryPoint
from pmlexact.numbers import working_precision
from pmlexact.proof.families import gaps
from pmlexact.support.errors import InputError
from pmlexact.support.stopping import clock

Floats = NDArray[np.float64]
Levels = list[tuple[arb, int]]

_MOST_STEPS = 60
_ROUNDING_PER_DRAW = 1e-13  # a smaller gain in the score is not believed
_CONVERGED = 1e-9  # a step, in standard deviations
_LEAST_BEND = 1e-9
_VANISHING_MEAN_COUNT = 0.01  # no maximiser has so small an atom
_SPARE_RADIUS_BITS = 64


def best_point(profile: Profile, supports: range, deadline: float) -> Distribution | None:
    """The best stationary point that climbing finds, from a start for each pattern of levels."""
    best, levels = -math.inf, []
    for atoms in supports:
        table = np.array(gaps.arrangements(profile.counts, atoms), dtype=float)
        for sizes in _level_sizes(atoms):
            score, means = _climb(profile, table, sizes)
            if score > best + _ROUNDING_PER_DRAW * profile.n:
                best = score
                levels = sorted(zip((means / profile.n).tolist(), sizes, strict=True), reverse=True)
    with working_precision(gaps.BITS):
        return _enclosed(profile, [(arb(p), size) for p, size in levels], deadline)


def _level_sizes(atoms: int) -> Iterator[list[int]]:
    """Each way to group neighbouring atoms into levels, with the fewest levels first."""
    for borders in range(atoms):
        for inner in combinations(range(1, atoms), borders):
            yield [end - start for start, end in pairwise([0, *inner, atoms])]


def _climb(profile: Profile, table: Floats, sizes: list[int]) -> tuple[float, Floats]:
    """A local maximum of the Poissonised score, and each level's mean count there."""
    starts, size = list(accumulate(sizes, initial=0))[:-1], np.array(sizes)
    draws = np.add.reduceat(table, starts, axis=1)
    seen = np.maximum(gaps.padded(profile.counts, table.shape[1]), 0.5)
    logs = np.log(np.add.reduceat(seen, starts) / size)

    def evaluate(logs: Floats) -> tuple[float, Floats]:
        exponents = draws @ logs
        weights = np.exp(exponents - exponents.max())
        return exponents.max() + math.log(weights.sum()) - size @ np.exp(
            logs
        ), weights / weights.sum()

    score, shares = evaluate(logs)
    for _ in range(_MOST_STEPS):
        masses, mean = size * np.exp(logs), shares @ draws
        spread = np.sqrt(masses)
        centred = (draws - mean) / spread
        bends, axes = np.linalg.eigh(np.eye(len(sizes)) - centred.T * shares @ centred)
        # Newton's step, turned uphill at a saddle, and at most one standard deviation long.
        step = axes @ ((mean - masses) / spread @ axes / np.maximum(np.abs(bends), _LEAST_BEND))
        length = np.abs(step).max()
        if length < _CONVERGED or masses.min() < _VANISHING_MEAN_COUNT:
            break
        step /= spread * max(length, 1)
        while (trial := evaluate(logs + step))[0] < score - _ROUNDING_PER_DRAW * profile.n:
            step /= 2
        logs, (score, shares) = logs + step, trial
    return score, np.exp(logs)


def _enclosed(profile: Profile, levels: Levels, deadline: float) -> Distribution | None:
    """The stationary point near the levels, after parting any two equal atoms that gain by it."""
    atoms = [p for p, size in levels for _ in range(size)]
    parted: list[tuple[arb, arb, int]] = []  # a level's probability is p (1 + offset)
    for p, size in levels:
        first = sum(size for _, _, size in parted)
        if size == 2 and (pull := gaps.pull_apart(profile, atoms, first)) > 0:
            half_gap = (3 * pull / _resistance(profile, atoms, first)).sqrt().mid()
            parted += [(p, half_gap, 1), (p, -half_gap, 1)]
        else:
            parted.append((p, arb(0), size))
    sizes = [size for _, _, size in parted]
    if len(sizes) == 1:
        return Distribution.uniform(sizes[0])
    # Where a pair has barely parted, the Hessian's least eigenvalue is about the gap squared.
    closeness = [-int(float(offset.log_base(2))) for _, offset, _ in parted if offset > 0]
    bits = _SPARE_RADIUS_BITS + 2 * max([0, *closeness])
    if bits > MAX_RADIUS_BITS:
        return None
    with working_precision(2 * bits + 64):
        centre = _newton(
            profile, [(p * (1 + offset), size) for p, offset, size in parted], bits, deadline
        )
    if centre is None:
        return None
    with working_precision(bits + 8):
        rounded = [(+p).mid().fmpq() for p in centre]
    try:
        return StationaryPoint(profile, sizes, rounded, bits).distribution()
    except InputError:
        return None


def _resistance(profile: Profile, atoms: Sequence[arb], gap: int) -> arb:
    """Twelve times the rate at which `pull_apart` falls with the squared gap."""
    total = arb(0)
    for weight, counts in gaps.weighted(profile, atoms):
        square = (counts[gap] - counts[gap + 1]) ** 2
        total += weight * square * (square - 1)
    return total


def _newton(profile: Profile, levels: Levels, bits: int, deadline: float) -> list[arb] | None:
    """Solve for the levels at which each one's mean count is n times its mass."""
    values, sizes = [p.mid() for p, _ in levels], [size for _, size in levels]
    borders = list(pairwise(accumulate(sizes, initial=0)))
    for _ in range(_MOST_STEPS):
        atoms = [p for p, size in zip(values, sizes, strict=True) for _ in range(size)]
        weights, rows = zip(*gaps.weighted(profile, atoms), strict=True)
        draws = [[sum(row[start:end]) for start, end in borders] for row in rows]
        weighted = arb_mat([[w * d for d in row] for w, row in zip(weights, draws, strict=True)])
        total = sum(weights)
        mean = weighted.transpose() * arb_mat([[1]] * len(rows)) / total
        jacobian = weighted.transpose() * arb_mat(draws) / total - mean * mean.transpose()
        for at, (p, size) in enumerate(zip(values, sizes, strict=True)):
            jacobian[at, at] -= profile.n * size * p
            mean[at, 0] -= profile.n * size * p
        steps = jacobian.mid().solve(mean.mid(), nonstop=True).mid().entries()
        if clock() > deadline or not all(abs(step) < 1 for step in steps):
            return None
        values = [(p * (1 - step)).mid() for p, step in zip(values, steps, strict=True)]
        if all(abs(step) < arb(2) ** -(bits + 8) for step in steps):
            return values
    return None
