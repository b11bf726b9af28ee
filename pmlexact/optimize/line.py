"""The best number of atoms for the last level of a shape."""

import math
from collections.abc import Callable

from pmlexact.optimize.blocks import Block, Problem, Start
from pmlexact.optimize.fit import Fit

GROWTH = 8
NEARLY_CONTINUOUS = 1e-2  # a level's sum of squared means: twice its expected number of repeats


def scan_last_level(
    problem: Problem,
    start: Start,
    fit: Callable[[Start], Fit],
    shortfall: Callable[[Fit], float],
    thorough: bool,
) -> None:
    """Call `fit` with different counts for the last level, until one is a peak or none can win.

    `shortfall` says how far a fit is behind the best one known. If the first fit leaves the
    family, a `thorough` scan tries again with many more atoms and with many fewer.
    """
    room = problem.room(start.blocks[:-1])
    fits: dict[int, Fit] = {}
    tried, atoms, best, template = {0, room + 1}, start.blocks[-1].atoms, 0, start
    others = {min(3 * atoms, room), atoms // 3} - {0, atoms} if thorough else set()
    second_chances = iter(sorted(others, reverse=True))
    while True:
        tried.add(atoms)
        *head, last = template.blocks
        resized = problem.admit([*head, Block(last.mass / atoms, atoms)], template.continuous)
        if resized and resized.shape == ((*start.family[0], atoms), start.family[1]):
            result = fit(resized)
            # A fit that lost a block has left this family, and says nothing about it.
            if result.point.family == start.family:
                fits[atoms] = result
                if not best or result.beats(fits[best]):
                    best, template = atoms, result.point
        if not best:
            if (atoms := next(second_chances, 0)) == 0:
                return
            continue
        below, above = max(k for k in tried if k < best), min(k for k in tried if k > best)
        if above - below == 2:
            return
        target, gain = _parabola(fits, best)
        trusted = target > best / 1.5  # towards few atoms the likelihood is far from a parabola
        if trusted and gain < shortfall(fits[best]) / 8:
            return
        *head, last = template.blocks
        if target > 1e9 * best and last.mass * last.mean < NEARLY_CONTINUOUS:
            if limit := problem.admit(head, template.continuous + last.mass):
                fit(limit)
            return
        atoms = _next_count(below, best, above, min(target, room, GROWTH * best))


def _parabola(fits: dict[int, Fit], best: int) -> tuple[float, float]:
    """The predicted best count and its gain. The likelihood is nearly quadratic in 1/count."""
    nearest = sorted(fits, key=lambda atoms: abs(atoms - best))[1:3]
    if len(nearest) < 2:
        stride = math.copysign(1 + best // 8, best - nearest[0]) if nearest else best / 20
        return best + stride, math.inf
    offsets = [(best - atoms) / atoms for atoms in nearest]
    slopes = [fits[k].lead(fits[best]) / u for k, u in zip(nearest, offsets, strict=True)]
    bend = (slopes[1] - slopes[0]) / (offsets[1] - offsets[0])
    slope = slopes[0] - bend * offsets[0]
    if bend >= 0:
        return (best / 2 if slope > 0 else math.inf), math.inf
    offset = max(-slope / (2 * bend), -1 + 1e-15)
    return best / (1 + offset), offset * (slope + bend * offset)


def _next_count(below: int, best: int, above: int, target: float) -> int:
    """An untried count between `below` and `above`, at the target if that is possible."""
    atoms = round(target)
    if atoms <= below:
        atoms = (below + best + 1) // 2
    elif atoms >= above:
        atoms = (best + above) // 2
    if atoms != best:
        return atoms
    return best + 1 if best - below == 1 or (target >= best and above - best > 1) else best - 1
