"""Where the search starts, and the shapes that neighbour a given one."""

import math
from collections import Counter
from collections.abc import Iterator

from pmlexact.optimize.fit import Block, Start, merged

Proposal = tuple[list[Block], float]


def groupings(parts: tuple[int, ...]) -> list[list[Block]]:
    """The counts seen as one level, two, ..., by Ward's clustering of their square roots."""
    groups = [Block(float(part), atoms) for part, atoms in Counter(parts).items()]
    found = [groups]
    while len(groups) > 1:
        at = min(range(len(groups) - 1), key=lambda i: _merging_loss(groups[i], groups[i + 1]))
        groups = [*groups[:at], merged(*groups[at : at + 2]), *groups[at + 2 :]]
        found.append(groups)
    return found[::-1]


def with_unseen(seen: Block) -> Block:
    """The level of the same mass that is expected to show about this many symbols."""
    mean = seen.mean
    for _ in range(10):
        mean = -seen.mean * math.expm1(-mean)
    atoms = round(seen.mass / mean)
    return Block(seen.mass / atoms, atoms)


def _merging_loss(upper: Block, lower: Block) -> float:
    gap = math.sqrt(upper.mean) - math.sqrt(lower.mean)
    return gap**2 * upper.atoms * lower.atoms / (upper.atoms + lower.atoms)


def neighbours(start: Start, symbols: int, thorough: bool) -> Iterator[Proposal]:
    """Nearby shapes. The number of atoms in the last level is left to a line search."""
    blocks, dust = list(start.blocks), start.dust
    for at, block in enumerate(blocks):
        before, after = blocks[:at], blocks[at + 1 :]
        for upper_atoms in _split_sizes(block.atoms, min(block.atoms, symbols), thorough):
            yield [*before, *_split(block, upper_atoms), *after], dust
        if not after:
            continue
        lower = after[0]
        yield [*before, merged(block, lower), *after[1:]], dust
        for step in _steps(min(block.atoms, lower.atoms)):
            for moved in (step, -step):
                pair = _resized(block, moved), _resized(lower, -moved)
                yield [*before, *pair, *after[1:]], dust
        for other in range(at + 2, len(blocks)):
            for moved in (1, -1):
                changed = [*before, _resized(block, moved), *after]
                changed[other] = _resized(blocks[other], -moved)
                yield changed, dust

    *head, last = blocks
    small = min(last.mean, 1.0) / 2
    yield [*blocks, Block(small, 1)], dust
    if dust:
        yield blocks, 0.0
        yield [*blocks, Block(small, math.ceil(dust / small))], 0.0
        yield [*head, Block(last.mean, last.atoms + math.ceil(dust / last.mean))], 0.0
    else:
        yield blocks, small
        yield head, last.mass
        yield [*head, Block(last.mean * 1.5, last.atoms // 2)], last.mass / 4


def _split_sizes(atoms: int, seen: int, thorough: bool) -> list[int]:
    sizes = {1, atoms - 1} | ({2, seen // 4, seen // 2} if thorough else set())
    return sorted(size for size in sizes if 0 < size < atoms)


def _split(block: Block, upper_atoms: int) -> tuple[Block, Block]:
    """Two levels with the same mass, about one standard deviation of a count apart."""
    lower_atoms = block.atoms - upper_atoms
    gap = min(math.sqrt(block.mean), 0.7 * block.mean * block.atoms / upper_atoms)
    return (
        Block(block.mean + gap * lower_atoms / block.atoms, upper_atoms),
        Block(block.mean - gap * upper_atoms / block.atoms, lower_atoms),
    )


def _steps(atoms: int) -> Iterator[int]:
    step = 1
    while step <= atoms:
        yield step
        step *= 3


def _resized(block: Block, change: int) -> Block:
    return Block(block.mean, block.atoms + change)
