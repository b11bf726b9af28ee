"""Seeded points, true optima, and random nodes around them."""

import math
import os
import random
from functools import cache
from typing import NamedTuple

from pmlexact import Profile, atlas, optimize
from pmlexact.proof.kernel import node as nodes
from pmlexact.proof.kernel.bounds import Bounds
from pmlexact.proof.kernel.node import CONTINUOUS, TAIL, Node
from tests.proof import model
from tests.proof.model import Block, mp

PROFILES = ["2", "1,1", "2,1", "2,1,1", "4,2,1", "3,2,1^4", "4,3,2,2,1^3", "13,1", "2,1^12"]
PROFILES += ["6,3,1,1", "2^4,1", "9,5,4,1,1"]
WIDTHS = [0, 0, 1e-9, 1e-4, 1e-2, 0.1, 0.5, 3]
LEVEL, WINDOW = "level", "window"
FIRST_SEED = int(os.environ.get("PMLEXACT_TEST_SEED", "0"))  # for a hunt with other draws


class Case(NamedTuple):
    profile: Profile
    blocks: list[Block]
    node: Node

    @property
    def bounds(self):
        return bounds_of(self.profile)


def draws(count):
    return (random.Random(FIRST_SEED + seed) for seed in range(count))


def bounds_of(profile):
    return Bounds(tuple(profile.counts))


@cache
def optimum(profile, limit):
    """The true optimum, from the atlas or else from the optimiser."""
    known = atlas.lookup(profile, limit)
    if known is None or known.status != "proven":
        return optimize.refine(profile, optimize.search(profile, limit))
    return known.distribution


@cache
def optimal_point(profile, limit):
    return model.sizes(optimum(profile, limit), profile.n)


def around(rng, x, width):
    """An interval with x at an end or inside."""
    low, high = math.nextafter(float(x), -1), math.nextafter(float(x), math.inf)
    share = rng.choice([0, 0.3, 0.5, 1])
    return [max(low - width * share, 0.0), high + width * (1 - share)]


def window_around(rng, block, mass, widths=WIDTHS):
    """The row of a window with these atoms, whose mass is in the given interval."""
    width = rng.choice(widths)
    spread = around(rng, block.spread, width * rng.choice([0.1, float(block.spread)]))
    smallest = around(rng, block.atoms[-1], 0)[0] / (1 + rng.choice(widths))
    largest = around(rng, block.atoms[0], 0)[1] * (1 + rng.choice(widths))
    low = max(mass[0], smallest)  # the kernel divides by it
    return nodes.Block(len(block.atoms), low, mass[1], *spread, smallest, largest)


def node_around(rng, n, kinds, blocks, widths=WIDTHS):
    """Each kind is LEVEL, WINDOW, CONTINUOUS or TAIL. An empty level has one atom."""
    width, rows, tail = rng.choice(widths), [], []
    for kind, block in zip(kinds, blocks, strict=True):
        low, high = around(rng, block.mass, width * rng.randint(0, 2))
        mass = low, min(high, n + 0.5)
        if kind == WINDOW:
            rows.append(window_around(rng, block, mass, widths))
        else:
            rows.append(nodes.Block(len(block.atoms) or 1 if kind == LEVEL else kind, *mass))
    if kinds[-1] == TAIL:
        atoms = blocks[-1].atoms
        largest = float(max(atoms, default=0)) * rng.choice([1.0001, 1.3])
        tau = min(largest / float(blocks[-1].mass), 1.0) if atoms else rng.choice([0.0, 1.0])
        tail = [around(rng, z, rng.choice(widths) * tau) for z in model.stieltjes(blocks[-1])]
        tail.append([tau, largest or rng.choice([0, 0.3, 1])])
    return Node.of(rows, tail)


def window_atoms(rng, top):
    """Descending atoms. Those on two sizes reach the bounds on a window's moments."""
    count, depth = rng.choice([2, 2, 3, 4, 7]), rng.choice([0, 1e-4, 0.05, 0.3, 0.3, 0.8])
    high = rng.randint(1, count - 1)
    drops = [0] * high + [1] * (count - high)
    if rng.random() < 0.4:
        drops = sorted(rng.random() for _ in drops)
    return [top * (1 - mp.mpf(depth * drop)) for drop in drops]


def random_case(rng, endings=(TAIL, TAIL, CONTINUOUS, None), kinds=None, widths=WIDTHS):
    """A profile, a point with total mass n, and a node that has it. `kinds` precede the ending."""
    profile, ending = Profile.parse(rng.choice(PROFILES)), rng.choice(endings)
    if kinds is None:
        kinds = rng.choices([LEVEL, LEVEL, WINDOW], k=rng.randint(ending != TAIL, 3))
    weights = sorted((rng.randint(1, 60) for _ in range(len(kinds) + 4)), reverse=True)
    blocks, top = [], mp.inf
    for kind, weight in zip(kinds, weights, strict=False):
        top = min(top, mp.mpf(weight))
        atoms = window_atoms(rng, top) if kind == WINDOW else [top] * rng.choice([1, 1, 2, 5])
        blocks.append(Block(atoms))
        top = atoms[-1]
    if ending is not None:
        sizes = weights[len(kinds) :][: rng.randint(0, 4)] if ending == TAIL else []
        atoms = [min(top, mp.mpf(size)) for size in sizes for _ in range(rng.randint(0, 3))]
        blocks.append(Block(atoms, mp.mpf(rng.choice([0, 0, 9, 200] if atoms else [9]))))
        kinds = [*kinds, ending]
    total = model.joined(blocks).mass
    blocks = [block.with_mass(block.mass * profile.n / total) for block in blocks]
    return Case(profile, blocks, node_around(rng, profile.n, kinds, blocks, widths))


def node_with_optimum(rng, profile, limit, widths=WIDTHS):
    """A node that holds the true optimum, in any of the layouts that the rules can make."""
    atoms, continuous = optimal_point(profile, limit)
    room, ends_in_tail = limit or math.inf, rng.random() < 0.45
    kinds, blocks = [], []
    while atoms and not (ends_in_tail and (len(kinds) > 3 or rng.random() < 0.4)):
        equal, is_late = atoms.count(atoms[0]), len(kinds) > 3
        if len(atoms) > 1 and not is_late and rng.random() < 0.3:
            kind, count = WINDOW, rng.randint(2, min(len(atoms), 20))
        else:
            kind, count = LEVEL, equal if is_late else rng.choice([1, equal, rng.randint(1, equal)])
        kinds, blocks = [*kinds, kind], [*blocks, Block(atoms[:count])]
        atoms, room = atoms[count:], room - count
    if ends_in_tail and room:
        kinds, blocks = [*kinds, TAIL], [*blocks, Block(atoms, continuous)]
        return node_around(rng, profile.n, kinds, blocks, widths)
    empty = min(rng.choice([0, 0, 1, 2]), room)
    kinds, blocks = kinds + [LEVEL] * empty, blocks + [Block([])] * empty
    if continuous or (limit is None and rng.random() < 0.4):
        kinds, blocks = [*kinds, CONTINUOUS], [*blocks, Block([], continuous)]
    return node_around(rng, profile.n, kinds, blocks, widths)
