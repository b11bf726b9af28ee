"""Where a search starts, and the shapes that neighbour a given one."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from pmlexact.optimize.blocks import Block, Start, merged

Proposal = tuple[list[Block], float]
"""Levels in any order, and continuous mass."""

_UNSEEN_ROUNDS = 10  # enough for a start, and still finite if every symbol is a singleton
_WIDEST_SPLIT = 0.7  # of its mean, the most that the lower half of a split level may lose


def groupings(parts: tuple[int, ...]) -> list[list[Block]]:
    """The counts seen as one level, two, ..., by Ward's clustering of their square roots."""
    groups = [Block(float(part), atoms) for part, atoms in Counter(parts).items()]
    found = [groups]
    while len(groups) > 1:
        at = min(range(len(groups) - 1), key=lambda i: _merging_loss(groups[i], groups[i + 1]))
        groups = [*groups[:at], merged(*groups[at : at + 2]), *groups[at + 2 :]]
        found.append(groups)
    return found[::-1]


def _merging_loss(upper: Block, lower: Block) -> float:
    gap = math.sqrt(upper.mean) - math.sqrt(lower.mean)
    return gap**2 * upper.atoms * lower.atoms / (upper.atoms + lower.atoms)


def grouped(blocks: Iterable[Block], width: float) -> list[Block]:
    """The blocks, joined into levels that each span at most `width` in the root of the mean."""
    runs: list[list[Block]] = []
    for block in sorted(blocks, reverse=True):
        if not runs or math.sqrt(runs[-1][0].mean) - math.sqrt(block.mean) > width:
            runs.append([])
        runs[-1].append(block)
    return [merged(*run) for run in runs]


def with_unseen(seen: Block) -> Block:
    """The level of the same mass that is expected to show about this many symbols."""
    mean = seen.mean
    for _ in range(_UNSEEN_ROUNDS):
        mean = -seen.mean * math.expm1(-mean)
    atoms = round(seen.mass / mean)
    return Block(seen.mass / atoms, atoms)


def neighbours(start: Start, symbols: int, thorough: bool) -> Iterator[Proposal]:
    """Nearby shapes. The number of atoms in the last level is left to a line search."""
    blocks = start.blocks
    for at, block in enumerate(blocks):
        seen = min(block.atoms, symbols)
        yield from splits(start, at, {2, seen // 4, seen // 2} if thorough else set())
        if at + 1 == len(blocks):
            continue
        yield _joined(start, at)
        step = 1
        while step <= min(block.atoms, blocks[at + 1].atoms):
            yield from _exchanges(start, at, at + 1, step)
            step *= 3
        for other in range(at + 2, len(blocks)):
            yield from _exchanges(start, at, other, 1)
    yield from _endings(start)


def transfers(start: Start, at: int, atoms: int) -> Iterator[Proposal]:
    """Atoms moved across the lower edge of one level, and a single one across the next as well."""
    yield from _exchanges(start, at, at + 1, atoms)
    if atoms == 1 and at + 1 < len(start.blocks):
        yield from _exchanges(start, at, at + 2, 1)


def regroupings(start: Start, at: int, symbols: int) -> Iterator[Proposal]:
    """One level split, joined to the next, or shared between its neighbours."""
    blocks, last = list(start.blocks), len(start.blocks) - 1
    if at < last:
        yield _joined(start, at)
    if 0 < at < last and blocks[at].atoms > 1:
        upper, (mean, atoms), lower = blocks[at - 1 : at + 2]
        halves = merged(upper, Block(mean, atoms // 2)), merged(lower, Block(mean, -(-atoms // 2)))
        yield [*blocks[: at - 1], *halves, *blocks[at + 2 :]], start.continuous
    seen = min(blocks[at].atoms, symbols)
    yield from splits(start, at, {seen // 8, seen // 2})
    if at == last:
        yield from _endings(start)


def resizings(start: Start) -> Iterator[Proposal]:
    """The last level's mass on far fewer atoms or far more; that level dropped; an atom added."""
    *head, last = start.blocks
    for atoms in sorted({1, last.atoms // 3, 3 * last.atoms} - {0, last.atoms}):
        yield [*head, Block(last.mass / atoms, atoms)], start.continuous
    yield head, start.continuous
    yield [*start.blocks, Block(_small_mean(last), 1)], start.continuous


def _small_mean(last: Block) -> float:
    return min(last.mean, 1.0) / 2


def _joined(start: Start, at: int) -> Proposal:
    blocks = start.blocks
    return [*blocks[:at], merged(*blocks[at : at + 2]), *blocks[at + 2 :]], start.continuous


def _exchanges(start: Start, at: int, other: int, step: int) -> Iterator[Proposal]:
    """Atoms moved each way between two levels. Past the last level, they are made or lost."""
    for moved in (step, -step):
        changes = {at: moved, other: -moved}
        blocks = [Block(b.mean, b.atoms + changes.get(i, 0)) for i, b in enumerate(start.blocks)]
        if all(block.atoms >= 0 for block in blocks):
            yield blocks, start.continuous


def splits(start: Start, at: int, more_sizes: set[int]) -> Iterator[Proposal]:
    """One level as two with the same mass, about one standard deviation of a count apart.

    The upper has one atom, all but one, or one of `more_sizes`.
    """
    mean, atoms = start.blocks[at]
    for upper in sorted(size for size in {1, atoms - 1} | more_sizes if 0 < size < atoms):
        gap = min(math.sqrt(mean), _WIDEST_SPLIT * mean * atoms / upper)
        lower = atoms - upper
        halves = Block(mean + gap * lower / atoms, upper), Block(mean - gap * upper / atoms, lower)
        yield [*start.blocks[:at], *halves, *start.blocks[at + 1 :]], start.continuous


def _endings(start: Start) -> Iterator[Proposal]:
    """A small atom added, and trades between the last level and continuous mass."""
    blocks, continuous = list(start.blocks), start.continuous
    *head, last = blocks
    small = _small_mean(last)
    yield [*blocks, Block(small, 1)], continuous
    if continuous:
        yield blocks, 0.0
        yield [*blocks, Block(small, math.ceil(continuous / small))], 0.0
        yield [*head, Block(last.mean, last.atoms + math.ceil(continuous / last.mean))], 0.0
    else:
        yield blocks, small
        yield head, last.mass
        yield [*head, Block(last.mean * 1.5, last.atoms // 2)], last.mass / 4
