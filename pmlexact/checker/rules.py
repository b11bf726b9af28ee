"""What each step fits, what it asks, and its children (docs/certificates.md, "Steps").

A rule reads a node that has been shrunk. It gives the boxes of blocks.md, "The boxes of children",
and None for a child that is empty. Conditions are only named here, and tested later in batches.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import Any, NamedTuple

import numpy as np

from .boxes import (
    ATOM,
    COLUMNS,
    CONTINUUM,
    LEVEL,
    MASS,
    SHARE,
    SPREAD,
    TAIL,
    WINDOW,
    Z1,
    Z2,
    Facts,
    Node,
    at_least,
    within,
)
from .interval import Interval
from .reading import Step

MAX_BLOCKS = 14
NEGATIVE, POSITIVE, FALLING, RISING, CONCAVE, CONVEX = -1, 1, -2, 2, -3, 3

Children = list[Node | None]
Block = tuple[int, int, Interval]  # its kind, its count of atoms, and bounds on each of them
enclose = lru_cache(maxsize=4096)(Interval.of)


class Condition(NamedTuple):
    test: str  # a method of `Conditions`
    shared: tuple[Any, ...] = ()  # arguments that a batch must have in common
    numbers: tuple[float, ...] = ()  # arguments that may differ within a batch


Outcome = tuple[list[Condition], Children]


class MisfitError(Exception):
    """The step does not fit its node's layout."""


def fits(condition: object) -> None:
    if not condition:
        raise MisfitError


def _kind(node: Node, i: int) -> int | None:
    return node.layout[i][0] if 0 <= i < len(node.layout) else None


def _tail(node: Node) -> int:
    fits(node.layout[-1][0] == TAIL)
    return len(node.layout) - 1


def _group(count: int, lo: Any, hi: Any) -> list[Block]:
    return [(WINDOW if count > 1 else LEVEL, count, Interval(lo, hi))] if count else []


def _replace(node: Node, start: int, stop: int, blocks: Sequence[Block]) -> Node:
    """The node with new blocks, which share the mass of the old ones from `start` to `stop`."""
    total = sum((node.box[i, MASS] for i in range(start + 1, stop)), node.box[start, MASS])
    new = Interval.zeros(len(blocks), COLUMNS)
    for j, (kind, count, atom) in enumerate(blocks):
        new[j, ATOM] = atom
        new.hi[j, SPREAD] = count**2 if kind == WINDOW else 0
        new.hi[j, Z1:] = kind == TAIL
    counts, mass = np.array([count for _, count, _ in blocks]), new[:, MASS]
    mass.hi[:] = total.hi
    within(mass, (new[:, ATOM] * counts).where(counts > 0))
    within(mass, total - mass @ (1 - np.eye(len(blocks))))
    layout = node.layout[:start] + tuple(block[:2] for block in blocks) + node.layout[stop:]
    return Node(layout, Interval.join([node.box[:start], new, node.box[stop:]], 0))


def _without(node: Node, i: int) -> Node | None:
    kept = [j for j, (kind, _) in enumerate(node.layout) if j < i or (j > i and kind == CONTINUUM)]
    if not kept or node.box.lo[i, MASS] > 0:
        return None
    return Node(tuple(node.layout[j] for j in kept), node.box[kept])


def _joining(node: Node, i: int) -> Node:
    count = node.layout[i][1] + node.layout[i + 1][1]
    return _replace(node, i, i + 2, [(LEVEL, count, node.box[i, ATOM].meet(node.box[i + 1, ATOM]))])


def halves(node: Node, i: int, column: int, theta: Interval) -> list[Node]:
    lower, upper = node.box.copy(), node.box.copy()
    lower.hi[i, column] = min(lower.hi[i, column], theta.hi)
    upper.lo[i, column] = max(upper.lo[i, column], theta.lo)
    return [Node(node.layout, lower), Node(node.layout, upper)]


class Rules:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        box = Interval.zeros(1, COLUMNS)
        box[0, MASS], box.hi[0, ATOM], box.hi[0, Z1:] = facts.n, facts.n, 1
        self.root = Node(((TAIL, 0),), box)

    def apply(self, node: Node, step: Step) -> Outcome:
        fits(sum(2 if kind == WINDOW else 1 for kind, _ in node.layout) <= MAX_BLOCKS)
        word: list[Any] = [step.letter, *step.arguments]
        match word:
            case ["B" | "E"]:
                return [Condition("bound")], []
            case ["S", i, theta]:
                fits(_kind(node, i))
                return [], [*halves(node, i, MASS, enclose(theta))]
            case ["Z", i, theta]:
                fits(1 <= i <= 4)
                return [], [*halves(node, _tail(node), Z1 + i - 1, enclose(theta))]
            case ["V", i, theta]:
                fits(_kind(node, i) == WINDOW)
                return [], [*halves(node, i, SPREAD, enclose(theta))]
            case ["P", theta]:
                return [], self.peel(node, enclose(theta))
            case ["N", i, theta, most]:
                return self.count(node, i, enclose(theta), most)
            case ["U", i]:
                return [], [self.unfold(node, i)]
            case ["L", sign, i]:
                fits(_kind(node, i) == WINDOW)
                level = _replace(node, i, i + 1, [(LEVEL, node.layout[i][1], node.box[i, ATOM])])
                flat = [None if node.box.lo[i, SPREAD] > 0 else level]
                return [Condition("stretch", (i,), (sign,))], flat if sign < 0 else []
            case ["G", *direction]:
                fits(len(direction) == len(node.layout))
                blocked = [_without(node, i) for i, d in enumerate(direction) if d < 0]
                return [Condition("gradient", (), tuple(direction))], blocked
            case ["M", sign, *atoms]:
                return self.merge(node, sign, atoms)
            case ["T", continuous, least, most, *pieces]:
                return self.collapse(node, continuous, least, most, pieces[::2], pieces[1::2])
            case ["D", i]:
                fits(_kind(node, i))
                return [Condition("small_atoms", ((*node.layout[:i], (CONTINUUM, 0)),))], []
            case ["F"]:
                return [], [self.few_atoms()]
        return [Condition({"C": "concave", "A": "algebra"}[step.letter], (node.layout,))], []

    def peel(self, node: Node, theta: Interval) -> Children:
        i = _tail(node)
        s, _, t, z1, z2, _, _, share = (node.box[i, column] for column in range(COLUMNS))
        lower, atom = halves(node, i, ATOM, theta)[0], _group(1, theta.lo, t.hi)
        if self.facts.room(node.layout) == 1:
            return [lower, _replace(node, i, i + 1, atom)]
        upper = _replace(node, i, i + 1, [*atom, (TAIL, 0, t)])
        rest, y = upper.box[-1:], Interval(np.fmax((theta / s.top).lo, 0), share.hi)
        at_least(rest[:, MASS], s * (1 - y))
        if y.hi < 1:  # Lemma 9
            left = 1 - y
            within(rest[:, Z1], (z1 - y.square()) / left.square())
            variance = z1 * z2 - y * (y - z1).square() / left
            within(rest[:, Z2], variance / (left * left.square() * rest[:, Z1]))
        return [lower, upper]

    def count(self, node: Node, i: int, theta: Interval, most: int) -> Outcome:
        window, room = _kind(node, i) == WINDOW, self.facts.room(node.layout)
        fits(node.layout[i][1] == most if window else _kind(node, i) == TAIL and room >= most)
        below, above = halves(node, i, ATOM, theta)
        lower, upper = below.box[i, ATOM], above.box[i, ATOM]
        children: Children = [below]
        for j in range(1, most + 1):
            if window and j == most:
                children.append(above)
            elif upper.lo > upper.hi:
                children.append(None)
            else:
                tail: list[Block] = [(TAIL, 0, lower)] if j < room else []
                rest = _group(most - j, lower.lo, lower.hi) if window else tail
                children.append(_replace(node, i, i + 1, _group(j, upper.lo, upper.hi) + rest))
        ceiling = Condition("light_tail", (), (float((theta * (most + 1)).lo),))
        return [ceiling] if not window and room > most else [], children

    def unfold(self, node: Node, i: int) -> Node:
        fits(_kind(node, i) == WINDOW)
        count, edges = node.layout[i][1], node.box[i, ATOM]
        mean = node.box[i, MASS] / count
        first, last = _group(1, mean.lo, edges.hi), _group(1, edges.lo, mean.hi)
        return _replace(node, i, i + 1, first + [(LEVEL, 1, edges)] * (count - 2) + last)

    def merge(self, node: Node, sign: int, atoms: list[int]) -> Outcome:
        fits(all(_kind(node, i) == LEVEL and node.layout[i][1] >= atoms.count(i) for i in atoms))
        children: Children
        if len(atoms) == 2:
            children = [_joining(node, atoms[0]) if sign < 0 else _without(node, atoms[1])]
        elif sign < 0:
            children = [_joining(node, atoms[0]), _without(node, atoms[2])]
        else:
            children = [_joining(node, atoms[1])]
        return [Condition("difference", tuple(atoms), (sign,))], children

    def collapse(
        self, node: Node, continuous: int, least: int, most: int, signs: list[int], ends: list[Any]
    ) -> Outcome:
        i, among_all = _tail(node), self.facts.max_support is None
        starts_low = among_all or signs[0] == NEGATIVE
        first = (NEGATIVE, FALLING, RISING, CONVEX) if starts_low else ()
        free = len(list(takewhile(lambda sign: sign in first[:2], signs)))
        later = list(dropwhile(lambda sign: sign in first, signs))
        middle = (POSITIVE, FALLING, RISING, CONCAVE) if most else (POSITIVE,)
        last = set(dropwhile(lambda sign: sign in middle, later))
        fits((among_all or not continuous) and last <= ({NEGATIVE} if most else set()))

        edges = [enclose(end) for end in [0, *ends]]
        conditions = [
            Condition("piece", (abs(sign),), (np.sign(sign), float(a.lo), float(b.hi)))
            for sign, a, b in zip(signs, edges, edges[1:], strict=False)
        ]
        conditions.append(Condition("pieces_cover_tail", (), (float(edges[-1].hi),)))
        implied = not among_all or 1 not in self.facts.profile or signs[0] in (NEGATIVE, RISING)
        if not continuous and not implied:
            conditions.append(Condition("no_continuous_mass"))
        room = self.facts.room(node.layout)
        if most:
            numbers = (continuous, least, most if most < room else np.inf)
            conditions.append(Condition("level_count", (), numbers))

        s, _, t, z1, z2 = (node.box[i, column] for column in range(Z2 + 1))
        floor, children = edges[free].lo, Children()
        rest: list[Block] = [(CONTINUUM, 0, Interval(0))] * continuous
        for count in range(least, most + 1):
            level, ceiling = list[Block](), t.hi
            if count:  # Lemma 15.3
                share = Interval((z1 + z2).lo, node.box.hi[i, SHARE])
                share = share.meet((z1 / Interval(count, count + 1)).sqrt())
                if share.lo > share.hi:
                    children += [None, None]
                    continue
                atom = (share * s).meet(Interval(floor, t.hi))
                level, ceiling = [(LEVEL, count, atom)], atom.hi
            with_lone = level + _group(1, floor, ceiling) + rest if count < room else []
            without_lone = level + rest
            children.append(_replace(node, i, i + 1, with_lone) if with_lone else None)
            if not (count == room or (count < room and free)):
                children.append(None)
            elif without_lone:
                children.append(_replace(node, i, i + 1, without_lone))
            else:
                children.append(_without(node, i))
        return conditions, children

    def few_atoms(self) -> Node:
        profile, most = self.facts.profile, self.facts.max_support or MAX_BLOCKS + 1
        if profile.count(1) <= 1:  # Lemma 5
            most = min(most, len(profile) + len(profile) // min(a for a in profile if a > 1))
        fits(most <= MAX_BLOCKS)
        return _replace(self.root, 0, 1, _group(1, 0, self.facts.n) * most)
