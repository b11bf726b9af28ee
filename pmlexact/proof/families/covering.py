"""Searching, in floats, for the evidence that `few_atoms.check` needs. Not trusted."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.numbers import Interval, working_precision
from pmlexact.proof.families import gaps
from pmlexact.proof.families.climbing import Floats
from pmlexact.proof.families.concavity import is_concave
from pmlexact.proof.families.few_atoms import BELOW, INSIDE, MAX_STEPS
from pmlexact.proof.families.gaps import MAX_HALVINGS, UNIT
from pmlexact.support.stopping import clock

_CHECKING_SECONDS_PER_STEP = 5e-5
_ROOM = 1.01  # a box is kept until its ceiling would pass with this multiple of the error term
_REGION_ROOM = 1.1  # the same for the region's reach
_ROUNDING = 1e-14  # relative to the terms of a height
_NEGLIGIBLE_EXPONENT = -50  # exp is slow where it underflows
_NEARLY_CRITICAL = 0.6  # the ratio of E (a - b)^2 to E (a + b) from which a pair may help
_SMALL_ERROR = 0.02  # on larger boxes the bound on the variances is too weak to help
_WORTH_THE_VARIANCES = 8  # a box that fails by less is cheaper to halve
_LEAST_BEND = 1e-7  # as a share of the bend without the variance; it covers their rounding
_BATCH = 4096


def cover(
    profile: Profile, supports: range, distribution: Distribution, deadline: float
) -> dict[str, Any] | None:
    """The region, pairs and trees, if they can be found and then checked by the deadline."""
    with working_precision(gaps.BITS):
        atoms = gaps.enclosed_atoms(distribution)
        value = gaps.score(profile, atoms)
        landscapes = [_Landscape(profile, _on_support(atoms, size), value) for size in supports]
        home = landscapes[len(atoms) - supports.start]
        options = [(_region(profile, home, pairs), pairs) for pairs in home.pairings()]
    regions = [(region, pairs) for region, pairs in options if region is not None]
    if not regions:
        return None
    region, pairs = max(regions, key=lambda option: np.prod(option[0][1] - option[0][0]))
    trees: list[str] = []
    for landscape in landscapes:
        tree = _tree(
            landscape, region if landscape is home else None, sum(map(len, trees)), deadline
        )
        if tree is None:
            return None
        trees.append(tree)
    ends = [[str(start), str(end)] for start, end in _exact(region)]
    return {"region": ends, "pairs": pairs, "trees": trees}


def _on_support(atoms: list[arb], size: int) -> list[arb]:
    return atoms if size == len(atoms) else [arb(fmpq(1, size))] * size


class _Landscape:
    """The score less the claim's. It is computed from a base point, to be accurate near that."""

    def __init__(self, profile: Profile, atoms: Sequence[arb], claimed: arb) -> None:
        self.n = profile.n
        self.widest = np.array(gaps.root_box(profile, len(atoms))[1]) / UNIT
        self.base = np.array([max(float(gap), 0) for gap in gaps.gaps_of(atoms)])
        score = gaps.score(profile, atoms)
        weights, rows = zip(*gaps.weighted(profile, atoms), strict=True)
        self._height = float(score - claimed)
        self._log_shares = np.array([float(weight.log() - score) for weight in weights])
        self._atoms, self._table = np.array([float(p) for p in atoms]), np.array(rows, dtype=float)
        self._is_beyond = np.triu(np.ones((len(atoms) - 1, len(atoms))), 1)  # by gap, then atom

    def heights(self, points: Floats) -> Floats:
        moves = (self.base - points) @ self._is_beyond
        exponents = self._log_shares + moves @ self._table.T
        top = exponents.max(axis=1)
        sample = top + np.log(
            np.exp(np.maximum(exponents - top[:, None], _NEGLIGIBLE_EXPONENT)).sum(axis=1)
        )
        mass = self.n * np.log1p(np.expm1(moves) @ self._atoms)
        return self._height + sample - mass + _ROUNDING * (1 + np.abs(mass) + abs(self._height))

    def bends(self, low: Floats, high: Floats) -> Floats:
        """For each box and gap, the rule's bound on minus the second derivative."""
        return self.n * self._shares_beyond(low) * (1 - self._shares_beyond(high))

    def least_variances(self, low: Floats, high: Floats) -> Floats:
        """For each box and gap, the amount by which the rule may lower its bend."""
        beyond = self._table @ self._is_beyond.T
        exponents = self._log_shares + (self.base - (low + high) / 2) @ beyond.T
        exponents -= exponents.max(axis=1, keepdims=True)
        weights = np.exp(exponents)
        centred = beyond - (weights @ beyond / weights.sum(axis=1, keepdims=True))[:, None]
        swings = np.einsum("bag,bg->ba", np.abs(centred), (high - low) / 2)
        shares = np.exp(exponents - swings) / np.exp(exponents + swings).sum(axis=1, keepdims=True)
        first, second = (np.einsum("ba,bag->bg", shares, x) for x in (centred, centred**2))
        return np.nan_to_num(second - first**2 / shares.sum(axis=1, keepdims=True))

    def _shares_beyond(self, points: Floats) -> Floats:
        atoms = np.exp(-points @ self._is_beyond)
        return atoms @ self._is_beyond.T / atoms.sum(axis=-1, keepdims=True)

    def pairings(self) -> list[list[int]]:
        """No pairs, and the gaps at which two atoms are near to merging or parting."""
        shares, table = np.exp(self._log_shares), self._table
        ratios = shares @ np.diff(table) ** 2 / (shares @ (table[:, 1:] + table[:, :-1]))
        near = (ratios > _NEARLY_CRITICAL) & (ratios < 1 / _NEARLY_CRITICAL)
        pairs: list[int] = []
        for gap in sorted(np.flatnonzero(near).tolist(), key=lambda gap: abs(ratios[gap] - 1)):
            if gap - 1 not in pairs and gap + 1 not in pairs:
                pairs.append(gap)
        return [[], sorted(pairs)] if pairs else [[]]


def _region(profile: Profile, home: _Landscape, pairs: list[int]) -> Floats | None:
    """The lowest and highest corner of a large concave region, on the grid of the tree's boxes."""

    def around(reach: Floats) -> Floats:
        return np.array([np.maximum(home.base - reach, 0), home.base + reach])

    def passes(reach: Floats) -> bool:
        return is_concave(profile, _exact(around(_REGION_ROOM * reach)), pairs)

    reach = 1 / np.sqrt(home.bends(home.base, home.base))  # one standard deviation
    while not passes(reach):
        reach /= 2
        if (reach / home.widest).min() < 2.0 ** (4 - MAX_HALVINGS):
            return None
    for gap in [*pairs, *range(len(reach)), *pairs]:
        wider = reach * np.where(np.arange(len(reach)) == gap, 2, 1)
        reach = wider if passes(wider) else reach
    cell = home.widest * 2 ** np.floor(np.log2(reach / home.widest / 2))
    low, high = around(reach) / cell
    return np.array([np.ceil(low), np.floor(high)]) * cell


def _exact(region: Floats) -> list[Interval]:
    return [
        (fmpq(*start.as_integer_ratio()), fmpq(*end.as_integer_ratio()))
        for start, end in region.T.tolist()
    ]


def _tree(landscape: _Landscape, region: Floats | None, steps: int, deadline: float) -> str | None:
    """Halve boxes, a generation at a time, until each is below the claim or inside the region."""
    size = len(landscape.widest)
    is_high = np.array(list(product([False, True], repeat=size)))  # by corner, then gap
    faces = np.array([np.flatnonzero(~column) for column in is_high.T])  # each gap's low corners
    opposite = np.array([np.flatnonzero(column) for column in is_high.T])
    low, high = np.zeros((1, size)), landscape.widest[None]
    heights = landscape.heights(is_high * landscape.widest)[None]
    tree = ""
    while len(low):
        steps += len(low)
        if steps > MAX_STEPS or clock() + steps * _CHECKING_SECONDS_PER_STEP > deadline:
            return None
        errors = _errors(landscape, low, high, -heights.max(axis=1))
        letters = (ord("0") + errors.argmax(axis=1)).astype(np.uint8)
        letters[heights.max(axis=1) + _ROOM * errors.sum(axis=1) < 0] = ord(BELOW)
        if region is not None:
            letters[((region[0] <= low) & (high <= region[1])).all(axis=1)] = ord(INSIDE)
        tree += letters.tobytes().decode()
        is_open = letters < ord("0") + size
        low, high, heights, gap = (
            part[is_open] for part in (low, high, heights, letters - ord("0"))
        )
        if ((high - low) / landscape.widest <= 2.0**-MAX_HALVINGS).any():
            return None

        is_cut = np.arange(size) == gap[:, None]
        cut_low, cut_high = (np.where(is_cut, (low + high) / 2, end) for end in (low, high))
        points = np.where(is_high[faces[gap]], high[:, None], cut_low[:, None]).reshape(-1, size)
        on_cut = _in_batches(landscape.heights, points)
        lower, upper = heights.copy(), heights.copy()
        np.put_along_axis(lower, opposite[gap], on_cut.reshape(faces[gap].shape), axis=1)
        np.put_along_axis(upper, faces[gap], on_cut.reshape(faces[gap].shape), axis=1)
        low, high = _interleaved(low, cut_low), _interleaved(cut_high, high)
        heights = _interleaved(lower, upper)
    return tree


def _errors(landscape: _Landscape, low: Floats, high: Floats, depth: Floats) -> Floats:
    """Each gap's share of what the ceiling adds to the highest corner, `depth` below the claim."""
    bends, factors = landscape.bends(low, high), (high - low) ** 2 / 8
    total = (bends * factors).sum(axis=1)
    is_flat = (total < _SMALL_ERROR) & (total > _WORTH_THE_VARIANCES * depth)
    variances = _in_batches(landscape.least_variances, low[is_flat], high[is_flat])
    bends[is_flat] = np.maximum(bends[is_flat] - variances, _LEAST_BEND * bends[is_flat])
    return bends * factors


def _in_batches(function: Callable[..., Floats], *arrays: Floats) -> Floats:
    """The function of the arrays, a few rows at a time to save memory."""
    starts = range(0, len(arrays[0]) + 1, _BATCH)
    return np.concatenate([function(*(a[at : at + _BATCH] for a in arrays)) for at in starts])


def _interleaved(first: Floats, second: Floats) -> Floats:
    return np.stack([first, second], axis=1).reshape(-1, first.shape[1])
