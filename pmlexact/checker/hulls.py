"""Hulls of the blocks' factors, and the price of mass (docs/proofs/enclosures.md).

The axes of a hull are the nodes of a batch, the corners, and the components.
"""

from fractions import Fraction
from functools import cache, reduce
from itertools import permutations
from math import comb, factorial, perm, prod
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq, fmpq_mpoly_ctx

from .boxes import SPREAD, deviations
from .interval import Array, Interval
from .ring import Ring

CELLS = 32  # in each unit of mass
CELL_GROWTH = 1.04  # above exp(1 / CELLS)
EXP_TERMS = 9
EXCHANGES = 30


class Hull(NamedTuple):
    corners: Interval
    masses: Interval  # the mass at each corner


class Poisson:
    """Chords of P(j; s) and of its first two derivatives, for j and s from 0 to n (Lemma 18)."""

    def __init__(self, n: int) -> None:
        self.n = n
        grid = np.arange(CELLS * n + 3) / CELLS
        whole = Interval.join([Interval.around(arb(-i).exp())[None] for i in range(n + 1)])
        part = [Interval.around((arb(-i) / CELLS).exp())[None] for i in range(CELLS)]
        self.decay = (whole[:, None] * Interval.join(part)).reshape(-1)
        self.series = Interval.of([Fraction(1, factorial(j)) for j in range(max(n + 1, EXP_TERMS))])
        step = np.eye(n + 1, k=1) - np.eye(n + 1)
        self.derivative = [np.linalg.matrix_power(step, order) for order in range(7)]  # integers
        at_grid = self.at(grid)
        self.bends = []
        for order in range(3):
            second = at_grid @ self.derivative[order + 2]
            fourth = at_grid[1:] @ abs(self.derivative[order + 4])
            error = (fourth * CELL_GROWTH / (8 * CELLS**2)).hi
            # Row r has the range of f'' over the 2**r cells from each cell on.
            rows = [(second[:-1].hull(second[1:]) + Interval(-error, error)).hull(Interval(0))]
            cells = np.arange(len(grid) - 1)
            for r in range(len(cells).bit_length()):
                rows.append(rows[-1].hull(rows[-1][np.minimum(cells + 2**r, cells[-1])]))
            self.bends.append(Interval.join([row[None] for row in rows], 0))

    def at(self, s: Array) -> Interval:
        cell = (s * CELLS).astype(int)
        # The series of exp(-r) alternates, so its last term is needed with a weight in [0, 1].
        terms = self.series[:EXP_TERMS].copy()
        terms.lo[-1] = 0
        decay = self.decay[cell] * ((Interval(cell / CELLS) - s).powers(EXP_TERMS) @ terms)
        return Interval(s).powers(self.n + 1) * self.series[: self.n + 1] * decay[..., None]

    def chords(self, mass: Interval, orders: int = 1) -> list[Interval]:
        """For each order of derivative, a hull with two new axes: the two ends, and j."""
        assert (mass.lo >= 0).all() and (mass.hi <= self.n).all()
        values, sag = self.at(mass.ends.lo), (mass.top - mass.bottom).square()[..., None] / 8
        first, last = (mass.lo * CELLS).astype(int), (mass.hi * CELLS).astype(int)
        row = np.frexp(last - first + 1)[1] - 1
        return [
            (values @ self.derivative[order] if order else values)
            - (sag * bend[row, first].hull(bend[row, last + 1 - 2**row]))[..., None, :]
            for order, bend in enumerate(self.bends[:orders])
        ]


class Shapes:
    """The constants and shapes of levels, windows and named atoms, in one ring."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.level = cache(lambda count: Interval.of(ring.level(count)) * ring.factorials)
        self.window_table = cache(self._window_table)
        self.differences = cache(self._differences)
        self.blossoms = cache(self._blossoms)

    def levels(self, counts: Array) -> Interval:
        distinct, which = np.unique(counts, return_inverse=True)
        return Interval.join([self.level(k)[None, None] for k in distinct.tolist()], 0)[which]

    def _window_table(self, count: int) -> Interval:
        ring = self.ring
        table = ring.table(Interval.of(ring.level(count)), ring.log_series(count))
        return (table * ring.factorials).where(ring.symbols <= count, 0)

    def windows(self, window: Interval, counts: Array, stretch: bool) -> Interval:
        """The hull in the spread of a window's shape, or of what gives its stretch (Lemma 24)."""
        ring, q, n = self.ring, window[:, SPREAD], self.ring.n
        # Lemma 10. Each interval holds 0 if the spread can be 0.
        alpha, beta = deviations(window, counts)
        widest = alpha.hull(beta).top
        skew = ((q / (counts * (counts - 1))).sqrt() * (counts - 2)).hi
        third = Interval((q / (beta * counts) - beta).lo, (alpha - q / (alpha * counts)).hi)
        third = third.meet(Interval(-skew, skew))
        most = np.fmin(((alpha - beta) * third + alpha * beta).hi, widest.square().hi)
        fourth = Interval(np.maximum((q / counts).lo, 0), most)
        odd = (-beta.powers(n)).hull(alpha.powers(n))
        growth = odd.where(np.arange(n) % 2, widest.powers(n).hull(Interval(0)))
        known = [Interval(np.ones((len(counts), 3))), third[:, None], fourth[:, None]]
        ratios = Interval.join([*known, fourth[:, None] * growth[:, 1:]])
        terms = ring.evaluate(ratios) * q.powers(n)[:, np.maximum(ring.degrees - 1, 0)]
        square = np.array([monomial == (2, 2) for monomial in ring.monomials])
        terms = (terms * ring.weights if stretch else terms).where((ring.degrees > 0) & ~square, 0)
        linear, quadratic = (Interval.zeros(len(counts), 1, ring.dimension) for _ in range(2))
        for count in np.unique(counts).tolist():
            table, rows = self.window_table(count), counts == count
            linear[rows, 0] = terms[rows] @ table
            if square.any():
                quadratic[rows] = table[square] / 2
        ends = q.ends[..., None]
        if stretch:
            return linear + quadratic * (4 * ends)
        sag = ((q.top - q.bottom).square() / 4).hull(Interval(0))[:, None, None]
        return self.levels(counts) + linear * ends + quadratic * (ends.square() - sag)

    def _differences(self, atoms: int) -> tuple[Array, Interval]:
        """The exponents in F_12 or F_123, and their coefficients times their factorials."""
        context = fmpq_mpoly_ctx.get(("x", atoms), "lex")
        x, columns = context.gens(), []
        for part in self.ring.parts:
            f = context.from_dict({})
            if len(part) <= atoms:
                padded = part + (0,) * (atoms - len(part))
                f = context.from_dict(dict.fromkeys(permutations(padded), 1))
            row = [f.derivative(i) * fmpq(1, prod(map(factorial, part))) for i in range(atoms)]
            for gap in range(1, atoms):
                row = [(row[i] - row[i + 1]) / (x[i] - x[i + gap]) for i in range(atoms - gap)]
            terms = row[0].to_dict().items()
            columns.append({tuple(map(int, e)): Fraction(int(c.p), int(c.q)) for e, c in terms})
        exponents = sorted({(0,) * atoms}.union(*columns))
        table = [[c.get(e, 0) * prod(map(factorial, e)) for c in columns] for e in exponents]
        return np.array(exponents), Interval.of(table)

    def difference(self, chords: list[Interval]) -> Interval:
        """The hull of X in Lemma 25, from the chords of the named atoms."""
        exponents, table = self.differences(len(chords))
        return reduce(outer, [c[..., j] for c, j in zip(chords, exponents.T, strict=True)]) @ table

    def _blossoms(self, order: int) -> tuple[Interval, Interval]:
        """The means of Lemma 26 by (p, h, i), and a derivative of l by power and component."""
        ring, top = self.ring, max(self.ring.n - order, 0)
        span = range(top + 1)
        ways = [
            [[comb(i, h) * comb(top - i, p - h) if h <= p else 0 for i in span] for h in span]
            for p in span
        ]
        means = Interval(ways) / np.array([comb(top, p) for p in span])[:, None, None]
        terms: Any = np.zeros((top + 1, ring.dimension), dtype=object)
        for component, size in enumerate(ring.sizes.tolist()):
            if size >= order:
                terms[size - order, component] = ring.log[component] * perm(size, order)
        terms[0, 0] = -1 if order == 1 else 0
        return means, Interval.of(terms)

    def bernstein(self, order: int, a: Array, b: Array) -> Interval:
        """The elements X_i of Lemma 26, for each node's piece [a, b]."""
        means, terms = self.blossoms(order)
        p, h = np.indices(means.shape[:2])
        lower, upper = Interval(a).powers(len(p)), Interval(b).powers(len(p))
        monomials = upper[:, h] * lower[:, np.maximum(p - h, 0)]
        return (monomials[:, :, None] @ means)[:, :, 0].transposed @ terms


def outer(left: Interval, right: Interval) -> Interval:
    """Componentwise products of all pairs of corners, ordered as by `Ring.multiply`."""
    return (left[:, None] * right[:, :, None]).reshape(left.shape[0], -1, left.shape[-1])


def surpluses(hulls: list[Hull], n: int) -> Interval:
    total = hulls[0].masses - n
    for hull in hulls[1:]:
        total = (total[:, None] + hull.masses[:, :, None]).reshape(total.shape[0], -1)
    return total


def priced(bounds: Array, surplus: Interval) -> Array:
    """U - c sigma at each corner, for a good price c (Lemma 20). Floats only choose the price."""
    sigma = np.broadcast_to(surplus.middle, bounds.shape).reshape(-1, bounds.shape[-1])
    u, rows = bounds.reshape(sigma.shape), np.arange(len(sigma))
    light, heavy = sigma.argmin(1), sigma.argmax(1)
    best, height = np.zeros(len(u)), u.max(1)
    for _ in range(EXCHANGES):
        rise, run = u[rows, heavy] - u[rows, light], sigma[rows, heavy] - sigma[rows, light]
        price = np.where(run > 0, rise / run, 0)
        net = u - price[:, None] * sigma
        highest = net.argmax(1)
        better = net[rows, highest] < height
        best, height = np.where(better, price, best), np.where(better, net[rows, highest], height)
        if ((highest == light) | (highest == heavy)).all():
            break
        over = sigma[rows, highest] > 0
        light, heavy = np.where(over, light, highest), np.where(over, highest, heavy)
    return (bounds - surplus * best.reshape(*bounds.shape[:-1], 1)).hi
