"""Nodes, and the facts that shrink their boxes (docs/proofs/blocks.md)."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .interval import Array, Interval

PADDING, LEVEL, WINDOW, CONTINUUM, TAIL = range(5)
# A block's numbers. ATOM holds each of its atoms: a window's edges, or a tail's [0, t].
MASS, SPREAD, ATOM, Z1, Z2, Z3, Z4, SHARE = range(8)
COLUMNS = 8
ROUNDS = 4
BISECTIONS = 14

Layout = tuple[tuple[int, int], ...]  # each block's kind and atoms, with 0 atoms if not counted


class Node(NamedTuple):
    layout: Layout
    box: Interval  # blocks by COLUMNS; true of every maximiser in the node


@dataclass
class Batch:
    """Nodes as the rows of arrays, padded with blocks of mass 0."""

    kinds: Array
    counts: Array
    box: Interval

    @staticmethod
    def of(nodes: Sequence[Node]) -> "Batch":
        width = max(len(node.layout) for node in nodes)
        layouts = np.array([x.layout + ((PADDING, 0),) * (width - len(x.layout)) for x in nodes])
        lo, hi = np.zeros((2, len(nodes), width, COLUMNS))
        for row, (layout, box) in enumerate(nodes):
            lo[row, : len(layout)], hi[row, : len(layout)] = box.lo, box.hi
        return Batch(layouts[..., 0], layouts[..., 1], Interval(lo, hi))


def at_most(x: Interval, bound: Interval) -> None:
    np.fmin(x.hi, bound.hi, out=x.hi)


def at_least(x: Interval, bound: Interval) -> None:
    np.fmax(x.lo, bound.lo, out=x.lo)


def within(x: Interval, bound: Interval) -> None:
    at_least(x, bound)
    at_most(x, bound)


def deviations(window: Interval, count: Array) -> tuple[Interval, Interval]:
    """Positive points alpha and beta, with every deviation in [-beta, alpha] (Lemma 10.2)."""
    ratio = window[..., ATOM] * count / window[..., MASS]
    root = (window[..., SPREAD] * (count - 1) / count).sqrt()
    alpha, beta = (np.fmin(x.hi, root.hi) for x in (ratio - 1, 1 - ratio))
    return Interval(np.maximum(alpha, 2.0**-100)), Interval(np.maximum(beta, 2.0**-100))


def _fit_windows(window: Interval, count: Array) -> None:
    """Lemma 10.3."""
    alpha, beta = deviations(window, count)
    u, v = window[:, ATOM].bottom, window[:, ATOM].top
    at_most(window[:, SPREAD], alpha * beta * count)
    at_most(window[:, SPREAD], (v - u).square() * count / (4 * u * v))


def _fit_room(tail: Interval, room: Array) -> None:
    """Lemmas 6.4 and 6.5."""
    s, t, z1, z2, z3 = (tail[:, column] for column in (MASS, ATOM, Z1, Z2, Z3))
    at_most(s, t * room)
    at_least(z1, (1 / Interval(room)).where(s.lo > 0))
    h = (z1 * room - 1).positive_part().top
    at_most(z2, h * z3)
    at_least(z3, (z2 / h).where(z2.lo > 0))
    at_least(z1, ((1 + z2 / z3.top) / room).where(z2.lo > 0))


def _excluded(y: Any, z1: Any, z2: Any, z3: Any, z4: Any, positive: Any) -> Array:
    """Whether every share is below y (Lemma 7), in floats to search or intervals to conclude."""
    d, variance = y - z1, z1 * z2
    e, p = d - z2, d * (y - z3) - z2 * y
    return np.asarray(
        positive(y * y - z1)
        | positive(d) & positive(y * d * d - variance)
        | positive(e) & positive(y * y * e * e - variance * z3)
        | positive(d) & positive(p) & positive(y * p * p - variance * z3 * z4)
    )


def _fit_tails(tail: Interval) -> None:
    s, _, t, z1, z2, z3, z4, share = (tail[:, column] for column in range(COLUMNS))
    # Lemma 8.
    k = np.floor(1 / np.clip(z1.hi, 1e-6, 1))
    above = z1 * (k + 1) - 1
    g = (above / k).sqrt()
    variance = k * (1 + g) * (1 - k * g) * g.square() / (k + 1) ** 2
    at_least(z2, (variance / z1).where((above.lo > 0) & ((z1 * k).hi < 1)))
    # Lemma 7.
    at_most(share, t / s.bottom)
    lo, hi = z1.lo, share.hi
    for _ in range(BISECTIONS):
        middle = (lo + hi) / 2
        out = _excluded(middle, z1.hi, z2.hi, z3.hi, z4.hi, lambda x: x > 0)
        lo, hi = np.where(out, lo, middle), np.where(out, middle, hi)
    y = Interval(hi * (1 + 2.0**-30))
    proved = _excluded(y, z1.top, z2.top, z3.top, z4.top, lambda x: x.lo > 0)
    at_most(share, y.where(proved & (y.lo > 0)))
    tau = share.top
    at_most(t, tau * s)
    # Lemmas 6.2 and 6.3.
    at_most(tail[:, Z1:SHARE], tau[:, None] - tail[:, [Z2, Z1, Z4, Z3]])
    gap = (tau - z1).top
    at_most(z2, gap * (tau - z3) / tau)
    at_most(z3, tau - z2 * tau / gap)
    at_most(s, t / (z1 + z2).bottom)


class Facts:
    """What is true of every maximiser of a profile, in the class with this `max_support`."""

    def __init__(self, profile: Sequence[int], max_support: int | None) -> None:
        self.profile, self.max_support, self.n = profile, max_support, sum(profile)
        self.largest_counts = np.cumsum([0, *profile])
        repeats = sum(a * (a - 1) for a in profile)
        self.collisions = Interval.of(Fraction(self.n * repeats, self.n - 1))

    def room(self, layout: Layout) -> float:
        return (self.max_support or np.inf) - sum(count for _, count in layout)

    def _order(self, batch: Batch) -> None:
        """The atoms descend, Lemma 3 caps them, and the masses sum to n."""
        box, counts, width = batch.box, batch.counts, batch.counts.shape[1]
        mass, atom = box[..., MASS], box[..., ATOM]
        counted, tail = counts > 0, batch.kinds == TAIL
        at_most(atom, Interval(self.profile[0]))
        at_most(mass, Interval(self.profile.count(1)).where(batch.kinds == CONTINUUM, self.n))
        taken = np.minimum(counts.cumsum(1) + tail, len(self.profile))
        cap = self.largest_counts[taken] - mass.bottom @ np.tri(width, k=-1).T
        at_most(mass, cap.where(counted))
        at_most(atom, cap.where(tail))
        mean = (mass / counts).meet(atom).where(counted)
        at_most(atom[:, 1:], Interval(np.fmin.accumulate(mean.hi, 1)[:, :-1]))
        reached = ((box[..., Z1] + box[..., Z2]) * mass).where(tail, mean).lo
        later = np.fmax.accumulate(reached[:, ::-1], 1)[:, ::-1]
        at_least(atom[:, :-1], Interval(later[:, 1:]).where(counted[:, :-1]))
        within(atom, mean.where(batch.kinds == LEVEL))
        within(mass, (atom * counts).where(counted))
        within(mass, self.n - mass @ (1 - np.eye(width)))

    def _collide(self, batch: Batch) -> None:
        """Lemma 4."""
        box, counts, tail = batch.box, batch.counts, batch.kinds == TAIL
        mass, z1 = box[..., MASS], box[..., Z1]
        rate = ((1 + box[..., SPREAD] / counts) / counts).where(counts > 0, z1.where(tail, 0)).top
        squares = mass.square().top
        needed = self.collisions - (rate * squares) @ (1 - np.eye(counts.shape[1]))
        at_least(mass, (needed / rate).sqrt())
        at_least(z1, (needed / squares).where(tail))

    def shrink(self, nodes: Sequence[Node]) -> list[Node | None]:
        """The nodes with tighter boxes, or None for those that have no maximiser."""
        if not nodes:
            return []
        batch = Batch.of(nodes)
        box, windows, tails = batch.box, batch.kinds == WINDOW, batch.kinds == TAIL
        for _ in range(ROUNDS):
            self._order(batch)
            self._collide(batch)
            if windows.any():
                _fit_windows(part := box[windows], batch.counts[windows])
                box[windows] = part
            if tails.any():
                part = box[tails]
                if self.max_support:
                    _fit_room(part, self.max_support - batch.counts.sum(1)[tails.any(1)])
                _fit_tails(part)
                box[tails] = part
        self._order(batch)
        empty = np.asarray((box.lo > box.hi).any((1, 2)))
        return [
            None if empty[row] else Node(layout, box[row, : len(layout)])
            for row, (layout, _) in enumerate(nodes)
        ]
